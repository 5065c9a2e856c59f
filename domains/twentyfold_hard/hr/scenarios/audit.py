"""The audit of a project's expenses, in which the facts are in threads and the rules in the library."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from decimal import Decimal

from twentyfold import Story, cents
from twentyfold_hard.frame import Kind, Reader, in_force, tags
from twentyfold_hard.hr import rules
from twentyfold_hard.hr.domain import domain
from twentyfold_hard.hr.playbook.desk import Cast, SeniorDesk
from twentyfold_hard.hr.rules import ACCOUNT_GUIDES, HAULIER, INDEPENDENTS, WAYFARERS, Visit, on
from twentyfold_hr import builders as build
from twentyfold_hr import queries
from twentyfold_hr.catalogue import AIRLINE
from twentyfold_hr.models import AdjustmentKind, Category, Level, Office, PayAdjustment
from twentyfold_hr.rules import ZERO, days

Line = tuple[str, str, Category]
"""The traveller, the city and the category."""

_PER_DIEM, _LODGING, _GROUND = Category.PER_DIEM, Category.LODGING, Category.GROUND
_DENVER = Visit(HAULIER, WAYFARERS["Denver, CO"], on(3, 8), on(3, 11))
_LARIMER = replace(_DENVER, hotel=INDEPENDENTS["Denver, CO"])
_BOSTON = Visit(HAULIER, INDEPENDENTS["Boston, MA"], on(3, 15), on(3, 19), meals=[(on(3, 17), "dinner")])
_HUB = Visit(HAULIER, WAYFARERS["Minneapolis, MN"], on(4, 5), on(4, 8))
_TRIPS = {
    "Denver": ("Client dinner on Tuesday.", {"ana": _DENVER, "ben": _DENVER, "cy": _LARIMER, "fay": _LARIMER}),
    "Boston": ("Client lunch on Tuesday.", dict.fromkeys(("ana", "cy", "eli"), _BOSTON)),
    "Minneapolis": ("Hub visit.", dict.fromkeys(("ana", "ben", "dee", "eli"), _HUB)),
}
_TICKETS = {("ana", "Boston"): "19:40", ("cy", "Boston"): "21:15", ("eli", "Boston"): "19:40"}
_BILLS = {
    ("cy", "Denver"): (cents(199), Decimal("94.03")),
    ("cy", "Boston"): (cents(315), Decimal("207.27")),
    ("eli", "Boston"): (cents(315), Decimal("207.27")),
    ("ben", "Minneapolis"): (cents(172), Decimal("72.24")),
    ("eli", "Minneapolis"): (cents(185), Decimal("77.70")),
}
"""The room rate and taxes of each hotel bill that was uploaded."""
_RIDES = {
    ("fay", "Denver"): [(on(3, 8), 70412, 65, 27)],
    ("ben", "Denver"): [(on(3, 9), 70988, 35, 14)],
    ("cy", "Boston"): [(on(3, 15), 55871, 48, 9)],
    ("eli", "Boston"): [(on(3, 15), 55871, 48, 9), (on(3, 19), 56230, 44, 8)],
    ("ana", "Minneapolis"): [(on(4, 5), 31764, 39, 7)],
}
"""The day, receipt number, fare and tip of each taxi."""
_MILES, _DETOUR = 838, 46

_IN_THREADS = {
    "the trade of places": "Could I trade with you",
    "the late arrival at dinner": "caught up with them in time to order",
    "the lunch that never came": "Their caterer never came",
    "the earlier flight": "Got a standby seat",
    "the delayed flight": "touched down at ten past ten",
    "who paid for the cab": "the reader wouldn't take my card",
    "the doubled detour": "one way only",
}
_CLAIMED_WITHOUT: dict[Line, set[str]] = {
    ("ana", "Denver", _PER_DIEM): {"the trade of places"},
    ("cy", "Denver", _PER_DIEM): {"the late arrival at dinner"},
    ("cy", "Denver", _LODGING): {"FB-2703"},
    ("fay", "Denver", _GROUND): {"FB-2706"},
    ("ben", "Denver", _GROUND): {"FB-2706"},
    ("ana", "Boston", _PER_DIEM): {"the day off"},
    ("cy", "Boston", _LODGING): {"FB-2718"},
    ("eli", "Boston", _PER_DIEM): {"the delayed flight"},
    ("eli", "Boston", _LODGING): {"FB-2714"},
    ("eli", "Boston", _GROUND): {"who paid for the cab"},
    ("ben", "Minneapolis", _PER_DIEM): {"FB-2731"},
    ("ben", "Minneapolis", _LODGING): {"the card"},
    ("dee", "Minneapolis", _PER_DIEM): {"AN-5134"},
    ("dee", "Minneapolis", Category.MILEAGE): {"the detour", "FB-2716", "FB-2720"},
}
"""What each traveller overlooked. Their other lines are right, unless the twin's fact makes one wrong."""


