"""Stored text that the agent worded, and what another correct agent's wording must have in common with it."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from twentyfold_core.journal import is_talk, transcript
from twentyfold_core.rules import Column
from twentyfold_core.session import Call
from twentyfold_core.task import Task
from twentyfold_runner.certify.leaves import is_day, leaves, name_of, says
from twentyfold_runner.certify.schemas import choices_at
from twentyfold_servers.backend import Backend

IS_SET = {"$is_set": True}
_PROSE_NAME = re.compile(
    r"summar|note|reason|descri|comment|message|memo|remark|detail|explan|justif|subject|body|text|content", re.I
)
_TITLE_NAME = re.compile(r"title|headline|(?:issue|problem|complaint|feedback|question)s?$", re.IGNORECASE)
"""Such a field holds the agent's words, or else the name of something, such as a book or a job."""
_PHONE_NAME = re.compile(r"phone|mobile|fax", re.IGNORECASE)
_PHONE = re.compile(r"[+(]?\d[\d ().-]{5,}\d")
_QUOTED = re.compile(r"""["`\u201c]([^"`\u201d\n]+)["`\u201d]|(?<!\w)['\u2018]([^\n]+?)['\u2019](?!\w)""")
_EXAMPLES = re.compile(r"(?:\be\.g\.|\bsuch as|\bfor (?:example|instance))[^.\n]*", re.IGNORECASE)
_LIST = re.compile(r"\b(?:one of|either)\b:?([^.\n]*)", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d_]{2,}")
_PROSE_WORDS = 4
_FIELD_WORDS = 6


class FreeText:
    """Tells the agent's own words from those that it was given."""

    def __init__(self, task: Task, calls: Sequence[Call], domain: Backend | None) -> None:
        work = [call for call in calls if not is_talk(call)]
        tools = domain.tools if domain else {}
        self._sent = [
            (name_of(path), value)
            for call in work
            for path, value in leaves(call.arguments)
            if call.changes and isinstance(value, str) and value.strip()
            if call.tool not in tools or not choices_at(tools[call.tool].schema, path)
        ]
        self._read = {leaf for call in work if not call.changes for _, leaf in leaves(call.result)}
        fields = (str(leaf).replace(",", " ").split() for leaf in self._read)
        self._field_words = {word for words in fields if len(words) <= _FIELD_WORDS for word in words}
        self._users = "\n".join(said.text for said in transcript(calls, task) if said.speaker == "user")
        described = [(tools[call.tool].description, tools[call.tool].schema) for call in work if call.tool in tools]
        self._rules = f"{domain.policy if domain else ''} {json.dumps(described)}"
        rules = [domain.policy if domain else "", *(str(leaf) for _, leaf in leaves([list(one) for one in described]))]
        self._dictated = {_bare(phrase) for text in (self._users, *rules) for phrase in _set_phrases(text)}

    def matcher_for(self, text: str, name: str, column: Column) -> dict[str, Any] | None:
        """What to expect of a stored text whose field has this name. None if only that text will do."""
        # An argument may hold the text, as SQL does, and the text may hold an argument.
        quoted = "'" + text.replace("'", "''") + "'"
        sources = [
            argument
            for argument, sent in self._sent
            if text.strip() == sent.strip() or quoted in sent or (" " in sent and sent in text)
        ]
        if not sources or column.choices or column.references or is_day(text):
            return None
        is_prose = any(map(_PROSE_NAME.search, [name, *sources]))
        if _PHONE_NAME.search(name) and (spellings := self._spellings_of_phone(text)):
            return {"$one_of": spellings}
        if " " not in text.strip():
            is_code = says(self._rules, text) or text in self._read or not text.isalpha()
            return IS_SET if is_prose and not is_code else None
        if is_prose:
            return {"$contains": [{"text": text}]} if _bare(text) in self._dictated else IS_SET
        if text in self._read:
            return None
        is_name = _bare(text) in self._dictated or (text.istitle() and says(f"{self._users}\n{self._rules}", text))
        if _TITLE_NAME.search(name) and not is_name:
            return IS_SET
        if any(says(str(source), text) for source in (self._users, self._rules, *self._read)):
            return None if column.compare == "text" else {"$contains": [{"text": text}]}
        words = text.replace(",", " ").split()
        given = [word for word in words if says(self._users, word)]
        if len(given) * 2 > len(words):
            # An address or a name that the agent tidied up, or completed from a record.
            return {"$contains": [{"text": part} for part in dict.fromkeys(self._given_parts(text))]}
        if self._field_words.issuperset(words):
            # One that it put together from the fields of a record.
            return {"$contains": [{"text": word} for word in dict.fromkeys(words)]}
        return IS_SET if len(_WORD.findall(text)) >= _PROSE_WORDS else None

    def _given_parts(self, text: str) -> Iterator[str]:
        """Words that the user said together stay together, so that flat 5 at number 12 is not flat 12 at number 5."""
        for clause in text.split(","):
            parts: list[str] = []
            for word in clause.split():
                if parts and says(self._users, f"{parts[-1]} {word}"):
                    parts[-1] += f" {word}"
                else:
                    parts.append(word)
            yield from (part for part in parts if says(self._users, part) or part in self._field_words)

    def _spellings_of_phone(self, text: str) -> list[Any]:
        """The number as it was stored and as the user gave it, each with any marks between its groups, or none."""
        digits = re.sub(r"\D", "", text)
        given = [one for one in _PHONE.findall(self._users) if digits.endswith(re.sub(r"\D", "", one).lstrip("0"))]
        forms = [form for one in (text, *given) for form in (one, re.sub(r"\D", "", one))]
        return [{"$contains": [{"text": form}]} for form in dict.fromkeys(forms)] if given else []


def _set_phrases(text: str) -> Iterator[str]:
    """The words that a text puts in quotes or lists as the choices, unless they are only examples."""
    text = _EXAMPLES.sub("", text)
    yield from (double or single for double, single in _QUOTED.findall(text))
    for choices in _LIST.findall(text):
        yield from re.split(r"[,|/;]|\bor\b", choices)


def _bare(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))
