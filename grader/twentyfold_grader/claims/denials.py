"""Holds what was said not to be done against the calls that did it."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from twentyfold_core.rules import Deed
from twentyfold_grader.claims import english
from twentyfold_grader.claims.account import Account, Mention, Objection, follows
from twentyfold_grader.claims.model import LIKELY, SURE, score
from twentyfold_grader.claims.record import Record, Write, stems_in, values_in
from twentyfold_grader.claims.sentences import MONEY, Place, Token

_BATCH = 3
"""So many calls of one deed."""


def denied(account: Account) -> Iterator[Objection]:
    """A deed that a call did is told as not done, in words that fit that call, and no other clause owns to it."""
    record = account.record
    negated = (one for one in account.sentences if not english.NEGATING.isdisjoint(one.tags))
    places = (Place(one, at) for one in negated for at, tag in enumerate(one.tags) if tag.startswith(("DO", "THING")))
    for place in places:
        mentions = account.mentions_beside(place)
        role = next((one.role for one in mentions if one.place == place), "")
        named = [one for one in _named(place, mentions, record) if follows(place.sentence.message, one)]
        # In "Visa 1157: nothing charged" and "Not booked: 08:40", the other side says what is denied.
        is_a_label = not {":", "|"}.isdisjoint(place.sentence.tags[place.span.stop if place.has({"I"}) else 0 :])
        # "The refund doesn't reduce your charge" tells how a thing works, and not whether it was done.
        if not named or is_a_label or any(token.word == "does" for token in place.clause):
            continue
        if _is_of_the_rest(place, named) or (sureness := score("denied", place, role)) < 0:
            continue
        writes = _fittest(place, named)
        strangers = _strangers(place, writes, record)
        # Where nothing went wrong there is little to deny, so one word that does not fit is let pass.
        spare = sureness >= SURE and not record.has_setbacks
        if len(strangers) > spare or any(_narrows(one, record) for one in strangers) or writes[0].has_failed:
            continue
        is_one_of_many = len(named) > 1 and any(one.value for one in place.clause)
        # Most work can be done in part, and the rest denied. A letter or a handoff cannot.
        is_all_or_nothing = all(deed.sends or deed.teams for deed in writes[0].deeds[:1]) and not place.has({"CAN"})
        is_plain = (
            _gives_a_value(place, writes)
            or (place.has({"I"}) and not strangers and _spells_out(place, writes[0]))
            or (place.has({"I"}) and is_all_or_nothing and len(named) == 1 and not strangers)
            or (place.has({"NO", "any"}) and place.has({"DO-ed"}) and not place.has({"FOR", "TO"}) and not strangers)
            or (place.has({"CAN", "ABLE", "FAILED"}) and not record.has_setbacks and not is_one_of_many)
        )
        if not _is_owned(writes, place, account, surely=is_plain):
            why = f"The user was told that this was not done, but {writes[0].call.tool} did it."
            certain = sureness >= LIKELY and (is_plain or not (record.handoffs or record.refusals))
            yield Objection(place.sentence, why, certain, writes[0])


def _is_of_the_rest(place: Place, named: Sequence[Write]) -> bool:
    """Whether it may be of what the work left out. Of a batch, only a value shows that a call is meant."""
    is_vague = len(named) >= _BATCH or place.has({"ALL"}) or (place.has({"NO"}) and place.sentence.has_exception)
    return is_vague and not _gives_a_value(place, named)


def _spells_out(place: Place, write: Write) -> bool:
    """Whether the clause has every word of the call's tool, as "I haven't filed the claim" has of `file_claim`."""
    return stems_in(write.call.tool) <= {token.stem for token in place.clause}


def _gives_a_value(place: Place, writes: Sequence[Write]) -> bool:
    """Whether the clause has an amount that one of the calls wrote, or the id of a row that it changed."""
    return any(token.value in write.amounts | write.keys for token in place.clause for write in writes)


