"""`--metastore thrift://`, with Skep's own server standing where Hive's would."""

import random
import socket

import pytest
from faults.sweep import FULL, LIBRARY, SEED
from metastore_client import Int
from transactional import Gate, wait_until


class Remote:
    def __init__(self, skep, port):
        self.skep = skep
        # The metastore says where the warehouse is.
        self.flags = ["--warehouse", "unused", "--metastore", f"thrift://127.0.0.1:{port}"]

    def sql(self, statements):
        return self.skep.sql(statements, *self.flags)

    def run(self, statements, *flags):
        return self.skep.run("-S", *self.flags, *flags, "-e", statements)


@pytest.fixture
def remote(skep, server):
    yield Remote(skep, server.metastore_port)
    assert not (skep.directory / "unused").exists()
    assert not list(skep.warehouse.glob(".skep/intents/*"))
    assert skep.sql("show locks") == []


def test_plain_tables(skep, remote):
    remote.sql("""create database d; use d;
                  create table t (a int not null, s string default 'x') partitioned by (n int);
                  insert into t partition (n) values (1, 'a', 2), (2, 'b', 10), (3, 'c', 11);
                  insert overwrite table t partition (n = 11) values (4, 'd');
                  alter table t partition (n = 11) rename to partition (n = 12);
                  alter table t drop partition (n = 2);
                  alter table t add columns (b int) cascade;
                  alter table t rename to u;
                  create view v (x) as select a from u where n > 9;
                  create table c stored as orc as select * from v;""")
    script = "select * from d.u order by a; select sum(x) from d.v; select sum(x) from d.c"
    assert remote.sql(script) == skep.sql(script) == ["2\tb\tNULL\t10", "4\td\tNULL\t12", "6", "6"]
    assert remote.run("insert into d.u values (null, 'a', 1, 1)").returncode == 1
    remote.sql("drop database d cascade")
    assert not (skep.warehouse / "d.db").exists()


def test_a_partition_of_a_transactional_table_is_renamed(skep, remote):
    remote.sql("""create transactional table t (a int) partitioned by (p int);
                  insert into t values (1, 1);
                  alter table t partition (p = 1) rename to partition (p = 2);
                  insert into t values (3, 1);""")
    assert skep.sql("select * from t order by a") == ["1\t2", "3\t1"]


def test_a_directory_named_after_an_unknown_transaction_is_not_passed_over(skep, remote):
    remote.sql("create transactional table t (a int); insert overwrite table t values (1)")
    base = skep.warehouse / "t" / "base_0000001"
    base.rename(f"{base}_v0009999")
    assert "'skep.adopt'='true'" in remote.run("select a from t").stderr
    assert remote.sql("alter table t set tblproperties ('skep.adopt'='true'); select a from t") == [
        "1"
    ]


def test_the_metastore_may_be_spelled_in_another_way(remote, server):
    port = server.metastore_port
    for url in [f"thrift://localhost:{port}", f"thrift://127.0.0.1:{port}/"]:
        assert remote.sql(f"set hive.metastore.uris={url}; select 1") == ["1"]
    assert "cannot obey" in remote.run("set hive.metastore.uris=thrift://localhost:1").stderr


def test_hives_settings_choose_the_metastore(skep, remote):
    skep.sql("create table t (a int)")
    del skep.environment["SKEP_WAREHOUSE"]
    setting = f"hive.metastore.uris={remote.flags[-1]}"
    script = f"show tables; set {setting}; set hive.metastore.uris"
    assert skep.sql(script, "--hiveconf", setting) == ["t", setting]
    assert "cannot obey hive.metastore.uris" in remote.run("set hive.metastore.uris=").stderr
    assert not (skep.directory / "warehouse").exists()


@pytest.mark.parametrize("layout", ["(a int, p int)", "(a int) partitioned by (p int)"])
def test_transactional_tables(skep, remote, layout):
    remote.sql(f"""create transactional table t {layout};
                   insert into t values (1, 1), (2, 2);
                   merge into t using (select 2 as a union all select 3) s on t.a = s.a
                     when matched then update set a = 20
                     when not matched then insert values (s.a, 3);
                   delete from t where a = 1;
                   create transactional table c as select * from t;
                   insert into c values (4, 4);""")
    script = "select * from t order by a; select sum(a) from c"
    assert remote.sql(script) == skep.sql(script) == ["3\t3", "20\t2", "27"]


