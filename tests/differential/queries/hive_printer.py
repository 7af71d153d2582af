"""A query as HiveQL."""

from __future__ import annotations

from . import tree
from .operations import Operation
from .printer import Printer
from .values import Kind, as_text, hive_literal


def hive_statements(query: tree.Query) -> list[str]:
    """The views that the query reads, and then the query."""
    views: list[str] = []
    text = _HivePrinter(views).statement(query)
    return [*views, text]


class _HivePrinter(Printer):
    def __init__(self, views: list[str]) -> None:
        super().__init__()
        self._views = views
        self._common_tables: list[str] = []
        self._names: dict[tuple[tree.Query, tree.Spelling], str] = {}
        self._grouped: dict[tuple[str, str], str] = {}

    def statement(self, query: tree.Query) -> str:
        text = self.query(query)
        return f"WITH {', '.join(self._common_tables)} {text}" if self._common_tables else text

    def literal(self, literal: tree.Literal) -> str:
        if literal.quoted:
            return hive_literal(Kind.STRING, as_text(literal.kind, literal.value))
        return hive_literal(literal.kind, literal.value)

    def template(self, operation: Operation) -> str:
        return operation.hive

    def column(self, column: tree.Column) -> str:
        return self._grouped.get((column.table, column.name)) or super().column(column)

    def source(self, source: tree.Source) -> str:
        if isinstance(source, tree.Table):
            return f"{source.name} {source.alias}"
        if isinstance(source, tree.Derived):
            return f"{self._derived(source)} {source.alias}"
        if isinstance(source, tree.Values):
            rows = ", ".join(f"({self.listed(row)})" for row in source.rows)
            return f"(VALUES {rows}) {source.alias} ({', '.join(source.names)})"
        if isinstance(source, tree.Join):
            return self.join(source)
        return (
            f"{self.source(source.left)} LATERAL VIEW {'OUTER ' * source.outer}{source.function}"
            f"({self.expression(source.collection)}) {source.alias}"
            f" AS {'value' if source.key is None else 'key, value'}"
        )

    def rows_of(self, select: tree.Select) -> str:
        text = self.from_and_where(select)
        if select.grouping is not None:
            text += self._group_by(select.grouping)
        return text + self.clause("HAVING", select.having)

    def set_operation(self, operation: tree.SetOperation) -> str:
        left, right = self.query(operation.left), self.query(operation.right)
        if operation.left.order is not None:
            left = f"({left})"
        if operation.right.order is not None or isinstance(operation.right, tree.SetOperation):
            right = f"({right})"
        return f"{left} {operation.operator} {right}"

    def _derived(self, derived: tree.Derived) -> str:
        if derived.spelling is tree.Spelling.INLINE:
            return f"({self.query(derived.query)})"
        key = (derived.query, derived.spelling)
        if key in self._names:
            return self._names[key]
        if derived.spelling is tree.Spelling.VIEW:
            text = _HivePrinter(self._views).statement(derived.query)
            name = f"view{len(self._views)}"
            self._views.append(f"CREATE OR REPLACE VIEW {name} AS {text}")
        else:
            text = self.query(derived.query)
            name = f"common{len(self._common_tables)}"
            self._common_tables.append(f"{name} AS ({text})")
        self._names[key] = name
        return name

    def _group_by(self, grouping: tree.Grouping) -> str:
        keys = {key.name: self.expression(key.value) for key in grouping.keys}
        visible = {
            **keys,
            **{item.name: self.expression(item.value) for item in grouping.aggregates},
            **{f"no_{name}": f"grouping({text})" for name, text in keys.items()},
            "mask": "GROUPING__ID",
        }
        self._grouped.update({(grouping.alias, name): text for name, text in visible.items()})
        listed = ", ".join(keys.values())
        if grouping.form == "GROUPING SETS":
            sets = (f"({', '.join(keys[name] for name in names)})" for names in grouping.sets)
            return f" GROUP BY {listed} GROUPING SETS ({', '.join(sets)})"
        if grouping.form:
            return f" GROUP BY {grouping.form} ({listed})"
        return f" GROUP BY {listed}" if keys else ""
