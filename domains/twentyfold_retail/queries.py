"""Reads that the tools, the builders and the playbook share."""

from sqlalchemy import select

from twentyfold import Context
from twentyfold_retail.models import Crew, PointsEntry, Slot, Visit, VisitStatus


def open_slots(ctx: Context, state: str, crew: Crew) -> list[Slot]:
    """A crew's future slots in a state that no visit holds, earliest first."""
    taken = select(Visit.slot_id).where(Visit.status != VisitStatus.CANCELLED)
    here = (Slot.state == state, Slot.crew == crew, Slot.day > ctx.today, Slot.id.not_in(taken))
    return ctx.all(Slot, *here, order_by=(Slot.day, Slot.morning.desc()))


def points_balance(ctx: Context, customer_id: str) -> int:
    """The sum of a customer's loyalty entries."""
    return sum(entry.points for entry in ctx.all(PointsEntry, PointsEntry.customer_id == customer_id))
