"""Keeps numpy's matrix products on one thread."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from threading import RLock

from threadpoolctl import ThreadpoolController

_lock = RLock()
_libraries = cache(ThreadpoolController)
"""It knows only the libraries that are loaded when it is made, so it is made at the first use."""


@contextmanager
def one_thread() -> Iterator[None]:
    """On matrices as small as ours, more threads only spin, and take the cores from other sessions."""
    with _lock, _libraries().limit(limits=1, user_api="blas"):
        yield
