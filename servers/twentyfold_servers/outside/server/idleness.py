"""Asking Linux whether a server can do anything before it is sent its next request."""

import os
import platform
import re
import signal
import time
from contextlib import suppress
from pathlib import Path

_SYSTEM_CALLS = {
    "x86_64": {0: "read", 61: "wait", 247: "wait", 202: "futex", 232: "epoll", 281: "epoll"},
    "aarch64": {63: "read", 260: "wait", 95: "wait", 98: "futex", 22: "epoll"},
}.get(platform.machine(), {})
_NO_TIMEOUT = 0xFFFFFFFF
"""-1, as epoll's 32-bit argument."""
_SETTLING_SECONDS = 0.1
"""A server that has just replied needs a moment to get back to its input."""


def waits_only_for(pipe: int, pid: int) -> bool:
    """Whether only writing to `pipe` can wake a thread of this process's group. False wherever that cannot be told."""
    deadline = time.monotonic() + _SETTLING_SECONDS
    with suppress(OSError, ValueError):
        stdin = os.readlink(f"/proc/self/fd/{pipe}")
        while time.monotonic() < deadline:
            before = _threads(pid)
            if all(call != "running" for call, _ in before.values()):
                asleep = [_is_asleep(thread, call, status, stdin) for thread, (call, status) in before.items()]
                # A status counts its thread's runs. So a second look shows if one thread woke another meanwhile.
                if _threads(pid) == before:
                    return bool(asleep) and all(asleep)
            time.sleep(0.005)
    return False


def _threads(pid: int) -> dict[Path, tuple[str, str]]:
    """The system call that each thread of the group is in, and its status. Our watchdog is left out."""
    group, threads = os.getpgid(pid), list[Path]()
    watchdog = [str(group), *Path(f"/proc/{group}/task/{group}/children").read_text().split()]
    for name in filter(str.isdigit, os.listdir("/proc")):
        with suppress(ProcessLookupError):
            if name not in watchdog and os.getpgid(int(name)) == group:
                threads += Path("/proc", name, "task").iterdir()
    return {thread: ((thread / "syscall").read_text().strip(), _status(thread)) for thread in threads}


def _status(thread: Path) -> str:
    """The mask of the signals that it handles, and then its counts of context switches."""
    return "\n".join(re.findall(r"(?m)^(?:SigCgt|\w+_ctxt_switches):\s*(\w+)", (thread / "status").read_text()))


def _is_asleep(thread: Path, call: str, status: str, stdin: str) -> bool:
    number, *arguments = (int(word, 0) for word in call.split())
    handled_signals = int(status.split()[0], 16)
    if handled_signals >> (signal.SIGALRM - 1) & 1:
        return False  # It may have set an alarm.
    match _SYSTEM_CALLS.get(number):
        case "read":
            return os.readlink(thread / f"fd/{arguments[0]}") == stdin
        case "wait":
            return True  # For a child, which is looked at too.
        case "futex":
            return arguments[3] == 0
        case "epoll":
            watched = re.findall(r"(?m)^tfd:\s*(\d+)", (thread / f"fdinfo/{arguments[0]}").read_text())
            has_timeout = arguments[3] & _NO_TIMEOUT != _NO_TIMEOUT
            return not has_timeout and all(_is_internal(thread / f"fd/{fd}") for fd in watched)
    return False


def _is_internal(descriptor: Path) -> bool:
    """Whether it is of a kind that an event loop wakes itself with, and so neither a timer nor the network."""
    kind = os.readlink(descriptor)
    if kind.startswith("socket:"):
        return os.getxattr(descriptor, "system.sockprotoname").startswith(b"UNIX")
    return kind.startswith("pipe:") or kind == "anon_inode:[eventfd]"
