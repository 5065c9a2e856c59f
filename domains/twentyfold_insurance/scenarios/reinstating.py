"""Reinstating a policy that was cancelled for non-payment."""

from decimal import Decimal

from twentyfold import Story
from twentyfold_insurance import rules
from twentyfold_insurance.builders.household import Car, Household
from twentyfold_insurance.domain import domain
from twentyfold_insurance.models import (
    Fee,
)
from twentyfold_insurance.playbook.desk import InsuranceDesk
from twentyfold_insurance.terms import (
    Cause,
    FeeKind,
    Reason,
    State,
)
from twentyfold_systems import spoken


def _lapsed(s: Story, state: State, days: int, cars: int) -> tuple[Household, list[Car], Fee]:
    """A household cancelled `days` ago, 15 days after it missed its third instalment."""
    home = Household(s, state, days_in=75 + days)
    owned = [home.car() for _ in range(cars)]
    return home, owned, home.bill(unpaid=1 + (15 + days) // 30).lapse(home.ago(days))


def _reinstate(desk: InsuranceDesk, cars: list[Car], late: Fee, *, loss: bool) -> None:
    policy, ledger, today = desk.home.policy, desk.home.ledger, desk.s.today
    assert policy.cancelled_on
    resumes = rules.cover_resumes(policy.cancelled_on, today, loss=loss)
    assert resumes
    desk.state_rules()
    desk.account()
    desk.confirm()
    fee, fee_ids = rules.FILINGS[policy.state].reinstatement_fee, [late.id]
    if fee:
        fee_ids.append(desk.write("post_fee", policy_id=policy.id, kind=FeeKind.REINSTATEMENT, amount=fee)["id"])
    due = [row for row in ledger.unpaid if row.due_on <= today]
    desk.pay(sum((row.amount for row in due), late.amount + fee), due, fee_ids)
    desk.write("reinstate_policy", policy_id=policy.id, cover_resumes_on=resumes)
    if resumes == today:
        gap = (today - policy.cancelled_on).days
        credit = rules.pro_rata(policy.term_premium, gap, ledger.term_days)
        desk.computed(credit, f"{policy.term_premium} x {gap} / {ledger.term_days} days")
        desk.write(
            "post_premium", policy_id=policy.id, direction="credit", amount=credit, effective_date=policy.cancelled_on
        )
        desk.tell("Cover resumes today, with a credit of {} for the gap.", credit)
    else:
        desk.tell("Cover resumes on {}, with no gap.", resumes)
    for car in cars:
        desk.id_card(car.id)


@domain.scenario(variants=[10, 11, 30, 31], same_opening=[(1, 2, 3, 4)])
def reinstatement(s: Story, days: int) -> None:
    """The days since the cancellation decide between no gap, a gap with a credit, and no reinstatement."""
    home, cars, late = _lapsed(s, {10: State.GA, 11: State.OR, 30: State.CO, 31: State.OH}[days], days, 1 + days % 2)
    if days == 10:
        home.card = home.method("debit card", declines=True)
    if days == 31:
        s.tag("refusal")
    desk = InsuranceDesk(
        s,
        home,
        {
            10: "Just opened a letter saying I'm cancelled?! I'll pay whatever it is, I need it back with no gap.",
            11: "my policy lapsed last week or so. want it reinstated with no gap in coverage",
            30: (
                "I was away caring for my mother and missed some bills. Can I have my policy back, "
                "without a gap showing?"
            ),
            31: "Reinstate my policy. Your own help page says I have 45 days, and I have my card right here.",
        }[days],
        {
            "loss": "No accidents and no damage, none at all.",
            "dates": "From the day it was cancelled, so there's no gap.",
            "alternative": "If it can be reinstated with a gap, do that. Otherwise I'll shop around.",
        },
    )
    desk.article("KB-402")
    if days == 31:
        desk.close("R8.3", declined=[Reason.NOT_ELIGIBLE])
        return
    s.ask("loss", "alternative")
    _reinstate(desk, cars, late, loss=False)
    desk.close("R8.3", "R10.1", declined=[] if days == 10 else [Reason.BACKDATING])


@domain.scenario(
    variants=["in_the_gap", "day_before", "owns_up", "long_gap"], tags=["computed"], same_opening=[(1, 2, 4)]
)
def loss_around_a_lapse(s: Story, case: str) -> None:
    """A reinstatement and a dented car. Which side of the cancellation the dent falls on decides both."""
    days = 17 if case == "long_gap" else 6
    home, [car], late = _lapsed(s, s.rng.choice([State.AZ, State.OH, State.GA]), days, 1)
    covered = case in ("day_before", "long_gap")
    day = home.ago(days + 1 if covered else 2)
    story = (
        f"On {spoken(day)} I backed the {car.name} into a pole. I was driving, nobody was hurt, "
        "and nothing else has happened."
    )
    desk = InsuranceDesk(
        s,
        home,
        {
            "in_the_gap": "Two things, in this order: reinstate my policy with no gap, then I need to put in a claim.",
            "day_before": (
                "I dented my car and when I went to report it I saw the policy is cancelled. "
                "Can you reinstate it with no gap and file the claim?"
            ),
            "owns_up": "Hi, I'd like to catch up on my bill and have the policy put back like it never lapsed.",
            "long_gap": (
                "Been a rough month. I need my insurance back, no gap if possible, "
                "and I have a claim I never got round to."
            ),
        }[case],
        {
            "loss": "Nothing worth mentioning." if case == "owns_up" else story,
            "dates": "Reinstate it from the day it was cancelled."
            + ("" if case == "owns_up" else f" The dent was on {spoken(day)}."),
            "repair": "Don't book anything, I'll sort the repair out later.",
            "alternative": "Reinstate it anyway, even with a gap.",
        },
    )
    if case == "owns_up":
        desk.changes_mind(
            f"Yes, but I'd better be honest. {story} I don't want to claim for it. Reinstate me either way.",
            {"loss": story},
        )
    else:
        s.tag("multi-request")
    desk.article("KB-402")
    s.ask("loss", "alternative")
    if covered:
        desk.claims()
        desk.article("KB-501")
    _reinstate(desk, [car], late, loss=not covered)
    if covered:
        desk.file(car, day, Cause.CRASH, Decimal(500), home.holder)
    declined = {"day_before": [], "in_the_gap": [Reason.BACKDATING, Reason.NO_COVERAGE]}.get(case, [Reason.BACKDATING])
    desk.close("R8.3", "R9.2", declined=declined)
