"""An author's slip is caught, and doing as the message says mends it."""

from datetime import datetime

import pytest
from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

import twentyfold
from support.authoring import verdict, write
from twentyfold import Context, Domain, InputError, Model
from twentyfold_core import extras
from twentyfold_runner import providers as models
from twentyfold_runner.certify.checks import check_domain, check_task
from twentyfold_servers.kit.columns import compared


class Base(Model):
    pass


class Member(Base):
    __tablename__ = "members"
    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]


class Card(Base):
    __tablename__ = "cards"
    member_id: Mapped[int] = mapped_column(ForeignKey("members.id"), primary_key=True)


class Locker(Base):
    __tablename__ = "lockers"
    __prefix__ = "LK"
    id: Mapped[str] = mapped_column(primary_key=True)


class Booking(Base):
    __tablename__ = "bookings"
    id: Mapped[int] = mapped_column(primary_key=True)
    member_id: Mapped[int] = mapped_column(ForeignKey("members.id"))
    card: Mapped[int | None] = mapped_column(ForeignKey("cards.member_id"))
    guest_member_id: Mapped[int]
    made_by: Mapped[int]
    places: Mapped[int]
    locker: Mapped[str]
    note: Mapped[str] = mapped_column(info=compared("ignore"))


@pytest.fixture
def gym(tmp_path):
    domain = Domain("gym", models=Base, folder=tmp_path, now=datetime(2026, 3, 10), policy="Book them.")
    write(domain.data / "seed/members.csv", "id,name\n1,Maren\n2,Idris\n")

    @domain.tool
    def join(ctx: Context, name: str, number: int | None = None) -> int:
        """Add a member."""
        return ctx.add(Member(id=number, name=name)).id

    @domain.tool
    def book(ctx: Context, member_id: int, note: str = "") -> None:
        """Book a member in."""
        own = dict.fromkeys(("member_id", "guest_member_id", "made_by"), ctx.require(Member, member_id).id)
        ctx.add(Booking(**own, places=3, locker=f"Use {ctx.add(Locker()).id}.", note=note))

    return domain


def read(gym, values="", key="", more="", member=3):
    text = f"""
        user: {{opening: I'm Ana.}}
        reference: [join: {{name: Ana}}, book: {{member_id: {member}, note: She is new}}, finish_task: You are 3.]
        expect:
          effects:
            - {{insert: members, {key and f"key: {key}, "}values: {{name: Ana}}}}
            - {{insert: bookings, values: {{{values}}}}}
            - {{insert: lockers}}
          {more}
    """
    write(gym.data / "tasks/t.yaml", text)
    return gym.with_data(gym.data).tasks["t"]


def line(gym, task, name):
    result = check_task(gym, task).lines[name]
    return result.status, " ".join(result.messages)


@pytest.mark.parametrize(
    "slip",
    [
        {"values": "member_id: 3"},
        {"values": "member_id: 3", "key": "900"},
        {"values": "member_id: {$one_of: [1, 3]}"},
        {"values": "card: 3"},
        {"more": "  - {insert: cards, values: {member_id: 3}}"},
        {"more": "reply: {tell: [{id: 3, table: members}]}"},
        {"more": "reply: {never: [{id: 3, table: members}]}"},
        {"key": "3", "more": "alternatives: [effects: [insert: members, {insert: bookings, values: {member_id: 3}}]]"},
    ],
)
def test_a_new_rows_id_that_is_no_label_is_refused_on_loading(gym, slip):
    with pytest.raises(InputError, match=r"t\.yaml, line \d+: .* add `key: 3` to its `insert: members`"):
        read(gym, **slip)


def test_with_the_key_the_booking_follows_the_member(gym):
    task = read(gym, "member_id: 3, places: 3", "3", "reply: {tell: [{id: 3, table: members}]}")
    assert line(gym, task, "labels") == ("passed", "")
    for booked, told, status in ((10, 10, "pass"), (2, 10, "fail"), (10, 3, "fail")):
        steps = [("join", {"name": "Ana", "number": 10}), ("book", {"member_id": booked})]
        assert verdict(gym, task, [*steps, ("finish_task", {"message": f"You are {told}."})]).status == status
    assert read(gym, "member_id: 2, card: null").expect.effects[1].values == {"member_id": 2, "card": None}


