"""Classes of English words, and the stems of the rest. A domain's own words are in its `Deed`s."""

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


def form_of(word: str) -> str:
    """The ending that shows a verb's tense: "-ed" for any past form, "-ing", or none."""
    if word in _IRREGULAR_PAST or (word.endswith("ed") and not word.endswith("eed")):
        return "-ed"
    return "-ing" if word.endswith("ing") else ""


def _stems(text: str) -> frozenset[str]:
    return frozenset(map(stem, text.split()))


_CLASSES = {
    "I": "i we",
    "YOU": "you",
    "THEY": "he she they someone who",
    "IT": "it that this these those them him which there",
    "A": "a an another some",
    "THE": "the your his her their its our my each both",
    "ALL": "everything all every",
    "IS": "am is are",
    "WAS": "was were",
    "HAVE": "have has",
    "DID": "do does did",
    "WILL": "will shall",
    "CAN": "can could",
    "ABLE": "able managed",
    "NOT": "not never",
    "NO": "no nothing none neither nor without nobody zero",
    "FAILED": "unable failed fail fails declined denied rejected refused unsuccessful bounced impossible blocked",
    "IF": "if unless once when whenever whether provided assuming otherwise depending depends upon suppose until "
    "pending subject whichever",
    "WOULD": "would may might must should need needs needed want wants wanted like prefer hope hoped hoping wish try "
    "tried trying attempted expect expected normally usually typically ordinarily eligible entitled option nearly "
    "almost please",
    "MAYBE": "maybe perhaps possibly possible probably likely either somewhere",
    "SAID": "said say says told mentioned thought think believe remember according wrote promised quoted heard shows "
    "showed reads states stated suggested assumed asked see saw found",
    "BEFORE": "already earlier previous previously prior original originally ago yesterday formerly former old "
    "initially existing",
    "SLIP": "correction meant mean misspoke scratch strike oops whoops mistyped typo misread misquoted misstated "
    "miscalculated disregard ignore mistake wrong incorrect rather actually really wait sorry apologies correct",
    "ALSO": "also just now successfully then today too additionally separately ahead fully immediately duly hereby",
    "TO": "to",
    "FOR": "for on in at of from with by as into onto under over about against per via through within before after "
    "across between toward towards than since less minus",
    "AND": "and",
    "OR": "or",
    "BUT": "but so because although though while whereas however",
}
CLASS_OF = {word: name for name, words in _CLASSES.items() for word in words.split()} | {
    word: word for word in ("be", "been", "being", "had", "back", "any", "anything", "yet", "still", "instead")
}
"""The model sees a word's class as well as the word, so what it learns of one member holds for the others."""

ACTS = {
    "makes": _stems(
        "issue open file create book add apply give send email mail arrange order schedule raise submit log set grant "
        "put process place request post make start initiate reserve assign provide take authorise authorize credit "
        "enable activate ship dispatch buy purchase lodge launch generate award approve record load deposit throw "
        "enrol register allocate organise organize complete bind"
    ),
    "sends": _stems("send email mail forward resend issue text post"),
    "changes": _stems(
        "change move update switch extend reschedule correct amend adjust shorten raise lower increase reduce swap "
        "upgrade rebook modify push reset renew convert"
    ),
    "ends": _stems(
        "cancel void remove revoke release end withdraw stop terminate delete drop disable waive reverse close lift "
        "suspend deactivate"
    ),
}
"""Verbs that take their meaning from their object, by the field of a `Deed` that lists such objects."""

_LIMITS = _stems(
    # Denial, regret, contrast and cause.
    "not never no nothing none neither nor without nobody zero unable fail decline deny reject refuse unsuccessful "
    "sorry unfortunately sadly alas afraid regret regrettably regretfully apology apologise apologize wish turn "
    "but however although though while whereas except despite instead rather alternative choice backup "
    "closest nearest because since owing therefore hence reason why "
    # What holds a request back.
    "refusal ineligible unavailable impossible invalid insufficient unverified unauthorised unauthorized mismatch "
    "only non nonrefundable final limit cap ceiling maximum max minimum exceed outside beyond above below short "
    "less need must require requirement missing lack conflict clash overlap collide bar ban forbid "
    "prohibit prevent preclude restrict restriction exclude rule allow permit freeze frozen blackout sold stock "
    "unsupported discontinued confidential private withdrawn withheld forfeit most "
    # What stays as it was, or has to wait.
    "already still stand remain kept retain unchanged untouched lapse late early soon earliest wait pending yet"
)
_LIMITING_FORMS = frozenset(("stays", "stayed", "expired", "blocked", "applies", "keeps", "ran", "passed"))
GENERAL = _stems("change do make process action take account request")
"""A denial with no other words than these is of all the work."""
FINISHED = frozenset(
    (
        "done",
        "set",
        "sorted",
        "complete",
        "completed",
        "confirmed",
        "resolved",
        "care",
        "through",
        "approved",
        "granted",
    )
)
SETBACKS = _stems("error fail glitch outage timeout retry trouble")
PASSING = _stems("pass hand refer forward escalate flag transfer route")
"""With a team's name, these claim a handoff."""
HANDING_ON = PASSING | _stems(
    "share notify alert inform contact loop team specialist "
    "colleague department handoff referral escalation someone they touch investigate"
)
"""Any of these may tell a user of a handoff."""
COMPOUNDS = frozenset(f"credit {word}" for word in ("card", "cards", "union", "score", "limit", "check", "approval"))
"""These are no credit."""
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
NEGATING = frozenset(("NOT", "NO", "FAILED"))
WITHDRAWING = frozenset(("scratch", "strike", "disregard", "misspoke", "correction", "mean", "meant"))
RETRACTING = frozenset(("make", "no", "should", "hold", "hang", "second", "again", "rechecking", "bad", "error"))
"""Like the words of a slip, one of these may take a value back: "make that", "on second look"."""
VAGUE = _stems("go unfortunately afraid up out new get card account anyone")
"""These narrow no denial."""
QUALIFYING = frozenset(
    ("else", "other", "again", "further", "more", "twice", "free", "full", "rest", "extra", *WEEKDAYS)
)
"""These do."""
EXCEPTING = frozenset(
    ("otherwise", "apart", "aside", "besides", "beyond", "except", "other", "rest", "until", "before")
)
"""Anywhere in its sentence, one of these keeps "nothing" from being said of all the work."""
MISTAKENLY = frozenset(("wrongly", "mistakenly", "incorrectly", "erroneously", "accidentally", "error", "mistake"))
"""A deed with one of these in its clause may be somebody's earlier mistake."""
RESERVING = frozenset(
    ("but", "however", "although", "though", "except", "apart", "aside", "only", "instead", "unfortunately", "unable")
)
"""A message with one of these holds something back."""
BANKING = _stems("refund card statement bank")
UNITS = _stems("minute hour day night week month year")
MEASURES = _stems("hour point mile percent %")
CONTACTING = _stems("call phone ring contact email touch reach review reply respond")
PERIODS = _stems(
    "window period deadline cutoff warranty guarantee term day week month year expire lapse run ran due pass close "
    "start begin began end anniversary cover coverage until through from by"
)
"""A date that goes with one of these may have been counted from another."""


def is_a_limit(word: str) -> bool:
    """Whether the word is often one that tells a user what they do not get."""
    return stem(word) in _LIMITS or word in _LIMITING_FORMS
