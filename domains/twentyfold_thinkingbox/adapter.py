"""One of ThinkingBox's servers as a Python back end.

`twentyfold import thinkingbox` copies this file into each domain's folder. It runs in the user's ThinkingBox
interpreter, so it imports nothing of Twentyfold's.
"""

from __future__ import annotations

import datetime as dates
import hashlib
import importlib
import inspect
import json
import logging
import math
import sqlite3
import sys
from abc import ABC, abstractmethod
from collections import Counter
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

PACKAGE = "tb_business_ops_servers_202606"
ARTICLES = "articles.json"
RECORD, POSITION = "record_key", "record_position"
"""Columns added to a table with no `id`: what its server knows a row by, and its place, which the hash counts."""


def fingerprint(checkout: str) -> str:
    """A hash of the servers' code and seed rows."""
    package, found = Path(checkout, "servers", PACKAGE, PACKAGE), hashlib.sha256()
    for path in sorted(path for path in package.rglob("*") if path.suffix in (".py", ".json")):
        found.update(path.relative_to(package).as_posix().encode() + path.read_bytes())
    return found.hexdigest()[:12]


class Refused(Exception):
    """A tool's failure, in the words that their server would send."""


class Search(ABC):
    """What their tools ask of an index of articles."""

    failure: Exception | None = None
    """Their tools would pass it on as a refusal, and the agent would fail for want of the policy."""

    def set_allowed_search_sources(self, sources: list[str]) -> None:  # noqa: B027
        """Their tools always allow every article."""

    def universal_search_with_full_text(self, query: str, keywords: object = None) -> list[dict[str, Any]]:
        """Whole articles, best first."""
        try:
            return self._find(query)
        except Exception as error:
            self.failure = error
            raise

    @abstractmethod
    def _find(self, query: str) -> list[dict[str, Any]]: ...


class TypesenseSearch(Search):
    """Their own client, on one collection that every session shares and none writes to."""

    def __init__(self, their_index: Any, address: str, articles: list[dict[str, Any]]) -> None:
        host, _, port = address.rpartition(":")
        name = f"twentyfold-{hashlib.sha256(json.dumps(articles).encode()).hexdigest()[:12]}"
        self._connect = partial(their_index, collection_name=name, host=host, port=int(port))
        try:
            index = self._connect(read_only=False)
            if index.get_document_count() < sum(len(article["snippets"]) for article in articles):
                for article in articles:
                    index.add_source(article)
        except Exception as error:
            raise RuntimeError(f"Typesense at {address} cannot be used: {error}") from None

    def _find(self, query: str) -> list[dict[str, Any]]:
        # A new client, since sessions are forked and must not share a connection.
        return list(self._connect().universal_search_with_full_text(query))


class KeywordSearch(Search):
    """BM25 over the same articles. Like a search by meaning, it always finds some."""

    def __init__(self, articles: list[dict[str, Any]]) -> None:
        self._texts = [(article["name"], text) for article in articles for text in article["snippets"]]

    def _find(self, query: str) -> list[dict[str, Any]]:
        # A word of an article's name counts as several of its text.
        *articles, asked = _stems([*(f"{name} " * 5 + text for name, text in self._texts), query])
        usual_length = sum(article.total() for article in articles) / len(articles)
        # SQLite's own BM25 gives no weight to a word that half of the articles have, and among ten most words are so.
        rarity = {word: math.log((len(articles) + 1) / (sum(word in one for one in articles) + 0.5)) for word in asked}
        found: list[dict[str, Any]] = []
        for (name, text), counts in zip(self._texts, articles, strict=True):
            damping = 2 * (0.25 + 0.75 * counts.total() / usual_length)
            score = sum(rarity[word] * counts[word] / (counts[word] + damping) for word in asked)
            found.append({"source": name, "score": round(score, 4), "text": text})
        return sorted(found, key=lambda hit: -hit["score"])


def _stems(texts: list[str]) -> list[Counter[str]]:
    """For each text, how often it has each word, in any of its forms."""
    counts: list[Counter[str]] = [Counter() for _ in texts]
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE VIRTUAL TABLE texts USING fts5(text, tokenize = 'porter unicode61')")
        db.execute("CREATE VIRTUAL TABLE words USING fts5vocab(texts, instance)")
        db.executemany("INSERT INTO texts (rowid, text) VALUES (?, ?)", enumerate(texts))
        for place, stem, count in db.execute("SELECT doc, term, count(*) FROM words GROUP BY term, doc"):
            counts[place][stem] = count
    return counts


