"""The steps that the reference solutions of all built-in domains share."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from decimal import Decimal
from enum import StrEnum
from typing import Any, ClassVar, TypeVar

from sqlalchemy import event
from sqlalchemy.orm import Session

from twentyfold import Domain, Story, World
from twentyfold_systems.helpdesk import past_case
from twentyfold_systems.speech import by_topic

T = TypeVar("T")


class Desk:
    """Plays the agent in a scenario: makes the right calls, and tags the task by what they took.

    A domain's subclass describes the caller, verifies them and opens the case. The class variables hold its wording.
    """

    case_summary: ClassVar[str] = "Support request."
    closing_summary: ClassVar[str] = "Dealt with as the policy directs."
    closing_rules: ClassVar[Sequence[str]] = ()
    """The policy's rules on closing a case, which every task cites."""
    handed_off: ClassVar[str] = "I have passed this to our {} team, who will be in touch."
    all_done: ClassVar[str] = "That is all done."
    """The last message, when there is nothing else to say."""
    uncounted_systems: ClassVar[frozenset[str]] = frozenset({"helpdesk", "outbox"})
    """Systems that do not count towards the `cross-system` tag."""

    def __init__(self, s: Story, domain: Domain) -> None:
        self.s = s
        self.case_id = ""
        self._articles = domain.articles
        self._results: dict[tuple[str, str], Any] = {}
        self._systems_by_write: list[set[str]] = []
        self._last_message: list[str] = []
        self._changes_mind = False

    # Opening.

    def add_unrelated_case(
        self, person_id: str, at: datetime, summary: str, note: str, *, world: World | None = None
    ) -> None:
        """Write an old enquiry that has no bearing on the task, as most people's histories have one."""
        past_case(world or self.s, person_id, at, summary, notes=[note])

    def open_case(self, person_id: str) -> None:
        """Open this conversation's case."""
        self.case_id = self.s.call("open_case", person_id=person_id, summary=self.case_summary)["id"]

    # Finding out.

    def look(self, tool: str, /, **arguments: Any) -> Any:
        """Call a tool that only reads. The same call made again returns the first result, and adds no step."""
        key = (tool, repr(arguments))
        if key not in self._results:
            self._results[key] = self.s.call(tool, **arguments)
        return self._results[key]

    def _has_looked(self, tool: str, /, **arguments: Any) -> bool:
        return (tool, repr(arguments)) in self._results

    def article(self, *article_ids: str, query: str | None = None) -> None:
        """Search for each article that is still unread, by `query` or else its title, then read and cite it."""
        for article_id in article_ids:
            if not self._has_looked("get_article", article_id=article_id):
                self.look("search_articles", query=query or self._title(article_id))
                self.look("get_article", article_id=article_id)
            self.s.cite(article_id)

    def _title(self, article_id: str) -> str:
        return self._articles[article_id].splitlines()[0].lstrip("# ")

    def finds_nothing(self, tool: str, /, **arguments: Any) -> None:
        """Make the natural search, which has no results, and tag the task `recovery`."""
        found = self.s.call(tool, **arguments)
        if found:
            raise ValueError(f"{tool} should have found nothing, but found {found}.")
        self.s.tag("recovery")

    def look_alike(self, right: str, *wrong: str) -> None:
        """Declare ids that a careless agent would take for `right`, and tag the task `look-alike`."""
        self.s.look_alike(right, *wrong)
        self.s.tag("look-alike")

    def computed(self, value: T, how: str) -> T:
        """Declare a value that the agent must work out, tag the task `computed`, and return the value."""
        self.s.tag("computed")
        return self.s.computed(value, how)

    # Talking.

    def changes_mind(self, say: str, facts: Mapping[str, str] | None = None) -> None:
        """What the caller says when first asked to confirm, and their answers from then on. Tags the task `twist`."""
        self.s.on_confirm(say, by_topic(facts or {}))
        self.s.tag("twist")
        self._changes_mind = True

    def confirm(self) -> None:
        """Ask for a go-ahead: twice, if the caller answers the first time by changing their mind."""
        if self._changes_mind:
            self.s.ask("confirm")
            self._changes_mind = False
        self.s.ask("confirm")

    def tell(self, sentence: str, value: Any) -> None:
        """Require that the caller is told `value`, and put it in the last message where `sentence` has braces."""
        self.s.tell(value, spellings=self._spellings(value))
        self._last_message.append(sentence.format(self._written(value)))

    def _spellings(self, value: Any) -> list[str]:
        """Other words that tell the value. There are none where the policy asks for figures."""
        return []

    def _written(self, value: Any) -> str:
        return f"${value:.2f}" if isinstance(value, Decimal) else str(value)

    def apologise(self) -> None:
        """Say in the last message that something was declined."""
        self._last_message.append("I'm sorry that I could not do everything as you asked.")

    # Acting.

    def write(self, tool: str, /, **arguments: Any) -> Any:
        """Call a tool that changes rows, and note the systems that their tables belong to."""
        systems: set[str] = set()

        def note_systems(db: Session, *_: object) -> None:
            changed = [*db.new, *db.deleted, *filter(db.is_modified, db.dirty)]
            systems.update(row.__system__ for row in changed)

        event.listen(self.s.db, "before_flush", note_systems)
        try:
            result = self.s.call(tool, **arguments)
        finally:
            event.remove(self.s.db, "before_flush", note_systems)
        counted = systems - self.uncounted_systems
        if counted:
            self._systems_by_write.append(counted)
        return result

    def refused(self, tool: str, /, **arguments: Any) -> None:
        """Make the natural call, which the back end turns down, and tag the task `recovery`."""
        self.s.refused(tool, **arguments)
        self.s.tag("recovery")

    def hand_off(self, team: StrEnum, note: str) -> None:
        """Pass the case to a specialist team, and say so in the last message."""
        self.s.call("hand_off", case_id=self.case_id, team=team, note=note)
        self._last_message.append(self.handed_off.format(team.replace("_", " ")))

    # Closing.

    def close(self, *cited: str, declined: Sequence[StrEnum] = (), maybe: StrEnum | None = None) -> None:
        """Close the case with the `declined` codes, cite the rules that decided it, and send the last message.

        `maybe` is a code that one fair reading of the policy records and another does not. Both endings pass.
        """
        self._close_case(self._with_maybe(declined, maybe))
        self.s.cite(*cited, *self.closing_rules)
        # One tool may write in two systems by itself. A task crosses systems when no system has all of its writes.
        if self._systems_by_write and not set.intersection(*self._systems_by_write):
            self.s.tag("cross-system")
        self.finish()

    def _with_maybe(self, declined: Iterable[StrEnum], maybe: StrEnum | None) -> list[StrEnum]:
        return [*declined, maybe] if maybe and self.s.choose(False, True) else list(declined)

    def _close_case(self, declined: Sequence[StrEnum]) -> None:
        self.s.call("close_case", case_id=self.case_id, summary=self.closing_summary, declined=declined)

    def finish(self) -> None:
        """Send the last message. The case stays as it is."""
        self.s.finish(" ".join(self._last_message) or self.all_done)
        self._last_message.clear()
