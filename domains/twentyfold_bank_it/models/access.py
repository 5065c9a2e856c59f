"""Roles in the bank's applications, and who holds them."""

from datetime import date
from enum import StrEnum

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from twentyfold_bank_it.models.base import Base


class Tier(StrEnum):
    STANDARD = "standard"
    SENSITIVE = "sensitive"
    PRIVILEGED = "privileged"


class GrantStatus(StrEnum):
    REQUESTED = "requested"
    ACTIVE = "active"
    EXPIRED = "expired"
    REVOKED = "revoked"


class Role(Base):
    """A set of rights that can be granted, with the course and the product that it needs."""

    __tablename__ = "roles"
    __system__ = "entitlements"
    __prefix__ = "ROL"

    id: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str]
    tier: Mapped[Tier]
    owner_id: Mapped[str] = mapped_column(ForeignKey("employees.id"))
    course: Mapped[str | None]
    product_id: Mapped[str | None] = mapped_column(ForeignKey("products.id"))
    conflicts_with: Mapped[list[str]]


class Grant(Base):
    """One person's access to one role."""

    __tablename__ = "grants"
    __system__ = "entitlements"
    __prefix__ = "GR"

    id: Mapped[str] = mapped_column(primary_key=True)
    employee_id: Mapped[str] = mapped_column(ForeignKey("employees.id"))
    role_id: Mapped[str] = mapped_column(ForeignKey("roles.id"))
    status: Mapped[GrantStatus]
    created_on: Mapped[date]
    expires_on: Mapped[date]
    ended_on: Mapped[date | None]


class Training(Base):
    """A course that someone has completed."""

    __tablename__ = "trainings"
    __system__ = "entitlements"
    __prefix__ = "TRN"

    id: Mapped[str] = mapped_column(primary_key=True)
    employee_id: Mapped[str] = mapped_column(ForeignKey("employees.id"))
    course: Mapped[str]
    completed_on: Mapped[date]
