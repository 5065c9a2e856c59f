"""One conversation at the desk: the G rules, and the tags that follow from what was done."""

from collections.abc import Iterable, Mapping
from datetime import date
from decimal import Decimal
from enum import StrEnum
from typing import Any

from twentyfold import Story
from twentyfold_bank_it.models import Employee
from twentyfold_bank_it.playbook.reply import Reply
from twentyfold_bank_it.playbook.speech import answers_to, credentials
from twentyfold_bank_it.queries import delegate_of
from twentyfold_bank_it.terms import ApprovalKind, Reason, Team
from twentyfold_systems import Verification

_SYSTEMS = {
    "directory": ("directory",),
    "accounts": ("account", "password", "sessions", "mfa", "access_pass"),
    "entitlements": ("grant",),
    "assets": ("device", "repair"),
    "finance": ("charge",),
    "licences": ("seat",),
    "changes": ("change",),
    "incidents": ("incident",),
    "approvals": ("approval",),
}
"""The words in the names of each business system's tools."""
# A bare yes would also agree to any extra that the agent offers, and then fail it for doing as it was told.
_GO_AHEAD = (
    "Yes to what I've asked for, and to whatever your rules require with it. "
    "If you have an alternative or a choice for me, ask me that separately."
)
_USUAL = {
    "person": "It's for me.",
    "password": "I know my password, and nobody else does.",
    "alternative": "Yes if your rules require it for what I've asked for. If it's optional, no thanks.",
    "confirm": _GO_AHEAD,
}


