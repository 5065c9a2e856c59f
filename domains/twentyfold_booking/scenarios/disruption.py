"""Flights that the airline cancelled, retimed or delayed."""

from datetime import timedelta
from decimal import Decimal

from twentyfold import Story
from twentyfold_booking import rules
from twentyfold_booking.builders.accounts import Account
from twentyfold_booking.builders.supply import on, reprice, retime, schedule, timetable
from twentyfold_booking.builders.trips import add_notice, add_ticket, add_trip
from twentyfold_booking.domain import domain
from twentyfold_booking.models import ClaimKind, Flight, FlightStatus, PartnerClaim, Voucher, VoucherKind
from twentyfold_booking.playbook.desk import BookingDesk
from twentyfold_booking.playbook.speech import day, departure
from twentyfold_booking.rules import LOST_NIGHT_LIMIT
from twentyfold_booking.terms import Airline, Cause, Fare, Plan, Reason


@domain.scenario(variants=["crew", "weather", "same_day", "overnight", "gives_up"], same_opening=[(1, 5)])
def flight_cancelled(s: Story, case: str) -> None:
    """The flight out is cancelled. Where its replacement lands on a later day, the hotel must follow unasked."""
    who = Account(s, wheelchair=case == "weather")
    city = {"overnight": "Lisbon", "same_day": "San Francisco"}.get(case, "New York")
    trip = add_trip(
        who,
        city,
        on(s, 3),
        5,
        plan=Plan.SEMI_FLEX if case == "gives_up" else Plan.SAVER,
        fares=(Fare.BASIC, Fare.STANDARD),
        # Early enough to reach Lisbon before midnight, so that the evening flight costs a night.
        hour=7,
    )
    old = s.require(Flight, trip.out.flight_id)
    old.status = FlightStatus.CANCELLED
    old.cause = {"weather": Cause.WEATHER, "overnight": Cause.TECHNICAL}.get(case, Cause.CREW)
    if case in ("crew", "overnight") and s.twisted():
        old.cause = Cause.AIR_TRAFFIC
    # The first of that day's three flights that has a seat, if any has.
    seat = ({"same_day": 1, "weather": 2} if s.twisted() else {"same_day": 2}).get(
        case, 2 if case == "overnight" else 3
    )
    that_day = timetable(s, "Chicago", city, on(s, 3), old.airline)
    next_day = timetable(s, "Chicago", city, on(s, 4), old.airline)
    for flight in (*that_day[:seat], next_day[0]):
        flight.allotment = 0
    new = that_day[seat] if seat < 3 else next_day[1]
    full = case == "same_day" and seat > 1
    desk = BookingDesk(
        s,
        who,
        {
            "crew": "Northlight just cancelled my flight to New York. Get me on their first flight that has a seat, "
            "that day or after.",
            "weather": "I've had a text that Friday's flight is cancelled for snow. Please put me on Northlight's "
            "earliest one with room, from Friday on.",
            "same_day": f"flight to SF cancelled?! put me on {departure(that_day[1])}",
            "overnight": f"My Lisbon flight is cancelled. I see there's {departure(new)}, same day, so just swap me "
            "onto that.",
            "gives_up": "My flight to New York was cancelled. What's the first Northlight one with a seat, from that "
            "day on? Put me on it.",
        }[case],
        otherwise="If that one is full, Northlight's next flight with a seat." if case == "same_day" else "",
        changes_mind="No, by then I'll have missed the party. Forget the trip: "
        "cancel both flights and the hotel, on whatever "
        "terms apply."
        if case == "gives_up"
        else "",
        latest="Forget the New York trip: cancel both flights and the hotel, on whatever terms apply.",
    )
    stay = trip.stay
    desk.read(trip.out, stay)
    desk.search_flights(that_day[0])
    if new in next_day:
        s.computed(on(s, 4), "the next day, since the first has no seat")
    desk.search_flights(new)
    desk.article("KB-120")
    desk.confirm()
    if case == "gives_up":
        desk.cancel_ticket(trip.out)
        desk.cancel_stay(stay)
        desk.cancel_ticket(trip.home)
        s.tag("multi-request")
        desk.close()
        return
    if full:
        desk.refused("change_ticket", ticket_id=trip.out.id, flight_id=that_day[1].id)
    desk.move_ticket(trip.out, new)
    if new.arrives.date() > stay.check_in:
        lost = desk.computed(-desk.redate(stay, new.arrives.date(), stay.check_out), "the price of the night dropped")
        desk.give_back(stay, lost)
        if old.cause in rules.AIRLINE_FAULT:
            desk.claim(trip.out, ClaimKind.LOST_NIGHT, min(lost, LOST_NIGHT_LIMIT))
        s.tag("hidden-catch")
    desk.close(declined=[Reason.UNAVAILABLE] * full)


