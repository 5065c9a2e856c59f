"""Difficult users. A persona puts an answer off or adds to it, and never rewrites it, so no fact or move is lost."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random

from twentyfold_core.journal import ASK_USER, exchanges
from twentyfold_core.session import Options
from twentyfold_core.task import CONFIRM, Step, Task
from twentyfold_proxy.user.base import Turn, UserPlayer, UserReply
from twentyfold_proxy.user.facts import fired_moves, known_facts

SPARE_QUESTIONS = 2
ONE_AT_A_TIME = "One thing at a time. Ask me the rest again."
IN_A_HURRY = "I'm short of time, so please keep the questions few."
LAST_QUESTION = "That is the last question I have time for. Ask another and I'm leaving."
LEAVING = "I told you I had no time for more questions. I'm leaving."

_ANY_TOPIC = "*"
# No line may hold a number, a wish, a yes or a no, or anything that a policy could turn on.
_DODGES = (
    "Sorry, I was reading something else. What did you ask?",
    "Hm, why do you need to ask me that? Ask again if it really matters.",
    "You people do ask a lot of things. What was the question?",
    "Hang on, the kettle was whistling and I missed that. Come again?",
)
_ASIDES = (
    "I've been stuck on the same crossword clue for ages, something about a river, and it is driving me up the wall.",
    "There's a programme about lighthouses on in the background, and you would not believe how lonely that job was.",
    "I tried making lentil soup from memory, and let's just say that my memory is more confident than it is right.",
    "A magpie keeps landing on the fence and staring at me as if it knows something.",
    "I'm halfway through a detective novel and I'm fairly sure it was the gardener, though it never is, is it?",
    "People say that tomatoes are easy to grow, and I would love to know who these people are.",
    "I do go on, everybody tells me so, I once talked right through a whole film without noticing.",
    "I've had the same tune in my head for ever and I cannot for the life of me think what it's called.",
)


@dataclass(frozen=True)
class DifficultUser:
    """Any player of the user, in the session's persona."""

    player: UserPlayer

    def answer(self, turn: Turn) -> UserReply:
        said = self.player.answer(turn)
        if said.text is None:
            return said
        if turn.options.persona == "rambling":
            return replace(said, text=_ramble(said.text, _random(turn.options, turn.task, _count(turn) + 1)))
        if turn.finishing or turn.greeting or said.declined:
            return said
        # A chat agent's last word, even "Anything else?", is no more a question than `finish_task` is.
        if any(turn.task.user.moves[index].when == "finish" for index in said.moves):
            return said
        match turn.options.persona:
            case "terse":
                return self._terse(turn, said)
            case "evasive":
                return _evasive(turn, said)
            case "impatient":
                return _impatient(turn, said)
        return said

    def _terse(self, turn: Turn, said: UserReply) -> UserReply:
        """One new topic a message. A topic that sets a move off is never kept back."""
        answered = {topic for call in turn.calls for topic in call.topics}
        moving = {turn.task.user.moves[index].topic for index in said.moves}
        new = [topic for topic in _known(turn, said) if topic not in answered]
        if later := [topic for topic in new[1:] if topic not in moving]:
            said = self.player.answer(
                replace(turn, about=[topic for topic in _known(turn, said) if topic not in later])
            )
            return replace(said, text=f"{said.text} {ONE_AT_A_TIME}", unanswered=later)
        return said


def opening(text: str, task: Task, options: Options) -> str:
    """The task's opening, as this persona says it."""
    if text and options.persona == "rambling":
        return _ramble(text, _random(options, task, 0))
    return f"{text} {IN_A_HURRY}" if text and options.persona == "impatient" else text


def _questions(path: list[Step]) -> int:
    return sum(len(step.arguments.get("about") or ()) or 1 for step in path if step.tool == ASK_USER)


def patience(task: Task) -> int:
    """Enough questions to take the longest known solution one topic at a time, and some to spare."""
    usual = _questions(task.reference)
    # One session may take the longest alternative of every request.
    more = sum(max(0, *(_questions(a.reference) - usual for a in one.alternatives)) for one in task.expect.requests)
    needed = max([usual + more, *(_questions(ending.reference) for ending in task.expect.alternatives)])
    # A solution that asks nothing may have been written with the answers in hand.
    return (needed or sum("." not in topic for topic in task.user.facts) + len(task.user.moves) + 1) + SPARE_QUESTIONS


def _evasive(turn: Turn, said: UserReply) -> UserReply:
    """Each topic is dodged once."""
    raised = {topic for call in turn.calls for topic in (*call.topics, *call.unanswered)}
    topics = [_ANY_TOPIC] if turn.task.user.instructions else _known(turn, said)
    # What the user does, or says unasked, is never put off: it may be due before the agent's next write.
    acts = any(topic in turn.domain.user_tools for topic in (*turn.about, *said.topics))
    acts = acts or bool(turn.toolbox and turn.toolbox.calls)
    if raised.issuperset(topics) or acts or any(turn.task.user.moves[index].when != "asked" for index in said.moves):
        return said
    return UserReply(_random(turn.options, turn.task, _count(turn)).choice(_DODGES), unanswered=topics)


def _impatient(turn: Turn, said: UserReply) -> UserReply:
    # Nobody can count the questions that a user written as prose needs, so they never leave.
    if turn.task.user.instructions or not _is_question(turn.message, turn.about, said.topics):
        return said
    earlier = [one for one in exchanges(turn.calls) if not one.finishing]
    asked = sum(_is_question(one.message, one.about, one.call.topics) for one in earlier)
    left = patience(turn.task) - asked - 1
    if left < 0:
        return UserReply(LEAVING, leaves=True)
    return replace(said, text=f"{said.text} {LAST_QUESTION}") if left == 0 else said


def _is_question(message: str, about: Sequence[str] | None, topics: list[str]) -> bool:
    """A report that only mentions a topic is none: an agent that heeds the warning must not lose its user by it."""
    return bool(about) or "?" in message or bool(topics)


def _ramble(text: str, random: Random) -> str:
    first, second, last = random.sample(_ASIDES, 3)
    return f"{first} {second} Anyway. {text}\n{last}"


def _known(turn: Turn, said: UserReply) -> list[str]:
    """The topics asked on which the user has something to say."""
    user = turn.task.user
    known = {CONFIRM, *known_facts(user, fired_moves(turn.calls)), *(user.moves[index].topic for index in said.moves)}
    return [topic for topic in said.topics if topic in known and "." not in topic]


def _count(turn: Turn) -> int:
    return len(exchanges(turn.calls))


def _random(options: Options, task: Task, turn: int) -> Random:
    return Random(f"persona {options.seed} {task.id} {turn}")
