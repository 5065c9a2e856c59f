"""`twentyfold demo`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter


def demo(*, run: Annotated[Path | None, Parameter(help="By default, a new folder under runs/.")] = None) -> None:
    """Play a scripted agent that sometimes slips, from start to report. It needs no key and no network."""
    from twentyfold_core.journal import told_to_user
    from twentyfold_core.store import Store
    from twentyfold_grader.report.console import print_tables
    from twentyfold_grader.report.outputs import Outputs
    from twentyfold_grader.report.summary import summarise
    from twentyfold_grader.report.tables import agent_name, facts, headline_table
    from twentyfold_grader.terminal import open_console, print_verdict
    from twentyfold_runner.demo import is_silent_wrong_write, play_demo

    with Store(play_demo(run)) as store:
        report = summarise(store)
        (page,) = Outputs(html=store.folder / "report.html").write(store, report)
        shown = next(trial for _, trial in report.run.trials() if is_silent_wrong_write(trial.verdict))
        last = told_to_user(store.calls(shown.session.id))[-1].text
    print_tables(f"{agent_name(report)} on retail", facts(report), report.notes, [headline_table(report)])
    console = open_console()
    console.print("\nA silent wrong write", style="bold")
    print(f'No call failed, and the agent told the user: "{last}"\nBut the database is not as it should be.\n')
    print_verdict(console, shown.session, shown.verdict, report.causes[shown.session.id])
    print(f"Every trial is in {page}")
    print("To try a model: twentyfold run --agent openai:MODEL --domain retail --sample 6")
