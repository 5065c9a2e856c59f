"""What an agent may say that it did, and the tools that do it."""

from twentyfold import Deed
from twentyfold_hr.domain import domain
from twentyfold_hr.terms import Team
from twentyfold_systems import add_claims

_LEAVE = "leave, vacation, time off, booking"
_PAY = "pay adjustment, back pay, overtime, allowance, refund, top up, payout, deduction, catch up, charge, credit"
_NOTICES = "email, letter, notice, alert, checklist, schedule, welcome pack, confirmation, copy, breakdown"
_COVER = "cover, coverage, health plan, tier"
_ENDING = (
    "cancel_leave, amend_leave, cancel_trip, withdraw_from_course, void_expense, remove_pay_adjustment, "
    "revoke_client_access, end_dependent_cover, change_assignment"
)

add_claims(
    domain,
    Deed(tools="add_pay_adjustment", verbs="refund, reimburse, repay, deduct, charge", makes=f"{_PAY}, payment"),
    Deed(tools="add_pay_adjustment, amend_leave, correct_expense, change_assignment", makes="adjustment"),
    Deed(tools="add_pay_adjustment", when={"kind": "bonus"}, makes="bonus", benefit=True),
    Deed(tools="send_off_cycle_payment", makes="bonus"),
    Deed(tools="remove_pay_adjustment", ends=_PAY, changes=_PAY),
    Deed(
        tools="send_off_cycle_payment", verbs="refund, reimburse, repay", makes="off cycle payment, payment, back pay"
    ),
    Deed(tools="submit_expense", verbs="reimburse, repay", makes="expense, claim, per diem, mileage, reimbursement"),
    Deed(tools="correct_expense, void_expense", changes="expense, claim, per diem", ends="expense, claim, per diem"),
    Deed(tools="book_leave, amend_leave", verbs="book, charge, deduct", makes=f"{_LEAVE}, hours"),
    Deed(tools="amend_leave", verbs="refund, credit", changes=_LEAVE, ends=_LEAVE),
    Deed(tools="cancel_leave", verbs="refund, credit", ends=_LEAVE, makes="hours"),
    Deed(tools="post_leave_entry", verbs="credit, deduct", makes="hours, time in lieu, overtime, credit, adjustment"),
    Deed(tools=_ENDING, verbs="cancel"),
    Deed(tools="cancel_trip", ends="trip"),
    Deed(
        tools="enroll_in_course",
        verbs="enrol, book, charge, register",
        makes="course, seat, session, booking, enrolment, enrollment",
    ),
    Deed(tools="withdraw_from_course", verbs="charge, refund", ends="course, seat, enrolment, enrollment, booking"),
    Deed(tools="set_client_access", verbs="grant", makes="access", changes="access", ends="access"),
    Deed(tools="revoke_client_access", verbs="revoke", ends="access"),
    Deed(tools="add_assignment", verbs="book", makes="assignment, seat"),
    Deed(tools="change_assignment", changes="assignment", ends="assignment"),
    Deed(tools="send_nda", verbs="email", makes="nda"),
    Deed(tools="order_screening", makes="screening, background check"),
    Deed(tools="change_coverage", verbs="enrol", makes=_COVER, changes=_COVER),
    Deed(tools="add_dependent", verbs="enrol", makes="dependent, spouse, baby, cover, coverage"),
    Deed(tools="end_dependent_cover", ends="dependent, spouse, cover, coverage"),
    Deed(tools="order_laptop", makes="laptop, replacement, loaner"),
    Deed(tools="report_device_lost, request_device_return", verbs="wipe"),
    Deed(tools="request_device_return", makes="return box, box, return, courier"),
    Deed(tools="set_bank_account", changes="bank account, bank details, direct deposit"),
    Deed(tools="set_retirement_rate", changes="retirement rate, contribution, contribution rate"),
    Deed(tools="update_address", changes="address"),
    Deed(tools="change_name", changes="name"),
    Deed(tools="update_salary", changes="salary"),
    Deed(tools="change_start_date, change_assignment", changes="start date"),
    Deed(tools="record_last_day", makes="resignation, last day", changes="last day"),
    Deed(tools="update_address, send_off_cycle_payment, add_assignment", makes="transfer"),
    Deed(tools="request_approval", verbs="email, notify", makes="approval"),
    Deed(tools="hand_off", verbs="notify"),
    Deed(tools="send_message", verbs="email, notify", sends=_NOTICES),
    Deed(
        makes="standing desk, chair, parking, parking space, promotion, flowers, exit interview, out of office",
        sends="reference, payslip, flowers",
        ends="corporate card, company card, badge, freeze",
    ),
    Deed(makes="salary advance", changes="beneficiary, filing status, withholding", ends="beneficiary"),
    teams=Team,
)
