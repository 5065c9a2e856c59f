"""Turning a failure in an author's Python into a message that names their file and line."""

import sysconfig
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from twentyfold_core.errors import InputError, TwentyfoldError

_OURS = {"twentyfold_servers", "twentyfold_core", "twentyfold_systems", "twentyfold_proxy", "twentyfold_runner"}


@contextmanager
def authors_code(folder: Path | None, fallback: object) -> Iterator[None]:
    """`folder` holds the author's files. `fallback` is named when none of them is in the traceback."""
    try:
        yield
    except (Exception, SystemExit) as error:
        frames = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
        said = str(error).partition("\n(Background on this error")[0]
        if isinstance(error, SyntaxError):
            frames.append((error.filename or "", error.lineno))
            said = error.msg
        places = [f"{file}, line {line}" for file, line in frames if _is_authors(Path(file), folder)]
        if isinstance(error, InputError) and not places:
            raise
        kind = "" if isinstance(error, TwentyfoldError) else f"{type(error).__name__}: "
        notes = "".join(f" ({note})" for note in getattr(error, "__notes__", ()))
        raise InputError(f"{places[-1] if places else fallback}: {kind}{said}{notes}") from error


def raised_at(error: BaseException, function: object = None) -> str:
    """The innermost file and line of an author's code, in brackets, if any. `function` is theirs wherever it is."""
    own = getattr(getattr(function, "__code__", None), "co_filename", None)
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [frame for frame in frames if frame.filename == own or _is_authors(Path(frame.filename), None)]
    return f" ({theirs[-1].filename}, line {theirs[-1].lineno})" if theirs else ""


def _is_authors(file: Path, folder: Path | None) -> bool:
    if not file.is_file() or _OURS.intersection(file.parts[-4:]):
        return False
    libraries = [Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib", "platlib")]
    shared = [library for library in libraries if file.is_relative_to(library)]
    if folder is None:
        return not shared
    # A virtual environment may be inside the author's folder, or their package inside one.
    return file.is_relative_to(folder) and all(folder.is_relative_to(library) for library in shared)
