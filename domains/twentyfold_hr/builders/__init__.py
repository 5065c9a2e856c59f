"""Writes people and their histories into a World: the seed's, a task's, or that of a task across domains."""

from twentyfold_hr.builders.expenses import card_charge, claim, receipt, travel_rate, trip
from twentyfold_hr.builders.leave import absence, set_balance
from twentyfold_hr.builders.pay import adjustment, money, reissue_payslips, timesheet
from twentyfold_hr.builders.people import dependent, document, hire, job_change, laptop, note, plan
from twentyfold_hr.builders.training import course, enrollment, session, upcoming
from twentyfold_hr.builders.work import assign, client, engage, grant, nda, project, screening

__all__ = [
    "absence",
    "adjustment",
    "assign",
    "card_charge",
    "claim",
    "client",
    "course",
    "dependent",
    "document",
    "engage",
    "enrollment",
    "grant",
    "hire",
    "job_change",
    "laptop",
    "money",
    "nda",
    "note",
    "plan",
    "project",
    "receipt",
    "reissue_payslips",
    "screening",
    "session",
    "set_balance",
    "timesheet",
    "travel_rate",
    "trip",
    "upcoming",
]
