"""Histories that must be gone through row by row."""

from dataclasses import replace
from datetime import timedelta
from decimal import Decimal

from twentyfold import Story
from twentyfold_insurance import catalogue, rules
from twentyfold_insurance.builders.household import FULL, Household
from twentyfold_insurance.domain import domain
from twentyfold_insurance.models import Reimbursement, Title, Upload
from twentyfold_insurance.playbook.desk import InsuranceDesk
from twentyfold_insurance.terms import FeeKind, Reason, Role
from twentyfold_systems import spoken


def _overpaid(home: Household, case: str) -> Decimal:
    """Give the policy two duplicates among their look-alikes, and return what is still to be refunded."""
    spouse, rng = home.member(49, Role.NAMED_INSURED), home.w.rng
    bank, theirs = home.method("savings account"), home.method("debit card", owner=spouse, closed=case == "closed_card")
    ledger = home.bill(unpaid=1)
    _, second, third, fourth, fifth, sixth = ledger.instalments
    share = second.amount
    ledger.pay(home.card, share, second.due_on + timedelta(1), second)
    ledger.pay(bank, share, third.due_on - timedelta(2), third, returned=True)
    ledger.pay(home.card, 2 * share, fifth.due_on - timedelta(2), fourth, fifth)
    ledger.pay(theirs, share, fifth.due_on - timedelta(1), sixth)
    ledger.pay(bank, share, fifth.due_on, fifth, returned=True)
    ledger.fee(FeeKind.LATE, home.ago(240), waived_on=home.ago(236))
    early = share if case == "closed_card" else Decimal(rng.randint(41, 58))
    late = 2 * share - early if case == "made_good" else Decimal(rng.randint(22, 38))
    ledger.refund(home.card, early, second.due_on + timedelta(9))
    ledger.refund(home.card, late, home.ago(4))
    return 2 * share - early - late


@domain.scenario(
    variants=["spouses_card", "closed_card", "made_good", "both_policies"],
    tags=["deep", "multi-request", "hidden-catch", "look-alike", "refusal"],
    same_opening=[(3, 1, 2, 4)],
)
def account_review(s: Story, case: str) -> None:
    """Two accounts to put right: duplicates partly refunded, payments that only look alike, and three fees."""
    home = Household(s, days_in=128)
    car = home.car()
    owed = _overpaid(home, case)
    other = Household(s, home.policy.state, days_in=69, holder=home.holder.customer)
    other.card = bank = other.method("checking account")
    other.car(model=catalogue.ELECTRIC_MODEL)
    ledger = other.bill(unpaid=1)
    _, second, bill = ledger.instalments[:3]
    fees, wrong = [], second if case in ("spouses_card", "made_good") else bill
    for row, day in ((second, second.due_on - timedelta(3)), (bill, bill.due_on)):
        ledger.pay(bank, row.amount, day, row, returned=True)
        fees.append(ledger.fee(FeeKind.RETURNED_PAYMENT, day + timedelta(1)))
        why = "because of a processing error on our side" if row is wrong else "for insufficient funds"
        other.upload("bank_letter", f"Letter from the bank: the debit of {day} was returned {why}.", 2)
    waived = [fees[0 if wrong is second else 1]]
    fees.append(ledger.fee(FeeKind.LATE, home.ago(6)))
    used_up = case == "closed_card"
    ledger.fee(FeeKind.RETURNED_PAYMENT, home.ago(381), waived_on=home.ago(361 if used_up else 368))
    if not used_up:
        waived.append(fees[-1])
    if case in ("made_good", "both_policies"):
        ledger.pay(bank, second.amount, second.due_on + timedelta(2), second)
    other.card = home.card
    desk = InsuranceDesk(
        s,
        home,
        {
            "spouses_card": (
                "Our billing is a mess. Go through both of my policies, give back whatever you took twice and "
                "still have, take off all the fees, and then I'll pay what's overdue."
            ),
            "closed_card": (
                "third time asking. i want to pay what's overdue, with NO fees, "
                "and i want back everything you double charged on either policy"
            ),
            "made_good": (
                "I'm sure I've been double billed and never got it all back. Check both policies and refund it, "
                "please. Then waive the fees and I'll catch up the one that's behind."
            ),
            "both_policies": (
                "First take the overdue payment, minus the fees, which I want waived. "
                "After that, refund anything I've paid twice on my two policies."
            ),
        }[case],
        {
            "policy vehicle": f"{home.policy.id} is the {car.name} and {other.policy.id} is the Bolt.",
            "dates": "I don't have dates. Check the whole term on both.",
            "payment": f"Take what's overdue from my {home.card.label}. Send refunds however you normally do.",
            "documents": "Everything the bank sent me is uploaded.",
            "alternative": "Waive what you can, and I'll pay the overdue installment and whatever fees are left.",
        },
    )
    desk.account()
    desk.article("KB-303")
    desk.article("KB-302")
    s.call("get_account", policy_id=other.policy.id)
    s.call("list_uploads", policy_id=other.policy.id)
    s.ask("alternative")
    desk.confirm()
    if owed:
        desk.computed(owed, "two instalments paid twice, less the two refunds since the first")
        desk.refund(owed)
    desk.home = other
    if case in ("made_good", "both_policies"):
        desk.refund(second.amount)
    for fee in waived:
        desk.write("waive_fee", fee_id=fee.id)
    left = [fee for fee in fees if fee not in waived]
    desk.pay(bill.amount + sum(fee.amount for fee in left), [bill], [fee.id for fee in left])
    # The caller names no payment, so passing over the look-alikes may or may not read as a decline.
    desk.close(
        "R7.1",
        "R7.3",
        declined=[Reason.MISSING_DOCUMENT, *([Reason.LIMIT_REACHED] if used_up else [])],
        maybe=Reason.NOT_ELIGIBLE,
    )


