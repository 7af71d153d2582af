"""Rules that Hive and its metastore follow at their default settings, and that Skep must too."""

import contextlib
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from metastore_client import Client, Int
from real_hive import HiveError
from serving import Server
from transactional import Gate, wait_until

ACID = "stored as orc tblproperties ('transactional'='true')"


def only_hive4(test):
    return pytest.mark.thorough(
        pytest.mark.parametrize("hive_process", ["hive4"], indirect=True, scope="session")(test)
    )


@pytest.fixture
def waiting_hive(hive, url):
    """Hive as a client of the port that Skep uses, where their calls take turns at Derby."""
    hive.sql(f"set hive.metastore.uris={url}")
    yield hive
    hive.sql("set hive.metastore.uris=")
    hive.sql("use default")


def make_gate(skep, flags):
    gate = Gate(skep)
    skep.sql(f"create external table gate (n int) location '{gate.file.parent}'", *flags)
    return gate


def wait_for_a_waiter(skep, flags):
    wait_until(lambda: any("WAITING" in line for line in skep.sql("show locks", *flags)))


def names_in(directory):
    return sorted(path.name for path in directory.iterdir() if not path.name.startswith("."))


@only_hive4
def test_a_translated_table_takes_its_files_along_when_renamed(skep, hive, hive_folder, flags):
    skep.sql(
        """create table t (a int not null) partitioned by (d string);
           insert overwrite table t partition (d = 'tmp') values (1);
           alter table t partition (d = 'tmp') rename to partition (d = 'mon');
           insert overwrite table t partition (d = 'tmp') values (2);""",
        *flags,
    )
    assert sorted(hive.sql("select * from t")) == ["1\tmon", "2\ttmp"]
    skep.sql(
        """alter table t add columns (b int);
           alter table t rename to old;
           create table t (a int) partitioned by (d string);
           insert overwrite table t partition (d = 'mon') values (3);""",
        *flags,
    )
    assert sorted(hive.sql("select a, d from old")) == ["1\tmon", "2\ttmp"]
    assert names_in(hive_folder / "old") == ["d=mon", "d=tmp"]
    assert "TRANSLATED_TO_EXTERNAL\tTRUE" in hive.sql("show tblproperties old")

    skep.sql("truncate table old partition (d = 'mon'); drop table t", *flags)
    assert hive.sql("select a from old") == ["2"]
    skep.sql("alter table old drop partition (d = 'tmp')", *flags)
    assert names_in(hive_folder) == ["old"]
    assert names_in(hive_folder / "old") == ["d=mon"]


@only_hive4
def test_a_translated_table_with_a_location_is_renamed_as_by_hive(skep, hive, hive_folder, flags):
    for name in ("by_hive", "by_skep"):
        hive.sql(f"create table {name} (a int) location '{skep.directory / name}'")
        skep.sql(f"insert into {name} values (1)", *flags)
    hive.sql("alter table by_hive rename to first")
    skep.sql("alter table by_skep rename to second", *flags)
    assert names_in(hive_folder) == ["first", "second"]
    assert hive.sql("select * from second") == ["1"]


@pytest.mark.parametrize("in_place", [True, pytest.param(False, marks=pytest.mark.thorough)])
def test_an_aborted_write_stays_hidden_in_a_renamed_partition(
    skep, hive, hive_folder, url, flags, in_place
):
    directory = hive_folder / "t" / "p=1" if in_place else hive_folder / "elsewhere"
    skep.sql(
        f"""create table t (a int) partitioned by (p int) {ACID};
            alter table t add partition (p = 1) location '{directory}';
            insert into t values (1, 1);
            create table source (a int) {ACID};
            insert into source values (0); insert into source values (2);""",
        *flags,
    )
    metastore = Client(int(url.rpartition(":")[2]))
    transaction = metastore.open_txns({1: Int(1), 2: "ann", 3: "here"})[1][0]
    metastore.allocate_table_write_ids({1: hive_folder.stem, 2: "t", 3: [transaction]})
    insert = Int(2)
    metastore.add_dynamic_partitions(
        {1: transaction, 2: 2, 3: hive_folder.stem, 4: "t", 5: ["p=1"], 6: insert}
    )
    shutil.move(hive_folder / "source" / "delta_0000002_0000002_0000", directory)
    metastore.abort_txn({1: transaction})

    skep.sql("alter table t partition (p = 1) rename to partition (p = 2)", *flags)
    hive.forget_aborts()
    assert skep.sql("select * from t", *flags) == hive.sql("select * from t") == ["1\t2"]
    assert names_in(hive_folder / "t") == (["p=2"] if in_place else [])


