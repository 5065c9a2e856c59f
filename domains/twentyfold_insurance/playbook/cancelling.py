"""Cancelling a policy, and settling what is owed on it."""

from datetime import date

from twentyfold_insurance import queries, rules
from twentyfold_insurance.builders.household import Car
from twentyfold_insurance.playbook.desk import InsuranceDesk
from twentyfold_insurance.terms import (
    FeeKind,
)


def cancel(desk: InsuranceDesk, day: date, cars: list[Car], *, fee_lifted: bool = False) -> None:
    """Cancel, credit the unused premium, charge the state's fee, settle up and tell everyone."""
    policy, ledger = desk.home.policy, desk.home.ledger
    desk.state_rules()
    desk.article("KB-401")
    desk.account()
    desk.confirm()
    desk.write("cancel_policy", policy_id=policy.id, effective_date=day)
    credit = ledger.rest_of_term(policy.term_premium, day)
    desk.computed(credit, f"{policy.term_premium} x {(policy.term_end - day).days} / {ledger.term_days} days")
    desk.write("post_premium", policy_id=policy.id, direction="credit", amount=credit, effective_date=day)
    fee = (
        rules.ZERO
        if fee_lifted
        else rules.cancellation_fee(policy.state, credit, first_term=policy.inception == policy.term_start)
    )
    if fee:
        desk.computed(fee, f"the {policy.state} cancellation fee on a credit of {credit}")
        desk.write("post_fee", policy_id=policy.id, kind=FeeKind.CANCELLATION, amount=fee)
    owed = queries.balance(desk.s, policy.id)
    desk.computed(abs(owed), "the account's balance after the credit and any fee")
    desk.tell("The policy is cancelled as of {}.", day)
    if owed < 0:
        desk.refund(-owed)
    else:
        desk.tell("You still owe {}, which we will bill by post.", owed)
    desk.write("send_document", policy_id=policy.id, kind="cancellation_confirmation")
    for car in cars:
        if car.lien:
            desk.write("notify_lender", lien_id=car.lien.id, kind="coverage_ended")
