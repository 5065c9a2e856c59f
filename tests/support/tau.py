"""tau-bench's data, where it lies beside the repository, and episodes that were recorded on tau2."""

import json
from functools import cache
from pathlib import Path

from twentyfold_grader.grading import grade
from twentyfold_proxy.live_session import LiveSession

SHARED = Path(__file__).resolve().parents[3] / "shared" / "tau"
NAMES = ("retail", "airline")


@cache
def episodes(name):
    return [json.loads(line) for line in (SHARED / "oracle" / f"{name}_episodes.jsonl").read_bytes().splitlines()]


def is_excepted(episode):
    """The kinds on which docs/tau.md says that we differ."""
    kind = episode["kind"]
    return kind.startswith("malformed_") or kind in ("whole_float_for_integer", "certificate_listed_twice")


def replay(domain, episode):
    """The calls as the proxy would journal them, and their verdict."""
    task = domain.tasks[f"{domain.name}-{episode['task_id']}"]
    with LiveSession(domain, task) as play:
        calls = [play.call(call["tool"], call["arguments"]) for call in episode["calls"]]
    return calls, grade(task, domain.rules, calls)


CANCEL = {"name": "cancel_pending_order", "arguments": {"order_id": "#W1", "reason": "no longer needed"}}


def tau_task(task_id="1", domain="retail", **criteria):
    instructions = {"domain": domain, "reason_for_call": "Cancel your kite.", "known_info": "You are Ada Quill."}
    return {
        "id": task_id,
        "user_scenario": {"instructions": instructions},
        "evaluation_criteria": {"actions": [CANCEL], "reward_basis": ["DB"], **criteria},
    }


def write_source(folder):
    """An invented shop with one order, in the layout of tau2's retail."""
    address = {"address1": "1 Pier", "address2": "", "city": "Hull", "country": "USA", "state": "MA", "zip": "02045"}
    kite = {"item_id": "11", "options": {"colour": "red"}, "price": 20.1}
    user = {
        "user_id": "ada_1",
        "name": {"first_name": "Ada", "last_name": "Quill"},
        "address": address,
        "email": "ada@example.com",
        "payment_methods": {"gift_card_1": {"source": "gift_card", "id": "gift_card_1", "balance": 5.0}},
        "orders": ["#W1"],
    }
    order = {
        "order_id": "#W1",
        "user_id": "ada_1",
        "address": address,
        "items": [{"name": "Kite", "product_id": "1", **kite}],
        "status": "pending",
        "fulfillments": [],
        "payment_history": [{"transaction_type": "payment", "amount": 20.1, "payment_method_id": "gift_card_1"}],
    }
    product = {"name": "Kite", "product_id": "1", "variants": {"11": {**kite, "available": True}}}
    files = {
        "db.json": {"products": {"1": product}, "users": {"ada_1": user}, "orders": {"#W1": order}},
        "tasks.json": [tau_task()],
        "split_tasks.json": {"test": ["1"], "train": [], "base": ["1"]},
    }
    folder.mkdir()
    for name, content in files.items():
        (folder / name).write_text(json.dumps(content))
    (folder / "policy.md").write_text("Cancel what the user asks you to.\n")
    return folder
