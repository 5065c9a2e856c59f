"""The cheapest team that the rules allow, where the cheapest person for a seat is seldom the right one."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from itertools import product

from twentyfold import Story, cents
from twentyfold_hard.frame import Kind, tags
from twentyfold_hard.hr import rules
from twentyfold_hard.hr.domain import domain
from twentyfold_hard.hr.models import Profile
from twentyfold_hard.hr.playbook.desk import Cast, SeniorDesk
from twentyfold_hard.hr.rules import ACCOUNT_GUIDES, TRUST, on
from twentyfold_hr import builders as build
from twentyfold_hr.catalogue import AIRLINE, BANK, BANKS_SISTER
from twentyfold_hr.models import Level, Office
from twentyfold_hr.rules import WEEKDAYS

_START, _END = on(5, 10), on(7, 30)
_SEATS = {"modeller": 100, "engineer": 80, "interviewer": 60, "coordinator": 40}


@dataclass(frozen=True)
class Candidate:
    """Somebody on the bench, and the seats that their profile qualifies them for."""

    level: Level
    office: Office
    day_rate: int
    seats: str
    experience: str


_ANALYST, _CONSULTANT = Level.ANALYST, Level.CONSULTANT
_BUILT, _RAN = "Built the financial model for", "Ran the project office of"
_VALID = "Cloud Architect certificate, valid to"
_BENCH = {
    "ana": Candidate(_CONSULTANT, Office.CHI, 1180, "modeller engineer", f"{_BUILT} a bank. {_VALID} March 2028."),
    "ben": Candidate(_CONSULTANT, Office.NYC, 1210, "modeller", f"{_BUILT} a life insurer. Fluent in Spanish."),
    "cy": Candidate(_CONSULTANT, Office.CHI, 1090, "modeller", f"{_BUILT} a bank's branch closures, from scratch."),
    "dee": Candidate(_CONSULTANT, Office.AUS, 940, "engineer", f"Claims data pipelines. {_VALID} January 2028."),
    "eli": Candidate(_ANALYST, Office.CHI, 820, "engineer", f"Data warehouses and loaders. {_VALID} November 2027."),
    "fay": Candidate(_ANALYST, Office.NYC, 680, "interviewer", "Staff surveys. Grew up in Gdansk; native Polish."),
    "gus": Candidate(_ANALYST, Office.CHI, 790, "coordinator", f"{_RAN} a store refit. Fluent in Spanish."),
    "hal": Candidate(_CONSULTANT, Office.AUS, 1000, "interviewer coordinator", f"{_RAN} a merger. Fluent in Polish."),
    "ida": Candidate(_CONSULTANT, Office.SFO, 970, "modeller", f"{_BUILT} a savings bank, and audited two more."),
    "jo": Candidate(_CONSULTANT, Office.CHI, 1150, "interviewer coordinator", f"{_RAN} a rollout. Native Polish."),
    "kit": Candidate(_CONSULTANT, Office.CHI, 1020, "", f"{_BUILT} a grocer. Presented a bank model built by others."),
    "lou": Candidate(_CONSULTANT, Office.NYC, 960, "engineer", f"Streaming data. {_VALID} August 27, 2027."),
    "max": Candidate(_CONSULTANT, Office.CHI, 1100, "coordinator", f"{_RAN} two system migrations. Some German."),
    "ned": Candidate(_CONSULTANT, Office.NYC, 1190, "interviewer", "Customer research. Fluent in Polish and French."),
    "oz": Candidate(_CONSULTANT, Office.SFO, 1230, "engineer", f"Data platforms for retailers. {_VALID} March 2029."),
    "quin": Candidate(_CONSULTANT, Office.AUS, 1170, "interviewer", "Organisation design. Fluent in Polish."),
    "ray": Candidate(_CONSULTANT, Office.CHI, 1060, "interviewer", "Workshops and interviews. Fluent in Polish."),
}
_EARLIER_WORK = {"cy": (BANK, date(2026, 9, 25)), "dee": (BANKS_SISTER, on(1, 29)), "eli": (BANK, date(2026, 10, 2))}
_OTHER_WORK = {"hal": (50, on(7, 26)), "jo": (40, on(1, 4))}
"""A percentage on another project, from a day until the autumn."""
_FOUR_DAYS = "jo"
_RULED_OUT = {
    "lou": ("the certificate's true date", "five weeks earlier"),
    "ray": ("the flattering profile", "I'm not fluent"),
    "max": ("the days away", "2027-07-19"),
    "ida": ("the hold", "Move my dates"),
}


def _can_sit(who: str, seat: str, ruled_out: Collection[str], missed: Collection[str]) -> bool:
    person = _BENCH[who]
    free = (80 if who == _FOUR_DAYS else 100) - _OTHER_WORK.get(who, (0,))[0]
    is_barred = who in _EARLIER_WORK and rules.bars_from_trust(*_EARLIER_WORK[who], person.level, _START, missed)
    is_ruled_out = who in ruled_out and _RULED_OUT[who][0] not in missed
    return seat in person.seats.split() and _SEATS[seat] <= free and not is_barred and not is_ruled_out


def _cheapest(ruled_out: Collection[str], missed: Collection[str] = ()) -> tuple[str, ...]:
    """The one cheapest team, seat by seat, found by trying them all."""
    most_analysts = len(_SEATS) if ACCOUNT_GUIDES[TRUST] in missed else rules.MOST_ANALYSTS[TRUST]
    costs: dict[tuple[str, ...], Decimal] = {}
    for team in product(*([who for who in _BENCH if _can_sit(who, seat, ruled_out, missed)] for seat in _SEATS)):
        people = [_BENCH[who] for who in team]
        if len(set(team)) == len(team) and sum(one.level is _ANALYST for one in people) <= most_analysts:
            daily = [rules.daily_cost(cents(one.day_rate), one.office, TRUST, _START, missed) for one in people]
            costs[team] = sum((cost * share for cost, share in zip(daily, _SEATS.values(), strict=True)), Decimal())
    best, second, *_ = sorted(costs, key=costs.__getitem__)
    if costs[best] == costs[second]:
        raise ValueError(f"The teams {best} and {second} cost the same.")
    return best


@domain.scenario(variants=[False, True], twins=2, tags=tags(Kind.OPTIMUM, Kind.CROWDED, Kind.KNOWLEDGE, Kind.PROSE))
def cheapest_team(s: Story, is_released: bool) -> None:
    """Four seats from a bench of seventeen. The twins differ in the dates of one hold, which changes three seats."""
    cast = Cast(s)
    lead = cast.hire("lead", Level.MANAGER, Office.CHI)
    cast.hire("partner", Level.PARTNER, Office.CHI)
    cast.hire("manager", Level.MANAGER, Office.NYC)
    project, other = build.project(s, TRUST, "Branch review", lead), build.project(s, AIRLINE, "Fleet planning")
    for who, one in _BENCH.items():
        person = cast.hire(who, one.level, one.office, work_days=WEEKDAYS[:4] if who == _FOUR_DAYS else WEEKDAYS)
        s.add(Profile(employee_id=person.id, day_rate=cents(one.day_rate), experience=one.experience))
        if who in _OTHER_WORK:
            build.assign(s, person, other, *_OTHER_WORK[who])
        else:
            build.assign(s, person, other, 100, on(2, 1), on(4, s.rng.choice([2, 9, 16])))
    for who, (client, ended) in _EARLIER_WORK.items():
        build.assign(s, cast[who], build.project(s, client, f"Cost review {ended:%B}"), 100, date(2026, 7, 6), ended)
    # Eleven chargeable days for one, and ten for another whose absence looks as long but holds two holidays.
    for who, first, last in (
        ("max", on(6, 7), on(6, 14)),
        ("max", on(7, 19), on(7, 23)),
        ("ana", on(6, 14), on(6, 21)),
    ):
        build.absence(s, cast[who], first, last)
    build.absence(s, cast["ana"], on(7, 1), on(7, 8))
    cast.talk("bench.md", {"project": project.id}, chatter=25, is_released=is_released)

    opening = (
        f"I need {project.name} for {TRUST} staffed from the bench. What I need is in the project's threads. The "
        "margin is thin, so get me the cheapest team that we're allowed to field, and put them on it."
    )
    facts = {"project scope": f"{project.name}, for {TRUST}. The seats are as I last put them in its threads."}
    desk = SeniorDesk(s, lead, opening, facts, cast)
    reader = desk.reader
    reader.articles("HB-130", "KB-502")
    reader.look("find_projects", query=project.name)
    reader.threads(project.id)
    reader.look("list_bench")
    for who in (who for who, one in _BENCH.items() if one.seats):
        desk.study(cast[who], "get_employee", "list_assignments", "get_leave")
        reader.threads(cast[who].id)
    reader.look("list_holidays", office=Office.CHI)
    ruled_out = [who for who in _RULED_OUT if who != "ida" or not is_released]
    right = _cheapest(ruled_out)
    documents = [(TRUST, ACCOUNT_GUIDES[TRUST]), (TRUST, "AN-5109"), (TRUST, "AN-5116"), ("AN-5109", "AN-5131")]
    for query, found in (*documents, ("travel loading", "FB-2736")):
        # Which facts decide the team differs between the twins.
        (reader.search if _cheapest(ruled_out, [found]) == right else reader.buried_in)(query, found)
    for fact, words in (_RULED_OUT[who] for who in ruled_out):
        if _cheapest(ruled_out, [fact]) != right:
            reader.buried(fact, words)
    reader.buried("the later start", "One week, for everybody")
    desk.confirm()

    start = s.computed(on(5, 3) if "the later start" in reader.missed else _START, "a week after May 3")
    end = s.computed(_END, "the last day that the lead gave")
    for who, (seat, percent) in zip(_cheapest(ruled_out, reader.missed), _SEATS.items(), strict=True):
        s.computed(percent, f"the share of the {seat}'s seat, as the lead last put it")
        person = cast[who]
        desk.write(
            "add_assignment",
            employee_id=person.id,
            project_id=project.id,
            starts_on=start,
            ends_on=end,
            percent=percent,
        )
        desk.tell(f"The {seat} is {{}}.", person.name)
    desk.done("R6.1")
