"""The training environment, and branching by API and by route."""

import json
import re

import pytest

from support.playing import REFUSAL, library_with
from support.proxy import LIBRARY, ROOT, graded, serve, task, twentyfold
from twentyfold import Environment, InputError

LATE = "library-late-return-1"
STEPS = task(LATE).reference
FINE = len(STEPS) - 3


def play(env, steps):
    return [env.step(step.tool, step.arguments) for step in steps]


def test_only_the_last_call_of_a_passing_session_is_rewarded():
    with Environment(domain=LIBRARY) as env:
        first = env.reset(LATE)
        assert first.result["user"] == task(LATE).user.opening and "[L1]" in first.result["policy"]
        assert {"ask_user", "charge_fine"} <= {tool["name"] for tool in env.tools}
        assert env.step("invented", [object()]).is_error
        seen = play(env, STEPS[1:])
        assert [(one.done, one.reward) for one in seen] == [(False, 0.0)] * (len(STEPS) - 2) + [(True, 1.0)]
        with pytest.raises(InputError, match="reset"):
            env.step("start_task")

        env.reset(LATE)
        assert env.end() == 0.0


def test_a_failure_shows_the_policy_nothing_of_what_was_expected():
    with Environment(domain=LIBRARY, call_limit=2) as env:
        seen = [env.reset(LATE), env.step("ask_user", {"message": "What is the fine?"}), env.tools]
    assert (seen[1].done, seen[1].reward) == (True, 0.0)
    assert STEPS[FINE].arguments["amount"] not in repr(seen)


def solve(env):
    """A late return, worked from the observations alone."""
    said = env.step("ask_user", {"message": "Who are you?", "about": ["identity"]}).result["user"]
    email, card = re.search(r"(\S+@\S+), card (\d+)", said).groups()
    member = env.step("verify_identity", {"email": email, "card": card}).result["member_id"]
    loan = next(one for one in env.step("list_loans", {"member_id": member}).result if one["title"] == "Tides")
    case = env.step("open_case", {"person_id": member, "summary": "Return."}).result["id"]
    env.step("return_book", {"loan_id": loan["id"]})
    fine = env.step("charge_fine", {"loan_id": loan["id"], "amount": "1.05"}).result["id"]
    env.step("close_case", {"case_id": case, "summary": "Done."})
    return email, env.step("finish_task", {"message": f"$1.05, {fine}"}).reward


def test_fresh_tasks_differ_can_be_solved_and_repeat_with_their_seed():
    with Environment(domain=LIBRARY, task=LATE, fresh=True) as env:
        solved = [env.reset(seed=seed) and solve(env) for seed in (*range(20), 0)]
    assert {reward for _, reward in solved} == {1.0}
    assert len(set(solved)) == 20 and solved[0] == solved[-1]


def test_a_branch_and_its_parent_go_their_own_ways():
    with Environment(domain=LIBRARY) as env:
        env.reset(LATE)
        play(env, STEPS[1:FINE])
        with env.branch() as twin:
            env.step("charge_fine", {**STEPS[FINE].arguments, "amount": "9.00"})
            assert play(env, STEPS[FINE + 1 :])[-1].reward == 0.0
            assert play(twin, STEPS[FINE:])[-1].reward == 1.0
        with env.branch(after=FINE) as retry:
            assert play(retry, STEPS[FINE:])[-1].reward == 1.0
        with pytest.raises(InputError, match=f"0 to {len(STEPS) - 1} calls"):
            env.branch(after=len(STEPS))


def test_a_stored_failure_is_retried_from_just_before_its_mistake(tmp_path):
    def send(session, steps):
        for step in steps:
            proxy.raw(session["url"], step.tool, json.dumps(step.arguments))

    wrong = STEPS[FINE].model_copy(update={"arguments": {**STEPS[FINE].arguments, "amount": "9.00"}})
    with serve(tmp_path) as proxy:
        failed = proxy.open(LATE)
        send(failed, [*STEPS[:FINE], wrong, *STEPS[FINE + 1 :]])
        before = graded(tmp_path)[0]["findings"][0]["call"] - 1
        route = f"/sessions/{failed['id']}/branch"
        statuses = [proxy.http.post(route, json={"after": after}).status_code for after in (-1, 99, "2", True)]
        assert statuses == [409, 409, 400, 400]
        send(proxy.http.post(route, json={"after": before}).json(), STEPS[FINE:])
    assert [(s["status"], s["calls"]) for s in graded(tmp_path)] == [("fail", len(STEPS)), ("pass", len(STEPS))]
    overall = json.loads(twentyfold("report", "--run", tmp_path, "--json").stdout)["overall"]
    assert (overall["trials"], overall["pass_at_1"]) == (1, 0)

    with Environment(domain=LIBRARY) as env:
        history = env.resume(tmp_path, failed["id"], after=before)
        assert [one.tool for one in history] == [step.tool for step in STEPS[:FINE]]
        assert play(env, STEPS[FINE:])[-1].reward == 1.0


def test_the_example_in_the_docs_runs(capsys):
    example, *_ = re.findall(r"```python\n(.*?)```", (ROOT / "docs/training.md").read_text(), re.DOTALL)
    exec(example, {})
    assert capsys.readouterr().out.split() == ["0.0"] * 3


def test_a_session_cut_off_before_its_last_word_earns_nothing(tmp_path):
    domain = library_with(tmp_path, REFUSAL, expect={"idle_passes": True})
    with Environment(domain=domain, task=REFUSAL.id, call_limit=2) as env:
        env.reset()
        assert env.end() == 1.0
        env.reset()
        last = env.step("invented")
    assert (last.done, last.reward) == (True, 0.0)
