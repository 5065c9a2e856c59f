"""Search over a domain's articles. The index is read-only and outside the fork, so it can leave no effects."""

import re
import sqlite3
import threading
from collections.abc import Mapping
from functools import cached_property

from twentyfold import Context, Domain, Refusal

_MAX_HITS = 5
_MAX_WORDS = 32


class ArticleIndex:
    """A full-text index of a domain's articles, in memory."""

    def __init__(self, articles: Mapping[str, str]) -> None:
        self._articles = articles
        self._lock = threading.Lock()

    @cached_property
    def _db(self) -> sqlite3.Connection:
        db = sqlite3.connect(":memory:", check_same_thread=False)
        db.execute("CREATE VIRTUAL TABLE articles USING fts5(id, title, body, tokenize = 'porter unicode61')")
        parts = [(key, *text.lstrip("# ").partition("\n")[::2]) for key, text in self._articles.items()]
        db.executemany("INSERT INTO articles VALUES (?, ?, ?)", parts)
        return db

    def search(self, query: str, most: int = _MAX_HITS) -> list[dict[str, str]]:
        """The best matches for any of the query's words, with an excerpt of each."""
        # Quoted, the agent's words cannot be read as FTS5 operators.
        words = " OR ".join(f'"{word}"' for word in re.findall(r"[^\W_]+", query)[:_MAX_WORDS])
        if not words:
            return []
        sql = (
            "SELECT id, title, snippet(articles, 2, '', '', '...', 24) FROM articles WHERE articles MATCH ? "
            "ORDER BY bm25(articles, 4, 4, 1), id LIMIT ?"
        )
        with self._lock:
            hits = self._db.execute(sql, (words, most)).fetchall()
        return [{"id": key, "title": title, "excerpt": " ".join(excerpt.split())} for key, title, excerpt in hits]

    def __del__(self) -> None:
        if "_db" in vars(self):
            self._db.close()


def add_articles(domain: Domain) -> None:
    """Give a domain tools to search and read its articles/ folder."""
    # One index for this domain, and one for each domain that extends it with other articles.
    indexes: dict[tuple[tuple[str, str], ...], ArticleIndex] = {}

    @domain.tool(read_only=True)
    def search_articles(ctx: Context, query: str) -> list[dict[str, str]]:
        """Search the knowledge base by keywords. Returns the five best titles with excerpts; read one with get_article."""  # noqa: E501
        return indexes.setdefault(tuple(ctx.articles.items()), ArticleIndex(ctx.articles)).search(query)

    @domain.tool(read_only=True)
    def get_article(ctx: Context, article_id: str) -> dict[str, str]:
        """The whole text of a knowledge base article."""
        if article_id not in ctx.articles:
            raise Refusal(f"No article {article_id!r} was found. Use search_articles to find one.")
        return {"id": article_id, "text": ctx.articles[article_id]}
