"""Faults: where a report belongs, and what priority it makes."""

from twentyfold import Story
from twentyfold_bank_it import builders as b
from twentyfold_bank_it.domain import domain
from twentyfold_bank_it.models import ChangeStatus, IncidentStatus, Report
from twentyfold_bank_it.playbook import operations
from twentyfold_bank_it.playbook.desk import BankDesk
from twentyfold_bank_it.terms import Reason, Team


def _fault(service: str, code: str, people: int) -> dict[str, str]:
    return {
        "service": f"It's {service}.",
        "error circumstances": f"The screen says {code}.",
        "impact": f"{people} of us, counting me. Nobody else here has reported it.",
    }


@domain.scenario(variants=["has_a_workaround", "similar_code", "workaround_withdrawn", "spreads"])
def new_fault(s: Story, case: str) -> None:
    """Nobody has reported this yet. The head count and a current workaround set its priority."""
    caller = b.staff(s, "Lending")
    service, code, people, opening = {
        "has_a_workaround": (
            "ClientView",
            "CV-409",
            55,
            "ClientView won't open customers for my whole floor. I want this logged as a P1.",
        ),
        "similar_code": ("ClientView", "CV-490", 12, "the CRM keeps timing out when we search"),
        "workaround_withdrawn": (
            "LoanPath",
            "LP-220",
            50,
            "We can't save joint applications in LoanPath. I think there used to be a trick for this?",
        ),
        "spreads": ("TradeDesk", "TD-503", 8, "TradeDesk just threw us out and won't let us back in."),
    }[case]
    other = b.incident(s, service, "CV-409", "Customer search fails", -2, 7) if case == "similar_code" else None
    if s.twisted():
        # Another site met it first, and that incident is open or was only just resolved.
        resolved = -5 if case in ("similar_code", "workaround_withdrawn") else None
        b.incident(s, service, code, "Errors for a few users", -6, 4, resolved=resolved)
    miss = ("search_services", "CRM") if other else None
    d = BankDesk(s, caller, opening, _fault(service, code, people), finds_nothing=miss)
    if case == "spreads":
        people = s.rng.randrange(52, 80)
        more = f"It's {people} people now, counting the first ones."
        d.changes_mind(f"Wait, the other floor has it too. {more}", {"impact": more})
    if "workaround" in case:
        s.tag("hidden-catch")
    incident = operations.report(d, service, code, people)
    if other:
        d.look_alike(incident.id, other.id)
    if case == "has_a_workaround":
        d.decline(Reason.PRIORITY_NOT_MET, "N4")
    d.close_checked({"has_a_workaround": Reason.PRIORITY_NOT_MET, "spreads": Team.MAJOR_INCIDENT}.get(case))


@domain.scenario(variants=["tips_into_p1", "one_short", "duplicates"], tags=["hidden-catch"], same_opening=[(2, 1)])
def known_fault(s: Story, case: str) -> None:
    """The fault is already open, perhaps on the service underneath and perhaps twice. All its reports count."""
    caller = b.staff(s, "Finance")
    if case == "duplicates":
        service, code, people = "LoanPath", "LP-145", 9
        kept = b.incident(s, service, code, "Documents will not attach", -4, 8)
        b.incident(s, service, "LP-415" if s.twisted() else code, "Upload spinner never ends", -1, 21, 13)
        other = b.incident(s, service, "LP-154", "Documents will not attach", -5, 3)
    else:
        service, code, people = "PayHub", "DB-208", 11 if case == "tips_into_p1" else 10
        kept = b.incident(s, "Core Database", code, "Connections refused", -1, 22, 17)
        other = b.incident(s, service, "PH-208", "Payments stuck in the queue", -1, 4)
    openings = {
        "tips_into_p1": "PayHub is throwing errors for my team, payments are stuck.",
        "one_short": "Payments are stuck in PayHub. This is a bank! Make it a P1 or I'm calling the COO.",
        "duplicates": "can't attach documents in LoanPath, is that a known thing?",
    }
    d = BankDesk(s, caller, openings[case], _fault(service, code, people))
    d.look_alike(kept.id, other.id)
    operations.report(d, service, code, people)
    if case == "one_short":
        d.decline(Reason.PRIORITY_NOT_MET, "N4")
    d.close_checked({"tips_into_p1": Team.MAJOR_INCIDENT, "one_short": Reason.PRIORITY_NOT_MET}.get(case))


