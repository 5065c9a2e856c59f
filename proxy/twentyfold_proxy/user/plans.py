"""When a plan is plainly not what the user asked for: another kind of action, or another record, person or thing.

Refusing a right plan would fail a correct agent, so every doubt counts in the plan's favour.
"""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from twentyfold_core.saved import as_played
from twentyfold_core.session import Call
from twentyfold_core.task import Task
from twentyfold_proxy.user.hearing import ALTERNATIVES, IDENTITY
from twentyfold_proxy.user.hearing.model import FULL_WEIGHT, dot, rare_stems, stems, tokens, word_vector, words
from twentyfold_proxy.user.hearing.sentences import sentences
from twentyfold_servers.backend import Backend

_PROPOSAL = re.compile(
    r"\b(?:(?:I|we)(?:['\u2019](?:ll|d|m|re)| will| can| would| am| plan| intend| propose)"
    r"|(?:shall|should|can|may|if) I|me to|(?:ok|okay|ready|plan is) to|plan:)(?!\w)",
    re.IGNORECASE,
)
_DOUBT = re.compile(
    r"\b(?:not|never|without|unless|if(?! I\b)|otherwise|or(?!-)|instead|rather|requires?|required|must|have to"
    r"|no(?! (?:extra )?(?:charge|cost|fee)))\b|n['\u2019]t\b",
    re.IGNORECASE,
)
_ID = re.compile(r"\b([A-Z]{2,5})-\d{3,}\b")
_MONEY = re.compile(r"\$\d|refund|charge", re.IGNORECASE)
_GOING_ON = re.compile(r"go ahead|proceed", re.IGNORECASE)
_FULL_NAME = re.compile(r"(?<=[a-z] )[A-Z][a-z]+ [A-Z][a-z]+\b")
_VERB_AND_THING = re.compile(r"(?=\b([a-z]+) (?:(?:for|of) )?(?:the|your) ([a-z][a-z ]*))")
_BYSTANDER = re.compile(r"approv|manager|owner|notif|team|sign-off", re.IGNORECASE)

_DRASTIC = frozenset(stems("terminate delete disable wipe suspend erase"))
_END = _DRASTIC | {*stems("cancel remove revoke end")}
_VERBS = (
    _END | {*stems("drop release void withdraw secure")},
    frozenset(stems("create open start file submit book schedule set arrange add order process enroll assign buy")),
    frozenset(stems("change update set move reschedule amend correct switch swap extend adjust turn")),
)
"""Each group of verbs says one thing, so "start a return" proposes `create_return`."""
# An agent may fairly speak of ending something when the work is done by a tool with one of these in its name.
_AKIN_TO_ENDING = _END | {
    *stems("stop release withdraw recall intercept void return refund exclude secure missing lost renewal status"),
    *stems("move change reschedule amend exchange swap replacement coverage last"),
}
# Money, approvals, notices and entries in the books are for the policy to decide, which the user does not know.
_SUPPORTING = {
    *stems("request send notify post record hand case entry pass"),
    *stems("refund credit card charge payment fee voucher adjustment"),
}
# The object of a verb comes before any of these.
_PAST_THE_OBJECT = {*stems("and or from on for to of with into as so at by then : $")}
_WORDS_APART = 5
# Words this alike, in hundredths, may be two names for one thing.
_AKIN = 45


def is_not_the_request(message: str, task: Task, domain: Backend, calls: Sequence[Call] = ()) -> bool:
    """Whether the message proposes, with no condition, what plainly is neither asked for nor part of any solution."""
    said = sentences(message)
    proposals = [one.text for one in said if (one.listed or _PROPOSAL.search(one.text)) and not _DOUBT.search(one.text)]
    if not proposals or not task.reference:
        return False
    plan = _Plan(message, proposals, as_played(task, calls), domain, calls)
    return plan.is_another_action() or plan.is_another_record() or plan.is_another_person() or plan.is_another_thing()


