"""The plainest ORM reads, sent straight to SQLite.

A tool spends most of its time in the ORM's query layer, on reads by key or by a few columns. These give the same rows,
as the same tracked objects. Whatever is not plain gets `None`, and is left to the ORM.
"""

import sqlite3
from collections.abc import Sequence
from datetime import date
from functools import lru_cache
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects.sqlite import dialect
from sqlalchemy.orm import InstrumentedAttribute, Mapper, Session
from sqlalchemy.orm.attributes import instance_state
from sqlalchemy.sql import operators
from sqlalchemy.sql.elements import BinaryExpression, BindParameter, Null, UnaryExpression

from twentyfold_servers.kit.columns import Cents, Model
from twentyfold_servers.sqlite.statements import quoted

_DIALECT = dialect()
_PLAIN_TYPES = {sa.String, sa.Text, sa.Integer, sa.Boolean, sa.Date, sa.DateTime, sa.Time, sa.Enum, sa.JSON, Cents}
_PLAIN_TYPES |= {sa.Float, sa.Double, sa.LargeBinary}
_COMPARISONS: dict[Any, str] = {
    operators.eq: "=",
    operators.ne: "!=",
    operators.lt: "<",
    operators.le: "<=",
    operators.gt: ">",
    operators.ge: ">=",
}
_NULL_TESTS: dict[Any, str] = {operators.is_: "IS NULL", operators.is_not: "IS NOT NULL"}
_DIRECTIONS: dict[Any, str] = {operators.asc_op: "ASC", operators.desc_op: "DESC"}


class Lookup:
    """The reads of one model."""

    def __init__(self, mapper: Mapper[Any], table: sa.Table) -> None:
        self._mapper, self._table = mapper, table
        self._attributes = [mapper.get_property_by_column(column).key for column in table.columns]
        self._key = [mapper.get_property_by_column(column).key for column in mapper.primary_key]
        self._names = {column.name: quoted(column.name) for column in table.columns}
        self._types = {column.name: column.type for column in table.columns}
        kinds = [column.type.dialect_impl(_DIALECT) for column in table.columns]
        self._writers = {name: kind.bind_processor(_DIALECT) for name, kind in zip(self._names, kinds, strict=True)}
        readers = zip(self._attributes, (kind.result_processor(_DIALECT, None) for kind in kinds), strict=True)
        self._readers = [(attribute, read) for attribute, read in readers if read]
        self._select = f"SELECT {', '.join(self._names.values())} FROM {quoted(table.name)}"
        self._key_names = [column.name for column in mapper.primary_key]
        self._key_order = [self._names[name] for name in self._key_names]
        self._by_key = f"{self._select} WHERE {' AND '.join(f'{name} = ?' for name in self._key_order)}"

    def get(self, db: Session, sqlite: sqlite3.Connection, key: Any) -> list[Any] | None:
        """The row with this key, as a list of one or none."""
        parts = key if type(key) is tuple else (key,)
        if len(parts) != len(self._key) or not all(isinstance(part, str | int | date) for part in parts):
            return None
        if (self._mapper.class_, parts, None) in db.identity_map:
            return None
        return self._load(db, sqlite, self._by_key, [*zip(self._key_names, parts, strict=True)])

    def all(
        self, db: Session, sqlite: sqlite3.Connection, where: Sequence[Any], order: Sequence[Any]
    ) -> list[Any] | None:
        values: list[tuple[str, Any]] = []
        tests, sorts = [], []
        for condition in where:
            if (test := self._test(condition, values)) is None:
                return None
            tests.append(test)
        for term in order:
            if (sort := self._sort(term)) is None:
                return None
            sorts.append(sort)
        sql = f"{self._select} WHERE {' AND '.join(tests) or 1} ORDER BY {', '.join(sorts + self._key_order)}"
        return self._load(db, sqlite, sql, values)

    def _owns(self, column: Any) -> bool:
        return isinstance(column, sa.Column) and column.table is self._table

    def _test(self, condition: Any, values: list[tuple[str, Any]]) -> str | None:
        if type(condition) is not BinaryExpression or not self._owns(condition.left):
            return None
        name, right = condition.left.name, condition.right
        if type(right) is Null and condition.operator in _NULL_TESTS:
            return f"{self._names[name]} {_NULL_TESTS[condition.operator]}"
        if type(right) is not BindParameter or right.type is not self._types[name] or right.value is None:
            return None
        if condition.operator in _COMPARISONS:
            values.append((name, right.value))
            return f"{self._names[name]} {_COMPARISONS[condition.operator]} ?"
        if condition.operator is operators.in_op and right.expanding:
            values += [(name, value) for value in right.value]
            return f"{self._names[name]} IN ({', '.join('?' * len(right.value))})"
        return None

    def _sort(self, term: Any) -> str | None:
        if type(term) is InstrumentedAttribute and self._owns(term.expression):
            return self._names[term.expression.name]
        if type(term) is UnaryExpression and term.modifier in _DIRECTIONS and self._owns(term.element):
            return f"{self._names[term.element.name]} {_DIRECTIONS[term.modifier]}"
        return None

    def _load(
        self, db: Session, sqlite: sqlite3.Connection, sql: str, values: list[tuple[str, Any]]
    ) -> list[Any] | None:
        if not (db.autoflush and db.is_active) or db.dispatch.do_orm_execute or db.dispatch.loaded_as_persistent:
            return None
        db.flush()
        try:
            bound = [write(value) if (write := self._writers[name]) else value for name, value in values]
            found = sqlite.execute(sql, bound).fetchall()
        except Exception:
            # The ORM will meet the same fault, and raise what a tool expects of it.
            return None
        return [self._tracked(db, row) for row in found]

    def _tracked(self, db: Session, row: Sequence[Any]) -> Any:
        values = dict(zip(self._attributes, row, strict=True))
        for attribute, read in self._readers:
            values[attribute] = read(values[attribute])
        identity = (self._mapper.class_, tuple([values[attribute] for attribute in self._key]), None)
        if (instance := db.identity_map.get(identity)) is None:
            instance = self._mapper.class_manager.new_instance()
            instance.__dict__.update(values)
            state = instance_state(instance)
            state.key, state.session_id = identity, db.hash_key
            db.identity_map.add(state)
        return instance


@lru_cache(maxsize=4096)
def lookup(model: type[Model]) -> Lookup | None:
    """None unless the model is one table of ordinary columns, with nothing that acts when a row loads."""
    mapper = getattr(model, "__mapper__", None)
    if not (isinstance(model, type) and isinstance(mapper, Mapper) and isinstance(mapper.local_table, sa.Table)):
        return None
    table, attributes = mapper.local_table, mapper.column_attrs
    events = mapper.class_manager.dispatch
    plain = (
        not (mapper.inherits or mapper.polymorphic_on is not None or mapper.always_refresh or table.schema)
        and not (events.load or events.refresh)
        and len(mapper.attrs) == len(attributes) == len(table.columns)
        and all(table.columns.contains_column(one.columns[0]) and not one.deferred for one in attributes)
        and all(type(column.type) in _PLAIN_TYPES for column in table.columns)
        and not any(column.nullable for column in mapper.primary_key)
    )
    return Lookup(mapper, table) if plain else None
