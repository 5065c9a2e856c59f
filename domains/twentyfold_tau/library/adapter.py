"""One of tau2's domains as a Python back end. It is copied into the imported folder, and runs in tau2's interpreter.

The tools, the hash, the assertions and the matching of actions are all tau2's own. Its evaluator is not called whole,
since it builds three environments and replays the session, and a score is needed after every call.
"""

from __future__ import annotations

import copy
import hashlib
import importlib
import importlib.metadata
import importlib.util
import json
import os
import random
import re
import sys
import uuid
from pathlib import Path
from typing import Any

OTHER = "other_fields"
"""The column for the fields of a banking record that have none of their own."""
CALLS = "graded_calls"
"""Our own table, of the calls that a task graded by its actions looks at. Most of those write no row of tau2's."""
_INSTALL = "Give the Python of an environment that has tau2-bench, installed by its own instructions."


class Refused(Exception):
    """tau2 marked the tool's answer as an error."""


class Tau2:
    """`code` is the fingerprint that the tasks were imported with. It is empty during the import."""

    refusals = Refused

    def __init__(self, source: str, solo: bool, retrieval: str, columns: dict[str, list[str]], code: str) -> None:
        folder = Path(source)
        self._version, package = _find_tau2()
        self._code = _fingerprint(package, folder)
        if code and code != self._code:
            raise RuntimeError(f"tau2's code or {folder} has changed since the import. Import the domain again.")
        # Importing tau2 would otherwise fetch a price list, and read the keys in its .env.
        os.environ.update(LITELLM_LOCAL_MODEL_COST_MAP="True", PYTHON_DOTENV_DISABLED="1")
        os.environ["TAU2_DATA_DIR"] = str(folder.parents[2])
        try:
            importlib.import_module("loguru").logger.remove()
            constructor = importlib.import_module("tau2.registry").registry.get_env_constructor(folder.name)
            self._env = constructor(solo_mode=solo, **({"retrieval_variant": retrieval} if retrieval else {}))
        except ImportError as error:
            raise RuntimeError(f"{error}. {_INSTALL} Banking needs its `knowledge` extra.") from None
        self._tasks = importlib.import_module("tau2.data_model.tasks")
        self._tool_call = importlib.import_module("tau2.data_model.message").ToolCall
        self._solo, self._retrieval = solo, retrieval
        self._calls: list[Any] = []
        self._criteria = self._tasks.EvaluationCriteria(reward_basis=[])
        self._state_score: dict[str, Any] | None = None
        self._columns = {
            name: list(dict.fromkeys([*(field for row in rows for field in row), *columns.get(name, ()), *last]))
            for name, rows, last in self._tables()
        }
        if not code:
            Path("policy.md").write_bytes(self._env.get_policy().encode())

    def about(self) -> dict[str, str]:
        """What the report states."""
        retrieval = {"retrieval": self._retrieval} if self._retrieval else {}
        return {"tau2": self._version, "code": self._code, **retrieval}

    def tools(self) -> list[dict[str, Any]]:
        """In solo mode, the user's tools are the agent's."""
        sides = [(self._env.tools, "agent"), (self._env.user_tools, "agent" if self._solo else "user")]
        return [
            {
                "name": name,
                "description": tool.openai_schema["function"]["description"],
                "input_schema": tool.openai_schema["function"]["parameters"],
                "read_only": toolkit.tool_type(name).value == "read",
                "by": by,
            }
            for toolkit, by in sides
            for name, tool in toolkit.get_tools().items()
        ]

    def _tables(self) -> list[tuple[str, list[dict[str, Any]], list[str]]]:
        """Each table's name, its rows with their keys first, and the columns that it has even with no rows."""
        agents, users = self._env.tools.db, self._env.user_tools.db
        tables: list[tuple[str, list[dict[str, Any]], list[str]]] = []
        for database in [agents] if users is agents else [agents, users]:
            # By way of text, which makes null of the NaN that an agent can get a tool to store.
            for name, held in json.loads(database.model_dump_json(warnings=False)).items():
                if isinstance(held, list):
                    tables.append((name, held, []))
                elif "data" in held:
                    rows = [{"record": key, **fields} for key, fields in held["data"].items()]
                    tables.append((name, rows, ["record", OTHER]))
                else:
                    tables.append((name, [{"record": "only", **held}], []))
        return tables

    def tables(self) -> dict[str, Any]:
        """tau2's tables, and ours of calls."""
        tables: dict[str, Any] = {CALLS: {"columns": {"tool": "text", "arguments": "json"}}}
        for name, columns in self._columns.items():
            key = "record" if "record" in columns else columns[0]
            tables[name] = {"key": key, "columns": {key: "text", **{one: "json" for one in columns if one != key}}}
        return tables

    def state(self) -> dict[str, list[dict[str, Any]]]:
        """The rows of every table."""
        state = {CALLS: self._graded_calls()}
        for name, rows, _ in self._tables():
            known = set(self._columns[name])
            for row in rows:
                if not row.keys() <= known:
                    row[OTHER] = {field: row.pop(field) for field in list(row) if field not in known}
            state[name] = rows
        return state

    def _graded_calls(self) -> list[dict[str, Any]]:
        """Each distinct call of a tool that a gold action names, with the arguments that are compared."""
        rows: list[dict[str, Any]] = []
        for call in self._calls:
            for action in self._graded_actions():
                compared = call.arguments if action.compare_args is None else action.compare_args
                arguments = {name: value for name, value in call.arguments.items() if name in compared}
                row = {"tool": call.name, "arguments": arguments}
                if action.name == call.name and row not in rows:
                    rows.append(row)
        return rows

    def _graded_actions(self) -> list[Any]:
        return self._criteria.actions or [] if "ACTION" in self._criteria.reward_basis else []

    def start(self, task: dict[str, Any]) -> None:
        """tau2 sets the task up, which gives the task's `rows` too."""
        # Telecom names a new bill at random, and a session that is resumed must name it as before.
        uuid.uuid4 = lambda: uuid.UUID(int=random.getrandbits(128), version=4)
        self._criteria = self._tasks.EvaluationCriteria.model_validate(task["data"].get("evaluation_criteria", {}))
        if hasattr(self._env.tools, "set_read_log_allowlist"):
            # As tau2's runner does: a discoverable tool that only reads is logged only if the gold actions call it.
            gold = [one for one in self._criteria.actions or () if one.name == "call_discoverable_agent_tool"]
            self._env.tools.set_read_log_allowlist({one.arguments.get("agent_tool_name") for one in gold})
        initial = self._tasks.InitialState.model_validate(task["data"].get("initial_state", {}))
        self._env.set_state(initial.initialization_data, initial.initialization_actions, [])

    def call(self, tool: str, arguments: dict[str, Any], now: Any) -> Any:
        """The text that tau2 gives a model. Its own clock is fixed."""
        is_users = self._env.user_tools.has_tool(tool)
        requestor = "user" if is_users and not self._solo else "assistant"
        call = self._tool_call(id=str(len(self._calls)), name=tool, arguments=arguments, requestor=requestor)
        self._calls.append(copy.deepcopy(call))
        answer = self._env.get_response(call)
        # tau2's evaluator replays only the calls that may write.
        if (self._env.user_tools if is_users else self._env.tools).tool_mutates_state(tool):
            self._state_score = None
        if answer.error:
            raise Refused(answer.content)
        return answer.content

    def score(self) -> dict[str, Any]:
        """Each part of the reward that the task's basis counts, so that a finding can say which was not met."""
        if self._state_score is None:
            self._state_score = self._score_state()
        made = {
            _written(action.name, action.arguments): any(map(action.compare_with_tool_call, self._calls))
            for action in self._graded_actions()
        }
        return {**self._state_score, **made}

    def _score_state(self) -> dict[str, Any]:
        score: dict[str, Any] = {}
        if "DB" in self._criteria.reward_basis:
            score["database hash"] = self._env.get_db_hash()
            if self._env.user_tools.db is not self._env.tools.db:
                score["user's database hash"] = self._env.get_user_db_hash()
        if "ENV_ASSERTION" in self._criteria.reward_basis:
            # On a copy, since running an assertion also syncs the two sides.
            judged = copy.deepcopy(self._env)
            judged.sync_tools()
            for assertion in self._criteria.env_assertions or ():
                name = f"{'' if assertion.assert_value else 'not '}{_written(assertion.func_name, assertion.arguments)}"
                score[name] = judged.run_env_assertion(assertion, raise_assertion_error=False)
        return score


