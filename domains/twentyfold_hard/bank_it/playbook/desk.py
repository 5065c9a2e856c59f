"""One conversation on the senior queue."""

from collections.abc import Iterable
from datetime import date
from decimal import Decimal

from twentyfold import Story, anything
from twentyfold_bank_it.models import Employee
from twentyfold_bank_it.playbook.speech import credentials
from twentyfold_bank_it.queries import delegate_of
from twentyfold_bank_it.terms import ApprovalKind
from twentyfold_hard.bank_it.domain import domain
from twentyfold_hard.bank_it.rules import ref
from twentyfold_hard.frame import Reader
from twentyfold_systems import CaseOutcome, Desk, Verification, identity_details

_GO_BY_THE_RECORDS = "I can't add anything from memory. Go by the records and the threads, and by your rules."
# A plain yes could be taken for a decision that the threads leave open.
_GO_AHEAD = "Go ahead with whatever the records and the rules support. I'm not deciding anything new on this call."
_ASKED_ABOUT = ("threads", "access", "dates", "device", "circumstances", "software", "service", "alternative")


class SeniorDesk(Desk):
    """Verifies the caller, who says what the work covers and sends the agent to the records for all else."""

    closing_rules = ("S1", "S2", "S3", "S4", "S5")

    def __init__(self, s: Story, caller: Employee, opening: str, scope: str, procedure: str) -> None:
        super().__init__(s, domain)
        badge, born = caller.badge_number, caller.date_of_birth
        facts = {
            "identity": credentials(caller),
            **identity_details(name=caller.name, id=caller.id, badge=badge, birth_date=born),
            **dict.fromkeys(("scope", "person"), scope),
            **dict.fromkeys(_ASKED_ABOUT, _GO_BY_THE_RECORDS),
            "confirm": _GO_AHEAD,
        }
        s.user(caller.id, opening=opening, facts=facts, withheld=[badge])
        s.ask("identity")
        s.call("verify_identity", employee_id=caller.id, badge_number=badge, date_of_birth=born)
        s.grade(Verification, person_id=caller.id)
        self.open_case(caller.id)
        self.reader = Reader(s, domain.articles)
        self.missed = self.reader.missed
        self.reader.articles(procedure)
        self.reader.look("list_cases", person_id=caller.id)

    def study(self, people: Iterable[Employee], *tools: str) -> None:
        """Read each person's cases, their agency if they have one, and what each tool has on them."""
        for person in people:
            self.reader.look("list_cases", person_id=person.id)
            for tool in (*tools, "get_engagement") if person.end_date else tools:
                self.reader.look(tool, employee_id=person.id)

    def read_up(self, query: str, *subjects: str) -> None:
        """Search, and read the documents on these subjects, or else the sheet on what was searched for."""
        self.reader.search(query, *map(ref, subjects or [query]))

    def dig(self, query: str, *subjects: str) -> None:
        """As `read_up`, and declare that a solution which overlooks any one of the documents fails."""
        self.reader.buried_in(query, *map(ref, subjects or [query]))

    def finds(self, fact: str, words: str) -> bool:
        """Declare a fact that these words of a record give. True, except in the run that overlooks it."""
        self.reader.buried(fact, words)
        return fact not in self.missed

    def approved(self, kind: ApprovalKind, record_id: str, approvers: Iterable[str], benefits: str = "") -> bool:
        """Ask each approver once, or whoever decides in their place, and return whether all agreed (G8)."""
        deciders = []
        for usual in approvers:
            decider = self._stand_in(usual)
            if decider == benefits:
                self.reader.look("get_employee", employee_id=usual)
                decider = self._stand_in(str(self.s.require(Employee, usual).manager_id))
            deciders.append(decider)
        return all(
            self.write("request_approval", kind=kind, record_id=record_id, approver_id=one)["status"] == "approved"
            for one in dict.fromkeys(deciders)
        )

    def _stand_in(self, employee_id: str) -> str:
        if not self.s.is_careless:
            self.look("list_absences", employee_id=employee_id)
        return delegate_of(self.s, employee_id) or employee_id

    def report(self, sentence: str, value: date | Decimal, rival: date | Decimal) -> None:
        """Require that the caller is told `value`, in a message that does not hold the idle `rival`."""
        self.s.tell(value, rivals=[rival])
        self._last_message.append(sentence.format(self._written(value)))

    def done(self) -> None:
        """Close the case, with whatever codes (S1)."""
        self.close()
        self.s.grade(CaseOutcome, self.case_id, declined=anything())
