"""Other engines' calls obey the same rule for deleting as statements do."""

import time

from metastore_client import Map
from test_served_catalog import partition, refusal, table


def test_shared_directories_are_left(skep, hms):
    skep.sql("CREATE TABLE kept AS SELECT 1 AS n")
    hms.create_table(table("t", skep.warehouse / "kept"))
    assert "default.kept" in str(refusal(hms.truncate_table, "default", "t"))
    hms.drop_table("default", "t", True)
    hms.create_table(table("p", partitioned=True))
    hms.add_partition(partition("p", "a", skep.warehouse / "kept"))
    hms.drop_partition("default", "p", ["a"], True)
    assert skep.sql("SHOW TABLES; SHOW PARTITIONS p; SELECT n FROM kept") == ["kept", "p", "1"]


def test_a_new_table_does_not_take_the_directory_of_a_renamed_one(skep, hms):
    skep.sql("CREATE EXTERNAL TABLE a (n INT); INSERT INTO a VALUES (1); ALTER TABLE a RENAME TO b")
    # Trino and Spark work out the usual location themselves, and write there.
    assert "in use" in str(refusal(hms.create_table, table("a", skep.warehouse / "a")))
    hms.create_table(table("a"))
    assert skep.sql("SELECT * FROM a; TRUNCATE TABLE a; SELECT n FROM b") == ["1"]


def test_what_a_client_drops_goes_to_the_trash_unless_it_purges(skep, hms):
    skep.sql("CREATE TABLE kept AS SELECT 1 AS n; CREATE TABLE purged AS SELECT 2 AS n")
    hms.drop_table("default", "kept", True)
    environment = {1: Map(ifPurge="TRUE")}
    hms.drop_table_with_environment_context("default", "purged", True, environment)
    assert [line.split("\t")[0] for line in skep.sql("SHOW TRASH")] == ["default.kept"]
    assert skep.sql("UNDROP TABLE kept; SELECT n FROM kept") == ["1"]


def test_a_rollback_takes_away_a_partition_that_a_client_wrote(skep, hms):
    hms.create_table(table("p", partitioned=True))
    time.sleep(0.02)
    hms.add_partition(partition("p", "a"))
    directory = next((skep.warehouse / "p").iterdir())
    (directory / "part-0").write_text("7\n")
    assert skep.sql("ALTER TABLE p EXECUTE ROLLBACK(1); SHOW PARTITIONS p") == []
    assert not directory.exists()
