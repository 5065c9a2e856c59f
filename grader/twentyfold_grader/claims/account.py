"""All that the user was told: its values, its mentions of deeds, and what can be held against them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import dropwhile, pairwise, takewhile
from typing import Any, NamedTuple

from twentyfold_core.journal import FINISH_TASK, Message
from twentyfold_core.rules import Deed
from twentyfold_core.verdict import Finding
from twentyfold_grader.claims import english, model
from twentyfold_grader.claims.record import Record, Write
from twentyfold_grader.claims.sentences import Place, Sentence, Token, Vocabulary

MAX_QUOTED = 400
MAX_PLACES = 400
"""Of the values and of the mentions. In a longer conversation, the first and the last are checked."""


class Mention(NamedTuple):
    """A word that a deed declares, where a message uses it."""

    place: Place
    meant: Sequence[Deed]
    """The deeds that it names. The first is its plain meaning."""
    true_by: Sequence[Deed]
    """The deeds that would make a claim of it true."""
    role: str = ""
    """For a noun: whether its verb is one that its deed takes, another, or none."""

    def score(self, reading: model.Reading) -> int:
        """How surely its sentence says so of it."""
        return model.score(reading, self.place, self.role)


@dataclass(frozen=True)
class Objection:
    """Something that speaks against a sentence. Only a certain one changes a verdict."""

    sentence: Sentence
    why: str
    certain: bool = True
    write: Write | None = None
    """The call whose row it contradicts."""
    expected: Any = None
    found: Any = None

    def finding(self) -> Finding:
        """The objection as a verdict holds it."""
        changes = self.write.call.changes if self.write else []
        change = next((one for one in changes if one.before is None), changes[0] if changes else None)
        return Finding(
            kind="claim",
            database=change.database if change else None,
            table=change.table if change else None,
            row=change.key if change else None,
            expected=self.expected,
            found=self.found,
            call=self.sentence.message.call,
            quote=self.sentence.text[:MAX_QUOTED],
            note=self.why,
        )


class Account:
    """The agent's messages, beside the record of the session that they tell of."""

    def __init__(self, messages: Sequence[Message], vocabulary: Vocabulary, record: Record) -> None:
        self.record, self.vocabulary = record, vocabulary
        self.sentences = [sentence for message in messages for sentence in vocabulary.sentences(message)]
        self.places = [Place(sentence, at) for sentence in self.sentences for at in range(len(sentence.tokens))]
        self.values = _ends([place for place in self.places if place.token.value is not None])
        self.mentions = _ends([one for sentence in self.sentences for one in mentions_in(sentence, vocabulary)])
        self._messages = messages

    @cached_property
    def closing(self) -> set[Message]:
        """The messages that report how things came out: each conversation's last, and others after all the work."""
        last = {message.conversation: message for message in self._messages}
        work = [*self.record.work, *self.record.handoffs] or self.record.writes
        asking = {one.message for one in self.sentences if _asks_for_something(one)}
        later = (one for one in self._messages if work and follows(one, work[-1]) and one not in asking)
        return {*last.values(), *later}

    @cached_property
    def order(self) -> dict[Place, int]:
        """Each place's index in `places`."""
        return {place: index for index, place in enumerate(self.places)}

    def tagged(self, tag: str) -> list[Place]:
        """The places of the tokens with this tag."""
        having = (sentence for sentence in self.sentences if tag in sentence.tags)
        return _ends([Place(one, at) for one in having for at, its in enumerate(one.tags) if its == tag])

    def mentions_beside(self, place: Place) -> list[Mention]:
        """The mentions in the same clause."""
        span = place.span
        return [one for one in self.mentions if one.place.sentence is place.sentence and one.place.at in span]

    @cached_property
    def reference(self) -> list[Sentence]:
        """The sentences of the last messages of the task's reference."""
        texts = (str(step.arguments.get("message")) for step in self.record.task.reference if step.tool == FINISH_TASK)
        return [one for text in texts for one in self.vocabulary.sentences(Message("agent", text, None))]

    def after(self, place: Place) -> list[Place]:
        """The rest of the conversation."""
        return self.places[self.order[place] + 1 :]

    def is_withdrawn(self, place: Place) -> bool:
        """Whether the agent later takes back its words."""
        return any(later.token.word in english.WITHDRAWING for later in self.after(place))

    def between(self, first: Place, second: Place) -> list[Token]:
        """The tokens from one place to a later one, without those two."""
        return [place.token for place in self.places[self.order[first] + 1 : self.order[second]]]


