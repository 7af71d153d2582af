"""The trash and backups of a warehouse on S3 or HDFS. test_sql_files.py runs tests/sql/history."""

import pytest

SETUP = """
CREATE TABLE t (n INT) PARTITIONED BY (k STRING);
INSERT INTO t VALUES (1, 'a b+é/c'), (2, 'x');
"""
OVERWRITE = "INSERT OVERWRITE TABLE t VALUES (9, 'a b+é/c')"
PAST = "SELECT sum(n) FROM t FOR SYSTEM_VERSION AS OF 2"


def test_s3_keeps_nothing_unless_asked_and_says_so(on_s3, minio):
    on_s3.sql(SETUP)
    for statement in (OVERWRITE, "ALTER TABLE t DROP PARTITION (k='x')"):
        message = on_s3.run("-e", statement).stderr
        assert "cannot be undone" in message and "SET fs.trash.interval" in message
    assert "were not kept" in on_s3.run("-e", PAST).stderr
    assert "cannot be undone" in on_s3.run("-e", "DROP TABLE t").stderr
    assert minio.leaves(f"{on_s3.warehouse}/.skep") is None


def test_s3_copies_old_files_itself(on_s3, proxy, minio):
    on_s3.sql(SETUP)
    proxy.reset()
    on_s3.sql(f"SET fs.trash.interval=60; {OVERWRITE}")
    assert sum("x-amz-copy-source" in request.headers for request in proxy.requests) == 1
    downloads = [r for r in proxy.requests if r.method == "GET" and r.listed_prefix is None]
    assert downloads == []
    assert on_s3.sql(f"{PAST}; ALTER TABLE t EXECUTE ROLLBACK(2); SELECT sum(n) FROM t") == [
        "3",
        "3",
    ]
    on_s3.sql("ALTER TABLE t PURGE HISTORY")
    assert minio.leaves(f"{on_s3.warehouse}/.skep") is None


@pytest.mark.thorough
def test_the_trash_on_hdfs_is_as_closed_as_the_table(on_hdfs, hdfs):
    on_hdfs.sql(SETUP)
    hdfs.change(f"{on_hdfs.warehouse}/t", "SETPERMISSION&permission=750")
    on_hdfs.sql(OVERWRITE)
    trash = f"{on_hdfs.warehouse}/.skep/trash"
    (leaf,) = hdfs.leaves(trash)
    entry, table, *_ = leaf.split("/")
    assert (table, hdfs.status(f"{trash}/{entry}/{table}")["permission"]) == ("t", "750")
    assert on_hdfs.sql(PAST) == ["3"]


@pytest.mark.parametrize("place", ["on_s3", pytest.param("on_hdfs", marks=pytest.mark.thorough)])
def test_a_remote_warehouse_is_backed_up_to_a_local_one(request, place):
    skep = request.getfixturevalue(place)
    skep.sql(SETUP + "CREATE TRANSACTIONAL TABLE a (n INT); INSERT INTO a VALUES (10)")
    assert skep.run("backup", "copy").returncode == 0
    skep.sql(OVERWRITE)
    assert "copied 1 file" in skep.run("backup", "copy").stdout
    assert (skep.directory / "copy").stat().st_mode & 0o077 == 0
    skep.environment |= {"SKEP_WAREHOUSE": "copy", "SKEP_METASTORE": ""}
    assert skep.sql("SELECT sum(n) FROM t; SELECT n FROM a") == ["11", "10"]
