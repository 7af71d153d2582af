"""`skep migrate`."""

import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

WAREHOUSE = """
CREATE DATABASE shop;
CREATE TRANSACTIONAL TABLE shop.acid (n INT) PARTITIONED BY (k INT);
INSERT INTO shop.acid VALUES (1, 1), (2, 1), (3, 1), (4, 2);
DELETE FROM shop.acid WHERE n = 2;
CREATE TABLE shop.kept STORED AS PARQUET AS SELECT 5 AS n;
CREATE TABLE shop.lists STORED AS PARQUET AS SELECT array(6) AS n;
CREATE TABLE shop.text AS SELECT 7 AS n;
CREATE VIEW shop.v AS SELECT * FROM shop.text;
CREATE TABLE nanos STORED AS ORC AS SELECT TIMESTAMP '2024-01-01 00:00:00.000000001' AS ts;
"""
READ = "".join(f"SELECT * FROM shop.{t} ORDER BY 1;" for t in ("acid", "kept", "lists", "text"))
ROWS = ["1\t1", "3\t1", "4\t2", "5", "[6]", "7"]


def migrate(skep, *arguments, status=0):
    result = skep.run("migrate", "--to", "iceberg", "--json", *arguments)
    assert result.returncode == status, result.stdout + result.stderr
    return {report["table"]: report for report in json.loads(result.stdout)["tables"]}


def summary(reports):
    return {
        name: [report["outcome"], *(group["action"] for group in report["files"])]
        for name, report in reports.items()
    }


def files(directory):
    paths = (path for path in directory.rglob("*") if ".skep" not in path.parts)
    return {str(p.relative_to(directory)): p.is_file() and p.read_bytes() for p in paths}


def test_the_plan_changes_nothing_and_is_what_then_happens(skep):
    skep.sql(WAREHOUSE)
    before = files(skep.warehouse)
    plan = migrate(skep, "--dry-run", status=1)
    assert files(skep.warehouse) == before
    assert summary(plan) == {
        "default.nanos": ["refused"],
        "shop.acid": ["planned", "copy"],
        "shop.kept": ["planned", "keep"],
        "shop.lists": ["planned", "rewrite"],
        "shop.text": ["planned", "rewrite"],
        "shop.v": ["skipped"],
    }
    assert "00:00:00.000000001" in plan["default.nanos"]["reason"]

    done = migrate(skep, status=1)
    for name, report in plan.items():
        assert (done[name]["files"], done[name]["partitions"]) == (
            report["files"],
            report["partitions"],
        )
    assert [(p["partition"], p["rows"]) for p in done["shop.acid"]["partitions"]] == [
        ("k=1", 2),
        ("k=2", 1),
    ]
    assert skep.sql(READ + "SELECT * FROM shop.v") == [*ROWS, "7"]
    after = files(skep.warehouse)
    assert after["shop.db/kept/000000_0"] == before["shop.db/kept/000000_0"]
    assert sorted(p.name for p in (skep.warehouse / "shop.db/acid").iterdir()) == [
        "data",
        "metadata",
    ]

    again = migrate(skep, "--accept-loss")
    assert [name for name, r in again.items() if r["outcome"] != "skipped"] == ["default.nanos"]
    assert skep.sql("SELECT * FROM nanos") == ["2024-01-01 00:00:00"]


def test_into_leaves_the_source_untouched_and_makes_a_warehouse(skep):
    skep.sql(WAREHOUSE)
    before = files(skep.warehouse)
    assert summary(migrate(skep, "shop", "--into", "new"))["shop.kept"] == ["converted", "copy"]
    assert files(skep.warehouse) == before
    assert summary(migrate(skep, "shop.kept", "--into", "new")) == {"shop.kept": ["skipped"]}
    skep.sql("DROP DATABASE shop CASCADE")
    change = "UPDATE shop.text SET n = 7;"
    assert skep.sql(change + READ, "--warehouse", "new") == ROWS


def test_a_second_run_takes_up_only_the_partitions_that_are_unchanged(skep):
    skep.sql("""CREATE TRANSACTIONAL TABLE t (n INT, s STRING) PARTITIONED BY (k INT);
                INSERT INTO t VALUES (1, 'a', 1), (2, 'a', 2), (3, 'a', 2), (4, 'a', 2);
                INSERT INTO t VALUES (5, 'a', 3);
                INSERT INTO t SELECT 6, CAST(unhex('FF') AS STRING), 4""")
    one_thread = ["--hiveconf", "skep.threads=1"]
    assert "UTF-8" in migrate(skep, *one_thread, status=1)["default.t"]["reason"]
    skep.sql("DELETE FROM t WHERE n IN (3, 6)")
    assert migrate(skep)["default.t"]["resumed_partitions"] == 2
    assert skep.sql("SELECT n FROM t ORDER BY n") == list("1245")
    assert len(list((skep.warehouse / "t").rglob("*.orc"))) == 3


