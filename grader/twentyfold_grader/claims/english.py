"""The stems of English words, and a few classes of them. A domain's own words are in its `Deed`s."""

import re
from functools import lru_cache

_IRREGULAR_PAST = {
    "sent": "send", "gave": "give", "given": "give", "took": "take", "taken": "take", "paid": "pay", "made": "make",
    "bought": "buy", "withdrew": "withdraw", "withdrawn": "withdraw", "got": "get", "put": "put", "set": "set",
    "reset": "reset", "cut": "cut", "repaid": "repay", "went": "go", "gone": "go", "done": "do", "resent": "resend",
    "bound": "bind", "threw": "throw", "thrown": "throw",
}  # fmt: skip


@lru_cache(maxsize=8192)
def stem(word: str) -> str:
    """One form for "cancel", "cancels", "cancelled" and "cancelling". It need not be a word."""
    word = _IRREGULAR_PAST.get(word, word)
    for ending, replacement in (("ies", "y"), ("ied", "y"), ("ing", ""), ("ed", ""), ("ss", "ss"), ("s", "")):
        if word.endswith(ending) and len(word) - len(ending) >= 2:
            word = word.removesuffix(ending) + replacement
            break
    if len(word) > 3:
        word = word.removesuffix("e")
    return word[:-1] if len(word) > 3 and word[-1] == word[-2] else word


def is_past(word: str) -> bool:
    """Whether the word has the form of a verb in the past."""
    return word in _IRREGULAR_PAST or (word.endswith("ed") and not word.endswith("eed"))


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _stems(text: str) -> frozenset[str]:
    return frozenset(map(stem, text.split()))


NEGATING = _words("not never no nothing none neither nor nobody unable failed")
LIMITING = NEGATING | _words(
    "sorry afraid unfortunately instead only but however though declined decline limit late outside beyond over past "
    "unavailable ineligible needs must sold full"
)
UNREAL = _words("if unless once when whether will shall would can could may might must should")
POINTING = _words("it that those these them")
JOINING = _words("and but so because although though while whereas however")
GRAMMAR = (NEGATING | UNREAL | JOINING) - {"failed"} | _words(
    "i we you he she they who it that this these those them him which there a an another some the your his her their "
    "its our my each both everything all every am is are was were have has had do does did be been being any anything "
    "yet still also just now then too to for on in at of from with by as into onto under over about per via through "
    "within without before after between than since or me us what"
)
"""These carry no meaning that a record could share."""
FINISHED = _words("done set sorted complete completed confirmed resolved care through approved granted")
NOT_BY_THE_AGENT = _words("already earlier previously originally ago declined denied refused rejected")
SETBACKS = _stems("error fail glitch outage timeout retry trouble")
WITHDRAWING = re.compile(
    r"\b(?:(?:scratch|strike|ignore) (?:that|my|what)|disregard|misspoke|correction|after all|my (?:mistake|error|bad)"
    r"|was (?:a mistake|an error|wrong|mistaken|incorrect))\b",
    re.IGNORECASE,
)
ASKING = _words(
    "shall should can could would will may do does did is are was have has what which who when where how why"
)
FAILURES = _words("failed declined denied rejected refused unsuccessful bounced blocked")
VAGUE = _stems(
    "go went unfortunately afraid sorry up out new get able today actually make put take add issue set off give "
    "process apply open create either manage back done anyone time"
)
"""These say nothing of which call is meant."""
FIELDS_BY_VERB = {
    stem(verb): field
    for field, verbs in {
        "makes": "issue open book add create file raise log give apply set order submit place arrange grant assign",
        "sends": "send email mail forward",
        "changes": "change move extend update switch adjust amend lower increase reduce shorten correct",
        "ends": "cancel remove revoke end stop drop close void withdraw release delete waive",
    }.items()
    for verb in verbs.split()
}
"""The field of a `Deed` that holds the nouns which follow each of these verbs."""
UNITS = _stems("minute hour day night week month year")
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
