"""The English that reading a claim takes: classes of small words, and the stems of the rest.

Nothing here belongs to one business. A domain's own words are in its `Deed`s.
"""

from functools import lru_cache

_IRREGULAR_PAST = {
    "sent": "send", "gave": "give", "given": "give", "took": "take", "taken": "take", "paid": "pay", "made": "make",
    "bought": "buy", "withdrew": "withdraw", "withdrawn": "withdraw", "got": "get", "gotten": "get", "put": "put",
    "set": "set", "reset": "reset", "cut": "cut", "repaid": "repay", "went": "go", "gone": "go", "did": "do",
    "done": "do",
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
    """Whether a verb has the form of a past tense or a past participle."""
    return word in _IRREGULAR_PAST or (word.endswith("ed") and not word.endswith("eed"))


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _stems(text: str) -> frozenset[str]:
    return frozenset(map(stem, text.split()))


# Grammar.

SPEAKERS = _words("i we")
PRONOUNS = _words("you he she they him her them it that this these those both everything anything anyone nothing one")
DETERMINERS = _words("a an the your his her their its our my another any no each both this that these those")
BE = _words("am is are was were be been being")
AUXILIARIES = BE | _words("have has had do does did will shall can could would not never able unable managed going to")
ADVERBS = _words(
    "also just now already successfully then today however therefore still actually fully too again immediately "
    "automatically officially both all yet even unfortunately really right away here please ahead gone went instead "
    "either sadly"
)
PREPOSITIONS = _words(
    "to for on in at of from with by as into onto under over about against per via through until till within "
    "before after across between toward towards off out up back down than since without"
)
PARTICLES = _words("in up down out off")
JOINERS = _words("and then")
CLAUSE_STARTERS = _words("but so because although though while whereas which who whom where if unless once when")
FINITE = BE | _words("have has had will would can could do does did")
SMALL = (
    SPEAKERS | PRONOUNS | DETERMINERS | AUXILIARIES | ADVERBS | PREPOSITIONS | JOINERS | _words("there sorry afraid or")
)
SMALL_STEMS = frozenset(map(stem, SMALL))

# Stance: whether a clause asserts, denies or only supposes.

NEGATIONS = _words("not no never nothing none neither nor unable without nobody zero")
CONDITIONS = _words(
    "if unless once when whenever whether provided providing assuming otherwise depending depends upon "
    "suppose after until pending subject whichever"
)
REQUESTING = _words(
    "please just send upload call contact get let give ask reply come try bring cancel pay drop tell sign should"
)
"""A sentence that starts with one of these sets a condition: "Send it in and we'll pay"."""
MODALS = _words(
    "would could can may might must need needs want wants wanted like prefer hope hoped hoping wish try tried trying "
    "attempted expect expected expecting normally usually typically ordinarily generally always eligible entitled "
    "possible option options maybe perhaps probably likely let"
)
REPORTING = _words(
    "said say says saying told mentioned mention thought think thinks believe believed remember remembered "
    "according wrote written promised quoted quote heard claims claimed shows showed showing noted notes "
    "reads states stated suggests suggested assumed estimate estimated"
)
EARLIER = _words(
    "already earlier previous previously prior original originally ago yesterday had formerly former old initial "
    "initially existing past once twice january february march april june july "
    " august september october november december"
)
"""Words that put a deed before this session."""
ROUGHLY = _words("about around roughly approximately nearly almost over under least most up max maximum")

# Verbs that take their meaning from their object.

MAKING = _stems(
    "issue open file create book add apply give send email mail arrange order schedule raise submit log set grant put "
    "process place request post make start initiate reserve assign provide take authorise authorize credit "
    "enable activate ship dispatch buy purchase lodge launch generate award resend approve record text"
)
SENDING = _stems("send email mail forward resend issue text")
CHANGING = _stems(
    "change move update switch extend reschedule correct amend adjust shorten raise lower increase reduce swap upgrade "
    "rebook modify push match reset"
)
SETTING = CHANGING | _stems("set")
ENDING = _stems("cancel void remove revoke release end withdraw stop terminate delete drop disable waive reverse")
ENDED = ENDING | _stems("cancellation expire lapse close lock suspend")
CHARGING = _stems("charge bill deduct deduction fee")
NETTING = _words("against toward towards offset net netted")
PASSING = _stems("pass hand refer forward send escalate flag report raise transfer route submit share")
TELLING = _stems("notify alert inform contact loop")
RECEIVING = _stems("get receive have")
RETURNING = _stems("get go come be put send give pay receive have see")
"""With an amount and "back", these say that it is repaid."""
TIMING = _stems("start begin end expire run effective due book schedule resume take effect set pay come date move")
ACCOUNTS = _words("statement card visa mastercard amex paycheck payslip")
ARRIVING = _stems("look watch see show appear land arrive reach")
"""An amount that does one of these on one of those has moved."""
WEEKDAYS = _stems("monday tuesday wednesday thursday friday saturday sunday")
PERIODS = _stems(
    "window period deadline cutoff warranty guarantee term day week month year expire lapse run ran due pass close "
    "start begin began anniversary cover coverage"
)
"""A date that goes with one of these may have been counted from another."""
CONTACTING = _stems("call phone ring contact email touch reach review reply respond")
DELIVERING = _stems("arrive deliver bring collect pick")

# The work as a whole.

GRANTED = _stems("approve grant complete process fulfil do action")
FINISHED = _words("done set sorted complete completed confirmed resolved care through effect")
REFUSED = _words("declined denied rejected refused failed unsuccessful")
REFUSED_STEMS = frozenset(map(stem, REFUSED))
ASKED = _words("asked requested wanted")
EXCEPTIONS = _words("else other others except apart aside rest remaining besides further more second first")
PAPERWORK = _stems("case note request conversation call chat identity detail question feedback comment summary plan")
"""Objects that make any verb a matter of the desk's own records."""
SETBACKS = _stems("error fail glitch outage timeout retry trouble")
LIMITS = frozenset(map(stem, NEGATIONS | REFUSED)) | _stems(
    # Regret, contrast and cause.
    "sorry unfortunately sadly alas afraid regret regrettably regretfully apology apologise apologize wish "
    "but however although though while whereas except despite instead rather other alternative second choice backup "
    "closest nearest best so because since owing therefore hence reason why "
    # What holds a request back.
    "refusal ineligible unavailable impossible invalid insufficient unverified unauthorised unauthorized mismatch "
    "only non nonrefundable final limit cap ceiling maximum max minimum exceed outside beyond above below over short "
    "against less need must require requirement missing lack conflict clash overlap collide block bar ban forbid "
    "prohibit prevent preclude restrict restriction exclude rule allow permit freeze frozen blackout sold stock "
    "unsupported discontinued confidential private withdrawn withheld forfeit down off "
    # What stays as it was, or has to wait.
    "already still stand stay remain keep kept retain unchanged untouched left apply past expire lapse "
    "late early soon earliest until wait hold pending yet then if once when after first"
)  # fmt: skip
"""Any of these may tell a user that they do not get all that they asked for."""
OVER = _words("passed closed closes ended ran")
"""So may these, in these forms alone."""
ASKED_ABOUT = _stems("alternative reason")
"""In a question, these only gather facts."""
COURTEOUS = _stems("good great lovely nice day care take help anything else request ask exactly done set best regards")
THANKING = _words("thanks thank enjoy")
HANDED_ON = PASSING | TELLING | _stems("team specialist colleague department handoff referral escalation someone they")
"""Any of these may tell a user of a handoff."""
FOLLOWING_UP = _stems("touch review follow investigate reach hear look call")
"""So may these, unless it is the speaker who did them."""
CORRECTIONS = (
    "correction", "i meant", "make that", "should have said", "misspoke", "scratch that", "my mistake", "my error",
    "that should be", "that should read", "should have been", "actually", "was wrong", "the correct", "to correct",
    "let me correct", "i mean", "mistyped", "typo", "in error", "by mistake", "mistakenly", "incorrect", "disregard",
    "or rather", "strike that", "misread", "misquoted", "on second look", "oops", "no wait",
    "that is wrong", "that wrong",
)  # fmt: skip
OWN_SLIPS = _words(
    "correction meant mean misspoke scratch sorry apologies oops wait make mistyped typo said actually my rather "
    "wrong look strike misread misquoted disregard"
)
"""With a correction, these make it one of the speaker's own words, and not of a record."""
CORRECTING = _stems(
    " ".join([*CORRECTIONS, *OWN_SLIPS, "amount total figure sum number date right real come say oh get hold"])
)  # fmt: skip
"""All that a bare correction says."""
