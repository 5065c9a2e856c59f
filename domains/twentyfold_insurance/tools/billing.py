"""The billing account: premium, fees, payments, refunds and due dates."""

from datetime import date
from decimal import Decimal

from twentyfold import Context, Money, Refusal, View
from twentyfold_insurance import queries
from twentyfold_insurance.domain import domain
from twentyfold_insurance.models import (
    Customer,
    Extension,
    Fee,
    FeeStatus,
    Instalment,
    InstalmentStatus,
    MethodKind,
    Payment,
    PaymentMethod,
    PaymentStatus,
    Policy,
    PremiumEntry,
    Refund,
)
from twentyfold_insurance.rules import ZERO
from twentyfold_insurance.terms import (
    Direction,
    FeeKind,
)
from twentyfold_insurance.tools.policies import Rerated, rerate


class MethodView(View):
    id: str
    kind: MethodKind
    label: str
    closed: bool


class EntryView(View):
    direction: Direction
    amount: Decimal
    effective_date: date


class InstalmentView(View):
    id: str
    due_on: date
    amount: Decimal
    status: InstalmentStatus


class FeeView(View):
    id: str
    kind: FeeKind
    amount: Decimal
    charged_on: date
    status: FeeStatus
    waived_on: date | None


class PaymentView(View):
    id: str
    method_id: str
    amount: Decimal
    paid_on: date
    status: PaymentStatus
    instalment_ids: list[str]


class RefundView(View):
    id: str
    method_id: str | None
    amount: Decimal
    refunded_on: date


class ExtensionView(View):
    granted_on: date
    moved_from: date
    moved_to: date


class AccountView(View):
    balance: Decimal
    premium: list[EntryView]
    instalments: list[InstalmentView]
    fees: list[FeeView]
    payments: list[PaymentView]
    refunds: list[RefundView]
    extensions: list[ExtensionView]


def _positive(amount: Decimal) -> None:
    if amount <= 0:
        raise Refusal("The amount must be more than zero.")


def _usable(ctx: Context, method_id: str) -> PaymentMethod:
    method = ctx.require(PaymentMethod, method_id)
    if method.closed:
        raise Refusal(f"{method.label} is closed.")
    return method


@domain.tool(read_only=True)
def get_account(ctx: Context, policy_id: str) -> AccountView:
    """Get a policy's billing account. `balance` is all that is left to pay this term; below zero, we owe it."""
    key = ctx.require(Policy, policy_id).id
    return AccountView.model_validate(
        {
            "balance": queries.balance(ctx, key),
            "premium": ctx.all(PremiumEntry, PremiumEntry.policy_id == key, order_by=PremiumEntry.effective_date),
            "instalments": ctx.all(Instalment, Instalment.policy_id == key, order_by=Instalment.due_on),
            "fees": ctx.all(Fee, Fee.policy_id == key, order_by=Fee.charged_on),
            "payments": ctx.all(Payment, Payment.policy_id == key, order_by=Payment.paid_on),
            "refunds": ctx.all(Refund, Refund.policy_id == key, order_by=Refund.refunded_on),
            "extensions": ctx.all(Extension, Extension.policy_id == key, order_by=Extension.granted_on),
        }
    )


@domain.tool(read_only=True)
def list_payment_methods(ctx: Context, customer_id: str) -> list[MethodView]:
    """List a customer's stored cards and bank accounts."""
    customer = ctx.require(Customer, customer_id)
    rows = ctx.all(PaymentMethod, PaymentMethod.customer_id == customer.id, order_by=PaymentMethod.id)
    return [MethodView.model_validate(row) for row in rows]


@domain.tool
def post_premium(ctx: Context, policy_id: str, direction: Direction, amount: Money, effective_date: date) -> EntryView:
    """Post a premium charge or credit to the account, for good. Moves no money and changes no instalment."""
    policy = ctx.require(Policy, policy_id)
    _positive(amount)
    queries.require_in_term(policy, effective_date)
    entry = PremiumEntry(
        id=ctx.new_id(PremiumEntry),
        policy_id=policy.id,
        direction=direction,
        amount=amount,
        effective_date=effective_date,
    )
    ctx.add(entry)
    return EntryView.model_validate(entry)


@domain.tool
def post_fee(ctx: Context, policy_id: str, kind: FeeKind, amount: Money) -> FeeView:
    """Post a fee to the account. Moves no money."""
    policy = ctx.require(Policy, policy_id)
    _positive(amount)
    fee = Fee(
        id=ctx.new_id(Fee), policy_id=policy.id, kind=kind, amount=amount, charged_on=ctx.today, status=FeeStatus.OPEN
    )
    ctx.add(fee)
    return FeeView.model_validate(fee)


