"""A tau2 domain folder, read and checked."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from twentyfold_core.base import digest
from twentyfold_core.errors import InputError
from twentyfold_servers.importing.files import parsed, shaped, text_of
from twentyfold_tau.airline import records as airline
from twentyfold_tau.retail import records as retail

FILES = ("db.json", "tasks.json", "policy.md", "split_tasks.json")
DATABASES: dict[str, type[retail.Database | airline.Database]] = {
    "retail": retail.Database,
    "airline": airline.Database,
}
_TOOLS = (
    f"Twentyfold has tools only for {' and '.join(DATABASES)}. It plays telecom and banking_knowledge on your own "
    "tau2, from the folders of those names in its data/tau2/domains."
)
_LAYOUT = f"A tau2 domain folder holds {', '.join(FILES[:-1])} and {FILES[-1]}."

_PLAIN_ID = re.compile(r"[A-Za-z0-9._+-]{1,80}")

TaskId = Annotated[str, Field(min_length=1, max_length=2000, coerce_numbers_to_str=True)]


def our_id(domain: str, their_id: str) -> str:
    """An id such as telecom's `[mms_issue]a|b[PERSONA:None]`, which no file could be named, gives its first word."""
    if _PLAIN_ID.fullmatch(their_id):
        return f"{domain}-{their_id}"
    words = re.findall(r"[A-Za-z0-9_]{1,40}", their_id)
    return "-".join([domain, *words[:1], digest(their_id)[:10]])


class Instructions(BaseModel):
    reason_for_call: str
    known_info: str | None = None
    unknown_info: str | None = None
    task_instructions: str | None = None


class Scenario(BaseModel):
    persona: str | None = None
    instructions: Instructions | Annotated[str, Field(min_length=1)]


class Action(BaseModel):
    name: str
    arguments: dict[str, Any]
    requestor: Literal["assistant", "user"] = "assistant"
    compare_args: list[str] | None = None
    action_id: str = ""


class Criteria(BaseModel):
    actions: list[Action] | None = None
    env_assertions: list[dict[str, Any]] | None = None
    communicate_info: list[str] | None = None
    nl_assertions: list[str] | None = None
    reward_basis: list[str] = ["DB", "COMMUNICATE"]


class Description(BaseModel):
    purpose: str | None = None


class TauTask(BaseModel):
    id: TaskId
    description: Description | None = None
    user_scenario: Scenario
    initial_state: dict[str, Any] | None = None
    evaluation_criteria: Criteria
    ticket: str | None = None
    user_tools: list[str] | None = None

    def revision(self) -> str:
        """A hash of what the task asks and grades. Its notes, and the way that a file spells "none", are left out."""
        criteria, start = self.evaluation_criteria, dict(self.initial_state or {})
        if isinstance(start.get("initialization_data"), dict):
            # Two banking tasks have other keys here, which tau2 ignores and leaves out of its results.
            data = start["initialization_data"]
            start["initialization_data"] = {side: data.get(side) for side in ("agent_data", "user_data")}
        graded = {
            "DB": True,
            "ACTION": [action.compare_args for action in criteria.actions or ()],
            "ENV_ASSERTION": [{**assertion, "message": None} for assertion in criteria.env_assertions or ()],
            "COMMUNICATE": criteria.communicate_info,
            "NL_ASSERTION": criteria.nl_assertions,
        }
        return digest(
            _stated(self.user_scenario.model_dump()),
            _stated({"start": start, "ticket": self.ticket, "tools": self.user_tools}),
            _stated({basis: graded.get(basis, True) for basis in criteria.reward_basis}),
            [(action.name, action.requestor, action.arguments) for action in criteria.actions or ()],
        )


def _stated(value: Any) -> Any:
    """The value without the fields that are null or empty."""
    if isinstance(value, list):
        return [_stated(item) for item in value]
    if isinstance(value, dict):
        inner = {name: _stated(item) for name, item in value.items()}
        return {name: item for name, item in inner.items() if item not in (None, [], {})}
    return value


@dataclass(frozen=True)
class Source:
    """One tau domain as read from its folder."""

    name: str
    """`retail` or `airline`."""
    policy: str
    database: retail.Database | airline.Database
    tasks: list[TauTask]
    splits: dict[str, list[str]]


