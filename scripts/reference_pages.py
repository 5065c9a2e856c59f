"""Write docs/commands.md and docs/api.md from the code: `python scripts/reference_pages.py`."""

import ast
import inspect
import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from itertools import pairwise
from pathlib import Path

import twentyfold
from twentyfold.cli import app

DOCS = Path(__file__).parents[1] / "docs"
NOTE = "`scripts/reference_pages.py` writes this page from the code."
INTERNAL_BASES = {"Backend", "Data", "KitBackend"}
INTERNAL_MEMBERS = {"Context.__init__", "World.__init__", "Story.__init__", "Story.careless_steps", "Story.written"}
"""Only Twentyfold calls these."""


def commands() -> str:
    """cyclopts' own Markdown, without its contents and with one line for each option."""
    text = app.generate_docs()
    text = text[text.index("\n## twentyfold demo") :]
    text = re.sub(r"\n {4}(?=\S)", " ", text)
    text = re.sub(r"\n\n```console\n(.*)\n```", r"\n\n`\1`", text)
    text = re.sub(r" \*\[default: (False|\(\))\]\*|\*\*(Parameters|Arguments)\*\*:\n\n", "", text)
    text = re.sub(r"(?m)^(\* .*\n)\n(?=\* )", r"\1", text)
    intro = f"{NOTE} `twentyfold COMMAND --help` says the same. [Running](running.md) has the exit codes."
    return f"# Commands\n\n{intro}\n{text.rstrip()}\n"


@cache
def statements(module: str) -> list[ast.stmt]:
    """A module's source. Signatures are taken as written there, which is short and the same on any Python."""
    return ast.parse(inspect.getsource(import_module(module))).body


def documented(body: list[ast.stmt]) -> Iterator[tuple[str, ast.stmt, str]]:
    """The name, statement and docstring of each definition and assignment."""
    for node, after in pairwise([*body, None]):
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            yield node.name, node, ast.get_docstring(node) or ""
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            name = ast.unparse(node.targets[0] if isinstance(node, ast.Assign) else node.target)
            is_text = isinstance(after, ast.Expr) and isinstance(after.value, ast.Constant)
            yield name, node, inspect.cleandoc(after.value.value) if is_text else ""


def signature(name: str, node: ast.stmt) -> str:
    """A function as it is called, or a property or field with its type."""
    if isinstance(node, ast.AnnAssign):
        return ast.unparse(node)
    if not isinstance(node, ast.FunctionDef):
        return name
    returns = ast.unparse(node.returns)
    if any(ast.unparse(one).endswith("property") for one in node.decorator_list):
        return f"{name}: {returns}"
    arguments = re.sub(r"^self(, /)?(, )?", "", ast.unparse(node.args))
    return f"{name}({arguments})" + ("" if returns == "None" else f" -> {returns}")


def members(kind: type) -> Iterator[str]:
    """A line for each member, with those that it inherits from a class that has no entry of its own."""
    found: dict[str, str] = {}
    for owner in kind.__mro__:
        is_ours = owner.__module__.startswith("twentyfold") and owner.__name__ not in INTERNAL_BASES
        if not is_ours or (owner is not kind and owner.__name__ in twentyfold.__all__):
            continue
        source = next(node for name, node, _ in documented(statements(owner.__module__)) if name == owner.__name__)
        for name, node, text in documented(source.body):
            is_public = not re.match(r"_[^_]|model_config", name) and (text or isinstance(node, ast.AnnAssign))
            if (name == "__init__" or is_public) and f"{kind.__name__}.{name}" not in INTERNAL_MEMBERS:
                shown = signature(kind.__name__ if name == "__init__" else name, node)
                found.setdefault(name, f"- `{shown}` {' '.join(text.split())}".rstrip())
    yield from (found[name] for name in sorted(found, key=lambda name: name != "__init__"))


def api() -> str:
    """Each name of `twentyfold.__all__`."""
    homes = {name: module for module, names in twentyfold._HOMES.items() for name in names}
    parts = ["# Python API", f"{NOTE} Import each name from `twentyfold`."]
    for name in sorted(twentyfold.__all__, key=str.lower):
        node, text = next((node, text) for found, node, text in documented(statements(homes[name])) if found == name)
        parts.append(f"## {name}")
        if isinstance(node, ast.FunctionDef):
            parts.append(f"`{signature(name, node)}`")
        parts.append(text)
        if isinstance(node, ast.ClassDef):
            kind = getattr(twentyfold, name)
            bases = [base.__name__ for base in kind.__bases__ if base.__name__ in twentyfold.__all__]
            parts += [f"It has all that a [{base}](#{base.lower()}) has." for base in bases]
            parts.append("\n".join(members(kind)))
    return "\n\n".join(filter(None, parts)) + "\n"


def pages() -> dict[str, str]:
    """The text of each page, by its name in docs/."""
    return {"commands.md": commands(), "api.md": api()}


if __name__ == "__main__":
    for page, written in pages().items():
        (DOCS / page).write_text(written, "utf-8")
