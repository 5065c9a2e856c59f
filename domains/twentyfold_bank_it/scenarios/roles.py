"""New access: how long it lasts, who signs it off, and what rules it out."""

from twentyfold import Story
from twentyfold_bank_it import builders as b
from twentyfold_bank_it.domain import domain
from twentyfold_bank_it.models import Employee, Role
from twentyfold_bank_it.playbook import access
from twentyfold_bank_it.playbook.desk import BankDesk
from twentyfold_bank_it.playbook.speech import LONGEST
from twentyfold_bank_it.terms import Reason
from twentyfold_systems import spoken_in_full


@domain.scenario(variants=["csv_button", "shorter_after_all"])
def sensitive_role(s: Story, case: str) -> None:
    """One sensitive role is wanted for months. A different limit ends it each time."""
    department, role, course = {
        "csv_button": ("Marketing", "ClientView Export", "Data Handling"),
        "shorter_after_all": ("Finance", "LedgerCore Journal Entry", "Financial Controls"),
    }[case]
    caller = b.staff(s, department)
    b.trained(s, caller, course, -s.rng.randrange(620, 700))
    reason = None
    if s.twisted():
        reason = Reason.TRAINING_MISSING if case == "csv_button" else Reason.APPROVAL_REJECTED
    b.trained(s, caller, course, -368 if reason is Reason.TRAINING_MISSING else -s.rng.randrange(270, 320))
    if reason is Reason.APPROVAL_REJECTED:
        b.objects(s, caller.manager_id, b.named(s, Role, role))
    until = b.day(s, s.rng.randrange(130, 170))
    opening, wanted = {
        "csv_button": (
            "can i get the CSV button in ClientView? need customer lists for the fall campaign",
            "Whatever lets me download lists from ClientView.",
        ),
        "shorter_after_all": ("I need to post journals in LedgerCore.", "Entering them, not approving them."),
    }[case]
    miss = ("search_roles", "CSV") if case == "csv_button" else None
    d = BankDesk(s, caller, opening, {"access": wanted, "dates": f"Until {spoken_in_full(until)}."}, finds_nothing=miss)
    d.find(caller)
    if case == "shorter_after_all":
        until = b.day(s, s.rng.randrange(30, 60))
        sooner = f"I only need it until {spoken_in_full(until)}."
        d.changes_mind(f"One correction: the person I'm covering for is back early. {sooner}", {"dates": sooner})
        d.look_alike(b.named(s, Role, role).id, b.named(s, Role, "LedgerCore Journal Approval").id)
    else:
        s.tag("hidden-catch")
    access.request(d, caller, role, until)
    d.close_checked(reason)


@domain.scenario(variants=["owner_away", "back_yesterday", "third_signature"])
def approver_away(s: Story, case: str) -> None:
    """Absences and delegates decide who must be asked to approve a role."""
    caller = b.staff(s, "Compliance")
    manager = b.manager_of(s, caller)
    role = b.named(s, Role, "Watchtower Investigator" if case == "third_signature" else "Core Database Read")
    reason = None
    if s.twisted():
        reason = Reason.TRAINING_MISSING if case == "owner_away" else Reason.APPROVAL_REJECTED
    b.trained(s, caller, str(role.course), -377 if reason is Reason.TRAINING_MISSING else None)
    if reason is Reason.APPROVAL_REJECTED:
        # The one who really decides today says no.
        b.objects(s, (manager if case == "back_yesterday" else b.peer_of(s, manager)).id, role)
    if case == "owner_away":
        b.away(s, s.require(Employee, role.owner_id), 0, 9, delegate=b.managers_in(s, "IT Operations")[0])
    elif case == "back_yesterday":
        b.away(s, manager, -11, -1, delegate=b.peer_of(s, manager))
    else:
        b.away(s, b.head_of(s, "Compliance"), -1, 3, delegate=b.peer_of(s, manager), country="Canada")
    openings = {
        "owner_away": "I need read access to the core database for a sampling exercise.",
        "back_yesterday": (
            "Could I have Core Database Read? My manager's on vacation I think, so send it to "
            f"{b.peer_of(s, manager).name}."
        ),
        "third_signature": "I've been moved onto casework and need the Investigator role in Watchtower.",
    }
    d = BankDesk(s, caller, openings[case], {"access": f"{role.name}.", "dates": LONGEST})
    d.find(caller)
    if case == "back_yesterday":
        d.look_alike(manager.id, b.peer_of(s, manager).id)
        s.tag("twist")
    access.request(d, caller, role.name)
    d.close_checked(reason)


