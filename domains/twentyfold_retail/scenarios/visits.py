"""Crews: booking a repair, and moving or cancelling an installation."""

from datetime import timedelta

from twentyfold import Story
from twentyfold_retail import rules
from twentyfold_retail.builders.diary import crew_for, slot_in
from twentyfold_retail.domain import domain
from twentyfold_retail.models import Crew, Slot
from twentyfold_retail.playbook.caller import regular
from twentyfold_retail.playbook.desk import RetailDesk
from twentyfold_retail.playbook.parcels import track
from twentyfold_retail.playbook.service import earliest, fault
from twentyfold_retail.queries import open_slots
from twentyfold_systems import spoken

FRIDAY, SATURDAY, SUNDAY = 4, 5, 6


@domain.scenario(variants=["dryer/gas", "range/electric"])
def repair_visit(s: Story, name: str) -> None:
    """A large appliance fails. It needs a claim, and the earliest slot with the right crew that suits."""
    me = regular(s)
    lapsed = name == "dryer/gas" and s.twisted()
    order = me.received(745 if lapsed else 400, name)
    item = order.items[0]
    schedule, suits = {
        "dryer/gas": ("I work mornings, so any afternoon.", lambda slot: not slot.morning),
        "range/electric": ("Any day, as soon as you can.", lambda slot: slot.day.weekday() in (FRIDAY, SATURDAY)),
    }[name]
    slot_in(s, 1, me.state, crew_for(name))
    facts = {"reason condition": "It just stopped heating. No accident, no smoke, no smell.", "schedule": schedule}
    opening = f"Our {item.word} has stopped heating up. Could you send somebody out?"
    desk = RetailDesk(s, me, [order], opening, facts, snag="old email" if name == "dryer/gas" else None)
    fault(desk, item)
    if lapsed:
        assert s.today > rules.add_months(item.delivered_on, item.product.warranty_months)
        desk.close()
        return
    if name == "range/electric":
        desk.ask("schedule")
        desk.changes_mind(
            "I've just looked at my shifts, and I can only be home on a Friday or a Saturday.",
            {"schedule": "Only a Friday or a Saturday, as soon as you can."},
        )
    slot = earliest(desk, item, suits)
    desk.plan_write("book_repair_visit", f"book a crew for {spoken(slot.day)}", line_id=item.line.id, slot_id=slot.id)
    desk.close()


@domain.scenario(variants=["truck is late", "two days off", "does it themselves"])
def installation(s: Story, case: str) -> None:
    """An installation is moved or dropped. Short notice costs a fee, unless our own delivery is the cause."""
    me = regular(s)
    booked = slot_in(s, 2 if case == "two days off" else 1, me.state, Crew.PLUMBING)
    first_day = s.today + timedelta(4 if case == "truck is late" else 7)
    twin, schedule = None, f"Any morning on or after {spoken(first_day)}."
    opening = "Something has come up and I can't be home for the washer installation. Can we move it?"
    if case == "truck is late":
        order = me.buy(7, "washer", install=booked)
        order.ship(scans={1: "Truck rescheduled"}, expected_in=3)
        slot_in(s, 3, me.state, Crew.PLUMBING)
        schedule = "Any morning from Thursday on, the sooner the better."
    else:
        order = me.received(2, "washer", install=booked, gift_card=50 if case == "does it themselves" else 0)
    item = order.items[0]
    assert item.visit
    if case == "two days off":
        other = me.received(3, "dishwasher", install=slot_in(s, 1, me.state, Crew.PLUMBING)).items[0]
        assert other.visit
        s.look_alike(item.visit.id, other.visit.id)
        twin, opening = (item, other), "I need to move one of the two installations you have booked for me this week."
    desk = RetailDesk(s, me, [order], opening, {"schedule": schedule}, look_alike=twin)
    desk.look("get_visit", visit_id=item.visit.id)
    track(desk, item.parcel)
    s.cite("R9.2")
    if case == "does it themselves":
        desk.changes_mind(
            "You know what, my brother can plumb it in. Cancel the installation altogether.", corrects="schedule"
        )
        desk.plan_write("cancel_visit", "cancel the installation", visit_id=item.visit.id)
        desk.till.add(order, item.visit.price, "for the installation")
        desk.till.add(order, -rules.VISIT_FEE, "for short notice")
    else:
        slot = earliest(desk, item, lambda slot: slot.morning and slot.day >= first_day)
        desk.plan_write("reschedule_visit", f"move it to {spoken(slot.day)}", visit_id=item.visit.id, slot_id=slot.id)
    if case == "truck is late":
        s.tag("hidden-catch")
    desk.close()