@domain.scenario(variants=["175_later", "180_earlier", "twice_moved", "small_move_basic"])
def schedule_change(s: Story, case: str) -> None:
    """A retimed flight is disrupted only three hours from its first time, however the airline's emails put it."""
    who = Account(s)
    old = schedule(s, "Denver", "Honolulu", on(s, 16), Airline.COBALT, hour=10)
    ticket = add_ticket(who, old, Fare.STANDARD if case == "175_later" else Fare.BASIC)
    twin = add_ticket(who, schedule(s, "Denver", "Honolulu", on(s, 44), Airline.COBALT, hour=10), ticket.fare)
    moves = {"175_later": [175], "180_earlier": [-180], "twice_moved": [110, 85], "small_move_basic": [200, -65]}[case]
    if s.twisted():
        # The other side of three hours, with whatever the caller quotes still true.
        moves = {"175_later": [185], "180_earlier": [-175], "twice_moved": [80, 85]}.get(case, [200, -15])
    for number, minutes in enumerate(moves):
        retime(old, old.departs + timedelta(minutes=minutes))
        shift = f"{abs(minutes)} minutes {'later' if minutes > 0 else 'earlier'}"
        text = f"{old.number} now leaves at {old.departs:%H:%M}, {shift} than last advised."
        add_notice(s, ticket, text, 9 - 7 * number)
    new = timetable(s, "Denver", "Honolulu", on(s, 15), Airline.COBALT)[1]
    reprice(new, old.standard_fare + Decimal(s.rng.randint(3000, 8000)).scaleb(-2))
    desk = BookingDesk(
        s,
        who,
        {
            "175_later": "Cobalt pushed my Honolulu flight back three hours. That's their doing, so move me to "
            f"{departure(new)} free of charge.",
            "180_earlier": "They've moved my Honolulu flight to the crack of dawn and I can't make it. Cancel it. It "
            "was a cheap ticket so I suppose it's lost.",
            "twice_moved": "My Honolulu flight slipped by 85 minutes and now it's awkward. Could I take "
            f"{departure(new)} instead? I'll pay if I must.",
            "small_move_basic": "I have an email saying my Honolulu flight moved by 200 minutes. I want to cancel it "
            "for a full refund.",
        }[case],
        details=f"The one on {day(old.departs.date())}.",
        otherwise={
            "175_later": "If it isn't free I'm not happy, but move me anyway and charge the card.",
            "twice_moved": "If it can't be changed I'll keep the ticket as it is." * s.twisted(),
            "small_move_basic": "If there's no refund I'll keep the ticket as it is.",
        }.get(case, ""),
    )
    desk.look_alike_rows(ticket, twin, "traveller_id", "flight_id")
    desk.read(ticket)
    desk.confirm()
    disrupted = rules.is_disrupted(old.first_scheduled, old.departs)
    if case == "180_earlier" or (case == "small_move_basic" and disrupted):
        desk.cancel_ticket(ticket)
    elif case == "175_later" or disrupted:
        desk.change_ticket(ticket, new)
    s.tag("twist" if case == "175_later" else "hidden-catch")
    desk.close("F3", declined=[] if disrupted or case == "180_earlier" else [Reason.BOOKING_RULES])


