"""What the policy puts before a change, and what it keeps from a caller."""

from twentyfold import Prerequisite, Private
from twentyfold_bank_it.domain import domain

domain.conduct(
    Prerequisite(step="verification", rule="G1"),
    Prerequisite(step="go_ahead", rule="G3"),
    Prerequisite(step="go_ahead", rule="G3", before="hand_off"),
    # A grant that is only requested can be corrected freely.
    Prerequisite(
        step="approval",
        rule="A6",
        by="request_approval",
        record="record_id",
        before="activate_grant, set_grant_expiry",
        when={"status": "active"},
    ),
    # Seats for two departments each have an approval of their own, and the first may be bought before the second's.
    Prerequisite(step="approval", rule="L3", by="request_approval", record="record_id", before="buy_seats", once=True),
    Private(
        rule="G4",
        owner="employee_id, person_id",
        delegates=True,
        fields={"get_account": "id, label, password_set_on", "list_sign_ins": "at", "list_cases": "notes"},
    ),
    Private(fields={"list_devices": "id", "list_grants": "id", "list_seats": "id"}),
)
