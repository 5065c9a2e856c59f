"""Runs the bench_*.py beside this file, or those named: python benchmarks/run.py [--small] [NAME ...]

`--small` is for tuning: it takes seconds, and its figures are not those of docs/performance.md.
"""

import os
import sys
import time
from importlib import import_module
from pathlib import Path

ONLY_BY_NAME = (
    *("causes", "check", "compare", "databases", "memory", "opening"),
    *("report", "scale", "seed", "start", "thinkingbox", "waiting_direct"),
)
"""The rest are the cost of a run, and take under fifteen minutes together."""


def main(arguments: list[str]) -> None:
    if "--small" in arguments:
        os.environ["TWENTYFOLD_BENCH_SMALL"] = "1"
    # An installed package has its bytecode, so start-up is measured with it.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    chosen = [name for name in arguments if name != "--small"]
    names = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))
    if unknown := set(chosen) - set(names):
        sys.exit(f"There is no benchmark {min(unknown)!r}. Choose from: {', '.join(names)}.")
    for name in chosen or [name for name in names if name not in ONLY_BY_NAME]:
        print(name, flush=True)
        began = time.perf_counter()
        for figure in import_module(f"bench_{name}").measure():
            print(f"  {figure}", flush=True)
        print(f"  (took {time.perf_counter() - began:.0f} s)", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
