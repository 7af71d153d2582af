"""A store that is flaky, refuses or goes away, and a writer that is killed. SKEP_FULL_SWEEP puts
each fault at every request that changes something, and not only at a sample of them."""

import itertools
import json
import os
import random

import pytest
from postgres_server import PostgresServer
from proxy import Fate, flaky, s3_error
from servers import free_port

ACID = "STORED AS ORC TBLPROPERTIES ('transactional'='true')"
IMPATIENT = ("--hiveconf", "skep.storage.attempts=1")
FULL_SWEEP = os.environ.get("SKEP_FULL_SWEEP")


def test_statements_give_the_right_rows_through_a_flaky_proxy(on_s3, proxy, minio):
    seed = random.randrange(1 << 32)
    print("seed", seed)
    proxy.reset(flaky(random.Random(seed)))
    rows = on_s3.sql(f"""
        SET skep.storage.attempts=20;
        CREATE TABLE t (id INT, v INT) PARTITIONED BY (k INT) {ACID};
        CREATE TABLE changes (id INT, v INT) PARTITIONED BY (k INT);
        INSERT INTO t SELECT n, 0, n % 2 FROM ({on_s3.numbers(6)}) numbers;
        INSERT INTO changes VALUES (9, 9, 0), (9, 9, 1);
        INSERT OVERWRITE TABLE changes VALUES (0, 10, 0), (1, NULL, 1), (7, 70, 1);
        MERGE INTO t USING changes c ON t.id = c.id
          WHEN MATCHED AND c.v IS NULL THEN DELETE
          WHEN MATCHED THEN UPDATE SET v = c.v
          WHEN NOT MATCHED THEN INSERT VALUES (c.id, c.v, c.k);
        ALTER TABLE t PARTITION (k=1) COMPACT 'minor' AND WAIT;
        DELETE FROM t WHERE id = 3;
        ALTER TABLE t PARTITION (k=0) COMPACT 'major' AND WAIT;
        ALTER TABLE t PARTITION (k=1) COMPACT 'major' AND WAIT;
        DROP TABLE changes;
        SELECT id, v FROM t ORDER BY id;
    """)
    assert rows == ["0\t10", "2\t0", "4\t0", "5\t0", "7\t70"]
    directories = {leaf.rpartition("/")[0] for leaf in minio.leaves(on_s3.warehouse)}
    assert directories == {"t/k=0/base_0000002", "t/k=1/base_0000003"}


@pytest.mark.parametrize("fate", [Fate.LOSE, Fate.CUT])
def test_an_upload_whose_start_went_unanswered_is_aborted(on_s3, proxy, fate):
    on_s3.sql("CREATE TABLE t (n INT)")
    fates = [fate]
    proxy.reset(lambda request: fates.pop() if fates and "uploads" in request.query else Fate.PASS)
    assert on_s3.sql("INSERT INTO t VALUES (1); SELECT n FROM t") == ["1"]
    assert not fates and not on_s3.uploads()


def test_a_store_that_is_down_gives_a_clear_error_and_loses_nothing(on_s3):
    on_s3.sql("CREATE TABLE t AS SELECT 1 AS n")
    down = ("--hiveconf", f"fs.s3a.endpoint=http://127.0.0.1:{free_port()}")
    for statement in ("SELECT n FROM t", "INSERT OVERWRITE TABLE t VALUES (2)", "DROP TABLE t"):
        result = on_s3.run(*down, "--hiveconf", "skep.storage.attempts=3", "-e", statement)
        assert (result.returncode, result.stdout) == (1, "")
        assert f"{on_s3.warehouse}/t" in result.stderr
        assert "Check that the store is up" in result.stderr
    assert on_s3.sql("SELECT n FROM t") == ["1"]


@pytest.mark.parametrize(
    ("statement", "is_allowed"),
    [
        ("INSERT OVERWRITE TABLE t VALUES (2)", lambda request: "delete" not in request.query),
        ("DROP TABLE t", lambda request: "delete" not in request.query),
        ("CREATE TABLE u (n INT)", lambda request: request.method in ("GET", "HEAD")),
    ],
)
def test_a_missing_permission_leaves_nothing_locked(on_s3, proxy, statement, is_allowed):
    on_s3.sql("CREATE TABLE t AS SELECT 1 AS n")
    proxy.reset(lambda request: Fate.PASS if is_allowed(request) else Fate.REFUSE)
    assert "403 AccessDenied" in on_s3.run("-e", statement).stderr
    assert on_s3.sql("SELECT n FROM t; SHOW TABLES; SHOW LOCKS") == ["1", "t"]


