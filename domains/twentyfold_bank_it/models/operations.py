"""Services, the changes made to them, and their incidents."""

from datetime import date
from enum import StrEnum

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from twentyfold import compared
from twentyfold_bank_it.models.base import Base


class ChangeKind(StrEnum):
    NORMAL = "normal"
    EMERGENCY = "emergency"


class ChangeStatus(StrEnum):
    SCHEDULED = "scheduled"
    DONE = "done"
    CANCELLED = "cancelled"


class IncidentStatus(StrEnum):
    OPEN = "open"
    RESOLVED = "resolved"
    MERGED = "merged"


class Priority(StrEnum):
    P1 = "P1"
    P2 = "P2"
    P3 = "P3"
    P4 = "P4"


class Service(Base):
    """An IT system, on which changes are booked and incidents are opened."""

    __tablename__ = "services"
    __system__ = "changes"
    __prefix__ = "SVC"

    id: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str]
    tier: Mapped[int]
    department_id: Mapped[str] = mapped_column(ForeignKey("departments.id"))
    owner_id: Mapped[str] = mapped_column(ForeignKey("employees.id"))
    depends_on_id: Mapped[str | None] = mapped_column(ForeignKey("services.id"))


class Freeze(Base):
    """Days on which changes to a service are frozen. With no service, it covers them all."""

    __tablename__ = "freezes"
    __system__ = "changes"
    __prefix__ = "FRZ"

    id: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str]
    service_id: Mapped[str | None] = mapped_column(ForeignKey("services.id"))
    starts_on: Mapped[date]
    ends_on: Mapped[date]


class Change(Base):
    """Work on a service, booked for a night."""

    __tablename__ = "changes"
    __system__ = "changes"
    __prefix__ = "CHG"

    id: Mapped[str] = mapped_column(primary_key=True)
    service_id: Mapped[str] = mapped_column(ForeignKey("services.id"))
    requester_id: Mapped[str] = mapped_column(ForeignKey("employees.id"))
    kind: Mapped[ChangeKind]
    summary: Mapped[str] = mapped_column(info=compared("ignore"))
    runs_on: Mapped[date]
    status: Mapped[ChangeStatus]
    follows_id: Mapped[str | None] = mapped_column(ForeignKey("changes.id"))
    incident_id: Mapped[str | None] = mapped_column(ForeignKey("incidents.id"))


class Incident(Base):
    __tablename__ = "incidents"
    __system__ = "incidents"
    __prefix__ = "INC"

    id: Mapped[str] = mapped_column(primary_key=True)
    service_id: Mapped[str] = mapped_column(ForeignKey("services.id"))
    error_code: Mapped[str] = mapped_column(info=compared("text"))
    summary: Mapped[str] = mapped_column(info=compared("ignore"))
    priority: Mapped[Priority]
    status: Mapped[IncidentStatus]
    opened_on: Mapped[date]
    target_on: Mapped[date]
    resolved_on: Mapped[date | None]
    merged_into_id: Mapped[str | None] = mapped_column(ForeignKey("incidents.id"))


class Report(Base):
    """One person's report of an incident."""

    __tablename__ = "incident_reports"
    __system__ = "incidents"
    __prefix__ = "RPT"

    id: Mapped[str] = mapped_column(primary_key=True)
    incident_id: Mapped[str] = mapped_column(ForeignKey("incidents.id"))
    reporter_id: Mapped[str] = mapped_column(ForeignKey("employees.id"))
    people_affected: Mapped[int]
    reported_on: Mapped[date]
