"""The rules and articles behind a failed task, and whether the agent read them."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

from twentyfold_core.handbook import Handbook
from twentyfold_core.journal import is_opening
from twentyfold_grader.causes.arguments import scalars, stems
from twentyfold_grader.causes.failure import Failure

_MAX_NEAREST = 2
_COMMON = stems("the and for with from that this its less plus")
_CODE = re.compile(r"`\w+_\w+`")
_TELLING = re.compile(r"\W*[\w.]+\W+Tell\b")
_CONDITIONAL = re.compile(r"\W*[\w.]+\W+(?:If|When)\b")
_OF_FACTS = ("untold", "misinformed")
_OF_TELLING = (*_OF_FACTS, "disclosure", "claim")
# No rule of a policy would have prevented these.
_NO_RULE = ("unclear", "crashed", "cut_off", "mistyped_id", "gave_up", "blind_retry")
# What a rule that forbids a kind of mistake is likely to say.
_HINTS = {
    "untold": "tell told state",
    "misinformed": "tell told state",
    "disclosure": "reveal disclose share never tell",
    "unwanted": "only nothing more ask",
    "conduct": "before verify confirm",
}


@dataclass(frozen=True, slots=True)
class Passage:
    """A rule of the policy, or an article."""

    id: str
    text: str | None
    """None if the run did not keep it."""
    is_cited: bool
    """The task names it as one that decides it."""
    is_nearest: bool
    """Its wording is among the nearest to the mistake. That is a guess at the rule that was broken."""
    was_read: bool | None
    reading: str
    """Whether and when the agent read it, in words."""


def passages(failure: Failure) -> list[Passage]:
    """Those that the task cites, and another rule if it plainly governs the mistake. The nearest come first."""
    handbook, findings = failure.handbook or Handbook(), failure.verdict.findings
    cited = [*failure.task.rules, *(finding.rule for finding in findings if finding.rule)]
    # A finding on conduct or disclosure names the rule that it breaks, so there is nothing to guess.
    broken = [rule for index in sorted(failure.cause.follows) if (rule := findings[index].rule)]
    texts = {name: handbook.articles.get(name) or handbook.rule(name) for name in cited}
    known = {name: text for name, text in (handbook.rules | texts).items() if text}
    nearest = broken[:1] if broken and failure.cause.kind in ("conduct", "disclosure") else _nearest(failure, known)
    return [
        Passage(name, known.get(name), name in texts, name in nearest, *_reading(failure, name, known.get(name)))
        for name in dict.fromkeys([*nearest, *cited])
    ]


@lru_cache(maxsize=4096)
def _stems(text: str) -> frozenset[str]:
    """A rule that lists `identity_not_verified` among its codes is not about verifying, so codes count only whole."""
    return frozenset(stems(_CODE.sub(" ", text)))


def _nearest(failure: Failure, texts: dict[str, str]) -> list[str]:
    """By the words of the tool, of its arguments and of what it should have written. Rare words count most."""
    cause = failure.cause
    if cause.kind in _NO_RULE:
        return []
    for one in failure.rules.prerequisites:
        if one.step == "verification" and cause.tool in (one.by or failure.rules.verified_by) and one.rule in texts:
            return [one.rule]
    weights = dict.fromkeys(stems(_HINTS.get(cause.kind, "")), 1.5)
    for finding in (failure.verdict.findings[index] for index in cause.follows):
        weights |= dict.fromkeys(stems(f"{finding.table or ''} {finding.column or ''}") - weights.keys(), 0.5)
    codes: set[str] = set()
    clues: set[str] = set()
    if cause.step is not None:
        due = failure.alignment.steps[cause.step]
        wrong = {one.name: [one.given, one.right] for one in due.differences if not one.is_wording}
        values = [(name, value) for name, value in scalars(wrong or due.step.arguments) if isinstance(value, str)]
        codes = {value for _, value in values if " " not in value}
        clues = stems(" ".join([*wrong, *codes] if cause.kind == "wrong_value" else wrong))
        weights |= dict.fromkeys(stems(" ".join([*wrong, *codes])), 1.0)
    at_issue = {str(failure.verdict.findings[index].expected) for index in cause.follows}
    if cause.kind in ("wrong_amount", "wrong_date", "refused"):
        working = stems(" ".join(one.how for one in failure.task.calculations if one.value in at_issue)) - _COMMON
        weights |= dict.fromkeys(working, 1.5)
        clues |= working
    tool_words = stems(cause.tool or "")
    weights |= dict.fromkeys(tool_words, 2.0)
    spread = Counter(word for text in texts.values() for word in _stems(text) & weights.keys())

    def score(name: str) -> float:
        text = texts[name]
        shared = sum(weights[word] * math.log(1 + len(texts) / spread[word]) for word in _stems(text) & weights.keys())
        quoted = 5 * sum(f"`{code}`" in text for code in {*codes, cause.tool} if code)
        # One that opens with the tool's own word is about it, as "Verify the caller" is.
        if stems(" ".join(text.split()[:2])) & tool_words:
            shared *= 1.5
        # A long text shares more words by chance.
        return (shared + quoted) * (2 if name in failure.task.rules else 1) / math.log(20 + len(_stems(text)))

    scores = {name: score(name) for name in _bearing(failure, texts, codes, clues)}
    best = sorted(scores, key=lambda name: -scores[name])[:_MAX_NEAREST]
    close = [name for name in best if scores[name] > 0.6 * scores[best[0]]]
    return close[:1] + [name for name in close[1:] if name in failure.task.rules]


def _bearing(failure: Failure, texts: dict[str, str], codes: set[str], clues: set[str]) -> list[str]:
    """The rules worth ranking, since some rule shares the most words even when none is about the mistake.

    `clues` are the stems of the wrong arguments and of the task's working.
    """
    cause, cited = failure.cause, [name for name in texts if name in failure.task.rules]
    words = re.findall(r"[A-Z]?[a-z]+", cause.tool or "")
    if cause.kind in _OF_TELLING or not words:
        hints = stems(_HINTS.get(cause.kind, ""))
        telling = [name for name in texts if cause.kind in _OF_FACTS and _TELLING.match(texts[name])]
        return [*telling, *(name for name in cited if _stems(texts[name]) & hints)]
    thing = stems(words[-1])
    # `close_case` as a rule would put it: "Close the case", "close one case", or "close it".
    act = re.compile(r"\b" + r"(?:\s+[\w']+){0,2}\s+".join(words) + r"s?\b", re.IGNORECASE)
    of_it = re.compile(rf"\b{words[-1]}\b[^.]*\b{words[0]}\s+it\b", re.IGNORECASE)
    naming = [
        name for name, text in texts.items() if f"`{cause.tool}`" in text or act.search(text) or of_it.search(text)
    ]
    # Where several rules call for an act, each is for its own case, and only the task knows which case this is.
    opens = re.compile(rf"(?:^\S+|\.)\s+{act.pattern}|{of_it.pattern}|`{re.escape(cause.tool or '')}`", re.IGNORECASE)
    general = [
        name
        for name in naming
        if len(naming) == 1 and opens.search(texts[name]) and not _CONDITIONAL.match(texts[name])
    ]
    if len(mentioning := [name for name in texts if _stems(texts[name]) & thing]) == 1 and not cited:
        general += mentioning
    if cause.kind == "unwanted":
        general += [name for name in naming if act.match(texts[name].partition(" ")[2])]

    def is_about_it(name: str) -> bool:
        has_thing, has_clue = bool(_stems(texts[name]) & thing), bool(_stems(texts[name]) & clues)
        if cause.kind == "wrong_value":
            is_worded_so = has_clue and bool(_stems(texts[name]) & stems(cause.tool or ""))
        else:
            # Beside the one rule on the act, a text that merely has the word "case" in it is no rival.
            is_worded_so = has_clue or (has_thing and not general)
        return is_worded_so or name in naming or any(f"`{code}`" in texts[name] for code in codes)

    # A rule on what to tell names many things that it does not govern.
    own = [name for name in cited if is_about_it(name) and not _TELLING.match(texts[name])]
    # A general rule calls for the act, and the task's own says with what.
    return own if own and cause.kind in ("wrong_value", "wrong_amount", "wrong_date") else [*general, *own]


def _reading(failure: Failure, name: str, text: str | None) -> tuple[bool | None, str]:
    if text is None or failure.handbook is None:
        return None, "this run did not keep its text"
    if text in failure.handbook.policy and any(map(is_opening, failure.calls)):
        return True, "in the policy, which the agent was given"
    glimpsed = None
    for call in failure.calls:
        shown = [value for _, value in scalars(call.result) if isinstance(value, str)] if not call.error else []
        if any(text.strip() in value for value in shown):
            late = failure.cause.call is not None and call.number > failure.cause.call
            return not late, f"read at call {call.number}" + (", after the mistake" if late else "")
        if glimpsed is None and name in shown:
            glimpsed = call.number
    if text in failure.handbook.policy:
        return None, "in the policy, which the agent did not fetch with start_task"
    return False, f"never read, though call {glimpsed} listed it" if glimpsed else "never read"
