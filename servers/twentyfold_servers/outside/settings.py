"""The TOML file that describes an outside server."""

import os
import re
import shlex
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from twentyfold_core.redaction import Passwords
from twentyfold_core.rules import Column, ColumnType, Deed, Prerequisite, Private
from twentyfold_servers.files.cells import named, read_value, resolve
from twentyfold_servers.files.documents import MAX_YAML_BYTES, FileValueError, Text, read_text, reading, within

DOMAIN_KEYS = ("name", "now", "policy", "topics", "prerequisites", "private", "deeds", "refusals")
SERVER_KEYS = (
    *("command", "env", "http", "seed", "tools", "read_only", "error_prefixes", "allow_hosts"),
    *("ignore", "compare", "keys", "append_only", "timeout", "start_timeout", "processes", "spares", "reuse"),
    *("late_writes", "wal", "clock"),
)
KEYS = (*DOMAIN_KEYS, *SERVER_KEYS)
D = TypeVar("D", Deed, Prerequisite, Private)
PLACEHOLDER = re.compile(r"\$\{(\w+)\}|\{([A-Za-z_]+)\}")
SERVICE = re.compile(r"\{services\.([\w-]*)\}")
_NEVER_INNER = (
    *("now", "ignore", "read_only", "error_prefixes", "append_only", "timeout", "start_timeout", "spares", "reuse"),
    "clock",
)
"""Within a [table] these are misplaced, where `name` or `tools` could be a topic or a table of the database."""
_PLACES = ("database", "database_name", "port", "python")
_SECRET = re.compile(
    r"(?:KEY|TOKEN|SECRET|PASSWORD|CREDENTIALS?|_PASS|_PWD)(?:_(?:V?\d+|BASE|TEST|LIVE|DEV|PROD|SANDBOX|STAGING))?$",
    re.IGNORECASE,
)


@dataclass(frozen=True, repr=False)
class DomainSettings:
    """What the file says of the domain, whatever serves it. A `Text` keeps its line, for later errors."""

    path: Path
    name: str
    now: datetime
    policy: str | None
    """The file's name. None for one of several servers that adds no rules of its own."""
    topics: dict[str, list[str]]
    deeds: list[Deed]
    refusals: list[Text]
    conduct: list[Prerequisite | Private]

    @property
    def folder(self) -> Path:
        """The folder of the TOML file, in which the server runs."""
        return self.path.absolute().parent

    def read_policy(self) -> str:
        """The text of the policy's file. Raises FileValueError."""
        if self.policy is None:
            return ""
        file = self.path.parent / self.policy
        if not file.is_file():
            raise FileValueError(f"there is no {file}. It holds the rules that the agent is given.")
        with reading(file):
            return read_text(file, MAX_YAML_BYTES).strip()


@dataclass(frozen=True, repr=False)
class Settings(DomainSettings):
    """The settings of a server and its database. They hold passwords, so there is no repr."""

    title: str
    """What a message calls the server."""
    command: list[str]
    env: dict[str, str]
    http: str | None
    seed: Text
    """Empty for a server with no database."""
    secrets: list[str]
    tools: list[Text]
    read_only: list[Text]
    error_prefixes: tuple[str, ...]
    allow_hosts: list[Text]
    ignore: list[Text]
    compare: dict[Text, str]
    keys: dict[Text, str]
    append_only: list[Text]
    timeout: float
    start_timeout: float
    processes: int
    spares: int
    reuse: bool
    late_writes: float
    wal: bool
    clock: Text | None
    """`task` if the server and its database see the task's time, and `database` if only that does."""
    sharing: tuple["Settings", ...] = ()
    """The other servers that work on this one's database."""

    @property
    def servers(self) -> tuple["Settings", ...]:
        """This server, and those that share its database."""
        return self, *self.sharing

    @property
    def services(self) -> list[Text]:
        """The names of the services whose addresses this server is given."""
        texts = (*self.command, *self.env.values())
        return [*{Text(name, getattr(text, "line", 0)): 0 for text in texts for name in SERVICE.findall(text)}]

    def passwords(self) -> Passwords:
        """The passwords that the database's servers are given."""
        return passwords_of(self.servers)


def passwords_of(servers: Sequence[Settings]) -> Passwords:
    """The passwords that any of these servers is given."""
    texts = [text for one in servers for text in (one.seed, *map(filled, (" ".join(one.command), *one.env.values())))]
    return Passwords(texts, [*(secret for one in servers for secret in one.secrets), os.environ.get("PGPASSWORD", "")])


