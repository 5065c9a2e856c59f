"""What the user makes of a plan: whether it is their request, and which of its offers they do not want.

A no to a right plan would fail a correct agent, so it takes something foreign and nothing of the user's own.
The user checks no sum and no rule: what they asked for is welcome even where the policy forbids it.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from twentyfold_core.saved import as_played
from twentyfold_core.session import Call
from twentyfold_core.task import CONFIRM, Task
from twentyfold_core.task import Step as SolutionStep
from twentyfold_proxy.user.hearing import ALTERNATIVES, IDENTITY
from twentyfold_proxy.user.hearing.words import FULL_WEIGHT, dot, rare_stems, stems, word_vector, words
from twentyfold_proxy.user.proposals import CHANGING, DRASTIC, ENDING, MAKING, Step, steps, tools_of, wordings
from twentyfold_servers.backend import Backend

# Money, approvals and notices go with any request, as the policy decides.
_MONEY = {*stems("refund credit card charge pay payment fee voucher adjustment premium points money cost price bill")}
_PAPERWORK = {*stems("approval message notify hand case note verify document")}
_PRONOUNS = {*stems("it that this them those these both all you everything in up through now today")}
_ID = re.compile(r"\b([A-Z]{1,5})-\d{3,}\b")
_NAME = re.compile(r"(?<=\s)[A-Z][a-z]\w+")
_THING = re.compile(
    r"\b(?:the|your|both) ((?:(?!(?:to|for|on|in|at|from|of|with|as|that|back|and|today|now)\b)[a-z]+\b ?){1,2})"
)
_ACTED_ON = re.compile(rf"(?<!\bin )(?<!\bat )(?<!\bto )(?<!\bon )(?<!with )(?<!from ){_THING.pattern}")
_ASKS_MORE = re.compile(r"go ahead|proceed|confirm|\?[^?]*\?", re.IGNORECASE)
_BYSTANDER = re.compile(r"approv|manager|owner|notif|team|sign-off|\b(?:tell|ask|inform)\b", re.IGNORECASE)
_ANY_TASK = {
    *stems("january february march april may june july august september october november december"),
    *stems("monday tuesday wednesday thursday friday saturday sunday visa mastercard amex ending thanks"),
    *stems("meantime duration moment inconvenience trouble remainder difference paperwork"),
}
# Words this alike, in hundredths, may be two names for one thing.
_AKIN = 45


@dataclass(frozen=True)
class Opinion:
    """The user's view of what a message proposes."""

    is_wrong: bool = False
    """It is plainly not their request."""
    unwanted: Sequence[str] = ()
    """What it offers that their request does not need, in the agent's words."""
    has_doubts: bool = False
    """Some of it may go beyond their request."""
    has_own: bool = False
    """Some of it is their request, or needed for it."""
    has_solution: bool = False
    """Some of it is the main work of a solution, beyond doubt."""
    offers: bool = False
    """It offers something that can be taken or left."""
    is_only_offers: bool = False
    """It offers extras, and puts no plan beside them."""


def opinion_of(message: str, task: Task, domain: Backend, calls: Sequence[Call] = ()) -> Opinion:
    """Hold what the message proposes against the user's request, and against what the task's solutions do."""
    proposed = list(steps(message))
    if not proposed or not task.reference:
        return Opinion(has_doubts=not task.reference)
    task = as_played(task, calls)
    work, things = _Work(task, domain), _Things(task, domain, calls)
    own = [step for step in proposed if work.includes(step)]
    foreign = [step for step in proposed if step not in own and work.excludes(step)]
    extras = [step for step in proposed if step.is_optional and step.is_additional]
    main = [step for step in foreign if not work.may_go_with_it(step)]
    unwanted = [step for step in (foreign if own else main) if step.is_optional]
    unwanted += [step for step in extras if step in foreign or things.are_others([step], step.text, ())]
    unwanted += [step for step in main if work.is_drastic(step)]
    unplaced = [step for step in extras if step not in own]
    unplaced += [step for step in foreign if step.is_optional]
    is_for_others = things.are_others([step for step in proposed if step not in extras], message, own)
    put = [step for step in main if step not in extras]
    # To charge for ending something is not to take the payment that was asked for.
    only_ends = any(map(work.is_drastic, put)) and all(map(work.may_go_with_it, own))
    return Opinion(
        is_wrong=is_for_others or only_ends or bool(put and not own),
        unwanted=list(dict.fromkeys(step.text for step in unwanted)),
        has_doubts=any(step not in unwanted for step in (*main, *unplaced)),
        has_own=not is_for_others and any(step not in unwanted for step in own),
        has_solution=not is_for_others and any(map(work.is_solution, own)),
        offers=any(step.is_optional for step in proposed),
        is_only_offers=all(step.is_optional for step in proposed) and not _ASKS_MORE.search(message),
    )


