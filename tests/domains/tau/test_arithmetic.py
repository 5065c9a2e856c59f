import warnings

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from twentyfold_tau.arithmetic import evaluate

# Spaced, so that no two stars make a power too large for Python itself.
TOKENS = st.sampled_from([*"+-*/()", "//", "**2", "**-.5", "0", "7", "007", "1.5", "2.", ".", "...", "()"])
SUMS = st.recursive(
    st.sampled_from(["0", "3", "0.1", "-19.99"]),
    lambda inner: st.builds("({} {} {})".format, inner, st.sampled_from([*"+-*/", "//"]), inner),
)


@settings(max_examples=400)
@given(SUMS | st.lists(TOKENS, max_size=5).map(" ".join))
def test_it_agrees_with_python(expression):
    try:
        with warnings.catch_warnings(action="ignore"):
            expected = float(eval(expression, {"__builtins__": {}}))
    except (SyntaxError, ArithmeticError, TypeError):
        with pytest.raises(ValueError):
            evaluate(expression)
    else:
        assert repr(evaluate(expression)) == repr(expected)


@pytest.mark.parametrize(
    "expression", ["9**9**9**9", "9**999*" * 700 + "1", "(" * 2000 + "1" + ")" * 2000, "-" * 4999 + "1", "1" * 50_000]
)
def test_what_would_cost_too_much_is_refused(expression):
    with pytest.raises(ValueError):
        evaluate(expression)
