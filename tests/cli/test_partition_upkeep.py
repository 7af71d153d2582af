"""discover.partitions and partition.retention.period, in `skep compact` and the server's rounds."""

import contextlib
import os
import shutil
import sqlite3
import time

import pytest
from serving import Server, eventually

DAY = 86400
DISCOVER = "'discover.partitions'='true'"
WEEK = f"{DISCOVER}, 'partition.retention.period'='7d'"


def create_external(skep, properties=DISCOVER, name="t"):
    skep.sql(f"""CREATE EXTERNAL TABLE {name} (n INT) PARTITIONED BY (k INT) LOCATION '{name}'
                 TBLPROPERTIES ({properties})""")


def drop_file(skep, name, days_old=0):
    path = skep.directory / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("1\n")
    os.utime(path, (time.time() - days_old * DAY,) * 2)
    return path


def edit_metastore(skep, statement):
    with contextlib.closing(sqlite3.connect(skep.warehouse / ".skep/metastore.db")) as metastore:
        metastore.executescript(statement)


def age(skep, partition, days):
    edit_metastore(
        skep, f"UPDATE partitions SET created = created - {days * DAY} WHERE name = '{partition}'"
    )


def after_a_round(skep):
    result = skep.run("compact")
    assert result.returncode == 0, result.stderr
    return skep.sql("SHOW PARTITIONS t")


def test_directories_come_and_go(skep):
    create_external(skep)
    assert after_a_round(skep) == []
    for name in ("k=1/a", "k=2/a", "k=__HIVE_DEFAULT_PARTITION__/a"):
        drop_file(skep, f"t/{name}")
    assert set(after_a_round(skep)) == {"k=1", "k=2", "k=__HIVE_DEFAULT_PARTITION__"}
    assert skep.sql("SELECT count(*), sum(k) FROM t") == ["3\t3"]
    shutil.rmtree(skep.directory / "t/k=1")
    assert set(after_a_round(skep)) == {"k=2", "k=__HIVE_DEFAULT_PARTITION__"}
    assert "Discovered" not in skep.run("compact").stderr


def test_what_is_no_partition_is_passed_over(skep):
    create_external(skep)
    for name in ("k=1/a", "backup/a", "other=2/a", "_temporary/k=3/a", ".staging/k=4/a", "k=5"):
        drop_file(skep, f"t/{name}")
    assert after_a_round(skep) == ["k=1"]


def test_a_partition_that_lies_elsewhere_stays(skep):
    create_external(skep)
    far = drop_file(skep, "far/a").parent
    skep.sql(f"ALTER TABLE t ADD PARTITION (k=1) LOCATION '{far}'")
    assert after_a_round(skep) == ["k=1"]


@pytest.mark.parametrize(
    "properties",
    [
        "'discover.partitions'='false'",
        "'partition.retention.period'='1d'",  # Hive too wants both.
        f"{WEEK}, 'projection.enabled'='true'",
    ],
)
def test_other_tables_are_left_alone(skep, properties):
    create_external(skep, "'a'='b'")
    drop_file(skep, "t/k=1/a", days_old=9)
    skep.sql(f"MSCK REPAIR TABLE t; ALTER TABLE t SET TBLPROPERTIES ({properties})")
    age(skep, "k=1", 9)
    drop_file(skep, "t/k=2/a")
    assert after_a_round(skep) == ["k=1"]


def test_tables_without_partitions_to_find_are_no_trouble(skep):
    skep.sql(f"""CREATE TABLE flat (n INT) TBLPROPERTIES ({WEEK});
                 CREATE VIEW v TBLPROPERTIES ({WEEK}) AS SELECT 1 AS n;
                 CREATE TABLE t (n INT) PARTITIONED BY (k INT) STORED BY ICEBERG
                 TBLPROPERTIES ({WEEK});
                 INSERT INTO t VALUES (1, 1)""")
    assert after_a_round(skep) == ["k=1"]


def test_an_external_tables_expired_directories_stay_and_are_not_found_again(skep):
    create_external(skep, WEEK)
    old = drop_file(skep, "t/k=1/a", days_old=9)
    drop_file(skep, "t/k=2/a", days_old=9)
    # The age is the partition's, and not its files'.
    assert after_a_round(skep) == ["k=1", "k=2"]
    age(skep, "k=1", 8)
    age(skep, "k=2", 6)
    assert after_a_round(skep) == ["k=2"]
    assert after_a_round(skep) == ["k=2"]
    assert old.exists()
    drop_file(skep, "t/k=3/a")
    assert after_a_round(skep) == ["k=2", "k=3"]
    skep.sql("ALTER TABLE t UNSET TBLPROPERTIES ('partition.retention.period')")
    assert after_a_round(skep) == ["k=1", "k=2", "k=3"]


