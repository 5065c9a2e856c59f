"""twentyfold grade"""

from collections import Counter
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from twentyfold.cli.options import Domains, Json, RunToRead, print_json
from twentyfold.cli.runs import chosen_run, command_on, point_to_standing
from twentyfold_core.errors import InputError

if TYPE_CHECKING:
    from twentyfold_core.session import Session
    from twentyfold_core.store import Store
    from twentyfold_core.verdict import Verdict

_MAX_SHOWN = 10


def grade(
    *,
    run: RunToRead = None,
    all: Annotated[bool, Parameter(help="Show every session of the run, and exit 1 unless all passed.")] = False,
    json: Json = False,
    regrade: Annotated[bool, Parameter(help="Grade stored sessions again, by today's tasks and grader.")] = False,
    domain: Annotated[Domains, Parameter(help="With --regrade: the folder of a domain that is not installed.")] = (),
) -> int:
    """Grade what is new in a run, or else show the latest session. Exits 1 unless all of those passed.

    This ends the session at each standing address, so that the next start_task gets a fresh fork.
    """
    from twentyfold_core.store import Store
    from twentyfold_grader.queue import described, grade_ended, grade_session

    if domain and not regrade:
        raise InputError("--domain is only for --regrade: a run holds all that grading it takes.")
    folder = chosen_run(run)
    if run is None and not regrade:
        point_to_standing(folder)
    with Store(folder) as store:
        if regrade:
            return _regrade(store, domain, json=json)
        store.move_addresses_on()
        new = {*grade_ended(store), *store.ungraded_ids()}
        latest = store.latest_id()
        if latest is None:
            raise InputError(f"There is nothing to grade in {store.folder}: no agent has called start_task yet.")
        deciding = new or {latest}
        stored = store.sessions(None if json or all else deciding)
        every = [(session, verdict or grade_session(store, session)) for session, verdict in stored]
        decisive = [pair for pair in every if pair[0].id in deciding]
        if json:
            print_json({"sessions": [described(store, *pair) for pair in every]})
        else:
            decisive = every if all else decisive
            _print(store, decisive, limit=None if all else _MAX_SHOWN, is_old=not new and not all)
    return int(any(verdict.status != "pass" for _, verdict in decisive))


def _regrade(store: "Store", domains: tuple[str, ...], *, json: bool) -> int:
    from twentyfold_grader.queue import described
    from twentyfold_grader.regrade import regrade
    from twentyfold_grader.report.console import print_tables

    found = regrade(store, domains)
    if json:
        sessions = [described(store, session, verdict) for session, verdict in store.sessions() if verdict]
        print_json({**found.plain(), "sessions": sessions})
    else:
        print_tables(found.title(), {}, [], found.tables())
    return int(not found.all_passed)


def _print(store: "Store", graded: list[tuple["Session", "Verdict"]], *, limit: int | None, is_old: bool) -> None:
    from twentyfold_grader.causes.stored import cause_of
    from twentyfold_grader.terminal import open_console, print_verdict

    console = open_console()
    if is_old:
        console.print("Nothing is new. The latest session:")
    shown = graded
    if limit is not None and len(graded) > limit:
        shown = [pair for pair in graded if pair[1].status != "pass"][:limit]
    for session, verdict in shown:
        if store.task_version(session.edition).task.expect.draft:
            print(f"DRAFT  {session.task}  session {session.id}")
            print("  The task had no `expect` when this was played, so the session is neither a pass nor a fail.")
            print(f"  If it is not recorded yet, run `{command_on(store.folder, 'record', session.id)}`.")
        else:
            print_verdict(console, session, verdict, cause_of(store, session, verdict))
    if len(graded) > 1:
        counts = Counter(verdict.status for _, verdict in graded)
        console.print(f"{counts['pass']:,} passed, {counts['fail']:,} failed, {counts['error']:,} errored.")
    if len(shown) < len(graded):
        console.print("Add --all to see every session, or run `twentyfold report`.")
    elif any(verdict.status != "pass" for _, verdict in graded):
        hint = f"`{command_on(store.folder, 'show', 'SESSION')}` lists a session's calls."
        console.print(hint, style="dim", markup=False, emoji=False, soft_wrap=True)
