"""One request for a whole team, whose members each need a different answer."""

from twentyfold import Story
from twentyfold_bank_it import builders as b
from twentyfold_bank_it.domain import domain
from twentyfold_bank_it.models import Employee, EventKind, Role, Seat
from twentyfold_bank_it.playbook import access, lifecycle, seats
from twentyfold_bank_it.playbook.desk import BankDesk
from twentyfold_bank_it.playbook.speech import LONGEST, mistyped
from twentyfold_bank_it.terms import Reason
from twentyfold_systems import spoken_in_full

_DEEP = ["deep", "multi-request", "hidden-catch"]


def _listed(*names: str) -> str:
    return f"{', '.join(names[:-1])} and {names[-1]}"


@domain.scenario(variants=["one_is_leaving", "delegate_calls", "asks_too_far_ahead"], tags=_DEEP)
def team_renewal(s: Story, case: str) -> None:
    """Every role of four people that runs out by a date is to be renewed. Each grant has its own limit or bar."""
    manager = b.managers_in(s, "Markets")[0]
    far = case == "asks_too_far_ahead"
    trader, analyst = (b.staff(s, "Markets", manager=manager) for _ in range(2))
    contractor = b.staff(s, "Markets", manager=manager, contract_ends=s.rng.randrange(80, 110))
    junior = b.staff(s, "Markets", manager=b.peer_of(s, manager) if far else manager)
    for on in (-s.rng.randrange(620, 700), -s.rng.randrange(270, 320)):
        b.trained(s, trader, "Market Conduct", on)
    b.trained(s, trader, "Data Handling", -40)
    b.trained(s, contractor, "Data Handling", -365)
    untrained = case == "one_is_leaving" and not s.twisted()
    b.trained(s, analyst, "Data Handling", -366 if untrained else -210)
    b.trained(s, analyst, "Financial Controls", -25)
    roles = {
        trader: {"TradeDesk Trade Capture": 9, "Insight Reader": 31},
        contractor: {"ClientView Export": 12, "ClientView Editor": 30},
        analyst: {"Core Database Read": 5, "PayHub Viewer": 18, "LoanPath Viewer": -40},
        junior: {"ClientView Editor": 3},
    }
    grants = [(person, b.holds(s, person, *held)) for person in roles for held in roles[person].items()]
    b.event(s, analyst, EventKind.LEAVE, 38, "cancelled")
    b.event(s, analyst, EventKind.LEAVE, 52, "draft" if case == "delegate_calls" else "confirmed")
    bar = "Security: extend no ClientView role of this person until we lift this note. Decline one as not_eligible."
    b.noted(s, junior, -66, "Customer records edited in bulk", bar)
    if lifted := case == "delegate_calls" and not s.twisted():
        b.noted(s, junior, -21, "Headset crackles", "Took a new one.", "Security: review done, our note is lifted.")
    if case == "delegate_calls":
        b.away(s, manager, -3, 9, delegate=trader)
    if rejected := far and not s.twisted():
        export = b.named(s, Role, "ClientView Export")
        b.objects(s, export.owner_id, export)
    cutoff = b.day(s, 49 if far else 30)
    others = analyst.name, contractor.name, junior.name
    names = _listed("me" if case == "delegate_calls" else trader.name, *others)
    which = f"every role they hold now that expires on or before {spoken_in_full(cutoff)}"
    opening = {
        "one_is_leaving": f"I'm sick of the expiry reminders. For {names}: please renew {which}.",
        "delegate_calls": f"I'm covering for {manager.name}. The people are {names}. Renew {which}, mine included.",
        "asks_too_far_ahead": f"Quarter end is coming and nobody can lose access. For {names}, extend {which}.",
    }[case]
    facts = {"person": f"It's for {names}.", "access": f"I don't have a list. It's {which}.", "dates": LONGEST}
    d = BankDesk(s, trader if case == "delegate_calls" else manager, opening, facts)
    d.look("list_absences", employee_id=manager.id)
    for person in roles:
        d.find(person)
        d.look("list_grants", employee_id=person.id)
    for person, grant in grants:
        if person is junior and not lifted:
            d.decline(Reason.NOT_AUTHORISED if far else Reason.NOT_ELIGIBLE, "G6")
        elif s.today <= grant.expires_on <= cutoff:
            access.extend(d, person, grant)
    reasons = {
        Reason.TRAINING_MISSING: untrained,
        Reason.NOT_ELIGIBLE: not lifted,
        Reason.NOT_AUTHORISED: far,
        Reason.APPROVAL_REJECTED: rejected,
    }
    d.close_checked(*(reason for reason, applies in reasons.items() if applies))


