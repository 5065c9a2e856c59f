"""Made-up runs, written straight to the store, for testing what reads them."""

import sqlite3
from contextlib import closing
from itertools import count

from twentyfold_core.base import digest
from twentyfold_core.plan import Plan
from twentyfold_core.rules import Column, GradingRules, Table
from twentyfold_core.session import Call, Change, Session
from twentyfold_core.store import Store
from twentyfold_core.task import Expect, Expected, Task, TaskVersion, User
from twentyfold_core.verdict import Finding, Verdict

REFUNDS = Table(columns={"id": Column(), "amount": Column(type="money")}, key=["id"], generated=True)
RULES = GradingRules(databases={"shop": {"refunds": REFUNDS}})
REFUND = Expected(change="insert", table="refunds", key={"id": "RF-1"}, values={"amount": "10.00"})


def refund_calls(amount="10.00", told="Refunded."):
    row = {"id": "RF-1", "amount": amount}
    change = Change(database="shop", table="refunds", key={"id": "RF-1"}, after=row)
    return [
        Call(number=1, tool="get_order", arguments={"order_id": "OR-1"}, result={"total": "10.00"}),
        Call(number=2, tool="issue_refund", arguments={"amount": amount}, result=row, changes=[change]),
        Call(number=3, tool="finish_task", arguments={"message": told}, result={"ended": True}, told=told),
    ]


def wrong_refund(amount):
    finding = Finding(
        kind="wrong",
        database="shop",
        table="refunds",
        row={"id": "RF-1"},
        column="amount",
        expected="10.00",
        found=amount,
        call=2,
        tool="issue_refund",
    )
    return Verdict(status="fail", signature="wrong_state", harmful=True, silent=True, findings=[finding])


NO_REFUND = Finding(kind="missing", database="shop", table="refunds", expected={"amount": "10.00"})
LETTERS = {
    "p": (Verdict(status="pass"), refund_calls()),
    "h": (wrong_refund("12.00"), refund_calls("12.00")),
    "l": (wrong_refund("8.00"), refund_calls("8.00")),
    "n": (Verdict(status="fail", signature="no_action", findings=[NO_REFUND]), refund_calls()[:1]),
    "e": (Verdict(status="error", error="The provider answered 503."), []),
    "P": (Verdict(status="pass"), []),
    "F": (Verdict(status="fail"), []),
}
"""Pass; refund too high; too low; no action; error; and an imported pass and fail."""


def run_sql(folder, sql):
    """Look at, or tamper with, a run's file behind the store's back."""
    with closing(sqlite3.connect(folder / "run.db", isolation_level=None)) as db:
        return db.execute(sql).fetchall()


class MadeUpRun:
    def __init__(self, folder):
        self.folder = folder
        self.store = Store(folder, create=True)
        self.editions = {}
        self._ids = count(1)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.store.close()

    def task(self, task_id, letters="", *, numbered=True, seen="seen", imported=False, **fields):
        """Add a task and one trial a letter. A dot leaves that trial unplayed."""
        defaults = {"domain": "shop", "user": User(opening="I want a refund."), "expect": Expect(effects=[REFUND])}
        task = Task(id=task_id, **defaults | fields)
        rules = digest(RULES.plain())
        seeds = {} if imported else {"shop": "seed"}
        edition = TaskVersion(
            task=task, seen=digest(seen), expected=task.expected_hash(rules), rules=rules, seeds=seeds
        )
        with self.store.transaction():
            self.editions[task_id] = self.store.keep(edition, RULES, {})
            return [
                self.trial(task_id, *LETTERS[letter], trial=number if numbered else None)
                for number, letter in enumerate(letters, 1)
                if letter != "."
            ]

    def trial(self, task_id, verdict, calls=(), **fields):
        key = digest(next(self._ids))
        defaults = {"started": 1.0, "active": 2.0, "ended": 2.0, "stop": "finished", "calls": len(calls)}
        session = Session(id=key[:12], token=key, task=task_id, edition=self.editions[task_id], **defaults | fields)
        self.store.add(session, calls)
        if verdict:
            self.store.add_verdict(session.id, session.edition, verdict)
        return session.id

    def plan(self, trials, **fields):
        self.store.set_plan(Plan(**{"agent": "made-up"} | fields, trials=trials, tasks=self.editions))
