import json
import zipfile

import pytest
from hatchling.builders.wheel import WheelBuilder

from support.authoring import blocks, command, write
from twentyfold import InputError
from twentyfold_servers.discovery import load

ROOMS = blocks("domains.md")[0][2]

pytestmark = pytest.mark.usefixtures("forget")


@pytest.fixture
def shop(tmp_path):
    assert command("new", tmp_path / "My Shop").code == 0
    return tmp_path / "My Shop"


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def test_a_new_domain_loads_when_installed(shop, tmp_path, monkeypatch):
    with zipfile.ZipFile(next(WheelBuilder(str(shop)).build(directory=str(tmp_path / "dist")))) as wheel:
        wheel.extractall(tmp_path / "site")
    monkeypatch.syspath_prepend(tmp_path / "site")
    done = command("check", "--domain", "my-shop")
    assert (done.code, "5 of 5 tasks certified" in done.out) == (0, True)
    assert load("my-shop")[0].folder.is_relative_to(tmp_path / "site")
    assert load(str(shop))[0].folder.is_relative_to(shop)


def test_new_overwrites_nothing_and_shadows_nothing(tmp_path):
    kept = write(tmp_path / "full/README.md", "mine")
    for folder, message in (
        ("full", "not empty"),
        ("retail", "already installed"),
        ("42", "--name"),
        (kept / "x", "Cannot"),
    ):
        done = command("new", tmp_path / folder)
        assert (done.code, message in done.err) == (2, True)
    assert [path.name for path in tmp_path.rglob("*")] == ["full", "README.md"]


def test_check_notices_drift_and_names_what_a_change_broke(shop, forget):
    models = shop / "my_shop_domain/models.py"
    edit(models, "    amount: Mapped[Decimal]", "    paid: Mapped[Decimal]")
    edit(models, "    item: Mapped[str]", "    title: Mapped[str]")
    done = command("check", "--domain", shop)
    assert done.code == 2
    assert "lack orders.title, refunds.paid. Run `twentyfold revise`" in done.err
    assert "0002_rename.py" in command("revise", "--domain", shop, "--message", "Rename").out
    assert "orders.csv, line 1: Unknown column 'item'" in command("check", "--domain", shop).err
    edit(shop / "my_shop_domain/seed/orders.csv", "item", "title")
    forget()
    broken = [line.split("my-shop-")[1].split(",")[0] for line in command("check", "--domain", shop).err.splitlines()]
    assert broken == ["cancel.yaml", "change-of-mind.yaml", "return.yaml"]


def test_revisions_add_and_drop_constraints(shop, forget):
    models, item = shop / "my_shop_domain/models.py", "    item: Mapped[str]\n"
    added = '    gift_for: Mapped[str | None] = mapped_column(ForeignKey("customers.id"), unique=True)\n'
    added += "    rush: Mapped[bool] = mapped_column(default=False)\n"
    for old, new in ((item, item + added), (added, ""), ("unique=True", ""), ('ForeignKey("customers.id")', "")):
        edit(models, old, new)
        forget()
        done = command("revise", "--domain", shop)
        assert (done.code, done.out[:5]) == (0, "Wrote"), done
        assert len(load(str(shop))[0].tasks) == 5
    assert "already match" in command("revise", "--domain", shop).out
    edit(models, item, "    item: Mapped[str] = mapped_column(index=True)\n")
    forget()
    done = command("check", "--domain", shop)
    assert (done.code, "need a revision" in done.out) == (1, True)


def test_a_first_revision_lets_a_unique_constraint_be_dropped_later(tmp_path, forget):
    path = write(tmp_path / "rooms.py", ROOMS.replace("Mapped[int]", "Mapped[int] = mapped_column(unique=True)"))
    assert "0001" in command("revise", "--domain", path).out
    write(path, ROOMS)
    forget()
    assert "0002" in command("revise", "--domain", path).out


