"""People who join, come back or stay on."""

from twentyfold import Story
from twentyfold_bank_it import builders as b
from twentyfold_bank_it.domain import domain
from twentyfold_bank_it.models import EventKind, FactorKind, Grant, GrantStatus, Role
from twentyfold_bank_it.playbook import access, lifecycle
from twentyfold_bank_it.playbook.desk import BankDesk
from twentyfold_bank_it.playbook.speech import LONGEST, mistyped
from twentyfold_bank_it.terms import Reason
from twentyfold_systems import spoken_in_full


@domain.scenario(variants=["analyst", "contractor", "asked_by_delegate", "starts_later"], same_opening=[(4, 1)])
def joiner(s: Story, case: str) -> None:
    """A new starter needs an account, baseline roles and a laptop, if HR's record and the date allow."""
    department = "Analytics" if case == "analyst" else "Payments Operations"
    starts = {"asked_by_delegate": 7, "starts_later": 8}.get(case, 6)
    ends = s.rng.randrange(120, 250) if case == "contractor" else None
    person = b.joiner(s, department, starts, site="Charlotte" if case == "contractor" else "Denver", contract_ends=ends)
    b.event(s, person, EventKind.JOIN, starts)
    caller = manager = b.manager_of(s, person)
    namesakes = [b.staff(s, "Marketing", name=person.name)] if case == "contractor" else []
    if case == "analyst":
        b.leave_free(s, "Insight Studio", 0, renews=s.rng.randrange(230, 330))
    lapsed = case == "asked_by_delegate" and s.twisted()
    if case == "asked_by_delegate":
        caller = b.peer_of(s, manager)
        b.away(s, manager, -4, -1 if lapsed else 10, delegate=caller)
    if trained := case == "contractor" and s.twisted():
        b.trained(s, person, str(b.named(s, Role, "PayHub Payment Entry").course), -4)
    extra = {"contractor": "PayHub Payment Entry", "asked_by_delegate": "Insight Reader"}.get(case)
    openings = {
        "analyst": f"New starter on Monday: {mistyped(person.name)}. Can you get everything ready?",
        "contractor": (
            f"Please onboard {person.name}, starting Monday. "
            f"They'll also need {extra} from day one, training can follow."
        ),
        "asked_by_delegate": (
            f"I'm covering for {manager.name}. Their new hire {person.name} needs setting up, plus {extra}."
        ),
        "starts_later": (
            f"{person.name} starts Monday and I refuse to have another new hire sit idle for a week. Set them up."
        ),
    }
    facts = {
        "person": f"{person.name}, joining {department}.",
        "dates": f"They start next week. Access: {LONGEST.lower()}",
        "access": f"The usual for the department{f', and {extra}' if extra else ''}.",
    }
    miss = ("search_employees", mistyped(person.name)) if case == "analyst" else None
    d = BankDesk(s, caller, openings[case], facts, finds_nothing=miss)
    d.find(person, *namesakes)
    if caller is not manager:
        d.look("list_absences", employee_id=manager.id)
    if lapsed:
        d.decline(Reason.NOT_AUTHORISED, "G4")
        d.close_checked(Reason.NOT_AUTHORISED)
        return
    lifecycle.join(d, person)
    s.tag("hidden-catch")
    if extra:
        access.request(d, person, extra)
        s.tag("multi-request")
    reasons = {
        "contractor": None if trained else Reason.TRAINING_MISSING,
        "starts_later": Reason.NOT_ELIGIBLE,
    }
    d.close_checked(reasons.get(case))


