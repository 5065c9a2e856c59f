import json
from datetime import date, datetime, timedelta
from decimal import Decimal
from enum import StrEnum

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel
from sqlalchemy.orm import Mapped, mapped_column

from twentyfold import Context, Domain, InputError, Model, Money
from twentyfold_core.task import Task, User
from twentyfold_servers.arguments import abridged


class Base(Model):
    pass


class Speed(StrEnum):
    SLOW = "slow"
    FAST = "fast"


class Line(BaseModel):
    title: str
    due: date | None = None


class Order(Base):
    __tablename__ = "orders"
    __prefix__ = "OR"
    id: Mapped[str] = mapped_column(primary_key=True)
    note: Mapped[str]
    count: Mapped[int]
    amount: Mapped[Decimal]
    due: Mapped[date]


def place(
    ctx: Context,
    note: str = "",
    count: int = 1,
    amount: Money = Decimal(0),
    days: int = 0,
    speed: Speed = Speed.SLOW,
    at: datetime | None = None,
    lines: list[Line] | None = None,
) -> str:
    """Place an order."""
    return ctx.add(Order(note=note, count=count, amount=amount, due=ctx.today + timedelta(days))).id


def new_domain(folder):
    return Domain("desk", models=Base, folder=folder, now=datetime(2026, 3, 10), policy="")


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    domain = new_domain(tmp_path_factory.mktemp("desk"))
    domain.tool(place)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(domain.folder))
        yield domain


def call(domain, arguments):
    fork = domain.fork(Task(id="t", user=User()))
    try:
        return fork.call("place", arguments, domain.now), fork.rows("orders")
    finally:
        fork.close()


def nested(depth):
    return [nested(depth - 1)] if depth else []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"cuont": 1}, "Unknown argument 'cuont'. Did you mean 'count'?"),
        *[({"count": value}, "count: ") for value in ("2", True, 2.5, None, [1])],
        *[({"count": value}, "finite") for value in (float("nan"), float("inf"), 2**53 + 1, -(10**400))],
        *[({"note": value}, "NUL or a lone surrogate") for value in ("a\0", "\ud800")],
        ({"\ud800": 1}, "NUL or a lone surrogate"),
        ({"note": 5}, "note: "),
        ({"note": "x" * 50_001}, "limited to 50000 characters"),
        ({"amount": "1.005"}, "two decimal places"),
        ({"amount": "1e30"}, "too large"),
        *[({"amount": value}, "amount: ") for value in ("NaN", "Infinity", "$5", "1e999999999", "1e-999999999")],
        ({"speed": "FAST"}, "'slow' or 'fast'"),
        ({"days": 10**8}, "out of range"),
        ({"at": "2026-03-10T09:00:00Z"}, "no Z or offset"),
        ({"lines": [{"title": "a", "due": "0001-01-01"}]}, "due: the year must be from 1900"),
        ({"lines": [{}]}, "lines.0.title: Field required"),
        ({"lines": [{"title": "a"}] * 1001}, "1000 items"),
        ({"lines": nested(20)}, "16 levels"),
        ([], "must be a JSON object"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_bad_argument_is_explained_and_changes_nothing(desk, arguments, message):
    outcome, rows = call(desk, arguments)
    assert (outcome.error, outcome.changes, rows) == ("arguments", [], [])
    assert message in outcome.result


@pytest.mark.parametrize("amount", [19.9, "19.9", "19.900"])
def test_spellings_of_one_value_write_the_same_row(desk, amount):
    outcome, rows = call(desk, {"count": 2.0, "amount": amount, "note": "'; DROP TABLE orders; --"})
    assert outcome.result == "OR-900001"
    assert rows == [
        {"id": "OR-900001", "note": "'; DROP TABLE orders; --", "count": 2, "amount": "19.90", "due": "2026-03-10"}
    ]


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text("0189.-e:TZ\0\ud800é", max_size=12),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["title", "due", ""]), inner, max_size=2)
    ),
    max_leaves=4,
)


@settings(max_examples=200)
@given(st.dictionaries(st.sampled_from(["note", "count", "amount", "days", "speed", "at", "lines"]), JSON, max_size=2))
def test_no_argument_is_a_domain_bug_and_all_can_be_journalled(desk, arguments):
    outcome, rows = call(desk, arguments)
    assert len(rows) == (outcome.error is None)
    assert b"\\u0000" not in json.dumps(abridged(arguments), allow_nan=False, ensure_ascii=False).encode()


def test_a_schema_is_closed_and_has_no_references(desk):
    schema = desk.tools["place"].schema
    assert schema["additionalProperties"] is False
    assert schema["properties"]["speed"]["enum"] == ["slow", "fast"]
    assert schema["properties"]["lines"]["anyOf"][0]["items"]["properties"]["title"] == {"type": "string"}
    assert "$ref" not in json.dumps(schema)


def test_a_tool_that_could_not_be_served_is_refused(tmp_path):
    def finish_task(ctx: Context) -> None: ...

    async def later(ctx: Context) -> None: ...

    domain = new_domain(tmp_path)
    domain.tool(place)
    for function, message in ((finish_task, "reserved"), (later, "async"), (place, "two tools")):
        with pytest.raises(InputError, match=message):
            domain.tool(function)
