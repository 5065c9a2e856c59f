"""The TOML file that describes an outside server."""

import os
import re
import shlex
from dataclasses import dataclass
from datetime import date, datetime, time
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from twentyfold_core.redaction import Passwords
from twentyfold_core.rules import Column, ColumnType, Deed, Prerequisite, Private
from twentyfold_servers.files.cells import named, read_value, resolve
from twentyfold_servers.files.documents import FileValueError, Text, within

KEYS = (
    *("name", "command", "env", "http", "seed", "now", "policy", "topics", "tools", "read_only", "error_prefixes"),
    *("ignore", "compare", "keys", "append_only", "timeout", "start_timeout", "processes", "spares", "reuse"),
    *("prerequisites", "private"),
    *("deeds", "refusals"),
)
D = TypeVar("D", Deed, Prerequisite, Private)
PLACEHOLDER = re.compile(r"\$\{(\w+)\}|\{([A-Za-z_]+)\}")
_NEVER_INNER = (
    *("now", "ignore", "read_only", "error_prefixes", "append_only", "timeout", "start_timeout", "spares", "reuse"),
)
"""Within a [table] these are misplaced, where `name` or `tools` could be a topic or a table of the database."""
_PLACES = ("database", "database_name", "port")
_SECRET = re.compile(r"(?:KEY|TOKEN|SECRET|PASSWORD|_PASS|_PWD)$", re.IGNORECASE)


@dataclass(frozen=True, repr=False)
class Settings:
    """The file's settings. They hold passwords, so there is no repr. A `Text` keeps its line, for later errors."""

    path: Path
    name: str
    command: list[str]
    env: dict[str, str]
    http: str | None
    seed: Text
    secrets: list[str]
    now: datetime
    policy: str
    topics: dict[str, list[str]]
    tools: list[Text]
    read_only: list[Text]
    error_prefixes: tuple[str, ...]
    ignore: list[Text]
    compare: dict[Text, str]
    keys: dict[Text, str]
    append_only: list[Text]
    deeds: list[Deed]
    refusals: list[Text]
    timeout: float
    start_timeout: float
    processes: int
    spares: int
    reuse: bool
    conduct: list[Prerequisite | Private]

    @property
    def folder(self) -> Path:
        """The folder of the TOML file, in which the server runs."""
        return self.path.absolute().parent

    def passwords(self) -> Passwords:
        """The passwords that the server is given."""
        texts = [self.seed, *map(filled, (" ".join(self.command), *self.env.values()))]
        return Passwords(texts, [*self.secrets, os.environ.get("PGPASSWORD", "")])


def read_settings(path: Path, document: Any) -> Settings:
    """The settings in a parsed TOML file. Raises FileValueError."""
    given = named("key", document, KEYS)
    lines = {resolve("key", key, KEYS): key for key in document}
    for key, example in (("command", '["my-server", "{database}"]'), ("seed", '"shop.db"'), ("now", date.today())):
        if given.get(key, "") in ("", []):
            raise FileValueError(
                f"`{key}` is missing. Add it above any [table], as in: {key} = {example}", lines.get(key)
            )

    def one(key: str, kind: ColumnType, default: Any = None) -> Any:
        with within(key, lines.get(key)):
            return read_value(given[key], Column(type=kind)) if key in given else default

    def bounded(key: str, kind: ColumnType, default: int, lowest: float, highest: int) -> Any:
        if not lowest <= (value := one(key, kind, default)) <= highest:
            raise FileValueError(f"{key} must be from {lowest} to {highest}.", lines[key])
        return value

    def listed(key: str) -> list[Text]:
        return _texts(given.get(key, []), key, lines.get(key))

    def table(key: str) -> dict[Text, Any]:
        if not isinstance(found := given.get(key, {}), dict):
            raise FileValueError(f"{key} must be a table, as in [{key}].", lines[key])
        return _flat(found)

    with within("command", lines["command"]):
        words = shlex.split(given["command"]) if isinstance(given["command"], str) else listed("command")
        if not words:
            raise ValueError("it is empty.")
    command = [Text(word, lines["command"].line) for word in words]
    env = {name: Text(str(v).lower() if isinstance(v, bool) else str(v), name.line) for name, v in table("env").items()}
    seed = Text(one("seed", "text").strip(), lines["seed"].line)
    http = one("http", "text")
    if http is not None and not re.fullmatch(r"/[!-~]*", http):
        raise FileValueError('http is the path that the server answers at, as in: http = "/mcp"', lines["http"])
    _require_places([*command, *env.values()], http is not None, lines["command"])
    used = [name for text in (*command, *env.values(), seed) for name in _variables(text)]
    values = {name: os.environ[name] for name in used} | {name: filled(value) for name, value in env.items()}
    name = one("name", "text", re.sub(r"[^A-Za-z0-9_-]+", "-", path.resolve().parent.name).strip("-") or "server")
    if not re.fullmatch(r"[A-Za-z0-9_-]+", name):
        raise FileValueError("name can hold only letters, digits, _ and -.", lines["name"])
    now = given["now"]
    return Settings(
        path=path,
        name=name,
        command=[*command],
        env={str(name): value for name, value in env.items()},
        http=http,
        seed=Text(filled(seed), seed.line),
        secrets=[value for name, value in values.items() if len(value) > 3 and _SECRET.search(name)],
        now=datetime.combine(now, time(9)) if type(now) is date else datetime.fromisoformat(one("now", "datetime")),
        policy=one("policy", "text", "policy.md"),
        topics={str(name): [*map(str, _texts(ways, name, name))] for name, ways in table("topics").items()},
        tools=listed("tools"),
        read_only=listed("read_only"),
        error_prefixes=tuple(map(str, listed("error_prefixes"))),
        ignore=listed("ignore"),
        compare={n: resolve("comparison", v, ("text", "unordered", "decimal"), n) for n, v in table("compare").items()},
        keys={n: resolve("kind of key", v, ("generated", "given"), n) for n, v in table("keys").items()},
        append_only=listed("append_only"),
        deeds=_declared(Deed, given.get("deeds", []), lines.get("deeds")),
        refusals=listed("refusals"),
        timeout=bounded("timeout", "float", 60, 0.1, 3600),
        start_timeout=bounded("start_timeout", "float", 120, 0.1, 3600),
        processes=bounded("processes", "integer", 16, 1, 1000),
        spares=bounded("spares", "integer", 2, 0, 1000),
        reuse=one("reuse", "boolean", False),
        conduct=[
            *_declared(Prerequisite, given.get("prerequisites", []), lines.get("prerequisites")),
            *_declared(Private, given.get("private", []), lines.get("private")),
        ],
    )


def _declared(model: type[D], entries: Any, key: str | None) -> list[D]:
    """The [[tables]] of one name, each of which has the model's fields."""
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


def _require_places(texts: list[Text], over_http: bool, source: Text) -> None:
    used = set()
    for text in texts:
        for place in (place for _, place in PLACEHOLDER.findall(text) if place):
            if (meant := resolve("placeholder", Text(place, text.line), _PLACES)) != place:
                raise FileValueError(f"write {{{place}}} as {{{meant}}}.", text)
            used.add(place)
    if not used - {"port"}:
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
