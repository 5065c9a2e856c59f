"""Packing the files that a worker on another machine needs. They keep their places, so relative paths still hold."""

import io
import os
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from twentyfold_core.errors import InputError
from twentyfold_core.folders import DATABASE
from twentyfold_runner.workers.messages import WorkerConfig
from twentyfold_servers.catalog import Catalog
from twentyfold_servers.discovery import installed
from twentyfold_servers.domain import MANIFEST, Domain
from twentyfold_servers.files.cells import known_as
from twentyfold_servers.files.settings_files import read_toml

MAX_BYTES = 2**30
MAX_FILES = 50_000
_LEFT_OUT = ("__pycache__", "node_modules")
_MARKS_LEFT_OUT = ("pyvenv.cfg", DATABASE)
"""Of a virtual environment, and of a run folder."""


class Bundle:
    """A zip archive of the domains' folders and the agent's file."""

    def __init__(self, config: WorkerConfig, catalog: Catalog) -> None:
        """Raises InputError if a file cannot be read, or there are too many."""
        names = installed(pressure=True)
        self._domains = {where: Path(where).expanduser().resolve() for where in config.domains if where not in names}
        self._agent = _file_of(config.agent)
        roots = {self._agent[1]} if self._agent else set()
        self._prompt = config.options.system_prompt and config.options.system_prompt.resolve()
        roots |= {self._prompt} if self._prompt else set()
        for path in self._domains.values():
            roots |= _with_bases(path)
        for name, domain in catalog.domains.items():
            if catalog.sources[name] in self._domains and isinstance(domain, Domain) and domain.data.is_dir():
                roots.add(domain.data.resolve())
        self.archive = _packed(roots)

    def unpacked(self, config: WorkerConfig, scratch: Path) -> WorkerConfig:
        """The config for a worker that has the archive in `scratch`/files."""
        root, agent = scratch / "files", config.agent
        there = {where: str(root / _inside(path)) for where, path in self._domains.items()}
        if self._agent:
            before, path, after = self._agent
            agent = f"{before}{root / _inside(path)}{after}"
        domains = [there.get(where, where) for where in config.domains]
        options = replace(config.options, system_prompt=self._prompt and root / _inside(self._prompt))
        return replace(config, options=options, agent=agent, domains=domains, folder=scratch / "run", mirrored=True)


def _file_of(agent: str | bytes) -> tuple[str, Path, str] | None:
    """For a function in a file, or a recording: the text before the file, the file, and the text after it."""
    kind, _, rest = agent.partition(":") if isinstance(agent, str) else ("", "", "")
    where, _, function = rest.rpartition(":")
    if kind in ("py", "chat") and where.endswith(".py"):
        return f"{kind}:", Path(where).resolve(), f":{function}"
    return ("replay:", Path(rest).resolve(), "") if kind == "replay" else None


def _with_bases(path: Path) -> set[Path]:
    """A domain's folder, and those of the domains that it extends or has among its servers."""
    folder = path if path.is_dir() else path.parent
    if path.is_dir():
        manifests = [path / MANIFEST] if (path / MANIFEST).is_file() else [*path.glob(f"*/{MANIFEST}")]
    else:
        manifests = [path] if path.suffix.lower() == ".toml" else []
    found = {folder}
    for manifest in manifests:
        document = read_toml(manifest)
        servers = [table for key in document if known_as(key, ["servers"]) for table in document[key].values()]
        for key, base in (item for table in (document, *servers) for item in table.items()):
            if known_as(key, ["extends", "domain"]) and base.strip() not in installed(pressure=True):
                found |= _with_bases((manifest.parent / Path(base.strip()).expanduser()).resolve())
    return found


def _packed(roots: set[Path]) -> bytes:
    files: set[Path] = set()
    size, packed = 0, io.BytesIO()
    try:
        for root in sorted(roots):
            for file in (file for file in _files(root) if file not in files):
                files.add(file)
                size += file.stat().st_size
                if size > MAX_BYTES or len(files) > MAX_FILES:
                    raise InputError(
                        f"{root} is too large to ship: the limit is {MAX_BYTES / 2**30:g} GiB in {MAX_FILES:,} "
                        "files. Give the domain a folder of its own, or install it on every node."
                    )
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
            for file in sorted(files):
                archive.write(file, _inside(file))
    except OSError as error:
        raise InputError(f"Cannot ship {error.filename}: {error.strerror}.") from error
    return packed.getvalue()


def _files(root: Path) -> Iterator[Path]:
    """Hidden files stay behind, since that is where keys are kept."""
    if root.is_file():
        yield root
    for name, folders, names in os.walk(root, followlinks=True):
        folder = Path(name)
        folders[:] = [inner for inner in folders if _is_shipped(folder / inner)]
        yield from (folder / file for file in names if not file.startswith(".") and (folder / file).is_file())


def _is_shipped(folder: Path) -> bool:
    hidden = folder.name.startswith(".") or folder.name in _LEFT_OUT
    loops = folder.is_symlink() and any(folder.resolve() == above.resolve() for above in folder.parents)
    return not (hidden or loops or any((folder / mark).exists() for mark in _MARKS_LEFT_OUT))


def _inside(path: Path) -> Path:
    return path.relative_to(path.anchor)