def _due(cast: Cast, missed: Collection[str], missed_dinner: bool = False) -> dict[Line, Decimal]:
    """What each line should be, in the eyes of somebody who has missed these facts and documents."""
    diners = {"ana", "fay", "ben", "cy"} - {"ben" if missed_dinner else ""}
    diners -= {"cy" if "the late arrival at dinner" in missed else ""}
    lunchers = {"fay", "cy" if "the trade of places" in missed else "ana"}
    delayed = 19 if "the delayed flight" in missed else 22
    landings = {
        ("ana", "Boston"): delayed,
        ("eli", "Boston"): delayed,
        ("cy", "Boston"): 21 if "the earlier flight" in missed else 18,
        ("ben", "Minneapolis"): 21,
    }
    due: dict[Line, Decimal] = {}
    for city, (_, visits) in _TRIPS.items():
        for who, planned in visits.items():
            meals = list(planned.meals)
            if city == "Denver":
                meals += [(on(3, 10), "dinner")] * (who in diners) + [(on(3, 9), "lunch")] * (who in lunchers)
            if city == "Boston" and "the lunch that never came" in missed:
                meals.append((on(3, 16), "lunch"))
            vacation = [on(3, 18)] if who == "ana" and "the day off" not in missed else []
            landing = landings.get((who, city), 0)
            visit = replace(planned, meals=meals, vacation=vacation, landing_hour=landing, level=cast[who].level)
            due[who, city, _PER_DIEM] = rules.per_diem(visit, missed)
            if (who, city) in _BILLS:
                due[who, city, _LODGING] = rules.lodging(visit, *_BILLS[who, city], missed)
    for (who, city), rides in _RIDES.items():
        own = rides[1:] if who == "eli" and "who paid for the cab" not in missed else rides
        due[who, city, _GROUND] = sum((rules.taxi(cents(f), cents(t), day, missed) for day, _, f, t in own), ZERO)
    if "who paid for the cab" in missed:
        due["cy", "Boston", _GROUND] = ZERO
    if "the card" not in missed:
        due["ben", "Minneapolis", _LODGING] = ZERO
    detour = 0 if "the detour" in missed else _DETOUR if "the doubled detour" in missed else 2 * _DETOUR
    due["dee", "Minneapolis", Category.MILEAGE] = rules.mileage(
        _MILES - detour, cast["dee"].commute_miles, _HUB.first, missed
    )
    return due


