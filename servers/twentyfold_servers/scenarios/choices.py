"""From a scenario's choices to what its task accepts: a few whole endings, or a request for each choice."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import count, product
from math import prod
from random import Random
from typing import Any, TypeAlias

from twentyfold_core.base import digest
from twentyfold_core.errors import DomainBug
from twentyfold_core.matchers.labels import Label, Labels, Renaming
from twentyfold_core.rules import GradingRules
from twentyfold_core.task import Ending, Expect, Expected, Fact, Reply, Request, Step
from twentyfold_servers.scenarios.story import Choice

Run: TypeAlias = Callable[[Sequence[int]], tuple[Ending, list[Choice]]]
"""Runs the scenario with the options at these indexes. Returns its ending, and the choices that it met."""
Item: TypeAlias = tuple[str, Any]
"""One thing that an ending expects: "effects" and an effect, or "tell" or "never" and a fact."""

_MAX_ENDINGS = 16
_ROUNDS = 3
"""How far a new row's name reaches through the new rows that it points at."""
_SAMPLES_PER_PAIR = 16
_MEND = "Make those that interact one choose() among whole combinations, or grade what varies with a matcher."


class _Contents:
    """An ending's items, keyed so that they compare equal whichever ids the new rows got."""

    def __init__(self, ending: Ending, rules: GradingRules) -> None:
        self.reference, self._labels = ending.reference, Labels(ending.effects, rules)
        new_rows = {label: effect for effect in ending.effects if (label := self._labels.of(effect))}
        self.names: dict[Label, str] = {}
        """Each new row's label, and a digest of what the row holds."""
        for _ in range(_ROUNDS):
            self.names = {label: digest(self.renamed(one, self.names).plain()) for label, one in new_rows.items()}
        items: list[Item] = [("effects", effect) for effect in ending.effects]
        items += [(kind, fact) for kind in ("tell", "never") for fact in getattr(ending.reply, kind)]
        self.items = [(digest(kind, self.renamed(one, self.names).plain()), (kind, one)) for kind, one in items]
        self.keys = Counter(key for key, _ in self.items)
        sharing = Counter(self.names.values())
        self.is_ambiguous = any(
            sharing[self.names[label]] > 1 for _, one in items for label in self._labels.used_by(one)
        )
        """Whether something refers to a new row that its contents do not tell from another."""

    def renamed(self, item: Expected | Fact, names: Renaming) -> Expected | Fact:
        """The item with other ids for its labels."""
        if isinstance(item, Fact):
            return self._labels.renamed_fact(item, names)
        return self._labels.renamed_effect(item, names)


def whole_endings(choices: Sequence[Choice], run: Run) -> list[Ending] | None:
    """An ending for each path through the choices but the first. None if a choice is named, or there are too many."""
    endings: list[Ending] = []
    picked: tuple[int, ...] = ()
    waiting: list[tuple[int, ...]] = []
    while not any(choice.is_named for choice in choices):
        for position in range(len(picked), len(choices)):
            before = (*picked, *[0] * (position - len(picked)))
            waiting += [(*before, option) for option in range(1, choices[position].options)]
        if not waiting:
            return endings
        if 1 + len(endings) + len(waiting) > _MAX_ENDINGS:
            break
        picked = waiting.pop(0)
        ending, choices = run(picked)
        endings.append(ending)
    return None


def as_requests(task_id: str, choices: Sequence[Choice], run: Run, rules: GradingRules) -> Expect:
    """A request for each choice, found by comparing runs that differ in that one. Refuses choices that interact."""

    def refusal(why: str) -> DomainBug:
        return DomainBug(f"The choices of {task_id} cannot be graded as separate requests: {why}. {_MEND}")

    def contents_of(picked: Sequence[int]) -> _Contents:
        ending, met = run(picked)
        if met != choices:
            raise refusal("one decides which others are made, or how many options they have")
        contents = _Contents(ending, rules)
        if contents.is_ambiguous:
            raise refusal("two new rows are alike in all but their ids, and one of those ids is used")
        return contents

    if len({choice.name for choice in choices}) < len(choices):
        raise DomainBug(f"Two choices of {task_id} have the same name.")
    first = contents_of(())
    common = list(first.items)
    serials = count(1)
    requests = []
    for position, choice in enumerate(choices):
        picks = [[option * (at == position) for at in range(len(choices))] for option in range(1, choice.options)]
        others = [contents_of(one) for one in picks]
        varying: Counter[str] = Counter()
        for other in others:
            varying |= first.keys - other.keys
        if not varying <= Counter(key for key, _ in common):
            raise refusal(f"{choice.name} changes a row or a fact that an earlier choice changes too")
        alternatives = [_ending(_take(common, varying), [])]
        for other in others:
            own = _take(list(other.items), other.keys - (first.keys - varying))
            alternatives.append(_ending(_relabelled(own, other, first, next(serials)), other.reference))
        requests.append(Request(name=choice.name, alternatives=alternatives))
    shared = _ending([item for _, item in common], [])
    expect = Expect(effects=shared.effects, reply=shared.reply, requests=requests)
    for picked in _combinations([choice.options for choice in choices]):
        if _Contents(expect.combined(picked), rules).keys != contents_of(picked).keys:
            taken = ", ".join(f"option {at + 1} of {one.name}" for one, at in zip(choices, picked, strict=True) if at)
            raise refusal(f"together, {taken} do not end as they do apart")
    return expect


def _take(items: list[tuple[str, Item]], keys: Counter[str]) -> list[Item]:
    """Remove the items with these keys from the list, and return them."""
    return [items.pop([key for key, _ in items].index(wanted))[1] for wanted in keys.elements()]


def _ending(items: Sequence[Item], reference: list[Step]) -> Ending:
    effects, tell, never = ([one for kind, one in items if kind == wanted] for wanted in ("effects", "tell", "never"))
    return Ending(effects=effects, reply=Reply(tell=tell, never=never), reference=reference)


def _relabelled(own: Sequence[Item], contents: _Contents, first: _Contents, serial: int) -> list[Item]:
    """An alternative's own new rows get labels that nothing else has. Other rows keep those of the first run."""
    in_first = {name: label.id for label, name in first.names.items()}
    made = [(one.table, *one.key.values()) for kind, one in own if kind == "effects" and one.key]
    ids = {
        label: type(label.id)(f"{label.id}{serial:03}") if label[1:] in made else in_first[name]
        for label, name in contents.names.items()
    }
    return [(kind, contents.renamed(one, ids)) for kind, one in own]


def _combinations(counts: Sequence[int]) -> Iterator[Sequence[int]]:
    """Those to test independence on: all if they are few, or else enough that each pair of options is met often."""
    samples = _SAMPLES_PER_PAIR * prod(sorted(counts)[-2:])
    if prod(counts) <= samples:
        yield from product(*map(range, counts))
        return
    # These meet a rule that depends on how many of the choices go one way.
    for taken in range(2, len(counts) + 1):
        yield [(options - 1) * (at < taken) for at, options in enumerate(counts)]
    rng = Random(0)
    for _ in range(samples):
        yield [rng.randrange(options) for options in counts]
