"""The command line. Each command is imported only when it is run, so that `--help` answers at once."""

import os
import sys

from cyclopts import App, CycloptsError, Parameter

from twentyfold import __version__
from twentyfold_core.errors import InputError
from twentyfold_core.garbage import collect_seldom

_COMMANDS = {
    "demo": "Play a scripted agent from start to report, with no key.",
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
    "import_": "Bring in tau-bench's tasks, or its results.",
    "record": "Write a task file that expects what a session did.",
    "revise": "Write a domain's next Alembic revision after its models change.",
}

app = App(
    name="twentyfold",
    help="Find out whether your agent does the job every time.",
    version=__version__,
    default_parameter=Parameter(negative=()),
    result_action="return_value",
)
for position, (name, summary) in enumerate(_COMMANDS.items()):
    app.command(f"twentyfold.cli.{name}:{name}", name=name.rstrip("_"), help=summary, sort_key=position)


def main() -> None:
    """Exit 0; 1 for a failed verdict, check or gate; 2 for bad input."""
    collect_seldom()
    try:
        code = app(sys.argv[1:], exit_on_error=False)
        sys.stdout.flush()
    except CycloptsError:
        code = 2
    except InputError as error:
        from twentyfold_core.printable import printable

        print(f"twentyfold: {printable(str(error))}", file=sys.stderr)
        code = 2
    except KeyboardInterrupt:
        code = 130
    except BrokenPipeError:
        # The reader has left, as `head` does. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        code = 141
    sys.exit(code or 0)
