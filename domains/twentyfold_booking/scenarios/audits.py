"""A whole account is reconciled, booking by booking: its points, or its card statements."""

from datetime import timedelta
from decimal import Decimal

from twentyfold import Story
from twentyfold_booking import rules
from twentyfold_booking.builders.accounts import Account
from twentyfold_booking.builders.supply import on, room_at, schedule
from twentyfold_booking.builders.trips import add_charge, add_chargeback, add_notice, add_refund, add_stay, add_ticket
from twentyfold_booking.catalogue import DOUBLE, GRAND, ORRERY
from twentyfold_booking.domain import domain
from twentyfold_booking.models import Booking, CardHold, Charge, ClaimKind, PointsKind, Stay, VoucherKind
from twentyfold_booking.playbook.desk import BookingDesk
from twentyfold_booking.playbook.speech import hotel, span
from twentyfold_booking.queries import hotel_of, refundable
from twentyfold_booking.terms import Fare, Plan, Status, Team, Tier

MOMENTS_LATER = timedelta(minutes=2)


def _charges(s: Story, booking: Booking) -> list[Charge]:
    return s.all(Charge, Charge.booking_id == booking.id, order_by=Charge.made_at)


@domain.scenario(variants=["then_spends", "disputed", "cold_showers"], tags=["deep", "hidden-catch"])
def points_audit(s: Story, case: str) -> None:
    """Ten past stays, each paid in its own way. Those that earn and were never posted are credited one by one."""
    tier = {"then_spends": Tier.GOLD, "disputed": Tier.PLATINUM}.get(case, Tier.MEMBER)
    who = Account(s, tier=tier)
    company_card = who.join(ORRERY)

    def past(city: str, since: int, nights: int, *, paid: bool = True) -> Stay:
        return add_stay(who, city, on(s, -since - nights), nights, paid=paid)

    oldest = past("Singapore", 90 if case == "disputed" else 91, 3)
    posted = past("Tokyo", 80, 3)
    earned = rules.points_earned(posted.total, tier, posted.plan, "Tokyo", posted.check_in, 3)
    who.post_points(PointsKind.EARNED, earned, on(s, -79), posted.id)
    soothed = past("London", 71, 2)
    who.post_points(PointsKind.GOODWILL, 1500, on(s, -70), soothed.id)
    mixed = add_stay(who, "Lisbon", on(s, -64), 2, voucher_share=25, points_share=30)
    saver = add_stay(who, "Singapore", on(s, -57), 4, Plan.SAVER)
    work = past("New York", 44, 5, paid=False)
    private = rules.ZERO if case == "cold_showers" else sum(work.prices[3:], rules.ZERO)
    add_charge(s, work, company_card, work.total - private)
    if private:
        add_charge(s, work, who.card, private, timedelta(days=6))
    missed = past("Honolulu", 35, 3)
    missed.status = Status.CANCELLED
    add_refund(s, missed, missed.total - missed.prices[0], missed.check_in)
    doubled = past("Delhi", 26, 4)
    add_charge(s, doubled, who.card, doubled.total, MOMENTS_LATER)
    add_refund(s, doubled, doubled.total, on(s, -20))
    cold = past("Lisbon", 17, 3)
    before = Decimal(s.rng.randint(2100, 3900)).scaleb(-2)
    add_refund(s, cold, before, on(s, -15))
    latest = past("San Francisco", 8, 2)
    disputed = (case == "disputed") != s.twisted()
    add_chargeback(s, latest, still_open=disputed)
    if case == "cold_showers":
        nights = f"{cold.check_in} and {cold.check_in + timedelta(1)}"
        add_notice(s, cold, f"We confirm that the room had no hot water on the nights of {nights}.", 16)
    room, dates = room_at(s, "New York", GRAND), (on(s, 34), on(s, 38))
    spend = (
        f"book me a {DOUBLE} at {hotel(s, room)}, {span(*dates)}, flexible, just me, for a holiday. Use as many points "
        "as I can once they're in, and my Visa for the rest."
    )
    desk = BookingDesk(
        s,
        who,
        {
            "then_spends": "My points balance hasn't moved in months. Go through all my stays and add whichever are "
            f"still due. Then {spend}",
            "disputed": "I practically live in your hotels and have next to no points to show for it. Please check "
            "every stay on my account and credit any that qualify.",
            "cold_showers": "could you look over all my stays and post any points that are due? also we had no hot "
            "water on my last Lisbon stay, I'd like whatever refund is due for that",
        }[case],
        changes_mind=f"Yes, and while you're there, {spend}" if case == "cold_showers" else "",
        corrects="payment",
        old_email=case == "disputed",
    )
    desk.read(oldest, posted, soothed, mixed, saver, work, missed, doubled, cold, latest)
    desk.article("KB-111", "KB-112")
    desk.confirm()
    if case == "cold_showers":
        desk.look_alike_rows(cold, mixed, "traveller_id", "check_in")
        desk.article("KB-125")
        back = rules.percent(sum(cold.prices[:2], rules.ZERO), 30) - before
        desk.give_back(cold, desk.computed(back, f"30% of the two nights, less {before} refunded before"))
        desk.claim(cold, ClaimKind.SERVICE_FAILURE, back)
    for stay in (soothed, mixed, work, doubled, cold, *[oldest] * (case == "disputed"), *[latest] * (not disputed)):
        net = sum((refundable(s, row) for row in _charges(s, stay) if row.card_id != company_card.id), rules.ZERO)
        city = hotel_of(s, stay).city
        if points := rules.points_earned(net, tier, stay.plan, city, stay.check_in, len(stay.prices)):
            how = f"the whole dollars of {net} at the tier's rate, with any promotion"
            desk.credit(stay, PointsKind.EARNED, desk.computed(points, how))
    if case != "disputed":
        desk.sell(desk.book_stay(room, Plan.FLEXIBLE, dates), points=True)
        s.tag("multi-request")
    if disputed:
        desk.hand_off(Team.DISPUTES, f"Asks for points on {latest.id}, which has an open chargeback.")
        s.tag("refusal")
    desk.close()


