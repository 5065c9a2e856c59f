"""A task's checks in Python, for what data cannot say."""

import copy
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from types import ModuleType

from twentyfold_core.base import Row, digest
from twentyfold_core.effects import Effect
from twentyfold_core.errors import GraderError
from twentyfold_core.rules import GradingRules
from twentyfold_core.session import Call
from twentyfold_core.verdict import Finding


@dataclass(frozen=True)
class Evidence:
    """What a check is given. Values are as in a task file: money is "19.90", and dates are ISO text."""

    effects: Sequence[Effect]
    calls: Sequence[Call]
    told: Sequence[str]
    """Each message that reached the user."""

    def inserted(self, table: str) -> list[Row]:
        """The new rows of the table."""
        return [effect.after or {} for effect in self.effects if (effect.table, effect.change) == (table, "insert")]

    def updated(self, table: str) -> list[Row]:
        """As they stand at the end."""
        return [effect.after or {} for effect in self.effects if (effect.table, effect.change) == (table, "update")]

    def deleted(self, table: str) -> list[Row]:
        """The rows of the table that are gone, as they stood at the start."""
        return [effect.before or {} for effect in self.effects if (effect.table, effect.change) == (table, "delete")]


def check_findings(names: Sequence[str], rules: GradingRules, evidence: Evidence) -> Iterator[Finding]:
    """A check passes by returning None or True. It fails by returning a reason or False, or by a failed `assert`."""
    for name in names:
        file, _, function = name.rpartition(":")
        try:
            check = getattr(_module(file, rules.sources[file]), function)
        except Exception as error:
            raise GraderError(f"Cannot load the check {name}: {type(error).__name__}: {error}") from error
        try:
            outcome = check(copy.deepcopy(evidence))
        except AssertionError as error:
            outcome = str(error) or False
        except (Exception, SystemExit) as error:
            raise GraderError(f"The check {name} raised {type(error).__name__}: {error}") from error
        if outcome is False or (isinstance(outcome, str) and outcome):
            yield Finding(kind="wrong" if evidence.effects else "missing", note=f"{name}: {outcome or 'failed.'}")
        elif outcome is not None and outcome is not True:
            raise GraderError(f"The check {name} returned {outcome!r:.80}, not None, True, False or a reason.")


@lru_cache(maxsize=64)
def _module(file: str, source: str) -> ModuleType:
    # Registered, because dataclasses and pydantic look a class's module up by name.
    module = ModuleType(f"twentyfold_check_{digest(file, source)}")
    sys.modules[module.__name__] = module
    # Never optimised, or `python -O` would drop the asserts and pass everything.
    exec(compile(source, file, "exec", optimize=0), vars(module))
    return module
