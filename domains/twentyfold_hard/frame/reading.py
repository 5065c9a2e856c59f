"""How a reference reads pages, threads and the library."""

from collections.abc import Iterator, Mapping
from typing import Any

from twentyfold import Story

_MOST_SEARCH_PAGES = 2
_ENDING = 80
"""How many of an article's last characters show that the whole of it was read."""


class Reader:
    """Makes a reference's lookups. It makes none in a careless run, so that `check` replays only that run's writes."""

    def __init__(self, s: Story, articles: Mapping[str, str]) -> None:
        self._s, self._articles = s, articles
        self.missed: set[str] = set()
        """The buried facts and documents that this run overlooks. It is empty for the reference."""
        self._articles_read: set[str] = set()

    def look(self, tool: str, /, **arguments: Any) -> None:
        """Call a tool that only reads, and go on to the last page if it has pages."""
        list(self._items(tool, arguments))

    def threads(self, record_id: str) -> None:
        """Read every thread that is filed under a record."""
        for thread in list(self._items("list_threads", {"record_id": record_id})):
            self.look("read_thread", thread_id=thread["id"])

    def articles(self, *article_ids: str) -> None:
        """Read and cite articles whose ids the policy, or a document already read, gives."""
        for article_id in article_ids:
            if article_id not in self._articles_read:
                self._articles_read.add(article_id)
                self.look("get_article", article_id=article_id)
                self._s.cite(article_id)

    def search(self, query: str, *article_ids: str) -> None:
        """Make a search that the policy asks for, and read these articles. Its first two pages must have them."""
        missing = set(article_ids)
        for hit in self._items("search_articles", {"query": query}, _MOST_SEARCH_PAGES):
            missing.discard(hit["id"])
            if not missing:
                break
        if missing and not self._s.is_careless:
            raise ValueError(f"A search for {query!r} does not lead to {', '.join(sorted(missing))}.")
        self.articles(*article_ids)

    def buried_in(self, query: str, *article_ids: str) -> None:
        """Search for these articles and read them, and declare that a solution which overlooks any one fails."""
        self.search(query, *article_ids)
        for article_id in article_ids:
            self.buried(article_id, self._articles[article_id][-_ENDING:])

    def buried(self, fact: str, words: str) -> None:
        """Declare a fact that these words of a record give, and that a solution must not overlook."""
        if self._s.overlooks(fact, words):
            self.missed.add(fact)

    def _items(self, tool: str, arguments: dict[str, Any], most_pages: int | None = None) -> Iterator[Any]:
        first = None if self._s.is_careless else self._s.call(tool, **arguments)
        if isinstance(first, dict) and "pages" in first:
            yield from first["items"]
            for page in range(2, first["pages"] + 1)[: most_pages and most_pages - 1]:
                yield from self._s.call(tool, **arguments, page=self._s.computed(page, "the next page"))["items"]
