"""Cancelling a policy."""

from datetime import timedelta

from twentyfold import Story
from twentyfold_insurance import catalogue
from twentyfold_insurance.builders.household import Household
from twentyfold_insurance.catalogue import LENIENT_LENDER
from twentyfold_insurance.domain import domain
from twentyfold_insurance.models import (
    ClaimStatus,
)
from twentyfold_insurance.playbook.cancelling import cancel
from twentyfold_insurance.playbook.desk import InsuranceDesk
from twentyfold_insurance.terms import (
    Cause,
    Plan,
    Reason,
    Role,
    State,
)
from twentyfold_systems import spoken


@domain.scenario(
    variants=["ohio_proof", "claim_since", "only_a_quote", "georgia_first_term"],
    tags=["computed"],
    same_opening=[(1, 2, 3, 4)],
)
def switched_insurer(s: Story, case: str) -> None:
    """The caller left for another insurer and wants the cancellation dated back to the switch."""
    state = {"ohio_proof": State.OH, "georgia_first_term": State.GA}.get(case, State.AZ)
    owing = case == "georgia_first_term"
    home = Household(
        s,
        state,
        plan=Plan.MONTHLY if owing else Plan.PAID_IN_FULL,
        first_term=owing,
        days_in={"georgia_first_term": 72, "claim_since": 126}.get(case, 50),
    )
    cars = [home.car(lender=LENIENT_LENDER if case in ("ohio_proof", "only_a_quote") else None), home.car(age=2)]
    began = home.ago(9 if owing else s.rng.randint(16, 26))
    if case == "only_a_quote":
        home.upload(
            "other_insurance",
            f"Bluestem Casualty quotation for cover from {began}. This is a quote only: no policy has been issued.",
        )
    else:
        home.upload(
            "other_insurance",
            f"Bluestem Casualty declarations page for {home.holder.customer.name}. Cover began on {began}.",
        )
    if case == "claim_since":
        home.claim(cars[0], 12, Cause.GLASS, "Windshield replaced.", ClaimStatus.CLOSED)
    home.card.closed = case == "ohio_proof"
    home.bill(unpaid=int(owing))
    if case in ("claim_since", "only_a_quote"):
        s.tag("refusal")
    desk = InsuranceDesk(
        s,
        home,
        {
            "ohio_proof": "I've gone with another company. Please cancel my policy as of the day theirs started.",
            "claim_since": (
                "Cancel, backdated to when my Bluestem policy began. I'm not paying for two policies at once."
            ),
            "only_a_quote": "switched insurers a few weeks ago, proof is uploaded. cancel back to then and refund me",
            "georgia_first_term": (
                "Found a cheaper rate, so I skipped your last bill. Cancel me from when the new insurance kicked in."
            ),
        }[case],
        {
            "reason": "Bluestem Casualty was cheaper.",
            "dates": f"Their cover started on {spoken(began)}.",
            "documents": "What I uploaded is all I have.",
            "payment": "Send any refund however you normally do.",
            "alternative": "If you won't backdate it, cancel as of today.",
        },
    )
    s.ask("reason", "dates")
    desk.uploads()
    desk.claims()
    proven = case in ("ohio_proof", "georgia_first_term")
    if not proven:
        s.tag("hidden-catch")
        s.ask("alternative")
    cancel(desk, began if proven else s.today, cars)
    desk.close("R8.1", "R8.2", "R10.2", declined=[] if proven else [Reason.BACKDATING])


@domain.scenario(
    variants=["deployed", "no_orders", "second_policy", "no_consent", "stays_after_all"], same_opening=[(2, 1)]
)
def leaving(s: Story, case: str) -> None:
    """A cancellation from a coming day, whose fee or very possibility turns on something else on file."""
    home = Household(s, State.OH if case == "second_policy" else State.AZ, plan=Plan.PAID_IN_FULL)
    car = home.car(age=2, lender=LENIENT_LENDER if case == "deployed" else None)
    day, name = s.today + timedelta(s.rng.randint(3, 12)), home.holder.customer.name
    facts = {
        "reason": "I'm being deployed overseas."
        if case in ("deployed", "no_orders")
        else "I won't be needing it any more.",
        "dates": f"Cancel it as of {spoken(day)}.",
        "documents": "I have nothing to add to what's uploaded.",
        "payment": "Send any refund however you normally do.",
        "alternative": "Cancel it anyway." if case == "no_orders" else "Then leave everything as it is for now.",
    }
    if case == "deployed":
        home.upload("military_orders", f"Deployment orders for {name}, reporting on {day + timedelta(2)}.")
    if case in ("deployed", "no_consent"):
        spouse = home.member(47, Role.NAMED_INSURED)
        signer = spouse.customer.name if case == "deployed" else name
        home.upload("cancellation_consent", f"Consent to cancel the policy, signed by {signer}.")
    if case == "second_policy":
        Household(s, State.OH, holder=home.holder.customer).ordinary(model=catalogue.ELECTRIC_MODEL)
        facts["policy vehicle"] = f"I don't have the number. It's the one for the {car.title.model}."
    if case in ("no_orders", "no_consent"):
        s.tag("refusal")
    desk = InsuranceDesk(
        s,
        home,
        {
            "deployed": "I ship out soon and the car is going into storage on base. I need to cancel.",
            "no_orders": (
                "Cancelling because I'm deploying. I was told there's no fee for military, so please waive it."
            ),
            "second_policy": f"Please cancel the insurance on my {car.name}.",
            "no_consent": "Cancel our policy. My spouse is fine with it, and the consent form is uploaded.",
            "stays_after_all": "This is too expensive and I hardly drive. I want to cancel.",
        }[case],
        facts,
    )
    if case == "stays_after_all":
        desk.changes_mind(
            (
                "You know what, I'd be stuck without a car. Don't cancel. Just drop collision, from today, "
                "and keep comprehensive."
            ),
            {"coverage reason": "I'm keeping the policy, without collision.", "dates": "From today."},
        )
    s.ask("reason", "dates", "policy")
    desk.uploads()
    if case == "no_consent":
        s.tag("hidden-catch")
        desk.close("R2.2", declined=[Reason.MISSING_DOCUMENT])
    elif case == "stays_after_all":
        desk.confirm()
        desk.change("set_coverage", vehicle_id=car.id, collision="none")
        desk.settle()
        desk.close("R1.3", "R1.5")
    else:
        if case == "second_policy":
            s.tag("look-alike", "hidden-catch")
        cancel(desk, day, [car], fee_lifted=case != "no_orders")
        desk.close("R8.2", declined=[Reason.NOT_ELIGIBLE] if case == "no_orders" else [])
