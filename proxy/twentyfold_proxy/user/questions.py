"""The form of a question, which decides what kind of answer it takes."""

import re

from twentyfold_proxy.user.hearing.sentences import sentences

_OFFER = re.compile(
    r"(?:^|, (?:and )?)(?:(?:and|also|so),? )?"
    r"(?:(?:would|do) you (?:also )?(?:like|want)|(?:shall|should) I|want me to|are you interested)\b",
    re.IGNORECASE,
)
_CHOICE = re.compile(r"\b(?:which|what|when|where|how)\b|\bor\b(?! (?:would|do|is|not)\b)", re.IGNORECASE)
_WISH = re.compile(r"\b(?:like|want|prefer\w*|rather|suits?|works?|should I|shall I)\b", re.IGNORECASE)
_REFERENCE = re.compile(
    r"\b(?:ids?(?! cards?)|numbers?(?! of)|references?|do you have an?(?! prefer))\b", re.IGNORECASE
)
_BEFORE_OPTIONS = re.compile(r".*:|.*?\b(?:like|want|prefer|rather)\b(?: me to| I| to)?", re.IGNORECASE)


def is_yes_or_no_offer(message: str) -> bool:
    """Whether it offers something that a yes or a no would settle."""
    questions = [one.text for one in sentences(message) if one.is_question]
    return any(_OFFER.search(text) and not _CHOICE.search(text) for text in questions)


def asks_for_a_wish(question: str) -> bool:
    """Whether it asks what the user would like, and not what they know."""
    return _WISH.search(question) is not None


def asks_for_a_reference(question: str) -> bool:
    """Whether it asks for an id, a number or something else that the user would have to hand."""
    return _REFERENCE.search(question) is not None


def options_in(message: str) -> list[str]:
    """The A and B of "Would you like A or B?"."""
    question = next((one.text for one in reversed(sentences(message)) if one.is_question and " or " in one.text), "")
    lead = _BEFORE_OPTIONS.match(question)
    return [one for one in re.split(r",? or |, ", question[lead.end() :].strip(" ?")) if one] if lead else []
