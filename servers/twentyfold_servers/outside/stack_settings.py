"""The `[servers.NAME]` and `[services.NAME]` tables of a domain.toml, checked against each other."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from twentyfold_core.errors import unknown
from twentyfold_servers.files.cells import known_as
from twentyfold_servers.files.documents import FileValueError, Text
from twentyfold_servers.outside.services.declared import Service, read_service
from twentyfold_servers.outside.settings import (
    KEYS,
    SERVER_KEYS,
    DomainSettings,
    Keys,
    Settings,
    read_domain_settings,
    read_settings,
)

_OF_ONE_SERVER = ("command", "http", "tools", "read_only", "ignore", "compare", "keys", "append_only")
"""Any other key of a server may stand above the tables, as the default for them all."""


@dataclass(frozen=True, repr=False)
class StackSettings:
    """The whole file."""

    domain: DomainSettings
    databases: dict[str, Settings | Text]
    """By name, in the file's order: the outside servers on it, or where to find a domain written with the kit."""
    services: list[Service]


def read_stack(path: Path, document: Any) -> StackSettings:
    """Raises FileValueError."""
    keys = Keys(document, (*KEYS, "servers", "services"))
    domain = read_domain_settings(path, keys)
    common = {keys.lines[key]: value for key, value in keys.given.items() if key in (*SERVER_KEYS, "now")}
    if tables := _tables(keys, "servers"):
        for key in (key for key in _OF_ONE_SERVER if key in keys.given):
            raise FileValueError(f"`{key}` belongs under the [servers.NAME] that it is about.", keys.lines[key])
        servers = {str(name): _read_server(path, name, table, common) for name, table in tables.items()}
    else:
        servers = {domain.name: replace(read_settings(path, common), name=domain.name, policy=None)}
    outside = [server for server in servers.values() if isinstance(server, Settings)]
    services = _tables(keys, "services")
    used = [name for server in outside for name in server.services]
    for name in (name for name in used if name not in services):
        raise FileValueError(f"{unknown('service', name, services)} Declare it as [services.{name}].", name)
    for name in services:
        if name in servers:
            raise FileValueError(f"{name} is the name of a server's database too. Rename the service.", name)
        if name not in used:
            raise FileValueError(
                f"no server is given this service's address. Put {{services.{name}}} in `command` or in [env].", name
            )
    read = [read_service(name, table, path.parent) for name, table in services.items()]
    return StackSettings(domain, _by_database(servers), read)


def _tables(keys: Keys, kind: str) -> dict[Text, dict[Text, Any]]:
    tables = keys.given.get(kind, {})
    if not isinstance(tables, dict) or not all(isinstance(table, dict) for table in tables.values()):
        raise FileValueError(f"each of the {kind} needs a table with its name, as in [{kind}.NAME].", keys.lines[kind])
    for name in (name for name in tables if not re.fullmatch(r"[A-Za-z0-9_-]+", name)):
        raise FileValueError(f"the name {str(name)!r} can hold only letters, digits, _ and -.", name)
    return tables


def _read_server(path: Path, name: Text, table: dict[Text, Any], common: Mapping[Text, Any]) -> Settings | Text:
    keys = Keys(table, (*KEYS, "domain"))
    for shared in (key for key in ("name", "now") if key in keys.given):
        raise FileValueError(f"`{shared}` belongs above the first [table].", keys.lines[shared])
    if "domain" in keys.given:
        for other in (key for key in keys.given if key != "domain"):
            raise FileValueError(f"a server with `domain` takes no other key, such as `{other}`.", keys.lines[other])
        return Text(keys.one("domain", "text").strip(), keys.lines["domain"].line)
    merged = {key: value for key, value in common.items() if not known_as(key, keys.given)} | table
    own = keys.given.get("env")
    for key, env in common.items():
        if known_as(key, ["env"]) and isinstance(env, dict) and isinstance(own, dict):
            merged[keys.lines["env"]] = {name: value for name, value in env.items() if name not in own} | own
    return read_settings(path, merged, name)


def _by_database(servers: Mapping[str, Settings | Text]) -> dict[str, Settings | Text]:
    """Servers with the same seed share a database, which has the first one's name."""
    by_seed: dict[object, list[Settings]] = {}
    for server in servers.values():
        if isinstance(server, Settings):
            seed = server.seed if "://" in server.seed else (server.folder / Path(server.seed).expanduser()).resolve()
            by_seed.setdefault(seed if server.seed else server.name, []).append(server)
    _require_one_url_each([group[0] for group in by_seed.values() if "://" in group[0].seed])
    shared = {group[0].name: _together(group) for group in by_seed.values()}
    return {name: shared.get(name, one) for name, one in servers.items() if name in shared or isinstance(one, Text)}


def _require_one_url_each(servers: Sequence[Settings]) -> None:
    """Two spellings of one database would get a copy each, and neither server would see the other's writes."""
    first: dict[object, str] = {}
    for server in servers:
        try:
            url = urlsplit(server.seed)
            given = dict(parse_qsl(url.query))
            host, port = given.get("host") or url.hostname or "", given.get("port") or url.port or 5432
        except ValueError:
            continue  # Connecting to it says what is wrong.
        is_here = host in ("", "localhost", "127.0.0.1", "::1") or unquote(host).startswith("/")
        place = ("" if is_here else host, str(port), given.get("dbname") or unquote(url.path[1:]))
        if first.setdefault(place, server.name) != server.name:
            raise FileValueError(
                f"seed: this is the database of {first[place]}, under another URL. Give both the same `seed`. For "
                'another role, give the server a URL of its own, such as "postgresql://ROLE@HOST/{database_name}".',
                server.seed,
            )


def _together(servers: Sequence[Settings]) -> Settings:
    """What any of them says of the database holds for it, and so do the strictest limits."""

    def joined(key: str) -> list[Any]:
        return [item for server in servers for item in getattr(server, key)]

    return replace(
        servers[0],
        sharing=tuple(servers[1:]),
        topics={name: ways for server in servers for name, ways in server.topics.items()},
        deeds=joined("deeds"),
        refusals=joined("refusals"),
        conduct=joined("conduct"),
        ignore=joined("ignore"),
        append_only=joined("append_only"),
        compare={name: how for server in servers for name, how in server.compare.items()},
        keys={name: kind for server in servers for name, kind in server.keys.items()},
        processes=min(server.processes for server in servers),
        spares=min(server.spares for server in servers),
        wal=all(server.wal for server in servers),
        reuse=all(server.reuse for server in servers),
    )
