"""Everyday jobs on a Kerberized metastore and HDFS, given only site files and a keytab."""

import time

import pytest
from cli.test_everyday_jobs import NIGHTLY_LOAD, UPSERT
from kdc import TIMEOUT
from real_hive import Hive
from secure_cluster import WAREHOUSE, write_site_files

pytestmark = pytest.mark.thorough


@pytest.fixture
def hive(hive_on_hdfs):
    return hive_on_hdfs


@pytest.fixture
def site(skep, hive, secure_hdfs):
    url = hive.serve_securely("privacy")
    return write_site_files(skep.directory / "site", url, secure_hdfs, "privacy")


@pytest.fixture
def flags(kdc, site):
    return ["--config", site, "--keytab", kdc.keytab("etl")]


@pytest.fixture
def put(skep, hive):
    """Has Hive write a file, in a folder that then belongs to etl."""

    def write(folder, name, text):
        skep.write("upload", text)
        hive.sql(f"dfs -mkdir -p {folder}/{name.rpartition('/')[0]}")
        hive.sql(f"dfs -put {skep.directory}/upload {folder}/{name}")
        hive.sql(f"dfs -chown -R etl {folder}")

    return write


def files(hive, folder):
    """The owner, size and time of each file, by path."""
    lines = [line.split() for line in hive.sql(f"dfs -ls -R {folder}") if line.startswith("-")]
    return {words[7]: (words[2], *words[4:7]) for words in lines}


def test_the_nightly_load(skep, hive, flags, put):
    skep.sql(
        """CREATE DATABASE shop;
           CREATE TABLE shop.order_tags (id BIGINT, tag STRING, city STRING)
             PARTITIONED BY (dt STRING) STORED AS ORC;
           INSERT INTO shop.order_tags VALUES (9, 'old', 'Rome', '2024-05-01')""",
        *flags,
    )
    noon = 1714996800
    put(
        "/landing",
        "orders/drop_day=2024-05-06/orders.csv",
        "id,epoch,tags,body\n"
        f'1,{noon},stale,{{"city":"Bonn"}}\n'
        f'1,{noon + 60},new:gift,{{"city":"Oslo"}}\n'
        f'2,{noon - 86400},late,{{"city":"Lima"}}\n',
    )
    skep.write("init.hql", "SET hivevar:lib=/lib; SET hivevar:landing=/landing;")
    skep.write("load.hql", NIGHTLY_LOAD)
    job = ["--database", "shop", "-i", "init.hql", "--hivevar", "day=2024-05-06", "-f", "load.hql"]
    for _ in range(2):
        run = skep.run(*flags, *job)
        assert (run.returncode, run.stdout) == (0, ""), run.stderr
        assert "delegation=" not in run.stderr
        assert sorted(hive.sql("select * from shop.order_tags")) == [
            "1\tgift\tOslo\t2024-05-06",
            "1\tnew\tOslo\t2024-05-06",
            "2\tlate\tLima\t2024-05-05",
            "9\told\tRome\t2024-05-01",
        ]
        written = files(hive, f"{WAREHOUSE}/shop.db/order_tags")
        assert [owner for owner, *_ in written.values()] == ["etl"] * 3
    # Other clients know the name service, and not the address of today's name node.
    assert "hdfs://cluster/landing/orders" in "".join(hive.sql("show create table shop.raw"))


def test_upsert_erase_and_compact(skep, hive, flags, put):
    skep.sql(
        """CREATE DATABASE crm;
           CREATE TABLE crm.changes (id INT, tier STRING, op STRING)
             ROW FORMAT DELIMITED FIELDS TERMINATED BY ','""",
        *flags,
    )
    skep.write("merge.hql", UPSERT)

    def merge(batch, rows):
        # As in Hive, the script's relative path starts at the user's home in HDFS.
        put("/user/etl", f"incoming/{batch}/changes.csv", rows)
        job = skep.start(
            *flags, "--database", "crm", "-hivevar", f"batch={batch}", "-f", "merge.hql"
        )
        deadline = time.monotonic() + TIMEOUT
        while job.poll() is None:
            assert time.monotonic() < deadline
            time.sleep(0.5)
            if "initiated" in "".join(hive.sql("show compactions")):
                hive.compact()
                # A local job writes as hive, but the cleaner works as the table's owner.
                hive.sql(f"dfs -chown -R etl {WAREHOUSE}/crm.db/member")
            hive.clean()
        return job.returncode, job.communicate()[1]

    for batch, rows in [
        (41, "1,basic,I\n2,basic,I\n3,basic,I\n"),
        (42, "1,gold,U\n2,,D\n4,basic,I\n5,,D\n"),
    ]:
        status, messages = merge(batch, rows)
        assert status == 0, messages
    members = ["1\tgold", "3\tbasic", "4\tbasic"]
    assert sorted(hive.sql("select * from crm.member")) == members
    assert files(hive, f"{WAREHOUSE}/crm.db/member/base_0000002")

    assert merge(43, "3,gold,U\n3,silver,U\n6,basic,I\n")[0] == 1
    assert sorted(hive.sql("select * from crm.member")) == members
    assert skep.sql("SELECT * FROM crm.member ORDER BY id", *flags) == members


