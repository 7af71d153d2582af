"""What HiveQL and SQLite's SQL have in common. Printing also makes each order a total one."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable

from . import tree
from .operations import Operation
from .values import NESTED, Kind


class Unjudgeable(Exception):
    """The query has no one right answer, or the judge cannot find it."""


class Printer(ABC):
    def __init__(self) -> None:
        self._open_selects: list[tree.Select] = []

    @abstractmethod
    def literal(self, literal: tree.Literal) -> str: ...

    @abstractmethod
    def template(self, operation: Operation) -> str: ...

    @abstractmethod
    def source(self, source: tree.Source) -> str: ...

    @abstractmethod
    def rows_of(self, select: tree.Select) -> str:
        """The clauses from FROM to HAVING."""

    @abstractmethod
    def set_operation(self, operation: tree.SetOperation) -> str: ...

    def range_unit(self, kind: Kind) -> int:
        """What a RANGE offset of 1 is for a key of that kind."""
        return 1

    def column(self, column: tree.Column) -> str:
        return f"{column.table}.{column.name}" if column.table else column.name

    def subquery(self, subquery: tree.Subquery) -> str:
        return f"({self.query(subquery.query)})"

    def query(self, query: tree.Query) -> str:
        if isinstance(query, tree.SetOperation):
            return self.set_operation(query) + self._ending(query)
        self._open_selects.append(query)
        rows = self.rows_of(query)
        items = ", ".join(f"{self.expression(item.value)} AS {item.name}" for item in query.items)
        text = f"SELECT {'DISTINCT ' * query.distinct}{items}{rows}{self._ending(query)}"
        self._open_selects.pop()
        return text

    def expression(self, expression: tree.Expression) -> str:
        if isinstance(expression, tree.Literal):
            return self.literal(expression)
        if isinstance(expression, tree.Column):
            return self.column(expression)
        if isinstance(expression, tree.Subquery):
            query = self.subquery(expression)
            if expression.operand is not None:
                return f"({self.expression(expression.operand)} {expression.test} {query})"
            return f"({expression.test} {query})" if expression.test else query
        over = self._over(expression) if isinstance(expression, tree.Window) else ""
        arguments = map(self.expression, expression.arguments)
        return self.template(expression.operation).format(*arguments, over=over)

    def listed(self, expressions: Iterable[tree.Expression]) -> str:
        return ", ".join(map(self.expression, expressions))

    def clause(self, word: str, condition: tree.Expression | None) -> str:
        return "" if condition is None else f" {word} {self.expression(condition)}"

    def from_and_where(self, select: tree.Select) -> str:
        source = "" if select.source is None else f" FROM {self.source(select.source)}"
        return source + self.clause("WHERE", select.where)

    def join(self, join: tree.Join) -> str:
        using = f" USING ({', '.join(join.using)})" if join.using else ""
        sides = f"{self.source(join.left)} {join.form} JOIN {self.source(join.right)}"
        return sides + using + self.clause("ON", join.condition)

    def _order_by(self, keys: Iterable[tree.SortKey], tie_breakers: Iterable[tree.Column]) -> str:
        keys = list(keys)
        sorted_by = {key.value for key in keys}
        keys += [tree.SortKey(column) for column in tie_breakers if column not in sorted_by]
        if any(key.value.kind in NESTED for key in keys):
            raise Unjudgeable("JSON does not sort as its values do")
        texts = [f"{self.expression(key.value)} {key.direction}".rstrip() for key in keys]
        return f" ORDER BY {', '.join(texts)}" if texts else ""

    def _ending(self, query: tree.Query) -> str:
        order = query.order
        if order is None:
            return ""
        if any(isinstance(key.value, tree.Literal) for key in order.keys):
            raise Unjudgeable("a constant would be taken for a position")
        text = self._order_by(order.keys, tree.outputs(query))
        if order.limit is None:
            return text
        return f"{text} LIMIT {order.limit}" + (f" OFFSET {order.offset}" if order.offset else "")

    def _over(self, window: tree.Window) -> str:
        partition = f"PARTITION BY {self.listed(window.partition)}" if window.partition else ""
        order = self._order_by(window.order, self._tie_breakers(window))
        return f" OVER ({(partition + order + self._frame(window)).lstrip()})"

    def _tie_breakers(self, window: tree.Window) -> list[tree.Column]:
        select = self._open_selects[-1]
        keys = [*window.partition, *(key.value for key in window.order)]
        shown = [*window.arguments, *(item.value for item in select.items if item.value != window)]
        ties_look_alike = select.order is None and all(value in keys for value in shown)
        if not window.counts_rows or ties_look_alike:
            return []
        key = tree.unique_key(select.source, select.grouping)
        if key is None:
            raise Unjudgeable("the window's rows have no total order")
        return key

    def _frame(self, window: tree.Window) -> str:
        frame = window.frame
        if frame is None:
            return ""
        unit = 1
        if frame.unit == "RANGE" and (frame.start or frame.end):
            if len(window.order) != 1:
                raise Unjudgeable("a RANGE offset needs one key")
            unit = self.range_unit(window.order[0].value.kind)

        def bound(offset: int | None, outward: str) -> str:
            if not offset:
                return f"UNBOUNDED {outward}" if offset is None else "CURRENT ROW"
            return f"{abs(offset) * unit} {'PRECEDING' if offset < 0 else 'FOLLOWING'}"

        start, end = bound(frame.start, "PRECEDING"), bound(frame.end, "FOLLOWING")
        return f" {frame.unit} BETWEEN {start} AND {end}"
