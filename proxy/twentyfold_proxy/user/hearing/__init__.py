"""Hearing: what an agent's message asks of the user."""

from twentyfold_proxy.user.hearing.message import ALTERNATIVES, IDENTITY, Heard, hear

__all__ = ["ALTERNATIVES", "IDENTITY", "Heard", "hear"]
