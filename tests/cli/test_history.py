"""What a history records, for how long it keeps files, and what it will not vouch for."""

import ctypes
import getpass
import os
import shutil
import time

import pytest
from permissions import PR_CAPBSET_DROP, obey_permissions
from test_permissions import admit_reader, permissions
from transactional import Gate

TWO_FILES = "CREATE TABLE t (n INT); INSERT INTO t VALUES (1); INSERT INTO t VALUES (2);"
CAP_FOWNER = 3
SECRET = "ann@example.com"


def history(skep, table="t"):
    return [line.split("\t") for line in skep.sql(f"SHOW HISTORY {table}")]


def at(skep, version, table="t"):
    """The sum of n, or else the error."""
    result = skep.run("-S", "-e", f"SELECT sum(n) FROM {table} FOR SYSTEM_VERSION AS OF {version}")
    return result.stdout.strip() or result.stderr


def kept(skep):
    return sorted(path for path in (skep.warehouse / ".skep/trash").rglob("*") if path.is_file())


def holders(skep, text):
    files = (path for path in skep.directory.rglob("*") if path.is_file())
    return [path for path in files if text.encode() in path.read_bytes()]


def test_each_change_has_a_row(skep):
    statements = [
        "CREATE TABLE t (n INT) PARTITIONED BY (k INT)",
        "INSERT INTO t VALUES (1, 1), (22, 1), (333, 2)",
        "INSERT OVERWRITE TABLE t PARTITION (k=1) VALUES (4)",
        "ALTER TABLE t DROP PARTITION (k=2)",
    ]
    skep.sql(
        ";".join(statements) + "; ANALYZE TABLE t PARTITION (k) COMPUTE STATISTICS FOR COLUMNS"
    )
    rows = history(skep)
    assert [[row[0], *row[2:]] for row in rows] == [
        ["1", getpass.getuser(), statements[0], "NULL", "0", "0", "0", "0"],
        ["2", getpass.getuser(), statements[1], "k=1,k=2", "3", "0", "9", "0"],
        ["3", getpass.getuser(), statements[2], "k=1", "1", "2", "2", "5"],
        ["4", getpass.getuser(), statements[3], "k=2", "0", "1", "0", "4"],
    ]
    for row, total in zip(rows, ["NULL", "356", "337", "4"], strict=True):
        assert skep.sql(f"SELECT sum(n) FROM t FOR SYSTEM_TIME AS OF '{row[1]}'") == [total]


def test_an_iceberg_tables_history_is_its_snapshots(skep):
    skep.sql("""CREATE TABLE t (n INT) STORED BY ICEBERG; INSERT INTO t VALUES (1), (20);
                INSERT OVERWRITE TABLE t VALUES (300)""")
    rows = history(skep)
    assert [[row[3], *row[5:7]] for row in rows] == [["append", "2", "0"], ["overwrite", "1", "2"]]
    assert [at(skep, row[0]) for row in rows] == ["21", "300"]


def test_a_statement_is_recorded_on_one_line_and_without_secrets(skep):
    skep.sql(
        "CREATE TABLE t (s STRING); SET hivevar:api_token=hunter2; SET hivevar:day=monday;"
        "INSERT INTO t -- of today\n VALUES\t('${day}'),\n ('${api_token}'), ('a -- b');"
        f"INSERT INTO t VALUES ('{'é' * 3000}')"
    )
    _, short, long = (row[3] for row in history(skep))
    assert short == "INSERT INTO t VALUES ('monday'), ('***'), ('a -- b')"
    assert long.endswith("éé...") and len(long.encode()) <= 1003


def test_the_values_written_to_a_private_table_are_not_in_the_metastore(skep):
    skep.sql("CREATE TABLE t (s STRING, n INT)")
    (skep.warehouse / "t").chmod(0o700)
    skep.sql(f"INSERT INTO t VALUES ('{SECRET}', 52000)")
    assert history(skep)[1][3] == "INSERT INTO t VALUES (?, ?)"
    assert holders(skep, SECRET) == [skep.warehouse / "t/000000_0"]


def test_files_expire_with_no_daemon(skep):
    skep.sql(TWO_FILES + "SET fs.trash.interval=0.05; INSERT OVERWRITE TABLE t VALUES (9)")
    skep.sql("CREATE TABLE u AS SELECT 1 AS n; SET fs.trash.interval=0.05; DROP TABLE u")
    time.sleep(3.1)
    assert skep.sql("SELECT 1; SHOW TRASH") == ["1"]
    assert list((skep.warehouse / ".skep/trash").iterdir()) == []
    assert "its files have expired" in at(skep, 3)
    assert "expired" in skep.run("-e", "ALTER TABLE t EXECUTE ROLLBACK(3)").stderr
    assert at(skep, 4) == "9"


