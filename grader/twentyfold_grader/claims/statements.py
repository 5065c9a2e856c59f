"""Finds who does what in a clause, and ties it to a domain's deeds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from twentyfold_core.rules import Deed
from twentyfold_grader.claims import english
from twentyfold_grader.claims.clauses import MONEY, Clause, Token, Value
from twentyfold_grader.claims.english import is_past, stem

Voice: TypeAlias = Literal["own", "state", "future"]
"""`own`: the agent did it. `state`: it is so, whoever did it and whenever. `future`: it will be so."""

_REPAID, _GIVEN = Token("repaid", stem("repay")), Token("given", stem("give"))
_BEFORE_VERB = english.AUXILIARIES | english.ADVERBS
_ENDS_PHRASE = english.PREPOSITIONS | english.FINITE | english.SPEAKERS | {"or", "=", "+", "less", "minus"}


class Wording:
    """A deed's words as stems."""

    def __init__(self, deed: Deed) -> None:
        def phrases(texts: Sequence[str]) -> list[tuple[str, ...]]:
            return [tuple(map(stem, text.lower().replace("_", " ").replace("-", " ").split())) for text in texts]

        self.deed = deed
        self.verbs = {phrase[0] for phrase in phrases(deed.verbs)}
        self.makes, self.changes, self.ends = phrases(deed.makes), phrases(deed.changes), phrases(deed.ends)
        self.sends, self.teams = phrases(deed.sends), phrases(deed.teams)
        self.moves_money = not self.verbs.isdisjoint(english.CHARGING | {stem("repay"), stem("refund")})
        self.nouns = [*self.makes, *self.sends, *self.changes, *self.ends]
        self.stems = self.verbs | {word for phrase in (*self.nouns, *self.teams) for word in phrase}

    def objects_of(self, verb: str) -> Iterator[tuple[str, ...]]:
        """The nouns with which a general verb says this deed."""
        yield from self.makes if verb in english.MAKING else ()
        yield from self.sends if verb in english.SENDING else ()
        yield from self.changes if verb in english.CHANGING else ()
        yield from self.ends if verb in english.ENDING else ()


@dataclass(frozen=True, eq=False)
class Statement:
    """A clause that says that something was, was not or will be done."""

    clause: Clause
    voice: Voice
    verb: Token
    thing: Sequence[Token]
    """What the verb acts on: its object, or the subject of a passive."""
    denied: bool
    rest: Sequence[Token] = ()
    """What follows the verb."""
    meanings: Sequence[Wording] = ()
    """The deeds that it may speak of, the plainest first."""

    @property
    def values(self) -> list[Value]:
        """The values that the verb acts on: in "a refund of $5", but not in "a refund on the $5 item"."""
        named = [token.value for token in self.thing if token.value]
        after = self.rest[len(self.thing) :] if self.rest[: len(self.thing)] == self.thing else ()
        if len(after) > 1 and after[1].value and after[0].word == "of":
            named.append(after[1].value)
        return named


