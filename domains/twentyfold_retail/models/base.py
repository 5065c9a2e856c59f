"""The base of every retail table."""

from twentyfold import Model


class Base(Model):
    """The base of this domain's own tables."""
