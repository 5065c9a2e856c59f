"""Keeping other people's text from acting on a terminal, or breaking an encoder."""

import re

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """The text with escape sequences and direction overrides spelt out. Newlines and tabs stay."""
    return _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def storable(text: str) -> str:
    """`text` without lone surrogates, which no encoder takes, or NULs, which end a database's text early."""
    return _UNSTORABLE.sub("\ufffd", text)
