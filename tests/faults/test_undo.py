"""Undoing, purging and backing up happen wholly or not at all, as does keeping old files."""

import pytest
from faults.sweep import KINDS, OUTCOME_UNKNOWN, Sweep

COLUMNS = "t (n INT) PARTITIONED BY (k INT)"
# Version 2 holds 1, 2 and 3. The latest holds 4 and 5.
CHANGES = """
INSERT INTO t VALUES (1, 1), (2, 1), (3, 2);
INSERT OVERWRITE TABLE t VALUES (4, 1), (5, 3);
ALTER TABLE t DROP PARTITION (k=2);
ALTER TABLE t PARTITION (k=3) RENAME TO PARTITION (k=4);
"""
PLAIN = f"CREATE TABLE {COLUMNS}; {CHANGES}"
ACID = f"""CREATE TRANSACTIONAL TABLE {COLUMNS}; {CHANGES}
ALTER TABLE t PARTITION (k=1) COMPACT 'major' AND WAIT;"""
FLAT = "CREATE TABLE t (n INT); INSERT INTO t VALUES (1); INSERT INTO t VALUES (2);"
IN_DATABASE = f"CREATE DATABASE d; USE d; {ACID} CREATE TABLE u AS SELECT 7 AS n; USE default;"
NOW = "SELECT sum(n) FROM t;"


def at(version):
    return f"SELECT sum(n) FROM t FOR SYSTEM_VERSION AS OF {version};"


# The setup, the statement, the SQL that observes it, and that SQL's rows before and after.
CASES = {
    "overwrite": (
        FLAT,
        "INSERT OVERWRITE TABLE t VALUES (9)",
        NOW + at(3) + at(4),
        ["3", "3", "Error"],
        ["9", "3", "9"],
    ),
    "overwrite_of_partitions": (
        PLAIN,
        "INSERT OVERWRITE TABLE t VALUES (10, 1), (20, 4)",
        NOW + at(2) + at(5),
        ["9", "6", "9"],
        ["30", "6", "9"],
    ),
    "rollback": (
        PLAIN,
        "ALTER TABLE t EXECUTE ROLLBACK(2)",
        NOW + at(2) + at(5),
        ["9", "6", "9"],
        ["6", "6", "9"],
    ),
    "rollback_of_a_rename": (
        PLAIN,
        "ALTER TABLE t EXECUTE ROLLBACK(4)",
        "SELECT max(k) FROM t;" + at(5),
        ["4", "9"],
        ["3", "9"],
    ),
    "transactional_rollback": (
        ACID,
        "ALTER TABLE t EXECUTE ROLLBACK(2)",
        NOW + at(2) + at(5),
        ["9", "6", "9"],
        ["6", "6", "9"],
    ),
    "undrop": (
        ACID + "DROP TABLE t;",
        "UNDROP TABLE t",
        NOW + at(2),
        ["Error", "Error"],
        ["9", "6"],
    ),
    "undrop_database": (
        IN_DATABASE + "DROP DATABASE d CASCADE;",
        "UNDROP DATABASE d",
        "SELECT sum(n) FROM d.t; SELECT n FROM d.u",
        ["Error", "Error"],
        ["9", "7"],
    ),
    "purge_history": (
        PLAIN,
        "ALTER TABLE t PURGE HISTORY",
        NOW + at(2),
        ["9", "6"],
        ["9", "Error"],
    ),
    "drop_partition_purge": (
        PLAIN,
        "ALTER TABLE t DROP PARTITION (k=1) PURGE",
        NOW + at(2),
        ["9", "6"],
        ["5", "Error"],
    ),
}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("case", CASES)
def test_a_fault_leaves_the_old_state_or_the_new(skep, case, kind):
    setup, statement, observe, old, new = CASES[case]
    skep.sql(setup)
    Sweep(skep, observe).check(statement, kind, old, new)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("case", ["overwrite", "rollback", "undrop_database"])
def test_recovery_survives_a_fault_of_its_own(skep, case, kind):
    setup, statement, observe, old, new = CASES[case]
    skep.sql(setup)
    Sweep(skep, observe).check_recovery(statement, kind, old, new)


def trash(skep):
    return [path for path in (skep.warehouse / ".skep/trash").rglob("*") if path.is_file()]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("setup", "statement"),
    [
        (PLAIN, "DROP TABLE t"),
        (PLAIN + "DROP TABLE t;", "UNDROP TABLE t"),
        (ACID, "ALTER TABLE t PARTITION (k=4) COMPACT 'major' AND WAIT"),
    ],
    ids=["drop", "undrop", "cleaning"],
)
def test_no_fault_loses_a_table_or_its_past(skep, setup, statement, kind):
    skep.sql(setup)
    sweep = Sweep(skep, "")
    for description, _ in sweep.faults(statement, kind):
        result = skep.run("-S", "--force", input=f"UNDROP TABLE t; {NOW} {at(2)} {at(5)}")
        assert result.stdout.split() == ["9", "6", "9"], description + result.stderr


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("setup", "statement"),
    [(PLAIN, "DROP TABLE t PURGE"), (PLAIN + "DROP TABLE t;", "PURGE TABLE t")],
    ids=["drop", "trash"],
)
def test_a_purge_leaves_everything_or_nothing(skep, setup, statement, kind):
    skep.sql(setup)
    sweep = Sweep(skep, "")
    for description, result in sweep.faults(statement, kind):
        skep.sql("SHOW DATABASES")
        found = skep.run("-S", "--force", input=f"UNDROP TABLE t; {NOW} {at(2)}").stdout.split()
        is_whole = found == ["9", "6"] and result.returncode != 0
        is_gone = (found, trash(skep)) == ([], [])
        may_be_gone = result.returncode <= 0 or OUTCOME_UNKNOWN in result.stderr
        assert is_whole or (is_gone and may_be_gone), description


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("is_first", [True, False], ids=["first", "second"])
def test_a_fault_leaves_the_earlier_backup_or_the_new(skep, is_first, kind):
    skep.sql(PLAIN + "CREATE TRANSACTIONAL TABLE u (n INT); INSERT INTO u VALUES (1)")
    if not is_first:
        assert skep.run("backup", "copy").returncode == 0
    skep.sql("INSERT OVERWRITE TABLE t VALUES (6, 1); UPDATE u SET n = 2")
    old, new = ([] if is_first else ["9", "1"]), ["11", "2"]

    def backed_up():
        script = f"{NOW} SELECT n FROM u"
        return skep.run("-S", "--warehouse", "copy", "-e", script).stdout.split()

    for description, result in Sweep(skep, "").faults(("backup", "copy"), kind):
        assert backed_up() in ([new] if result.returncode == 0 else [old, new]), description
        again = skep.run("backup", "copy")
        assert (again.returncode, backed_up()) == (0, new), description + again.stderr
        assert not list(skep.directory.rglob(".skep-*")), description