def _paid_in_layers(s: Story, who: Account, case: str) -> Stay:
    """A stay booked with a voucher and one card, lengthened on another, and since refunded in part."""
    first = who.add_card(closed=case == "closed_cards")
    vouchers, points = (35, 45) if case == "open_dispute" else (30, 0)
    stay = add_stay(who, "London", on(s, 5), 5, Plan.SEMI_FLEX, card=first, voucher_share=vouchers, points_share=points)
    stay.check_out += timedelta(1)
    add_charge(s, stay, who.card, stay.prices[-1], timedelta(days=3))
    add_refund(s, stay, Decimal(s.rng.randint(41, 69)), on(s, -9))
    who.past_case("Pool closed", f"[Agent] Sent a part refund on {stay.id} as the pool will be shut.", 9)
    return stay


@domain.scenario(
    variants=["half_mended", "closed_cards", "open_dispute"],
    tags=["deep", "hidden-catch", "multi-request"],
    same_opening=[(1, 2)],
)
def statement_audit(s: Story, case: str) -> None:
    """Nearly every booking shows equal charges, and only some are duplicates. A stay paid in layers is cancelled."""
    who = Account(s)
    layered = _paid_in_layers(s, who, case)
    closed = case == "closed_cards"
    # Northlight's change fee and its two bags both come to $85. A basic fare cannot have been changed.
    flight = schedule(s, "Chicago", "New York", on(s, 13), hour=9)
    ticket = add_ticket(who, flight, Fare.BASIC if closed else Fare.STANDARD)
    ticket.bags = 2
    for after in (timedelta(days=2), timedelta(days=2) + MOMENTS_LATER):
        add_charge(s, ticket, who.card, Decimal(85), after)
    if not closed:
        note = f"[Agent] Moved {ticket.id} to a later flight at the same fare, for the usual change fee."
        who.past_case("Flight change", note, (s.today - ticket.booked_at.date()).days - 2)
    nightly = add_stay(who, "New York", on(s, 13), 3, paid=False)
    for after in (timedelta(days=n) for n in (0, 5, 10)):
        add_charge(s, nightly, who.card, nightly.weeknight, after)
    if case == "open_dispute":
        add_charge(s, nightly, who.card, nightly.weeknight, timedelta(days=10) + MOMENTS_LATER)
    held = add_ticket(who, schedule(s, "New York", "Chicago", on(s, 16)))
    hold = s.add(CardHold(booking_id=held.id, card_id=who.card.id, amount=held.total, active=not closed))
    card = who.add_card("Discover", closed=closed)
    doubled = add_stay(who, "Honolulu", on(s, 27), 3, card=card)
    add_charge(s, doubled, card, doubled.total, MOMENTS_LATER)
    disputed = (case == "open_dispute") != s.twisted()
    add_chargeback(s, doubled, still_open=disputed)
    if case == "half_mended":
        add_refund(s, doubled, doubled.weeknight, on(s, -2))
        who.past_case("Charged twice", f"[Agent] Refunded the second charge on {doubled.id}.", 2)
    original = add_stay(who, "Tokyo", on(s, 40), 3, Plan.SAVER, price_level=95)
    gap = timedelta(minutes=34 if closed else 26)
    copy = add_stay(who, "Tokyo", on(s, 40), 3, Plan.SAVER, price_level=95, booked_at=original.booked_at + gap)
    cancel = "Cancel the London hotel too, at whatever the penalty is."
    desk = BookingDesk(
        s,
        who,
        {
            "half_mended": "My card statements are full of your name, half of it in pairs. Go through all my bookings "
            f"and put right whatever your rules count as charged twice or booked twice. {cancel}",
            "closed_cards": "My accountant thinks some of my bookings with you show up double. Please check them all "
            f"and fix any that really are duplicates, charges or bookings. Leave the rest. {cancel}",
            "open_dispute": "I keep seeing the same amounts twice in my banking app. check every booking I have and "
            "sort out whichever qualify as charged or booked twice",
        }[case],
        changes_mind=f"Yes to that. And London is off. {cancel}" if case == "open_dispute" else "",
        old_email=case == "half_mended",
    )
    desk.read(layered, ticket, nightly, held, doubled, original, copy)
    desk.article("KB-140", "KB-141")
    desk.confirm()
    extra = _charges(s, doubled)[-1]
    if closed:
        desk.refund(_charges(s, ticket)[-1], Decimal("85.00"))
        if not disputed:
            desk.refused("refund_charge", charge_id=extra.id, amount=extra.amount)
            desk.voucher(doubled, VoucherKind.CREDIT, extra.amount)
    else:
        desk.write("release_hold", hold_id=hold.id)
        desk.look_alike_rows(copy, original, "traveller_id", "booked_at")
        desk.cancel_stay(copy, rules.ZERO)
    if case == "half_mended" and not disputed:
        desk.refund(extra, desk.computed(refundable(s, extra), f"{extra.amount} less {doubled.weeknight} refunded"))
    if case == "open_dispute":
        desk.refund(_charges(s, nightly)[-1], nightly.weeknight)
        if not disputed:
            desk.refund(extra, extra.amount)
    if disputed:
        desk.hand_off(Team.DISPUTES, f"{doubled.id} was charged twice and has an open chargeback.")
        s.tag("refusal")
    desk.cancel_stay(layered)
    desk.close()
