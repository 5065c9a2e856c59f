"""The whole suite, twice, through the official client over HTTP, graded, beside that client on an echo server."""

import time

from figures import Figure, sized
from processes import ECHO, cpu_seconds, listening
from runs import WORKERS, whole_suite

from twentyfold_core.session import Session
from twentyfold_runner.run.running import to_the_end
from twentyfold_runner.transport.http import over_http

CONNECTIONS, CALLS = sized(100, 15), 20


def measure() -> list[Figure]:
    run = whole_suite(2)
    with listening(*ECHO, "http") as echo:
        to_the_end(_echoes(echo.url, 2))
        client, server = time.process_time(), cpu_seconds(echo.pid)
        to_the_end(_echoes(echo.url, CONNECTIONS))
        client, server = time.process_time() - client, cpu_seconds(echo.pid) - server
    bare = (client + server) / (CONNECTIONS * CALLS)
    ceiling = WORKERS / (bare * run.calls / run.trials)
    name = f"{run.trials:,} trials, beside what two cores allow if each call were an echo"
    return [
        Figure(name, run.trials / run.seconds, "a second", ceiling, "at least 30"),
        Figure("a call, with everything, beside an echo", run.cpu / run.calls * 1000, "CPU ms", bare * 1000),
        Figure("the client's share of that echo", client / (CONNECTIONS * CALLS) * 1000, "CPU ms"),
    ]


async def _echoes(url: str, connections: int) -> None:
    session = Session(id="", token="echo", task="", edition="", started=0, active=0)
    async with over_http(url) as transport:
        for _ in range(connections):
            async with transport.connect(session) as connection:
                for _ in range(CALLS):
                    await connection.call("echo", {"text": "hello"})
