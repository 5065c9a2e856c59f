"""Changes that follow one another across several services."""

from datetime import date, timedelta

from twentyfold import Story
from twentyfold_bank_it import builders as b
from twentyfold_bank_it.domain import domain
from twentyfold_bank_it.models import Change, ChangeStatus, Employee, Service
from twentyfold_bank_it.playbook import operations
from twentyfold_bank_it.playbook.desk import BankDesk
from twentyfold_bank_it.terms import Reason
from twentyfold_systems import spoken_in_full


def _train(s: Story, caller: Employee, reports_on: int) -> Change:
    """The first change of two branches. No service in them depends on another, so either branch may move first."""
    engineer, analyst = (b.managers_in(s, name)[0] for name in ("Engineering", "Analytics"))
    train = {"LedgerCore": b.change(s, "LedgerCore", caller, b.day(s, 8), "Posting engine upgrade")}
    for service, follows, on, summary in (
        ("PayHub", "LedgerCore", 13, "Switch to the new feed"),
        ("ClientView", "LedgerCore", 14, "Live balances"),
        ("LoanPath", "PayHub", 15, "Same-day disbursement"),
        ("Insight", "ClientView", reports_on, "Rebuild the customer reports"),
        ("TradeDesk", "LoanPath", 27, "Hedge new loans daily"),
        ("Intranet", "PayHub", 16, "Publish the new cut-off times"),
    ):
        train[service] = b.change(s, service, analyst if service == "Insight" else engineer, b.day(s, on), summary)
        train[service].follows_id = train[follows].id
    train["Intranet"].status = ChangeStatus.CANCELLED
    return train["LedgerCore"]


def _calendar(s: Story) -> None:
    operator = b.managers_in(s, "IT Operations")[0]
    for service, on in (("Single Sign-On", 17), ("Core Database", 20), ("Core Database", 23), ("Document Store", 24)):
        b.change(s, service, operator, b.day(s, on), "Security patches")
    b.change(s, "Core Database", operator, b.day(s, 21), "Storage expansion").status = ChangeStatus.CANCELLED
    b.change(s, "Data Warehouse", b.managers_in(s, "Analytics")[1], b.day(s, 22), "Index rebuild")
    b.freeze(s, "Statement run", 20, 20, "ClientView")
    b.freeze(s, "Rate reset", 22, 23, "LoanPath")


def _ends_on(d: BankDesk, change: Change, night: date) -> date:
    """When the last change of the chain would run, were this one on that night."""
    ends = [night]
    for follower in d.s.all(Change, Change.follows_id == change.id, Change.status == ChangeStatus.SCHEDULED):
        service = d.s.require(Service, follower.service_id)
        pushed = operations.first_allowed(d, service, night + timedelta(days=1))
        ends.append(_ends_on(d, follower, follower.runs_on if follower.runs_on > night else pushed))
    return max(ends)


@domain.scenario(variants=["slips_twice", "one_owner_objects", "as_late_as_possible"], tags=["deep", "hidden-catch"])
def release_train(s: Story, case: str) -> None:
    """A change slips, and five more hang on it. Each has its own calendar, and a rejection takes its followers too."""
    caller = b.staff(s, "Engineering")
    upgrade = _train(s, caller, reports_on=21 if case == "one_owner_objects" else 23)
    _calendar(s)
    if rejected := case == ("slips_twice" if s.twisted() else "one_owner_objects"):
        loans, insight = b.named(s, Service, "LoanPath"), b.named(s, Service, "Insight")
        b.objects(s, loans.owner_id, loans)
        b.away(s, s.require(Employee, insight.owner_id), -2, 0, delegate=b.head_of(s, "Analytics"))
    night, deadline = b.day(s, 16), b.day(s, 28)
    wish = {
        "slips_twice": f"Move it to {spoken_in_full(b.day(s, 9))}.",
        "one_owner_objects": f"Move it to {spoken_in_full(night)}.",
        "as_late_as_possible": (
            "Move it to the latest night you can, so long as it and everything that has to run after it is done by "
            f"the night of {spoken_in_full(deadline)}. Those can move as your rules say."
        ),
    }[case]
    facts = {"service": "The posting engine upgrade, on LedgerCore.", "dates": wish}
    d = BankDesk(s, caller, f"My LedgerCore posting engine upgrade needs more testing. {wish}", facts)
    service = operations.look_up(d, "LedgerCore")
    if case == "slips_twice":
        later = f"Make it {spoken_in_full(night)}."
        d.changes_mind(f"Hang on, the test lead says one day won't do it. {later}", {"dates": later})
    if case == "as_late_as_possible":
        nights = {operations.first_allowed(d, service, b.day(s, offset)) for offset in range(9, 28)}
        night = max(one for one in nights if _ends_on(d, upgrade, one) <= deadline)
        d.computed(night, "the last allowed night from which the whole chain still ends in time")
    operations.move(d, upgrade, operations.agree_night(d, service, night))
    d.close_checked(Reason.APPROVAL_REJECTED if rejected else None)
