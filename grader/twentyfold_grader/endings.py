"""Holding a session against one ending: its state and its reply together."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from twentyfold_core.journal import Message, told_to_user
from twentyfold_core.matchers.labels import Renaming
from twentyfold_core.session import Call
from twentyfold_core.task import Reply
from twentyfold_core.verdict import Finding
from twentyfold_grader.matching import Matching, noted
from twentyfold_grader.replies import reply_findings, settled


@dataclass(frozen=True, slots=True)
class Reading:
    """How a session differs from one ending."""

    state: list[Finding]
    reply: list[Finding]
    matching: Matching
    renaming: Renaming

    @property
    def checks_reply(self) -> bool:
        """Whether the ending has anything that the user must, or must not, be told."""
        return bool(self.matching.facts)

    @property
    def passes(self) -> bool:
        """Whether nothing differs."""
        return not self.state and not self.reply


def read(matching: Matching, messages: Sequence[Message]) -> Reading:
    """No differences if some renaming of the new rows leaves none. Else a right state is preferred, then a near one."""
    renaming, state = matching.nearest()
    if state and (exact := matching.exact()) is not None:
        renaming, state = exact, []
    reply = _reply_findings(matching, messages, renaming)
    if reply and not state and (exact := matching.exact(partial(_is_told, matching, messages))) is not None:
        renaming, reply = exact, _reply_findings(matching, messages, exact)
    return Reading(state, reply, matching, renaming)


def is_met(matching: Matching, messages: Sequence[Message]) -> bool:
    """Whether state and reply are as expected. Quicker than `read`, since it explains nothing."""
    if _reply_findings(matching, messages, {}):
        return False
    return matching.exact(partial(_is_told, matching, messages)) is not None


def _is_told(matching: Matching, messages: Sequence[Message], reply: Reply, renaming: Renaming) -> bool:
    return next(reply_findings(reply, messages, matching.labels, renaming), None) is None


def is_within_reach(matching: Matching, calls: Sequence[Call]) -> bool:
    """Whether further calls could still lead to the ending."""
    messages = told_to_user(calls)
    replies = (settled(part.reply, calls) for part in matching.parts.values())
    lapses = (finding for reply in replies for finding in reply_findings(reply, messages, matching.labels, {}))
    return not matching.is_beyond_repair() and next(lapses, None) is None


def _reply_findings(matching: Matching, messages: Sequence[Message], renaming: Renaming) -> list[Finding]:
    return [
        noted(finding, note)
        for note, part in matching.parts.items()
        for finding in reply_findings(part.reply, messages, matching.labels, renaming)
    ]
