"""One conversation on the senior queue."""

from collections.abc import Mapping
from datetime import date
from decimal import Decimal

from twentyfold import Story, anything
from twentyfold_hard.frame import Reader, with_default
from twentyfold_hard.insurance.domain import domain
from twentyfold_insurance.builders.household import Household
from twentyfold_insurance.models import Claim, Driver
from twentyfold_insurance.playbook.desk import InsuranceDesk
from twentyfold_systems import CaseOutcome

_GO_BY_THE_RECORDS = "I can't add anything from memory. It's all in our messages and uploads, so go by those."
# A plain yes could be taken for the answer to a question that the threads settle.
_GO_AHEAD = "Yes, go ahead with whatever the records and your rules support."
_ASKED_ABOUT = ("threads", "vehicle", "driver", "coverage", "dates", "address", "loss", "repair", "reason", "documents")


def _titled(name: str) -> str:
    [key] = [key for key, text in domain.articles.items() if name in text.partition("\n")[0] and "KB" not in key]
    return key


class SeniorDesk(InsuranceDesk):
    """The caller sends the agent to the records on any topic that `facts` leaves out."""

    def __init__(self, s: Story, home: Household, opening: str, facts: Mapping[str, str]) -> None:
        answers = with_default(facts, _ASKED_ABOUT, _GO_BY_THE_RECORDS)
        usual = {"confirm": _GO_AHEAD, "alternative": "Nothing else, then. Just do what your rules allow."}
        super().__init__(s, home, opening, {**usual, **answers})
        self.reader = Reader(s, domain.articles)

    def study(self, home: Household) -> None:
        """Read a policy's history, uploads and claims, and the threads that it, its drivers and its claims have."""
        key = home.policy.id
        if home is not self.home:
            self.reader.look("get_policy", policy_id=key)
        for tool in ("get_policy_history", "list_uploads", "list_claims"):
            self.reader.look(tool, policy_id=key)
        claims = self.s.all(Claim, Claim.policy_id == key)
        for claim in claims:
            self.reader.look("get_claim_file", claim_id=claim.id)
        drivers = self.s.all(Driver, Driver.policy_id == key)
        for record_id in (key, *(one.id for one in drivers), *(one.id for one in claims)):
            self.reader.threads(record_id)

    def sheet(self, name: str, query: str | None = None) -> str:
        """Search for the one document that has this name in its title, read it, and return its id."""
        key = _titled(name)
        self.reader.search(query or name, key)
        return key

    def heeds(self, name: str, query: str | None = None) -> bool:
        """Read a sheet that holds a deciding term. False in the run that overlooks it."""
        return self.finds(query or name, _titled(name))

    def finds(self, query: str, article_id: str) -> bool:
        """Search for a document that holds a deciding term, and read it. False in the run that overlooks it."""
        self.reader.buried_in(query, article_id)
        return article_id not in self.reader.missed

    def notices(self, fact: str, words: str) -> bool:
        """Declare a fact that these words of a record give. False in the run that overlooks it."""
        return not self.s.overlooks(fact, words)

    def post(self, policy_id: str, day: date, amount: Decimal, how: str) -> None:
        """Post a premium charge, or a credit if the amount is below zero."""
        direction, size = "charge" if amount > 0 else "credit", self.computed(abs(amount), how)
        self.write("post_premium", policy_id=policy_id, direction=direction, amount=size, effective_date=day)

    def done(self, *cited: str) -> None:
        """Close the case, with whatever codes (R11.6)."""
        self.close(*cited, "R11.2", "R11.3", "R11.4")
        self.s.grade(CaseOutcome, self.case_id, declined=anything())
