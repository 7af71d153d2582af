"""Asks the program named by $SKEP, or else build/skep, for the values and types of calls."""

from __future__ import annotations

import contextlib
import os
import select
import subprocess
import tempfile
from collections.abc import Collection, Sequence
from pathlib import Path

from differential.expressions.answer import Answer
from differential.expressions.calls import Call
from differential.expressions.edges import LINES, Edges
from differential.expressions.signatures import Shape

PROGRAM = Path(os.environ.get("SKEP", Path(__file__).parents[3] / "build/skep")).resolve()
# Cells may hold tabs and line breaks, so these constants mark where things end.
END_OF_CELL = "<|>"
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

    def answers(self, calls: Sequence[Call], edges: Edges) -> list[Answer]:
        """From one query if they all succeed. They are of one shape, and no table functions."""
        try:
            types, rows = self._select(calls, edges)
        except SkepError:
            return [self.answer(call, edges) for call in calls]
        return Answer.of_columns(types, rows)

    def answer(self, call: Call, edges: Edges, keys: Collection[int] | None = None) -> Answer:
        """With `keys`, only for those rows."""
        where = "" if keys is None else f"WHERE id IN ({', '.join(map(str, [-1, *keys]))})"
        try:
            return Answer.of_rows(*self._select([call], edges, where))
        except SkepError as error:
            return Answer(refusal=str(error))

    def kept_rows(self, call: Call, edges: Edges) -> set[int]:
        """The rows that pass the call as a filter, which the scan may apply in a way of its own."""
        assert call.signature.shape is Shape.ROW
        return set(map(int, self._run(f"SELECT id FROM {edges.name} WHERE {call.sql}").split()))

    def _select(
        self, calls: Sequence[Call], edges: Edges, where: str = ""
    ) -> tuple[list[str], list[list[str]]]:
        """The calls' types, and rows that begin with their key."""
        if edges.name not in self._tables:
            self._run(edges.definition())
            self._tables.add(edges.name)
        template = calls[0].signature.shape.value
        listed = [call.sql for call in calls]
        query = template.format(calls=", ".join(listed), table=edges.name, where=where)
        described = self._run(f"CREATE OR REPLACE VIEW typed AS {query}; DESCRIBE typed")
        marked = template.replace(" FROM", f", '{END_OF_ROW}' FROM").format(
            calls=f", '{END_OF_CELL}', ".join(listed), table=edges.name, where=where
        )
        lines = (row.split("\t", 1) for row in self._run(marked).split(f"\t{END_OF_ROW}\n")[:-1])
        rows = [[key, *cells.split(f"\t{END_OF_CELL}\t")] for key, cells in lines]
        return [line.split("\t")[1].strip() for line in described.splitlines()[1:]], rows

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
