"""Asks the program named by $SKEP, or else build/skep, for one call at a time."""

from __future__ import annotations

import contextlib
import os
import select
import subprocess
import tempfile
from collections.abc import Collection
from pathlib import Path

from differential.expressions.answer import Answer
from differential.expressions.calls import Call
from differential.expressions.edges import LINES, Edges
from differential.expressions.signatures import Shape

PROGRAM = Path(os.environ.get("SKEP", Path(__file__).parents[3] / "build/skep")).resolve()
# Cells may hold tabs and line breaks, so these constants mark where things end.
END_OF_ROW = "<end of row>"
END_OF_OUTPUT = "<end of output>"
PATIENCE_SECONDS = 120


class SkepError(Exception):
    pass


class SkepSession(contextlib.ExitStack):
    def __init__(self, zone: str, workspace: Path) -> None:
        super().__init__()
        self._zone = zone
        self._home = Path(tempfile.mkdtemp(prefix="skep-", dir=workspace))
        (self._home / "lines.txt").write_bytes(LINES.encode())
        self._tables: set[str] = set()
        self._start()

    def functions(self) -> set[str]:
        return set(self._run("SHOW FUNCTIONS").split())

    def answer(self, call: Call, edges: Edges, keys: Collection[int] | None = None) -> Answer:
        """With `keys`, only for those rows."""
        if edges.name not in self._tables:
            self._run(edges.definition())
            self._tables.add(edges.name)
        shape = call.signature.shape
        where = "" if keys is None else f"WHERE id IN ({', '.join(map(str, [-1, *keys]))})"
        query = shape.value.format(calls=call.sql, table=edges.name, where=where)
        marked = query.replace(f" FROM {edges.name}", f", '{END_OF_ROW}' FROM {edges.name}")
        try:
            described = self._run(f"CREATE OR REPLACE VIEW typed AS {query}; DESCRIBE typed")
            printed = self._run(marked)
        except SkepError as error:
            return Answer(refusal=str(error))
        types = [line.split("\t")[1].strip() for line in described.splitlines()[1:]]
        rows = (row.split("\t", 1) for row in printed.split(f"\t{END_OF_ROW}\n")[:-1])
        return Answer.of_rows(types, rows, partial=False)

    def kept_rows(self, call: Call, edges: Edges) -> set[int]:
        """The rows that pass the call as a filter, which the scan may apply in a way of its own."""
        assert call.signature.shape is Shape.ROW
        return set(map(int, self._run(f"SELECT id FROM {edges.name} WHERE {call.sql}").split()))

    def _start(self) -> None:
        self._errors = self.enter_context(tempfile.TemporaryFile("ab+", buffering=0))  # noqa: SIM115
        self._errors_seen = 0
        self._process = subprocess.Popen(
            [PROGRAM, "--silent", "--force", "--warehouse", "warehouse", "--metastore", "catalog"],
            cwd=self._home,
            env={**os.environ, "HOME": str(self._home), "TZ": self._zone},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            bufsize=0,
        )
        self.enter_context(self._process)
        self.callback(self._process.kill)

    def _run(self, statements: str) -> str:
        assert self._process.stdin and self._process.stdout
        self._process.stdin.write(f"{statements};\nSELECT '{END_OF_OUTPUT}';\n".encode())
        end = f"{END_OF_OUTPUT}\n".encode()
        output = bytearray()
        while not output.endswith(end):
            ready, _, _ = select.select([self._process.stdout], [], [], PATIENCE_SECONDS)
            piece = self._process.stdout.read(1 << 20) if ready else b""
            if not piece:
                self._process.kill()
                self._start()
                raise SkepError("Skep crashed" if ready else "Skep hung")
            output += piece
        messages = os.pread(self._errors.fileno(), 1 << 20, self._errors_seen)
        self._errors_seen += len(messages)
        for line in messages.decode(errors="replace").splitlines():
            if line.startswith(("Error", "FAILED")):
                raise SkepError(line)
        return output[: -len(end)].decode("latin-1")
