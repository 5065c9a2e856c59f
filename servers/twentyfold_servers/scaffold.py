"""Writing a new domain's folder from the template."""

import re
from pathlib import Path

from twentyfold_core.errors import InputError
from twentyfold_servers.discovery import installed
from twentyfold_servers.tasks.schema import schema_text

_TEMPLATE = Path(__file__).with_name("template")
_HARMLESS = (".git", ".venv", ".DS_Store")


def write_domain(folder: Path, name: str | None = None) -> str:
    """Fill a new or empty folder, and return the domain's name, which is the folder's by default."""
    name = name or re.sub(r"[^a-z0-9]+", "-", folder.resolve().name.lower()).strip("-")
    if not re.fullmatch(r"[a-z](?:[a-z0-9-]{0,38}[a-z0-9])?", name):
        rule = "up to 40 lower-case letters, digits and hyphens, starting with a letter"
        raise InputError(f"A domain cannot be named {name!r}: a name is {rule}. Pass --name.")
    if name in installed(pressure=True):
        raise InputError(f"A domain named {name} is already installed. Choose another folder, or pass --name.")
    package = f"{name.replace('-', '_')}_domain"
    files = {Path("task.schema.json"): schema_text()}
    for source in sorted(_TEMPLATE.rglob("*.tmpl")):
        parts = source.relative_to(_TEMPLATE).with_suffix("").parts
        if "tasks" in parts:
            # Task ids are shared by every domain of a run.
            parts = (*parts[:-1], f"{name}-{parts[-1]}")
        target = Path(*({"package": package, "dot-gitignore": ".gitignore"}.get(part, part) for part in parts))
        files[target] = source.read_text("utf-8").replace("@NAME@", name).replace("@PACKAGE@", package)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if any(path.name not in _HARMLESS for path in folder.iterdir()):
            raise InputError(f"{folder} is not empty. Choose a new or empty folder.")
        for target, text in files.items():
            (folder / target).parent.mkdir(parents=True, exist_ok=True)
            (folder / target).write_bytes(text.encode())
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}.") from error
    return name
