"""The share of a failed session's requests that were done right. It is partial credit, and decides no verdict."""

from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass, field

from twentyfold_core.base import Row
from twentyfold_core.journal import Message
from twentyfold_core.matchers.labels import is_distinctive
from twentyfold_core.rules import GradingRules, Table
from twentyfold_core.task import Task
from twentyfold_grader.endings import Reading
from twentyfold_grader.replies import reply_findings


@dataclass(eq=False)
class _Piece:
    """Work that counts as one request."""

    is_right: bool = True
    records: set[Hashable] = field(default_factory=set)


def share_done(reading: Reading, task: Task, rules: GradingRules, messages: Sequence[Message], findings: int) -> float:
    """`findings` counts all of the verdict's. Those beyond the reading's own spoil the case as a whole."""
    matching, account = reading.matching, reading.matching.account(reading.renaming)
    named = {note: _Piece() for note in matching.parts if note}
    whole = _Piece(is_right=findings <= len(reading.state) + len(reading.reply))
    is_whole_asked = False
    for note, part in matching.parts.items():
        untold = any(reply_findings(part.reply, messages, matching.labels, reading.renaming))
        named.get(note, whole).is_right &= not untold
        is_whole_asked |= not note and bool(part.reply.tell)

    # The caller and the ticket are named by rows of every request, so they join none.
    tickets = [m.expected.key or {} for _, m, _ in account.expected if m.table.system in rules.clerical]
    everywhere = {*task.subjects[:1], *(str(value) for key in tickets for value in key.values())}
    groups: dict[Hashable, _Piece] = {}
    for note, matcher, is_met in account.expected:
        one = matcher.expected
        records = _records(one.table, matcher.table, {**(one.key or {}), **one.values}, everywhere)
        if note:
            named[note].is_right &= is_met or not reading.state
            named[note].records |= records
        elif matcher.table.system in rules.clerical:
            whole.is_right &= is_met or not reading.state
            is_whole_asked = True
        else:
            _join(groups, _Piece(is_met or not reading.state, records or {matcher}))

    owners = {record: piece for piece in named.values() for record in piece.records} | groups
    for note, effect in account.extra if reading.state else ():
        table = rules.table(effect.database, effect.table)
        records = _records(effect.table, table, effect.after or effect.before or {}, everywhere)
        spoiled = [owners[record] for record in records if record in owners]
        if note or table.system in rules.clerical:
            spoiled = [named.get(note, whole)]
        for piece in spoiled:
            piece.is_right = False
        if not spoiled:
            owners |= dict.fromkeys(records or {effect}, _Piece(is_right=False))

    pieces = {*named.values(), *groups.values(), *owners.values()}
    # A failure that no piece shows, such as a back end's own score, is the whole case's.
    whole.is_right &= not all(piece.is_right for piece in pieces)
    if is_whole_asked or not whole.is_right:
        pieces.add(whole)
    return sum(piece.is_right for piece in pieces) / len(pieces)


def _records(name: str, table: Table, row: Row, everywhere: Collection[str]) -> set[Hashable]:
    """The row itself, and the rows that it names."""
    records: set[Hashable] = set()
    for column, value in row.items():
        if isinstance(value, str | int) and str(value) not in everywhere and column in table.columns:
            owner = table.columns[column].references or (name if [column] == table.key else None)
            if is_distinctive(value) and (owner or column.endswith("_id")):
                records.add(value)
            elif owner:
                records.add((owner, value))
    return records


def _join(groups: dict[Hashable, _Piece], piece: _Piece) -> None:
    """Make one of the piece and every group that names one of its records."""
    others = {groups[record] for record in piece.records if record in groups}
    # The largest takes in the rest, so that a record is seldom moved.
    largest, *rest = sorted([piece, *others], key=lambda one: -len(one.records))
    for one in [*rest, piece]:
        largest.is_right &= one.is_right
        largest.records |= one.records
        groups.update(dict.fromkeys(one.records, largest))
