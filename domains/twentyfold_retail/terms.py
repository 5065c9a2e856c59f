"""The fixed words that the shared systems take as arguments."""

from enum import StrEnum


class Team(StrEnum):
    PAYMENTS = "payments"
    LOSS_PREVENTION = "loss_prevention"
    PRODUCT_SAFETY = "product_safety"
    SUPERVISORS = "supervisors"


class Reason(StrEnum):
    OUTSIDE_WINDOW = "outside_window"
    TOO_EARLY = "too_early"
    NOT_RETURNABLE = "not_returnable"
    NOT_ELIGIBLE = "not_eligible"
    NOT_COVERED = "not_covered"
    NOT_ACCOUNT_HOLDER = "not_account_holder"
    OUT_OF_STOCK = "out_of_stock"
    ALREADY_SHIPPED = "already_shipped"
    ALREADY_REFUNDED = "already_refunded"
    FEE_STANDS = "fee_stands"
