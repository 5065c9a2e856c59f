"""A month of bookings is cancelled, but only where the loss is small enough."""

from datetime import datetime, timedelta
from decimal import Decimal

from twentyfold import Story
from twentyfold_booking import rules
from twentyfold_booking.builders.accounts import Account
from twentyfold_booking.builders.supply import on, reprice, retime, schedule
from twentyfold_booking.builders.trips import add_notice, add_stay, add_ticket
from twentyfold_booking.domain import domain
from twentyfold_booking.models import ClaimKind, PointsKind, Stay, Ticket
from twentyfold_booking.playbook.desk import BookingDesk
from twentyfold_booking.playbook.speech import day
from twentyfold_booking.rules import RELOCATION_CLAIM
from twentyfold_booking.terms import Airline, Fare, Plan, Tier


def _tickets(s: Story, who: Account, case: str) -> list[Ticket]:
    """Each lies just to one side of the limit, or of a rule that would refund it."""
    bought = datetime(2026, 8, 31, 22, 10) if case == "own_diary" else datetime(2026, 9, 1, 1, 25)
    cobalt = schedule(s, "Chicago", "Delhi", on(s, 5), Airline.COBALT)
    dollars = {"own_diary": 403, "raises_limit": 497}.get(case, 397)
    reprice(cobalt, dollars + Decimal(s.rng.randrange(100)).scaleb(-2))
    moved = schedule(s, "Delhi", "Chicago", on(s, 10), Airline.COBALT, hour=11)
    retime(moved, moved.departs + timedelta(minutes={"own_diary": -180, "raises_limit": 175}.get(case, 190)))
    recent = schedule(s, "Chicago", "Honolulu", on(s, 21), hour=9)
    hours = 23 if case == "raises_limit" else 25
    return [
        add_ticket(who, schedule(s, "Tokyo", "Chicago", on(s, 3)), booked_at=bought),
        add_ticket(who, cobalt),
        add_ticket(who, moved, Fare.BASIC),
        add_ticket(who, recent, Fare.BASIC, booked_at=s.now - timedelta(hours=hours)),
    ]


@domain.scenario(
    variants=["own_diary", "raises_limit", "for_the_boss"],
    tags=["deep", "hidden-catch", "multi-request"],
    same_opening=[(2, 1)],
)
def clearing_the_diary(s: Story, case: str) -> None:
    """Ten bookings, none named. What each would lose takes its own rule, and often a second record."""
    who = Account(s, tier={"own_diary": Tier.GOLD, "raises_limit": Tier.PLATINUM}.get(case, Tier.MEMBER))
    caller = Account(s, tier=Tier.PLATINUM) if case == "for_the_boss" else who
    if caller is not who:
        who.delegate_to(caller, on(s, 12))
    works, noted = (
        add_stay(who, "New York", on(s, 13), 3, Plan.SAVER),
        add_stay(who, "London", on(s, 17), 2, Plan.SAVER),
    )
    stays = [
        add_stay(who, "Tokyo", on(s, 1), 2),
        add_stay(who, "Delhi", on(s, 7), 3, Plan.SEMI_FLEX, price_level=97),
        works,
        noted,
        add_stay(who, "Honolulu", on(s, 21), 4, Plan.SAVER, booked_at=s.now - timedelta(hours=22)),
    ]
    tickets = _tickets(s, who, case)
    too_late = add_ticket(who, schedule(s, "Honolulu", "Chicago", on(s, 25)), Fare.FLEX)
    waived: dict[Stay, Decimal] = {}
    until = on(s, -1 if case == "raises_limit" else 0)
    add_notice(s, works, f"Lobby works: we will keep only 12% if the guest cancels on or before {until} (UTC).", 8)
    if until == s.today:
        waived[works] = rules.percent(works.total, 12)
    overbooked = case == "own_diary" or (case == "for_the_boss" and s.twisted())
    if overbooked:
        add_notice(s, noted, "We are oversold on these dates and cannot honour this reservation.")
        waived[noted] = rules.ZERO
    else:
        author = "Supervisor" if case == "for_the_boss" else "Agent"
        who.past_case("Wrong rate booked", f"[{author}] If {noted.id} is cancelled, keep only $60 of it.", 11)
        if author == "Supervisor":
            waived[noted] = Decimal("60.00")
    rule = (
        f"Cancel each flight and hotel that starts on or before {day(on(s, 24))}, but only where no more than $100 is "
        "lost on that booking, counting credit as money back. Leave all the others alone, and book nothing new."
    )
    desk = BookingDesk(
        s,
        caller,
        {
            "own_diary": f"I've been called for jury service and can't go anywhere. {rule} My insurer will look at "
            "what's left.",
            "raises_limit": f"House sale has blown up, so no travel for me for a while. {rule}",
            "for_the_boss": f"I run the diary of {who.traveller.name} ({who.traveller.email}), who has to drop some "
            f"private travel. {rule}",
        }[case],
        changes_mind="Thinking about it, I can stand to lose up to $125 on a booking. Same otherwise."
        if case == "raises_limit"
        else "",
        latest=rule.replace("$100", "$125"),
    )
    if caller is not who:
        s.call("find_travellers", query=who.traveller.email)
        desk.review(who)
    desk.read(*stays, *tickets, too_late)
    desk.confirm()
    limit = 125 if case == "raises_limit" else 100
    for stay in stays:
        if (kept := waived[stay] if stay in waived else desk.kept_of_stay(stay)) <= limit:
            desk.cancel_stay(stay, kept)
    for ticket in tickets:
        if desk.kept_of_ticket(ticket) <= limit:
            desk.cancel_ticket(ticket)
    if overbooked:
        desk.article("KB-123")
        desk.claim(noted, ClaimKind.RELOCATION, RELOCATION_CLAIM)
        desk.credit(noted, PointsKind.GOODWILL, rules.GOODWILL_POINTS[who.traveller.tier])
    desk.close("G4", "H5")