def test_a_directory_that_never_expired_is_found_however_old_its_files(skep):
    """As after `cp -p` or `rsync -a`."""
    create_external(skep, WEEK)
    drop_file(skep, "t/k=1/a", days_old=9)
    after_a_round(skep)
    age(skep, "k=1", 8)
    assert after_a_round(skep) == []
    drop_file(skep, "t/k=2/a", days_old=30)
    assert after_a_round(skep) == ["k=2"]


def test_a_directory_that_still_gets_files_stays_a_partition(skep):
    create_external(skep, WEEK)
    drop_file(skep, "t/k=1/a")
    after_a_round(skep)
    age(skep, "k=1", 8)
    assert after_a_round(skep) == ["k=1"]


@pytest.mark.parametrize(
    ("kind", "more"),
    [("", ""), ("TRANSACTIONAL", ""), ("EXTERNAL", ", 'external.table.purge'='true'")],
)
def test_a_tables_own_expired_partitions_go_to_the_trash(skep, kind, more):
    skep.sql(f"""CREATE {kind} TABLE t (n INT) PARTITIONED BY (k INT) TBLPROPERTIES ({WEEK}{more});
                 INSERT INTO t VALUES (1, 1), (2, 2)""")
    age(skep, "k=1", 8)
    assert after_a_round(skep) == ["k=2"]
    assert after_a_round(skep) == ["k=2"]
    assert [path.name for path in (skep.warehouse / "t").iterdir()] == ["k=2"]
    assert skep.sql("ALTER TABLE t EXECUTE ROLLBACK(2); SELECT sum(n) FROM t") == ["3"]


@pytest.mark.parametrize(
    ("period", "left"),
    [("47h", []), ("49hours", ["k=1"]), ("3 days", ["k=1"]), ("60m", []), ("0d", ["k=1"])],
)
def test_periods_have_hives_units(skep, period, left):
    skep.sql(f"""CREATE TABLE t (n INT) PARTITIONED BY (k INT)
                 TBLPROPERTIES ({DISCOVER}, 'partition.retention.period'='{period}');
                 INSERT INTO t VALUES (1, 1)""")
    age(skep, "k=1", 2)
    assert after_a_round(skep) == left


@pytest.mark.parametrize("period", ["7", "soon", "1.5d", "1month", "99999999999999999999d"])
def test_a_period_that_is_unclear_drops_nothing_and_does_not_end_the_round(skep, period):
    skep.sql(f"""CREATE TABLE a (n INT) PARTITIONED BY (k INT)
                 TBLPROPERTIES ({DISCOVER}, 'partition.retention.period'='{period}');
                 INSERT INTO a VALUES (1, 1)""")
    age(skep, "k=1", 2)
    create_external(skep)
    drop_file(skep, "t/k=2/a")
    result = skep.run("compact")
    assert skep.sql("SHOW PARTITIONS a; SHOW PARTITIONS t") == ["k=1", "k=2"]
    assert result.returncode == 1
    assert "default.a" in result.stderr and "partition.retention.period" in result.stderr


def test_a_damaged_table_does_not_end_the_round(skep):
    create_external(skep, name="a")
    create_external(skep)
    drop_file(skep, "t/k=1/a")
    edit_metastore(skep, "UPDATE tables SET record = 'damaged' WHERE name = 'a'")
    skep.run("compact")
    assert skep.sql("SHOW PARTITIONS t") == ["k=1"]


def test_the_server_does_both_in_its_rounds(skep):
    create_external(skep, WEEK)
    with Server(skep.warehouse, "--compact-interval", "1"):
        drop_file(skep, "t/k=1/a", days_old=9)
        eventually(lambda: skep.sql("SHOW PARTITIONS t") == ["k=1"])
        age(skep, "k=1", 8)
        drop_file(skep, "t/k=2/a")
        eventually(lambda: skep.sql("SHOW PARTITIONS t") == ["k=2"])


def test_a_longer_period_brings_expired_directories_back(skep):
    create_external(skep, WEEK)
    drop_file(skep, "t/k=1/a", days_old=9)
    after_a_round(skep)
    age(skep, "k=1", 8)
    assert after_a_round(skep) == []
    skep.sql("ALTER TABLE t SET TBLPROPERTIES ('partition.retention.period'='365d')")
    assert after_a_round(skep) == ["k=1"]
