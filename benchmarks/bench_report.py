"""Reporting on 10,400 trials, and on ten times as many.

The scripted `flaky` agent plays a few tasks, and their sessions are copied under new task ids. The page packs each task
by itself, so copies make it no smaller.
"""

import shutil
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from figures import Figure

from twentyfold_core.store import Store
from twentyfold_grader.report.outputs import Outputs
from twentyfold_grader.report.summary import summarise

TRIALS = 10_400
# Its journals are short, so that 104,000 of them fit on any disk.
SMALL_DOMAIN = Path(__file__).parents[1] / "tests/support/library"


def measure() -> list[Figure]:
    with TemporaryDirectory() as temporary:
        full = _played(Path(temporary, "full"), "--domain", "insurance", "--sample", "13")
        summary, page, file = _report(full, TRIALS)
        figures = [
            Figure("summary of 10,400 trials", summary, "CPU s"),
            Figure("page of 10,400 trials", page, "CPU s"),
            Figure("size of that page", file.stat().st_size / 1e6, "MB", target="under 20 MB"),
            *_opening(file),
        ]
        small = _played(Path(temporary, "small"), "--domain", str(SMALL_DOMAIN))
        once, tenfold = _report(small, TRIALS), _report(small, 10 * TRIALS)
    for part, many, few in zip(("summary", "page"), tenfold[:2], once[:2], strict=True):
        figures.append(Figure(f"{part} of 104,000 short trials, against 10,400", many, "CPU s", few, "about 10x"))
    return figures


def _played(folder: Path, *choice: str) -> Path:
    command = [sys.executable, "-m", "twentyfold", "run", "--agent", "flaky", "--run", str(folder), *choice]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, timeout=600)
    return folder


def _report(played: Path, trials: int) -> tuple[float, float, Path]:
    """The CPU time of the summary and of the page for a run grown to this many trials, and the page."""
    folder = shutil.copytree(played, played.with_name(f"{played.name}-{trials}"))
    with Store(folder) as store:
        _grow(store, trials)
    with Store(folder) as store:
        began = time.process_time()
        report = summarise(store)
        summarised = time.process_time()
        (file,) = Outputs(html=folder / "report.html").write(store, report)
        written = time.process_time()
    if report.overall.graded != trials:
        raise RuntimeError(f"The report counts {report.overall.graded} of {trials} trials.")
    return summarised - began, written - summarised, file


def _grow(store: Store, trials: int) -> None:
    plan = store.plan()
    assert plan is not None
    tasks = dict(plan.tasks)
    played = [(session, verdict, store.calls(session.id)) for session, verdict in store.sessions() if verdict]
    with store.transaction():
        for copy in range(1, trials // (len(plan.tasks) * plan.trials)):
            for task_id, key in plan.tasks.items():
                edition = store.task_version(key)
                names = {"id": f"{task_id}.{copy}", "scenario": f"{edition.task.scenario}.{copy}"}
                edition = edition.model_copy(update={"task": edition.task.model_copy(update=names)})
                tasks[edition.task.id] = store.keep(edition, store.rules(edition.rules), {}, store.handbook(edition))
            for session, verdict, calls in played:
                renamed = {name: f"{getattr(session, name)}.{copy}" for name in ("id", "token", "task")}
                twin = session.model_copy(update={**renamed, "edition": tasks[renamed["task"]]})
                store.add(twin, calls)
                store.add_verdict(twin.id, twin.edition, verdict)
        store.set_plan(plan.model_copy(update={"tasks": tasks}))


def _opening(file: Path) -> list[Figure]:
    """From asking for the page until a trial is on the screen. Left out where there is no Chromium."""
    if not (chromium := shutil.which("chromium")):
        return []
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--host-resolver-rules=MAP * ~NOTFOUND"])
        page = browser.new_page(offline=True)
        devtools = page.context.new_cdp_session(page)
        devtools.send("Performance.enable")
        began = time.perf_counter()
        page.goto(file.as_uri())
        page.locator("button.cell").first.click()
        page.locator(".step").first.wait_for()
        waited = time.perf_counter() - began
        used = {metric["name"]: metric["value"] for metric in devtools.send("Performance.getMetrics")["metrics"]}
    return [
        Figure("opening that page, then a trial", waited, "s", target="about 2 s"),
        Figure("the same, in Chromium's renderer", used["ProcessTime"], "CPU s"),
    ]
