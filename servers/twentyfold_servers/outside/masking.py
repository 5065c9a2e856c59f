"""Keeping a secret that a server stores in its rows out of the session's journal."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

from twentyfold_core.base import digest
from twentyfold_core.redaction import Passwords
from twentyfold_core.session import Change
from twentyfold_core.task import Task
from twentyfold_servers.outside.database.state_reader import StateReader


class Masks:
    """Swaps each secret for a mask, and back again for a copy that is rebuilt from a journal.

    A mask holds a hash, so that an agent cannot write one to have a secret put in its place.
    """

    def __init__(self, passwords: Passwords, reader: StateReader) -> None:
        self._masks = {secret: f"[redacted {digest(secret)[:8]}]" for secret in passwords.distinct}
        self._is_seeded: Callable[[str], bool] = cache(reader.seed_holds)

    def put_on(self, changes: list[Change], task: Task) -> list[Change]:
        """What the task or the seed spells out stays: it is data, such as a PROJECT_KEY, and is in the run anyway."""
        written = _found_in([_rows(change) for change in changes], self._masks) if self._masks else []
        if not written:
            return changes
        # A recorded task gets its reference only afterwards, and must be masked as it was while it was played.
        in_task = _found_in(task.model_dump(mode="json", exclude={"reference"}), self._masks)
        hidden = [secret for secret in written if secret not in in_task and not self._is_seeded(secret)]
        return _swapped(changes, {secret: self._masks[secret] for secret in hidden})

    def take_off(self, changes: Sequence[Change]) -> Sequence[Change]:
        """The changes as the server made them."""
        return _swapped(changes, {mask: secret for secret, mask in self._masks.items()}) if self._masks else changes


def _rows(change: Change) -> dict[str, Any]:
    return {"key": change.key, "before": change.before, "after": change.after}


def _found_in(value: Any, secrets: Mapping[str, str]) -> list[str]:
    return [secret for secret in secrets if _replaced(value, {secret: ""}) != value]


def _swapped(changes: Sequence[Change], swaps: Mapping[str, str]) -> list[Change]:
    return [change.model_copy(update=_replaced(_rows(change), swaps)) for change in changes]


def _replaced(value: Any, swaps: Mapping[str, str]) -> Any:
    if isinstance(value, dict):
        return {name: _replaced(inner, swaps) for name, inner in value.items()}
    if isinstance(value, list):
        return [_replaced(inner, swaps) for inner in value]
    for old, new in swaps.items() if isinstance(value, str) else ():
        value = value.replace(old, new)
    return value
