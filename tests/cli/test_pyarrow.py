"""Apache Arrow reads every type that Skep writes in ORC and Parquet, and the reverse."""

import random
from datetime import date, datetime
from decimal import Decimal
from typing import NamedTuple

import pyarrow as pa
import pytest
from pyarrow import compute, orc, parquet


class Column(NamedTuple):
    hive_type: str
    expression: str
    printed: str
    arrow_type: pa.DataType
    value: object


def scalar(hive_type, text, arrow_type, value):
    return Column(hive_type, f"cast('{text}' as {hive_type})", text, arrow_type, value)


def decimal(precision, scale, text):
    hive_type = f"decimal({precision},{scale})"
    return scalar(hive_type, text, pa.decimal128(precision, scale), Decimal(text))


COLUMNS = [
    Column("boolean", "true", "true", pa.bool_(), True),
    scalar("tinyint", "-128", pa.int8(), -(2**7)),
    scalar("smallint", "32767", pa.int16(), 2**15 - 1),
    scalar("int", "-2147483648", pa.int32(), -(2**31)),
    scalar("bigint", "9223372036854775807", pa.int64(), 2**63 - 1),
    scalar("float", "1.5", pa.float32(), 1.5),
    scalar("double", "-1.0E-300", pa.float64(), -1e-300),
    decimal(4, 2, "-99.99"),
    decimal(9, 0, "999999999"),
    decimal(18, 6, "-0.000001"),
    decimal(38, 10, "-" + "9" * 28 + "." + "9" * 10),
    scalar("string", "é漢😀", pa.string(), "é漢😀"),
    scalar("varchar(5)", "abc", pa.string(), "abc"),
    scalar("char(3)", "abc", pa.string(), "abc"),
    scalar("binary", "bytes", pa.binary(), b"bytes"),
    scalar("date", "1969-12-31", pa.date32(), date(1969, 12, 31)),
    scalar(
        "timestamp",
        "2024-02-29 01:02:03.456789",
        pa.timestamp("ns"),
        datetime(2024, 2, 29, 1, 2, 3, 456789),
    ),
    Column("array<int>", "array(1, null, 3)", "[1,null,3]", pa.list_(pa.int32()), [1, None, 3]),
    Column(
        "map<string,bigint>",
        "map('a', 1L, 'b', null)",
        '{"a":1,"b":null}',
        pa.map_(pa.string(), pa.int64()),
        [("a", 1), ("b", None)],
    ),
    Column(
        "struct<n:int,tags:array<string>>",
        "named_struct('n', 1, 'tags', array('x', 'y'))",
        '{"n":1,"tags":["x","y"]}',
        pa.struct([("n", pa.int32()), ("tags", pa.list_(pa.string()))]),
        {"n": 1, "tags": ["x", "y"]},
    ),
]
DECLARATION = ", ".join(f"c{n} {column.hive_type}" for n, column in enumerate(COLUMNS))
# A row of values, then one of NULLs.
TABLE = pa.table(
    {f"c{n}": pa.array([c.value, None], c.arrow_type) for n, c in enumerate(COLUMNS)},
)
LIBRARIES = {"orc": orc, "parquet": parquet}


def read_files(stored_as, folder):
    files = sorted(folder.iterdir())
    return pa.concat_tables(LIBRARIES[stored_as].read_table(str(path)) for path in files)


@pytest.mark.parametrize("stored_as", LIBRARIES)
def test_arrow_reads_every_type(skep, stored_as):
    skep.sql(f"""
        set hive.local.time.zone=UTC;
        create table t ({DECLARATION}) stored as {stored_as};
        insert into t select {", ".join(column.expression for column in COLUMNS)};
        insert into t (c0) values (null);
    """)
    table = read_files(stored_as, skep.warehouse / "t")
    assert table.schema.types == TABLE.schema.types
    assert table.sort_by("c0").to_pylist() == TABLE.to_pylist()


@pytest.mark.parametrize(
    ("stored_as", "options"),
    [
        ("orc", {"compression": "uncompressed"}),
        ("orc", {"compression": "zstd", "dictionary_key_size_threshold": 1.0}),
        ("orc", {"compression": "zlib", "file_version": "0.11"}),
        ("parquet", {}),
        ("parquet", {"compression": "zstd", "use_dictionary": False, "data_page_version": "2.0"}),
        ("parquet", {"use_deprecated_int96_timestamps": True, "store_decimal_as_integer": True}),
        ("parquet", {"coerce_timestamps": "us", "use_compliant_nested_type": False}),
    ],
    ids=str,
)
def test_skep_reads_every_type(skep, tmp_path, stored_as, options):
    folder = tmp_path / "arrow"
    folder.mkdir()
    LIBRARIES[stored_as].write_table(TABLE, str(folder / "part-0"), **options)
    rows = skep.sql(f"""
        set hive.local.time.zone=UTC;
        create external table t ({DECLARATION}) stored as {stored_as} location '{folder}';
        select * from t order by c0 nulls last;
    """)
    assert [row.split("\t") for row in rows] == [
        [column.printed for column in COLUMNS],
        ["NULL"] * len(COLUMNS),
    ]


