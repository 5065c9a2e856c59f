"""One conversation on the senior queue."""

from collections.abc import Iterable, Mapping
from datetime import date
from decimal import Decimal
from typing import Any

from twentyfold import Story, anything
from twentyfold_hard.frame import Reader, with_default
from twentyfold_hard.retail.builders import Account
from twentyfold_hard.retail.domain import domain
from twentyfold_hard.retail.rules import goods
from twentyfold_retail.catalogue import FAMILIES
from twentyfold_retail.playbook.desk import RetailDesk
from twentyfold_systems import CaseOutcome, spoken

_GO_BY_THE_RECORDS = "All I know about that is in our messages."
_ASKED_ABOUT = ("threads", "reason", "condition", "address")
_NAMES_IN_A_SEARCH = 4


class SeniorDesk(RetailDesk):
    """Reads the account and its threads. The caller points to the records on any topic that `facts` leaves out."""

    closing_rules = ("R1.5", "R10.1", "R10.2", "R10.3", "R10.4")

    def __init__(self, s: Story, me: Account, opening: str, facts: Mapping[str, str]) -> None:
        self.reader = Reader(s, domain.articles)
        answers = with_default(facts, _ASKED_ABOUT, _GO_BY_THE_RECORDS)
        super().__init__(s, me, [], opening, answers)
        self.look("get_customer", customer_id=me.id)
        self.reader.threads(me.id)
        self.reader.articles("HB-101")

    def look(self, tool: str, /, **arguments: Any) -> None:
        """Read every page of what a tool gives."""
        self.reader.look(tool, **arguments)

    def product_sheets(self, *words: str) -> None:
        """Find and read the sheets of these families, a few to a search."""
        for start in range(0, len(words), _NAMES_IN_A_SEARCH):
            some = words[start : start + _NAMES_IN_A_SEARCH]
            query = " ".join(FAMILIES[word].name for word in some)
            self.reader.search(query, *(goods.SHEETS[word] for word in some))

    def supplier_terms(self, *names: str) -> None:
        """Find and read these suppliers' sheets, each of which has a term that must not be overlooked."""
        self.reader.buried_in(" ".join(names), *(goods.SUPPLIERS[name] for name in names))

    def buried(self, facts: Mapping[str, str], searches: Mapping[str, Iterable[str]]) -> None:
        """Declare the `facts` that these words of a record give, and the documents that these `searches` find."""
        for fact, words in facts.items():
            self.reader.buried(fact, words)
        for query, found in searches.items():
            self.reader.buried_in(query, *found)

    def say(self, sentence: str, value: Decimal | date | None = None) -> None:
        """Something for the last message. The procedures require only a total, so this value may go untold."""
        super().say(sentence if value is None else sentence.format(spoken(value)))

    def done(self, sentence: str, total: Decimal, *cited: str) -> None:
        """Carry out the plan, tell the `total` that the procedure requires, and close with whatever codes (R10.6)."""
        super().say(sentence, self.s.computed(total, "the sum that the procedure says to tell"))
        self.close(*cited)
        self.s.grade(CaseOutcome, self.case_id, declined=anything())
