"""The reads that go straight to SQLite give what the ORM gives."""

import enum
from datetime import date, datetime
from decimal import Decimal

import pytest
import sqlalchemy as sa
from hypothesis import given, settings
from hypothesis import strategies as st
from sqlalchemy.orm import Mapped, Session, mapped_column, reconstructor, relationship

from twentyfold import Context, Domain, Model
from twentyfold_servers.kit.lookups import lookup


class Base(Model):
    pass


class Size(enum.Enum):
    SMALL = "small"
    LARGE = "large"


class Parcel(Base):
    __tablename__ = "parcels"
    id: Mapped[str] = mapped_column(primary_key=True)
    label: Mapped[str | None] = mapped_column("the label")
    price: Mapped[Decimal]
    size: Mapped[Size]
    sent: Mapped[datetime | None]
    fragile: Mapped[bool]
    tags: Mapped[list[str] | None]


class Slot(Base):
    __tablename__ = "slots"
    day: Mapped[date] = mapped_column(primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)


class Van(Base):
    __tablename__ = "vans"
    id: Mapped[int] = mapped_column(primary_key=True)

    @reconstructor
    def loaded(self):
        self.seen = True


class Trip(Base):
    __tablename__ = "trips"
    id: Mapped[int] = mapped_column(primary_key=True)
    van_id: Mapped[int] = mapped_column(sa.ForeignKey("vans.id"))
    van: Mapped[Van] = relationship(lazy="joined")


NOW = datetime(2026, 3, 10)
SEED = """
parcels:
  - {id: "1", the label: a, price: "1.50", size: small, sent: "2026-03-09T10:00:00", fragile: true, tags: [x]}
  - {id: "2", price: "10.00", size: large, fragile: false}
  - {id: "3", the label: b, price: "1.50", size: large, sent: "2026-03-10T00:00:00", fragile: false, tags: []}
slots: [{day: "2026-03-10", number: 1}]
vans: [{id: 1}]
"""


@pytest.fixture(scope="module")
def depot(tmp_path_factory):
    folder = tmp_path_factory.mktemp("depot")
    (folder / "seed").mkdir()
    (folder / "seed/all.yaml").write_text(SEED)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(folder))
        yield Domain("depot", models=Base, folder=folder, now=NOW, policy="")


def played(depot, steps, *, quick):
    """What each step gave, the row changes, and how many reads the ORM made."""
    with depot.pool.lease([]) as lease, Session(lease.connection, expire_on_commit=False) as db:
        ctx, held, seen, statements = Context(db, NOW, lease.copy.db if quick else None), [], [], []

        def note(connection, cursor, statement, *_):
            statements.append(statement)

        sa.event.listen(lease.connection, "before_cursor_execute", note)
        lease.copy.begin()
        try:
            for step in steps:
                try:
                    rows = [row for row in step(ctx) or [] if row is not None]
                except (sa.exc.StatementError, OverflowError) as error:
                    seen.append(type(error))
                    continue
                held += rows
                seen.append([(held.index(r), [getattr(r, a.key) for a in r.__mapper__.column_attrs]) for r in rows])
            db.flush()
            return seen, lease.copy.changes(), sum(statement.startswith("SELECT") for statement in statements)
        finally:
            sa.event.remove(lease.connection, "before_cursor_execute", note)
            db.rollback()
            lease.copy.end(keep=False)


PLAIN = [
    Parcel.label == "a",
    Parcel.label != "a",
    Parcel.label.is_(None),
    Parcel.sent.is_not(None),
    Parcel.price > Decimal("1.50"),
    Parcel.price <= Decimal("1.50"),
    Parcel.size == Size.LARGE,
    Parcel.sent < NOW,
    Parcel.sent >= NOW,
    Parcel.id.in_(["1", "3"]),
    Parcel.size.in_([]),
]
OTHER = [
    Parcel.id == 1,
    Parcel.price == Decimal("0.001"),
    Parcel.price > 10**30,
    Parcel.size == "huge",
    Parcel.sent >= NOW.date(),
    Parcel.fragile,
    ~(Parcel.label == "a"),
    Parcel.label.not_in(["a"]),
    Parcel.label == Parcel.id,
    Parcel.price * 2 > 3,
]
ORDERS = [None, Parcel.price, Parcel.label.desc(), (Parcel.size, Parcel.sent.asc())]
KEYS = st.sampled_from(["1", "2", "4", 1])


def reading(where, order):
    return lambda ctx: ctx.all(Parcel, *where, order_by=order)


def getting(key):
    return lambda ctx: [ctx.get(Parcel, key)]


def changing(key, how):
    def change(ctx):
        if (parcel := ctx.get(Parcel, key)) is None:
            ctx.db.add(Parcel(id=str(key), price=Decimal(2), size=Size.SMALL, fragile=False))
        elif how == "delete":
            ctx.db.delete(parcel)
        elif how == "expire":
            ctx.db.expire(parcel)
        elif how == "sql":
            ctx.db.execute(sa.text("UPDATE parcels SET price = price + 1"))
        else:
            parcel.label = how

    return change


STEPS = st.one_of(
    st.builds(
        reading,
        st.lists(st.sampled_from(PLAIN + OTHER), max_size=2),
        st.sampled_from([*ORDERS, Parcel.label.desc().nulls_first()]),
    ),
    st.builds(getting, KEYS),
    st.builds(changing, KEYS, st.sampled_from(["delete", "expire", "sql", "a", "c"])),
)


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(steps=st.lists(STEPS, min_size=1, max_size=8))
def test_reads_among_writes_give_the_same_objects_and_changes(depot, steps):
    assert played(depot, steps, quick=True)[:2] == played(depot, steps, quick=False)[:2]


def test_plain_reads_skip_the_orm(depot):
    steps = [getting("2"), lambda ctx: [ctx.get(Slot, (NOW.date(), 1))]]
    steps += [reading([condition], order) for condition in PLAIN for order in ORDERS]
    (seen, _, reads), (expected, _, usual_reads) = (played(depot, steps, quick=quick) for quick in (True, False))
    assert seen == expected
    assert (reads, usual_reads) == (0, len(steps))


def test_a_model_that_does_more_on_loading_is_left_to_the_orm():
    assert [lookup(model) is None for model in (Parcel, Van, Trip)] == [False, True, True]
