"""Who can read what Skep writes to S3: encryption, ACLs, and the settings that it refuses."""

import base64
import json
import stat

import pytest
from proxy import Fate
from servers import KMS_KEY

SSE = "x-amz-server-side-encryption"
PLAIN = (None, None)
STORE_KEY = ("AES256", None)
KMS = ("aws:kms", f"arn:aws:kms:{KMS_KEY}")
WITH_KMS = f"SET fs.s3a.encryption.algorithm=SSE-KMS; SET fs.s3a.encryption.key={KMS_KEY};"
WITH_STORE_KEY = "SET fs.s3a.encryption.algorithm=AES256;"


def encryptions(minio, url):
    """How the data files below `url` are encrypted, as the store reports it."""
    leaves = [leaf for leaf in minio.leaves(url) if not leaf.endswith("/")]
    files = [leaf for leaf in leaves if not leaf.rpartition("/")[2].startswith("_")]
    answers = [minio.request("HEAD", f"{url}/{file}") for file in files]
    return {(answer[SSE], answer[f"{SSE}-aws-kms-key-id"]) for answer in answers}


def creates_object(request):
    return (
        "uploads" in request.query
        if request.method == "POST"
        else (request.method == "PUT" and not request.query)
    )


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        (WITH_KMS, KMS),
        (WITH_STORE_KEY, STORE_KEY),
        ("SET fs.s3n.server-side-encryption-algorithm=AES256;", STORE_KEY),
        (
            f"""{WITH_STORE_KEY} SET fs.s3a.bucket.BUCKET.server-side-encryption-algorithm=SSE-KMS;
            SET fs.s3a.bucket.BUCKET.server-side-encryption.key={KMS_KEY};""",
            KMS,
        ),
    ],
)
def test_new_objects_are_encrypted_as_the_settings_say(on_s3, minio, settings, expected):
    on_s3.write("near", "2\n")
    on_s3.sql(f"""
        {settings.replace("BUCKET", on_s3.root.removeprefix("s3a://"))}
        CREATE TABLE t AS SELECT 1 AS n;
        LOAD DATA LOCAL INPATH 'near' INTO TABLE t;
        CREATE TABLE large AS SELECT space(1000) AS s FROM ({on_s3.numbers(9000)}) numbers;
        dfs -put near {on_s3.root}/put;
    """)
    assert encryptions(minio, on_s3.root) == {expected}
    assert on_s3.sql("SELECT sum(n) FROM t; SELECT sum(length(s)) FROM large") == ["3", "9000000"]


# Each takes the rows of `t` to new objects below `place`.
MOVES = {
    "rename": ("", "ALTER TABLE t RENAME TO u", "u"),
    "load": (
        "EXTERNAL",
        "CREATE TABLE u LIKE t; DROP TABLE t; LOAD DATA INPATH 'WAREHOUSE/t' INTO TABLE u",
        "u",
    ),
    "copy": ("", "dfs -cp WAREHOUSE/t WAREHOUSE/copy;", "copy"),
    "merge": ("", "dfs -mkdir WAREHOUSE/m; dfs -getmerge WAREHOUSE/t WAREHOUSE/m/all;", "m"),
    "concatenate": ("", "ALTER TABLE t CONCATENATE", "t"),
    "convert": ("", "ALTER TABLE t SET TBLPROPERTIES ('transactional'='true')", "t"),
    "compact": ("TRANSACTIONAL", "ALTER TABLE t COMPACT 'major' AND WAIT", "t"),
}


@pytest.mark.parametrize(
    ("move", "written", "moved", "expected"),
    [
        *((move, WITH_KMS, "", KMS) for move in MOVES),
        ("rename", WITH_KMS, WITH_STORE_KEY, KMS),
        ("rename", WITH_STORE_KEY, "", STORE_KEY),
        ("rename", WITH_STORE_KEY, WITH_KMS, KMS),
    ],
    ids=[*MOVES, "weaker setting", "store key", "stronger setting"],
)
def test_moving_rows_never_weakens_their_encryption(on_s3, minio, move, written, moved, expected):
    kind, statements, place = MOVES[move]
    on_s3.sql(f"""{written} CREATE {kind} TABLE t (n INT) STORED AS ORC;
        INSERT INTO t VALUES (1); INSERT INTO t VALUES (2)""")
    before = minio.leaves(on_s3.warehouse)
    on_s3.sql(moved + statements.replace("WAREHOUSE", on_s3.warehouse))
    assert minio.leaves(on_s3.warehouse) != before
    assert encryptions(minio, f"{on_s3.warehouse}/{place}") == {expected}


def test_each_file_of_a_renamed_table_keeps_its_own_encryption(on_s3, minio):
    on_s3.sql(f"""CREATE TABLE t (n INT) PARTITIONED BY (k INT); INSERT INTO t VALUES (1, 1);
        {WITH_KMS} INSERT INTO t VALUES (2, 2)""")
    on_s3.sql("ALTER TABLE t RENAME TO u")
    assert [encryptions(minio, f"{on_s3.warehouse}/u/k={k}") for k in (1, 2)] == [{PLAIN}, {KMS}]