def _file_the_papers(s: Story, cast: Cast, who: str, city: str, visit: Visit) -> None:
    """One trip's ticket, hotel bill and taxi receipts, and what went on the corporate card."""
    person, nights, hotel = cast[who], (visit.last - visit.first).days, visit.hotel
    if who != "dee":
        fare, bought = build.money(s, 290, 520), visit.first - days(4)
        lands = _TICKETS.get((who, city), "21:20" if (who, city) == ("ben", "Minneapolis") else "18:35")
        home = f"Home on {visit.last:%B} {visit.last.day}, landing {lands}."
        build.receipt(s, person, bought, f"E-ticket to {hotel.place}: ${fare}. {home}")
        build.card_charge(s, person, bought, "Skylane Airways", fare)
    if (who, city) in _BILLS:
        room, taxes = _BILLS[who, city]
        total = (room + hotel.nightly_fee) * nights + taxes
        fees = f", destination fee ${hotel.nightly_fee * nights}" if hotel.nightly_fee else ""
        bill = (
            f"{hotel.name}: {nights} nights at ${room}. Taxes and fees: occupancy tax ${taxes}{fees}. Total ${total}."
        )
        build.receipt(s, person, visit.last, bill)
        if city == "Minneapolis":
            build.card_charge(s, person, visit.last, hotel.name, total)
        if (who, city) == ("eli", "Minneapolis"):
            build.card_charge(s, person, visit.last + days(4), f"{hotel.name}, reversal", -total)
    else:
        build.card_charge(s, person, visit.last, hotel.name, build.money(s, 180, 205) * nights)
    for day, number, cost, tip in _RIDES.get((who, city), ()):
        build.receipt(s, person, day, f"Taxi in {city}, receipt {number}: fare ${cost}.00, tip ${tip}.00.")


def _read_the_library(reader: Reader) -> None:
    reader.articles("HB-110", "HB-115", "KB-401", "KB-402", "KB-405")
    reader.search(HAULIER, ACCOUNT_GUIDES[HAULIER], "AN-5122")
    for hotel in (_DENVER.hotel, _LARIMER.hotel, _BOSTON.hotel, _HUB.hotel):
        reader.search(hotel.name, hotel.sheet)
    for query, found in {
        "Boston": "FB-2714",
        "Minneapolis": "FB-2722",
        "per diem": "FB-2711",
        "taxi tip": "FB-2706",
        "destination fee": "FB-2703",
        "mileage": "FB-2716",
    }.items():
        reader.search(query, found)
    for query, found in {
        "expense audit": "FB-2733",
        "Wayfarer breakfast bulletin": "FB-2725",
        "AN-5122": "AN-5134",
        "FB-2711": "FB-2731",
        "FB-2714": "FB-2718",
        "FB-2716": "FB-2720",
    }.items():
        reader.buried_in(query, found)


