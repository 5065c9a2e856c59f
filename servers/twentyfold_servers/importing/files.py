"""Reading the user's files, and writing a folder whole or not at all."""

import json
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from twentyfold_core.errors import InputError
from twentyfold_servers.files.documents import read_text, reading

T = TypeVar("T")


def text_of(path: Path, max_mebibytes: int = 64) -> str:
    """A file's text, or an InputError if it is unreadable or too large."""
    with reading(path):
        return read_text(path, max_mebibytes * 2**20)


def parsed(text: str, path: Path, first_line: int = 1) -> Any:
    """The JSON in `text`, or an InputError that names the file and line."""
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise InputError(f"{path}, line {line}: not valid JSON: {error.msg} (column {error.colno}).") from None
    except (ValueError, RecursionError):
        raise InputError(f"{path}: the JSON is nested too deeply, or a number has too many digits.") from None


def shaped(value: Any, shape: type[T], where: object) -> T:
    """The value validated as `shape`, or an InputError that names the field."""
    try:
        return TypeAdapter(shape).validate_python(value)
    except ValidationError as error:
        problem = error.errors()[0]
        field = ".".join(map(str, problem["loc"]))
        wrong = "an object belongs here" if problem["type"] == "model_type" else problem["msg"]
        raise InputError(f"{where}{f', at {field}' if field else ''}: {wrong.removeprefix('Value error, ')}.") from None


@contextmanager
def written_whole(folder: Path) -> Iterator[Path]:
    """A hidden folder to fill. What it holds becomes `folder`, which must be new or empty, only if all goes well."""
    target = Path(os.path.realpath(folder))
    try:
        exists = target.exists()
        if exists and (not target.is_dir() or any(target.iterdir())):
            raise InputError(f"{folder} is not an empty folder. Choose a new or empty one.")
        home = next(place for place in (target, *target.parents) if place.exists())
        draft = home / f".importing-{secrets.token_hex(4)}"
        draft.mkdir()
        try:
            yield draft
            if exists:
                # It may be somebody's working directory, so it is filled and not replaced.
                for part in list(draft.iterdir()):
                    part.rename(target / part.name)
            else:
                target.parent.mkdir(parents=True, exist_ok=True)
                draft.rename(target)
        finally:
            with suppress(FileNotFoundError):
                shutil.rmtree(draft)
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}.") from error
