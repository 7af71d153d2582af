"""The right rows, from SQLite, which shares no code with Skep's engine."""

from __future__ import annotations

import json
import sqlite3

from . import tree
from .dataset import KINDS, Dataset
from .printer import Unjudgeable
from .sqlite_printer import sqlite_query
from .values import Row, as_fetched

# Steps of SQLite's virtual machine. Unlike a time limit, it picks the same queries on any run.
_MOST_STEPS = 2_000_000
_STEPS_A_CHECK = 10_000
_MOST_ROWS = 12_000


class Judge:
    def __init__(self, dataset: Dataset) -> None:
        # A cached statement would carry its count of steps from one run to the next.
        self._database = sqlite3.connect(":memory:", cached_statements=0)
        self._steps = 0
        self._database.execute("PRAGMA case_sensitive_like = true")
        self._database.create_function("variety", 1, lambda text: len(set(json.loads(text))))
        for name, rows in dataset.items():
            # With no declared types, SQLite converts no value.
            self._database.execute(f"CREATE TABLE {name} ({', '.join(KINDS)})")
            places = ", ".join("?" * len(KINDS))
            self._database.executemany(f"INSERT INTO {name} VALUES ({places})", rows)
            self._database.execute(f"CREATE INDEX {name}_by_id ON {name} (id)")
        self._database.set_progress_handler(self._is_over_budget, _STEPS_A_CHECK)

    def rows(self, query: tree.Query) -> list[Row]:
        """Raises Unjudgeable for a query that is invalid, ambiguous or too costly."""
        self._steps = 0
        try:
            rows = self._database.execute(sqlite_query(query)).fetchmany(_MOST_ROWS)
        except sqlite3.OperationalError as error:
            raise Unjudgeable(str(error)) from error
        if len(rows) == _MOST_ROWS:
            raise Unjudgeable("too many rows")
        columns = []
        for column, values in zip(tree.outputs(query), zip(*rows)):
            converted = {value: as_fetched(column.kind, value) for value in set(values)}
            columns.append([converted[value] for value in values])
        return list(zip(*columns))

    def _is_over_budget(self) -> bool:
        self._steps += _STEPS_A_CHECK
        return self._steps > _MOST_STEPS
