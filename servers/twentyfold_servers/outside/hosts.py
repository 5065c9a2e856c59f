"""The other systems that a server's settings lead it to. They are not forked, so what is sent there is real."""

import re
from collections.abc import Iterator
from itertools import pairwise

from twentyfold_servers.outside.settings import Settings, filled

_URL = re.compile(r"\b([a-z][a-z0-9+]*)://(?:[^/\s]*@)?([^/\s?#,;\"']+)([^\s,\"']*)", re.IGNORECASE)
_HOST_FIELD = re.compile(r"(?:^|[\s;])host\s*=\s*(\w[\w.-]*)", re.IGNORECASE)
_NAMES_A_HOST = re.compile(
    r"(?:^|^pg|[_-])(?:host|hostname|addr|address|endpoint|url|server|domain|broker)s?$", re.IGNORECASE
)
_BARE_HOST = re.compile(r"(\w[\w-]*(?:\.[\w-]+)*(?::\d+)?)(?:/\S*)?")
_FOR_INSTALLING = re.compile(
    r"(?:https?|ftp|all|no)_proxy|goproxy|(?:uv|pip|npm_config|yarn)_\w+"
    r"|--(?:proxy|(?:default-|extra-)?index(?:-url)?|registry|from|with)",
    re.IGNORECASE,
)
_NO_SERVICE = ("file", "sqlite", "git")
_HERE = ("localhost", "127.0.0.1", "0.0.0.0")


def other_hosts(settings: Settings) -> Iterator[str]:
    """A sentence for each host that `command` or `env` names, and `allow_hosts` does not."""
    allowed = {host.lower() for host in settings.allow_hosts}
    for name, value in (*_options(settings.command), *settings.env.items()):
        for host in () if _FOR_INSTALLING.fullmatch(name) else _hosts(name, filled(value)):
            if not {host, re.sub(r":\d+$", "", host)} & allowed:
                said = f"{settings.title} is given the host {host} in {name or '`command`'}."
                yield f"{settings.path}: {settings.passwords().hide_in_result(said)}"


def _options(command: list[str]) -> Iterator[tuple[str, str]]:
    """Each word, with the name of the option whose value it may be."""
    for before, word in pairwise(["", *command]):
        joined = re.fullmatch(r"(-[\w-]+)=(.*)", word) or re.fullmatch(r"([\w-]+)=(\S*)", word)
        yield (joined[1], joined[2]) if joined else (before if re.fullmatch(r"-[\w-]+", before) else "", word)


def _hosts(name: str, value: str) -> Iterator[str]:
    for scheme, host, rest in _URL.findall(value):
        is_the_forks = "{" in host or "{database" in rest
        if not is_the_forks and scheme.lower().partition("+")[0] not in _NO_SERVICE:
            yield host.lower()
    if "{database" not in value:
        yield from (host.lower() for host in _HOST_FIELD.findall(value) if host.lower() not in _HERE)
    for word in value.split(",") if _NAMES_A_HOST.search(name) else ():
        bare = _BARE_HOST.fullmatch(word.strip())
        # One word may be anything, unless the setting says that it is a host.
        if bare and bare[1].lower() not in _HERE and ("host" in name.lower() or "." in bare[1] or ":" in bare[1]):
            yield bare[1].lower()