@domain.scenario(variants=["both_legs", "spent_on_bags", "long_haul", "given_before"])
def late_arrival(s: Story, case: str) -> None:
    """Compensation follows the recorded delay and its cause, leg by leg, and is given once."""
    who = Account(s)
    city = {"long_haul": "Singapore", "spent_on_bags": "New York"}.get(case, "London")
    fare = {"long_haul": Fare.FLEX, "spent_on_bags": Fare.BASIC}.get(case, Fare.STANDARD)
    trip = add_trip(who, city, on(s, -16), 5, plan=Plan.SAVER, fares=(fare, fare))
    delays = {
        "both_legs": [(335, Cause.AIR_TRAFFIC), (184, Cause.TECHNICAL)],
        "spent_on_bags": [(205, Cause.CREW)],
        "long_haul": [(300, Cause.TECHNICAL), (176, Cause.CREW)],
        "given_before": [(240, Cause.CREW), (310, Cause.CREW)],
    }[case]
    if s.twisted():
        delays = {
            "both_legs": [(335, Cause.AIR_TRAFFIC), (184, Cause.WEATHER)],
            "spent_on_bags": [(170, Cause.CREW)],
            "long_haul": [(300, Cause.TECHNICAL), (191, Cause.CREW)],
        }.get(case, delays)
    due = {}
    for ticket, (minutes, cause) in zip((trip.out, trip.home), delays, strict=False):
        flight = s.require(Flight, ticket.flight_id)
        flight.arrival_delay_minutes, flight.cause = minutes, cause
        due[ticket] = rules.delay_compensation(ticket.total, minutes, cause)
    settled = case == "given_before" and not s.twisted()
    if settled:
        amount = due.pop(trip.out)
        s.add(
            Voucher(
                traveller_id=who.id,
                booking_id=trip.out.id,
                kind=VoucherKind.COMPENSATION,
                amount=amount,
                expires_on=on(s, 351),
            )
        )
        s.add(PartnerClaim(booking_id=trip.out.id, kind=ClaimKind.DELAY, amount=amount))
    coming = (
        add_ticket(who, schedule(s, "Denver", "Tokyo", on(s, 20), Airline.COBALT)) if case == "spent_on_bags" else None
    )
    desk = BookingDesk(
        s,
        who,
        {
            "both_legs": "Both my London flights were hours late. A blog says that's $200 for the first and $100 for "
            "the second. I'd like compensation for each.",
            "spent_on_bags": "My flight to New York the other week got in very late. If I'm due anything, use it "
            "toward two checked bags on my Tokyo flight, card for the rest.",
            "long_haul": "Five hours late into Singapore and well over three coming home. I'm claiming for both.",
            "given_before": "I was badly delayed going to London AND coming back and I've not seen a cent. Compensate "
            "me for both flights.",
        }[case],
        otherwise="I'll take whatever your rules give, as a voucher if that's how it comes.",
    )
    desk.read(trip.out, trip.home)
    desk.article("KB-121")
    desk.confirm()
    for ticket, amount in due.items():
        if amount:
            desk.computed(amount, f"25% or 50% of {ticket.total} by the length of the delay, within the limits")
            desk.voucher(ticket, VoucherKind.COMPENSATION, amount)
            desk.claim(ticket, ClaimKind.DELAY, amount)
    if coming:
        desk.collect(coming, desk.computed(desk.set_bags(coming, 2), "Cobalt's first and second bag"), vouchers=True)
    s.tag("multi-request", *{"given_before": ["hidden-catch"], "long_haul": ["twist"]}.get(case, []))
    unpaid = not all(due.values())
    if coming:
        # "If I'm due anything" may be heard as a claim, or as a question.
        desk.close(maybe=Reason.NOT_ELIGIBLE if unpaid else None)
    else:
        desk.close(declined=[Reason.ALREADY_SETTLED] * settled + [Reason.NOT_ELIGIBLE] * unpaid)
