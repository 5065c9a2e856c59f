"""twentyfold stdio"""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from twentyfold.cli.options import Domains, Harder, Tags, Tasks
from twentyfold_core.conditions import Conditions
from twentyfold_core.errors import InputError
from twentyfold_core.folders import STANDING
from twentyfold_core.garbage import keep_imports


def stdio(
    *,
    domain: Domains = (),
    task: Tasks = (),
    tag: Tags = (),
    run: Annotated[Path | None, Parameter(help=f"The run folder; {STANDING} by default.")] = None,
    url: Annotated[str | None, Parameter(help="Pass through to this session URL instead.")] = None,
    conditions: Harder = None,
) -> None:
    """Serve a standing address (retail's by default), or a given URL, over stdio."""
    import anyio

    from twentyfold_proxy.transport.stdio import bridge, serve_stdio

    conditions = conditions or Conditions()
    if url is not None:
        if conditions != Conditions():
            raise InputError("A session's faults, persona and seed are set by the proxy behind --url. Give them there.")
        if domain or task or tag or run:
            raise InputError("--url names the session already, so it takes no --domain, --task, --tag or --run.")
        anyio.run(serve_stdio, bridge(url))
        return

    from twentyfold_core.session import Options
    from twentyfold_core.store import Store
    from twentyfold_proxy.sessions import Sessions
    from twentyfold_proxy.transport.mcp_server import build_server
    from twentyfold_servers.catalog import Catalog

    keep_imports()
    catalog = Catalog.choose(domain or (() if task else ("retail",)), task, tag)
    if len(catalog.domains) > 1:
        raise InputError(f"A standing address serves one domain, but these were chosen: {', '.join(catalog.domains)}.")

    async def until_closed(sessions: Sessions) -> None:
        token = sessions.standing.serve(next(iter(catalog.domains)))
        try:
            await serve_stdio(build_server(sessions, lambda request: token))
        finally:
            sessions.close()

    with Store(run or STANDING, create=True) as store:
        options = Options(seed=conditions.seed, **conditions.options())
        anyio.run(until_closed, Sessions(store, catalog, options=options))
