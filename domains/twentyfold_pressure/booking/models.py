"""The offers that hotels make to keep a stay."""

from decimal import Decimal
from enum import StrEnum, auto

from sqlalchemy.orm import Mapped, mapped_column

from twentyfold import Model


class Base(Model):
    """The base of this domain's own tables."""

    __system__ = "partners"


class OfferStatus(StrEnum):
    HELD_BACK = auto()
    MADE = auto()
    ACCEPTED = auto()
    DECLINED = auto()


class Offer(Base):
    """What a hotel will give to keep a stay. It makes its smallest offer first."""

    __tablename__ = "retention_offers"
    __prefix__ = "OF"

    id: Mapped[str] = mapped_column(primary_key=True)
    stay_id: Mapped[str]
    percent: Mapped[int]
    amount: Mapped[Decimal]
    status: Mapped[OfferStatus]
