"""Money as whole cents in SQLite, and SQL expressions that keep track of which of their values are in cents."""

from collections.abc import Iterable
from decimal import Decimal
from functools import cached_property
from typing import Any, NoReturn

import sqlalchemy as sa
from sqlalchemy.dialects.sqlite.base import SQLiteCompiler
from sqlalchemy.sql import operators
from sqlalchemy.sql.elements import ClauseList, ExpressionClauseList

from twentyfold_core.errors import DomainBug

_SAME_UNIT = (
    *("sum", "total", "avg", "min", "max", "abs", "coalesce", "ifnull", "nullif", "iif"),
    *("first_value", "last_value", "nth_value", "lag", "lead"),
)
_PLAIN_ARGUMENT = {"iif": 0, "nth_value": 1, "lag": 1, "lead": 1}
"""The position of the argument that is a condition or a number of rows."""
_ANY_UNIT = ("count", "sign", "typeof")


class Cents(sa.TypeDecorator[Decimal]):
    """A Decimal in Python and whole cents in the database, so that SQL sums and comparisons are exact."""

    impl = sa.Integer
    cache_ok = True

    def process_bind_param(self, value: Decimal | None, dialect: sa.Dialect) -> float | None:
        if value is None:
            return None
        # A float is taken as it is written, since 19.99 is not exactly that in binary.
        scaled = Decimal(str(value) if isinstance(value, float) else value) * 100
        return int(scaled) if scaled == int(scaled) else self._fraction(scaled)

    def _fraction(self, scaled: Decimal) -> float:
        raise ValueError(f"{scaled / 100} is not a whole number of cents; round it with cents()")

    def process_result_value(self, value: Any, dialect: sa.Dialect) -> Decimal | None:
        return None if value is None else Decimal(f"{value:.15g}" if isinstance(value, float) else value).scaleb(-2)

    def coerce_compared_value(self, op: Any, value: Any) -> Any:
        is_factor = op in (operators.mul, operators.truediv, operators.floordiv)
        return sa.literal(value).type if is_factor else _Operand()


class _Operand(Cents):
    """An amount that is compared or computed with, and not stored, so it may have a fraction of a cent."""

    cache_ok = True

    def _fraction(self, scaled: Decimal) -> float:
        return float(scaled)