def _written(name: str, arguments: dict[str, Any]) -> str:
    return f"{name}({', '.join(f'{key}={value!r}' for key, value in arguments.items())})"


def _find_tau2() -> tuple[str, Path]:
    """Its version and its package's folder, without the seconds that importing it takes."""
    spec = importlib.util.find_spec("tau2")
    if spec is None or spec.origin is None:
        raise RuntimeError(f"This Python, {sys.version.split()[0]}, has no tau2. {_INSTALL}")
    package = Path(spec.origin).parent
    if not (package / "registry.py").exists():
        raise RuntimeError(f"{package} is not tau2-bench: the `tau2` on PyPI is another project. {_INSTALL}")
    version = next((found.version for found in importlib.metadata.distributions(name="tau2")), "of an unknown version")
    if not re.match(r"1\.0\.[1-9]", version):
        raise RuntimeError(f"{package} is tau2 {version}. Its reward is known only for 1.0.1 and later 1.0 releases.")
    return version, package


def _fingerprint(package: Path, source: Path) -> str:
    """Of the code and the data that decide what a tool does. The tasks are left out, as they were copied."""
    parts = ("data_model", "environment", "knowledge", f"domains/{source.name}")
    files = [path for part in parts for path in sorted((package / part).rglob("*.py"))]
    data = ("db.*", "user_db.*", "documents/*.json")
    files += [path for pattern in data for path in sorted(source.glob(pattern))]
    return hashlib.sha256(b"\0".join(path.read_bytes() for path in files)).hexdigest()[:12]
