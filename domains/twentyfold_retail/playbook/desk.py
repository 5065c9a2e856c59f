"""One conversation by the book: verify, look, work it out, confirm, act, tell."""

from collections.abc import Mapping, Sequence
from datetime import date
from decimal import Decimal
from typing import Any

from twentyfold import Story
from twentyfold_retail.builders.purchase import Item, Purchase
from twentyfold_retail.builders.shopper import Shopper
from twentyfold_retail.domain import domain
from twentyfold_retail.playbook.caller import Caller, Snag
from twentyfold_retail.playbook.plan import Action, spoken
from twentyfold_retail.playbook.till import Till
from twentyfold_retail.terms import Reason, Team
from twentyfold_systems import Verification

# The business system that each tool writes to, where that is not `orders`.
SYSTEMS = {
    **dict.fromkeys(["issue_refund", "charge_card", "issue_store_credit"], "payments"),
    **dict.fromkeys(["adjust_points", "redeem_points", "set_auto_renewal", "cancel_membership"], "loyalty"),
    **dict.fromkeys(["create_return", "create_exchange"], "returns"),
    **dict.fromkeys(["send_replacement", "file_carrier_claim", "intercept_shipment"], "shipping"),
    **dict.fromkeys(["open_warranty_claim", "cancel_plan"], "warranty"),
    **dict.fromkeys(["book_repair_visit", "reschedule_visit", "cancel_visit"], "installation"),
    "record_adjustment": "pricing",
    "add_address": "customers",
}
QUESTIONS = {
    "identity": "What are your email address, phone number and ZIP code?",
    "order": "Which order is this about?",
    "item": "Which item do you mean?",
    "reason": "What happened?",
    "condition": "Has it been opened?",
    "return_method": "Will you mail it or take it to a store?",
    "preference": "What would you prefer?",
    "payment": "Which card should I charge?",
    "address": "What is the address?",
    "schedule": "Which days suit you?",
    "price": "Where did you see the lower price?",
    "loyalty": "What would you like done with your membership or points?",
}