def test_the_tables_property_outranks_the_setting_and_applies_to_what_is_kept(skep):
    retain = "ALTER TABLE t SET TBLPROPERTIES ('skep.history.retention'='{}');"
    skep.sql(TWO_FILES + retain.format("7 days") + "SET fs.trash.interval=0; TRUNCATE TABLE t")
    assert at(skep, 3) == "3"
    skep.sql(retain.format("0"))
    assert "expired" in at(skep, 3)
    assert kept(skep) == []


def test_files_do_not_expire_under_a_query(skep):
    gate = Gate(skep)
    skep.sql(TWO_FILES + "SET fs.trash.interval=0.05; TRUNCATE TABLE t")
    gate.hold("SELECT n FROM gate UNION ALL SELECT n FROM t FOR SYSTEM_VERSION AS OF 3")
    time.sleep(3.1)
    skep.sql("SELECT 1")
    assert sorted(gate.release()[1]) == ["0", "1", "2"]
    skep.sql("SELECT 1")
    assert kept(skep) == []


def test_old_revisions_are_forgotten_but_never_those_that_can_be_undone(skep):
    inserts = "INSERT INTO t VALUES (1);" * 130
    skep.sql(f"SET fs.trash.interval=0; CREATE TABLE t (n INT); {inserts}")
    first = int(history(skep)[0][0])
    assert 1 < first < 31 and "has expired" in at(skep, first - 1)
    assert at(skep, first) == str(first - 1)
    skep.sql(inserts)
    assert at(skep, 131) == "130"


@pytest.mark.parametrize("transactional", ["false", "true"])
def test_a_purge_leaves_no_trace_of_a_deleted_value(skep, transactional):
    removal = "DELETE FROM t WHERE s = " if transactional == "true" else ""
    removal = removal or "INSERT OVERWRITE TABLE t SELECT * FROM t WHERE s <> "
    session = skep.start("-S")  # It keeps the metastore's log in being.
    skep.sql(
        "CREATE TABLE t (s STRING) STORED AS ORC "
        f"TBLPROPERTIES ('orc.compress'='NONE', 'transactional'='{transactional}');"
    )
    print("SHOW TABLES;", file=session.stdin, flush=True)
    assert session.stdout.readline() == "t\n"
    skep.sql(f"INSERT INTO t VALUES ('{SECRET}'), ('bob'); {removal}'{SECRET}'")
    assert holders(skep, SECRET)
    assert skep.sql("ALTER TABLE t PURGE HISTORY; SELECT s FROM t") == ["bob"]
    assert holders(skep, SECRET) == []


@pytest.mark.parametrize(
    "statement",
    [
        "DROP TABLE t PURGE",
        "DROP TABLE t; PURGE TABLE t",
        "DROP TABLE t; PURGE TRASH",
        "ALTER TABLE t SET TBLPROPERTIES ('auto.purge'='true'); DROP TABLE t",
        "ALTER TABLE t SET TBLPROPERTIES ('skip.trash'='true'); DROP TABLE t",
    ],
)
def test_a_purged_table_takes_its_earlier_versions_along(skep, statement):
    skep.sql(f"CREATE TABLE t AS SELECT '{SECRET}' AS s; INSERT OVERWRITE TABLE t VALUES ('x')")
    skep.sql(statement)
    assert holders(skep, SECRET) == []
    assert list((skep.warehouse / ".skep/trash").iterdir()) == []


def be_nobody_special():
    obey_permissions()
    assert ctypes.CDLL(None).prctl(PR_CAPBSET_DROP, CAP_FOWNER, 0, 0, 0) == 0


def rewrite_in_place(path):
    path.write_text(path.read_text().replace("1", "7"))


@pytest.mark.parametrize("damage", [os.remove, rewrite_in_place])
@pytest.mark.parametrize("where", ["table", "trash"])
def test_a_version_whose_files_were_changed_is_refused(skep, where, damage):
    skep.sql(TWO_FILES + ("TRUNCATE TABLE t" if where == "trash" else ""))
    damage(kept(skep)[0] if where == "trash" else skep.warehouse / "t/000000_0")
    assert "changed by another program" in at(skep, 3)
    assert "is not available" in skep.run("-e", "ALTER TABLE t EXECUTE ROLLBACK(3)").stderr


@pytest.mark.parametrize("part", ["", "/bucket_00000"])
def test_a_version_is_refused_without_a_delta_that_only_it_reads(skep, part):
    skep.sql(TWO_FILES.replace("TABLE", "TRANSACTIONAL TABLE"))
    skep.sql("INSERT OVERWRITE TABLE t VALUES (9)")
    (os.remove if part else shutil.rmtree)(f"{skep.warehouse}/t/delta_0000001_0000001_0000{part}")
    assert "changed by another program" in at(skep, 3)


