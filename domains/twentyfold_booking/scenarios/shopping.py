"""New private bookings, within the traveller's constraints and paid the way they ask."""

from datetime import time
from decimal import Decimal

from twentyfold import Story
from twentyfold_booking.builders.accounts import Account
from twentyfold_booking.builders.supply import cheapest_rooms, on, reprice, room_at, sell_out, stop_sale, timetable
from twentyfold_booking.builders.trips import add_voucher
from twentyfold_booking.catalogue import CENTRAL, DOUBLE, KING, WATERFRONT
from twentyfold_booking.domain import domain
from twentyfold_booking.models import Flight, Hotel
from twentyfold_booking.playbook.desk import BookingDesk
from twentyfold_booking.playbook.speech import day, hotel, span
from twentyfold_booking.terms import Airline, Fare, Feature, Plan, Reason, Tier


@domain.scenario(variants=["family", "profile_need", "one_more_guest"])
def find_a_room(s: Story, case: str) -> None:
    """The cheapest room that meets every constraint, where the cheapest on the page fails one."""
    needs = [Feature.ROLL_IN_SHOWER] if case == "profile_need" else []
    who = Account(s, needs=needs)
    city = {"family": "London", "profile_need": "Tokyo", "one_more_guest": "Lisbon"}[case]
    dates = (on(s, 23), on(s, 27))
    guests = {"family": 4, "one_more_guest": 3}.get(case, 2)
    plan = Plan.SEMI_FLEX if case == "family" else Plan.FLEXIBLE
    where = [Hotel.city == city, Hotel.stars >= 4]
    if case == "family":
        too_far = cheapest_rooms(s, dates, *where, plan=plan, guests=guests)[0].hotel_id
        for each in s.all(Hotel, *where):
            each.metres_to_centre = 2040 if each.id == too_far else 10 * s.rng.randint(40, 199)
        where.append(Hotel.metres_to_centre <= 2000)
    if case != "one_more_guest":
        stop_sale(s, cheapest_rooms(s, dates, *where, plan=plan, guests=guests, needs=needs)[0], on(s, 25))
    if sold_out := s.twisted():
        sell_out(s, dates, *where, guests=guests, needs=needs)
    desk = BookingDesk(
        s,
        who,
        {
            "family": "Hello! Taking the kids to London and need a hotel. Can you help?",
            "profile_need": "Cheapest room you've got in Tokyo at four stars or better, flexible rate, two of us, "
            f"{span(*dates)}.",
            "one_more_guest": f"my wife and I want a room in lisbon, {span(*dates)}. 4 stars minimum, flexible rate, "
            "whichever is cheapest",
        }[case],
        details={
            "family": f"Two adults and two children in one room, {span(*dates)}. Four stars or more, no more than "
            "2 km from the centre, on the semi-flex rate. The cheapest available that fits all that.",
        }.get(case, ""),
        otherwise="If nothing fits all that, don't book anything. I'll look elsewhere." * sold_out,
        changes_mind="Oh, wait: our son is coming too, so it's three of us in the one room. Same rules otherwise."
        if case == "one_more_guest"
        else "",
        latest=f"Three of us in one room in Lisbon, {span(*dates)}. Four stars or more, flexible rate, the cheapest.",
    )
    rooms = cheapest_rooms(s, dates, *where, plan=plan, guests=guests, needs=needs)
    desk.search_hotels(city, dates)
    desk.confirm()
    if sold_out:
        s.ask("alternative")
        desk.close("H6", declined=[Reason.UNAVAILABLE])
        return
    room = s.choose(*rooms)
    desk.sell(desk.book_stay(room, plan, dates, guests))
    if needs:
        s.tag("hidden-catch")
    desk.close("H6")


