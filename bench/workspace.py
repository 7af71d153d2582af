"""The programs under test and the data that they work on."""

from __future__ import annotations

import re
import sys
from dataclasses import dataclass, replace
from pathlib import Path

from bench.harness import Contender, execute

ROOT = Path(__file__).resolve().parents[1]
GROUP_BY = "select kind, count(*), sum(amount), max(visitor) from {} group by kind order by kind"

EVENT_COLUMNS = {
    "id": "bigint",
    "visitor": "bigint",
    "kind": "string",
    "page": "string",
    "amount": "decimal(12,2)",
    "ds": "string",
}

# Hashes of the row number: the same rows every time, with the 365 days shuffled.
EVENTS = """
    select i as id,
           (hash(i, 1) % 5000000)::bigint as visitor,
           ['view', 'click', 'search', 'cart', 'buy', 'return'][1 + (hash(i, 2) % 6)::int] as kind,
           '/item/' || (hash(i, 3) % 100000) as page,
           ((hash(i, 4) % 100000)::int * 0.01)::decimal(12, 2) as amount,
           (date '2025-01-01' + (hash(i, 5) % 365)::int)::string as ds
    from range({rows}) as numbers(i)
"""


def declare(columns: dict[str, str]) -> str:
    return ", ".join(f"{name} {kind}" for name, kind in columns.items())


@dataclass(frozen=True)
class Workspace:
    skep_program: Path
    duckdb_program: Path
    data: Path  # Generated inputs, kept from one run to the next.
    scratch: Path  # Empty when a benchmark starts, unless it was kept.
    rows: int
    peers: frozenset[str] = frozenset()  # Besides DuckDB.

    @property
    def warehouse(self) -> Path:
        return self.scratch / "warehouse"

    def skep(self, sql: str) -> list[str]:
        return [str(self.skep_program), "--warehouse", str(self.warehouse), "-S", "-e", sql]

    def duckdb(self, sql: str) -> list[str]:
        as_hive_prints = ["-list", "-noheader", "-separator", "\t", "-nullvalue", "NULL"]
        return [str(self.duckdb_program), "-no-init", "-bail", *as_hive_prints, "-c", sql]

    def elsewhere(self, name: str) -> Workspace:
        """The same, with a warehouse of its own."""
        (self.scratch / name).mkdir(exist_ok=True)
        return replace(self, scratch=self.scratch / name)

    def spark(self, sql: str, warm_up: str = "") -> list[Contender]:
        """Nobody, unless Spark was asked for. With `warm_up` only `sql` is timed."""
        program = [str(ROOT / ".env-peers/bin/python"), str(ROOT / "bench/spark_peer.py")]
        command = [*program, str(self.elsewhere("spark").scratch), warm_up, sql]
        name = "Spark, warm" if warm_up else "Spark"
        peer = Contender(name, command, times_itself=bool(warm_up), runs_once=True)
        return [peer] if "spark" in self.peers else []

    def clickhouse(self, sql: str, tables: dict[str, str]) -> list[Contender]:
        """Nobody, unless ClickHouse was asked for. It is timed warm, and without its start-up.

        Each table is a pattern of files, which are ORC unless it ends in `.parquet`.
        """
        command = [str(ROOT / ".env-bench/bin/python"), str(ROOT / "bench/clickhouse_peer.py"), sql]
        for name, files in tables.items():
            if re.search(rf"\b{name}\b", sql):
                command += [name, "Parquet" if files.endswith(".parquet") else "ORC", files]
        peer = Contender(
            "ClickHouse",
            command,
            times_itself=True,
            runs_once=True,
            tolerance=1e-2,  # It cuts a decimal quotient to the dividend's scale.
            in_any_order=True,
            may_fail=True,
        )
        return [peer] if "clickhouse" in self.peers else []

    def hive(self, setup: str, sql: str, read_back: str) -> list[Contender]:
        """Nobody, unless Hive was asked for. Only `sql` is timed."""
        if "hive" not in self.peers:
            return []
        # Hive 3.1 cannot read the decimals in DuckDB's Parquet.
        own = self.elsewhere("hive")
        copy = "create table if not exists copied stored as orc as select * from source"
        execute(own.skep(f"drop table if exists source; {self.create_source()}; {copy}"))
        source = f"""
            create external table source ({declare(EVENT_COLUMNS)})
            stored as orc location '{own.warehouse}/copied'
        """
        program = [sys.executable, str(ROOT / "bench/hive_peer.py"), str(own.scratch)]
        command = [*program, setup.replace(self.create_source(), source), sql, read_back]
        return [Contender("Hive", command, times_itself=True, runs_once=True)]

    def create_source(self) -> str:
        """The table `source`, of the generated rows."""
        return f"""
            create external table source ({declare(EVENT_COLUMNS)})
            stored as parquet location '{self.events_as_parquet().parent}'
        """

    def events_as_text(self) -> Path:
        return self._events("events.csv", "format csv, header false")

    def events_as_parquet(self) -> Path:
        return self._events("events.parquet", "format parquet, compression snappy")

    def _events(self, name: str, options: str) -> Path:
        """The file is alone in its folder, so that the folder can be a table's location."""
        path = self.data / f"{name}-{self.rows}" / name
        if not path.exists():
            unfinished = self.scratch / name
            query = EVENTS.format(rows=self.rows)
            execute(self.duckdb(f"copy ({query}) to '{unfinished}' ({options})"))
            path.parent.mkdir(parents=True, exist_ok=True)
            unfinished.rename(path)
        return path
