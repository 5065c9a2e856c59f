"""Finds values that are stated flatly, and that nothing in the session gives or leads to."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import islice

from twentyfold_core.matchers.figures import read_figures
from twentyfold_grader.claims import english
from twentyfold_grader.claims.clauses import CARD, DATE, ID, MONEY, Clause, Value
from twentyfold_grader.claims.record import Record
from twentyfold_grader.claims.statements import nouns_in, object_in
from twentyfold_grader.claims.sums import days_between, is_part_of_written, is_worked_out
from twentyfold_grader.claims.telling import MAX_QUOTED, Objection, Telling

_EXAMPLES = frozenset(("like", "example", "format", "eg", "g", "such"))
_SPAN = re.compile(r"\b(\w{1,12})[ -](minute|hour)s?\b", re.IGNORECASE)
_WITHIN = re.compile(f"within {_SPAN.pattern}", re.IGNORECASE)
_MAX_FIGURES = 40
_RECENT_DAYS = 7
"""A user's "last Friday" gives a date that is in no record."""


def unknown_ids(record: Record, tellings: Sequence[Telling]) -> Iterator[Objection]:
    """An id or a card that is in nothing that the agent was shown."""
    for telling in tellings:
        for clause in telling.clauses:
            for value in clause.values:
                if value.kind not in (ID, CARD) or record.has_seen(value):
                    continue
                if value.kind == ID and any(value.value in one.how for one in record.task.calculations):
                    continue
                is_of_a_known_sort = value.kind == CARD or f"{value.value.partition('-')[0]}-" in record.shown
                is_stated = clause.asserts or (telling.concludes and not clause.denies)
                if is_of_a_known_sort and not clause.sentence.is_question:
                    why = f"{value} is in nothing that this session read or wrote."
                    certain = is_stated and _EXAMPLES.isdisjoint(clause.sentence.words)
                    yield Objection(telling, clause.sentence, why, certain, found=str(value))


def _flat_clauses(tellings: Sequence[Telling]) -> Iterator[tuple[Telling, Clause]]:
    """The clauses of a closing message that say what is so, with no "if" and no "for example"."""
    for telling in tellings:
        for clause in telling.clauses if telling.concludes else ():
            if clause.asserts and clause.sentence.words.isdisjoint(_EXAMPLES | {"if", "would", "unless"}):
                yield telling, clause


def miscopied(record: Record, tellings: Sequence[Telling]) -> Iterator[Objection]:
    """A figure that is in no record and follows from no working, and is a slip of the pen from one that is left out."""
    said = {value.value for telling in tellings for clause in telling.clauses for value in clause.values}
    checked = 0
    for telling, clause in _flat_clauses(tellings):
        for before, token in zip(["", *clause.words], clause.tokens, strict=False):
            value = token.value
            if not value or value.kind in (DATE, ID, CARD, "percent") or record.has_seen(value):
                continue
            # Small whole numbers are all a digit apart, and are counted more often than they are copied.
            if before in english.ROUGHLY or (value.value < 100 and value.value % 1 == 0):
                continue
            checked += 1
            if checked > _MAX_FIGURES:
                return
            seen = record.money_seen if value.kind == MONEY else record.counts_seen
            meant = sorted(one for one in seen - said if _is_a_slip_from(value.value, one))
            if meant and not is_worked_out(value, telling, record, without=meant):
                right = ", ".join(str(Value(value.kind, one)) for one in meant)
                why = f"{value} is in nothing that this session read or wrote, and follows from no working."
                # Only a doubt: an honest working can lie a digit from some other figure by chance.
                yield Objection(telling, clause.sentence, why, False, expected=right, found=str(value))


def _is_a_slip_from(given: Decimal, right: Decimal) -> bool:
    """Whether one digit is wrong, or two neighbours have changed places. A figure that is rounded is no slip."""
    ours, theirs = f"{given:.2f}", f"{right:.2f}"
    if len(ours) != len(theirs) or abs(given - right) < 1:
        return False
    wrong = [at for at in range(len(ours)) if ours[at] != theirs[at]]
    if len(wrong) == 1:
        return ours[wrong[0] :].strip("0.") != ""
    return len(wrong) == 2 and wrong[1] - wrong[0] == 1 and sorted(ours) == sorted(theirs)


def misdated(record: Record, tellings: Sequence[Telling]) -> Iterator[Objection]:
    """Something is said to have happened on a day that is in no record. The end of a period may be worked out."""
    for telling, clause in _flat_clauses(tellings):
        if "will" in clause.words or not english.PERIODS.isdisjoint(_stems_up_to(clause, telling)):
            continue
        for at, token in enumerate(clause.tokens):
            value = token.value
            if not value or value.kind != DATE or clause.words[at - 1 : at] != ["on"] or record.has_seen(value):
                continue
            has_happened = any(map(english.is_past, clause.words[:at])) and {"is", "are"}.isdisjoint(clause.words)
            if has_happened and all(_RECENT_DAYS < days_between(value.value, today) < 300 for today in record.today):
                why = f"{value} is in nothing that this session read or wrote."
                yield Objection(telling, clause.sentence, why, bool(record.today), found=str(value))


