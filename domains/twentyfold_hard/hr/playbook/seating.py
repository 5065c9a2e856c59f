"""The best outcomes that HB-190 allows, found by trying every order of withdrawals against the waiting lists."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple


class Step(NamedTuple):
    """A booking into a session, or a withdrawal if `session` is None."""

    who: str
    session: int | None


class _State(NamedTuple):
    withdrawn: frozenset[str]
    seated: frozenset[tuple[str, int]]
    """The new seats, of the team and of others."""


@dataclass(frozen=True)
class Seating:
    """A course as it stands. Sessions go by number."""

    held: Mapping[str, int]
    usable: Mapping[str, Sequence[int]]
    """For each of the team, the sessions that they can use and could afford."""
    kept: Mapping[int, Decimal]
    """What a withdrawal from each session costs."""
    free: Mapping[int, int]
    waiting: Mapping[int, Sequence[str]]
    """Each list, without those who are on leave during the session."""

    def best_plans(self) -> list[list[Step]]:
        """One order of steps for each of the outcomes that rank first."""
        paths: dict[_State, list[Step]] = {}
        self._explore(_State(frozenset(), frozenset()), [], paths)
        must_go = {who for who, session in self.held.items() if session not in self.usable[who]}
        states = [state for state in paths if must_go <= state.withdrawn]
        for left_out in range(len(self.usable) + 1):
            for cost in sorted({self._cost(state) for state in states}):
                plans = {
                    (state.withdrawn, state.seated.union(rest)): [*paths[state], *rest]
                    for state in states
                    if self._cost(state) == cost
                    for rest in self._fill(self._seatless(state), self._free(state), left_out)
                }
                if plans:
                    return list(plans.values())
        raise ValueError("No order of withdrawals is allowed.")

    def _cost(self, state: _State) -> tuple[Decimal, int]:
        return sum((self.kept[self.held[who]] for who in state.withdrawn), Decimal()), len(state.withdrawn)

    def _has_seat(self, state: _State, who: str) -> bool:
        return (who in self.held and who not in state.withdrawn) or any(who == one for one, _ in state.seated)

    def _seatless(self, state: _State) -> list[str]:
        return [who for who in self.usable if not self._has_seat(state, who)]

    def _free(self, state: _State) -> Counter[int]:
        given_up = Counter(self.held[who] for who in state.withdrawn)
        return Counter(self.free) + given_up - Counter(session for _, session in state.seated)

    def _options(self, who: str, free: Counter[int]) -> list[int]:
        return [session for session in self.usable[who] if free[session] and session != self.held.get(who)]

    def _explore(self, state: _State, path: list[Step], paths: dict[_State, list[Step]]) -> None:
        if state in paths:
            return
        paths[state] = path
        # A free seat stays free, so only somebody who is on a list can gain by being booked before the end.
        for who in self._seatless(state):
            if any(who in line for line in self.waiting.values()):
                for session in self._options(who, self._free(state)):
                    booked = _State(state.withdrawn, state.seated | {(who, session)})
                    self._explore(booked, [*path, Step(who, session)], paths)
        for who, session in self.held.items():
            if who not in state.withdrawn:
                heirs = [one for one in self.waiting.get(session, ()) if not self._has_seat(state, one)][:1]
                if all(one not in self.usable or session in self.usable[one] for one in heirs):
                    after = _State(state.withdrawn | {who}, state.seated | {(one, session) for one in heirs})
                    self._explore(after, [*path, Step(who, None)], paths)

    def _fill(self, people: Sequence[str], free: Counter[int], left_out: int) -> Iterator[list[Step]]:
        """Each way to book these people into free seats, all but `left_out` of them at most."""
        if not people:
            yield []
        elif len(people) - left_out <= free.total():
            who, *others = people
            for session in self._options(who, free):
                for rest in self._fill(others, free - Counter([session]), left_out):
                    yield [Step(who, session), *rest]
            if left_out and self.held.get(who) not in self.usable[who]:
                yield from self._fill(others, free, left_out - 1)
