"""Several processes on one transactional table.

$SKEP_STRESS_SECONDS says how long money is moved, and $SKEP_SEED between which accounts.
"""

import collections
import contextlib
import os
import random
import shutil
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from transactional import PATIENCE, Gate, compact_and_check, wait_until

SEED = os.environ.get("SKEP_SEED", "1")
SECONDS = float(os.environ.get("SKEP_STRESS_SECONDS", "3"))
ROWS = "SELECT n FROM t ORDER BY n"
COMPACT = "ALTER TABLE t PARTITION (k=1) COMPACT 'major' AND WAIT"
DELTAS = ["delta_0000001_0000001_0000", "delta_0000002_0000002_0000"]
HELD_INSERT = "INSERT INTO t SELECT n + 9, 1 FROM gate"
HELD_QUERY = "SELECT t.n FROM t JOIN gate ON t.n > gate.n ORDER BY 1"


@pytest.fixture
def gate(skep):
    """Also makes t, which has 1 and 2 in partition k=1, from two writes, and 3 in k=2."""
    skep.sql(
        "CREATE TRANSACTIONAL TABLE t (n INT) PARTITIONED BY (k INT);"
        "INSERT INTO t VALUES (1, 1), (3, 2); INSERT INTO t VALUES (2, 1)"
    )
    return Gate(skep)


def show(skep, what):
    return [line.split("\t") for line in skep.sql("SHOW " + what)]


def directories(skep):
    return sorted(path.name for path in (skep.warehouse / "t/k=1").iterdir())


def held_update(key):
    return f"UPDATE t SET n = n + 10 WHERE k = {key} AND n > (SELECT max(n) FROM gate)"


def freeze(skep, process):
    """Stops a process, but never while it holds the metastore's write lock."""
    with skep.exclude_writers():
        process.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, process.pid, os.WSTOPPED)


def test_the_first_committer_wins(skep, gate):
    gate.hold(held_update(1))
    skep.sql(f"DELETE FROM t WHERE n = 1; {COMPACT}")
    status, _, messages = gate.release()
    assert status == 1 and "write conflict on default.t partition k=1" in messages
    assert skep.sql(f"{ROWS}; {held_update(1)}; {ROWS}") == ["2", "3", "3", "12"]


def test_updates_of_different_partitions_do_not_conflict(skep, gate):
    gate.hold(held_update(2))
    skep.sql("DELETE FROM t WHERE n = 1")
    assert gate.release() == (0, [], "")
    assert skep.sql(ROWS) == ["2", "13"]


def test_an_update_neither_sees_nor_conflicts_with_a_later_insert(skep, gate):
    gate.hold(held_update(1))
    skep.sql("INSERT INTO t VALUES (4, 1)")
    assert gate.release() == (0, [], "")
    assert skep.sql(ROWS) == ["3", "4", "11", "12"]


def test_an_update_finds_its_rows_after_a_compaction(skep, gate):
    gate.hold(held_update(1))
    skep.sql(COMPACT)
    assert gate.release() == (0, [], "")
    assert compact_and_check(skep, ROWS) == ["3", "11", "12"]


def test_two_inserts_do_not_conflict(skep, gate):
    gate.hold(HELD_INSERT)
    assert skep.sql(f"INSERT INTO t VALUES (4, 1); {ROWS}") == [*"1234"]
    assert gate.release() == (0, [], "")
    assert skep.sql(ROWS) == [*"12349"]


def test_the_cleaner_spares_a_reader_and_says_so(skep, gate):
    gate.hold(HELD_QUERY)
    skep.sql(f"DELETE FROM t WHERE n = 1; {COMPACT}")
    assert skep.run("compact").returncode == 0
    (compaction,) = show(skep, "COMPACTIONS")
    assert compaction[5] == "ready for cleaning"
    assert f"transaction {gate.transaction()}" in compaction[10]
    assert set(DELTAS) < set(directories(skep))
    assert skep.sql(ROWS) == ["2", "3"]

    assert gate.release() == (0, [*"123"], "")
    assert compact_and_check(skep, ROWS) == ["2", "3"]
    assert directories(skep) == ["base_0000003"]
    assert [row[5] for row in show(skep, "COMPACTIONS")] == ["succeeded"]


