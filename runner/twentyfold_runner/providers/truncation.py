"""Noticing a server that cuts prompts to fit its context and says nothing, as Ollama does."""

import re

from twentyfold_runner.providers.prices import Tokens

_WORD = re.compile(r"\w+")
_WORDS_A_TOKEN = 2
"""Tokenisers spend at least a token on a word, so this leaves a margin of two."""
_SMALLEST_CUT = 1024
"""Half of Ollama's smallest default context. A lower count is a placeholder, and not the size of a cut prompt."""
_SLACK = 256


class PromptWatch:
    """Keeps a lower bound on one conversation's input tokens, and holds the server's counts against it.

    Only the text that we add raises the bound. What the model wrote does not, since servers rightly drop its earlier
    reasoning.
    """

    def __init__(self) -> None:
        self.at_least = 0
        self._added_characters = 0
        self._written = 0
        self._last = Tokens()
        self._counter: object = None

    def add(self, text: str) -> None:
        """Note text that the next request will carry for the first time."""
        self.at_least += len(_WORD.findall(text)) // _WORDS_A_TOKEN
        self._added_characters += len(text)

    def was_cut(self, tokens: Tokens, counter: object) -> bool:
        """Take in a reply's count. `counter` names who counted: a gateway may switch to another tokeniser."""
        if self._last.input and counter != self._counter:
            self.at_least = 0
        is_short = _SMALLEST_CUT <= tokens.input < self.at_least - max(_SLACK, self.at_least // 20)
        # Some servers count only what their cache lacked, which is the last exchange.
        may_be_uncached_part = (
            0 < self._last.input != tokens.input and tokens.input <= self._added_characters // 2 + self._last.output
        )
        self.at_least = max(self.at_least, tokens.input - self._written)
        self._written += tokens.output
        self._added_characters, self._last, self._counter = 0, tokens, counter
        return is_short and not may_be_uncached_part
