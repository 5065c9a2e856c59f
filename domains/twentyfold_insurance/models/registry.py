"""The state registries of titles and licences, which the desk can only read."""

from datetime import date
from decimal import Decimal
from enum import StrEnum

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from twentyfold_insurance.models.base import Base
from twentyfold_insurance.terms import (
    Offence,
)


class Brand(StrEnum):
    CLEAN = "clean"
    REBUILT = "rebuilt"
    SALVAGE = "salvage"


class LicenceStatus(StrEnum):
    VALID = "valid"
    PERMIT = "permit"
    SUSPENDED = "suspended"
    EXPIRED = "expired"


class Title(Base):
    """The state registry's record of a car."""

    __tablename__ = "titles"
    __system__ = "registry"
    __prefix__ = "TT"

    id: Mapped[str] = mapped_column(primary_key=True)
    vin: Mapped[str] = mapped_column(index=True)
    plate: Mapped[str]
    year: Mapped[int]
    model: Mapped[str]
    colour: Mapped[str]
    value: Mapped[Decimal]
    owner: Mapped[str]
    brand: Mapped[Brand]
    purchased_on: Mapped[date]
    lender_id: Mapped[str | None] = mapped_column(ForeignKey("lenders.id"))
    electric: Mapped[bool]
    windshield_camera: Mapped[bool]


class Licence(Base):
    """The state registry's record of a driver."""

    __tablename__ = "licences"
    __system__ = "registry"
    __prefix__ = "LC"

    id: Mapped[str] = mapped_column(primary_key=True)
    number: Mapped[str] = mapped_column(index=True)
    name: Mapped[str]
    date_of_birth: Mapped[date]
    status: Mapped[LicenceStatus]


class Violation(Base):
    """An offence or accident on a licence."""

    __tablename__ = "violations"
    __system__ = "registry"
    __prefix__ = "VI"

    id: Mapped[str] = mapped_column(primary_key=True)
    licence_id: Mapped[str] = mapped_column(ForeignKey("licences.id"))
    offence: Mapped[Offence]
    occurred_on: Mapped[date]
    convicted_on: Mapped[date | None]
