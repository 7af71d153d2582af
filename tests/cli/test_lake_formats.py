"""The files of tables whose logs say which rows still count."""

import pyarrow as pa
import pyarrow.parquet
import pytest

# The files that mark each, and the directory of its data.
LAKES = {
    "Delta Lake": (["_delta_log/00000000000000000000.json"], ""),
    "Hudi": ([".hoodie/hoodie.properties"], ""),
    "Iceberg": (["metadata/00000-a1.metadata.json", "metadata/snap-1.avro"], "data"),
}


def fill(skep, marks, *files):
    for name in [*marks, *files]:
        path = skep.directory / "lake" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if name in marks:
            path.write_text("{}")
        else:
            pa.parquet.write_table(pa.table({"n": [1]}), path)


def assert_refused(skep, kind, *arguments):
    result = skep.run(*arguments)
    assert (result.returncode, result.stdout) == (1, ""), result.stderr
    remedy = "skep attach" if kind == "Iceberg" else "which Skep cannot read"
    assert f"{kind} table" in result.stderr
    assert remedy in result.stderr


@pytest.mark.parametrize("kind", LAKES)
def test_no_part_is_attached_or_imported(skep, kind):
    marks, data = LAKES[kind]
    fill(skep, marks, f"./{data}/k=1/a.parquet", f"./{data}/k=1/b.parquet")
    whole = [] if kind == "Iceberg" else ["lake"]
    for source in [".", *whole, f"lake/{data}", f"lake/{data}/k=1"]:
        assert_refused(skep, kind, "attach", source, "--table", "t")
    for source in ["lake", f"lake/{data}", f"lake/{data}/k=1/*", f"lake/{data}/k=1/a.parquet"]:
        assert_refused(skep, kind, "import", source, "--table", "t")


@pytest.mark.parametrize("kind", LAKES)
@pytest.mark.parametrize("table", ["EXTERNAL TABLE", "TABLE"])
def test_a_table_that_is_declared_on_them_is_not_read(skep, kind, table):
    marks, data = LAKES[kind]
    fill(skep, marks, f"./{data}/k=1/a.parquet")
    stored = f"STORED AS PARQUET LOCATION 'lake/{data}"
    skep.sql(
        f"CREATE {table} parts (n BIGINT) PARTITIONED BY (k INT) {stored}';"
        "ALTER TABLE parts ADD PARTITION (k=1);"
        f"CREATE EXTERNAL TABLE whole (n BIGINT) {stored}';"
        f"CREATE EXTERNAL TABLE part (n BIGINT) {stored}/k=1'"
    )
    for name in ["parts", "whole", "part"]:
        assert_refused(skep, kind, "-e", f"SELECT * FROM {name}")
    assert_refused(skep, kind, "-e", "MSCK REPAIR TABLE parts")
    assert_refused(skep, kind, "-e", "ALTER TABLE parts RECOVER PARTITIONS")


def test_a_read_only_table_that_is_pointed_at_them_is_not_read(skep):
    fill(skep, LAKES["Hudi"][0], "a.parquet")
    (skep.directory / "old/delta_0000001_0000001_0000").mkdir(parents=True)
    skep.sql(
        "CREATE EXTERNAL TABLE t (n BIGINT) STORED AS PARQUET LOCATION 'old';"
        "ALTER TABLE t SET LOCATION 'lake'"
    )
    assert_refused(skep, "Hudi", "-e", "SELECT * FROM t")


@pytest.mark.parametrize("kind", LAKES)
def test_a_partition_that_is_located_there_is_not_read(skep, kind):
    marks, data = LAKES[kind]
    fill(skep, marks, f"./{data}/k=1/a.parquet")
    skep.sql(
        "CREATE TABLE t (n BIGINT) PARTITIONED BY (k INT) STORED AS PARQUET;"
        "INSERT INTO t VALUES (5, 0);"
        f"ALTER TABLE t ADD PARTITION (k=1) LOCATION '{skep.directory / 'lake' / data}/k=1'"
        f" PARTITION (k=2) LOCATION '{skep.directory}/lake'"
    )
    for k in [1, 2]:
        assert_refused(skep, kind, "-e", f"SELECT * FROM t WHERE k = {k}")
    assert skep.sql("SELECT n FROM t WHERE k = 0") == ["5"]


@pytest.mark.parametrize("kind", LAKES)
@pytest.mark.parametrize("local", ["", "LOCAL"])
def test_no_part_is_loaded(skep, kind, local):
    marks, data = LAKES[kind]
    fill(skep, marks, f"./{data}/k=1/a.parquet")
    skep.sql("CREATE TABLE t (n BIGINT) STORED AS PARQUET")
    for source in ["lake", f"lake/{data}/k=1", f"lake/{data}/*/a.parquet"]:
        assert_refused(skep, kind, "-e", f"LOAD DATA {local} INPATH '{source}' INTO TABLE t")


@pytest.mark.parametrize(
    ("kind", "marks", "file", "source"),
    [
        ("Hudi", ["2024/05/.hoodie_partition_metadata"], "2024/05/a.parquet", "lake/2024/05"),
        ("Paimon", ["schema/schema-0"], "bucket-0/a.parquet", "lake"),
        ("DuckLake", [], "main/t/ducklake-0197.parquet", "lake/main/t"),
    ],
)
def test_other_marks(skep, kind, marks, file, source):
    fill(skep, marks, file)
    for command in ["attach", "import"]:
        assert_refused(skep, kind, command, source, "--table", "t")


def test_import_refuses_data_files_that_have_no_extension(skep):
    fill(skep, ["_delta_log/0.json"], "k=1/part-0")
    assert_refused(skep, "Delta Lake", "import", "lake", "--table", "t")


def test_directories_that_only_have_such_names_are_read(skep):
    fill(skep, ["metadata/notes.json", "schema/t.sql"], "data/k=1/a.parquet")
    assert skep.run("attach", "lake/data", "--table", "t").returncode == 0
    assert skep.sql("SELECT * FROM t") == ["1\t1"]
