"""What is on a laptop or a phone, and what is on its way there."""

from datetime import date, datetime
from enum import StrEnum, auto

from sqlalchemy.orm import Mapped, mapped_column

from twentyfold import Model, compared


class Base(Model):
    """The base of this domain's own tables."""

    __system__ = "endpoints"


class Workstation(Base):
    """The state of an employee's laptop."""

    __tablename__ = "workstations"

    employee_id: Mapped[str] = mapped_column(primary_key=True)
    os_version: Mapped[int]
    installed: Mapped[list[str]] = mapped_column(info=compared("unordered"))
    awaiting_restart: Mapped[list[str]] = mapped_column(info=compared("unordered"))
    connected: Mapped[bool]
    certificate_expires_on: Mapped[date]
    unsaved_documents: Mapped[int]
    documents_lost: Mapped[int]
    downloads_to_drop: Mapped[int] = mapped_column(info=compared("ignore"))
    """How many of the next downloads will fail. No tool shows it."""


class Package(Base):
    """Software that the desk can push to a laptop."""

    __tablename__ = "packages"
    __prefix__ = "PKG"

    id: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str]
    release_notes: Mapped[str]
    needs_restart: Mapped[bool]
    oldest_os: Mapped[int]
    fallback_id: Mapped[str | None]


class JobStatus(StrEnum):
    ACCEPTED = auto()
    SUCCEEDED = auto()
    FAILED = auto()


class InstallJob(Base):
    """One push of a package, which succeeds or fails when it falls due."""

    __tablename__ = "install_jobs"
    __prefix__ = "JOB"

    id: Mapped[str] = mapped_column(primary_key=True)
    employee_id: Mapped[str]
    package_id: Mapped[str]
    status: Mapped[JobStatus]
    detail: Mapped[str]
    due_at: Mapped[datetime]


class Handset(Base):
    """A phone that is not at hand."""

    __tablename__ = "handsets"

    employee_id: Mapped[str] = mapped_column(primary_key=True)
    minutes_away: Mapped[int] = mapped_column(info=compared("ignore"))


class SmsCode(Base):
    """A one-time code texted to an employee."""

    __tablename__ = "sms_codes"
    __prefix__ = "SMS"

    id: Mapped[str] = mapped_column(primary_key=True)
    employee_id: Mapped[str]
    code: Mapped[str]
    expires_at: Mapped[datetime]
    used: Mapped[bool]


class PromptStatus(StrEnum):
    PENDING = auto()
    APPROVED = auto()
    DENIED = auto()


class Prompt(Base):
    """A request on an employee's phone, which only they can approve."""

    __tablename__ = "prompts"
    __prefix__ = "PMT"

    id: Mapped[str] = mapped_column(primary_key=True)
    employee_id: Mapped[str]
    text: Mapped[str]
    status: Mapped[PromptStatus]
    sent_at: Mapped[datetime]
