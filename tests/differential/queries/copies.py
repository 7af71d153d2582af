"""A dataset in each of Skep's layouts. Each copy is a database with the same names of tables."""

from __future__ import annotations

import threading
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

import skep

from .dataset import HIVE_TYPES, JOIN_KEYS, KINDS, Dataset
from .values import Row, as_text, to_json

LAYOUTS = ("text", "orc", "parquet", "partitioned", "bucketed", "transactional")

_PATIENCE_SECONDS = 120  # Only a query that hangs waits it out.
_SMALL_STRIPES = "'orc.stripe.row.count'='1000', 'orc.row.index.stride'='1000'"
_SIZES_WITH_ONE_WRITE = (0, 1, 12)  # Opening files takes most of a small query's time.
_PARTITIONINGS = (("k",), ("g",), ("d",), ("g", "k"), ("ok", "g"), ("m",))


class Copies:
    def __init__(self, dataset: Dataset, random: Random, directory: Path) -> None:
        warnings.filterwarnings("ignore", ".* landed in partition ", skep.Warning)
        # Several threads can show a race, but waiting for each other they waste much time.
        settings = {"skep.threads": random.choice((1, 1, 1, 2, 3))}
        self._connections: dict[str, skep.Connection] = {}
        design = _Design(random)
        for layout in LAYOUTS:
            connection = skep.connect(directory / "warehouse", "", settings=settings)
            self._connections[layout] = connection
            connection.sql(f"CREATE DATABASE {layout}_copy")
            connection.sql(f"USE {layout}_copy")
            for table, rows in dataset.items():
                if layout == "text":
                    _write_text(directory / table, dataset, table)
                for statement in design.statements(layout, table, len(rows), directory):
                    connection.sql(statement).close()

    def rows(self, layout: str, statements: Sequence[str]) -> list[Row]:
        """Those of the last statement. Raises skep.Error."""
        connection = self._connections[layout]
        watchdog = threading.Timer(_PATIENCE_SECONDS, connection.cancel)
        watchdog.start()
        try:
            for statement in statements:
                result = connection.sql(statement)
                rows = result.fetchall()
        finally:
            watchdog.cancel()
        nested = ["<" in hive_type for hive_type in result.types]
        if not any(nested):
            return rows
        return [
            tuple(
                to_json(value) if is_nested and value is not None else value
                for value, is_nested in zip(row, nested)
            )
            for row in rows
        ]


def _write_text(directory: Path, dataset: Dataset, table: str) -> None:
    lines = ["\x01".join(map(as_text, KINDS.values(), row)) + "\n" for row in dataset[table]]
    directory.mkdir(parents=True)
    half = len(lines) // 2
    (directory / "000000_0").write_text("".join(lines[:half]), encoding="utf-8")
    (directory / "000001_0").write_text("".join(lines[half:]), encoding="utf-8")


def _declared(names: Sequence[str]) -> str:
    return ", ".join(f"{name} {HIVE_TYPES[name]}" for name in names)


class _Design:
    """The choices that a dataset's tables share, so that their partitions and buckets line up."""

    def __init__(self, random: Random) -> None:
        self._random = random
        self._partitioning = random.choice(_PARTITIONINGS)
        self._bucket_key = random.choice(JOIN_KEYS)
        self._sorted = random.random() < 0.5

    def statements(self, layout: str, table: str, size: int, directory: Path) -> Iterator[str]:
        random = self._random
        if layout == "text":
            columns = _declared(list(KINDS))
            yield f"CREATE EXTERNAL TABLE {table} ({columns}) LOCATION '{directory / table}'"
            return
        transactional = layout == "transactional"
        partitioned = layout == "partitioned" or (transactional and random.random() < 0.25)
        partitioning = self._partitioning if partitioned else ()
        stored = [name for name in KINDS if name not in partitioning]
        definition = f"CREATE TABLE {table} ({_declared(stored)})"
        if partitioning:
            definition += f" PARTITIONED BY ({_declared(partitioning)})"
        if layout == "bucketed" or (transactional and not partitioned and random.random() < 0.25):
            definition += self._buckets(sort=self._sorted and not transactional)
        yield definition + self._storage(layout)

        names = [*stored, *partitioning]
        plain = size in _SIZES_WITH_ONE_WRITE
        if transactional and not plain:
            yield from self._history(table, names, size, compact=not partitioned)
            return
        rows = f"INSERT INTO {table} SELECT {', '.join(names)} FROM text_copy.{table}"
        if partitioned or plain:
            yield rows
        else:
            yield f"{rows} WHERE id < {size * 7 // 8}"
            yield f"{rows} WHERE id >= {size * 7 // 8}"
        if layout in ("orc", "parquet") and random.random() < 0.5:
            yield f"ANALYZE TABLE {table} COMPUTE STATISTICS FOR COLUMNS {', '.join(JOIN_KEYS)}"

    def _buckets(self, sort: bool) -> str:
        key, count = self._bucket_key, self._random.choice((2, 4))
        return f" CLUSTERED BY ({key}){f' SORTED BY ({key})' * sort} INTO {count} BUCKETS"

    def _storage(self, layout: str) -> str:
        if layout in ("partitioned", "bucketed"):
            layout = self._random.choice(("text", "orc", "parquet"))
        return {
            "text": "",
            "orc": f" STORED AS ORC TBLPROPERTIES ({_SMALL_STRIPES},"
            " 'orc.bloom.filter.columns'='j,n,b,m,f,s,d,ts')",
            "parquet": " STORED AS PARQUET TBLPROPERTIES ('parquet.block.size'='4096')",
            "transactional": f" STORED AS ORC TBLPROPERTIES ({_SMALL_STRIPES},"
            " 'transactional'='true')",
        }[layout]

    def _history(self, table: str, names: list[str], size: int, compact: bool) -> Iterator[str]:
        """Writes wrong and surplus rows, and mends some before a compaction and some after."""
        spoiled = {"f": "if(id % 3 = 0, f + 1, f)", "id": "if(copy = 0, id, -1 - id)"}
        rows = (
            f"INSERT INTO {table} SELECT {', '.join(spoiled.get(name, name) for name in names)}"
            f" FROM text_copy.{table} LATERAL VIEW explode(array(0, 1)) copies AS copy"
            " WHERE (copy = 0 OR id % 5 = 0)"
        )
        early = f"id < {size * 3 // 4}"
        yield f"{rows} AND {early}"
        yield f"DELETE FROM {table} WHERE id < 0 AND id % 2 = 0"
        yield f"UPDATE {table} SET f = f - 1 WHERE id % 6 = 0"
        if compact:
            extent = self._random.choice(("minor", "major", "major"))
            yield f"ALTER TABLE {table} COMPACT '{extent}' AND WAIT"
        yield f"{rows} AND NOT {early}"
        yield f"DELETE FROM {table} WHERE id < 0"
        yield f"UPDATE {table} SET f = f - 1 WHERE id % 3 = 0 AND NOT (id % 6 = 0 AND {early})"
