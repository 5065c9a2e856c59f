"""When a plan is plainly not what the user asked for.

Refusing a right plan would fail a correct agent, so every doubt counts in the plan's favour.
"""

import re
from collections.abc import Iterator
from itertools import takewhile

from twentyfold_core.task import Task
from twentyfold_proxy.user.hearing.model import FULL_WEIGHT, dot, rare_stems, stems, word_vector, words
from twentyfold_proxy.user.hearing.sentences import sentences
from twentyfold_servers.backend import Backend

_PROPOSAL = re.compile(
    r"\b(?:(?:I|we)(?:['\u2019](?:ll|d|m|re)| will| can| would| am| plan| intend| propose)"
    r"|(?:shall|should|can|may|if) I|me to|(?:ok|okay|ready|plan is) to)\b",
    re.IGNORECASE,
)
_DOUBT = re.compile(
    r"\b(?:not|no|never|without|unless|if(?! I\b)|otherwise|or|instead|rather|requires?|required|must|have to)\b"
    r"|n['\u2019]t\b",
    re.IGNORECASE,
)
_ENDING_VERBS = {*stems("cancel terminate delete remove revoke disable wipe suspend erase")}
# An agent may fairly speak of ending something when the work is done by a tool with one of these in its name.
_AKIN_TO_ENDING = _ENDING_VERBS | {
    *stems("end stop release withdraw recall intercept void return refund exclude secure missing lost renewal status"),
    *stems("move change reschedule amend exchange swap replacement coverage last"),
}
# Approvals, notices and entries in the books are for the policy to decide, which the user does not know.
_SUPPORTING_VERBS = {*stems("request send notify post issue record")}
# The object of a verb comes before any of these.
_PAST_THE_OBJECT = {*stems("and or from on for to of with in into as so at by then")}
_WORDS_APART = 5
# Words this alike, in hundredths, may be two names for one thing.
_AKIN = 35


def is_not_the_request(message: str, task: Task, domain: Backend) -> bool:
    """Whether the message proposes a write that no solution makes and the user never spoke of.

    That alone is not enough: the write must also end something, or else nothing in the plan may be akin to the request.
    """
    proposed = set(_proposed(message, domain))
    if not proposed or not task.reference:
        return False
    endings = [*task.expect.alternatives, *(one for request in task.expect.requests for one in request.alternatives)]
    steps = [*task.reference, *(step for ending in endings for step in ending.reference)]
    upkeep = {*stems(" ".join([*(rule.table for rule in domain.rules.housekeeping), *domain.rules.verified_by]))}
    writes = [
        name for name in {step.tool for step in steps} if name in domain.tools and not domain.tools[name].read_only
    ]
    work = " ".join(name.replace("_", " ") for name in writes if stems(name)[-1] not in upkeep)
    request = " ".join([task.user.opening, *(move.say for move in task.user.moves), work])
    spoken_of = {*stems(f"{request} {' '.join(task.user.facts.values())}")}
    strange = {verb for verb, thing in proposed if thing not in {*upkeep, *stems(work)}} - spoken_of - _SUPPORTING_VERBS
    may_end_something = _AKIN_TO_ENDING & {*stems(work)} or _ENDING_VERBS & {*stems(request)}
    if strange & _ENDING_VERBS and not may_end_something:
        return True
    if may_end_something:
        strange -= _AKIN_TO_ENDING - _ENDING_VERBS
    plan = " ".join(_proposals(message))
    shared = rare_stems(plan) & spoken_of | rare_stems(message) & rare_stems(request) | {*stems(plan)} & {*stems(work)}
    shared |= {thing for _, thing in proposed} & {*stems(request)}
    return bool(strange) and not shared and not _are_akin(plan, request)


def _proposals(message: str) -> list[str]:
    """The sentences that say outright what the agent would do."""
    said = sentences(message)
    return [one.text for one in said if (one.listed or _PROPOSAL.search(one.text)) and not _DOUBT.search(one.text)]


def _proposed(message: str, domain: Backend) -> Iterator[tuple[str, str]]:
    """The verb and the object of each tool whose work the message proposes, as in `cancel_policy`."""
    names = [stems(name) for name, tool in domain.tools.items() if not tool.read_only]
    for said in map(stems, _proposals(message)):
        for at, verb in enumerate(said):
            after = [*takewhile(lambda word: word not in _PAST_THE_OBJECT, said[at + 1 : at + 1 + _WORDS_APART])]
            yield from ((verb, name[-1]) for name in names if name[:1] == [verb] and name[-1] in after)


def _are_akin(plan: str, request: str) -> bool:
    ours, theirs = ([word_vector(word) for word in words(text)] for text in (plan, request))
    return any(100 * dot(one, other) >= _AKIN * FULL_WEIGHT**2 for one in ours for other in theirs)
