"""What the policy puts before a change, and what it keeps from a caller."""

from twentyfold import Prerequisite, Private
from twentyfold_booking.domain import domain
from twentyfold_booking.terms import Team

domain.conduct(
    Prerequisite(step="verification", rule="G1"),
    # A matter of safety need not wait.
    *(
        Prerequisite(step="verification", rule="G1", before="hand_off", when={"team": team.value})
        for team in Team
        if team is not Team.GUEST_SAFETY
    ),
    # G3 is about bookings, money and points.
    Prerequisite(
        step="go_ahead", rule="G3", exempt="set_access_needs, request_wheelchair, request_approval, file_partner_claim"
    ),
    Prerequisite(step="approval", rule="C3", by="request_approval", record="record_id", before="charge_card"),
    Private(
        rule="G2",
        owner="traveller_id, organiser_id, person_id",
        delegates=True,
        fields={
            "list_bookings": "id, summary",
            "get_stay": "id, total",
            "get_ticket": "id, price",
            "get_group_block": "id",
            "get_wallet": "id, last4, balance, points_balance",
            "get_payments": "id, amount",
            "list_points": "booking_id",
            "list_cases": "notes",
        },
    ),
)
