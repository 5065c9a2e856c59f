"""Large and repetitive sessions get their verdicts, and a slow one holds up no other."""

import os
import signal
import subprocess
import sys
from itertools import permutations
from random import Random

import pytest

from support.journals import RULES, add, refund, verdict, wants
from support.large_sessions import SESSIONS, doubled_optional_child
from support.processes import below
from support.runs import MadeUpRun, refund_calls
from support.waiting import until
from twentyfold_core.base import digest
from twentyfold_core.session import Call, Session
from twentyfold_core.store import Store
from twentyfold_core.task import Expect, Task, TaskVersion
from twentyfold_grader.check_process import call_with_limit
from twentyfold_grader.grading import grade
from twentyfold_grader.queue import grade_ended, grade_session


@pytest.mark.parametrize("size", [8, 1050])
@pytest.mark.parametrize("name", SESSIONS)
def test_size_never_turns_a_verdict_into_an_error(name, size):
    status, session = SESSIONS[name]
    assert session(size).status == status


def test_the_one_id_that_was_left_out_is_named():
    (finding,) = SESSIONS["equal rows, one id left out"][1](8).findings
    assert (finding.kind, finding.expected) == ("reply", "RF-100007")


def test_rows_that_could_change_places_are_not_tried_in_every_order():
    assert doubled_optional_child(30).status == "fail"


def can_pair(wanted, made):
    """Whether the wanted lines, each a value and whether it is optional, can be exactly those made."""
    required = [value for value, optional in wanted if not optional]
    every = [value for value, _ in wanted]
    return all(required.count(value) <= made.count(value) <= every.count(value) for value in {*every, *made})


def by_trying_every_renaming(tickets, lines, facts, made_tickets, made_lines, told):
    for ids in set(permutations([*made_tickets, *[None] * (len(tickets) - len(made_tickets))])):
        new = dict(zip(tickets, ids, strict=True))
        if (
            all(optional if new[n] is None else made_tickets[new[n]] == size for n, (size, optional) in tickets.items())
            and can_pair([((new[n], count), optional) for n, count, optional in lines], made_lines)
            and all((new[n] in told) == must for n, must in facts.items())
        ):
            return True
    return False


def test_the_search_agrees_with_trying_every_renaming(monkeypatch):
    statuses = []
    for seed in range(300):
        random = Random(seed)
        monkeypatch.setattr("twentyfold_grader.candidates._FEW", random.choice([0, 6]))
        tickets = {n: (random.choice("sssl"), random.random() < 0.3) for n in range(1, random.randint(2, 6))}
        lines = [(random.choice([*tickets]), random.choice("1112"), random.random() < 0.4) for _ in range(6)]
        facts = {n: random.random() < 0.7 for n in tickets if random.random() < 0.4}
        kept = [n for n, (_, optional) in tickets.items() if not optional or random.random() < 0.7]
        new = dict(zip(kept, random.sample(range(11, 17), len(kept)), strict=True))
        made_tickets = {new[n]: tickets[n][0] for n in sorted(new, key=new.get)}
        made_lines = [(new[n], count) for n, count, optional in lines if n in new and (not optional or seed % 3)]
        told = {new[n] for n in new if facts.get(n)}
        if made_lines and random.random() < 0.4:
            made_lines[0] = (random.choice([*made_tickets]), made_lines[0][1])
        if made_tickets and random.random() < 0.3:
            told ^= {random.choice([*made_tickets])}
        effects = [wants("tickets", n, optional, size=size) for n, (size, optional) in tickets.items()]
        effects += [wants("lines", optional=optional, ticket=n, count=count) for n, count, optional in lines]
        reply = {
            kind: [{"kind": "id", "value": str(n), "table": "tickets"} for n in facts if facts[n] == must]
            for kind, must in (("tell", True), ("never", False))
        }
        rows = [add("tickets", id=n, size=size) for n, size in made_tickets.items()]
        rows += [add("lines", ticket=n, place=str(at), count=count) for at, (n, count) in enumerate(made_lines)]
        status = verdict(effects, *rows, "Done: " + ", ".join(f"#{n}" for n in told), reply=reply).status
        passes = by_trying_every_renaming(tickets, lines, facts, made_tickets, made_lines, told)
        assert status == ("pass" if passes else "fail"), seed
        statuses.append(status)
    assert min(statuses.count("pass"), statuses.count("fail")) > 60


UNRULY = """
import os, re

def hangs(done):
    re.match("(a+)+$", "a" * 99 + "b")

def dies(done):
    os._exit(3)

def chats(done):
    print("A check may print.")

def fails(done):
    return "no"
"""
UNRULY_RULES = RULES.model_copy(update={"sources": {"checks.py": UNRULY}})


def task_with(*checks):
    expect = {"effects": [wants("refunds")], "checks": [f"checks.py:{name}" for name in checks]}
    return Task(id="-".join(["t", *checks]), user={}, expect=expect)


CALLS = [
    Call(number=1, tool="write", changes=[refund(1, "5.00")]),
    Call(number=2, tool="finish_task", told="Done.", result={"ended": True}),
]


