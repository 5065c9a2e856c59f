"""Benefits: health plans, each employee's coverage, and dependents."""

from datetime import date
from decimal import Decimal
from enum import StrEnum, auto

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from twentyfold import compared
from twentyfold_hr.models.base import Base


class Tier(StrEnum):
    EMPLOYEE = auto()
    EMPLOYEE_SPOUSE = auto()
    EMPLOYEE_CHILDREN = auto()
    FAMILY = auto()


class Relation(StrEnum):
    SPOUSE = auto()
    CHILD = auto()
    STEPCHILD = auto()


class Plan(Base):
    """A health plan. Premiums are per pay run, and a plan with no states serves them all."""

    __tablename__ = "health_plans"
    __system__ = "benefits"
    __prefix__ = "PLAN"

    id: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str]
    states: Mapped[list[str]] = mapped_column(info=compared("unordered"))
    employee: Mapped[Decimal]
    employee_spouse: Mapped[Decimal]
    employee_children: Mapped[Decimal]
    family: Mapped[Decimal]

    def premium(self, tier: Tier) -> Decimal:
        """The premium per pay run for a tier."""
        amount: Decimal = getattr(self, tier.value)
        return amount


class Coverage(Base):
    """An employee's health plan and tier."""

    __tablename__ = "coverages"
    __system__ = "benefits"
    __prefix__ = "COV"

    id: Mapped[str] = mapped_column(primary_key=True)
    employee_id: Mapped[str] = mapped_column(ForeignKey("employees.id"), index=True)
    plan_id: Mapped[str] = mapped_column(ForeignKey("health_plans.id"))
    tier: Mapped[Tier]
    spousal_surcharge: Mapped[bool]
    effective_on: Mapped[date]


class Dependent(Base):
    __tablename__ = "dependents"
    __system__ = "benefits"
    __prefix__ = "DEP"

    id: Mapped[str] = mapped_column(primary_key=True)
    employee_id: Mapped[str] = mapped_column(ForeignKey("employees.id"), index=True)
    name: Mapped[str] = mapped_column(info=compared("text"))
    relation: Mapped[Relation]
    date_of_birth: Mapped[date]
    covered_from: Mapped[date]
    covered_until: Mapped[date | None]
