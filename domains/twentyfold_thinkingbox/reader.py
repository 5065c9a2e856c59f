"""Reads a checkout's tasks, as a script in the user's ThinkingBox interpreter: `reader.py CHECKOUT OUTPUT`.

There the YAML is read by the library that they read it with, and their own servers give each task's starting rows and
golden hash. Whatever stops it is said in the last line of its output.
"""

from __future__ import annotations

import ast
import asyncio
import gc
import importlib
import json
import logging
import multiprocessing
import sys
import textwrap
from functools import cache
from pathlib import Path
from typing import Any

PACKAGE = "tb_business_ops_servers_202606"
TEST_LIST = "releases/thinkingbox_bench_v1/testlist_thinkingbox_bench_v1.yaml"
_BY_HASH = ["validate_database(x)"]
_WITH_RUBRICS = [*_BY_HASH, "validate_rubrics_yesno(x, judge)"]
_KNOWN_KEYS = {"scenario", "query", "user_context", "init", "tags"}


@cache
def _functions(path: Path) -> dict[str, tuple[dict[str, Any], ast.FunctionDef]]:
    """By name: each function of a task file, with the settings that the file gives them all."""
    body = ast.parse(path.read_bytes(), str(path)).body
    shared = {key: value for node in body for key, value in _settings(node).items()}
    return {node.name: (shared, node) for node in body if isinstance(node, ast.FunctionDef)}


def _yaml(text: str | bytes) -> Any:
    yaml = importlib.import_module("yaml")
    return yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))


def _settings(node: ast.stmt) -> dict[str, Any]:
    """A string that starts with ! is YAML."""
    text = node.value.value if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) else None
    return _yaml(textwrap.dedent(text[1:])) if isinstance(text, str) and text.startswith("!") else {}


def _read_task(checkout: Path, source: str) -> dict[str, Any]:
    file, _, name = source.partition(":")
    path = next((checkout / "dataset/test_case").rglob(file), None)
    if path is None or name not in _functions(path):
        sys.exit(f"Its list of tasks names {source}, which is not under dataset/test_case.")
    shared, function = _functions(path)[name]
    settings = {**shared, **_settings(function.body[0])}
    checks = [ast.unparse(statement) for statement in function.body[1:]]
    # Anything else could change the verdict, or what the agent is given, in a way that we would miss.
    if checks not in (_BY_HASH, _WITH_RUBRICS) or settings.keys() - _KNOWN_KEYS:
        sys.exit(f"{source} has checks or settings that version 1 of the benchmark does not use.")
    config = settings["init"][settings["scenario"]]
    return {
        "source": source,
        "server": settings["scenario"],
        "opening": settings["query"],
        "user": settings.get("user_context"),
        "rubrics": config.get("rubrics_yesno") or [] if checks == _WITH_RUBRICS else [],
        "gold": config["golden_test_case"]["tool_interactions"],
        "config": config,
    }


def _read_scenario(checkout: Path, server: str) -> dict[str, Any]:
    scenario = _yaml((checkout / f"dataset/scenario/{server}.yaml").read_bytes())
    world = scenario["world_state"][server]
    if any(value for key, value in world.items() if key != "sources"):
        sys.exit(f"The scenario {server} sets up more than articles, which version 1 of the benchmark does not.")
    tools = [tool["name"] for tool in scenario["tools"]]
    return {"policy": scenario["bot_instructions"], "tools": tools, "articles": world["sources"]}


def _with_golden_hash(task: dict[str, Any]) -> dict[str, Any]:
    """The task with what its server's reserved tools say of it. A server can be set up only once in a process."""
    server, config = sys.modules[f"{PACKAGE}.mcp_{task['server']}"], task.pop("config")
    answers = [json.loads(asyncio.run(server.initialize(config))), json.loads(asyncio.run(server.geteffects()))]
    for answer in answers:
        if answer.get("status") == "error":
            raise RuntimeError(f"{task['source']}: {' '.join(answer['message'].split())}")
    effects = answers[-1]
    hashes = {"start_hash": effects["result_db_hash"], "golden_hash": effects["golden_db_hash"]}
    return {**task, **hashes, "patch": config.get("data_patch") or {}}


def main(checkout: Path, output: Path) -> None:
    """Write the scenarios and the tasks to `output`, as JSON."""
    if sys.version_info < (3, 10):  # noqa: UP036
        sys.exit(f"ThinkingBox needs Python 3.10 or later, and this is {sys.version.split()[0]}.")
    # Also keeps the files beside this one from hiding a module of theirs.
    sys.path[:] = [str(checkout / "servers" / PACKAGE), *(p for p in sys.path if p != str(Path(__file__).parent))]
    logging.disable(logging.CRITICAL)
    try:
        importlib.import_module(PACKAGE)
        tasks = [_read_task(checkout, source) for source in _yaml((checkout / TEST_LIST).read_bytes())]
        scenarios = {server: _read_scenario(checkout, server) for server in sorted({task["server"] for task in tasks})}
        for server in scenarios:
            importlib.import_module(f"{PACKAGE}.mcp_{server}")
    except ImportError as error:
        sys.exit(f"{error}. Give the Python of an environment that has ThinkingBox's servers, with fastmcp 3.")
    # Otherwise each child's collector would touch, and so copy, all that was imported.
    gc.freeze()
    with multiprocessing.get_context("fork").Pool(2, maxtasksperchild=1) as pool:
        tasks = pool.map(_with_golden_hash, tasks, chunksize=1)
    output.write_text(json.dumps({"scenarios": scenarios, "tasks": tasks}))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