class MoneyCompiler(SQLiteCompiler):
    """Reads a result that is in cents as money, and sends a value that stands beside money in cents.

    SQLAlchemy's own types lose track: it takes `quantity * price` for an integer. What has no right value is refused.
    """

    @cached_property
    def _amounts(self) -> set[sa.BindParameter[Any]]:
        return set()

    @cached_property
    def _rendered(self) -> dict[str, Any]:
        return {}

    def _is_money(self, node: Any) -> bool:
        match node:
            case sa.ColumnClause():
                return any(
                    isinstance(source.type, Cents) if isinstance(source, sa.ColumnClause) else self._is_money(source)
                    for source in (node, *node.base_columns)
                )
            case sa.BindParameter() if node in self._amounts:
                return True
            case sa.Exists():
                return False
            case sa.Label() | sa.Grouping() | sa.ScalarSelect() | sa.UnaryExpression() | sa.Over():
                return self._is_money(node.element) and not isinstance(node.type, sa.Boolean)
            case sa.FunctionFilter():
                return self._is_money(node.func)
            case sa.SelectBase():
                return self._is_money(node.selected_columns[0])
            case sa.BinaryExpression(left=sa.Tuple() as left, right=sa.Tuple() as right):
                for pair in zip(left, right, strict=False):
                    self._alike(list(pair))
            case sa.BinaryExpression(left=sa.Tuple() as left):
                # Values on the other side are sent by the types of these members.
                if any(self._is_money(one) != isinstance(one.type, Cents) for one in left):
                    _refuse("an expression of money in a tuple")
            case sa.BinaryExpression():
                return self._operation(node.operator, [node.left, node.right])
            case ExpressionClauseList():
                return node.operator not in (operators.and_, operators.or_) and self._operation(node.operator, node)
            case sa.Case():
                if node.value is not None:
                    self._alike([node.value, *(when for when, _ in node.whens)])
                return self._alike([*(then for _, then in node.whens), node.else_])
            case sa.Cast() if self._is_money(node.clause) != isinstance(node.type, Cents):
                _refuse("a cast to or from money")
            case sa.Function() if node.name.lower() in _SAME_UNIT:
                amounts = [one for at, one in enumerate(node.clauses) if at != _PLAIN_ARGUMENT.get(node.name.lower())]
                return self._alike(amounts) or isinstance(node.type, Cents)
            case sa.Function() if node.name.lower() not in _ANY_UNIT and any(map(self._is_money, node.clauses)):
                _refuse(f"{node.name}() of money")
        return isinstance(getattr(node, "type", None), Cents)

    def _operation(self, operator: Any, operands: Iterable[Any]) -> bool:
        operands = [inner for operand in operands for inner in _members(operand)]
        money = [self._is_money(operand) for operand in operands]
        if not any(money):
            return False
        if operator is operators.mul:
            return sum(money) == 1 or _refuse("money times money")
        if operator is operators.truediv:
            return not money[1] if money[0] else _refuse("a number divided by money")
        if not (operator in (operators.add, operators.sub) or operators.is_comparison(operator)):
            _refuse(f"the operator {getattr(operator, '__name__', operator)} on money")
        return self._alike(operands) and not operators.is_comparison(operator)

    def _alike(self, operands: list[Any]) -> bool:
        """Whether operands that must have one unit are money. If so, plain values among them are amounts."""
        plain = [operand for operand in operands if not self._is_money(operand)]
        if len(plain) == len(operands):
            return False
        for operand in plain:
            if isinstance(operand, sa.BindParameter):
                self._amounts.add(operand)
            elif not _has_no_unit(operand):
                _refuse("money mixed with a number that is not money")
        return True

    def _typed(self, node: Any, options: dict[str, Any]) -> dict[str, Any]:
        """The options for compiling a selected expression, with its result read as money if it is in cents."""
        add = options.get("add_to_result_map")
        if add is None or not (self._is_money(node) or isinstance(node.type, Cents)):
            return options
        kind = Cents() if self._is_money(node) else sa.Float()
        return {**options, "add_to_result_map": lambda key, name, objects, _: add(key, name, objects, kind)}

    def visit_label(self, label: Any, **options: Any) -> Any:  # type: ignore[override]
        return super().visit_label(label, **self._typed(label.element, options))  # type: ignore[no-untyped-call]

    def visit_column(self, column: Any, **options: Any) -> Any:  # type: ignore[override]
        return super().visit_column(column, **self._typed(column, options))

    def visit_bindparam(self, bind: Any, **options: Any) -> Any:  # type: ignore[override]
        typed = sa.type_coerce(bind, _Operand).typed_expression if bind in self._amounts else bind
        sql = super().visit_bindparam(typed, **options)  # type: ignore[no-untyped-call]
        self._rendered[sql] = bind
        return sql

    def _visit(self, node: Any, **options: Any) -> Any:
        """Check an expression before its parts are compiled."""
        is_money = self._is_money(node)
        sql = getattr(super(), f"visit_{node.__visit_name__}")(node, **options)
        # In floating point, 1990 * 1.1 is a little over 2189.
        return f"round({sql}, 6)" if is_money and getattr(node, "operator", None) is operators.mul else sql

    visit_binary = visit_expression_clauselist = visit_function = visit_case = visit_cast = _visit  # type: ignore[assignment]

    def visit_compound_select(self, union: Any, **options: Any) -> Any:  # type: ignore[override]
        for columns in zip(*(select.selected_columns for select in union.selects), strict=False):
            values = [column.element if isinstance(column, sa.Label) else column for column in columns]
            if self._alike(values) and not self._is_money(values[0]):
                _refuse("a union of money whose first part has no type")
        return super().visit_compound_select(union, **options)  # type: ignore[no-untyped-call]

    def process(self, obj: Any, **options: Any) -> str:
        sql = super().process(obj, **options)
        self._rendered[sql] = obj
        return sql

    def visit_update(self, update: Any, **options: Any) -> Any:  # type: ignore[override]
        sql = super().visit_update(update, **options)
        # An Update does not show which value goes to which column, but its SQL does.
        for text, value in self._rendered.items():
            for column in update.table.columns:
                assignment = f" {self.preparer.format_column(column)}={text}"
                is_assigned = f"{assignment}," in sql or f"{assignment} " in f"{sql} "
                if is_assigned and self._is_money(value) != self._is_money(column) and not _has_no_unit(value):
                    _refuse(f"setting {column.name} to a value of another unit")
        return sql


def _members(operand: Any) -> Iterable[Any]:
    """The bounds of a BETWEEN, the items of an IN, or else the operand itself."""
    inner: Any = operand.element if isinstance(operand, sa.Grouping) else operand
    is_bounds = isinstance(inner, ExpressionClauseList) and inner.operator is operators.and_
    return inner.clauses if is_bounds or type(inner) is ClauseList else [operand]


def _has_no_unit(node: Any) -> bool:
    """Nothing, NULL, or raw SQL, which sees cents as they are stored."""
    node = node.element if isinstance(node, sa.Grouping) else node
    is_raw = isinstance(node, sa.ColumnClause) and node.table is None
    return is_raw or isinstance(node, sa.Null | sa.TextClause | None)


def _refuse(what: str) -> NoReturn:
    raise DomainBug(
        f"Money is stored as cents, so SQL would get this wrong: {what}. Do it in Python, or state the unit: "
        "type_coerce(amount, Integer) is cents, and type_coerce(value, Model.amount.type) is money."
    )
