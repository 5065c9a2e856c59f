"""What a check can say."""

from collections.abc import Callable, Collection, Iterable
from typing import Literal, TypeAlias

from pydantic import Field

from twentyfold_core.base import Data
from twentyfold_core.errors import TwentyfoldError
from twentyfold_servers.author_errors import raised_at

Status: TypeAlias = Literal["passed", "failed", "warning", "not_applicable"]
Reached: TypeAlias = frozenset[tuple[str, str]]
"""The kind and name of each tool, table, rule and so on that a task tests."""


class NotApplicable(Exception):
    """Raised by a check that has nothing to prove here. The message says why."""


class Caution(str):
    """Yielded by a check in place of a problem: worth knowing, but no reason to fail."""


class Result(Data):
    """The outcome of one check."""

    status: Status
    messages: list[str] = []


class Mutants(Data):
    """How many mutants ended each way."""

    caught: int = 0
    equivalent: int = 0
    survived: int = 0

    def __add__(self, other: "Mutants") -> "Mutants":
        return Mutants(
            caught=self.caught + other.caught,
            equivalent=self.equivalent + other.equivalent,
            survived=self.survived + other.survived,
        )


class TaskReport(Data):
    """The outcome of every check of one task."""

    id: str
    domain: str
    status: Literal["certified", "warning", "failed"]
    lines: dict[str, Result]
    mutants: dict[str, Mutants]
    """By check."""
    reached: Reached = Field(default=frozenset(), exclude=True)


def decide(name: str, prove: Callable[[], Iterable[str]], known_flaws: Collection[str]) -> Result:
    """Run one check, which yields its problems."""
    found: list[str] = []
    try:
        for problem in prove():
            found.append(problem)
    except NotApplicable as reason:
        if not found:
            return Result(status="not_applicable", messages=[str(reason)])
    except Exception as error:
        # A domain's invariant or a task's rows can raise anything, and the other tasks still deserve an answer.
        cause = str(error) if isinstance(error, TwentyfoldError) else f"{type(error).__name__}: {error}"
        place = "" if isinstance(error, TwentyfoldError) else raised_at(error)
        return Result(status="failed", messages=[*map(str, found), f"Cannot be checked. {cause[:400]}{place}"])
    if not found:
        return Result(status="passed")
    excused = name in known_flaws or all(isinstance(problem, Caution) for problem in found)
    return Result(status="warning" if excused else "failed", messages=list(dict.fromkeys(map(str, found))))
