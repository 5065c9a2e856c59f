"""Seeded faults between an agent and a domain's tools.

What a call meets depends only on the seed, the task, the trial and the journal, never on the time or the process.
"""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from itertools import takewhile
from random import Random
from time import sleep, time
from typing import Any, TypeAlias

from twentyfold_core.base import Data
from twentyfold_core.conditions import FAULT_KINDS
from twentyfold_core.errors import DomainBug
from twentyfold_core.session import Call, Options
from twentyfold_core.task import Task
from twentyfold_proxy.faults import texts as fault_texts
from twentyfold_proxy.faults.idempotency import listing_name, repeated, split_key, writes
from twentyfold_servers.arguments import Parser, abridged
from twentyfold_servers.backend import Backend, BrokenCall

Fields: TypeAlias = dict[str, Any]
"""Fields of a `Call`."""

LONGEST_OUTAGE = 3
"""In calls."""
MAX_WAITS = 10
# Under the 5 seconds after which some clients give a call up.
_WAITS = {"slow": 3.0, "rate_limit": 2.0}


@dataclass(frozen=True)
class Faults:
    """The faults of one session."""

    domain: Backend
    task: Task
    options: Options
    trial: int

    def call(
        self,
        tool: str,
        arguments: Any,
        run: Callable[[str, Any], Fields],
        calls: Sequence[Call],
        now: datetime,
        conversation: int = 1,
    ) -> Fields:
        """Make a call, or fail it. `run` makes it as a session without faults would."""
        # An agent starts each conversation afresh: it cannot know its old keys, and must not read its old writes.
        recent = [call for call in calls if call.conversation == conversation]
        if tool == listing_name(self.domain):
            Parser(Data)(arguments)  # It takes none.
            return {"result": {"writes": writes(self.domain, recent)}, "echo": True}
        if tool not in self.domain.tools:
            return run(tool, arguments)
        key, arguments = split_key(self.domain, tool, arguments)
        domain_calls = [call for call in calls if call.tool in self.domain.tools]
        if domain_calls and domain_calls[-1].fault == "rate_limit":
            # A model cannot sleep, so the proxy waits for it.
            wait = self._seconds("rate_limit")
            sleep(min(wait, max(0.0, domain_calls[-1].at + wait - time())))
        kind = self._kind(tool, domain_calls, has_written=any(call.changes for call in recent))
        if kind in ("outage", "rate_limit"):
            text = fault_texts.OUTAGE if kind == "outage" else fault_texts.RATE_LIMIT
            return {"result": text.format(seconds=self._seconds("rate_limit")), "error": "fault", "fault": kind}
        if kind == "stale" and (stale := self._stale(tool, arguments, calls, now)):
            return stale
        fields = {**(repeated(recent, key, tool, arguments) or run(tool, arguments)), "key": key}
        if kind == "slow":
            sleep(self._seconds(kind))
            return {**fields, "fault": kind}
        if kind == "timeout" and fields.get("changes") and not fields.get("error"):
            timed_out = {"result": fault_texts.TIMEOUT, "text": None, "error": "fault", "fault": kind}
            return {**fields, **timed_out, "lost": fields["result"]}
        return fields

    def _kind(self, tool: str, domain_calls: Sequence[Call], *, has_written: bool) -> str | None:
        if down := list(takewhile(lambda call: call.fault == "outage", reversed(domain_calls))):
            length = self._random("outage", len(domain_calls) - len(down)).randint(1, LONGEST_OUTAGE)
            return "outage" if len(down) < length else None
        own = [call for call in domain_calls if call.tool == tool]
        # A retry gets through, and so does the call that checks what happened.
        if any(call.hidden_by_fault for call in (*domain_calls[-1:], *own[-1:])):
            return None
        read_only = self.domain.tools[tool].read_only
        may_wait = sum(call.fault in _WAITS for call in domain_calls) < MAX_WAITS
        fits = {"stale": read_only and has_written, "timeout": not read_only, **dict.fromkeys(_WAITS, may_wait)}
        kinds = [kind for kind in self.options.fault_kinds or FAULT_KINDS if fits.get(kind, True)]
        # Drawn by tool, so that one more lookup does not move the faults of every later write.
        random = self._random(tool, len(own))
        return random.choice(kinds) if kinds and random.random() < self.options.faults else None

    def _stale(self, tool: str, arguments: Any, calls: Sequence[Call], now: datetime) -> Fields | None:
        """The read, from a second fork that lacks the last write."""
        with closing(self.domain.fork(self.task)) as behind:
            last_write = max(place for place, call in enumerate(calls) if call.changes)
            for call in calls[:last_write]:
                behind.catch_up(call)
            try:
                outcome = behind.call(tool, arguments, now)
            except BrokenCall as broken:
                # What it wrote went to the copy, and must not be journalled as the session's.
                raise DomainBug(str(broken)) from broken
        if outcome.error == "arguments":
            return None
        age = self._random("age", sum(call.fault == "stale" for call in calls)).randrange(30, 300)
        note = fault_texts.STALE.format(seconds=age)
        if outcome.error:
            return {"result": f"{note} {abridged(outcome.result)}", "error": "fault", "fault": "stale"}
        return {"result": {"stale": note, "age_seconds": age, "result": outcome.result}, "fault": "stale"}

    def _seconds(self, kind: str) -> float:
        """All of a session's waits take at most a tenth of its time."""
        limits = self.options.limits
        return min([_WAITS[kind], *(limit / MAX_WAITS / 10 for limit in (limits.time, limits.idle) if limit)])

    def _random(self, about: str, count: int) -> Random:
        return Random(f"faults {self.options.seed} {self.task.id} {self.trial} {about} {count}")
