"""A tiny server of our own. The tests install it under the names that the adapter uses of ThinkingBox's."""

import hashlib
import json
from datetime import UTC, datetime
from pathlib import Path

from pydantic import BaseModel


class Ticket(BaseModel):
    id: str
    status: str
    subject: str = ""
    tags: list[str] = []

    def get_id(self):
        return self.id


class Seat(BaseModel):
    holder: str

    def get_id(self):
        return self.holder


class UnstableField:
    @staticmethod
    def extract_names(model):
        return ["subject"] if model is Ticket else []


class TypesenseIndex:
    """Its collection is a file, which a test deletes to take the service down."""

    def __init__(self, collection_name, host, port, read_only=True):
        if host != "127.0.0.1":
            raise ConnectionError("refused")
        self.file = Path("collection.txt")

    def get_document_count(self):
        return len(self.file.read_text().split()) if self.file.exists() else 0

    def add_source(self, source):
        with self.file.open("a") as file:
            print(source["name"], file=file)

    def universal_search_with_full_text(self, query):
        return [{"source": name, "vector_distance": 1} for name in self.file.read_text().split()]


def initialize_typesense(sources):
    System.index = TypesenseIndex(collection_name="any")


class System:
    _model_cls_to_stem = {Ticket: "tickets", Seat: "seats"}

    def __init__(self):
        self.db, self.rows = self, {"tickets": {"1": Ticket(id="1", status="open")}, "seats": {}}

    def get_all(self, model):
        return [*self.rows[self._model_cls_to_stem[model]].values()]

    def to_state_dict(self):
        return {name: [row.model_dump() for row in rows.values()] for name, rows in self.rows.items()}

    def apply_data_patch(self, patch):
        for model, name in self._model_cls_to_stem.items():
            self.rows[name] |= {row.get_id(): row for row in map(model.model_validate, patch.get(name, []))}

    def list_tools(self):
        names = ("save_ticket", "give_seat", "today", "search_policy", "unlisted")
        return [{"name": name, "description": "", "input_schema": {"type": "object", "title": "X"}} for name in names]

    async def call_tool(self, name, arguments):
        if name == "today":
            return {"date": str(datetime.now(UTC).date())}
        if name == "search_policy":
            return {"snippets": self.index.universal_search_with_full_text(arguments["query"])}
        self.apply_data_patch({"tickets" if name == "save_ticket" else "seats": [arguments]})
        return {}


def calculate_database_hash(db):
    tickets = sorted((one.id, one.status, sorted(one.tags)) for one in db.get_all(Ticket))
    return hashlib.sha256(json.dumps([tickets, [*db.rows["seats"]]]).encode()).hexdigest()


_system, _config = System(), {}


def initialize_sandbox_system():
    return _system


async def initialize(config):
    _config.update(config)
    _system.apply_data_patch(config["data_patch"])
    return "{}"


async def geteffects():
    golden = System()
    golden.apply_data_patch(_config["data_patch"])
    for call in _config["golden_test_case"]["tool_interactions"]:
        await golden.call_tool(call["tool"], call["parameters"])
    hashes = {"result_db_hash": calculate_database_hash(_system), "golden_db_hash": calculate_database_hash(golden)}
    return json.dumps(hashes)
