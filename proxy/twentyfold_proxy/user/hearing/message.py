"""Hearing a whole message: first what each sentence does, and then the topics of those that ask something."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from twentyfold_core.task import CONFIRM
from twentyfold_proxy.user.hearing.model import UNIT, Model, rare_stems, trained_model
from twentyfold_proxy.user.hearing.sentences import ASIDE, Sentence, clauses, sentences, things
from twentyfold_proxy.user.hearing.topics import AGAIN, CHOOSE, GENERAL, OTHER, Topics, topics_of

ASK, LEAD, REQUEST, CLOSING = "(ask)", "(lead)", "(request)", "(closing)"
THING, WAIT, CANNOT, REPORT = "(thing)", "(wait)", "(cannot)", "(report)"
QUESTION_ACTS = (ASK, LEAD, REQUEST, CLOSING)
ACTS = (*QUESTION_ACTS, THING, WAIT, CANNOT, REPORT)
"""What a sentence can do: ask, lead up to a list of questions, ask what the user wants, close, merely name a thing, ask
for patience, say that something cannot be done, or report anything else."""

IDENTITY = "identity"
ALTERNATIVES = ("alternative", "preference")
"""The names of the topic that holds what a user wants when their request cannot be met."""

# A topic this close to the best is heard too. One this close is noted, in case the best was wrong.
_ALSO, _NEARLY = UNIT // 2, UNIT * 2
# How far ahead a topic must be for a mere part of a question, or a statement before one, to bring it up.
_CLEAR = UNIT * 3 // 4
# After "I can't do that", a yes-or-no question offers an alternative, unless it only asks to go on with the rest.
_INSTEAD = re.compile(r"\b(?:instead|in its place)\b", re.IGNORECASE)
_PLAIN_GO_AHEAD = re.compile(r"\b(?:ahead|proceed|confirm\w*|continue|correct)\b", re.IGNORECASE)
_REQUEST_WORD = re.compile(
    r"\b(?:please|kindly|need\w*|require\w*|must|have to|ask|like|me|let|if|once|soon|until|a?wait\w*|confirm\w*|yes|"
    r"approv\w+|say|reply)\b",
    re.IGNORECASE,
)
_SUBJECT_FIRST = re.compile(r"(?:i|we|you|the|that|this|it|there|thanks?)\b", re.IGNORECASE)
_YES_OR_NO = re.compile(
    r"(?:shall|should|can|may) I (?!have|get|know|ask)|(?:would|do) you (?:like|want|confirm)", re.I
)
_PLEASE_TELL = re.compile(
    r"\b(?:please|kindly) (?:provide|verify|confirm|share|tell|give me|send me|state|supply|specify|describe)\b", re.I
)
_ASKS_TO_GO_AHEAD = re.compile(
    r"(?:(?:shall|should|can|may) I|(?:would|do) you (?:like|want)(?: me)? to) (?:go ahead|proceed)|do you confirm",
    re.IGNORECASE,
)
_OPEN_QUESTION = re.compile(r"(?:(?:and|so)\W+)?(?:which|when|where|who|why)\b", re.IGNORECASE)
_PLEASE_OR_NEED = re.compile(r"\b(?:please|kindly|(?:I|we)\S* (?:\w+ )?need|let me know|tell me)\b", re.IGNORECASE)
_WISH = re.compile(r"\b(?:like|want|prefer|rather)\b", re.IGNORECASE)
_QUESTION_WORD = re.compile(r"\b(?:what|which|who|when|where|why|how)\b", re.IGNORECASE)
_SOMEONE_ELSES = re.compile(
    r"\b(?:his|her|their)\b|\b(?!(?:what|who|that|it|let|when|here|there|driver|phone|holder)\b)\w+['\u2019]s\b",
    re.IGNORECASE,
)
_ONES_OWN = re.compile(r"\byour (?!\w+['\u2019]s)", re.IGNORECASE)


@dataclass
class Heard:
    """What the user makes of one message."""

    questions: dict[str, str] = field(default_factory=dict)
    """The topics asked about, in order, each with the words that asked."""
    asks: bool = False
    """It asks something that is still open. A report does not, and nor does "Anything else?"."""
    unheard_words: str = ""
    """Its questions that fit no topic."""
    waits: bool = False
    """It asks nothing, and the agent is still at work, as in "One moment while I check"."""
    asks_request: bool = False
    """It asks what the user wants, as in "How can I help?"."""
    options: str = ""
    """If it asks the user to pick one of several things, the words that name them."""
    turns_down: bool = False
    """It says that something cannot be done."""
    nearly: list[str] = field(default_factory=list)
    """The topics that it may have asked about, but that were not heard."""

    @property
    def topics(self) -> list[str]:
        """The topics asked about, in order."""
        return list(self.questions)

    @property
    def unheard(self) -> bool:
        """Whether it asks something that fits no topic."""
        return bool(self.unheard_words)


def hear(
    message: str,
    topics: Mapping[str, Sequence[str]],
    answers: Mapping[str, str] | None = None,
    last_asked: Sequence[str] = (),
    awaited: Collection[str] = (),
    model: Model | None = None,
) -> Heard:
    """Hear a message, given a domain's topics and this user's answers on them.

    A bare "Could you check that?" asks again about `last_asked`. The user has a move waiting on each `awaited` topic.
    """
    prepared = topics_of(model or trained_model(), topics)
    return _Listener(prepared, answers or {}, sentences(message), last_asked, awaited).listen()


class _Listener:
    """The work on one message."""

    def __init__(
        self,
        topics: Topics,
        answers: Mapping[str, str],
        said: list[Sentence],
        last_asked: Sequence[str],
        awaited: Collection[str],
    ) -> None:
        self._awaited = awaited
        self._topics, self._answers, self._said, self._last_asked = topics, answers, said, last_asked
        self._acts = [self._act(sentence) for sentence in said]
        self._heard = Heard(turns_down=CANNOT in self._acts, asks_request=REQUEST in self._acts)

    def listen(self) -> Heard:
        heard, lead = self._heard, None
        asks_to_go_ahead = any(_ASKS_TO_GO_AHEAD.search(one.text) and one.is_question for one in self._said)
        for at, (sentence, act) in enumerate(zip(self._said, self._acts, strict=True)):
            is_request = sentence.is_question or _PLEASE_OR_NEED.search(f"{lead or ''} {sentence.text}")
            if asks_to_go_ahead and not is_request:
                # Before "Shall I go ahead?", statements and lists are the plan.
                lead = None
                continue
            if not sentence.listed:
                lead = sentence.text if act == LEAD or (act == ASK and not sentence.is_question) else None
            if act == ASK and (sentence.is_question or not sentence.listed):
                self._question(at)
            elif (sentence.listed and lead) or (act == THING and len(self._said) == 1):
                if self._names_a_thing(sentence, lead or ""):
                    self._question(at)
            elif act == CLOSING and self._acts[at - 1 : at] == [CANNOT] and _WISH.search(sentence.text):
                heard.questions |= dict.fromkeys(self._alternative(), sentence.text)
        if not heard.questions and LEAD in self._acts:
            lead = self._said[self._acts.index(LEAD)].text
            if _PLAIN_GO_AHEAD.search(lead):
                heard.questions[CONFIRM] = lead
            else:
                self._question(self._acts.index(LEAD))
        heard.nearly = [topic for topic in dict.fromkeys(heard.nearly) if topic not in heard.questions]
        heard.asks = bool(heard.questions or heard.options) or heard.unheard or heard.asks_request
        heard.waits = not heard.asks and WAIT in self._acts and CLOSING not in self._acts[self._acts.index(WAIT) :]
        return heard

    def _alternative(self) -> list[str]:
        return [name for name in ALTERNATIVES if name in self._topics.names][:1]

    def _scores(self, text: str) -> dict[str, int]:
        return self._topics.scores(text, self._answers)

    def _act(self, sentence: Sentence) -> str:
        must_ask = sentence.is_question or _PLEASE_TELL.search(sentence.text)
        scores = self._topics.model.scores(sentence.text, QUESTION_ACTS if must_ask else ACTS)
        if must_ask:
            # To end a chat on an open question is worse than to answer a courtesy.
            scores[CLOSING] -= UNIT
        else:
            scores[CANNOT] += UNIT // 2
            if not _REQUEST_WORD.search(sentence.text):
                # "I have your phone number on file" must not draw the number out.
                scores[ASK] -= 8 * UNIT if _SUBJECT_FIRST.match(sentence.text) else UNIT // 2
        act = max(scores, key=scores.__getitem__)
        # "Please provide your:" has no topic until its list.
        is_bare = act == ASK and sentence.text.endswith(":") and next(iter(self._scores(sentence.text))) != CHOOSE
        if act == LEAD and ": " in sentence.text:
            return ASK
        return LEAD if is_bare and not self._clear_topic(sentence.text, 3 * UNIT) else act

    def _names_a_thing(self, item: Sentence, lead: str) -> bool:
        """Under "I need:", an item is asked for unless it is a statement. "Please confirm:" may also head a plan."""
        scores = self._topics.model.scores(item.text, (THING, REPORT))
        lean = -UNIT if _PLAIN_GO_AHEAD.search(lead) or "me to" in lead else 2 * UNIT
        return scores[THING] + lean > scores[REPORT] and not re.search(r"\$\d|\d{3}", ASIDE.sub("", item.text))

    def _question(self, at: int) -> None:
        *earlier, last = clauses(self._said[at].text)
        lead_in = self._said[at].text.partition(last.rstrip("?"))[0]
        if len(lead_in.split()) > 3 and next(iter(self._scores(last))) == AGAIN and self._clear_topic(lead_in, 0):
            # "If you have the order number, please send it."
            earlier, last = [], lead_in
        asking = [one for one in earlier if self._asks_by_itself(one)]
        understood = [self._clause(clause, at) for clause in (*asking, last)]
        if not any(understood):
            self._heard.unheard_words += f" {self._said[at].text}"

    def _asks_by_itself(self, clause: str) -> bool:
        """Whether a clause before the last is a question too, and not "Thanks" or "I can help"."""
        act = self._act(Sentence(clause.rstrip("?"), listed=False))
        return act in (ASK, THING) or _QUESTION_WORD.search(clause) is not None

    def _readings(self, clause: str) -> dict[str, int]:
        """The clause's scores, put right where its grammar settles what it can be."""
        scores = self._scores(clause)
        if _SOMEONE_ELSES.search(clause) and not _ONES_OWN.search(clause) and scores.get(IDENTITY) == 0:
            # "Their date of birth" is about whoever they are.
            others = [label for label in scores if label not in (IDENTITY, *GENERAL)]
            scores = {[*others, OTHER][0]: 0} | {OTHER: -UNIT}
        if _OPEN_QUESTION.match(clause) and next(iter(scores)) == CONFIRM:
            # "Which shall I book?" cannot be answered with a yes.
            scores = {CHOOSE: 0} | {label: score for label, score in scores.items() if label not in (CONFIRM, CHOOSE)}
        elif _ASKS_TO_GO_AHEAD.match(clause):
            scores = {CONFIRM: 0} | {label: score for label, score in scores.items() if label != CONFIRM}
        return scores

    def _clause(self, clause: str, at: int) -> bool:
        scores = self._readings(clause)
        best = next(iter(scores))
        self._heard.nearly += [label for label in _real(scores) if scores[label] >= -_NEARLY]
        if best == CHOOSE:
            self._heard.options += f" {self._context(at)} {clause}"
        elif best not in (OTHER, IDENTITY, CONFIRM) and " or " in clause:
            self._heard.options += f" {clause}"
        found = self._close_topics(scores)
        if best != CONFIRM and not _YES_OR_NO.match(clause):
            found = [label for label in found if label != CONFIRM]
        is_choice = " or " in clause and _WISH.search(clause)
        is_offer = is_choice or _INSTEAD.search(clause) or (best == CONFIRM and not _PLAIN_GO_AHEAD.search(clause))
        if best in ALTERNATIVES and _INSTEAD.search(clause):
            # "Which dates would you like instead?" is about dates too.
            found += filter(None, [self._clear_topic(_INSTEAD.sub("", clause), 0)])
        if self._heard.turns_down and is_offer:
            found += self._alternative()
        if best in (CHOOSE, AGAIN):
            likelier_than_none = [label for label in _real(scores) if scores[label] > max(scores[OTHER], -_NEARLY)]
            found = self._from_context(at, best) or found or likelier_than_none[: best == CHOOSE]
        elif best != CONFIRM:
            found = self._listed(clause, found)
        for topic in dict.fromkeys(found):
            self._heard.questions[topic] = f"{self._heard.questions.get(topic, '')} {clause}".strip()
        return bool(found) or best == CHOOSE

    def _close_topics(self, scores: Mapping[str, int]) -> list[str]:
        """The best topic and those close behind it. To miss a question is worse than to answer one too many."""
        best = next(iter(scores))
        # A yes to "Shall I use the Visa?" would mislead without the user's own card, so a go-ahead brings more with it.
        margin = _ALSO * (2 if best == CONFIRM else 1)
        found = [label for label in _real(scores) if scores[label] >= -margin * (2 if label in self._awaited else 1)]
        found = [label for label in found if (best, label) != (CONFIRM, IDENTITY)]
        if not self._answers:
            return found
        answerable = [label for label in _real(scores) if label in (CONFIRM, *self._answers, *self._awaited)]
        found = [label for label in found if label == best or label in answerable]
        if best not in (*answerable, *GENERAL):
            # A secret or a yes is never given on a guess.
            guesses = [label for label in answerable if label not in (IDENTITY, CONFIRM) and scores[label] >= -_NEARLY]
            found += guesses[:1]
        return found

    def _listed(self, clause: str, found: list[str]) -> list[str]:
        """With the topics of each thing that the clause lists."""
        parts = things(clause)
        if len(parts) < 2:
            return found
        listed, someone_elses = [], False
        for part in parts:
            someone_elses = bool(_SOMEONE_ELSES.search(part)) or (someone_elses and "your" not in part.casefold())
            topic = self._clear_topic(part, 0 if _QUESTION_WORD.search(part) else _CLEAR)
            # In "her name and date of birth", the date is hers too.
            if topic and not (topic == IDENTITY and someone_elses):
                listed.append(topic)
        return list(dict.fromkeys([*listed, *found]))

    def _clear_topic(self, text: str, lead: int) -> str | None:
        (best, _), (_, second), *_ = self._scores(text).items()
        return best if best not in GENERAL and second <= -lead else None

    def _context(self, at: int) -> str:
        """The sentence before this one, and any list beside it."""
        start = at
        while start and (start == at or self._said[start].listed):
            start -= 1
        end = at + 1
        while end < len(self._said) and self._said[end].listed:
            end += 1
        return " ".join(one.text for one in self._said[start:at] + self._said[at + 1 : end])

    def _from_context(self, at: int, kind: str) -> list[str]:
        """The topic of "Which one?" or "Could you check that?" is in the statements around it."""
        context, names = self._context(at), self._topics.names
        if kind == AGAIN:
            clear = self._clear_topic(context, 2 * UNIT) if context else None
            return [clear] if clear else [*self._last_asked] or [name for name in names if name == IDENTITY]
        if self._heard.turns_down and self._alternative():
            return self._alternative()
        # The options say more than "Which suits you?" does, unless the question has a subject of its own.
        question = self._said[at].text
        scores = self._scores(f"{context} {question}" if rare_stems(question) else context)
        topics = [label for label in _real(scores) if label not in (CONFIRM, IDENTITY)] if context else []
        return [label for label in topics[:2] if scores[label] >= scores[topics[0]] - UNIT]


def _real(scores: Mapping[str, int]) -> list[str]:
    """The labels that are topics, best first."""
    return [label for label in scores if label == CONFIRM or label not in GENERAL]