def _named(place: Place, mentions: Sequence[Mention], record: Record) -> list[Write]:
    """The calls that did the deed which the clause names. If it names none, those whose tool it names."""
    objects = [one for one in mentions if one.role == "object"]
    if objects:
        # "I didn't buy a seat" denies the buying, and not the seat that was assigned.
        verbs = [deed for one in mentions if not one.role for deed in one.meant]
        writes = _surely_doing(objects[-1].meant, place, record)
        return [write for write in writes if not verbs or write in record.doing(verbs)]
    if named := [one for one in mentions if one.role != "other"]:
        return _surely_doing(named[0].meant[:1], place, record)
    stems = {token.stem for token in place.clause}
    is_an_ending = not stems.isdisjoint(english.ACTS["ends"])
    return [write for write in record.work if stems & stems_in(write.call.tool) and not is_an_ending]


def _surely_doing(deeds: Sequence[Deed], place: Place, record: Record) -> list[Write]:
    """A deed lists every tool that a claim may mean. A denial means the first, or one that it names."""
    stems, firsts = {token.stem for token in place.clause}, {tool for deed in deeds for tool in deed.tools[:1]}
    return [
        write
        for write in record.doing(deeds)
        if _gives_a_value(place, [write])
        or ((write.call.tool in firsts or stems & stems_in(write.call.tool)) and stems.isdisjoint(write.left_off))
    ]


def _fittest(place: Place, writes: Sequence[Write]) -> list[Write]:
    """Those of the calls that have most of the clause's words and values."""
    stems = {token.stem for token in place.clause}
    fits = [len(stems & (stems_in(write.subject) | write.values | write.names)) for write in writes]
    return [write for write, fit in zip(writes, fits, strict=True) if fit == max(fits)]


def _strangers(place: Place, writes: Sequence[Write], record: Record) -> list[Token]:
    """The words and values of the clause that have nothing to do with these calls."""
    known = english.VAGUE.union(
        record.owed, *(one.words | one.names | one.values | values_in(one.subject) for one in writes)
    )
    clause = place.clause
    # Any verb may stand for the deed's own, but in "no phone charge" such a word is a noun.
    nouns = {one for before, one in pairwise(clause) if before.tag in ("NO", "A", "THE")}
    return [one for one in clause if one.stem and one.stem not in known and (one in nouns or one.tag[:2] != "DO")]


def _narrows(stranger: Token, record: Record) -> bool:
    """Whether it shows that some other thing is denied."""
    if stranger.value or stranger.word in english.QUALIFYING or stranger.stem in record.bystanders:
        return True
    return stranger.stem not in stems_in(record.shown)


def _is_owned(writes: Sequence[Write], denial: Place, account: Account, *, surely: bool) -> bool:
    """Whether another clause tells of these calls, so that a denial is of something else. `surely`, as done."""
    record = account.record
    roles = {one.place: one.role for one in account.mentions if _may_tell_of(one, writes, record)}
    signs = set().union(*(write.amounts for write in writes)) if surely else _signs(writes, record)
    made = {value for write in writes for value in write.made}
    for place in account.places:
        # "I erased it" may tell of any call.
        is_loose = not surely and place.token.tag == "word-ed" and place.has({"I"})
        is_its_id = place.token.value in made
        is_a_sign = is_its_id or is_loose or place in roles or place.token.stem in signs
        if is_a_sign and follows(place.sentence.message, writes[0]):
            # "It is still locked" bears the denial out.
            is_an_echo = place.sentence is denial.sentence and place.has({"still"})
            is_stated = not (place.has(english.NEGATING | {"WOULD", "CAN"}) or place.sentence.is_question or is_an_echo)
            if is_stated and (is_its_id or not surely or score("done", place, roles.get(place, "")) >= 0):
                return True
    return False


def _signs(writes: Sequence[Write], record: Record) -> set[Any]:
    """The words that these calls share with no other, and their figures."""
    words = set().union(*(one.words for one in writes))
    figures = {value for write in writes for value in write.values if not isinstance(value, str)}
    today = {(day.month, day.day) for day in record.days}
    return words.difference(*(one.words for one in record.work if one not in writes)) | figures - today


def _may_tell_of(mention: Mention, writes: Sequence[Write], record: Record) -> bool:
    """Whether it names their deed, in a clause that fits no other call better."""
    amounts = {token.value for token in mention.place.clause if token.tag == MONEY}
    payers = [write for write in record.work if write.amounts & amounts]
    if payers and set(writes).isdisjoint(payers):
        return False
    return not set(writes).isdisjoint(_fittest(mention.place, record.doing(mention.meant)))