def test_an_overwrite_does_not_take_a_readers_files(skep, gate):
    gate.hold(HELD_QUERY)
    skep.sql("INSERT OVERWRITE TABLE t VALUES (4, 1)")
    assert skep.run("compact").returncode == 0
    assert directories(skep) == ["base_0000003", *DELTAS]
    assert gate.release() == (0, [*"123"], "")
    assert compact_and_check(skep, ROWS) == ["3", "4"]


def test_a_killed_reader_holds_nothing_back(skep, gate):
    reader = gate.hold(HELD_QUERY)
    skep.sql(COMPACT)
    reader.kill()
    gate.release()
    assert compact_and_check(skep, ROWS) == [*"123"]


def test_a_reader_of_another_table_holds_nothing_back(skep, gate):
    skep.sql("CREATE TRANSACTIONAL TABLE u (n INT); INSERT INTO u VALUES (1)")
    gate.hold("SELECT u.n FROM u JOIN gate ON u.n > gate.n")
    skep.sql(COMPACT)
    assert directories(skep) == ["base_0000002"]
    assert gate.release() == (0, ["1"], "")


def test_an_open_write_limits_a_compaction(skep, gate):
    gate.hold(HELD_INSERT)
    skep.sql(f"INSERT INTO t VALUES (4, 1); {COMPACT}; {COMPACT}")
    assert directories(skep) == ["base_0000002", "delta_0000004_0000004_0000"]
    assert "write id 3, which is still open" in show(skep, "COMPACTIONS")[-1][10]
    assert gate.release() == (0, [], "")
    assert skep.sql(f"{ROWS}; {COMPACT}; {ROWS}") == [*"12349"] * 2
    assert directories(skep) == ["base_0000004"]


def test_show_locks_names_the_holder_and_the_waiter(skep, gate):
    writer = gate.hold(HELD_INSERT)
    waiter = skep.start("-S", "-e", "INSERT OVERWRITE TABLE t PARTITION (k=1) VALUES (4)")
    wait_until(lambda: len(show(skep, "LOCKS t")) == 2)
    held, waiting = show(skep, "LOCKS t")
    assert held[1:7] == ["default", "t", "NULL", "ACQUIRED", "", "SHARED_WRITE"]
    assert waiting[1:7] == ["default", "t", "k=1", "WAITING", held[0], "EXCL_WRITE"]
    assert (held[12], waiting[12]) == (f"skep process {writer.pid}", f"skep process {waiter.pid}")
    assert [row[:2] for row in show(skep, "TRANSACTIONS")] == [
        [held[7], "OPEN"],
        [waiting[7], "OPEN"],
    ]
    assert gate.release() == (0, [], "")
    assert waiter.wait(PATIENCE) == 0
    assert skep.sql(f"{ROWS}; SHOW LOCKS; SHOW TRANSACTIONS") == ["3", "4"]


def test_an_aborted_write_frees_its_locks_and_never_commits(skep, gate):
    gate.hold(HELD_INSERT)
    transaction = gate.transaction()
    skep.sql(f"ABORT TRANSACTIONS {transaction}")
    assert show(skep, "LOCKS") == []
    status, _, messages = gate.release()
    assert status == 1 and f"transaction {transaction} was aborted" in messages
    assert [row[:2] for row in show(skep, "TRANSACTIONS")] == [[transaction, "ABORTED"]]
    assert compact_and_check(skep, ROWS) == [*"123"]
    assert "is not open" in skep.run("-e", f"ABORT TRANSACTIONS {transaction}").stderr


@pytest.mark.parametrize("statement", [HELD_INSERT, HELD_QUERY], ids=["writer", "reader"])
def test_a_stopped_process_times_out(skep, gate, statement):
    process = gate.hold(statement, "--hiveconf", "hive.txn.timeout=2s")
    freeze(skep, process)
    wait_until(lambda: show(skep, "TRANSACTIONS")[0][1] == "ABORTED")
    skep.sql(f"INSERT INTO t VALUES (4, 1); {COMPACT}")
    assert [name[:4] for name in directories(skep)] == ["base"]
    process.send_signal(signal.SIGCONT)
    assert gate.release()[0] == 1
    assert compact_and_check(skep, ROWS) == [*"1234"]


