"""Lookups over a whole team or department, the applications' logs, and contractors' agencies."""

from typing import Any

from sqlalchemy import select

from twentyfold import Context, Refusal
from twentyfold_bank_it.models import Department, Employee, HrEvent, Product, Seat
from twentyfold_bank_it.tools import access, assets, changes, directory
from twentyfold_hard.bank_it.domain import domain
from twentyfold_hard.bank_it.models import Activity, Engagement
from twentyfold_hard.frame import PageNumber, page_of


def _reports(ctx: Context, manager_id: str) -> list[Employee]:
    return ctx.all(Employee, Employee.manager_id == ctx.require(Employee, manager_id).id)


@domain.tool(read_only=True)
def list_direct_reports(ctx: Context, manager_id: str, page: PageNumber = 1) -> dict[str, Any]:
    """List the people whom the directory shows under a line manager."""
    return page_of([directory.EmployeeView.model_validate(one) for one in _reports(ctx, manager_id)], page)


@domain.tool(read_only=True)
def list_department_events(ctx: Context, department_id: str, page: PageNumber = 1) -> dict[str, Any]:
    """List what HR has recorded about the people whom the directory shows in a department, by date."""
    members = select(Employee.id).where(Employee.department_id == ctx.require(Department, department_id).id)
    events = [
        {
            "employee_id": event.employee_id,
            "name": ctx.require(Employee, event.employee_id).name,
            **directory.EventView.model_validate(event).model_dump(),
        }
        for event in ctx.all(HrEvent, HrEvent.employee_id.in_(members), order_by=HrEvent.effective_on)
    ]
    return page_of(events, page, 10)


@domain.tool(read_only=True)
def get_engagement(ctx: Context, employee_id: str) -> dict[str, str]:
    """Read which agency supplies a contractor."""
    engagement = ctx.get(Engagement, ctx.require(Employee, employee_id).id)
    if engagement is None:
        raise Refusal(f"{employee_id} does not work through an agency.")
    return {"employee_id": employee_id, "agency": engagement.agency}


@domain.tool(read_only=True)
def get_access_file(ctx: Context, employee_id: str) -> dict[str, Any]:
    """Read a person's grants, with the last lines that the application logged under each, and their courses."""
    grants = []
    for grant in access.list_grants(ctx, employee_id):
        log = ctx.all(Activity, Activity.grant_id == grant.id, order_by=Activity.logged_on)
        grants.append({**grant.model_dump(), "log": [f"{line.logged_on} {line.entry}" for line in log]})
    return {"grants": grants, "courses": access.list_trainings(ctx, employee_id)}


def _seat(ctx: Context, seat: Seat) -> dict[str, Any]:
    product = ctx.require(Product, seat.product_id).name
    return {"id": seat.id, "product": product, "assigned_on": seat.assigned_on, "last_used_on": seat.last_used_on}


@domain.tool(read_only=True)
def get_holdings(ctx: Context, employee_id: str) -> dict[str, Any]:
    """Read a person's seats, with the day on which each was assigned, and their devices."""
    devices = assets.list_devices(ctx, employee_id)
    seats = ctx.all(Seat, Seat.employee_id == employee_id, Seat.released_on.is_(None))
    return {"seats": [_seat(ctx, seat) for seat in seats], "devices": devices}


@domain.tool(read_only=True)
def list_changes(ctx: Context, service_id: str | None = None, page: PageNumber = 1) -> dict[str, Any]:
    """List the changes dated today or later, cancelled ones too, on one service or on all."""
    return page_of(changes.list_changes(ctx, service_id), page)
