"""Joining and leaving projects, and the client access that follows."""

from twentyfold import Story
from twentyfold_hr import builders as build
from twentyfold_hr import catalogue, rules
from twentyfold_hr.catalogue import BANK, BANKS_SISTER, DATA_HANDLING, GROCER
from twentyfold_hr.domain import domain
from twentyfold_hr.models import (
    Category,
    Level,
    Practice,
    Role,
    Screening,
    ScreeningStatus,
)
from twentyfold_hr.playbook import steps
from twentyfold_hr.playbook.desk import HrDesk
from twentyfold_hr.rules import WEEKDAYS, days, week
from twentyfold_hr.terms import Reason
from twentyfold_systems import spoken_weekday


@domain.scenario(
    variants=["screening_ends_first", "sisters_nda", "stale_course", "wants_admin"],
    tags=["hidden-catch"],
    same_opening=[(1, 2, 3)],
)
def client_access(s: Story, case: str) -> None:
    """Access to one of two related clients: what must be in place first, which role, and until when."""
    me, rng = build.hire(s), s.rng
    name, twin = (BANKS_SISTER, BANK) if case == "wants_admin" else (BANK, BANKS_SISTER)
    client, sister = build.client(s, name), build.client(s, twin)
    share = 40 if case == "wants_admin" else 50
    leads = case == "wants_admin" and s.twisted()
    work = build.assign(
        s,
        me,
        build.project(s, name, "Pricing review", me if leads else None),
        share,
        week(s.today, 0),
        week(s.today, 14, "fri"),
    )
    build.assign(s, me, build.project(s, twin, "Branch strategy"), 100, ends_on=week(s.today, -3, "fri"))
    build.nda(s, me, sister.id)
    build.nda(s, me, client.id, s.today - days(rng.randint(20, 60)) if case == "sisters_nda" else None)
    cleared = s.today + days(-9 if case == "stale_course" else rng.randint(50, 80))
    build.screening(s, me, cleared)
    taken = s.today - days(rng.randint(369, 371) if case == "stale_course" else rng.randint(355, 357))
    build.enrollment(s, me, build.session(s, DATA_HANDLING, taken))
    sessions = build.upcoming(s, DATA_HANDLING)
    if case == "stale_course":
        s.add(Screening(employee_id=me.id, status=ScreeningStatus.ORDERED))
        steps.fill(s, sessions[0])
        build.absence(s, me, sessions[1].starts_on, sessions[1].starts_on + days(1))
    elif case == "wants_admin":
        work = build.assign(
            s, me, build.project(s, name, "Claims process"), 30, week(s.today, 15), week(s.today, 24, "fri")
        )
    opening = {
        "screening_ends_first": (
            "I started on the Halvard pricing review this week and can't get into any of their systems."
        ),
        "sisters_nda": (
            "I need access for the Halvard pricing review today. "
            "I've signed the Halvard NDA and the partner has OK'd it."
        ),
        "stale_course": (
            "Access for the Halvard pricing review please. I did the data course last spring, so I should be all set."
        ),
        "wants_admin": (
            "Can you make me an admin on the client's systems for the Halvard pricing review? It saves everyone time."
        ),
    }[case]
    desk = HrDesk(
        s,
        me,
        opening,
        {"project dates": "The pricing review, for as long as I'm allowed."},
        wishes="Give me whatever access I can have, and start anything that's missing.",
    )
    desk.look_alike(client.id, sister.id)
    desk.article("KB-501")
    desk.read("list_assignments", "get_client_access", "list_enrollments")
    desk.confirm()
    if case == "sisters_nda":
        desk.write("send_nda", employee_id=me.id, client_id=client.id)
    elif case == "stale_course":
        s.call("find_courses", query=DATA_HANDLING)
        desk.read("get_leave")
        steps.enroll(desk, sessions[2])
    elif case == "wants_admin":
        steps.set_access(desk, me, client.id, Role.ADMIN if leads else Role.READER, work.ends_on)
    else:
        steps.set_access(desk, me, client.id, Role.CONTRIBUTOR, cleared)
    declined = {"screening_ends_first": [], "wants_admin": [Reason.NOT_ELIGIBLE] * (not leads)}.get(
        case, [Reason.PREREQUISITE_MISSING]
    )
    desk.close("R6.2", declined=declined)


