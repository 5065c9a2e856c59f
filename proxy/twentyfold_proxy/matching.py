"""Which trial a call belongs to, when it comes to the one address that a chat service is set up with.

A call either carries a label of ours, or belongs to the only trial that holds the address. Trials hold it one at a time
until two have shown that the service passes each one's own label on. A call in doubt is refused, and the trials that it
may have belonged to become errors, so that they are played again. Everything here runs on one event loop.
"""

import re
import secrets
import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from uuid import UUID

from twentyfold_core.errors import Refusal

HEADER = "X-Twentyfold-Conversation"

LONG_GAP = 1.0
"""Seconds between trials, until the service has shown that it makes no calls after it has replied."""
SHORT_GAP = 0.02
LOST_TURN_GAP = 10.0
"""Seconds between trials after a turn whose end we could not see, as when its connection broke."""
PATIENCE = 120.0
"""Seconds that a service may go on working for a trial that is over, before we give its address up."""

_WATCHED_TRIALS = 3
_TRIALS_TO_PROVE = 2
# Every conversation's id starts like this, which tells our trace ids from a service's own.
_MARK = "7f20f01d"
_ID = re.compile(rf"{_MARK}(?:-?[0-9a-f]{{4}}){{3}}-?[0-9a-f]{{12}}")

_NO_TRIAL = "This call belongs to no conversation that is open. Nothing was done."
_UNLABELLED = "A tool call came without this run's context while trials shared the address, so it could not be matched."
_MIXED = "A tool call carried the context of two conversations at once, so it could not be matched."
_FOREIGN = "The agent's tool calls carried the context of an earlier conversation, so they could not be matched."


def new_conversation_id() -> UUID:
    """An id that also serves as a W3C trace id, and as the label of the conversation's calls."""
    return UUID(_MARK + secrets.token_hex(12), version=4)


def context_headers(conversation: UUID) -> dict[str, str]:
    """The headers of one turn. A service may pass any of them on to its tool calls."""
    return {
        HEADER: str(conversation),
        "traceparent": f"00-{conversation.hex}-{secrets.token_hex(8)}-01",
        "baggage": f"twentyfold.conversation={conversation}",
    }


def labels_in(values: Iterable[object]) -> list[str]:
    """The conversation ids in some headers' values, as bare hex, in order."""
    texts = (value.lower() for value in values if isinstance(value, str))
    return [found.replace("-", "") for text in texts for found in _ID.findall(text)]


@dataclass(eq=False)
class Hold:
    """One trial's hold on an address."""

    token: str = ""
    """Its session's. Empty until that is open."""
    spoil: Callable[[str], None] = lambda reason: None
    """Ends its session as an error."""
    calls: int = 0
    is_labelled: bool = False
    """A call has carried one of its own labels."""
    labels: set[str] = field(default_factory=set)
    foreign_labels: set[str] = field(default_factory=set)
    """Those of calls that were refused while it was alone at the address."""
    longest_turn: float = 0.0


