"""Runs a statement again and again, with a fault at one of its calls that change or sync files.

By default a few calls are tried, chosen by $SKEP_SEED. With SKEP_FULL_SWEEP=1, every one is.
"""

import itertools
import os
import random
import shutil
import signal
from dataclasses import dataclass
from pathlib import Path

LIBRARY = Path(
    os.environ.get("SKEP_FAULT_LIBRARY", Path(__file__).parents[2] / "build/tests/libinject.so")
).resolve()
FULL = os.environ.get("SKEP_FULL_SWEEP") == "1"
SEED = os.environ.get("SKEP_SEED", "1")
KINDS = ("kill", "once", "full")
# The words of the one error after which either outcome is allowed.
OUTCOME_UNKNOWN = "will do one or the other"


@dataclass
class State:
    rows: list
    files: list


class Sweep:
    """Made once the warehouse is ready. Each run starts from a copy of that working directory.

    `observe` is SQL whose rows tell the old state from the new; a statement of it that fails
    gives the row "Error". The files must also be those of one state or the other. A statement that
    may leave harmless ones behind can turn `compare_files` off, and hidden scratch is still found.
    """

    def __init__(self, skep, observe, compare_files=True):
        assert LIBRARY.exists(), f"{LIBRARY} is missing: `make test` builds it"
        self.skep, self.observe, self.compare_files = skep, observe, compare_files
        self.root = skep.directory.resolve()
        self.log = self.root.with_name(self.root.name + "-calls")
        self.saved = self.root.with_name(self.root.name + "-saved")
        self.save()

    def save(self):
        shutil.rmtree(self.saved, ignore_errors=True)
        shutil.copytree(self.root, self.saved)

    def restore(self):
        shutil.rmtree(self.root)
        shutil.copytree(self.saved, self.root)

    def run(self, statement, kind="kill", at=0):
        """The finished process, and its calls. A tuple is a command's arguments."""
        arguments = statement if isinstance(statement, tuple) else ("-e", statement)
        self.log.write_text("")
        plain = self.skep.environment
        self.skep.environment = {
            **plain,
            "LD_PRELOAD": str(LIBRARY),
            "FAULT_DIRECTORY": str(self.root),
            "FAULT_LOG": str(self.log),
            "FAULT_KIND": kind,
            "FAULT_AT": str(at),
        }
        try:
            return self.skep.run("-S", *arguments), self.log.read_text().splitlines()
        finally:
            self.skep.environment = plain

    def state(self):
        """What a healthy process finds, once it has dealt with what the last one left."""
        result = self.skep.run("-S", "--force", input=self.observe)
        assert result.returncode in (0, 1), result.stderr
        assert "may be missing" not in result.stderr, result.stderr
        errors = ["Error" for line in result.stderr.splitlines() if line.startswith("Error")]
        paths = sorted(str(path.relative_to(self.root)) for path in self.root.rglob("*"))
        assert not [path for path in paths if "/.skep-" in "/" + path], "scratch is left"
        files = [path for path in paths if ".skep" not in path.split("/")]
        return State(result.stdout.splitlines() + errors, files if self.compare_files else [])

    def faults(self, statement, kind, samples=2):
        """Yields a description and the finished process, for each fault that is tried."""
        points = itertools.count(1)
        if not FULL:
            self.restore()
            points = choose(self.run(statement)[1], samples, f"{SEED} {statement} {kind}")
        for at in points:
            self.restore()
            result, calls = self.run(statement, kind, at)
            if len(calls) < at:
                assert at > 1, "the library saw no call"
                return
            where = f"'{kind}' at call {at}, {calls[at - 1]}"
            yield f"{where}: status {result.returncode}\n{result.stderr}", result

    def states(self, statement, old, new):
        """The states before and after a run with no fault, whose rows must be `old` and `new`."""
        self.restore()
        before = self.state()
        self.skep.sql(statement)
        after = self.state()
        assert (before.rows, after.rows) == (old, new)
        return before, after

    def require(self, allowed, description):
        try:
            state = self.state()
        except AssertionError as error:
            raise AssertionError(f"{description}\n{error}") from error
        assert state in allowed, f"{description}\nfound {state}\nallowed {allowed}"

    def check(self, statement, kind, old, new):
        """The statement happens wholly or not at all, and its status says which."""
        before, after = self.states(statement, old, new)
        for description, result in self.faults(statement, kind):
            assert result.returncode in ((-signal.SIGKILL,) if kind == "kill" else (0, 1)), (
                description
            )
            if result.returncode == 0:
                self.require([after], description)
            elif kind == "kill" or OUTCOME_UNKNOWN in result.stderr:
                self.require([before, after], description)
            else:
                assert "Please report this" not in result.stderr, description
                self.require([before], description)

    def check_recovery(self, statement, kind, old, new, call="rename"):
        """Kills the statement at the middle such call, then faults the process that recovers."""
        allowed = self.states(statement, old, new)
        self.restore()
        calls = self.run(statement)[1]
        points = [at for at, line in enumerate(calls, start=1) if line.startswith(call)]
        self.restore()
        assert self.run(statement, "kill", points[len(points) // 2])[0].returncode < 0
        self.save()
        for description, _ in self.faults("SHOW DATABASES", kind):
            self.require(allowed, description)


def choose(calls, count, seed):
    """Numbers of calls. Most calls are SQLite's writes, so the rarer kinds get more weight."""
    assert calls, "the library saw no call"
    names = [call.split()[0] for call in calls]
    weights = [1 / names.count(name) for name in names]
    return sorted(set(random.Random(seed).choices(range(1, len(calls) + 1), weights, k=count)))
