"""Section 5 of the policy: tracking a parcel, and claiming on it."""

from twentyfold_retail.models import Carrier, ClaimKind, Shipment
from twentyfold_retail.playbook.desk import RetailDesk

GUIDES = {Carrier.PARCELWING: "KB-130", Carrier.REDLINE: "KB-131", Carrier.HAULMARK: "KB-132"}


def track(desk: RetailDesk, parcel: Shipment | None) -> Shipment:
    """Track a parcel and read its carrier's article."""
    assert parcel
    desk.look("track_shipment", shipment_id=parcel.id)
    desk.article(GUIDES[parcel.carrier], query=parcel.carrier)
    return parcel


def claim(desk: RetailDesk, parcel: Shipment, kind: ClaimKind) -> None:
    """Plan a claim against the parcel's carrier."""
    tell = {"id": "Our claim against the carrier is {}."}
    desk.plan_write("file_carrier_claim", "file a claim with the carrier", tell, shipment_id=parcel.id, kind=kind)
