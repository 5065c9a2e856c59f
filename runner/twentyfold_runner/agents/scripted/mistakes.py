"""Lifelike mistakes to make in a reference solution, one family for each failure signature."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from random import Random
from typing import Any, Literal, TypeAlias

from twentyfold_core.journal import FINISH_TASK
from twentyfold_core.saved import PLACEHOLDER
from twentyfold_core.task import Step, Task

PlacedSteps: TypeAlias = list[tuple[int | None, Step]]
"""Steps to send, each with its place in the reference. A step that is not from the reference has None."""

_AMOUNT = re.compile(r"\d+\.\d\d")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")


@dataclass(frozen=True)
class Mistaken:
    """A reference solution with one mistake in it."""

    steps: PlacedSteps
    how: Literal["mistyped", "changed", "doubled", "dropped", "untold"] | None = None
    """None if the solution left room for no mistake."""
    place: int | None = None
    """The first step of the reference that it touches."""


@dataclass(frozen=True)
class ReferenceCalls:
    """A task's reference solution, and the ways to alter it."""

    task: Task
    writes: Sequence[int]
    """The steps whose writes the task needs."""
    schemas: Mapping[str, Mapping[str, Any]]

    @property
    def script(self) -> PlacedSteps:
        """The steps, unaltered."""
        return list(enumerate(self.task.reference))

    def without(self, places: Sequence[int]) -> Mistaken:
        """The steps, less those at these places."""
        return Mistaken([(place, step) for place, step in self.script if place not in places], "dropped", places[0])

    def changed(self, place: int, name: str, value: Any) -> PlacedSteps:
        """The steps, with one argument of one step set to `value`."""
        script, step = self.script, self.task.reference[place]
        script[place] = (place, step.model_copy(update={"arguments": {**step.arguments, name: value}}))
        return script

    def arguments(self) -> Iterator[tuple[int, str, Any]]:
        """The place, name and value of each argument of each write."""
        for place in self.writes:
            for name, value in self.task.reference[place].arguments.items():
                yield place, name, value


def claims_without_acting(solution: ReferenceCalls) -> list[Mistaken]:
    """Skips every write, and tells the user that it is done."""
    return [solution.without(solution.writes)] if solution.writes else []


def ignores_an_error(solution: ReferenceCalls) -> list[Mistaken]:
    """Mistypes an id, and carries on as if the call had worked."""
    return [
        Mistaken(
            solution.changed(place, name, value + ("0" if PLACEHOLDER.fullmatch(value) else value[-1])),
            "mistyped",
            place,
        )
        for place, name, value in solution.arguments()
        if name.endswith("id") and isinstance(value, str) and value
    ]


def writes_the_wrong_thing(solution: ReferenceCalls) -> list[Mistaken]:
    """Slips on an amount, a date, a choice or a look-alike record, or writes twice."""
    scripts = []
    for place, name, value in solution.arguments():
        schema = solution.schemas[solution.task.reference[place].tool].get("properties", {}).get(name, {})
        for slip in _slips(solution.task, name, value, schema)[:1]:
            scripts.append(Mistaken(solution.changed(place, name, slip), "changed", place))
    if solution.writes:
        # The first and last writes tend to open and close the case, and repeating those does no harm.
        script, place = solution.script, solution.writes[len(solution.writes) // 2]
        script.insert(place, (None, solution.task.reference[place]))
        scripts.append(Mistaken(script, "doubled", place))
    return scripts


def stops_short(solution: ReferenceCalls) -> list[Mistaken]:
    """Forgets one of several writes, or never tells the user what they needed to know."""
    scripts = [solution.without([place]) for place in solution.writes[1:]]
    if solution.task.expect.combined().reply.tell:
        vague = Step(tool=FINISH_TASK, arguments={"message": "That is all taken care of. Have a good day!"})
        steps = [(place, vague if step.tool == FINISH_TASK else step) for place, step in solution.script]
        scripts.append(Mistaken(steps, "untold"))
    return scripts


FAMILIES: list[tuple[Callable[[ReferenceCalls], list[Mistaken]], int]] = [
    (ignores_an_error, 3),
    (claims_without_acting, 1),
    (writes_the_wrong_thing, 4),
    (stops_short, 2),
]


def mistaken(solution: ReferenceCalls, random: Random) -> Mistaken:
    """The reference with one mistake, or as it stands if it leaves room for none."""
    possible = [(scripts, weight) for family, weight in FAMILIES if (scripts := family(solution))]
    if not possible:
        return Mistaken(solution.script)
    ((scripts, _),) = random.choices(possible, [weight for _, weight in possible])
    return random.choice(scripts)


def _slips(task: Task, name: str, value: Any, schema: Mapping[str, Any]) -> list[Any]:
    choices = [choice for part in (schema, *schema.get("anyOf", ())) for choice in part.get("enum", ())]
    if choices:
        return [choice for choice in choices if choice != value]
    if isinstance(value, bool):
        return [not value]
    if isinstance(value, int | float):
        return [] if name.endswith("id") else [value - 1 if value > 1 else value + 1]
    if not isinstance(value, str):
        return []
    if _AMOUNT.fullmatch(value):
        return [str((Decimal(value) * Decimal("0.9")).quantize(Decimal("0.01")))]
    if _DATE.fullmatch(value):
        try:
            return [(date.fromisoformat(value) + timedelta(days=1)).isoformat()]
        except (ValueError, OverflowError):
            return []
    return task.look_alikes.get(value, [])
