"""Mutants share most of their calls, so a call in a state that was met before is not run again."""

import json
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any, TypeAlias

from twentyfold_core.base import Row
from twentyfold_core.session import Change
from twentyfold_proxy.user.base import Turn, UserReply
from twentyfold_proxy.user.scripted import ScriptedUser
from twentyfold_servers.backend import Fork, Outcome

Memo: TypeAlias = dict[tuple[str, str, datetime], tuple[Outcome, "Memo | None"]]
"""For one state: each call's outcome, and the memo of the next state if it changed anything."""


class RememberingFork(Fork):
    """A fork that answers from the memo, and brings the real one up to date only when it must."""

    def __init__(self, fork: Fork, memo: Memo) -> None:
        self._fork, self._memo = fork, memo
        self._behind: list[Sequence[Change]] = []

    def _current(self) -> Fork:
        while self._behind:
            self._fork.restore(self._behind.pop(0))
        return self._fork

    def call(self, tool: str, arguments: Any, now: datetime) -> Outcome:
        key = (tool, json.dumps(arguments, sort_keys=True), now)
        if key not in self._memo:
            outcome = self._current().call(tool, arguments, now)
            if not outcome.error and (late := self._fork.late_changes(always_wait=False)):
                outcome = replace(outcome, changes=[*outcome.changes, *late])
            self._memo[key] = (outcome, {} if outcome.changes else None)
        elif changes := self._memo[key][0].changes:
            self._behind.append(changes)
        outcome, following = self._memo[key]
        if following is not None:
            self._memo = following
        return outcome

    def restore(self, changes: Sequence[Change]) -> None:
        if changes:
            self._behind.append(changes)
            self._memo = {}

    def rows(self, table: str, where: Row | None = None, database: str | None = None) -> list[Row]:
        return self._current().rows(table, where, database)

    def breaches(self, now: datetime) -> list[str]:
        return self._current().breaches(now)

    def close(self) -> None:
        self._fork.close()


class RememberingUser:
    """The scripted user of one task, who is asked once for each conversation that leads up to a message."""

    def __init__(self) -> None:
        self._user = ScriptedUser()
        self._replies: dict[str, UserReply] = {}

    def answer(self, turn: Turn) -> UserReply:
        # A last message is not heard, the user's tools must run each time, and a later conversation has another user.
        if turn.finishing or turn.domain.model_user_tools or turn.task.later:
            return self._user.answer(turn)
        before = [(call.tool, call.arguments, call.result, [*map(vars, call.changes)]) for call in turn.calls]
        key = repr([before, turn.message, turn.about, turn.user_decides, turn.greeting])
        if key not in self._replies:
            self._replies[key] = self._user.answer(turn)
        return self._replies[key]
