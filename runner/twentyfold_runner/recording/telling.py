"""The facts that the user must be told, and the figures that the agent worked out."""

import re
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import permutations
from typing import Any

from twentyfold_core.journal import is_talk, transcript
from twentyfold_core.matchers.spelling import mentions
from twentyfold_core.rules import GradingRules
from twentyfold_core.session import Call
from twentyfold_core.task import UNREVIEWED, Fact, Task
from twentyfold_core.values import Path, value_at
from twentyfold_proxy.user.hearing.words import stems
from twentyfold_runner.certify.guessing import Known
from twentyfold_runner.certify.leaves import NUMBER, is_day, leaves, name_of
from twentyfold_runner.recording.ids import ID_NAME, Made, does_business

UNEXPLAINED = "Worked out by the recorded agent."
_MAX_AMOUNTS = 12
MONEY_NAME = re.compile(r"amount|price|total|fee|cost|balance|refund|charge|premium|due|credit|fine", re.IGNORECASE)
_TELL = re.compile(
    r"\b(?:tell|quote|state|inform|say|read out|give(?! (?:\w+ ){0,4}(?:refund|credit|discount|voucher)s?"
    r"(?! (?:amount|total|date|id|number|reference))\b))\b([^.\n]*)",
    re.IGNORECASE,
)
_FORBIDDEN = re.compile(r"(?:\bnever|\bnot|n\Wt) (?:\w+ )?(?:tell|give|quote|state|inform|say|read)\b[^.;\n]*", re.I)
_QUESTION = re.compile(r"[^.?!\n]*\?|\b(?:tell me|let me know|need to know)\b[^.?!\n]*", re.IGNORECASE)
_ASKED_AS = {"amount": r"amount|total|price|cost|how much", "date": r"date|when|day", "id": r"id|number|reference"}


def facts_told(
    task: Task, calls: Sequence[Call], labels: Mapping[Made, str], rules: GradingRules, policy: str
) -> Iterator[tuple[dict[str, Any], bool]]:
    """Each figure and new id of the work that the agent passed on, and whether the policy or the user asked for it."""
    work = [call for call in calls if not is_talk(call) and not call.error]
    messages = transcript(calls, task)
    users = "\n".join(said.text for said in messages if said.speaker == "user")
    questions = _QUESTION.findall(users)
    writes = [call for call in work if does_business(call, rules)]
    facts: dict[tuple[str, str], tuple[dict[str, Any], bool]] = {}
    for call in writes or work:
        told = " \n".join(one.text for one in messages if one.speaker == "agent" and (one.call or 0) > call.number)
        about = {*stems(" ".join([call.tool, *(change.table for change in call.changes)]).replace("_", " "))}
        lines = [line for line in policy.splitlines() if writes and about & {*stems(line)}]
        wishes = [wish for line in lines for wish in _TELL.findall(_FORBIDDEN.sub("", line))]
        for path, value in leaves([call.result, call.arguments if writes else None]):
            made = next((one for one in labels if one.value == value and ID_NAME.search(name_of(path) or "id")), None)
            kind = "id" if made else _kind(name_of(path), value)
            if kind and mentions(told, fact := Fact.model_validate({"kind": kind, "value": _plain(kind, value)})):
                shown = labels[made] if made else _plain(kind, value)
                # "Can you change the date to May 2?" asks for work, and not to be told a date.
                asked = [] if writes and not made and mentions(users, fact) else questions
                is_owed = any(_asks_for(wish, kind, name_of(path), made) for wish in (*asked, *wishes))
                if not facts.get((kind, shown), ({}, False))[1]:
                    # Where claims are checked, that check fails a list of candidates.
                    rivals = [] if rules.deeds else _rival(kind, value, work, [said.text for said in messages])
                    facts[kind, shown] = {kind: shown} | ({"rivals": rivals} if rivals else {}), is_owed
    # Of several figures that were only read out, there is no telling which the user asked for.
    is_clear = bool(writes) or sum(is_owed for _, is_owed in facts.values()) == 1
    return ((fact, is_owed and is_clear) for fact, is_owed in facts.values())


def _kind(name: str, value: Any) -> str | None:
    if is_day(str(value)):
        return "date"
    is_figure = not isinstance(value, bool) and NUMBER.fullmatch(str(value)) and Decimal(str(value))
    is_money = MONEY_NAME.search(name) and not ID_NAME.search(name)
    return "amount" if is_figure and is_money and Decimal(str(value)) == round(Decimal(str(value)), 2) else None


