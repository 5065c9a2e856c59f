"""Finds two written values that are each given for the other's thing."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import TypeAlias

from twentyfold_core.journal import FINISH_TASK
from twentyfold_grader.claims.clauses import DATE, ID, MONEY, Clause, Value, clauses_of
from twentyfold_grader.claims.record import Record, Write
from twentyfold_grader.claims.telling import Objection, Telling

Labels: TypeAlias = set[str | Value]
"""The word stems and other values that say which thing a value belongs to."""

_MAX_COMPARED = 24


def swapped(record: Record, tellings: Sequence[Telling]) -> Iterator[Objection]:
    """Each of the two stands only among labels that the other has and it lacks. One alone would prove too little."""
    for telling in tellings:
        places = _places(telling)
        owners = {value: _owners(value, record) for value in list(places)[:_MAX_COMPARED]}
        for first, second in combinations([value for value, writes in owners.items() if writes], 2):
            if first.kind != second.kind or set(owners[first]) & set(owners[second]):
                continue
            by_calls = [_labels_of_calls(value, owners[value], telling, record) for value in (first, second)]
            by_reference = [_labels_in_reference(value, record) for value in (first, second)]
            if any(
                _is_misplaced(first.kind, places[first], ours - theirs, theirs - ours, telling)
                and _is_misplaced(first.kind, places[second], theirs - ours, ours - theirs, telling)
                for ours, theirs in (by_calls, by_reference)
            ):
                why = f"{first} and {second} are each given for the thing that has the other."
                yield Objection(
                    telling, places[first][0].sentence, why, True, owners[first][0], str(second), str(first)
                )


def _places(telling: Telling) -> dict[Value, list[Clause]]:
    """For each value, the asserting clauses in which it is the only one of its kind."""
    places = defaultdict(list)
    for clause in telling.clauses:
        kinds = [value.kind for value in clause.values]
        for value in clause.values:
            if kinds.count(value.kind) == 1 and value.kind in (MONEY, DATE, ID) and clause.asserts:
                places[value].append(clause)
    return places


def _owners(value: Value, record: Record) -> list[Write]:
    """The calls that wrote a value. A date may be that of a record which a call names, such as a pay run."""
    if value.kind == DATE and value.value in record.today:
        return []
    direct = [write for write in record.work if value in write.own.values]
    return direct or [write for write in record.work if value.kind == DATE and value in write.linked.values]


def _labels_of_calls(value: Value, writes: Sequence[Write], telling: Telling, record: Record) -> Labels:
    labels: Labels = set()
    for write in writes:
        labels |= write.about.stems | {one for one in write.about.values if one.kind not in (value.kind, MONEY)}
    for wording in telling.vocabulary.wordings:
        if not set(record.doing([wording])).isdisjoint(writes):
            labels |= wording.stems
    return labels


def _labels_in_reference(value: Value, record: Record) -> Labels:
    """The words of the sentences in which the task's reference tells the value."""
    messages = (step.arguments.get("message") for step in record.task.reference if step.tool == FINISH_TASK)
    clauses = (clause for message in messages if isinstance(message, str) for clause in clauses_of(message))
    return {
        stem
        for clause in clauses
        if [one for one in clause.sentence.values if one.kind == value.kind] == [value]
        for stem in clause.stems
    }


def _is_misplaced(kind: str, clauses: Sequence[Clause], own: Labels, other: Labels, telling: Telling) -> bool:
    """Whether some place of a value has the other's labels, and no place has any of its own."""
    has_others = False
    for clause in clauses[:_MAX_COMPARED]:
        labelled = (context & (own | other) for context in _contexts(kind, clause, telling))
        nearest = next(filter(None, labelled), set())
        if not own.isdisjoint(nearest):
            return False
        has_others = has_others or bool(nearest)
    return has_others


def _contexts(kind: str, clause: Clause, telling: Telling) -> Iterator[Labels]:
    """The words that could say what a value is for: those of its clause; else those since the value before it."""
    yield {*clause.stems, *clause.values}
    at = telling.clauses.index(clause)
    leading: Labels = set()
    for one in reversed(telling.clauses[max(0, at - 8) : at]):
        if one.sentence.line != clause.sentence.line or any(value.kind == kind for value in one.values):
            break
        leading |= {*one.stems, *one.values}
    yield leading
