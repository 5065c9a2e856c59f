"""Writing a tau2 domain folder as one that `--domain` loads."""

import json
import os
from pathlib import Path

from twentyfold_core.errors import InputError
from twentyfold_servers.domain import Domain
from twentyfold_servers.importing.files import written_whole
from twentyfold_tau import airline, retail
from twentyfold_tau.desk import Record
from twentyfold_tau.library.importer import DOMAINS, import_library_domain
from twentyfold_tau.source import read_source
from twentyfold_tau.tasks import converted, write_task

_LOADERS = {"retail": retail.load, "airline": airline.load}
_DOMAIN_FILE = '''\
"""Written by `twentyfold import tau`. The policy, seed rows and tasks beside it are tau-bench's, under its licence."""

from pathlib import Path

from twentyfold_tau.{name} import load

domain = load(Path(__file__).parent)
'''


def import_domain(
    source: Path,
    folder: Path,
    python: str | None = None,
    solo: bool = False,
    split: str | None = None,
    retrieval: str | None = None,
) -> tuple[str, int]:
    """Returns the domain's name and its number of tasks."""
    real = Path(os.path.realpath(source))
    if real.name in DOMAINS and os.path.isdir(real):
        return import_library_domain(real, folder, python, solo, split, retrieval)
    read = read_source(source)
    if python or solo or split or retrieval:
        raise InputError(f"--python, --solo, --split and --retrieval are not for {read.name}, whose tools are our own.")
    with written_whole(folder) as draft:
        (draft / "domain.py").write_bytes(_DOMAIN_FILE.format(name=read.name).encode())
        (draft / "policy.md").write_bytes(read.policy.encode())
        domain = _LOADERS[read.name](draft)
        _write_seed(read.database.rows(), domain, source / "db.json")
        for task in read.tasks:
            try:
                ours = converted(task, [split for split, ids in read.splits.items() if task.id in ids], domain)
                write_task(ours, draft)
            except (InputError, ValueError) as error:
                raise InputError(f"{source / 'tasks.json'}, task {task.id}: {error}") from None
    return domain.name, len(read.tasks)


def _write_seed(tables: dict[str, list[Record]], domain: Domain, origin: Path) -> None:
    seed = domain.data / "seed"
    seed.mkdir()
    try:
        for name, rows in tables.items():
            # Searches answer in the order of db.json, which a table does not keep by itself.
            if "position" in domain.tables[name].columns:
                rows = [{**row, "position": position} for position, row in enumerate(rows)]
            lines = ",\n".join(json.dumps(row, separators=(",", ":"), allow_nan=False) for row in rows)
            (seed / f"{name}.json").write_bytes(f"[\n{lines}\n]\n".encode())
        _ = domain.seeds
    except (InputError, ValueError) as error:
        raise InputError(f"{origin} cannot be loaded: {str(error).replace(f'{seed}{os.sep}', '')}") from None
