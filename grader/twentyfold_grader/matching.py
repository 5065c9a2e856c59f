"""Pairing a session's effects with one ending's, up to a consistent renaming of new rows' ids."""

from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any, TypeVar

from twentyfold_core.effects import Effect, is_housekeeping
from twentyfold_core.errors import GraderError
from twentyfold_core.matchers.labels import Label, Labels, Renaming
from twentyfold_core.rules import GradingRules
from twentyfold_core.task import Ending
from twentyfold_core.verdict import Finding
from twentyfold_grader.effect_matcher import EffectMatcher, changed_columns, unwanted
from twentyfold_grader.keyless import multiset_tables, net_rows, split_updates

A = TypeVar("A", bound=Hashable)
B = TypeVar("B", bound=Hashable)
Edges = dict[EffectMatcher, list[Effect]]

_MAX_STEPS = 20_000
_MAX_SWAPS = 200


@dataclass(frozen=True, eq=False)
class Slot:
    """Room for one effect of a request whose alternative is not yet decided. Any of the matchers may fill it."""

    required: bool
    matchers: Sequence[EffectMatcher]


class Matching:
    """A session's effects beside an ending, which is given in `parts`, each under a note to add to its findings.

    `nearest` is quick and explains a failure. `exact` is a complete search, so it alone can say that none fits.
    An extra effect gets the note of any `related` matcher that it fits. `labels` and `slots` are for a partial ending.
    """

    def __init__(
        self,
        parts: Mapping[str, Ending],
        effects: Sequence[Effect],
        rules: GradingRules,
        subjects: Collection[str],
        *,
        related: Mapping[str, Sequence[EffectMatcher]] | None = None,
        labels: Labels | None = None,
        slots: Sequence[Slot] = (),
    ) -> None:
        self.parts, self._rules, self._related = parts, rules, related or {}
        expected = [one for part in parts.values() for one in part.effects]
        multisets = multiset_tables(expected, effects, rules)
        self._effects = net_rows(effects, multisets, rules)
        self.labels = labels or Labels(expected, rules)
        self.facts = [fact for part in parts.values() for fact in (*part.reply.tell, *part.reply.never)]
        self._notes = {
            EffectMatcher(one, rules, self.labels): note
            for note, part in parts.items()
            for one in split_updates(part.effects, multisets, rules)
        }
        self._matchers = list(self._notes)
        self._slots = {slot: [e for e in self._effects if any(m.could_be(e) for m in slot.matchers)] for slot in slots}
        self._required = [matcher for matcher in self._matchers if matcher.required]
        self._found: dict[tuple[str, str, str], list[Effect]] = {}
        for effect in self._effects:
            self._found.setdefault((effect.database, effect.table, effect.change), []).append(effect)
        self._tolerated = {e for e in self._effects if is_housekeeping(e, rules, subjects) or self._is_idle(e)}
        told = [self.labels.used_by(fact) for fact in self.facts]
        used: set[Label] = set().union(*told, *(matcher.uses for matcher in self._matchers))
        self._referred = [matcher for matcher in self._matchers if matcher.label in used]
        self._steps = 0

    def _is_idle(self, effect: Effect) -> bool:
        table = self._rules.table(effect.database, effect.table)
        return effect.change == "update" and next(changed_columns(effect, table), None) is None

    # The complete search.

    def exact(self) -> Iterator[Renaming]:
        """Each renaming that makes the state as expected. It covers only the labels that something refers to."""
        edges = self._edges({}, None)
        if not self._is_perfect(edges):
            return
        # Drop first what cannot work even alone, or rows that look alike would be tried in every order.
        for matcher in self._referred:
            assert matcher.label is not None
            tried = [(effect, self._edges({matcher.label: matcher.id_of(effect)}, edges)) for effect in edges[matcher]]
            edges[matcher] = [effect for effect, narrowed in tried if self._is_perfect(narrowed)]
        yield from self._search({}, edges)

    def _search(self, renaming: dict[Label, Any], edges: Edges) -> Iterator[Renaming]:
        if not self._is_perfect(edges, renaming):
            return
        if len(renaming) == len(self._referred):
            yield renaming
            return
        matcher = min((w for w in self._referred if w.label not in renaming), key=lambda w: len(edges[w]))
        assert matcher.label is not None
        taken = {new for label, new in renaming.items() if label[:2] == matcher.label[:2]}
        choices = [new for effect in edges[matcher] if (new := matcher.id_of(effect)) not in taken]
        for new in [*choices, *([] if matcher in self._required else [None])]:
            self._steps += 1
            if self._steps > _MAX_STEPS:
                raise GraderError("There are too many ways to pair the new rows with the expected ones.")
            further = {**renaming, matcher.label: new}
            yield from self._search(further, self._edges(further, edges))

    def _edges(self, renaming: Renaming, wider: Edges | None) -> Edges:
        """The effects that each expected one could be."""
        if wider is None:
            return {w: [e for e in self._found.get(w.place, ()) if w.accepts(e, renaming)] for w in self._matchers}
        owners = {(*label[:2], new): label for label, new in renaming.items()}
        return {
            w: [
                e
                for e in effects
                if not (w.table.generated and owners.get((e.database, e.table, w.id_of(e)), w.label) != w.label)
                and (w.accepts(e, renaming) if w.label in renaming or not w.uses.isdisjoint(renaming) else True)
            ]
            for w, effects in wider.items()
        }

    def _is_perfect(self, edges: Edges, renaming: Renaming | None = None) -> bool:
        named = [w for w in self._referred if w.label and renaming and renaming.get(w.label) is not None]
        # If one pairing covers what is required and another what was found, some pairing covers both.
        found = [effect for effect in self._effects if effect not in self._tolerated]
        required = [*dict.fromkeys([*self._required, *named]), *(slot for slot in self._slots if slot.required)]
        every = self._with_slots(edges)
        return _covers(required, every) and _covers(found, _reversed(every))

    def _with_slots(self, edges: Edges) -> dict[Hashable, list[Effect]]:
        return dict([*edges.items(), *self._slots.items()])

    def is_beyond_repair(self) -> bool:
        """Whether the session has added, to an append-only table, a row that no further call could make right."""
        lasting = [
            effect
            for effect in self._effects
            if effect not in self._tolerated and self._rules.table(effect.database, effect.table).append_only
        ]
        return not _covers(lasting, _reversed(self._with_slots(self._edges({}, None))))

    # The explanation.

    def nearest(self) -> tuple[Renaming, list[Finding]]:
        """A pairing with few differences, and those differences. With none, the state is as expected."""
        renaming, findings, suspects = self._pair({})
        twins = [(a, b) for a, b in combinations(self._referred, 2) if a.place == b.place]
        for one, other in twins[:_MAX_SWAPS]:
            if not findings:
                break
            assert one.label is not None and other.label is not None
            if suspects.isdisjoint((one.label, other.label)):
                continue
            fixed = {w.label: renaming[w.label] for w in self._referred if w.label}
            swapped = self._pair({**fixed, one.label: renaming[other.label], other.label: renaming[one.label]})
            if len(swapped[1]) < len(findings):
                renaming, findings, suspects = swapped
        return renaming, findings

    def _pair(self, fixed: Renaming) -> tuple[Renaming, list[Finding], set[Label | None]]:
        """A renaming that extends `fixed`, its findings, and the labels of and in the effects that are not met."""
        renaming = dict(fixed)
        pairs: dict[EffectMatcher, Effect] = {}
        groups: dict[tuple[str, str, str], list[EffectMatcher]] = {}
        for matcher in self._matchers:
            groups.setdefault(matcher.place, []).append(matcher)
        while groups:
            # Parents before the rows that refer to them.
            place = min(groups, key=lambda p: sum(len(w.uses - renaming.keys()) for w in groups[p]))
            group = groups.pop(place)
            pairs |= self._pair_group(group, self._found.get(place, []), renaming)
            renaming |= {w.label: w.id_of(pairs[w]) if w in pairs else None for w in group if w.label}
        findings: list[Finding] = []
        suspects: set[Label | None] = set()
        for matcher, note in self._notes.items():
            own = list(matcher.findings(pairs.get(matcher), renaming)) if matcher in pairs or matcher.required else []
            findings += [noted(finding, note) for finding in own]
            if own or matcher not in pairs:
                suspects |= {matcher.label, *matcher.uses}
        explained = {*pairs.values(), *self._tolerated}
        for effect in self._effects:
            if effect not in explained:
                note = next((n for n, some in self._related.items() if any(m.could_be(effect) for m in some)), "")
                table = self._rules.table(effect.database, effect.table)
                findings += [noted(finding, note) for finding in unwanted(effect, table)]
        return renaming, findings, suspects

    def _pair_group(
        self, group: list[EffectMatcher], found: list[Effect], renaming: Renaming
    ) -> dict[EffectMatcher, Effect]:
        by_id = {group[0].id_of(e): e for e in found} if any(w.label in renaming for w in group) else {}
        pairs = {w: by_id[new] for w in group if w.label and (new := renaming.get(w.label)) in by_id}
        group = sorted((w for w in group if w.label not in renaming), key=lambda w: w not in self._required)
        found = sorted((e for e in found if e not in pairs.values()), key=lambda e: e in self._tolerated)
        pairs |= _matched(group, {w: [e for e in found if w.accepts(e, renaming)] for w in group})
        taken = set(pairs.values())
        near = [
            (len(list(matcher.differences(effect, renaming))), row, column, matcher, effect)
            for row, matcher in enumerate(group)
            for column, effect in enumerate(found)
            if matcher not in pairs and effect not in taken and self._may_be_mistaken(matcher, effect, renaming)
        ]
        for *_, matcher, effect in sorted(near, key=lambda pair: pair[:3]):
            if matcher not in pairs and effect not in taken:
                pairs[matcher] = effect
                taken.add(effect)
        return pairs

    def _may_be_mistaken(self, matcher: EffectMatcher, effect: Effect, renaming: Renaming) -> bool:
        """Whether the effect reads better as a wrong try at this one than as an extra."""
        if effect.change == "insert" and (effect in self._tolerated or matcher not in self._required):
            return False
        return (effect not in self._tolerated or matcher in self._required) and matcher.is_about(effect, renaming)