@domain.scenario(variants=["half_in_points", "three_vouchers", "everything"])
def paying_with_points(s: Story, case: str) -> None:
    """A new stay is paid from vouchers, points and a card, in that order and within their limits."""
    who = Account(s)
    too_few = case == "half_in_points" and s.twisted()
    who.bring_forward(s.rng.randint(720, 990) if too_few else s.rng.randint(72_000, 79_000))
    expired = None
    if case == "three_vouchers":
        add_voucher(who, Decimal(s.rng.randint(380, 420)), on(s, 200))
        add_voucher(who, Decimal(s.rng.randint(290, 330)), on(s, 0))
        expired = add_voucher(who, Decimal(s.rng.randint(140, 180)), on(s, -1))
    elif case == "everything":
        voucher = add_voucher(who, Decimal(s.rng.randint(110, 190)), on(s, -3 if s.twisted() else 90))
        expired = voucher if s.twisted() else None
    room, twin = (room_at(s, "Lisbon", pattern) for pattern in (CENTRAL, WATERFRONT))
    dates = (on(s, 30), on(s, 33 if case == "three_vouchers" else 34))
    wish = f"a {DOUBLE} at {hotel(s, room)}, {span(*dates)}, flexible rate, just me"
    desk = BookingDesk(
        s,
        who,
        {
            "half_in_points": f"I've got a mountain of points. Book {wish}, and pay for the whole thing with them.",
            "three_vouchers": f"I have three vouchers sitting there and want all three put toward this: {wish}.",
            "everything": f"Book {wish}. Use my voucher, put the rest on the card, and send me a receipt.",
        }[case],
        changes_mind="Wait, I forgot my points. Use the most that's allowed, as well as the voucher."
        if case == "everything"
        else "",
        corrects="payment",
        otherwise={
            "half_in_points": "If points can't cover it all, use the most that's allowed and put the rest on my Visa.",
            "three_vouchers": "Use the vouchers that still work, and my Visa for anything left. No points.",
            "everything": "If the voucher is no good, use the most points that are allowed and my card for the rest."
            * bool(expired),
        }.get(case, ""),
    )
    desk.look_alike_rows(room, twin, "hotel_id", "name")
    desk.confirm()
    stay = desk.book_stay(room, Plan.FLEXIBLE, dates)
    if expired:
        desk.refused("spend_voucher", booking_id=stay.id, voucher_id=expired.id, amount=expired.amount)
    desk.sell(stay, vouchers=case in ("three_vouchers", "everything"), points=case != "three_vouchers" and not too_few)
    if case == "everything":
        desk.receipt(stay)
    if case == "half_in_points":
        # The cap on points is a rule of payment, so neither code is plainly the first that fits.
        desk.close(declined=[s.choose(Reason.NOT_ELIGIBLE, Reason.BOOKING_RULES)])
    else:
        desk.close(declined=[Reason.NOT_ELIGIBLE] * bool(expired))


def _rank(flights: list[Flight], *order: int) -> None:
    """Price the flights so that they run from cheapest to dearest in this order."""
    for position, fare in zip(order, sorted(flight.standard_fare for flight in flights), strict=True):
        reprice(flights[position], fare + order.index(position))


@domain.scenario(
    variants=["over_the_date_line", "lands_in_time", "wheelchair", "second_bag"],
    tags=["multi-request"],
    same_opening=[(4, 2, 3)],
)
def book_a_trip(s: Story, case: str) -> None:
    """Flights and a stay together: the flight that fits sets the hotel's dates, and bags join the fares."""
    disabled = case == "wheelchair" or (case == "over_the_date_line" and s.twisted())
    who = Account(
        s,
        tier=Tier.GOLD if case == "second_bag" else Tier.MEMBER,
        needs=[Feature.ROLL_IN_SHOWER] * disabled,
        wheelchair=disabled,
    )
    city = "Tokyo" if case == "over_the_date_line" else "San Francisco"
    outs = timetable(s, "Denver", city, on(s, 22), Airline.NORTHLIGHT)
    homes = timetable(s, city, "Denver", on(s, 27), Airline.COBALT)
    _rank(outs, 2, 0, 1, 3)
    _rank(homes, 3, 2, 0, 1)
    outs[2 if case == "over_the_date_line" else 0].allotment = 0
    latest = time(17, 30) if case == "lands_in_time" else time.max
    out = min((f for f in outs if f.allotment and f.arrives.time() <= latest), key=lambda f: f.standard_fare)
    home = homes[2] if case == "lands_in_time" else homes[3]
    room = room_at(s, city, name=KING if disabled else DOUBLE)
    bags = {"over_the_date_line": 1, "second_bag": 2}.get(case, 0)
    itinerary = (
        f"Just me, from Denver on {day(on(s, 22))}, flying back on {day(on(s, 27))}. Standard fares, the cheapest "
        "flight with a seat each way, on any airline. "
        + "I must land by 17:30 local time going out, and I won't leave before 07:00 coming back. "
        * (case == "lands_in_time")
        + f"The cheapest room for me at {hotel(s, room)}, flexible rate, from the day I land to the day I fly home."
    )
    desk = BookingDesk(
        s,
        who,
        {
            "over_the_date_line": "Finally going to Japan! I need flights and a hotel.",
            "lands_in_time": "Can you put together flights and a hotel for a wedding in San Francisco?",
            "wheelchair": "I would like to visit my granddaughter in San Francisco. Would you book the flights and "
            "hotel for me?",
            "second_bag": "need return flights + hotel, san francisco, holiday",
        }[case],
        details=itinerary + " One checked bag each way." * bool(bags),
        changes_mind="One change: I'll be shopping, so make it two checked bags on the way home. Still one going out."
        if bags == 2
        else "",
        latest=f"{itinerary} One checked bag going out, and two on the way home.",
        corrects="bags",
    )
    desk.search_flights(out)
    desk.search_flights(home)
    desk.confirm()
    for flight, count in ((out, min(bags, 1)), (home, bags)):
        ticket = desk.book_ticket(flight, Fare.STANDARD)
        desk.sell(ticket, extras=desk.set_bags(ticket, count) if count else Decimal(0))
    desk.sell(desk.book_stay(room, Plan.FLEXIBLE, (out.arrives.date(), home.departs.date())))
    if disabled or bags == 2:
        s.tag("hidden-catch")
    desk.close("H6")