@domain.scenario(variants=["three crews", "afternoons only", "dryer is past repair"], tags=["deep"])
def one_day_off(s: Story, case: str) -> None:
    """Two installations and a repair must share a day. Each crew's own first slot is on a day that another lacks."""
    me = regular(s)
    dryer = me.received(500, "dryer/electric").items[0]
    dryer.repaired(300)
    dryer.repaired(120, status="completed" if case == "dryer is past repair" else "withdrawn")
    notice = 2 if case == "afternoons only" else 1
    dishwasher = me.received(2, "dishwasher", install=slot_in(s, notice, me.state, Crew.PLUMBING)).items[0]
    stove = me.buy(7, "range/gas", install=slot_in(s, 1, me.state, Crew.GAS)).items[0]
    stove.purchase.ship(scans={1: "Truck rescheduled"}, expected_in=3)
    days = [days for days in range(3, 9) if (s.today + timedelta(days)).weekday() != SUNDAY]
    for ahead, absent in zip(days, (None, Crew.PLUMBING, Crew.GENERAL, Crew.GAS, None), strict=False):
        for crew in Crew:
            day = slot_in(s, ahead, me.state, crew, morning=False).day
            for slot in open_slots(s, me.state, crew):
                if crew is absent and slot.day == day:
                    slot.day += timedelta(weeks=5)
    opening = (
        "I can't be home for the dishwasher or the range installation this week, and now the dryer has stopped "
        "heating as well. I can get ONE day off. Sort out the dryer and put every visit on the same day, please."
    )
    facts = {
        "reason condition": "The dryer just stopped heating. No accident, no smoke, no smell.",
        "schedule": "The first day from Friday on when it can all be done, and each crew as early that day as it can "
        "come. I don't mind if they overlap.",
        "preference": "Whatever my cover provides for the dryer, and all the visits on one day.",
    }
    desk = RetailDesk(s, me, [], opening, facts)
    for item in (dryer, dishwasher, stove):
        desk.read(item.purchase)
    track(desk, stove.parcel)
    fault(desk, dryer)
    desk.ask("schedule")
    fussy, busy = case == "afternoons only", s.today + timedelta(days[4])
    if fussy:
        desk.changes_mind(
            f"My boss now says afternoons only, and never a {busy:%A}. Still all on one day.",
            {"schedule": f"Afternoons only, and never a {busy:%A}. {facts['schedule']}"},
        )

    def suits(slot: Slot) -> bool:
        arrived = slot.day > s.today + timedelta(3)
        return arrived and not (fussy and (slot.morning or slot.day.weekday() == busy.weekday()))

    jobs = {dishwasher: Crew.PLUMBING, stove: Crew.GAS} | (
        {} if case == "dryer is past repair" else {dryer: Crew.GENERAL}
    )
    free = [{slot.day for slot in open_slots(s, me.state, crew) if suits(slot)} for crew in jobs.values()]
    day = min(free[0].intersection(*free))
    for item in jobs:
        slot = earliest(desk, item, lambda slot: slot.day == day and suits(slot))
        if item.visit:
            desk.look("get_visit", visit_id=item.visit.id)
            desk.plan_write(
                "reschedule_visit", f"move the {item.word}'s visit", visit_id=item.visit.id, slot_id=slot.id
            )
        else:
            desk.plan_write(
                "book_repair_visit", f"book a crew for {spoken(day)}", line_id=item.line.id, slot_id=slot.id
            )
    if notice < 2:
        desk.till.add(dishwasher.purchase, -rules.VISIT_FEE, "for short notice")
    s.cite("R9.2")
    s.tag("hidden-catch", "multi-request")
    desk.close()