def noted(finding: Finding, note: str) -> Finding:
    """The finding with a sentence added to its note."""
    return finding.model_copy(update={"note": f"{finding.note or ''} {note}".strip()}) if note else finding


def _reversed(edges: Mapping[A, Sequence[Effect]]) -> dict[Effect, list[A]]:
    back: dict[Effect, list[A]] = {}
    for matcher, effects in edges.items():
        for effect in effects:
            back.setdefault(effect, []).append(matcher)
    return back


def _covers(left: Sequence[A], edges: Mapping[A, Sequence[B]]) -> bool:
    return all(edges.get(one) for one in left) and len(_matched(left, edges)) == len(left)


def _matched(left: Iterable[A], edges: Mapping[A, Sequence[B]]) -> dict[A, B]:
    """A largest one-to-one pairing, by augmenting paths. Earlier members of `left` are never left out for later."""
    owner: dict[B, A] = {}

    def place(one: A, seen: set[B]) -> bool:
        free = next((other for other in edges[one] if other not in owner), None)
        if free is not None:
            owner[free] = one
            return True
        for other in edges[one]:
            if other not in seen:
                seen.add(other)
                if place(owner[other], seen):
                    owner[other] = one
                    return True
        return False

    for one in left:
        place(one, set())
    return {one: other for other, one in owner.items()}