def test_compactions_go_to_the_metastores_queue(skep, remote):
    remote.sql("""create transactional table t (a int);
                  insert into t values (1); insert into t values (2);
                  alter table t compact 'major' and wait;""")
    assert (skep.warehouse / "t" / "base_0000002").exists()
    assert remote.sql("show compactions")[0].split("\t")[2:5] == ["t", " --- ", "MAJOR"]
    refused = skep.run("compact", *remote.flags)
    assert (refused.returncode, "only Hive" in refused.stderr) == (1, True)


def test_a_failed_statement_leaves_nothing(skep, remote):
    remote.sql("create transactional table t (a int); insert into t values (1)")
    assert remote.run("update t set a = if(assert_true(a = 0) is null, 2, 3)").returncode == 1
    assert remote.sql("select * from t") == ["1"]
    assert [path.name for path in (skep.warehouse / "t").iterdir()] == [
        "delta_0000001_0000001_0000"
    ]


def test_a_refused_change_is_undone(skep, remote, tmp_path):
    # The server allows its clients no location outside the warehouse.
    refused = remote.run(f"create table t location '{tmp_path}/outside' as select 1 as a")
    assert "the metastore refused create_table" in refused.stderr
    assert not (tmp_path / "outside").exists()


def test_a_metastore_that_is_not_there_is_named(skep):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"thrift://127.0.0.1:{unused.getsockname()[1]}"
        failed = skep.run("--metastore", url, "-e", "show tables")
    assert failed.returncode == 1
    assert f"cannot reach the metastore at {url}" in failed.stderr


def test_the_first_committer_wins(skep, remote):
    remote.sql("create transactional table t (a int); insert into t values (1), (2)")
    gate = Gate(skep)
    gate.hold("update t set a = a + 10 where a > (select max(n) from gate)", *remote.flags)
    remote.sql("delete from t where a = 1")
    assert "write conflict" in gate.release()[2]
    assert remote.sql("select * from t") == ["2"]
    assert not list((skep.warehouse / "t").glob("*_0000002_*"))


def test_a_deadlock_fails_one_statement_at_once(skep, remote, hms):
    skep.sql("create table a (n int); create table b (n int); insert into b values (1)")
    other = hms.open_txns({1: Int(1), 2: "ann", 3: "elsewhere"})[1][0]

    def lock(table):
        return hms.lock({1: [{1: Int(3), 2: Int(2), 3: "default", 4: table}], 2: other})

    lock("b")
    insert = skep.start("-S", *remote.flags, "-e", "insert into a select * from b")
    wait_until(lambda: any(one[5] == 2 for one in hms.show_locks({})[1]))
    lock("a")
    assert "deadlock" in insert.communicate(timeout=120)[1]
    hms.commit_txn({1: other})


@pytest.mark.parametrize("kind", ["kill", "once"])
@pytest.mark.parametrize(
    ("declared", "statement"),
    [
        ("table", "insert overwrite table {} partition (p) values (11, 1), (12, 2), (3, 3)"),
        (
            "transactional table",
            "merge into {} t using (select explode(array(1, 2, 3)) as a) s on t.a = s.a "
            "when matched then update set a = t.a + 10 when not matched then insert values (3, 3)",
        ),
    ],
    ids=["plain", "transactional"],
)
def test_a_write_is_whole_or_absent_after_a_fault(skep, remote, declared, statement, kind):
    log = skep.directory / "calls"

    def attempt(at):
        name = f"t{at}"
        skep.sql(f"""create {declared} {name} (a int) partitioned by (p int);
                     insert into {name} values (1, 1), (2, 2);""")
        log.write_text("")
        plain = skep.environment
        skep.environment = plain | {
            "LD_PRELOAD": str(LIBRARY),
            "FAULT_DIRECTORY": str(skep.warehouse.resolve()),
            "FAULT_LOG": str(log),
            "FAULT_KIND": kind,
            "FAULT_AT": str(at),
        }
        result = remote.run(statement.format(name))
        skep.environment = plain
        calls = log.read_text().splitlines()
        allowed = [["3", "11", "12"]] if result.returncode == 0 else [["1", "2"]]
        if result.returncode < 0 or "will do one or the other" in result.stderr:
            allowed.append(["3", "11", "12"])
        where = f"{calls[at - 1 : at]}: {result.stderr}"
        assert remote.sql(f"select a from {name} order by a") in allowed, where
        assert not list(skep.warehouse.rglob(".skep-*")), where
        return calls

    calls = attempt(0)
    points = range(1, len(calls) + 1)
    if not FULL:
        moves = [
            at for at in points if calls[at - 1].startswith("rename") and "/p=" in calls[at - 1]
        ]
        points = {moves[len(moves) // 2], random.Random(SEED).choice(points)}
    for at in points:
        attempt(at)
