"""Builds a policy's billing history, so that it adds up to its premium."""

from datetime import date, timedelta
from decimal import Decimal

from twentyfold import World
from twentyfold_insurance import queries, rules
from twentyfold_insurance.models import (
    CancelledFor,
    Extension,
    Fee,
    FeeStatus,
    Instalment,
    InstalmentStatus,
    Payment,
    PaymentMethod,
    PaymentStatus,
    Policy,
    PolicyStatus,
    PremiumEntry,
    Refund,
)
from twentyfold_insurance.terms import Direction, FeeKind, Plan

FEES = {FeeKind.LATE: Decimal("15.00"), FeeKind.RETURNED_PAYMENT: Decimal("28.00")}


class Ledger:
    """One policy's premium entries, instalments, payments and fees."""

    def __init__(self, w: World, policy: Policy) -> None:
        self.w, self.policy = w, policy
        self.changes: list[tuple[date, Decimal]] = []
        self.instalments: list[Instalment] = []
        self.opened = False

    @property
    def term_days(self) -> int:
        return (self.policy.term_end - self.policy.term_start).days

    @property
    def unpaid(self) -> list[Instalment]:
        """The instalments that are still open."""
        return [row for row in self.instalments if row.status is InstalmentStatus.OPEN]

    @property
    def last_paid(self) -> Instalment:
        """The latest instalment that is paid."""
        return [row for row in self.instalments if row.status is InstalmentStatus.PAID][-1]

    def rest_of_term(self, amount: Decimal, day: date) -> Decimal:
        """The share of a term's `amount` that falls from `day` to the term's end."""
        return rules.pro_rata(amount, (self.policy.term_end - day).days, self.term_days)

    def open(self, method: PaymentMethod, unpaid: int) -> None:
        """Rate the policy, post its premium, and pay what has fallen due but for the last `unpaid` instalments."""
        policy, self.opened = self.policy, True
        policy.term_premium = queries.term_premium(self.w, policy)
        opening = policy.term_premium - sum(difference for _, difference in self.changes)
        self._entry(opening, policy.term_start)
        if policy.plan is Plan.PAID_IN_FULL:
            self.pay(method, opening, policy.term_start)
        else:
            self._schedule(method, opening, unpaid)
        for day, difference in self.changes:
            amount = self.rest_of_term(difference, day)
            if abs(amount) < rules.SMALLEST_ENTRY:
                continue
            self._entry(amount, day)
            if policy.plan is Plan.PAID_IN_FULL and amount > 0:
                self.pay(method, amount, day)
            elif policy.plan is Plan.PAID_IN_FULL:
                self.refund(method, -amount, day)

    def _schedule(self, method: PaymentMethod, premium: Decimal, unpaid: int) -> None:
        for number, amount in enumerate(rules.instalments(premium)):
            due = self.policy.term_start + timedelta(30 * number)
            row = Instalment(
                id=self.w.new_id(Instalment),
                policy_id=self.policy.id,
                due_on=due,
                amount=amount,
                status=InstalmentStatus.OPEN,
            )
            self.w.add(row)
            self.instalments.append(row)
        fallen_due = [row for row in self.instalments if row.due_on <= self.w.today]
        for row in fallen_due[: len(fallen_due) - unpaid]:
            self.pay(method, row.amount, row.due_on, row)

    def _entry(self, amount: Decimal, day: date) -> None:
        direction = Direction.CHARGE if amount > 0 else Direction.CREDIT
        self.w.add(
            PremiumEntry(
                id=self.w.new_id(PremiumEntry),
                policy_id=self.policy.id,
                direction=direction,
                amount=abs(amount),
                effective_date=day,
            )
        )

    def pay(
        self,
        method: PaymentMethod,
        amount: Decimal,
        day: date,
        *instalments: Instalment,
        returned: bool = False,
    ) -> None:
        """Record a payment, or one that the bank `returned`."""
        status = PaymentStatus.RETURNED if returned else PaymentStatus.SETTLED
        self.w.add(
            Payment(
                id=self.w.new_id(Payment),
                policy_id=self.policy.id,
                method_id=method.id,
                amount=amount,
                paid_on=day,
                status=status,
                instalment_ids=[row.id for row in instalments],
            )
        )
        if not returned:
            for row in instalments:
                row.status = InstalmentStatus.PAID

    def refund(self, method: PaymentMethod, amount: Decimal, day: date) -> None:
        """Record an earlier refund."""
        self.w.add(
            Refund(
                id=self.w.new_id(Refund), policy_id=self.policy.id, method_id=method.id, amount=amount, refunded_on=day
            )
        )

    def fee(self, kind: FeeKind, day: date, waived_on: date | None = None) -> Fee:
        """Record a fee, which is open unless it was waived."""
        status = FeeStatus.WAIVED if waived_on else FeeStatus.OPEN
        fee = Fee(
            id=self.w.new_id(Fee),
            policy_id=self.policy.id,
            kind=kind,
            amount=FEES[kind],
            charged_on=day,
            status=status,
            waived_on=waived_on,
        )
        self.w.add(fee)
        return fee

    def extended(self, granted: date) -> None:
        """Record an extension in an earlier term."""
        self.w.add(
            Extension(
                id=self.w.new_id(Extension),
                policy_id=self.policy.id,
                granted_on=granted,
                moved_from=granted + timedelta(2),
                moved_to=granted + timedelta(8),
            )
        )

    def lapse(self, day: date) -> Fee:
        """Cancel for non-payment, and return the late fee. The ledger stays open in case of reinstatement."""
        policy = self.policy
        policy.status, policy.cancelled_for, policy.cancelled_on = PolicyStatus.CANCELLED, CancelledFor.NON_PAYMENT, day
        return self.fee(FeeKind.LATE, self.unpaid[0].due_on + timedelta(3))
