"""Plus memberships and the points ledger."""

from datetime import date
from enum import StrEnum

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from twentyfold_retail.models.base import Base


class PointsKind(StrEnum):
    EARNED = "earned"
    ADJUSTED = "adjusted"
    REDEEMED = "redeemed"


class Membership(Base):
    """One term of Plus."""

    __tablename__ = "memberships"
    __system__ = "loyalty"
    __prefix__ = "MB"

    id: Mapped[str] = mapped_column(primary_key=True)
    customer_id: Mapped[str] = mapped_column(ForeignKey("customers.id"))
    began_on: Mapped[date]
    ends_on: Mapped[date]
    auto_renew: Mapped[bool]
    cancelled: Mapped[bool]


class PointsEntry(Base):
    """One change to a customer's points. Their balance is the sum."""

    __tablename__ = "points_entries"
    __system__ = "loyalty"
    __prefix__ = "PT"

    id: Mapped[str] = mapped_column(primary_key=True)
    customer_id: Mapped[str] = mapped_column(ForeignKey("customers.id"))
    order_id: Mapped[str | None] = mapped_column(ForeignKey("orders.id"))
    kind: Mapped[PointsKind]
    points: Mapped[int]
    made_on: Mapped[date]
