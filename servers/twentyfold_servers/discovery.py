"""Finding a domain by its installed name or by its folder."""

import copy
import hashlib
import importlib.util
import sys
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path

from twentyfold_core.errors import InputError, unknown
from twentyfold_core.rules import Column
from twentyfold_servers.author_errors import authors_code
from twentyfold_servers.backend import Backend
from twentyfold_servers.domain import MANIFEST, Domain
from twentyfold_servers.files.cells import known_as, named, read_value
from twentyfold_servers.files.documents import FileValueError, reading, within
from twentyfold_servers.files.settings_files import read_toml

GROUP = "twentyfold.domains"
PRESSURE_GROUP = "twentyfold.pressure"
HARD_GROUP = "twentyfold.hard"
"""The two groups of domains that are left out of the default suite."""


def installed(*, pressure: bool = False) -> dict[str, EntryPoint]:
    """The entry points of the installed domains, by name. `pressure` adds all those outside the default suite."""
    groups = (GROUP, PRESSURE_GROUP, HARD_GROUP) if pressure else (GROUP,)
    return {point.name: point for group in groups for point in entry_points(group=group)}


def load(where: str) -> list[Backend]:
    """The domain with this name, or those at this path: a Python file, a domain's folder, or a folder of them."""
    return _load(where, Path(), ())


def _load(where: str, base: Path, extending: tuple[Path, ...]) -> list[Backend]:
    points = installed(pressure=True)
    if where in points:
        spec = importlib.util.find_spec(points[where].module.partition(".")[0])
        folder = Path(spec.origin).parent if spec and spec.origin else None
        with authors_code(folder, points[where].value):
            return [_served(points[where].load(), points[where].value)]
    path = base / Path(where).expanduser()
    try:
        if path.is_file() and path.suffix == ".py":
            return [_from_python(path)]
        if path.is_file() and path.suffix.lower() == ".toml" and path.name != "pyproject.toml":
            return [_from_manifest(path, extending)]
        is_folder = path.is_dir()
    except (OSError, ValueError):
        is_folder = False
    if not is_folder:
        raise InputError(f"{unknown('domain', where, points)} It is not a folder or a Python file either.")
    if (path / MANIFEST).is_file():
        return [_from_manifest(path / MANIFEST, extending)]
    for name in ("__init__.py", "domain.py"):
        if (path / name).is_file():
            return [_from_python(path / name)]
    if (path / "pyproject.toml").is_file() and (declared := _from_project(path / "pyproject.toml")):
        return declared
    if manifests := sorted(path.glob(f"*/{MANIFEST}")):
        return [_from_manifest(manifest, extending) for manifest in manifests]
    raise InputError(
        f"{path} holds no domain: it has no {MANIFEST}, __init__.py or domain.py, and no pyproject.toml with a "
        f"{GROUP} entry point."
    )


def _served(found: object, origin: str) -> Backend:
    if not isinstance(found, Backend):
        raise InputError(f"{origin} must be a twentyfold.Domain, not {type(found).__name__}.")
    return found


def _from_project(path: Path) -> list[Backend]:
    """The domains that the project would register if it were installed."""
    found = []
    with reading(path):
        for target in read_toml(path).get("project", {}).get("entry-points", {}).get(GROUP, {}).values():
            module, _, attribute = str(target).partition(":")
            stems = [root.joinpath(*module.split(".")) for root in (path.parent, path.parent / "src")]
            files = [file for stem in stems for file in (stem / "__init__.py", Path(f"{stem}.py")) if file.is_file()]
            if not files or "." in module:
                raise FileValueError(
                    f"there is no top-level package or module {module!r} beside it, or under src/.", target
                )
            found.append(_from_python(files[0], attribute))
    return found


