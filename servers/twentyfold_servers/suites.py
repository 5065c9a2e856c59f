"""Writing a generated suite where `--domain` can load it."""

import json
from collections.abc import Iterator
from pathlib import Path

from twentyfold_core.errors import InputError
from twentyfold_servers.backend import Backend
from twentyfold_servers.discovery import installed, load
from twentyfold_servers.domain import MANIFEST, Domain
from twentyfold_servers.files.documents import reading
from twentyfold_servers.files.settings_files import read_toml
from twentyfold_servers.scenarios.generate import generate
from twentyfold_servers.tasks.files import files_with_queries


def kit_domains(where: str) -> Iterator[Domain]:
    """The domains at a name or path, each of which must be written with the kit."""
    for domain in load(where):
        if not isinstance(domain, Domain):
            raise InputError(f"The domain {domain.name} is not written with the kit, so it has no models or scenarios.")
        yield domain


def write_suite(where: str, seed: int, folder: Path | None) -> Iterator[tuple[Backend, Path]]:
    """Generate into FOLDER/NAME, or with no folder over the domain's own data. Yields each suite and its folder."""
    if folder is None:
        yield from ((generate(domain, seed, domain.data), domain.data) for domain in kit_domains(where))
        return
    origin = where if where in installed(pressure=True) else str(Path(where).resolve())
    manifest = f"extends = {json.dumps(origin, ensure_ascii=False)}\n"
    domains = load(where)
    for domain in domains:
        target, queries = folder / domain.name, files_with_queries(domain.tasks_folder)
        if isinstance(domain, Domain) and domain.scenarios:
            _prepare(target, is_ours=(target / "suite.json").exists())
            written = generate(domain, seed, target)
            # The domain's other written tasks name rows of its own seed, which this suite may lack.
            for path in [*queries, *domain.tasks_folder.glob("*.py")] if queries else ():
                (written.tasks_folder / path.name).write_bytes(path.read_bytes())
            (target / MANIFEST).write_text(manifest, "utf-8")
            yield written, target
            continue
        if not queries:
            raise InputError(
                f"The domain {domain.name} has no scenarios, and no task with `for_each`, to generate from."
            )
        if len(domains) > 1 or target.resolve() == Path(origin):
            raise InputError(f"To draw other rows for {domain.name}, give --domain the folder that holds its tasks.")
        _prepare(target, is_ours=_is_a_draw(target))
        (target / MANIFEST).write_text(f"{manifest}draw = {seed}\n", "utf-8")
        yield load(str(target.resolve()))[0], target


def _is_a_draw(folder: Path) -> bool:
    manifest = folder / MANIFEST
    with reading(manifest):
        return manifest.is_file() and "draw" in read_toml(manifest)


def _prepare(target: Path, *, is_ours: bool) -> None:
    try:
        target.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write to {target}: {error.strerror}.") from error
    if any(target.iterdir()) and not is_ours:
        raise InputError(f"{target} holds files that are not a generated suite. Choose another folder.")
