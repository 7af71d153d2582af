"""Runs queries on one dataset, and says where Skep and the judge differ."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import skep

from . import tree
from .copies import LAYOUTS, Copies
from .dataset import draw_dataset
from .dice import Dice
from .hive_printer import hive_statements
from .judge import Judge
from .printer import Unjudgeable
from .random_queries import draw_query
from .shrinking import shrink
from .values import Row

_ROWS_SHOWN = 5


@dataclass(frozen=True)
class Difference:
    subject: str
    expected: str
    actual: str

    def is_like(self, other: Difference | None) -> bool:
        """So that shrinking does not wander from one fault to another, or to a rightful error."""
        if other is None or other.subject != self.subject:
            return False
        first, second = (re.sub(r"\d+", "", one.actual)[:60] for one in (self, other))
        return self.subject != "error" or first == second


class Trial:
    def __init__(self, seed: str, directory: Path) -> None:
        dice = Dice(seed)
        dataset = draw_dataset(dice)
        self._judge = Judge(dataset)
        self._copies = Copies(dataset, dice, directory)

    def draw(self, seed: int) -> tuple[tree.Query, list[Row]]:
        """A query and its right rows."""
        dice = Dice(seed)
        while True:
            query = draw_query(dice)
            try:
                rows = self._judge.rows(query)
            except Unjudgeable:
                continue
            if rows or dice.chance(0.15):  # An empty result hides most faults.
                return query, rows

    def check(self, query: tree.Query, expected: list[Row]) -> tuple[str, Difference] | None:
        """A shrunken script for the first copy on which the query goes wrong, and how it does."""
        statements = hive_statements(query)
        for layout in LAYOUTS:
            difference = self._compare(layout, query, statements, expected)
            if difference is not None:
                return self._shrunken(layout, query, difference)
        return None

    def _shrunken(
        self, layout: str, query: tree.Query, difference: Difference
    ) -> tuple[str, Difference]:
        differences = [difference]

        def still_fails(smaller: tree.Query) -> bool:
            try:
                expected = self._judge.rows(smaller)
            except Unjudgeable:
                return False
            found = self._compare(layout, smaller, hive_statements(smaller), expected)
            if found is None or not difference.is_like(found):
                return False
            differences.append(found)
            return True

        statements = [f"USE {layout}_copy", *hive_statements(shrink(query, still_fails))]
        return "; ".join(statements), differences[-1]

    def _compare(
        self, layout: str, query: tree.Query, statements: list[str], expected: list[Row]
    ) -> Difference | None:
        try:
            actual = self._copies.rows(layout, statements)
        except skep.Error as error:
            return Difference("error", f"{len(expected)} rows", str(error))
        return compare_rows(expected, actual, ordered=query.order is not None)


def compare_rows(expected: list[Row], actual: list[Row], ordered: bool) -> Difference | None:
    if actual == expected:
        return None
    wanted, got = Counter(expected), Counter(actual)
    if dict(wanted) != dict(got):
        return Difference("rows", _describe(wanted, got), _describe(got, wanted))
    if not ordered:
        return None
    first = next(i for i, (one, other) in enumerate(zip(expected, actual)) if one != other)
    shown = (f"row {first + 1} is {_show(rows[first])}" for rows in (expected, actual))
    return Difference("order", *shown)


def _describe(rows: Counter[Row], other: Counter[Row]) -> str:
    own = sorted(map(_show, (rows - other).elements()))
    text = f"{sum(rows.values())} rows"
    return f"{text}, {len(own)} only here: {' '.join(own[:_ROWS_SHOWN])}" if own else text


def _show(row: Row) -> str:
    return f"({', '.join('NULL' if value is None else str(value) for value in row)})"
