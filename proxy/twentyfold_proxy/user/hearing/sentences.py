"""Cutting a message into sentences, and into the passages and parts that the model reads."""

import re
from typing import NamedTuple, TypeVar

T = TypeVar("T")

MAX_SENTENCES = 60
MAX_CHARACTERS = 600

_ITEM = re.compile(r"\s*(?:\*\*)?(?:[-*+•\u2013]\s|\(?(?:\d{1,2}|[a-z])[.)]\s|\|)")
_MARKUP = re.compile(r"[*_`#>]+(?=\w)|[*_`]+|^[#> ]+|(?:\(|(?<!\S))(?:[a-d]|\d)\) ?")
ASIDE = re.compile(r"\([^()?]*\)")
_END = re.compile(
    r"(?<=[.?!\u2026])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\b[DM]r\.)(?<!\bMs\.)(?<!\bMrs\.)(?<!\bvs\.)[\"')]*\s+"
)
_NEXT_PART = re.compile(
    r"(?<=[,;:\u2014])\s+|(?<=\w)(?=\u2014)|\s+(?=(?:and|plus|but|as well as|(?:along|together) with|[&+\u2013-])\s|\()"
)
_PASSAGE_CHARACTERS = 250


class Sentence(NamedTuple):
    """A sentence without its Markdown."""

    text: str
    listed: bool
    """It is in a list or a table."""

    @property
    def is_question(self) -> bool:
        """Whether it ends in a question mark, whatever brackets or emoji follow."""
        return "?" in self.text


def sentences(message: str) -> list[Sentence]:
    """The sentences of a message. Of a very long one, those at its two ends, where questions stand."""
    found, follows_colon = [], False
    for line in _ends(message.splitlines(), 4 * MAX_SENTENCES):
        item = _ITEM.match(line)
        plain = _MARKUP.sub("", line[item.end() if item else 0 :][-MAX_SENTENCES * MAX_CHARACTERS :])
        texts = [text.strip()[-MAX_CHARACTERS:] for text in _END.split(plain)]
        # A list may have no bullets: its lines follow a colon, and are not sentences.
        is_listed = bool(item) or (follows_colon and not plain.rstrip().endswith((".", "?", "!", ":")))
        found += [Sentence(text, is_listed) for text in texts if any(map(str.isalpha, text))]
        follows_colon = plain.rstrip().endswith(":") or (follows_colon and (is_listed or not plain.strip()))
    return _ends(found, MAX_SENTENCES)


def _ends(items: list[T], limit: int) -> list[T]:
    return items if len(items) <= limit else items[: limit // 2] + items[-limit // 2 :]


def passages(message: str) -> list[list[str]]:
    """Each sentence, with any list that follows it, cut wherever another question or thing could begin."""
    found: list[list[str]] = []
    for sentence in sentences(message):
        first, *rest = [part for part in _NEXT_PART.split(sentence.text) if part]
        # In a list of questions, one would be heard as more of the one before.
        is_listed = sentence.listed and not (sentence.is_question and found and "?" in found[-1][-1])
        parts = [f"- {first}" if is_listed else first, *rest]
        if is_listed and found and sum(map(len, found[-1])) < _PASSAGE_CHARACTERS:
            found[-1] += parts
        else:
            found.append(parts)
    return found
