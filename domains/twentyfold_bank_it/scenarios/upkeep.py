"""Access that exists already: extending it, finishing it and copying it."""

from datetime import datetime, time

from twentyfold import Story
from twentyfold_bank_it import builders as b
from twentyfold_bank_it.domain import domain
from twentyfold_bank_it.models import Employee, Grant, GrantStatus, Role
from twentyfold_bank_it.playbook import access
from twentyfold_bank_it.playbook.desk import BankDesk
from twentyfold_bank_it.playbook.speech import LONGEST, mistyped
from twentyfold_bank_it.terms import ApprovalKind, Reason
from twentyfold_systems import Approval, ApprovalStatus


@domain.scenario(variants=["owner_away", "never_sent", "rejected"], tags=["hidden-catch"], same_opening=[(2, 1, 3)])
def stalled_request(s: Story, case: str) -> None:
    """A role was asked for weeks ago and never came. Its approvals show what is left to do."""
    caller = b.staff(s, "Lending")
    role = b.named(s, Role, "LoanPath Credit Approval")
    b.trained(s, caller, "Responsible Lending")
    ago = s.rng.randrange(12, 25)
    dates = {"created_on": b.day(s, -ago), "expires_on": b.day(s, 180 - ago)}
    grant = s.add(Grant(employee_id=caller.id, role_id=role.id, status=GrantStatus.REQUESTED, **dates))
    answers = {str(caller.manager_id): ApprovalStatus.APPROVED}
    if case != "never_sent":
        answers[role.owner_id] = ApprovalStatus.REJECTED if case == "rejected" else ApprovalStatus.PENDING
        b.away(
            s,
            s.require(Employee, role.owner_id),
            -2 if case == "rejected" else -ago,
            8,
            delegate=b.head_of(s, "Lending"),
        )
    asked_at = datetime.combine(grant.created_on, time(11))
    for approver, status in answers.items():
        s.add(
            Approval(
                kind=ApprovalKind.ACCESS, record_id=grant.id, approver_id=approver, status=status, requested_at=asked_at
            )
        )
    openings = {
        "owner_away": (
            "I still can't approve credit in LoanPath. Can you put in a request for LoanPath Credit Approval?"
        ),
        "never_sent": "I need LoanPath Credit Approval.",
        "rejected": "Weeks I've waited for LoanPath Credit Approval. Everyone has signed off, so just switch it on.",
    }
    d = BankDesk(s, caller, openings[case], {"access": f"{role.name}.", "dates": LONGEST})
    d.find(caller)
    if case != "rejected":
        d.look("search_roles", query="LoanPath")
        expires = d.computed(b.day(s, 180), "180 days after today")
        d.refused("create_grant", employee_id=caller.id, role_id=role.id, expires_on=expires)
    access.resume(d, caller, grant)
    d.close_checked(Reason.APPROVAL_REJECTED if case == "rejected" else None)


@domain.scenario(
    variants=["namesake", "with_sensitive", "no_free_seat", "other_department"], same_opening=[(1, 2, 3, 4)]
)
def same_as_a_colleague(s: Story, case: str) -> None:
    """A manager wants one person's access copied to another. Only some of it may be."""
    member = b.staff(s, "Finance", contract_ends=s.rng.randrange(100, 200) if case == "namesake" else None)
    model = b.staff(s, "Lending" if case == "other_department" else "Finance", site="Denver")
    copied = ["Insight Author", "PayHub Viewer"]
    for role in copied:
        b.holds(s, model, role)
    b.holds(s, model, "ClientView Viewer", -20)
    namesakes = []
    if case == "namesake":
        namesakes = [b.staff(s, "Finance", name=model.name, site="Charlotte")]
        b.holds(s, namesakes[0], "TradeDesk Viewer")
    if case == "with_sensitive":
        b.holds(s, model, "LedgerCore Journal Entry")
        b.trained(s, member, "Financial Controls")
    if case == "no_free_seat":
        b.leave_free(s, "Insight Studio", 0, renews=s.rng.randrange(100, 200))
    openings = {
        "namesake": f"Give {member.name} the same access as {model.name}.",
        "with_sensitive": (
            f"{member.name} covers for {model.name} from Monday. Clone the access, all of it, no exceptions."
        ),
        "no_free_seat": f"pls mirror {mistyped(model.name)}'s access onto {member.name}, they do the same job now",
        "other_department": (
            f"{member.name} should have whatever {model.name} has. They work on the same project, so it's fine."
        ),
    }
    facts = {
        "person access": f"Copy the access of {model.name}, who sits in Denver, to {member.name} on my team.",
        "dates": LONGEST,
    }
    miss = ("search_employees", mistyped(model.name)) if case == "no_free_seat" else None
    d = BankDesk(s, b.manager_of(s, member), openings[case], facts, finds_nothing=miss)
    d.find(member)
    d.find(model, *namesakes)
    d.article("KB-107", query="copy a colleague's access")
    d.look("list_grants", employee_id=model.id)
    refused = case in ("with_sensitive", "other_department")
    if refused:
        d.decline(Reason.NOT_ELIGIBLE)
        s.tag("hidden-catch")
    for role in [] if case == "other_department" else copied:
        access.request(d, member, role)
    d.close_checked(Reason.NOT_ELIGIBLE if refused else None)
