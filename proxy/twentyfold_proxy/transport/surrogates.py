"""A model can write half a surrogate pair, and JavaScript clients pass it on as an escape.

The SDK would answer with a JSON-RPC parse error, which crashes some agent loops. So the escape becomes a NUL before
the SDK reads it, and the call is refused like any other bad argument.
"""

import re

_ESCAPE = re.compile(rb"\\(?:\\|ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(ud[89a-f][0-9a-f]{2}))", re.IGNORECASE)


def without_lone_surrogates(message: bytes) -> bytes:
    """The message with a NUL escape for each lone surrogate. Its length stays, so Content-Length holds."""
    if b"\\u" not in message:
        return message
    return _ESCAPE.sub(lambda found: rb"\u0000" if found[1] else found[0], message)