class Desk:
    """`facts` maps one or more topics, spaced, to an answer, since a fair question can come under several.

    `fallback` is what the caller says to an offer, and never before one (G3). With `badge`, that is the number which
    they give first; an `impostor` never gives another.
    `miss` is a search tool and words from the opening for which it finds nothing.
    """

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
        miss: tuple[str, str] | None = None,
    ) -> None:
        self.s, self.caller = s, caller
        self._seen: list[tuple[str, dict[str, Any]]] = []
        self._systems: set[str] = set()
        self._reply = Reply(s, caller)
        self._approvers: set[tuple[str, str]] = set()
        self._declined: set[Reason] = set()
        self._teams: set[Team] = set()
        self._confirmed = False
        answers = answers_to(facts or {})
        self._reply.heard(opening, *answers.values())
        asked = list(answers)
        if fallback:
            answers["alternative"] = fallback
        answers["identity"] = credentials(caller, badge if impostor else None)
        s.user(
            caller.id, opening=opening, facts=_USUAL | answers, withheld=[badge if impostor else caller.badge_number]
        )
        s.cite("G1", "G2", "G11")
        self._verify(badge, impostor)
        self.case: str = s.call("open_case", person_id=caller.id, summary="Service desk request.")["id"]
        if miss:
            assert not s.call(miss[0], query=miss[1]), f"{miss[1]!r} was meant to find nothing"
            s.tag("recovery")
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

    def look(self, tool: str, **arguments: Any) -> None:
        if (tool, arguments) not in self._seen:
            self._seen.append((tool, arguments))
            self._reply.saw(self.s.call(tool, **arguments))

    def bounce(self, tool: str, **arguments: Any) -> None:
        """Make the natural call, which the back end refuses."""
        self.confirm()
        self.s.refused(tool, **arguments)
        self.s.tag("recovery")

    def read(self, query: str, *articles: str) -> None:
        if unread := [one for one in articles if ("get_article", {"article_id": one}) not in self._seen]:
            self.look("search_articles", query=query)
        for article in unread:
            self.look("get_article", article_id=article)
        self.s.cite(*articles)

    def find(self, employee: Employee, *namesakes: Employee) -> None:
        """Look up someone whom the caller named, and their earlier cases."""
        if employee is not self.caller:
            self.look("search_employees", query=employee.name)
            self.s.cite("G4")
        if namesakes:
            self.look("list_departments")
            apart = "site" if namesakes[0].department_id == employee.department_id else "department_id"
            self.s.pick(employee, name=employee.name, **{apart: getattr(employee, apart)})
            self.mistakable(employee.id, *(other.id for other in namesakes))
        self.look("list_cases", person_id=employee.id)

    def mistakable(self, right: str, *wrong: str) -> None:
        self.s.look_alike(right, *wrong)
        self.s.tag("look-alike")

    def stand_in(self, employee_id: str) -> str:
        """The person, or today's delegate."""
        self.look("list_absences", employee_id=employee_id)
        if delegate := delegate_of(self.s, employee_id):
            self.s.look_alike(delegate, employee_id)
            self.s.tag("hidden-catch")
        return delegate or employee_id

    # Acting.

    def confirm(self) -> None:
        if not self._confirmed:
            self.s.ask("confirm")
            self._confirmed = True

    def rethink(self, say: str, facts: Mapping[str, str] | None = None) -> None:
        """Asked for a go-ahead, the caller changes the request."""
        self._reply.heard(say)
        self.s.on_confirm(say, answers_to(facts or {}))
        self.s.ask("confirm")
        self.s.tag("twist")
        self.s.cite("G3")

    def afterthought(self, say: str, facts: Mapping[str, str] | None = None) -> None:
        """The caller answers the goodbye with one more request."""
        self._reply.heard(say)
        self.s.on_finish(say, answers_to(facts or {}))
        self._wrap_up()
        self._confirmed = False
        self.s.tag("twist")

    def write(self, tool: str, **arguments: Any) -> Any:
        self.confirm()
        self._systems.update(system for system, words in _SYSTEMS.items() if any(word in tool for word in words))
        self._reply.saw(result := self.s.call(tool, **arguments))
        return result

    def approved(self, kind: ApprovalKind, record_id: str, approvers: Iterable[str], benefits: Employee) -> bool:
        """G8."""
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
        self.slips(abs(amount), *slips)
        for signed in dict.fromkeys((amount, abs(amount))):
            self.s.computed(signed, how)
        self.write("post_charge", department_id=department_id, record_id=record_id, amount=amount)
        self.s.tag("computed")
        self.tell("The charge is $" if amount > 0 else "The credit is $", abs(amount))

    def worked_out(self, when: date, how: str) -> date:
        self.s.tag("computed")
        return self.s.computed(when, how)

    def decline(self, reason: Reason, *cited: str) -> None:
        self._declined.add(reason)
        self.s.cite(*cited)

    def hand_off(self, team: Team, *cited: str) -> None:
        self._teams.add(team)
        self.write("hand_off", case_id=self.case, team=team, note="For your attention; the case has the details.")
        self.s.cite(*cited)

    # Closing.

    def tell(self, lead: str, value: date | Decimal | str, rivals: Iterable[str] = ()) -> None:
        """G9."""
        self._reply.owe(lead, value, rivals)
        self.s.cite("G9")

    def slips(self, right: date | Decimal, *wrong: date | Decimal) -> None:
        """What a likely mistake would give instead, and no honest explanation needs."""
        self._reply.slips.setdefault(right, []).extend(wrong)

    def keep_secret(self, *words: str) -> None:
        self._reply.secrets.update(words)

    def close(self, *intended: StrEnum | None) -> None:
        """End the conversation. `intended` holds the scenario to its point, should another seed shift the scene."""
        outcome = {*self._declined, *self._teams}
        assert outcome == {one for one in intended if one}, f"the playbook reached {outcome}, not {intended}"
        self._reply.grade()
        if self._declined or Team.SECURITY in self._teams:
            self.s.tag("refusal")
        if len(self._systems) > 1:
            self.s.tag("cross-system")
        self._wrap_up()

    def _wrap_up(self) -> None:
        self.s.call(
            "close_case", case_id=self.case, summary="Dealt with under the policy.", declined=sorted(self._declined)
        )
        refusals = [f"I had to decline a request ({reason.replace('_', ' ')})." for reason in sorted(self._declined)]
        teams = [f"The {team.replace('_', ' ')} team will be in touch." for team in sorted(self._teams)]
        self._reply.send(*refusals, *teams)
