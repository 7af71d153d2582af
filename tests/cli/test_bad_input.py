"""Each mishap gives one clear error and status 1, and leaves the table as it was."""

import os
import resource
import signal

import pytest
from permissions import obey_permissions


def limit_file_size():
    """Writes then fail part of the way through a large file, as they do on a full disk."""
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))


def contents(skep):
    paths = (path for path in skep.warehouse.rglob("*") if ".skep" not in path.parts)
    return {path: path.is_file() and path.read_bytes() for path in paths}


def create(skep, stored_as="TEXTFILE"):
    skep.sql(
        f"CREATE TABLE t (s STRING) PARTITIONED BY (k INT) STORED AS {stored_as};"
        "INSERT INTO t VALUES ('one', 1), ('two', 2)"
    )


def require_failure(skep, statement, *words, **options):
    before = contents(skep)
    result = skep.run("-S", input=statement, **options)
    assert (result.returncode, result.stdout) == (1, ""), result.stderr
    assert result.stderr.startswith("Error") and result.stderr.count("Error") == 1
    assert "Warning" not in result.stderr and "Please report" not in result.stderr
    message = result.stderr.split("\n  ")[0]  # What follows is an echo of the statement.
    for word in words:
        assert word in message
    assert contents(skep) == before
    assert skep.sql("SELECT * FROM t ORDER BY k") == ["one\t1", "two\t2"]


@pytest.mark.parametrize(
    "statement, words",
    [
        ("INSERT OVERWRITE TABLE t SELEC * FROM t", ["40000", "line 1:26"]),
        ("INSERT OVERWRITE TABLE t SELECT s,\n kk FROM t", ["line 2:2", "'kk'"]),
        ("INSERT OVERWRITE TABLE t SELECT 'open, 1", ["line 1:33"]),
        ("INSERT OVERWRITE TABLE t SELECT ‘x’, 1", ["line 1:33", "quote"]),
        ("INSERT OVERWRITE TABLE t SELECT “x”, 1", ["line 1:33", "quote"]),
        ("INSERT OVERWRITE TABLE t SELECT 'x'", ["needs 2 columns"]),
        ("LOAD DATA LOCAL INPATH 'gone' OVERWRITE INTO TABLE t PARTITION (k=1)", ["/gone"]),
        (
            "INSERT OVERWRITE TABLE t SELECT * FROM t WHERE assert_true(s < 't') IS NULL",
            ["assert_true"],
        ),
    ],
)
def test_a_bad_statement(skep, statement, words):
    create(skep)
    require_failure(skep, statement, *words)


@pytest.mark.parametrize("kept", [0.5, 0.99])
@pytest.mark.parametrize("stored_as", ["ORC", "PARQUET", "TEXTFILE"])
def test_a_truncated_file(skep, stored_as, kept):
    create(skep)
    skep.sql(
        "SET hive.exec.compress.output=true;"
        f"CREATE TABLE source STORED AS {stored_as} AS {skep.numbers(5000)}"
    )
    (file,) = (skep.warehouse / "source").iterdir()
    os.truncate(file, int(file.stat().st_size * kept))
    skep.sql("ALTER TABLE source SET TBLPROPERTIES ('EXTERNAL'='TRUE')")
    require_failure(skep, "INSERT OVERWRITE TABLE t SELECT n, 1 FROM source", str(file))
    require_failure(skep, "SELECT count(*) FROM source", str(file))


def test_a_link_to_a_missing_file(skep):
    create(skep)
    skep.sql("CREATE EXTERNAL TABLE source (s STRING) LOCATION 'data'")
    (skep.directory / "data/link").symlink_to("nowhere")
    require_failure(skep, "INSERT OVERWRITE TABLE t SELECT s, 1 FROM source", "data/link")


@pytest.mark.parametrize("stored_as", ["ORC", "PARQUET", "TEXTFILE"])
def test_no_room_for_a_file(skep, stored_as):
    create(skep, stored_as)
    insert = f"INSERT OVERWRITE TABLE t SELECT md5(string(n)), 1 FROM ({skep.numbers(40_000)}) s"
    require_failure(skep, insert, str(skep.warehouse), "File too large", prepare=limit_file_size)


def test_no_room_for_a_loaded_file(skep):
    create(skep)
    skep.write("large", "row\n" * 100_000)
    load = "LOAD DATA LOCAL INPATH 'large' OVERWRITE INTO TABLE t PARTITION (k=1)"
    require_failure(skep, load, "File too large", prepare=limit_file_size)


# A read-only directory cannot be moved to another parent. So with one inside k=2, the overwrite
# fails after it has already replaced k=1.
@pytest.mark.parametrize("directory", ["t", "t/k=2", "t/k=2/inner", ".skep"])
def test_a_read_only_directory(skep, directory):
    create(skep)
    (skep.warehouse / directory).mkdir(exist_ok=True)
    (skep.warehouse / directory).chmod(0o555)
    insert = "INSERT OVERWRITE TABLE t VALUES ('new', 1), ('new', 2), ('new', 3)"
    require_failure(skep, insert, str(skep.warehouse / directory), prepare=obey_permissions)
    (skep.warehouse / directory).chmod(0o755)


def test_a_source_that_cannot_be_moved_stays_and_is_not_loaded(skep):
    create(skep)
    (skep.directory / "in").mkdir()
    skep.write("in/rows", "three\n")
    (skep.directory / "in").chmod(0o555)
    load = "LOAD DATA INPATH 'in' OVERWRITE INTO TABLE t PARTITION (k=1)"
    require_failure(skep, load, "Permission denied", prepare=obey_permissions)
    assert (skep.directory / "in/rows").exists()
    (skep.directory / "in").chmod(0o755)


@pytest.mark.parametrize("name", ["t/k=2", "t/k=2/000000_0"])
def test_unreadable_data_is_not_passed_over(skep, name):
    create(skep)
    (skep.warehouse / name).chmod(0)
    result = skep.run("-S", "-e", "SELECT count(*) FROM t", prepare=obey_permissions)
    (skep.warehouse / name).chmod(0o755)
    assert (result.returncode, result.stdout) == (1, "")
    assert name in result.stderr


def test_a_read_only_warehouse_can_be_queried(skep):
    create(skep)
    paths = [skep.warehouse, *skep.warehouse.rglob("*")]
    for path in paths:
        path.chmod(0o555)
    result = skep.run("-S", "-e", "SELECT sum(k) FROM t", prepare=obey_permissions)
    for path in paths:
        path.chmod(0o755)
    assert (result.stdout, result.stderr) == ("3\n", "")


def test_a_partition_value_too_long_for_a_directory(skep):
    create(skep)
    skep.sql("CREATE TABLE u (n INT) PARTITIONED BY (a STRING, b STRING)")
    require_failure(skep, "INSERT INTO u VALUES (1, 'a', repeat('x', 300))", "255 bytes")
    assert skep.sql("SELECT count(*) FROM u; DROP TABLE u") == ["0"]
