"""Runs Skep and its peers in turn on the same work, and reports whole-process times."""

from __future__ import annotations

import argparse
import os
import platform
import re
import sys
import tempfile
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from bench.catalog import BENCHMARKS
from bench.harness import BenchmarkError, compare, execute
from bench.report import Figure, draw_chart, print_results, print_summary
from bench.workspace import ROOT, Workspace

MOST_CASES_TO_SHOW = 4
PEERS = ["clickhouse", "spark", "hive"]
DUCKDB = ROOT / ".env-bench/lib/python3.12/site-packages/duckdb_cli/duckdb"


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"of {', '.join(BENCHMARKS)}; all by default")
    parser.add_argument("--runs", type=int, default=5, help="timed runs of each program")
    parser.add_argument("--rows", type=int, default=20_000_000, help="size of the large tables")
    parser.add_argument("--skep", type=Path, default=ROOT / "build/skep")
    parser.add_argument("--duckdb", type=Path, default=DUCKDB)
    parser.add_argument("--folder", type=Path, default=ROOT / "build/bench", help="for the data")
    parser.add_argument(
        "--peers",
        nargs="*",
        choices=PEERS,
        default=PEERS,
        help="those besides DuckDB, which take minutes; all by default",
    )
    parser.add_argument("--cases", nargs="+", help="only these of a benchmark's, such as Q22")
    parser.add_argument(
        "--keep", action="store_true", help="keep the TPC-DS warehouses for the next such run"
    )
    options = parser.parse_args()
    for name in options.names:
        if name not in BENCHMARKS:
            parser.error(f"no benchmark {name}; there are {', '.join(BENCHMARKS)}")
    if options.runs < 1 or options.rows < 1:
        parser.error("--runs and --rows must be at least 1")
    return options


def describe_machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    cores = len(os.sched_getaffinity(0))
    return f"{model[1] if model else platform.machine()}, {cores} cores, {memory:.0f} GiB"


def measure(name: str, work: Workspace, runs: int, only: list[str] | None) -> list[Figure]:
    prepare, target = BENCHMARKS[name]
    print(f"\n{name}: {prepare.__doc__}", flush=True)
    prepared = prepare(work)
    cases = prepared if isinstance(prepared, dict) else {"": prepared}
    if unknown := set(only or []) - set(cases):
        raise BenchmarkError(f"{name} has no case {min(unknown)}")
    results, ratios = {}, {}
    for case in only or cases:
        results[case] = compare(cases[case], runs)
        ratios[case] = print_results(case, results[case])
    if len(ratios) > MOST_CASES_TO_SHOW:
        ratios = print_summary(results)
    targets = target if isinstance(target, dict) else dict.fromkeys(ratios, target)
    return [
        Figure(f"{name} {case}".strip(), ratio, targets[case])
        for case, ratio in ratios.items()
        if case in targets and not only
    ]


def scratch_folder(name: str, options: argparse.Namespace) -> AbstractContextManager[str]:
    folder = options.folder.resolve()
    if not (options.keep and name.startswith("tpcds")):
        return tempfile.TemporaryDirectory(dir=folder)
    kept = folder / f"kept-{name}-{options.rows}"
    kept.mkdir(exist_ok=True)
    return nullcontext(str(kept))


def run(options: argparse.Namespace) -> None:
    folder = options.folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    print(describe_machine())
    print(f"DuckDB {execute([str(options.duckdb), '-version']).answer.strip()}")
    print(f"{options.runs} runs; {options.rows:,} rows in the large tables")
    for name in options.names or BENCHMARKS:
        with scratch_folder(name, options) as scratch:
            programs = options.skep.resolve(), options.duckdb.resolve()
            peers = frozenset(options.peers)
            work = Workspace(*programs, folder, Path(scratch), options.rows, peers)
            draw_chart(folder, measure(name, work, options.runs, options.cases))
    print(f"\nThe answers agree. The latest figure of each benchmark is in {folder}/ratios.svg")


if __name__ == "__main__":
    try:
        run(parse_options())
    except (BenchmarkError, OSError) as error:
        sys.exit(f"bench: {error}")
