"""The domain object, what its customers can be asked about, and the systems that it shares."""

from datetime import datetime
from pathlib import Path

from twentyfold import Domain
from twentyfold_retail.models import Base, Customer
from twentyfold_retail.terms import Reason, Team
from twentyfold_systems import add_articles, add_helpdesk, add_identity, data_folder

TOPICS = {
    "identity": ["your name", "full name", "email", "phone", "zip", "postcode", "verify", "your account"],
    "order": ["order number", "order id", "which order", "what order", "order reference", "when did you"],
    "item": ["which item", "which items", "which one", "which product", "colour", "color", "size", "variant", "model"],
    "reason": ["why", "reason", "what happened", "wrong", "fault", "faulty", "problem", "damage", "damaged", "hurt"],
    "condition": ["opened", "unopened", "open the", "sealed", "used", "installed", "condition", "cosmetic"],
    "return_method": ["mail", "a store", "in store", "drop off", "drop it", "pickup", "send it back", "return method"],
    "preference": ["replacement", "replace", "replaced", "prefer", "instead", "alternative", "rather", "option"],
    "payment": ["which card", "what card", "saved card", "another card", "charge", "payment method", "pay with"],
    "address": ["address", "street", "ship to", "deliver to", "where should"],
    "schedule": ["available", "availability", "what day", "which day", "morning", "afternoon", "slot", "suits"],
    "price": ["competitor", "lower price", "what price", "where did you see", "retailer", "offer"],
    "loyalty": ["points", "redeem", "blocks", "membership", "renew", "renewal", "end of the term"],
}

# Other seeds move the clock by up to four weeks. From this Tuesday it never lands near the end of a month, where
# "the same day of the month" would be open to doubt.
domain = Domain(
    "retail",
    models=Base,
    folder=Path(__file__).parent,
    data=data_folder("retail"),
    now=datetime(2026, 10, 6, 10, 30),
    topics=TOPICS,
)
add_helpdesk(domain, people=Customer, teams=Team, reasons=Reason)
add_identity(domain)
add_articles(domain)