@pytest.mark.parametrize("source", LIBRARIES)
@pytest.mark.parametrize("target", LIBRARIES)
def test_many_batches_pass_through_unchanged(skep, tmp_path, source, target):
    """NULLs and lengths repeat with periods that divide no batch, page or stripe."""
    numbers = range(50_000)
    table = pa.table(
        {
            "id": pa.array(numbers, pa.int64()),
            "word": [None if n % 7 == 0 else "w" * (n % 23) for n in numbers],
            "items": [None if n % 11 == 0 else list(range(n, n + n % 5)) for n in numbers],
        }
    )
    folder = tmp_path / "arrow"
    folder.mkdir()
    small_pieces = {"stripe_size": 65_536} if source == "orc" else {"row_group_size": 9_001}
    LIBRARIES[source].write_table(table, str(folder / "part-0"), **small_pieces)
    skep.sql(f"""
        create external table source (id bigint, word string, items array<bigint>)
        stored as {source} location '{folder}';
        create table t stored as {target} as select * from source;
    """)
    assert read_files(target, skep.warehouse / "t").sort_by("id").to_pylist() == table.to_pylist()


def varied_columns(count):
    """Columns whose dictionaries are kept, given up at once, or given up after some pages."""
    draw = random.Random(count)
    numbers = range(count)
    return pa.table(
        {
            "id": pa.array(numbers, pa.int64()),
            "few": pa.array([draw.choice([None, -128, 0, 127]) for _ in numbers], pa.int8()),
            "runs": pa.array([n // 1000 - 50 for n in numbers], pa.int32()),
            "later": [f"{draw.random()}" * 4 if n > 45_000 else "é" * (n % 9) for n in numbers],
            "late": [None if n < 50_000 else str(n % 300) for n in numbers],
            "none": pa.array([None] * count, pa.string()),
            "flag": [None if n % 13 == 0 else n % 3 == 0 for n in numbers],
            "real": [draw.choice([-1.5, 0.25, draw.random()]) for _ in numbers],
            "money": pa.array([Decimal(n % 999 - 500) / 100 for n in numbers], pa.decimal128(5, 2)),
            "huge": pa.array([Decimal(-7) ** (n % 30) for n in numbers], pa.decimal128(30, 0)),
            "day": [date.fromordinal(730_000 + n % 400) for n in numbers],
        }
    )


@pytest.mark.parametrize("codec", ["UNCOMPRESSED", "SNAPPY", "GZIP", "ZSTD"])
def test_parquet_pages_and_statistics_are_true(skep, tmp_path, codec):
    table = varied_columns(70_001)
    (tmp_path / "arrow").mkdir()
    parquet.write_table(table, tmp_path / "arrow/part-0")
    skep.sql(f"""
        create external table source (id bigint, few tinyint, runs int, later string, late string,
          none string, flag boolean, real double, money decimal(5,2), huge decimal(30,0), day date)
        stored as parquet location '{tmp_path}/arrow';
        create table t stored as parquet tblproperties ('parquet.compression'='{codec}')
        as select * from source order by id;
    """)
    file = parquet.ParquetFile(skep.warehouse / "t/000000_0", page_checksum_verification=True)
    assert file.read().equals(table)
    for i, column in enumerate(table.columns):
        chunk = file.metadata.row_group(0).column(i)
        assert chunk.has_offset_index
        assert chunk.has_column_index
        assert chunk.statistics.null_count == column.null_count
        bounds = compute.min_max(column).as_py()
        assert (chunk.statistics.min, chunk.statistics.max) == (bounds["min"], bounds["max"])
        assert chunk.has_dictionary_page == (chunk.path_in_schema not in ("id", "flag"))


def test_parquet_gives_no_bounds_that_could_mislead(skep):
    skep.sql(
        "create table t stored as parquet as select x, space(5000) s, current_timestamp t"
        " from (select explode(array(1D, double('NaN'), 2D)) x) u"
    )
    group = parquet.read_metadata(skep.warehouse / "t/000000_0").row_group(0)
    for i in range(3):
        statistics = group.column(i).statistics
        assert statistics is None or not statistics.has_min_max
        assert not group.column(i).has_column_index
