"""What an agent may say that it did, and the tools that do it."""

from twentyfold import Deed
from twentyfold_retail.domain import domain
from twentyfold_retail.terms import Team
from twentyfold_systems import add_claims

_MONEY_BACK = "refund, reimburse, repay, credit, reverse"
_CANCELLING = "cancel_items, intercept_shipment, cancel_plan, cancel_visit, cancel_membership, set_auto_renewal"

add_claims(
    domain,
    # No benefit, since the warehouse refunds some returns by itself.
    Deed(tools="issue_refund", verbs=_MONEY_BACK, makes="refund, reimbursement"),
    Deed(tools="issue_store_credit, redeem_points", makes="store credit, credit", benefit=True),
    Deed(tools="issue_store_credit, redeem_points", verbs=_MONEY_BACK, makes="refund"),
    Deed(tools="issue_refund, issue_store_credit", makes="compensation"),
    Deed(tools="issue_refund", makes="credit, gift card"),
    Deed(tools="charge_card", verbs="charge, bill", makes="charge, payment"),
    Deed(tools="adjust_points", verbs="credit, reverse", makes="points, bonus", changes="points", ends="points"),
    Deed(tools="redeem_points", verbs="redeem", ends="points"),
    Deed(tools="record_adjustment", makes="price match, price adjustment, allowance", changes="price, item"),
    Deed(
        tools="create_return, create_exchange, intercept_shipment, open_warranty_claim",
        makes="return, return label, prepaid label, pickup, collection, courier",
    ),
    Deed(tools="create_exchange, swap_item, send_replacement", verbs="exchange, swap", makes="exchange"),
    Deed(tools="redeem_points", verbs="exchange, swap"),
    Deed(tools="send_replacement, create_exchange", verbs="replace, reship", makes="replacement"),
    Deed(tools="open_warranty_claim", makes="warranty claim, claim, repair"),
    Deed(tools="file_carrier_claim", makes="carrier claim, claim, trace, investigation"),
    Deed(tools="book_repair_visit, reschedule_visit", verbs="book", makes="visit, appointment, crew, technician"),
    Deed(tools="reschedule_visit", verbs="reschedule", changes="visit, appointment, installation"),
    Deed(tools="change_order_address, add_address", verbs="redirect, reroute", changes="address"),
    Deed(tools="intercept_shipment", verbs="intercept", makes="intercept", ends="parcel, shipment, package"),
    Deed(tools=_CANCELLING, verbs="cancel"),
    Deed(tools="cancel_items, intercept_shipment", ends="order, item"),
    Deed(tools="cancel_plan", ends="protection plan"),
    Deed(tools="cancel_visit, cancel_items, reschedule_visit", ends="visit, appointment, installation"),
    Deed(tools="cancel_membership, set_auto_renewal", ends="membership, renewal, subscription"),
    Deed(tools="hand_off", makes="investigation"),
    Deed(tools="book_repair_visit", makes="repair"),
    Deed(tools="cancel_items", ends="shipment"),
    Deed(tools="swap_item", changes="price, item"),
    Deed(tools="create_return, open_warranty_claim, reschedule_visit", verbs="book, swap"),
    Deed(tools="file_carrier_claim, intercept_shipment, hand_off", verbs="notify"),
    Deed(verbs="expedite", makes="restock alert, stock alert, price alert, gift wrap, loaner", ends="hold, saved card"),
    teams=Team,
)
