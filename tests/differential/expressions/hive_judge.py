"""Asks Hive 3.1.3 for many calls in few queries, and remembers its answers between runs."""

from __future__ import annotations

import contextlib
import itertools
import math
import pickle
import sqlite3
import tempfile
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from interop.real_hive import Hive, HiveError

from differential.expressions.answer import Answer
from differential.expressions.calls import Call, in_queries
from differential.expressions.edges import LINES, Edges

BETWEEN_CELLS = "\u0100"
FAILED_CELL = "\u0101"


class DefaultHive(Hive):
    """Hive with its own defaults back, wherever the other tests' set-up could change a plan."""

    main_class = "Judge"
    overrides = {
        "hive.support.concurrency": "false",
        "hive.txn.manager": "org.apache.hadoop.hive.ql.lockmgr.DummyTxnManager",
        "hive.exec.dynamic.partition.mode": "strict",
        "hive.compute.query.using.stats": "true",
        "hive.auto.convert.join": "true",
    }

    def screen(self, table: str, expressions: list[str]) -> list[str]:
        return self._ask(action="screen", table=table, expressions=expressions)

    def select(self, query: str) -> tuple[bool, list[str], list[list[str]]]:
        """Whether the optimizer ran, the types, and the rows."""
        optimized, *lines = self._ask(action="select", sql=query)
        types, *rows = (line.split(BETWEEN_CELLS) for line in lines)
        return optimized == "true", types, rows


class HiveJudge(contextlib.ExitStack):
    """Hive starts only if an answer is not in `memory`, a file that any number of runs share."""

    def __init__(self, zone: str, workspace: Path, memory: Path) -> None:
        super().__init__()
        self._zone = zone
        self._workspace = workspace
        self._hive: DefaultHive | None = None
        self._tables: set[str] = set()
        memory.parent.mkdir(parents=True, exist_ok=True)
        self._memory = self.enter_context(contextlib.closing(sqlite3.connect(memory, timeout=600)))
        self._memory.execute("PRAGMA synchronous=OFF")
        self._memory.execute("CREATE TABLE IF NOT EXISTS answers (call TEXT PRIMARY KEY, answer)")

    def answers(self, calls: Sequence[Call], edges: Edges) -> list[Answer]:
        known = {call: _fatal(call) or self._recall(call, edges) for call in calls}
        unknown = [call for call, answer in known.items() if answer is None]
        fresh = dict(self._ask(unknown, edges)) if unknown else {}
        with self._memory:
            for call, answer in fresh.items():
                row = (self._key(call, edges), zlib.compress(pickle.dumps(answer), 1))
                self._memory.execute("INSERT OR REPLACE INTO answers VALUES (?, ?)", row)
        return [known[call] or fresh[call] for call in calls]

    def _key(self, call: Call, edges: Edges) -> str:
        return f"{self._zone} {call.signature.shape.name} {call.sql} {edges.digest(call.columns)}"

    def _recall(self, call: Call, edges: Edges) -> Answer | None:
        query = "SELECT answer FROM answers WHERE call = ?"
        row = self._memory.execute(query, (self._key(call, edges),)).fetchone()
        return pickle.loads(zlib.decompress(row[0])) if row else None

    def _session(self, edges: Edges) -> DefaultHive:
        if self._hive is None:
            home = Path(tempfile.mkdtemp(prefix="hive-", dir=self._workspace))
            (home / "lines.txt").write_bytes(LINES.encode())
            self._hive = DefaultHive(home, time_zone=self._zone)
            self.enter_context(self._hive)
        if edges.name not in self._tables:
            # A temporary table spares each query its calls to the metastore.
            self._hive.sql(edges.definition().replace("CREATE", "CREATE TEMPORARY", 1))
            self._tables.add(edges.name)
        return self._hive

    def _ask(self, calls: list[Call], edges: Edges) -> Iterator[tuple[Call, Answer]]:
        verdicts = self._session(edges).screen(edges.name, [call.sql for call in calls])
        # One call that the optimizer does not take would turn it off for all in its query.
        passed: dict[str, list[Call]] = {"optimizable": [], "unoptimizable": []}
        for call, verdict in zip(calls, verdicts):
            if verdict in passed:
                passed[verdict].append(call)
            else:
                yield call, Answer(refusal=verdict)
        for verdict, alike in passed.items():
            for batch in in_queries(alike):
                yield from zip(batch, self._select(batch, edges, verdict == "optimizable"))

    def _select(self, calls: Sequence[Call], edges: Edges, optimizable: bool) -> list[Answer]:
        listed = ", ".join(call.sql for call in calls)
        query = calls[0].signature.shape.value.format(calls=listed, table=edges.name, where="")
        try:
            optimized, types, rows = self._session(edges).select(query)
        except HiveError as error:
            if len(calls) == 1:
                return [Answer(refusal=str(error))]
        else:
            if len(calls) == 1:
                return [_without_failures(Answer.of_rows(types[1:], rows))]
            if optimized or not optimizable:
                return list(map(_without_failures, Answer.of_columns(types[1:], rows)))
        parts = itertools.batched(calls, math.isqrt(len(calls)) if len(calls) > 8 else 1)
        return [answer for part in parts for answer in self._select(part, edges, optimizable)]


def _fatal(call: Call) -> Answer | None:
    """A refusal for a call that Hive cannot be asked, since it would not survive."""
    if call.signature.function == "format_number":
        layout = getattr(call.arguments[1], "value", None)
        if layout == "" or (layout and layout.isdigit() and int(layout) > 10_000):
            return Answer(refusal="Hive runs out of memory on an empty pattern, or so many places")
    return None


def _without_failures(answer: Answer) -> Answer:
    kept = {key: cell for key, cell in answer.cells.items() if FAILED_CELL not in cell}
    return Answer(type=answer.type, cells=kept, partial=len(kept) < len(answer.cells))