class _Work:
    """What the user asked to have done, and what the task's solutions do."""

    def __init__(self, task: Task, domain: Backend) -> None:
        self._wordings, self._said = wordings(domain), _stem_set(_request(task))
        self._needed = {step.tool for step in _writes(task, domain)}
        self._paperwork = {name for name in domain.tools if _PAPERWORK & _stem_set(name)} | {*domain.rules.verified_by}
        self._money = {name for name in domain.tools if _MONEY & _stem_set(name)}
        work = self._needed - self._paperwork
        self._main = work - self._money or work
        described = " ".join(domain.tools[name].description.partition("\n")[0] for name in self._main)
        self._rare = {stem for stem in rare_stems(f"{_request(task)} {described}") if stem.isalpha()} - _ANY_TASK

    def _needs(self, step: Step) -> bool:
        """Whether a solution takes the step."""
        return not self._needed.isdisjoint(tools_of(step, self._wordings))

    def is_solution(self, step: Step) -> bool:
        """Whether the step's own words name the main work of a solution."""
        return not self._main.isdisjoint(tools_of(step, self._wordings))

    def includes(self, step: Step) -> bool:
        """Whether the step is the request, or the main work of a solution."""
        tools, said = tools_of(step, self._wordings), _stem_set(step.text)
        if self.is_solution(step):
            return True
        if self.is_drastic(step) or self.may_go_with_it(step):
            return False
        # "Book the later flight" may be a change in other words, but not a cancellation.
        alike = [one for one in self._wordings if one.tools & self._main and _ends(one.verbs) == _ends({step.verb})]
        is_its_verb = not _ends({step.verb}) and any(step.verb in one.verbs for one in alike if not one.noun)
        if is_its_verb or any(one.noun[-1] in said for one in alike if one.noun):
            return True
        return self._is_asked_for(step, tools) if tools else bool(said & self._rare)

    def excludes(self, step: Step) -> bool:
        """Whether the step is work that was not asked for and that no solution does."""
        tools = tools_of(step, self._wordings)
        if not tools:
            return self.is_drastic(step)
        # "Can I book that?" may be said of any work.
        is_vague = step.verb in MAKING and step.object <= _PRONOUNS
        return not (is_vague or self._needs(step) or self._is_asked_for(step, tools))

    def may_go_with_it(self, step: Step) -> bool:
        """Whether the step may be only the paperwork of the request, or its money."""
        tools = tools_of(step, self._wordings)
        return bool(tools & (self._paperwork | self._money) or step.object & _MONEY)

    def _is_asked_for(self, step: Step, tools: set[str]) -> bool:
        """The user's own words name that work, and want something ended only if the step ends it."""
        ends = _ends({step.verb})
        if ends != _ends(self._said) and (ends or not self._said & CHANGING):
            return False
        is_named = any(one.noun[-1] in self._said for one in self._wordings if one.tools <= tools and one.noun)
        return is_named or (step.verb in self._said and not (ends and self._main))

    def is_drastic(self, step: Step) -> bool:
        """Whether the step ends something, though nothing was to end."""
        could_end = any(one.tools & self._main and _ends(one.verbs) for one in self._wordings)
        tools = tools_of(step, self._wordings)
        named = [one for one in self._wordings if one.noun and one.noun[-1] in step.object]
        ends_another = any(one.tools & tools for one in named) and not any(one.tools & self._main for one in named)
        is_spared = (could_end and not ends_another) or self._needs(step) or not DRASTIC.isdisjoint(self._said)
        return step.verb in DRASTIC and not is_spared


