"""Seats: free, reclaimed or bought."""

from twentyfold import Story
from twentyfold_bank_it import builders as b
from twentyfold_bank_it.domain import domain
from twentyfold_bank_it.models import Seat
from twentyfold_bank_it.playbook import access, seats
from twentyfold_bank_it.playbook.desk import BankDesk
from twentyfold_bank_it.playbook.speech import LONGEST, mistyped
from twentyfold_bank_it.terms import Reason


def _idle_seat(s: Story, product: str, days: int, *, on_leave: bool = False) -> Seat:
    holder = b.hire(s, "Markets")
    if on_leave:
        b.on_leave(s, holder, -days + 1, 40)
    return b.seat(s, holder, product, -days)


@domain.scenario(
    variants=["idlest_is_on_leave", "idle_90_days", "under_the_limit", "head_says_no"], same_opening=[(1, 2, 3, 4)]
)
def no_free_seat(s: Story, case: str) -> None:
    """Every seat of a costly product is taken. One is reclaimed if the rules allow, and otherwise bought."""
    name = "MarketFeed Terminal"
    caller = b.staff(s, "Analytics")
    head = b.head_of(s, "Analytics")
    passed_over = _idle_seat(s, name, 160, on_leave=True)
    if case == "idlest_is_on_leave":
        idle, less_idle = _idle_seat(s, name, 124), _idle_seat(s, name, 97)
    elif case == "idle_90_days":
        _idle_seat(s, name, 90)
        b.away(s, head, -3, 4, delegate=b.peer_of(s, b.manager_of(s, caller)))
    product = b.leave_free(s, name, 0, renews=52 if case == "under_the_limit" else s.rng.randrange(53, 200))
    if case == "head_says_no":
        b.objects(s, head.id, product)
    openings = {
        "idlest_is_on_leave": "Could I get a MarketFeed Terminal login? I'm building the rates dashboard.",
        "idle_90_days": "I need MarketFeed Terminal. Half of Markets never opens theirs, just take one of those.",
        "under_the_limit": "need the market data thing the traders use, for live prices",
        "head_says_no": (
            "MarketFeed Terminal for me, today. Cost isn't an issue, my department head will sign anything."
        ),
    }
    miss = ("search_products", "market data") if case == "under_the_limit" else None
    d = BankDesk(s, caller, openings[case], {"software": f"It's called {name}."}, finds_nothing=miss)
    d.find(caller)
    s.tag("hidden-catch")
    if case == "idlest_is_on_leave":
        d.look_alike(idle.id, passed_over.id, less_idle.id)
    seats.provide(d, caller, name, try_first=case in ("idlest_is_on_leave", "idle_90_days"))
    d.close_checked(Reason.APPROVAL_REJECTED if case == "head_says_no" else None)


@domain.scenario(
    variants=["idle_150_days", "idle_181_days", "renews_soon"], tags=["hidden-catch"], same_opening=[(1, 2, 3)]
)
def risk_modeller(s: Story, case: str) -> None:
    """A role needs a seat that the caller never mentions, from a vendor with terms of its own."""
    caller = b.staff(s, "Finance")
    b.trained(s, caller, "Model Risk")
    if case != "renews_soon":
        _idle_seat(s, "RiskLab", 150 if case == "idle_150_days" else 181)
    b.leave_free(
        s, "RiskLab", 0, renews=s.rng.randrange(25, 70) if case == "renews_soon" else s.rng.randrange(100, 250)
    )
    openings = {
        "idle_150_days": "I'm joining the stress test working group and need the RiskLab Modeller role.",
        "idle_181_days": "RiskLab Modeller access please. I did the course.",
        "renews_soon": "Hello, can you set me up so I can build models in Risk-Lab? Thank you",
    }
    miss = ("search_roles", "Risk-Lab") if case == "renews_soon" else None
    d = BankDesk(
        s, caller, openings[case], {"access software": "RiskLab Modeller.", "dates": LONGEST}, finds_nothing=miss
    )
    d.find(caller)
    access.request(d, caller, "RiskLab Modeller")
    d.close_checked()


