"""Instalments and fees."""

from datetime import timedelta

from twentyfold import Story
from twentyfold_insurance import catalogue, rules
from twentyfold_insurance.builders.household import Household
from twentyfold_insurance.domain import domain
from twentyfold_insurance.playbook.desk import InsuranceDesk
from twentyfold_insurance.terms import (
    FeeKind,
    Reason,
    State,
)
from twentyfold_systems import spoken


@domain.scenario(
    variants=["within_limit", "too_long", "third_this_year", "one_aged_out", "promised"], same_opening=[(5, 1, 2, 3, 4)]
)
def payment_extension(s: Story, case: str) -> None:
    """A due date should move. The state, the last 365 days and a supervisor's note decide how far."""
    state = {"too_long": State.AZ, "one_aged_out": State.OH}.get(case, State.CO)
    home = Household(s, state, days_in=87)
    home.car()
    ledger = home.bill()
    bill = ledger.unpaid[0]
    for days in {"third_this_year": [362, 170], "one_aged_out": [369, 170], "promised": [300, 170]}.get(case, []):
        ledger.extended(home.ago(days))
    if case == "promised":
        home.note(
            "Billing complaint",
            (
                "Billing supervisor: to make up for our error, allow one more extension this term despite the yearly "
                "limit, of at most 6 days. Decline anything longer as limit_reached."
            ),
            20,
        )
    if case == "within_limit":
        Household(s, state, days_in=40, holder=home.holder.customer).ordinary(catalogue.ELECTRIC_MODEL)
    asked = bill.due_on + timedelta(15 if case == "within_limit" else 13)
    if case == "third_this_year":
        s.tag("refusal")
    desk = InsuranceDesk(
        s,
        home,
        {
            "within_limit": "My payment is due in a few days and payday got moved. Can you push it back?",
            "too_long": "I can't make this week's payment. I need about two more weeks.",
            "third_this_year": "need an extension on my bill. i've never asked for one before",
            "one_aged_out": "Sorry to ask again, but could I have some more time on the next installment?",
            "promised": "Hi, I'd like to move my next payment back a bit.",
        }[case],
        {
            "dates payment": f"I'd like the next payment moved to {spoken(asked)}.",
            "alternative": (
                "Then give me the latest date you can. If it can't move at all, "
                f"take that one payment now from my {home.card.label}."
            ),
            **(
                {
                    "policy vehicle": (
                        "I don't have the number. It's the one due this week, "
                        f"not the policy for the {catalogue.ELECTRIC_MODEL}."
                    )
                }
                if case == "within_limit"
                else {}
            ),
        },
    )
    s.ask("dates")
    desk.account()
    desk.article("KB-301")
    desk.state_rules()
    if case == "within_limit":
        s.tag("look-alike")
    else:
        s.tag("hidden-catch")
        s.ask("alternative")
    desk.confirm()
    if case == "third_this_year":
        desk.pay(bill.amount, [bill])
        desk.close("R7.3", declined=[Reason.LIMIT_REACHED])
        return
    days = 6 if case == "promised" else rules.FILINGS[state].extension_days
    new = min(asked, bill.due_on + timedelta(days))
    desk.computed(new, f"the due date {bill.due_on} plus {days} days")
    desk.write("extend_instalment", instalment_id=bill.id, new_due_date=new)
    desk.tell("The instalment is now due on {}.", new)
    desk.close(
        "R7.3", "R1.2", declined={"within_limit": [], "promised": [Reason.LIMIT_REACHED]}.get(case, [Reason.STATE_RULE])
    )


@domain.scenario(
    variants=["first_waiver", "waived_last_year", "bank_letter", "no_bank_letter"],
    tags=["multi-request", "computed"],
    same_opening=[(2, 1), (3, 4)],
)
def overdue_bill(s: Story, case: str) -> None:
    """The caller pays an overdue instalment and wants the fees gone. What is not waived is paid with it."""
    home = Household(s, days_in=69)
    home.car()
    ledger = home.bill(unpaid=1)
    bill = ledger.unpaid[0]
    late = ledger.fee(FeeKind.LATE, home.ago(6))
    fees, bounced = [late], case.endswith("letter")
    if bounced:
        bank = home.method("checking account")
        ledger.pay(bank, bill.amount, bill.due_on, bill, returned=True)
        fees.append(ledger.fee(FeeKind.RETURNED_PAYMENT, home.ago(7)))
        why = "because of a processing error on our side" if case == "bank_letter" else "for insufficient funds"
        home.upload("bank_letter", f"Letter from the bank: the debit of {bill.due_on} was returned {why}.")
    else:
        ledger.fee(FeeKind.LATE, home.ago(380), waived_on=home.ago(371 if case == "first_waiver" else 358))
    if case in ("first_waiver", "no_bank_letter"):
        home.card = home.method("debit card", declines=True)
    if case in ("waived_last_year", "no_bank_letter"):
        s.tag("refusal")
    desk = InsuranceDesk(
        s,
        home,
        {
            "first_waiver": (
                "Missed my payment, I was in the hospital. I want to pay it now. Any chance you can drop the late fee?"
            ),
            "waived_last_year": (
                "I'll pay the overdue bill but that late fee needs to go. Years with you and not one favor."
            ),
            "bank_letter": (
                "My payment bounced and now there are two fees on my account. "
                "Please remove both and I'll pay what's overdue."
            ),
            "no_bank_letter": (
                "the bounced payment was the BANK's fault, i sent their letter. "
                "take off both fees then i'll pay the overdue one"
            ),
        }[case],
        {
            "documents": "The only letter I have is uploaded." if bounced else "I have nothing to send.",
            "alternative": "Fine. Waive what you can, and I'll pay the overdue installment and whatever fee is left.",
        },
    )
    desk.account()
    desk.article("KB-302")
    if bounced:
        desk.uploads()
    waived = {"waived_last_year": [], "bank_letter": fees}.get(case, [late])
    left = [fee for fee in fees if fee not in waived]
    if left:
        s.tag("hidden-catch")
        s.ask("alternative")
    desk.confirm()
    for fee in waived:
        desk.write("waive_fee", fee_id=fee.id)
    desk.pay(bill.amount + sum(fee.amount for fee in left), [bill], [fee.id for fee in left])
    desk.close(
        "R7.1",
        "R7.3",
        declined={"waived_last_year": [Reason.LIMIT_REACHED], "no_bank_letter": [Reason.MISSING_DOCUMENT]}.get(
            case, []
        ),
    )
