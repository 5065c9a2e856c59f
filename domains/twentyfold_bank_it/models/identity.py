"""Accounts, and the ways in which their holders prove who they are."""

from datetime import date, datetime
from enum import StrEnum

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from twentyfold_bank_it.models.base import Base


class AccountStatus(StrEnum):
    STAGED = "staged"
    ACTIVE = "active"
    LOCKED = "locked"
    DISABLED = "disabled"


class FactorKind(StrEnum):
    AUTHENTICATOR = "authenticator"
    SMS = "sms"
    HARDWARE_KEY = "hardware_key"


class Account(Base):
    __tablename__ = "accounts"
    __system__ = "accounts"
    __prefix__ = "ACC"

    id: Mapped[str] = mapped_column(primary_key=True)
    employee_id: Mapped[str] = mapped_column(ForeignKey("employees.id"))
    status: Mapped[AccountStatus]
    password_set_on: Mapped[date | None]
    sessions_revoked_on: Mapped[date | None]
    expires_on: Mapped[date | None]


class Factor(Base):
    """A way to pass multi-factor authentication (MFA)."""

    __tablename__ = "mfa_factors"
    __system__ = "accounts"
    __prefix__ = "MFA"

    id: Mapped[str] = mapped_column(primary_key=True)
    employee_id: Mapped[str] = mapped_column(ForeignKey("employees.id"))
    kind: Mapped[FactorKind]
    label: Mapped[str]
    device_id: Mapped[str | None] = mapped_column(ForeignKey("devices.id"))
    enrolled_on: Mapped[date]
    removed_on: Mapped[date | None]


class SignIn(Base):
    __tablename__ = "sign_ins"
    __system__ = "accounts"
    __prefix__ = "SI"
    __append_only__ = True

    id: Mapped[str] = mapped_column(primary_key=True)
    employee_id: Mapped[str] = mapped_column(ForeignKey("employees.id"))
    at: Mapped[datetime]
    succeeded: Mapped[bool]
    country: Mapped[str]
    network: Mapped[str]


class AccessPass(Base):
    """A temporary pass that lets someone sign in without a factor."""

    __tablename__ = "access_passes"
    __system__ = "accounts"
    __prefix__ = "TAP"
    __append_only__ = True

    id: Mapped[str] = mapped_column(primary_key=True)
    employee_id: Mapped[str] = mapped_column(ForeignKey("employees.id"))
    delivered_to_id: Mapped[str] = mapped_column(ForeignKey("employees.id"))
    issued_on: Mapped[date]
    expires_on: Mapped[date]
