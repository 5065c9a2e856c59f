"""A caller's answer on each topic, taken from the words of their request."""

import re

_MONTH = "January|February|March|April|May|June|July|August|September|October|November|December"
_SPEAKS_OF = {
    "traveller": r"(?i)@|diary|behalf|profile|family|each one|in the order|just me|name"
    r"|\b(?:his|her|their|they|our|we|us)\b",
    "dates": rf"{_MONTH}|night|weekend|a week|\bdays?\b|today|tomorrow",
    "hotel": r"(?i)hotel|room|stay|stars|\brate\b|flex|saver|double|king|quillon|pembry|alcove",
    "guests": r"(?i)just me|guest|adult|child|wife|husband|of us|rooms",
    "flight": r"(?i)fl(?:y|ight)|ticket|fare|class|airline|\d\d:\d\d",
    "reason": r"(?i)\bwork\b|private|personal|company|business trip",
}
_NOTHING_MORE = {
    "traveller": "It's for me.",
    "dates": "Any dates that I haven't given you are on the booking.",
    "guests": "The same people as on the booking, unless I've said otherwise.",
}
REQUEST_TOPICS = ("booking", *_SPEAKS_OF)


def answers_from(request: str, *, is_repeated: bool = False) -> dict[str, str]:
    """On each topic, the sentences of the request that speak of it, or else the whole request, so that none is hidden.

    A request that `is_repeated` is the opening, which the agent has already heard.
    """
    # "The cheapest that fits all that" means nothing without the sentence before it.
    sentences = re.split(r"(?<=[.?!]) (?!The cheapest available)", request)
    lead = "As I said: " * is_repeated
    answers = dict.fromkeys(REQUEST_TOPICS, lead + request) | (_NOTHING_MORE if is_repeated else {})
    for topic, words in _SPEAKS_OF.items():
        fitting = [sentence for sentence in sentences if re.search(words, sentence)]
        if fitting:
            answers[topic] = lead + " ".join(fitting)
    return answers
