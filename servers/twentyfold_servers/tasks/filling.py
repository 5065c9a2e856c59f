"""Putting a row's values where a task file says `{{row.NAME}}`. Whatever they hold, they stay values."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

from twentyfold_core.base import Row
from twentyfold_core.matchers.labels import Labels, is_distinctive
from twentyfold_core.rules import GradingRules
from twentyfold_core.saved import placeholders
from twentyfold_core.task import Task
from twentyfold_core.values import MATCHERS, portable
from twentyfold_servers.files.cells import known_as, resolve
from twentyfold_servers.files.documents import (
    MAX_DEPTH,
    MAX_YAML_BYTES,
    Fields,
    FileValueError,
    Items,
    Text,
    too_deep,
    within,
)
from twentyfold_servers.files.notation import has_time_of_day
from twentyfold_servers.tasks.dates import in_form

_VALUE = re.compile(r"\{\{\s*\$?row\.([^{}|]*)(?:\|([^{}]*))?\}\}", re.IGNORECASE)
_MISTYPED = re.compile(r"\{\s*\$?row[.\[]\S*", re.IGNORECASE)
_RESERVED = (*MATCHERS, "$raw", "$bytes")


def uses_a_row(node: Any) -> bool:
    """Whether a part of a task file takes a value from the row."""
    return any(isinstance(one, Text) and not one.literal and _VALUE.search(one) for one in _within(node))


def columns_used(node: Any, row: Row) -> list[str]:
    """The row's columns that a part of a task file takes values from. A misspelt one is left for `Filler` to name."""
    texts = (one for one in _within(node) if isinstance(one, Text) and not one.literal)
    names = (known_as(name.strip(), row) for text in texts for name, _ in _VALUE.findall(text))
    return sorted({name for name in names if name})


def unfilled(text: str) -> str | None:
    """What to say of a text that asks for a row's value, in a task that has no row."""
    found = _VALUE.search(text)
    return f"{found[0][:60]} is only text here, since it takes a `for_each` to fill it in." if found else None


def _within(node: Any) -> Iterator[Any]:
    yield node
    if isinstance(node, dict | list):
        for inner in (*node, *node.values()) if isinstance(node, dict) else node:
            yield from _within(inner)