@pytest.mark.parametrize(
    ("checks", "status", "says"),
    [
        (["hangs"], "error", "The check checks.py:hangs did not return in 0.5 seconds."),
        (["dies"], "error", "The check checks.py:dies ended its process (exit 3)."),
        (["dies", "fails"], "fail", ""),
        (["chats"], "pass", ""),
    ],
)
def test_a_check_that_breaks_is_an_error_unless_another_fails(monkeypatch, checks, status, says):
    monkeypatch.setenv("TWENTYFOLD_CHECK_SECONDS", "0.5" if "hangs" in checks else "60")
    graded = grade(task_with(*checks), UNRULY_RULES, CALLS)
    assert graded.status == status
    assert says in (graded.error or "")


@pytest.mark.parametrize("limit", ["10s", "0", "inf"])
def test_a_bad_time_limit_is_named_and_excuses_no_failure(monkeypatch, limit):
    monkeypatch.setenv("TWENTYFOLD_CHECK_SECONDS", limit)
    assert "TWENTYFOLD_CHECK_SECONDS must be" in grade(task_with("chats"), UNRULY_RULES, CALLS).error
    assert grade(task_with("chats"), UNRULY_RULES, []).status == "fail"


def test_a_check_process_that_cannot_start_excuses_no_failure(monkeypatch, tmp_path):
    monkeypatch.setattr("twentyfold_grader.check_process._idle", [])
    monkeypatch.setattr(sys, "executable", str(tmp_path / "absent"))
    assert "could not be started" in grade(task_with("chats"), UNRULY_RULES, CALLS).error
    assert grade(task_with("chats"), UNRULY_RULES, []).status == "fail"


def test_a_check_process_that_died_while_idle_is_replaced():
    pid = call_with_limit(os.getpid, seconds=60)
    os.kill(pid, signal.SIGKILL)
    os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)
    assert grade(task_with("chats"), UNRULY_RULES, CALLS).status == "pass"


def test_a_call_dropped_during_grading_is_in_the_verdict(monkeypatch, tmp_path):
    def grade_then_drop(store, session):
        reached = grade_session(store, session)
        if session.calls == 0:
            assert reached.status == "fail"
            store.add_dropped("s", Call(number=0, tool="write", error="bug", dropped="The disk was full.", at=0.5))
        return reached

    monkeypatch.setattr("twentyfold_grader.queue.grade_session", grade_then_drop)
    with Store(tmp_path, create=True) as store:
        task = TaskVersion(task=task_with(), seen="s", expected="e", rules=digest(RULES.plain()), seeds={})
        version = store.keep(task, RULES, {})
        store.add(Session(id="s", token="s", task="t", edition=version, started=0, active=0, ended=1))
        assert grade_ended(store) == ["s"]
        assert store.status_counts() == {"error": 1}


def test_a_write_that_lands_during_grading_is_in_the_verdict(monkeypatch, tmp_path):
    call = Call(number=1, tool="write")

    def grade_then_amend(store, session):
        reached = grade_session(store, session)
        store.amend("s", call.model_copy(update={"changes": refund_calls()[1].changes}))
        return reached

    monkeypatch.setattr("twentyfold_grader.queue.grade_session", grade_then_amend)
    with MadeUpRun(tmp_path) as run:
        run.task("t", expect=Expect())
        told = Call(number=2, tool="finish_task", arguments={"message": "No."}, result={"ended": True}, told="No.")
        session = Session(id="s", token="s", task="t", edition=run.editions["t"], started=0, active=0, calls=2)
        run.store.add(session, [call, told])
        run.store.end("s", "finished")
        assert grade_session(run.store, run.store.session("s")).status == "pass"
        assert grade_ended(run.store) == ["s"]
        assert run.store.status_counts() == {"fail": 1}


def test_a_check_that_hangs_holds_up_no_other_task_and_dies_with_the_grader(tmp_path):
    with Store(tmp_path, create=True) as store:
        for number, task in enumerate([task_with("hangs"), task_with("hangs"), task_with(), task_with("chats")]):
            rules = digest(UNRULY_RULES.plain())
            version = store.keep(
                TaskVersion(task=task, seen="s", expected="e", rules=rules, seeds={}), UNRULY_RULES, {}
            )
            name = f"s{number}"
            store.add(Session(id=name, token=name, task=task.id, edition=version, started=0, active=0, ended=1), CALLS)
        command = [sys.executable, "-m", "twentyfold_grader", str(tmp_path)]
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, env=os.environ | {"TWENTYFOLD_CHECK_SECONDS": "600"}
        ) as grader:
            try:
                until(lambda: store.ungraded_ids() == ["s0", "s1"])
                family = below(grader.pid)
            finally:
                grader.kill()
        assert store.status_counts()["pass"] == 2
    assert any("check_process" in line for _, line in family.values())
    until(lambda: not family.keys() & {pid for pid, (_, line) in below(0).items() if "defunct" not in line})
