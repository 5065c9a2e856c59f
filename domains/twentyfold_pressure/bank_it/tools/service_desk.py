"""Waiting, and the bank's own tools as they behave here."""

from datetime import datetime, time, timedelta
from typing import Annotated, Any

from pydantic import Field

from twentyfold import Context
from twentyfold_bank_it.models import Employee
from twentyfold_bank_it.tools import licences
from twentyfold_pressure.bank_it.domain import domain
from twentyfold_systems import Case

PAGE = 8


@domain.tool
def wait(ctx: Context, minutes: Annotated[int, Field(ge=1, le=30)]) -> dict[str, datetime]:
    """Let some minutes pass on the desk's clock while the caller holds. Returns at once, with the new time."""
    ctx.wait(timedelta(minutes=minutes))
    return {"now": ctx.now}


@domain.tool
def open_case(ctx: Context, person_id: str, summary: str) -> dict[str, str]:
    """Open the case for this conversation under a person's id. Calling it again returns the same case."""
    ctx.require(Employee, person_id)
    # The clock moves during a conversation here, so its case is known by the day.
    case = ctx.first(Case, Case.person_id == person_id, Case.opened_at >= datetime.combine(ctx.today, time()))
    case = case or ctx.add(Case(person_id=person_id, summary=summary, opened_at=ctx.now))
    return {"id": case.id, "person_id": person_id}


@domain.tool(read_only=True)
def list_seats(
    ctx: Context, product_id: str | None = None, employee_id: str | None = None, page: Annotated[int, Field(ge=1)] = 1
) -> dict[str, Any]:
    """List the seats in use of one product, of one person, or both, a page at a time."""
    seats = licences.list_seats(ctx, product_id, employee_id)
    return {"seats": seats[(page - 1) * PAGE : page * PAGE], "next_page": page + 1 if seats[page * PAGE :] else None}
