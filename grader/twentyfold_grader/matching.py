"""Pairing a session's effects with one ending's, up to a consistent renaming of new rows' ids."""

from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, islice

from twentyfold_core.effects import Effect, is_housekeeping
from twentyfold_core.matchers.labels import Label, Labels, Renaming
from twentyfold_core.rules import GradingRules
from twentyfold_core.task import Ending, Reply
from twentyfold_core.verdict import Finding
from twentyfold_grader.candidates import Candidates
from twentyfold_grader.effect_matcher import EffectMatcher, Place, changed_columns, unwanted
from twentyfold_grader.keyless import multiset_tables, net_rows, split_updates
from twentyfold_grader.pairing import covers, flipped, paired
from twentyfold_grader.renaming import Edges, RenamingSearch, ReplyTest

# These bound the work of explaining a failure. None can change a verdict.
_MAX_SWAPS = 200
_MAX_ROWS_PAIRED = 5_000
"""Over all swaps."""
_MAX_COMPARED = 20
"""Unmet rows are matched up this many at a time, each with this many wrong effects."""


@dataclass(frozen=True, eq=False)
class Slot:
    """Room for one effect of a request whose alternative is not yet decided. Any of the matchers may fill it."""

    required: bool
    matchers: Sequence[EffectMatcher]


