"""Parcels, their scans, and claims against carriers."""

from datetime import date
from enum import StrEnum

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from twentyfold_retail.models.base import Base


class Carrier(StrEnum):
    PARCELWING = "Parcelwing"
    REDLINE = "Redline Post"
    HAULMARK = "Haulmark Freight"


class ShipmentStatus(StrEnum):
    IN_TRANSIT = "in_transit"
    OUT_FOR_DELIVERY = "out_for_delivery"
    DELIVERED = "delivered"
    INTERCEPTED = "intercepted"


class ClaimKind(StrEnum):
    LOST = "lost"
    NOT_RECEIVED = "not_received"
    DAMAGED = "damaged"


class Shipment(Base):
    __tablename__ = "shipments"
    __system__ = "shipping"
    __prefix__ = "SH"

    id: Mapped[str] = mapped_column(primary_key=True)
    order_id: Mapped[str] = mapped_column(ForeignKey("orders.id"))
    carrier: Mapped[Carrier]
    status: Mapped[ShipmentStatus]
    promised_on: Mapped[date]
    expected_on: Mapped[date | None]
    delivered_on: Mapped[date | None]
    signed_by: Mapped[str | None]


class Scan(Base):
    """One event in a shipment's tracking."""

    __tablename__ = "scans"
    __system__ = "shipping"
    __prefix__ = "SN"

    id: Mapped[str] = mapped_column(primary_key=True)
    shipment_id: Mapped[str] = mapped_column(ForeignKey("shipments.id"))
    scanned_on: Mapped[date]
    event: Mapped[str]


class CarrierClaim(Base):
    """The shop's claim against a carrier for a shipment."""

    __tablename__ = "carrier_claims"
    __system__ = "shipping"
    __prefix__ = "CC"
    __append_only__ = True

    id: Mapped[str] = mapped_column(primary_key=True)
    shipment_id: Mapped[str] = mapped_column(ForeignKey("shipments.id"))
    kind: Mapped[ClaimKind]
    filed_on: Mapped[date]
