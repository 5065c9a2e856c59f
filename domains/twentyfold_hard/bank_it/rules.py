"""Each figure and date in the library, once, and the functions that compute with them.

A function that takes `missed` gives the answer of somebody who has not read those documents.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from zlib import crc32

from twentyfold import cents
from twentyfold_bank_it import catalogue
from twentyfold_bank_it.rules import GRANT_DAYS, LIFE_MONTHS, business_days_after, is_business_day

Missed = Collection[str]
MONDAY, TUESDAY, WEDNESDAY, THURSDAY, FRIDAY = range(5)
ROLES, SERVICES, DEPARTMENTS = catalogue.ROLES, catalogue.SERVICES, catalogue.DEPARTMENTS


def on(month: int, day: int) -> date:
    """A day of the year in which the tasks are set."""
    return date(2026, month, day)


def days(count: int) -> timedelta:
    return timedelta(days=count)


def ref(subject: str) -> str:
    """The id of the document on a subject. It says nothing of the document's kind or age."""
    return f"TW-{10_000 + crc32(subject.encode()) % 90_000}"


def knows(subject: str, missed: Missed) -> bool:
    """Whether the document on this subject was read."""
    return ref(subject) not in missed


# Access.

_CLASSES = {
    "CC2": ("BranchDesk", "ClientView", "Core Database Read", "LoanPath Viewer", "LoanPath Origination"),
    "CC3": ("LedgerCore Journal", "TradeDesk Settlement"),
    "CC4": ("PayHub Pay", "LoanPath Credit Approval", "TradeDesk Trade Capture"),
    "CC5": ("Core Database Admin", "Forge Production Deploy"),
    "CC6": ("RiskLab Modeller", "Watchtower Investigator"),
}
CLASS_OF = {role: next((key for key, starts in _CLASSES.items() if role.startswith(starts)), "CC1") for role in ROLES}
IDLE_DAYS = {"standard": 90, "sensitive": 60, "privileged": 30}
ROLE_IDLE_DAYS = {"RiskLab Modeller": 200, "LedgerCore Journal Approval": 100, "PayHub Payee Maintenance": 30}
WITHDRAWN_IDLE_DAYS = 45
COURSE_DAYS, MODEL_RISK_DAYS = 365, 730
SECOND_FRAUD_EDITION = date(2025, 9, 1)
GRACE_FROM, GRACE_UNTIL = on(4, 20), on(6, 30)
CC4_DAYS, CC4_STAFF_DAYS, DENVER_DAYS, CONTRACTOR_CC1_DAYS, AUTHOR_DAYS, EXPORT_DAYS = 120, 150, 90, 90, 180, 60
HARLOW, QUARRY, BRIGHTWATER = "Harlow Staffing", "Quarry Partners", "Brightwater Technical"
AGENCY_MARGIN_DAYS = {HARLOW: 14, "Tamarack Resourcing": 30}
HANDOVER_DAYS, CC4_HANDOVER_DAYS, NEWCOMER_DAYS, COOLING_OFF_DAYS = 14, 7, 75, 90
POSTS = {
    "Ledger Accountant": ("LedgerCore Journal Entry", "Insight Reader"),
    "Ledger Supervisor": ("LedgerCore Journal Approval", "Insight Reader"),
    "Management Accountant": ("Insight Author",),
    "Payments Officer": ("PayHub Payment Entry", "ClientView Editor"),
    "Payments Checker": ("PayHub Payment Release", "LedgerCore Enquiry"),
    "Payee Administrator": ("PayHub Payee Maintenance", "ClientView Viewer"),
    "Settlements Associate": ("TradeDesk Settlement",),
    "Desk Assistant": ("TradeDesk Trade Capture", "Insight Reader"),
    "Model Analyst": ("RiskLab Modeller",),
    "Reporting Analyst": ("Core Database Read",),
    "Financial Crime Investigator": ("Watchtower Investigator",),
    "Monitoring Officer": ("ClientView Viewer", "PayHub Viewer"),
    "Branch Lending Adviser": ("LoanPath Origination", "LoanPath Viewer"),
    "Campaign Analyst": ("ClientView Editor", "ClientView Export"),
}


@dataclass(frozen=True)
class Holder:
    """What the rules on access need to know of a person. `courses` has the latest completion of each."""

    site: str
    courses: Mapping[str, date]
    agency: str | None = None
    last_day: date | None = None