@pytest.mark.parametrize("denied", ["k=1/*", "k=2/*", "k=1/000000_0*"])
def test_a_delete_that_is_denied_in_one_partition_fails_first(on_s3, minio, denied):
    on_s3.sql(
        "CREATE TABLE t (n INT) PARTITIONED BY (k INT); INSERT INTO t VALUES (1, 1), (2, 2), (3, 3)"
    )
    before = minio.leaves(on_s3.root)
    # MinIO applies a bucket's policy to anonymous requests.
    bucket = "arn:aws:s3:::" + on_s3.root.removeprefix("s3a://")
    rules = [
        {"Effect": "Allow", "Action": "s3:*", "Resource": [bucket, f"{bucket}/*"]},
        {
            "Effect": "Deny",
            "Action": "s3:DeleteObject",
            "Resource": f"{bucket}/warehouse/t/{denied}",
        },
    ]
    policy = {"Version": "2012-10-17", "Statement": [{**rule, "Principal": "*"} for rule in rules]}
    minio.request("PUT", on_s3.root, "policy=", json.dumps(policy).encode())
    provider = "org.apache.hadoop.fs.s3a.AnonymousAWSCredentialsProvider"
    anonymous = ("--hiveconf", f"fs.s3a.aws.credentials.provider={provider}")
    for statement in (
        "INSERT OVERWRITE TABLE t VALUES (7, 1), (8, 2), (9, 3)",
        "DROP TABLE t",
        "ALTER TABLE t RENAME TO u",
    ):
        message = on_s3.run(*anonymous, "-e", statement).stderr
        assert "403 AccessDenied" in message and f"t/{denied[:4]}" in message
        assert minio.leaves(on_s3.root) == before
        assert on_s3.sql("SELECT n FROM t ORDER BY n; SHOW LOCKS", *anonymous) == ["1", "2", "3"]
    overwrite = "INSERT OVERWRITE TABLE t VALUES (9, 3); SELECT n FROM t ORDER BY n"
    assert on_s3.sql(overwrite, *anonymous) == ["1", "2", "9"]


@pytest.mark.parametrize(
    ("refusal", "setting", "batches"),
    [
        (s3_error(501, "NotImplemented"), "true", 1),
        (s3_error(400, "InvalidArgument"), "true", 1),
        (Fate.REFUSE, "false", 0),
    ],
)
def test_a_store_that_cannot_delete_in_batches_gets_single_deletes(
    on_s3, proxy, minio, refusal, setting, batches
):
    proxy.reset(lambda request: refusal if "delete" in request.query else Fate.PASS)
    script = f"""
        SET fs.s3a.multiobjectdelete.enable={setting};
        CREATE TABLE t (n INT) PARTITIONED BY (k STRING);
        INSERT INTO t VALUES (1, 'a+b'), (2, 'c:d');
        INSERT OVERWRITE TABLE t VALUES (3, 'a+b'), (4, 'c:d');
        SELECT n FROM t ORDER BY n;
        DROP TABLE t;
    """
    assert on_s3.sql(script) == ["3", "4"]
    assert minio.leaves(on_s3.root) == []
    assert sum("delete" in request.query for request in proxy.requests) == batches


def test_an_archived_object_is_named_as_the_cause(on_s3, proxy):
    on_s3.sql("CREATE TABLE t AS SELECT 1 AS n")
    archived = s3_error(403, "InvalidObjectState")
    proxy.reset(lambda request: archived if "range" in request.headers else Fate.PASS)
    message = on_s3.run("-e", "SELECT n FROM t").stderr
    assert "t/000000_0" in message and "Glacier" in message and "credentials" not in message


def kill_at(skep, proxy, statement, is_the_moment):
    def decide(request):
        if is_the_moment(request):
            process.kill()
        return Fate.PASS

    proxy.reset(decide)
    process = skep.start("-S", "-e", statement)
    process.communicate()
    proxy.reset()
    assert process.returncode == -9


def test_a_writer_that_is_killed_between_parts_leaves_nothing(on_s3, proxy, minio):
    on_s3.sql("CREATE TABLE t AS SELECT 'old' AS s")
    before = minio.leaves(on_s3.root)
    insert = f"INSERT OVERWRITE TABLE t SELECT space(1000) FROM ({on_s3.numbers(20_000)}) numbers"
    kill_at(on_s3, proxy, insert, lambda request: request.query.get("partNumber") == "2")
    assert len(on_s3.uploads()) == 1
    assert minio.leaves(on_s3.root) == before
    assert on_s3.sql("SELECT s FROM t") == ["old"]
    assert not on_s3.uploads()


def test_a_commit_whose_upload_has_expired_is_undone(on_s3, proxy, minio):
    on_s3.sql("CREATE TABLE t (n INT) PARTITIONED BY (k INT); INSERT INTO t VALUES (1, 1), (2, 2)")
    before = minio.leaves(on_s3.root)
    overwrite = "SET skep.storage.connections=1; INSERT OVERWRITE TABLE t VALUES (3, 1), (4, 2)"
    kill_at(on_s3, proxy, overwrite, lambda request: request.completes_upload)
    (waiting,) = on_s3.uploads()
    waiting.unlink()
    result = on_s3.run("-S", "-e", "SELECT n FROM t ORDER BY n")
    assert result.stdout.split() == ["1", "2"]
    assert "An interrupted statement was undone" in result.stderr
    assert minio.leaves(on_s3.root) == before


