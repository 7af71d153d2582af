"""Values that a table's columns do not show outlive the rewrites that Skep makes or proposes."""

import json

import pyarrow as pa
import pyarrow.parquet as pq


def test_the_doctors_rewrite_does_not_drop_extra_fields(skep):
    (skep.directory / "data").mkdir()
    for number in range(5):
        skep.write(f"data/{number}", f"{number}\1extra\n")
    skep.sql("CREATE EXTERNAL TABLE t (n INT) LOCATION 'data'")
    (table,) = json.loads(skep.run("doctor", "t", "--json").stdout)["tables"]
    (finding,) = table["findings"]
    assert "would lose values" in skep.run("-e", ";".join(finding["statements"])).stderr
    assert skep.sql("ALTER TABLE t ADD COLUMNS (s STRING); SELECT count(s) FROM t") == ["5"]


def test_unsigned_values_survive_a_load_and_an_import(skep):
    values = pa.table({"k": pa.array([1], pa.int32()), "n": pa.array([3_000_000_000], pa.uint32())})
    pq.write_table(values, skep.directory / "values.parquet")
    rows = skep.sql("""
        CREATE TABLE t (k INT, n BIGINT) CLUSTERED BY (k) INTO 2 BUCKETS STORED AS PARQUET;
        LOAD DATA LOCAL INPATH 'values.parquet' INTO TABLE t;
        SELECT n FROM t""")
    assert rows == ["3000000000"]
    assert skep.run("import", "values.parquet", "--table", "imported").returncode == 0
    assert skep.sql("SELECT n FROM imported") == ["3000000000"]
