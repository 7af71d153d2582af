"""Clients' transactions and locks, among themselves and beside Skep's own statements."""

import shutil

import pytest
from metastore_client import Client, Int, Refused
from serving import Server
from transactional import Gate, wait_until

SHARED_READ, SHARED_WRITE, EXCLUSIVE = 1, 2, 3
SELECT, INSERT, UPDATE = 1, 2, 3
ACQUIRED, WAITING = 1, 2
IMPATIENT = ["--hiveconf", "skep.lock.timeout.seconds=0"]


def begin(hms):
    return hms.open_txns({1: Int(1), 2: "ann", 3: "elsewhere"})[1][0]


def lock(hms, transaction, kind, operation=SELECT, table="t"):
    component = {1: Int(kind), 2: Int(2), 3: "default", 4: table, 6: Int(operation)}
    return hms.lock({1: [component], 2: transaction, 3: "ann", 4: "elsewhere"})


def write_id(hms, transaction):
    return hms.allocate_table_write_ids({1: "default", 2: "t", 3: [transaction]})[1][0][2]


def unseen(ids, bits):
    flags = int.from_bytes(bits.encode(errors="surrogateescape"), "little")
    aborted = [one for index, one in enumerate(ids) if flags >> index & 1]
    return [one for one in ids if one not in aborted], aborted


def transaction_list(hms):
    reply = hms.get_open_txns()
    lists = (",".join(map(str, ids)) for ids in unseen(reply[2], reply[4]))
    return ":".join([str(reply[1]), str(reply.get(3, 2**63 - 1)), *lists])


def valid_writes(hms, transactions=None):
    """The high-water mark, the open write ids and the aborted ones."""
    reply = hms.get_valid_write_ids({1: ["default.t"], 2: transactions or transaction_list(hms)})
    return reply[1][0][2], *unseen(reply[1][0][3], reply[1][0][5])


@pytest.fixture
def put_files(skep):
    """Makes t, with write 1. Returns how to put there what a client's write 2 would."""
    for name in ("t", "twin"):
        skep.sql(f"""create transactional table {name} (a int) partitioned by (p int);
                     insert into {name} values (1, 1), (2, 2);""")

    def put(statement):
        skep.sql(statement.format("twin"))
        for directory in (skep.warehouse / "twin").glob("*/*delta_0000002_*"):
            shutil.copytree(
                directory, skep.warehouse / "t" / directory.parent.name / directory.name
            )

    return put


def test_a_write_appears_when_it_commits(skep, hms, put_files):
    transaction = begin(hms)
    assert lock(hms, transaction, SHARED_READ, INSERT)[2] == ACQUIRED
    assert write_id(hms, transaction) == write_id(hms, transaction) == 2
    put_files("insert into {} values (3, 1)")
    assert skep.sql("select sum(a) from t") == ["3"]
    assert skep.sql("show transactions")[0].endswith("\tann\telsewhere")
    hms.commit_txn({1: transaction})
    hms.commit_txn({1: transaction})  # As after a lost reply.
    assert skep.sql("select sum(a) from t; show transactions; show locks") == ["6"]


def test_an_aborted_write_stays_hidden_even_if_its_files_come_late(skep, hms, put_files):
    transaction = begin(hms)
    write_id(hms, transaction)
    hms.abort_txn({1: transaction})
    assert skep.run("compact").returncode == 0
    put_files("insert into {} values (3, 1)")
    assert skep.sql("select sum(a) from t") == ["3"]
    assert valid_writes(hms) == (2, [], [2])
    with pytest.raises(Refused) as refused:
        hms.commit_txn({1: transaction})
    assert refused.value.field == 2  # TxnAborted


def test_write_ids_follow_the_list_that_the_client_sends(skep, hms, put_files):
    slow = begin(hms)
    write_id(hms, slow)
    skep.sql("insert into t values (3, 1)")
    earlier = transaction_list(hms)
    hms.commit_txn({1: slow})
    skep.sql("insert into t values (4, 1)")
    assert valid_writes(hms, earlier) == (3, [2], [])
    assert valid_writes(hms) == (4, [], [])


@pytest.mark.parametrize(("partition", "rows"), [(1, ["2", "11"]), (2, ["12"])])
def test_a_client_loses_to_an_earlier_update_of_its_partition(
    skep, hms, put_files, partition, rows
):
    transaction = begin(hms)
    lock(hms, transaction, SHARED_READ, UPDATE)  # As Trino does, naming no partition.
    write_id(hms, transaction)
    put_files("delete from {} where a = 1")
    skep.sql(f"update t set a = a + 10 where p = {partition}")
    if partition == 1:
        with pytest.raises(Refused, match="write conflict"):
            hms.commit_txn({1: transaction})
    else:
        hms.commit_txn({1: transaction})
    assert skep.sql("select a from t order by a; show locks") == rows


def test_skep_loses_to_a_clients_earlier_update(skep, hms, put_files):
    transaction = begin(hms)
    lock(hms, transaction, SHARED_READ, UPDATE)
    write_id(hms, transaction)
    put_files("delete from {} where a = 1")
    gate = Gate(skep)
    gate.hold("update t set a = 11 where p = 1 and a > (select max(n) from gate)")
    hms.commit_txn({1: transaction})
    assert "write conflict" in gate.release()[2]
    assert skep.sql("select a from t") == ["2"]


