"""What hotels and airlines tell us, and what we bill back to them."""

from datetime import date
from decimal import Decimal
from enum import StrEnum

from sqlalchemy.orm import Mapped, mapped_column

from twentyfold_booking.models.base import Base


class ClaimKind(StrEnum):
    DELAY = "delay"
    LOST_NIGHT = "lost_night"
    RELOCATION = "relocation"
    SERVICE_FAILURE = "service_failure"


class PartnerNotice(Base):
    """What a hotel or airline has told the desk about a booking."""

    __tablename__ = "partner_notices"
    __system__ = "partners"
    __prefix__ = "PN"

    id: Mapped[str] = mapped_column(primary_key=True)
    booking_id: Mapped[str]
    received_on: Mapped[date]
    text: Mapped[str]


class PartnerClaim(Base):
    """The agency's claim against a hotel or airline."""

    __tablename__ = "partner_claims"
    __system__ = "partners"
    __prefix__ = "PC"
    __append_only__ = True

    id: Mapped[str] = mapped_column(primary_key=True)
    booking_id: Mapped[str]
    kind: Mapped[ClaimKind]
    amount: Mapped[Decimal]