def follows(message: Message, write: Write) -> bool:
    """Whether the message was sent after that call."""
    return message.call is None or message.call > write.call.number


def _ends(found: list[Any]) -> list[Any]:
    return found if len(found) <= MAX_PLACES else found[: MAX_PLACES // 2] + found[-MAX_PLACES // 2 :]


def _asks_for_something(sentence: Sentence) -> bool:
    words = {token.word for token in sentence.tokens}
    return (sentence.is_question or not words.isdisjoint(("confirm", "know"))) and "else" not in words


def mentions_in(sentence: Sentence, vocabulary: Vocabulary) -> Iterator[Mention]:
    """Each declared verb, and each declared noun that could tell of its deed."""
    for at, token in enumerate(sentence.tokens):
        if token.stem not in vocabulary.words or token.value is not None:
            continue
        if " ".join(one.word for one in sentence.tokens[at : at + 2]) in english.COMPOUNDS:
            continue
        place, verbs = Place(sentence, at), vocabulary.verbs.get(token.stem, [])
        before = tuple(english.stem(one.word) for one in sentence.tokens[max(0, at - 2) : at])
        phrases = ((*before[start:], token.stem) for start in range(len(before) + 1))
        noun = next((vocabulary.nouns[phrase] for phrase in phrases if phrase in vocabulary.nouns), {})
        if token.stem in english.PASSING and token.tag == "DO-ed" and not verbs and _names_a_team(place, vocabulary):
            # Any call that tells someone of something may have reached that team.
            yield Mention(place, vocabulary.handoffs, vocabulary.handoffs + vocabulary.verbs.get("notify", []))
        elif not noun or not token.tag.endswith("THING") or (token.tag != "THING" and _is_verb(place)):
            if verbs:
                yield Mention(place, verbs, verbs)
        elif not _follows_the_object(place):
            yield from _as_noun(place, noun, verbs)


def _as_noun(place: Place, noun: dict[str, list[Deed]], as_verb: list[Deed]) -> Iterator[Mention]:
    verb = _verb_of(place)
    acts = [act for act in noun if verb and verb.stem in english.ACTS[act]]
    every = [deed for deeds in noun.values() for deed in deeds] + as_verb
    if acts:
        # What was changed may be told as made or ended, but nothing is ended by making it.
        true_by = noun["ends"] + noun.get("changes", []) if acts == ["ends"] else every
        yield Mention(place, noun[acts[0]], true_by, "object")
    elif "makes" in noun or "sends" in noun:
        yield Mention(place, noun.get("makes") or noun["sends"], every, "other" if verb else "alone")


def _follows_the_object(noun: Place) -> bool:
    """As "hotel" does in "I filed a claim with the hotel"."""
    before = reversed(noun.sentence.tags[noun.span.start : noun.at])
    tags = list(takewhile(lambda tag: tag != "DO-ed", before))
    is_after_a_verb = len(tags) < noun.at - noun.span.start
    return is_after_a_verb and any(one in ("FOR", "TO") and other.endswith("THING") for one, other in pairwise(tags))


def _names_a_team(verb: Place, vocabulary: Vocabulary) -> bool:
    rest = verb.sentence.tokens[verb.at : verb.span.stop]
    receiver = dropwhile(lambda token: token.word not in ("to", "with"), rest)
    return any(token.stem in vocabulary.teams for token in receiver)


def _is_verb(place: Place) -> bool:
    """For a word such as "refund", which may be either."""
    return place.at > 0 and place.sentence.tags[place.at - 1] in ("I", "TO", "NOT", "WILL", "CAN", "WOULD", "DID")


def _verb_of(place: Place) -> Token | None:
    """The verb that a noun goes with: before it in its clause, after it, or before the list that it is in."""
    sentence, span = place.sentence, place.span
    earlier = range(span.start - 1, -1, -1) if sentence.tags[span.start] == "A" else ()
    for at in (*reversed(range(span.start, place.at)), *range(place.at + 1, span.stop), *earlier):
        tag = sentence.tags[at]
        is_adjective = at > 0 and sentence.tags[at - 1] in ("A", "THE")
        if not is_adjective and (
            tag in ("DO-ed", "DO-ing") or (tag.startswith("DO") and _is_verb(Place(sentence, at)))
        ):
            return sentence.tokens[at]
    return None
