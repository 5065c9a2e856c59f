"""Stored text that the agent worded, and what another correct agent's wording must have in common with it."""

import json
import re
from collections.abc import Sequence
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
        if " " not in text.strip():
            is_code = says(self._rules, text) or text in self._read or not text.isalpha()
            return IS_SET if is_prose and not is_code else None
        if is_prose:
            return IS_SET
        if text in self._read:
            return None
        if any(says(str(source), text) for source in (self._users, self._rules, *self._read)):
            return None if column.compare == "text" else {"$contains": [{"text": text}]}
        words = text.replace(",", " ").split()
        given = [word for word in words if says(self._users, word)]
        if len(given) * 2 > len(words):
            # An address or a name that the agent tidied up.
            return {"$contains": [{"text": word} for word in dict.fromkeys(given)]}
        if self._field_words.issuperset(words):
            # One that it put together from the fields of a record.
            return {"$contains": [{"text": word} for word in dict.fromkeys(words)]}
        return IS_SET if len(_WORD.findall(text)) >= _PROSE_WORDS else None
