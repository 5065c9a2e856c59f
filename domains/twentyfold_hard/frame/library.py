"""A large knowledge base, whose figures come from the module that the scenarios compute with."""

from pathlib import Path
from types import ModuleType
from typing import Any

from twentyfold import Context, Domain
from twentyfold_hard.frame.pages import PageNumber, page_of
from twentyfold_hard.frame.templates import sections
from twentyfold_systems import ArticleIndex

_HITS_ON_A_PAGE = 8


def add_library(domain: Domain, folder: Path, rules: ModuleType) -> None:
    """Add the documents in `folder` to a domain's articles, and let its search give every match, in pages."""
    for path in sorted(folder.glob("*.md")):
        for key, document in sections(path, vars(rules)):
            if key in domain.articles:
                raise ValueError(f"{path} has a second document {key}.")
            domain.articles[key] = document
    index = ArticleIndex(domain.articles)

    @domain.tool(read_only=True)
    def search_articles(ctx: Context, query: str, page: PageNumber = 1) -> dict[str, Any]:
        """Search the knowledge base for any of the words. Best matches first, with excerpts; read one with get_article."""  # noqa: E501
        return page_of(index.search(query, len(ctx.articles)), page, _HITS_ON_A_PAGE)
