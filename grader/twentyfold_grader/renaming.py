"""The complete search for a renaming of new rows' ids under which a session is as expected.

Rows that look alike must not be tried in every order. So the search first rules out each id that cannot work for a
label, then guesses all the rest at once, and branches only if the guess is wrong. A guess is always checked in full.
"""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from twentyfold_core.effects import Effect
from twentyfold_core.errors import GraderError
from twentyfold_core.matchers.labels import Label, Labels, Renaming
from twentyfold_core.task import Reply
from twentyfold_grader.candidates import Candidates
from twentyfold_grader.effect_matcher import EffectMatcher
from twentyfold_grader.pairing import covers, paired

Edges: TypeAlias = dict[EffectMatcher, list[Effect]]
ReplyTest: TypeAlias = Callable[[Reply, Renaming], bool]
"""Whether the user was told what a reply asks for, under a renaming."""

_MAX_STEPS = 200_000
_MAX_STEPS_A_ROW = 200
_SOME_ID = "\0"
"""Stands for a label's id where two labels are compared with each other."""


@dataclass
class _State:
    """What has been decided on one branch of the search."""

    renaming: dict[Label, Any] = field(default_factory=dict)
    allowed: dict[EffectMatcher, frozenset[Effect]] = field(default_factory=dict)
    """The rows that a label may still stand for. By default, all that its matcher accepts."""
    needed: set[EffectMatcher] = field(default_factory=set)
    """Optional rows that must be there after all."""

    def copy(self) -> "_State":
        return _State(dict(self.renaming), dict(self.allowed), set(self.needed))

    def needs(self, matcher: EffectMatcher) -> bool:
        named = matcher.label is not None and self.renaming.get(matcher.label) is not None
        return matcher.required or named or matcher in self.needed


