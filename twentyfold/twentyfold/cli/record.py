"""twentyfold record"""

from pathlib import Path

from twentyfold.cli.runs import chosen_run
from twentyfold_core.errors import InputError


def record(
    session: str | None = None,
    /,
    *,
    run: Path | None = None,
    out: Path | None = None,
    force: bool = False,
    domain: str | None = None,
) -> None:
    """Write a task file that expects what a session did, and check it.

    If the session is at a standing address, this ends it, so that the next start_task gets a fresh fork.

    Parameters
    ----------
    session
        A session's id, or enough of its start. By default, the run's last session.
    run
        The run folder. By default, runs/standing if it has a session, or else the one under runs/ last written.
    out
        The YAML file to write; its name is the task's id. By default, the task's draft under this folder, or else
        TASK.yaml.
    force
        Replace a file that exists.
    domain
        The domain to replay the session on. By default, the one that the task's file is in, or that is installed.
    """
    from twentyfold_core.journal import FINISH_TASK
    from twentyfold_core.printable import printable
    from twentyfold_core.store import Store
    from twentyfold_grader.queue import grade_session
    from twentyfold_runner.recording.writing import audit_advice, domain_of, recorded
    from twentyfold_servers.tasks.recording import find_draft, write_task

    if out is not None and out.suffix not in (".yaml", ".yml"):
        raise InputError(f"--out must name a .yaml file, not {out}.")
    with Store(chosen_run(run, session=session, prefer_standing=True)) as store:
        session = session or store.latest_id()
        if session is None:
            raise InputError(f"{store.folder} has no session to record.")
        found = store.session(session)
        version, calls = store.task_version(found.edition), store.calls(found.id)
        rules = store.rules(version.rules)
        if found.error or not recorded(version.task, rules, calls).written["reference"]:
            raise InputError(f"Session {found.id} cannot be recorded. {found.error or 'It has done nothing yet.'}")
        path = out or find_draft(version.task) or Path(f"{found.task}.yaml")
        backend, why_not = domain_of(version, path, domain)
        recording = recorded(version.task, backend.rules if backend else rules, calls, backend)
        written = recording.written
        write_task(path, version.task, written, recording.notes, force=force)
        released = store.move_addresses_on(found.id)
        if released and version.task.expect.draft:
            # So that the next `grade` does not take it for new.
            store.add_verdict(found.id, found.edition, grade_session(store, found))
    print(f"Wrote {path} from session {found.id} of {store.folder}.")
    if released:
        print("The standing address is free for the next task.")
    if "expect" not in written:
        print("The session changed nothing, so the task is still a draft. Add what the user must be told, under")
        print("`expect: reply: tell`; otherwise an agent that does nothing would pass.")
    if not any(FINISH_TASK in step for step in written["reference"]):
        print("The session never called finish_task. Add that step if the task checks the reply.")
    if path.resolve().parent.name != "tasks":
        print("Move it into the domain's tasks/ folder.")
        if path.stem == found.task:
            print(f"Give it another name first, unless it is to replace the task {found.task}.")
    for line in (*recording.notes, *audit_advice(recording.audit_tables)):
        print(printable(line))
    if why_not:
        print(f"It was not replayed, so it may expect values that vary. {why_not}")
    elif recording.problems:
        print("It is not certified yet:", *(f"  {printable(problem)}" for problem in recording.problems), sep="\n")
    elif recording.report:
        print("It is certified.")
