"""Paying claims, correcting drivers and fees, and long lists in pages."""

from datetime import date
from decimal import Decimal
from typing import Any

from twentyfold import Context, Deed, Money, Refusal, View
from twentyfold_hard.frame import PageNumber, page_of
from twentyfold_hard.insurance.domain import domain
from twentyfold_hard.insurance.models import ClaimPayment, Invoice, InvoiceStatus, Payee
from twentyfold_insurance import queries
from twentyfold_insurance.models import Claim, Driver, Fee, FeeStatus, Policy
from twentyfold_insurance.terms import Discount, Role, Tier
from twentyfold_insurance.tools import billing, documents, policies

domain.claims(
    Deed(
        tools="pay_invoice, pay_claim", verbs="reimburse, repay, refund", makes="payment, reimbursement, cheque, check"
    ),
    Deed(tools="reject_invoice", ends="invoice, bill"),
    Deed(tools="reverse_fee", verbs="credit, cancel", ends="fee, late fee, returned payment fee"),
    Deed(tools="set_driver_tier", verbs="backdate", changes="tier, driver"),
    Deed(tools="remove_discount", ends="discount"),
)


class InvoiceView(View):
    id: str
    vendor: str
    dated: date
    text: str
    total: Decimal
    status: InvoiceStatus


class ClaimPaymentView(View):
    id: str
    invoice_id: str | None
    payee: Payee
    amount: Decimal
    paid_on: date


class ClaimFile(View):
    invoices: list[InvoiceView]
    payments: list[ClaimPaymentView]


@domain.tool(read_only=True)
def list_uploads(ctx: Context, policy_id: str, page: PageNumber = 1) -> dict[str, Any]:
    """List the forms, letters, appraisals and receipts uploaded for a policy, oldest first, with what each says."""
    return page_of(documents.list_uploads(ctx, policy_id), page, 8)


@domain.tool(read_only=True)
def get_policy_history(ctx: Context, policy_id: str, page: PageNumber = 1) -> dict[str, Any]:
    """List the changes made to a policy before today, oldest first, with the endorsement forms that were bought."""
    return page_of(policies.get_policy_history(ctx, policy_id), page, 10)


@domain.tool(read_only=True)
def get_claim_file(ctx: Context, claim_id: str) -> ClaimFile:
    """Get the invoices that were sent in under a claim, and all that has been paid on it."""
    key = ctx.require(Claim, claim_id).id
    invoices = ctx.all(Invoice, Invoice.claim_id == key, order_by=Invoice.dated)
    payments = ctx.all(ClaimPayment, ClaimPayment.claim_id == key, order_by=ClaimPayment.paid_on)
    return ClaimFile.model_validate({"invoices": invoices, "payments": payments})


def _open_invoice(ctx: Context, invoice_id: str) -> Invoice:
    invoice = ctx.require(Invoice, invoice_id)
    if invoice.status is not InvoiceStatus.OPEN:
        raise Refusal(f"Invoice {invoice.id} is already {invoice.status}.")
    return invoice


def _pay(ctx: Context, claim_id: str, invoice_id: str | None, payee: Payee, amount: Decimal) -> ClaimPaymentView:
    if amount <= 0:
        raise Refusal("The amount must be more than zero.")
    payment = ClaimPayment(claim_id=claim_id, invoice_id=invoice_id, payee=payee, amount=amount, paid_on=ctx.today)
    return ClaimPaymentView.model_validate(ctx.add(payment))


@domain.tool
def pay_invoice(ctx: Context, invoice_id: str, payee: Payee, amount: Money) -> ClaimPaymentView:
    """Pay what we owe on an open invoice and close it, for good. Checks no rates or coverage."""
    invoice = _open_invoice(ctx, invoice_id)
    invoice.status = InvoiceStatus.PAID
    return _pay(ctx, invoice.claim_id, invoice.id, payee, amount)


@domain.tool
def reject_invoice(ctx: Context, invoice_id: str) -> InvoiceView:
    """Close an open invoice on which we owe nothing, for good."""
    invoice = _open_invoice(ctx, invoice_id)
    invoice.status = InvoiceStatus.REJECTED
    return InvoiceView.model_validate(invoice)


@domain.tool
def pay_claim(ctx: Context, claim_id: str, payee: Payee, amount: Money) -> ClaimPaymentView:
    """Pay on a claim with no invoice, for good. The lender is the one with a lien on its vehicle. Checks nothing."""
    return _pay(ctx, ctx.require(Claim, claim_id).id, None, payee, amount)


@domain.tool
def reverse_fee(ctx: Context, fee_id: str) -> billing.FeeView:
    """Take back a fee that was paid, for good, and show it as waived. Moves no money."""
    fee = ctx.require(Fee, fee_id)
    if fee.status is not FeeStatus.PAID:
        raise Refusal(f"Fee {fee.id} is {fee.status}; only a paid fee can be reversed.")
    fee.status, fee.waived_on = FeeStatus.WAIVED, ctx.today
    return billing.FeeView.model_validate(fee)


def _rated_driver(ctx: Context, driver_id: str, day: date) -> tuple[Driver, Policy]:
    driver = ctx.require(Driver, driver_id)
    if driver.role in (Role.REMOVED, Role.EXCLUDED):
        raise Refusal(f"{driver.name} is {driver.role}, and so is not rated.")
    policy = queries.changeable(ctx, driver.policy_id, day)
    driver.changed_on = day
    return driver, policy


@domain.tool
def set_driver_tier(ctx: Context, driver_id: str, tier: Tier, effective_date: date) -> policies.Rerated:
    """Put a driver in another tier. Checks no record, and leaves their discounts. Re-rates; bills nothing."""
    driver, policy = _rated_driver(ctx, driver_id, effective_date)
    if driver.tier is tier:
        raise Refusal(f"{driver.name} is already in the {tier} tier.")
    driver.tier = tier
    return policies.rerate(ctx, policy, driver.id)


@domain.tool
def remove_discount(ctx: Context, driver_id: str, discount: Discount, effective_date: date) -> policies.Rerated:
    """Take a discount from a driver. Re-rates; bills nothing."""
    driver, policy = _rated_driver(ctx, driver_id, effective_date)
    if discount not in driver.discounts:
        raise Refusal(f"{driver.name} does not have the {discount} discount.")
    driver.discounts = [one for one in driver.discounts if one != discount]
    return policies.rerate(ctx, policy, driver.id)
