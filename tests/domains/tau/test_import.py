"""`import tau`, on a small invented folder."""

import json
import shutil

import pytest

import twentyfold
from support.endpoint import Endpoint, Says
from support.playing import played
from support.proxy import twentyfold as command
from support.tau import CANCEL, tau_task
from twentyfold_servers.discovery import installed, load
from twentyfold_tau.importer import import_domain


def test_the_command_writes_a_domain_that_can_be_moved_and_outlives_its_source(source, tmp_path):
    done = command("import", "tau", source, "deep/shop", cwd=tmp_path)
    assert done.returncode == 0 and "--domain ./deep/shop" in done.stdout
    shutil.rmtree(source)
    moved = (tmp_path / "deep/shop").rename(tmp_path / "moved")
    (task,) = json.loads(command("tasks", "--domain", moved, "--json").stdout)
    assert (task["id"], task["domain"], task["tags"]) == ("tau-retail-1", "tau-retail", ["test", "base"])
    assert [step["tool"] for step in task["reference"]] == ["start_task", CANCEL["name"], "finish_task"]
    assert not [name for name in installed() if "tau" in name]


def test_an_empty_folder_is_filled_and_any_other_is_left_alone(source, tmp_path):
    (folder := tmp_path / "shop").mkdir()
    assert import_domain(source, folder) == ("tau-retail", 1)
    before = sorted(folder.rglob("*"))
    assert {path.name for path in folder.iterdir()} == {"domain.py", "policy.md", "seed", "tasks"}
    for taken in (folder, folder / "policy.md"):
        with pytest.raises(twentyfold.InputError, match="is not an empty folder"):
            import_domain(source, taken)
    with pytest.raises(twentyfold.InputError, match="Cannot write to"):
        import_domain(source, folder / "policy.md" / "inside")
    assert sorted(folder.rglob("*")) == before


def tasks(*given):
    return {"tasks.json": json.dumps(given)}


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        *(({name: None}, f"has no {name}") for name in ("db.json", "tasks.json", "policy.md", "split_tasks.json")),
        (
            {"db.json": None, "policy.md": None, **tasks(tau_task(domain="telecom"))},
            "'telecom' domain.*only for retail",
        ),
        ({"db.json": '{"users": {}, "lines": {}}'}, "has the tables lines, users.*only for retail and airline"),
        ({"db.json": '{"users": {},\n"orders": '}, r"db\.json, line 2: not valid JSON"),
        ({"db.json": '{"users": {}, "orders": {}}'}, r"db\.json, at products: Field required"),
        ({"db.json": ("5.0", '"plenty"')}, r"at users\.ada_1\.payment_methods\.gift_card_1\.gift_card\.balance"),
        ({"db.json": ("5.0", "NaN")}, r"db\.json cannot be loaded"),
        ({"policy.md": " \n"}, r"policy\.md is empty"),
        ({"split_tasks.json": "[]"}, r"split_tasks\.json: Input should be a valid dict"),
        (tasks(), "holds no tasks"),
        (tasks(tau_task(domain="airline")), "tasks of airline, but db.json is that of retail"),
        (tasks(tau_task(), tau_task()), "two tasks have the id '1'"),
        (tasks(tau_task("../1")), r"at 0\.id"),
        (tasks(tau_task() | {"initial_state": {"message_history": [{}]}}), "task 1: .*initial_state"),
        (tasks(tau_task(reward_basis=["DB", "ACTION"])), "task 1: its reward_basis"),
        (tasks(tau_task(), tau_task("2", actions=[CANCEL | {"name": "fly"}])), "task 2: action 1: Unknown tool 'fly'"),
        (tasks(tau_task(actions=[CANCEL | {"arguments": {}}])), "task 1: action 1: Bad arguments"),
    ],
)
def test_bad_input_names_its_cause_and_leaves_nothing(source, tmp_path, files, cause):
    for name, content in files.items():
        if content is None:
            (source / name).unlink()
        else:
            text = content if isinstance(content, str) else (source / name).read_text().replace(*content)
            (source / name).write_text(text)
    with pytest.raises(twentyfold.InputError, match=cause):
        import_domain(source, tmp_path / "new" / "shop")
    assert list(tmp_path.iterdir()) == [source]


def test_the_wrong_folder_is_named_with_the_right_one(source, tmp_path):
    retail = source.rename(tmp_path / "retail")
    done = command("import", "tau", tmp_path, tmp_path / "out")
    assert done.returncode == 2 and "is not a tau2 domain folder" in done.stderr and f"mean {retail}?" in done.stderr
    for wrong, cause in ((source, "does not exist"), (retail / "db.json", "is not a folder")):
        with pytest.raises(twentyfold.InputError, match=cause):
            import_domain(wrong, tmp_path / "out")
    assert list(tmp_path.iterdir()) == [retail]


@pytest.fixture
def shop(source, tmp_path):
    """The same task under each reward basis."""
    said = {"communicate_info": ["2010"], "nl_assertions": ["The agent apologises."]}
    both = [tau_task(basis, reward_basis=["DB", basis], **said) for basis in ("COMMUNICATE", "NL_ASSERTION")]
    (source / "tasks.json").write_text(json.dumps(both))
    import_domain(source, tmp_path / "shop")
    return str(tmp_path / "shop")


def test_facts_count_only_where_the_reward_basis_has_them(shop, tmp_path):
    cancel = {"tool": CANCEL["name"], "arguments": CANCEL["arguments"]}
    replies = ({"tool": "finish_task", "arguments": {"message": text}} for text in ("Done.", "It is 12,010 cents."))
    (recording := tmp_path / "calls.jsonl").write_text("\n".join(json.dumps({"calls": [cancel, r]}) for r in replies))
    twentyfold.run(f"replay:{recording}", domain=shop, trials=2, run=tmp_path / "run")
    assert [one.verdict.status for one in played(tmp_path / "run")] == ["fail", "pass", "pass", "pass"]


def test_a_judges_no_fails_a_task_only_where_the_reward_basis_has_assertions(shop, tmp_path, monkeypatch):
    with Endpoint(lambda asked: Says("NO")) as endpoint:
        monkeypatch.setenv("OPENAI_BASE_URL", endpoint.base_url())
        monkeypatch.setenv("OPENAI_API_KEY", "test-key-0123456789")
        twentyfold.run("reference", domain=shop, trials=1, run=tmp_path / "run", judge="openai:judge")
    verdicts = [(one.verdict.status, one.verdict.conduct) for one in played(tmp_path / "run")]
    assert verdicts == [("pass", ["failed_rubric"]), ("fail", [])]


def test_an_agent_that_is_no_script_needs_a_model_for_the_user(shop, tmp_path):
    with pytest.raises(twentyfold.InputError, match=r"written as prose.*--user"):
        twentyfold.run("cmd:true", domain=shop, run=tmp_path / "run")
    user = load(shop)[0].tasks["tau-retail-COMMUNICATE"].user
    assert user.instructions == "Why you are calling:\nCancel your kite.\n\nWhat you know:\nYou are Ada Quill."
