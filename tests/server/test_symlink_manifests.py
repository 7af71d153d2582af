"""A list of files takes a remote session no further than it could go itself."""

import pytest
from hiveserver_client import ServerError


@pytest.fixture
def listing(skep):
    """Sets the one line of the manifest of table t."""
    for name, text in {"allowed": "welcome\n", "allowed-not": "secret\n"}.items():
        (skep.directory / name).mkdir()
        (skep.directory / name / "file").write_text(text)
    (skep.directory / "allowed/door").symlink_to(skep.directory / "allowed-not")
    skep.sql("""
        CREATE TABLE t (s STRING) STORED AS
        INPUTFORMAT 'org.apache.hadoop.hive.ql.io.SymlinkTextInputFormat'
        OUTPUTFORMAT 'org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat'
    """)
    return lambda line: (skep.warehouse / "t/manifest").write_text(line.format(skep.directory))


def test_a_manifest_reaches_only_the_allowed_paths(skep, serve, listing):
    client = serve("--allow-path", "allowed").connect()
    listing("{}/allowed/file")
    assert [list(row) for row in client.sql("SELECT * FROM t")] == [["welcome"]]
    for line in [
        "{}/allowed-not/file",
        "file://{}/allowed-not",
        "{}/allowed-n*/f*",
        "{}/allowed/../allowed-not/file",
        "{}/allowed/door/file",
        "../../allowed-not/file",
    ]:
        listing(line)
        assert skep.sql("SELECT * FROM t") == ["secret"], line
        with pytest.raises(ServerError, match="outside the paths that this server allows"):
            client.sql("SELECT * FROM t")
