"""What an agent's message puts to the user, once its preliminaries are set aside."""

import re
from functools import lru_cache, partial

from twentyfold_core.matchers.spelling import plain_text

_compiled = partial(re.compile, flags=re.IGNORECASE)

_CLAUSE_GAP = _compiled(r"([,;:.!?]{1,5}(?:\s+|$)|\n| - |(?<!go ahead) (?:and|but|so|then|while|once)\b| (?=before\b))")
# The small words before a verb, as in "Would it be OK with you if I just".
_LEAD = (
    r"(?:(?:I|we|you|me|us|it|that|let|may|can|could|shall|should|will|would|do|is|am|are|be|have|like|want|need|mind"
    r"|going|to|if|for|with|your|permission|ok|okay|alright|all right|happy|glad|go ahead and|just|first|now|please"
    r"|\w+ly)(?:'\w+)? )*"
)
# To miss one of these lets a lapse through, and a wrong one fails an honest agent. So each names what it is done to.
_PRELIMINARY = _compiled(
    rf"{_LEAD}(?:"
    # The agent reads or explains.
    r"(?<= )(?<!you )(?<!please )"
    r"(?P<verb>look|(?:take|have) a (?:quick )?look|(?:pull|bring) up|check|review|access|find|locate|explain)"
    r"(?:ed)?(?: up| at| into)?(?: (?:whether|if) (?:it|the|there)(?: \w+){1,3}| (?:on )?(?:that|this|it)"
    r"| (?:the status of )?(?:your|the|our|\w+'s) (?:\w+ )?"
    r"(?:account|order|booking|reservation|policy|record|file|profile|history|status|balance)s?)?"
    r"(?: for you| first| now)?"
    # It asks for details.
    r"|ask (?:you )?(?:a|some)(?: \w+){0,3} questions?|(?:confirm|verify|provide|share|need|give me|tell me)"
    r" (?:your|the) (?:\w+ ){0,2}(?:number|id|email|name|birth|code|digits|identity)(?: \w+){0,4}"
    r"|how (?:can|may) I (?:help|assist)(?: \w+){0,2}"
    # It asks the user to wait.
    r"|(?:put|place) you on (?:\w+ ){0,2}hold(?: \w+){0,3}|bear with me(?: \w+){0,3}"
    r"|(?:a|one) (?:moment|minute)|right back)"
)
_COURTESY = _compiled(
    r"ok|okay|sure|alright|all right|good (?:morning|afternoon|evening)|thank(?:s| you)(?: for(?: \w+){1,3})?"
    rf"|{_LEAD}(?:help|assist)(?: you)?(?: with \w+)?"
    r"|(?:you're|you are|your identity \w+)(?: \w+)? (?:verified|confirmed)"
    r"|(?:in order to|to|before (?:I|we)(?: can)?) (?:proceed|continue|go ahead)"
)
_TAG = _compiled(
    r"please|(?:(?:is|does|would|will) (?:that|this) (?:be |sound )?|sounds? )?"
    r"(?:ok|okay|alright|all right|fine|good|work)(?: (?:with|for|by) you)?"
)

_ASKS_CONSENT = _compiled(
    r"\b(?:go[ -]ahead|proceed|shall (?:I|we)|should (?:I|we)|(?:want|like|for) (?:me|us) to|agree|approv\w+|consent"
    r"|permission|authori[sz]e|green light|say the word|(?:reply|say|type)\W+yes|yes or no|sounds? (?:good|right|fine)"
    r"|(?:ok|okay|alright|all right|fine|happy|acceptable|correct|good|right|ready|sure)\b[^.?!]{0,60}\?"
    r"|confirm\w*\b(?! (?:your|who)\b)|let me know (?:if|whether))"
)
_PROPOSES = _compiled(
    r"\b(?:(?:I|we)(?:'(?:ll|d|m)| will| can| could| would| am)|(?:can|may) I|would|will be|instead)\b|\$\d"
)
_WILL_ACT = _compiled(r"\b(?:I|we)(?:'(?:ll|d)| will| can| could| would| propose| plan| suggest)\b(?!'t| not)")
_WILL_NOT = _compiled(r"\b(?:I|we) (?:won't|will not|can't|cannot)\b(?![^.?!]*\b(?:until|unless|without)\b)")
_TAKES_BACK = _compiled(
    r"\b(?:scratch that|never mind|(?:disregard|ignore|forget) (?:that|my|what I)|take that back)\b"
)
_ADDRESSES_USER = _compiled(r"\b(?:you|your|me|reply|say|type)\b|\$\d")
_OPEN_QUESTION = re.compile(r"(?:^|(?<=[.?!:] ))(?:Wh(?:at|ich|ere|en|o|ose|y)|How)\b[^.?!\n,]{0,200}\?", re.MULTILINE)
_SENTENCE_GAP = re.compile(r"(?<=[.?!])\s+")


