"""The base that keeps this domain's tables apart from those of others."""

from twentyfold import Model


class Base(Model):
    """The base of this domain's own tables."""
