"""Holding a session against one ending: its state and its reply together."""

from collections.abc import Sequence
from dataclasses import dataclass

from twentyfold_core.journal import Message, told_to_user
from twentyfold_core.matchers.labels import Renaming
from twentyfold_core.session import Call
from twentyfold_core.verdict import Finding
from twentyfold_grader.matching import Matching, noted
from twentyfold_grader.replies import reply_findings, settled


@dataclass(frozen=True, slots=True)
class Reading:
    """How a session differs from one ending."""

    state: list[Finding]
    reply: list[Finding]
    checks_reply: bool

    @property
    def passes(self) -> bool:
        """Whether nothing differs."""
        return not self.state and not self.reply


def read(matching: Matching, messages: Sequence[Message]) -> Reading:
    """The fewest differences that any renaming of the new rows leaves."""
    renaming, state = matching.nearest()
    reply = _reply_findings(matching, messages, renaming)
    names_new_rows = any(map(matching.labels.used_by, matching.facts))
    if state or (reply and names_new_rows):
        for renaming in matching.exact():
            other = _reply_findings(matching, messages, renaming)
            if state or len(other) < len(reply):
                state, reply = [], other
            if not reply or not names_new_rows:
                break
    return Reading(state, reply, bool(matching.facts))


def is_met(matching: Matching, messages: Sequence[Message]) -> bool:
    """Whether state and reply are as expected. Quicker than `read`, since it explains nothing."""
    if _reply_findings(matching, messages, {}):
        return False
    return any(not _reply_findings(matching, messages, renaming) for renaming in matching.exact())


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
