"""Writing a generated suite where `--domain` can load it."""

import json
from collections.abc import Iterator
from pathlib import Path

from twentyfold_core.errors import InputError
from twentyfold_servers.discovery import installed, load
from twentyfold_servers.domain import MANIFEST, Domain
from twentyfold_servers.kit.backend import KitBackend
from twentyfold_servers.scenarios.generate import generate


def kit_domains(where: str) -> Iterator[Domain]:
    """The domains at a name or path, each of which must be written with the kit."""
    for domain in load(where):
        if not isinstance(domain, Domain):
            raise InputError(f"The domain {domain.name} is not written with the kit, so it has no models or scenarios.")
        yield domain


def write_suite(where: str, seed: int, folder: Path | None) -> Iterator[KitBackend]:
    """Generate into FOLDER/NAME, or with no folder over the domain's own data."""
    for domain in kit_domains(where):
        if folder is None:
            yield generate(domain, seed, domain.data)
            continue
        target = folder / domain.name
        try:
            target.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot write to {target}: {error.strerror}.") from error
        if any(target.iterdir()) and not (target / "suite.json").exists():
            raise InputError(f"{target} holds files that are not a generated suite. Choose another folder.")
        written = generate(domain, seed, target)
        origin = where if where in installed(pressure=True) else str(Path(where).resolve())
        (target / MANIFEST).write_text(f"extends = {json.dumps(origin, ensure_ascii=False)}\n", "utf-8")
        yield written
