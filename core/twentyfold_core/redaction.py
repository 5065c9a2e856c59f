"""Keeping keys and passwords out of whatever is stored, logged or printed."""

import os
import re
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import quote, unquote

_HIDDEN = "[redacted]"
_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL", re.IGNORECASE)
_KEY_SHAPES = re.compile(r"\bsk-[\w-]{16,}|(?<=Bearer )[\w.~+/=-]{16,}|(?<=://)[^/\s:@]+:[^/\s@]+(?=@)")
_KEY_ARGUMENT = re.compile(r"""((?:key|token|secret|password)["']?[=: ]+["']?)([^\s"'&{]+)""", re.IGNORECASE)
# Services give a key in a URL any name, such as `code` or `sig`, so its length is all that there is to go by.
_LONG_QUERY_VALUE = re.compile(r"""([?&][\w.-]{1,64}=)([^\s"'&#{}]{16,})""")
_PASSWORD = re.compile(r"://[^/\s:@]*:(\S+)@|password[= ]([^&\s]+)", re.IGNORECASE)


def redacted(text: str, command: str = "") -> str:
    """`text` without this process's secrets, those in a command line, or anything shaped like a key."""
    given = filter(_is_distinct, (found[2] for found in _KEY_ARGUMENT.finditer(command)))
    for secret in (*_secrets(tuple(os.environ.items())), *given):
        text = text.replace(secret, _HIDDEN)
    return _KEY_SHAPES.sub(_HIDDEN, text)


def redacted_command(command: str) -> str:
    """A command line without its keys, which may also be known only by their option, as in `--api-key VALUE`."""
    return _KEY_ARGUMENT.sub(rf"\1{_HIDDEN}", redacted(command))


def redacted_url(url: str) -> str:
    """An address without its keys, nor any value in its query that is long enough to be one."""
    return _LONG_QUERY_VALUE.sub(rf"\1{_HIDDEN}", redacted_command(url))


def keys_in_url(url: str) -> list[str]:
    """The values in an address's query that may be keys."""
    return [value for _, value in _LONG_QUERY_VALUE.findall(url)]


class Passwords:
    """Hides the `known` passwords, and those in the URLs and command lines of `texts`, percent-encoded or not."""

    def __init__(self, texts: Iterable[str], known: Iterable[str]) -> None:
        found = {in_url or named for text in texts for in_url, named in _PASSWORD.findall(text)}
        spellings = {one for word in {*found, *known} if word for one in (word, unquote(word), quote(word, safe=""))}
        self._words = sorted(spellings, key=len, reverse=True)
        self.distinct = [*filter(_is_distinct, self._words)]
        """Those that are unlike any ordinary word or number, the longest first."""

    def hide(self, text: str) -> str:
        """An error or a log, without any of the passwords."""
        for word in self._words:
            text = text.replace(word, _HIDDEN)
        return text

    def hide_in_result(self, text: str) -> str:
        """A password such as `postgres` may also be data, so it is hidden only where it stands as a password."""
        for word in self._words:
            if _is_distinct(word):
                text = text.replace(word, _HIDDEN)
            elif word in text:
                alone = re.escape(word)
                text = re.sub(rf"(?<=:){alone}(?=@)", _HIDDEN, text)
                text = re.sub(rf"""((?i:password)\\?["']?\s*[=:]\s*\\?["']?){alone}(?!\w)""", rf"\1{_HIDDEN}", text)
        return text


@lru_cache(maxsize=1)
def _secrets(environment: tuple[tuple[str, str], ...]) -> list[str]:
    found = [value for name, value in environment if _SECRET_NAME.search(name) and _is_distinct(value)]
    return sorted(found, key=len, reverse=True)


def _is_distinct(value: str) -> bool:
    """Whether it is unlike any ordinary word or number. Those must stay in results and output, which are graded."""
    return len(value) >= 16 or (len(value) >= 8 and not value.isalpha() and not value.isdigit())
