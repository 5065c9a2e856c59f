"""`twentyfold demo`."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

if TYPE_CHECKING:
    from twentyfold_grader.report.results import Results


def demo(*, run: Annotated[Path | None, Parameter(help="By default, a new folder under runs/.")] = None) -> None:
    """Play a scripted chat agent, catch its false claim, and stop its regression. It needs no key and no network."""
    from twentyfold_core.folders import new_run
    from twentyfold_runner.demo import BASELINE, PAGE, play_edited, play_sound

    folder = run or new_run("demo")
    print("The agent here is a script, not a model. Twentyfold plays the customer and serves the shop's tools.")
    with TemporaryDirectory() as scratch:
        first = Path(scratch, "baseline")
        _heading("1. A chat agent plays two tasks, twenty times each")
        _show_chat(first, play_sound(first))
        _heading("2. After a bad edit, it plays them again")
        edited = play_edited(folder, first / BASELINE)
        shutil.copy(first / BASELINE, folder)
    _show_failures(folder, edited)
    _heading("3. The first run's baseline (A) stops the edit (B)")
    _show_gate(edited)
    print(f"\nIn CI, this exits 1: twentyfold compare {folder / BASELINE} {folder} --fail-if-worse")
    print(f"Every trial of the edited agent is in {folder / PAGE}")
    print("To test yours: twentyfold run --agent chat:URL --tools-at URL --domain retail --sample 5")


def _heading(text: str) -> None:
    from twentyfold_grader.terminal import open_console

    open_console().print(f"\n{text}\n", style="bold")


def _show_scores(results: "Results") -> None:
    from twentyfold_grader.report.tables import headlines, percent

    scores = ", ".join(f"{name} {percent(estimate.value)}" for name, _, estimate in headlines(results.report))
    print(f"{results.report.versions.name} (scripted): {scores}")


def _show_chat(folder: Path, results: "Results") -> None:
    from twentyfold_core.journal import transcript
    from twentyfold_core.store import Store

    _, trial = next(iter(results.report.run.trials()))
    with Store(folder) as store:
        for message in transcript(store.calls(trial.session.id)):
            print(f"  {message.speaker + ':':6} {message.text}")
    print()
    _show_scores(results)


def _show_failures(folder: Path, results: "Results") -> None:
    from twentyfold_core.journal import told_to_user
    from twentyfold_core.store import Store
    from twentyfold_grader.terminal import open_console, print_verdict
    from twentyfold_runner.demo import is_false_claim, is_silent_wrong_write

    _show_scores(results)
    report, console = results.report, open_console()
    for title, is_one in (
        ("A false claim. The rows are right, but", is_false_claim),
        ("A silent wrong write. No call failed, and", is_silent_wrong_write),
    ):
        trial = next(trial for _, trial in report.run.trials() if is_one(trial.verdict))
        with Store(folder) as store:
            last = told_to_user(store.calls(trial.session.id))[-1].text
            session = store.session(trial.session.id)
        print(f'\n{title} the agent said:\n  "{last}"\n')
        print_verdict(console, session, trial.verdict, report.causes.get(trial.session.id))


def _show_gate(results: "Results") -> None:
    from twentyfold_grader.report.console import print_tables
    from twentyfold_grader.report.tables import gate_table

    assert results.comparison is not None
    print_tables(results.comparison.title(), results.comparison.facts(), (), [gate_table(results.gates)])
