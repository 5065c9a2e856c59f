"""An invented checkout, in the layout of thinkingbox-data."""

import json
from pathlib import Path

from twentyfold_thinkingbox.reader import PACKAGE, TEST_LIST

SERVER = "sandbox_external_retail"
SOURCE = f"{SERVER}_group1.py:test_case_seats"
SOLVE = ("save_ticket", {"id": "2", "status": "solved", "subject": "Seats", "tags": ["a", "b"]})
ANN, BO = ("give_seat", {"holder": "ann"}), ("give_seat", {"holder": "bo"})
CODE = f"servers/{PACKAGE}/{PACKAGE}"


def write_checkout(folder, changed=None):
    """Its YAML is all JSON, so a line can stand in for the library."""
    config = {
        "data_patch": {"tickets": [{"id": "2", "status": "open"}]},
        "golden_test_case": {"tool_interactions": [{"tool": t, "parameters": p} for t, p in (SOLVE, ANN, BO)]},
        "rubrics_yesno": ["Was it polite?"],
    }
    task = {"query": "Two seats, please.", "user_context": "You are Ann.", "init": {SERVER: config}}
    articles = [{"name": "a.md", "snippets": ["Parcels ship daily."]}, {"name": "b.md", "snippets": ["Refund a seat."]}]
    scenario = {
        "bot_instructions": "Current Date: 2031-05-04T13:00:00Z",
        "tools": [{"name": name} for name in ("save_ticket", "give_seat", "today", "search_policy")],
        "world_state": {SERVER: {"sources": articles, "data_patch": None}},
    }
    modules = [f"mcp_{SERVER}", "utils.db_utils", "utils.sandbox_tools_system"]
    aliases = f"sys.modules.update({{f'{PACKAGE}.{{name}}': stand_in for name in {modules}}})"
    files = {
        "LICENSE.txt": "Their terms.",
        TEST_LIST: json.dumps([SOURCE]),
        f"dataset/scenario/{SERVER}.yaml": json.dumps(scenario),
        f"dataset/test_case/{SERVER}/{SERVER}_group1.py": f"""'''!{json.dumps({"scenario": SERVER})}'''
def test_case_seats(x, judge):
    '''!{json.dumps(task)}'''
    validate_database(x)
    validate_rubrics_yesno(x, judge)
""",
        f"servers/{PACKAGE}/yaml.py": "import json\nSafeLoader = None\nload = lambda text, _: json.loads(text)",
        f"{CODE}/__init__.py": f"import sys\nfrom . import stand_in\n{aliases}",
        f"{CODE}/stand_in.py": Path(__file__).with_name("thinkingbox_server.py").read_text(),
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text.replace(*changed) if changed else text)
    return folder