def test_a_table_is_not_undropped_in_part(skep):
    skep.sql(TWO_FILES + "DROP TABLE t")
    kept(skep)[0].unlink()
    assert "some of its files are gone" in skep.run("-e", "UNDROP TABLE t").stderr


def test_what_another_program_added_gets_a_version_before_it_is_overwritten(skep):
    skep.sql(TWO_FILES)
    time.sleep(0.02)
    (skep.warehouse / "t/theirs").write_text("40\n")
    assert at(skep, 3) == "3"
    assert "EXECUTE ROLLBACK(4)" in skep.run("-e", "INSERT OVERWRITE TABLE t VALUES (9)").stderr
    assert history(skep)[3][3] == "(files changed by another program)"
    assert [at(skep, version) for version in (3, 4, 5)] == ["3", "43", "9"]
    assert skep.sql("ALTER TABLE t EXECUTE ROLLBACK(4); SELECT sum(n) FROM t") == ["43"]


@pytest.mark.parametrize("change", ["add", "remove", "remove all"])
def test_partitions_that_skep_never_listed_are_judged_by_their_times(skep, change):
    for k in range(70):
        (skep.directory / f"lake/k={k}").mkdir(parents=True)
        skep.write(f"lake/k={k}/a", "1\n")
        skep.write(f"lake/k={k}/b", "1\n")
    skep.sql(
        "CREATE EXTERNAL TABLE t (n INT) PARTITIONED BY (k INT) LOCATION 'lake';MSCK REPAIR TABLE t"
    )
    skep.sql("INSERT OVERWRITE TABLE t VALUES (0, 0)")
    assert at(skep, 2) == "140"
    if change == "add":
        skep.write("lake/k=5/c", "1\n")
    elif change == "remove":
        (skep.directory / "lake/k=5/a").unlink()
    else:
        shutil.rmtree(skep.directory / "lake/k=5")
    assert "the files of partition k=5" in at(skep, 2)
    assert skep.sql("SELECT sum(n) FROM t FOR SYSTEM_VERSION AS OF 2 WHERE k <> 5") == ["138"]


def test_a_moved_warehouse_keeps_its_history(skep):
    skep.sql(TWO_FILES + "TRUNCATE TABLE t; DROP TABLE t")
    skep.warehouse.rename(skep.directory / "moved")
    script = "UNDROP TABLE t; ALTER TABLE t EXECUTE ROLLBACK(3); SELECT sum(n) FROM t"
    assert skep.sql(script, "--warehouse", "moved") == ["3"]


def test_hadoops_checksum_does_not_outlive_the_file_that_a_rollback_removes(skep):
    skep.sql(TWO_FILES + "INSERT OVERWRITE TABLE t VALUES (9)")
    (skep.warehouse / "t/.000000_0.crc").write_text("of 9")
    skep.sql("ALTER TABLE t EXECUTE ROLLBACK(2)")
    assert [path.name for path in (skep.warehouse / "t").iterdir()] == ["000000_0"]


@pytest.mark.skipif(os.geteuid() != 0, reason="it takes two kinds of user")
@pytest.mark.parametrize("closed", ["d.db", "d.db/t", "d.db/t/y=1", "d.db/t/y=1/k=1"])
@pytest.mark.parametrize(
    ("removal", "undoing"),
    [
        ("INSERT OVERWRITE TABLE d.t VALUES (9, 1, 1)", "ALTER TABLE d.t EXECUTE ROLLBACK(2)"),
        ("ALTER TABLE d.t DROP PARTITION (y=1)", "ALTER TABLE d.t EXECUTE ROLLBACK(2)"),
        ("DROP TABLE d.t", "UNDROP TABLE d.t"),
        ("DROP DATABASE d CASCADE", "UNDROP DATABASE d"),
    ],
)
def test_the_trash_shuts_out_whoever_the_table_did(skep, closed, removal, undoing):
    skep.sql(
        "CREATE DATABASE d; CREATE TABLE d.t (n INT) PARTITIONED BY (y INT, k INT);"
        "INSERT INTO d.t VALUES (1, 1, 1)"
    )
    directory = skep.warehouse / closed
    os.chown(directory, 4321, 4321)
    directory.chmod(0o2750)
    admit_reader(directory, 1234)
    before = permissions(directory)
    skep.sql(removal)
    (file,) = kept(skep)
    result = skep.run("-e", f"dfs -cat {file}", prepare=obey_permissions)
    assert "Permission denied" in result.stderr
    assert skep.sql(f"{undoing}; SELECT n FROM d.t") == ["1"]
    assert permissions(directory) == before


