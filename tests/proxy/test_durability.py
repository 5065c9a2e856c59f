"""Sessions are apart from each other, and outlive the proxy."""

import hashlib
import json
from pathlib import Path

import anyio
import pytest
from mcp import Client

from support.proxy import LIBRARY, graded, send, serve, task
from support.runs import run_sql
from support.waiting import until
from twentyfold_servers.discovery import load

LATE = "library-late-return-1"
LOAN = task(LATE).reference[-3].arguments["loan_id"]


def seed_hashes():
    files = [*sorted(Path(LIBRARY, "seed").iterdir()), *load(LIBRARY)[0].seed_files().values()]
    return [hashlib.sha256(path.read_bytes()).hexdigest() for path in files]


@pytest.mark.anyio
async def test_fifty_sessions_write_the_same_rows_at_once_and_each_sees_only_its_own(tmp_path):
    before, seen, written = seed_hashes(), {}, []
    all_written = anyio.Event()

    async def play(number, url):
        async with Client(url, mode="2026-07-28") as client:
            fine = await client.call_tool("charge_fine", {"loan_id": LOAN, "amount": number})
            await client.call_tool("renew_loan", {"loan_id": LOAN, "days": number})
            written.append(fine.structured_content["id"])
            if len(written) == 50:
                all_written.set()
            await all_written.wait()
            loans = await client.call_tool("list_loans", {"member_id": task(LATE).subjects[0]})
            seen[number] = next(loan["due"] for loan in loans.structured_content["result"] if loan["id"] == LOAN)

    with serve(tmp_path) as proxy:
        async with anyio.create_task_group() as group:
            for number in range(1, 51):
                group.start_soon(play, number, proxy.open(LATE)["url"])
    assert set(written) == {"FN-900001"}
    assert (seen[1], seen[50], len(set(seen.values()))) == ("2026-03-08", "2026-04-26", 50)
    assert [seen[number] for number in range(1, 51)] == sorted(seen.values())
    fines = [next(f["found"] for f in session["findings"] if f["column"] == "amount") for session in graded(tmp_path)]
    assert fines == [f"{number}.00" for number in range(1, 51)]
    assert seed_hashes() == before


@pytest.mark.anyio
async def test_after_sigkill_the_same_urls_go_on(tmp_path):
    steps = task(LATE).reference
    with serve(tmp_path) as proxy:
        urls = [proxy.standing, proxy.open(LATE)["url"]]
        for url in urls:
            await send(url, steps[:-2])
    with serve(tmp_path, port=proxy.port) as again:
        assert again.standing == proxy.standing
        for url in urls:
            await send(url, steps[-2:])
    assert [(session["status"], session["calls"]) for session in graded(tmp_path)] == [("pass", len(steps))] * 2


def ended(proxy, session):
    until(lambda: proxy.state(session)["state"] == "ended")
    return proxy.state(session)


@pytest.mark.parametrize(("flag", "stop"), [("--idle-limit", "idle_limit"), ("--time-limit", "time_limit")])
def test_a_session_ends_at_its_limit_but_a_standing_one_does_not(tmp_path, flag, stop):
    with serve(tmp_path, flag, 0.2) as proxy:
        proxy.raw(proxy.standing, "start_task", "{}")
        session = proxy.open(LATE)
        assert ended(proxy, session)["stop"] == stop
        assert proxy.raw(session["url"], "start_task", "{}").json()["result"]["isError"]
        assert not proxy.raw(proxy.standing, "start_task", "{}").json()["result"]["isError"]
    assert [(s["status"], s["stop"]) for s in graded(tmp_path)] == [("fail", "graded"), ("fail", stop)]


def test_a_time_limit_that_passes_while_the_proxy_is_down_is_an_error(tmp_path):
    with serve(tmp_path) as proxy:
        session = proxy.open(LATE)
    run_sql(tmp_path, "UPDATE sessions SET started = started - 4000")
    with serve(tmp_path) as proxy:
        ended(proxy, session)
    assert [(s["status"], s["error"]) for s in graded(tmp_path)] == [
        ("error", "The time limit passed while the proxy was down.")
    ]


def test_the_call_limit_and_the_harness_end_a_session_which_is_graded_as_it_stands(tmp_path):
    steps = task(LATE).reference
    with serve(tmp_path, "--call-limit", len(steps) - 1) as proxy:
        limited, stopped = proxy.open(LATE), proxy.open(LATE)
        results = [proxy.raw(limited["url"], s.tool, json.dumps(s.arguments)).json()["result"] for s in steps]
        assert [result["isError"] for result in results] == [False] * (len(steps) - 1) + [True]
        proxy.raw(stopped["url"], "start_task", "{}")
        ends = [proxy.http.post(f"/sessions/{stopped['id']}/end").json() for _ in range(2)]
        assert ends[0] == ends[1] and ends[0]["state"] == "ended" and "status" not in ends[0]
    verdicts = [(s["stop"], s["state"], s["signature"]) for s in graded(tmp_path)]
    assert verdicts == [("call_limit", "pass", "incomplete_resolution"), ("harness", "fail", "no_action")]
