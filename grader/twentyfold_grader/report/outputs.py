"""The files that a report or a comparison can be written to."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from twentyfold_core.errors import InputError
from twentyfold_core.folders import DATABASE

if TYPE_CHECKING:
    from twentyfold_core.store import Store
    from twentyfold_grader.report.comparison.answers import Answers
    from twentyfold_grader.report.gates import Gate
    from twentyfold_grader.report.summary import Report


@dataclass(frozen=True, kw_only=True)
class Outputs:
    """Files to write.

    Parameters
    ----------
    html
        Write one offline page, which can open any trial.
    junit
        Write JUnit XML, with one case a task.
    markdown
        Write the summary as Markdown.
    csv
        Write one row a trial.
    jsonl
        Write one line of JSON a trial, with its calls.
    save_baseline
        Write a small file to commit, which later runs can be compared with.
    """

    html: Path | None = None
    junit: Path | None = None
    markdown: Path | None = None
    csv: Path | None = None
    jsonl: Path | None = None
    save_baseline: Path | None = None

    def __post_init__(self) -> None:
        _check(vars(self))

    def write(
        self,
        store: "Store",
        report: "Report",
        gates: Sequence["Gate"] = (),
        by: Sequence[str] = ("domain",),
        comparison: "Answers | None" = None,
    ) -> list[Path]:
        """Write the files that were asked for, and return their paths. A comparison leads the Markdown."""
        # Imported here, since `--help` loads this module for its options.
        from twentyfold_grader.report import files, page
        from twentyfold_grader.report.comparison.baseline import baseline_text
        from twentyfold_grader.report.comparison.files import write_markdown
        from twentyfold_grader.report.comparison.sides import side_of

        def markdown(file: TextIO) -> None:
            if comparison:
                write_markdown(file, comparison)
                file.write("\n")
            files.write_markdown(file, report, gates, by)

        written = _write(
            (self.html, lambda file: page.write_page(file, store, report, gates)),
            (self.junit, lambda file: files.write_junit(file, report, gates)),
            (self.markdown, markdown),
            (self.csv, lambda file: files.write_csv(file, report)),
            (self.jsonl, lambda file: files.write_jsonl(file, store, report)),
        )
        if self.save_baseline:
            # Made before the file is opened, so that a run that is refused leaves the old baseline whole.
            text = baseline_text(side_of(store, report.run))
            written += _write((self.save_baseline, lambda file: file.write(text)))
        return written


@dataclass(frozen=True, kw_only=True)
class ComparisonOutputs:
    """Files to write.

    Parameters
    ----------
    html
        Write one offline page, which opens a trial of each run side by side. Only for two runs.
    junit
        Write JUnit XML, with one case a task, which fails if the task got worse. Only for two runs.
    markdown
        Write the comparison as Markdown, for a pull request.
    """

    html: Path | None = None
    junit: Path | None = None
    markdown: Path | None = None

    def __post_init__(self) -> None:
        _check(vars(self))

    def write(self, answers: "Answers") -> list[Path]:
        """Write the files that were asked for, and return their paths."""
        from twentyfold_grader.report.comparison import files, page

        change, written = answers.change, []
        if change:
            written = _write(
                (self.html, lambda file: page.write_page(file, answers, change)),
                (self.junit, lambda file: files.write_junit(file, answers, change)),
            )
        elif self.html or self.junit:
            raise InputError("--html and --junit hold one run against another. Give two runs.")
        return written + _write((self.markdown, lambda file: files.write_markdown(file, answers)))


def check_apart(outputs: Outputs | ComparisonOutputs | None, read: Sequence[Path | None]) -> None:
    """Raises InputError if a file would be written over a baseline that is being read."""
    baselines = {path.resolve() for path in read if path}
    for name, path in vars(outputs).items() if outputs else ():
        if path and path.resolve() in baselines:
            raise InputError(f"{_flag(name)} would overwrite the baseline {path}. Give another name.")


def _check(paths: Mapping[str, Path | None]) -> None:
    taken: dict[Path, str] = {}
    for name, path in paths.items():
        if path is None:
            continue
        flag = _flag(name)
        if path.is_dir():
            raise InputError(f"{flag} is the folder {path}. Give a file's name.")
        if path.name.startswith(DATABASE):
            raise InputError(f"{flag} would overwrite the run store {path}. Give another name.")
        if taken.setdefault(path.resolve(), flag) != flag:
            raise InputError(f"{taken[path.resolve()]} and {flag} both name {path}. Give each its own file.")


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _write(*writers: tuple[Path | None, Callable[[TextIO], object]]) -> list[Path]:
    for path, writer in writers:
        if path is None:
            continue
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
                writer(file)
        except OSError as error:
            raise InputError(f"Cannot write {path}: {error.strerror}. Choose another file.") from error
    return [path for path, _ in writers if path]
