"""Results as Arrow, and frames as tables."""

from datetime import date, datetime, timezone
from decimal import Decimal

import duckdb
import pandas
import polars
import pyarrow as pa
import pytest
import skep as module

ACID = "STORED AS ORC TBLPROPERTIES ('transactional'='true')"
LONG = "longer than twelve bytes é"
SAME_BOTH_WAYS = [
    (pa.bool_(), [True, False]),
    (pa.int8(), [-128, 127]),
    (pa.int16(), [-32768, 1]),
    (pa.int32(), [-(2**31), 1]),
    (pa.int64(), [-(2**63), 2**63 - 1]),
    (pa.float32(), [1.5, float("inf")]),
    (pa.float64(), [5e-324, -1.0]),
    (pa.decimal128(9, 2), [Decimal("-1234567.89"), Decimal(0)]),
    (pa.decimal128(38, 0), [Decimal(1 - 10**38), Decimal(1)]),
    (pa.string(), ["", LONG]),
    (pa.binary(), [b"\xff", b"\0" * 20]),
    (pa.date32(), [date(1, 1, 1), date(9999, 12, 31)]),
    (pa.timestamp("us"), [datetime(1, 1, 1), datetime(9999, 12, 31, 1, 2, 3, 4)]),
    (pa.timestamp("us", "UTC"), [datetime(2024, 1, 2, tzinfo=timezone.utc), None]),
    (pa.list_(pa.list_(pa.string())), [[["a", None], None, []], []]),
    (pa.map_(pa.string(), pa.int32()), [[("a", 1), ("b", None)], []]),
    (pa.struct([("a", pa.int32()), ("b", pa.list_(pa.bool_()))]), [{"a": 1, "b": [True]}, {}]),
]
ONLY_COMING_IN = [
    (pa.array([255, None], pa.uint8()), "smallint"),
    (pa.array([2**64 - 1], pa.uint64()), "decimal(20,0)"),
    (pa.array([Decimal("-1.5")], pa.decimal32(3, 1)), "decimal(3,1)"),
    (pa.array(["a", None, LONG], pa.large_string()), "string"),
    (pa.array(["a", None, LONG], pa.string_view()), "string"),
    (pa.array(["a", None, LONG, "a"]).dictionary_encode(), "string"),
    (pa.array([b"ab", None], pa.binary(2)), "binary"),
    (pa.array([None, None]), "string"),
    (pa.array([date(1969, 12, 31)], pa.date64()), "date"),
    (pa.array([datetime(1969, 1, 1, 0, 0, 1)], pa.timestamp("s")), "timestamp"),
    (pa.array([[1, 2], None, [3, 4]], pa.list_(pa.int8(), 2)), "array<tinyint>"),
    (pa.array([[1], None], pa.large_list(pa.int64())), "array<bigint>"),
]


def test_every_type_goes_in_and_comes_out(con):
    columns = [pa.array([*values, None] * 25_000, kind) for kind, values in SAME_BOTH_WAYS]
    table = pa.table(columns, names=[f"c{i}" for i in range(len(columns))]).slice(7)
    con.register("t", table)
    result = con.sql("SELECT * FROM t").to_arrow()
    result.validate(full=True)
    assert result.equals(table)


@pytest.mark.parametrize(("column", "hive_type"), ONLY_COMING_IN, ids=lambda x: str(x)[:0] or None)
def test_other_arrow_types_become_the_nearest(con, column, hive_type):
    con.register("t", pa.table({"C": column}))
    result = con.sql("SELECT c FROM t")
    assert result.types == [hive_type]
    assert [value for (value,) in result] == column.to_pylist()


def test_constants_nulls_and_intervals_come_out(con, skep):
    query = "SELECT NULL a, CAST('x' AS CHAR(2)) b, INTERVAL '-1-2' YEAR TO MONTH c, 1.5 d"
    table = con.sql(f"{query} FROM ({skep.numbers(3000)}) t").to_arrow()
    table.validate(full=True)
    row = {"a": None, "b": "x ", "c": pa.MonthDayNano([-14, 0, 0]), "d": Decimal("1.5")}
    assert table.to_pylist() == [row] * 3000


def test_what_arrow_cannot_hold_is_not_lost_in_silence(con, skep):
    query = "SELECT TIMESTAMP '1969-12-31 23:59:59.123456789' t"
    with pytest.warns(module.Warning, match="finer than microseconds"):
        assert con.sql(query).to_arrow()["t"][0].value == -876_544
    with pytest.warns(module.Warning, match="not UTF-8"):
        text = con.sql("SELECT CAST(unhex('C3A9FF41') AS STRING) s").to_arrow()["s"][0]
    assert text.as_py() == "é\ufffdA"
    exact = module.connect(skep.warehouse, timestamp_unit="ns")
    assert exact.sql(query).to_arrow()["t"][0].value == -876_543_211
    with pytest.raises(module.ProgrammingError, match="2262"):
        exact.sql("SELECT TIMESTAMP '3000-01-01 00:00:00'").to_arrow()


def test_a_result_is_never_read_twice_as_if_it_were_empty(con):
    result = con.sql("SELECT 1 n")
    assert pa.table(result).num_rows == 1
    with pytest.raises(OSError, match="read already"):
        pa.table(result)
    with pytest.raises(module.ProgrammingError, match="read already"):
        result.fetchall()


