"""Tables that other engines keep in the metastore, and whose files only they understand."""

import pytest
from metastore_client import Map, Refused

# What Spark and Hive record, and the words that must name each.
KINDS = {
    "a Delta Lake table": {"spark.sql.sources.provider": "delta"},
    "a Hudi table": {"spark.sql.sources.provider": "hudi"},
    "storage handler org.example.Handler": {"storage_handler": "org.example.Handler"},
}

STATEMENTS = [
    "TRUNCATE TABLE t FORCE",
    "ALTER TABLE t ADD COLUMNS (b INT)",
    "ALTER TABLE t CHANGE a b INT",
    "ALTER TABLE t RENAME TO u",
    "ALTER TABLE t SET TBLPROPERTIES ('k'='v')",
    "ALTER TABLE t SET LOCATION 'elsewhere'",
    "ALTER TABLE t ADD PARTITION (k=2)",
    "ALTER TABLE t DROP PARTITION (k=1)",
    "ALTER TABLE t PARTITION (k=1) CONCATENATE",
    "ALTER TABLE t PARTITION (k=1) COMPACT 'major'",
    "INSERT OVERWRITE TABLE t VALUES (2, 1)",
    "LOAD DATA LOCAL INPATH 'rows' OVERWRITE INTO TABLE t PARTITION (k=1)",
    "DELETE FROM t",
    "MSCK REPAIR TABLE t",
    "ANALYZE TABLE t COMPUTE STATISTICS",
    "SELECT * FROM t",
]


def make_table(skep, hms, properties, database="default"):
    """Returns its files, which include one that only its own engine knows of."""
    skep.sql(f"""CREATE DATABASE IF NOT EXISTS {database}; USE {database};
                 CREATE TABLE t (a INT) PARTITIONED BY (k INT); INSERT INTO t VALUES (1, 1)""")
    table = hms.get_table(database, "t")
    table[9] = Map(table[9] | properties)
    hms.alter_table(database, "t", table)
    (directory,) = skep.warehouse.rglob("t")
    (directory / "metadata").mkdir()
    (directory / "metadata/1.json").write_text("{}")
    return [path for path in directory.rglob("*") if path.is_file()]


@pytest.mark.parametrize("kind", KINDS)
def test_every_change_is_refused_by_name(skep, hms, kind):
    files = make_table(skep, hms, KINDS[kind])
    before = hms.get_table("default", "t")
    skep.write("rows", "3\n")
    result = skep.run("--force", input=";\n".join(STATEMENTS))
    assert result.stderr.count(kind) == len(STATEMENTS), result.stderr
    with pytest.raises(Refused, match=kind):
        hms.truncate_table("default", "t")
    assert hms.get_table("default", "t") == before
    assert skep.sql("DESCRIBE t")[0].startswith("a")
    assert all(path.exists() for path in files)


def test_a_client_cannot_truncate_an_iceberg_table_by_deleting_its_files(skep, hms):
    skep.sql("CREATE TABLE t STORED BY ICEBERG AS SELECT 1 AS n")
    with pytest.raises(Refused, match="an Iceberg table"):
        hms.truncate_table("default", "t")
    assert skep.sql("SELECT n FROM t") == ["1"]


@pytest.mark.parametrize("drop", ["DROP TABLE d.t", "DROP DATABASE d CASCADE"])
def test_drop_leaves_the_files(skep, hms, drop):
    files = make_table(skep, hms, KINDS["a Delta Lake table"], "d")
    skep.sql(drop)
    with pytest.raises(Refused):
        hms.get_table("d", "t")
    assert all(path.exists() for path in files)


@pytest.mark.parametrize(("log", "kind"), [("_delta_log", "Delta Lake"), (".hoodie", "Hudi")])
def test_a_directory_with_a_log_is_not_written(skep, log, kind):
    (skep.directory / "lake" / log).mkdir(parents=True)
    skep.write("lake/part-0", "1\n")
    skep.sql("CREATE EXTERNAL TABLE t (a INT) LOCATION 'lake'")
    for statement in ["TRUNCATE TABLE t FORCE", "INSERT OVERWRITE TABLE t VALUES (2)"]:
        assert kind in skep.run("-e", statement).stderr
    assert (skep.directory / "lake/part-0").read_text() == "1\n"


def test_a_column_that_a_client_renames_keeps_its_values(skep, hms):
    skep.sql("CREATE TABLE t (a INT) STORED AS ORC; INSERT INTO t VALUES (1)")
    table = hms.get_table("default", "t")
    table[7][1][0][1] = "b"
    hms.alter_table("default", "t", table)
    assert skep.sql("SELECT b FROM t") == ["1"]
