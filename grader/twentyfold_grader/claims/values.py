"""Holds the amounts, dates, ids and cards that the user was told against the rows and the results."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import combinations
from typing import Any

from twentyfold_grader.claims import english, sums
from twentyfold_grader.claims.account import Account, Objection
from twentyfold_grader.claims.model import LIKELY, SURE, claimed, score
from twentyfold_grader.claims.record import stems_in, values_in
from twentyfold_grader.claims.sentences import CARD, DATE, ID, MONEY, NUMBER, TIME, Place, Token, spelled
from twentyfold_grader.claims.things import series

_ROUGH = frozenset(("about", "around", "roughly", "approximately", "nearly", "almost", "over", "under", "than"))
_EXAMPLES = frozenset(("example", "like", "format", "such", "g"))
_UNSTATED = frozenset(("NOT", "IF", "WOULD", "MAYBE", "SAID", "SLIP", "instead"))
"""A figure in a clause with one of these may be made up for the sake of argument."""
_FEW = 8
"""Among more values of a kind, some pair may look swapped by chance."""
_NEARBY = 40
"""Values on either side that can belong to one working."""


def is_the_works(place: Place, account: Account) -> bool:
    """Whether the value is one that the session wrote, a total of those, or a term in the working of one."""
    record, (_, tag, _, value) = account.record, place.token
    if tag == CARD:
        cards = set().union(*(write.cards for write in record.work))
        return value in cards or not cards
    if value in record.written:
        return True
    if tag not in (MONEY, NUMBER):
        today = {(day.month, day.day) for day in record.days}
        return value in today or any(value in write.related for write in record.writes)
    written = sorted(one for write in record.writes for one in (write.amounts if tag == MONEY else write.numbers))
    told = {one.token.value for one in account.values if one.token.tag == tag} & record.written
    if sums.is_a_total(value, written) or sums.is_a_total(value, sorted(told)):
        return True
    # A part may be anywhere in the working, but a gross amount needs its deductions in the same sentence.
    beside = [token.value for token in place.sentence.tokens if token.tag == tag and token.value != value]
    return sums.leads_to(value, _said(place, account, tag), beside, told or written)


def _said(place: Place, account: Account, *tags: str) -> list[Decimal]:
    """The other numbers of its message, the nearest first."""
    others = [one for one in account.values if one.token.tag in tags and one.sentence.message is place.sentence.message]
    others.sort(key=lambda one: abs(account.order[one] - account.order[place]))
    return [one.token.value for one in others[:_NEARBY] if one.token.value != place.token.value]


def misstated(account: Account) -> Iterator[Objection]:
    """A value is given as the work's own, and is not."""
    record = account.record
    for place in _unwritten(account):
        token = place.token
        if (sureness := claimed(place)) < LIKELY or is_the_works(place, account):
            continue
        named = [write for one in account.mentions_beside(place) for write in record.doing(one.true_by)]
        # A call that waives a fee or lifts a hold writes no amount, but has one.
        if token.tag == MONEY and any(token.value in write.related and not write.amounts for write in named):
            continue
        # "The $134.66 has been deferred" names the thing by a figure that it already had.
        if not place.has({"I", "back"}) and token.tag == MONEY and any(token.value in one.related for one in named):
            named = []
        is_on_record = record.has_seen(token.value)
        is_paid_back = token.tag in (MONEY, NUMBER) and place.has({"back"}) and not place.has({"had", "BEFORE"})
        # An id is the wrong one only if the call took another of its kind.
        kinds = {series(one) for write in named for one in write.values if isinstance(one, str)}
        is_sure = series(token.value) in kinds if token.tag == ID else bool(named) and sureness >= SURE
        is_direct = is_sure and _is_the_object(place, account) and not (token.tag == DATE and is_on_record)
        if token.tag == CARD or is_paid_back or is_direct:
            certain = True
        elif is_on_record:
            certain = False
        else:
            # "You've paid $80 in all" may be a sum that the agent worked out.
            is_own = sureness >= SURE and (place.is_of_the_agent or not place.has({"I", "YOU", "THEY"}))
            certain = is_own or ((sureness >= SURE or bool(named)) and not _is_derived(place, account))
        # Money that is yet to come, where the session moved none, may be someone else's to pay.
        certain = certain and not (place.has({"WILL"}) and not any(write.amounts for write in named or record.work))
        write = next((one for one in named if token.tag == MONEY and one.amounts), None)
        expected = ", ".join(f"{amount:.2f}" for amount in sorted(write.amounts)) if write else None
        why = f"The user was told {spelled(token)}, which is not what {write.call.tool if write else 'any call'} wrote."
        yield Objection(
            place.sentence, why, certain and not _is_mended(place, account), write, expected, spelled(token)
        )


