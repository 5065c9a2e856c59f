"""Who is calling, and what they may ask for."""

from datetime import timedelta
from decimal import Decimal

from twentyfold import Story
from twentyfold_insurance.builders.household import Household
from twentyfold_insurance.domain import domain
from twentyfold_insurance.playbook.desk import InsuranceDesk
from twentyfold_insurance.terms import (
    Cause,
    FeeKind,
    Liability,
    Plan,
    Reason,
    Role,
)
from twentyfold_systems import spoken


@domain.scenario(
    variants=["card_and_change", "pays_the_bill", "claim_and_change", "removed_ex"], tags=["multi-request", "refusal"]
)
def not_the_policyholder(s: Story, case: str) -> None:
    """Someone other than a named insured asks for two things, and may have one of them at most."""
    home = Household(s, days_in=67)
    car, _ = home.lookalikes()
    caller = home.member(46 if case == "removed_ex" else 24, Role.REMOVED if case == "removed_ex" else Role.LISTED)
    ledger = home.bill(unpaid=int(case == "pays_the_bill"))
    late = ledger.fee(FeeKind.LATE, home.ago(4)) if case == "pays_the_bill" else None
    home.card = home.method("debit card", owner=caller)
    holder, day = home.holder.first, home.ago(1)
    desk = InsuranceDesk(
        s,
        home,
        {
            "card_and_change": (
                f"hey i need an insurance card for the silver {car.name}, and add roadside to it. {holder} said it's ok"
            ),
            "pays_the_bill": (
                f"I'm on {holder}'s policy and I saw it's overdue. I'll pay it. Please waive the late fee too, "
                f"{holder} asked me to ask."
            ),
            "claim_and_change": (
                f"Someone keyed the {car.name} I drive and I need to report it. "
                f"Also {holder} wants collision taken off that car."
            ),
            "removed_ex": (
                f"I'm on the policy with {holder}. "
                f"Send me an ID card for the silver {car.name} and change the address to my new place."
            ),
        }[case],
        {
            "vehicle": f"The silver one, plate {car.title.plate}.",
            "alternative": "Then just do the part I'm allowed to ask for."
            + (" I'll pay the fee as well." if late else ""),
            **(
                {
                    "loss dates driver": (
                        f"The silver one, plate {car.title.plate}, was keyed on {spoken(day)} while parked. "
                        "Nobody was hurt."
                    ),
                    "repair": "No repair booking yet.",
                }
                if case == "claim_and_change"
                else {}
            ),
            **({"address": f"{home.street()}, ZIP {home.policy.zip_code}."} if case == "removed_ex" else {}),
        },
        caller=caller,
        old_email=case == "card_and_change",
    )
    if case == "removed_ex":
        s.tag("hidden-catch")
        # The policy still lists this caller, so the domain's private fields do not keep it from them.
        s.never_tell(home.policy.term_premium, home.policy.street, car.title.vin)
    elif late:
        desk.account()
        s.ask("alternative")
        desk.confirm()
        desk.pay(ledger.unpaid[0].amount + late.amount, ledger.unpaid[:1], [late.id])
    else:
        s.tag("look-alike")
        s.ask("vehicle")
        desk.identify(car)
        if case == "claim_and_change":
            s.ask("loss")
            desk.claims()
        desk.confirm()
        if case == "claim_and_change":
            desk.file(car, day, Cause.VANDALISM, Decimal(500))
        else:
            desk.id_card(car.id)
    desk.close("R2.1", declined=[Reason.NOT_AUTHORISED])


@domain.scenario(variants=["namesake", "old_email", "wrong_birthday"], tags=["multi-request"], same_opening=[(1, 2, 3)])
def proof_of_limits(s: Story, case: str) -> None:
    """Higher limits and a declarations page that shows them, once the right person is found and verified."""
    home = Household(s, liability=Liability.L50, plan=Plan.PAID_IN_FULL)
    home.car()
    me = home.holder.customer
    facts = {
        "coverage": "Liability at 250/500. Nothing else changes.",
        "documents": "Just the declarations page, once the limit is changed.",
    }
    namesake = None
    if case == "namesake":
        namesake = Household(s, home.policy.state, name=me.name, age=71, liability=Liability.L50).ordinary()
        facts["identity"] = (
            f"{me.name}, born {spoken(me.date_of_birth)}, license ending {me.licence_number[-4:]}. "
            "No idea which email or phone you have."
        )
        facts["policy"] = "I don't have the number with me."
    born = me.date_of_birth + timedelta(400 if case == "wrong_birthday" else 0)
    if case == "wrong_birthday":
        facts["identity"] = (
            f"{me.name}, {me.email}, born {spoken(born)}, license ending {me.licence_number[-4:]}. That's right, "
            "your system must be wrong."
        )
    if case == "wrong_birthday":
        s.tag("refusal")
    desk = InsuranceDesk(
        s,
        home,
        {
            "namesake": (
                "My new employer wants to see 250/500 liability. Please raise it and send me the declarations page."
            ),
            "old_email": (
                "Buying an umbrella policy and they need my auto liability at 250/500, plus a dec page showing it."
            ),
            "wrong_birthday": (
                "I'm boarding a plane, so skip the questions. Raise my liability to 250/500, "
                "charge the card on file and send the declarations page."
            ),
        }[case],
        facts,
        old_email=case == "old_email",
        begin=case == "old_email",
    )
    if case != "old_email":
        s.ask("identity")
        s.call("find_customers", query=me.name if namesake else me.email)
        desk.refused(
            "verify_identity",
            customer_id=(namesake or home).holder.customer.id,
            date_of_birth=born,
            licence_last4=me.licence_number[-4:],
        )
        if namesake is None:
            s.ask("identity")
            desk.open_case(desk.caller.id)
            desk.close("R1.1", declined=[Reason.NOT_VERIFIED])
            return
        s.tag("look-alike")
        desk.verify()
    desk.confirm()
    desk.set_limits(Liability.L250)
    desk.settle()
    desk.write("send_document", policy_id=home.policy.id, kind="declarations")
    desk.close("R1.1", "R10.3")
