"""Times one statement on the embedded Hive 3.1 of tests/interop, which runs MapReduce locally.

Its arguments are a folder to work in, statements that set it up, the one to time, and a query. It
prints that query's rows, or without one the statement's, and then the seconds.
"""

from __future__ import annotations

import sys
import tempfile
import time
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests/interop"))

import real_hive


def main(folder: str, setup: str, statement: str, query: str = "") -> None:
    real_hive.JVM_FLAGS[:] = ["-Xmx6g"]  # The tests' flags would leave its loops unoptimised.
    with real_hive.Hive(Path(tempfile.mkdtemp(dir=folder))) as hive:
        for one in setup.split(";"):
            hive.sql(one)
        start = time.perf_counter()
        rows = hive.sql(statement.removesuffix(" and wait"))
        if statement.endswith(" and wait"):
            hive.compact()
        seconds = time.perf_counter() - start
        print(*(hive.sql(query) if query else rows), seconds, sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