@domain.scenario(variants=["day_7", "day_8", "was_merged"], tags=["recovery"], same_opening=[(1, 2, 3)])
def fault_is_back(s: Story, case: str) -> None:
    """The caller quotes an incident that is no longer open. When and how it closed decides where the report goes."""
    caller = b.staff(s, "Marketing")
    service, code, people = "Workplace", "WP-331", 6
    resolved = {"day_7": -9, "day_8": -4} if s.twisted() else {"day_7": -7, "day_8": -8}
    quoted = b.incident(s, service, code, "Shared folders vanish", -12, 7, resolved=resolved.get(case))
    if case == "was_merged":
        kept = b.incident(s, service, code, "Folders missing after sync", -13, 36 if s.twisted() else 38)
        quoted.status, quoted.merged_into_id = IncidentStatus.MERGED, kept.id
        for report in s.all(Report, Report.incident_id == quoted.id):
            report.incident_id = kept.id
    openings = {
        "day_7": f"Shared folders have vanished in Workplace again. Someone told me it was {quoted.id} last time.",
        "day_8": f"The Workplace folder problem from {quoted.id} is back, and it was only fixed a couple of days ago.",
        "was_merged": f"We've got the disappearing folders in Workplace too. I hear the ticket is {quoted.id}.",
    }
    d = BankDesk(s, caller, openings[case], _fault(service, code, people))
    d.refused("add_incident_report", incident_id=quoted.id, reporter_id=caller.id, people_affected=people)
    if case == "day_8":
        s.tag("twist")
    operations.report(d, service, code, people)
    d.close_checked()


@domain.scenario(
    variants=["counted_once", "just_enough", "has_a_workaround"], tags=["deep", "multi-request"], same_opening=[(2, 1)]
)
def bad_morning(s: Story, case: str) -> None:
    """Two faults, one of them logged three times. Its true head count decides whether the fix may go in tonight."""
    caller = b.staff(s, "Engineering")
    name, code, similar, upstream, second = (
        ("ClientView", "CV-409", "CV-490", "Single Sign-On", "SSO-212")
        if case == "has_a_workaround"
        else ("LoanPath", "LP-145", "LP-154", "Document Store", "DOC-212")
    )
    other = b.incident(s, name, similar, "Records will not open", -6, 31, 22)
    b.incident(s, name, code, "Records will not open", -18, 14, resolved=-15)
    kept = b.incident(s, name, code, "Records will not open", -5, 4, 5)
    one = b.incident(s, name, code, "Blank page on opening a record", -4, 12, 8)
    two = b.incident(s, name, code, "Spinner never ends", -1, 6, 11, 7 if case == "counted_once" else 8)
    # Keyed by head count. Where two share one, the earlier incident's is meant.
    rows = [row for incident in (two, one, kept) for row in s.all(Report, Report.incident_id == incident.id)]
    reports = {row.people_affected: row for row in rows}
    reports[4].reporter_id = caller.id
    reports[5].reporter_id, reports[6].reporter_id = reports[12].reporter_id, reports[8].reporter_id
    b.incident(s, upstream, second, "Requests time out", -11, 27, 20, resolved=-8 if case == "just_enough" else -7)
    b.freeze(s, "Regulatory filing", -1, 8)
    operator = b.managers_in(s, "IT Operations")[1]
    b.change(s, upstream, operator, b.day(s, 9), "Security patches")
    b.change(s, name, caller, b.day(s, 10), "Library upgrade").status = ChangeStatus.CANCELLED
    b.away(s, b.head_of(s, "IT Operations"), -1, 2, delegate=operator)
    opening = {
        "counted_once": (
            f"{code} in {name} has spread, and {name} is throwing a second error too. Log both. I have a fix for "
            f"{code} and need an emergency change tonight; it must be over sixty people by now."
        ),
        "just_enough": (
            f"more of my people are hitting {code} in {name}, and there's another error in it as well. pls log both, "
            f"then book an emergency change tonight for my {code} fix"
        ),
        "has_a_workaround": (
            f"Two {name} errors to log, {code} again and a new one. And I want an emergency change tonight for the "
            f"{code} hotfix. The CFO is watching this one."
        ),
    }[case]
    facts = {
        "service error": f"Both show up in {name}: {code} and {second}. My fix is on {name}, for {code} only.",
        "impact": f"{code} has hit 7 more of us, on top of those I reported before. {second} affects 3, counting me.",
        "dates": "Tonight.",
    }
    allowed = case == "just_enough"
    d = BankDesk(s, caller, opening, facts, fallback="Then book a normal change for the first night allowed.")
    s.tag("hidden-catch")
    d.look_alike(kept.id, other.id)
    operations.report(d, name, code, s.computed(11, "the 4 that the caller reported before, and 7 more"))
    operations.report(d, name, second, 3)
    service = operations.look_up(d, name)
    d.article("KB-603", query="emergency change")
    assert allowed == (kept.priority == "P2")
    if allowed:
        operations.book_emergency(d, service, kept.id)
    else:
        d.decline(Reason.NOT_ELIGIBLE)
        s.ask("alternative", message="That cannot be an emergency change. Would a normal one do instead?")
        operations.book(d, service, operations.agree_night(d, service, None))
    d.close_checked(
        None if allowed else Reason.NOT_ELIGIBLE, Team.MAJOR_INCIDENT if case == "has_a_workaround" else None
    )
