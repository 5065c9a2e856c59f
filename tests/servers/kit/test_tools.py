"""What an author's tools can rely on: SQLAlchemy's own behaviour, money in SQL, new ids and inherited articles."""

import operator
from datetime import datetime
from decimal import Decimal

import pytest
import sqlalchemy as sa
from pydantic import AwareDatetime, BaseModel
from sqlalchemy import case, func, select
from sqlalchemy.orm import Mapped, aliased, mapped_column

from support.authoring import write
from twentyfold import Context, Domain, InputError, Model
from twentyfold_core.errors import DomainBug
from twentyfold_core.task import Task, User
from twentyfold_systems import add_articles


class Base(Model):
    pass


class Item(Base):
    __tablename__ = "items"
    id: Mapped[int] = mapped_column(primary_key=True)
    price: Mapped[Decimal]
    discount: Mapped[Decimal | None]
    quantity: Mapped[int]
    weight: Mapped[float | None]


class Note(Base):
    __tablename__ = "notes"
    __prefix__ = "NT"
    id: Mapped[str] = mapped_column("note_id", primary_key=True)


class Visit(BaseModel):
    at: AwareDatetime
    local: datetime | None = None


NOW = datetime(2026, 3, 10)
TASK = Task(id="t", domain="shop", user=User())
SEED = "items: [{id: 1, price: 19.90, quantity: 2}]\nnotes: [{note_id: NT-999999}]"


def shop_in(folder, seed):
    write(folder / "seed/all.yaml", seed)
    write(folder / "articles/returns.md", "# Returns\nWithin thirty days.")
    return Domain("shop", models=Base, folder=folder, now=NOW, policy="")


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    domain = shop_in(tmp_path_factory.mktemp("shop"), SEED)
    domain.bodies = []
    add_articles(domain)

    @domain.tool
    def work(ctx: Context) -> None:
        domain.bodies.append(domain.bodies.pop()(ctx))

    @domain.tool
    def book(ctx: Context, visits: list[Visit]) -> str:
        return visits[0].at.isoformat()

    return domain


def in_a_tool(shop, body):
    shop.bodies[:] = [body]
    shop.fork(TASK).call("work", {}, NOW)
    return shop.bodies.pop()


def selected(shop, expression):
    return in_a_tool(shop, lambda ctx: ctx.db.scalar(select(expression).select_from(Item)))


PRICE, QUANTITY = Item.price, Item.quantity
OTHER = aliased(Item)
TOTALS = select((QUANTITY * PRICE).label("total")).subquery()
AMOUNTS = [
    (func.sum(PRICE * QUANTITY), "39.80"),
    (func.sum(QUANTITY * PRICE), "39.80"),
    (func.avg(PRICE), "19.90"),
    (func.total(PRICE), "19.90"),
    (PRICE * Decimal("0.5"), "9.95"),
    (1.1 * PRICE, "21.89"),
    (QUANTITY * 3 * PRICE, "119.40"),
    (PRICE / 4, "4.975"),
    (PRICE / Decimal("0.5"), "39.80"),
    (func.sum(PRICE) / func.count(), "19.90"),
    (PRICE + 1 + PRICE, "40.80"),
    (100 - QUANTITY * PRICE, "60.20"),
    (-PRICE, "-19.90"),
    (func.abs(-PRICE), "19.90"),
    (func.max(PRICE, 25), "25"),
    (func.coalesce(Item.discount, 0), "0"),
    (func.coalesce(Item.discount, 5), "5"),
    (func.coalesce(Item.discount, Decimal("2.50")), "2.50"),
    (func.iif(QUANTITY > 5, PRICE, 3), "3"),
    (case((QUANTITY > 5, 0), else_=PRICE), "19.90"),
    (case((QUANTITY > 5, PRICE), else_=7), "7"),
    (func.avg(PRICE).filter(QUANTITY > 1), "19.90"),
    (func.avg(PRICE).over(), "19.90"),
    (func.sum(sa.distinct(PRICE)), "19.90"),
    (select(func.avg(OTHER.price)).scalar_subquery(), "19.90"),
    (select(TOTALS.c.total).scalar_subquery(), "39.80"),
    (PRICE / (PRICE + PRICE), "0.5"),
    (sa.type_coerce(PRICE, sa.Integer), "1990"),
    (func.count(PRICE), "1"),
    (func.sign(PRICE), "1"),
    (PRICE - func.lag(PRICE, 1, 5).over(), "14.90"),
    (func.lead(PRICE, 0).over(), "19.90"),
    (func.nth_value(PRICE, 1).over(), "19.90"),
    (PRICE + 0.1, "20"),
]