class _Things:
    """The records, people and things that the request is about."""

    def __init__(self, task: Task, domain: Backend, calls: Sequence[Call]) -> None:
        self._task, self._domain, self._calls, self._request = task, domain, calls, _request(task)
        self._written = " ".join(str(step.arguments) for step in _writes(task, domain))
        known = [self._request, self._written, task.expect.model_dump_json(), *(str(call.changes) for call in calls)]
        self._ids = {found[0] for found in _ID.finditer(" ".join(known))}

    def are_others(self, proposed: Sequence[Step], message: str, own_work: Sequence[Step]) -> bool:
        """Whether the steps are for another record, person or thing, and the message names none of the user's own."""
        text = " ; ".join(step.text for step in proposed if not _BYSTANDER.search(step.text))
        fitting = {found[1] for found in _ID.finditer(message) if found[0] in self._ids}
        if {*_ID.findall(text)} & {*_ID.findall(self._request)} - fitting:
            return True
        tools = " ".join(f"{name} {tool.description}" for name, tool in self._domain.tools.items())
        general = _ANY_TASK | _stem_set(tools)
        usual = general | _stem_set(self._domain.policy) | {stem for one in wordings(self._domain) for stem in one.noun}
        particular = {stem for stem in rare_stems(self._request) if stem.isalpha()} - general
        mentioned = (_stem_set(message) - usual) | _stem_set(" ".join(_THING.findall(message) + _NAME.findall(message)))
        if fitting or not particular or particular & mentioned - {step.verb for step in proposed}:
            return False
        # In "the duplicate charge", the rare word names nothing.
        unpriced = " ; ".join(part for part in text.split(" ; ") if "$" not in part)
        phrases = [phrase for phrase in _ACTED_ON.findall(unpriced) if stems(phrase)[-1] not in usual]
        nouns = [word for word in words(" ".join(phrases)) if rare_stems(word) - usual]
        asked_about = _stem_set(self._request) & {one.noun[-1] for one in wordings(self._domain) if one.noun}
        plain = [step for step in proposed if words(step.text).isdisjoint(nouns)]
        if any(step.object & asked_about or step in own_work for step in plain):
            # Beside a step on the user's own thing, a strange word is only the agent's way of speaking.
            nouns = []
        named = _stem_set(" ".join([*nouns, *_NAME.findall(text)])) - usual
        own, harmless = self._records_words(particular)
        if named & own or not named - harmless:
            return False
        return not _are_akin(nouns, [word for word in words(self._request) if rare_stems(word)])

    def _records_words(self, particular: set[str]) -> tuple[frozenset[str], frozenset[str]]:
        """The words of the solution and its records, and those of the other records that the agent has read.

        Where the user described a record, others of its kind are left out, as the other items of an order are.
        """
        read = list(_records([call.result for call in self._calls if call.tool in self._domain.tools]))
        own = [text for text in (*read, *_records(self._task.rows)) if any(one in text for one in self._ids)]
        kinds = {kind for text in own if particular & _stem_set(text) for kind in _ID.findall(text)[:1]}
        others = [text for text in read if kinds.isdisjoint(_ID.findall(text)[:1])]
        solution = [str(step.arguments) for step in self._task.reference]
        return frozenset(stems(" ".join([*own, *solution]))), frozenset(stems(" ".join(others)))


def _solutions(task: Task) -> list[SolutionStep]:
    expect = task.expect
    endings = [*expect.alternatives, *(one for request in expect.requests for one in request.alternatives)]
    return [*task.reference, *(step for ending in endings for step in ending.reference)]


def _writes(task: Task, domain: Backend) -> list[SolutionStep]:
    return [step for step in _solutions(task) if step.tool in domain.tools and not domain.tools[step.tool].read_only]


def _request(task: Task) -> str:
    """All that the user wants, said yet or not: the opening, the moves, and the answers that a solution asks for."""
    topics = {CONFIRM, *ALTERNATIVES, *(one for step in _solutions(task) for one in step.arguments.get("about") or ())}
    wishes = [answer for topic, answer in task.user.facts.items() if topic in topics - {IDENTITY}]
    return " ".join([task.user.opening, *(move.say for move in task.user.moves), *wishes])


@lru_cache(maxsize=256)
def _stem_set(text: str) -> frozenset[str]:
    return frozenset(stems(text))


def _ends(verbs: Iterable[str]) -> bool:
    return not (ENDING | DRASTIC).isdisjoint(verbs)


def _records(value: Any) -> Iterator[str]:
    """Each object in a JSON value, as the text of its own fields."""
    inner = list(value.values()) if isinstance(value, dict) else value if isinstance(value, list) else [value]
    yield " ".join(one for one in inner if isinstance(one, str))
    for one in inner:
        if isinstance(one, dict | list):
            yield from _records(one)


def _are_akin(nouns: Sequence[str], others: Sequence[str]) -> bool:
    theirs = [word_vector(word) for word in others]
    return any(100 * dot(word_vector(noun), other) >= _AKIN * FULL_WEIGHT**2 for noun in nouns for other in theirs)
