"""Making a conversation's calls again on a fresh fork, where new rows get other ids and the clock reads otherwise."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from twentyfold_core.journal import is_talk
from twentyfold_core.matchers.labels import is_distinctive
from twentyfold_core.session import Call, Limits, Options
from twentyfold_core.task import Task
from twentyfold_core.values import Path, as_json
from twentyfold_grader.readable import cut
from twentyfold_proxy.live_session import LiveSession
from twentyfold_runner.certify.leaves import DATE, NUMBER, dotted, is_day, leaves, name_of
from twentyfold_runner.certify.replay import new_ids
from twentyfold_runner.recording.ids import ID_NAME, Made, is_seeded, is_ungraded, swapped
from twentyfold_servers.backend import Backend
from twentyfold_servers.importing.chats import Said

_TOKEN = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d[\d:.+Z-]*)?|(?:(?<!\w)-(?=\d))?\w+(?:[-.@]\w+)*")
_COMPLAINT = re.compile(r"error|invalid|required|missing", re.IGNORECASE)
_EPOCH = 10**9


@dataclass
class Followed:
    """A conversation as it went on the fork."""

    entries: list[Said | Call] = field(default_factory=list)
    made: dict[Made, Any] = field(default_factory=dict)
    """For each value that the original made up, and that differs here: the one that the fork made."""
    mismatch: str | None = None
    """How the first result that is not the original's differs."""

    @property
    def calls(self) -> list[Call]:
        """The entries that are calls."""
        return [entry for entry in self.entries if isinstance(entry, Call)]


def follow(entries: Sequence[Said | Call], domain: Backend, task: Task) -> Followed:
    """Make each call, with the fork's own ids in place of those that the original was given."""
    followed, rules = Followed(), domain.rules
    with LiveSession(domain, task, Options(limits=Limits(calls=None))) as session:
        for entry in entries:
            if isinstance(entry, Said):
                # A user's words are fixed, so they cannot name an id that each session makes anew.
                in_words = {made: f"the new {made.noun}" for made in followed.made if not made.is_short_number}
                others = followed.made if entry.speaker == "agent" else in_words
                followed.entries.append(Said(entry.speaker, swapped(entry.text, others, "", rules)))
                continue
            call = session.call(entry.tool, swapped(entry.arguments, followed.made, entry.tool, rules))
            if not call.error and call.tool in domain.tools and not domain.tools[call.tool].read_only:
                late = session.fork.late_changes(always_wait=False)
                call = call.model_copy(update={"changes": [*call.changes, *late]})
            followed.entries.append(call)
            if call.error == "bug":
                followed.mismatch = followed.mismatch or f"{call.tool} crashed: {session.error}"
                break
            if not is_talk(call):
                difference = _Comparison(followed, domain, task).of(entry, call)
                followed.mismatch = followed.mismatch or difference
    return followed


