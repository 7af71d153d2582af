"""Compares Skep with other engines on generated expressions and queries."""

from __future__ import annotations

import argparse
import random
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from differential.disagreement import Disagreement
from differential.expressions.runs import ZONES, Run

PARTS = {
    "expressions": "random calls, judged by Hive",
    "queries": "random relational queries, judged by SQLite",
    "pairs": "every function with every pair of argument types, judged by Hive",
}


def _parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="make differential ARGS=", description=__doc__)
    described = "; ".join(f"{name}: {text}" for name, text in PARTS.items())
    parser.add_argument("parts", nargs="*", choices=PARTS, help=f"{described} (default: all)")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="default: new")
    parser.add_argument("--count", type=int, default=10_000, help="of expressions, and of queries")
    parser.add_argument("--function", action="append", default=[], help="only calls of this one")
    parser.add_argument("--zone", action="append", choices=ZONES, help="only in this time zone")
    parser.add_argument("--skip-refused", action="store_true", help="skip what Hive refuses")
    return parser.parse_args()


def _disagreements(part: str, options: argparse.Namespace, run: Run) -> Iterator[Disagreement]:
    if part == "queries":
        from differential import queries  # Only this part needs the Python package built.

        return queries.run(options.seed, options.count, run.workspace)
    if part == "pairs":
        return run.pairs(options.function)
    return run.sample(options.count, options.function)


def main() -> int:
    options = _parse_options()
    total = 0
    for part in options.parts or PARTS:
        with tempfile.TemporaryDirectory(prefix="differential-") as workspace:
            run = Run(options.seed, Path(workspace), options.zone or ZONES, options.skip_refused)
            found = 0
            for disagreement in _disagreements(part, options, run):
                print(disagreement, flush=True)
                found += 1
            figures = "".join(f"{number:,} {what}, " for what, number in run.tally.items())
            print(f"{part}, seed {options.seed}: {figures}{found:,} disagreements", flush=True)
            total += found
    return 1 if total else 0


if __name__ == "__main__":
    sys.exit(main())