@domain.scenario(
    variants=["namesake", "four_day_week", "rival_179_days", "rival_180_days", "not_the_lead"],
    tags=["multi-request"],
    same_opening=[(2, 3)],
)
def staff_a_project(s: Story, case: str) -> None:
    """A lead wants somebody on a project, with access. Capacity or a rival client may force their second choice."""
    me = build.hire(s, Level.MANAGER)
    project = build.project(s, GROCER, "Store rollout", None if case == "not_the_lead" else me)
    starts, ends = week(s.today, 2, "tue"), week(s.today, s.rng.randint(14, 20), "fri")
    first = build.hire(
        s, practice=Practice.DATA, work_days=WEEKDAYS[:4] if case == "four_day_week" else WEEKDAYS, manager=me
    )
    second = build.hire(s)
    namesake = build.hire(s, name=first.name, practice=Practice.STRATEGY) if case == "namesake" else None
    build.assign(s, first, build.project(s, catalogue.AIRLINE, "Fleet planning"), 40, starts + days(27))
    build.assign(s, second, build.project(s, catalogue.UTILITY, "Meter data"), 30)
    if case.startswith("rival"):
        rival = build.project(s, catalogue.RIVAL_GROCER, "Loyalty scheme")
        build.assign(s, first, rival, 100, rival.starts_on, starts - days(179 if case == "rival_179_days" else 180))
    if has_nda := case != ("namesake" if s.twisted() else "rival_180_days"):
        build.nda(s, first, project.client_id)
    nda_ends = ends - days(s.rng.randint(15, 40))
    build.nda(s, second, project.client_id, nda_ends)
    terms = f"at 60% from {spoken_weekday(starts)} to {spoken_weekday(ends)}"
    opening = f"Please put {first.name} on the Tessaly roll-out {terms}, and set up their client access." + {
        "rival_179_days": " I know of no conflicts, and I'd waive one anyway.",
        "not_the_lead": " I'm their line manager, and the project's lead is happy with it.",
    }.get(case, "")
    wishes = (
        f"Only if they can't be assigned at the full 60%, take {second.name} instead, on the same terms and "
        "with access."
    )
    facts = {
        "colleague": f"{first.name}, in the data practice.",
        "project dates": f"Store rollout for {GROCER}, {terms}.",
    }
    if case != "namesake":
        facts["colleague"] += f" {wishes}"
    desk = HrDesk(s, me, opening, facts, others=[first, second], wishes=wishes)
    desk.finds_nothing("find_projects", query="Tessaly roll-out")
    s.call("find_projects", query="Tessaly")
    if case == "not_the_lead":
        desk.confirm()
        desk.close("R1.4", declined=[Reason.NOT_AUTHORIZED])
        return
    desk.article("KB-502", "KB-501")
    s.ask("colleague")
    desk.find(first, namesake)
    desk.read("list_assignments", "get_client_access", who=first)
    desk.confirm()
    declined = {"four_day_week": [Reason.OVER_CAPACITY], "rival_179_days": [Reason.CONFLICT_OF_INTEREST]}.get(case, [])
    who = second if declined else first
    if declined:
        desk.find(second)
        desk.read("list_assignments", "get_client_access", who=second)
        s.tag("hidden-catch")
    desk.write("add_assignment", employee_id=who.id, project_id=project.id, starts_on=starts, ends_on=ends, percent=60)
    if not has_nda:
        desk.write("send_nda", employee_id=who.id, client_id=project.client_id)
        declined = [Reason.PREREQUISITE_MISSING]
    else:
        steps.set_access(desk, who, project.client_id, Role.CONTRIBUTOR, nda_ends if declined else ends)
    desk.close("R6.1", declined=declined)


