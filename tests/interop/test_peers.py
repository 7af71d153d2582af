"""Spark and Trino, with `skep serve` for their metastore. Each starts once, on one warehouse."""

import contextlib

import pytest
from hiveserver_client import Client
from peers import PeerError, Spark, Trino
from serving import Server, eventually

pytestmark = pytest.mark.thorough


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    warehouse = tmp_path_factory.mktemp("peers") / "warehouse"
    with Server(warehouse, "--hiveconf", "hive.compactor.initiator.on=false") as running:
        yield running


@pytest.fixture
def skep(skep, server):
    skep.warehouse = server.warehouse
    skep.environment["SKEP_WAREHOUSE"] = str(server.warehouse)
    return skep


@pytest.fixture(scope="class")
def spark(server, tmp_path_factory):
    with Spark(
        tmp_path_factory.mktemp("spark"), server.metastore_port, server.warehouse
    ) as session:
        yield session


@pytest.fixture(scope="class")
def trino(server, tmp_path_factory):
    with Trino(tmp_path_factory.mktemp("trino"), server.metastore_port) as running:
        # With no node, a query of a bucketed table would loop for ever, where this one fails.
        with contextlib.closing(Client(server.port)) as client:
            client.sql("create table probe as select 1")
        eventually(lambda: running.can_read("probe"))
        yield running


class TestSpark:
    def test_it_lists_and_reads(self, skep, spark):
        skep.sql("""create database shop; use shop;
                    create table sale (id int, m decimal(5,2))
                      partitioned by (region string, day date, n int) stored as orc;
                    insert into sale values (1, 1.5, 'eu', '2024-05-06', 9),
                      (2, 2.5, 'us/east', '2024-05-07', 10), (3, 3.5, null, '2024-05-07', null);
                    create view late (sale_id) as select id from sale where day > '2024-05-06';""")
        assert ["shop"] in spark.sql("show databases")
        assert [row[1] for row in spark.sql("show tables in shop")] == ["late", "sale"]
        assert len(spark.sql("show partitions shop.sale")) == 3
        expected = {
            "true": [[1], [2], [3]],
            "region in ('eu', 'x') or n > 9": [[1], [2]],
            "region like 'us/%' and day >= date '2024-05-07'": [[2]],
            "n is null": [[3]],
        }
        for condition, rows in expected.items():
            assert sorted(spark.sql(f"select id from shop.sale where {condition}")) == rows
        assert sorted(spark.sql("select sale_id from shop.late")) == [[2], [3]]

    @pytest.mark.parametrize("layout", ["stored as orc", "using parquet"])
    def test_it_creates_and_writes(self, skep, spark, layout):
        spark.sql("create database made")
        clauses = [layout, "partitioned by (p int)"]
        spark.sql(f"create table made.t (id int, s string) {' '.join(clauses)}")
        spark.sql("insert into made.t values (1, 'a', 1), (2, 'b', 2), (3, 'c', 3)")
        spark.sql("insert overwrite table made.t partition (p = 2) values (20, 'B')")
        spark.sql("alter table made.t drop partition (p = 3)")
        result = skep.run("-S", "-e", "select * from made.t order by id")
        assert (result.stdout, result.stderr) == ("1\ta\t1\n20\tB\t2\n", "")
        skep.sql("insert into made.t values (4, 'd', 4)")
        spark.sql("alter table made.t rename to made.u")
        assert spark.sql("select sum(id) from made.u") == [[25]]
        spark.sql("drop database made cascade")
        assert skep.sql("show databases like 'made'") == []

    def test_it_reads_a_parquet_copy_of_a_transactional_table(self, skep, spark):
        skep.sql("""create transactional table kept (a int, m decimal(5,2), seen timestamp);
                    insert into kept values (1, 1.5, '2024-05-06 07:08:09'), (2, 2.5, null);
                    delete from kept where a = 2;
                    create external table rescued like kept stored as parquet;
                    insert overwrite table rescued select * from kept;""")
        assert spark.sql("select * from rescued") == [[1, "1.50", "2024-05-06 07:08:09"]]

    @pytest.mark.parametrize("codec", ["SNAPPY", "GZIP", "ZSTD"])
    def test_it_reads_and_filters_nested_parquet(self, skep, spark, codec):
        skep.sql(f"""create external table nested_{codec} stored as parquet
                     tblproperties ('parquet.compression'='{codec}') as
                     select n, concat('k', n % 7) s, if(n % 2 = 0, null, array(n, null)) a,
                            map('m', named_struct('x', cast(n as decimal(20,1)))) m
                     from ({skep.numbers(50_000)}) t""")
        totals = "count(a), sum(a[0]), count(a[1]), cast(sum(m['m'].x) as bigint), max(s)"
        found = spark.sql(f"select {totals} from nested_{codec} where n >= 49996 and s <> 'k9'")
        assert found == [[2, 49_997 + 49_999, 0, sum(range(49_996, 50_000)), "k5"]]

    def test_it_is_refused_transactional_tables(self, skep, spark):
        skep.sql("create transactional table hidden (a int); insert into hidden values (1)")
        with pytest.raises(PeerError, match="is transactional"):
            spark.sql("select count(*) from hidden")


