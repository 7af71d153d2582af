"""Iceberg tables as files: attaching them, writers at once, damage, cleaning and the doctor."""

import json
import os
import shutil
import time

import pytest

CREATE = "CREATE TABLE t (n INT) STORED BY ICEBERG"


def snapshots(skep):
    return skep.sql("SELECT snapshot_id FROM default.t.history ORDER BY made_current_at")


def findings(skep, *flags):
    result = skep.run("doctor", "t", "--json", *flags)
    assert result.returncode == 0, result.stderr
    (report,) = json.loads(result.stdout)["tables"]
    return {finding["kind"]: finding["statements"] for finding in report["findings"]}


def contents(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


def test_rollback_and_cherry_pick(skep):
    skep.sql(f"{CREATE};" + "".join(f"INSERT INTO t VALUES ({n});" for n in (1, 10, 100)))
    first, second, third = snapshots(skep)
    total = "SELECT sum(n) FROM t"
    assert skep.sql(f"{total} FOR SYSTEM_VERSION AS OF {second}") == ["11"]
    assert skep.sql(f"ALTER TABLE t EXECUTE ROLLBACK({first}); {total}") == ["1"]
    assert "not an ancestor" in skep.run("-e", f"ALTER TABLE t EXECUTE ROLLBACK({third})").stderr
    assert skep.sql(f"ALTER TABLE t EXECUTE CHERRY-PICK {third}; {total}") == ["101"]
    assert skep.sql(f"ALTER TABLE t EXECUTE SET_CURRENT_SNAPSHOT({third}); {total}") == ["111"]


def test_writers_at_once_lose_nothing(skep):
    skep.sql("CREATE TABLE t (writer INT, n INT) STORED BY ICEBERG; INSERT INTO t VALUES (0, 0)")
    scripts = [
        *("".join(f"INSERT INTO t VALUES ({w}, {n});" for n in range(12)) for w in (1, 2, 3)),
        *["UPDATE t SET n = n + 1 WHERE writer = 0;" * 6] * 2,
        "OPTIMIZE TABLE t REWRITE DATA; ALTER TABLE t EXECUTE EXPIRE_SNAPSHOTS RETAIN LAST 1;" * 3,
        "SELECT assert_true(count(*) = 1) FROM t WHERE writer = 0;" * 20,
    ]
    for process in [skep.start("-S", "-e", script) for script in scripts]:
        messages = process.communicate()[1]
        assert process.returncode == 0, messages
    totals = skep.sql("SELECT writer, count(*), sum(n) FROM t GROUP BY writer ORDER BY writer")
    assert totals == ["0\t1\t12", "1\t12\t66", "2\t12\t66", "3\t12\t66"]


def test_an_attached_table_follows_its_directory_and_is_never_changed(skep):
    skep.sql(f"{CREATE}; INSERT INTO t VALUES (1)")
    table, other = skep.warehouse / "t", ["--warehouse", skep.directory / "other"]
    for name, place in {"live": table, "fixed": max(table.glob("metadata/*.json"))}.items():
        assert skep.run(*other, "attach", place, "--table", name).returncode == 0
    skep.sql("INSERT INTO t VALUES (2)")
    assert skep.sql("SELECT sum(n) FROM live; SELECT sum(n) FROM fixed", *other) == ["3", "1"]
    before = contents(table)
    for change in (
        "INSERT INTO live VALUES (3)",
        "TRUNCATE TABLE live",
        "OPTIMIZE TABLE live REWRITE DATA",
        "ALTER TABLE fixed ADD COLUMNS (s STRING)",
        "ALTER TABLE fixed EXECUTE EXPIRE_SNAPSHOTS RETAIN LAST 1",
        "ALTER TABLE fixed EXECUTE DELETE ORPHAN-FILES OLDER THAN ('2999-01-01 00:00:00')",
    ):
        assert "read-only" in skep.run(*other, "-e", change).stderr, change
    skep.sql("DROP TABLE live PURGE; DROP TABLE fixed", *other)
    assert contents(table) == before


def test_a_copied_table_reads_its_own_files(skep):
    skep.sql(f"{CREATE}; INSERT INTO t VALUES (1), (2), (4); DELETE FROM t WHERE n = 2")
    shutil.copytree(skep.warehouse / "t", skep.directory / "copy")
    skep.sql("DROP TABLE t")
    assert skep.run("attach", "copy", "--table", "t").returncode == 0
    assert skep.sql("SELECT sum(n) FROM t") == ["5"]
    adopted = skep.run("-e", "ALTER TABLE t SET TBLPROPERTIES ('skep.adopt'='true')")
    assert "only Skep can read it" in adopted.stderr
    assert skep.sql("DELETE FROM t WHERE n = 1; SELECT sum(n) FROM t") == ["4"]
    assert not (skep.warehouse / "t").exists()


@pytest.mark.parametrize("pattern", ["data/*", "metadata/*.avro", "metadata/00002*"])
def test_a_missing_or_cut_file_is_named(skep, pattern):
    skep.sql(f"{CREATE}; INSERT INTO t VALUES (1), (2), (4); DELETE FROM t WHERE n = 2")
    noticed = 0
    for path in list((skep.warehouse / "t").glob(pattern)):
        whole = path.read_bytes()
        for damage in (path.unlink, lambda path=path, cut=whole[:-20]: path.write_bytes(cut)):
            damage()
            result = skep.run("-S", "-e", "SELECT sum(n) FROM t")
            assert result.stdout == "5\n" or path.name in result.stderr
            if result.returncode != 0:
                assert {"missing_files", "unreadable"} & set(findings(skep))
                noticed += 1
        path.write_bytes(whole)
    assert noticed > 0


def test_the_doctors_remedies_cure_what_it_finds(skep):
    properties = "'no_auto_compaction'='true', 'history.expire.max-snapshot-age-ms'='1'"
    skep.sql(
        f"{CREATE} TBLPROPERTIES ({properties});"
        + "INSERT INTO t VALUES (1), (2), (3);" * 5
        + "DELETE FROM t WHERE n = 2; ALTER TABLE t SET PARTITION SPEC (n)"
    )
    old, new = (skep.warehouse / "t/data" / name for name in ("old.parquet", "new.parquet"))
    new.write_text("being written")
    old.write_text("left behind")
    os.utime(old, (time.time() - 4 * 86400,) * 2)
    found = findings(skep, "--verify")
    assert {"piled_up_deletes", "old_partition_spec", "old_snapshots", "orphan_files"} <= set(found)
    skep.sql(";".join(statement for remedy in found.values() for statement in remedy))
    assert findings(skep, "--verify") == {}
    assert (old.exists(), new.exists()) == (False, True)
    assert skep.sql("SELECT count(*), sum(n) FROM t") == ["10\t20"]


def test_the_initiator_merges_small_files(skep):
    skep.sql(f"{CREATE};" + "INSERT INTO t VALUES (1);" * 12)
    assert skep.run("compact").returncode == 0
    files, rows = skep.sql("SELECT count(*) FROM default.t.files; SELECT sum(n) FROM t")
    assert int(files) <= 2
    assert rows == "12"
