"""Reading what a message proposes: its steps, and the tools that each step may stand for."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from twentyfold_proxy.user.hearing.sentences import ASIDE, sentences
from twentyfold_proxy.user.hearing.words import stems
from twentyfold_servers.backend import Backend

ENDING = frozenset(stems("cancel remove revoke end drop release void withdraw terminate delete close stop erase"))
DRASTIC = frozenset(stems("cancel terminate delete disable wipe suspend erase"))
CHANGING = frozenset(
    stems("change update set move reschedule amend correct switch swap extend adjust turn raise lower")
)
MAKING = frozenset(
    stems(
        "create open start file submit book schedule set arrange add order process enroll assign buy issue send give "
        "put make raise log record request apply post get lend place report grant ship email take sign reserve"
    )
)

_OFFER = r"(?:would|do) you (?:also )?(?:like|want)(?: (?:me|us))?|\bwant me|interested in|how about"
_LEAD = re.compile(
    rf"\b(?:{_OFFER}|(?:I|we)(?:['\u2019](?:ll|d|m|re)| will| can| could| would| am| plan| intend| propose)"
    r"|(?:shall|should|can|may|if|that) I|(?:me|ok|okay|ready|plan is) to|plan:|confirm|let me)(?![\w'\u2019])",
    re.IGNORECASE,
)
_OPTIONAL = re.compile(rf"{_OFFER}|if you(?:['\u2019]d)? (?:like|want|wish)|\b(?:can|could|I) also\b", re.IGNORECASE)
_ADDITIONAL = re.compile(r"\b(?:also|too|as well|while|by the way|on top|goodwill|gesture)\b", re.IGNORECASE)
_OR_ELSE = re.compile(r",? or (?:would|do|is|not)\b.*|\bon (?:that|this|those|these) (?:basis|terms)", re.IGNORECASE)
_IF_YOU_LIKE = re.compile(r"\bif you(?:['\u2019]d)? (?:like|want|wish|agree|confirm)\b", re.I)
_UNSETTLED = re.compile(
    r"\b(?:not|cannot|never|unless|if(?! I\b)|otherwise|or(?!-)|rather|(?:which|what)(?=.*\?))\b|n['\u2019]t\b", re.I
)
_NEXT_STEP = re.compile(r"[;:]\s|,\s(?!\d)|\s(?:and|then|but|so|by|while|once|when)\s")
_FILLER = re.compile(
    r"(?:\W*\b(?:also|now|then|just|first|and|to|go ahead|proceed|with"
    r"|going|about|happy|glad|like|be|you|should|I)\b)*\W*",
    re.IGNORECASE,
)
_ARTICLE = re.compile(r"(?:an?|some) ")
_PAST_THE_OBJECT = {*stems("from on for of with into as at in until because since that which")}


class Step(NamedTuple):
    """One thing that a message says the agent would do."""

    text: str
    verb: str
    """As a stem. To offer a thing is to offer to add it."""
    object: frozenset[str]
    """The stems of what the verb acts on."""
    is_optional: bool
    """It is put as an offer, which the user may turn down."""
    is_additional: bool
    """It comes on top of something else, as in "I can also"."""


def steps(message: str) -> Iterator[Step]:
    """What the message proposes with no condition, no denial and no choice."""
    for sentence in sentences(message):
        whole = _OR_ELSE.sub("", ASIDE.sub("", sentence.text))
        text = _IF_YOU_LIKE.sub("", whole)
        lead = _LEAD.search(text)
        if not (lead or sentence.listed) or _UNSETTLED.search(text):
            continue
        is_optional, is_additional = (bool(one.search(whole)) for one in (_OPTIONAL, _ADDITIONAL))
        for part in _NEXT_STEP.split(text[lead.start() if lead else 0 :]):
            bare = _FILLER.sub("", _LEAD.split(part)[-1], count=1).strip(" .?!")
            if not stems(bare):
                continue
            verb, *rest = stems(f"add {bare}" if is_optional and _ARTICLE.match(bare) else bare)
            acted_on = frozenset(takewhile(lambda word: word not in _PAST_THE_OBJECT, rest))
            yield Step(bare, verb, acted_on, is_optional, is_additional)


class Wording(NamedTuple):
    """One way to speak of the work of some tools: any of the verbs, and then the noun, if there is one."""

    tools: frozenset[str]
    verbs: frozenset[str]
    noun: tuple[str, ...] = ()


@lru_cache(maxsize=32)
def wordings(domain: Backend) -> tuple[Wording, ...]:
    """From the names of the domain's writing tools, and from its deeds if it declares any."""
    found = []
    for name in (name for name, tool in domain.tools.items() if not tool.read_only):
        # In a joined domain, a tool's name begins with that of its database.
        parts = stems(name)
        verb = next((part for part in parts[:-1] if part in ENDING | CHANGING | MAKING), parts[0])
        alike = frozenset([verb]).union(*(group for group in (ENDING, CHANGING, MAKING) if verb in group))
        found += [Wording(frozenset([name]), alike, (noun,)) for noun in parts[1:][-1:]]
        if len(alike) == 1:
            found.append(Wording(frozenset([name]), alike))
    for deed in domain.rules.deeds:
        tools, verbs = frozenset(deed.tools), frozenset(stems(" ".join(deed.verbs)))
        if deed.teams:
            verbs |= {*stems("pass escalate refer forward hand transfer")}
        found.append(Wording(tools, verbs))
        for group, nouns in ((MAKING, [*deed.makes, *deed.sends]), (CHANGING, deed.changes), (ENDING, deed.ends)):
            found += [Wording(tools, group, tuple(stems(noun))) for noun in nouns]
    return tuple(wording for wording in found if wording.tools)


def tools_of(step: Step, known: Iterable[Wording]) -> set[str]:
    """The tools that its verb and object fit, or else those that its verb fits alone."""
    fitting = [wording for wording in known if step.verb in wording.verbs]
    by_object = [wording for wording in fitting if wording.noun and step.object.issuperset(wording.noun)]
    # "Store credit" is not any credit.
    longest = max((len(wording.noun) for wording in by_object), default=0)
    chosen = [wording for wording in by_object if len(wording.noun) == longest] or [
        wording for wording in fitting if not wording.noun
    ]
    return {tool for wording in chosen for tool in wording.tools}