def _from_python(path: Path, attribute: str = "domain") -> Backend:
    path = path.resolve()
    name = _module_name(path)
    if name not in sys.modules:
        spec = importlib.util.spec_from_file_location(name, path)
        assert spec is not None and spec.loader is not None
        sys.modules[name] = module = importlib.util.module_from_spec(spec)
        # As for a script, files beside a lone module can be imported. They come last, so they hide no library.
        if path.name != "__init__.py" and str(path.parent) not in sys.path:
            sys.path.append(str(path.parent))
        try:
            with authors_code(path.parent, path):
                spec.loader.exec_module(module)
        except BaseException:
            for loaded in [other for other in sys.modules if other.partition(".")[0] == name]:
                del sys.modules[loaded]
            raise
    if not hasattr(sys.modules[name], attribute):
        raise InputError(f"{path} needs a twentyfold.Domain named `{attribute}`.")
    domain = _served(getattr(sys.modules[name], attribute), f"`{attribute}` in {path}")
    if isinstance(domain, Domain):
        _finish_loading(domain, path)
    return domain


def _module_name(path: Path) -> str:
    """Its own name where that hides nothing else, so that it can import its parts by that name."""
    own = path.parent.name if path.name == "__init__.py" else path.stem
    if own in sys.modules:
        free = Path(getattr(sys.modules[own], "__file__", None) or "").resolve() == path
    elif free := own.isidentifier():
        spec = importlib.util.find_spec(own)
        # An installed copy of a domain gives way to the folder that was asked for.
        domains = {point.module for point in installed().values()}
        free = spec is None or spec.origin is None or Path(spec.origin).resolve() == path or own in domains
    return own if free else f"twentyfold_folder_{hashlib.sha256(bytes(path)).hexdigest()[:12]}"


def _finish_loading(domain: Domain, path: Path) -> None:
    """Annotations and foreign keys are resolved on first use. Their faults are the author's too."""
    for tool in domain.functions.values():
        code = getattr(tool.function, "__code__", None)
        where = f"{code.co_filename}, line {code.co_firstlineno}" if code else path
        with authors_code(path.parent, where):
            try:
                _ = tool.spec
            except InputError as error:
                raise InputError(f"{where}: {error}") from None
    with authors_code(path.parent, path):
        _ = domain.tables


def _from_manifest(path: Path, extending: tuple[Path, ...]) -> Backend:
    """`extends = NAME` serves that domain's tools and policy on the seed rows and tasks beside the file.

    With `draw`, it serves that domain on its own seed and tasks, whose queries draw other rows.
    `command` serves an outside server, `servers` several, and `backend` a user's Python class.
    """
    with reading(path):
        document = read_toml(path)
        if any(known_as(key, ["backend"]) for key in document):
            from twentyfold_servers.python.domain import PythonBackend

            return PythonBackend(path, document)
        if any(known_as(key, ["servers", "services"]) for key in document):
            from twentyfold_servers.stack import Stack

            return Stack(path, document, lambda where: _named_in(path, where, extending))
        if any(known_as(key, ["command", "seed"]) for key in document):
            from twentyfold_servers.outside.domain import Outside
            from twentyfold_servers.outside.settings import read_settings

            return Outside(read_settings(path, document))
        if not document:
            raise FileValueError(
                "it has no keys. Give a server's `command` and `seed`, or the domain that it `extends`."
            )
        manifest = named("key", document, ["extends", "draw", "command", "seed", "backend", "servers"])
        if not isinstance(extends := manifest.get("extends"), str) or not extends.strip():
            raise FileValueError("`extends` must name a domain, or give its folder.", extends)
        base = _named_in(path, extends, extending)
        if "draw" in manifest:
            with within("draw", manifest["draw"]):
                return _redrawn(base, read_value(manifest["draw"], Column(type="integer")))
        if not isinstance(base, Domain):
            raise FileValueError("only a domain written with the kit can be extended.", extends)
    return base.with_data(path.parent.resolve())


def _redrawn(domain: Backend, draw: int) -> Backend:
    # A kit domain lives in its module, where the next load finds it again. Any other is made anew by each load.
    if isinstance(domain, Domain):
        domain = copy.copy(domain)
        vars(domain).pop("tasks", None)
    domain.draw = draw
    return domain


def _named_in(manifest: Path, where: str, extending: tuple[Path, ...]) -> Backend:
    """The domain that a manifest builds on. Raises FileValueError."""
    if manifest.resolve() in extending:
        raise FileValueError("the domain extends itself.", where)
    try:
        return _load(where.strip(), manifest.parent, (*extending, manifest.resolve()))[0]
    except InputError as error:
        raise FileValueError(str(error), where) from None
