"""Seeded queries. Rows are estimated along the way, to keep each query cheap."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Generic, TypeVar, Union

from . import operations, tree
from .dataset import JOIN_KEYS, KINDS, TABLE_SIZES
from .dice import Dice, Theme
from .operations import Operation
from .random_expressions import RandomExpressions, Scope, compare, connect
from .tree import Column, Expression, Item, Query, Select, Source
from .values import SCALARS, Kind

_MOST_ROWS = 6000
_MOST_CORRELATED_ROWS = 60_000  # The judge runs a subquery again for each outer row.
_TABLE_WEIGHTS = {"t0": 1, "t1": 1, "t7": 6, "t12": 8, "t30": 8, "t150": 4, "t5000": 3}
_JOINS = ("INNER",) * 4 + ("LEFT",) * 3 + ("RIGHT", "FULL", "LEFT SEMI", "LEFT ANTI", "CROSS")
_SET_OPERATORS = ("UNION", "INTERSECT", "EXCEPT", "INTERSECT ALL", "EXCEPT ALL", *["UNION ALL"] * 3)

_Node = TypeVar("_Node", covariant=True)
_Primary = Union[tree.Table, tree.Derived, tree.Values]


@dataclass(frozen=True)
class _Sized(Generic[_Node]):
    node: _Node
    rows: int


@dataclass(frozen=True)
class _Place:
    """Where a query stands."""

    depth: int  # How many more levels of queries there may be.
    most_rows: int = _MOST_ROWS
    outer: tuple[Column, ...] = ()

    def inner(self) -> _Place:
        return replace(self, depth=self.depth - 1)


def draw_query(dice: Dice) -> Query:
    dice.favourite = dice.choice((*Theme, Theme.SUBQUERIES, Theme.FILTERS, None))
    depths = (1, 2, 2, 3) if dice.favourite is Theme.SUBQUERIES else (0, 1, 1, 1, 2, 2)
    return _RandomQueries(dice).query(_Place(depth=dice.choice(depths))).node


class _RandomQueries:
    def __init__(self, dice: Dice) -> None:
        self._dice = dice
        self._expressions = RandomExpressions(dice, self._subquery)
        self._numbers = count(1)
        self._reusable: list[_Sized[tree.Derived]] = []

    def query(self, place: _Place, kinds: Sequence[Kind] | None = None) -> _Sized[Query]:
        dice = self._dice
        body: _Sized[Query]
        if place.depth > 0 and dice.chance(0.12, Theme.SET_OPERATIONS):
            left = self.query(place.inner(), kinds)
            right = self.query(place.inner(), [column.kind for column in tree.outputs(left.node)])
            operation = tree.SetOperation(dice.choice(_SET_OPERATORS), left.node, right.node)
            body = _Sized(operation, left.rows + right.rows)
        else:
            body = self._select(place, kinds)
        sortable = all(column.kind in SCALARS for column in tree.outputs(body.node))
        if not sortable or not dice.chance(0.18, Theme.LIMITS):
            return body
        limit = dice.choice((None, None, 0, 1, 2, 3, 5, 5, 10, 100, 2500))
        order = tree.Order(self._sort_keys(body.node), limit, dice.choice((None, None, 1, 4, 2100)))
        return _Sized(replace(body.node, order=order), min(body.rows, limit or body.rows))

    def _name(self, prefix: str) -> str:
        return f"{prefix}{next(self._numbers)}"

    def _items(self, values: Sequence[Expression]) -> tuple[Item, ...]:
        return tuple(Item(self._name("c"), value) for value in values)

    def _sort_keys(self, query: Query) -> tuple[tree.SortKey, ...]:
        candidates = tree.outputs(query)
        if isinstance(query, Select) and query.source and not (query.distinct or query.grouping):
            candidates += tuple(one for one in tree.columns(query.source) if one.kind in SCALARS)
        chosen = self._dice.choices(candidates, k=self._dice.randint(1, 2))
        return tuple(map(self._expressions.sort_key, chosen))

    def _scope(self, source: _Sized[Source], place: _Place) -> Scope:
        own = tree.columns(source.node)
        # A further table would make the bare name of a USING column ambiguous.
        using = source.node.using if isinstance(source.node, tree.Join) else ()
        bare = tuple(Column(KINDS[name], "", name) for name in using) * 4
        rows = max(source.rows, 1) * (_MOST_ROWS // place.most_rows if place.outer else 1)
        return Scope(own + bare, place.outer, own, rows, place.depth)

    def _where(self, scope: Scope) -> Expression | None:
        dice, terms = self._dice, []
        if scope.outer and dice.chance(0.8):
            terms.append(self._expressions.link(scope.own, scope.outer))
        terms += [self._expressions.condition(scope) for _ in range(dice.choice((0, 0, 1, 1, 2)))]
        if dice.chance(0.1, Theme.FILTERS):
            terms += self._expressions.tangle(scope)
        return connect("AND", terms) if terms else None

    def _select(self, place: _Place, kinds: Sequence[Kind] | None) -> _Sized[Select]:
        dice, expressions = self._dice, self._expressions
        if dice.chance(0.02):
            scope = Scope((), place.outer, depth=place.depth)
            values = [expressions.value(scope, kind) for kind in kinds or dice.sample(SCALARS, 2)]
            return _Sized(Select(self._items(values), None), 1)
        source = self._source(place)
        scope = self._scope(source, place)
        select = Select((), source.node, self._where(scope), distinct=dice.chance(0.12))
        rows = source.rows
        if dice.chance(0.25, Theme.GROUPS):
            grouping = self._grouping(scope)
            scope = _grouped_scope(scope, grouping)
            having = expressions.condition(scope, 1) if dice.chance(0.3) else None
            select = replace(select, grouping=grouping, having=having)
            rows = rows * (2 if grouping.form else 1) if grouping.keys else 1
        return _Sized(replace(select, items=self._select_list(select, scope, kinds)), rows)

    def _select_list(
        self, select: Select, scope: Scope, kinds: Sequence[Kind] | None
    ) -> tuple[Item, ...]:
        dice, expressions = self._dice, self._expressions
        key = tree.unique_key(select.source, select.grouping)
        windows: list[Expression] = []
        if dice.chance(0.2, Theme.WINDOWS):
            keys = expressions.window_keys(scope)
            windows += [
                expressions.window(scope, keys, key is not None) for _ in range(dice.randint(1, 4))
            ]
            if dice.chance(0.15):  # DuckDB joins the rows to such totals, and sorts nothing.
                totals = [expressions.window(scope, keys, unique=False) for _ in range(2)]
                partition = totals[0].partition
                windows = [
                    replace(one, partition=partition, order=(), frame=None) for one in totals
                ]
        if kinds is not None:
            fitting = ([one for one in windows if one.kind is kind] for kind in kinds)
            return self._items(
                [
                    dice.choice(choices) if choices else expressions.value(scope, kind)
                    for kind, choices in zip(kinds, fitting)
                ]
            )
        values = [
            expressions.value(scope, expressions.kind(scope, list(Kind)))
            for _ in range(dice.randint(1, 4))
        ]
        if dice.chance(0.15):
            values.append(dice.choice(values))  # One column under two names.
        if select.grouping is not None:
            values += tree.named_columns(select.grouping.aggregates, select.grouping.alias)
        if key is not None and dice.chance(0.4):
            values += key
        return self._items(values + windows)

    def _grouping(self, scope: Scope) -> tree.Grouping:
        dice, expressions = self._dice, self._expressions
        aggregates = self._items([expressions.aggregate(scope) for _ in range(dice.randint(1, 3))])
        form = dice.choice(("",) * 7 + ("ROLLUP", "CUBE", "GROUPING SETS"))
        values: list[Expression | None]
        if form:
            # Were one key a part of another, the select list could not say which it means.
            values = [expressions.column(scope.shared, list(Kind)) for _ in range(3)]
        else:
            plain = replace(scope, depth=0)
            values = [
                expressions.value(plain, expressions.kind(plain, list(Kind)), 1)
                for _ in range(dice.choice((0, 1, 1, 2, 2, 3)))
            ]
        keys = self._items([value for value in dict.fromkeys(values) if value is not None])
        subsets = (tuple(key.name for key in keys if dice.chance(0.5)) for _ in range(3))
        sets = tuple(dict.fromkeys(subsets)) if form == "GROUPING SETS" else ()
        return tree.Grouping(self._name("g"), keys, aggregates, form, sets)

    def _subquery(self, around: Scope, kind: Kind, test: str) -> Query:
        place = _Place(around.depth - 1)
        if self._dice.chance(0.65):
            most_rows = max(min(_MOST_CORRELATED_ROWS // around.rows, _MOST_ROWS), 7)
            place = replace(place, most_rows=most_rows, outer=around.shared + around.outer)
        return self.query(place, [kind]).node if test else self._scalar_query(place, kind)

    def _scalar_query(self, place: _Place, kind: Kind) -> Query:
        dice, expressions = self._dice, self._expressions
        if dice.chance(0.2):
            query = self.query(place, [kind]).node
            return replace(query, order=tree.Order(self._sort_keys(query), 1))
        if dice.chance(0.3):
            table = self._table(_Place(0))
            scope = self._scope(_Sized(table.node, 1), place)
            wanted = expressions.value(Scope(place.outer), Kind.INTEGER, 1)
            where = compare("=", Column(Kind.INTEGER, table.node.alias, "id"), wanted)
            return Select(self._items([expressions.value(scope, kind)]), table.node, where)
        source = self._source(place)
        scope = self._scope(source, place)
        aggregates = self._items([expressions.aggregate(scope, kind)])
        grouping = tree.Grouping(self._name("g"), (), aggregates)
        grouped = _grouped_scope(scope, grouping)
        value: Expression = grouped.own[0]
        if value.kind is not kind:
            return self._scalar_query(place, kind)
        if dice.chance(0.3):  # It has a value even where no row matches.
            fallback = Operation(kind, (kind, kind), "coalesce({0}, {1})")
            value = tree.Call(fallback, (value, expressions.value(grouped, kind)))
        having = expressions.condition(grouped, 0) if dice.chance(0.15) else None
        return Select(self._items([value]), source.node, self._where(scope), grouping, having)

    def _source(self, place: _Place) -> _Sized[Source]:
        source: _Sized[Source] = self._primary(place)
        for _ in range(self._dice.choice((0,) * 12 + (1, 2))):
            source = self._lateral_view(source, place)
        for share in (0.3, 0.15, 0.1):
            if source.rows <= place.most_rows and self._dice.chance(share, Theme.JOINS):
                source = self._join(source, place)
        return source

    def _table(self, place: _Place) -> _Sized[tree.Table]:
        names = [name for name, size in TABLE_SIZES.items() if size <= place.most_rows]
        name = self._dice.choices(names, [_TABLE_WEIGHTS[name] for name in names])[0]
        return _Sized(tree.Table(name, self._name("a")), TABLE_SIZES[name])

    def _primary(self, place: _Place) -> _Sized[_Primary]:
        dice = self._dice
        reusable = [one for one in self._reusable if one.rows <= place.most_rows]
        if reusable and dice.chance(0.25):
            again = dice.choice(reusable)
            return _Sized(replace(again.node, alias=self._name("a")), again.rows)
        if dice.chance(0.03):
            kinds = (Kind.INTEGER, dice.choice(SCALARS))
            rows = tuple(tuple(map(self._expressions.literal, kinds)) for _ in range(3))
            names = tuple(self._name("c") for _ in kinds)
            return _Sized(tree.Values(self._name("a"), names, rows), len(rows))
        if place.depth <= 0 or dice.chance(0.6):
            return self._table(place)
        correlated = bool(place.outer) and dice.chance(0.4)
        place = place.inner() if correlated else replace(place.inner(), outer=())
        query = self._top_rows(place) if dice.chance(0.1) else self.query(place)
        if correlated:
            return _Sized(tree.Derived(query.node, self._name("a")), query.rows)
        spelling = dice.choices(list(tree.Spelling), (14, 5, 1))[0]
        self._reusable.append(
            _Sized(tree.Derived(query.node, self._name("a"), spelling), query.rows)
        )
        return self._reusable[-1]

    def _top_rows(self, place: _Place) -> _Sized[Query]:
        """The first few rows of each group, which DuckDB computes without a window."""
        dice, expressions = self._dice, self._expressions
        source = self._source(place)
        scope = self._scope(source, place)
        *partition, key = expressions.window_keys(scope)
        order = (expressions.sort_key(key),)
        window = tree.Window(operations.ROW_NUMBER, (), tuple(partition), order)
        numbered = Select(self._items([*partition, key, window]), source.node, self._where(scope))
        derived = tree.Derived(numbered, self._name("a"))
        *shown, number = tree.columns(derived)
        most = tree.Literal(Kind.INTEGER, dice.randint(1, 3))
        where = compare(dice.choice(("=", "<", "<=")), number, most)
        values = dice.sample([*shown, number], dice.randint(1, len(shown) + 1))
        return _Sized(Select(self._items(values), derived, where), source.rows)

    def _lateral_view(self, source: _Sized[Source], place: _Place) -> _Sized[Source]:
        dice = self._dice
        kind = dice.choice((Kind.ARRAY, Kind.ARRAY, Kind.MAP))
        collection = self._expressions.value(Scope(tree.columns(source.node), place.outer), kind, 1)
        function = "posexplode" if kind is Kind.ARRAY and dice.chance(0.5) else "explode"
        view = tree.LateralView(
            source.node, function, collection, self._name("a"), dice.chance(0.4)
        )
        return _Sized(view, source.rows * 3 // 2)

    def _look_up(self, row_id: Column, wanted: Expression) -> Expression:
        if self._dice.chance(0.75):
            return compare("=", wanted, row_id)
        # DuckDB has a join of its own for two inequalities between large tables.
        after = tree.Call(Operation(Kind.INTEGER, (Kind.INTEGER,), "({0} + 2)"), (wanted,))
        return connect("AND", [compare(">=", row_id, wanted), compare("<", row_id, after)])

    def _join(self, left: _Sized[Source], place: _Place) -> _Sized[Source]:
        dice, expressions = self._dice, self._expressions
        form = dice.choice(_JOINS)
        own = tree.columns(left.node)
        foreign_key = expressions.column(own, [Kind.INTEGER])
        right: _Sized[_Primary]
        terms: list[Expression]
        if foreign_key is not None and form != "CROSS" and dice.chance(0.25):
            right = self._table(place)  # It may be large, as each row finds few of its.
            terms = [self._look_up(Column(Kind.INTEGER, right.node.alias, "id"), foreign_key)]
            rows = left.rows + (right.rows if form in ("RIGHT", "FULL") else 0)
        else:
            most_rows = max(place.most_rows // max(left.rows, 1), 7)
            right = self._primary(replace(place, most_rows=most_rows))
            links = dice.choice((0, 1, 1, 1, 1, 1, 2))
            terms = [expressions.link(own, tree.columns(right.node)) for _ in range(links)]
            rows = max(left.rows * right.rows // (1 + 2 * links), left.rows, right.rows)
        join = tree.Join(form, left.node, right.node)
        if form == "CROSS":
            return _Sized(join, left.rows * right.rows)
        tables = isinstance(join.left, tree.Table) and isinstance(join.right, tree.Table)
        if tables and not join.only_filters and dice.chance(0.15):
            using = tuple(dice.sample(JOIN_KEYS, dice.randint(1, 2)))
            return _Sized(replace(join, using=using), left.rows * right.rows // 3)
        if not terms or dice.chance(0.25, Theme.FILTERS):
            both = own + tree.columns(right.node)
            depth = place.depth if form == "INNER" else 0  # Skep refuses a subquery in the others.
            scope = Scope(both, place.outer, both, max(rows, 1), depth)
            terms.append(expressions.condition(scope, 1))
        condition = connect("OR" if rows < 1000 and dice.chance(0.1) else "AND", terms)
        return _Sized(replace(join, condition=condition), left.rows if join.only_filters else rows)


def _grouped_scope(scope: Scope, grouping: tree.Grouping) -> Scope:
    alias = grouping.alias
    keys = tree.named_columns(grouping.keys, alias)
    own = tree.named_columns(grouping.aggregates, alias) + keys
    if grouping.form:
        own += (
            Column(Kind.INTEGER, alias, "mask"),
            Column(Kind.INTEGER, alias, f"no_{keys[0].name}"),
        )
    shared = (column for column, key in zip(keys, grouping.keys) if key.value in scope.shared)
    return replace(scope, own=own, shared=tuple(shared))
