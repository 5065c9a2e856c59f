"""A claim whose records are plain, and whose rules are spread over the library."""

from datetime import date
from decimal import Decimal

from twentyfold import Story, cents
from twentyfold_hard.frame import Kind, Reader, tags
from twentyfold_hard.hr import rules
from twentyfold_hard.hr.domain import domain
from twentyfold_hard.hr.playbook.desk import Cast, SeniorDesk
from twentyfold_hard.hr.rules import ACCOUNT_GUIDES, INDEPENDENTS, TRUST, WAYFARERS, Hotel, Visit, on
from twentyfold_hr import builders as build
from twentyfold_hr.catalogue import AIRLINE, GROCER, HOSPITAL, UTILITY
from twentyfold_hr.models import Category, Employee, Level, Office
from twentyfold_hr.terms import ApprovalKind

_MILES = 296
_OPENING = (
    "I've been on the road for six weeks and have claimed nothing. Six trips since the start of March. Please put in "
    f"everything I'm due for all of them: per diems, and whatever I paid for myself. I drove to Madison, {_MILES} "
    "miles there and back. The receipts are all uploaded."
)
_FACTS = {
    "trip scope": (
        f"All six trips, and everything that I'm due. Madison was {_MILES} miles in my own car, all for work, and I "
        "flew to the others. Nobody took me out for a meal. Hotels and flights were as on the receipts and the card."
    )
}


def _bill(s: Story, me: Employee, visit: Visit, room: int) -> tuple[Decimal, Decimal]:
    """File the bill of a hotel that the traveller paid, and return its room rate and taxes."""
    nights, fee, taxes = (visit.last - visit.first).days, visit.hotel.nightly_fee, build.money(s, 84, 128)
    fees = f", destination fee ${fee * nights}" if fee else ""
    text = f"{visit.hotel.name}: {nights} nights at ${room}.00. Taxes and fees: occupancy tax ${taxes}{fees}. Own card."
    build.receipt(s, me, visit.last, text)
    return cents(room), taxes


def _ticket(s: Story, me: Employee, visit: Visit, lands: str) -> None:
    fare, bought = build.money(s, 310, 540), date.fromordinal(visit.first.toordinal() - 9)
    text = f"E-ticket to {visit.hotel.place}: ${fare}. Home on {visit.last:%B} {visit.last.day}, landing {lands}."
    build.receipt(s, me, bought, text)
    build.card_charge(s, me, bought, "Skylane Airways", fare)


def _read_the_library(reader: Reader, portland: Hotel) -> None:
    reader.search("per diem hotel taxi mileage late claim", "KB-401", "KB-402", "KB-404")
    reader.search("travel claim evidence", "HB-115")
    for client in (HOSPITAL, TRUST, UTILITY, GROCER, AIRLINE):
        reader.buried_in(client, ACCOUNT_GUIDES[client])
    reader.buried_in(TRUST, "AN-5127")
    reader.buried_in("Peachtree Commons", INDEPENDENTS["Atlanta, GA"].sheet)
    for hotel in (portland, WAYFARERS["Madison, WI"], WAYFARERS["Denver, CO"]):
        reader.search(hotel.name, hotel.sheet)
    for place in ("Boston, MA", "Seattle, WA"):
        reader.search(INDEPENDENTS[place].name, INDEPENDENTS[place].sheet)
    reader.search("Atlanta", "FB-2709")
    reader.search("Wayfarer breakfast bulletin", "FB-2725")
    reader.search("mileage", "FB-2716")
    for query, found in {
        "Boston": "FB-2714",
        "Seattle": "FB-2722",
        "Denver": "FB-2727",
        "per diem": "FB-2711",
        "taxi tip": "FB-2706",
        "destination fee": "FB-2703",
        "FB-2709": "FB-2713",
        "FB-2711": "FB-2731",
        "FB-2714": "FB-2718",
        "FB-2716": "FB-2720",
        "FB-2725": "FB-2729",
    }.items():
        reader.buried_in(query, found)


