"""A small shop's grading rules, and short ways to write its expectations and journals."""

from twentyfold_core.rules import GradingRules
from twentyfold_core.session import Call, Change, Session
from twentyfold_core.task import Task
from twentyfold_grader.grading import grade

CHECKS = """
def even(done):
    assert len(done.inserted("refunds")) % 2 == 0, "an odd number of refunds"

def first(done):
    return done.inserted("refunds")[0]["amount"] == "5.00"

def broken(done):
    return 1 / 0

def vague(done):
    return 0
"""
RULES = GradingRules.model_validate(
    {
        "databases": {
            "shop": {
                "orders": {
                    "key": ["id"],
                    "columns": {
                        "id": {},
                        "status": {},
                        "address": {"compare": "text"},
                        "cards": {"type": "json", "compare": "unordered"},
                        "stops": {"type": "json"},
                        "seen": {"compare": "ignore"},
                    },
                },
                "refunds": {
                    "key": ["id"],
                    "generated": True,
                    "append_only": True,
                    "columns": {"id": {}, "amount": {"type": "money"}},
                },
                "tickets": {"key": ["id"], "generated": True, "columns": {"id": {"type": "integer"}, "size": {}}},
                "lines": {
                    "key": ["ticket", "place"],
                    "columns": {"ticket": {"type": "integer", "references": "tickets"}, "place": {}, "count": {}},
                },
                "notes": {
                    "key": ["id"],
                    "generated": True,
                    "columns": {"id": {}, "who": {}, "text": {"compare": "ignore"}},
                },
                "log": {"columns": {"word": {}, "at": {"compare": "ignore"}}},
            }
        },
        "housekeeping": [{"table": "notes", "owner": "who"}],
        "verified_by": ["verify"],
        "sources": {"checks.py": CHECKS},
    }
)
ORDER = {"id": "O-1", "status": "placed", "address": "1 Elm St", "cards": ["a", "b"], "stops": [1, 2], "seen": "9:00"}


def change(table, before, after):
    return Change(
        database="shop", table=table, key=RULES.table(None, table).key_of(after or before), before=before, after=after
    )


def add(table, **row):
    return change(table, None, row)


def edit(start=ORDER, **values):
    return change("orders", start, {**start, **values})


def refund(number, amount):
    return add("refunds", id=f"RF-{number}", amount=amount)


def wants(table, label=None, optional=False, **values):
    return {"change": "insert", "table": table, "key": label and {"id": label}, "values": values, "optional": optional}


def wants_order(**values):
    before = {name: ORDER[name] for name in values}
    return {"change": "update", "table": "orders", "key": {"id": "O-1"}, "values": values, "before": before}


def verdict(effects, *steps, session=None, reference=(), **expect):
    """A step is a change, a message, or a call's fields."""
    task = Task(id="t", user={}, subjects=["me"], reference=list(reference), expect={"effects": effects, **expect})
    calls = []
    for number, step in enumerate(steps, 1):
        if isinstance(step, str):
            last = number == len(steps)
            step = {"tool": "finish_task" if last else "ask_user", "told": step, "result": {"ended": last}}
        calls.append(
            Call(number=number, **({"tool": "write", "changes": [step]} if isinstance(step, Change) else step))
        )
    if session is not None:
        session = Session(id="s", token="t", task="t", edition="e", started=0, active=0, **session)
    return grade(task, RULES, calls, session)
