"""Benchmarks of formats that DuckDB cannot read, against Hive itself."""

from __future__ import annotations

import sys

from bench.harness import Cases, Contender, execute
from bench.workspace import EVENT_COLUMNS, GROUP_BY, ROOT, Workspace, declare


def old_formats(work: Workspace) -> Cases:
    """Group rows stored as Avro, as SequenceFile and as RCFile, against a warm Hive"""
    if "hive" not in work.peers:
        return {}
    execute(work.skep(work.create_source()))
    hive = [sys.executable, str(ROOT / "bench/hive_peer.py"), str(work.elsewhere("hive").scratch)]
    cases = {}
    for stored in ("avro", "sequencefile", "rcfile"):
        table = f"events_{stored}"
        definition = f"{table} ({declare(EVENT_COLUMNS)}) stored as {stored}"
        execute(work.skep(f"create table {definition}; insert into {table} select * from source"))
        query = GROUP_BY.format(table)
        warm_up = f"create external table {definition} location '{work.warehouse / table}'; {query}"
        peer = [*hive, warm_up, query]
        cases[stored] = [
            Contender("Skep", work.skep(query)),
            Contender("Hive, warm", peer, times_itself=True, runs_once=True),
        ]
    return cases
