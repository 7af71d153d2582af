"""`skep backup`. test_acid_concurrency.py runs it beside writers, and tests/faults kills it."""

import os
import shutil

import pytest
from test_permissions import admit_reader, permissions

SETUP = """
CREATE DATABASE d COMMENT 'mine';
CREATE TABLE d.plain (n INT NOT NULL) PARTITIONED BY (k STRING);
INSERT INTO d.plain VALUES (1, 'a/b'), (2, 'c');
CREATE TRANSACTIONAL TABLE acid (n INT);
INSERT INTO acid VALUES (10), (20);
DELETE FROM acid WHERE n = 20;
CREATE TABLE ice (n INT) STORED BY ICEBERG;
INSERT INTO ice VALUES (100);
CREATE VIEW total AS SELECT sum(n) AS n FROM
  (SELECT n FROM d.plain UNION ALL SELECT n FROM acid UNION ALL SELECT n FROM ice) u;
"""


def back_up(skep, *arguments):
    result = skep.run(*arguments, "backup", "copy")
    assert result.returncode == 0, result.stderr
    return result.stdout


def in_copy(skep, statements):
    return skep.sql(statements, "--warehouse", "copy")


def files(root):
    paths = (path for path in root.rglob("*") if path.is_file() and ".skep" not in path.parts)
    return {path.relative_to(root): path.read_bytes() for path in paths}


@pytest.mark.parametrize("metastore", [(), ("--metastore", "skep-warehouse/meta.db")])
def test_a_backup_is_a_warehouse_of_its_own(skep, metastore):
    skep.sql(SETUP, *metastore)
    assert "Backed up 4 tables" in back_up(skep, *metastore)
    assert not list((skep.directory / "copy").glob("meta.db*"))
    shutil.rmtree(skep.warehouse)
    assert in_copy(skep, "SELECT * FROM total") == ["113"]
    assert "mine" in in_copy(skep, "DESCRIBE DATABASE d")[0]
    writes = (
        "UPDATE acid SET n = 30; INSERT INTO ice VALUES (200); INSERT INTO d.plain VALUES (4, 'c')"
    )
    assert in_copy(skep, f"{writes}; SELECT * FROM total") == ["337"]
    assert not skep.warehouse.exists()


def test_a_second_run_copies_only_what_is_new(skep):
    skep.sql(SETUP + "CREATE TABLE gone AS SELECT 1 AS n")
    back_up(skep)
    assert "copied 0 files" in back_up(skep)
    unchanged = skep.directory / "copy/d.db/plain/k=a%2Fb/000000_0"
    identity = unchanged.stat().st_ino
    # The new file has the name and the size of the old one.
    skep.sql("DROP TABLE gone; INSERT OVERWRITE TABLE d.plain VALUES (5, 'c')")
    assert "copied 1 file (2 B)" in back_up(skep)
    assert unchanged.stat().st_ino == identity
    assert files(skep.directory / "copy") == files(skep.warehouse)
    assert in_copy(skep, "SELECT * FROM total; SHOW TABLES LIKE 'gone'; SHOW TRASH") == ["116"]


def test_it_names_what_lies_outside(skep):
    skep.sql(
        "CREATE EXTERNAL TABLE far (n INT) LOCATION 'lake/far'; INSERT INTO far VALUES (1);"
        "CREATE TABLE p (n INT) PARTITIONED BY (k INT);"
        f"ALTER TABLE p ADD PARTITION (k=1) LOCATION '{skep.directory}/lake/one' PARTITION (k=2)"
    )
    assert back_up(skep).splitlines()[2:] == [
        f"  default.far: {skep.directory}/lake/far",
        f"  default.p, 1 partition: {skep.directory}/lake/one",
    ]
    assert in_copy(skep, "SELECT n FROM far") == ["1"]


def test_a_table_behind_a_link_is_copied(skep):
    skep.sql("CREATE TABLE t AS SELECT 1 AS n")
    (skep.warehouse / "t").rename(skep.directory / "other-disk")
    (skep.warehouse / "t").symlink_to(skep.directory / "other-disk")
    back_up(skep)
    shutil.rmtree(skep.directory / "other-disk")
    assert in_copy(skep, "SELECT n FROM t") == ["1"]


def test_the_copy_is_no_more_open_than_the_warehouse(skep):
    skep.sql(SETUP)
    closed = {"d.db": 0o750, "acid/delta_0000001_0000001_0000/bucket_00000": 0o600}
    closed[".skep/metastore.db"] = 0o640
    for name, mode in closed.items():
        (skep.warehouse / name).chmod(mode)
    admit_reader(skep.warehouse / "d.db", 1234)
    back_up(skep)
    (skep.warehouse / "ice").chmod(0o700)
    back_up(skep)
    for name in [*closed, "ice"]:
        assert permissions(skep.directory / "copy" / name) == permissions(skep.warehouse / name)


