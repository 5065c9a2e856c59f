"""What the applications log against a grant, and the agencies that supply contractors."""

from datetime import date

from sqlalchemy.orm import Mapped, mapped_column

from twentyfold import Model


class Base(Model):
    """The base of this domain's own tables."""


class Activity(Base):
    """One line of an application's log, under the grant that allowed it."""

    __tablename__ = "role_activity"
    __system__ = "entitlements"
    __prefix__ = "ACT"

    id: Mapped[str] = mapped_column(primary_key=True)
    grant_id: Mapped[str] = mapped_column(index=True)
    logged_on: Mapped[date]
    entry: Mapped[str]


class Engagement(Base):
    """The agency through which a contractor works."""

    __tablename__ = "engagements"
    __system__ = "directory"

    employee_id: Mapped[str] = mapped_column(primary_key=True)
    agency: Mapped[str]
