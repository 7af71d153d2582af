"""A warehouse, or TMPDIR, on a small file system that has been filled."""

import errno
import os
import subprocess
from pathlib import Path

import pytest
from transactional import Gate

SPILLING = "SET skep.memory.limit=64m; SET skep.threads=1;"


@pytest.fixture
def disk(skep):
    """8 MB, mounted in a namespace that only the program enters. Gives the path for this test."""
    place = skep.directory / "disk"
    place.mkdir()
    mount = ["sh", "-c", 'mount -t tmpfs -o size=8m tmpfs "$0" && echo mounted && exec cat', place]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(["unshare", "--mount", *mount], **pipes) as keeper:
        if not keeper.stdout.readline():
            pytest.skip("this user may not mount a file system")

        def enter():
            os.setns(os.open(f"/proc/{keeper.pid}/ns/mnt", os.O_RDONLY))
            os.chdir(skep.directory)

        start = skep.start
        skep.start = lambda *arguments, **options: start(*arguments, **options, prepare=enter)
        yield Path(f"/proc/{keeper.pid}/root{place}")


def fill(disk):
    with open(disk / "filler", "ab", buffering=0) as filler, pytest.raises(OSError) as failure:
        while True:
            filler.write(bytes(1 << 16))
    assert failure.value.errno == errno.ENOSPC


@pytest.fixture
def warehouse(skep, disk):
    skep.environment["SKEP_WAREHOUSE"] = str(skep.directory / "disk/warehouse")
    skep.sql(
        "CREATE TABLE t (n INT) PARTITIONED BY (k INT); INSERT INTO t VALUES (1, 1), (2, 2);"
        "CREATE TRANSACTIONAL TABLE acid (n INT); INSERT INTO acid VALUES (10);"
        "CREATE DATABASE d; CREATE TABLE d.large AS SELECT space(2000000) AS s"
    )
    return disk / "warehouse"


@pytest.mark.parametrize("is_in_use", [False, True])
def test_queries_and_drops_work_on_a_full_warehouse(skep, disk, warehouse, is_in_use):
    if is_in_use:
        session = skep.start("-S")
        print("SHOW TABLES;", file=session.stdin, flush=True)
        assert session.stdout.readline() == "acid\n"
    total = "SELECT sum(n) FROM (SELECT n FROM t UNION ALL SELECT n FROM acid) u"
    fill(disk)
    assert skep.sql(f"SHOW TABLES; {total}") == ["acid", "t", "13"]
    assert "Free some space" in skep.run("-e", "INSERT INTO t VALUES (3, 3)").stderr
    # Each must leave enough in reserve for the next.
    for statement, left in [("ALTER TABLE t DROP PARTITION (k=1)", 12), ("TRUNCATE TABLE acid", 2)]:
        skep.sql(statement)
        fill(disk)
        assert skep.sql(total) == [str(left)]
    assert skep.sql(f"DROP TABLE d.large; INSERT INTO t VALUES (3, 3); {total}") == ["5"]
    assert list((warehouse / "d.db").iterdir()) == []


def test_dfs_removes_files_from_a_full_warehouse(skep, disk, warehouse):
    fill(disk)
    skep.sql("dfs -rm disk/warehouse/d.db/large/000000_0;")
    assert not (warehouse / "d.db/large/000000_0").exists()


def test_what_a_killed_writer_left_is_removed_from_a_full_warehouse(skep, disk, warehouse):
    rows = f"SELECT n, 9 FROM ({skep.numbers(3)}) s"
    skep.warehouse = warehouse
    gate = Gate(skep)
    writer = gate.hold(f"INSERT INTO t {rows} UNION ALL SELECT n, 9 FROM gate")
    fill(disk)
    writer.kill()
    gate.release()
    result = skep.run("-S", "-e", "SELECT sum(n) FROM t; SHOW LOCKS")
    assert (result.stdout, result.stderr) == ("3\n", "")


def test_a_filling_disk_gives_up_the_oldest_of_the_trash(skep, disk):
    skep.environment["SKEP_WAREHOUSE"] = str(skep.directory / "disk/warehouse")
    for name in ("a", "b", "c"):
        skep.sql(f"CREATE TABLE {name} AS SELECT space(1700000) AS s; DROP TABLE {name}")
    result = skep.run("-e", "CREATE TABLE d AS SELECT space(2500000) AS s")
    assert result.returncode == 0 and "nearly full" in result.stderr, result.stderr
    assert [line.split()[0] for line in skep.sql("SHOW TRASH")] == ["default.b", "default.c"]
    assert skep.sql("UNDROP TABLE b; SELECT length(s) FROM b") == ["1700000"]


