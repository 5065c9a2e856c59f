"""What the senior queue sees beyond the care desk's records."""

from sqlalchemy.orm import Mapped, mapped_column

from twentyfold import Model


class Base(Model):
    """The base of this domain's own tables."""


class ReplacementSerial(Base):
    """The serial number of a unit that was sent in place of a line."""

    __tablename__ = "replacement_serials"
    __system__ = "shipping"

    replacement_id: Mapped[str] = mapped_column(primary_key=True)
    serial: Mapped[str]