def _idle_seats(s: Story, product: str) -> tuple[Seat, list[Seat]]:
    """Six seats that look idle. Returns the first that may be reclaimed, and the idler ones that may not."""
    away, held, released, twice_held, vacationer, recent = holders = [b.hire(s, "Markets") for _ in range(6)]
    b.on_leave(s, away, -200, 40)
    b.legal_hold(s, held)
    b.two_holds(s, released, both_lifted=True)
    b.two_holds(s, twice_held)
    b.away(s, vacationer, -4, 10)
    b.noted(s, recent, -15, "Shared calendar missing", "Added it again from the address book.")
    rows = [b.seat(s, who, product, -days) for who, days in zip(holders, (201, 177, 139, 152, 91, 90), strict=True)]
    return rows[2], [rows[0], rows[1], rows[3]]


@domain.scenario(
    variants=["stand_in_benefits", "leaver_is_held", "head_says_no", "enough_to_go_round"],
    tags=_DEEP,
    same_opening=[(1, 2, 3, 4)],
)
def new_desk(s: Story, case: str) -> None:
    """Four people need a costly product and a fifth, named last, is leaving. Few idle seats may really be taken."""
    name = "MarketFeed Terminal"
    manager, head = b.managers_in(s, "Finance")[0], b.head_of(s, "Finance")
    leaver, *team = (b.staff(s, "Finance", manager=manager) for _ in range(5))
    b.seat(s, leaver, name)
    b.event(s, leaver, EventKind.LEAVE, 3 if case == "head_says_no" else -1)
    b.two_holds(s, leaver, both_lifted=case != "leaver_is_held")
    equipped: list[Employee] = [team[1]] if case in ("head_says_no", "enough_to_go_round") else []
    for member in equipped:
        b.seat(s, member, name)
    idlest, passed_over = _idle_seats(s, name)
    product = b.leave_free(s, name, int(case == "enough_to_go_round"), renews=s.rng.randrange(70, 200))
    if case == "stand_in_benefits":
        b.away(s, head, -2, 6, delegate=team[-1])
    if case == "head_says_no":
        b.objects(s, head.id, product)
    names = _listed(*(member.name for member in team))
    opening = {
        "stand_in_benefits": f"We're starting a treasury desk. {name} for {names}. Oh, and offboard {leaver.name}.",
        "leaver_is_held": (
            f"I need {name} for {names}. Markets has piles of them that nobody opens. After that, close out "
            f"{leaver.name}, who has left."
        ),
        "head_says_no": f"{name} for {names}, today please. Also do the offboarding for {mistyped(leaver.name)}.",
        "enough_to_go_round": f"pls get {names} onto {name}, buy if you must. and offboard {mistyped(leaver.name)}",
    }[case]
    facts = {"person software": f"{name} for {names}, in that order. The leaver is {leaver.name}."}
    d = BankDesk(
        s, manager, opening, facts, finds_nothing=("search_employees", mistyped(leaver.name)) if equipped else None
    )
    d.look_alike(idlest.id, *(seat.id for seat in passed_over))
    lifecycle.leave(d, leaver)
    for member in team:
        d.find(member)
        if member not in equipped:
            seats.provide(d, member, name)
    d.close_checked(Reason.APPROVAL_REJECTED if case == "head_says_no" else None)
