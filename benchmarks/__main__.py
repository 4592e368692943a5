"""`python -m benchmarks [SUITE ...]` reruns the figures in docs/benchmarks.md."""

import argparse
import importlib
import os
from pathlib import Path

SUITES = [
    "simulation",
    "clocked",
    "formats",
    "loops",
    "training",
    "learning",
    "proving",
    "sequential",
    "multipliers",
    "synthesis",
    "networks",
    "robustness",
    "commands",
    "page",
]

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"any of: {', '.join(SUITES)}")
    parser.add_argument("--corpus", type=Path, default=os.environ.get("CIRCUITNN_CORPUS"))
    options = parser.parse_args()
    if options.corpus is None:
        parser.error("give the folder of public circuits with --corpus or CIRCUITNN_CORPUS")
    if unknown := set(options.suites) - set(SUITES):
        parser.error(f"unknown suite: {', '.join(sorted(unknown))}")
    for suite in options.suites or SUITES:
        print(f"\n## {suite.capitalize()}", flush=True)
        importlib.import_module(f"benchmarks.{suite}").run(options.corpus.resolve())