@pytest.mark.thorough
def test_a_rename_that_the_metastore_refuses_changes_nothing(skep, hive, hive_folder):
    hive.sql(f"create table t (a int) partitioned by (p string) {ACID}")
    hive.sql("insert into t partition (p = 'a') values (1)")
    url = hive.serve_metastore({"metastore.partition.name.whitelist.pattern": "[a-z]*"})
    rename = f"alter table {hive_folder.stem}.t partition (p = 'a') rename to partition (p = '1')"
    assert "refused rename_partition" in skep.run("--metastore", url, "-e", rename).stderr
    assert names_in(hive_folder / "t") == ["p=a"]
    assert hive.sql("select * from t") == ["1\ta"]


@pytest.mark.thorough
@pytest.mark.parametrize("layout", ["(a int, p int)", "(a int) partitioned by (p int)"])
def test_hives_update_sees_the_overwrite_that_it_waited_for(skep, waiting_hive, flags, layout):
    hive = waiting_hive
    skep.sql(f"create table t {layout} {ACID}; insert into t values (1, 1)", *flags)
    gate = make_gate(skep, flags)
    gate.hold("insert overwrite table t select n + 2, 1 from gate", *flags)
    with ThreadPoolExecutor() as pool:
        try:
            update = pool.submit(hive.sql, "update t set a = a + 10")
            wait_for_a_waiter(skep, flags)
        finally:
            status, _, messages = gate.release()
        assert status == 0, messages
    if hive.release == "hive3":
        # Hive 3 gives up, as it does after an overwrite of its own.
        with pytest.raises(HiveError, match="write conflict"):
            update.result()
        hive.sql("update t set a = a + 10")
    else:
        update.result()
    assert skep.sql("select a from t", *flags) == ["12"]


@pytest.mark.parametrize(
    ("statement", "row"),
    [("insert overwrite table t select a + 20 from t", "22"), ("update t set a = a + 10", "12")],
)
def test_waiting_for_an_overwrite_is_no_write_conflict(skep, hive, flags, statement, row):
    skep.sql(f"create table t (a int) {ACID}; insert into t values (1)", *flags)
    gate = make_gate(skep, flags)
    gate.hold("insert overwrite table t select n + 2 from gate", *flags)
    waiter = skep.start(*flags, "-e", statement)
    assert "Waiting for a lock" in waiter.stderr.readline()
    assert gate.release()[0] == 0
    assert waiter.wait() == 0, waiter.stderr.read()
    assert skep.sql("select a from t", *flags) == [row]


def compacted_elsewhere(skep, directory):
    """Rows 1 and 2 in a base that another Hive 4 compacted, and row 3 in a delta."""
    skep.sql(f"""create table made (a int) {ACID};
                 insert into made values (1); insert into made values (2);
                 alter table made compact 'major' and wait;
                 insert into made values (3);""")
    shutil.copytree(skep.warehouse / "made", directory)
    (directory / "base_0000002").rename(directory / "base_0000002_v0009999")


def test_an_adopted_compaction_is_read_on_hives_metastore(skep, hive, hive_folder, flags):
    compacted_elsewhere(skep, hive_folder / "t")
    skep.sql(f"create table t (a int) {ACID}", *flags)
    assert skep.sql("select a from t order by a", *flags) == ["1", "2", "3"]
    assert sorted(hive.sql("select a from t")) == ["1", "2", "3"]


@contextlib.contextmanager
def through_skeps_metastore(skep, hive):
    hive.sql("use default")
    with Server(skep.warehouse) as server:
        hive.sql(f"set hive.metastore.uris=thrift://127.0.0.1:{server.metastore_port}")
        try:
            hive.sql("use default")
            yield
        finally:
            hive.sql("set hive.metastore.uris=")
            hive.sql("use default")  # Makes it connect to its own again.


@pytest.mark.thorough
def test_hive_reads_an_adopted_compaction_through_skeps_metastore(skep, hive_process):
    compacted_elsewhere(skep, skep.warehouse / "t")
    # The server's own compactor would soon hide the fault.
    skep.sql("""create table t (a int) stored as orc
                tblproperties ('transactional'='true', 'no_auto_compaction'='true')""")
    with through_skeps_metastore(skep, hive_process):
        assert sorted(hive_process.sql("select a from t")) == ["1", "2", "3"]