class _Comparison:
    """Compares a result with the original's, and learns the ids that stand for each other."""

    def __init__(self, followed: Followed, domain: Backend, task: Task) -> None:
        self._followed, self._domain, calls = followed, domain, followed.calls
        self._given = json.dumps([task.rows, [call.arguments for call in calls]], ensure_ascii=False)
        self._new_ids = [pair for call in calls for pair in new_ids(call, domain.rules)]
        self._new_ids = [(table, key) for table, key in self._new_ids if not is_ungraded(table, domain.rules)]
        self._written = [
            (change.table, name_of(path), leaf)
            for call in calls
            for change in call.changes
            if not is_ungraded(change.table, domain.rules)
            for column, value in (change.after or {}).items()
            if value != (change.before or {}).get(column)
            for path, leaf in leaves(as_json(value), (column,))
        ]
        self._days = {str(leaf)[:10] for _, _, leaf in self._written} | {str(call.clock)[:10] for call in calls}

    def of(self, original: Call, call: Call) -> str | None:
        """How the call went otherwise than the original, if it did."""
        name = f"{call.tool} {_shown(call.arguments)}"
        if call.error:
            # Most logs do not mark a failure, and clients put words of their own around its text.
            logged = swapped(original.result, self._followed.made, call.tool, self._domain.rules)
            texts = [json.dumps(logged), *(str(leaf) for _, leaf in leaves(logged))]
            is_same = original.error or any(_wording(str(call.result)) in _wording(text) for text in texts)
            # Bad arguments are refused by the client or the proxy, each in its own words.
            is_same = is_same or (call.error == "arguments" and _is_complaint(logged))
            return None if is_same else f"{name} gave {_shown(original.result)}, but here fails: {_shown(call.result)}"
        if original.error:
            return f"{name} failed with {_shown(original.result)}, but here succeeds."
        differences = list(self._differences(original.result, call.result, ()))
        for path, then, now in differences[:1]:
            place = f" at {dotted(path)}" if path else ""
            return f"{name} gave {_shown(then)}{place}, but here gives {_shown(now)}."
        return None

    def _differences(self, then: Any, now: Any, path: Path) -> Iterator[tuple[Path, Any, Any]]:
        if isinstance(then, dict) and then.keys() == {"result"} and not (isinstance(now, dict) and "result" in now):
            then = as_json(then["result"])
        if isinstance(then, dict) and isinstance(now, dict) and (then.keys() & now.keys() or then == now):
            if then.get("error") and "error" not in now:
                yield (*path, "error"), then["error"], None
            # A log may have been trimmed, and a tool may have gained a field since.
            for name in (name for name in now if name in then):
                yield from self._differences(then[name], now[name], (*path, name))
        elif isinstance(then, list) and isinstance(now, list):
            if len(then) != len(now):
                yield path, f"a list of {len(then)}", f"a list of {len(now)}"
            for index, pair in enumerate(zip(then, now, strict=False)):
                yield from self._differences(*pair, (*path, index))
        elif not self._is_same(then, now, name_of(path)) and not self._is_same_text(then, now):
            yield path, then, now

    def _is_same_text(self, then: Any, now: Any) -> bool:
        """A result in prose is compared word by word, and a word before a number is that number's name."""
        texts = [one if isinstance(one, str) else json.dumps(one, ensure_ascii=False) for one in (then, now)]
        before, after = map(_TOKEN.findall, texts)
        names = ["", *after]
        return len(before) == len(after) and all(map(self._is_same, before, after, names))

    def _is_same(self, then: Any, now: Any, name: str) -> bool:
        if then == now or _number(then) == _number(now) is not None or (then in (None, "") and now in (None, "")):
            return True
        if not isinstance(then, str | int | float) or not isinstance(now, str | int | float):
            return False
        if is_day(str(then)) and is_day(str(now)):
            # A log's times are its own. Those of the seed must agree, though not in their spelling.
            return str(now)[:10] in self._days or _minute(str(then)) == _minute(str(now))
        if any(str(made.value) == str(then) and str(new) == str(now) for made, new in self._followed.made.items()):
            return True
        made = self._made(then, now, name)
        if made:
            self._followed.made[made] = now
        is_written = any(leaf == now for _, _, leaf in self._written)
        return bool(made) or (is_written and all((_number(one) or 0) > _EPOCH for one in (then, now)))

    def _made(self, then: Any, now: Any, name: str) -> Made | None:
        """The original's value, if the fork's is one that it has just made up."""
        if isinstance(then, float) or " " in f"{then}{now}" or str(now) in map(str, self._followed.made.values()):
            return None
        homes = [(table, column) for table, column, leaf in self._written if str(leaf) == str(now)]
        keys = [table for table, key in self._new_ids if str(key) == str(now)]
        if is_distinctive(now):
            is_new = bool(keys) or (str(now) not in self._given and not is_seeded(self._domain, str(now)))
            return Made(then, *(homes[0] if homes else ("", name))) if is_new else None
        for table in keys:
            made = Made(then, table, name)
            if ID_NAME.search(name) or made.noun.endswith(name.lower()) or not made.is_short_number:
                return made
        own = [(table, column) for table, column in homes if ID_NAME.search(column) and not column.endswith("_id")]
        return Made(then, *own[0]) if own and str(now) not in _TOKEN.findall(self._given) else None


def _is_complaint(result: Any) -> bool:
    return bool(result.get("error") if isinstance(result, dict) else _COMPLAINT.search(str(result)))


def _number(value: Any) -> Decimal | None:
    with suppress(ArithmeticError):
        if isinstance(value, int | float) or NUMBER.fullmatch(str(value)):
            return Decimal(str(value))
    return None


def _minute(text: str) -> tuple[str | None, ...]:
    found = DATE.fullmatch(text)
    return found.groups() if found else ()


def _wording(text: str) -> str:
    """The text's words. Its times are left out."""
    return " ".join(token for token in _TOKEN.findall(text) if not is_day(token))


def _shown(value: Any) -> str:
    return cut(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False), 120)
