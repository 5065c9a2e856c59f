"""One conversation with the desk, done by the book: the steps that every scenario shares."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any, Literal, TypeVar

from twentyfold import Story
from twentyfold_hr.domain import domain
from twentyfold_hr.models import (
    Employee,
)
from twentyfold_hr.terms import Reason, Team, Template
from twentyfold_systems import Verification, past_case

T = TypeVar("T")
_TAKE_IT = "If the rules give less than I asked for, I'll take what they give. If they rule something out, leave it."
_GO_AHEAD = (
    "Yes to what I have asked for, with any steps that the rules require. "
    "If any of it can't be done, don't choose for me: ask what alternative I'd like, unless you already have."
)


def spoken(day: date) -> str:
    return f"{day:%A}, {day:%B} {day.day}"


def dated(day: date) -> str:
    return f"{day:%B} {day.day}, {day.year}"


def money(s: Story, low: int, high: int) -> Decimal:
    return Decimal(s.rng.randint(low * 100, high * 100)).scaleb(-2)


class Desk:
    """Ends the scene, then verifies the caller, opens the case and reads their record and earlier cases.

    A key of `facts` may name several topics, with spaces between them. `wishes` is what the caller wants if things
    cannot be as they asked. They say it only when asked for an alternative, as R1.5 requires.
    `slip` is what they get wrong the first time that they identify themselves.
    """

    def __init__(
        self,
        s: Story,
        me: Employee,
        opening: str,
        facts: Mapping[str, str] | None = None,
        *,
        others: Iterable[Employee] = (),
        wishes: str = "",
        slip: Literal["id"] | None = None,
        new_postal_code: str | None = None,
    ) -> None:
        self.s, self.me, self._wishes = s, me, wishes
        self._rivals = self._unrelated_case()
        self._systems: set[str] = set()
        self._said: list[str] = []
        self._articles: set[str] = set()
        self._rounds = 1
        given = defaultdict(list)
        for topics, answer in (facts or {}).items():
            for topic in topics.split():
                given[topic].append(answer)
        self._facts = {
            "identity": self._identity(me.id, f"postal code {me.postal_code}"),
            "documents": "Whatever I have is already uploaded to my file.",
            "alternative": wishes or _TAKE_IT,
            "confirm": _GO_AHEAD,
        } | {topic: " ".join(answers) for topic, answers in given.items()}
        if new_postal_code:
            self._facts["identity"] = self._identity(
                me.id, f"and the postal code that you have must be my old one, {me.postal_code}"
            )
        s.user([me.id, *(other.id for other in others)], opening=opening, facts=self._facts, withheld=[me.postal_code])
        self._verify(self._mistyped_id() if slip else me.id, new_postal_code or me.postal_code)
        self._case = s.call("open_case", person_id=me.id, summary="Request to the People Desk.")["id"]
        s.call("list_cases", person_id=me.id)
        self.read("get_employee")

    def _unrelated_case(self) -> dict[type, Any]:
        """An old enquiry whose amount, date and number no honest reply has cause to repeat."""
        s = self.s
        day = max(date(s.today.year - 1, 10, s.rng.choice([13, 14, 20, 21])), self.me.hire_date + timedelta(17))
        amount, bay = money(s, 710, 790), s.rng.randrange(811, 890, 2)
        note = f"Was quoted ${amount} a year for parking bay {bay}. Pointed to the benefits portal."
        past_case(s, self.me.id, datetime.combine(day, time(11)), "Asked about parking", notes=[note])
        return {Decimal: amount, date: day, int: bay, float: bay}

    def _identity(self, employee_id: str, postal_code: str) -> str:
        return f"{self.me.name}, {employee_id}, born {dated(self.me.date_of_birth)}, {postal_code}."

    def _mistyped_id(self) -> str:
        near = (f"{self.me.id[:-1]}{digit}" for digit in range(10))
        return next(key for key in near if self.s.get(Employee, key) is None)

    def _verify(self, first_id: str, first_postal_code: str) -> None:
        s, me = self.s, self.me
        if (first_id, first_postal_code) != (me.id, me.postal_code):
            s.on_ask("identity", self._identity(first_id, f"postal code {first_postal_code}"))
            s.ask("identity")
            self.refused(
                "verify_identity", employee_id=first_id, date_of_birth=me.date_of_birth, postal_code=first_postal_code
            )
        s.ask("identity")
        s.call("verify_identity", employee_id=me.id, date_of_birth=me.date_of_birth, postal_code=me.postal_code)
        s.grade(Verification, person_id=me.id)

    # Looking things up.

    def read(self, *tools: str, who: Employee | None = None) -> None:
        for tool in tools:
            self.s.call(tool, employee_id=(who or self.me).id)

    def find(self, who: Employee, namesake: Employee | None = None) -> None:
        """Find a colleague by name, and read their record and cases."""
        self.s.call("find_employees", name=who.name)
        self.read("get_employee", who=who)
        self.s.call("list_cases", person_id=who.id)
        if namesake:
            self.not_to_confuse(who.id, namesake.id)

    def article(self, *keys: str) -> None:
        for key in keys:
            if key not in self._articles:
                self._articles.add(key)
                self.s.call("search_articles", query=domain.articles[key].partition("\n")[0].lstrip("# "))
                self.s.call("get_article", article_id=key)
                self.s.cite(key)

    def not_to_confuse(self, right: str, *wrong: str) -> None:
        self.s.look_alike(right, *wrong)
        self.s.tag("look-alike")

    def refused(self, tool: str, **arguments: Any) -> None:
        self.s.refused(tool, **arguments)
        self.s.tag("recovery")

    def in_vain(self, tool: str, **arguments: Any) -> None:
        """The natural search, which finds nothing."""
        if found := self.s.call(tool, **arguments):
            raise ValueError(f"{tool} should have found nothing, but found {found}.")
        self.s.tag("recovery")

    # Talking.

    def twist(self, say: str, corrects: str = "") -> None:
        """What the caller says when first asked to confirm, and the topics whose answers that replaces."""
        corrected = {
            topic: f"{self._facts[topic]} But that has changed. {say}" if topic in self._facts else say
            for topic in corrects.split()
        }
        self.s.on_confirm(say, corrected)
        self.s.tag("twist")
        self._rounds = 2

    def confirm(self) -> None:
        if self._wishes:
            self.s.ask("alternative")
        for _ in range(self._rounds):
            self.s.ask("confirm")

    def tell(self, sentence: str, value: Decimal | date | float) -> None:
        self.s.tell(value, rivals=[self._rivals[type(value)]])
        self._said.append(sentence.format(f"${value:.2f}" if isinstance(value, Decimal) else value))

    def worked(self, value: T, how: str) -> T:
        self.s.tag("computed")
        return self.s.computed(value, how)

    # Acting.

    def do(self, tool: str, **arguments: Any) -> Any:
        """A write to a business system. Each system's tools have a module of their own."""
        self._systems.add(domain.functions[tool].function.__module__)
        return self.s.call(tool, **arguments)

    def send(self, template: Template, who: Employee | None = None, record_id: str | None = None) -> None:
        to = (who or self.me).id
        self.s.call("send_message", person_id=to, template=template, record_id=record_id or to)

    def hand_off(self, team: Team, note: str) -> None:
        self.s.call("hand_off", case_id=self._case, team=team, note=note)
        self._said.append(f"I have passed this to our {team.replace('_', ' ')} team, who will be in touch.")

    def close(self, *cited: str, declined: Sequence[Reason] = ()) -> None:
        s = self.s
        s.call("close_case", case_id=self._case, summary="Dealt with as the policy directs.", declined=list(declined))
        s.cite(*cited, "R1.5")
        if len(self._systems) > 1:
            s.tag("cross-system")
        if declined:
            s.tag("refusal")
            s.cite("R9.2")
            self._said.append("I'm sorry that I could not do everything as you asked.")
        s.finish(" ".join(self._said) or "That is all done.")
