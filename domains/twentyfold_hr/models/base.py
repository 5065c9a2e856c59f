"""The declarative base that holds this domain's tables."""

from twentyfold import Model


class Base(Model):
    """The base of this domain's own tables."""
