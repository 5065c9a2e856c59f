"""Keeping the server's passwords out of whatever is journalled, logged or printed."""

import os
import re
from urllib.parse import quote, unquote

from twentyfold_servers.outside.settings import Settings, filled

_HIDDEN = "[redacted]"
_GIVEN = re.compile(r"://[^/\s:@]*:(\S+)@|password[= ]([^&\s]+)", re.IGNORECASE)


class Passwords:
    def __init__(self, settings: Settings) -> None:
        texts = [settings.seed, *map(filled, (" ".join(settings.command), *settings.env.values()))]
        found = {first or second for text in texts for first, second in _GIVEN.findall(text)}
        found |= {*settings.secrets, *filter(None, [os.environ.get("PGPASSWORD")])}
        spellings = {one for word in found for one in (word, unquote(word), quote(word, safe=""))}
        self._words = sorted(spellings, key=len, reverse=True)

    def hide(self, text: str) -> str:
        """For an error or a log."""
        for word in self._words:
            text = text.replace(word, _HIDDEN)
        return text

    def hide_in_result(self, text: str) -> str:
        """A password such as `postgres` may also be data, so it is hidden only where it stands as a password."""
        for word in self._words:
            if len(word) >= 16 or (len(word) >= 8 and not word.isalpha() and not word.isdigit()):
                text = text.replace(word, _HIDDEN)
            elif word in text:
                alone = re.escape(word)
                text = re.sub(rf"(?<=:){alone}(?=@)", _HIDDEN, text)
                text = re.sub(rf"""((?i:password)\\?["']?\s*[=:]\s*\\?["']?){alone}(?!\w)""", rf"\1{_HIDDEN}", text)
        return text
