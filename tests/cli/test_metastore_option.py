"""--metastore, as far as it needs no server."""

import shutil

import pytest

SETUP = "CREATE TRANSACTIONAL TABLE t (n INT); INSERT INTO t VALUES (1); INSERT INTO t VALUES (2);"


def test_a_sqlite_file_outside_the_warehouse(skep):
    skep.sql(SETUP + "ALTER TABLE t COMPACT 'major'", "--metastore", "meta/shop.db")
    assert [path.name for path in (skep.warehouse / "t").iterdir()] == ["base_0000002"]
    assert [path.name for path in (skep.warehouse / ".skep").iterdir()] == ["trash"]
    path = skep.directory / "meta/shop.db"
    for spelling in (path, "sqlite:meta/shop.db", f"sqlite://{path}"):
        assert skep.sql("SELECT sum(n) FROM t", "--metastore", spelling) == ["3"]
    assert skep.sql("SHOW TABLES") == []
    skep.environment["SKEP_METASTORE"] = str(path)
    assert skep.sql("SHOW TABLES") == ["t"]


def test_naming_the_warehouses_own_metastore_changes_nothing(skep):
    skep.sql(SETUP)
    assert skep.sql("SELECT sum(n) FROM t", "--metastore", skep.warehouse / ".skep") == ["3"]


def test_a_metastore_serves_one_warehouse(skep):
    skep.sql(SETUP, "--metastore", "meta.db")
    shutil.copytree(skep.warehouse, skep.directory / "copy")
    result = skep.run("--metastore", "meta.db", "--warehouse", "copy", "-e", "SELECT * FROM t")
    assert (result.returncode, result.stdout) == (1, "")
    assert f"belongs to the warehouse {skep.warehouse}" in result.stderr
    (skep.directory / "link").symlink_to(skep.warehouse)
    assert skep.sql("SELECT sum(n) FROM t", "--metastore", "meta.db", "--warehouse", "link") == [
        "3"
    ]


@pytest.mark.parametrize(
    ("url", "complaint"),
    [
        ("mysql://ann:hunter2@127.0.0.1/db", "not supported"),
        ("jdbc:postgresql://127.0.0.1/db?password=hunter2", "not supported"),
        ("host=127.0.0.1 password=hunter2", "not supported"),
        ("postgresql://ann:x@hunter2@127.0.0.1/db", "%40"),
        ("postgresql://ann:hunter2/x@127.0.0.1/db", "%2F"),
        ("postgresql://ann:hunter2%zz@127.0.0.1/db", "malformed"),
        ("postgresql://127.0.0.1/db?password=x&hunter2", "malformed"),
        ("postgresql://ann:hunter2@127.0.0.1/db?schema=a;b", "schema"),
    ],
)
def test_a_bad_url_is_refused_without_its_password(skep, url, complaint):
    result = skep.run("--metastore", url, "-e", "CREATE TABLE t (n INT)")
    assert result.returncode == 1
    assert complaint in result.stderr and "hunter2" not in result.stderr
    assert not list(skep.directory.iterdir())