def read_source(folder: Path) -> Source:
    """Read a tau domain's policy, database, tasks and splits."""
    try:
        present = _files_in(folder)
    except OSError as error:
        raise InputError(f"Cannot read {folder}: {error.strerror}.") from error
    documents = {name: parsed(text_of(folder / name), folder / name) for name in present if name.endswith(".json")}
    # Before the missing files: another domain, such as telecom, has other files.
    named = _domains_named(documents.get("tasks.json"))
    if others := named - DATABASES.keys():
        raise InputError(f"{folder} holds tau2's {min(others)[:80]!r} domain. {_TOOLS}")
    if missing := [name for name in FILES if name not in present]:
        raise InputError(f"{folder} has no {' and no '.join(missing)}. {_LAYOUT}")
    name = _domain_of(documents["db.json"], folder / "db.json")
    if named - {name}:
        raise InputError(f"{folder}: tasks.json has tasks of {min(named - {name})}, but db.json is that of {name}.")
    if not (policy := text_of(folder / "policy.md", 1)).strip():
        raise InputError(f"{folder / 'policy.md'} is empty.")
    tasks = shaped(documents["tasks.json"], list[TauTask], folder / "tasks.json")
    _require_supported(tasks, folder / "tasks.json")
    splits = shaped(documents["split_tasks.json"], dict[str, list[TaskId]], folder / "split_tasks.json")
    database = shaped(documents["db.json"], DATABASES[name], folder / "db.json")
    return Source(name, policy, database, tasks, splits)


def _files_in(folder: Path) -> list[str]:
    if not folder.is_dir():
        raise InputError(f"{folder} {'is not a folder' if folder.exists() else 'does not exist'}. {_LAYOUT}")
    if present := [name for name in FILES if (folder / name).is_file()]:
        return present
    names = (*DATABASES, "telecom", "banking_knowledge")
    homes = (folder / way / name for way in ("", "domains", "tau2/domains", "data/tau2/domains") for name in names)
    near = [str(home) for home in homes if any(home.glob("db.*"))]
    hint = f" Did you mean {' or '.join(near)}?" if near else ""
    raise InputError(f"{folder} is not a tau2 domain folder. {_LAYOUT}{hint}")


def _domains_named(tasks: Any) -> set[str]:
    named = set()
    for task in tasks if isinstance(tasks, list) else ():
        match task:
            case {"user_scenario": {"instructions": {"domain": str(name)}}}:
                named.add(name)
    return named


def _domain_of(database: Any, path: Path) -> str:
    tables = set(database) if isinstance(database, dict) else set()
    for name, shape in DATABASES.items():
        # Both have users, so one table in common says nothing.
        if len(tables & shape.model_fields.keys()) > 1:
            return name
    held = f"the tables {', '.join(sorted(tables))[:200]}" if tables else "no tables"
    raise InputError(f"{path} has {held}, so it is not the database of a domain that we know. {_TOOLS}")


def _require_supported(tasks: list[TauTask], path: Path) -> None:
    """Refuse a task whose verdict would not be tau2's."""
    if not tasks:
        raise InputError(f"{path} holds no tasks.")
    seen: set[str] = set()
    for index, task in enumerate(tasks):
        if not _PLAIN_ID.fullmatch(task.id):
            raise InputError(f"{path}, at {index}.id: an id is up to 80 letters, digits and . _ + -.")
        if any(action.requestor == "user" for action in task.evaluation_criteria.actions or ()):
            raise InputError(f"{path}, task {task.id}: a gold action is the user's, who has no tools in this domain.")
        basis = set(task.evaluation_criteria.reward_basis)
        if task.id.lower() in seen:
            raise InputError(f"{path}: two tasks have the id {task.id!r}.")
        seen.add(task.id.lower())
        if any((task.initial_state or {}).values()):
            raise InputError(f"{path}, task {task.id}: a task with an initial_state cannot be imported.")
        if "DB" not in basis or basis - {"DB", "COMMUNICATE", "NL_ASSERTION"}:
            raise InputError(
                f"{path}, task {task.id}: its reward_basis is {sorted(basis)}. Only DB, alone or with COMMUNICATE or "
                "NL_ASSERTION, can be imported."
            )
