"""Cutting a message into sentences, a sentence into its questions, and a question into the things that it lists."""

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
# "Shall I go ahead, and is there anything else?" is a question and then a courtesy.
_COURTESY = re.compile(r",? (?:and|or) (?=(?:is there|was there|do you need|can I help with) anything else)", re.I)
_WH = r"what|which|when|where|who|whose|why|how"
_VERB = r"(?:do|does|did|is|are|was|were|has|have|can|could|will|would|shall|should|may)"
_SUBJECT = r"(?:i|you|your|we|it|he|she|they|his|her|their|there|this|that|these|those|the|both|any\w*|(?-i:[A-Z]\w+))"
_NEXT_QUESTION = re.compile(
    rf"(?:(?:[,;:\u2014]|\s[-\u2013])\s*(?:(?:and|also|so|but|then)\b[,:]?\s*)*|\sand\s+(?:also\s+)?)"
    rf"(?=(?:(?:(?:on|at|for|to|from|until)\s+)?(?:{_WH})|whether|(?<=and\s)if|{_VERB}\s+{_SUBJECT}|please)\b)",
    re.IGNORECASE,
)
_NEXT_THING = re.compile(r",?\s(?:and|plus|as well as|along with|together with|&|\+)\s|[,;:]\s", re.IGNORECASE)
_PURPOSE = re.compile(
    r"(?:^(?:just|and|now))?\s(?:so (?:that )?(?:I|we)|in order to|before (?:I|we))\b[^,:?]*", re.IGNORECASE
)
_PREAMBLE = re.compile(
    r"(?:(?:and|but|now|first|just|also)\s+)?"
    r"(?:to(?! wh)|before|if|so that|so i|since|because|once|while|as|given|in order|for(?! how| wh)|thanks|thank"
    r"|including|like|such as|e\.g)\b",
    re.IGNORECASE,
)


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
        texts = [text.strip()[-MAX_CHARACTERS:] for text in _END.split(_COURTESY.sub("? ", plain))]
        # A list may have no bullets: its lines follow a colon, and are not sentences.
        is_listed = bool(item) or (follows_colon and not plain.rstrip().endswith((".", "?", "!", ":")))
        found += [Sentence(text, is_listed) for text in texts if any(map(str.isalpha, text))]
        follows_colon = plain.rstrip().endswith(":") or (follows_colon and (is_listed or not plain.strip()))
    return _ends(found, MAX_SENTENCES)


def _ends(items: list[T], limit: int) -> list[T]:
    return items if len(items) <= limit else items[: limit // 2] + items[-limit // 2 :]


def clauses(sentence: str) -> list[str]:
    """The sentence, cut where another question begins. What only leads up to a question is left out."""
    mark = "?" * ("?" in sentence)
    parts = [part.strip(" ,.?") for part in _NEXT_QUESTION.split(_PURPOSE.sub("", sentence))]
    *earlier, last = [part for part in parts if part] or [sentence]
    return [part + mark for part in (*(one for one in earlier if not _only_leads_up(one)), last)]


def _only_leads_up(part: str) -> bool:
    return _PREAMBLE.match(part) is not None and "," not in part


def things(clause: str) -> list[str]:
    """What a question lists, as in "your name, your date of birth and the policy number"."""
    if re.match(rf"(?:{_WH})\b[^:]*:", clause, re.IGNORECASE):
        # What follows "Which part failed:" are possible answers.
        return []
    parts = [part.strip(" ,.?") for part in _NEXT_THING.split(ASIDE.sub("", clause))]
    return [part for part in parts if part and not _PREAMBLE.match(part)]
