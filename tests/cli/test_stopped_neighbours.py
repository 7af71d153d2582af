"""Another process is stopped in the middle of a write to the metastore, and keeps its lock."""

import fcntl
import signal

import pytest
from transactional import PATIENCE, Gate

IMPATIENT = ("--hiveconf", "skep.lock.timeout.seconds=0")
GAVE_UP = "gave up waiting for a lock on the metastore"


def finish(process):
    _, messages = process.communicate(timeout=PATIENCE)
    return process.returncode, messages


def test_statements_time_out_or_are_cancelled_and_change_nothing(skep):
    skep.sql("CREATE TRANSACTIONAL TABLE t (n INT); INSERT INTO t VALUES (1)")
    with skep.exclude_writers():
        impatient = [
            skep.start(*IMPATIENT, *arguments)
            for arguments in (["-e", "INSERT INTO t VALUES (2)"], ["-e", "SELECT * FROM t"])
        ]
        patient = skep.start("-e", "DROP TABLE t")
        assert "Waiting for a lock on the metastore" in patient.stderr.readline()
        patient.send_signal(signal.SIGINT)
        assert finish(patient)[0] == 130
        for process in impatient:
            status, messages = finish(process)
            assert status == 1 and GAVE_UP in messages
    assert skep.sql("SELECT * FROM t; SHOW LOCKS") == ["1"]


def test_a_statement_that_is_under_way_gives_up_and_leaves_nothing(skep):
    skep.sql("CREATE TABLE t AS SELECT 1 AS n")
    gate = Gate(skep)
    gate.hold("INSERT OVERWRITE TABLE t SELECT n FROM gate", *IMPATIENT)
    with skep.exclude_writers():
        status, _, messages = gate.release()
    assert status == 1 and GAVE_UP in messages
    assert skep.sql("SELECT * FROM t; SHOW LOCKS") == ["1"]
    assert list(skep.warehouse.rglob(".skep-*")) == []


# The bytes are those that SQLite locks to fold its log into the database, and to start its index.
@pytest.mark.parametrize("suffix, byte", [("", 0x4000_0002), ("-shm", 128)])
def test_one_that_stopped_as_it_closed_or_opened_sqlite(skep, suffix, byte):
    skep.sql("CREATE TABLE t (n INT)")
    with open(skep.warehouse / f".skep/metastore.db{suffix}", "ab") as file:
        fcntl.lockf(file, fcntl.LOCK_EX, 1, byte)
        status, messages = finish(skep.start(*IMPATIENT, "-e", "SHOW TABLES"))
    assert status == 1 and GAVE_UP in messages