# Each starts from the rows (1, 1), (2, 1) and (3, 2): a statement, the rows and the number of data
# files after it, and whether the table is transactional.
OLD_ROWS, OLD_FILES = ["1 1", "2 1", "3 2"], 3
CASES = {
    "overwrite": ("INSERT OVERWRITE TABLE t VALUES (8, 1), (9, 3)", ["3 2", "8 1", "9 3"], 3, ""),
    "concatenate": ("ALTER TABLE t PARTITION (k=1) CONCATENATE", OLD_ROWS, 2, ""),
    "rename": (
        "ALTER TABLE t PARTITION (k=1) RENAME TO PARTITION (k=5)",
        ["1 5", "2 5", "3 2"],
        3,
        "",
    ),
    "update": ("UPDATE t SET n = n + 5 WHERE n > 1", ["1 1", "7 1", "8 2"], 7, ACID),
    "compact": ("ALTER TABLE t PARTITION (k=1) COMPACT 'major' AND WAIT", OLD_ROWS, 2, ACID),
}


class Fault:
    """Strikes at the request that makes a statement's change of this number."""

    def __init__(self, kind, number):
        self.kind, self.countdown, self.process = kind, number, None

    @property
    def struck(self):
        return self.countdown < 0

    def __call__(self, request):
        if self.struck:
            return Fate.PASS if self.kind == "refusal" else Fate.DROP
        self.countdown -= request.method not in ("GET", "HEAD")
        if not self.struck:
            return Fate.PASS
        if self.kind == "kill":
            self.process.kill()
        return Fate.REFUSE if self.kind == "refusal" else Fate.LOSE


@pytest.mark.parametrize("kind", ["kill", "outage", "refusal"])
@pytest.mark.parametrize("case", CASES)
def test_a_fault_leaves_the_old_state_or_the_new(on_s3, proxy, minio, case, kind):
    statement, new_rows, new_files, storage = CASES[case]
    setup = f"""
        DROP TABLE IF EXISTS t;
        CREATE TABLE t (n INT) PARTITIONED BY (k INT) {storage};
        INSERT INTO t VALUES (1, 1), (3, 2);
        INSERT INTO t VALUES (2, 1);
    """
    step = 1 if FULL_SWEEP else 6
    for number in itertools.count(random.randrange(step), step):
        on_s3.sql(setup)
        fault = Fault(kind, number)
        proxy.reset(fault)
        fault.process = on_s3.start("-S", *IMPATIENT, "-e", statement)
        _, message = fault.process.communicate()
        proxy.reset()
        print(number, fault.process.returncode, message)

        result = on_s3.run("-S", "-e", "SELECT concat(n, ' ', k) FROM t; SHOW LOCKS")
        assert result.returncode == 0, result.stderr
        if case == "compact":
            assert on_s3.run("compact").returncode == 0
        leaves = minio.leaves(on_s3.warehouse)
        files = [leaf for leaf in leaves if not leaf.rpartition("/")[2].startswith("_")]
        state = sorted(result.stdout.splitlines()), len(files)
        assert state in ((OLD_ROWS, OLD_FILES), (new_rows, new_files))
        assert not on_s3.uploads()
        if fault.process.returncode == 0:
            assert state == (new_rows, new_files)
        elif kind != "kill":
            assert "s3a://" in message
            assert state == (OLD_ROWS, OLD_FILES) or "neither finished nor undone" in message
        if not fault.struck:
            assert fault.process.returncode == 0
            break


def test_writers_at_once_lose_no_rows(on_s3):
    on_s3.sql("CREATE TABLE t (n INT) PARTITIONED BY (k INT)")
    scripts = [
        "; ".join(f"INSERT INTO t VALUES ({writer * 10 + k}, {k})" for k in range(4))
        for writer in range(3)
    ]
    for process in [on_s3.start("-S", "-e", script) for script in scripts]:
        assert process.communicate() == ("", "")
    expected = [str(writer * 10 + k) for writer in range(3) for k in range(4)]
    assert on_s3.sql("SELECT n FROM t ORDER BY n") == expected


def test_a_killed_commit_is_finished_through_postgresql(on_s3, proxy, minio):
    with PostgresServer() as postgres:
        on_s3.environment["SKEP_METASTORE"] = postgres.url()
        on_s3.sql(
            "CREATE TABLE t (n INT) PARTITIONED BY (k INT); INSERT INTO t VALUES (1, 1), (2, 2)"
        )
        overwrite = "SET skep.storage.connections=1; INSERT OVERWRITE TABLE t VALUES (3, 1), (4, 2)"
        kill_at(on_s3, proxy, overwrite, lambda request: request.completes_upload)
        assert len(minio.leaves(f"{on_s3.warehouse}/t")) == 3
        assert on_s3.sql("SELECT n FROM t ORDER BY n") == ["3", "4"]
        assert len(minio.leaves(f"{on_s3.warehouse}/t")) == 2
