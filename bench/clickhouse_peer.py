"""Runs a query in ClickHouse twice, and prints the second run's rows and then its seconds.

usage: clickhouse_peer.py QUERY [TABLE FORMAT FILES]...
"""

from __future__ import annotations

import importlib
import sys
import time

MOST_SECONDS = 20

# These give queries their standard meaning. None of them tunes anything.
MEANING = {
    "join_use_nulls": "1",
    "group_by_use_nulls": "1",
    "aggregate_functions_null_for_empty": "1",
    "cast_keep_nullable": "1",
    "joined_subquery_requires_alias": "0",
    "union_default_mode": "'DISTINCT'",
    "intersect_default_mode": "'DISTINCT'",
    "except_default_mode": "'DISTINCT'",
    "format_tsv_null_representation": "'NULL'",
    "output_format_decimal_trailing_zeros": "1",
}


def quoted(text: str) -> str:
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"


def main(query: str, *tables: str) -> None:
    # Installed only in the benchmarks' own environment.
    session = importlib.import_module("chdb.session").Session()
    for name, value in {**MEANING, "max_execution_time": str(MOST_SECONDS)}.items():
        session.query(f"set {name} = {value}")
    for name, file_format, files in zip(tables[::3], tables[1::3], tables[2::3]):
        session.query(f"create view {name} as select * from file({quoted(files)}, {file_format})")
    session.query(query, "TabSeparatedRaw")
    start = time.perf_counter()
    rows = session.query(query, "TabSeparatedRaw").bytes()
    seconds = time.perf_counter() - start
    sys.stdout.buffer.write(rows + f"{seconds}\n".encode())


if __name__ == "__main__":
    main(*sys.argv[1:])