def test_what_belongs_to_no_table_can_be_copied_back(skep):
    (skep.directory / "out").mkdir()
    skep.write("out/report", "precious\n")
    message = skep.run("-e", "INSERT OVERWRITE DIRECTORY 'out' SELECT 1").stderr
    (place,) = (line.split(" from ")[1] for line in message.splitlines() if "copy them" in line)
    assert skep.sql(f"dfs -cat {place};") == ["precious"]
    skep.sql("dfs -rm -r -skipTrash out;")
    assert [str(path) for path in kept(skep)] == [place]


def test_files_that_another_program_put_into_a_managed_table_survive_their_unregistering(skep):
    skep.sql("CREATE TABLE t (n INT) PARTITIONED BY (k INT)")
    time.sleep(0.02)
    (skep.warehouse / "t/k=1").mkdir()
    (skep.warehouse / "t/k=1/theirs").write_text("7\n")
    skep.sql("MSCK REPAIR TABLE t; ALTER TABLE t EXECUTE ROLLBACK(1)")
    assert (skep.warehouse / "t/k=1/theirs").exists()


def test_a_query_of_an_exchanged_partition_holds_up_its_new_table(skep):
    gate = Gate(skep)
    skep.sql(
        "CREATE TABLE t (n INT) PARTITIONED BY (k INT); CREATE TABLE u LIKE t;"
        "INSERT INTO t VALUES (1, 1); ALTER TABLE u EXCHANGE PARTITION (k=1) WITH TABLE t"
    )
    gate.hold("SELECT n FROM gate UNION ALL SELECT n FROM t FOR SYSTEM_VERSION AS OF 2")
    overwrite = "SET skep.lock.timeout.seconds=0; INSERT OVERWRITE TABLE u VALUES (2, 1)"
    assert "gave up waiting" in skep.run("-e", overwrite).stderr
    assert sorted(gate.release()[1]) == ["0", "1"]
    skep.sql(overwrite)
    assert "exchanged away" in at(skep, 2)


def test_a_purge_reaches_statistics_and_the_names_of_partitions(skep):
    skep.sql(
        "CREATE TRANSACTIONAL TABLE t (n BIGINT) PARTITIONED BY (k STRING);"
        "INSERT INTO t VALUES (987654321, 'a'), (1, 'a'), (2, 'customer17');"
        "ANALYZE TABLE t PARTITION (k) COMPUTE STATISTICS FOR COLUMNS; DELETE FROM t WHERE n > 1;"
        "ALTER TABLE t PARTITION (k='customer17') COMPACT 'major' AND WAIT;"
        "ALTER TABLE t DROP PARTITION (k='customer17'); ALTER TABLE t PURGE HISTORY"
    )
    assert holders(skep, "987654321") == holders(skep, "customer17") == []


def test_dropping_a_link_says_where_the_files_still_are(skep):
    skep.sql(TWO_FILES)
    (skep.warehouse / "t").rename(skep.directory / "real")
    (skep.warehouse / "t").symlink_to("../real")
    assert f"only a link to {skep.directory}/real" in skep.run("-e", "DROP TABLE t").stderr
    assert skep.sql("UNDROP TABLE t; SELECT sum(n) FROM t") == ["3"]


def test_no_table_can_lie_in_the_trash(skep):
    skep.sql(TWO_FILES + "DROP TABLE t")
    (skep.directory / "link").symlink_to(kept(skep)[0].parent)
    for location in (kept(skep)[0].parent, "link"):
        create = f"CREATE EXTERNAL TABLE r (n INT) LOCATION '{location}'"
        assert "is in the trash" in skep.run("-e", create).stderr


def test_a_read_only_directory_is_erased_too(skep):
    skep.sql("CREATE TABLE t (n INT) PARTITIONED BY (k INT); INSERT INTO t VALUES (1, 1)")
    (skep.warehouse / "t/k=1").chmod(0o555)
    result = skep.run("-e", "DROP TABLE t; PURGE TRASH", prepare=obey_permissions)
    assert (result.returncode, kept(skep)) == (0, []), result.stderr


@pytest.mark.skipif(os.geteuid() != 0, reason="it takes two kinds of user")
def test_a_purge_concerns_only_what_its_user_may_change(skep):
    skep.sql(TWO_FILES + "CREATE TABLE u AS SELECT 1 AS n")
    os.chown(skep.warehouse / "t", 4321, 4321)
    skep.sql("SET fs.trash.interval=0.001; TRUNCATE TABLE t")
    time.sleep(0.1)

    def purge(table):
        return skep.run("-e", f"ALTER TABLE {table} PURGE HISTORY", prepare=be_nobody_special)

    assert purge("u").returncode == 0
    assert "may not change" in purge("t").stderr
    assert len(history(skep)) == 4