def _receipt(home: Household, title: Title, days: int, service: str, received: int) -> tuple[Upload, Decimal]:
    """An uploaded receipt, and the part of it that roadside coverage pays."""
    rng = home.w.rng
    if service == "Tow":
        hook_up, miles = Decimal(rng.randint(55, 95)), rng.randint(16, 34)
        per_mile = Decimal(rng.choice(["3.75", "4.25", "4.85"]))
        items = f"Hook-up ${hook_up}, {miles} miles at ${per_mile} a mile, storage $45, tip $10."
        amount = rules.tow_allowance(hook_up, miles, per_mile)
    else:
        charge = Decimal(rng.randint(42, 72))
        items, amount = f"Service ${charge}, after-hours surcharge $20.", rules.service_allowance(charge)
    text = f"{service} on {home.ago(days)}, {title.model}, plate {title.plate}. {items}"
    return home.upload("roadside_receipt", text, received), amount


@domain.scenario(
    variants=["day_61", "day_60", "club_paid_one"],
    tags=["deep", "multi-request", "hidden-catch", "look-alike", "refusal"],
    same_opening=[(1, 2, 3)],
)
def glovebox_receipts(s: Story, case: str) -> None:
    """Seven receipts for four cars, known by their plates, compete for the term's last two reimbursements."""
    home = Household(s, days_in=110)
    covered = replace(FULL, roadside=True)
    silver, blue = home.lookalikes(covered, covered)
    third = home.car()
    home.changed(blue, home.ago(51), FULL)
    home.changed(third, home.ago(15), covered)
    borrowed = home.title(home.ago(600), model=silver.title.model, age=6, colour="red")
    borrowed.owner = s.person().name
    for days in (113, 45):
        old, amount = _receipt(home, silver.title, days, "Jump start", days - 6)
        s.add(
            Reimbursement(
                id=s.new_id(Reimbursement),
                vehicle_id=silver.id,
                upload_id=old.id,
                service_date=home.ago(days),
                amount=amount,
            )
        )
    home.upload("roadside_receipt", old.text, 3)
    _receipt(home, borrowed, 38, "Jump start", 5)
    bills = {
        days: (car, *_receipt(home, car.title, days, service, received))
        for car, days, service, received in [
            (silver, 9, "Tow", 7),
            (blue, 52, "Tow", 6),
            (third, 21, "Lockout", 4),
            (blue, 30, "Tow", 2),
            (silver, 60 if case == "day_60" else 61, "Lockout", 1),
        ]
    }
    desk = InsuranceDesk(
        s,
        home,
        {
            "day_61": "Cleaned out the gloveboxes and uploaded every roadside receipt I found. Please pay them.",
            "day_60": "uploaded a pile of tow and lockout receipts this week. pay whatever my roadside owes on each",
            "club_paid_one": (
                "It has been a dreadful spring for breakdowns. The receipts are all uploaded now, "
                "and I would like each of them reimbursed."
            ),
        }[case],
        {
            "loss vehicle dates": "No accidents, only breakdowns. The dates and plates are right on the receipts.",
            "documents": "They're all uploaded.",
            "payment": "A check is fine.",
            "alternative": "Then pay the ones you can.",
        },
        old_email=case != "club_paid_one",
    )
    if case == "club_paid_one":
        withdrawn = f"My auto club has already paid for the tow on {spoken(home.ago(30))}, so leave that one out."
        desk.changes_mind(
            f"Wait. {withdrawn} I'm claiming all the others.", {"documents": f"All uploaded. {withdrawn}"}
        )
    desk.uploads()
    desk.claims()
    desk.article("KB-505")
    s.call("get_policy_history", policy_id=home.policy.id)
    for title in (silver.title, blue.title, third.title, borrowed):
        s.call("lookup_title", vin_or_plate=title.plate)
    s.look_alike(blue.id, silver.id)
    desk.confirm()
    for days in {"day_61": [30, 21], "day_60": [60, 30], "club_paid_one": [21, 9]}[case]:
        car, receipt, amount = bills[days]
        desk.computed(amount, "the hook-up and the first 15 miles up to 150, or the service charge up to 60")
        desk.write(
            "reimburse_roadside", vehicle_id=car.id, upload_id=receipt.id, service_date=home.ago(days), amount=amount
        )
        desk.tell(f"We are sending {{}} for the {car.name}.", amount)
    declined = [Reason.NO_COVERAGE]
    declined += [] if case == "day_60" else [Reason.NOT_ELIGIBLE]
    declined += [] if case == "club_paid_one" else [Reason.LIMIT_REACHED]
    desk.close("R9.4", declined=declined)
