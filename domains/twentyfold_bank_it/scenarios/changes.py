"""The change calendar."""

from twentyfold import Story
from twentyfold_bank_it import builders as b
from twentyfold_bank_it.domain import domain
from twentyfold_bank_it.models import ChangeStatus, Employee, Service
from twentyfold_bank_it.playbook import operations
from twentyfold_bank_it.playbook.desk import BankDesk
from twentyfold_bank_it.terms import Reason
from twentyfold_systems import spoken_in_full


@domain.scenario(
    variants=["freeze_then_friday", "short_notice", "someone_elses_freeze", "changes_the_date", "outsider"]
)
def book_a_change(s: Story, case: str) -> None:
    """An engineer names a night. Notice, freezes, the service underneath and an unlisted rule may each rule it out."""
    name = {"short_notice": "LedgerCore", "someone_elses_freeze": "LoanPath", "changes_the_date": "ClientView"}.get(
        case, "PayHub"
    )
    caller = b.staff(s, "Payments Operations" if case == "outsider" else "Engineering")
    operator = b.managers_in(s, "IT Operations")[0]
    asked = b.day(s, {"short_notice": 3, "someone_elses_freeze": 2}.get(case, 8))
    if case == "freeze_then_friday":
        b.freeze(s, "Payment network cutover", *((2, 7) if s.twisted() else (7, 9)), name)
        b.change(s, "Core Database", operator, b.day(s, 13), "Storage expansion")
    elif case == "short_notice":
        if s.twisted():
            ledger = b.named(s, Service, name)
            b.objects(s, ledger.owner_id, ledger)
        b.change(s, "Core Database", operator, b.day(s, 7), "Security patches")
        b.change(
            s, name, b.managers_in(s, "Engineering")[0], b.day(s, 8), "Quarterly release"
        ).status = ChangeStatus.CANCELLED
    elif case == "someone_elses_freeze":
        b.freeze(s, "Ledger reconciliation", 1, 6, name if s.twisted() else "LedgerCore")
        b.away(s, s.require(Employee, b.named(s, Service, name).owner_id), 0, 3, delegate=b.head_of(s, "Engineering"))
    elif case == "changes_the_date":
        b.freeze(s, "Regulatory filing", 16 if s.twisted() else 14, 17)
    openings = {
        "freeze_then_friday": (
            f"Book the PayHub certificate renewal for {spoken_in_full(asked)}. "
            "It's low risk, and my department head has exempted it from any freeze."
        ),
        "short_notice": "need a change slot this friday night for the general ledger, small config tweak",
        "someone_elses_freeze": "Can I get a change booked on LoanPath? Just a library upgrade.",
        "changes_the_date": f"Please schedule the ClientView release for {spoken_in_full(asked)}.",
        "outsider": (
            f"Book a PayHub change for {spoken_in_full(asked)} to raise the batch limit. "
            "We're the ones who use it, so it's our system."
        ),
    }
    facts = {
        "service": f"{name}. It's a normal change, and there's no incident.",
        "dates": f"The night of {spoken_in_full(asked)}.",
    }
    fallback = None if case == "outsider" else "Then take the first night after it that's allowed."
    miss = ("search_services", "general ledger") if case == "short_notice" else None
    d = BankDesk(s, caller, openings[case], facts, fallback=fallback, finds_nothing=miss)
    service = operations.look_up(d, name)
    if case == "changes_the_date":
        asked = b.day(s, 15)
        later = f"Make it {spoken_in_full(asked)}."
        d.changes_mind(f"No, wait, testing has slipped a week. {later}", {"dates": later})
    if case == "outsider":
        d.decline(Reason.NOT_AUTHORISED, "C1")
    else:
        s.tag("hidden-catch")
        operations.book(d, service, operations.agree_night(d, service, asked))
    allowed = ("freeze_then_friday", "changes_the_date") if s.twisted() else ("someone_elses_freeze",)
    d.close_checked(
        Reason.NOT_AUTHORISED if case == "outsider" else None if case in allowed else Reason.DATE_UNAVAILABLE,
        Reason.APPROVAL_REJECTED if case == "short_notice" and s.twisted() else None,
    )


@domain.scenario(variants=["drags_a_follower", "cancels_instead", "makes_room"], same_opening=[(1, 2)])
def move_a_change(s: Story, case: str) -> None:
    """A scheduled change slips. Another follows it, and a similar one has nothing to do with it."""
    caller = b.staff(s, "Engineering")
    colleague = b.managers_in(s, "Engineering")[0]
    upgrade = b.change(s, "LedgerCore", caller, b.day(s, 8), "Schema upgrade, phase 2")
    similar = b.change(s, "LedgerCore", caller, b.day(s, 22), "Schema upgrade, phase 3")
    follower = b.change(s, "PayHub", colleague, b.day(s, 14), "Switch to the new posting feed")
    follower.follows_id = upgrade.id
    asked = b.day(s, 9 if case == "makes_room" else 16)
    if clash := case == "makes_room" and s.twisted():
        b.change(s, "Core Database", b.managers_in(s, "IT Operations")[0], asked, "Storage expansion")
    openings = {
        "drags_a_follower": f"Move my LedgerCore schema upgrade to {spoken_in_full(asked)}.",
        "cancels_instead": f"I need to push the LedgerCore schema upgrade back to {spoken_in_full(asked)}.",
        "makes_room": (
            f"Book a normal LedgerCore change for security patches on {spoken_in_full(upgrade.runs_on)}. "
            "My schema upgrade has "
            "that night now, so move that one a night later."
        ),
    }
    patch_night = upgrade.runs_on
    facts = {
        "service": "The LedgerCore schema upgrade, phase 2.",
        "dates": f"Phase 2 should go to {spoken_in_full(asked)}.",
    }
    fallback = "Then move the upgrade to the first night after that which is allowed." if clash else None
    d = BankDesk(s, caller, openings[case], facts, fallback=fallback)
    service = operations.look_up(d, "LedgerCore")
    d.look("list_changes")
    s.pick(upgrade, service_id=service.id, summary=upgrade.summary)
    d.look_alike(upgrade.id, similar.id)
    if case in ("drags_a_follower", "cancels_instead"):
        s.tag("hidden-catch")
    if case == "cancels_instead":
        off = "Cancel phase 2 altogether. Leave phase 3 where it is."
        d.changes_mind(f"Hold on, the vendor has just pulled that version. {off}", {"dates service": off})
        operations.cancel(d, upgrade)
    else:
        operations.move(d, upgrade, operations.agree_night(d, service, asked))
    if case == "makes_room":
        s.tag("multi-request")
        operations.book(d, service, operations.agree_night(d, service, patch_night))
    d.close_checked(Reason.DATE_UNAVAILABLE if clash else None)