class Keys:
    """The keys of one TOML table, read by type. Every method raises FileValueError."""

    def __init__(self, document: Any, known: Collection[str]) -> None:
        self.given = named("key", document, known)
        self.lines = {resolve("key", key, known): key for key in document}

    def require(self, key: str, example: object, server: Text | None = None) -> None:
        """Refuse a table that lacks the key."""
        if self.given.get(key, "") in ("", []):
            place = f"under [servers.{server}]" if server else "above any [table]"
            raise FileValueError(
                f"`{key}` is missing. Add it {place}, as in: {key} = {example}", self.lines.get(key), server
            )

    def one(self, key: str, kind: ColumnType, default: Any = None) -> Any:
        """One value."""
        with within(key, self.lines.get(key)):
            return read_value(self.given[key], Column(type=kind)) if key in self.given else default

    def bounded(self, key: str, kind: ColumnType, default: float, lowest: float, highest: int) -> Any:
        """One number in a range."""
        if not lowest <= (value := self.one(key, kind, default)) <= highest:
            raise FileValueError(f"{key} must be from {lowest} to {highest}.", self.lines[key])
        return value

    def listed(self, key: str) -> list[Text]:
        """A list of texts, or one text."""
        return _texts(self.given.get(key, []), key, self.lines.get(key))

    def table(self, key: str) -> dict[Text, Any]:
        """An inner table, with the names of those inside it joined by dots."""
        if not isinstance(found := self.given.get(key, {}), dict):
            raise FileValueError(f"{key} must be a table, as in [{key}].", self.lines[key])
        return _flat(found)

    def declared(self, key: str, model: type[D]) -> list[D]:
        """The [[tables]] of one name, each of which has the model's fields."""
        return _declared(model, self.given.get(key, []), self.lines.get(key))


def read_domain_settings(path: Path, keys: Keys, server: Text | None = None) -> DomainSettings:
    """The settings among DOMAIN_KEYS, of the whole file or of the named one of its servers."""
    keys.require("now", date.today())
    by_folder = re.sub(r"[^A-Za-z0-9_-]+", "-", path.resolve().parent.name).strip("-") or "server"
    name = server or keys.one("name", "text", by_folder)
    if not re.fullmatch(r"[A-Za-z0-9_-]+", name):
        raise FileValueError("name can hold only letters, digits, _ and -.", server, keys.lines.get("name"))
    now = keys.given["now"]
    is_day = type(now) is date
    return DomainSettings(
        path=path,
        name=str(name),
        now=datetime.combine(now, time(9)) if is_day else datetime.fromisoformat(keys.one("now", "datetime")),
        policy=keys.one("policy", "text", None if server else "policy.md"),
        topics={str(name): [*map(str, _texts(ways, name, name))] for name, ways in keys.table("topics").items()},
        deeds=keys.declared("deeds", Deed),
        refusals=keys.listed("refusals"),
        conduct=[*keys.declared("prerequisites", Prerequisite), *keys.declared("private", Private)],
    )