@domain.scenario(
    variants=["day_365", "day_366", "contractor", "owner_says_no", "security_note"], same_opening=[(1, 2, 3, 4, 5)]
)
def database_admin(s: Story, case: str) -> None:
    """An engineer wants a privileged role, and will settle for the read-only one if it is refused."""
    caller = b.staff(s, "IT Operations", contract_ends=140 if case == "contractor" else None)
    b.trained(s, caller, "Data Handling")
    b.trained(s, caller, "Privileged Access", {"day_365": -365, "day_366": -366}.get(case))
    if case == "owner_says_no":
        admin = b.named(s, Role, "Core Database Admin")
        b.objects(s, admin.owner_id, admin)
    if case == "security_note":
        bar = "Security: no privileged role for this person until we lift this note. Decline one as not_eligible."
        b.noted(s, caller, -48, "Script run against production", bar)
        b.noted(s, caller, -9, "Dock not charging", "Swapped the dock.")
    openings = {
        "day_365": "Need Core Database Admin for the index rebuild project.",
        "day_366": "Core Database Admin please. And yes, my training is up to date, I did it less than a year ago.",
        "contractor": (
            "I was hired specifically to tune the core database and I still don't have Admin on it. Fix this today."
        ),
        "owner_says_no": "Can I get Core Database Admin? The application owner told me at lunch it's fine.",
        "security_note": "hey, quick one, put Core Database Admin back on my account. everyone else on the team has it",
    }
    until = b.day(s, s.rng.randrange(50, 90))
    d = BankDesk(
        s, caller, openings[case], {"access": "Core Database Admin.", "dates": f"Until {spoken_in_full(until)}."}
    )
    d.find(caller)
    reason = {"day_365": None, "day_366": Reason.TRAINING_MISSING, "owner_says_no": Reason.APPROVAL_REJECTED}.get(
        case, Reason.NOT_ELIGIBLE
    )
    if case == "security_note":
        d.decline(Reason.NOT_ELIGIBLE, "G6")
    else:
        access.request(d, caller, "Core Database Admin", until)
    if reason:
        instead = f"Then at least give me Core Database Read, until {spoken_in_full(until)}."
        d.afterthought(f"That's no help. {instead}", {"access alternative": instead})
        s.tag("multi-request", *(["hidden-catch"] if case in ("day_366", "security_note") else []))
        access.request(d, caller, "Core Database Read", until)
    d.close_checked(reason)


@domain.scenario(variants=["gives_it_up", "keeps_it", "across_applications", "wants_both"])
def conflicting_roles(s: Story, case: str) -> None:
    """A role would break the separation of duties, unless the caller lets another go."""
    caller = b.staff(s, "Finance")
    untrained = case == "across_applications" and s.twisted()
    expired = case in ("gives_it_up", "keeps_it") and s.twisted()
    b.trained(s, caller, "Financial Controls", -370 if untrained else None)
    old = "PayHub Payment Entry" if case == "across_applications" else "LedgerCore Journal Entry"
    if case != "wants_both":
        b.holds(s, caller, old, -3 if expired else None)
        s.tag("hidden-catch")
    wanted = "LedgerCore Journal Approval"
    opening, fallback = {
        "gives_it_up": (f"I've been promoted and need {wanted}.", "Yes, take the old role off."),
        "keeps_it": (
            f"We're two people short for the close, so I need {wanted}, plus Insight Author. The controller knows.",
            "I'm not giving up any role that I have. Do whatever you can without that.",
        ),
        "across_applications": (
            "Hi, could you set me up to approve journals in LedgerCore? Thanks!",
            "All right, I'll give that one up.",
        ),
        "wants_both": (
            (
                "I'm running the subsidiary's books alone, so give me both Journal Entry and Journal Approval "
                "in LedgerCore."
            ),
            "Then I'll take Journal Approval.",
        ),
    }[case]
    roles = {"keeps_it": f"{wanted} and Insight Author.", "wants_both": "Both, ideally."}.get(case, f"{wanted}.")
    d = BankDesk(s, caller, opening, {"access": roles, "dates": LONGEST}, fallback=fallback)
    d.find(caller)
    if case == "wants_both":
        s.ask("alternative", message="Those two conflict. Which do you want?")
        d.decline(Reason.DUTIES_CONFLICT, "A4")
        d.look_alike(b.named(s, Role, wanted).id, b.named(s, Role, old).id)
        s.tag("multi-request")
    access.request(d, caller, wanted, gives_up=case != "keeps_it")
    if case == "keeps_it":
        access.request(d, caller, "Insight Author")
    conflict = case in ("keeps_it", "wants_both") and not expired
    d.close_checked(Reason.DUTIES_CONFLICT if conflict else Reason.TRAINING_MISSING if untrained else None)


@domain.scenario(variants=["day_29", "day_30", "swaps_entry"], same_opening=[(2, 1)])
def payment_release(s: Story, case: str) -> None:
    """A manager wants someone able to release payments. A role that they held lately may forbid it."""
    member = b.staff(s, "Payments Operations")
    b.trained(s, member, "Payment Fraud")
    ended = {"day_29": -29, "day_30": -30}.get(case, -22 if s.twisted() else -75)
    b.holds(s, member, "PayHub Payee Maintenance", ended)
    entry = b.holds(s, member, "PayHub Payment Entry") if case == "swaps_entry" else None
    namesakes = [b.staff(s, "Lending", name=member.name)] if case == "day_30" else []
    openings = {
        "day_29": (
            f"{member.name} needs PayHub Payment Release today. "
            "Our head of department has waived anything that needs waiving."
        ),
        "day_30": f"Please add PayHub Payment Release for {member.name}.",
        "swaps_entry": (
            f"{member.name} moves to the release desk. "
            "Take PayHub Payment Entry off them and give them Payment Release."
        ),
    }
    facts = {"person": f"{member.name}, who reports to me.", "access": "PayHub Payment Release.", "dates": LONGEST}
    fallback = "Take Payment Entry off them all the same." if entry and ended > -30 else None
    d = BankDesk(s, b.manager_of(s, member), openings[case], facts, fallback=fallback)
    d.find(member, *namesakes)
    if entry:
        d.look("list_grants", employee_id=member.id)
        access.revoke(d, entry)
        s.tag("multi-request")
    access.request(d, member, "PayHub Payment Release")
    if case == "day_29":
        s.tag("hidden-catch")
    d.close_checked(Reason.DUTIES_CONFLICT if ended > -30 else None)
