"""Each figure and date of the senior queue, once. The library is rendered from these modules."""

from twentyfold_hard.booking.rules import finance, loyalty, stays, suppliers, tickets

__all__ = ["finance", "loyalty", "stays", "suppliers", "tickets"]
