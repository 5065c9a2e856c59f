"""Filling a template into a page that needs no other file."""

import base64
import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TextIO

from jinja2 import Environment, FileSystemLoader, StrictUndefined

_ASSETS = Path(__file__).with_name("assets")


def write_offline(file: TextIO, template: str, styles: Sequence[str], scripts: Sequence[str], **values: Any) -> None:
    """Write a template of assets/. It also gets the named assets as `style` and `script`, and `script_hash`."""
    script = _joined(scripts)
    script_hash = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    environment = Environment(
        loader=FileSystemLoader(_ASSETS), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    page = environment.get_template(template)
    file.writelines(page.generate(style=_joined(styles), script=script, script_hash=script_hash, **values))


def _joined(names: Sequence[str]) -> str:
    return "\n".join((_ASSETS / name).read_text(encoding="utf-8") for name in names)
