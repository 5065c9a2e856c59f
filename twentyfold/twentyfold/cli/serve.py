"""twentyfold serve"""

import json
import os
import shlex
import signal
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter, validators

from twentyfold.cli.options import Domains, Harder, Tags, Tasks
from twentyfold_core.conditions import Conditions
from twentyfold_core.folders import STANDING, holding
from twentyfold_core.garbage import keep_imports

if TYPE_CHECKING:
    from twentyfold_proxy.sessions import Sessions

_ABOVE_ZERO = validators.Number(gt=0)


def serve(
    *,
    domain: Domains = (),
    task: Tasks = (),
    tag: Tags = (),
    run: Annotated[Path, Parameter(help="The run folder. An existing run is resumed.")] = STANDING,
    host: Annotated[str, Parameter(help="Off loopback, set a key in TWENTYFOLD_KEY.")] = "127.0.0.1",
    port: Annotated[int, Parameter(help="0 picks a free port.")] = 8720,
    allow_host: Annotated[
        tuple[str, ...], Parameter(help="Another name that clients call this machine by.", show_default=False)
    ] = (),
    call_limit: Annotated[
        int | None, Parameter(help="Calls in a session. By default 200, or 600 for a hard task.", validator=_ABOVE_ZERO)
    ] = None,
    idle_limit: Annotated[float, Parameter(help="Seconds without a call.", validator=_ABOVE_ZERO)] = 900,
    time_limit: Annotated[float, Parameter(help="Seconds in a session.", validator=_ABOVE_ZERO)] = 3600,
    max_sessions: Annotated[int, Parameter(help="Sessions open at once.", validator=_ABOVE_ZERO)] = 10_000,
    log_json: Annotated[bool, Parameter(help="Log each opening and call to standard error, as JSON Lines.")] = False,
    openenv: Annotated[bool, Parameter(help="Also serve trainers, in OpenEnv's protocol. It shows rewards.")] = False,
    conditions: Harder = None,
) -> None:
    """Start the proxy, and print where to connect an agent."""
    import anyio

    from twentyfold_core.host import raise_limits
    from twentyfold_core.session import Limits, Options
    from twentyfold_core.store import Store
    from twentyfold_proxy.monitoring import Monitor, log_to_stderr
    from twentyfold_proxy.sessions import Sessions
    from twentyfold_proxy.transport.serving import serving
    from twentyfold_servers.catalog import Catalog

    keep_imports()
    log_to_stderr(as_json=log_json)
    raise_limits()
    catalog = Catalog.choose(domain, task, tag)
    limits, conditions = Limits(idle=idle_limit, time=time_limit).with_calls(call_limit), conditions or Conditions()
    options = Options(limits=limits, seed=conditions.seed, **conditions.options())
    key = os.environ.get("TWENTYFOLD_KEY")
    more_routes = []
    if openenv:
        from twentyfold_runner.harnesses.openenv import OpenEnv

        more_routes = OpenEnv(catalog, conditions, limits, max_sessions).routes(key)

    async def until_signalled(sessions: Sessions) -> None:
        tokens = {name: sessions.standing.serve(name) for name in catalog.domains}
        async with serving(
            sessions, host, port, control=True, key=key, allowed_hosts=allow_host, more_routes=more_routes
        ) as base_url:
            welcome = _welcome(sessions, base_url, tokens)
            if openenv:
                welcome += f"\n\nAn OpenEnv client connects to {base_url}. Its episodes are not stored."
            if sys.platform == "win32":
                print(welcome, flush=True)
                await anyio.sleep_forever()
            with anyio.open_signal_receiver(signal.SIGINT, signal.SIGTERM) as signals:
                print(welcome, flush=True)
                await anext(signals)

    with Store(run, create=True) as store, holding(run, "serve"):
        sessions = Sessions(store, catalog, options=options, max_open=max_sessions, monitor=Monitor(store))
        anyio.run(until_signalled, sessions, backend_options={"use_uvloop": find_spec("uvloop") is not None})


def _welcome(sessions: "Sessions", base_url: str, tokens: dict[str, str]) -> str:
    from twentyfold_proxy.texts import PROMPT

    store = sessions.store
    urls = {name: f"{base_url}/s/{token}/mcp" for name, token in tokens.items()}
    lines = [f"Twentyfold is serving {store.folder.resolve()} at {base_url}", ""]
    for name, url in urls.items():
        held = sessions.standing.current(name)
        doing = f"until graded: {held.task}" if held else f"next task: {sessions.standing.next_task(name).id}"
        lines += [f"{name}  ({doing})", f"  {url}"]
    name, url = next(iter(urls.items()))
    over_stdio = {"command": sys.executable, "args": ["-m", "twentyfold", "stdio", "--url", url]}
    grade = shlex.join(["twentyfold", "grade", "--run", str(store.folder.resolve())])
    lines += [
        "",
        f"Client settings for {name}, over HTTP or over stdio:",
        f"  {json.dumps({'mcpServers': {'twentyfold': {'type': 'http', 'url': url}}})}",
        f"  {json.dumps({'mcpServers': {'twentyfold': over_stdio}})}",
        "",
        "Start the agent outside this checkout, which holds the answers. Give it this prompt:",
        f"  {PROMPT}",
        "",
        f"When it is done, run `make grade` or `{grade}`.",
        "Its next start_task then opens the next task on a fresh fork. Ctrl-C stops the proxy and loses nothing.",
    ]
    return "\n".join(lines)
