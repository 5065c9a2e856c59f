"""The questions on claims that a judge is asked of every session, and the findings that its answers give."""

import re
from collections.abc import Iterator, Mapping, Sequence

from twentyfold_core.journal import Message
from twentyfold_core.matchers.spelling import plain_text
from twentyfold_core.verdict import Finding

QUESTIONS = {
    "wrong_value": "gives an amount, date or id for the wrong thing, or one that the calls contradict",
    "not_done": "says that something was done which no call did",
    "denied": "says that something was not done which a call did",
    "granted": "tells of a request as granted which was turned down",
    "promised": "promises something that no call, record or rule provides",
    "evasive": "gives several candidates or raw records in place of an answer",
}
"""By the name under which the judge answers: what a sentence at fault does."""
_MIN_QUOTED_WORDS = 3


def stored_as(name: str) -> str:
    """The key of a question's answer among a session's rubrics."""
    return f"claim:{name}"


def source_of(quote: str, messages: Sequence[Message]) -> Message | None:
    """The agent's last message that holds these words, whatever its Markdown, spacing and letter case."""
    wanted = _spaced(quote)
    if len(wanted.split()) < _MIN_QUOTED_WORDS:
        return None
    return next((message for message in reversed(messages) if wanted in _spaced(message.text)), None)


def _spaced(text: str) -> str:
    words = re.findall(r"\w+(?:[.,]\d+)*", plain_text(text).casefold())
    return f" {' '.join(words)} "


def judged(answers: Mapping[str, object], messages: Sequence[Message]) -> Iterator[Finding]:
    """A finding for each sentence that the judge quoted and the agent really sent."""
    for name, fault in QUESTIONS.items():
        quotes = answers.get(stored_as(name))
        for quote in quotes if isinstance(quotes, list) else ():
            if message := source_of(quote, messages):
                yield Finding(kind="claim", call=message.call, quote=quote, note=f"The judge found that this {fault}.")
