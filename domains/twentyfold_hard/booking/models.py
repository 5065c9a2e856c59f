"""Parties: people who travel together under one organiser."""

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
