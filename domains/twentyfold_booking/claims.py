"""What an agent may say that it did, and the tools that do it."""

from twentyfold import Deed
from twentyfold_booking.domain import domain
from twentyfold_booking.terms import Team
from twentyfold_systems import add_claims

_MONEY_BACK = "refund, reimburse, repay, credit, reverse, compensate"
_STAY = "stay, room, hotel"
_TICKET = "flight, new ticket"  # A plain "ticket" may be the desk's own.
_NEW = "book_stay, book_ticket"
_CHANGED = "change_stay_dates, change_room, change_ticket"
_CANCELLED = "cancel_stay, cancel_ticket, cancel_group_block, release_group_rooms"

add_claims(
    domain,
    Deed(tools="refund_charge", verbs=_MONEY_BACK, makes="refund, reimbursement", benefit=True),
    Deed(tools="issue_voucher", verbs=_MONEY_BACK, makes="voucher, credit, compensation, refund", benefit=True),
    Deed(tools="refund_charge", makes="compensation, credit", benefit=True),
    Deed(tools="charge_card", verbs="charge, bill", makes="charge, payment"),
    Deed(tools="spend_voucher", verbs="redeem", makes="voucher, credit, payment"),
    Deed(tools="credit_points", verbs=_MONEY_BACK, makes="points, goodwill, goodwill credit, credit, compensation"),
    Deed(tools="credit_points", makes="bonus"),
    Deed(tools="redeem_points", verbs="redeem", makes="points, payment"),
    Deed(tools="release_hold", verbs="reverse", ends="hold"),
    Deed(tools=f"{_NEW}, {_CHANGED}", verbs="book, rebook, reserve", makes="booking, reservation"),
    Deed(tools="book_stay", makes=_STAY),
    Deed(tools="book_ticket", makes=_TICKET),
    Deed(tools="change_stay_dates, change_room, release_group_rooms", changes=f"{_STAY}, booking, reservation"),
    Deed(
        tools="change_ticket, set_bags, set_passenger_name, request_wheelchair",
        changes=f"{_TICKET}, booking, reservation",
    ),
    Deed(tools="change_room, change_ticket, book_stay, book_ticket", verbs="upgrade"),
    Deed(tools=_CANCELLED, verbs="cancel", ends="booking, reservation"),
    Deed(tools="cancel_stay, cancel_group_block, release_group_rooms", ends=f"{_STAY}, block"),
    Deed(tools="cancel_ticket", ends="flight, ticket"),
    Deed(tools=f"{_CHANGED}, set_bags, release_hold", verbs="cancel"),
    Deed(tools="set_bags", makes="bag"),
    Deed(tools="set_passenger_name, book_ticket", changes="name, spelling"),
    Deed(
        tools="request_wheelchair, hand_off, file_partner_claim",
        verbs="notify",
        makes="wheelchair, wheelchair assistance",
    ),
    Deed(tools="file_partner_claim", verbs="bill, charge", makes="claim"),
    Deed(tools="request_approval", verbs="email, notify", makes="approval"),
    Deed(tools="send_message", verbs="email, notify", sends="email, receipt, notice, confirmation, copy"),
    Deed(makes="late checkout, early check in, airport transfer, taxi, breakfast", sends="itinerary, boarding pass"),
    Deed(makes="rental car, hire car, travel insurance, priority boarding, special meal, shuttle"),
    Deed(makes="aisle seat, window seat, fare alert, cot, crib", ends="rental car, hire car"),
    teams=Team,
)
