"""Client access, and the NDAs and screenings behind it."""

from datetime import date
from enum import StrEnum, auto

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from twentyfold_hr.models.base import Base


class NdaStatus(StrEnum):
    SENT = auto()
    SIGNED = auto()


class ScreeningStatus(StrEnum):
    ORDERED = auto()
    CLEAR = auto()


class Role(StrEnum):
    READER = auto()
    CONTRIBUTOR = auto()
    ADMIN = auto()


class Nda(Base):
    """An employee's non-disclosure agreement with a client."""

    __tablename__ = "ndas"
    __system__ = "access"
    __prefix__ = "NDA"
    __append_only__ = True

    id: Mapped[str] = mapped_column(primary_key=True)
    employee_id: Mapped[str] = mapped_column(ForeignKey("employees.id"), index=True)
    client_id: Mapped[str] = mapped_column(ForeignKey("clients.id"))
    status: Mapped[NdaStatus]
    expires_on: Mapped[date | None]


class Screening(Base):
    """An employee's background check."""

    __tablename__ = "screenings"
    __system__ = "access"
    __prefix__ = "SCR"
    __append_only__ = True

    id: Mapped[str] = mapped_column(primary_key=True)
    employee_id: Mapped[str] = mapped_column(ForeignKey("employees.id"), index=True)
    status: Mapped[ScreeningStatus]
    expires_on: Mapped[date | None]


class Grant(Base):
    """An employee's access to a client's systems."""

    __tablename__ = "access_grants"
    __system__ = "access"
    __prefix__ = "ACC"

    id: Mapped[str] = mapped_column(primary_key=True)
    employee_id: Mapped[str] = mapped_column(ForeignKey("employees.id"), index=True)
    client_id: Mapped[str] = mapped_column(ForeignKey("clients.id"))
    role: Mapped[Role]
    expires_on: Mapped[date]
    revoked: Mapped[bool]
