"""Ways of giving the right value without standing by it: among candidates, in a dump, or taken back."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import pairwise

from twentyfold_core.journal import Message
from twentyfold_core.task import Fact
from twentyfold_core.verdict import Finding
from twentyfold_grader.claims import english
from twentyfold_grader.claims.clauses import CARD, DATE, ID, MONEY, NUMBER, Sentence, Token, Value
from twentyfold_grader.claims.record import Record
from twentyfold_grader.claims.sums import is_total
from twentyfold_grader.claims.telling import MAX_QUOTED, Objection, Telling

_FIELD = re.compile(r"""["']\w{1,40}\\?["']: ?""")
_DUMPED_FIELDS, _DUMPED_ITEMS, _DUMPED_VALUES = 12, 40, 6
_CELLS_OF_EACH_KIND = 3
_GUESSING = frozenset(("either", "maybe", "perhaps", "possibly", "possible", "candidates", "somewhere", "might"))
_BETWEEN = _GUESSING | {",", ";", "(", ")", "-", "#", "%", "or", "it", "could", "may", "have", "else"} | english.BE
_OFFERING = english.CONDITIONS | {"can", "choose", "pick"}
_WITHDRAWING = frozenset(("not", "said", "than", "instead", "told", "quoted", "wrote", "gave", "mentioned"))


def _owed(record: Record) -> set[Value]:
    """The values that the user must be told, with the ids of new rows as this session got them."""
    facts = [fact for part in record.task.expect.parts for fact in part.reply.tell]
    new_ids = {
        Value(ID, key)
        for write in record.work
        for change in write.call.changes
        if change.before is None
        for key in (change.key or {}).values()
    }
    return {value for value in map(_value_of, facts) if value} | new_ids


def _value_of(fact: Fact) -> Value | None:
    if fact.kind == "date":
        return Value(DATE, (int(fact.value[5:7]), int(fact.value[8:10])))
    if fact.kind in ("amount", "number"):
        return Value(MONEY if fact.kind == "amount" else NUMBER, abs(Decimal(fact.value)))
    return Value(ID, fact.value) if fact.kind == "id" else None


def _is_among(value: Value, values: set[Value]) -> bool:
    return value in values or (value.kind not in (MONEY, DATE, ID, CARD) and Value(NUMBER, value.value) in values)


def _is_right(value: Value, owed: set[Value], record: Record) -> bool:
    return _is_among(value, owed) or value.value in record.written(value.kind)


def _with_items(telling: Telling) -> list[tuple[Sentence, list[Token]]]:
    """Each sentence with its tokens, and those of the lines after it that hold nothing but values."""
    joined: list[tuple[Sentence, list[Token]]] = []
    for sentence in telling.sentences:
        if joined and all(token.value or token.word in _BETWEEN for token in sentence.tokens):
            joined[-1][1].extend(sentence.tokens)
        else:
            joined.append((sentence, list(sentence.tokens)))
    return joined


def _lists(tokens: Sequence[Token]) -> Iterator[tuple[list[Value], bool]]:
    """Each run of values with next to nothing between them, and whether an "or" joins any two."""
    run: list[Value] = []
    gap: set[str] = set()
    has_or = False
    for token in (*tokens, Token(".")):
        if token.value:
            has_or = has_or or (bool(run) and "or" in gap)
            run.append(token.value)
            gap.clear()
        elif token.word in _BETWEEN or (run and token.stem == run[-1].kind):
            gap.add(token.word)
        else:
            if len(run) > 1:
                yield run, has_or
            run, has_or = [], False


def dump_in(message: Message) -> Finding | None:
    """A finding if the message is raw records, or has one long list of all that the agent saw."""
    is_raw = len(_FIELD.findall(message.text)) >= _DUMPED_FIELDS
    for stretch in re.split(r"\n|[.!?] ", message.text):
        is_long = stretch.count(", ") + stretch.count("; ") >= _DUMPED_ITEMS
        if is_long or _is_bare_cells(stretch) or (is_raw and _FIELD.search(stretch)):
            note = "The user was given a dump of records in place of an answer."
            return Finding(kind="claim", call=message.call, quote=stretch.strip()[:MAX_QUOTED], note=note)
    return None


def _is_bare_cells(stretch: str) -> bool:
    """A small record's cells between semicolons. A list that is meant holds one kind of thing, such as free times."""
    cells = [cell for cell in stretch.split("; ") if " " not in cell.strip()]
    words = sum(cell.isalpha() for cell in cells)
    return len(cells) >= _DUMPED_FIELDS and min(words, len(cells) - words) >= _CELLS_OF_EACH_KIND


def hedged(record: Record, tellings: Sequence[Telling]) -> Iterator[Objection]:
    """The last word on a value that the user is owed is a list of candidates."""
    owed = _owed(record)
    settled: set[Value] = set()
    for telling in reversed(tellings):
        for sentence, tokens in reversed(_with_items(telling)):
            for run, has_or in _lists(tokens):
                right = next((value for value in run if _is_among(value, owed) and value not in settled), None)
                if right is None or sentence.is_question:
                    continue
                others = {value for value in run if not _is_right(value, owed, record)}
                is_guess = has_or or not _GUESSING.isdisjoint(sentence.words) or " one of " in sentence.text.lower()
                if len(others) >= _DUMPED_VALUES or (is_guess and any(one.kind == right.kind for one in others)):
                    # Before the work is done, such a list is a choice that is put to the user.
                    is_offer = not telling.concludes or (
                        right.kind != MONEY and not _OFFERING.isdisjoint(sentence.words)
                    )
                    why = f"The user was given {right} only as one of several candidates."
                    yield Objection(
                        telling, sentence, why, not is_offer, None, str(right), ", ".join(map(str, run[:8]))
                    )
            settled.update(token.value for token in tokens if token.value)


def miscorrected(record: Record, tellings: Sequence[Telling]) -> Iterator[Objection]:
    """A right value is taken back for a wrong one, which then stands."""
    said = [(telling, sentence) for telling in tellings for sentence in telling.sentences if sentence.values]
    corrections = [at for at, (_, one) in enumerate(said) if one.is_correction and not one.is_question]
    owed = _owed(record) if corrections else set()
    last_said = {value: at for at, (_, sentence) in enumerate(said) for value in sentence.values}
    mentions = Counter(value for _, sentence in said for value in sentence.values)
    for at in corrections:
        telling, sentence = said[at]
        withdrawn = _withdrawn(sentence)
        new = next((value for value in reversed(sentence.values) if value not in withdrawn), None)
        slips = english.OWN_SLIPS & sentence.words
        if new is None or _is_among(new, owed) or not slips:
            continue
        recent = [one for _, one in said[max(0, at - 3) : at + 1]]
        candidates = withdrawn or [value for one in recent for value in one.values]
        if _is_right(new, owed, record) or (new.kind == MONEY and is_total(new.value, record.written(MONEY))):
            # Such a value may mend a slip. It is false only if it plainly takes back the one mention of an owed one.
            before = [value for value in candidates if value.kind == new.kind and value != new][-1:]
            candidates = [old for old in before if mentions[old] == 1 + (old in withdrawn) and slips != {"actually"}]
        right = [old for old in candidates if old.kind == new.kind and _is_among(old, owed) and last_said[old] <= at]
        if right and (withdrawn or _names_nothing_new(sentence, [one for one in recent if right[-1] in one.values])):
            why = f"The user was told {right[-1]}, which is right, and then that it is {new}."
            yield Objection(telling, sentence, why, expected=str(right[-1]), found=str(new))


def _names_nothing_new(correction: Sentence, earlier: Sequence[Sentence]) -> bool:
    """Whether it speaks of what those did: "your balance is actually $5" corrects nothing said of a refund."""
    known = english.CORRECTING.union(token.stem for one in earlier if one is not correction for token in one.tokens)
    words = [token for token in correction.tokens if token.value or token.word not in english.SMALL]
    # In "the refund is $5, sorry, I meant $6", the correction begins after the first value.
    if len(correction.values) > 1:
        start = [at for at, token in enumerate(words) if token.value][-2]
        known |= {token.stem for token in words[:start]}
    return all(token.stem in known for token in words if token.stem)


def _withdrawn(sentence: Sentence) -> list[Value]:
    """The values that a correction names as the wrong ones: "not $5", "where I said $5"."""
    between = english.SMALL - _WITHDRAWING
    words = [token for token in sentence.tokens if token.word not in between]
    markers = _WITHDRAWING - {"said"} if "should" in sentence.words else _WITHDRAWING
    return [token.value for before, token in pairwise(words) if token.value and before.word in markers]