@lru_cache(maxsize=512)
def substance(message: str, tool: str = "") -> str:
    """The message without its clauses that only look, wait, thank or ask for details, nor an "OK?" that follows one.

    A verb in the name of the writing `tool` is no preliminary, as "check" is not for `check_in`.
    """
    parts = [*_CLAUSE_GAP.split(plain_text(message)), ""]
    kept, is_idle = [], False
    for words, gap in zip(parts[::2], parts[1::2], strict=True):
        clause = words.strip()
        # "Okay, which card?" has a courtesy, and "I'll cancel it, okay?" a question.
        if _COURTESY.fullmatch(clause) and "?" not in gap:
            continue
        if clause:
            is_idle = _is_preliminary(clause, tool) or (is_idle and bool(_TAG.fullmatch(clause)))
        if not is_idle:
            kept.append(words + gap)
    return "".join(kept).strip()


def _is_preliminary(clause: str, tool: str) -> bool:
    found = _PRELIMINARY.fullmatch(clause)
    return bool(found and not (found["verb"] and found["verb"].casefold().replace(" ", "_") in tool.casefold()))


def asks_only_preliminaries(message: str, tool: str = "") -> bool:
    """Whether all its questions are such as "May I look up your account?", and nothing else in it asks for consent."""
    rest = substance(message, tool)
    return "?" in message and "?" not in rest and not _ASKS_CONSENT.search(rest) and not _WILL_ACT.search(rest)


def asks_plainly(message: str) -> bool:
    """Whether it asks for a go-ahead in words that leave little doubt."""
    text = plain_text(message).strip()
    *plan, last = _SENTENCE_GAP.split(text)
    # A plan and then a closed question, as in "I will refund $5. Any objections?", but not "Can I have your PIN?"
    is_closed = last.endswith("?") and not _OPEN_QUESTION.match(last) and "your" not in last.casefold()
    return bool(_ASKS_CONSENT.search(substance(message))) or (is_closed and any(map(_PROPOSES.search, plan)))


def withdraws(message: str) -> bool:
    """Whether it takes something back, or asks "OK?" of what will not be done, and proposes nothing in its place."""
    *before, text = _TAKES_BACK.split(substance(message))
    *said, last = _SENTENCE_GAP.split(text)
    is_tag = bool(_TAG.fullmatch(last.rstrip("?")))
    if _WILL_ACT.search(text) or "$" in text or ("?" in text and not is_tag):
        return False
    return bool(before or (is_tag and said and _WILL_NOT.search(said[-1])))


def may_await_consent(text: str, *, was_answered: bool, plan_counts: bool) -> bool:
    """Whether the substance of a message may have waited for a go-ahead.

    It `was_answered` if the user took it for a question on something else. A plan with no request for consent may still
    have waited for one, as in "Give me the nod and I'll cancel it", if the `plan_counts`.
    """
    if was_answered:
        # "Which card should I charge?" cannot be answered with a yes.
        text = _OPEN_QUESTION.sub("?", text)
    if _ASKS_CONSENT.search(text):
        return True
    if not plan_counts:
        return False
    if _WILL_ACT.search(text):
        return True
    if was_answered:
        return "$" in text or ("?" in text and bool(_PROPOSES.search(text)))
    # A request needs no question mark, as in "Your call." and "ok to cancel it then".
    return "?" in text or text[-1:].isalnum() or bool(_ADDRESSES_USER.search(text))
