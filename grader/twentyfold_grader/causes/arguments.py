"""Comparing an agent's arguments with a reference's, whatever their spelling and whichever ids new rows got."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from twentyfold_core.matchers.labels import Labels, is_distinctive
from twentyfold_core.rules import GradingRules
from twentyfold_core.saved import PLACEHOLDER
from twentyfold_core.session import Call
from twentyfold_core.task import Task

_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,30})(?:\.\d{1,30})?")
_PROSE_WORDS = 3


@dataclass(frozen=True, slots=True)
class Difference:
    """One argument that is not as in the reference. None stands for one that was left out."""

    name: str
    given: Any
    right: Any

    @property
    def is_wording(self) -> bool:
        """Whether it is free text, which two right calls seldom share."""
        return is_prose(self.given) or is_prose(self.right)


class Comparer:
    """Gives values a form in which those that mean the same are equal. All new rows of one table look alike."""

    def __init__(self, task: Task, rules: GradingRules, calls: Sequence[Call]) -> None:
        labels = Labels([effect for part in task.expect.parts for effect in part.effects], rules)
        self._new = {label.id: label.table for label in labels.all}
        for change in (change for call in calls for change in call.changes):
            if change.before is None and change.key and rules.table(change.database, change.table).generated:
                self._new[next(iter(change.key.values()))] = change.table

    def form(self, value: Any, name: str = "") -> Hashable:
        """A hashable form of the value of the argument or column `name`. Every empty value has the form None."""
        if isinstance(value, dict):
            forms = ((key, self.form(inner, key)) for key, inner in value.items())
            return frozenset(pair for pair in forms if pair[1] is not None) or None
        if isinstance(value, list):
            return frozenset(Counter(self.form(inner, name) for inner in value).items()) or None
        if value is None or isinstance(value, bool):
            return "true" if value else None
        if value in self._new and (is_distinctive(value) or names_an_id(name)):
            return ("new", self._new[value])
        text = str(value).strip().casefold()
        return Decimal(text) if _NUMBER.fullmatch(text) else text or None

    def is_new(self, value: Hashable) -> bool:
        """Whether it is the id of a row that the right way or the session makes."""
        return value in self._new

    def forms_in(self, value: Any) -> set[Hashable]:
        """The forms of the single values inside a value, but for those too common to tell rows apart."""
        return {self.form(inner, name) for name, inner in scalars(value)} - {None, "true"}

    def differences(self, given: Any, right: Any, name: str = "") -> Iterator[Difference]:
        """Where two values differ, as deep inside them as can be told."""
        # The reference takes this value from a call that the session did not make, so it is not known.
        is_unknown = given is not None and isinstance(right, str) and PLACEHOLDER.fullmatch(right)
        if is_unknown or self.form(given, name) == self.form(right, name):
            return
        if isinstance(given, dict) and isinstance(right, dict):
            for key in {**right, **given}:
                yield from self.differences(given.get(key), right.get(key), key)
        elif _are_records(given) and _are_records(right) and len(given) == len(right):
            shared = {self.form(one) for one in given} & {self.form(one) for one in right}
            ours, theirs = ([one for one in side if self.form(one) not in shared] for side in (given, right))
            if len(ours) != len(theirs) or not ours:
                yield Difference(name, given, right)
                return
            for one, other in zip(ours, theirs, strict=True):
                yield from self.differences(one, other, name)
        else:
            yield Difference(name or "arguments", given, right)


def scalars(value: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    """Each single value inside a JSON value, with the nearest name above it."""
    if isinstance(value, Mapping):
        for key, inner in value.items():
            yield from scalars(inner, name if key.startswith("$") else key)
    elif isinstance(value, list):
        for inner in value:
            yield from scalars(inner, name)
    else:
        yield name, value


def names_an_id(name: str) -> bool:
    """Whether an argument or column is named as one that holds ids."""
    return name in ("id", "ids") or name.endswith(("_id", "_ids", "Id", "Ids"))


def is_prose(value: Any) -> bool:
    """Whether a value is text of several words."""
    return isinstance(value, str) and value.count(" ") >= _PROSE_WORDS - 1


def is_number(value: Any) -> bool:
    """Whether a value is a number, or text that spells one."""
    return bool(_NUMBER.fullmatch(str(value)))


def stems(text: str) -> set[str]:
    """The starts of the words in a name or a text, so that `verify_identity` meets `verifications`."""
    return {word.casefold().removesuffix("s").removesuffix("e")[:5] for word in re.findall(r"[A-Z]?[a-z]{3,}", text)}


def _are_records(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(inner, dict) for inner in value)