def test_heartbeats_keep_a_long_statement_alive(skep, gate):
    gate.hold(HELD_INSERT, "--hiveconf", "hive.txn.timeout=2s")

    def has_outlived_its_timeout():
        ((_, state, started, heartbeat, *_),) = show(skep, "TRANSACTIONS")
        assert state == "OPEN"
        time.sleep(0.25)
        return int(heartbeat) - int(started) > 2500

    wait_until(has_outlived_its_timeout)
    assert gate.release() == (0, [], "")


def test_background_requests_are_finished_before_exit(skep, gate):
    skep.sql(f"ALTER TABLE t PARTITION (k=1) COMPACT 'minor'; {ROWS}")
    assert directories(skep) == ["delta_0000001_0000002"]
    skep.sql(
        "SET hive.compactor.initiator.on=true; SET hive.compactor.delta.num.threshold=1;"
        "INSERT INTO t VALUES (4, 1)"
    )
    assert directories(skep) == ["base_0000003"]
    assert [row[5] for row in show(skep, "COMPACTIONS")] == ["succeeded"] * 2


def test_deletes_beyond_the_memory_budget_are_still_applied(skep):
    """Their bitmap takes 85 kB, and a scan may keep an eighth of a thread's share: 64 kB."""
    count = 600_000
    small = "SET skep.memory.limit=2MB; SET skep.threads=4;"
    source = f"SELECT n, hash(md5(string(n))) FROM ({skep.numbers(count)}) s"
    skep.sql(
        "CREATE TRANSACTIONAL TABLE t (n INT, noise INT) "
        "TBLPROPERTIES ('orc.stripe.size'='262144');"
        f"INSERT INTO t {source} WHERE n < 400000; INSERT INTO t {source} WHERE n >= 400000;"
        "DELETE FROM t WHERE n % 7 = 0; DELETE FROM t WHERE n % 1000 = 1"
    )
    kept = [n for n in range(count) if n % 7 != 0 and n % 1000 != 1]
    query = "SELECT count(*), sum(n) FROM t;"
    compactions = (f"ALTER TABLE t COMPACT '{kind}' AND WAIT;" for kind in ("minor", "major"))
    script = small + query + "".join(compaction + query for compaction in compactions)
    assert skep.sql(script) == [f"{len(kept)}\t{sum(kept)}"] * 3


# For a backup, even if the tests run on PostgreSQL.
OWN_METASTORE = ("--metastore", "copy/.skep")


