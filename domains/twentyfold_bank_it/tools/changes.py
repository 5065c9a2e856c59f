"""Services and the change calendar."""

from datetime import date

from twentyfold import Context, Refusal, View
from twentyfold_bank_it.domain import domain
from twentyfold_bank_it.models import Change, ChangeKind, ChangeStatus, Freeze, Incident, Service
from twentyfold_bank_it.tools.directory import require_current, require_not_past
from twentyfold_bank_it.tools.matching import matches


class ServiceView(View):
    id: str
    name: str
    tier: int
    department_id: str
    owner_id: str
    depends_on_id: str | None


class FreezeView(View):
    name: str
    service_id: str | None
    starts_on: date
    ends_on: date


class ChangeView(View):
    id: str
    service_id: str
    requester_id: str
    kind: ChangeKind
    summary: str
    runs_on: date
    status: ChangeStatus
    follows_id: str | None
    incident_id: str | None


def scheduled_change(ctx: Context, change_id: str) -> Change:
    """The change, or a refusal unless it is scheduled."""
    change = ctx.require(Change, change_id)
    if change.status is not ChangeStatus.SCHEDULED:
        raise Refusal(f"Change {change_id} is {change.status}; only a scheduled change can be moved or cancelled.")
    return change


@domain.tool(read_only=True)
def search_services(ctx: Context, query: str) -> list[ServiceView]:
    """Find IT services by id or by words of their name, with the department that runs each. Empty lists all."""
    services = ctx.all(Service, order_by=Service.name)
    return [ServiceView.model_validate(row) for row in services if matches(query, row.id, row.name)]


@domain.tool(read_only=True)
def list_freezes(ctx: Context) -> list[FreezeView]:
    """List the change freezes that have not ended. One with no service covers all services."""
    rows = ctx.all(Freeze, Freeze.ends_on >= ctx.today, order_by=Freeze.starts_on)
    return [FreezeView.model_validate(row) for row in rows]


@domain.tool(read_only=True)
def list_changes(ctx: Context, service_id: str | None = None) -> list[ChangeView]:
    """List the changes dated today or later, cancelled ones too, on one service or on all."""
    where = [Change.service_id == ctx.require(Service, service_id).id] if service_id else []
    rows = ctx.all(Change, Change.runs_on >= ctx.today, *where, order_by=Change.runs_on)
    return [ChangeView.model_validate(row) for row in rows]


@domain.tool
def book_change(
    ctx: Context,
    service_id: str,
    requester_id: str,
    kind: ChangeKind,
    runs_on: date,
    summary: str,
    incident_id: str | None = None,
) -> ChangeView:
    """Put a change on the calendar. Only an emergency change names an incident. Checks no notice, freeze or clash."""
    ctx.require(Service, service_id)
    require_current(ctx, requester_id)
    require_not_past(ctx, "The date", runs_on)
    if (kind is ChangeKind.EMERGENCY) != bool(incident_id):
        raise Refusal("An emergency change must name an incident, and a normal change must not.")
    change = Change(
        service_id=service_id,
        requester_id=requester_id,
        kind=kind,
        summary=summary,
        runs_on=runs_on,
        status=ChangeStatus.SCHEDULED,
        incident_id=ctx.require(Incident, incident_id).id if incident_id else None,
    )
    ctx.add(change)
    return ChangeView.model_validate(change)


@domain.tool
def move_change(ctx: Context, change_id: str, runs_on: date) -> ChangeView:
    """Move one scheduled change to another night. Checks no notice, freeze or clash."""
    change = scheduled_change(ctx, change_id)
    require_not_past(ctx, "The date", runs_on)
    change.runs_on = runs_on
    return ChangeView.model_validate(change)


@domain.tool
def cancel_change(ctx: Context, change_id: str) -> ChangeView:
    """Cancel one scheduled change. Cannot be undone."""
    change = scheduled_change(ctx, change_id)
    change.status = ChangeStatus.CANCELLED
    return ChangeView.model_validate(change)