def test_a_database_that_has_lost_a_table_to_a_filling_disk_is_not_undropped(skep, disk, warehouse):
    skep.sql("CREATE TABLE d.small AS SELECT 1 AS n; DROP DATABASE d CASCADE")
    skep.sql("CREATE TABLE large AS SELECT space(5000000) AS s")
    assert "the trash has no database d" in skep.run("-e", "UNDROP DATABASE d").stderr


def test_a_drop_on_a_full_disk_says_that_it_is_final(skep, disk, warehouse):
    fill(disk)
    message = skep.run("-S", "-e", "DROP TABLE d.large").stderr
    assert "cannot be undone" in message and "the disk is nearly full" in message


def test_a_table_on_another_disk_has_its_trash_beside_it(skep, disk):
    skep.sql(
        "CREATE TABLE t LOCATION 'disk/t' AS SELECT 1 AS n; INSERT OVERWRITE TABLE t VALUES (2);"
        "DROP TABLE t"
    )
    assert [path.name[:12] for path in disk.iterdir()] == [".skep_trash_"] * 2
    undoing = "UNDROP TABLE t; ALTER TABLE t EXECUTE ROLLBACK(1); ALTER TABLE t PURGE HISTORY"
    assert skep.sql(f"{undoing}; SELECT n FROM t") == ["1"]
    assert [path.name for path in disk.iterdir()] == ["t"]


def large_sort(skep):
    return f"WITH t AS ({skep.numbers(2000)}) SELECT a.n, b.n FROM t a, t b ORDER BY 2, 1"


@pytest.mark.parametrize("trouble", ["small", "full", "missing"])
def test_only_what_needs_tmpdir_fails_and_names_it(skep, disk, trouble):
    skep.environment["TMPDIR"] = str(skep.directory / ("gone" if trouble == "missing" else "disk"))
    if trouble == "full":
        fill(disk)
    assert skep.sql(f"SELECT sum(n) FROM ({skep.numbers(4)}) t") == ["6"]
    for statement in [
        large_sort(skep),
        "CREATE TEMPORARY TABLE t AS SELECT space(9000000) AS s",
    ]:
        result = skep.run("-S", "-e", SPILLING + statement)
        assert result.returncode == 1
        assert "TMPDIR" in result.stderr and "out of memory" not in result.stderr


def test_spilled_rows_are_private_and_the_next_run_removes_them(skep):
    scratch = skep.directory / "scratch"
    scratch.mkdir()
    skep.environment["TMPDIR"] = str(scratch)
    query = skep.start("-S", "-e", SPILLING + large_sort(skep))
    assert query.stdout.readline()
    assert skep.sql("SELECT 1") == ["1"]
    query.kill()
    query.wait()
    assert [path for path in scratch.rglob("*") if path.is_file()], "nothing was spilled"
    assert [path.stat().st_mode & 0o077 for path in scratch.iterdir()] == [0]
    assert skep.sql("SELECT 1") == ["1"]
    assert list(scratch.iterdir()) == []


def test_tmpdir_serves_though_the_usual_name_in_it_is_taken(skep):
    scratch, elsewhere = skep.directory / "scratch", skep.directory / "elsewhere"
    scratch.mkdir()
    (elsewhere / "kept").mkdir(parents=True)
    skep.environment["TMPDIR"] = str(scratch)
    taken = scratch / f"skep-tables-{os.geteuid()}"
    taken.symlink_to(elsewhere)
    session = skep.start("-S")
    script = "CREATE TEMPORARY TABLE t AS SELECT 7 AS n; SELECT n FROM t;"
    print(script, file=session.stdin, flush=True)
    assert session.stdout.readline() == "7\n"
    assert skep.sql(script) == ["7"]
    assert {path.stat().st_mode & 0o777 for path in set(scratch.iterdir()) - {taken}} == {0o700}
    session.kill()
    session.wait()
    assert skep.sql("SELECT 1") == ["1"]
    assert list(scratch.iterdir()) == [taken]
    assert list(elsewhere.iterdir()) == [elsewhere / "kept"]
