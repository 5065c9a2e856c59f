"""The proxy's CPU for a call of a domain's tool, journal included, beside an echo server's for the same requests."""

from urllib.parse import urlsplit

from figures import Figure, sized
from playing import scratch
from processes import ECHO, cpu_seconds, listening, proxy

from twentyfold_core.journal import SESSION_TOOLS
from twentyfold_servers.catalog import Catalog

EVERY = sized(3, 16)


def measure() -> list[Figure]:
    tasks = list(Catalog.choose().tasks.values())[::EVERY]
    scripts = [(task.id, [step for step in task.reference if step.tool not in SESSION_TOOLS]) for task in tasks]
    with scratch() as folder, proxy(folder) as real, listening(*ECHO, "http") as echo:
        # The first round warms both up. Opening sessions is measured elsewhere, but their forks and ends count here.
        for _ in range(2):
            sessions = [real.post("/sessions", {"task": task}) for task, _ in scripts]
            began = [cpu_seconds(server.pid) for server in (real, echo)]
            for session, (_task, steps) in zip(sessions, scripts, strict=True):
                for server in (real, echo):
                    for step in steps:
                        server.call(urlsplit(session["url"]).path, step.tool, step.arguments)
                real.post(f"/sessions/{session['id']}/end", {})
        count = sum(len(steps) for _, steps in scripts)
        ours, bare = ((cpu_seconds(s.pid) - at) / count * 1000 for s, at in zip((real, echo), began, strict=True))
    return [Figure(f"mean of {count:,} calls of the references, beside an echo", ours, "CPU ms", bare, "at most 3x")]
