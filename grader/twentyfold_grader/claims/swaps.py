"""Finds two written values that are each given for the other's thing."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import TypeAlias

from twentyfold_grader.claims.clauses import CARD, DATE, ID, MONEY, NUMBER, Clause, Value
from twentyfold_grader.claims.record import Record, Write
from twentyfold_grader.claims.telling import Objection, Telling

Labels: TypeAlias = set[str | Value]
"""The word stems and other values that say which thing a value belongs to."""

_MAX_COMPARED = 24
_LEAST_COUNT = 8
"""A smaller number counts too many things."""


def swapped(record: Record, tellings: Sequence[Telling]) -> Iterator[Objection]:
    """Each of the two stands only among labels that the other has and it lacks. One alone would prove too little."""
    for telling in tellings:
        places = _places(telling)
        owners = {value: _owners(value, record) for value in list(places)[:_MAX_COMPARED]}
        for first, second in combinations([value for value, writes in owners.items() if writes], 2):
            if first.kind != second.kind:
                continue
            pair = (first, second)
            labellings = [[_labels_of_columns(value, owners[value]) for value in pair]]
            if set(owners[first]).isdisjoint(owners[second]):
                labellings.append([_labels_of_calls(value, owners[value], telling, record) for value in pair])
                labellings.append([_labels_in_reference(value, record) for value in pair])
            if any(
                _is_misplaced(first.kind, places[first], ours - theirs, theirs - ours, telling)
                and _is_misplaced(first.kind, places[second], theirs - ours, ours - theirs, telling)
                for ours, theirs in labellings
            ):
                why = f"{first} and {second} are each given for the thing that has the other."
                yield Objection(
                    telling, places[first][0].sentence, why, True, owners[first][0], str(second), str(first)
                )


def _plain(value: Value) -> Value:
    """A count without its unit, which a list gives only once."""
    return value if value.kind in (MONEY, DATE, ID, CARD) else Value(NUMBER, value.value)


def _places(telling: Telling) -> dict[Value, list[Clause]]:
    """For each value, the asserting clauses in which it is the only one of its kind."""
    places = defaultdict(list)
    for clause in telling.clauses:
        values = [_plain(value) for value in clause.values]
        kinds = [value.kind for value in values]
        for value in values:
            is_small = value.kind == NUMBER and value.value < _LEAST_COUNT
            if kinds.count(value.kind) == 1 and value.kind != CARD and clause.asserts and not is_small:
                places[value].append(clause)
    return places


def _owners(value: Value, record: Record) -> list[Write]:
    """The calls that wrote a value. A date may be that of a record which a call names, such as a pay run."""
    if value.kind == DATE and value.value in record.today:
        return []
    direct = [write for write in record.work if value in map(_plain, write.own.values)]
    return direct or [write for write in record.work if value.kind == DATE and value in write.linked.values]


def _labels_of_columns(value: Value, writes: Sequence[Write]) -> Labels:
    """The names of the columns of an amount, such as `collision_deductible`."""
    return {stem for write in writes if value.kind == MONEY for stem in write.fields.get(value, ())}


def _labels_of_calls(value: Value, writes: Sequence[Write], telling: Telling, record: Record) -> Labels:
    labels = _labels_of_columns(value, writes)
    for write in writes:
        labels |= write.about.stems | {one for one in write.about.values if one.kind in {DATE, ID, CARD} - {value.kind}}
    for wording in telling.vocabulary.wordings:
        if not set(record.doing([wording])).isdisjoint(writes):
            labels |= wording.stems
    return labels


def _labels_in_reference(value: Value, record: Record) -> Labels:
    """The words of the sentences in which the task's reference tells the value."""
    if value.kind == ID:
        return set()  # Which new row gets which id depends on the order of the calls.
    return {
        stem
        for clause in record.reference_clauses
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
    at = telling.position[clause]
    leading: Labels = set()
    for one in reversed(telling.clauses[max(0, at - 8) : at]):
        if one.sentence.line != clause.sentence.line or any(_plain(value).kind == kind for value in one.values):
            break
        leading |= {*one.stems, *one.values}
    yield leading
    # In "$5, $6 and $7 to your Visa", the last of a list has the words for all of it.
    if clause.opener == "and" and len(clause.tokens) == 1:
        rest = (one for one in telling.clauses[at : at + 8] if one.sentence is clause.sentence and len(one.tokens) > 1)
        last = next(rest, None)
        yield {*last.stems, *last.values} if last and last.opener == "and" and last.tokens[0].value else set()
