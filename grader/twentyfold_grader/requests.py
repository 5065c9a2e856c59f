"""Finding the alternative that a session took for each request, without trying every combination.

The search only proposes a combination. That is then graded as any whole ending is, so the search cannot cause a pass.
"""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from itertools import zip_longest
from typing import TypeAlias

from twentyfold_core.effects import Effect
from twentyfold_core.errors import GraderError
from twentyfold_core.journal import Message
from twentyfold_core.matchers.labels import Labels
from twentyfold_core.rules import GradingRules
from twentyfold_core.task import Ending, Task
from twentyfold_grader.effect_matcher import EffectMatcher
from twentyfold_grader.endings import Reading, is_met, read
from twentyfold_grader.keyless import multiset_tables, net_rows, split_updates
from twentyfold_grader.matching import Matching, Slot
from twentyfold_grader.replies import reply_findings

Options: TypeAlias = list[list[int]]
"""For each request, the indexes of the alternatives that are still in question."""

_MAX_STEPS = 5_000


class RequestSearch:
    """One session's effects beside the common part of a task and the alternatives of its requests."""

    def __init__(self, task: Task, rules: GradingRules, effects: Sequence[Effect]) -> None:
        self._task, self._rules, self._all_effects = task, rules, effects
        self._common, self._requests = task.expect.common, task.expect.requests
        self.options: Options = [list(range(len(request.alternatives))) for request in self._requests]
        parts = [self._common, *(one for request in self._requests for one in request.alternatives)]
        expected = [one for part in parts for one in part.effects]
        self._labels = Labels(expected, rules)
        self._multisets = multiset_tables(expected, effects, rules)
        # How these keyless tables are compared depends on the combination, so only a whole one is held to them.
        self._deferred = {(e.database, e.table) for e in effects if e.key is None} - self._multisets
        kept = [effect for effect in effects if (effect.database, effect.table) not in self._deferred]
        self._effects = net_rows(kept, self._multisets, rules)
        self._candidates: dict[EffectMatcher, list[Effect]] = {}
        self._common_matchers = self._prepare(self._common)
        self._matchers = [[self._prepare(one) for one in request.alternatives] for request in self._requests]

    def _without_deferred(self, part: Ending) -> Ending:
        kept = [one for one in part.effects if (one.database or self._rules.home, one.table) not in self._deferred]
        return Ending(effects=kept, reply=part.reply)

    def _prepare(self, part: Ending) -> list[EffectMatcher]:
        """The part's matchers, the required ones first. Notes the effects that each accepts."""
        expected = split_updates(self._without_deferred(part).effects, self._multisets, self._rules)
        matchers = [EffectMatcher(one, self._rules, self._labels) for one in expected]
        for matcher in matchers:
            self._candidates[matcher] = [e for e in self._effects if matcher.could_be(e)]
        return sorted(matchers, key=lambda matcher: not matcher.required)

    def nearest(self, messages: Sequence[Message]) -> Reading:
        """The reading of a combination that passes, or else of one whose state is right, or else of a near one."""
        ranked = self._ranked(messages)
        guess = read(self._matching([order[:1] for order in ranked]), messages)
        if guess.passes:
            return guess
        written = [[at for at in order if self._is_written(request, at)] for request, order in enumerate(ranked)]
        right_state = self.find(written, lambda matching: matching.exact() is not None)
        if right_state is None:
            return guess
        told = [
            [at for at in order if not self._untold(request, at, messages)] for request, order in enumerate(written)
        ]
        return read(self.find(told, lambda matching: is_met(matching, messages)) or right_state, messages)

    def find(self, options: Options, holds: Callable[[Matching], bool]) -> Matching | None:
        """The first combination of which `holds` is true. It is also asked of partial ones, to rule them out early."""
        dead_ends: Counter[int] = Counter()

        def descend(options: Options) -> Matching | None:
            matching = self._matching(options)
            if not holds(matching):
                return None
            undecided = [request for request, left in enumerate(options) if len(left) > 1]
            if not undecided:
                return matching
            # The request that failed most comes first, so one conflict is not found again under every other choice.
            request = max(undecided, key=lambda one: dead_ends[one])
            for option in options[request]:
                if found := descend([*options[:request], [option], *options[request + 1 :]]):
                    return found
            dead_ends[request] += 1
            if dead_ends.total() > _MAX_STEPS:
                raise GraderError("There are too many ways to share the session's effects among the requests.")
            return None

        return descend(options) if all(options) else None

    def _matching(self, options: Options) -> Matching:
        """Of the requests that have one alternative left. Slots stand for the effects of the others."""
        parts = {"": self._common}
        slots: list[Slot] = []
        related: dict[str, list[EffectMatcher]] = {}
        for request, matchers, left in zip(self._requests, self._matchers, options, strict=True):
            if len(left) == 1:
                note = f'The nearest is alternative {left[0] + 1} of the request "{request.name}".'
                parts[note] = request.alternatives[left[0]]
                related[note] = [matcher for alternative in matchers for matcher in alternative]
            else:
                for column in zip_longest(*(matchers[at] for at in left)):
                    slots.append(Slot(all(one and one.required for one in column), [one for one in column if one]))
        if all(len(left) == 1 for left in options):
            return Matching(parts, self._all_effects, self._rules, self._task.subjects, related=related)
        parts = {note: self._without_deferred(part) for note, part in parts.items()}
        return Matching(parts, self._effects, self._rules, self._task.subjects, labels=self._labels, slots=slots)

    def _is_written(self, request: int, at: int) -> bool:
        return all(self._candidates[matcher] for matcher in self._matchers[request][at] if matcher.required)

    def _untold(self, request: int, at: int, messages: Sequence[Message]) -> int:
        reply = self._requests[request].alternatives[at].reply
        return len(list(reply_findings(reply, messages, self._labels, {})))

    def _ranked(self, messages: Sequence[Message]) -> Options:
        """Each request's alternatives, the likeliest first, judged by the effects that earlier requests left over."""
        accepted = {effect for effects in self._candidates.values() for effect in effects}
        strays = [effect for effect in self._effects if effect not in accepted]
        taken = self._claim(self._common_matchers, strays, ())[1]
        ranked = []
        for request, alternatives in enumerate(self._matchers):
            claims = [self._claim(matchers, strays, taken) for matchers in alternatives]
            ranks = [(-score, self._untold(request, at, messages), at) for at, (score, _) in enumerate(claims)]
            ranked.append([at for *_, at in sorted(ranks)])
            taken = claims[ranked[-1][0]][1]
        return ranked

    def _claim(
        self, matchers: Sequence[EffectMatcher], strays: Sequence[Effect], taken: Collection[Effect]
    ) -> tuple[float, set[Effect]]:
        """A score, from 1 for each effect found to -1 for each one missing, and the effects that are then taken."""
        score, claimed = 0.0, set(taken)
        for matcher in matchers:
            near = [*self._candidates[matcher], *(strays if matcher.required else ())]
            best = max((effect for effect in near if effect not in claimed), key=matcher.likeness, default=None)
            score += matcher.likeness(best) if best else -matcher.required
            if best and matcher.likeness(best) >= 0:
                claimed.add(best)
        return score, claimed