def idle_limit(role: str, missed: Missed) -> int:
    """The most days for which a role may go unused."""
    if CLASS_OF[role] == "CC2" and not knows("April corrections", missed):
        return WITHDRAWN_IDLE_DAYS
    usual = IDLE_DAYS[ROLES[role][0]]
    return ROLE_IDLE_DAYS.get(role, usual) if knows(role, missed) else usual


def is_eligible(role: str, holder: Holder, today: date, missed: Missed) -> bool:
    """Whether somebody's agency and their training let them hold a role."""
    if holder.agency == QUARRY and CLASS_OF[role] == "CC2" and knows(QUARRY, missed):
        return False
    course = ROLES[role][2]
    if course is None:
        return True
    completed = holder.courses.get(course, date.min)
    if course == "Data Handling" and knows(course, missed):
        completed = max(completed, holder.courses.get("Privacy Foundations", date.min))
    if course == "Payment Fraud" and completed < SECOND_FRAUD_EDITION and knows("CC4 April", missed):
        return False
    good_until = completed + days(MODEL_RISK_DAYS if course == "Model Risk" and knows(course, missed) else COURSE_DAYS)
    has_grace = course == "Financial Controls" and not holder.agency and knows("learning portal", missed)
    if has_grace and good_until >= GRACE_FROM:
        good_until = max(good_until, GRACE_UNTIL)
    return today <= good_until


def expiry(role: str, holder: Holder, today: date, missed: Missed, latest: date = date.max) -> date:
    """The last day of a new or renewed grant of a role outside the holder's baseline."""
    tier, control_class = ROLES[role][0], CLASS_OF[role]
    is_relieved = not holder.agency and knows("May corrections", missed)
    caps = [
        (role == "ClientView Export", EXPORT_DAYS),
        (role == "Insight Author" and knows(role, missed), AUTHOR_DAYS),
        (control_class == "CC4" and knows("CC4 January", missed), CC4_STAFF_DAYS if is_relieved else CC4_DAYS),
        (control_class == "CC2" and holder.site == "Denver" and knows("Denver", missed), DENVER_DAYS),
        (control_class == "CC1" and bool(holder.agency) and knows("CC1 April", missed), CONTRACTOR_CC1_DAYS),
    ]
    limits = [latest, today + days(GRANT_DAYS[tier]), *(today + days(cap) for applies, cap in caps if applies)]
    if holder.last_day:
        agency = holder.agency or ""
        margin = AGENCY_MARGIN_DAYS.get(agency, 0) if tier == "sensitive" and knows(agency, missed) else 0
        limits.append(holder.last_day - days(margin))
    if ROLES[role][2] == "Market Conduct":
        limits.append(holder.courses["Market Conduct"] + days(COURSE_DAYS))
    last = min(limits)
    if role == "LedgerCore Journal Entry" and knows(role, missed):
        return (last + days(1)).replace(day=1) - days(1)
    return last


# Changes.

NORTHGATE, FERRULE, OAKUM = "Northgate Systems", "Ferrule Support", "Oakum Digital"
HOSTING = {
    # service: (its data hall, the firm that supports it)
    "Core Database": ("Ashburn", FERRULE),
    "Single Sign-On": ("Reno", OAKUM),
    "Document Store": ("Culpeper", OAKUM),
    "Data Warehouse": ("Culpeper", FERRULE),
    "PayHub": ("Ashburn", FERRULE),
    "LedgerCore": ("Ashburn", NORTHGATE),
    "TradeDesk": ("Reno", NORTHGATE),
    "ClientView": ("Reno", OAKUM),
    "LoanPath": ("Culpeper", NORTHGATE),
    "Insight": ("Culpeper", OAKUM),
    "Workplace": ("Reno", OAKUM),
    "Intranet": ("Reno", FERRULE),
}
SOAK_DAYS = 2
CLOSE_DAYS_BEFORE, CLOSE_DAYS_AFTER = 2, 3
PAYROLL_DAYS = (14, 15, 16)
MONDAY_COVER_FROM = on(6, 22)
POWER_WORKS, POWER_WORKS_MOVED = (on(6, 8), on(6, 12)), (on(6, 15), on(6, 19))
CAMPAIGN_FREEZE, CAMPAIGN_ENDS_EARLY = (on(6, 3), on(6, 19)), on(6, 10)
ONE_A_NIGHT = (on(6, 1), on(7, 31))


def within(day: date, span: tuple[date, date]) -> bool:
    return span[0] <= day <= span[1]


def _is_in_the_close(night: date) -> bool:
    last_month_ends = night.replace(day=1) - days(1)
    is_early = night <= business_days_after(last_month_ends, CLOSE_DAYS_AFTER)
    return is_early or business_days_after(night, CLOSE_DAYS_BEFORE).month != night.month