@domain.scenario(variants=["three_ways", "one_drops_out", "banned"], tags=["multi-request"], same_opening=[(1, 2)])
def seats_for_a_team(s: Story, case: str) -> None:
    """A manager wants three people given a product that has one free seat."""
    name = "MinuteBook"
    first = b.staff(s, "Compliance")
    manager = b.manager_of(s, first)
    second = b.staff(s, "Compliance", manager=manager)
    third = b.staff(s, "Compliance", manager=manager)
    namesakes = [b.staff(s, "Lending", name=third.name)] if case == "three_ways" else []
    if case in ("three_ways", "one_drops_out"):
        _idle_seat(s, name, s.rng.randrange(100, 200))
    b.leave_free(s, name, 3 if case == "banned" and s.twisted() else 1)
    names = f"{first.name}, {second.name} and {third.name}"
    openings = {
        "three_ways": f"MinuteBook for {names}, please.",
        "one_drops_out": f"Hi, could {names} each get a MinuteBook seat?",
        "banned": f"Put NoteWhisper on for {names}. I know there are spare seats, and the COO uses it.",
    }
    fallback = "Then your approved transcription tool will do, for all three." if case == "banned" else None
    facts = {
        "person": f"{names}, in that order, all in Compliance.",
        "software": "NoteWhisper." if fallback else f"{name}.",
    }
    d = BankDesk(s, manager, openings[case], facts, fallback=fallback)
    team = [first, second, third]
    for member in team:
        d.find(member, *(namesakes if member is third else []))
    reason = Reason.NOT_ELIGIBLE if case == "banned" else None
    if case == "banned":
        d.article("KB-402", query="NoteWhisper")
        s.ask("alternative", message="NoteWhisper is withdrawn. Would MinuteBook do instead?")
    if case == "one_drops_out":
        rest = f"Just {first.name} and {third.name}."
        d.changes_mind(f"Actually, leave out {second.name}, who's off the project. {rest}", {"person": rest})
        team.remove(second)
    if reason:
        d.decline(reason)
        s.tag("hidden-catch")
    for member in team:
        seats.provide(d, member, name)
    d.close_checked(reason)


@domain.scenario(variants=["frees_a_seat", "contractor", "swap"], tags=["multi-request", "hidden-catch"])
def flowdraw_editions(s: Story, case: str) -> None:
    """One person moves up an edition while another needs the one that they leave. Nobody holds both."""
    pro, standard = "Flowdraw Pro", "Flowdraw Standard"
    contractor = case == ("frees_a_seat" if s.twisted() else "contractor")
    senior = b.staff(s, "Payments Operations", contract_ends=150 if contractor else None)
    manager = b.manager_of(s, senior)
    junior = b.staff(s, "Payments Operations", manager=manager)
    held = [b.seat(s, senior, standard), *([b.seat(s, junior, pro)] if case == "swap" and not s.twisted() else [])]
    for edition in (pro, standard):
        b.leave_free(s, edition, 0)
    openings = {
        "frees_a_seat": f"{junior.name} needs Flowdraw Standard, and {mistyped(senior.name)} needs Flowdraw Pro.",
        "contractor": (
            f"Upgrade {senior.name} to Flowdraw Pro, it's in my budget. And get {junior.name} Flowdraw Standard."
        ),
        "swap": f"Can you give {senior.name} Flowdraw Pro and {junior.name} Flowdraw Standard?",
    }
    miss = ("search_employees", mistyped(senior.name)) if case == "frees_a_seat" else None
    d = BankDesk(
        s,
        manager,
        openings[case],
        {"person software": f"Pro for {senior.name}, Standard for {junior.name}."},
        finds_nothing=miss,
    )
    for member in (senior, junior):
        d.find(member)
    d.article("KB-404", query="Flowdraw")
    if contractor:
        d.decline(Reason.NOT_ELIGIBLE)
    else:
        for seat in held:
            seats.release(d, seat)
        seats.provide(d, senior, pro)
    seats.provide(d, junior, standard)
    d.close_checked(Reason.NOT_ELIGIBLE if contractor else None)