def test_a_damaged_file_fails_the_stream(con, skep):
    con.sql("CREATE TABLE t STORED AS ORC AS SELECT 1 n")
    skep.write("skep-warehouse/t/more", "ORC but not much of it")
    with pytest.raises(module.DataError, match="t/more"):
        con.sql("SELECT n FROM t").to_arrow()


def test_pandas_polars_and_duckdb_take_results_and_give_frames(con):
    con.sql(f"CREATE TABLE t (id BIGINT, v STRING) {ACID}")
    con.register("a", pandas.DataFrame({"id": [1, 2**53 + 1], "v": ["a", "b"]}))
    con.register("b", polars.DataFrame({"id": [1, None], "v": [LONG, "c"]}))
    con.sql("INSERT INTO t SELECT * FROM a")
    con.sql("""MERGE INTO t USING b ON t.id = b.id WHEN MATCHED THEN UPDATE SET v = b.v
               WHEN NOT MATCHED THEN INSERT VALUES (b.id, b.v)""")
    query, rows = "SELECT * FROM t ORDER BY id", [(None, "c"), (1, LONG), (2**53 + 1, "b")]
    assert con.sql(query).to_polars().rows() == rows
    assert con.sql(query).to_pandas()["id"].tolist() == [pandas.NA, 1, 2**53 + 1]
    assert duckdb.from_arrow(con.sql(query)).fetchall() == rows


def test_registering_replaces_and_takes_the_connections_own_result(con):
    con.sql("CREATE TABLE t AS SELECT 1 n")
    con.register("t", con.sql("SELECT n + 1 n FROM t"))
    con.register("t", con.sql("SELECT n * 10 n FROM t"))
    assert con.sql("SELECT n FROM t").fetchall() == [(20,)]
    con.unregister("t")
    con.unregister("t")
    assert con.sql("SELECT n FROM t").fetchall() == [(1,)]


def test_a_frame_that_fails_makes_no_table(con):
    batch = pa.record_batch({"n": [1]})

    def batches():
        yield batch
        con.sql("SELECT 1")

    with pytest.raises(module.OperationalError, match="connection of its own"):
        con.register("t", pa.RecordBatchReader.from_batches(batch.schema, batches()))
    with pytest.raises(module.NotSupportedError, match="column d"):
        con.register("t", pa.table({"d": pa.array([1], pa.duration("s"))}))
    assert con.sql("SHOW TABLES").fetchall() == []


@pytest.mark.filterwarnings("ignore::skep.Warning")
def test_read_table_ignores_settings_that_name_a_warehouse(con, skep):
    con.sql("CREATE TABLE t STORED AS ORC AS SELECT 1 AS n")
    settings = {
        "hive.metastore.warehouse.dir": skep.warehouse,
        "spark.hadoop.hive.metastore.uris": "thrift://127.0.0.1:1",
    }
    assert module.read_table(skep.warehouse / "t", settings=settings).fetchall() == [(1,)]


def test_read_table_takes_an_iceberg_table_or_one_of_its_versions(con, skep):
    con.sql("CREATE TABLE t STORED BY ICEBERG AS SELECT explode(array(1, 2, 3)) AS n")
    first = max(skep.warehouse.glob("t/metadata/*.json"))
    con.sql("DELETE FROM t WHERE n = 1")
    assert con.sql("SELECT * FROM t").to_arrow().to_pydict() == {"n": [2, 3]}
    assert sorted(module.read_table(skep.warehouse / "t")) == [(2,), (3,)]
    assert sorted(module.read_table(first, where="n < 3")) == [(1,), (2,)]


def test_read_table_needs_no_definition(con, skep):
    con.sql(f"CREATE TABLE t (n INT) PARTITIONED BY (day STRING) {ACID}")
    con.sql("INSERT INTO t VALUES (1, 'a'), (2, 'a'), (3, 'b')")
    con.sql("DELETE FROM t WHERE n = 1")
    with pytest.warns(module.Warning, match="aborted"):
        assert sorted(module.read_table(skep.warehouse / "t")) == [(2, "a"), (3, "b")]
        some = module.read_table(skep.warehouse / "t", ["n"], "day = ?", ["b"]).to_arrow()
    assert some.to_pylist() == [{"n": 3}]


@pytest.mark.filterwarnings("ignore::skep.Warning")
def test_a_stream_outlives_the_result_that_read_table_gave(con, skep):
    con.sql(f"CREATE TABLE t {ACID} AS {skep.numbers(200_000)}")
    reader = pa.RecordBatchReader.from_stream(module.read_table(skep.warehouse / "t"))
    assert reader.read_all().num_rows == 200_000


def test_read_table_reads_what_pandas_wrote(skep):
    tree = skep.directory / "tree"
    for n, day in [(1, None), (2.5, date(2024, 5, 6))]:
        frame = pandas.DataFrame({"n": [n], "day": [day], "city": ["Zürich"]})
        frame.to_parquet(tree, partition_cols=["city"])
    assert sorted(module.read_table(tree)) == [
        (1.0, None, "Zürich"),
        (2.5, date(2024, 5, 6), "Zürich"),
    ]
    (tree / "_delta_log").mkdir()
    with pytest.raises(module.NotSupportedError, match="Delta Lake"):
        module.read_table(tree)
