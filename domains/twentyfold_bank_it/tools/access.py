"""The role catalogue, grants and training records."""

from datetime import date

from twentyfold import Context, Refusal, View
from twentyfold_bank_it.domain import domain
from twentyfold_bank_it.models import Employee, Grant, GrantStatus, Role, Tier, Training
from twentyfold_bank_it.tools.directory import require_current, require_not_past
from twentyfold_bank_it.tools.matching import matches

LIVE = (GrantStatus.REQUESTED, GrantStatus.ACTIVE)


class RoleView(View):
    id: str
    name: str
    tier: Tier
    owner_id: str
    course: str | None
    product_id: str | None
    conflicts_with: list[str]


class GrantView(View):
    id: str
    role_id: str
    role: str
    tier: Tier
    status: GrantStatus
    expires_on: date
    ended_on: date | None


class TrainingView(View):
    course: str
    completed_on: date


def grant_view(ctx: Context, grant: Grant) -> GrantView:
    role = ctx.require(Role, grant.role_id)
    return GrantView(
        id=grant.id,
        role_id=role.id,
        role=role.name,
        tier=role.tier,
        status=grant.status,
        expires_on=grant.expires_on,
        ended_on=grant.ended_on,
    )


def live_grant(ctx: Context, grant_id: str) -> Grant:
    """The grant, or a refusal if it can no longer be changed."""
    grant = ctx.require(Grant, grant_id)
    if grant.status not in LIVE:
        raise Refusal(f"Grant {grant_id} is {grant.status} and can no longer be changed. Access needs a new grant.")
    return grant


@domain.tool(read_only=True)
def search_roles(ctx: Context, query: str) -> list[RoleView]:
    """Find roles by id or by words of their name, which starts with the application's. An empty query lists all."""
    return [RoleView.model_validate(r) for r in ctx.all(Role, order_by=Role.name) if matches(query, r.id, r.name)]


@domain.tool(read_only=True)
def list_grants(ctx: Context, employee_id: str) -> list[GrantView]:
    """List a person's grants of roles, present and past."""
    ctx.require(Employee, employee_id)
    grants = ctx.all(Grant, Grant.employee_id == employee_id, order_by=Grant.created_on)
    return [grant_view(ctx, grant) for grant in grants]


@domain.tool(read_only=True)
def list_trainings(ctx: Context, employee_id: str) -> list[TrainingView]:
    """List the courses that a person has completed."""
    ctx.require(Employee, employee_id)
    rows = ctx.all(Training, Training.employee_id == employee_id, order_by=Training.completed_on)
    return [TrainingView.model_validate(row) for row in rows]


@domain.tool
def create_grant(ctx: Context, employee_id: str, role_id: str, expires_on: date) -> GrantView:
    """Create a grant in the status `requested`. It gives no access until activated. Checks no policy."""
    require_current(ctx, employee_id)
    role = ctx.require(Role, role_id)
    require_not_past(ctx, "The expiry", expires_on)
    for held in ctx.all(Grant, Grant.employee_id == employee_id, Grant.role_id == role_id, Grant.status.in_(LIVE)):
        raise Refusal(f"{employee_id} already has grant {held.id} of {role.name}, which is {held.status}.")
    grant = Grant(
        employee_id=employee_id,
        role_id=role_id,
        status=GrantStatus.REQUESTED,
        created_on=ctx.today,
        expires_on=expires_on,
    )
    ctx.add(grant)
    return grant_view(ctx, grant)


@domain.tool
def activate_grant(ctx: Context, grant_id: str) -> GrantView:
    """Turn a requested grant into working access. Does not check approvals or assign a seat."""
    grant = live_grant(ctx, grant_id)
    if grant.status is GrantStatus.ACTIVE:
        raise Refusal(f"Grant {grant_id} is already active.")
    grant.status = GrantStatus.ACTIVE
    return grant_view(ctx, grant)


@domain.tool
def set_grant_expiry(ctx: Context, grant_id: str, expires_on: date) -> GrantView:
    """Change the last day of a requested or active grant."""
    grant = live_grant(ctx, grant_id)
    require_not_past(ctx, "The expiry", expires_on)
    grant.expires_on = expires_on
    return grant_view(ctx, grant)


@domain.tool
def revoke_grant(ctx: Context, grant_id: str) -> GrantView:
    """End a requested or active grant now. Cannot be undone."""
    grant = live_grant(ctx, grant_id)
    grant.status, grant.ended_on = GrantStatus.REVOKED, ctx.today
    return grant_view(ctx, grant)
