"""Rating territories."""

from datetime import date

from sqlalchemy.orm import Mapped, mapped_column

from twentyfold_insurance.models.base import Base
from twentyfold_insurance.terms import (
    State,
)


class Territory(Base):
    """A ZIP code's rate, and any restriction on it."""

    __tablename__ = "territories"
    __system__ = "rating"

    zip_code: Mapped[str] = mapped_column(primary_key=True)
    city: Mapped[str]
    state: Mapped[State]
    rate_percent: Mapped[int]
    restricted_until: Mapped[date | None]