class RenamingSearch:
    """`is_perfect` says whether some pairing along the edges meets the given matchers and explains every effect.

    Each of `replies` holds one fact that names a new row, and must pass `is_told`.
    """

    def __init__(
        self,
        matchers: Sequence[EffectMatcher],
        candidates: Candidates,
        is_perfect: Callable[[Edges, list[EffectMatcher]], bool],
        labels: Labels,
        replies: Sequence[Reply],
        is_told: ReplyTest,
    ) -> None:
        self._matchers, self._candidates, self._is_perfect = matchers, candidates, is_perfect
        self._labels, self._replies, self._is_told = labels, replies, is_told
        self._dependents: dict[Label, list[EffectMatcher]] = {}
        for matcher in matchers:
            for label in matcher.uses:
                self._dependents.setdefault(label, []).append(matcher)
        self._naming: dict[Label, list[tuple[Reply, set[Label]]]] = {}
        for reply in replies:
            used = labels.used_by([*reply.tell, *reply.never][0])
            for label in used:
                self._naming.setdefault(label, []).append((reply, used))
        referred = self._dependents.keys() | self._naming.keys()
        self._rows = {matcher.label: matcher for matcher in matchers if matcher.label and matcher.label in referred}
        self._layers = list(self._parents_first())
        self._narrowed: dict[Hashable, tuple[list[Effect], list[Effect]]] = {}
        self._steps_left = _MAX_STEPS + _MAX_STEPS_A_ROW * len(matchers)

    def find(self) -> Renaming | None:
        """A renaming of the labels that something refers to, or None if there is none. Raises GraderError."""
        pending = [_State()]
        while pending:
            state = pending.pop()
            if not self._is_possible(state) or not self._narrow(state):
                continue
            guess = self._guess(state)
            if self._is_possible(guess) and all(self._is_told(reply, guess.renaming) for reply in self._replies):
                return guess.renaming
            pending += self._branches(state)
        return None

    def _parents_first(self) -> Iterator[list[Label]]:
        """The labels in layers, each referring only to earlier ones. Rows in a circle come last."""
        waits_for = {label: {used for used in row.uses if used in self._rows} for label, row in self._rows.items()}
        layer = [label for label, parents in waits_for.items() if not parents]
        while layer:
            yield layer
            parents, layer = layer, []
            for parent in parents:
                del waits_for[parent]
                for child in (row.label for row in self._dependents.get(parent, ())):
                    if child and child in waits_for:
                        waits_for[child].discard(parent)
                        layer += [] if waits_for[child] else [child]
        yield list(waits_for)

    def _open(self, state: _State) -> list[Label]:
        return [label for layer in self._layers for label in layer if label not in state.renaming]

    def _options(self, matcher: EffectMatcher, state: _State) -> list[Effect]:
        """The effects that the matcher could still be."""
        self._steps_left -= 1
        if self._steps_left < 0:
            raise GraderError("There are too many ways to pair the new rows with the expected ones.")
        accepted, allowed = self._candidates.accepted_by(matcher, state.renaming), state.allowed.get(matcher)
        if allowed is None:
            return accepted
        if (key := (id(accepted), allowed)) not in self._narrowed:
            # The wider list is kept too, so that its id is not given to another.
            self._narrowed[key] = accepted, [effect for effect in accepted if effect in allowed]
        return self._narrowed[key][1]

    def _is_possible(self, state: _State) -> bool:
        edges = {matcher: self._options(matcher, state) for matcher in self._matchers}
        return self._is_perfect(edges, [matcher for matcher in self._matchers if state.needs(matcher)])

    def _guess(self, state: _State) -> _State:
        """The state with an id, or None, for every label."""
        guess = state.copy()
        taken = {effect for label in state.renaming for effect in self._options(self._rows[label], state)}
        for layer in self._layers:
            rows = {label: self._rows[label] for label in layer if label not in state.renaming}
            edges = {row: self._options(row, guess) for row in rows.values()}
            pairs = paired(sorted(edges, key=lambda row: not state.needs(row)), edges, taken)
            taken.update(pairs.values())
            guess.renaming |= {label: row.id_of(pairs[row]) if row in pairs else None for label, row in rows.items()}
        return guess

    # Ruling out.

    def _narrow(self, state: _State) -> bool:
        """Leave each label only the rows that can work for it, children first. False if too few are left."""
        known: dict[Hashable, tuple[frozenset[Effect], bool]] = {}
        for label in reversed(self._open(state)):
            row, role = self._rows[label], self._role(label, state)
            if role not in known:
                ids = self._likely_ids(label, state)
                rows = frozenset(effect for new in ids for effect in self._rows_if_workable(label, new, state))
                known[role] = rows, not state.needs(row) and self._can_be(label, None, state)
            state.allowed[row], may_be_absent = known[role]
            if not may_be_absent:
                state.needed.add(row)
        return not known or self._is_possible(state)

    def _role(self, label: Label, state: _State) -> Hashable:
        """Equal for labels of whose rows, dependent rows and facts the same is asked."""
        row = self._rows[label]
        own = (row.demand(state.renaming), state.allowed.get(row), state.needs(row))
        state.renaming[label] = _SOME_ID
        dependents = [
            (other.demand(state.renaming), state.allowed.get(other), state.needs(other))
            for other in self._dependents.get(label, ())
        ]
        facts = [
            (bool(reply.tell), self._labels.renamed_fact(fact, state.renaming).stored())
            for reply, used in self._naming.get(label, ())
            for fact in (*reply.tell, *reply.never)
            if used <= state.renaming.keys()
        ]
        del state.renaming[label]
        return own, *dependents, *facts

    def _likely_ids(self, label: Label, state: _State) -> list[Any]:
        """The ids of the label's candidates, or those that a dependent row points at, if they are fewer."""
        row = self._rows[label]
        options = self._options(row, state)
        for other in self._dependents.get(label, ()):
            column = None if row.labelled else other.column_holding(label)
            if column and state.needs(other) and len(pointing := self._options(other, state)) < len(options):
                return [(effect.after or {}).get(column) for effect in pointing]
        return [row.id_of(effect) for effect in options]

    def _rows_if_workable(self, label: Label, new: Any, state: _State) -> list[Effect]:
        if new is None or not self._can_be(label, new, state):
            return []
        state.renaming[label] = new
        rows = self._options(self._rows[label], state)
        del state.renaming[label]
        return rows

    def _can_be(self, label: Label, new: Any, state: _State) -> bool:
        """Whether the rows and facts that refer to the label can be met if it stands for this id."""
        state.renaming[label] = new
        edges = {row: self._options(row, state) for row in self._dependents.get(label, ()) if state.needs(row)}
        told = all(self._is_told(reply, state.renaming) for reply, _ in self._naming.get(label, ()))
        del state.renaming[label]
        return told and covers(edges, edges)

    # Branching.

    def _branches(self, state: _State) -> list[_State]:
        """States that between them hold every renaming that is left. The last is tried first."""
        options = {label: self._options(self._rows[label], state) for label in self._open(state)}
        forced = {
            label: self._rows[label].id_of(rows[0]) if rows else None
            for label, rows in options.items()
            if not rows or (len(rows) == 1 and state.needs(self._rows[label]))
        }
        if forced or not options:
            state.renaming |= forced
            return [state] if forced else []
        label = min(options, key=lambda one: len(options[one]))
        effect = options[label][0]
        chosen, without = state.copy(), state.copy()
        chosen.renaming[label] = self._rows[label].id_of(effect)
        # If the row does not work for this label, it does not work for one that could change places with it.
        rest = frozenset(options[label]) - {effect}
        without.allowed |= {self._rows[twin]: rest for twin in self._twins(label, options, state)}
        return [without, chosen]

    def _twins(self, label: Label, others: Mapping[Label, object], state: _State) -> list[Label]:
        """The label, and those of the others that can change places with it, along with their dependent rows."""

        def stands_alone(one: Label) -> bool:
            dependents = self._dependents.get(one, ())
            used = [*(row.uses for row in (self._rows[one], *dependents)), *(u for _, u in self._naming.get(one, ()))]
            touches_others = any(other != one and other in others for labels in used for other in labels)
            return not touches_others and not any(row.label in self._rows for row in dependents)

        if not stands_alone(label):
            return [label]
        role = self._role(label, state)
        return [other for other in others if stands_alone(other) and self._role(other, state) == role]
