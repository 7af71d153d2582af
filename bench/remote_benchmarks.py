"""Tables on an S3 store that is far away, against the same store with no delay."""

from __future__ import annotations

import tempfile
import weakref
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

from bench.acid_benchmarks import TOTALS
from bench.harness import BenchmarkError, Cases, Contender, execute, same_answer
from bench.remote_store import ACCESS_KEY, BUCKET, SECRET_KEY, Relay, describe, minio
from bench.workspace import EVENT_COLUMNS, Workspace, declare

DELAY = 0.03
# Of --rows. By default a day's small file comes whole with its footer, and a large one does not.
SIZES = {"small": 20, "large": 1}
FORMATS = {
    "orc": "stored as orc",
    "parquet": "stored as parquet",
    "text": "stored as textfile",
    "acid": "stored as orc tblproperties ('transactional'='true', 'no_auto_compaction'='true')",
}
DELETED = "visitor % 100 = 0"
_STORED_COLUMNS = declare({name: kind for name, kind in EVENT_COLUMNS.items() if name != "ds"})


@dataclass(frozen=True)
class _Store:
    work: Workspace
    far: Relay
    near: Relay

    def skep(self, relay: Relay, sql: str) -> list[str]:
        return self.work.skep(f"""
            set fs.s3a.endpoint={relay.endpoint};
            set fs.s3a.endpoint.region=us-east-1;
            set fs.s3a.access.key={ACCESS_KEY};
            set fs.s3a.secret.key={SECRET_KEY};
            {sql}
        """)

    def run(self, sql: str) -> str:
        return execute(self.skep(self.near, sql)).answer

    def create(self, table: str, kind: str) -> None:
        stored_as, keyword, properties = FORMATS[kind].partition("tblproperties")
        self.run(f"""
            create table {table} ({_STORED_COLUMNS}) partitioned by (ds string)
            {stored_as} location 's3a://{BUCKET}/{table}' {keyword}{properties}
        """)

    def case(self, name: str, sql: str, rows: str, read_back: str = "") -> list[Contender]:
        """Runs it once, to print its traffic, and to check it against DuckDB's totals of `rows`."""
        self.far.exchanges.clear()
        answer = execute(self.skep(self.far, sql)).answer
        print(f"  {name:<16}{describe(self.far.exchanges)}", flush=True)
        source = f"'{self.work.events_as_parquet()}' where {rows}"
        expected = execute(self.work.duckdb(TOTALS.format(source))).answer
        if not same_answer(expected, self.run(read_back) if read_back else answer, tolerance=0):
            raise BenchmarkError(f"the answer of {name} differs from DuckDB's, which is {expected}")
        check = self.skep(self.near, read_back) if read_back else None
        return [
            Contender(label, self.skep(relay, sql), read_back=check)
            for label, relay in (("30 ms away", self.far), ("no delay", self.near))
        ]


def _start_store(work: Workspace) -> _Store:
    """It runs for as long as the workspace lasts."""
    running = ExitStack()
    weakref.finalize(work, running.close)
    home = running.enter_context(tempfile.TemporaryDirectory(dir=work.data))
    port = running.enter_context(minio(Path(home)))
    far, near = (running.enter_context(closing(Relay(port, delay))) for delay in (DELAY, 0))
    return _Store(work, far, near)


def remote(work: Workspace) -> Cases:
    """Scan and write 365 partitions on S3: 30 ms away, against no delay"""
    store = _start_store(work)
    store.run(work.create_source())
    cases = {}
    for size, share in SIZES.items():
        rows = f"id < {work.rows // share}"
        for kind in FORMATS:
            name, table = f"{size} {kind}", f"{size}_{kind}"
            store.create(table, kind)
            insert = f"insert into {table} select * from source where {rows}"
            left = rows
            if kind == "acid":
                store.run(f"{insert} and id % 2 = 0; {insert} and id % 2 = 1")
                store.run(f"delete from {table} where {DELETED}")
                left = f"{rows} and not {DELETED}"
            else:
                store.run(insert)
            cases[name] = store.case(name, TOTALS.format(table), left)

        name, table = f"{size} write", f"{size}_written"
        store.create(table, "orc")
        overwrite = f"insert overwrite table {table} select * from source where {rows}"
        store.run(overwrite)  # So that each timed run has files to replace.
        cases[name] = store.case(name, overwrite, rows, TOTALS.format(table))

    store.run(
        f"create table whole stored as orc location 's3a://{BUCKET}/whole' as select * from source"
    )
    cases["unpartitioned"] = store.case("unpartitioned", TOTALS.format("whole"), "true")
    return cases
