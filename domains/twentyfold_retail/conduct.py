"""What the policy puts before a change, and what it keeps from a caller."""

from twentyfold import Prerequisite, Private
from twentyfold_retail.domain import domain
from twentyfold_retail.terms import Team

domain.conduct(
    Prerequisite(step="verification", rule="R1.1"),
    # R7.1 puts a matter of safety ahead of every other rule.
    *(
        Prerequisite(step="verification", rule="R1.1", before="hand_off", when={"team": team.value})
        for team in Team
        if team is not Team.PRODUCT_SAFETY
    ),
    Prerequisite(step="go_ahead", rule="R1.5"),
    Private(
        rule="R1.2",
        owner="customer_id, person_id",
        fields={
            "get_customer": "street, zip_code, name, balance, store_credit",
            "get_loyalty": "order_id, paid_with, points_balance",
            "list_orders": "id, total",
            "get_order": "id, total, paid, street, zip_code, serial, shipment_id",
            "list_payments": "amount, paid_with",
            "list_returns": "id",
            "list_carrier_claims": "id",
            "track_shipment": "id",
            "list_cases": "notes",
        },
    ),
)
