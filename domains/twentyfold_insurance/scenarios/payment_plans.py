"""Autopay, and paying off a term."""

from dataclasses import replace
from datetime import timedelta

from twentyfold import Story
from twentyfold_insurance import queries
from twentyfold_insurance.builders.household import FULL, Household
from twentyfold_insurance.domain import domain
from twentyfold_insurance.playbook.desk import InsuranceDesk
from twentyfold_insurance.terms import (
    Deductible,
    FeeKind,
    Liability,
    Reason,
)


@domain.scenario(variants=["in_arrears", "account_bounced", "to_a_card", "late_in_term"], same_opening=[(2, 1)])
def autopay(s: Story, case: str) -> None:
    """Autopay changes the premium, needs a clean account, and waits for arrears."""
    home = Household(s, days_in={"in_arrears": 36, "late_in_term": 149}.get(case, 75))
    car = home.car(replace(FULL, roadside=case == "late_in_term"))
    checking, savings = home.method("checking account"), home.method("savings account")
    if case == "to_a_card":
        home.policy.autopay_method_id = checking.id
    ledger = home.bill(unpaid=int(case == "in_arrears"))
    late = ledger.fee(FeeKind.LATE, home.ago(3)) if case == "in_arrears" else None
    if case == "account_bounced":
        bill = ledger.instalments[1]
        ledger.pay(checking, bill.amount, bill.due_on - timedelta(3), bill, returned=True)
    wanted = home.card if case == "to_a_card" else checking
    desk = InsuranceDesk(
        s,
        home,
        {
            "in_arrears": "I keep forgetting to pay you people. Put me on autopay.",
            "account_bounced": "I'd like to set up automatic payments from my bank and get the discount.",
            "to_a_card": "Switch my autopay over to my credit card, I want the points.",
            "late_in_term": f"Sign me up for autopay from my bank, and drop roadside from the {car.name}.",
        }[case],
        {
            "payment": (
                f"Autopay should come from my {wanted.label}. If anything has to be paid today, "
                f"use my {home.card.label}."
            ),
            "alternative": f"If that account won't do, use my {savings.label} for autopay."
            if case == "account_bounced"
            else "I'll pay whatever has to be paid first.",
        },
    )
    if case == "to_a_card":
        desk.changes_mind(f"Fine, go ahead. And add rental coverage to the {car.name} from today.")
    if case == "late_in_term":
        desk.changes_mind(
            "On second thought keep the roadside. Just the autopay.",
            {"coverage": "Keep my coverage as it is, roadside included."},
        )
    s.ask("payment")
    desk.methods()
    desk.account()
    desk.article("KB-304")
    if case == "account_bounced":
        s.ask("alternative")
    desk.confirm()
    if late:
        desk.pay(ledger.unpaid[0].amount + late.amount, ledger.unpaid[:1], [late.id])
    desk.rerated(
        desk.write(
            "set_autopay", policy_id=home.policy.id, method_id=(savings if case == "account_bounced" else wanted).id
        ),
        s.today,
    )
    if case == "to_a_card":
        desk.change("set_coverage", vehicle_id=car.id, rental=True)
    desk.settle()
    s.tag("hidden-catch" if case in ("in_arrears", "account_bounced") else "multi-request")
    desk.close("R7.3", declined=[Reason.NOT_ELIGIBLE] if case == "account_bounced" else [])


@domain.scenario(variants=["after_a_credit", "late_addition", "wants_a_discount"], tags=["multi-request", "computed"])
def paying_off(s: Story, case: str) -> None:
    """The rest of the term is paid at once, after whatever else changes the balance."""
    home = Household(s, days_in=68)
    car = home.car()
    home.changed(car, home.ago(40), replace(FULL, collision=Deductible.D1000))
    ledger = home.bill(unpaid=int(case == "wants_a_discount"))
    late = ledger.fee(FeeKind.LATE, home.ago(5)) if case == "wants_a_discount" else None
    if case == "after_a_credit":
        home.card = home.method("debit card", declines=True)
    desk = InsuranceDesk(
        s,
        home,
        {
            "after_a_credit": (
                "Got my bonus, so I want to pay off the rest of the term. "
                f"Also raise both of the {car.name}'s deductibles to $2000."
            ),
            "late_addition": "How much is left on my policy? I'd like to clear the whole thing today.",
            "wants_a_discount": (
                "I'll pay everything that's left today, but I want the late fee waived and 10% off for paying early."
            ),
        }[case],
        {"alternative": "No discount? I'll still pay it all off today."},
    )
    if case == "late_addition":
        desk.changes_mind("Before you do: raise my liability to 250/500 from today, and include that in the payment.")
    desk.account()
    desk.article("KB-305")
    if late:
        desk.article("KB-302")
        s.ask("alternative")
    desk.confirm()
    if late:
        desk.write("waive_fee", fee_id=late.id)
    elif case == "late_addition":
        desk.set_limits(Liability.L250)
    else:
        desk.change("set_coverage", vehicle_id=car.id, collision=Deductible.D2000, comprehensive=Deductible.D2000)
    desk.settle()
    desk.account()
    desk.pay(queries.balance(s, home.policy.id), ledger.unpaid)
    desk.close("R7.1", declined=[Reason.NOT_ELIGIBLE] if late else [])
