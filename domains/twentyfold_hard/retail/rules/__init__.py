"""Each figure and date of the library, once, and the functions that compute with them.

A function that takes `missed` answers as somebody would who had not read those documents.
"""

from twentyfold_hard.retail.rules import bulletins, goods, places, prices, recalls, returns, sourcing

__all__ = ["bulletins", "goods", "places", "prices", "recalls", "returns", "sourcing"]
