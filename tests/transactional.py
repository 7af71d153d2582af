"""What the tests of transactional tables share."""

import fcntl
import os
import re
import signal
import time

# Only ever waited out by a test that is failing. The kernel breaks a lease after 45 s.
PATIENCE = 40
DIRECTORY = re.compile(r"(base|delta|delete_delta)_(-?\d+)(?:_(\d+))?(_\d+)?")


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.005)


class Gate:
    """A table with one row, n = 0, at which a statement can be held for as long as a test likes.

    A lease on the table's file blocks whoever opens it. By then the statement has its locks, its
    snapshot and its write id. It uses no processor time, and goes on sending heartbeats.
    """

    def __init__(self, skep, name="gate"):
        self.skep, self.name = skep, name
        skep.sql(f"CREATE TABLE {name} STORED AS TEXTFILE AS SELECT 0 AS n")
        (self.file,) = (skep.warehouse / name).iterdir()

    def hold(self, statement, *arguments, **options):
        """Starts a statement that reads this table, and returns its process once it is held."""
        self.lease = os.open(self.file, os.O_RDONLY)
        # The holder of a lease is signalled when someone waits for it. This one is ignored.
        fcntl.fcntl(self.lease, fcntl.F_SETSIG, signal.SIGURG)
        fcntl.fcntl(self.lease, fcntl.F_SETLEASE, fcntl.F_WRLCK)
        self.process = self.skep.start("-S", *arguments, "-e", statement, **options)

        def arrived():
            assert self.process.poll() is None, self.process.stderr.read()
            return fcntl.fcntl(self.lease, fcntl.F_GETLEASE) != fcntl.F_WRLCK

        wait_until(arrived)
        return self.process

    def release(self):
        """Lets the statement end, and returns its status, its lines and its messages."""
        os.close(self.lease)
        stdout, stderr = self.process.communicate(timeout=PATIENCE)
        return self.process.returncode, stdout.splitlines(), stderr

    def transaction(self):
        """The id of the statement that is held."""
        locks = [line.split("\t") for line in self.skep.sql(f"SHOW LOCKS {self.name}")]
        return locks[0][7]


def obsolete_entries(partition):
    """The names in a partition's directory that a base or a wider delta has replaced."""
    names = [path.name for path in partition.iterdir()]
    spans = {
        name: (found[1], int(found[2]), int(found[3] or found[2]), found[4])
        for name in names
        if (found := DIRECTORY.fullmatch(name))
    }

    def replaces(other, name):
        kind, first, last, statement = spans[other]
        if name not in spans:
            return kind == "base"
        own_kind, own_first, own_last, own_statement = spans[name]
        if kind == "base":
            return own_last <= last
        covers = own_kind != "base" and first <= own_first and own_last <= last
        return covers and not statement and (own_statement or (first, last) != spans[name][1:3])

    return [name for name in names if any(o != name and replaces(o, name) for o in spans)]


def compact_and_check(skep, observe):
    """Runs `skep compact`, which must leave nothing over. Returns the rows of `observe` then."""
    result = skep.run("compact")
    assert result.returncode == 0, result.stderr
    paths = [path for path in skep.directory.rglob("*") if "/.skep/trash/" not in str(path)]
    assert not [path for path in paths if path.name.startswith(".skep-")], "scratch is left"
    for partition in {path.parent for path in paths if DIRECTORY.fullmatch(path.name)}:
        assert not obsolete_entries(partition), f"obsolete entries are left in {partition}"

    script = f"SHOW TRANSACTIONS; SHOW LOCKS; SELECT '#'; SHOW COMPACTIONS; SELECT '#'; {observe}"
    held, compactions, rows = (
        part.splitlines() for part in skep.run("-S", input=script).stdout.split("#\n")
    )
    assert not held, f"transactions or locks are left: {held}"
    states = {line.split("\t")[5] for line in compactions}
    assert states <= {"succeeded", "failed"}, f"compactions are unfinished: {compactions}"
    return rows
