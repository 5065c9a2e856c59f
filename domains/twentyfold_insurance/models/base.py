"""The domain's declarative base."""

from twentyfold import Model


class Base(Model):
    """The base of this domain's own tables."""
