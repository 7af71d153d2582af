"""pyiceberg's part in the benchmark of planning. Runs in .env-bench.

`make DIRECTORY spread|clustered` writes the metadata of 100,000 files, which need not exist.
`plan DIRECTORY` prints how many of them one partition has, and the seconds that finding them took.
"""

from __future__ import annotations

import struct
import sys
import time
from pathlib import Path

from pyiceberg.catalog.memory import InMemoryCatalog
from pyiceberg.manifest import DataFile, DataFileContent, FileFormat
from pyiceberg.partitioning import PartitionField, PartitionSpec
from pyiceberg.schema import Schema
from pyiceberg.table import StaticTable
from pyiceberg.transforms import IdentityTransform
from pyiceberg.typedef import Record
from pyiceberg.types import LongType, NestedField

COMMITS, FILES_IN_A_COMMIT = 100, 1000
COLUMNS = ("day", "id", "visitor", "kind", "page", "amount")


def data_file(directory: Path, number: int, day: int) -> DataFile:
    ids = range(1, len(COLUMNS) + 1)
    return DataFile.from_args(
        content=DataFileContent.DATA,
        file_path=f"{directory}/data/day={day}/{number}.parquet",
        file_format=FileFormat.PARQUET,
        partition=Record(day),
        record_count=1000,
        file_size_in_bytes=100_000 + number,
        value_counts=dict.fromkeys(ids, 1000),
        null_value_counts=dict.fromkeys(ids, 0),
        lower_bounds={i: struct.pack("<q", day if i == 1 else number * i) for i in ids},
        upper_bounds={i: struct.pack("<q", day if i == 1 else number * i + 999) for i in ids},
    )


def make(directory: Path, is_spread: bool) -> None:
    catalog = InMemoryCatalog("bench", warehouse=str(directory.parent))
    catalog.create_namespace("db")
    schema = Schema(*(NestedField(i, name, LongType()) for i, name in enumerate(COLUMNS, start=1)))
    spec = PartitionSpec(PartitionField(1, 1000, IdentityTransform(), "day"))
    table = catalog.create_table("db.t", schema, str(directory), spec)
    for commit in range(COMMITS):
        with table.transaction() as change, change.update_snapshot().fast_append() as append:
            for i in range(FILES_IN_A_COMMIT):
                number = commit * FILES_IN_A_COMMIT + i
                day = i if is_spread else number // COMMITS
                append.append_data_file(data_file(directory, number, day))


def plan(directory: Path) -> None:
    newest = max(directory.glob("metadata/*.metadata.json"))
    StaticTable.from_metadata(str(newest))  # Which imports the rest of the library.
    start = time.perf_counter()
    files = list(StaticTable.from_metadata(str(newest)).scan("day = 500").plan_files())
    print(len(files), time.perf_counter() - start, sep="\n")


if __name__ == "__main__":
    if sys.argv[1] == "make":
        make(Path(sys.argv[2]), sys.argv[3] == "spread")
    else:
        plan(Path(sys.argv[2]))
