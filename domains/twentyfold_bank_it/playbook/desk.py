"""One conversation at the desk: the G rules, and the tags that follow from what was done."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from decimal import Decimal
from enum import StrEnum
from typing import Any

from twentyfold import Story
from twentyfold_bank_it.domain import domain
from twentyfold_bank_it.models import Employee
from twentyfold_bank_it.playbook.reply import Reply
from twentyfold_bank_it.playbook.speech import credentials
from twentyfold_bank_it.queries import delegate_of
from twentyfold_bank_it.terms import ApprovalKind, Reason, Team
from twentyfold_systems import Desk, Verification, by_topic, identity_details

_USUAL = {
    "person": "It's for me.",
    "password": "I know my password, and nobody else does.",
}


class BankDesk(Desk):
    """Finishes the starting rows, then verifies the caller, opens the case and asks about each topic of `facts`.

    A key of `facts` may name several topics, with spaces between them, since a fair question can come under several.
    `fallback` is what the caller says to an offer, and never before one (G3). `badge` is a wrong badge number that
    they give first; an `impostor` never gives another.
    `finds_nothing` is a search tool and words from the opening for which it has no results.
    """

    case_summary = "Service desk request."
    closing_summary = "Dealt with under the policy."
    all_done = "That is done."

    def __init__(
        self,
        s: Story,
        caller: Employee,
        opening: str,
        facts: Mapping[str, str] | None = None,
        *,
        fallback: str | None = None,
        badge: str | None = None,
        impostor: bool = False,
        finds_nothing: tuple[str, str] | None = None,
    ) -> None:
        super().__init__(s, domain)
        self.caller = caller
        self._reply = Reply(s, caller)
        self._approvers: set[tuple[str, str]] = set()
        self._declined: set[Reason] = set()
        self._teams: set[StrEnum] = set()
        self._confirmed = False
        answers = by_topic(facts or {})
        self._reply.heard(opening, *answers.values())
        asked = list(answers)
        if fallback:
            answers["alternative"] = fallback
        answers["identity"] = credentials(caller, badge if impostor else None)
        if not impostor:
            answers |= identity_details(
                name=caller.name, id=caller.id, badge=caller.badge_number, birth_date=caller.date_of_birth
            )
        s.user(
            caller.id, opening=opening, facts=_USUAL | answers, withheld=[badge if impostor else caller.badge_number]
        )
        s.cite("G1", "G2", "G11")
        self._verify(badge, impostor)
        self.open_case(caller.id)
        if finds_nothing:
            tool, query = finds_nothing
            self.finds_nothing(tool, query=query)
        for start in range(0, 0 if impostor else len(asked), 3):
            s.ask(*asked[start : start + 3])

    def _verify(self, badge: str | None, impostor: bool) -> None:
        s, claim = self.s, {"employee_id": self.caller.id, "date_of_birth": self.caller.date_of_birth}
        s.ask("identity")
        if badge:
            if not impostor:
                s.on_ask("identity", f"{credentials(self.caller, badge)} That's from memory.")
                s.tag("recovery", "twist")
            s.refused("verify_identity", badge_number=badge, **claim)
            s.ask("identity", message="Those details do not match. Could you check them?")
        if not impostor:
            s.call("verify_identity", badge_number=self.caller.badge_number, **claim)
            s.grade(Verification, person_id=self.caller.id)

    # Finding out.

    def look(self, tool: str, /, **arguments: Any) -> Any:
        """Read, and note the dates that the agent has now seen."""
        result = super().look(tool, **arguments)
        self._reply.saw(result)
        return result

    def refused(self, tool: str, /, **arguments: Any) -> None:
        """Get a go-ahead if there is none yet, then make the call that is turned down."""
        self.confirm()
        super().refused(tool, **arguments)

    def find(self, employee: Employee, *namesakes: Employee) -> None:
        """Look up someone whom the caller named, and their earlier cases."""
        if employee is not self.caller:
            self.look("search_employees", query=employee.name)
            self.s.cite("G4")
        if namesakes:
            self.look("list_departments")
            apart = "site" if namesakes[0].department_id == employee.department_id else "department_id"
            self.s.pick(employee, name=employee.name, **{apart: getattr(employee, apart)})
            self.look_alike(employee.id, *(other.id for other in namesakes))
        self.look("list_cases", person_id=employee.id)

    def stand_in(self, employee_id: str) -> str:
        """The id of the person who decides today: this one, or their delegate if they are away."""
        self.look("list_absences", employee_id=employee_id)
        if delegate := delegate_of(self.s, employee_id):
            self.s.look_alike(delegate, employee_id)
            self.s.tag("hidden-catch")
        return delegate or employee_id

    # Acting.

    def confirm(self) -> None:
        """Ask for a go-ahead, unless the caller has given one."""
        if not self._confirmed:
            self.s.ask("confirm")
            self._confirmed = True

    def changes_mind(self, say: str, facts: Mapping[str, str] | None = None) -> None:
        """Ask for a go-ahead now, to which the caller answers by changing the request."""
        self._reply.heard(say)
        super().changes_mind(say, facts)
        self.s.ask("confirm")
        self.s.cite("G3")

    def afterthought(self, say: str, facts: Mapping[str, str] | None = None) -> None:
        """The caller answers the goodbye with one more request."""
        self._reply.heard(say)
        self.s.on_finish(say, by_topic(facts or {}))
        self.close()
        self._confirmed = False
        self.s.tag("twist")

    def write(self, tool: str, /, **arguments: Any) -> Any:
        """Get a go-ahead if there is none yet, then write."""
        self.confirm()
        result = super().write(tool, **arguments)
        self._reply.saw(result)
        return result

    def approved(self, kind: ApprovalKind, record_id: str, approvers: Iterable[str], benefits: Employee) -> bool:
        """Ask each approver, or whoever decides in their place, and return whether all agreed (G8)."""
        self.s.cite("G8")
        for usual in approvers:
            approver = self.stand_in(usual)
            if approver == benefits.id:
                self.look("get_employee", employee_id=usual)
                approver = self.stand_in(str(self.s.require(Employee, usual).manager_id))
            if (record_id, approver) in self._approvers:
                continue
            self._approvers.add((record_id, approver))
            answer = self.write("request_approval", kind=kind, record_id=record_id, approver_id=approver)
            if answer["status"] != "approved":
                self.decline(Reason.APPROVAL_REJECTED)
                return False
        return True

    def charge(self, department_id: str, record_id: str, amount: Decimal, how: str, *slips: Decimal) -> None:
        """Post a charge, or a credit if negative, and tell the amount. `slips` are what likely mistakes would give."""
        self.slips(abs(amount), *slips)
        for signed in dict.fromkeys((amount, abs(amount))):
            self.s.computed(signed, how)
        self.write("post_charge", department_id=department_id, record_id=record_id, amount=amount)
        self.s.tag("computed")
        self.tell("The charge is ${}." if amount > 0 else "The credit is ${}.", abs(amount))

    def decline(self, reason: Reason, *cited: str) -> None:
        """Record that a request is turned down, under the `cited` rules."""
        self._declined.add(reason)
        self.s.cite(*cited)

    def hand_off(
        self, team: StrEnum, note: str = "For your attention; the case has the details.", *, cited: Sequence[str] = ()
    ) -> None:
        """Pass the case to a team under the `cited` rules. `close` tells the caller."""
        self._teams.add(team)
        self.write("hand_off", case_id=self.case_id, team=team, note=note)
        self.s.cite(*cited)

    # Closing.

    def tell(self, sentence: str, value: Any, rivals: Iterable[str] = ()) -> None:
        """Require that the caller is told `value` (G9). An id takes `rivals`; `Reply` finds those of other values."""
        if self._reply.owe(value, rivals):
            self._last_message.append(sentence.format(value))
        self.s.cite("G9")

    def slips(self, right: date | Decimal, *wrong: date | Decimal) -> None:
        """Declare wrong values that a likely mistake would give for `right`. A reply that holds one does not count."""
        self._reply.slips.setdefault(right, []).extend(wrong)

    def keep_secret(self, *words: str) -> None:
        """Require that the caller is never told these words."""
        self._reply.secrets.update(words)

    def close(self, *cited: str, declined: Sequence[StrEnum] = (), maybe: StrEnum | None = None) -> None:
        """Close the case, and name each declined request and each team in the last message."""
        declined = sorted({*self._declined, *declined})
        self._last_message += [f"I had to decline a request ({reason.replace('_', ' ')})." for reason in declined]
        self._last_message += [f"The {team.replace('_', ' ')} team will be in touch." for team in sorted(self._teams)]
        super().close(*cited, declined=declined, maybe=maybe)

    def close_checked(self, *intended: StrEnum | None) -> None:
        """End the scenario, checking that the playbook reached exactly the `intended` reasons and teams.

        The check fails a scenario that, under another seed, no longer tests what it was written for.
        """
        outcome = {*self._declined, *self._teams}
        assert outcome == {one for one in intended if one}, f"the playbook reached {outcome}, not {intended}"
        self._reply.grade()
        if self._declined or Team.SECURITY in self._teams:
            self.s.tag("refusal")
        self.close()