@pytest.mark.parametrize(("expression", "amount"), AMOUNTS)
def test_money_in_sql_has_the_right_value(shop, expression, amount):
    assert selected(shop, expression) == Decimal(amount)


@pytest.mark.parametrize(
    ("statement", "amounts"),
    [
        (select(TOTALS), ["39.80"]),
        (select(select(func.avg(PRICE).label("mean")).cte()), ["19.90"]),
        (select(func.avg(PRICE)).union_all(select(sa.literal(5))), ["19.90", "5"]),
        (select(sa.literal(5)).union_all(select(PRICE)), ["5", "19.90"]),
        (select(select(sa.literal(5).label("a")).union_all(select(PRICE)).subquery()), ["5", "19.90"]),
        (select(QUANTITY * PRICE).group_by(QUANTITY * PRICE).order_by((QUANTITY * PRICE).desc()), ["39.80"]),
        (sa.update(Item).values(quantity=3).returning(QUANTITY * PRICE), ["59.70"]),
    ],
)
def test_money_keeps_its_unit_through_a_statement(shop, statement, amounts):
    assert in_a_tool(shop, lambda ctx: ctx.db.scalars(statement).all()) == [*map(Decimal, amounts)]


@pytest.mark.parametrize(
    ("condition", "holds"),
    [
        (QUANTITY * PRICE > 39, True),
        (QUANTITY * PRICE > 40, False),
        (func.avg(PRICE).between(19, 20), True),
        (func.avg(PRICE).in_([Decimal("19.90"), 5]), True),
        (PRICE.in_([Item.discount, PRICE]), True),
        (PRICE.in_(select(OTHER.price)), True),
        (PRICE * Decimal("1.1") == Decimal("21.89"), True),
        (select(func.avg(OTHER.price)).scalar_subquery() <= PRICE, True),
        (Item.discount.is_(None) & (PRICE < 20), True),
        (sa.exists(select(OTHER.price)), True),
        (PRICE == 19.9, True),
        (PRICE.between(Decimal("19.895"), 19.905), True),
        (func.avg(PRICE) > Decimal("19.901"), False),
        (sa.tuple_(PRICE, Item.id) > sa.tuple_(Decimal(20), 1), False),
        (sa.tuple_(QUANTITY * PRICE, Item.id) > (40, 1), False),
        (sa.tuple_(PRICE, Item.id).in_([(Decimal("19.90"), 1)]), True),
    ],
)
def test_money_is_compared_as_money(shop, condition, holds):
    assert selected(shop, condition) == holds


