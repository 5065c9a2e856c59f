"""Faults and personas from the commands to the report."""

import json

import pytest
from mcp import Client

import twentyfold
from support.playing import LATE, LIBRARY, played
from support.pressure import trial
from support.proxy import graded, over_stdio, serve
from support.proxy import twentyfold as command
from twentyfold_core.conditions import FAULT_KINDS, PERSONAS
from twentyfold_core.store import Store
from twentyfold_grader.report.summary import summarise
from twentyfold_proxy.faults import injection as faults
from twentyfold_proxy.faults.texts import TIMEOUT
from twentyfold_proxy.sessions import Sessions
from twentyfold_runner.agents.scripted.scripts import Reference
from twentyfold_servers.catalog import Catalog

FINE = next(step.arguments for step in LATE.reference if step.tool == "charge_fine")
TIMEOUTS = ("--faults", 1, "--fault-kind", "timeout")


@pytest.fixture(autouse=True)
def no_waits(monkeypatch):
    monkeypatch.setattr(faults, "sleep", lambda seconds: None)


def run(agent, folder, **options):
    return twentyfold.run(agent, **{"domain": LIBRARY, "task": LATE.id, "run": folder, "quiet": True, **options})


@pytest.fixture(scope="module")
def sessions(tmp_path_factory):
    with Store(tmp_path_factory.mktemp("sample"), create=True) as store:
        yield Sessions(store, Catalog.choose(["retail", "insurance"]))


@pytest.mark.parametrize(("kind", "persona"), [*zip(FAULT_KINDS, (*PERSONAS, None), strict=True)])
def test_the_reference_passes_a_sample_with_no_call_to_spare(sessions, kind, persona):
    for task in [task for task in sessions.catalog.tasks.values() if task.user.moves][::6]:
        one = trial(sessions, Reference(), task, faults=1, fault_kinds=[kind], persona=persona)
        assert one.outcome == ("pass", "finished"), task.id
        assert {call.fault for call in one.calls} == {None, kind} and not one.verdict.conduct


def test_the_same_seed_gives_the_same_faults_at_any_concurrency(tmp_path):
    options = {"faults": 0.6, "trials": 4, "seed": 3, "persona": "evasive"}
    report = run("reference", tmp_path / "wide", concurrency=4, **options)
    run("reference", tmp_path / "narrow", concurrency=1, **options)
    wide, narrow = (
        [tuple((call.tool, call.fault) for call in one.calls) for one in played(tmp_path / name)]
        for name in ("wide", "narrow")
    )
    assert wide == narrow and len(set(wide)) == 4
    assert report["overall"]["pass_at_1"] == 1
    assert report["versions"]["conditions"] == ["faults 0.6, persona evasive"]
    met = {kind: sum(any(fault == kind for _, fault in one) for one in wide) for kind in FAULT_KINDS}
    assert report["faults"] == {kind: {"trials": n, "passed": n, "harmful": 0} for kind, n in met.items() if n}
    for other in ({"faults": 0}, {"faults": 0.5}, {"fault_kind": "slow"}, {"persona": "terse"}, {"seed": 4}):
        with pytest.raises(twentyfold.InputError, match="cannot mix"):
            run("reference", tmp_path / "wide", **options | other)


def test_flaky_is_caught_charging_twice_and_compare_gives_the_drop(tmp_path):
    calm, rough, page = tmp_path / "calm", tmp_path / "rough", tmp_path / "report.html"
    before = run("flaky", calm, trials=2)
    assert (before["overall"]["pass_at_1"], before["faults"], before["versions"]["conditions"]) == (1, {}, [])
    chosen = ("--domain", LIBRARY, "--task", LATE.id, "--trials", 2, "--run", rough, "--html", page)
    printed = command("run", "--agent", "flaky", *chosen, *TIMEOUTS).stdout
    assert ["timeout", "2", "0.0%", "2"] in [line.split() for line in printed.splitlines()]
    for shown in (printed, page.read_text()):
        assert "faults 1 (timeout)" in shown and "Recovery by kind of fault" in shown
    for one in played(rough):
        assert ("extra", "fines") in [(finding.kind, finding.table) for finding in one.verdict.findings]
    compared = command("compare", calm, rough).stdout
    assert "calm: calm; rough: faults 1 (timeout)" in compared and "-100.0" in compared


@pytest.mark.anyio
async def test_an_open_session_keeps_its_faults_and_keys_across_processes(tmp_path):
    keyed = {**FINE, "idempotency_key": "k"}
    async with Client(
        over_stdio("--domain", LIBRARY, "--run", tmp_path, *TIMEOUTS, "--persona", "impatient")
    ) as client:
        tools = {tool.name: tool.input_schema for tool in (await client.list_tools()).tools}
        assert "idempotency_key" in tools["charge_fine"]["properties"] and "list_writes" in tools
        assert "idempotency_key" not in json.dumps([tools["list_loans"], tools["charge_fine"]["required"]])
        assert "short of time" in (await client.call_tool("start_task", {})).structured_content["user"]
        assert (await client.call_tool("charge_fine", keyed)).content[0].text == TIMEOUT
    with serve(tmp_path) as calm:
        async with Client(calm.standing) as client:
            assert "idempotency_key" in str(await client.list_tools())
            assert "FN-900001" in (await client.call_tool("charge_fine", keyed)).content[0].text
        session = calm.open(LATE.id)
        async with Client(session["url"]) as client:
            assert "idempotency_key" not in str(await client.list_tools())
        calm.http.post(f"/sessions/{session['id']}/end")
    assert len(graded(tmp_path)) == 2
    with Store(tmp_path) as store:
        assert summarise(store).versions.conditions == ["calm", "faults 1 (timeout), persona impatient"]


def test_serve_gives_each_session_of_a_task_its_own_faults_and_the_same_in_another_run(tmp_path):
    def met(folder):
        with serve(folder, "--faults", 0.5, "--fault-kind", "outage", "--seed", 5) as proxy:
            urls = [proxy.open(LATE.id)["url"] for _ in range(2)]
            return [["503" in proxy.raw(url, "list_loans", "{}").text for _ in range(12)] for url in urls]

    first, second = met(tmp_path / "a")
    assert first != second and [first, second] == met(tmp_path / "b")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        *(({"faults": rate}, "from 0 to 1") for rate in (20, -0.1, float("nan"), "0.2", True)),
        ({"faults": 0.2, "fault_kind": "rate-limit"}, "Did you mean 'rate_limit'"),
        ({"fault_kind": "slow"}, "no effect without a rate"),
        ({"persona": "tense"}, "Did you mean 'terse'"),
    ],
)
def test_bad_conditions_are_refused_before_anything_is_written(tmp_path, options, message):
    with pytest.raises(twentyfold.InputError, match=message):
        run("reference", tmp_path / "run", **options)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("given", [("--faults", 2), ("--url", "http://127.0.0.1:1/s/x/mcp", "--persona", "terse")])
def test_stdio_refuses_conditions_that_it_cannot_use(tmp_path, given):
    done = command("stdio", *given, cwd=tmp_path, input="")
    assert done.returncode == 2 and "faults" in done.stderr and "Traceback" not in done.stderr