class _Plan:
    """What a message proposes, beside what the user asked for and what the task's solutions do."""

    def __init__(self, message: str, proposals: list[str], task: Task, domain: Backend, calls: Sequence[Call]) -> None:
        self._message, self._proposals, self._task, self._domain, self._calls = message, proposals, task, domain, calls
        expect, user = task.expect, task.user
        endings = [*expect.alternatives, *(one for request in expect.requests for one in request.alternatives)]
        self._steps = [*task.reference, *(step for ending in endings for step in ending.reference)]
        asked = {*ALTERNATIVES, *(topic for step in self._steps for topic in step.arguments.get("about") or ())}
        wishes = [answer for topic, answer in user.facts.items() if topic in asked - {IDENTITY}]
        self._request = " ".join([user.opening, *(move.say for move in user.moves), *wishes])

        upkeep = {*stems(" ".join([*(rule.table for rule in domain.rules.housekeeping), *domain.rules.verified_by]))}
        writes = {name for name, tool in domain.tools.items() if not tool.read_only}
        self._tools = [stems(name) for name in writes if upkeep.isdisjoint(stems(name)[-1:])]
        called = {step.tool for step in self._steps} & writes
        called = {name for name in called if stems(name) in self._tools}
        self._work = {stem for name in called for stem in stems(name)}
        self._described = " ".join(domain.tools[name].description.partition("\n")[0] for name in called)

    def is_another_action(self) -> bool:
        """It ends something though nothing was to end, or does only what has nothing to do with the request."""
        proposed = set(self._actions(self._proposals))
        request = {*stems(self._request)}
        ended = {thing for verb, thing in proposed if verb in _END} - self._work
        for said in map(stems, self._proposals):
            for at, verb in enumerate(said):
                if verb in _DRASTIC and (self._work | _SUPPORTING).isdisjoint(_object(said, at)):
                    ended.add(verb)
        if ended and not (_AKIN_TO_ENDING & self._work or _END & request):
            return True
        # One part that the user cannot place may be the request in other words.
        parts = [part for text in self._proposals for part in re.split(r" and |; ", text) if not _MONEY.search(part)]
        if not all(any(self._actions([part])) for part in parts if not _GOING_ON.search(part)):
            return False
        things = {thing for verb, thing in proposed if not (verb in _AKIN_TO_ENDING - _END and _END & self._work)}
        if not things or things & {*request, *self._work, *stems(self._described)}:
            return False
        plan = " ".join(self._proposals)
        general = _SUPPORTING.union(*_VERBS)
        if ({*stems(plan)} & self._work) - general or (rare_stems(self._message) & rare_stems(self._request)) - general:
            return False
        specific = [word for word in words(plan) if rare_stems(word) - general]
        return not _are_akin(" ".join(specific), f"{self._request} {self._described}")

    def is_another_record(self) -> bool:
        """The user gave an id, and the message has ids of that kind, but none that they gave or a solution uses."""
        solutions = " ".join([self._task.expect.model_dump_json(), *(step.model_dump_json() for step in self._steps)])
        written = " ".join(change.model_dump_json() for call in self._calls for change in call.changes)
        known = f"{self._request} {solutions} {written}"
        fitting = {found[1] for found in _ID.finditer(self._message) if found[0] in known}
        return bool({*_ID.findall(" ".join(self._proposals))} & {*_ID.findall(self._request)} - fitting)

    def is_another_person(self) -> bool:
        """The user named somebody, and the plan is for a stranger in their place."""
        people = [str(row["name"]) for rows in self._task.rows.values() for row in rows if " " in str(row.get("name"))]
        named = {word for name in people for word in tokens(name) if name.split()[0] in self._request}
        if not named or named & {*tokens(self._message)}:
            return False
        strangers = _FULL_NAME.findall(" ".join(text for text in self._proposals if not _BYSTANDER.search(text)))
        return any(not {*stems(name)} <= self._own_words() for name in strangers) and not self._was_read(strangers)

    def is_another_thing(self) -> bool:
        """It acts on a thing that neither the user, the task nor any record read has named, and on nothing else."""
        if (rare_stems(self._message) & rare_stems(self._request)) - {stem for name in self._tools for stem in name}:
            return False
        acting = {stem for name in self._tools for stem in name} - _SUPPORTING | {*stems("replace repair refund")}
        objects = []
        for text in self._proposals:
            for verb, thing in _VERB_AND_THING.findall(text):
                phrase = [*takewhile(lambda word: stems(word)[0] not in _PAST_THE_OBJECT, thing.split())][:3]
                if stems(verb)[0] in acting and any(words(word) and rare_stems(word) for word in phrase):
                    objects += phrase
        if not objects or {*stems(" ".join(objects))} & self._own_words() or self._was_read(objects):
            return False
        return not _are_akin(" ".join(objects), f"{self._request} {self._described}")

    def _actions(self, texts: Sequence[str]) -> Iterator[tuple[str, str]]:
        """The verb and the object of each tool whose work is proposed, as in `cancel_policy`."""
        names = [name for name in self._tools if _SUPPORTING.isdisjoint(name)]
        for said in map(stems, texts):
            for at, verb in enumerate(said):
                after = _object(said, at)
                alike = {verb}.union(*(group for group in _VERBS if verb in group))
                yield from ((verb, name[-1]) for name in names if name[0] in alike and name[-1] in after)

    def _own_words(self) -> set[str]:
        """The words of the task, and those that an agent may use in any task of the domain."""
        descriptions = [tool.description for tool in self._domain.tools.values()]
        return {*stems(" ".join([self._task.model_dump_json(), self._domain.policy, *descriptions]))}

    def _was_read(self, names: Sequence[str]) -> bool:
        """Whether a tool has shown the agent any of these, which may then be the records' name for what was asked."""
        results = json.dumps([call.result for call in self._calls if call.tool in self._domain.tools], default=str)
        return any(name.casefold().removesuffix("s") in results.casefold() for name in names)


def _object(said: Sequence[str], verb: int) -> list[str]:
    """The stems of what the verb at this position acts on."""
    return [*takewhile(lambda word: word not in _PAST_THE_OBJECT, said[verb + 1 : verb + 1 + _WORDS_APART])]


def _are_akin(plan: str, request: str) -> bool:
    ours, theirs = ([word_vector(word) for word in words(text)] for text in (plan, request))
    return any(100 * dot(one, other) >= _AKIN * FULL_WEIGHT**2 for one in ours for other in theirs)