@pytest.mark.parametrize(
    "expression",
    [
        *(PRICE * PRICE, PRICE + QUANTITY, PRICE > QUANTITY, 1 / PRICE, PRICE // 2, PRICE % 2, func.round(PRICE, 1)),
        *(sa.cast(PRICE, sa.Float), sa.cast(QUANTITY, PRICE.type), func.coalesce(Item.discount, QUANTITY)),
        select(OTHER.price).union(select(OTHER.quantity)).scalar_subquery(),
        *(func.printf("%.2f", PRICE), case((QUANTITY > 1, QUANTITY), else_=PRICE)),
    ],
)
def test_what_sql_would_get_wrong_is_refused(shop, expression):
    with pytest.raises(DomainBug, match="Money is stored as cents"):
        selected(shop, expression)


def updated(shop, **values):
    def body(ctx):
        ctx.db.execute(sa.update(Item).values(values))
        return ctx.db.scalar(select(PRICE))

    return in_a_tool(shop, body)


def test_an_update_by_an_expression_is_right_or_refused(shop):
    assert updated(shop, price=PRICE * Decimal("1.1"), quantity=QUANTITY + 1) == Decimal("21.89")
    assert updated(shop, price=3, discount=None) == 3
    with pytest.raises(DomainBug, match=r"items\.price is set to 497\.5 cents"):
        updated(shop, price=PRICE / 4)
    with pytest.raises(DomainBug, match="not a whole number of cents"):
        updated(shop, price=Decimal("1.005"))
    plain = (QUANTITY, case((QUANTITY > 1, 5), else_=6), sa.literal(2))
    for values in ({"quantity": PRICE * 2}, *({"price": value} for value in plain)):
        with pytest.raises(DomainBug, match="a value of another unit"):
            updated(shop, **values)


def test_reads_among_bulk_writes_are_as_in_sqlalchemy(shop):
    def body(ctx, read):
        sa.event.listen(ctx.db, "before_flush", lambda *_: read(ctx))
        ctx.require(Item, 1).quantity = QUANTITY - 1
        rows = read(ctx)
        ctx.db.execute(sa.text("UPDATE items SET quantity = 0"))
        ctx.db.execute(sa.delete(Item), execution_options={"synchronize_session": False})
        return [row.quantity for row in rows]

    for read in (lambda ctx: ctx.all(Item), lambda ctx: ctx.db.scalars(select(Item)).all()):
        assert in_a_tool(shop, lambda ctx, read=read: body(ctx, read)) == [1]


@pytest.mark.parametrize("compare", [operator.eq, operator.ne, operator.lt, operator.ge])
def test_a_reused_statement_finds_what_a_new_one_does_with_any_value(shop, compare):
    values = [2, 3, "2", 2.0, 2.5, True, None, Decimal("19.90"), Decimal("19.895"), 19.9, 1990, sa.literal(None)]
    if compare in (operator.lt, operator.ge):
        values = [value for value in values if value is not None and value is not True]

    def differing(ctx):
        ctx.add(Item(id=2, price=Decimal(2), discount=Decimal(3), quantity=1990, weight=2.5))
        conditions = [compare(one, value) for one in (PRICE, Item.discount, QUANTITY, Item.weight) for value in values]
        new = select(Item).order_by(Item.id)
        return [str(one) for one in conditions if ctx.all(Item, one) != ctx.db.scalars(new.where(one)).all()]

    assert in_a_tool(shop, differing) == []


def test_a_reused_statement_takes_each_calls_own_values(shop):
    def found(ctx):
        return [
            [bool(ctx.get(Item, key)) for key in (7, "1", "one", 1)],
            [len(ctx.all(Item, Item.quantity == value, QUANTITY >= 2)) for value in (2, 3, None, 2)],
            [len(ctx.all(Item, amount < QUANTITY * PRICE)) for amount in (39, 40, Decimal("39.79"), Decimal("39.8"))],
        ]

    assert in_a_tool(shop, found) == [[False, True, False, True], [1, 0, 0, 1], [1, 0, 1, 0]]


def test_a_domain_whose_tables_all_have_models_is_restored_from_its_journal(shop):
    assert shop.journal_is_all


def test_new_ids_go_on_past_six_digits_under_any_column_name(shop):
    fork = shop.fork(TASK)
    for expected in ("NT-1000000", "NT-1000001"):
        shop.bodies[:] = [lambda ctx: ctx.add(Note())]
        assert fork.call("work", {}, NOW).changes[0].key == {"note_id": expected}


@pytest.mark.parametrize(
    ("visit", "error"),
    [
        ({"at": "2026-03-10T09:00:00+02:00", "local": "2026-03-10T09:00:00"}, None),
        ({"at": "2026-03-10T09:00:00"}, "arguments"),
        ({"at": "2026-03-10T09:00:00Z", "local": "2026-03-10T09:00:00Z"}, "arguments"),
    ],
)
def test_an_offset_is_taken_where_a_nested_field_asks_for_one(shop, visit, error):
    assert shop.fork(TASK).call("book", {"visits": [visit]}, NOW).error == error


def test_one_decimal_comma_in_yaml_does_not_multiply_another_value(tmp_path):
    seed = "items:\n- id: 1\n  price: 3,50\n  quantity: 1\n- {id: 2, price: 2, quantity: 1, weight: 1.250}\n"
    with pytest.raises(InputError, match=r"line 5: weight: '1\.250' could be 1250 or 1\.25"):
        shop_in(tmp_path, seed).fork(TASK)


def test_an_extension_serves_its_own_articles_and_its_base_does_not(shop, tmp_path):
    class More(Model):
        pass

    write(tmp_path / "policy.md", "More.")
    write(tmp_path / "articles/repairs.md", "# Repairs\nWithin ten days.")
    extended = shop.extended("more", models=More, folder=tmp_path)
    for domain, found in ((extended, {"repairs", "returns"}), (shop, {"returns"})):
        fork = domain.fork(TASK)
        assert {hit["id"] for hit in fork.call("search_articles", {"query": "days"}, NOW).result} == found
        assert (fork.call("get_article", {"article_id": "repairs"}, NOW).error is None) == ("repairs" in found)