def test_one_file_is_a_domain_and_freezing_it_keeps_its_versions(tmp_path, forget):
    path = write(tmp_path / "rooms.py", ROOMS)
    done = command("check", "--domain", path)
    assert (done.code, "3 of 3 tasks certified" in done.out) == (0, True), done
    assert list(tmp_path.iterdir()) == [path]
    live = json.loads(command("tasks", "--domain", path, "--json").out)
    assert command("generate", "--domain", path).code == 0
    forget()
    assert json.loads(command("tasks", "--domain", path, "--json").out) == live
    assert len(list(tmp_path.glob("tasks/*.json"))) == 3
    for changed in (path, tmp_path / "seed/rooms.json"):
        changed.write_text(changed.read_text().replace("booked", "is_booked"))
    forget()
    assert command("check", "--domain", path).err.count("Unknown column 'booked'. Did you mean 'is_booked'?") == 3


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("class Room(Base):", "class Room(Base)", "SyntaxError: expected ':'"),
        ("from datetime import datetime", "import no_such_module", "ModuleNotFoundError"),
        ("class Room(Base):", "class Room(Model):", "Room needs a base"),
        ("class Base(Model):", "raise SystemExit(3)\nclass Base(Model):", "SystemExit: 3"),
        (
            "@domain.tool\ndef book_room(ctx: Context, name: str)",
            "@domain.tool\ndef book_room(ctx, name)",
            "annotation",
        ),
        ("@domain.tool\ndef book_room(ctx: Context, name: str)", "@domain.tool\ndef book_room(ctx, a: 'Nme')", "Nme"),
        ("w.add(Room(name=name, seats=seats))", "w.add(Room(nme=name))", "'nme' is an invalid keyword"),
        ('s.ask("size")', 's.ask("sise")', "Unknown topic 'sise'. Did you mean 'size'?"),
    ],
)
def test_a_fault_in_python_names_its_file_and_line(tmp_path, old, new, message):
    path = write(tmp_path / "rooms.py", ROOMS.replace(old, new))
    done = command("tasks", "--domain", path)
    line = ROOMS[: ROOMS.index(old)].count("\n") + 1
    assert done.code == 2
    assert done.err.startswith(f"twentyfold: {path}, line {line}: ")
    assert message in done.err


def test_a_fault_in_an_imported_file_or_a_revision_names_that_file(shop):
    tools, revision = shop / "my_shop_domain/tools.py", next(shop.glob("*/migrations/0001*"))
    edit(tools, "from datetime import date", "1 / 0")
    assert f"{tools}, line 4: ZeroDivisionError" in command("tasks", "--domain", shop).err
    edit(tools, "1 / 0", "from datetime import date")
    edit(revision, "op.create_table", "op.make_table")
    assert f"{revision}, line 11: AttributeError" in command("tasks", "--domain", shop).err


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('# Ours\nextend = "retail"', "line 2: Unknown key 'extend'. Did you mean 'extends'?"),
        ('extends = "retial"', "line 1: Unknown domain 'retial'. Did you mean 'retail'?"),
        ('extends = "."', "the domain extends itself"),
        ("#\nextends = retail", "line 2: not valid TOML"),
        ('extends =\xa0"retail"', "no-break space"),
        ("extends = " + "[" * 5000, "limit of 32 levels"),
        ("a." * 100_000 + "a = 1", "limit of 32 levels"),
    ],
    ids=lambda value: value[:20],
)
def test_a_fault_in_a_manifest_is_named(tmp_path, content, message):
    write(tmp_path / "domain.toml", content)
    with pytest.raises(InputError, match=r"domain\.toml") as caught:
        load(str(tmp_path))
    assert message in str(caught.value)


def test_a_manifest_extends_a_path_from_its_own_folder(shop, tmp_path):
    write(tmp_path / "more/domain.toml", 'Extends = "../My Shop"\r\n'.encode("utf-8-sig"))
    (domain,) = load(str(tmp_path / "more"))
    assert (domain.name, domain.data.name) == ("my-shop", "more")


def test_tasks_are_one_a_line_when_piped_and_described_on_request():
    chosen = "tasks", "--domain", "retail", "--task", "retail-charged-twice-1"
    (task,) = json.loads(command(*chosen, "--json").out)
    (line,) = command(*chosen).out.splitlines()
    assert line.split()[:2] == [task["id"], task["version"]]
    assert command(*chosen, "--long").out.splitlines() == [
        line,
        f"    {task['summary']}",
        f"    User: {task['opening']}",
    ]
