"""One conversation with the desk, as the policy directs: the steps that every scenario shares."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime, time, timedelta
from enum import StrEnum
from typing import Literal

from twentyfold import Story
from twentyfold_hr.builders import money
from twentyfold_hr.domain import domain
from twentyfold_hr.models import (
    Employee,
)
from twentyfold_hr.terms import Template
from twentyfold_systems import Desk, Verification, by_topic, identity_details, spoken


class HrDesk(Desk):
    """Finishes the starting rows, then verifies the caller, opens the case and reads their record and earlier cases.

    A key of `facts` may name several topics, with spaces between them. `wishes` is what the caller wants if things
    cannot be as they asked. They say it only when asked for an alternative, as R1.5 requires.
    `slip` is what they get wrong the first time that they identify themselves.
    """

    case_summary = "Request to the People Desk."
    closing_rules = ("R1.5",)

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
        super().__init__(s, domain)
        self.me, self._wishes = me, wishes
        self._add_old_enquiry()
        self._facts = {
            "identity": self._identity(me.id, f"postal code {me.postal_code}"),
            **identity_details(name=me.name, id=me.id, birth_date=spoken(me.date_of_birth), postcode=me.postal_code),
            "documents": "Whatever I have is already uploaded to my file.",
            **({"alternative": wishes} if wishes else {}),
        } | by_topic(facts or {})
        if new_postal_code:
            self._facts["identity"] = self._identity(
                me.id, f"and the postal code that you have must be my old one, {me.postal_code}"
            )
            self._facts["identity.postcode"] = f"The postal code that you have must be my old one, {me.postal_code}."
        s.user([me.id, *(other.id for other in others)], opening=opening, facts=self._facts, withheld=[me.postal_code])
        self._verify(self._mistyped_id() if slip else me.id, new_postal_code or me.postal_code)
        self.open_case(me.id)
        s.call("list_cases", person_id=me.id)
        self.read("get_employee")

    def _add_old_enquiry(self) -> None:
        s = self.s
        day = max(date(s.today.year - 1, 10, s.rng.choice([13, 14, 20, 21])), self.me.hire_date + timedelta(17))
        amount, bay = money(s, 710, 790), s.rng.randrange(811, 890, 2)
        note = f"Was quoted ${amount} a year for parking bay {bay}. Pointed to the benefits portal."
        self.add_unrelated_case(self.me.id, datetime.combine(day, time(11)), "Asked about parking", note)

    def _identity(self, employee_id: str, postal_code: str) -> str:
        return f"{self.me.name}, {employee_id}, born {spoken(self.me.date_of_birth)}, {postal_code}."

    def _mistyped_id(self) -> str:
        candidates = (f"{self.me.id[:-1]}{digit}" for digit in range(10))
        return next(key for key in candidates if self.s.get(Employee, key) is None)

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
        """Call each of these tools for the caller, or for `who`."""
        for tool in tools:
            self.s.call(tool, employee_id=(who or self.me).id)

    def find(self, who: Employee, namesake: Employee | None = None) -> None:
        """Find a colleague by name, and read their record and cases."""
        self.s.call("find_employees", name=who.name)
        self.read("get_employee", who=who)
        self.s.call("list_cases", person_id=who.id)
        if namesake:
            self.look_alike(who.id, namesake.id)

    # Talking.

    def confirm(self) -> None:
        """Ask for a go-ahead, after asking for an alternative if the caller has one in mind."""
        if self._wishes:
            self.s.ask("alternative")
        super().confirm()

    # Acting.

    def send(self, template: Template, who: Employee | None = None, record_id: str | None = None) -> None:
        """Send a notice to the caller or to `who`, about `record_id` or else themselves."""
        to = (who or self.me).id
        self.s.call("send_message", person_id=to, template=template, record_id=record_id or to)

    def close(self, *cited: str, declined: Sequence[StrEnum] = (), maybe: StrEnum | None = None) -> None:
        """Close the case. A declined request brings an apology and the `refusal` tag."""
        if declined:
            self.apologise()
        super().close(*cited, declined=declined, maybe=maybe)
        if declined:
            self.s.tag("refusal")
            self.s.cite("R9.2")