@domain.scenario(variants=[False, True], twins=2, tags=tags(Kind.KNOWLEDGE, Kind.PROSE, Kind.DECISIONS, Kind.ORDER))
def project_audit(s: Story, missed_dinner: bool) -> None:
    """Six people's lines on eleven trips are audited, then locked. The twins differ in who was at one dinner."""
    cast = Cast(s)
    lead = cast.hire("lead", Level.MANAGER, Office.CHI)
    project = build.project(s, HAULIER, "Depot turnaround", lead)
    levels = {"ana": Level.MANAGER, "dee": Level.ANALYST, "fay": Level.ANALYST}
    for who in ("ana", "ben", "cy", "dee", "eli", "fay"):
        person = cast.hire(who, levels.get(who, Level.CONSULTANT), Office.CHI)
        build.assign(s, person, project, 80, ends_on=on(3, 12) if who == "fay" else on(4, 23))
    build.absence(s, cast["ana"], on(3, 18), on(3, 18))
    build.card_charge(s, cast["ana"], on(3, 17), "Long Wharf Oyster Room", build.money(s, 210, 260))
    trips = {}
    for city, (notes, visits) in _TRIPS.items():
        for who, visit in visits.items():
            trips[who, city] = build.trip(s, cast[who], project, visit.hotel.place, visit.first, visit.last, notes)
            _file_the_papers(s, cast, who, city, visit)
    lines = {}
    for key, right in _due(cast, ()).items():
        who, city, category = key
        is_paid = city != "Minneapolis" or who in ("ana", "eli")
        claimed = _due(cast, _CLAIMED_WITHOUT[key])[key] if key in _CLAIMED_WITHOUT else right
        lines[key] = build.claim(s, trips[who, city], category, claimed, paid=is_paid)
    earlier = _other_project(s, cast)
    cast.talk("audit.md", {"project": project.id}, chatter=45, missed_dinner=missed_dinner)

    opening = (
        f"I lead {project.name} for {HAULIER}, and the final invoice goes out this week. Please audit the project's "
        "expenses, put right whatever is wrong, and lock them. I doubt there's much, they're a careful team."
    )
    facts = {"project scope": f"{project.name}, for {HAULIER}. All of its trips, and everybody who has been on it."}
    desk = SeniorDesk(s, lead, opening, facts, cast)
    reader = desk.reader
    reader.look("find_projects", query=project.name)
    reader.look("list_project_team", project_id=project.id)
    reader.threads(project.id)
    for person in list(cast.values())[1:]:
        desk.study(person, "get_employee", "get_trips_and_expenses", "list_receipts", "list_card_charges")
        for tool in ("get_leave", "get_pay_records"):
            reader.look(tool, employee_id=person.id)
    reader.look("list_travel_rates")
    reader.look("list_pay_runs")
    _read_the_library(reader)
    for fact, words in _IN_THREADS.items():
        reader.buried(fact, words)
    if missed_dinner:
        reader.buried("the migraine", "bought myself some soup")
    desk.confirm()

    tolerance = in_force(rules.AUDIT_TOLERANCE, [rules.WIDER_TOLERANCE], s.today, reader.missed)
    owed: dict[str, Decimal] = defaultdict(Decimal)
    for key, amount in _due(cast, reader.missed, missed_dinner and "the migraine" not in reader.missed).items():
        line = lines[key]
        if abs(amount - line.amount) < tolerance:
            continue
        if line.paid_amount:
            owed[key[0]] += amount - line.paid_amount
        if amount:
            how = f"the {key[2]} of {cast[key[0]].name} in {key[1]}, by the threads and the documents in force"
            desk.write("correct_expense", expense_id=line.id, amount=s.computed(amount, how))
        else:
            desk.write("void_expense", expense_id=line.id)
    for who, net in owed.items():
        kind = AdjustmentKind.EXPENSE_TOP_UP if net > 0 else AdjustmentKind.EXPENSE_RECOVERY
        total = abs(net)
        if (cast[who].id, kind) == (earlier.employee_id, earlier.kind):
            total += earlier.amount
            desk.write("remove_pay_adjustment", adjustment_id=earlier.id)
        desk.adjust(cast[who], kind, total, "the net of their paid lines, with any of that kind already in the run")
        desk.tell(f"The {kind.replace('_', ' ')} for {cast[who].name} is {{}}.", total)
    desk.write("lock_project_expenses", project_id=project.id)
    desk.done("R3.2")


def _other_project(s: Story, cast: Cast) -> PayAdjustment:
    """Trips that the audit must leave alone: one overclaimed, and one whose recovery is in the open run."""
    other, recovered = build.project(s, AIRLINE, "Crew planning"), build.money(s, 22, 39)
    for who in ("ben", "cy"):
        build.assign(s, cast[who], other, 20)
    overclaimed = build.trip(s, cast["ben"], other, "Columbus, OH", on(3, 23), on(3, 25))
    build.claim(s, overclaimed, _PER_DIEM, build.travel_rate(s, overclaimed).meals * 3, paid=True)
    corrected = build.trip(s, cast["cy"], other, "Columbus, OH", on(2, 23), on(2, 25))
    line = build.claim(s, corrected, _PER_DIEM, cents(build.travel_rate(s, corrected).meals * 5 / 2), paid=True)
    line.paid_amount += recovered
    run = queries.open_runs(s)[0]
    return build.adjustment(s, cast["cy"], run, AdjustmentKind.EXPENSE_RECOVERY, recovered, "Columbus per diem.")
