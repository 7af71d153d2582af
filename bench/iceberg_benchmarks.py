"""Benchmarks of Iceberg tables, and of converting to them."""

from __future__ import annotations

import os
import shutil
import sys
from dataclasses import replace

from bench.acid_benchmarks import COMPACT, CREATE, TOTALS, on_a_copy
from bench.harness import Cases, Contender, execute
from bench.workspace import EVENT_COLUMNS, GROUP_BY, ROOT, Workspace, declare

_WITHOUT_CHECKING = """
import json, subprocess, sys, time
start = time.perf_counter()
report = subprocess.run(sys.argv[1:], check=True, capture_output=True).stdout
print(time.perf_counter() - start - json.loads(report)["tables"][0]["seconds_checking"])
"""
_COPY = 'mkdir "$2" && cp -r --reflink=never "$1" "$2" && sync -f "$2"'
_PLAN = """
import re, sys, time
sys.path.insert(0, sys.argv[1])
import skep
connection = skep.connect(sys.argv[2])
connection.sql(f"describe {sys.argv[3]}").fetchall()  # As pyiceberg loads it once beforehand.
start = time.perf_counter()
plan = connection.sql(f"explain select * from {sys.argv[3]} where day = 500").fetchall()
print(re.search(r"data files: (\\d+)", str(plan))[1], time.perf_counter() - start, sep="\\n")
"""


def iceberg_conversion(work: Workspace) -> Cases:
    """Convert a compacted transactional table to Iceberg, against copying its files with a sync"""
    halves = [f"insert into events select * from source where id % 2 = {n}" for n in (0, 1)]
    execute(work.skep(";".join([work.create_source(), CREATE, *halves, COMPACT])))
    whole = on_a_copy(work, "Skep", "alter table events convert to iceberg")
    migrate = [*whole.command[:3], "migrate", "default.events", "--to", "iceberg", "--json"]
    copied = work.scratch / "copied"
    command = ["sh", "-c", _COPY, "sh", str(work.warehouse / "events"), str(copied)]
    copy = Contender("cp and sync", command, copied, is_comparable=False)
    unchecked = [sys.executable, "-c", _WITHOUT_CHECKING, *migrate]
    return {
        "without checking": [replace(whole, command=unchecked, times_itself=True), copy],
        "whole": [whole, copy],
    }


def iceberg_scan(work: Workspace) -> Cases:
    """Scan an Iceberg table, and one with 1% deleted, against the same files as a plain table"""
    execute(work.skep(work.create_source()))
    cases = {}
    for stored in ("parquet", "orc"):
        whole, thinned, plain = (f"{name}_{stored}" for name in ("whole", "thinned", "plain"))
        setup = f"""
            create table {whole} stored by iceberg stored as {stored} as select * from source;
            create table {thinned} stored by iceberg stored as {stored} as select * from source;
            delete from {thinned} where visitor % 100 = 0;
            create external table {plain} ({declare(EVENT_COLUMNS)})
            stored as {stored} location '{work.scratch / plain}'
        """
        execute(work.skep(setup))
        files = work.warehouse / whole / "data"
        shutil.copytree(files, work.scratch / plain, copy_function=os.link, dirs_exist_ok=True)
        for name, query in (("group", GROUP_BY), ("every column", TOTALS)):
            baseline = Contender("Plain", work.skep(query.format(plain)))
            cases[f"{stored}, {name}"] = [
                Contender("Iceberg", work.skep(query.format(whole))),
                baseline,
            ]
            cases[f"{stored}, {name}, 1% deleted"] = [
                Contender("Iceberg", work.skep(query.format(thinned))),
                replace(baseline, is_comparable=False),
            ]
    return cases


def iceberg_planning(work: Workspace) -> Cases:
    """Find one partition's files among 100,000, against pyiceberg; neither's start-up counts"""
    peer = [str(ROOT / ".env-bench/bin/python"), str(ROOT / "bench/iceberg_peer.py")]
    package = str(work.skep_program.parent / "python")
    cases = {}
    for layout in ("spread", "clustered"):
        directory = str(work.scratch / layout)
        execute([*peer, "make", directory, layout])
        execute([*work.skep("")[:3], "attach", directory, "--table", layout])
        command = [sys.executable, "-c", _PLAN, package, str(work.warehouse), layout]
        cases[layout] = [
            Contender("Skep", command, times_itself=True),
            Contender("pyiceberg", [*peer, "plan", directory], times_itself=True),
        ]
    return cases
