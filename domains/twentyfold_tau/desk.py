"""What the two tool sets have in common."""

from collections.abc import Callable, Iterable
from datetime import datetime
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from twentyfold import Context, Domain, Model, Refusal
from twentyfold_tau.arithmetic import evaluate

Record: TypeAlias = dict[str, Any]
Tools: TypeAlias = Iterable[Callable[..., Any]]
T = TypeVar("T")

NOW = datetime(2024, 5, 15, 15)
"""The airline policy's clock. Nothing in retail depends on the date."""
KNOWN_FLAWS = ("nothing", "refusals", "dump", "reworded")


def refusal(reason: str) -> Refusal:
    """A refusal with the prefix that tau's errors have."""
    return Refusal(f"Error: {reason}")


def found(thing: T | None, name: str) -> T:
    """The thing, or a refusal that says `name` was not found."""
    if thing is None:
        raise refusal(f"{name} not found")
    return thing


def shown(row: Model) -> Record:
    """A row as tau-bench returns it. `position` is ours: it keeps the order of db.json."""
    return {name: getattr(row, name) for name in row.__table__.columns.keys() if name != "position"}  # noqa: SIM118


def calculate(ctx: Context, expression: str) -> str:
    """Work out an expression of numbers, + - * / and round brackets, such as '2 + 2', to two decimal places."""
    try:
        return str(round(evaluate(expression), 2))
    except ValueError as error:
        raise refusal(str(error)) from None


def transfer_to_human_agents(ctx: Context, summary: str) -> str:
    """Hand the user to a person, with a summary of their issue. Use it only when the user asks for a person, or when
    the policy and the tools cannot settle the issue."""
    # A transfer leaves no trace, so no verdict depends on it.
    return "Transfer successful"


def desk(name: str, folder: Path, models: type[Model], *, reads: Tools, writes: Tools) -> Domain:
    """A domain with these tools, and the two that both of tau's tool sets have."""
    # New ids come from short fixed lists, and tau-bench compares them as they are.
    domain = Domain(name, models=models, now=NOW, folder=folder, rename_ids=False)
    domain.known_flaws = KNOWN_FLAWS
    for tool in (*reads, calculate, transfer_to_human_agents):
        domain.tool(read_only=True)(tool)
    for tool in writes:
        domain.tool(tool)
    return domain
