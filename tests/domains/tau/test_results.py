"""`import tau-results`."""

import json

import pytest

import twentyfold
from support.playing import played
from support.proxy import twentyfold as command
from support.tau import CANCEL, tau_task
from twentyfold_tau.importer import import_domain
from twentyfold_tau.results import import_results


def test_the_published_scores_come_back(shared, tmp_path):
    assert command("import", "tau-results", shared / "oracle/gpt4o_airline_trials.jsonl", cwd=tmp_path).returncode == 0
    scores = json.loads(command("report", "--json", cwd=tmp_path).stdout)["domains"]["tau-airline"]
    assert (scores["tasks"], scores["trials"]) == (50, 200)
    assert [round(scores["pass_hat"][k], 3) for k in "1234"] == [0.420, 0.273, 0.220, 0.200]


def simulation(trial, reward, **more):
    return {"task_id": "1", "trial": trial, "reward_info": reward if reward is None else {"reward": reward}, **more}


def test_tau2s_results_are_paired_with_a_played_run(source, tmp_path):
    info = {"environment_info": {"domain_name": "retail"}, "agent_info": {"llm": "some-model"}}
    lost = simulation(3, 0.0, termination_reason="infrastructure_error")
    simulations = [simulation(1, 0.0, termination_reason="max_steps"), simulation(0, 1.0), simulation(2, None), lost]
    (file := tmp_path / "results.json").write_text(json.dumps({"info": info, "simulations": simulations}, indent=1))
    assert import_results(file, tmp_path / "theirs", None, None) == (tmp_path / "theirs", "tau-retail", 4)
    assert [one.verdict.status for one in played(tmp_path / "theirs")] == ["pass", "fail", "error", "error"]
    shown = command("show", played(tmp_path / "theirs")[0].session.id, "--run", tmp_path / "theirs")
    assert "Only the outcome is known." in shown.stdout
    with pytest.raises(twentyfold.InputError, match="results of retail, not of airline"):
        import_results(file, tmp_path / "other", "airline", None)
    with pytest.raises(twentyfold.InputError, match="not an empty folder"):
        import_results(file, tmp_path / "theirs", None, None)

    import_domain(source, tmp_path / "shop")
    twentyfold.run("reference", domain=str(tmp_path / "shop"), trials=2, run=tmp_path / "ours")
    compared = command("compare", tmp_path / "theirs", tmp_path / "ours")
    assert compared.returncode == 0, compared.stderr
    assert all(words in compared.stdout for words in ("some-model", "50.0%", "100.0%", "paired by task id alone"))


def write_folder(folder, tasks):
    """tau2's folder form, with one passing trial of each task."""
    (folder / "simulations").mkdir(parents=True)
    info, index = {"environment_info": {"domain_name": "retail"}}, [{"id": task["id"]} for task in tasks]
    (folder / "results.json").write_text(json.dumps({"info": info, "tasks": tasks, "simulation_index": index}))
    for task in tasks:
        (folder / f"simulations/{task['id']}.json").write_text(json.dumps(simulation(0, 1.0, task_id=task["id"])))
    return folder


def test_tasks_of_another_revision_are_named_and_left_out(source, tmp_path, command):
    older = [tau_task(number) for number in "1234"]
    newer = [
        tau_task("1", reward_basis=["DB", "COMMUNICATE"], nl_assertions=["Not graded."], env_assertions=[]),
        tau_task("2", actions=[{**CANCEL, "arguments": {**CANCEL["arguments"], "reason": "ordered by mistake"}}]),
        tau_task("3") | {"user_scenario": {"instructions": "Ask for something else."}},
        tau_task("4")
        | {"description": {"purpose": "A note."}, "initial_state": {"initialization_data": {"ignored": 1}}},
    ]
    import_results(write_folder(tmp_path / "older", older), tmp_path / "a", None, None)
    import_results(write_folder(tmp_path / "newer", newer) / "results.json", tmp_path / "b", None, None)
    (source / "tasks.json").write_text(json.dumps(older))
    import_domain(source, tmp_path / "shop")
    twentyfold.run("reference", domain=str(tmp_path / "shop"), trials=1, run=tmp_path / "played")
    command("report", "--run", tmp_path / "a", "--save-baseline", tmp_path / "a.json")
    for other in ("a", "a.json", "played"):
        found = command("compare", tmp_path / other, tmp_path / "b", "--json").json
        assert (found["tasks"], found["left_out"]["other_version"]) == (2, ["tau-retail-2", "tau-retail-3"])
        assert "id alone" not in " ".join(found["notes"])


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("results.json", None, "has no results.json"),
        ("simulations/1.json", None, r"lists the missing file .*1\.json"),
        ("simulations/2.json", "{}", r"does not list .*2\.json"),
        ("simulations/1.json", "{", r"1\.json, line 1: not valid JSON"),
    ],
)
def test_a_folder_that_is_not_whole_is_refused(tmp_path, name, text, cause):
    path = write_folder(tmp_path / "theirs", [tau_task()]) / name
    path.unlink() if text is None else path.write_text(text)
    with pytest.raises(twentyfold.InputError, match=cause):
        import_results(tmp_path / "theirs", tmp_path / "run", None, None)


@pytest.mark.parametrize(
    ("file", "more", "given", "task"),
    [
        ("out.json", {"traj": [{"role": "system", "content": "# Retail agent policy"}]}, None, "tau-retail-7"),
        ("gpt-airline.json", {}, None, "tau-airline-7"),
        ("gpt-airline.json", {}, "tau-retail", "tau-retail-7"),
        ("out.json", {}, None, "tau-7"),
    ],
)
def test_tau_benchs_list_is_given_a_domain(tmp_path, file, more, given, task):
    (tmp_path / file).write_text(json.dumps([{"task_id": 7, "trial": 0, "reward": 0.5, **more}]))
    import_results(tmp_path / file, tmp_path / "run", given, None)
    assert [(one.session.task, one.verdict.status) for one in played(tmp_path / "run")] == [(task, "fail")]


LINE = '{"task_id": 0, "trial": 0, "reward": 1}\n'


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (None, "Cannot read"),
        ("", "holds no trials"),
        ('{"simulations": []}', "holds no trials"),
        ('[{"id": "0"}]', "is not a results file"),
        (LINE + '{"task_id": 1', "line 2: not valid JSON"),
        (LINE + '{"task_id": 1}', "line 2, at reward: Field required"),
        (LINE.replace("1}", "NaN}"), "at reward"),
        (LINE * 2, "trial 0 of task 0 twice"),
        ('{"simulations": [{"task_id": "1"}]}', r"at simulations\.0\.reward_info"),
    ],
)
def test_a_bad_file_names_its_cause_and_leaves_no_run(tmp_path, monkeypatch, text, cause):
    monkeypatch.chdir(tmp_path)
    if text is not None:
        (tmp_path / "results.json").write_text(text)
    with pytest.raises(twentyfold.InputError, match=cause):
        import_results(tmp_path / "results.json", None, None, None)
    assert not (tmp_path / "runs").exists()
