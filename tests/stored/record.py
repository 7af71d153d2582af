"""Records a warehouse as one release stores it, for test_stored_formats.py to open ever after.

    SKEP=path/to/that/release PYTHONPATH=tests python tests/stored/record.py tests/stored/version_N

A recording is made once, and never again by a later program.
"""

import gzip
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from conftest import Skep
from faults.sweep import LIBRARY
from postgres_server import PostgresServer
from transactional import Gate

SCRIPT = Path(__file__).with_name("warehouse.hql")


def two_deltas(skep, name):
    skep.sql(
        f"CREATE TRANSACTIONAL TABLE {name} (n INT);"
        f"INSERT INTO {name} VALUES (1); INSERT INTO {name} VALUES (2)"
    )
    return next((skep.warehouse / name).glob("delta_0000001*/bucket_*"))


def fail_compactions(skep):
    """After two failures, the initiator records one as only attempted."""
    file = two_deltas(skep, "failing")
    content = file.read_bytes()
    file.write_bytes(b"damaged")
    for _ in range(2):
        skep.run("-e", "ALTER TABLE failing COMPACT 'major' AND WAIT")
    skep.run("compact", "--hiveconf", "hive.compactor.delta.num.threshold=1")
    file.write_bytes(content)


def leave_work_unfinished(skep):
    """Each statement settles what dead processes left, so all of these die together at the end."""
    for name in ("uncleaned", "queued", "aborted", "unfinished"):
        two_deltas(skep, name)
    skep.sql("CREATE TABLE interrupted AS SELECT 1 AS n")

    aborting = Gate(skep, "gate_of_aborted")
    aborting.hold("INSERT INTO aborted SELECT n FROM gate_of_aborted")
    skep.sql(f"ABORT TRANSACTIONS {aborting.transaction()}")
    aborting.release()

    reader = Gate(skep, "gate_of_reader").hold("SELECT * FROM uncleaned, gate_of_reader")
    skep.sql("ALTER TABLE uncleaned COMPACT 'major' AND WAIT")
    writer = Gate(skep, "gate_of_writer").hold(
        "INSERT INTO unfinished SELECT n FROM gate_of_writer"
    )

    compacting = Gate(skep, "gate_of_worker")
    compacting.file = two_deltas(skep, "working")
    worker = compacting.hold(
        "ALTER TABLE working COMPACT 'major'; ALTER TABLE queued COMPACT 'minor'",
        *("--hiveconf", "hive.compactor.worker.threads=1"),
    )
    states = {line.split("\t")[5] for line in skep.sql("SHOW COMPACTIONS")}
    assert len(states) == 6, states

    kill_between_renames(skep)
    for process in (reader, writer, worker):
        process.kill()
        process.wait()


def kill_between_renames(skep):
    """The old file has been moved aside, and the new one is not in its place yet."""
    log = skep.directory / "calls"
    skep.environment |= {
        "LD_PRELOAD": str(LIBRARY),
        "FAULT_DIRECTORY": str(skep.warehouse / "interrupted"),
        "FAULT_LOG": str(log),
        "FAULT_KIND": "kill",
        "FAULT_AT": "0",
    }
    skep.sql("INSERT OVERWRITE TABLE interrupted VALUES (1)")
    renames = [at for at, call in enumerate(log.read_text().splitlines(), 1) if "rename" in call]
    skep.environment["FAULT_AT"] = str(renames[1])
    assert skep.run("-e", "INSERT OVERWRITE TABLE interrupted VALUES (2)").returncode < 0


def anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


def record(archive, postgres=None):
    with tempfile.TemporaryDirectory() as directory:
        skep = Skep(Path(directory))
        schema = postgres and postgres.serve(skep)
        (skep.warehouse / "elsewhere/linked").mkdir(parents=True)
        (skep.warehouse / "elsewhere/linked/k=1").symlink_to("../../behind_link")
        skep.sql(SCRIPT.read_text(), "--hivevar", f"root={skep.warehouse}")
        fail_compactions(skep)
        leave_work_unfinished(skep)
        with tarfile.open(archive, "w:gz") as tar:
            tar.add(skep.warehouse, ".", filter=anonymous)
        if postgres:
            postgres.sql(
                f"UPDATE {schema}.warehouse SET location = '/warehouse';"
                f"ALTER SCHEMA {schema} RENAME TO stored"
            )
            options = ["--schema=stored", "--no-owner", "--no-privileges", postgres.url()]
            dump = subprocess.check_output([postgres.programs / "pg_dump", *options])
            archive.with_name("postgres.sql.gz").write_bytes(gzip.compress(dump, mtime=0))


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    record(folder / "sqlite.tar.gz")
    with PostgresServer() as server:
        record(folder / "postgres.tar.gz", server)
