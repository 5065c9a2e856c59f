"""The bench, and projects whose expenses are locked."""

from decimal import Decimal

from sqlalchemy.orm import Mapped, mapped_column

from twentyfold import Model


class Base(Model):
    """The base of this domain's own tables."""


class Profile(Base):
    """Somebody who is offered for staffing, in their own words."""

    __tablename__ = "bench_profiles"
    __system__ = "staffing"

    employee_id: Mapped[str] = mapped_column(primary_key=True)
    day_rate: Mapped[Decimal]
    experience: Mapped[str]


class ExpenseLock(Base):
    """A project whose expense lines can no longer change."""

    __tablename__ = "expense_locks"
    __system__ = "expenses"
    __append_only__ = True

    project_id: Mapped[str] = mapped_column(primary_key=True)
