"""A ThinkingBox task as one of ours. Their golden hash decides it, and the effects of its gold calls explain it."""

from contextlib import closing
from typing import Any

from twentyfold_core.base import Row
from twentyfold_core.effects import net_effects
from twentyfold_core.errors import DomainBug, unknown
from twentyfold_core.journal import FINISH_TASK, START_TASK
from twentyfold_core.task import Expect, Setup, Step, Task, User
from twentyfold_core.values import frozen
from twentyfold_servers.backend import Backend
from twentyfold_servers.tasks.expectations import expect_effects
from twentyfold_thinkingbox.names import names_of, revision_of

_LAST_MESSAGE = "Judge by the agent's last message alone."
"""Their judge is shown nothing else."""


def converted(theirs: dict[str, Any], domain: Backend) -> Task:
    """From what reader.py wrote. Raises DomainBug unless the task begins and ends with the hashes that they give."""
    blank = Task(
        id=names_of(theirs["source"])[1],
        domain=domain.name,
        source=theirs["source"],
        source_hash=revision_of(theirs["source"], theirs["opening"], theirs["golden_hash"]),
        tags=["rubrics"] if theirs["rubrics"] else [],
        user=User(opening=theirs["opening"], instructions=theirs["user"]),
    )
    task = blank.model_copy(update={"rows": _starting_rows(theirs["patch"], blank, domain)})
    steps, journal = [], []
    with closing(domain.fork(task)) as fork:
        start = fork.score()
        for number, call in enumerate(theirs["gold"], 1):
            tool, arguments = call["tool"], call.get("parameters", {})
            if tool not in domain.tools:
                raise DomainBug(f"gold call {number}: {unknown('tool', tool, domain.tools)}")
            outcome = fork.call(tool, arguments, domain.now)
            steps.append(Step(tool=tool, arguments=arguments, meets="refusal" if outcome.error else None))
            journal.append((number, outcome.changes))
        golden = {"hash": theirs["golden_hash"]}
        if start != {"hash": theirs["start_hash"]} or fork.score() != golden:
            raise DomainBug("its gold calls, played here, do not give the hashes that ThinkingBox's server gives.")
    expect = Expect(
        score=golden,
        effects=expect_effects(net_effects(journal), domain.rules, ()),
        rubrics=[f"{rubric}\n\n{_LAST_MESSAGE}" for rubric in theirs["rubrics"]],
        needs_last_word=False,
    )
    farewell = Step(tool=FINISH_TASK, arguments={"message": "That is all, goodbye."})
    reference = [Step(tool=START_TASK, arguments={}), *steps, farewell]
    return task.model_copy(update={"reference": reference, "expect": expect})


def _starting_rows(patch: Row, blank: Task, domain: Backend) -> dict[str, list[Row]]:
    """The rows that their patch adds or changes, as their server then holds them."""
    patching = blank.model_copy(update={"setup": Setup(data={"data_patch": patch})})
    rows = {}
    with closing(domain.fork(blank)) as seed, closing(domain.fork(patching)) as patched:
        for table in patch:
            seeded = set(map(frozen, seed.rows(table)))
            rows[table] = [row for row in patched.rows(table) if frozen(row) not in seeded]
    return {table: changed for table, changed in rows.items() if changed}
