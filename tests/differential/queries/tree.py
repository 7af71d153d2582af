"""A query as an immutable tree. Aliases and the names of computed columns are unique in it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from typing import Union

from .dataset import KINDS
from .operations import Operation
from .values import NESTED, Kind, Value


class Node:
    """What the shrinker looks inside."""


@dataclass(frozen=True)
class Literal(Node):
    kind: Kind
    value: Value
    quoted: bool = False  # Hive gets it as a string, to convert for a comparison.


@dataclass(frozen=True)
class Column(Node):
    kind: Kind
    table: str  # Empty for a column of USING, or of the select list.
    name: str


@dataclass(frozen=True)
class Call(Node):
    operation: Operation
    arguments: tuple[Expression, ...]

    @property
    def kind(self) -> Kind:
        return self.operation.result


@dataclass(frozen=True)
class SortKey(Node):
    value: Expression
    direction: str = ""  # Such as "DESC NULLS FIRST".


@dataclass(frozen=True)
class Frame(Node):
    """Each end is an offset from the current row, or None if it is unbounded."""

    unit: str
    start: int | None
    end: int | None


@dataclass(frozen=True)
class Window(Node):
    operation: Operation
    arguments: tuple[Expression, ...]
    partition: tuple[Expression, ...]
    order: tuple[SortKey, ...]
    frame: Frame | None = None

    @property
    def kind(self) -> Kind:
        return self.operation.result

    @property
    def counts_rows(self) -> bool:
        return self.operation.counts_rows or (self.frame is not None and self.frame.unit == "ROWS")


@dataclass(frozen=True)
class Subquery(Node):
    kind: Kind
    query: Query
    test: str = ""  # Empty for a scalar, or else [NOT] EXISTS or [NOT] IN.
    operand: Expression | None = None


Expression = Union[Literal, Column, Call, Window, Subquery]


@dataclass(frozen=True)
class Item(Node):
    name: str
    value: Expression


@dataclass(frozen=True)
class Table(Node):
    name: str
    alias: str


class Spelling(Enum):
    INLINE = "inline"
    COMMON_TABLE = "common table"
    VIEW = "view"


@dataclass(frozen=True)
class Derived(Node):
    query: Query
    alias: str
    spelling: Spelling = Spelling.INLINE


@dataclass(frozen=True)
class Values(Node):
    alias: str
    names: tuple[str, ...]
    rows: tuple[tuple[Literal, ...], ...]


@dataclass(frozen=True)
class Join(Node):
    form: str  # What stands before JOIN.
    left: Source
    right: Table | Derived | Values
    condition: Expression | None = None
    using: tuple[str, ...] = ()

    @property
    def only_filters(self) -> bool:
        return self.form in ("LEFT SEMI", "LEFT ANTI")


@dataclass(frozen=True)
class LateralView(Node):
    """Adds `value`, and as `key` a map's key or an array's position."""

    left: Source
    function: str  # explode or posexplode.
    collection: Expression
    alias: str
    outer: bool

    @property
    def key(self) -> Column | None:
        if self.collection.kind is Kind.MAP:
            return Column(Kind.STRING, self.alias, "key")
        return Column(Kind.INTEGER, self.alias, "key") if self.function == "posexplode" else None


Source = Union[Table, Derived, Values, Join, LateralView]


@dataclass(frozen=True)
class Grouping(Node):
    """Later clauses see its keys and aggregates as columns of `alias`.

    With grouping sets they also see `mask`, which is GROUPING__ID, and `no_<key>` for grouping().
    """

    alias: str
    keys: tuple[Item, ...]
    aggregates: tuple[Item, ...]
    form: str = ""  # Empty, ROLLUP, CUBE or GROUPING SETS.
    sets: tuple[tuple[str, ...], ...] = ()  # The names of keys, for GROUPING SETS.


@dataclass(frozen=True)
class Order(Node):
    """Every column of the query follows the keys, so that rows which tie are alike."""

    keys: tuple[SortKey, ...]
    limit: int | None = None
    offset: int | None = None


@dataclass(frozen=True)
class Select(Node):
    items: tuple[Item, ...]
    source: Source | None
    where: Expression | None = None
    grouping: Grouping | None = None
    having: Expression | None = None
    distinct: bool = False
    order: Order | None = None


@dataclass(frozen=True)
class SetOperation(Node):
    operator: str
    left: Query
    right: Query
    order: Order | None = None


Query = Union[Select, SetOperation]


def parts(part: object) -> Iterator[Node]:
    """The node and all that are below it, outermost first."""
    if isinstance(part, Node):
        yield part
        part = tuple(vars(part).values())
    if isinstance(part, tuple):
        for member in part:
            yield from parts(member)


def outputs(query: Query, alias: str = "") -> tuple[Column, ...]:
    if isinstance(query, SetOperation):
        return outputs(query.left, alias)
    return named_columns(query.items, alias)


def named_columns(items: tuple[Item, ...], alias: str) -> tuple[Column, ...]:
    return tuple(Column(item.value.kind, alias, item.name) for item in items)


def columns(source: Source) -> tuple[Column, ...]:
    if isinstance(source, Table):
        return tuple(Column(kind, source.alias, name) for name, kind in KINDS.items())
    if isinstance(source, Derived):
        return outputs(source.query, source.alias)
    if isinstance(source, Values):
        pairs = zip(source.names, source.rows[0])
        return tuple(Column(first.kind, source.alias, name) for name, first in pairs)
    if isinstance(source, Join):
        return columns(source.left) + (() if source.only_filters else columns(source.right))
    added = (source.key, Column(Kind.INTEGER, source.alias, "value"))
    return columns(source.left) + tuple(filter(None, added))


def unique_key(source: Source | None, grouping: Grouping | None = None) -> list[Column] | None:
    """Sortable columns in which no two of the rows, or groups, agree. None if none are known."""
    if grouping is not None:
        key = None if grouping.form else list(named_columns(grouping.keys, grouping.alias))
    else:
        key = [] if source is None else _key_of_source(source)
    return None if key is None or any(column.kind in NESTED for column in key) else key


def _key_of_source(source: Source) -> list[Column] | None:
    if isinstance(source, Table):
        return [Column(Kind.INTEGER, source.alias, "id")]
    if isinstance(source, Values):
        return None
    if isinstance(source, Derived):
        return _key_of_query(source.query, source.alias)
    left = unique_key(source.left)
    if isinstance(source, LateralView):
        return None if left is None or source.key is None else [*left, source.key]
    if source.only_filters:
        return left
    # Each side could have an unmatched row whose key is NULL.
    if source.form == "FULL" and not isinstance(source.right, Table):
        return None
    right = unique_key(source.right)
    return None if left is None or right is None else left + right


def _key_of_query(query: Query, alias: str) -> list[Column] | None:
    if isinstance(query, SetOperation):
        return None if query.operator.endswith("ALL") else list(outputs(query, alias))
    if query.distinct:
        return list(outputs(query, alias))
    shown = {item.value: column for item, column in zip(query.items, outputs(query, alias))}
    key = unique_key(query.source, query.grouping)
    if key is None or any(column not in shown for column in key):
        return None
    return [shown[column] for column in key]
