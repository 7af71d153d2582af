"""A commit to an Iceberg table, or a conversion to one, happens wholly or not at all."""

import pytest
from faults.sweep import KINDS, Sweep
from faults.test_transactional_tables import (
    ACID,
    CHURN,
    FILL,
    MERGE,
    OBSERVE,
    PLAIN,
    ROWS,
    TEXT,
    with_kinds,
)

ICEBERG = f"CREATE TABLE t (n INT) PARTITIONED BY (k INT) STORED BY ICEBERG; {FILL}"
EXPIRE = "ALTER TABLE t EXECUTE EXPIRE_SNAPSHOTS RETAIN LAST 1"
CONVERT = "ALTER TABLE t CONVERT TO ICEBERG"
HISTORY = "SELECT count(*) FROM default.t.snapshots"

# The setup, the statement, and before and after it the number of snapshots and the values of n.
COMMITS = {
    "insert": (ICEBERG, f"INSERT INTO t {ROWS}", "1123", "212345"),
    "overwrite": (ICEBERG, f"INSERT OVERWRITE TABLE t {ROWS}", "1123", "2345"),
    "merge": (ICEBERG, MERGE, "1123", "2245"),
    "truncate": (ICEBERG, "TRUNCATE TABLE t", "1123", "2"),
    "compaction": (ICEBERG + CHURN, "OPTIMIZE TABLE t REWRITE DATA", "32345", "42345"),
}
# The setup, and the values of n.
CONVERSIONS = {"acid": (ACID + CHURN, "2345"), "plain": (PLAIN, "123"), "text": (TEXT, "123")}


class CountingSweep(Sweep):
    """New files have random names, so a state has only the number in each directory."""

    def state(self):
        state = super().state()
        files = (path for path in self.skep.warehouse.glob("t/**/*") if path.is_file())
        state.files = sorted(
            str(path.parent) for path in files if "_skep_conversion" not in path.parts
        )
        return state


@pytest.mark.parametrize(("case", "kind"), with_kinds(COMMITS))
def test_a_commit_leaves_the_old_state_or_the_new(skep, case, kind):
    setup, statement, old, new = COMMITS[case]
    skep.sql(setup)
    CountingSweep(skep, f"{HISTORY}; {OBSERVE}").check(statement, kind, list(old), list(new))


@pytest.mark.parametrize("kind", KINDS)
def test_expiry_never_deletes_what_a_snapshot_needs(skep, kind):
    skep.sql(f"{ICEBERG} {CHURN} OPTIMIZE TABLE t REWRITE DATA")
    sweep = Sweep(skep, f"{HISTORY}; {OBSERVE}", compare_files=False)
    for description, _ in sweep.faults(EXPIRE, kind):
        assert sweep.state().rows in (list("42345"), list("12345")), description
        for snapshot in skep.sql("SELECT snapshot_id FROM default.t.snapshots"):
            assert skep.sql(f"SELECT n FROM t FOR SYSTEM_VERSION AS OF {snapshot}"), description


@pytest.mark.parametrize(("case", "kind"), with_kinds(CONVERSIONS))
def test_a_conversion_leaves_the_old_table_or_the_new(skep, case, kind):
    setup, rows = CONVERSIONS[case]
    skep.sql(setup)
    sweep = CountingSweep(skep, f"{OBSERVE}; {HISTORY}")
    sweep.check(CONVERT, kind, [*rows, "Error"], [*rows, "1"])


@pytest.mark.parametrize(("case", "kind"), with_kinds(CONVERSIONS))
def test_migrate_finishes_a_conversion_that_was_cut_short(skep, case, kind):
    setup, rows = CONVERSIONS[case]
    skep.sql(setup)
    sweep = CountingSweep(skep, f"{OBSERVE}; {HISTORY}")
    _, after = sweep.states(CONVERT, [*rows, "Error"], [*rows, "1"])
    for description, _ in sweep.faults(CONVERT, kind, samples=3):
        result = skep.run("migrate", "--to", "iceberg")
        assert result.returncode == 0, description + result.stdout + result.stderr
        sweep.require([after], description)
        assert not (skep.warehouse / "t/_skep_conversion").exists(), description


@pytest.mark.parametrize("kind", KINDS)
def test_the_recovery_of_a_conversion_can_itself_fail(skep, kind):
    skep.sql(ACID + CHURN)
    sweep = CountingSweep(skep, f"{OBSERVE}; {HISTORY}")
    sweep.check_recovery(CONVERT, kind, [*"2345", "Error"], [*"2345", "1"])
