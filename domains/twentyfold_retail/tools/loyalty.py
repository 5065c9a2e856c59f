"""Plus memberships and points."""

from datetime import date
from decimal import Decimal
from typing import Annotated

from pydantic import Field

from twentyfold import Context, Refusal, View
from twentyfold_retail.domain import domain
from twentyfold_retail.models import Customer, Membership, Order, Payment, PointsEntry, PointsKind
from twentyfold_retail.queries import points_balance
from twentyfold_retail.rules import BLOCK_VALUE, POINTS_BLOCK
from twentyfold_retail.tools.payments import PaymentView, credit, payment_view

MAX_POINTS = 100_000


class MembershipView(View):
    id: str
    began_on: date
    ends_on: date
    auto_renew: bool
    cancelled: bool
    payments: list[PaymentView] = []


class EntryView(View):
    made_on: date
    kind: PointsKind
    points: int
    order_id: str | None


class LoyaltyView(View):
    plus_terms: list[MembershipView]
    points_balance: int
    points_history: list[EntryView]


class BalanceView(View):
    points_balance: int


class RedemptionView(BalanceView):
    store_credit: Decimal


def _post(ctx: Context, customer_id: str, order_id: str | None, kind: PointsKind, points: int) -> int:
    """Add to today's entry of this kind, so that one call for the sum and one for each item come to the same."""
    before = points_balance(ctx, customer_id)
    if before + points < 0:
        raise Refusal(f"The balance is only {before} points.")
    key = {"customer_id": customer_id, "order_id": order_id, "kind": kind, "made_on": ctx.today}
    today = ctx.all(PointsEntry, *(getattr(PointsEntry, name) == value for name, value in key.items()))
    if not today:
        ctx.add(PointsEntry(id=ctx.new_id(PointsEntry), points=points, **key))
    elif today[0].points + points:
        today[0].points += points
    else:
        ctx.db.delete(today[0])
    return before + points


def _require_running(ctx: Context, membership_id: str) -> Membership:
    membership = ctx.require(Membership, membership_id)
    if membership.cancelled or membership.ends_on < ctx.today:
        raise Refusal(f"Membership {membership.id} is no longer running.")
    return membership


@domain.tool(read_only=True)
def get_loyalty(ctx: Context, customer_id: str) -> LoyaltyView:
    """A customer's Plus terms (first and last day included) with their payments, and their points."""
    customer = ctx.require(Customer, customer_id)
    terms = []
    for membership in ctx.all(Membership, Membership.customer_id == customer.id, order_by=Membership.began_on):
        view = MembershipView.model_validate(membership)
        view.payments = [payment_view(ctx, paid) for paid in ctx.all(Payment, Payment.membership_id == membership.id)]
        terms.append(view)
    entries = ctx.all(PointsEntry, PointsEntry.customer_id == customer.id, order_by=PointsEntry.made_on)
    return LoyaltyView(
        plus_terms=terms,
        points_balance=sum(entry.points for entry in entries),
        points_history=[EntryView.model_validate(entry) for entry in entries],
    )


@domain.tool
def adjust_points(
    ctx: Context, order_id: str, points: Annotated[int, Field(ge=-MAX_POINTS, le=MAX_POINTS)]
) -> BalanceView:
    """Add points to the account that placed an order, or take them back with a negative number."""
    order = ctx.require(Order, order_id)
    if not points:
        raise Refusal("Give a number of points other than zero.")
    return BalanceView(points_balance=_post(ctx, order.customer_id, order.id, PointsKind.ADJUSTED, points))


@domain.tool
def redeem_points(ctx: Context, customer_id: str, points: Annotated[int, Field(gt=0, le=MAX_POINTS)]) -> RedemptionView:
    """Turn points into store credit. Issues the credit itself. Cannot be undone."""
    customer = ctx.require(Customer, customer_id)
    blocks, odd = divmod(points, POINTS_BLOCK)
    if odd:
        raise Refusal(f"Points are redeemed in blocks of {POINTS_BLOCK}.")
    left = _post(ctx, customer.id, None, PointsKind.REDEEMED, -points)
    credit(ctx, customer.id, None, blocks * BLOCK_VALUE)
    return RedemptionView(points_balance=left, store_credit=blocks * BLOCK_VALUE)


@domain.tool
def set_auto_renewal(ctx: Context, membership_id: str, renew: bool) -> MembershipView:
    """Say whether a running Plus term renews when it ends."""
    membership = _require_running(ctx, membership_id)
    membership.auto_renew = renew
    return MembershipView.model_validate(membership)


@domain.tool
def cancel_membership(ctx: Context, membership_id: str) -> MembershipView:
    """End a Plus term today and stop its renewal. Cannot be undone. Does not refund."""
    membership = _require_running(ctx, membership_id)
    membership.cancelled, membership.auto_renew, membership.ends_on = True, False, ctx.today
    return MembershipView.model_validate(membership)