def test_acl_class_context_and_payer_are_sent(on_s3, proxy):
    on_s3.sql(f"""{WITH_KMS}
        SET fs.s3a.encryption.context=team=data, project = "x";
        SET fs.s3a.acl.default=BucketOwnerFullControl;
        SET fs.s3a.create.storage.class=reduced_redundancy;
        SET fs.s3a.requester.pays.enabled=true;
        CREATE TRANSACTIONAL TABLE t (n INT);
        INSERT INTO t VALUES (1);
        SELECT n FROM t;
        DROP TABLE t;
    """)
    assert {r.headers.get("x-amz-request-payer") for r in proxy.requests} == {"requester"}
    creations = [request for request in proxy.requests if creates_object(request)]
    assert {request.method for request in creations} == {"PUT", "POST"}
    for request in creations:
        assert request.headers["x-amz-acl"] == "bucket-owner-full-control"
        context = json.loads(base64.b64decode(request.headers[f"{SSE}-context"]))
        assert context == {"team": "data", "project": '"x"'}
        storage_class = None if request.path.endswith("/") else "REDUCED_REDUNDANCY"
        assert request.headers.get("x-amz-storage-class") == storage_class


@pytest.mark.parametrize(
    "setting",
    [
        "fs.s3a.encryption.algorithm=SSE-C",
        "fs.s3a.bucket.BUCKET.server-side-encryption-algorithm=CSE-KMS",
        "fs.s3a.encryption.key=dummy-with-no-algorithm",
        "fs.s3a.acl.default=Everyone",
        "fs.s3a.create.storage.class=glacier",
        "fs.s3a.aws.credentials.provider=org.example.VaultProvider",
        "fs.s3a.assumed.role.arn=arn:aws:iam::1:role/narrow",
        "fs.s3a.bucket.BUCKET.accesspoint.arn=arn:aws:s3:eu-west-1:1:accesspoint/other",
        "fs.s3a.not.invented.yet=true",
        "fs.s3.enableServerSideEncryption=true",
    ],
)
def test_a_setting_that_cannot_be_obeyed_is_refused_before_any_request(on_s3, proxy, setting):
    setting = setting.replace("BUCKET", on_s3.root.removeprefix("s3a://"))
    result = on_s3.run("-S", "--hiveconf", setting, "-e", "SELECT 1; CREATE TABLE t AS SELECT 2 n")
    assert (result.returncode, result.stdout) == (1, "1\n")
    assert f"cannot obey {setting.partition('=')[0]}" in result.stderr
    assert "dummy" not in result.stderr
    assert proxy.requests == []


def test_tuning_and_other_buckets_settings_are_ignored(on_s3, minio):
    on_s3.sql(f"""
        SET fs.s3a.connection.maximum=100;
        SET fs.s3a.fast.upload=true;
        SET fs.s3a.impl=org.apache.hadoop.fs.s3a.S3AFileSystem;
        SET fs.s3a.aws.credentials.provider=com.amazonaws.auth.DefaultAWSCredentialsProviderChain;
        SET fs.s3.maxRetries=20;
        SET fs.s3.cse.enabled=false;
        SET fs.s3a.bucket.other.encryption.algorithm=SSE-C;
        SET fs.s3a.bucket.{on_s3.root.removeprefix("s3a://")}.eu.encryption.algorithm=SSE-C;
        CREATE TABLE t AS SELECT 1 AS n;
    """)
    assert encryptions(minio, on_s3.root) == {PLAIN}


def test_an_object_that_its_writer_encrypted_is_neither_read_nor_moved(on_s3, minio):
    on_s3.sql("CREATE TABLE t (s STRING)")
    wrapped_key = {"x-amz-meta-x-amz-key-v2": "AAAA"}
    minio.request("PUT", f"{on_s3.warehouse}/t/rows", body=b"ciphertext\n", headers=wrapped_key)
    for statement in ("SELECT s FROM t", "ALTER TABLE t RENAME TO u"):
        result = on_s3.run("-e", statement)
        assert "t/rows: the client that wrote it encrypted it" in result.stderr
    assert minio.leaves(on_s3.warehouse) == ["t/rows"]


def test_what_waits_in_tmpdir_for_its_upload_is_private(on_s3, proxy):
    on_s3.write("near", "1\n")
    scratch = on_s3.directory / "tmp"
    scratch.mkdir()
    on_s3.environment["TMPDIR"] = str(scratch)
    reachable = []

    def look(request):
        if "partNumber" in request.query:
            reachable.extend(stat.S_IMODE(path.stat().st_mode) & 0o77 for path in scratch.iterdir())
        return Fate.PASS

    proxy.reset(look)
    on_s3.sql(f"dfs -put near {on_s3.root}/put;")
    assert set(reachable) == {0}
