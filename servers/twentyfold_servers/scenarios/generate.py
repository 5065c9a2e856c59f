"""Freezing a domain's seed function and scenarios as data. The same seed number gives the same bytes."""

import inspect
import json
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import datetime
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

from sqlalchemy.orm import Session

from twentyfold_core.errors import DomainBug, InputError
from twentyfold_core.task import Calculation, Careless, Ending, Task
from twentyfold_servers.author_errors import authors_code
from twentyfold_servers.backend import Seed
from twentyfold_servers.kit.backend import KitBackend
from twentyfold_servers.kit.declarations import Scenario
from twentyfold_servers.kit.seeds import build_seed
from twentyfold_servers.scenarios.choices import as_requests, whole_endings
from twentyfold_servers.scenarios.story import Choice, Story
from twentyfold_servers.scenarios.world import World
from twentyfold_servers.sqlite.pool import Pool


def generate_task(
    domain: KitBackend, scenario: Scenario, variant: int, seed: int | str, *, reference_only: bool = False
) -> Task:
    """One task of a scenario. Its choices become whole alternative endings if those are few, and otherwise requests."""
    stem, eldest = f"{domain.name}-{scenario.name}", variant - variant % scenario.twins
    task_id = f"{stem}-{variant + 1}"
    family = [f"{stem}-{eldest + number + 1}" for number in range(scenario.twins)]
    summary = " ".join((inspect.getdoc(scenario.write) or "").split())
    calculations: dict[Calculation, None] = {}

    tell = partial(_story, domain, task_id, seed, family[0])
    for lender, *others in scenario.same_opening if seed else ():
        if variant + 1 in others:
            with tell() as story:
                scenario.write(story, scenario.variants[lender - 1])
                tell = partial(tell, lender=story.written(task_id, scenario.name, summary, ()))

    def run(picked: Sequence[int]) -> tuple[Task, Story]:
        with tell(picked) as story:
            scenario.write(story, scenario.variants[variant])
            written = story.written(task_id, scenario.name, summary, scenario.tags)
        calculations.update(dict.fromkeys(written.calculations))
        return written, story

    task, first = run(())
    if reference_only:
        return task

    def other_ending(picked: Sequence[int]) -> tuple[Ending, list[Choice]]:
        other, story = run(picked)
        if other.seen_hash("") != task.seen_hash(""):
            raise DomainBug(f"The starting rows or the user of {task_id} depend on a choice.")
        return Ending(effects=other.expect.effects, reply=other.expect.reply, reference=other.reference), story.choices

    endings = whole_endings(first.choices, other_ending)
    if endings is None:
        expect = as_requests(task_id, first.choices, other_ending, domain.rules)
    else:
        expect = task.expect.model_copy(update={"alternatives": endings})
    careless = []
    for slip in first.slips:
        with tell(slip=slip) as story:
            scenario.write(story, scenario.variants[variant])
            careless.append(Careless(what=slip, steps=story.careless_steps(task), buried=first.buried.get(slip)))
    twins = [other for other in family if other != task_id]
    return task.model_copy(
        update={"expect": expect, "calculations": list(calculations), "careless": careless, "twins": twins}
    )


@contextmanager
def _story(
    domain: KitBackend,
    task_id: str,
    seed: int | str,
    drawn_as: str,
    picked: Sequence[int] = (),
    slip: str | None = None,
    lender: Task | None = None,
) -> Iterator[Story]:
    with ExitStack() as stack:
        # A lease is for a journal that nobody else holds, so the next fork to take the copy resets it.
        leases = [stack.enter_context(pool.lease()) for pool in domain.pools.values()]
        databases = [(lease.copy, stack.enter_context(Session(lease.connection))) for lease in leases]
        try:
            rng = Random(f"{seed} {drawn_as}")
            # From a generator of its own, so that it moves no other draw.
            is_twisted = bool(seed) and Random(f"{seed} {drawn_as} twisted").random() < 0.5
            yield Story(domain, databases, rng, picked, slip, is_fresh=bool(seed), is_twisted=is_twisted, lender=lender)
        except Exception as error:
            error.add_note(f"while writing the task {task_id} with seed {seed}")
            raise