@domain.tool
def waive_fee(ctx: Context, fee_id: str) -> FeeView:
    """Waive an open fee."""
    fee = ctx.require(Fee, fee_id)
    if fee.status is not FeeStatus.OPEN:
        raise Refusal(f"Fee {fee.id} is {fee.status}; only an open fee can be waived.")
    fee.status, fee.waived_on = FeeStatus.WAIVED, ctx.today
    return FeeView.model_validate(fee)


@domain.tool
def take_payment(
    ctx: Context, policy_id: str, method_id: str, amount: Money, instalment_ids: list[str], fee_ids: list[str]
) -> PaymentView:
    """Charge a stored method, for good, and mark the named instalments and fees paid. Either list may be empty."""
    policy, method = ctx.require(Policy, policy_id), _usable(ctx, method_id)
    _positive(amount)
    instalments = [ctx.require(Instalment, key) for key in sorted(set(instalment_ids))]
    fees = [ctx.require(Fee, key) for key in sorted(set(fee_ids))]
    items: list[Instalment | Fee] = [*instalments, *fees]
    for item in items:
        if item.policy_id != policy.id or item.status.value != "open":
            raise Refusal(f"{item.id} is not open on {policy.id}.")
    owed = queries.balance(ctx, policy.id)
    if amount > owed:
        raise Refusal(f"The account's balance is only {owed}. Post any charge before collecting it.")
    # Credits can leave the whole balance below the sum of the instalments that it settles.
    if amount < min(owed, sum((item.amount for item in items), ZERO)):
        raise Refusal("The amount does not cover the instalments and fees named.")
    if method.declines:
        raise Refusal(f"The bank declined {method.label}. Nothing was charged.")
    for instalment in instalments:
        instalment.status = InstalmentStatus.PAID
    for fee in fees:
        fee.status = FeeStatus.PAID
    payment = Payment(
        id=ctx.new_id(Payment),
        policy_id=policy.id,
        method_id=method.id,
        amount=amount,
        paid_on=ctx.today,
        status=PaymentStatus.SETTLED,
        instalment_ids=[instalment.id for instalment in instalments],
    )
    ctx.add(payment)
    return PaymentView.model_validate(payment)


@domain.tool
def issue_refund(ctx: Context, policy_id: str, amount: Money, method_id: str | None = None) -> RefundView:
    """Refund money from the account, for good: to a stored method, or by cheque if `method_id` is left out."""
    policy = ctx.require(Policy, policy_id)
    _positive(amount)
    method = None if method_id is None else _usable(ctx, method_id)
    paid = queries.net_paid(ctx, policy.id)
    if amount > paid:
        raise Refusal(f"Only {paid} has been paid on {policy.id} and not refunded.")
    refund = Refund(
        id=ctx.new_id(Refund),
        policy_id=policy.id,
        method_id=method.id if method else None,
        amount=amount,
        refunded_on=ctx.today,
    )
    ctx.add(refund)
    return RefundView.model_validate(refund)


@domain.tool
def extend_instalment(ctx: Context, instalment_id: str, new_due_date: date) -> InstalmentView:
    """Move an open instalment's due date later, and record the extension for good."""
    instalment = ctx.require(Instalment, instalment_id)
    policy = queries.changeable(ctx, instalment.policy_id, new_due_date)
    if instalment.status is not InstalmentStatus.OPEN:
        raise Refusal(f"Instalment {instalment.id} is {instalment.status}; only an open one can be extended.")
    if new_due_date <= instalment.due_on:
        raise Refusal(f"The new date must be after the current one, {instalment.due_on}.")
    ctx.add(
        Extension(
            id=ctx.new_id(Extension),
            policy_id=policy.id,
            granted_on=ctx.today,
            moved_from=instalment.due_on,
            moved_to=new_due_date,
        )
    )
    instalment.due_on = new_due_date
    return InstalmentView.model_validate(instalment)


@domain.tool
def set_autopay(ctx: Context, policy_id: str, method_id: str | None = None) -> Rerated:
    """Draw instalments from a stored method, or stop autopay if `method_id` is left out. Re-rates; bills nothing."""
    policy = queries.changeable(ctx, policy_id, ctx.today)
    policy.autopay_method_id = None if method_id is None else _usable(ctx, method_id).id
    return rerate(ctx, policy, policy.id)
