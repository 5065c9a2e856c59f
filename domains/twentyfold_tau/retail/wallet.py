"""The payment methods of an order's owner, and the order's payment history."""

from typing import Literal

from twentyfold import Context
from twentyfold_tau.desk import Record, found, refusal
from twentyfold_tau.retail.models import Order, User


class Wallet:
    """One user's payment methods."""

    def __init__(self, ctx: Context, order: Order) -> None:
        self._order = order
        self._owner = found(ctx.get(User, order.user_id), "User")

    def method(self, method_id: str) -> Record:
        """The payment method with this id, or a refusal."""
        method: Record = found(self._owner.payment_methods.get(method_id), "Payment method")
        return method

    def is_gift_card(self, method_id: str) -> bool:
        return bool(self.method(method_id)["source"] == "gift_card")

    def require_cover(self, method_id: str, amount: float, what: str) -> None:
        """Refuse a gift card whose balance is below the amount."""
        if self.is_gift_card(method_id) and self.method(method_id)["balance"] < amount:
            raise refusal(f"Insufficient gift card balance to pay for {what}")

    def record(self, kind: Literal["payment", "refund"], amount: float, method_id: str) -> None:
        """Add to the history. A gift card's balance moves at once, and only that is rounded."""
        entry = {"transaction_type": kind, "amount": amount, "payment_method_id": method_id}
        self._order.payment_history = [*self._order.payment_history, entry]
        if self.is_gift_card(method_id):
            card = self.method(method_id)
            balance = round(card["balance"] + (amount if kind == "refund" else -amount), 2)
            self._owner.payment_methods = {**self._owner.payment_methods, method_id: {**card, "balance": balance}}
