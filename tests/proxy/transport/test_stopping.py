"""Stopping the server while clients are still connecting."""

import gc
import socket
import threading
import time
import warnings
from contextlib import suppress

import anyio

from twentyfold_proxy.transport.serving import listening


def connect_until_refused(port):
    with suppress(OSError):
        for _ in range(300):
            socket.create_connection(("127.0.0.1", port), 1).close()
            time.sleep(0.0003)


async def stop_among_connections():
    async with listening(sessions=None, app=None, host="127.0.0.1", port=0) as url:
        client = threading.Thread(target=connect_until_refused, args=(int(url.rpartition(":")[2]),))
        client.start()
        await anyio.sleep(0.01)
    client.join()


def test_a_connection_that_comes_as_it_stops_is_closed():
    gc.collect()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for _ in range(3):
            anyio.run(stop_among_connections)
        gc.collect()
    assert [str(one.message) for one in caught] == []