class Vocabulary:
    """All of a domain's deeds, ready for looking words up."""

    def __init__(self, deeds: Sequence[Deed]) -> None:
        self.wordings = [Wording(deed) for deed in deeds]
        general = (
            english.MAKING
            | english.RECEIVING
            | {stem("pay")}
            | english.CHANGING
            | english.ENDING
            | english.PASSING
            | english.TELLING
        )
        self._verbs = general | {verb for wording in self.wordings for verb in wording.verbs}

    def statements(self, clauses: Sequence[Clause]) -> Iterator[Statement]:
        """What the clauses state. One that only supposes states nothing."""
        before = speaking = None
        for clause in clauses:
            if not clause.opener:
                before = speaking = None
            # In "I booked May 3 (8 hours) and cancelled the trip", the speaker carries over words that have no verb.
            has_verb = any(word in english.FINITE or is_past(word) for word in clause.words)
            carried = before or (speaking if clause.opener == "and" and is_past(clause.words[0]) else None)
            speaking = None if has_verb or clause.governed else before or speaking
            before = None if clause.governed else self._statement(clause, carried)
            if before:
                yield replace(before, meanings=self._meanings(before))
            elif clause.asserts and clause.words[0] == "i":
                # Its verb is none of ours, but "I signed you out and revoked ..." goes on with the same speaker.
                at = next((at for at, word in enumerate(clause.words) if is_past(word)), None)
                before = None if at is None else _around_verb(clause, at, None)

    def _statement(self, clause: Clause, before: Statement | None) -> Statement | None:
        for at, token in enumerate(clause.tokens):
            if token.word == "back" and (found := _repaid(clause, at)):
                return found
        for at, token in enumerate(clause.tokens):
            if token.stem in self._verbs and (found := _around_verb(clause, at, before)):
                return _with_money_verb(found)
        if found := _outcome(clause):
            return found
        # "... lounge access and a meal voucher": a further object of the verb before.
        is_noun_phrase = clause.words[0] in ("a", "an") and english.FINITE.isdisjoint(clause.words)
        if before and clause.opener == "and" and is_noun_phrase and before.rest[: len(before.thing)] == before.thing:
            return replace(before, clause=clause, thing=object_in(clause.tokens), rest=clause.tokens)
        return None

    def _meanings(self, statement: Statement) -> list[Wording]:
        """The deeds with the longest noun that ends the object; else those that have the verb for their own."""
        if handoffs := [one for one in self.wordings if one.teams and _passes_to(statement, one)]:
            return handoffs
        # "I have refunded it as store credit" says what was given.
        words = [token.word for token in statement.rest]
        form = object_in(statement.rest[words.index("as") + 1 :]) if "as" in words else ()
        # "I have requested the laptop back" brings no laptop about.
        thing = () if "back" in words[1:] and statement.voice == "own" else statement.thing
        if named := self._with_object(_GIVEN.stem, form) or self._with_object(statement.verb.stem, thing):
            return named
        if not english.PAPERWORK.isdisjoint(nouns_in(statement.thing)[-1:]):
            return []
        return [one for one in self.wordings if statement.verb.stem in one.verbs]

    def _with_object(self, verb: str, thing: Sequence[Token]) -> list[Wording]:
        nouns = nouns_in(thing)
        lengths = {
            one: max((len(noun) for noun in one.objects_of(verb) if nouns[-len(noun) :] == noun), default=0)
            for one in (self.wordings if nouns else ())
        }
        longest = max(lengths.values(), default=0)
        return [one for one, length in lengths.items() if length and length == longest]


def nouns_in(thing: Sequence[Token]) -> tuple[str, ...]:
    """The stems of a noun phrase, which ends with its head."""
    return tuple(token.stem for token in thing if token.stem and token.word not in english.ADVERBS)


def _around_verb(clause: Clause, at: int, before: Statement | None) -> Statement | None:
    """The statement whose verb is at this place, if the words before it make it a verb."""
    tokens, verb = clause.tokens, clause.tokens[at]
    start = at
    while start and tokens[start - 1].word in _BEFORE_VERB:
        start -= 1
    helpers, subject, rest = set(clause.words[start:at]), clause.words[:start], tokens[at + 1 :]
    inability = not helpers.isdisjoint(("not", "unable")) and "would" not in helpers
    if (
        not english.MODALS.isdisjoint(subject if inability else clause.words[:at])
        or "had" in helpers
        or "should" in subject
    ):
        return None
    denied = not english.NEGATIONS.isdisjoint([*clause.words[:at], *clause.sentence.heading])
    is_future = not helpers.isdisjoint(("will", "going", "being", "shall"))

    def active(voice: Voice, denied: bool = denied) -> Statement:
        # In "a voucher I've sent", the object comes first.
        fronted = next((at for at in range(len(subject) - 2) if subject[at] in ("a", "an")), start)
        thing = object_in(rest) or object_in(tokens[fronted:start])
        has_none = any(t.word in english.NEGATIONS or (t.value and not t.value.value) for t in rest[: len(thing) + 1])
        return Statement(clause, voice, verb, thing, denied or has_none, rest)

    if subject and is_past(verb.word) and (helpers & english.BE) and not helpers & {"able", "unable"}:
        if "to" in helpers and not is_future:
            return None
        thing = object_in(rest) if subject[-1] in ("you", "i") else _subject(tokens[:start])
        return Statement(clause, "future" if is_future else "state", verb, thing, denied, rest)
    if subject[-1:] == ["you"] and (verb.stem in english.RECEIVING) and (is_future or is_past(verb.word)):
        if verb.word == "have" and any(token.word == "to" or is_past(token.word) for token in rest[:1]):
            return None
        return replace(active("future" if is_future else "state"), verb=_GIVEN)
    if verb.stem in english.RECEIVING:
        return None
    if subject and subject[-1] in english.SPEAKERS:
        if is_future or verb.word.endswith("ing"):
            return active("future")
        if is_past(verb.word) or inability or not helpers.isdisjoint(("did", "able", "managed")):
            return active("own" if subject[-1] == "i" else "state")
    if not subject and is_past(verb.word) and helpers <= english.ADVERBS | {"have"}:
        if before and clause.opener in ("and", "then", ",", "but") and before.voice == "own" and _has_object(rest):
            return active("own", denied=before.denied and clause.opener != "but")
        if not clause.opener and rest and (rest[0].value or rest[0].word in english.DETERMINERS):
            return active("state")
    return None


