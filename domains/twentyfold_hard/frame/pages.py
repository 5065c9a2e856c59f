"""Long lists, a page at a time."""

from collections.abc import Sequence
from math import ceil
from typing import Annotated, Any

from pydantic import Field

from twentyfold import Refusal

PageNumber = Annotated[int, Field(ge=1, description="The result says how many pages there are.")]


def page_of(items: Sequence[Any], page: int, size: int = 15) -> dict[str, Any]:
    """One page of a list, as a tool's result."""
    pages = max(ceil(len(items) / size), 1)
    if page > pages:
        raise Refusal(f"The last page is {pages}.")
    return {"page": page, "pages": pages, "items": list(items[(page - 1) * size : page * size])}