def test_locks_exclude_skep_and_each_other(skep, hms):
    skep.sql("create table t (a int)")
    first = lock(hms, 0, EXCLUSIVE)
    second = lock(hms, 0, SHARED_READ)
    assert (first[2], second[2]) == (ACQUIRED, WAITING)
    assert "gave up waiting" in skep.run(*IMPATIENT, "-e", "select * from t").stderr
    waiting = [one for one in hms.show_locks({1: "default"})[1] if one[5] == WAITING]
    assert [(one[1], one[14]) for one in waiting] == [(second[1], first[1])]

    # The holder's own changes, which name no lock, must not wait for it.
    hms.alter_table("default", "t", hms.get_table("default", "t") | {1: "u"})
    hms.unlock({1: first[1]})
    assert hms.check_lock({1: second[1]})[2] == ACQUIRED
    hms.unlock({1: second[1]})
    with pytest.raises(Refused) as refused:
        hms.check_lock({1: second[1]})
    assert refused.value.field == 3  # NoSuchLock
    assert skep.sql("show tables; show locks") == ["u"]


def test_a_reader_holds_back_the_cleaner_but_no_writer(skep, hms, put_files):
    reader = begin(hms)
    lock(hms, reader, SHARED_READ)
    skep.sql("update t set a = 5 where p = 1", *IMPATIENT)
    skep.sql("alter table t partition (p = 1) compact 'major' and wait", *IMPATIENT)
    directory = skep.warehouse / "t" / "p=1"
    assert (directory / "delta_0000001_0000001_0000").exists()
    hms.commit_txn({1: reader})
    assert skep.run("compact").returncode == 0
    assert [path.name for path in directory.iterdir()] == ["base_0000002"]


def test_a_minor_compaction_is_not_published_under_a_reader(skep, hms, put_files):
    skep.sql("update t set a = 5 where p = 1")
    reader = begin(hms)
    lock(hms, reader, SHARED_READ)
    hms.compact2({1: "default", 2: "t", 3: "p=1", 4: Int(1)})
    wait_until(lambda: any(one[5] == WAITING for one in hms.show_locks({})[1]))
    merged = skep.warehouse / "t" / "p=1" / "delta_0000001_0000002"
    assert not merged.exists()
    other = begin(hms)
    assert lock(hms, other, SHARED_READ)[2] == ACQUIRED  # It need not wait for the first.
    hms.commit_txn({1: reader})
    hms.commit_txn({1: other})
    wait_until(lambda: hms.show_compact({})[1][0][5] == "succeeded")
    assert merged.exists()


def test_a_silent_client_is_aborted(skep, put_files):
    with Server(skep.warehouse, "--hiveconf", "hive.txn.timeout=1") as server:
        hms = Client(server.metastore_port)
        assert hms.get_config_value("metastore.txn.timeout", "") == "1s"
        transaction = begin(hms)
        write_id(hms, transaction)
        lock(hms, transaction, EXCLUSIVE)
        assert skep.sql("select count(*) from t") == ["2"]
        assert hms.heartbeat_txn_range({1: transaction, 2: transaction}) == {
            1: [transaction],
            2: [],
        }


def test_transactions_end_with_the_server(skep, put_files):
    with Server(skep.warehouse) as server:
        hms = Client(server.metastore_port)
        transaction = begin(hms)
        lock(hms, transaction, EXCLUSIVE)
        write_id(hms, transaction)
        put_files("insert into {} values (3, 1)")
    assert skep.sql("select sum(a) from t", *IMPATIENT) == ["3"]


def test_a_clients_write_is_a_version_from_when_it_commits(skep, hms, put_files):
    transaction = begin(hms)
    write_id(hms, transaction)
    put_files("insert into {} values (30, 1)")
    skep.sql("insert into t values (400, 1)")
    hms.commit_txn({1: transaction})
    skep.sql("insert into t values (5000, 1)")
    skep.sql("alter table t partition (p=1) compact 'major' and wait")
    assert skep.sql("show history t")[3].split("\t")[3] == "(write 2 of another engine)"
    totals = {2: "3", 3: "403", 4: "433", 5: "5433"}
    for version, total in totals.items():
        assert skep.sql(f"select sum(a) from t for system_version as of {version}") == [total]
    for version, total in totals.items():
        script = f"alter table t execute rollback({version}); select sum(a) from t"
        assert skep.sql(script) == [total]


def test_an_aborted_write_stays_hidden_in_the_past_and_after_an_undrop(skep, hms, put_files):
    transaction = begin(hms)
    write_id(hms, transaction)
    put_files("insert into {} values (30, 1)")
    hms.abort_txn({1: transaction})
    skep.sql("insert into t values (400, 1); drop table t; undrop table t")
    assert skep.sql("select sum(a) from t; truncate table t") == ["403"]
    assert skep.sql("select sum(a) from t for system_version as of 3") == ["403"]
    assert skep.sql("alter table t execute rollback(3); select sum(a) from t") == ["403"]


def test_a_backup_leaves_out_a_write_that_is_open(skep, hms, put_files):
    transaction = begin(hms)
    write_id(hms, transaction)
    put_files("insert into {} values (30, 1)")
    assert skep.run("backup", "copy").returncode == 0
    hms.commit_txn({1: transaction})
    assert skep.sql("select sum(a) from t", "--warehouse", "copy") == ["3"]