@pytest.mark.parametrize(
    "change",
    [
        "INSERT INTO acid VALUES (1)",
        "INSERT INTO ice VALUES (1)",
        "CREATE VIEW v AS SELECT 1",
        "ALTER DATABASE d SET DBPROPERTIES ('a'='b')",
        "INSERT OVERWRITE DIRECTORY 'copy/export' SELECT 1",
    ],
)
def test_a_backup_that_has_been_written_to_is_not_replaced(skep, change):
    skep.sql(SETUP)
    back_up(skep)
    in_copy(skep, change)
    before = files(skep.directory / "copy")
    assert "since it was made" in skep.run("backup", "copy").stderr
    assert files(skep.directory / "copy") == before


def test_nothing_else_is_replaced(skep):
    skep.sql(SETUP)
    skep.sql("CREATE TABLE t AS SELECT 1 AS n", "--warehouse", "other")
    back_up(skep, "--warehouse", "other")
    (skep.directory / "papers").mkdir()
    skep.write("papers/thesis", "x")
    before = files(skep.directory)
    refusals = {
        "papers": "neither empty nor a backup",
        "papers/thesis": "neither empty nor a backup",
        "other": "neither empty nor a backup",
        "copy": f"a backup of {skep.directory}/other",
        "skep-warehouse/inside": "overlaps the warehouse",
        ".": "overlaps the warehouse",
    }
    for destination, reason in refusals.items():
        assert reason in skep.run("backup", destination).stderr
    assert files(skep.directory) == before
    shutil.rmtree(skep.directory / "other")
    assert "no tables to back up" in skep.run("--warehouse", "other", "backup", "copy").stderr
    assert in_copy(skep, "SELECT n FROM t") == ["1"]


def test_a_file_that_takes_the_place_of_its_twin_is_copied(skep):
    skep.sql(
        "CREATE TABLE t (s STRING) PARTITIONED BY (k INT); INSERT INTO t VALUES ('a', 1), ('b', 2)"
    )
    for path in skep.warehouse.glob("t/*/000000_0"):
        os.utime(path, (1_700_000_000, 1_700_000_000))
    back_up(skep)
    skep.sql(
        "ALTER TABLE t DROP PARTITION (k=1);ALTER TABLE t PARTITION (k=2) RENAME TO PARTITION (k=1)"
    )
    back_up(skep)
    assert in_copy(skep, "SELECT * FROM t") == ["b\t1"]


def test_a_table_whose_files_have_vanished_does_not_vanish_from_the_backup(skep):
    skep.sql(SETUP)
    back_up(skep)
    shutil.rmtree(skep.warehouse / "d.db/plain")
    assert "all the files of d.plain are missing" in skep.run("backup", "copy").stderr
    assert in_copy(skep, "SELECT * FROM total") == ["113"]
    skep.sql("TRUNCATE TABLE d.plain")
    back_up(skep)
    assert in_copy(skep, "SELECT * FROM total") == ["110"]


def test_an_avro_schema_in_the_warehouse_is_found_in_the_backup(skep):
    skep.sql("CREATE DATABASE d")
    schema = '{"type": "record", "name": "r", "fields": [{"name": "n", "type": "int"}]}'
    (skep.warehouse / "r.avsc").write_text(schema)
    skep.sql(
        "CREATE TABLE t STORED AS AVRO "
        f"TBLPROPERTIES ('avro.schema.url'='{skep.warehouse}/r.avsc');"
        "INSERT INTO t VALUES (1)"
    )
    back_up(skep)
    shutil.rmtree(skep.warehouse)
    assert in_copy(skep, "SELECT n FROM t") == ["1"]


def test_links_that_lead_in_a_circle_are_left_out(skep):
    skep.sql(SETUP)
    for name, target in [
        ("here", "."),
        ("above", ".."),
        ("d.db/there", "../acid"),
        ("acid/_back", "../d.db"),
    ]:
        (skep.warehouse / name).symlink_to(target)
    result = skep.run("backup", "copy")
    assert result.returncode == 0 and "leads in a circle" in result.stderr
    assert in_copy(skep, "SELECT * FROM total") == ["113"]


def test_a_warehouse_is_restored_by_backing_its_backup_up(skep):
    skep.sql(SETUP)
    back_up(skep)
    shutil.rmtree(skep.warehouse)
    assert skep.run("--warehouse", "copy", "backup", skep.warehouse).returncode == 0
    assert skep.sql("INSERT INTO ice VALUES (1000); SELECT * FROM total") == ["1113"]
    assert "since it was made" in skep.run("--warehouse", "copy", "backup", skep.warehouse).stderr
    back_up(skep)
    assert in_copy(skep, "SELECT * FROM total") == ["1113"]