class TestTrino:
    def test_it_reads_bucketed_tables(self, skep, trino):
        skep.sql(f"""create table bucketed (id int, s string) clustered by (s) into 8 buckets
                       stored as orc;
                     insert into bucketed select n, concat('k', n) from ({skep.numbers(100)}) t;
                     analyze table bucketed compute statistics for columns;""")
        assert trino.sql("select count(*), sum(id) from bucketed") == [[100, 4950]]
        # It reads only the buckets that it expects these to be in.
        found = trino.sql("select id from bucketed where s in ('k7', 'k42', 'k99') order by id")
        assert found == [[7], [42], [99]]
        assert trino.sql("show stats for bucketed")[0][5:] == ["0", "99"]

    @pytest.mark.parametrize("buckets", ["", "clustered by (id) into 4 buckets"])
    def test_it_reads_transactional_tables_through_compaction(self, skep, trino, buckets):
        skep.sql(f"""drop table if exists acid;
                     create transactional table acid (id int, s string) partitioned by (p int)
                       {buckets};
                     insert into acid values (1, 'a', 1), (2, 'b', 1), (3, 'c', 1), (4, 'd', 2);
                     merge into acid using (select 2 as id) s on acid.id = s.id
                       when matched then update set s = 'B';
                     delete from acid where id = 3;""")
        rows = [[1, "a", 1], [2, "B", 1], [4, "d", 2]]
        assert trino.sql("select * from acid order by id") == rows
        for kind in ("minor", "major"):
            skep.sql(f"alter table acid partition (p = 1) compact '{kind}' and wait")
            assert trino.sql("select * from acid order by id") == rows, kind
        assert [path.name for path in (skep.warehouse / "acid/p=1").iterdir()] == ["base_0000003"]

    @pytest.mark.parametrize("layout", [", p int)", ") partitioned by (p int)"])
    def test_skep_reads_its_changes(self, skep, trino, layout):
        skep.sql(f"""drop table if exists changed;
                     create transactional table changed (id int, s string{layout};
                     insert into changed values (1, 'a', 1), (2, 'b', 1);""")
        trino.sql("insert into changed values (3, 'c', 1), (4, 'd', 2)")
        trino.sql("update changed set s = 'new' where id in (1, 4)")
        trino.sql("delete from changed where id = 2")
        query = "select * from changed order by id"
        rows = ["1\tnew\t1", "3\tc\t1", "4\tnew\t2"]
        assert skep.sql(query) == rows
        skep.sql("delete from changed where id = 3")
        assert skep.run("compact").returncode == 0
        assert trino.sql(query) == [[1, "new", 1], [4, "new", 2]]
        assert skep.sql("show locks; show transactions") == []

    def test_it_reads_a_table_that_was_rolled_back(self, skep, trino):
        skep.sql("""create transactional table undone (id int) partitioned by (p int);
                    insert into undone values (1, 1), (2, 1), (3, 2);
                    delete from undone where id = 2;""")
        trino.sql("insert into undone values (4, 1), (5, 3)")
        skep.sql("""insert overwrite table undone values (6, 1);
                    alter table undone partition (p = 1) compact 'major' and wait;
                    alter table undone drop partition (p = 2);""")
        history = [line.split("\t") for line in skep.sql("show history undone")]
        (theirs,) = (row[0] for row in history if row[3].startswith("(write"))
        for version, ids in [(3, [1, 3]), (theirs, [1, 3, 4, 5]), (history[-1][0], [5, 6])]:
            skep.sql(f"alter table undone execute rollback({version})")
            assert trino.sql("select id from undone order by id") == [[n] for n in ids], version

    def test_it_creates_tables_and_views(self, skep, trino):
        trino.sql("""create table from_trino with (partitioned_by = array['p'])
                     as select * from (values (1, 'x'), (2, 'y')) t (id, p)""")
        trino.sql("create view trino_view as select id from from_trino where p = 'y'")
        assert trino.sql("select * from trino_view") == [[2]]
        assert skep.sql("select * from from_trino order by id") == ["1\tx", "2\ty"]
        trino.sql("drop table from_trino")
        assert not (skep.warehouse / "from_trino").exists()