def generate(domain: KitBackend, seed: int, folder: Path) -> KitBackend:
    """Write seed/, tasks/ and suite.json into `folder`, and return the domain on them.

    Nothing there is replaced until all is written.
    """
    if not domain.scenarios:
        raise InputError(f"The domain {domain.name} has no scenarios to generate tasks from.")
    now = domain.clock_for(seed)
    with tempfile.TemporaryDirectory() as scratch:
        draft = domain.with_data(scratch)
        _write(draft.data / "suite.json", {"seed": seed, "now": now.isoformat()})
        if domain.seed_writer is not None:
            _write_seed(draft, seed, now)
        elif (domain.data / "seed").is_dir():
            shutil.copytree(domain.data / "seed", draft.data / "seed")
        # Python checks are among the rules, on which every task's version depends.
        (draft.data / "tasks").mkdir()
        for checks in folder.glob("tasks/*.py"):
            shutil.copyfile(checks, draft.data / "tasks" / checks.name)
        versions = {}
        for task in _tasks(draft, seed):
            _write(draft.data / "tasks" / f"{task.id}.json", task.plain())
            versions[task.id] = draft.edition(task).version
        suite = {"seed": seed, "now": now.isoformat(), "versions": dict(sorted(versions.items()))}
        _write(draft.data / "suite.json", suite, levels=2)
        _remove_generated(folder, seed_too=domain.seed_writer is not None)
        shutil.copytree(scratch, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
        folder.chmod(folder.parent.stat().st_mode & 0o777)
    return domain.with_data(folder)


def unfrozen_seed(domain: KitBackend) -> Seed:
    """The seed of a domain that was never generated, built from its seed function."""
    with tempfile.TemporaryDirectory() as scratch, authors_code(domain.folder.resolve(), domain.folder):
        draft = domain.with_data(scratch)
        _write(draft.data / "suite.json", {"now": domain.now.isoformat()})
        if (domain.data / "seed").is_dir():
            raise InputError(f"{domain.name} has both a seed function and {domain.data / 'seed'}. Keep one of them.")
        _write_seed(draft, 0, domain.now)
        return draft.seeds[domain.name]


def unfrozen_tasks(domain: KitBackend) -> dict[str, Task]:
    """The tasks of a domain that was never generated, by id."""
    with authors_code(domain.folder.resolve(), domain.folder):
        return {task.id: task for task in _tasks(domain, 0)}


def _remove_generated(folder: Path, *, seed_too: bool) -> None:
    """Only what an earlier generation wrote: tasks written by hand may share the folder."""
    if (suite := folder / "suite.json").exists():
        for task_id in json.loads(suite.read_bytes()).get("versions", {}):
            (folder / "tasks" / f"{Path(task_id).name}.json").unlink(missing_ok=True)
        for path in folder.glob("seed/*.json") if seed_too else ():
            path.unlink()


def _tasks(domain: KitBackend, seed: int) -> Iterator[Task]:
    for scenario in domain.scenarios.values():
        for variant in range(len(scenario.variants)):
            yield generate_task(domain, scenario, variant, seed)


def _write_seed(domain: KitBackend, seed: int, now: datetime) -> None:
    assert domain.seed_writer is not None
    empty = build_seed(None, domain.folder / "migrations", domain.metadata, domain.tables)
    pool = Pool(domain.name, domain.tables, empty.path.read_bytes())
    with pool.lease() as lease, Session(lease.connection) as db:
        domain.seed_writer(World(db, now, Random(f"{seed} {domain.name}")))
        db.flush()
        for name, table in lease.copy.tables.items():
            if rows := table.rows(lease.copy.db):
                _write(domain.data / "seed" / f"{name}.json", rows, levels=1)


def _write(path: Path, value: Any, levels: int = 3) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(f"{_layout(value, levels, '')}\n".encode())


def _layout(value: Any, levels: int, margin: str) -> str:
    """JSON with one row, step or effect to a line, so that a change reads well as a diff."""
    flat = json.dumps(value, ensure_ascii=False)
    if not levels or not isinstance(value, dict | list) or (margin and len(flat) < 100):
        return flat
    inner = margin + " "
    if isinstance(value, list):
        return "[\n" + ",\n".join(inner + _layout(item, 0, inner) for item in value) + f"\n{margin}]"
    lines = (f"{inner}{json.dumps(name)}: {_layout(item, levels - 1, inner)}" for name, item in value.items())
    return "{\n" + ",\n".join(lines) + f"\n{margin}}}"