class Filler:
    """Fills one task from one row. The stored form has no escapes, so a value that it would misread is refused."""

    def __init__(self, document: Fields, row: Row) -> None:
        self._row, self._characters = row, 0
        mappings = (node for node in _within(document) if isinstance(node, dict))
        saves = (inner for node in mappings for key, inner in node.items() if known_as(key, ("save",)))
        self._saved = {name for save in saves if isinstance(save, dict) for name in save}
        self._expected: list[tuple[str, Text]] = []
        """Each text that the row put under `expect`, and where."""

    def filled(self, node: Any, part: str) -> Any:
        """A copy of what stands under the top-level key `part`. Raises FileValueError."""
        if isinstance(node, Text):
            return node if node.literal else self._text(node, part)
        if not isinstance(node, dict | list):
            return node
        copy: Fields | Items
        if isinstance(node, dict):
            copy = Fields()
            for name, inner in node.items():
                copy[self._name(name, part, copy)] = self.filled(inner, part)
        else:
            copy = Items(self.filled(inner, part) for inner in node)
        copy.line = getattr(node, "line", 0)
        return copy

    def _name(self, written: Any, part: str, taken: Fields) -> Any:
        name = self._text(written, part, whole=False) if uses_a_row(written) else written
        with within(written, written):
            if name in taken:
                raise ValueError(f"the key {str(name)!r} is given twice.")
            if name is not written:
                _require_unreserved(name)
        return name

    def _text(self, written: Text, part: str, *, whole: bool = True) -> Any:
        for name in (name for name in placeholders(written) if name in self._row and name not in self._saved):
            raise FileValueError(f"{{{{{name}}}}}: for the row's value, write {{{{row.{name}}}}}.", written)
        if mistyped := _MISTYPED.search(_VALUE.sub("", written)):
            raise FileValueError(f"{mistyped[0][:60]}: a row's value is written {{{{row.NAME}}}}.", written)
        if whole and (alone := _VALUE.fullmatch(written)):
            with within(written, written):
                return self._node(self._value(alone, written), written, part)
        if not _VALUE.search(written):
            return written

        def spelt(found: re.Match[str]) -> str:
            with within(found[0], written):
                value = self._value(found, written)
                if value is None:
                    raise ValueError("it is null, which cannot be part of a text. Use IS NOT NULL or coalesce().")
                return self._noted(_spelt(value), written, part)

        text = _VALUE.sub(spelt, written)
        with within(_VALUE.findall(written)[0][0].strip(), written):
            return self._as_text(text, written)

    def _value(self, found: re.Match[str], written: Text) -> Any:
        value = self._row[resolve("column", found[1].strip(), self._row, written)]
        form = (found[2] or "").strip()
        if form and form not in ("money", "words", "epoch") and "%" not in form:
            raise ValueError("after | comes `money`, `words`, `epoch`, or a format such as %d/%m/%Y.")
        if not form or value is None:
            return value
        text = _spelt(value)
        try:
            if form == "money":
                return Decimal(text).quantize(Decimal("0.01"), ROUND_HALF_UP)
            shown = in_form(datetime.fromisoformat(text), form, is_day=not has_time_of_day(text))
        except (ArithmeticError, ValueError):
            raise ValueError(f"{text[:60]!r} is not {'an amount' if form == 'money' else 'an ISO date'}.") from None
        return int(shown) if form == "epoch" else shown

    def _node(self, value: Any, written: Text, part: str, depth: int = 0) -> Any:
        """The value as if it had been typed there: text in quotes, and anything else bare."""
        if depth > MAX_DEPTH:
            raise too_deep(written.line)
        node: Fields | Items
        if isinstance(value, dict):
            names = [self._as_text(self._noted(name, written, part), written) for name in value]
            for name in names:
                _require_unreserved(name)
            inner = (self._node(one, written, part, depth + 1) for one in value.values())
            node = Fields(zip(names, inner, strict=True))
        elif isinstance(value, list):
            node = Items(self._node(one, written, part, depth + 1) for one in value)
        elif value is None or isinstance(value, int | float | Decimal):
            return Text(_spelt(value), written.line)
        else:
            return self._as_text(self._noted(_spelt(value), written, part), written)
        node.line = written.line
        return node

    def _noted(self, text: str, written: Text, part: str) -> str:
        self._characters += len(text)
        if self._characters > MAX_YAML_BYTES:
            raise ValueError(f"with the row's values, the task is past the limit of {MAX_YAML_BYTES // 2**20} MiB.")
        if known_as(part, ("services",)) and ("{" in text or "}" in text):
            raise ValueError("it holds braces, which a stand-in's reply would fill in. Leave this row out.")
        if known_as(part, ("expect",)):
            self._expected.append((text, written))
        return text

    def _as_text(self, text: str, written: Text) -> Text:
        for name in Counter(placeholders(text)) - Counter(placeholders(written)):
            if name in self._saved:
                raise ValueError(f"it holds {{{{{name}}}}}, which a step saves. Save that value under another name.")
        node = Text(text, written.line, bare=False)
        # Only where the row brought braces, so that a misspelt saved name is still found elsewhere.
        node.literal = text.count("{") > _VALUE.sub("", written).count("{")
        return node

    def require_no_labels(self, task: Task, rules: GradingRules) -> None:
        """Raises FileValueError if the grader would take some of the row's text for one of the task's labels."""
        labels = Labels([effect for ending in task.expect.parts for effect in ending.effects], rules)
        for label in sorted(label.id for label in labels.all if is_distinctive(label.id)):
            as_a_word = re.compile(rf"(?<![^\W_]){re.escape(label)}(?![^\W_])")
            for written in (written for text, written in self._expected if as_a_word.search(text)):
                advice = "Give the label another name."
                raise FileValueError(f"{written}: it holds {label}, which is a label of this task. {advice}", written)


def _require_unreserved(name: str) -> None:
    if known_as(name, _RESERVED):
        raise ValueError(f"it has a field {name}, which would be read as a matcher. Leave this row out.")


def _spelt(value: Any) -> str:
    if isinstance(value, float | Decimal) and not math.isfinite(value):
        raise ValueError(f"{value} is not a number that a task can hold.")
    if isinstance(value, Decimal):
        # 12.500 could be read as twelve thousand.
        return re.sub(r"(\.\d\d\d*?)0+$", r"\1", format(value, "f"))
    if value is None or isinstance(value, int | float | dict | list):
        return json.dumps(portable(value), ensure_ascii=False, default=str)
    return str(portable(value))
