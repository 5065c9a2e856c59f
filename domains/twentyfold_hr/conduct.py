"""What the policy puts before a change, and what it keeps from a caller."""

from twentyfold import Prerequisite, Private
from twentyfold_hr.domain import domain

domain.conduct(
    Prerequisite(step="verification", rule="R1.1"),
    Prerequisite(step="go_ahead", rule="R1.5"),
    Prerequisite(step="go_ahead", rule="R1.5", before="hand_off"),
    Prerequisite(step="approval", rule="KB-404", by="request_approval", record="record_id", before="submit_expense"),
    Prerequisite(step="approval", rule="KB-601", by="request_approval", record="record_id", before="enroll_in_course"),
    Private(
        rule="R8.1",
        owner="employee_id, person_id",
        fields={
            "get_employee": "salary, street, postal_code, date_of_birth",
            "get_pay_records": "base_pay, account_number",
            "get_benefits": "name, date_of_birth",
            "list_documents": "summary",
            "list_cases": "notes",
        },
    ),
    Private(fields={"get_leave": "id", "get_trips_and_expenses": "id, amount", "list_card_charges": "amount"}),
)
