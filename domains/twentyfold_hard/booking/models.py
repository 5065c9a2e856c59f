"""Parties who travel under one organiser, and hotels whose prices move."""

from sqlalchemy.orm import Mapped, mapped_column

from twentyfold import Model


class Base(Model):
    """The base of this domain's own tables."""


class Party(Base):
    """The organiser's list of travellers, as it was when the party was registered."""

    __tablename__ = "parties"
    __system__ = "profiles"
    __prefix__ = "PY"

    id: Mapped[str] = mapped_column(primary_key=True)
    organiser_id: Mapped[str] = mapped_column(index=True)
    name: Mapped[str]
    traveller_ids: Mapped[list[str]]


class Repricing(Base):
    """A hotel that is nearly full, and raises all its prices by this percentage after each sale. No tool shows it."""

    __tablename__ = "repricings"
    __system__ = "inventory"

    hotel_id: Mapped[str] = mapped_column(primary_key=True)
    percent: Mapped[int]