class Bank:
    """Writers, compactors, readers and a backup, each with a thread of its own."""

    ACCOUNTS, BRANCHES, OPENING = 32, 16, 1000

    def __init__(self, skep):
        self.skep = skep
        self.durations = {"writer": 1.0, "compactor": 1.0, "backup": 1.0}
        skep.sql(
            "CREATE TRANSACTIONAL TABLE account (id INT, balance INT, moves INT) "
            "PARTITIONED BY (branch INT);"
            f"INSERT INTO account SELECT n, {self.OPENING}, 0, n % {self.BRANCHES} "
            f"FROM ({skep.numbers(self.ACCOUNTS)}) s"
        )
        self.deadline = time.monotonic() + SECONDS

    def is_open(self):
        return time.monotonic() < self.deadline

    def run(self, role, chance, *arguments):
        """Kills one process in three, at any moment of the time that such a process takes."""
        started = time.monotonic()
        process = self.skep.start("-S", *arguments)
        if chance.random() < 1 / 3:
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(chance.uniform(0, self.durations[role]))
            process.kill()
        stdout, stderr = process.communicate(timeout=3 * PATIENCE)
        assert process.returncode in (0, 1, -signal.SIGKILL), stderr
        if process.returncode >= 0:
            self.durations[role] = time.monotonic() - started
        return process.returncode, stdout, stderr

    def transfer(self, chance):
        payer, payee = chance.sample(range(self.ACCOUNTS), 2)
        amount = chance.randint(1, 99)
        return (
            f"MERGE INTO account a USING (SELECT {payer} AS id, -{amount} AS amount UNION ALL "
            f"SELECT {payee}, {amount}) s ON a.id = s.id WHEN MATCHED THEN "
            "UPDATE SET balance = balance + s.amount, moves = moves + 1; SELECT 'done';"
        )

    def write(self, chance, counts):
        pending = []
        while self.is_open():
            pending += [self.transfer(chance) for _ in range(4 - len(pending))]
            status, stdout, stderr = self.run("writer", chance, "-e", "".join(pending))
            done = stdout.count("done")
            counts["transfers"] += done
            if status == 1:
                assert "write conflict" in stderr, stderr
                counts["conflicts"] += 1
            counts["writers killed"] += status < 0
            pending = pending[done:] if status == 1 else []

    def compact(self, chance, counts):
        while self.is_open():
            script = "".join(
                f"ALTER TABLE account PARTITION (branch={chance.randrange(self.BRANCHES)}) "
                f"COMPACT '{chance.choice(['minor', 'major'])}' AND WAIT; SELECT 'done';"
                for _ in range(4)
            )
            arguments = ["compact"] if chance.random() < 0.2 else ["-e", script]
            status, stdout, stderr = self.run("compactor", chance, *arguments)
            # It may have shared a request with a worker that was then killed.
            assert status != 1 or "worker died" in stderr, stderr
            counts["compactions"] += stdout.count("done")
            counts["compactors killed"] += status < 0

    def read(self, chance, counts):
        latest = 0
        query = "SELECT sum(balance), count(*), count(DISTINCT id), sum(moves) FROM account;"
        while self.is_open():
            for line in self.skep.sql(query * 5):
                *totals, moves = map(int, line.split("\t"))
                assert totals == [self.ACCOUNTS * self.OPENING, self.ACCOUNTS, self.ACCOUNTS]
                assert moves % 2 == 0 and moves >= latest
                latest = moves
                counts["reads"] += 1

    def back_up(self, chance, counts):
        """A run that is killed leaves the earlier backup, or completes when that is next opened."""
        latest = 0
        query = "SELECT sum(balance), count(*), count(DISTINCT id), sum(moves) FROM account"
        assert self.skep.run("backup", "copy").returncode == 0
        while True:
            (line,) = self.skep.sql(query, "--warehouse", "copy", *OWN_METASTORE)
            *totals, moves = map(int, line.split("\t"))
            assert totals == [self.ACCOUNTS * self.OPENING, self.ACCOUNTS, self.ACCOUNTS]
            assert moves % 2 == 0 and moves >= latest
            latest = moves
            counts["backups"] += 1
            if not self.is_open():
                return shutil.rmtree(self.skep.directory / "copy")
            status, _, stderr = self.run("backup", chance, "backup", "copy")
            assert status != 1, stderr
            counts["backups killed"] += status < 0

    def look_back(self, chance, counts):
        """Each version has one transfer more than the last, unless a compaction made it."""
        query = "SELECT sum(balance), count(*), sum(moves) FROM account FOR SYSTEM_VERSION AS OF"
        while self.is_open():
            history = [line.split("\t") for line in self.skep.sql("SHOW HISTORY account")]
            version = chance.randint(2, len(history))
            transfers = sum(row[3].startswith("MERGE") for row in history[:version])
            expected = f"{self.ACCOUNTS * self.OPENING}\t{self.ACCOUNTS}\t{2 * transfers}"
            assert self.skep.sql(f"{query} {version}") == [expected]
            counts["past reads"] += 1


def test_readers_never_see_a_wrong_total_while_money_moves(skep):
    bank = Bank(skep)
    roles = [bank.write] * 8 + [bank.compact] * 2 + [bank.read] * 2 + [bank.back_up, bank.look_back]
    tallies = [collections.Counter() for _ in roles]
    with ThreadPoolExecutor(len(roles)) as pool:
        chances = (random.Random(f"{SEED} {i}") for i in range(len(roles)))
        for future in [pool.submit(*job) for job in zip(roles, chances, tallies)]:
            future.result()
    counts = sum(tallies, collections.Counter())
    print(dict(counts))

    (line,) = compact_and_check(skep, "SELECT sum(balance), count(*), sum(moves) FROM account")
    total, accounts, moves = map(int, line.split("\t"))
    assert (total, accounts) == (bank.ACCOUNTS * bank.OPENING, bank.ACCOUNTS)
    # A writer that was killed may have committed one transfer more than it told of.
    assert counts["transfers"] <= moves / 2 <= counts["transfers"] + counts["writers killed"]
