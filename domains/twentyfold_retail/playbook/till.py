"""Section 2 of the policy: what each order owes and is owed, settled once, and the points that go with it."""

from collections import defaultdict
from decimal import Decimal

from twentyfold_retail import rules
from twentyfold_retail.builders.purchase import Item, Purchase
from twentyfold_retail.models import Promotion, PromotionKind, VisitStatus
from twentyfold_retail.playbook.plan import PlanningDesk
from twentyfold_systems import spoken


class Till:
    """Adds up the money and points that a conversation moves on each order, and plans them as net amounts."""

    def __init__(self, desk: PlanningDesk) -> None:
        self._desk = desk
        self._terms: dict[Purchase, list[tuple[Decimal, str]]] = defaultdict(list)
        self._credits: dict[Purchase, Decimal] = defaultdict(Decimal)
        self._points: dict[Purchase, int] = defaultdict(int)
        self._shrunk: list[Purchase] = []
        self.prices: dict[Item, Decimal] = {}
        """The new price of each item that is swapped."""
        self.points_moved = 0

    def add(self, purchase: Purchase, amount: Decimal, what: str, *, once: bool = False) -> None:
        """Money that is due to the customer or, if negative, from them."""
        if amount and not (once and (amount, what) in self._terms[purchase]):
            self._terms[purchase].append((amount, what))

    def credit(self, purchase: Purchase, amount: Decimal) -> None:
        """Add store credit that is due on an order."""
        self._credits[purchase] += amount

    def refund_item(self, item: Item, *, claw_back: bool = False) -> None:
        """What was paid for an item, with its plan, installation and points (R2.6, R2.7)."""
        desk, purchase = self._desk, item.purchase
        item.gone, item.our_fault = True, not claw_back
        self.add(purchase, item.line.paid, f"paid for the {item.word}")
        self.add(purchase, -item.adjusted, "already paid back on it")
        if item.clawed_back:
            self.add(purchase, item.line.discount, "of its discount that an earlier refund deducted")
        if item.plan:
            desk.plan_write("cancel_plan", "cancel its protection plan", plan_id=item.plan.id)
            self.add(purchase, item.plan.price, "for its plan")
        if item.visit and item.visit.status is VisitStatus.BOOKED:
            desk.plan_write("cancel_visit", "cancel its installation", visit_id=item.visit.id)
            self.add(purchase, item.visit.price, "for its installation")
        if item.adjusted or item.plan or item.visit:
            desk.s.tag("hidden-catch")
            desk.s.cite("R2.7")
        if purchase.order.customer_id == desk.me.id:
            self._points[purchase] += item.line.points
        if claw_back and purchase not in self._shrunk:
            self._shrunk.append(purchase)

    def take_points(self) -> None:
        """Plan to take back the points earned on refunded items, as far as the balance goes (R2.6)."""
        desk = self._desk
        for purchase, earned in self._points.items():
            taken = min(earned, desk.me.points + self.points_moved)
            desk.s.computed(-taken, f"the {earned} points on the refunded lines, up to the balance")
            desk.plan_write("adjust_points", f"take back {taken} points", order_id=purchase.order.id, points=-taken)
            desk.s.cite("R2.6")
            self.points_moved -= taken
        self._points.clear()

    def settle(self) -> None:
        """Plan each order's one net refund or charge, with its points and store credit."""
        for purchase in self._shrunk:
            self._claw_back(purchase)
        self.take_points()
        for purchase, terms in self._terms.items():
            total = sum((amount for amount, _ in terms), rules.ZERO)
            how = " ".join(f"{'+' if amount > 0 else '-'} {abs(amount)} {what}" for amount, what in terms)
            self._desk.s.computed(abs(total), how.removeprefix("+ "))
            if len(terms) > 1:
                self._desk.s.tag("computed")
            if purchase.order.customer_id != self._desk.me.id:
                self.credit(purchase, total)
            elif total > 0:
                self._refund(purchase, total)
            elif total < 0:
                self._charge(purchase, -total)
        for purchase, amount in self._credits.items():
            self._desk.s.computed(amount, "all the store credit that is due on the order")
            account = {"customer_id": self._desk.me.id, "order_id": purchase.order.id}
            self._desk.plan_write("issue_store_credit", "issue store credit", amount=amount, **account)
            self._desk.say("You have {} in new store credit.", amount)

    def _claw_back(self, purchase: Purchase) -> None:
        s = self._desk.s
        if purchase.order.promotion_id is None:
            return
        promotion = s.require(Promotion, purchase.order.promotion_id)
        kept = [
            (
                self.prices.get(item, item.line.price),
                rules.ZERO if item.gone or item.clawed_back else item.line.discount,
            )
            for item in purchase.items
            if item.our_fault or not item.gone
        ]
        lost = rules.ZERO
        if promotion.minimum is not None:
            lost = rules.threshold_claw_back(promotion.minimum, kept)
        elif promotion.kind is PromotionKind.BUNDLE and any(
            item.gone and item.line.discount for item in purchase.items
        ):
            lost = sum((discount for _, discount in kept), rules.ZERO)
        self.add(purchase, -lost, "of discount on what is kept")
        s.cite("R3.6")
        if lost:
            s.tag("hidden-catch")

    def _refund(self, purchase: Purchase, amount: Decimal) -> None:
        desk = self._desk
        to_gift_card, to_card = rules.split_refund(amount, purchase.gift_card_left)
        desk.s.cite("R2.2")
        if purchase.gift_payment and to_gift_card:
            desk.computed(to_gift_card, f"the gift card's share of {amount}, up to the {purchase.gift_card_left} left")
            what = f"refund {spoken(to_gift_card)} to your gift card"
            desk.plan_write("issue_refund", what, payment_id=purchase.gift_payment.id, amount=to_gift_card)
            desk.say("{} is back on your gift card.", to_gift_card)
            desk.s.tag("hidden-catch")
        if not to_card:
            return
        assert purchase.card_payment
        if to_gift_card:
            desk.computed(to_card, f"{amount} - {to_gift_card} to the gift card")
        refund = {"payment_id": purchase.card_payment.id, "amount": to_card}
        if purchase.card.closed:
            desk.plan_refused("issue_refund", **refund)
            desk.say(f"Your {purchase.card.name} is closed and cannot take a refund.")
            desk.s.cite("R2.3")
            self.credit(purchase, to_card)
        else:
            desk.plan_write("issue_refund", f"refund {spoken(to_card)} to your {purchase.card.name}", **refund)
            desk.say(f"I have refunded {{}} to your {purchase.card.name}.", to_card)

    def _charge(self, purchase: Purchase, amount: Decimal) -> None:
        desk, card = self._desk, self._desk.me.card
        desk.ask("payment")
        desk.look("get_customer", customer_id=desk.me.id)
        if card.closed:
            desk.plan_refused("charge_card", order_id=purchase.order.id, card_id=card.id, amount=amount)
            card = desk.me.cards[-1]
        desk.plan_write(
            "charge_card", f"charge {spoken(amount)}", order_id=purchase.order.id, card_id=card.id, amount=amount
        )
        desk.say(f"I have charged {{}} to your {card.name}.", amount)
        desk.s.cite("R2.4")
