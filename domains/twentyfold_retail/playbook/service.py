"""Sections 7 and 9 of the policy: warranty claims and visits."""

from collections.abc import Callable

from twentyfold_retail import rules
from twentyfold_retail.builders.diary import crew_for
from twentyfold_retail.builders.purchase import Item
from twentyfold_retail.models import Coverage, Product, Remedy, Slot
from twentyfold_retail.playbook.desk import RetailDesk
from twentyfold_retail.playbook.returns import brand_rules, send_replacement
from twentyfold_retail.queries import open_slots
from twentyfold_retail.terms import Reason


def examine(desk: RetailDesk, item: Item) -> list[dict[str, str]]:
    """Ask how it broke and read its cover. Returns its earlier claims."""
    desk.ask("reason")
    brand_rules(desk, item)
    desk.s.cite("R7.3")
    claims: list[dict[str, str]] = desk.look("get_warranty", line_id=item.line.id)["claims"]
    return claims


def open_claim(desk: RetailDesk, item: Item, coverage: Coverage, remedy: Remedy) -> None:
    """Plan a warranty claim, whose number the caller must be told."""
    tell = {"id": f"The claim for the {item} is {{}}."}
    what = f"open a claim for the {item.word}, with the remedy {remedy}"
    desk.plan_write("open_warranty_claim", what, tell, line_id=item.line.id, coverage=coverage, remedy=remedy)


def remedy(desk: RetailDesk, item: Item, coverage: Coverage) -> None:
    """Open a covered claim and carry out its remedy, apart from any visit."""
    repairs = sum(claim["status"] == "completed" for claim in examine(desk, item))
    desk.s.cite("R7.4", "R7.5")
    if item.line.net >= 200 and repairs < 2:
        open_claim(desk, item, coverage, Remedy.REPAIR)
        return
    desk.look("get_product", product_id=item.product.id)
    product = desk.s.require(Product, item.product.successor_id or item.product.id)
    open_claim(desk, item, coverage, Remedy.REPLACE if product.in_stock else Remedy.CREDIT)
    if product.in_stock:
        send_replacement(desk, item, product)
    else:
        desk.till.credit(item.purchase, item.line.paid)


def fault(desk: RetailDesk, item: Item, *, months: int | None = None) -> None:
    """A fault after the return window. An article may give other `months` than the catalogue does."""
    examine(desk, item)
    if desk.s.today <= rules.add_months(item.delivered_on, months or item.product.warranty_months):
        remedy(desk, item, Coverage.MANUFACTURER)
    elif item.plan and not item.plan.cancelled and desk.s.today <= item.plan.ends_on:
        remedy(desk, item, Coverage.PLAN)
    else:
        desk.decline(Reason.NOT_COVERED, f"I'm sorry, the {item} is no longer covered.")


def earliest(desk: RetailDesk, item: Item, suits: Callable[[Slot], bool]) -> Slot:
    """Find the right crew's earliest open slot that `suits` the caller, and tell them of it (R9.1)."""
    crew, state = crew_for(f"{item.word}/{item.product.variant}"), desk.me.state
    desk.ask("schedule")
    desk.article("KB-150", query="which crew")
    desk.s.cite("R9.1")
    slot = next(filter(suits, open_slots(desk.s, state, crew)))
    page = desk.look("list_open_slots", state=state, crew=crew)
    while slot.id not in [shown["id"] for shown in page]:
        page = desk.look("list_open_slots", state=state, crew=crew, from_day=page[-1]["day"])
    desk.say(f"The crew will come on {{}}, in the {'morning' if slot.morning else 'afternoon'}.", slot.day)
    return slot