def test_the_checksum_is_of_the_rows_whatever_their_order_and_format(skep):
    skep.sql("""CREATE TABLE a (x INT, y INT) STORED AS ORC; INSERT INTO a VALUES (1, 2), (3, 4);
                CREATE TABLE b (x INT, y INT); INSERT INTO b VALUES (3, 4), (1, 2);
                CREATE TABLE c (x INT, y INT); INSERT INTO c VALUES (1, 4), (3, 2)""")
    a, b, c = (report["partitions"] for report in migrate(skep, "--dry-run").values())
    assert a == b != c


def test_an_external_table_loses_no_file(skep):
    tree = skep.directory / "tree"
    tree.mkdir()
    pq.write_table(pa.table({"N": [1]}), tree / "fits")
    pq.write_table(pa.table({"n": pa.array([2], pa.uint32())}), tree / "unsigned")
    before = files(tree)
    skep.sql(f"CREATE EXTERNAL TABLE t (n BIGINT) STORED AS PARQUET LOCATION '{tree}'")
    assert summary(migrate(skep)) == {"default.t": ["converted", "keep", "rewrite"]}
    assert skep.sql("SELECT sum(n) FROM t; DROP TABLE t") == ["3"]
    assert before.items() <= files(tree).items()


def test_a_shared_directory_is_refused(skep):
    skep.sql(f"""CREATE TABLE t AS SELECT 1 AS n;
                 CREATE EXTERNAL TABLE same (n INT) LOCATION '{skep.warehouse}/t'""")
    assert {report["outcome"] for report in migrate(skep, status=1).values()} == {"refused"}
    assert skep.sql("SELECT * FROM t; SELECT * FROM same") == ["1", "1"]


def test_no_write_is_lost_to_a_conversion(skep):
    skep.sql("CREATE TRANSACTIONAL TABLE t (n INT); INSERT INTO t VALUES (1)")
    writers = [skep.start("-S", "-e", "INSERT INTO t VALUES (1);" * 15) for _ in range(2)]
    migrate(skep)
    for writer in writers:
        assert (writer.communicate()[1], writer.returncode) == ("", 0)
    assert skep.sql("SELECT count(*) FROM t") == ["31"]


def test_into_keeps_constraints_and_notices_a_name_that_is_taken(skep):
    skep.sql("CREATE TABLE t (id INT NOT NULL, s STRING DEFAULT 'x'); CREATE TABLE taken (n INT)")
    new = ["--warehouse", "new"]
    skep.sql(f"CREATE EXTERNAL TABLE taken (z STRING) LOCATION '{skep.directory}/other'", *new)
    assert "has another" in migrate(skep, "--into", "new", status=1)["default.taken"]["reason"]
    assert skep.sql("INSERT INTO t (id) VALUES (1); SELECT * FROM t", *new) == ["1\tx"]
    assert skep.run(*new, "-e", "INSERT INTO t (s) VALUES ('y')").returncode == 1


def test_a_private_partition_is_not_opened_up(skep):
    skep.sql(
        "CREATE TABLE t (n INT) PARTITIONED BY (k INT) STORED AS ORC; INSERT INTO t VALUES (1, 1)"
    )
    (skep.warehouse / "t/k=1").chmod(0o700)
    assert "permissions" in migrate(skep, status=1)["default.t"]["reason"]
    migrate(skep, "--hiveconf", "skep.convert.ignore.permissions=true")


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ([], 2, "needs --to iceberg"),
        (["--to", "delta"], 2, "expected iceberg"),
        (["--to", "iceberg", "default.t", "default.typo"], 1, "typo"),
        (["--to", "iceberg", "t"], 1, "default.t"),
    ],
)
def test_a_mistake_converts_nothing(skep, arguments, status, message):
    skep.sql("CREATE TABLE t (n INT)")
    result = skep.run("migrate", *arguments)
    assert (result.returncode, message in result.stderr) == (status, True), result.stderr
    assert not (skep.warehouse / "t/metadata").exists()