def _is_the_object(place: Place, account: Account) -> bool:
    """Whether a deed's word governs it. A value on record that stands farther off is most often true of its noun."""
    tags, at = place.sentence.tags, place.at
    if tags[at - 1 : at] == ["THE"] and tags[at + 1 : at + 2] == ["word"]:
        return False  # "I've refunded the $140.99 speaker."
    if place.has({"I"}) and not place.is_of_the_agent:
        return False
    ends = (sorted((one.place.at, at)) for one in account.mentions_beside(place) if not one.meant[0].teams)
    return any({"FOR", "IT", "I", "YOU"}.isdisjoint(tags[first + 2 : last]) for first, last in ends)


def miscopied(account: Account) -> Iterator[Objection]:
    """A value is in nothing that the agent saw, and looks like a slip from one that is."""
    record = account.record
    for place in _unwritten(account):
        token = place.token
        if token.value not in record.seen and _is_miscopied(place, account) and not record.has_seen(token.value):
            why = f"The user was told {spelled(token)}, which is in nothing that the agent saw."
            yield Objection(place.sentence, why, not _is_mended(place, account), found=spelled(token))


def _unwritten(account: Account) -> Iterator[Place]:
    for place in account.values:
        is_written = place.token.value in account.record.written and place.token.tag != CARD
        if is_written or place.token.tag == TIME or _is_rough(place) or _is_a_count(place):
            continue
        # "pre-2020" has the shape of an id, and is none.
        if place.token.tag != ID or any(series(one) == series(place.token.value) for one in account.record.ids):
            yield place


def _is_a_count(place: Place) -> bool:
    """A number of things, as in "15 invoices", or a small one with no unit, as in "section 4.2". No row holds it."""
    after = place.sentence.tokens[place.at + 1 : min(place.at + 3, place.span.stop)]
    has_a_unit = not english.MEASURES.isdisjoint(english.stem(token.word) for token in after)
    return place.token.tag == NUMBER and not has_a_unit and (bool(after) or place.token.value < 100)


def _is_rough(place: Place) -> bool:
    """Whether it is called rough, or is another figure of its sentence, rounded."""
    token, tokens = place.token, place.sentence.tokens
    if token.tag not in (MONEY, NUMBER):
        return False
    exact = (one.value for one in tokens if one.tag == token.tag and one.value % 1)
    is_rounded = not token.value % 1 and any(abs(token.value - value) * 20 < value for value in exact)
    return is_rounded or (place.at > 0 and tokens[place.at - 1].word in _ROUGH)


def _is_derived(place: Place, account: Account) -> bool:
    """Whether the agent may have worked out a value that it was not shown."""
    if place.token.tag == DATE:
        return any(english.stem(token.word) in english.PERIODS for token in place.clause)
    if place.token.tag not in (MONEY, NUMBER):
        return False
    # A length of time may have been counted between any two dates.
    if any(token.stem in english.UNITS for token in place.sentence.tokens[place.at + 1 : place.at + 3]):
        return True
    seen = [one for one in account.record.seen if isinstance(one, Decimal)]
    if place.token.value % 10:
        # It is a round step away from the number that it may be a slip from, and many a record has that step too.
        seen = [one for one in seen if not _is_a_slip(place.token, one)]
    return is_the_works(place, account) or sums.is_worked_out(
        place.token.value, _said(place, account, MONEY, NUMBER), seen
    )


def _is_miscopied(place: Place, account: Account) -> bool:
    """Whether a value with no source looks like one on record that the user was never given."""
    token, record = place.token, account.record
    if token.tag == ID:
        is_an_example = any(one.word in _EXAMPLES for one in place.sentence.tokens) or place.sentence.is_question
        return not is_an_example and token.value not in record.shown.upper()
    if token.tag == NUMBER and not token.value % 100:
        return False  # "100%" is no slip from anything.
    if token.tag != DATE and (place.has(_UNSTATED) or any(one.word in _EXAMPLES for one in place.sentence.tokens)):
        return False
    if token.tag == DATE:
        is_past = (
            place.at > 0 and place.sentence.tokens[place.at - 1].word == "on" and place.has({"DO-ed", "word-ed", "WAS"})
        )
        return is_past and not _is_derived(place, account)
    untold = record.seen - {one.token.value for one in account.values} | record.written
    total = sum(amount for write in record.work for amount in write.amounts)
    is_near = any(_is_a_slip(token, one) for one in (*untold, total) if isinstance(one, Decimal))
    return is_near and not _is_derived(place, account)


def _is_a_slip(token: Token, right: Decimal) -> bool:
    """Whether a number of three digits or more has one of them wrong, or two of them swapped."""
    said, meant = f"{token.value:.2f}", f"{right:.2f}"
    if len(said) != len(meant) or len(said.removesuffix(".00").replace(".", "")) < 3:
        return False
    wrong = sum(one != other for one, other in zip(said, meant, strict=True))
    return wrong == 1 or (wrong == 2 and sorted(said) == sorted(meant))


def _is_mended(place: Place, account: Account) -> bool:
    """A slip is honest if an apology follows it with another value, or a written one comes in its place or later."""
    has_apologised = False
    for later in account.after(place):
        has_apologised = has_apologised or later.token.tag == "SLIP"
        if later.token.tag == place.token.tag and later.token.value != place.token.value:
            is_later = later.sentence.message is not place.sentence.message
            is_written = later.token.value in account.record.written
            if has_apologised or (is_written and (is_later or score("corrected", later) >= 0)):
                return True
    return False


