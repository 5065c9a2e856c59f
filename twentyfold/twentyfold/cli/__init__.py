"""The command line. Each command is imported only when it is run, so that `--help` answers at once."""

import io
import os
import sys
import traceback
from contextlib import suppress
from typing import Any

from cyclopts import App, CycloptsError, Parameter

from twentyfold import __version__
from twentyfold_core.errors import InputError
from twentyfold_core.garbage import collect_seldom
from twentyfold_core.printable import printable

_READER_LEFT = 141
"""What a shell reports for a program whose reader has left, as `head` does."""

_COMMANDS = {
    "demo": "Play a scripted chat agent, and catch its regression, with no key.",
    "run": "Play an agent on each task twenty times, and grade every trial.",
    "serve": "Start the proxy, and print where to connect an agent.",
    "stdio": "Serve a standing address, or a given URL, over stdio.",
    "call": "List a session's tools, or call one.",
    "grade": "Grade the sessions of a run.",
    "show": "Show one session: its calls, effects and verdict.",
    "report": "Say how reliable the agent is, and why it failed.",
    "compare": "Say whether a change made the agent worse or better, or rank several runs.",
    "export": "Write a session's terminal state as a SQLite file.",
    "tasks": "List tasks.",
    "check": "Prove that each task is fair and hard to fool.",
    "generate": "Freeze a domain's scenarios as tasks, or make a fresh suite from another seed.",
    "new": "Make a small working domain to edit into your own.",
    "import_": "Bring in logged conversations, or the tasks or results of tau-bench or ThinkingBox.",
    "record": "Write a task file that expects what a session did.",
    "revise": "Write a domain's next Alembic revision after its models change.",
}
_SYNONYMS = {"new": ("init", "create", "scaffold"), "run": ("eval", "test"), "tasks": ("list", "ls")}
"""What other tools call a command. These do not run it, but the error points to it."""

app = App(
    name="twentyfold",
    help="Find out whether your agent does the job every time.",
    version=__version__,
    default_parameter=Parameter(negative=()),
    result_action="return_value",
)
for position, (name, summary) in enumerate(_COMMANDS.items()):
    # A command that has commands of its own refuses the option, even if it is empty.
    more: dict[str, Any] = {"synonym": _SYNONYMS[name]} if name in _SYNONYMS else {}
    app.command(f"twentyfold.cli.{name}:{name}", name=name.rstrip("_"), help=summary, sort_key=position, **more)


def main() -> None:
    """Exit 0; 1 for a failed verdict, check or gate; 2 for bad input or a machine that has no room; 70 for our bug."""
    collect_seldom()
    _prepare_streams()
    try:
        code = app(sys.argv[1:], exit_on_error=False)
        sys.stdout.flush()
    except CycloptsError:
        code = 2
    except KeyboardInterrupt:
        code = 130
    except BrokenPipeError:
        code = _READER_LEFT
    except SystemExit as leaving:
        # rich answers a broken pipe by exiting 1, which here would mean a failed gate.
        if not isinstance(leaving.__context__, BrokenPipeError):
            raise
        code = _READER_LEFT
    except (InputError, OSError) as error:
        code = 2
        _complain(f"twentyfold: {printable(str(error))}\n")
    except Exception:
        code = 70
        _complain(traceback.format_exc())
    _flush_streams()
    sys.exit(code or 0)


def _prepare_streams() -> None:
    """Whatever is printed must not fail for a stream that is absent, or whose encoding lacks a character."""
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115
        if isinstance(stream := getattr(sys, name), io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def _complain(text: str) -> None:
    with suppress(OSError):
        sys.stderr.write(text)


def _flush_streams() -> None:
    """Drop what cannot be written, or Python would complain of it at exit and change the exit code."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
