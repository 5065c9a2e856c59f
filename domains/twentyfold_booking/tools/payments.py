"""Cards and vouchers."""

from datetime import date, datetime, timedelta
from decimal import Decimal

from twentyfold import Context, Refusal, View
from twentyfold_booking.domain import domain
from twentyfold_booking.models import (
    Card,
    CardHold,
    Charge,
    Chargeback,
    PointsEntry,
    Refund,
    Traveller,
    Voucher,
    VoucherKind,
    VoucherUse,
)
from twentyfold_booking.queries import find_booking, points_balance, refundable, voucher_balance
from twentyfold_booking.tools.guards import Amount
from twentyfold_booking.tools.loyalty import PointsView

VOUCHER_LIFE = timedelta(days=365)


class CardView(View):
    id: str
    brand: str
    last4: str
    company_card: bool
    is_default: bool
    closed: bool


class ChargeView(View):
    id: str
    card_id: str
    amount: Decimal
    made_at: datetime


class RefundView(View):
    id: str
    charge_id: str
    amount: Decimal
    made_at: datetime


class HoldView(View):
    id: str
    card_id: str
    amount: Decimal
    active: bool


class ChargebackView(View):
    charge_id: str
    opened_on: date
    status: str


class VoucherView(View):
    id: str
    booking_id: str
    kind: VoucherKind
    amount: Decimal
    expires_on: date


class VoucherBalance(View):
    id: str
    balance: Decimal
    expires_on: date


class UseView(View):
    voucher_id: str
    amount: Decimal


class Wallet(View):
    cards: list[CardView]
    vouchers: list[VoucherBalance]
    points_balance: int


class Payments(View):
    charges: list[ChargeView]
    refunds: list[RefundView]
    holds: list[HoldView]
    chargebacks: list[ChargebackView]
    paid_by_voucher: list[UseView]
    vouchers_issued: list[VoucherView]
    points: list[PointsView]


@domain.tool(read_only=True)
def get_wallet(ctx: Context, traveller_id: str) -> Wallet:
    """A traveller's cards, vouchers and points balance."""
    ctx.require(Traveller, traveller_id)
    vouchers = ctx.all(Voucher, Voucher.traveller_id == traveller_id, order_by=Voucher.id)
    return Wallet(
        cards=[
            CardView.model_validate(card) for card in ctx.all(Card, Card.traveller_id == traveller_id, order_by=Card.id)
        ],
        vouchers=[
            VoucherBalance(id=row.id, balance=voucher_balance(ctx, row), expires_on=row.expires_on) for row in vouchers
        ],
        points_balance=points_balance(ctx, traveller_id),
    )


@domain.tool(read_only=True)
def get_payments(ctx: Context, booking_id: str) -> Payments:
    """All money and points on one stay, ticket or group block: charges, refunds, holds, chargebacks and vouchers."""
    find_booking(ctx, booking_id)
    charges = ctx.all(Charge, Charge.booking_id == booking_id, order_by=Charge.made_at)
    ids = [charge.id for charge in charges]
    return Payments.model_validate(
        {
            "charges": charges,
            "refunds": ctx.all(Refund, Refund.charge_id.in_(ids), order_by=Refund.made_at),
            "holds": ctx.all(CardHold, CardHold.booking_id == booking_id),
            "chargebacks": ctx.all(Chargeback, Chargeback.charge_id.in_(ids)),
            "paid_by_voucher": ctx.all(VoucherUse, VoucherUse.booking_id == booking_id),
            "vouchers_issued": ctx.all(Voucher, Voucher.booking_id == booking_id),
            "points": ctx.all(PointsEntry, PointsEntry.booking_id == booking_id),
        }
    )


@domain.tool
def charge_card(ctx: Context, booking_id: str, card_id: str, amount: Amount) -> ChargeView:
    """Charge one of the traveller's cards for a booking. Cannot be undone."""
    booking, card = find_booking(ctx, booking_id), ctx.require(Card, card_id)
    if card.traveller_id != booking.traveller_id:
        raise Refusal(f"Card {card_id} is not in the wallet of {booking.traveller_id}, whose booking this is.")
    if card.closed:
        raise Refusal(f"The bank declined card {card_id}: it is closed. Ask which other card to use.")
    charge = Charge(id=ctx.new_id(Charge), booking_id=booking_id, card_id=card_id, amount=amount, made_at=ctx.now)
    return ChargeView.model_validate(ctx.add(charge))


@domain.tool
def refund_charge(ctx: Context, charge_id: str, amount: Amount) -> RefundView:
    """Send part or all of a charge back to its card. Cannot be undone."""
    charge = ctx.require(Charge, charge_id)
    if ctx.require(Card, charge.card_id).closed:
        raise Refusal(f"The bank returned the refund: card {charge.card_id} is closed. No money has moved.")
    if amount > (left := refundable(ctx, charge)):
        raise Refusal(f"Only ${left} of {charge_id} is left to refund.")
    return RefundView.model_validate(
        ctx.add(Refund(id=ctx.new_id(Refund), charge_id=charge_id, amount=amount, made_at=ctx.now))
    )


@domain.tool
def release_hold(ctx: Context, hold_id: str) -> HoldView:
    """Release an active hold on a card."""
    hold = ctx.require(CardHold, hold_id)
    if not hold.active:
        raise Refusal(f"Hold {hold_id} was released already.")
    hold.active = False
    return HoldView.model_validate(hold)


@domain.tool
def issue_voucher(ctx: Context, booking_id: str, kind: VoucherKind, amount: Amount) -> VoucherView:
    """Issue a voucher, valid for a year, to the traveller of the booking that gave rise to it. Cannot be undone."""
    voucher = Voucher(
        traveller_id=find_booking(ctx, booking_id).traveller_id,
        id=ctx.new_id(Voucher),
        booking_id=booking_id,
        kind=kind,
        amount=amount,
        expires_on=ctx.today + VOUCHER_LIFE,
    )
    return VoucherView.model_validate(ctx.add(voucher))


@domain.tool
def spend_voucher(ctx: Context, booking_id: str, voucher_id: str, amount: Amount) -> VoucherBalance:
    """Pay toward a booking from a voucher, and show what is left on it. Cannot be undone."""
    booking, voucher = find_booking(ctx, booking_id), ctx.require(Voucher, voucher_id)
    if voucher.traveller_id != booking.traveller_id:
        raise Refusal(f"Voucher {voucher_id} belongs to another traveller than {booking_id} does.")
    if voucher.expires_on < ctx.today:
        raise Refusal(f"Voucher {voucher_id} expired on {voucher.expires_on}.")
    if amount > (left := voucher_balance(ctx, voucher)):
        raise Refusal(f"Voucher {voucher_id} has only ${left} left.")
    ctx.add(VoucherUse(id=ctx.new_id(VoucherUse), voucher_id=voucher_id, booking_id=booking_id, amount=amount))
    return VoucherBalance(id=voucher_id, balance=left - amount, expires_on=voucher.expires_on)