@pytest.mark.thorough
def test_hive_does_not_wait_for_locks_on_external_tables(skep, waiting_hive, flags):
    """The manual says so, and names the setting with which Hive 4 does."""
    hive = waiting_hive
    skep.sql("create external table t (a int); insert into t values (1)", *flags)
    gate = make_gate(skep, flags)
    gate.hold("insert overwrite table t select n + 2 from gate", *flags)
    with ThreadPoolExecutor() as pool:
        try:
            assert pool.submit(hive.sql, "select a from t").result(timeout=60) == ["1"]
            if hive.release == "hive4":
                hive.sql("set hive.txn.ext.locking.enabled=true")
                query = pool.submit(hive.sql, "select a from t")
                wait_for_a_waiter(skep, flags)
        finally:
            gate.release()
        if hive.release == "hive4":
            assert query.result() == ["2"]


@only_hive4
def test_tables_lie_where_hive_4_keeps_their_kind(skep, hive, hive_folder):
    external = hive.warehouse.parent / "external"
    url = hive.serve_metastore({"metastore.warehouse.external.dir": str(external)})
    database = hive_folder.stem
    skep.sql(
        f"""use {database};
            create table t (a int) {ACID}; insert into t values (1);
            alter table t rename to renamed;
            create table copied {ACID} as select * from renamed;
            create table plain as select * from renamed;
            create external table outside (a int);
            create database {database}_new;
            create table {database}_new.t {ACID} as select * from plain;""",
        *("--hiveconf", f"hive.metastore.uris={url}"),
        *("--hiveconf", f"hive.metastore.warehouse.dir={hive.warehouse}"),
    )
    assert names_in(hive_folder) == ["copied", "renamed"]
    assert names_in(external / hive_folder.name) == ["outside", "plain"]
    assert names_in(hive.warehouse / f"{database}_new.db") == ["t"]
    assert hive.sql(f"select * from {database}_new.t") == ["1"]


@pytest.mark.thorough
def test_a_transactional_table_can_be_made_in_a_database_with_a_location(skep, hive, flags):
    database = f"{flags[-1]}_located"
    hive.sql(f"create database {database} location '{skep.directory}/located'")
    skep.sql(f"create table {database}.t {ACID} as select 1 as a", *flags)
    assert hive.sql(f"select * from {database}.t") == ["1"]


@pytest.mark.thorough
def test_hive_does_not_answer_from_results_that_skep_has_outdated(skep, hive, flags):
    skep.sql(
        f"""create table t (a int) partitioned by (p int) {ACID};
            insert into t values (1, 1), (2, 2), (4, 3);""",
        *flags,
    )
    assert hive.sql("select sum(a) from t") == ["7"]
    skep.sql("truncate table t partition (p = 1)", *flags)
    assert hive.sql("select sum(a) from t") == ["6"]
    skep.sql("alter table t drop partition (p = 2)", *flags)
    assert hive.sql("select sum(a) from t") == ["4"]


@pytest.mark.thorough
@pytest.mark.parametrize("kind", ["stored as orc", ACID], ids=["plain", "transactional"])
def test_hive_does_not_answer_from_statistics_that_skep_has_outdated(skep, hive, flags, kind):
    hive.sql("set hive.stats.column.autogather=true")
    hive.sql(f"create table t (a int) partitioned by (p int) {kind}")
    hive.sql("insert into t partition (p = 1) values (1)")
    skep.sql("insert into t values (5, 1)", *flags)
    hive.sql("insert into t partition (p = 1) values (2)")
    assert hive.sql("select count(*), max(a) from t") == ["3\t5"]


@pytest.mark.thorough
def test_hive_finds_a_views_tables_from_any_database(skep, hive, hive_folder, flags):
    skep.sql(
        """create table t (a int); insert into t values (1);
           create view v as with c as (select a from t) select a from c;""",
        *flags,
    )
    hive.sql(f"create database {hive_folder.stem}_other")
    hive.sql(f"use {hive_folder.stem}_other")
    hive.sql("create table t (a int)")
    assert hive.sql(f"select a from {hive_folder.stem}.v") == ["1"]


def test_hives_setting_chooses_the_metastore(skep, hive, hive_folder, url):
    hive.sql("create table t (a int)")
    del skep.environment["SKEP_WAREHOUSE"]
    settings = ["--hiveconf", f"hive.metastore.uris={url}"]
    assert skep.sql(f"use {hive_folder.stem}; show tables", *settings) == ["t"]
    assert names_in(skep.directory) == []
    warehouse = f"hive.metastore.warehouse.dir={hive.warehouse}"
    assert skep.sql("select 1", *settings, "--hiveconf", warehouse) == ["1"]
    refused = skep.run(*settings, "--hiveconf", warehouse + "-other", "-e", "select 1")
    assert refused.returncode == 1
    assert str(hive.warehouse) in refused.stderr
