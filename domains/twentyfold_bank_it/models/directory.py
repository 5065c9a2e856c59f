"""Who works where, who is away, and what HR has recorded."""

from datetime import date
from enum import StrEnum

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from twentyfold_bank_it.models.base import Base


class Employment(StrEnum):
    STAFF = "staff"
    CONTRACTOR = "contractor"


class Standing(StrEnum):
    PENDING = "pending"
    ACTIVE = "active"
    ON_LEAVE = "on_leave"
    LEFT = "left"


class AbsenceKind(StrEnum):
    VACATION = "vacation"
    TRAVEL = "travel"
    LEAVE = "leave"


class EventKind(StrEnum):
    JOIN = "join"
    MOVE = "move"
    LEAVE = "leave"
    RETURN = "return"
    EXTEND = "extend"


class EventStatus(StrEnum):
    DRAFT = "draft"
    CONFIRMED = "confirmed"
    CANCELLED = "cancelled"


class Department(Base):
    """A department. Its head is not a foreign key, because employees point back at departments."""

    __tablename__ = "departments"
    __system__ = "directory"
    __prefix__ = "DEP"

    id: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str]
    head_id: Mapped[str]
    laptop_model: Mapped[str]
    baseline_role_ids: Mapped[list[str]]


class Employee(Base):
    __tablename__ = "employees"
    __system__ = "directory"
    __prefix__ = "EMP"

    id: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str]
    email: Mapped[str]
    title: Mapped[str]
    department_id: Mapped[str] = mapped_column(ForeignKey("departments.id"))
    manager_id: Mapped[str | None] = mapped_column(ForeignKey("employees.id"))
    site: Mapped[str]
    employment: Mapped[Employment]
    status: Mapped[Standing]
    start_date: Mapped[date]
    end_date: Mapped[date | None]
    badge_number: Mapped[str]
    date_of_birth: Mapped[date]


class Absence(Base):
    """Days on which someone is away, and who stands in for them."""

    __tablename__ = "absences"
    __system__ = "directory"
    __prefix__ = "ABS"

    id: Mapped[str] = mapped_column(primary_key=True)
    employee_id: Mapped[str] = mapped_column(ForeignKey("employees.id"))
    kind: Mapped[AbsenceKind]
    starts_on: Mapped[date]
    ends_on: Mapped[date]
    country: Mapped[str | None]
    delegate_id: Mapped[str | None] = mapped_column(ForeignKey("employees.id"))


class HrEvent(Base):
    """HR's record that someone joins, moves, leaves, returns or has a contract extended."""

    __tablename__ = "hr_events"
    __system__ = "directory"
    __prefix__ = "HRE"

    id: Mapped[str] = mapped_column(primary_key=True)
    employee_id: Mapped[str] = mapped_column(ForeignKey("employees.id"))
    kind: Mapped[EventKind]
    status: Mapped[EventStatus]
    effective_on: Mapped[date]
    new_department_id: Mapped[str | None] = mapped_column(ForeignKey("departments.id"))
    new_manager_id: Mapped[str | None] = mapped_column(ForeignKey("employees.id"))


class Objection(Base):
    """A role, product or service on which an approver will say no. No tool shows it: one has to ask them."""

    __tablename__ = "objections"
    __system__ = "directory"
    __prefix__ = "OBJ"

    id: Mapped[str] = mapped_column(primary_key=True)
    approver_id: Mapped[str] = mapped_column(ForeignKey("employees.id"))
    subject_id: Mapped[str]
