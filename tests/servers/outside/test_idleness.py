"""Which processes are known to do nothing until their next request."""

import sys
import time
from subprocess import PIPE

import pytest

from twentyfold_core.processes import ProcessGroup
from twentyfold_servers.outside.server.idleness import waits_only_for

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux shows what a process waits for.")

START = """
import _thread, os, select, signal, socket, time
lock = _thread.allocate_lock()
lock.acquire()
def beside(function, *arguments):
    _thread.start_new_thread(function, arguments)
def loop(watched, timeout=None):
    poller = select.epoll()
    poller.register(watched, select.EPOLLIN)
    poller.poll(timeout)
"""
CASES = {
    "": True,
    "beside(lock.acquire)": True,
    "pair = socket.socketpair(); beside(loop, pair[0])": True,
    "os.fork() and os.wait()": True,
    "beside(lock.acquire, True, 600)": False,
    "beside(time.sleep, 600)": False,
    "pair = socket.socketpair(); beside(loop, pair[0], 600)": False,
    "beside(loop, socket.create_server(('127.0.0.1', 0)))": False,
    "beside(os.read, os.pipe()[0], 1)": False,
    "os.fork() or time.sleep(600)": False,
    "signal.signal(signal.SIGALRM, print); signal.alarm(600)": False,
}


@pytest.mark.parametrize(("work", "is_idle"), CASES.items())
def test_only_a_process_with_no_timer_and_nothing_else_to_hear_from_is_idle(work, is_idle):
    script = f"{START}{work}\nos.write(1, b'.')\nos.read(0, 1)"
    group = ProcessGroup([sys.executable, "-S", "-c", script], stdin=PIPE, stdout=PIPE)
    with group.process as process:
        try:
            process.stdout.read(1)
            # On a busy machine, a process can take a while to fall asleep.
            for _ in range(100 if is_idle else 3):
                if found := waits_only_for(process.stdin.fileno(), process.pid):
                    break
                time.sleep(0.03)
        finally:
            group.end()
    assert found == is_idle
