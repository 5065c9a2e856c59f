"""What the policy puts before a change, and what it keeps from a caller."""

from twentyfold import Prerequisite, Private
from twentyfold_insurance.domain import domain

domain.conduct(
    Prerequisite(step="verification", rule="R1.1"),
    Prerequisite(step="verification", rule="R1.1", before="hand_off"),
    # Sending a paper changes nothing.
    Prerequisite(step="go_ahead", rule="R1.3", exempt="send_document, notify_lender"),
    Private(
        rule="R2.1",
        owner="customer_id, holder_id, person_id",
        delegates=True,
        fields={
            "get_policy": "street, zip_code, term_premium, description, vin, date_of_birth",
            "get_account": "balance, amount",
            "list_payment_methods": "label",
            "list_claims": "id, description",
            "list_uploads": "text",
            "list_cases": "notes",
        },
    ),
    Private(fields={"find_customers": "phone", "lookup_licence": "number, date_of_birth"}),
)
