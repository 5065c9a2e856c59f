"""Outside domains for tests: folders for the server in desk.py, and the two servers that we did not write."""

import json
import sys
from pathlib import Path

import pytest

from support.authoring import write
from twentyfold_grader.grading import grade
from twentyfold_proxy.live_session import LiveSession

SERVERS = Path(__file__).parents[1] / "outside" / "servers"
PASSWORD = "open/sesame-42"
DESK = [sys.executable, "-S", str(Path(__file__).with_name("desk.py"))]
SEED = """
CREATE TABLE people (id INTEGER PRIMARY KEY, name TEXT UNIQUE, balance DECIMAL(8, 2) DEFAULT 0, seen DATETIME);
CREATE TABLE tickets (id UUID PRIMARY KEY, title TEXT, opened DATETIME DEFAULT (strftime('%Y-%m-%d %H:%M:%f')));
CREATE TABLE watchers (ticket TEXT REFERENCES tickets, person INTEGER REFERENCES people, PRIMARY KEY (ticket, person));
CREATE TABLE tags (label TEXT, weight REAL);
CREATE TABLE rooms (number INTEGER, /* not the PRIMARY KEY */ plan BLOB, extras JSON, PRIMARY KEY (number));
CREATE TABLE audit (id INTEGER PRIMARY KEY, what TEXT);
CREATE TRIGGER noted AFTER UPDATE ON people BEGIN INSERT INTO audit (what) VALUES (NEW.name); END;
INSERT INTO people VALUES (1, 'Ada', 1000.1, '2026-03-01 09:00:00'), (2, 'Bo', 5, NULL);
INSERT INTO tags VALUES ('red', 1), ('red', 1), ('blue', 0.1);
INSERT INTO audit VALUES (1, 'opened');
"""
RENAME = "UPDATE people SET name = 'Bea' WHERE id = 2"
TASKS = {
    "rename": "[{update: people, key: 2, values: {name: Bea}}]",
    "replace": "[{delete: people, key: 2}, {insert: people, values: {name: Cy}}]",
    "watch": "[{insert: tickets, key: T-1, values: {title: Leak}}, "
    "{insert: watchers, values: {ticket: T-1, person: 1}}]",
    "retag": "[{update: tags, key: {label: red}, values: {weight: 2}}]",
    "charge": "[{update: people, key: 1, values: {balance: 0.10, seen: 10 March 2026 14:00}}]",
    "room": "[{insert: rooms, values: {number: 101}}]",
}


def desk(folder, settings="", arguments=(), seed="seed.sql", env=""):
    write(folder / "seed.sql", SEED)
    write(folder / "policy.md", "Do as asked.")
    for name, effects in TASKS.items():
        write(folder / "tasks" / f"{name}.yaml", f"user: {{opening: Hello.}}\nexpect:\n  effects: {effects}\n")
    ignore = "" if "ignore" in settings else 'ignore = ["*.opened", "audit"]'
    head = f'command = {json.dumps([*DESK, *arguments])}\nseed = "{seed}"\nnow = 2026-03-10\nname = "desk"\n'
    write(folder / "domain.toml", f'{head}{ignore}\n{settings}\n[env]\nDESK_DB = "{{database}}"\n{env}\n')
    return str(folder)


def sql(script, **more):
    return "sql", {"script": script, **more}


def played(domain, task_id, steps, *, respawn=False):
    """The verdict and the calls. With `respawn`, each call is made on a fork rebuilt from the journal."""
    task, calls = domain.tasks[task_id], []
    for some in [[step] for step in steps] if respawn else [steps]:
        with LiveSession(domain, task) as play:
            play.restore([type(call).model_validate_json(call.stored()) for call in calls])
            calls += [play.call(*step) for step in some]
    return grade(task, domain.rules, calls), calls


def installed(marker):
    if not (SERVERS / marker).exists():
        pytest.skip("Run tests/outside/servers/setup.sh to install the third-party servers.")
    return (SERVERS / marker).parent
