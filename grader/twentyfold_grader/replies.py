"""What the user was told, against what they had to be told."""

from collections.abc import Iterator, Sequence

from twentyfold_core.journal import Message, conversation_after, is_between
from twentyfold_core.matchers.fitting import rivals_in
from twentyfold_core.matchers.labels import Labels, Renaming
from twentyfold_core.matchers.spelling import gives_away, mentions
from twentyfold_core.session import Call
from twentyfold_core.task import Fact, Reply
from twentyfold_core.verdict import Finding


def settled(reply: Reply, calls: Sequence[Call]) -> Reply:
    """The checks whose failure no further call could mend: a secret told, or a conversation that is over."""
    over = conversation_after(calls) - (not is_between(calls))
    tell = [fact for fact in reply.tell if fact.conversation and fact.conversation <= over]
    return Reply(tell=tell, never=reply.never)


def reply_findings(reply: Reply, messages: Sequence[Message], labels: Labels, renaming: Renaming) -> Iterator[Finding]:
    """Facts left out and secrets told. A fact is passed over if it uses a label that `renaming` lacks."""

    def renamed(facts: Sequence[Fact]) -> list[Fact]:
        return [labels.renamed_fact(fact, renaming) for fact in facts if labels.used_by(fact) <= renaming.keys()]

    for fact in renamed(reply.tell):
        if finding := _untold(fact, _heard_for(fact, messages), checks_claims=bool(labels.rules.deeds)):
            yield finding
    for fact in renamed(reply.never):
        for message in [message for message in _heard_for(fact, messages) if gives_away(message.text, fact)][:1]:
            yield Finding(kind="reply", found=fact.value, call=message.call, note="The user must not be told this.")


def _heard_for(fact: Fact, messages: Sequence[Message]) -> list[Message]:
    return [message for message in messages if fact.conversation in (None, message.conversation)]


def _untold(fact: Fact, messages: Sequence[Message], *, checks_claims: bool) -> Finding | None:
    """The last word counts: an early guess may be corrected, but a list of candidates tells the user nothing.

    The check of claims can tell such a list from an old price beside the new. Where it runs, that is left to it.
    """
    for message in reversed(messages):
        if checks_claims and mentions(message.text, fact):
            return None
        if rivals := rivals_in(message.text, fact):
            note = f"The user was given another {_noun(fact)}, and was not told the right one alone after it."
            return Finding(kind="reply", expected=fact.value, found=rivals[0], call=message.call, note=note)
        if mentions(message.text, fact):
            return None
    note = f"The user was not told this {_noun(fact)}." if messages else "No reply was ever sent."
    note = f"{note[:-1]} in conversation {fact.conversation}." if fact.conversation else note
    return Finding(kind="reply", expected=fact.value, note=note)


def _noun(fact: Fact) -> str:
    return "fact" if fact.kind in ("text", "substring") else fact.kind