def test_a_copied_warehouse_is_rescued(skep, hive, flags, put):
    with Hive(skep.directory / "old") as old:
        old.sql("""create table orders (id int) partitioned by (day int) stored as orc
                     tblproperties ('transactional'='true')""")
        old.sql("insert into orders values (1, 1), (2, 1), (3, 2)")
        old.sql("delete from orders where id = 2")
        ddl = "\n".join(old.sql("show create table orders"))
    hive.sql(f"dfs -put {old.warehouse} /copy")
    put("/copy", "logs/day=1/a.json", '{"id":1,"what":"paid"}\n{"id":2,"what":"erased"}\n')
    put("/copy", "logs/day=2/a.json", '{"id":3,"what":"sent"}\n')
    before = files(hive, "/copy")

    replay = ddl.replace(f"file:{old.warehouse}", "hdfs://cluster/copy")
    script = f"""
        CREATE DATABASE rescue; USE rescue;
        {replay};
        CREATE EXTERNAL TABLE logs (id INT, what STRING) PARTITIONED BY (day INT)
          ROW FORMAT SERDE 'org.apache.hive.hcatalog.data.JsonSerDe' LOCATION '/copy/logs';
        MSCK REPAIR TABLE orders; ALTER TABLE logs RECOVER PARTITIONS;
        CREATE EXTERNAL TABLE rescued (id INT, what STRING) PARTITIONED BY (day INT)
          STORED AS PARQUET LOCATION '/user/etl/rescued';
        INSERT OVERWRITE TABLE rescued SELECT id, what, o.day FROM orders o JOIN logs USING (id);"""
    skep.sql(script, *flags)
    assert sorted(hive.sql("select * from rescue.rescued")) == ["1\tpaid\t1", "3\tsent\t2"]
    assert files(hive, "/copy") == before


def test_hdfs_knows_the_user_by_the_ticket(skep, kdc, site, put):
    put("/private", "rows", "7\n")
    skep.environment.update(kdc.environment(kdc.kinit("ann")), HADOOP_USER_NAME="etl")
    assert skep.sql("dfs -cat /private/rows", "--config", site) == ["7"]
    result = skep.run("--config", site, "-e", "dfs -mkdir /private/more")
    assert result.returncode == 1
    assert "user=ann" in result.stderr and "delegation=" not in result.stderr


def test_a_session_outlives_its_first_ticket(skep, kdc, hive, site):
    kdc.add("brief", lifetime=4)
    hive.sql(f"dfs -mkdir -p {WAREHOUSE}/.skep/intents")
    refused = skep.run("--config", site, "--keytab", kdc.keytab("brief"), "-e", "CREATE DATABASE d")
    assert "must be able to write in hdfs://cluster/user/hive/warehouse/.skep" in refused.stderr
    hive.sql(f"dfs -chmod -R 777 {WAREHOUSE}/.skep")
    session = skep.start("-S", "--config", site, "--keytab", kdc.keytab("brief"))
    script = "CREATE TABLE lasting (n INT); INSERT INTO lasting VALUES (1); SELECT n FROM lasting;"
    print(script, file=session.stdin, flush=True)
    assert session.stdout.readline() == "1\n", session.stderr.read()
    time.sleep(6)
    _, messages = session.communicate("INSERT INTO lasting VALUES (2);", timeout=TIMEOUT)
    assert session.returncode == 0, messages
    assert sorted(hive.sql("select n from lasting")) == ["1", "2"]
