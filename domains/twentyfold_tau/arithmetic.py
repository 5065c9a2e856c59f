"""Python's arithmetic, with its error messages, at a bounded cost."""

import ast
import operator
from collections.abc import Callable
from typing import Any

_MAX_CHARACTERS = 5_000
_MAX_BITS = 16_384
_TOO_LARGE = "int too large to convert to float"
_OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Pow: operator.pow,
    ast.UAdd: operator.pos,
    ast.USub: operator.neg,
}


def evaluate(expression: str) -> float:
    """Raises ValueError."""
    if not set(expression) <= set("0123456789+-*/(). "):
        raise ValueError("Invalid characters in expression")
    if len(expression) > _MAX_CHARACTERS:
        raise ValueError(f"An expression is limited to {_MAX_CHARACTERS} characters")
    try:
        return float(_value(ast.parse(expression.lstrip(), "<string>", "eval").body))
    except (SyntaxError, ArithmeticError, TypeError) as error:
        raise ValueError(str(error)) from None
    except (RecursionError, MemoryError):
        raise ValueError("The expression is nested too deeply") from None


def _value(node: ast.expr) -> Any:
    match node:
        case ast.Constant(value):
            return value
        case ast.Tuple([]):
            return ()
        case ast.UnaryOp(sign, operand):
            return _OPERATORS[type(sign)](_value(operand))
        case ast.BinOp(left, operation, right):
            return _apply(operation, _value(left), _value(right))
        case ast.Call(callee):
            raise TypeError(f"{type(_value(callee)).__name__!r} object is not callable")
    raise SyntaxError("invalid syntax")


def _apply(operation: ast.operator, left: Any, right: Any) -> Any:
    whole_power = isinstance(operation, ast.Pow) and isinstance(left, int) and isinstance(right, int)
    if whole_power and abs(left) > 1 and (left.bit_length() - 1) * right > _MAX_BITS:
        raise OverflowError(_TOO_LARGE)
    result = _OPERATORS[type(operation)](left, right)
    if isinstance(result, int) and result.bit_length() > _MAX_BITS:
        raise OverflowError(_TOO_LARGE)
    return result
