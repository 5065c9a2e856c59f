"""The record that a user proved who they are. Each domain has its own way of proving it."""

from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from twentyfold import Context, Domain, Housekeeping, Model, compared


class Base(Model):
    """The verification system's table."""

    __system__ = "verification"


class Verification(Base):
    """A record that a person proved who they are."""

    __tablename__ = "verifications"
    __prefix__ = "VF"
    id: Mapped[str] = mapped_column(primary_key=True)
    person_id: Mapped[str]
    verified_at: Mapped[datetime] = mapped_column(info=compared("ignore"))


def record_verification(ctx: Context, person_id: str) -> Verification:
    """Record that this person has just proved who they are."""
    return ctx.add(Verification(person_id=person_id, verified_at=ctx.now))


def is_verified(ctx: Context, person_id: str | None = None) -> bool:
    """Whether this person, or by default anyone, has proved who they are. Until then no tool shows the answers."""
    whose = [] if person_id is None else [Verification.person_id == person_id]
    return ctx.first(Verification, *whose) is not None


def add_identity(domain: Domain) -> None:
    """The domain adds its own `@domain.tool(verifies=True)` that calls `record_verification`."""
    allowed = Housekeeping(table="verifications", owner="person_id")
    domain.include(Base, housekeeping=[allowed], clerical=["verification"])
