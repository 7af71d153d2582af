"""A query as SQLite's SQL. What SQLite lacks is spelled out by its definition."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from itertools import combinations

from . import tree
from .operations import Operation
from .printer import Printer, Unjudgeable
from .values import Kind, sqlite_literal


def sqlite_query(query: tree.Query) -> str:
    return _SqlitePrinter().query(query)


class _SqlitePrinter(Printer):
    def literal(self, literal: tree.Literal) -> str:
        return sqlite_literal(literal.value)

    def template(self, operation: Operation) -> str:
        return operation.sqlite or operation.hive

    def range_unit(self, kind: Kind) -> int:
        return {Kind.DECIMAL: 100, Kind.TIMESTAMP: 1000}.get(kind, 1)

    def subquery(self, subquery: tree.Subquery) -> str:
        # Directly under EXISTS, SQLite drops a DISTINCT even if an OFFSET counts on it.
        text = super().subquery(subquery)
        return text if subquery.query.order is None else f"(SELECT * FROM {text})"

    def source(self, source: tree.Source) -> str:
        if isinstance(source, tree.Table):
            return f"{source.name} {source.alias}"
        if isinstance(source, tree.Derived):
            return f"({self.query(source.query)}) {source.alias}"
        if isinstance(source, tree.Values):
            names = ", ".join(f"column{i + 1} AS {name}" for i, name in enumerate(source.names))
            rows = ", ".join(f"({self.listed(row)})" for row in source.rows)
            return f"(SELECT {names} FROM (VALUES {rows})) {source.alias}"
        if isinstance(source, tree.LateralView):
            members = f"json_each({self.expression(source.collection)}) {source.alias}"
            form = "LEFT" if source.outer else "CROSS"
            return f"{self.source(source.left)} {form} JOIN {members}"
        if not source.only_filters:
            return self.join(source)
        test = "EXISTS" if source.form == "LEFT SEMI" else "NOT EXISTS"
        matches = f"SELECT 1 FROM {self.source(source.right)}"
        matches += self.clause("WHERE", source.condition)
        return f"{self.source(source.left)} JOIN (SELECT 1) ON {test} ({matches})"

    def rows_of(self, select: tree.Select) -> str:
        rows = self.from_and_where(select)
        grouping = select.grouping
        if grouping is None:
            return rows
        if not grouping.keys and not _shows_aggregate(select, grouping):
            raise Unjudgeable("in HiveQL nothing would say that the rows are one group")
        groups = " UNION ALL ".join(self._groups(grouping, kept, rows) for kept in _sets(grouping))
        return f" FROM ({groups}) {grouping.alias}{self.clause('WHERE', select.having)}"

    def set_operation(self, operation: tree.SetOperation) -> str:
        sides = (operation.left, operation.right)
        operator = operation.operator
        if operator not in ("INTERSECT ALL", "EXCEPT ALL"):
            return f" {operator} ".join(f"SELECT * FROM ({self.query(side)})" for side in sides)
        # Numbering the copies of each row makes a set of a bag.
        numbered = f" {operator.removesuffix(' ALL')} ".join(
            f"SELECT *, row_number() OVER (PARTITION BY {self.listed(tree.outputs(side))})"
            f" FROM ({self.query(side)})"
            for side in sides
        )
        return f"SELECT {self.listed(tree.outputs(operation))} FROM ({numbered})"

    def _groups(self, grouping: tree.Grouping, kept: Collection[str], rows: str) -> str:
        items, positions, mask = [], [], 0
        for key in grouping.keys:
            left_out = key.name not in kept
            items.append(f"{'NULL' if left_out else self.expression(key.value)} AS {key.name}")
            if not left_out:
                positions.append(str(len(items)))
            items.append(f"{int(left_out)} AS no_{key.name}")
            mask = 2 * mask + left_out
        items += [f"{self.expression(item.value)} AS {item.name}" for item in grouping.aggregates]
        group_by = f" GROUP BY {', '.join(positions)}" if positions else ""
        return f"SELECT {', '.join(items)}, {mask} AS mask, count(*){rows}{group_by}"


def _shows_aggregate(select: tree.Select, grouping: tree.Grouping) -> bool:
    aggregates = tree.named_columns(grouping.aggregates, grouping.alias)
    return any(part in aggregates for item in select.items for part in tree.parts(item))


def _sets(grouping: tree.Grouping) -> Iterator[Collection[str]]:
    names = [key.name for key in grouping.keys]
    if grouping.form and (not names or any(set(kept) - set(names) for kept in grouping.sets)):
        raise Unjudgeable("a grouping set lacks its keys")
    if grouping.form == "GROUPING SETS":
        yield from grouping.sets
    elif grouping.form == "ROLLUP":
        yield from (names[:count] for count in range(len(names) + 1))
    elif grouping.form == "CUBE":
        yield from (kept for count in range(len(names) + 1) for kept in combinations(names, count))
    else:
        yield names
