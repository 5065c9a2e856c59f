"""twentyfold show"""

from typing import Annotated

from cyclopts import Parameter

from twentyfold.cli.options import Json, RunToRead, print_json
from twentyfold.cli.runs import chosen_run
from twentyfold_core.printable import printable


def show(
    session: Annotated[str, Parameter(help="A session's id, enough of its start, or TASK/TRIAL.")],
    /,
    *,
    run: RunToRead = None,
    whole: Annotated[bool, Parameter(help="Do not shorten long arguments and results.")] = False,
    json: Json = False,
) -> None:
    """Show one session: its calls and its verdict, and for a failure the mistake, a right way and the rules."""
    from twentyfold_core.store import Store
    from twentyfold_grader.causes.stored import failure_of
    from twentyfold_grader.queue import described, grade_session
    from twentyfold_grader.report.trials import session_of_trial
    from twentyfold_grader.terminal import open_console, print_calls, print_guidance, print_verdict

    with Store(chosen_run(run, session=session)) as store:
        chosen = session_of_trial(store, session) if "/" in session else store.session(session).id
        ((found, verdict),) = store.sessions([chosen])
        verdict = verdict or grade_session(store, found)
        calls = store.calls(found.id)
        if json:
            journal = [call.model_dump(mode="json") for call in calls]
            print_json({**described(store, found, verdict), "output": found.output, "journal": journal})
            return
        failure = failure_of(store, found, verdict, calls)
        log = store.folder / "logs" / f"{found.id}.log"
    cause = failure.cause if failure else None
    console = open_console()
    print_calls(console, calls, cause, whole=whole, chat=found.options.chat)
    if found.output:
        print(printable("    output: " + found.output.strip().replace("\n", "\n      ")))
    console.print()
    if failure:
        print_guidance(console, failure, whole=whole)
    print_verdict(console, found, verdict, cause)
    if log.exists():
        print(f"The agent's log is {log}")
