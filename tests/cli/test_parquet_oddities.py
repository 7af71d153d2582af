"""Parquet values that Hive's types cannot hold as they are."""

import pyarrow as pa
import pytest
from pyarrow import parquet


def declare(skep, columns, values):
    folder = skep.directory / "files"
    folder.mkdir()
    parquet.write_table(pa.table(values), folder / "a")
    skep.sql(f"CREATE EXTERNAL TABLE t ({columns}) STORED AS PARQUET LOCATION '{folder}'")


def test_unsigned_values_beyond_the_signed_range(skep):
    values = {
        "a": pa.array([2**31 - 1, 2**32 - 1], pa.uint32()),
        "b": pa.array([2**63 - 1, 2**64 - 1], pa.uint64()),
    }
    declare(skep, "a BIGINT, b DECIMAL(20,0)", values)
    assert skep.sql("SELECT * FROM t WHERE a > 3000000000") == [f"{2**32 - 1}\t{2**64 - 1}"]
    skep.sql("CREATE EXTERNAL TABLE u (a INT, b BIGINT) STORED AS PARQUET LOCATION 'files'")
    result = skep.run("-S", "-e", "SELECT * FROM u; SELECT count(*) FROM u WHERE a IS NULL")
    assert result.stdout == f"{2**31 - 1}\t{2**63 - 1}\nNULL\tNULL\n1\n"
    assert "ALTER TABLE default.u CHANGE `b` `b` DECIMAL(20,0);" in result.stderr


def test_a_numeric_column_gets_the_count_of_a_timestamp(skep):
    millis = pa.array([1_700_000_000_123], pa.timestamp("ms"))
    micros = pa.array([1_700_000_000_123_456], pa.timestamp("us"))
    declare(skep, "a DOUBLE, b DECIMAL(20,3), c DOUBLE", {"a": millis, "b": millis, "c": micros})
    assert skep.sql("SELECT * FROM t") == [
        "1.700000000123E12\t1700000000123.000\t1.700000000123456E15"
    ]


@pytest.mark.parametrize(
    ("values", "declared"),
    [
        ([1_700_000_000_123], "timestamp"),
        (pa.array([1_700_000_000], pa.int32()), "timestamp"),
        ([1.7e9], "timestamp"),
        ([[1]], "array<timestamp>"),
        (pa.array([1], pa.date32()), "double"),
    ],
)
def test_no_unit_of_time_is_guessed(skep, values, declared):
    declare(skep, f"a {declared}", {"a": values})
    result = skep.run("-e", "SELECT * FROM t")
    assert result.returncode == 1 and "where column a of default.t has" in result.stderr


def test_the_last_value_of_a_repeated_key_counts(skep):
    maps = [[("a", 1), ("b", 2), ("a", 3)], None, [], [("a", 4)]] * 1000
    kind = pa.map_(pa.string(), pa.int32())
    values = {"m": pa.array(maps, kind), "ms": pa.array([[m, m] for m in maps], pa.list_(kind))}
    declare(skep, "m MAP<STRING,INT>, ms ARRAY<MAP<STRING,BIGINT>>", values)
    assert skep.sql("SELECT m, m['a'], ms[1] FROM t") == 1000 * [
        '{"a":3,"b":2}\t3\t{"a":3,"b":2}',
        "NULL\tNULL\tNULL",
        "{}\tNULL\t{}",
        '{"a":4}\t4\t{"a":4}',
    ]
