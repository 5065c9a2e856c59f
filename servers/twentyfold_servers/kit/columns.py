"""Models and money for domain authors, and the description of their tables that the grader reads."""

import enum
from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Decimal
from typing import Annotated, Any, ClassVar, get_args

import sqlalchemy as sa
from pydantic import AfterValidator, BaseModel, ConfigDict, WithJsonSchema
from sqlalchemy.orm import DeclarativeBase, registry

from twentyfold_core.errors import InputError, unknown
from twentyfold_core.rules import Column, ColumnType, Compare, Table
from twentyfold_servers.sqlite.money import Cents

_CENT = Decimal("0.01")
_MAX_MONEY = Decimal(10) ** 12


def cents(amount: Decimal | int | str) -> Decimal:
    """Round to the nearest cent, halves away from zero."""
    return Decimal(amount).quantize(_CENT, ROUND_HALF_UP)


def _whole_cents(amount: Decimal) -> Decimal:
    if amount.copy_abs() >= _MAX_MONEY:
        raise ValueError("the amount is too large")
    if amount != cents(amount):
        raise ValueError("an amount has at most two decimal places")
    return cents(amount) + 0  # Adding zero turns -0.00 into 0.00.


Money = Annotated[
    Decimal, AfterValidator(_whole_cents), WithJsonSchema({"anyOf": [{"type": "number"}, {"type": "string"}]})
]
"""An exact amount with two places, for tool arguments. It may be negative unless the tool refuses that."""


class View(BaseModel):
    """What a tool shows of a row: `OrderView.model_validate(order)`."""

    model_config = ConfigDict(from_attributes=True, defer_build=True)


def compared(how: Compare) -> dict[str, Compare]:
    """How the grader compares a column: `mapped_column(info=compared("ignore"))`.

    `exact` is the default; `unordered` is for lists; `text` sets case, spacing and punctuation aside.
    """
    if how not in get_args(Compare):
        raise InputError(unknown("comparison", how, get_args(Compare)))
    return {"compare": how}


def _values(kind: type[enum.Enum]) -> list[str]:
    return [member.value for member in kind]


_JSON = sa.JSON(none_as_null=True)
_TYPES: dict[Any, Any] = {
    Decimal: Cents,
    enum.Enum: sa.Enum(enum.Enum, native_enum=False, length=None, values_callable=_values, validate_strings=True),
    **dict.fromkeys((list, dict, list[str], list[int], list[Any], dict[str, str], dict[str, Any]), _JSON),
}


class Model(DeclarativeBase):
    """Subclass this once for a domain's base, and that base for each table.

    A JSON column notices assignment, not a change in place: write `row.tags = [*row.tags, tag]`.
    """

    __system__: ClassVar[str | None] = None
    """The back-office system that the table belongs to."""
    __prefix__: ClassVar[str | None] = None
    """The start of ids from `Context.new_id`. New rows of such a table match up to a renaming of their ids."""
    __append_only__: ClassVar[bool] = False
    """For what cannot be undone, such as a payment or an email."""

    def __init_subclass__(cls, **options: Any) -> None:
        if Model in cls.__bases__:
            if "__tablename__" in vars(cls):
                raise InputError(f"{cls.__name__} needs a base: write `class Base(Model): pass` and subclass that.")
            # Each domain gets a registry of its own, so that two domains can both have a Customer.
            cls.metadata = vars(cls).get("metadata") or sa.MetaData()
            types = {**_TYPES, **vars(cls).get("type_annotation_map", {})}
            cls.registry = registry(metadata=cls.metadata, type_annotation_map=types)
            cls.type_annotation_map = None
            # SQLAlchemy takes a class's own registry only if the class is a direct child of DeclarativeBase.
            after = cls.__bases__.index(Model) + 1
            cls.__bases__ = (*cls.__bases__[:after], DeclarativeBase, *cls.__bases__[after:])
        super().__init_subclass__(**options)
        if isinstance(table := vars(cls).get("__table__"), sa.Table):
            table.info.update(system=cls.__system__, prefix=cls.__prefix__, append_only=cls.__append_only__)


_KINDS: tuple[tuple[type, ColumnType], ...] = (
    (Cents, "money"),
    (sa.Boolean, "boolean"),
    (sa.Integer, "integer"),
    (sa.Float, "float"),
    (sa.Numeric, "float"),
    (sa.DateTime, "datetime"),
    (sa.Date, "date"),
    (sa.Time, "time"),
    (sa.JSON, "json"),
    (sa.LargeBinary, "blob"),
    (sa.String, "text"),
)


def describe(tables: Iterable[sa.Table], *, rename_ids: bool = True) -> dict[str, Table]:
    """The tables as the grader knows them. With `rename_ids`, new rows match whatever ids they were given."""
    return {
        table.name: Table(
            columns={column.name: _describe(column) for column in table.columns if column.computed is None},
            key=[column.name for column in table.primary_key],
            generated=rename_ids
            and len(table.primary_key) == 1
            and (bool(table.info.get("prefix")) or table.autoincrement_column is not None),
            append_only=table.info.get("append_only", False),
            system=table.info.get("system"),
        )
        for table in tables
    }


def _describe(column: sa.Column[Any]) -> Column:
    parents = sorted(key.column.table.name for key in column.foreign_keys if key.column.primary_key)
    return Column(
        type=next((name for kind, name in _KINDS if isinstance(column.type, kind)), "any"),
        compare=column.info.get("compare", "exact"),
        references=parents[0] if parents else None,
        choices=list(column.type.enums) if isinstance(column.type, sa.Enum) else [],
    )
