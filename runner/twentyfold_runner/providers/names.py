"""Tool names and call ids in the forms that every provider takes."""

import re
from collections.abc import Iterable
from itertools import count

_LONGEST = 64


class ToolNames:
    """Maps MCP's tool names, which may hold dots and be 128 characters long, to a provider's and back."""

    def __init__(self, names: Iterable[str]) -> None:
        # Names that need no change go first, so that none of them is taken by a changed one.
        self._served: dict[str, str] = {}
        for name in sorted(names, key=lambda name: _allowed(name) != name):
            sent, numbers = _allowed(name), count(2)
            while sent in self._served:
                suffix = f"_{next(numbers)}"
                sent = _allowed(name)[: _LONGEST - len(suffix)] + suffix
            self._served[sent] = name
        self._sent = {name: sent for sent, name in self._served.items()}

    def for_provider(self, name: str) -> str:
        """A name that the provider takes, even for a tool that the model made up."""
        return self._sent.get(name) or _allowed(name)

    def for_server(self, name: str) -> str:
        """The tool that the model means."""
        return self._served.get(name, name)


class CallIds:
    """One conversation's call ids. Providers refuse a history in which one is missing or comes twice."""

    def __init__(self) -> None:
        self._used: set[str] = set()

    def claim(self, given: object) -> str:
        """The given id if it is new, or else one of nine letters and digits, which is all that Mistral takes."""
        call_id, numbers = given, count(len(self._used))
        while not isinstance(call_id, str) or not call_id or call_id in self._used:
            call_id = f"call{next(numbers):05d}"
        self._used.add(call_id)
        return call_id


def _allowed(name: str) -> str:
    """OpenAI's rule, and Gemini's too, which wants a letter or an underscore first."""
    plain = re.sub(r"[^A-Za-z0-9_-]", "_", name)
    return (plain if re.match(r"[A-Za-z_]", plain) else f"_{plain}")[:_LONGEST]