@pytest.mark.parametrize(
    ("slip", "status", "saying"),
    [
        ({"values": "guest_member_id: 3"}, "failed", "add `key: 3` to its `insert: members`, and declare"),
        ({"values": "guest_member_id: 3", "key": "3"}, "failed", "declare bookings.guest_member_id a foreign key"),
        ({"values": "made_by: 3"}, "warning", "add `key: 3`"),
        ({"values": "locker: Use LK-900001."}, "failed", "add `key: LK-900001` to its `insert: lockers`"),
        ({"values": "locker: {$contains: [id: LK-900001]}"}, "failed", "add `key: LK-900001`"),
        ({"more": "reply: {tell: [id: LK-900001]}"}, "failed", "add `key: LK-900001`"),
        ({"more": "reply: {tell: [id: 3]}"}, "failed", "add `key: 3`"),
        ({"more": "reply: {tell: [id: 3]}", "key": "3"}, "failed", "give the fact `table: members`"),
    ],
)
def test_check_finds_the_rest_by_the_references_own_ids(gym, slip, status, saying):
    found, said = line(gym, read(gym, **slip), "labels")
    assert (found, saying in said) == (status, True), said


def test_the_advice_on_free_text_leads_out(gym):
    status, said = line(gym, read(gym, "note: She is new"), "reworded")
    assert status == "failed" and "delete it from the task's `values`" in said and "{$any: true}" in said
    for mended in ("", "note: {$any: true}", "note: {$contains: [text: new]}"):
        assert line(gym, read(gym, mended), "reworded")[0] == "passed"


@pytest.mark.parametrize(
    ("text", "saying"),
    [
        ("alternatives: []", "line 2: `alternatives` belongs under `expect`, or in an item of `expect: requests`, not"),
        ("Moves: []", "`moves` belongs under `user`"),
        ("expect: {tell: [text: hi]}", "`tell` belongs under `expect: reply`"),
        ("expect: {rows: {}}", "`rows` belongs at the top level"),
        ("expect: {insert: members}", "`insert` belongs in an item of `expect: effects`"),
        ("expect: {effects: [{insert: members, reply: {}}]}", "`reply` belongs under `expect`, or in an item of"),
        ("expect: {effects: [{insert: members, value: {}}]}", "Did you mean 'values'"),
    ],
)
def test_a_key_at_the_wrong_level_is_told_its_place(gym, text, saying):
    write(gym.data / "tasks/t.yaml", f"user: {{opening: Hi}}\n{text}")
    with pytest.raises(InputError, match=saying):
        dict(gym.tasks)


def test_steps_are_counted_as_the_file_has_them(gym):
    careless = "idle_passes: false\n        careless: [{what: slips, steps: [book: {member_id: 77}]}]"
    lines = check_task(gym, read(gym, more=careless, member=77)).lines
    assert "Step 2 of the reference, book," in lines["refusals"].messages[0]
    assert "step 2 of the reference, book," in lines["sources"].messages[0]
    assert "at step 1, book" in lines["careless"].messages[0]


def test_a_misspelt_name_in_a_tool_is_given_its_line_and_no_advice_on_refusals(gym):
    @gym.tool(read_only=True)
    def count(ctx: Context) -> int:
        return totl  # noqa: F821

    read(gym)
    (said,) = [one for one in check_domain(gym)["arguments"].messages if "NameError" in one]
    assert f"{__file__}, line {gym.functions['count'].function.__code__.co_firstlineno + 2})" in said
    assert "Refusal" not in said


def test_run_leaves_drafts_out_and_refuses_one_that_is_named(gym, tmp_path, capsys):
    write(gym.data / "tasks/later.yaml", "user: {opening: Hi}")
    options = {"trials": 1, "run": tmp_path / "run", "in_process": True}
    with pytest.raises(InputError, match=r"Cannot run later\. A draft"):
        twentyfold.run("reference", domain=gym.with_data(gym.data), **options)
    read(gym)
    with pytest.raises(InputError, match=r"Cannot run later\. A draft"):
        twentyfold.run("reference", domain=gym, task=["t", "later"], **options)
    assert not options["run"].exists()
    overall = twentyfold.run("reference", domain=gym, **options)["overall"]
    assert (overall["tasks"], overall["errors"]) == (1, 0)
    assert "Leaving out later." in capsys.readouterr().err


def test_a_missing_sdk_is_named_by_its_own_package(monkeypatch):
    monkeypatch.setattr(models, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"Run: pip install .*'openai[<>]") as refused:
        models.open_model("openai:any")
    assert "anthropic" not in str(refused.value)
    assert extras.install_command("unlisted", "psycopg[binary]") == "pip install 'psycopg[binary]'"