class Desk:
    """Ends the scene, then verifies the caller and reads their account and the orders that the call is `about`.

    Procedures read at once but only plan their writes, so that `close` can put the whole plan to the caller first.
    A key of `facts` may name several topics, with spaces between them.
    """

    def __init__(
        self,
        s: Story,
        me: Shopper,
        about: Sequence[Purchase],
        opening: str,
        facts: Mapping[str, str] | None = None,
        *,
        snag: Snag | None = None,
        twin: tuple[Item, Item] | None = None,
    ) -> None:
        """`twin` is the item meant and a similar one. The caller then has no order number and must describe it."""
        self.s, self.me = s, me
        self.caller = Caller(s, me, about, opening, facts or {}, snag, twin)
        self.till = Till(self)
        self._actions: list[Action] = []
        self._news: list[tuple[str, Decimal | date | None]] = []
        self._declined: set[Reason] = set()
        self._seen: dict[str, Any] = {}
        self._systems: set[str] = set()
        self.ask("identity", "order")
        self.caller.identify()
        s.grade(Verification, person_id=me.id)
        self._case = s.call("open_case", person_id=me.id, summary="Customer care request.")["id"]
        self.look("list_cases", person_id=me.id)
        self.look("get_loyalty", customer_id=me.id)
        self.look("list_orders", customer_id=me.id)
        for purchase in about:
            self.read(purchase)

    # Finding out.

    def ask(self, *topics: str) -> None:
        if fresh := [topic for topic in topics if topic not in self._seen]:
            self._seen |= dict.fromkeys(fresh)
            self.s.ask(*fresh, message=" ".join(QUESTIONS[topic] for topic in fresh))

    def look(self, tool: str, **arguments: Any) -> Any:
        if (key := f"{tool} {arguments}") not in self._seen:
            self._seen[key] = self.s.call(tool, **arguments)
        return self._seen[key]

    def read(self, purchase: Purchase) -> None:
        self.look("get_order", order_id=purchase.order.id)
        if purchase.order.customer_id == self.me.id:
            self.look("list_payments", order_id=purchase.order.id)

    def search(self, query: str, article: str | None = None) -> None:
        hits = self.look("search_articles", query=query)
        if article:
            assert article in domain.articles and article in [hit["id"] for hit in hits], f"{query} misses {article}"
            self.look("get_article", article_id=article)
            self.s.cite(article)

    # Planning.

    def plan(self, tool: str, what: str = "", tell: Mapping[str, str] | None = None, /, **arguments: Any) -> Action:
        """`what` completes "I will". `tell` gives a sentence for each field of the result that the caller is owed."""
        self._actions.append(Action(tool, arguments, what, tell or {}))
        return self._actions[-1]

    def plan_refused(self, tool: str, /, **arguments: Any) -> None:
        self.plan(tool, **arguments).refused = True
        self.s.tag("recovery")

    def say(self, sentence: str, value: Decimal | date | None = None) -> None:
        """Something for the last message. A value goes where the sentence has braces, and must be told."""
        self._news.append((sentence, value))

    def worked(self, value: Decimal | date | int, how: str) -> None:
        self.s.computed(value, how)
        self.s.tag("computed")

    def decline(self, reason: Reason, why: str, value: date | None = None) -> None:
        self._declined.add(reason)
        self.say(why, value)
        self.s.tag("refusal")

    def hand_off(self, team: Team, why: str) -> None:
        name = team.replace("_", " ")
        self.plan("hand_off", f"pass this to our {name} team", case_id=self._case, team=team, note=why)
        self.say(f"Our {name} team will be in touch.")
        self.s.tag("refusal")
        self.s.cite("R1.8")

    # Turns in the conversation.

    def twist(self, say: str, replaces: str = "") -> None:
        """What the caller says when first asked to confirm, and any further topics whose answers that corrects."""
        self.s.on_confirm(say, self.caller.corrected(say, replaces))
        self.s.tag("twist")
        self.s.ask("confirm", message="I have found your order. Shall I go ahead with what you asked?")

    def afterthought(self, about: Purchase, say: str, facts: Mapping[str, str]) -> None:
        """Wrap up, only for the caller to raise something else. Plan that next, and then `close`."""
        self.s.on_finish(say, self.caller.moved_on(about, say, facts))
        self.s.tag("twist")
        self.close()
        self._seen = {key: seen for key, seen in self._seen.items() if key not in QUESTIONS}
        self.read(about)

    def close(self, *, maybe: Reason | None = None) -> None:
        """`maybe` is a code that one fair reading of the policy records and another does not."""
        s = self.s
        self.till.settle()
        steps = [action.what for action in self._actions if action.what]
        proposal = f"I will {'; '.join(steps)}." if steps else "I cannot do that for you."
        s.ask("confirm", message=f"{proposal} Shall I go ahead on that basis?")
        said = [sentence for action in self._actions for sentence in self._perform(action)]
        said += [self._tell(sentence, value) for sentence, value in self._news]
        if maybe and s.choose(False, True):
            self._declined.add(maybe)
        s.call(
            "close_case",
            case_id=self._case,
            summary="Dealt with as the policy directs.",
            declined=sorted(self._declined),
        )
        s.cite("R1.5", "R1.6", "R1.7")
        if len(self._systems) > 1:
            s.tag("cross-system")
        s.finish(" ".join(said) or "That is all done.")
        self._actions, self._news, self.till = [], [], Till(self)

    def _perform(self, action: Action) -> list[str]:
        arguments = {name: v.result["id"] if isinstance(v, Action) else v for name, v in action.arguments.items()}
        if action.refused:
            self.s.refused(action.tool, **arguments)
            return []
        action.result = self.s.call(action.tool, **arguments)
        if action.tool != "hand_off":
            self._systems.add(SYSTEMS.get(action.tool, "orders"))
        return [self._tell(sentence, action.result[name]) for name, sentence in action.tell.items()]

    def _tell(self, sentence: str, value: Decimal | date | str | None) -> str:
        if value is None:
            return sentence
        self.s.tell(value, rivals=[self.caller.rivals[type(value)]])
        return sentence.format(spoken(value))