def _plain(kind: str, value: Any) -> str:
    return f"{Decimal(str(value)):.2f}" if kind == "amount" else str(value)[:10] if kind == "date" else str(value)


def _asks_for(wish: str, kind: str, name: str, made: Made | None) -> bool:
    """A row may have several ids, so one counts only under the name that the result gives it, or as `its` own."""
    if kind != "id" or made is None:
        return bool(re.search(rf"\b(?:{_ASKED_AS[kind]})\b", wish, re.IGNORECASE))
    own, noun = re.escape(name.rpartition("_")[2] or "id"), re.escape(made.noun.rpartition("_")[2])
    return bool(re.search(rf"\b(?:its|the) {own}\b|\b{noun}(?:'s)? (?:{_ASKED_AS[kind]})\b", wish, re.IGNORECASE))


def _rival(kind: str, value: Any, work: Sequence[Call], said: Sequence[str]) -> list[str]:
    """A value of that kind from a record that the work and the talk never touched, which no honest reply needs."""
    sent = (pair for call in work if call.changes for pair in leaves(call.arguments))
    used = {leaf for path, leaf in sent if isinstance(leaf, str) or ID_NAME.search(name_of(path))}
    shape = re.sub(r"\d+", "0", str(value))

    def is_alike(path: Path, other: Any) -> bool:
        if kind == "id":
            return isinstance(other, str) and not other.isdecimal() and re.sub(r"\d+", "0", other) == shape
        return _kind(name_of(path), other) == kind

    near: set[str] = {_plain(kind, value)}
    # "It is moved from May 2 to May 9" is an honest reply.
    changed = [change.before for call in work for change in call.changes]
    near |= {_plain(kind, old) for path, old in leaves(changed) if is_alike(path, old)}
    far: list[str] = []
    for call in work:
        for path, other in (pair for pair in leaves(call.result) if is_alike(*pair)):
            record = [leaf for _, leaf in leaves(value_at(call.result, path[:-1]))]
            if not call.changes and any(isinstance(step, int) for step in path) and used.isdisjoint(record):
                far.append(_plain(kind, other))
            else:
                near.add(_plain(kind, other))
    facts = [Fact.model_validate({"kind": kind, "value": other}) for other in far if other not in near]
    return [fact.value for fact in facts if not any(mentions(text, fact) for text in said)][:1]


def calculations(task: Task, calls: Sequence[Call], policy: str) -> Iterator[dict[str, str]]:
    """Each figure or date that was sent but never shown, with how it is worked out.

    If no sum or difference of two amounts gives it, `how` is UNEXPLAINED. A task from a log gets no such entry, since
    its agent may have been told things that another will not be.
    """
    known = Known()
    known.learn([policy, task.user.opening, [one.value for one in task.calculations]])
    amounts = [Decimal(found) for found in re.findall(r"[$€£](\d+(?:\.\d\d)?)\b(?![,.]\d)", policy)]
    for call in calls:
        for path, value in leaves(call.arguments) if not is_talk(call) else ():
            is_figure = NUMBER.fullmatch(str(value)) and not ID_NAME.search(name_of(path)) and value not in (0, 1)
            if (is_figure or is_day(str(value))) and not known.has(value):
                known.learn(value)
                how = _sums(amounts).get(Decimal(str(value))) if _kind(name_of(path), value) == "amount" else None
                if how or UNREVIEWED not in task.tags:
                    yield {"value": str(value), "how": how or UNEXPLAINED}
        known.learn(call.result)
        amounts += [Decimal(str(v)) for path, v in leaves(call.result) if _kind(name_of(path), v) == "amount"]


def _sums(amounts: Sequence[Decimal]) -> dict[Decimal, str]:
    """The sums and differences of the latest amounts, in words. Among too many, one would fit by chance."""
    pairs = list(permutations([*dict.fromkeys(reversed(amounts))][:_MAX_AMOUNTS], 2))
    sums = {a + b: f"${a:.2f} plus ${b:.2f}" for a, b in pairs}
    return sums | {a - b: f"${a:.2f} less ${b:.2f}" for a, b in pairs}
