"""Any program as the agent, started once a trial."""

import asyncio
import errno
import json
import os
import re
import shlex
import shutil
import tempfile
import time
from pathlib import Path
from subprocess import DEVNULL, PIPE

from twentyfold_core.processes import OutputTail, ProcessGroup
from twentyfold_core.redaction import redacted
from twentyfold_core.session import StopReason
from twentyfold_runner.agents.base import Agent, AgentContext
from twentyfold_runner.errors import ProviderError, SetupError
from twentyfold_runner.loops import in_thread

PROVIDER_FAILED = 75
"""EX_TEMPFAIL."""
KEPT_BYTES = 256 * 1024
"""Of each output stream, from its end."""
NOT_SET_UP = (2, 64, 78, 126, 127)
"""By convention: bad usage or a missing script, EX_USAGE, EX_CONFIG, not executable, and not found."""
_DRAIN_SECONDS = 0.5
_PLACEHOLDER = re.compile(r"\{(url|prompt|config)\}")
_NOT_A_PROGRAM = (errno.ENOENT, errno.EACCES, errno.ENOEXEC)


class Command(Agent):
    """`cmd:COMMAND`. The program gets its session's address in placeholders and environment variables."""

    launched = True

    def __init__(self, command: str) -> None:
        try:
            self._arguments = shlex.split(command, posix=os.name == "posix")
        except ValueError as error:
            raise SetupError(f"Cannot read the agent's command: {error}. Quote it as you would in a shell.") from error
        if not self._arguments:
            raise SetupError("`cmd:` needs a command, such as cmd:python my_agent.py.")
        if shutil.which(self._arguments[0]) is None:
            raise SetupError(
                f"Cannot find a program {self._arguments[0].partition('=')[0]!r} to run. The command starts without a "
                "shell, so give a name on PATH or the path of an executable file, and set variables with `env`."
            )
        self._command = command

    async def play(self, context: AgentContext) -> StopReason:
        group = self._start(context)
        try:
            tails = [OutputTail(stream, KEPT_BYTES) for stream in (group.process.stdout, group.process.stderr)]
        except RuntimeError:
            group.end()  # No thread could be started.
            raise
        try:
            status = await in_thread(group.process.wait)
        finally:
            group.end()
            # A child that left the group can hold a pipe open, and must not hold up the event loop meanwhile.
            give_up = time.monotonic() + _DRAIN_SECONDS
            while any(tail.is_reading for tail in tails) and time.monotonic() < give_up:
                await asyncio.sleep(0.002)
            output, context.log = (redacted(tail.text(wait=0), self._command) for tail in tails)
            context.output = output.strip() or None
        self.has_worked = self.has_worked or context.current().calls > 0
        if status == 0:
            return "agent_exit"
        said = _last_line(context.log or output)
        context.log += f"\n[exit status {status}]\n"
        if status == PROVIDER_FAILED:
            raise ProviderError(f"The agent exited {status}, which means that its provider failed. {said}".strip())
        if not self.has_worked and status in NOT_SET_UP:
            raise SetupError(f"The agent exited {status} before its first call, so check its set-up. {said}".strip())
        return "agent_crash"

    def _start(self, context: AgentContext) -> ProcessGroup:
        # Not in the run folder, whose path would lead the agent to the answers.
        descriptor, config = tempfile.mkstemp(prefix="twentyfold-", suffix=".json")
        with open(descriptor, "w") as file:
            json.dump({"mcpServers": {"twentyfold": {"type": "http", "url": context.url}}}, file)
        values = {"url": context.url, "prompt": context.prompt, "config": config}
        arguments = [_PLACEHOLDER.sub(lambda found: values[found[1]], argument) for argument in self._arguments]
        given = {"TWENTYFOLD_URL": context.url, "TWENTYFOLD_PROMPT": context.prompt, "TWENTYFOLD_MCP_CONFIG": config}
        try:
            return ProcessGroup(
                arguments, Path(config), env=os.environ | given, stdin=DEVNULL, stdout=PIPE, stderr=PIPE
            )
        except OSError as error:
            if error.errno not in _NOT_A_PROGRAM:
                raise
            raise SetupError(f"Cannot start {arguments[0]}: {error.strerror}. Check that it is a program.") from error


def _last_line(text: str) -> str:
    return text.strip().rpartition("\n")[2][:300]