@dataclass(frozen=True)
class Account:
    """Each item has the note of the ending's part that it belongs to."""

    expected: list[tuple[str, EffectMatcher, bool]]
    """The effects that were required or attempted, and whether each was met."""
    extra: list[tuple[str, Effect]]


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
        self._tolerated = {e for e in self._effects if is_housekeeping(e, rules, subjects) or self._is_idle(e)}
        # An effect that needs no explanation is paired last.
        self._candidates = Candidates(sorted(self._effects, key=lambda effect: effect in self._tolerated))

    def _is_idle(self, effect: Effect) -> bool:
        table = self._rules.table(effect.database, effect.table)
        return effect.change == "update" and next(changed_columns(effect, table), None) is None

    # The complete search.

    def exact(self, is_told: ReplyTest | None = None) -> Renaming | None:
        """A renaming that makes the state as expected and, with `is_told`, each fact that names a new row too."""
        replies = [
            one
            for part in self.parts.values()
            for one in (*(Reply(tell=[f]) for f in part.reply.tell), *(Reply(never=[f]) for f in part.reply.never))
            if self.labels.used_by([*one.tell, *one.never][0])
        ]
        test = is_told or (lambda reply, renaming: True)
        return RenamingSearch(self._matchers, self._candidates, self._is_perfect, self.labels, replies, test).find()

    def _is_perfect(self, edges: Edges, needed: list[EffectMatcher]) -> bool:
        # If one pairing covers what is required and another what was found, some pairing covers both.
        found = [effect for effect in self._effects if effect not in self._tolerated]
        required: list[Hashable] = [*needed, *(slot for slot in self._slots if slot.required)]
        every = self._with_slots(edges)
        return covers(required, every) and covers(found, flipped(every))

    def _with_slots(self, edges: Edges) -> dict[Hashable, list[Effect]]:
        return dict([*edges.items(), *self._slots.items()])

    def is_beyond_repair(self) -> bool:
        """Whether the session has added, to an append-only table, a row that no further call could make right."""
        lasting = [
            effect
            for effect in self._effects
            if effect not in self._tolerated and self._rules.table(effect.database, effect.table).append_only
        ]
        edges = {matcher: self._candidates.accepted_by(matcher, {}) for matcher in self._matchers}
        return not covers(lasting, flipped(self._with_slots(edges)))

    # The explanation.

    def nearest(self) -> tuple[Renaming, list[Finding]]:
        """A pairing with few differences, and those differences. With none, the state is as expected."""
        renaming, findings, suspects = self._pair({})
        if not findings:
            return renaming, findings
        used = [*map(self.labels.used_by, self.facts), *(matcher.uses for matcher in self._matchers)]
        referred = {label for labels in used for label in labels}
        labels = [matcher.label for matcher in self._matchers if matcher.label and matcher.label in referred]
        swaps = min(_MAX_SWAPS, _MAX_ROWS_PAIRED // (1 + len(self._matchers) + len(self._effects)))
        kinds = {matcher.label: (matcher.place, bool(matcher.labelled)) for matcher in self._matchers}
        twins = ((one, other) for one, other in combinations(labels, 2) if kinds[one] == kinds[other])
        for one, other in islice(twins, swaps):
            if findings and not suspects.isdisjoint((one, other)):
                fixed = {label: renaming[label] for label in labels}
                swapped = self._pair({**fixed, one: renaming[other], other: renaming[one]})
                if len(swapped[1]) < len(findings):
                    renaming, findings, suspects = swapped
        # Of two equal rows, as when a payment was sent twice, the extra one is that which nothing else refers to.
        named = (matcher for matcher in self._matchers if matcher.label in referred and matcher.label in suspects)
        for matcher, effect in islice(((m, e) for m in named for e in self._candidates.accepted_by(m, {})), swaps):
            fixed = {label: renaming[label] for label in labels}
            if matcher.label and matcher.id_of(effect) not in fixed.values():
                moved = self._pair({**fixed, matcher.label: matcher.id_of(effect)})
                if len(moved[1]) < len(findings):
                    renaming, findings, suspects = moved
        return renaming, findings

    def account(self, renaming: Renaming) -> Account:
        """Which expected effects are met under a renaming, and which found ones are extra."""
        renaming, pairs = self._pairs(renaming)
        met = {m: m in pairs and m.accepts(pairs[m], renaming) for m in self._matchers if m in pairs or m.required}
        return Account([(self._notes[m], m, is_met) for m, is_met in met.items()], self._extras(pairs))

    def _pairs(self, fixed: Renaming) -> tuple[Renaming, dict[EffectMatcher, Effect]]:
        """A renaming that extends `fixed`, and the effect that each matcher is then held against."""
        renaming = dict(fixed)
        pairs: dict[EffectMatcher, Effect] = {}
        groups: dict[Place, list[EffectMatcher]] = {}
        for matcher in self._matchers:
            groups.setdefault(matcher.place, []).append(matcher)
        while groups:
            # Parents before the rows that refer to them.
            place = min(groups, key=lambda p: sum(used not in renaming for w in groups[p] for used in w.uses))
            group = groups.pop(place)
            pairs |= self._pair_group(group, renaming)
            renaming |= {w.label: w.id_of(pairs[w]) if w in pairs else None for w in group if w.label}
        return renaming, pairs

    def _extras(self, pairs: Mapping[EffectMatcher, Effect]) -> list[tuple[str, Effect]]:
        """The effects that nothing explains, each with the note of a `related` matcher that it fits."""
        explained = {*pairs.values(), *self._tolerated}
        return [
            (next((note for note, some in self._related.items() if any(m.could_be(effect) for m in some)), ""), effect)
            for effect in self._effects
            if effect not in explained
        ]

    def _pair(self, fixed: Renaming) -> tuple[Renaming, list[Finding], set[Label | None]]:
        """A renaming that extends `fixed`, its findings, and the labels of and in the effects that are not met."""
        renaming, pairs = self._pairs(fixed)
        findings: list[Finding] = []
        suspects: set[Label | None] = set()
        for matcher, note in self._notes.items():
            own = list(matcher.findings(pairs.get(matcher), renaming)) if matcher in pairs or matcher.required else []
            findings += [noted(finding, note) for finding in own]
            if own or matcher not in pairs:
                suspects |= {matcher.label, *matcher.uses}
        for note, effect in self._extras(pairs):
            table = self._rules.table(effect.database, effect.table)
            findings += [noted(finding, note) for finding in unwanted(effect, table)]
        return renaming, findings, suspects

    def _pair_group(self, group: list[EffectMatcher], renaming: Renaming) -> dict[EffectMatcher, Effect]:
        """Pair the matchers of one table and kind of change: by their ids, then exactly, then with near misses."""
        named = [matcher for matcher in group if matcher.label in renaming]
        pairs = {w: e for w in named for e in self._candidates.with_key_of(w, renaming) if w.is_named(e, renaming)}
        group = sorted((w for w in group if w.label not in renaming), key=lambda w: not w.required)
        edges = {matcher: self._candidates.accepted_by(matcher, renaming) for matcher in group}
        pairs |= paired(group, edges, set(pairs.values()))
        taken = set(pairs.values())
        unmet = [matcher for matcher in group if matcher not in pairs]
        return pairs | dict(self._near_misses(unmet, taken, renaming))

    def _near_misses(
        self, unmet: list[EffectMatcher], taken: set[Effect], renaming: Renaming
    ) -> Iterator[tuple[EffectMatcher, Effect]]:
        """Pairs of an unmet matcher and a wrong try at it, those with the fewest differences first."""
        free: dict[int, dict[Effect, None]] = {}
        for start in range(0, len(unmet), _MAX_COMPARED):
            near = []
            for matcher in unmet[start : start + _MAX_COMPARED]:
                effects = self._candidates.with_key_of(matcher, renaming)
                if id(effects) not in free:
                    free[id(effects)] = dict.fromkeys(effect for effect in effects if effect not in taken)
                near += [
                    (len(list(matcher.differences(effect, renaming))), matcher, effect, free[id(effects)])
                    for effect in islice(free[id(effects)], _MAX_COMPARED)
                    if self._may_be_mistaken(matcher, effect, renaming)
                ]
            met: set[EffectMatcher] = set()
            for _, matcher, effect, pool in sorted(near, key=lambda pair: pair[0]):
                if matcher not in met and effect not in taken:
                    met.add(matcher)
                    taken.add(effect)
                    del pool[effect]
                    yield matcher, effect

    def _may_be_mistaken(self, matcher: EffectMatcher, effect: Effect, renaming: Renaming) -> bool:
        """Whether the effect reads better as a wrong try at this one than as an extra."""
        if effect.change == "insert" and (effect in self._tolerated or not matcher.required):
            return False
        return (effect not in self._tolerated or matcher.required) and matcher.is_about(effect, renaming)


def noted(finding: Finding, note: str) -> Finding:
    """The finding with a sentence added to its note."""
    return finding.model_copy(update={"note": f"{finding.note or ''} {note}".strip()}) if note else finding
