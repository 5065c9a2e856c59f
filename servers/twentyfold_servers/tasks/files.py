"""Reading a domain's task files: frozen JSON as it stands, and what people write against the domain's tables."""

import ast
from pathlib import Path

from pydantic import ValidationError

from twentyfold_core.errors import InputError
from twentyfold_core.rules import GradingRules
from twentyfold_core.task import Task
from twentyfold_servers.backend import Backend
from twentyfold_servers.files.documents import (
    MAX_YAML_BYTES,
    FileError,
    FileValueError,
    parse_json,
    parse_yaml,
    read_text,
    reading,
)

MAX_JSON_BYTES = 16 * 2**20
_MAX_FAULTS = 20


def read_tasks(folder: Path, domain: Backend) -> dict[str, Task]:
    """By id. The error names the first fault of each file that has one. `domain.tasks` is not used."""
    tasks: dict[str, Task] = {}
    faults: list[str] = []
    for path in _task_files(folder):
        try:
            found = read_task_file(path, domain)
        except FileError as error:
            # A fault in the seed would be met again by every task.
            if error.path != path:
                raise
            faults.append(str(error))
            continue
        taken = [task.id for task in found if tasks.setdefault(task.id, task) is not task]
        faults += [f"{path}: another task already has the id {name!r}." for name in taken[:1]]
    if faults:
        more = [f"And {len(faults) - _MAX_FAULTS} more files."] if len(faults) > _MAX_FAULTS else []
        raise InputError("\n".join(faults[:_MAX_FAULTS] + more))
    return tasks


def _task_files(folder: Path) -> list[Path]:
    paths = (path for path in sorted(folder.glob("[!.]*")) if path.suffix.lower() in (".json", ".yaml", ".yml"))
    return [path for path in paths if not path.name.endswith(".schema.json")]


def files_with_queries(folder: Path) -> list[Path]:
    """The task files that have a `for_each`."""
    from twentyfold_servers.tasks.for_each import top_key

    found = []
    for path in _task_files(folder):
        with reading(path):
            text = read_text(path, MAX_JSON_BYTES)
            if top_key(parse_json(text) if path.suffix.lower() == ".json" else parse_yaml(text), "for_each"):
                found.append(path)
    return found


def read_task_file(path: Path, domain: Backend) -> list[Task]:
    """One task, frozen or written, or one for each row of a query. An InputError names the file and line of a fault."""
    with reading(path):
        is_json = path.suffix.lower() == ".json"
        text = read_text(path, MAX_JSON_BYTES if is_json else MAX_YAML_BYTES)
        if is_json and (task := _frozen(text)) and _fits(task, domain.rules):
            return [task if task.domain == domain.name else task.model_copy(update={"domain": domain.name})]
        from twentyfold_servers.tasks.for_each import read_written

        if not is_json:
            return list(read_written(parse_yaml(text), path.stem, domain))
        document = parse_json(text)
        if len(text) > MAX_YAML_BYTES:
            raise FileValueError(
                f"it is not a frozen task, and a written one is limited to {MAX_YAML_BYTES // 2**20} MiB."
            )
        # JSON is YAML, whose reader knows lines. A tab can stand in JSON only between values.
        return list(read_written(parse_yaml(text.replace("\t", " ")) if document else document, path.stem, domain))


def _frozen(text: str) -> Task | None:
    """A task in the stored form that names its domain was written by a program, and needs no reading."""
    try:
        task = Task.model_validate_json(text)
    except ValidationError:
        return None
    effects = (effect for ending in task.expect.parts for effect in ending.effects)
    filled = all(effect.before for effect in effects if effect.change == "update")
    return task if task.domain and filled else None


def _fits(task: Task, rules: GradingRules) -> bool:
    """Whether its tables and columns still exist. If not, the reader of written tasks says which is gone."""
    tables = {f"{home}.{name}": table for home, named in rules.databases.items() for name, table in named.items()}
    tables |= rules.databases[rules.home]
    used = [(name, row) for name, rows in task.rows.items() for row in rows]
    for effect in (effect for ending in task.expect.parts for effect in ending.effects):
        used.append((f"{effect.database or rules.home}.{effect.table}", {**(effect.key or {}), **effect.values}))
    return all(name in tables and row.keys() <= tables[name].columns.keys() for name, row in used)


def read_sources(folder: Path) -> dict[str, str]:
    """The Python files beside the tasks, which their checks can name. For `GradingRules.sources`."""
    sources = {}
    for path in sorted(folder.glob("[!._]*.py")):
        with reading(path):
            sources[path.name] = read_text(path, MAX_YAML_BYTES)
            try:
                ast.parse(sources[path.name])
            except SyntaxError as error:
                raise FileValueError(f"SyntaxError: {error.msg}.", line=error.lineno or 0) from None
    return sources