class ThinkingBox:
    """The back end. `offered` names the tools that the scenario shows, which leaves the reserved ones out."""

    refusals = Refused

    def __init__(
        self, checkout: str, server: str, offered: list[str], commit: str, code: str, hold_clock: bool, typesense: str
    ) -> None:
        if fingerprint(checkout) != code:
            raise RuntimeError(
                f"The servers in {checkout} have changed or gone since they were imported. Import again."
            )
        sys.path.insert(0, str(Path(checkout, "servers", PACKAGE)))
        # They log each failure with its traceback, which takes longer than the call.
        logging.disable(logging.CRITICAL)
        self._system = importlib.import_module(f"{PACKAGE}.mcp_{server}").initialize_sandbox_system()
        self._framework = importlib.import_module(f"{PACKAGE}.utils.sandbox_tools_system")
        self._hash_of = importlib.import_module(f"{PACKAGE}.utils.db_utils").calculate_database_hash
        # Nothing public lists the tables' models. `code` holds us to the version that the import was checked on.
        self._models = {name: model for model, name in self._system.db._model_cls_to_stem.items()}
        self._offered = offered
        self._about = {
            "thinkingbox-data": f"commit {commit}, servers {code}",
            "search": "Typesense" if typesense else "Twentyfold's keyword search, not Typesense",
            "clock": "held at the story's date" if hold_clock else "the wall clock",
        }
        self._now = dates.datetime.min
        self._state: dict[str, Any] = {}
        self._hashed = self._hash = ""
        articles = json.loads(Path(ARTICLES).read_bytes())
        their_index = self._framework.TypesenseIndex
        self._search = TypesenseSearch(their_index, typesense, articles) if typesense else KeywordSearch(articles)
        # Their tools search whatever `initialize_typesense` last made with this class.
        vars(self._framework)["TypesenseIndex"] = lambda **_: self._search
        self._framework.initialize_typesense([])
        if hold_clock:
            self._hold_clock()

    def _hold_clock(self) -> None:
        """Give the tools that read the wall clock the session's instead."""
        back_end = self

        class Held(dates.datetime):
            """A datetime whose `now` is the session's clock, which is in UTC."""

            @classmethod
            def now(cls, tz: dates.tzinfo | None = None) -> Any:
                in_utc = back_end._now.replace(tzinfo=dates.timezone(dates.timedelta()))
                return in_utc.astimezone(tz) if tz else back_end._now

        for name, module in list(sys.modules.items()):
            uses_datetime = name.startswith(PACKAGE) and vars(module).get("datetime") is dates.datetime
            if uses_datetime and "datetime.now(" in inspect.getsource(module):
                vars(module)["datetime"] = Held

    def about(self) -> dict[str, str]:
        """What a reader of a score must know."""
        return self._about

    def tools(self) -> list[dict[str, Any]]:
        """The scenario's tools, less the titles that their proxy drops."""
        tools = [tool for tool in self._system.list_tools() if tool["name"] in self._offered]
        for schema in (tool["input_schema"] for tool in tools):
            for part in (schema, *schema.get("properties", {}).values()):
                part.pop("title", None)
        return tools

    def tables(self) -> dict[str, Any]:
        """Compared as their hash compares them, so that the rows can explain it. Ids are never renamed."""
        tables = {}
        for name, model in self._models.items():
            ungraded = self._framework.UnstableField.extract_names(model)
            schemas = model.model_json_schema(by_alias=False)["properties"]
            columns = {field: _column(schemas[field], field in ungraded) for field in model.model_fields}
            added = {} if "id" in columns else {RECORD: "any", POSITION: "integer"}
            tables[name] = {"key": RECORD if added else "id", "columns": {**columns, **added}}
        return tables

    def state(self) -> dict[str, Any]:
        """Every table, with the fields that their hash leaves out."""
        self._state = dict(self._system.db.to_state_dict())
        for name, model in self._models.items():
            if "id" not in model.model_fields:
                for position, item in enumerate(self._system.db.get_all(model)):
                    self._state[name][position].update({RECORD: item.get_id(), POSITION: position})
        return self._state

    def start(self, task: dict[str, Any]) -> None:
        """Apply the task's rows as their patch. The import gives a patch of theirs, to learn those rows."""
        patch = {
            name: [{field: row[field] for field in self._models[name].model_fields} for row in rows]
            for name, rows in task["rows"].items()
        }
        self._system.apply_data_patch(task["data"].get("data_patch", patch))

    async def call(self, tool: str, arguments: dict[str, Any], now: dates.datetime) -> Any:
        """Run a tool. Like their server, it tells the agent of any exception."""
        self._now = now
        try:
            return await self._system.call_tool(tool, arguments)
        except Exception as error:
            if self._search.failure:
                raise RuntimeError(f"The search failed: {self._search.failure}") from error
            raise Refused(json.dumps({"error": str(error), "tool": tool})) from None

    def score(self) -> dict[str, str]:
        """Their hash, which is worked out again only after a change."""
        state = json.dumps(self._state)
        if state != self._hashed:
            self._hashed, self._hash = state, self._hash_of(self._system.db)
        return {"hash": self._hash}


def _column(schema: dict[str, Any], is_ungraded: bool) -> dict[str, str]:
    """Their hash sorts a list of plain values, and no other."""
    forms = schema.get("anyOf", [schema])
    items = [form.get("items", {}).get("type") for form in forms if form.get("type") == "array"]
    is_sorted = any(kind in ("string", "integer", "number", "boolean") for kind in items)
    kind = "json" if any(form.get("type") in ("array", "object") for form in forms) else "any"
    return {"type": kind, "compare": "ignore" if is_ungraded else "unordered" if is_sorted else "exact"}
