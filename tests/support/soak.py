"""Kills the real `serve` at random moments while clients write: python soak.py RUN KILLS

Each proxy is forked from this process, which has done the imports, so that a restart takes a moment. Prints each
session's acknowledged writes as JSON.
"""

import json
import multiprocessing
import os
import random
import re
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import twentyfold_proxy.monitoring
import twentyfold_proxy.transport.serving  # noqa: F401
from twentyfold.cli.serve import serve
from twentyfold_core.errors import InputError
from twentyfold_core.session import Limits, Options
from twentyfold_core.store import Store
from twentyfold_proxy.sessions import Sessions
from twentyfold_proxy.transport.client import request
from twentyfold_servers.catalog import Catalog

LIBRARY, TASK = str(Path(__file__).with_name("library")), "library-late-return-1"


def start(run, pipe):
    sys.stdout = os.fdopen(pipe, "w")
    serve(domain=(LIBRARY,), run=run, port=0)


def write(url, loan, amounts, acknowledged):
    for _ in range(10_000):
        try:
            result = request(
                url, "tools/call", name="charge_fine", arguments={"loan_id": loan, "amount": next(amounts)}
            )
        except InputError:
            return
        acknowledged.append(result["structuredContent"])


def main(run, kills):
    catalog, moments, amounts = Catalog.choose([LIBRARY]), random.Random(0), count(1)
    loan = catalog.task(TASK).reference[-3].arguments["loan_id"]
    with Store(run, create=True) as store:
        sessions = Sessions(store, catalog, options=Options(limits=Limits(calls=None, idle=None, time=None)))
        sessions.call(sessions.open(TASK).token, "charge_fine", {"loan_id": loan, "amount": 1})
        played = [sessions.open(TASK) for _ in range(10)]
    acknowledged = {session.id: [] for session in played}
    for _ in range(kills):
        reading, writing = os.pipe()
        proxy = multiprocessing.get_context("fork").Process(target=start, args=(run, writing), daemon=True)
        proxy.start()
        os.close(writing)
        with os.fdopen(reading) as welcome, ThreadPoolExecutor(2) as clients:
            base = re.search(r"http://\S+", welcome.readline())[0]
            before = sum(map(len, acknowledged.values()))
            jobs = [
                clients.submit(write, f"{base}/s/{one.token}/mcp", loan, amounts, acknowledged[one.id])
                for one in moments.choices(played, k=2)
            ]
            for _ in range(30_000):
                if sum(map(len, acknowledged.values())) > before or all(job.done() for job in jobs):
                    break
                time.sleep(0.002)
            time.sleep(moments.uniform(0, 0.02))
            proxy.kill()
            proxy.join()
        for job in jobs:
            job.result()
    print(json.dumps(acknowledged))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
