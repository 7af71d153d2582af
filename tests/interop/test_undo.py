"""Hive reads what Skep rolled back or undropped, and undoing works on the other metastores."""

import shutil
import subprocess

import pytest
from metastore_client import Client, Int
from postgres_server import PostgresServer
from real_hive import Hive
from serving import Server

ACID = "stored as orc tblproperties ('transactional'='true')"
HISTORY_TABLES = ("trash", "revisions", "fingerprints")


@pytest.mark.thorough
@pytest.mark.parametrize("layout", [ACID, "stored as parquet"], ids=["acid", "plain"])
def test_hive_reads_and_writes_a_table_that_was_rolled_back(skep, hive_process, layout):
    skep.sql(f"""create database shop; use shop;
                 create table t (a int) partitioned by (p int) {layout};
                 insert into t values (1, 1), (2, 1), (3, 2);
                 insert overwrite table t values (40, 1), (50, 3);
                 alter table t partition (p = 1) concatenate;
                 alter table t drop partition (p = 2);""")
    latest = len(skep.sql("show history shop.t"))
    hive = hive_process
    hive.sql("use default")
    with Server(skep.warehouse) as server:
        hive.sql(f"set hive.metastore.uris=thrift://127.0.0.1:{server.metastore_port}")
        try:
            hive.sql("use shop")
            assert sorted(hive.sql("select a from t")) == ["40", "50"]
            skep.sql(
                "alter table shop.t execute rollback(2); drop table shop.t; undrop table shop.t"
            )
            assert sorted(hive.sql("select a from t")) == ["1", "2", "3"]
            hive.sql("insert into t partition (p = 1) values (600)")
            assert skep.sql("select sum(a) from shop.t") == ["606"]
            skep.sql(f"alter table shop.t execute rollback({latest})")
            assert sorted(hive.sql("select a from t")) == ["40", "50"]
        finally:
            hive.sql("set hive.metastore.uris=")
            hive.sql("use default")  # Makes it connect to its own again.


def test_a_table_comes_back_on_hives_metastore(skep, hive, flags):
    hive.sql(f"create table t (a int) partitioned by (p int) {ACID}")
    skep.sql("insert into t values (1, 1), (2, 2); delete from t where a = 2; drop table t", *flags)
    assert hive.sql("show tables") == []
    assert [line.split("\t")[1] for line in skep.sql(f"show trash in {flags[3]}", *flags)] == [
        "TABLE"
    ]
    skep.sql("undrop table t; insert into t values (30, 1)", *flags)
    assert sorted(hive.sql("select a from t")) == ["1", "30"]
    assert skep.sql(f"drop table t purge; show trash in {flags[3]}", *flags) == []


def test_replaced_files_are_kept_though_there_is_no_history(skep, hive, flags):
    skep.sql("create external table t (a int); insert into t values (1)", *flags)
    message = skep.run(*flags, "-e", "insert overwrite table t values (2)").stderr
    (place,) = (line.split(" from ")[1] for line in message.splitlines() if "copy them" in line)
    assert "has no history" in skep.run(*flags, "-e", "show history t").stderr
    skep.sql(f"load data local inpath '{place}' overwrite into table t", *flags)
    assert hive.sql("select a from t") == ["1"]
    assert skep.sql(f"alter table t purge history; show trash in {flags[3]}", *flags) == []


def test_a_backup_from_hives_metastore_has_only_what_was_committed(skep, tmp_path):
    # A Hive of its own, because a backup takes every database.
    with Hive(tmp_path / "hive") as hive:
        hive.sql(f"create table t (a int) partitioned by (p int) {ACID}")
        hive.sql("insert into t partition (p = 1) values (1), (2)")
        hive.sql("insert into t partition (p = 1) values (30)")
        hive.sql("delete from t where a = 2")
        hive.sql("create view total as select sum(a) as a from t")
        url = hive.serve_metastore()
        metastore = Client(int(url.rpartition(":")[2]))
        writer, compactor = metastore.open_txns({1: Int(2), 2: "ann", 3: "here"})[1]
        metastore.allocate_table_write_ids({1: "default", 2: "t", 3: [writer]})
        unfinished = ["delta_0000004_0000004_0000", f"base_0000003_v{compactor:07}"]
        for name in unfinished:
            (hive.warehouse / "t/p=1" / name).mkdir()
            (hive.warehouse / "t/p=1" / name / "bucket_00000").write_text("half written")

        result = skep.run("--metastore", url, "--warehouse", str(hive.warehouse), "backup", "copy")
        assert result.returncode == 0, result.stderr
    shutil.rmtree(hive.warehouse)
    statements = "select * from total; insert into t values (400, 1); select * from total"
    assert skep.sql(statements, "--warehouse", "copy") == ["31", "431"]


def test_a_warehouse_on_postgres_is_restored_from_a_backup_and_a_dump(skep):
    """As docs/backups.md says."""
    with PostgresServer() as server:
        schema = server.serve(skep)
        skep.sql(f"""create table t (a int) partitioned by (p int) {ACID};
                     insert into t values (1, 1), (2, 2); delete from t where a = 2;
                     create table gone as select 1 as a; drop table gone;""")
        assert skep.run("backup", "copy").returncode == 0
        left_out = [f"--exclude-table-data={schema}.{name}" for name in HISTORY_TABLES]
        command = [server.programs / "pg_dump", f"--schema={schema}", *left_out, server.url()]
        dump = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout

        shutil.rmtree(skep.warehouse)
        server.sql(f"DROP SCHEMA {schema} CASCADE")
        ignored = shutil.ignore_patterns(".skep")
        shutil.copytree(skep.directory / "copy", skep.warehouse, ignore=ignored)
        psql = [server.programs / "psql", "-Xq", "-v", "ON_ERROR_STOP=1", server.url()]
        subprocess.run(psql, input=dump, stdout=subprocess.DEVNULL, check=True)
        assert skep.sql("show trash; update t set a = 10; select a from t") == ["10"]
        assert skep.sql("alter table t execute rollback(1); select a from t") == ["1"]