@domain.scenario(variants=["same_client", "successor", "a_week_later"])
def roll_off(s: Story, case: str) -> None:
    """Somebody leaves a project early. Their access and later trips go with it, but not those of their other work."""
    me, who = build.hire(s, Level.MANAGER), build.hire(s)
    project = build.project(s, catalogue.UTILITY, "Outage analytics", me)
    work = build.assign(s, who, project, 50)
    build.grant(s, work)
    last = week(s.today, 2, "fri")
    side = build.project(s, catalogue.UTILITY if case == "same_client" else catalogue.AIRLINE, "Workforce plan")
    other = build.assign(s, who, side, 50, ends_on=week(s.today, 11, "fri"))
    trips = [build.trip(s, who, project, "Columbus, OH", last + days(n), last + days(n + 2)) for n in (-2, 4, 18)]
    # Twisted, the advance is for a trip that still goes ahead, or else the successor has signed no NDA.
    claimed = trips[0 if case != "successor" and s.twisted() else -1]
    advance = build.claim(s, claimed, Category.PER_DIEM, rules.per_diem(build.travel_rate(s, trips[-1]).meals, 3))
    unrelated = build.trip(s, who, side, "Columbus, OH", last + days(11), last + days(13))
    successor, ends = build.hire(s) if case == "successor" else None, work.ends_on
    opening = {
        "same_client": (
            f"Budget cut: I have to release {who.name} from Outage analytics after {spoken_weekday(last)}. "
            "Please do the necessary."
        ),
        "a_week_later": f"roll {who.name} off my outage project, last day {spoken_weekday(last)}",
    }.get(case, "")
    if successor:
        if not s.twisted():
            build.nda(s, successor, project.client_id)
        opening = (
            f"{who.name} leaves Outage analytics after {spoken_weekday(last)}. {successor.name} takes over at 40% from "
            f"{spoken_weekday(last + days(4))} until the day that the first assignment was due to end, and needs "
            "client access."
        )
    desk = HrDesk(s, me, opening, {"colleague project dates": opening}, others=[who, *filter(None, [successor])])
    if case == "a_week_later":
        last += days(7)
        desk.changes_mind(
            f"Hang on, the client wants one more workshop. Make the last day {spoken_weekday(last)}.",
            {"colleague project dates": f"Roll {who.name} off my outage project, last day {spoken_weekday(last)}."},
        )
    desk.look_alike(trips[-1].id, unrelated.id)
    desk.article("KB-503", "KB-501")
    desk.find(who)
    desk.read("list_assignments", "get_client_access", "get_trips_and_expenses", who=who)
    desk.confirm()
    desk.write("change_assignment", assignment_id=work.id, ends_on=last)
    steps.set_access(desk, who, project.client_id, Role.CONTRIBUTOR, other.ends_on if case == "same_client" else last)
    for trip in trips:
        if trip.departs_on > last:
            desk.write("cancel_trip", trip_id=trip.id)
    desk.article("KB-406")
    if claimed.departs_on > last:
        desk.write("void_expense", expense_id=advance.id)
    if successor:
        desk.article("KB-502")
        desk.find(successor)
        desk.read("list_assignments", "get_client_access", who=successor)
        desk.write(
            "add_assignment",
            employee_id=successor.id,
            project_id=project.id,
            starts_on=last + days(4),
            ends_on=ends,
            percent=40,
        )
        if s.twisted():
            desk.write("send_nda", employee_id=successor.id, client_id=project.client_id)
        else:
            steps.set_access(desk, successor, project.client_id, Role.READER, ends)
        s.tag("multi-request")
    s.tag("hidden-catch")
    desk.close("R6.2", declined=[Reason.PREREQUISITE_MISSING] if successor and s.twisted() else [])
