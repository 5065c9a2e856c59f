"""The bench, projects whose expenses are locked, appeals for shared leave, and waiting lists for courses."""

from datetime import date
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


class Appeal(Base):
    """An absence for which colleagues were asked to give vacation."""

    __tablename__ = "leave_appeals"
    __system__ = "leave"
    __prefix__ = "APL"

    id: Mapped[str] = mapped_column(primary_key=True)
    employee_id: Mapped[str]
    first_day: Mapped[date]
    last_day: Mapped[date]


class Pledge(Base):
    """The days that a colleague offered for an appeal, and those that were taken when it was settled."""

    __tablename__ = "leave_pledges"
    __system__ = "leave"

    appeal_id: Mapped[str] = mapped_column(primary_key=True)
    place: Mapped[int] = mapped_column(primary_key=True)
    employee_id: Mapped[str]
    days_pledged: Mapped[int]
    days_drawn: Mapped[int]


class Waiting(Base):
    """A place on the waiting list of a course's session."""

    __tablename__ = "waiting_lists"
    __system__ = "training"

    session_id: Mapped[str] = mapped_column(primary_key=True)
    place: Mapped[int] = mapped_column(primary_key=True)
    employee_id: Mapped[str]
