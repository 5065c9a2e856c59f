"""One conversation as the policy directs: verify, look, work it out, confirm, act, tell."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime, time
from decimal import Decimal
from enum import StrEnum
from typing import ClassVar

from twentyfold import Story
from twentyfold_retail.builders.purchase import Item, Purchase, ago
from twentyfold_retail.builders.shopper import Shopper
from twentyfold_retail.playbook.caller import Caller, Snag, add_other_orders
from twentyfold_retail.playbook.plan import PlanningDesk
from twentyfold_retail.playbook.till import Till
from twentyfold_retail.terms import Reason
from twentyfold_systems import Verification


class RetailDesk(PlanningDesk):
    """Finishes the starting rows, verifies the caller, and reads their account and the orders the call is `about`.

    A key of `facts` may name several topics, with spaces between them.
    """

    case_summary = "Customer care request."
    closing_rules: ClassVar[Sequence[str]] = ("R1.5", "R1.6", "R1.7")
    uncounted_systems = PlanningDesk.uncounted_systems | {"stock"}

    def __init__(
        self,
        s: Story,
        me: Shopper,
        about: Sequence[Purchase],
        opening: str,
        facts: Mapping[str, str] | None = None,
        *,
        snag: Snag | None = None,
        look_alike: tuple[Item, Item] | None = None,
        other_orders: bool = True,
    ) -> None:
        """`look_alike` is the item meant and a similar one. The caller then describes it, with no order number.

        A fresh task gets `other_orders` unless the request is about the whole account, its points or its last order.
        """
        super().__init__(s, me)
        self._add_old_enquiry()
        if s.is_fresh and other_orders and about:
            add_other_orders(me, about)
        self.caller = Caller(self, about, opening, facts or {}, snag, look_alike)
        self.till = Till(self)
        self._declined: set[Reason] = set()
        self.ask("identity", "order")
        self.caller.identify()
        s.grade(Verification, person_id=me.id)
        self.open_case(me.id)
        self.look("list_cases", person_id=me.id)
        self.look("get_loyalty", customer_id=me.id)
        self.look("list_orders", customer_id=me.id)
        for purchase in about:
            self.read(purchase)

    def _add_old_enquiry(self) -> None:
        rng = self.s.rng
        day, amount = ago(self.s, rng.randint(560, 600)), Decimal(f"{rng.randint(3100, 3900)}.{rng.randint(11, 89)}")
        thing = rng.choice(["fitted wardrobes", "kitchen cabinets", "garden rooms"])
        summary, note = f"Asked whether we sell {thing}", f"We do not. Was quoted ${amount} elsewhere."
        self.add_unrelated_case(self.me.id, datetime.combine(day, time(14)), summary, note)

    # Finding out.

    def read(self, purchase: Purchase) -> None:
        """Read an order, and its payments if it is the caller's own."""
        self.look("get_order", order_id=purchase.order.id)
        if purchase.order.customer_id == self.me.id:
            self.look("list_payments", order_id=purchase.order.id)

    def article(self, *article_ids: str, query: str | None = None) -> None:
        """Read the articles. A `query` is always searched for, and must find them."""
        if query:
            found = {hit["id"] for hit in self.look("search_articles", query=query)}
            assert found.issuperset(article_ids), f"{query} misses one of {article_ids}"
        super().article(*article_ids, query=query)

    # Planning.

    def decline(self, reason: Reason, why: str, value: date | None = None) -> None:
        """Turn a request down: record the reason, and explain `why` in the last message."""
        self._declined.add(reason)
        self.say(why, value)
        self.s.tag("refusal")

    def hand_off(self, team: StrEnum, note: str) -> None:
        """Plan to pass the case to a specialist team (R1.8)."""
        name = team.replace("_", " ")
        self.plan_write("hand_off", f"pass this to our {name} team", case_id=self.case_id, team=team, note=note)
        self.say(f"Our {name} team will be in touch.")
        self.s.tag("refusal")
        self.s.cite("R1.8")

    # Turns in the conversation.

    def changes_mind(self, say: str, facts: Mapping[str, str] | None = None, *, corrects: str = "") -> None:
        """Ask for a go-ahead now, to which the caller answers `say`. That takes the place of what it `corrects`."""
        super().changes_mind(say, {**self.caller.corrected(say, corrects), **(facts or {})})
        self.s.ask("confirm", message="I have found your order. Shall I go ahead with what you asked?")

    def afterthought(self, about: Purchase, say: str, facts: Mapping[str, str]) -> None:
        """Wrap up, only for the caller to raise something else. Plan that next, and then `close`."""
        self.s.on_finish(say, self.caller.moved_on(about, say, facts))
        self.s.tag("twist")
        self.close()
        self._asked.clear()
        self.read(about)

    def close(self, *cited: str, declined: Sequence[StrEnum] = (), maybe: StrEnum | None = None) -> None:
        """Settle the money, carry out the plan once the caller agrees to it, and close the case."""
        self.till.settle()
        self._carry_out()
        super().close(*cited, declined=sorted({*self._declined, *self._with_maybe(declined, maybe)}))
        self.till = Till(self)
