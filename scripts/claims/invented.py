"""Sessions of invented businesses, written as JSON, so that the reader of claims meets domains other than ours."""

import re
from datetime import datetime
from typing import Any

from twentyfold_core.rules import GradingRules
from twentyfold_core.session import Call, Change
from twentyfold_core.task import Task
from twentyfold_runner.certify.replay import Replay

_MONEY = re.compile(r"-?\d+\.\d\d")


def session_of(name: str, written: dict[str, Any]) -> Replay:
    """It has `today`, `policy`, `deeds`, `opening`, `calls`, `declined`, and the values to `tell`.

    A call that writes has a `table`, and its row as `after`, and unless that is new, as `before`.
    """
    closing = {"tool": "close_case", "table": "outcomes", "after": {"id": 1, "declined": written["declined"]}}
    tables: dict[str, Any] = {}
    calls = []
    for number, call in enumerate([*written["calls"], closing], 1):
        changes = []
        if row := call.get("after"):
            columns = tables.setdefault(call["table"], {"key": ["id"], "columns": {}})["columns"]
            columns |= {column: {"type": "money"} for column, cell in row.items() if _MONEY.fullmatch(str(cell))}
            place = {"database": "own", "table": call["table"], "key": {"id": row["id"]}}
            changes = [Change(**place, before=call.get("before"), after=row)]
        given = {field: call.get(field) for field in ("tool", "arguments", "result")}
        calls.append(Call(number=number, changes=changes, clock=datetime.fromisoformat(written["today"]), **given))
    rules = GradingRules(
        databases={"own": tables}, deeds=written["deeds"], refusals=["outcomes.declined"], policy=written["policy"]
    )
    tell = [{"kind": "substring", "value": str(one)} for one in written["tell"]]
    task = Task(id=name, user={"opening": written["opening"]}, expect={"reply": {"tell": tell}})
    return Replay(task, rules, calls, ended=True, bug=None)