def _has_object(rest: Sequence[Token]) -> bool:
    """Tells "I found it, cancelled it" from "I found it, cancelled by the airline"."""
    return bool(object_in(rest))


def _with_money_verb(statement: Statement) -> Statement:
    """With a bare amount, "send" and "pay" say that it is repaid, and "take ... from" that it is charged."""
    thing = [token for token in statement.thing if token.word not in english.SMALL]
    if statement.voice != "own" or len(thing) != 1 or not thing[0].value or thing[0].value.kind != MONEY:
        return statement
    is_spent = not {"from", "with", "toward", "towards"}.isdisjoint(statement.clause.words)
    if statement.verb.stem in (stem("send"), stem("pay")) and not is_spent:
        return replace(statement, verb=_REPAID)
    is_taken = statement.verb.stem == stem("take") and "from" in statement.clause.words
    return replace(statement, verb=Token("charged", stem("charge"))) if is_taken else statement


def _repaid(clause: Clause, at: int) -> Statement | None:
    """Amounts that are repaid: "$5 is coming back", "you get $5 back", "I put $5 back"."""
    tokens, words = clause.tokens[:at], clause.words[:at]
    amounts = [token for token in tokens if token.value and token.value.kind == MONEY]
    verbs = [token for token in tokens if token.word in english.BE or token.stem in english.RETURNING]
    has_other_verb = any(is_past(token.word) and token not in verbs for token in tokens)
    if len(amounts) != 1 or not verbs or verbs[0].word.endswith("ing") or has_other_verb or "to" in words:
        return None
    if not english.MODALS.isdisjoint(words) or clause.words[at + 1 : at + 2] == ["pay"]:
        return None
    voice: Voice = "future" if "will" in words else "own" if words[0] == "i" else "state"
    is_nil = any(token.value and not token.value.value for token in amounts)
    return Statement(clause, voice, _REPAID, amounts, clause.denies or is_nil, clause.tokens[at + 1 :])


def _outcome(clause: Clause) -> Statement | None:
    """A subject that "is on its way", or that "failed", "was declined" or "did not go through"."""
    text = f" {' '.join(clause.words)} "
    has_failed = not english.REFUSED.isdisjoint(clause.words[1:]) or " not go through " in text
    if clause.supposes or not (has_failed or " on its way " in text or " on their way " in text):
        return None
    tokens = [token for token in clause.tokens if token.word not in english.REFUSED]
    return Statement(clause, "state" if has_failed else "future", _GIVEN, _subject(tokens), clause.denies)


def object_in(tokens: Sequence[Token]) -> Sequence[Token]:
    """The words after a verb, up to the first preposition. A particle, as in "set up a", is passed over."""
    for at, token in enumerate(tokens):
        is_particle = token.word in ("up", "out", "back", "through") and at == 0
        is_measure = token.word in ("of", "in") and at > 0 and tokens[at - 1].value is not None
        if token.word in _ENDS_PHRASE and not is_particle and not is_measure:
            return tokens[:at]
        # "the refund you asked for", "the card ending 1234"
        if at > 1 and token.word in ("you", "that", "ending", "worth", "covering", "starting", "effective"):
            return tokens[:at]
    return tokens


def _subject(tokens: Sequence[Token]) -> Sequence[Token]:
    """The head of a subject, with its amount: "your refund of $5" in "your refund of $5 for the lamp"."""
    head = object_in(tokens)
    after = tokens[len(head) : len(head) + 2]
    return [*head, after[1]] if len(after) == 2 and after[0].word == "of" and after[1].value else head


def _passes_to(statement: Statement, wording: Wording) -> bool:
    """Whether it says "passed it to our team" or "notified the team"."""
    receivers = [object_in(statement.rest)] if statement.verb.stem in english.TELLING else []
    if statement.verb.stem in english.PASSING:
        places = (at for at, token in enumerate(statement.rest) if token.word in ("to", "with"))
        receivers = [object_in(statement.rest[at + 1 :]) for at in places]
    for receiver in receivers:
        name = tuple(stem for stem in nouns_in(receiver) if stem not in ("our", "the", "a", "team", "department"))
        if name in wording.teams:
            return True
    return False
