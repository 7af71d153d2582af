"""Files whose size is not known before they are read are loaded and copied whole."""

import gzip
import os
import signal
from pathlib import Path

import pytest

LOAD = "LOAD DATA LOCAL INPATH '{}' OVERWRITE INTO TABLE t"


@pytest.mark.parametrize("layout", ["", "CLUSTERED BY (n) INTO 2 BUCKETS"])
def test_load_from_standard_input(skep, layout):
    skep.sql(f"CREATE TABLE t (n INT) {layout}")
    lines = "".join(f"{n}\n" for n in range(30_000))  # More than a pipe holds.
    result = skep.run("-e", LOAD.format("/dev/stdin"), input=lines)
    assert result.returncode == 0, result.stderr
    assert skep.sql("SELECT count(*), max(n) FROM t") == ["30000\t29999"]
    assert not list((skep.warehouse / "t").glob(".*"))


def test_load_waits_for_the_writer_of_a_named_pipe(skep):
    skep.sql("CREATE TABLE t (n INT)")
    pipe = skep.directory / "rows.gz"
    os.mkfifo(pipe)
    moved = skep.run("-e", "LOAD DATA INPATH 'rows.gz' INTO TABLE t")
    assert "LOAD DATA LOCAL" in moved.stderr
    process = skep.start("-e", LOAD.format(pipe))
    pipe.write_bytes(gzip.compress(b"1\n2\n"))
    assert process.wait() == 0
    assert skep.sql("SELECT * FROM t") == ["1", "2"]


def test_a_load_that_waits_can_be_cancelled(skep):
    skep.sql("CREATE TABLE t (n INT); INSERT INTO t VALUES (7)")
    pipe = skep.directory / "rows"
    os.mkfifo(pipe)
    process = skep.start("-e", LOAD.format(pipe))
    with pipe.open("wb", buffering=0) as writer:
        writer.write(b"1\n")
        process.send_signal(signal.SIGINT)
        assert process.wait() != 0
    assert skep.sql("SELECT * FROM t") == ["7"]


def test_put_from_standard_input(skep):
    assert skep.run("-e", "dfs -put /dev/stdin copy", input="1\n2\n").returncode == 0
    assert (skep.directory / "copy").read_text() == "1\n2\n"


@pytest.mark.parametrize("path", ["/proc/version", "/sys/devices/system/cpu/possible"])
def test_files_of_the_kernel(skep, path):
    if not Path(path).exists():
        pytest.skip(f"there is no {path}")
    lines = Path(path).read_text().splitlines()
    loaded = skep.sql(f"CREATE TABLE t (s STRING); {LOAD.format(path)}; SELECT * FROM t")
    assert loaded == lines
    assert skep.sql(f"dfs -put {path} copy; dfs -cat copy; dfs -cat {path}") == lines * 2
