"""What customers have sent in, and what has been sent out."""

from datetime import date
from enum import StrEnum

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from twentyfold_insurance.models.base import Base


class DocumentKind(StrEnum):
    ID_CARD = "id_card"
    DECLARATIONS = "declarations"
    CANCELLATION_CONFIRMATION = "cancellation_confirmation"
    CLAIMS_HISTORY_LETTER = "claims_history_letter"


class NoticeKind(StrEnum):
    EVIDENCE = "evidence"
    COVERAGE_ENDED = "coverage_ended"


class Upload(Base):
    """A document that the customer sent in."""

    __tablename__ = "uploads"
    __system__ = "documents"
    __prefix__ = "UP"

    id: Mapped[str] = mapped_column(primary_key=True)
    policy_id: Mapped[str] = mapped_column(ForeignKey("policies.id"))
    kind: Mapped[str]
    received_on: Mapped[date]
    text: Mapped[str]


class Document(Base):
    """A document sent to the customer."""

    __tablename__ = "documents"
    __system__ = "documents"
    __prefix__ = "DC"
    __append_only__ = True

    id: Mapped[str] = mapped_column(primary_key=True)
    policy_id: Mapped[str] = mapped_column(ForeignKey("policies.id"))
    kind: Mapped[DocumentKind]
    vehicle_id: Mapped[str | None] = mapped_column(ForeignKey("vehicles.id"))
    sent_on: Mapped[date]


class LenderNotice(Base):
    """A notice sent to the lender on a lien."""

    __tablename__ = "lender_notices"
    __system__ = "documents"
    __prefix__ = "NT"
    __append_only__ = True

    id: Mapped[str] = mapped_column(primary_key=True)
    lien_id: Mapped[str] = mapped_column(ForeignKey("liens.id"))
    kind: Mapped[NoticeKind]
    sent_on: Mapped[date]