@domain.scenario(variants=["long_leave", "exactly_120_days", "manager_asks"], same_opening=[(2, 1)])
def back_from_leave(s: Story, case: str) -> None:
    """An account comes back into use. The length of the leave, and who asks, decide what else happens."""
    person = b.hire(s, "Lending")
    b.device(s, person, 20)
    b.factor(s, person, FactorKind.AUTHENTICATOR, "App on personal phone", enrolled=-280)
    began = {"exactly_120_days": -120, "manager_asks": -121}.get(case, -s.rng.randrange(135, 160))
    returns = 6 if case == "manager_asks" and s.twisted() else 0
    b.on_leave(s, person, began, returns - 1)
    b.event(s, person, EventKind.RETURN, returns)
    b.holds(s, person, "LoanPath Origination", 12)
    if case != "manager_asks":
        viewer = b.named(s, Role, "LoanPath Viewer")
        (lapsed,) = s.all(Grant, Grant.employee_id == person.id, Grant.role_id == viewer.id)
        lapsed.status, lapsed.created_on = GrantStatus.EXPIRED, b.day(s, -385)
        lapsed.expires_on = lapsed.ended_on = b.day(s, -20)
    openings = {
        "long_leave": "First day back from parental leave and my account is locked. Can you unlock it?",
        "exactly_120_days": "Hello! I'm back from leave as of today and can't sign in to anything.",
        "manager_asks": f"{person.name} is back from leave today. Please switch their account back on.",
    }
    caller = b.manager_of(s, person) if case == "manager_asks" else person
    facts = {"person": f"{person.name}, on my team."} if caller is not person else {"password": "I still remember it."}
    d = BankDesk(s, caller, openings[case], facts)
    if case == "long_leave":
        d.refused("unlock_account", employee_id=person.id)
    s.tag("hidden-catch")
    lifecycle.come_back(d, person, began)
    d.close_checked(Reason.NOT_ELIGIBLE if returns else None)


@domain.scenario(variants=["other_date", "over_a_year", "with_sensitive_role", "only_a_draft"])
def contract_extended(s: Story, case: str) -> None:
    """A contractor stays on. The account and some grants follow HR's date, whatever date the caller gives."""
    person = b.staff(s, "Engineering", contract_ends=s.rng.randrange(9, 25))
    b.trained(s, person, "Data Handling")
    b.holds(s, person, "Insight Reader", 4)
    sensitive = b.holds(s, person, "Core Database Read")
    days = s.rng.randrange(400, 450) if case == "over_a_year" else s.rng.randrange(200, 300)
    if rejected := case == "with_sensitive_role" and s.twisted():
        role = s.require(Role, sensitive.role_id)
        b.objects(s, role.owner_id, role)
    draft = (case == "only_a_draft") != s.twisted() and not rejected
    event = b.event(s, person, EventKind.EXTEND, days, "draft" if draft else "confirmed")
    if not draft:
        person.end_date = event.effective_on
    claimed = spoken_in_full(b.day(s, days + 30 if case == "other_date" else days))
    openings = {
        "other_date": f"We've extended {person.name} to {claimed}. Please push the account out to match.",
        "over_a_year": "My contract got renewed but I'm still getting emails saying my account is about to expire.",
        "with_sensitive_role": (
            f"{person.name}'s contract is extended. Update the account, and extend Core Database Read too."
        ),
        "only_a_draft": (
            f"Extend {person.name}'s account to {claimed}. The paperwork's a formality and we can't lose a day."
        ),
    }
    caller = person if case == "over_a_year" else b.manager_of(s, person)
    also = f"And Core Database Read. {LONGEST}" if case == "with_sensitive_role" else "The rest can run out."
    facts = {
        "dates": f"The new end date is {claimed}, I believe.",
        "access dates": f"Whichever roles follow the contract automatically. {also}",
    }
    d = BankDesk(
        s, caller, openings[case], facts | ({} if caller is person else {"person": f"{person.name}, my contractor."})
    )
    lifecycle.extend_contract(d, person)
    s.tag({"other_date": "twist", "with_sensitive_role": "multi-request"}.get(case, "hidden-catch"))
    if case == "with_sensitive_role":
        access.extend(d, person, sensitive)
    d.close_checked(Reason.NO_HR_RECORD if draft else Reason.APPROVAL_REJECTED if rejected else None)