class CallMatcher:
    """The trials at one address, and what their calls have shown about the service behind it."""

    def __init__(self, *, may_share: bool, gap: float | None, note: Callable[[str], None]) -> None:
        """`gap` fixes the seconds between trials that take turns. `note` tells a person what has been found out."""
        self.holds: list[Hold] = []
        self.is_shared = False
        """Any number of trials may hold the address, and only labelled calls are taken."""
        self.matched = 0
        self.strays = 0
        """Calls that came while no trial held the address."""
        self._may_share, self._fixed_gap, self._note = may_share, gap, note
        self._by_label: dict[str, Hold] = {}
        self._labelled_trials = 0
        self._needs_time = False
        self._suspects: Counter[str] = Counter()
        self._stale: set[str] = set()
        self._late: set[str] = set()
        self._draining: list[float] = []
        self._watched = 0
        self._lateness = 0.0
        self._left: float | None = None
        self._free_at = 0.0

    @property
    def is_quiet(self) -> bool:
        """No trial holds the address, and the service has had time to finish with the last one."""
        return not self.holds and not self._draining and time.monotonic() >= self._free_at

    @property
    def is_stuck(self) -> bool:
        """The service has long gone on working for a trial that is over, and its calls would pass for the next's."""
        waited = max((time.monotonic() - since for since in self._draining), default=0.0)
        return not self.is_shared and max(waited, 2 * self._lateness) > PATIENCE

    def enter(self) -> Hold:
        """Let a trial in. The address must be shared or quiet."""
        self.holds.append(Hold())
        return self.holds[-1]

    def label(self, hold: Hold, label: str) -> None:
        """From now on, a call with this label is the trial's."""
        hold.labels.add(label)
        self._by_label[label] = hold

    def has_token(self, token: str | None) -> bool:
        """Whether this is the secret token of a session at the address. A conversation's id is no secret."""
        return token in self._by_label and self._by_label[token].token == token

    def match(self, labels: Sequence[str]) -> str:
        """The token of the session that a call is for. `labels` has the freshest first. Raises Refusal."""
        labels = [label for label in labels if label not in self._stale]
        hold = self._by_labels(labels) if labels else self._by_time()
        if hold is None or not hold.token:
            self.strays += hold is None and not self.holds
            raise Refusal(_NO_TRIAL)
        hold.calls += 1
        self.matched += 1
        return hold.token

    def turn_ended(self, hold: Hold, seconds: float) -> None:
        """Weigh what a turn's calls showed. Call it before the user reads the reply, which may end the session."""
        hold.longest_turn = max(hold.longest_turn, seconds)
        if self.is_shared:
            return
        if hold.foreign_labels and not hold.is_labelled:
            hold.spoil(_FOREIGN)
            self._suspect(hold.foreign_labels - self._late)
        elif self._may_share and self._passes_labels_on(hold) and self._labelled_trials + 1 >= _TRIALS_TO_PROVE:
            self.is_shared = True
            self._note("The agent passes its context on to its tool calls, so trials now share the address.")

    def leave(self, hold: Hold) -> None:
        """The trial is over."""
        self.holds.remove(hold)
        for label in hold.labels:
            del self._by_label[label]
        self._labelled_trials += self._passes_labels_on(hold)
        self._watched += hold.calls > 0
        learned = LONG_GAP if self._watched <= _WATCHED_TRIALS else min(LONG_GAP, max(SHORT_GAP, hold.longest_turn))
        self._left = time.monotonic()
        self._close_for(learned if self._fixed_gap is None else self._fixed_gap)

    def turn_cut_off(self) -> Callable[[], None]:
        """The service is still working on a turn that we gave up. Returns what to call once it has answered."""
        since = time.monotonic()
        self._draining.append(since)

        def drained() -> None:
            self._draining.remove(since)
            self._left = time.monotonic()
            self._close_for(max(LONG_GAP, self._fixed_gap or 0))

        return drained

    def turn_lost(self) -> None:
        """The service may still be working on a turn, and will not tell us when it is done."""
        self._close_for(max(LOST_TURN_GAP, self._fixed_gap or 0))

    def _by_labels(self, labels: Sequence[str]) -> Hold | None:
        named = {self._by_label[label] for label in labels if label in self._by_label}
        if len(named) > 1:
            self._stop_sharing(_MIXED)
            return None
        hold = self._by_label.get(labels[0])
        if hold is not None:
            hold.is_labelled = True
        elif not self.holds:
            self._late.add(labels[0])
        elif not self.is_shared:
            # It is a late call of an earlier trial, or this trial's call on a connection that kept old headers.
            self.holds[0].foreign_labels.add(labels[0])
        elif named:
            self._stop_sharing(_MIXED)
        return hold

    def _by_time(self) -> Hold | None:
        if self.is_shared:
            self._stop_sharing(_UNLABELLED)
            return None
        if self.holds and not self._needs_time and self._may_share:
            self._note("Tool calls carry no context, so they are matched by time, one trial at a time at each address.")
        if self.holds or self._left is not None:
            self._needs_time = True
        if not self.holds and not self._draining and self._left is not None:
            self._came_late(time.monotonic() - self._left)
        return self.holds[0] if len(self.holds) == 1 and not self._draining else None

    def _came_late(self, seconds: float) -> None:
        if not self._lateness:
            self._note(
                "The agent called a tool after its conversation was over. That call was refused, and trials now leave "
                "a longer gap. If it can go on for longer still, pass --drain SECONDS."
            )
        self._lateness = max(self._lateness, seconds, LONG_GAP / 2)
        self._close_for(0)

    def _close_for(self, seconds: float) -> None:
        self._free_at = max(self._free_at, time.monotonic() + max(seconds, 2 * self._lateness))

    def _passes_labels_on(self, hold: Hold) -> bool:
        return hold.is_labelled and not hold.foreign_labels and not self._needs_time

    def _suspect(self, labels: set[str]) -> None:
        """A label that stands in for the own ones of two later trials belongs to a connection, and says nothing."""
        self._suspects.update(labels)
        stale = {label for label in labels if self._suspects[label] >= _TRIALS_TO_PROVE}
        if stale and not self._stale:
            self._note("The agent's tool calls keep the context of an earlier conversation, which is now ignored.")
        self._stale |= stale

    def _stop_sharing(self, reason: str) -> None:
        if self.is_shared:
            self._note(f"{reason} The trials in play are errors, and from now on trials take turns.")
        self.is_shared, self._needs_time, self._watched = False, True, 0
        self._close_for(LONG_GAP)
        for hold in self.holds:
            hold.spoil(reason)