@domain.scenario(variants=[WAYFARERS, INDEPENDENTS], twins=2, tags=tags(Kind.KNOWLEDGE, Kind.DECISIONS))
def six_trips(s: Story, hotels: dict[str, Hotel]) -> None:
    """Six trips for five clients, under guides and bulletins that amend each other. The twins differ in one hotel."""
    cast = Cast(s)
    me, lead = cast.hire("me", Level.CONSULTANT, Office.CHI), cast.hire("lead", Level.MANAGER, Office.CHI)
    atlanta, boston, madison, portland, seattle, denver = visits = [
        Visit(HOSPITAL, INDEPENDENTS["Atlanta, GA"], on(3, 8), on(3, 11), landing_hour=18),
        Visit(TRUST, INDEPENDENTS["Boston, MA"], on(3, 16), on(3, 19), landing_hour=21),
        Visit(UTILITY, WAYFARERS["Madison, WI"], on(3, 22), on(3, 24)),
        Visit(TRUST, hotels["Portland, OR"], on(3, 29), on(4, 2), landing_hour=21),
        Visit(GROCER, INDEPENDENTS["Seattle, WA"], on(4, 5), on(4, 8), landing_hour=21),
        Visit(AIRLINE, WAYFARERS["Denver, CO"], on(4, 12), on(4, 15), landing_hour=19),
    ]
    projects = {
        client: build.project(s, client, "Pricing diagnostic", lead)
        for client in dict.fromkeys(v.client for v in visits)
    }
    for project in projects.values():
        build.assign(s, me, project, 20)
    trips = {
        visit: build.trip(s, me, projects[visit.client], visit.hotel.place, visit.first, visit.last, "Site visit.")
        for visit in visits
    }
    for visit in (atlanta, boston, portland, seattle):
        _ticket(s, me, visit, f"{visit.landing_hour}:{s.rng.randrange(15, 50, 5)}")
    for visit in (atlanta, madison, portland):
        build.card_charge(
            s, me, visit.last, visit.hotel.name, build.money(s, 130, 138) * (visit.last - visit.first).days
        )
    bills = {visit: _bill(s, me, visit, room) for visit, room in ((boston, 315), (seattle, 229), (denver, 219))}
    fare, short_fare, airfare = cents(s.rng.randint(41, 49)), build.money(s, 14, 19), build.money(s, 280, 390)
    build.receipt(s, me, atlanta.first, f"Taxi in Atlanta: fare ${fare}, tip $15.00. Own card.")
    build.receipt(s, me, on(3, 23), f"Taxi in Madison: fare ${short_fare}, no tip. Cash.")
    build.receipt(s, me, madison.last, "Capitol Square garage, Madison: parking, $38.00. Own card.")
    ticket = f"E-ticket to Denver, CO: fare ${airfare}, checked bag $70.00. Home on April 15, landing 19:05. Own card."
    build.receipt(s, me, on(4, 6), ticket)

    desk = SeniorDesk(s, me, _OPENING, _FACTS, cast)
    desk.study(me, "get_trips_and_expenses", "list_assignments", "list_receipts", "list_card_charges", "get_leave")
    desk.reader.look("list_travel_rates")
    _read_the_library(desk.reader, portland.hotel)
    desk.study(lead, "get_leave")
    missed = desk.reader.missed
    lines = [(visit, Category.PER_DIEM, rules.per_diem(visit, missed)) for visit in visits]
    lines += [(visit, Category.LODGING, rules.lodging(visit, *bill, missed)) for visit, bill in bills.items()]
    lines += [
        (atlanta, Category.GROUND, rules.taxi(fare, cents(15), atlanta.first, missed)),
        (madison, Category.GROUND, short_fare + 38 * (ACCOUNT_GUIDES[rules.NO_PARKING_FOR] in missed)),
        (madison, Category.MILEAGE, rules.mileage(_MILES, me.commute_miles, madison.first, missed)),
        (denver, Category.AIRFARE, airfare + 70 * (ACCOUNT_GUIDES[rules.NO_BAGS_FOR] in missed)),
    ]
    desk.confirm()
    for visit in (boston, portland):
        if (s.today - visit.last).days > rules.DAYS_TO_CLAIM[TRUST] and ACCOUNT_GUIDES[TRUST] not in missed:
            desk.write(
                "request_approval", kind=ApprovalKind.LATE_EXPENSE, record_id=trips[visit].id, approver_id=lead.id
            )
    for visit, category, amount in lines:
        what = f"{category.replace('_', ' ')} for {trips[visit].city}"
        s.computed(amount, f"the {what}, under the documents in force on each day")
        desk.write("submit_expense", employee_id=me.id, category=category, amount=amount, trip_id=trips[visit].id)
        desk.tell(f"The {what} is {{}}.", amount)
    desk.done("R5.1")
