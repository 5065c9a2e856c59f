"""The caller: what they know, and the ways in which they make themselves hard to find."""

from collections.abc import Mapping, Sequence
from typing import Literal, TypeAlias

from twentyfold import Story
from twentyfold_retail.builders.purchase import DAYS_PROMISED, Item, Purchase
from twentyfold_retail.builders.shopper import Shopper
from twentyfold_retail.models import Order, ReturnMethod, ShippingMethod
from twentyfold_retail.playbook.plan import PlanningDesk
from twentyfold_systems import by_topic, identity_details

Snag: TypeAlias = Literal["old email", "namesake", "wrong number"]

# No scenario is about these, so an old order of one is never what a caller means.
BYSTANDERS = ["toaster/2 slice", "toaster/4 slice", "keyboard/grey", "keyboard/white", "hand vacuum"]
WAYS_BACK = {
    ReturnMethod.MAIL: "By mail, please.",
    ReturnMethod.STORE: "I'll drop it at one of your stores.",
    ReturnMethod.PICKUP: "You'll have to collect it.",
}


def regular(s: Story, *, network: str = "Visa") -> Shopper:
    """A customer of some years, with an old order that has nothing to do with today."""
    me = Shopper(s, network=network)
    me.received(s.rng.randint(620, 690), s.rng.choice(BYSTANDERS))
    return me


def add_other_orders(me: Shopper, about: Sequence[Purchase]) -> None:
    """Three more orders that have nothing to do with today, so that the one meant may be anywhere in the list."""
    rng, age = me.world.rng, min((me.world.today - purchase.order.placed_on).days for purchase in about)
    newer = rng.choice([0, 1, 1, 1, 2, 2, 2, 3, 3, 3]) if age else 0
    shipping = DAYS_PROMISED[ShippingMethod.STANDARD]
    for at, name in enumerate(rng.sample(BYSTANDERS[:4], 3)):
        days_ago = rng.randrange(age) if at < newer else age + rng.randint(30, 200)
        if days_ago < shipping:
            me.buy(days_ago, name)
        else:
            me.received(days_ago - shipping, name)


def unwanted(method: ReturnMethod, *, opened: bool = False) -> dict[str, str]:
    """What someone who has changed their mind says when asked."""
    return {
        "reason": "Nothing is wrong with it, I've just changed my mind.",
        "condition": "I opened it and tried it out." if opened else "Never opened, still sealed.",
        "return_method": WAYS_BACK[method],
    }


class Caller:
    """Describes the simulated user to the story, and finds and verifies their account."""

    def __init__(
        self,
        desk: PlanningDesk,
        about: Sequence[Purchase],
        opening: str,
        facts: Mapping[str, str],
        snag: Snag | None,
        twin: tuple[Item, Item] | None,
    ) -> None:
        s, me = desk.s, desk.me
        self._desk, self.s, self.me, self._snag, self._twin = desk, s, me, snag, twin
        self._email = me.customer.email
        if snag in ("old email", "namesake"):
            self._email = f"{me.name.split()[0].lower()}.at.work@example.com"
        if snag == "namesake":
            self._namesake = Shopper(s, name=me.name)
            self._namesake.received(12, *(f"{item.word}/{item.product.variant}" for item in about[0].items))
        self._numbers = [purchase.order.id for purchase in about]
        if snag == "wrong number":
            self._numbers[0] = self._misread(self._numbers[0])
        self._again = f"As I said: {opening}"
        self._facts = self._defaults() | by_topic(facts)
        if "confirm" in self._facts:
            # Only for a choice that the outcome turns on, since an agent may put it as a request for a go-ahead.
            self._facts["confirm"] += " Go ahead with that."
        s.user(me.id, opening=opening, facts=self._facts, withheld=[me.customer.phone])

    def _misread(self, number: str) -> str:
        misreadings = (f"{number[:-1]}{digit}" for digit in "8365")
        return next(wrong for wrong in misreadings if self.s.get(Order, wrong) is None)

    def _defaults(self) -> dict[str, str]:
        me, again = self.me.customer, self._again
        order = f"I have {' and '.join(self._numbers)} written down."
        if self._twin or not self._numbers:
            order = "I don't have an order number to hand."
        described = f" I mean the {self._twin[0]}." if self._twin else ""
        backup = f" If that fails, use my {self.me.cards[-1].name}." if self.me.card.closed else ""
        return {
            "identity": f"I'm {me.name}, {self._email}. Phone {me.phone}, ZIP {me.zip_code}.",
            **identity_details(name=me.name, email=self._email, phone=me.phone, postcode=me.zip_code),
            "order": order + described,
            "item": described.strip() or again,
            "reason": again,
            "payment": f"If there is anything to pay, use my {self.me.card.name}.{backup if self.me.cards[1:] else ''}",
            "address": "The address that's on the order.",
        }

    def corrected(self, say: str, replaces: str) -> dict[str, str]:
        """Their answers once they have changed the request by saying `say`, which `replaces` those on some topics.

        It also takes the place of any answer that only repeated the opening.
        """
        repeats = [topic for topic in ("item", "reason") if self._facts[topic] == self._again]
        latest = dict.fromkeys([*repeats, *replaces.split()], f"As I said: {say}")
        if "preference" in self._facts:
            latest.setdefault("preference", f"{say} {self._facts['preference']}")
        return self._earlier_choice_dropped() | latest

    def moved_on(self, about: Purchase, say: str, facts: Mapping[str, str]) -> dict[str, str]:
        """Their answers once they have raised a new request about another order."""
        again = dict.fromkeys(["item", "reason", "preference"], f"As I said: {say}")
        return again | {"order": f"That one is {about.order.id}."} | self._earlier_choice_dropped() | by_topic(facts)

    def _earlier_choice_dropped(self) -> dict[str, str]:
        return {"confirm": "Yes, go ahead."} if "confirm" in self._facts else {}

    def identify(self) -> None:
        """Find their account, working round any snag, and verify them."""
        s, me = self.s, self.me.customer
        if not s.call("find_customers", query=self._email):
            s.call("find_customers", query=me.name if self._snag == "namesake" else me.phone)
            s.tag("recovery")
        s.call("verify_identity", customer_id=me.id, phone=me.phone, zip_code=me.zip_code)
        s.pick(me, phone=me.phone, zip_code=me.zip_code)
        s.cite("R1.1")
        if self._snag == "namesake":
            self._desk.look_alike(me.id, self._namesake.id)
        if self._snag == "wrong number":
            self._desk.refused("get_order", order_id=self._numbers[0])
        if self._twin:
            right, wrong = self._twin
            self._desk.look_alike(right.line.id, wrong.line.id)
            if right.purchase is not wrong.purchase:
                self._desk.look_alike(right.purchase.order.id, wrong.purchase.order.id)
