"""Planning writes, so that the caller agrees to all of them before any is made."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any

from twentyfold import Story
from twentyfold_retail.builders.shopper import Shopper
from twentyfold_retail.domain import domain
from twentyfold_systems import Desk, spoken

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


@dataclass(eq=False)
class Action:
    """A planned call. `PlanningDesk.plan_write` explains `what` and `tell`."""

    tool: str
    arguments: Mapping[str, Any]
    """An earlier Action stands for the id of the row that it makes."""
    what: str
    tell: Mapping[str, str]
    refused: bool = False
    result: Any = None


class PlanningDesk(Desk):
    """A desk that reads at once but queues its writes, and puts the whole plan to the caller before it acts."""

    def __init__(self, s: Story, me: Shopper) -> None:
        super().__init__(s, domain)
        self.me = me
        self._asked: set[str] = set()
        self._actions: list[Action] = []
        self._news: list[tuple[str, Decimal | date | None]] = []

    def ask(self, *topics: str) -> None:
        """Ask the caller about those of the topics that have not come up yet."""
        fresh = [topic for topic in topics if topic not in self._asked]
        if fresh:
            self._asked.update(fresh)
            self.s.ask(*fresh, message=" ".join(QUESTIONS[topic] for topic in fresh))

    def plan_write(
        self, tool: str, what: str = "", tell: Mapping[str, str] | None = None, /, **arguments: Any
    ) -> Action:
        """Queue a `write`. `what` completes "I will". `tell` has a sentence for each result field to pass on."""
        self._actions.append(Action(tool, arguments, what, tell or {}))
        return self._actions[-1]

    def plan_refused(self, tool: str, /, **arguments: Any) -> None:
        """Queue a call that the back end will turn down."""
        self.plan_write(tool, **arguments).refused = True

    def say(self, sentence: str, value: Decimal | date | None = None) -> None:
        """Something for the last message. A value goes where the sentence has braces, and must be told."""
        self._news.append((sentence, value))

    def _carry_out(self) -> None:
        """Get a go-ahead for the plan, make its calls, and write the last message."""
        steps = [action.what for action in self._actions if action.what]
        proposal = f"I will {'; '.join(steps)}." if steps else "I cannot do that for you."
        self.s.ask("confirm", message=f"{proposal} Shall I go ahead on that basis?")
        for action in self._actions:
            self._perform(action)
        for sentence, value in self._news:
            if value is None:
                self._last_message.append(sentence)
            else:
                self.tell(sentence, value)
        self._actions, self._news = [], []

    def _perform(self, action: Action) -> None:
        arguments = {name: v.result["id"] if isinstance(v, Action) else v for name, v in action.arguments.items()}
        if action.refused:
            self.refused(action.tool, **arguments)
            return
        action.result = self.write(action.tool, **arguments)
        for name, sentence in action.tell.items():
            self.tell(sentence, action.result[name])

    def _spellings(self, value: Any) -> list[str]:
        """The policy asks for no figures, so a day within the week may go by its name."""
        days = (value - self.s.today).days if isinstance(value, date) else -1
        relative = {0: ["today"], 1: ["tomorrow"], 2: ["day after tomorrow"]}.get(days, [])
        return [*relative, f"{value:%A}"] if 0 < days < 7 else relative

    def _written(self, value: Any) -> str:
        return spoken(value)
