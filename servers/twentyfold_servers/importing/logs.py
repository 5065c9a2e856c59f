"""A file of logged conversations, in which a bad line costs only itself."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from twentyfold_core.printable import storable
from twentyfold_servers.files.documents import read_text, reading
from twentyfold_servers.importing.chats import BadLogError, LoggedChat, chat_in
from twentyfold_servers.importing.spans import Span, chats_of, spans_in

_MAX_BYTES = 256 * 2**20


@dataclass
class Log:
    """The conversations of a file, and the place and reason of each fault in it."""

    chats: list[LoggedChat] = field(default_factory=list)
    faults: list[tuple[str, str]] = field(default_factory=list)


def read_log(path: Path) -> Log:
    """Raises InputError only for a file that cannot be read at all."""
    log = Log()
    spans: list[Span] = []
    with reading(path):
        text = read_text(path, _MAX_BYTES, strict=False)
    for place, record in _records(text):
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
        if isinstance(chat, LoggedChat):
            log.chats.append(chat)
        else:
            log.faults.append((chat[0], str(chat[1])))
    return log


def _records(text: str) -> Iterator[tuple[str, Any]]:
    """Each line's JSON or its fault. A file may instead be one document, such as a list of conversations."""
    whole = _parsed(text)
    if isinstance(whole, list) and not any(isinstance(one, dict) and "role" in one for one in whole):
        yield from ((f"item {number}", one) for number, one in enumerate(whole, 1))
    elif not isinstance(whole, BadLogError):
        yield "line 1", whole
    else:
        # Not splitlines(), which also cuts at characters that JSON text may hold.
        lines = enumerate(text.split("\n"), 1)
        yield from ((f"line {number}", _parsed(line)) for number, line in lines if line.strip())


def _parsed(line: str) -> Any:
    # Where logs were joined, each may have brought its byte-order mark.
    line = line.removeprefix("\ufeff")
    if storable(line) != line:
        return BadLogError("the text is not UTF-8, or was cut inside a character.")
    try:
        return json.loads(line)
    except json.JSONDecodeError as error:
        return BadLogError(f"not valid JSON: {error.msg} (column {error.colno}).")
    except (ValueError, RecursionError):
        return BadLogError("the JSON is nested too deeply, or a number has too many digits.")
