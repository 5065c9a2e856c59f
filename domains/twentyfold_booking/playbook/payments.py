"""Moving money, vouchers and points as the policy directs."""

from decimal import Decimal

from twentyfold_booking import rules
from twentyfold_booking.models import (
    Booking,
    Card,
    Charge,
    ClaimKind,
    PointsKind,
    Traveller,
    Voucher,
    VoucherKind,
    VoucherUse,
)
from twentyfold_booking.playbook.conversation import ConversationDesk
from twentyfold_booking.queries import points_balance, refundable, voucher_balance


class PaymentDesk(ConversationDesk):
    """Adds the steps that take and return money, vouchers and points."""

    def settle(self, booking: Booking, due: Decimal, how: str, card: Card | None = None) -> None:
        """Collect what the traveller owes on a booking; below zero, give it back."""
        if due > 0:
            self.collect(booking, self.computed(due, how), card)
        elif due < 0:
            self.give_back(booking, self.computed(-due, how))

    def collect(
        self, booking: Booking, due: Decimal, card: Card | None = None, *, vouchers: bool = False, points: bool = False
    ) -> None:
        """Take payment: vouchers, then as many points as are allowed, then the card (P1)."""
        s, owner = self.s, booking.traveller_id
        s.cite("P1")
        if vouchers:
            due = self._spend_vouchers(booking, due)
        if points:
            redeemed = self.computed(
                rules.max_points(booking.total, points_balance(s, owner)),
                "the most thousands of points within both the balance and half of the total",
            )
            self.write("redeem_points", stay_id=booking.id, points=redeemed)
            self.tell("I have redeemed {} points.", redeemed)
            due = self.computed(due - redeemed // rules.POINTS_PER_DOLLAR, f"{due} less $1 for each 100 points")
            s.cite("P3")
        if not due:
            return
        card = card or self._usual_card(booking)
        if card.closed:
            self.refused("charge_card", booking_id=booking.id, card_id=card.id, amount=due)
            s.ask("payment")
            (card,) = s.all(Card, Card.traveller_id == owner, ~Card.closed, ~Card.company_card)
        self.write("charge_card", booking_id=booking.id, card_id=card.id, amount=due)
        self.tell("I have charged {}.", due)

    def _usual_card(self, booking: Booking) -> Card:
        if paid := self.s.first(Charge, Charge.booking_id == booking.id):
            return self.s.require(Card, paid.card_id)
        return self.s.all(Card, Card.traveller_id == booking.traveller_id, Card.is_default)[0]

    def _spend_vouchers(self, booking: Booking, due: Decimal) -> Decimal:
        s = self.s
        self.article("KB-160")
        valid = (Voucher.traveller_id == booking.traveller_id, Voucher.expires_on >= s.today)
        for voucher in s.all(Voucher, *valid, order_by=Voucher.expires_on):
            if part := min(due, voucher_balance(s, voucher)):
                self.write("spend_voucher", booking_id=booking.id, voucher_id=voucher.id, amount=part)
                due = self.computed(due - part, f"{due} less {part} from a voucher")
        return due

    def give_back(self, booking: Booking, due: Decimal) -> None:
        """Pay back: to the card charges, latest first, then as one voucher, then as points (P2)."""
        s = self.s
        charges = s.all(Charge, Charge.booking_id == booking.id, order_by=Charge.made_at)[::-1]
        by_voucher = sum((use.amount for use in s.all(VoucherUse, VoucherUse.booking_id == booking.id)), rules.ZERO)
        split = rules.split_refund(due, charges=[refundable(s, charge) for charge in charges], vouchers=by_voucher)
        s.cite("P2")
        credit = split.voucher
        for charge, part in zip(charges, split.charges, strict=True):
            if part and part != due:
                self.computed(part, f"as much of {due} as is still owed and is left of {charge.id}")
            if part and s.require(Card, charge.card_id).closed:
                self.refused("refund_charge", charge_id=charge.id, amount=part)
                credit += part
            elif part:
                self.refund(charge, part)
        if credit:
            how = f"the part of {due} that neither goes back to an open card nor was paid in points"
            self.voucher(booking, VoucherKind.CREDIT, self.computed(credit, how))
        if split.points:
            how = f"100 points for each dollar of {due} that is left after the card and the voucher"
            self.credit(booking, PointsKind.RETURNED, self.computed(split.points, how))

    def refund(self, charge: Charge, amount: Decimal) -> None:
        """Refund part or all of a card charge, and tell the caller."""
        self.write("refund_charge", charge_id=charge.id, amount=amount)
        self.tell("I have refunded {} to the card.", amount)

    def voucher(self, booking: Booking, kind: VoucherKind, amount: Decimal) -> None:
        """Issue a voucher, and tell the caller."""
        self.write("issue_voucher", booking_id=booking.id, kind=kind, amount=amount)
        self.tell("I have issued a voucher for {}.", amount)

    def credit(self, booking: Booking, kind: PointsKind, points: int) -> None:
        """Credit points, and tell the caller."""
        self.write("credit_points", booking_id=booking.id, kind=kind, points=points)
        self.tell("I have credited {} points.", points)

    def claim(self, booking: Booking, kind: ClaimKind, amount: Decimal) -> None:
        """File a claim against the booking's hotel or airline."""
        self.write("file_partner_claim", booking_id=booking.id, kind=kind, amount=amount)

    def traveller_of(self, booking: Booking) -> Traveller:
        return self.s.require(Traveller, booking.traveller_id)
