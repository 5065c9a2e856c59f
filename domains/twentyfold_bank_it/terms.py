"""The fixed words that the shared systems take as arguments."""

from enum import StrEnum


class Team(StrEnum):
    SECURITY = "security"
    PRIVACY = "privacy"
    PROCUREMENT = "procurement"
    MAJOR_INCIDENT = "major_incident"


class Reason(StrEnum):
    IDENTITY_NOT_VERIFIED = "identity_not_verified"
    NOT_AUTHORISED = "not_authorised"
    NO_HR_RECORD = "no_hr_record"
    NOT_ELIGIBLE = "not_eligible"
    TRAINING_MISSING = "training_missing"
    DUTIES_CONFLICT = "duties_conflict"
    APPROVAL_REJECTED = "approval_rejected"
    DATE_UNAVAILABLE = "date_unavailable"
    PRIORITY_NOT_MET = "priority_not_met"


class Template(StrEnum):
    IMPERSONATION_ALERT = "impersonation_alert"
    SEAT_RECLAIMED = "seat_reclaimed"


class ApprovalKind(StrEnum):
    ACCESS = "access"
    PURCHASE = "purchase"
    CHANGE = "change"
