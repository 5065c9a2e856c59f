"""What `check` says that a suite never tests, and its progress."""

import json
import re

from support.authoring import command, write
from twentyfold_runner.certify import terminal

DOMAIN = '''
from datetime import datetime
from sqlalchemy.orm import Mapped, mapped_column
from twentyfold import Context, Deed, Domain, Model, Prerequisite, Refusal

class Base(Model):
    pass

class Lamp(Base):
    __tablename__ = "lamps"
    id: Mapped[str] = mapped_column(primary_key=True)
    colour: Mapped[str]

class Door(Base):
    __tablename__ = "doors"
    id: Mapped[str] = mapped_column(primary_key=True)

domain = Domain("hall", models=Base, now=datetime(2026, 3, 10))

@domain.tool
def paint(ctx: Context, colour: str) -> None:
    """Paint the lamp."""
    ctx.require(Lamp, "L-1").colour = colour

@domain.tool
def unhinge(ctx: Context) -> None:
    """Take a door away."""
    raise Refusal("There is no door.")

@domain.tool(read_only=True)
def article(ctx: Context, name: str) -> str:
    """Read an article."""
    return name

domain.conduct(
    Prerequisite(step="go_ahead", rule="R1", before="paint"), Prerequisite(step="go_ahead", rule="R2", before="unhinge")
)
domain.claims(
    Deed(tools="paint", when={"colour": "red"}, verbs="redden"),
    Deed(tools="paint", when={"colour": "tan"}, verbs="tan")
)
'''
TASK = """
rules: [R3, KB-1]
user: {opening: "Paint it red, as KB-2 says."}
reference:
  - article: {name: KB-2}
  - ask_user: Shall I go ahead?
  - {unhinge: {}, meets: refusal}
  - paint: {colour: red}
  - finish_task: It is red.
expect: {effects: [{update: lamps, key: L-1, values: {colour: red}}]}
"""


def test_what_no_task_reaches_is_named_and_fails_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(terminal, "_LINE_SECONDS", 0)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    hall = write(tmp_path / "untested_hall.py", DOMAIN)
    write(tmp_path / "policy.md", "\n".join(f"- [R{number}] Get a go-ahead." for number in range(1, 12)))
    write(tmp_path / "seed/lamps.csv", "id,colour\nL-1,grey")
    write(tmp_path / "tasks/red.yaml", TASK)
    for number in (1, 2, 3):
        write(tmp_path / f"articles/KB-{number}.md", "# Paint")

    done = command("check", "--domain", hall, "--json")
    assert done.code == 0, done
    assert json.loads(done.out)["domains"][0]["untested"] == {
        "write_tools": {"names": ["unhinge"], "of": 2},
        "read_tools": {"names": [], "of": 1},
        "tables": {"names": ["doors"], "of": 2},
        "rules": {"names": ["R2", *(f"R{number}" for number in range(4, 12))], "of": 11},
        "articles": {"names": ["KB-3"], "of": 3},
        "prerequisites": {"names": ["R2: go_ahead before unhinge"], "of": 2},
        "deeds": {"names": ["paint with colour tan"], "of": 2},
    }
    assert re.fullmatch(r"checking: 0/1 after \d+ s\nchecking: 1/1 after \d+ s\n", done.err)

    shown = command("check", "--domain", hall).out
    assert "  rules that no task cites, 9 of 11: R2, R4, R5, R6, R7, R8 and 3 more; see --json\n" in shown
    assert "read tools" not in shown
    assert "never tested" not in command("check", "--domain", hall, "--task", "red").out

    write(tmp_path / "tasks/red.yaml", TASK.replace("paint: {colour: red}", "paint: {colour: tan}"))
    broken = write(tmp_path / "untested_hall_again.py", DOMAIN)
    gaps = json.loads(command("check", "--domain", broken, "--json").out)["domains"][0]["untested"]
    assert gaps["write_tools"]["names"] == ["paint", "unhinge"]