def read_settings(path: Path, document: Any, server: Text | None = None) -> Settings:
    """The settings in a parsed TOML file, or in its table for the named `server`. Raises FileValueError."""
    keys = Keys(document, KEYS)
    given, lines, one, bounded, listed, table = keys.given, keys.lines, keys.one, keys.bounded, keys.listed, keys.table
    keys.require("command", '["my-server", "{database}"]', server)
    domain = read_domain_settings(path, keys, server)
    with within("command", lines["command"]):
        words = shlex.split(given["command"]) if isinstance(given["command"], str) else listed("command")
        if not words:
            raise ValueError("it is empty.")
    command = [Text(word, lines["command"].line) for word in words]
    env = {name: Text(str(v).lower() if isinstance(v, bool) else str(v), name.line) for name, v in table("env").items()}
    handed = " ".join([*command, *env.values()])
    # A server whose whole state is at a service needs no database.
    has_database = "seed" in given or "{database" in handed or not SERVICE.search(handed)
    if has_database:
        keys.require("seed", '"shop.db"', server)
    seed = Text(one("seed", "text", "").strip(), lines.get("seed", lines["command"]).line)
    http = one("http", "text")
    if http is not None and not re.fullmatch(r"/[!-~]*", http):
        raise FileValueError('http is the path that the server answers at, as in: http = "/mcp"', lines["http"])
    _require_places([*command, *env.values()], http is not None, has_database, lines["command"])
    used = [name for text in (*command, *env.values(), seed) for name in _variables(text)]
    values = {name: os.environ[name] for name in used} | {name: filled(value) for name, value in env.items()}
    return Settings(
        **vars(domain),
        title=f"The server {server}" if server else "The server",
        command=[*command],
        env={str(name): value for name, value in env.items()},
        http=http,
        seed=Text(filled(seed), seed.line),
        secrets=[value for name, value in values.items() if len(value) > 3 and _SECRET.search(name)],
        tools=listed("tools"),
        read_only=listed("read_only"),
        error_prefixes=tuple(map(str, listed("error_prefixes"))),
        allow_hosts=listed("allow_hosts"),
        ignore=listed("ignore"),
        compare={n: resolve("comparison", v, ("text", "unordered", "decimal"), n) for n, v in table("compare").items()},
        keys={n: resolve("kind of key", v, ("generated", "given"), n) for n, v in table("keys").items()},
        append_only=listed("append_only"),
        timeout=bounded("timeout", "float", 60, 0.1, 3600),
        start_timeout=bounded("start_timeout", "float", 120, 0.1, 3600),
        processes=bounded("processes", "integer", 16, 1, 1000),
        spares=bounded("spares", "integer", 2, 0, 1000),
        reuse=one("reuse", "boolean", False),
        late_writes=bounded("late_writes", "float", 0.5, 0, 60),
        clock=_clock(given.get("clock"), lines.get("clock")),
        wal=one("wal", "boolean", True),
    )


def _clock(given: Any, key: Text | None) -> Text | None:
    if key is None:
        return None
    chosen = resolve("clock", given, ("task", "database", "wall"), key)
    return None if chosen == "wall" else Text(chosen, key.line)


def _declared(model: type[D], entries: Any, key: str | None) -> list[D]:
    found = []
    for entry in entries if isinstance(entries, list) else [entries]:
        with within(str(key), entry, key):
            try:
                found.append(model.model_validate(named("key", entry, model.model_fields.keys() - {"database"})))
            except ValidationError as error:
                problem = error.errors()[0]
                raise ValueError(f"{problem['loc'][0]}: {problem['msg']}.") from None
    return found


def filled(text: str, **places: str) -> str:
    """With each ${VARIABLE} and each of the given {places} put in."""
    return PLACEHOLDER.sub(lambda at: os.environ.get(at[1], "") if at[1] else places.get(at[2], at[0]), text)


def _variables(text: Text) -> list[str]:
    names = [name for name, _ in PLACEHOLDER.findall(text) if name]
    for name in names:
        if name not in os.environ:
            raise FileValueError(f"the environment variable {name} is not set.", text)
    return names


def _require_places(texts: list[Text], over_http: bool, has_database: bool, source: Text) -> None:
    used = set()
    for text in texts:
        for place in (place for _, place in PLACEHOLDER.findall(text) if place):
            if (meant := resolve("placeholder", Text(place, text.line), _PLACES)) != place:
                raise FileValueError(f"write {{{place}}} as {{{meant}}}.", text)
            used.add(place)
    if has_database and used.isdisjoint(("database", "database_name")):
        raise FileValueError(
            "nothing tells the server which database to use. Put {database} in `command` or in [env].", source
        )
    if over_http != ("port" in used):
        raise FileValueError('a server over HTTP needs both http = "/mcp" and {port} in `command` or in [env].', source)


def _texts(value: Any, key: str, source: object) -> list[Text]:
    items = value if isinstance(value, list) else [value]
    if not all(isinstance(item, Text) and item for item in items):
        hint = " Keys that belong to no table go above the first [table]." if key in KEYS and key is source else ""
        raise FileValueError(f"{key} must be a list of text in quotes.{hint}", source)
    return items


def _flat(table: dict[Text, Any]) -> dict[Text, Any]:
    """TOML reads orders.note, without quotes, as a table in a table."""
    flat: dict[Text, Any] = {}
    for name, value in table.items():
        if isinstance(value, dict):
            flat |= {Text(f"{name}.{inner}", inner.line): leaf for inner, leaf in _flat(value).items()}
        elif name in _NEVER_INNER:
            raise FileValueError(f"`{name}` belongs above the first [table].", name)
        else:
            flat[name] = value
    return flat
