"""Bringing together the rows of each partition and bucket, so that one task writes them.

Spark lets a data source in Python ask for no distribution, so this comes before the write.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import pyarrow
from pyspark.sql import DataFrame
from pyspark.sql.types import IntegerType, StructField, StructType

from .. import _native
from ..tables import quote_name
from .options import Options

_BUCKET = "_skep_bucket"


@dataclass(frozen=True)
class _Layout:
    partition_columns: list[str]
    bucket_columns: list[str]
    bucket: str  # HiveQL that gives a row's bucket.


def _with_buckets(frame: DataFrame, options: Options, layout: _Layout) -> DataFrame:
    keys = [name for name in frame.columns if name.lower() in layout.bucket_columns]

    def number(batches: Iterator[pyarrow.RecordBatch]) -> Iterator[pyarrow.RecordBatch]:
        with options.connect_for_task() as connection:
            for batch in batches:
                connection.register("skep_keys", batch.select(keys))
                found = connection.sql(f"SELECT {layout.bucket} FROM skep_keys").to_arrow()
                yield batch.append_column(_BUCKET, found.column(0).combine_chunks())

    schema = StructType([*frame.schema.fields, StructField(_BUCKET, IntegerType())])
    return frame.mapInArrow(number, schema)


def shuffle(frame: DataFrame, table: str, **options: object) -> DataFrame:
    """The same rows, with all those of one partition and bucket of the table in one task."""
    parsed = Options.parse({**options, "table": table})
    with parsed.connect() as connection:
        database, _, name = table.rpartition(".")
        layout = _Layout(*connection._call(_native.table_layout, database, name))
    keys = list(layout.partition_columns)
    if layout.bucket_columns:
        frame = _with_buckets(frame, parsed, layout)
        keys.append(_BUCKET)
    # Without keys, it only joins tasks that would write little.
    return frame.hint("rebalance", *map(quote_name, keys)).drop(_BUCKET)


def write(frame: DataFrame, table: str, mode: str = "append", **options: object) -> None:
    """Shuffles the rows, and then writes them as frame.write.format("skep") does."""
    writer = shuffle(frame, table, **options).write.format("skep").mode(mode)
    writer.options(**{key: str(value) for key, value in options.items()}).save(table)
