"""What a tool gets: the database, the clock and new ids."""

import re
from collections.abc import Mapping
from datetime import date, datetime, timedelta
from functools import cache, lru_cache
from typing import Any, TypeVar

import sqlalchemy as sa
from sqlalchemy.orm import InstrumentedAttribute, Session
from sqlalchemy.sql import operators

from twentyfold_core.errors import DomainBug, Refusal
from twentyfold_servers.kit.columns import Model

M = TypeVar("M", bound=Model)
FIRST_NEW_ID = 900_001
_COMPARISONS = (operators.eq, operators.ne, operators.lt, operators.le, operators.gt, operators.ge)


class Context:
    """A tool's first parameter. `db` is a SQLAlchemy session on this session's fork."""

    def __init__(self, db: Session, now: datetime) -> None:
        self.db = db
        self.now = now
        """The session's clock. Within a conversation, only `wait` moves it."""
        self.sent: Any = {}
        """The call's arguments as they came, where 2.0 is not yet 2."""
        self.articles: Mapping[str, str] = {}
        """In a tool, the articles of the domain that serves it, which may extend the one that declared it."""
        self._last_ids: dict[type[Model], int] = {}

    @property
    def today(self) -> date:
        """The date on the session's clock."""
        return self.now.date()

    def wait(self, time: timedelta) -> None:
        """Move the session's clock on. The domain's world functions run once the tool has returned."""
        if time < timedelta():
            raise DomainBug("The clock cannot go back.")
        self.now += time

    def get(self, model: type[M], key: Any) -> M | None:
        """The row with this key, if there is one."""
        mapper = model.__mapper__
        is_simple = isinstance(key, str | int) and len(mapper.primary_key) == 1
        if not is_simple or mapper.identity_key_from_primary_key((key,)) in self.db.identity_map:
            return self.db.get(model, key)
        row: M | None = self.db.scalars(_by_key(model), {"key": key}).unique().one_or_none()
        return row

    def require(self, model: type[M], key: Any) -> M:
        """The row with this key, or a refusal that says there is none."""
        row = self.get(model, key)
        if row is None:
            noun = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", model.__name__).lower()
            raise Refusal(f"No {noun} {key!r} was found.")
        return row

    def all(self, model: type[M], *where: Any, order_by: Any = None) -> list[M]:
        """The rows that meet every condition, by `order_by` (one column or several) and then by key."""
        order = () if order_by is None else tuple(order_by) if isinstance(order_by, tuple | list) else (order_by,)
        if all(map(_is_comparison, where)) and all(isinstance(one, InstrumentedAttribute) for one in order):
            query = _comparing(model, tuple((one.left, one.operator) for one in where), order)
            return list(self.db.scalars(query, {f"value_{at}": one.right.value for at, one in enumerate(where)}).all())
        return list(self.db.scalars(_in_order(model, order).where(*where)).all())

    def first(self, model: type[M], *where: Any, order_by: Any = None) -> M | None:
        """The first row that `all` would give, if there is one."""
        return next(iter(self.all(model, *where, order_by=order_by)), None)

    def add(self, row: M) -> M:
        """Insert a row now. One whose model has a `__prefix__` gets a new id unless it has one."""
        key = row.__mapper__.get_property_by_column(row.__mapper__.primary_key[0]).key
        if row.__prefix__ and getattr(row, key) is None:
            setattr(row, key, self.new_id(type(row)))
        self.db.add(row)
        self.db.flush()
        return row

    def new_id(self, model: type[Model]) -> str:
        """The next id, such as RF-900001. It depends only on the rows that the table holds."""
        prefix = self._prefix(model)
        if model not in self._last_ids:
            # On the connection, so that a row which is still being filled in is not flushed.
            found = self.db.connection().scalars(_new_ids(model, prefix))
            numbers = [int(tail) for key in found if (tail := key.removeprefix(f"{prefix}-")).isdecimal()]
            self._last_ids[model] = max([FIRST_NEW_ID - 1, *numbers])
        self._last_ids[model] += 1
        return f"{prefix}-{self._last_ids[model]}"

    @staticmethod
    def _prefix(model: type[Model]) -> str:
        if not model.__prefix__:
            raise DomainBug(f"{model.__name__} needs a __prefix__ to be given new ids.")
        return model.__prefix__


def _is_comparison(condition: Any) -> bool:
    """Whether it compares a column with a plain value of its type, as `Order.customer_id == "CU-1"` does."""
    if type(condition) is not sa.BinaryExpression or condition.operator not in _COMPARISONS:
        return False
    column, value = condition.left, condition.right
    is_plain = type(value) is sa.BindParameter and value.unique and value.callable is None
    return is_plain and isinstance(column, sa.Column) and value.type is column.type


def _in_order(model: type[Model], order: tuple[Any, ...]) -> sa.Select[Any]:
    return sa.select(model).order_by(*order, *model.__mapper__.primary_key)


# Building a statement costs SQLAlchemy about as much as running it, so these are built once.
@cache
def _by_key(model: type[Model]) -> sa.Select[Any]:
    key = model.__mapper__.primary_key[0]
    return sa.select(model).where(key == sa.bindparam("key", type_=key.type))


@lru_cache(maxsize=4096)
def _comparing(model: type[Model], comparisons: tuple[tuple[Any, Any], ...], order: tuple[Any, ...]) -> sa.Select[Any]:
    where = [
        operator(column, sa.bindparam(f"value_{at}", type_=column.type))
        for at, (column, operator) in enumerate(comparisons)
    ]
    return _in_order(model, order).where(*where)


@cache
def _new_ids(model: type[Model], prefix: str) -> sa.Select[Any]:
    key, first = model.__mapper__.primary_key[0], f"{prefix}-{FIRST_NEW_ID}"
    # Keys compare as text, where 1000000 comes before 900001. ":" follows "9".
    is_new = (sa.func.length(key) > len(first)) | (key >= first)
    return sa.select(key).where(key.between(f"{prefix}-1", f"{prefix}-:"), is_new)
