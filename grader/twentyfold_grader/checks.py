"""A task's checks in Python, for what data cannot say."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from types import ModuleType

from twentyfold_core.base import Row, digest
from twentyfold_core.effects import Effect
from twentyfold_core.errors import GraderError, InputError
from twentyfold_core.host import seconds_setting
from twentyfold_core.rules import GradingRules
from twentyfold_core.session import Call
from twentyfold_core.verdict import Finding
from twentyfold_grader.check_process import call_with_limit

_SECONDS = 10
"""For one check. TWENTYFOLD_CHECK_SECONDS gives another limit."""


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
    """A finding for each check that fails. If one broke, raises GraderError once the others have been heard."""
    try:
        seconds = seconds_setting("TWENTYFOLD_CHECK_SECONDS", _SECONDS)
    except InputError as error:
        raise GraderError(str(error)) from None
    broken = []
    for name in names:
        file, _, function = name.rpartition(":")
        source = rules.sources.get(file, "")
        try:
            reason, problem = call_with_limit(_run, file, source, function, evidence, seconds=seconds)
        except GraderError as error:
            reason, problem = None, f"{error}."
        if reason:
            yield Finding(kind="wrong" if evidence.effects else "missing", note=f"{name}: {reason}")
        elif problem:
            broken.append(f"The check {name} {problem}")
    if broken:
        raise GraderError(broken[0])


def _run(file: str, source: str, function: str, evidence: Evidence) -> tuple[str | None, str | None]:
    """Why the check failed the session, and what went wrong with the check itself.

    It passes by returning None or True. It fails by returning a reason or False, or by a failed `assert`.
    """
    try:
        check = getattr(_module(file, source), function)
    except Exception as error:
        return None, f"cannot be loaded: {type(error).__name__}: {error}"
    try:
        outcome = check(evidence)
    except AssertionError as error:
        outcome = str(error) or False
    except (Exception, SystemExit) as error:
        return None, f"raised {type(error).__name__}: {error}"
    if outcome is False or (isinstance(outcome, str) and outcome):
        return str(outcome or "failed."), None
    if outcome is None or outcome is True:
        return None, None
    return None, f"returned {outcome!r:.80}, not None, True, False or a reason."


@lru_cache(maxsize=64)
def _module(file: str, source: str) -> ModuleType:
    # Registered, because dataclasses and pydantic look a class's module up by name.
    module = ModuleType(f"twentyfold_check_{digest(file, source)}")
    sys.modules[module.__name__] = module
    # Never optimised, or `python -O` would drop the asserts and pass everything.
    exec(compile(source, file, "exec", optimize=0), vars(module))
    return module