def is_open(service: str, night: date, missed: Missed) -> bool:
    """Whether the documents let a service be changed on a night, whatever else is on the calendar."""
    hall, firm = HOSTING[service]
    weekday = night.weekday()
    has_cover = SERVICES[service][0] == 1 and night >= MONDAY_COVER_FROM and knows(f"{NORTHGATE} review", missed)
    works = POWER_WORKS_MOVED if knows("May corrections", missed) else POWER_WORKS
    bans = {
        "Core Database": service == "Core Database" and weekday not in (TUESDAY, THURSDAY),
        "LedgerCore": service == "LedgerCore" and _is_in_the_close(night),
        "PayHub April": service == "PayHub" and night.day in PAYROLL_DAYS,
        "ClientView February": service == "ClientView"
        and weekday > WEDNESDAY
        and not knows("April corrections", missed),
        "Insight February": service == "Insight" and weekday == MONDAY,
        NORTHGATE: firm == NORTHGATE and weekday == MONDAY and not has_cover,
        "power works": hall == "Culpeper" and within(night, works),
    }
    is_banned = any(applies and knows(subject, missed) for subject, applies in bans.items())
    return is_business_day(night) and not is_banned and (service, weekday) != ("PayHub", FRIDAY)


# Devices and seats.

CALDER, PENNANT, LARCHMONT, STAVE = "Calder Leasing", "Pennant Finance", "Larchmont Software", "Stave Licensing"
LESSORS = {"M5": CALDER, "N2": CALDER, "P6": CALDER, "L3": PENNANT, "N8": PENNANT, "Q1": PENNANT}
RETURN_DAYS, DENVER_RETURN_DAYS, BRIGHTWATER_DAYS, BRIGHTWATER_DAYS_NOW = 5, 8, 4, 2
PENNANT_MONTHS, N8_MONTHS = 36, 42
SEAT_IDLE_DAYS, INKWELL_IDLE_DAYS, RISKLAB_IDLE_DAYS, MINUTEBOOK_TERM_DAYS = 90, 60, 150, 180
OLD_RISKLAB_IDLE_DAYS = 180
RESELLERS = {"Inkwell PDF": LARCHMONT, "MinuteBook": LARCHMONT, "Flowdraw Pro": STAVE, "Flowdraw Standard": STAVE}
DISCOUNT_PERCENT, BULK_PERCENT, BULK_SEATS = 8, 12, 3
SET_UP_FEE, ORDER_LIMIT = Decimal(15), Decimal(500)
MINIMUM_DAYS = {"RiskLab": 90, "Flowdraw Pro": 120}


def return_date(site: str, today: date, missed: Missed) -> date:
    """When a device is due, where the date counts from today."""
    due = business_days_after(today, DENVER_RETURN_DAYS if site == "Denver" and knows(site, missed) else RETURN_DAYS)
    return due + days((THURSDAY - due.weekday()) % 7) if site == "Charlotte" and knows(site, missed) else due


def refresh_months(kind: str, batch: str, missed: Missed) -> int:
    """The age at which a device is replaced, outside Markets."""
    if kind == "laptop" and LESSORS.get(batch) == PENNANT and knows(PENNANT, missed):
        return N8_MONTHS if batch == "N8" and knows(f"{PENNANT} review", missed) else PENNANT_MONTHS
    return LIFE_MONTHS[kind]


def seat_idle_limit(product: str, missed: Missed) -> int:
    """The most days for which a seat may go unused."""
    if product == "Inkwell PDF" and knows(product, missed):
        return INKWELL_IDLE_DAYS
    if product == "RiskLab":
        return RISKLAB_IDLE_DAYS if knows("RiskLab users", missed) else OLD_RISKLAB_IDLE_DAYS
    return SEAT_IDLE_DAYS


def seat_price(product: str, days_left: int, ordered: int, missed: Missed) -> Decimal:
    """The price of each seat in an order for so many."""
    billed = max(days_left, MINIMUM_DAYS.get(product, 0)) if knows(product, missed) else days_left
    price = Decimal(catalogue.PRODUCTS[product]) * billed / 365
    if RESELLERS.get(product) == LARCHMONT and knows(LARCHMONT, missed):
        is_bulk = ordered >= BULK_SEATS and knows(f"{LARCHMONT} review", missed)
        price = price * (100 - (BULK_PERCENT if is_bulk else DISCOUNT_PERCENT)) / 100
    return cents(price + (SET_UP_FEE if RESELLERS.get(product) == STAVE and knows(STAVE, missed) else 0))
