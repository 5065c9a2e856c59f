"""A file of logged conversations, in which a bad line costs only itself."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from twentyfold_servers.importing.chats import BadLogError, Chat, chat_in
from twentyfold_servers.importing.files import text_of
from twentyfold_servers.importing.spans import Span, chats_of, spans_in

_MAX_MEBIBYTES = 256


@dataclass
class Log:
    """The conversations of a file, and the place and reason of each fault in it."""

    chats: list[Chat] = field(default_factory=list)
    faults: list[tuple[str, str]] = field(default_factory=list)


def read_log(path: Path) -> Log:
    """Raises InputError only for a file that cannot be read at all."""
    log = Log()
    spans: list[Span] = []
    for place, record in _records(text_of(path, _MAX_MEBIBYTES)):
        try:
            if isinstance(record, BadLogError):
                raise record
            if isinstance(record, dict) and "resourceSpans" in record:
                found = list(spans_in(record, place))
                spans += [one for one in found if isinstance(one, Span)]
                log.faults += dict.fromkeys((place, str(one)) for one in found if not isinstance(one, Span))
            else:
                log.chats.append(chat_in(record, place))
        except BadLogError as error:
            log.faults.append((place, str(error)))
    for chat in chats_of(spans):
        if isinstance(chat, Chat):
            log.chats.append(chat)
        else:
            log.faults.append((chat[0], str(chat[1])))
    return log


def _records(text: str) -> Iterator[tuple[str, Any]]:
    """Each line's JSON or its fault. A file may instead be one document, such as a list of conversations."""
    with suppress(ValueError, RecursionError):
        whole = json.loads(text)
        if isinstance(whole, list) and not any(isinstance(one, dict) and "role" in one for one in whole):
            yield from ((f"item {number}", one) for number, one in enumerate(whole, 1))
        else:
            yield "line 1", whole
        return
    # Not splitlines(), which also cuts at characters that JSON text may hold.
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            yield f"line {number}", _parsed(line)


def _parsed(line: str) -> Any:
    try:
        return json.loads(line)
    except json.JSONDecodeError as error:
        return BadLogError(f"not valid JSON: {error.msg} (column {error.colno}).")
    except (ValueError, RecursionError):
        return BadLogError("the JSON is nested too deeply, or a number has too many digits.")
