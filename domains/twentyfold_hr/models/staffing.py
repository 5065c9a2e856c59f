"""Staffing: clients, projects and who works on them."""

from datetime import date
from decimal import Decimal

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from twentyfold_hr.models.base import Base


class Client(Base):
    __tablename__ = "clients"
    __system__ = "staffing"
    __prefix__ = "CL"

    id: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str]
    restricted: Mapped[bool]
    rival_group: Mapped[str | None]
    meal_cap: Mapped[Decimal | None]


class Project(Base):
    __tablename__ = "projects"
    __system__ = "staffing"
    __prefix__ = "PRJ"

    id: Mapped[str] = mapped_column(primary_key=True)
    client_id: Mapped[str] = mapped_column(ForeignKey("clients.id"))
    name: Mapped[str]
    lead_id: Mapped[str] = mapped_column(ForeignKey("employees.id"))
    starts_on: Mapped[date]
    ends_on: Mapped[date]
    freeze_from: Mapped[date | None]
    freeze_to: Mapped[date | None]
    rejects_late_claims: Mapped[bool] = mapped_column(default=False)
    """How its approver answers a late claim. No tool shows it."""


class Assignment(Base):
    """A share of an employee's time on a project."""

    __tablename__ = "assignments"
    __system__ = "staffing"
    __prefix__ = "ASG"

    id: Mapped[str] = mapped_column(primary_key=True)
    employee_id: Mapped[str] = mapped_column(ForeignKey("employees.id"), index=True)
    project_id: Mapped[str] = mapped_column(ForeignKey("projects.id"))
    starts_on: Mapped[date]
    ends_on: Mapped[date]
    percent: Mapped[int]
