"""Sessions for another program's tests: a proxy on a thread of this process, and verdicts on demand."""

from collections.abc import Sequence
from contextlib import AsyncExitStack, ExitStack
from io import StringIO
from pathlib import Path
from typing import Any

from anyio.from_thread import start_blocking_portal

from twentyfold_core.errors import GraderError, Refusal
from twentyfold_core.session import Session
from twentyfold_core.store import Store
from twentyfold_core.task import Task
from twentyfold_core.verdict import Verdict
from twentyfold_grader.queue import grade_session
from twentyfold_proxy.sessions import Sessions
from twentyfold_proxy.texts import PROMPT
from twentyfold_proxy.transport.serving import serving, unwrapped
from twentyfold_runner.agents.chat.function import chat
from twentyfold_runner.agents.function import AgentFunction
from twentyfold_runner.loops import to_the_end
from twentyfold_runner.options import RunOptions
from twentyfold_runner.trial.attempt import play_task
from twentyfold_runner.trial.participants import make_participants
from twentyfold_runner.trial.runtime import open_runtime
from twentyfold_servers.backend import Backend
from twentyfold_servers.catalog import Catalog


class SandboxSession:
    """One attempt at one task. Give the agent `url` and `prompt`; `task` holds the answers."""

    def __init__(self, sessions: Sessions, session: Session, base_url: str) -> None:
        self._sessions, self._token = sessions, session.token
        self.id = session.id
        self.url = f"{base_url}/s/{session.token}/mcp"
        self.prompt = PROMPT
        self.task: Task = sessions.catalog.task(session.task)
        self._verdict: Verdict | None = None

    def call(self, tool: str, arguments: dict[str, Any] | None = None) -> Any:
        """Call a tool as the agent would, with no MCP client. Raises Refusal with the text of any error."""
        answer = self._sessions.call(self._token, tool, arguments or {})
        if answer.is_error:
            raise Refusal(answer.result)
        return answer.result

    def verdict(self, output: str | None = None) -> Verdict:
        """End the session and grade it. `output` stands as the last message if the agent sent the user none."""
        if self._verdict is None:
            store = self._sessions.store
            if output is not None:
                store.annotate(self.id, output=output)
            self._sessions.end(self.id, "harness")
            session = store.session(self.id)
            self._verdict = grade_session(store, session)
            store.add_verdict(self.id, session.edition, self._verdict)
        return self._verdict

    def assert_passed(self, output: str | None = None) -> None:
        """Raises AssertionError with the findings of a failure, and GraderError for an `error`."""
        __tracebackhide__ = True
        verdict = self.verdict(output)
        if verdict.status == "error":
            raise GraderError(verdict.error)
        if verdict.status == "fail":
            store = self._sessions.store
            raise AssertionError(explained(store, store.session(self.id), verdict))


def explained(store: Store, session: Session, verdict: Verdict) -> str:
    """A verdict with its cause and findings, as plain text."""
    from rich.console import Console

    from twentyfold_grader.causes.stored import cause_of
    from twentyfold_grader.terminal import print_verdict

    text = StringIO()
    console = Console(file=text, width=120, color_system=None, markup=False, highlight=False, emoji=False)
    print_verdict(console, session, verdict, cause_of(store, session, verdict))
    return f"{text.getvalue()}Its calls: twentyfold show {session.id} --run {store.folder}"


class Sandbox:
    """A run folder, and a proxy for each choice of domains that a test makes."""

    def __init__(self, folder: Path) -> None:
        self._stack = ExitStack()
        self._store = self._stack.enter_context(Store(folder, create=True))
        self._portal = self._stack.enter_context(start_blocking_portal())
        self._proxies: dict[tuple[str | Backend, ...], tuple[Sessions, str]] = {}

    def open(self, task: str | None, domains: Sequence[str | Backend]) -> SandboxSession:
        """A session of the task, or of the first one."""
        if (chosen := tuple(domains)) not in self._proxies:
            sessions = Sessions(self._store, Catalog.choose(chosen))
            proxy = self._portal.wrap_async_context_manager(serving(sessions))
            self._proxies[chosen] = sessions, self._stack.enter_context(proxy)
        sessions, base_url = self._proxies[chosen]
        return SandboxSession(sessions, sessions.open(task or next(iter(sessions.catalog.tasks)), held=True), base_url)

    def chat(
        self, agent: str | AgentFunction, task: str | None, domains: Sequence[str | Backend], options: dict[str, Any]
    ) -> SandboxSession:
        """Play a chat agent on the task, or on the first one, and return the session that it ended."""
        catalog = Catalog.choose(tuple(domains))
        chosen = catalog.task(task or next(iter(catalog.tasks)))
        catalog = Catalog({chosen.domain: catalog.domain_of(chosen)}, {chosen.id: chosen}, catalog.sources)
        return to_the_end(self._chat(agent if isinstance(agent, str) else chat(agent), catalog, RunOptions.of(options)))

    async def _chat(self, agent: str | AgentFunction, catalog: Catalog, options: RunOptions) -> SandboxSession:
        participants = make_participants(agent, options)
        async with AsyncExitStack() as stack:
            stack.push_async_callback(participants.close)
            opening = open_runtime(self._store, catalog, participants, options, lambda usage, cost: None)
            runtime = await stack.enter_async_context(unwrapped(opening))
            return SandboxSession(runtime.sessions, await play_task(runtime, next(iter(catalog.tasks))), "")

    def close(self) -> None:
        """Stop the proxies and close the run."""
        self._stack.close()
