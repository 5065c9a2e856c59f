import asyncio
import subprocess
import sys
import threading

import pytest

from twentyfold_proxy.threads import Threads


@pytest.mark.parametrize("kind", [None, "search"])
def test_stuck_work_lets_other_work_through_and_still_gives_its_result(kind):
    async def main():
        threads, freed = Threads(), threading.Event()
        stuck = [asyncio.create_task(threads.run(lambda: freed.wait(60), computes=kind)) for _ in range(3)]
        await asyncio.sleep(0)
        assert [await threads.run(lambda: 7, computes=kind) for _ in range(2)] == [7, 7]
        assert not any(task.done() for task in stuck)
        stuck.pop().cancel()
        freed.set()
        assert await asyncio.gather(*stuck) == [True, True]

    asyncio.run(main())


def test_stuck_work_does_not_keep_the_process_alive():
    program = """
import asyncio, threading
from twentyfold_proxy.threads import Threads

async def main():
    loop, began = asyncio.get_running_loop(), asyncio.Event()
    stuck = asyncio.create_task(Threads().run(lambda: (loop.call_soon_threadsafe(began.set), threading.Event().wait())))
    await began.wait()

asyncio.run(main())
"""
    assert subprocess.run([sys.executable, "-c", program], timeout=60).returncode == 0


@pytest.mark.parametrize("seconds", [0, 0.05])
@pytest.mark.parametrize("error", [TimeoutError, KeyError])
@pytest.mark.parametrize("kind", [None, "search"])
def test_an_error_reaches_the_caller(error, seconds, kind):
    def fail():
        threading.Event().wait(seconds)
        raise error("ours")

    with pytest.raises(error, match="ours"):
        asyncio.run(Threads().run(fail, computes=kind))