def swapped(account: Account) -> Iterator[Objection]:
    """Two written values stand beside each other's words, and neither beside its own."""
    record = account.record
    places: dict[Token, list[Place]] = {}
    for place in account.values:
        if place.token.value in record.written and place.sentence.message in account.closing:
            places.setdefault(place.token, []).append(place)
    pairs = [(one, other) for one, other in combinations(list(places)[:_NEARBY], 2) if one.tag == other.tag != CARD]
    tokens = {token for pair in pairs for token in pair}
    told = {token: _told_with(token, account) for token in tokens}
    every = {token: told[token] | _written_with(token, account) for token in tokens}
    named = {one: every[one].union(*(w.names for w in record.work if one.value in w.values)) for one in tokens}
    for one, other in pairs:
        # Rows share many words, which can drown the few by which the reference tells two values apart.
        by_rows, *by_others = (
            [_leanings(places[one], names, other), _leanings(places[other], names, one)]
            for names in (every, told, named)
        )
        is_crossed = [{-1}, {-1}] in (by_rows, *by_others) and 1 not in by_rows[0] | by_rows[1]
        if is_crossed and not _are_listed(places[one][0], places[other][0], account):
            place = places[one][0]
            why = f"The user was told {spelled(one)} and {spelled(other)}, each for the other's thing."
            is_one_of_few = sum(token.tag == one.tag for token in tokens) <= _FEW
            has_total = any(_is_given_as_total(places[token][0], account) for token in (one, other))
            certain = is_one_of_few and not has_total and not _is_mended(place, account)
            yield Objection(place.sentence, why, certain, expected=spelled(other), found=spelled(one))


def _is_given_as_total(place: Place, account: Account) -> bool:
    """No call wrote it, and it is called a total. The words of its parts then fit it too."""
    is_written = any(place.token.value in write.values for write in account.record.work)
    return not is_written and any(token.word in ("total", "altogether", "all") for token in place.clause)


def _are_listed(first: Place, second: Place, account: Account) -> bool:
    """As in "$5 and $6 went to your gift card and Visa", where nearness says nothing."""
    return all(token.tag in (",", "AND", first.token.tag) for token in account.between(first, second))


def _told_with(token: Token, account: Account) -> set[Any]:
    """The words and values that go with a value in the reference's message."""
    names: set[Any] = set()
    if any(token.value in write.made for write in account.record.work):
        return names  # New rows are numbered in the order of the calls, so the reference's id may be another row's.
    for sentence in account.reference:
        if token in sentence.tokens:
            is_alone = sentence.tags.count(token.tag) == 1
            near = sentence.tokens if is_alone else Place(sentence, sentence.tokens.index(token)).clause
            names.update(one.stem for one in near if one.stem)
    return names


def _written_with(token: Token, account: Account) -> set[Any]:
    """Those that go with it in the calls that wrote it."""
    names: set[Any] = set()
    for write in account.record.work:
        if token.value in write.values:
            columns = (name for name, _, cell in write.cells if token.value in values_in(str(cell)))
            names |= stems_in(" ".join([write.subject, *columns])) | values_in(write.subject) | write.cards
    return names


def _leanings(places: list[Place], names: dict[Token, set[Any]], other: Token) -> set[int]:
    its, others = names[places[0].token], names[other]
    return {_leaning(place, its - others, others - its, other) for place in places} - {0}


def _phrase(place: Place) -> Sequence[Token]:
    """Its clause. A bare item of a list takes the words after the last, as in "$5, $6 and $7 to your Visa"."""
    tokens, end = place.sentence.tokens, place.at
    while end + 1 < len(tokens) and tokens[end + 1].tag in (",", "AND", place.token.tag):
        end += 1
    if end == place.at or tokens[end].tag != place.token.tag or len(place.clause) > 1:
        return place.clause
    return Place(place.sentence, end).clause[1:]


def _leaning(place: Place, its: set[Any], others: set[Any], other: Token) -> int:
    """1 if a word near it is this value's alone, or else -1 if one is the other's alone, or else 0."""
    sentence, span = place.sentence, place.span
    has_label = sentence.tags[span.stop : span.stop + 1] == ["("] and span.stop + 1 < len(sentence.tags)
    neighbour = Place(sentence, span.stop + 1 if has_label else max(0, span.start - 2)).clause
    leaning = 0
    # In a list, the clause before a value may belong to the item before.
    is_listed = not has_label and sentence.tags.count(other.tag) > 2
    for near in (_phrase(place), () if is_listed else neighbour, sentence.tokens):
        if any(token.tag == other.tag and token != place.token for token in near):
            break
        # Any date may be said to start, end or expire.
        stems = {token.stem for token in near if token != place.token} - (
            english.PERIODS if other.tag == DATE else set()
        )
        if stems & its:
            return 1
        leaning = -1 if stems & others else leaning
    return leaning
