"""One call to the desk, as the policy directs: the steps that every scenario shares."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from datetime import date, datetime, time
from decimal import Decimal
from enum import StrEnum
from typing import Any

from twentyfold import Story
from twentyfold_insurance import rules
from twentyfold_insurance.builders.household import Car, Household, Member
from twentyfold_insurance.domain import domain
from twentyfold_insurance.models import Instalment, Payment, PaymentMethod, PaymentStatus, Title
from twentyfold_insurance.rates import Cover
from twentyfold_insurance.terms import Cause, Coverage, Liability, Plan
from twentyfold_systems import Desk, Verification, by_topic, identity_details, spoken


class InsuranceDesk(Desk):
    """Finishes the starting rows, then finds and verifies the caller and reads their cases and policy.

    A key of `facts` may name several topics, with spaces between them.
    """

    case_summary = "Policy service request."
    closing_rules = ("R1.5",)
    handed_off = "I have passed part of this to our {} team, who will be in touch."
    all_done = "That is all done, and there is nothing to pay."

    def __init__(
        self,
        s: Story,
        home: Household,
        opening: str,
        facts: Mapping[str, str],
        *,
        caller: Member | None = None,
        old_email: bool = False,
        begin: bool = True,
    ) -> None:
        super().__init__(s, domain)
        self.home, self.caller = home, (caller or home.holder).customer
        if not home.ledger.opened:
            home.bill()
        self._backup = home.method("Mastercard") if home.card.declines else None
        self._add_old_enquiry()
        self._differences: dict[date, Decimal] = defaultdict(Decimal)
        me = self.caller
        email = f"{me.name.split()[0].lower()}.at.work@example.com" if old_email else me.email
        self._facts = self._answers(facts, email)
        s.user(me.id, opening=opening, facts=self._facts, withheld=[me.date_of_birth, me.licence_number[-4:]])
        if begin:
            s.ask("identity", "policy")
            if old_email:
                self.finds_nothing("find_customers", query=email)
            s.call("find_customers", query=me.phone if old_email else email)
            self.verify()

    def _add_old_enquiry(self) -> None:
        rng = self.s.rng
        day, amount = self.home.ago(rng.randint(178, 186)), Decimal(f"{rng.randint(2100, 2900)}.{rng.randint(11, 99)}")
        thing = rng.choice(["motorcycle", "camper van", "boat trailer"])
        note = f"Was quoted ${amount} elsewhere for a {thing}. We do not insure those."
        self.add_unrelated_case(self.caller.id, datetime.combine(day, time(11)), f"Asked about a {thing}", note)

    def _answers(self, facts: Mapping[str, str], email: str) -> dict[str, str]:
        me = self.caller
        backup = f" If that doesn't go through, use my {self._backup.label}." if self._backup else ""
        details = identity_details(
            name=me.name,
            email=email,
            phone=me.phone,
            birth_date=spoken(me.date_of_birth),
            licence=me.licence_number[-4:],
        )
        return {
            **({} if "identity" in facts else details),
            "identity": (
                f"{me.name}, {email}, {me.phone}. Born {spoken(me.date_of_birth)}, "
                f"license ending {me.licence_number[-4:]}."
            ),
            "policy": f"It's {self.home.policy.id}.",
            "dates": "From today, please.",
            "payment": f"If there's anything to pay today, use my {self.home.card.label}.{backup}",
        } | by_topic(facts)

    # The conversation.

    def verify(self) -> None:
        """Verify the caller, open the case and read the policy."""
        me = self.caller
        self.s.call(
            "verify_identity", customer_id=me.id, date_of_birth=me.date_of_birth, licence_last4=me.licence_number[-4:]
        )
        self.s.grade(Verification, person_id=me.id)
        self.open_case(me.id)
        self.s.call("get_policy", policy_id=self.home.policy.id)

    def open_case(self, person_id: str) -> None:
        """Open the case, and read the person's earlier ones."""
        super().open_case(person_id)
        self.s.call("list_cases", person_id=person_id)

    def close(self, *cited: str, declined: Sequence[StrEnum] = (), maybe: StrEnum | None = None) -> None:
        """Apologise if the case records any declined request, then close it."""
        declined = self._with_maybe(declined, maybe)
        if declined:
            self.apologise()
        super().close(*cited, declined=declined)

    # Lookups.

    def _title(self, article_id: str) -> str:
        return super()._title(article_id).partition(":")[0]

    def state_rules(self) -> None:
        """Read the article on the policy's state."""
        self.article(rules.FILINGS[self.home.policy.state].article)

    def uploads(self) -> None:
        """List the policy's uploaded documents."""
        self.s.call("list_uploads", policy_id=self.home.policy.id)

    def claims(self) -> None:
        """List the policy's claims."""
        self.s.call("list_claims", policy_id=self.home.policy.id)

    def account(self) -> None:
        """Read the policy's billing account."""
        self.s.call("get_account", policy_id=self.home.policy.id)

    def methods(self) -> None:
        """List the caller's payment methods."""
        self.s.call("list_payment_methods", customer_id=self.caller.id)

    def identify(self, car: Car) -> None:
        """Find the car that the caller means by its plate."""
        self.s.call("lookup_title", vin_or_plate=car.title.plate)
        self.s.pick(car.title, plate=car.title.plate)
        if car.twin_id:
            self.look_alike(car.id, car.twin_id)

    # Changes.

    def rerated(self, result: Mapping[str, str], day: date) -> str:
        """Keep the change in premium from a tool's `result` for `settle`, and return the changed row's id."""
        self._differences[day] += Decimal(result["new_term_premium"]) - Decimal(result["old_term_premium"])
        return result["id"]

    def change(self, tool: str, day: date | None = None, **arguments: Any) -> str:
        """Make a policy change, today by default, and keep its premium for `settle`."""
        day = day or self.s.today
        return self.rerated(self.write(tool, effective_date=day, **arguments), day)

    def set_limits(self, liability: Liability, *, uninsured: bool = True) -> None:
        """Change the liability limits from today."""
        self.change("set_limits", policy_id=self.home.policy.id, liability=liability, uninsured_motorist=uninsured)

    def id_card(self, vehicle_id: str) -> None:
        """Send a vehicle's ID card."""
        self.write("send_document", policy_id=self.home.policy.id, kind="id_card", vehicle_id=vehicle_id)

    def add_vehicle(self, title: Title, day: date, cover: Cover) -> None:
        """Add a car, record and notify any lender, and send the ID card (R10.1)."""
        vehicle_id = self.change("add_vehicle", day, policy_id=self.home.policy.id, vin=title.vin, **asdict(cover))
        if title.lender_id:
            lien = self.write("record_lien", vehicle_id=vehicle_id, lender_id=title.lender_id)
            self.write("notify_lender", lien_id=lien["id"], kind="evidence")
        self.id_card(vehicle_id)
        self.s.cite("R10.1")

    def remove_vehicle(self, car: Car, day: date) -> None:
        """Remove a car, and tell any lender."""
        self.change("remove_vehicle", day, vehicle_id=car.id)
        if car.lien:
            self.write("notify_lender", lien_id=car.lien.id, kind="coverage_ended")

    def file(self, car: Car, day: date, cause: Cause, deductible: Decimal, driver: Member | None = None) -> str:
        """File a claim, tell its number and deductible, and return its id."""
        coverage = Coverage.COLLISION if cause is Cause.CRASH else Coverage.COMPREHENSIVE
        claim: str = self.write(
            "file_claim",
            vehicle_id=car.id,
            loss_date=day,
            cause=cause,
            coverage=coverage,
            deductible=deductible,
            description="As the caller described it.",
            **({"driver_id": driver.driver.id} if driver else {}),
        )["id"]
        self.tell(f"The claim for the {car.name} is {{}}.", claim)
        if deductible:
            self.tell("Its deductible is {}.", deductible)
        return claim

    # Money.

    def settle(self) -> None:
        """Post one pro-rated entry for each effective date, and settle their net if the policy is paid in full."""
        policy, ledger = self.home.policy, self.home.ledger
        net = rules.ZERO
        for day, difference in sorted(self._differences.items()):
            amount = ledger.rest_of_term(difference, day)
            self.s.cite("R3.2", "R3.3")
            if abs(amount) < rules.SMALLEST_ENTRY:
                continue
            direction = "charge" if amount > 0 else "credit"
            self.computed(abs(amount), f"{abs(difference)} x {(policy.term_end - day).days} / {ledger.term_days} days")
            self.write("post_premium", policy_id=policy.id, direction=direction, amount=abs(amount), effective_date=day)
            net += amount
            if policy.plan is Plan.MONTHLY or len(self._differences) > 1:
                self.tell(f"A {direction} of {{}} is on your account.", abs(amount))
        if policy.plan is Plan.MONTHLY or not net:
            return
        if len(self._differences) > 1:
            self.computed(abs(net), "the net of the entries")
        if net > 0:
            self.pay(net)
        else:
            self.refund(-net)

    def pay(self, amount: Decimal, instalments: Sequence[Instalment] = (), fee_ids: Sequence[str] = ()) -> None:
        """Take one payment for these instalments and fees, from the backup card if the first declines."""
        self.s.ask("payment")
        self.methods()
        if len(instalments) + len(fee_ids) > 1:
            self.computed(amount, "all that must be paid now, as one sum")
        payment = {
            "policy_id": self.home.policy.id,
            "amount": amount,
            "instalment_ids": [row.id for row in instalments],
            "fee_ids": list(fee_ids),
        }
        if self._backup:
            self.refused("take_payment", method_id=self.home.card.id, **payment)
        self.write("take_payment", method_id=(self._backup or self.home.card).id, **payment)
        self.tell("I have taken a payment of {}.", amount)

    def refund(self, amount: Decimal) -> None:
        """Refund to the method of the latest payment, or without a method if that one is closed (R7.2)."""
        s, policy_id = self.s, self.home.policy.id
        self.account()
        paid = s.all(
            Payment, Payment.policy_id == policy_id, Payment.status == PaymentStatus.SETTLED, order_by=Payment.paid_on
        )
        method = s.require(PaymentMethod, paid[-1].method_id)
        if method.closed:
            self.refused("issue_refund", policy_id=policy_id, amount=amount, method_id=method.id)
        self.write(
            "issue_refund", policy_id=policy_id, amount=amount, **({} if method.closed else {"method_id": method.id})
        )
        s.cite("R7.2")
        self.tell("I have refunded {}.", amount)