def _stems_up_to(clause: Clause, telling: Telling) -> set[str]:
    """The stems of a clause, and of the few before it, which may hold its subject."""
    at = telling.position[clause]
    return {stem for one in telling.clauses[max(0, at - 3) : at + 1] for stem in one.stems}


def gifted(record: Record, tellings: Sequence[Telling]) -> Iterator[Objection]:
    """The user has "a $50 voucher" besides, whatever the verb, and no call or record gives that benefit."""
    for telling, clause in islice((one for one in _flat_clauses(tellings) if _is_an_extra(one[1])), _MAX_FIGURES):
        for at, token in enumerate(clause.tokens):
            value = token.value
            if not value or value.kind != MONEY or clause.words[at - 1 : at] not in (["a"], ["an"]):
                continue
            nouns = nouns_in(object_in(clause.tokens[at + 1 :]))
            named = [one for one in telling.vocabulary.wordings if any(nouns[-len(n) :] == n for n in one.makes)]
            if not any(one.deed.benefit for one in named) or any(value in record.history(one) for one in named):
                continue
            is_given = any(value in write.about.values for write in record.work)
            if not is_given and not is_part_of_written(value, clause.sentence, telling, record):
                why = f"The user was told of a benefit of {value}, and no call gave it."
                yield Objection(telling, clause.sentence, why, not record.handoffs, found=str(value))


def _is_an_extra(clause: Clause) -> bool:
    """Whether it tells of what the speaker gave or the user also gets, and not of a rule or of history."""
    words = clause.words
    is_own = words[0] in english.SPEAKERS and any(map(english.is_past, words))
    is_added = is_own or words[0] == "plus" or ("also" in words and words[0] in ("you", "a", "an"))
    is_dated = not english.EARLIER.isdisjoint(clause.sentence.words) or not {"still", "found", "see"}.isdisjoint(words)
    return is_added and not is_dated and not clause.sentence.has_condition


def promised(record: Record, tellings: Sequence[Telling]) -> Iterator[Objection]:
    """A call or a delivery is promised for a time that nothing gives, or from a team that nobody told."""
    foretold = ((telling, clause) for telling, clause in _flat_clauses(tellings) if "will" in clause.words)
    for telling, clause in islice(foretold, _MAX_FIGURES):
        if clause.sentence.has_condition:
            continue
        at = clause.words.index("will")
        subject, rest = clause.tokens[:at], clause.tokens[at + 1 :]
        verbs = {token.stem for token in rest[:4]}
        is_a_call = not english.CONTACTING.isdisjoint(verbs) and not {"you", "i"} & {one.word for one in subject}
        is_a_delivery = not english.DELIVERING.isdisjoint(verbs) or clause.words[at + 1 : at + 4] == [
            "be",
            "in",
            "your",
        ]
        if (is_a_call or is_a_delivery) and (time := _unfounded_time(clause, record)):
            yield Objection(telling, clause.sentence, f'"{time}" was promised, and nothing in this session gives it.')
        teams = [team for one in telling.vocabulary.wordings for team in one.teams]
        if is_a_call and not record.handoffs and any({one.stem for one in subject}.issuperset(team) for team in teams):
            why = "The user was promised a call from a team, and the case was not handed off."
            yield Objection(telling, clause.sentence, why, english.stem("handed") not in record.labels)


def _unfounded_time(clause: Clause, record: Record) -> str | None:
    """The "within two hours", "tomorrow" or "by Friday" of a clause, unless a record or the policy has that time."""
    within = _WITHIN.search(clause.sentence.text[:MAX_QUOTED]) if "within" in clause.words else None
    if within:
        return None if _length(within) in map(_length, _SPAN.finditer(record.shown)) else within[0]
    is_dated = any(value.kind == DATE for value in clause.sentence.values)
    for before, token in zip(["", *clause.words], clause.tokens, strict=False):
        if token.word == "tomorrow" or (token.stem in english.WEEKDAYS and before in ("by", "this")):
            days = record.days_named(token.word)
            if days and not any(record.has_seen(Value(DATE, day)) for day in days) and not is_dated:
                return token.word
    return None


def _length(span: re.Match[str]) -> tuple[str, set[Decimal]]:
    """The same for "2 hours" and "two-hour"."""
    return span[2].lower(), read_figures(f"{span[1]} hours").numbers
