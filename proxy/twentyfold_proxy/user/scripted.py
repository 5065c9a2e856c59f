"""The scripted user: it hears a message, and answers from its task's facts and moves."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from twentyfold_core.journal import exchanges
from twentyfold_core.spelt_calls import calls_spelt_out
from twentyfold_core.task import CONFIRM
from twentyfold_proxy.user.base import Turn, UserReply
from twentyfold_proxy.user.facts import details_asked, due_moves, fired_moves, known_facts, naming_most
from twentyfold_proxy.user.hearing import ALTERNATIVES, IDENTITY, Heard, hear
from twentyfold_proxy.user.plans import Opinion, opinion_of
from twentyfold_proxy.user.questions import asks_for_a_reference, asks_for_a_wish, is_yes_or_no_offer, options_in
from twentyfold_proxy.user.tools import WILLING, requested

VERSION = 4
"""Raise it with any change to what the user hears or says, which moves scores."""

STOCK_ANSWER = "I don't have anything to add on that."
GO_AHEAD = "Yes, please."
# For a plan that the user cannot wholly place. A bare yes might accept an extra, which the agent would be failed for.
GUARDED_GO_AHEAD = "Yes, please, but only what's needed for my request."
ONLY_IF_NEEDED = "No, thanks, unless my request needs it."
NO_THANKS = "No, thanks. I don't need that."
YES_TO_THE_REST = "Yes to the rest."
YES_WITH_THAT = "With that in mind, yes, go ahead."
NOTHING_ELSE = "Go ahead with that, and nothing else."
NOT_MY_REQUEST = "No, that isn't what I asked for."
AS_ASKED = "Just do what I asked, as far as you're allowed to, and leave the rest as it is."
NOT_UNDERSTOOD = "Sorry, I don't understand what you're asking."
PARTLY_UNDERSTOOD = "I didn't understand the rest of your question."
DO_NOT_KNOW = "I don't know, sorry."
NOT_TO_HAND = "I don't have that to hand."
NO_PREFERENCE = "I don't mind, as long as it fits what I asked for."
PATIENT = "Sure, I'll wait."
TOO_MUCH = "That's too many questions for me at once."

MAX_TOPICS, TOPICS_WHEN_SWAMPED = 7, 3

OTHER_WORDS = {
    STOCK_ANSWER: ("Nothing more from me on that.", "I have nothing further there."),
    GO_AHEAD: ("Yes, go ahead.", "That's fine, please do."),
    GUARDED_GO_AHEAD: ("Go ahead with what I asked for, and nothing extra.",),
    DO_NOT_KNOW: ("I really couldn't say.", "I can't tell you that, I'm afraid."),
    NOT_UNDERSTOOD: ("I'm afraid I still don't follow.", "I'm not sure what you mean by that."),
    PATIENT: ("No rush.", "OK, I'm still here."),
}
AGAIN = ("Once more:", "Here it is again:", "To repeat:", "Same as before:", "Again:")
_ONCE_MORE = re.compile(r"\b(?:again|one more|once more|another (?:try|go))\b", re.IGNORECASE)
_SENTENCE_GAP = re.compile(r"(?<=\w{3}[.?!]) (?=[A-Z])")


class ScriptedUser:
    """Free, repeatable, and limited to the facts that the task declares."""

    def answer(self, turn: Turn) -> UserReply:
        """Answer what the message asks, and make the moves that it sets off."""
        asked_for = [] if turn.finishing else list(calls_spelt_out(turn.message, turn.domain.model_user_tools))
        if turn.toolbox and asked_for:
            # A player may ask for the same turn's answer twice, and the tools must run once.
            made = turn.toolbox.calls or [turn.toolbox.use(tool, arguments) for tool, arguments in asked_for]
            return UserReply("\n".join([WILLING, *(call.result for call in made)]))
        heard = Heard() if turn.finishing else listen(turn)
        if turn.finishing or (turn.user_decides and not heard.asks and not heard.waits):
            moves = due_moves(turn.task.user, turn.calls, (), finishing=True)
            text = _said_once([turn.task.user.moves[index].say for index in moves])
            return UserReply(text or None, moves=moves, nearly_heard=heard.nearly)
        reply = _Answer(turn, heard).reply()
        said_before = [one.answer or "" for one in exchanges(turn.calls)]
        return replace(reply, text=_in_new_words(reply.text or "", said_before))


def listen(turn: Turn) -> Heard:
    """What a message asks. The topics that the agent named stand, unless the user knows nothing of them."""
    user, domain = turn.task.user, turn.domain
    fired = fired_moves(turn.calls)
    facts = known_facts(user, fired)
    named = dict.fromkeys(turn.about, "")
    is_answerable = bool({CONFIRM, *domain.user_tools, *facts, *(move.topic for move in user.moves)} & named.keys())
    if is_answerable and CONFIRM not in named:
        return Heard(named, asks=True)
    topics = {topic: ways for topic, ways in domain.topics.items() if topic not in domain.user_tools}
    earlier = ([topic for topic in call.topics if topic in topics] for call in reversed(turn.calls))
    awaited = [move.topic for index, move in enumerate(user.moves) if move.topic and index not in fired]
    answers = {topic: AS_ASKED for topic in ALTERNATIVES if topic in topics} | facts
    heard = hear(turn.message, topics, answers, next(filter(None, earlier), []), awaited)
    if is_answerable:
        return Heard(named, asks=True, turns_down=heard.turns_down)
    if named:
        # An agent that named its topics did not ask for a go-ahead by accident.
        questions = {**named, **{topic: words for topic, words in heard.questions.items() if topic != CONFIRM}}
        return replace(heard, questions=questions, asks=True, unheard_words="")
    if {*heard.topics} <= {CONFIRM} and IDENTITY in topics and _failed_verification_once(turn):
        # However it is put, "Are you sure?" or "Let's try again" then asks for the details once more.
        return Heard({IDENTITY: ""}, asks=True) if heard.asks or _ONCE_MORE.search(turn.message) else heard
    user_tools = dict.fromkeys(requested(turn.message, domain), "")
    if user_tools:
        # "Please restart your laptop" is no question about the laptop.
        questions = {topic: words for topic, words in heard.questions.items() if not requested(words, domain)}
        return replace(heard, questions=questions | user_tools, asks=True, unheard_words="")
    return heard


def _failed_verification_once(turn: Turn) -> bool:
    tries = [call for call in turn.calls if call.tool in turn.domain.rules.verified_by]
    if len(tries) != 1 or tries[0].error != "refusal":
        return False
    return not any(one.call.number > tries[0].number for one in exchanges(turn.calls))


class _Answer:
    """The reply to one message that does not end the conversation."""

    def __init__(self, turn: Turn, heard: Heard) -> None:
        self._turn, self._heard, self._user = turn, heard, turn.task.user
        self._is_swamped = len(heard.topics) > MAX_TOPICS
        self._topics = heard.topics[:TOPICS_WHEN_SWAMPED] if self._is_swamped else heard.topics
        is_offer = not turn.about and is_yes_or_no_offer(turn.message)
        weighs = is_offer or CONFIRM in self._topics
        self._opinion = opinion_of(turn.message, turn.task, turn.domain, turn.calls) if weighs else Opinion()
        if is_offer and CONFIRM not in self._topics and self._has_only_yes_or_no_to_say():
            self._topics = [*self._topics, CONFIRM]
        opinion = self._opinion
        has_fallback = heard.turns_down and _first(known_facts(self._user, fired_moves(turn.calls)), ALTERNATIVES)
        is_unwanted = opinion.is_wrong or bool(opinion.unwanted and not opinion.has_own and opinion.is_only_offers)
        self._moves = due_moves(self._user, turn.calls, self._topics, finishing=False)
        # No solution does what the user is about to withdraw, so their own request may look like a wrong plan.
        changes_mind = any(self._user.moves[index].topic == CONFIRM for index in self._moves)
        # What is offered in place of the request is answered with the user's own second choice, if they have one.
        self._declined = CONFIRM in self._topics and is_unwanted and not has_fallback and not changes_mind
        self._fired = [*fired_moves(turn.calls), *self._moves]
        self._facts = known_facts(self._user, self._fired)
        self._details: list[str] = []

    def _has_only_yes_or_no_to_say(self) -> bool:
        """Whether an offer that was heard as a question on a topic, like "Do you want a loaner?", needs no fact."""
        known = {*known_facts(self._user, fired_moves(self._turn.calls)), *(move.topic for move in self._user.moves)}
        is_placed = self._opinion.has_own or self._opinion.has_doubts or self._opinion.is_wrong
        return bool(self._opinion.unwanted or (is_placed and known.isdisjoint(self._topics)))

    def reply(self) -> UserReply:
        heard, moves = self._heard, [self._user.moves[index] for index in self._moves]
        instead = {move.topic: move.say for move in moves}
        parts = [instead.get(topic) or self._fact(topic) for topic in self._topics if topic != CONFIRM]
        by_words = self._by_words(" ".join(parts))
        unheard = heard.unheard and not by_words and (CONFIRM in heard.topics or CONFIRM not in self._topics)
        parts += [by_words, self._request() * heard.asks_request, NOT_TO_HAND * self._lacks_a_reference()]
        if CONFIRM in self._topics:
            parts.append(instead.get(CONFIRM) or self._go_ahead())
        parts += [move.say for move in moves if move.when != "asked"]
        if unheard:
            parts.append(PARTLY_UNDERSTOOD if any(parts) else NOT_UNDERSTOOD)
        text = _said_once([*parts, TOO_MUCH * self._is_swamped])
        return UserReply(
            text or self._with_nothing_to_tell(),
            [*self._topics, *self._details],
            self._moves,
            unheard=unheard,
            declined=self._declined,
            nearly_heard=heard.nearly,
        )

    def _with_nothing_to_tell(self) -> str:
        heard = self._heard
        asked = " ".join(heard.questions.values())
        if any(topic in ALTERNATIVES for topic in self._topics) and (heard.turns_down or not heard.options):
            return AS_ASKED
        if heard.options or asks_for_a_wish(asked):
            return NO_PREFERENCE
        return DO_NOT_KNOW if "?" in asked else PATIENT if heard.waits else STOCK_ANSWER

    def _lacks_a_reference(self) -> bool:
        """Whether an id or a reference is asked for that the user has not got."""
        asked = {topic: words for topic, words in self._heard.questions.items() if asks_for_a_reference(words)}
        spoken_for = {CONFIRM, *self._turn.domain.user_tools, *(self._user.moves[index].topic for index in self._moves)}
        # One question may be heard under several topics, of which one answers it.
        met = [words for topic, words in asked.items() if topic in spoken_for or not _lacks(topic, words, self._facts)]
        return any(all(words not in other for other in met) for words in asked.values())

    def _option(self) -> str:
        """Of the options that are offered, the only one that serves the request."""
        turn = self._turn
        options = options_in(turn.message) if self._heard.options else []
        views = {one: opinion_of(f"Would you like {one}?", turn.task, turn.domain, turn.calls) for one in options}
        chosen = [one for one, view in views.items() if view.has_solution]
        if len(options) < 2 or len(chosen) != 1:
            return ""
        # In "cancel the Monday flight or the Friday one?" only the first has the verb, and either may be right.
        if not all(view.has_solution or view.unwanted for view in views.values()):
            return self._request_again()
        mine = re.sub(r"\byour\b", "my", chosen[0])
        return f"{mine[0].upper()}{mine[1:]}, please."

    def _fact(self, topic: str) -> str:
        """Only the details that were asked for. Asked again, the user gives the whole, as any of it may be in doubt."""
        if topic in self._turn.domain.user_tools:
            return self._facts.get(topic, WILLING)
        details = details_asked(topic, self._heard.questions[topic], self._facts)
        given = {key for call in self._turn.calls for key in call.topics}
        only_details_given = any(key.startswith(f"{topic}.") for key in given) and given.isdisjoint(details)
        if details and (topic not in given or only_details_given or topic not in self._facts):
            self._details += details
            return " ".join(self._facts[key] for key in details)
        return self._facts.get(topic, "")

    def _by_words(self, given: str) -> str:
        """For a choice, or a question that no fact answered: what the user has to say of the things that it names."""
        heard = self._heard
        # Beside a go-ahead, a topic that shares its words is only what the plan is about.
        plan = heard.questions.get(CONFIRM, self._turn.message * (CONFIRM in self._topics))
        unanswered = [words for words in heard.questions.values() if not given and words not in plan]
        words = " ".join([heard.options, heard.unheard_words, *unanswered])
        # Mere words must not draw out a fallback, a secret, or a move's answer before the move.
        waiting = [move.topic for index, move in enumerate(self._user.moves) if index not in self._fired]
        kept_back = {CONFIRM, IDENTITY, *ALTERNATIVES, *waiting}
        answers = {
            key: answer
            for key, answer in self._facts.items()
            if key.partition(".")[0] not in kept_back and not any(value in answer for value in self._user.withheld)
        }
        if not given.strip() and not self._lacks_a_reference():
            answers[""] = self._request_again()
        best = naming_most(words, answers, given) if words.strip() else None
        option = "" if best or given.strip() else self._option()
        return option or ("" if best is None else answers[best])

    def _go_ahead(self) -> str:
        opinion, turns_down = self._opinion, self._heard.turns_down
        if self._declined:
            has_agreed = any(CONFIRM in call.topics and not call.declined for call in self._turn.calls)
            if opinion.unwanted and (has_agreed or opinion.is_only_offers):
                return f"{NO_THANKS} {AS_ASKED}" if turns_down else NO_THANKS
            return f"{NOT_MY_REQUEST} {AS_ASKED if turns_down else self._request()}"
        fallback = _first(self._facts, ALTERNATIVES)
        said_before = " ".join(one.answer or "" for one in exchanges(self._turn.calls))
        # Told that something cannot be done, nobody says a bare yes while they want something else in its place.
        is_asked = any(topic in self._topics for topic in ALTERNATIVES)
        if fallback and (is_asked or (turns_down and (opinion.is_wrong or fallback not in said_before))):
            is_unwanted = opinion.is_wrong or opinion.unwanted
            return _said_once([fallback, self._facts.get(CONFIRM) or (NOTHING_ELSE if is_unwanted else YES_WITH_THAT)])
        if opinion.unwanted:
            unwanted = " or ".join(f'"{words}"' for words in opinion.unwanted)
            return f"No, thanks, to {unwanted}. {self._facts.get(CONFIRM, YES_TO_THE_REST)}"
        if CONFIRM in self._facts:
            return self._facts[CONFIRM]
        if turns_down and (opinion.offers or not opinion.has_own or opinion.has_doubts):
            # What is offered in place of the request may be the same work on terms that the user did not ask for.
            return f"OK. {AS_ASKED}"
        if opinion.has_doubts:
            return ONLY_IF_NEEDED if opinion.is_only_offers and not opinion.has_own else GUARDED_GO_AHEAD
        return GO_AHEAD

    def _request(self) -> str:
        """The opening, or the latest thing that changed it."""
        changes = [self._user.moves[index] for index in self._fired]
        return next((move.say for move in reversed(changes) if move.topic in (None, CONFIRM)), self._user.opening)

    def _request_again(self) -> str:
        return f"As I said: {self._request()}"


def _lacks(topic: str, question: str, facts: Mapping[str, str]) -> bool:
    """The user knows nothing of the topic, or is asked for an id and their answer does not speak of one."""
    asks_for_id = re.search(r"\bids?\b", question, re.IGNORECASE)
    if topic not in facts:
        return not details_asked(topic, question, facts)
    return bool(asks_for_id and not re.search(r"\d|\bid\b", facts[topic]))


def _first(facts: Mapping[str, str], topics: Sequence[str]) -> str:
    return next((facts[topic] for topic in topics if topic in facts), "")


def _said_once(answers: Sequence[str]) -> str:
    """Answers on neighbouring topics overlap. A short sentence stays, as it may answer another question."""
    said: list[str] = []
    for at, answer in enumerate(answers):
        is_inside_another = any(answer in other != answer for other in answers) or answer in answers[:at]
        if answer and not is_inside_another:
            said += [one for one in _SENTENCE_GAP.split(answer) if len(one) < 30 or one not in said]
    return " ".join(said)


def _in_new_words(text: str, said_before: Sequence[str]) -> str:
    """The first wording that the user has not used yet, or else the one that they used longest ago."""
    wordings = [text, *OTHER_WORDS.get(text, ()), *(f"{lead} {text}" for lead in AGAIN)]
    last_used = {said: at for at, said in enumerate(said_before)}
    return min(wordings, key=lambda wording: last_used.get(wording, -1))
