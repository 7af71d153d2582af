"""Seeded values, conditions and windows over the columns in reach."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from . import operations, tree
from .dataset import JOIN_KEYS, draw_constant
from .dice import Dice, Theme
from .operations import Operation
from .tree import Call, Column, Expression, Literal
from .values import NESTED, SCALARS, Kind

_OPERATORS = ("=", "=", "<>", "<", "<=", ">", ">=", "<=>")
_DIRECTIONS = ("", "", "DESC", "ASC NULLS LAST", "DESC NULLS FIRST")
_RANGE_KINDS = (*operations.NUMBERS, Kind.DATE, Kind.TIMESTAMP)


@dataclass(frozen=True)
class Scope:
    own: tuple[Column, ...]
    outer: tuple[Column, ...] = ()  # Of the queries around this one.
    shared: tuple[Column, ...] = ()  # Those of `own` that a subquery may use.
    rows: int = 1  # About how often an expression is evaluated.
    depth: int = 0  # How many more levels of subqueries there may be.


def compare(operator: str, left: Expression, right: Expression) -> Call:
    return Call(operations.comparison(operator, left.kind, right.kind), (left, right))


def connect(word: str, terms: Sequence[Expression]) -> Expression:
    if len(terms) == 1:
        return terms[0]
    return Call(operations.connective(word, len(terms)), tuple(terms))


class RandomExpressions:
    def __init__(self, dice: Dice, subquery: Callable[[Scope, Kind, str], tree.Query]) -> None:
        """`subquery` makes a query of one column that suits a test of tree.Subquery."""
        self._dice = dice
        self._subquery = subquery

    def column(self, columns: Sequence[Column], kinds: Sequence[Kind]) -> Column | None:
        """Favours a few, since faults lie where one column has several roles."""
        fitting = [column for column in columns if column.kind in kinds]
        weights = [4 if column.name in JOIN_KEYS else 1 for column in fitting]
        return self._dice.choices(fitting, weights)[0] if fitting else None

    def kind(self, scope: Scope, kinds: Sequence[Kind] = SCALARS) -> Kind:
        column = self.column(scope.own, kinds)
        return Kind.INTEGER if column is None else column.kind

    def literal(self, kind: Kind, column: str = "") -> Literal:
        if kind not in NESTED and self._dice.chance(0.04):
            return Literal(kind, None)
        return Literal(kind, draw_constant(self._dice, kind, column))

    def value(self, scope: Scope, kind: Kind, levels: int = 2) -> Expression:
        dice = self._dice
        if scope.depth > 0 and kind not in NESTED and dice.chance(0.04, Theme.SUBQUERIES):
            return tree.Subquery(kind, self._subquery(scope, kind, ""))
        if levels > 0 and kind is Kind.BOOLEAN and dice.chance(0.6):
            return self.condition(scope, levels - 1)
        if levels > 0 and dice.chance(0.25):
            operation = dice.choice([one for one in operations.FUNCTIONS if one.result is kind])
            return self._call(operation, scope, levels - 1)
        column = self.column(scope.outer if scope.outer and dice.chance(0.2) else scope.own, [kind])
        return self.literal(kind) if column is None or dice.chance(0.06) else column

    def condition(self, scope: Scope, levels: int = 2) -> Expression:
        dice = self._dice
        if levels > 0 and dice.chance(0.35):
            return self._compound(scope, levels - 1)
        if scope.depth > 0 and dice.chance(0.2, Theme.SUBQUERIES):
            return self._subquery_test(scope)
        if dice.chance(0.1):
            return self._rare_test(scope)
        if dice.chance(0.3):
            return self._comparison(scope, levels)
        return self._filter(self.value(scope, self.kind(scope), min(levels, 1)))

    def link(self, left: Sequence[Column], right: Sequence[Column]) -> Expression:
        """Compares a column of each side, as a join or a correlated subquery does."""
        dice = self._dice
        kinds = {column.kind for column in right} - {Kind.MAP, Kind.STRUCT}
        first = self.column(left, [kind for kind in Kind if kind in kinds])
        if first is None:
            return self.condition(Scope((*left, *right)), 0)
        namesakes = [one for one in right if (one.name, one.kind) == (first.name, first.kind)]
        second = self.column(namesakes if namesakes and dice.chance(0.7) else right, [first.kind])
        assert second is not None
        operator = "=" if first.kind in NESTED or dice.chance(0.65) else dice.choice(_OPERATORS)
        return compare(operator, *dice.sample([first, second], 2))

    def tangle(self, scope: Scope) -> list[Expression]:
        """Comparisons among a few columns and constants, from which an optimizer derives more."""
        kind = self.kind(scope)
        few = [self.value(replace(scope, depth=0), kind, 0) for _ in range(3)]
        return [
            self._filter(self._dice.choice(few))
            if self._dice.chance(0.5)
            else compare(self._dice.choice(_OPERATORS), *self._dice.sample(few, 2))
            for _ in range(self._dice.randint(2, 4))
        ]

    def aggregate(self, scope: Scope, kind: Kind | None = None) -> Call:
        choices = [
            operation
            for operation in operations.GROUP_AGGREGATES
            if kind in (None, operation.result) and self._has_arguments(scope, operation)
        ]
        if not choices or (kind in (None, Kind.INTEGER) and self._dice.chance(0.2)):
            return Call(operations.COUNT_ROWS, ())
        call = self._call(self._dice.choice(choices), replace(scope, depth=0), 1)
        used = {part for part in tree.parts(call) if isinstance(part, Column)}
        # With only outer columns it would be the outer query's aggregate.
        return call if not used or used & set(scope.own) else self.aggregate(scope, kind)

    def sort_key(self, value: Expression) -> tree.SortKey:
        return tree.SortKey(value, self._dice.choice(_DIRECTIONS))

    def window_keys(self, scope: Scope) -> list[Expression]:
        """A few, for all the windows of a query to repeat and share."""
        scope = replace(scope, depth=0)
        return [self.value(scope, self.kind(scope), 1) for _ in range(self._dice.randint(2, 3))]

    def window(self, scope: Scope, keys: Sequence[Expression], unique: bool) -> tree.Window:
        """`unique` says that the rows can be put in a total order."""
        dice = self._dice
        families = [operations.AGGREGATES] * 3 + [operations.RANKINGS] * 2
        families += [operations.NEIGHBOURS] * 2 * unique
        families += [operations.LISTING_WINDOWS] * (scope.rows <= 200)
        operation = dice.choice([one for one in dice.choice(families) if unique >= one.counts_rows])
        arguments = self._call(operation, replace(scope, depth=0), 1).arguments
        partition = tuple(dice.choices(keys, k=dice.choice((0, 1, 1, 2, 2, 3))))
        order = tuple(map(self.sort_key, dice.choices(keys, k=dice.choice((0, 1, 1, 2)))))
        window = tree.Window(operation, arguments, partition, order)
        if not operation.takes_frame or dice.chance(0.4):
            return window
        unit = "ROWS" if unique and dice.chance(0.5) else "RANGE"
        takes_offsets = unit == "ROWS" or (
            len(order) == 1 and order[0].value.kind in _RANGE_KINDS and not operation.counts_rows
        )
        start, end = sorted(dice.choices((-3, -1, 0, 0, 1, 2) if takes_offsets else (0,), k=2))
        frame = tree.Frame(
            unit, None if dice.chance(0.3) else start, None if dice.chance(0.3) else end
        )
        return replace(window, frame=frame)

    def _has_arguments(self, scope: Scope, operation: Operation) -> bool:
        return set(operation.parameters) <= {column.kind for column in scope.own}

    def _call(self, operation: Operation, scope: Scope, levels: int) -> Call:
        arguments = (self.value(scope, kind, levels) for kind in operation.parameters)
        return Call(operation, tuple(arguments))

    def _compound(self, scope: Scope, levels: int) -> Expression:
        dice = self._dice
        if dice.chance(0.25):
            tests = ("(NOT {0})", "(NOT {0})", "({0} IS NOT TRUE)", "({0} IS NULL)")
            negation = operations.predicate(dice.choice(tests), Kind.BOOLEAN, 1)
            return Call(negation, (self.condition(scope, levels),))
        if dice.chance(0.4):  # Optimizers combine the terms that are about the same columns.
            scope = replace(scope, own=tuple(dice.sample(scope.own, min(len(scope.own), 2))))
        terms = [self.condition(scope, levels) for _ in range(dice.choice((2, 2, 3)))]
        if dice.chance(0.15):  # They also factor out a term that alternatives share.
            shared = self.condition(scope, 0)
            return connect("OR", [connect("AND", [shared, term]) for term in terms])
        return connect(dice.choice(("AND", "OR")), terms)

    def _subquery_test(self, scope: Scope) -> Expression:
        test = self._dice.choice(("EXISTS", "NOT EXISTS", "IN", "NOT IN"))
        kind = self.kind(scope)
        operand = self.value(scope, kind, 1) if test.endswith("IN") else None
        return tree.Subquery(Kind.BOOLEAN, self._subquery(scope, kind, test), test, operand)

    def _comparison(self, scope: Scope, levels: int) -> Expression:
        kinds = [self.kind(scope)] * 2
        if self._dice.chance(0.15):
            kinds = self._dice.sample(self._dice.choice(list(operations.WIDENINGS)), 2)
        left, right = (self.value(scope, kind, levels) for kind in kinds)
        return compare(self._dice.choice(_OPERATORS), left, right)

    def _rare_test(self, scope: Scope) -> Expression:
        dice = self._dice
        kind, other = self.kind(scope, list(Kind)), self.kind(scope)
        if kind in NESTED:
            # Only arrays hold no NULL, with which `=` has rules of its own in a join.
            operators = ("=", "<>", "<=>") if kind is Kind.ARRAY else ("<=>",)
            second = self.literal(kind) if dice.chance(0.5) else self.value(scope, kind, 0)
            return compare(dice.choice(operators), self.value(scope, kind, 0), second)
        if dice.chance(0.25):
            pair = (self.value(scope, kind, 0), self.value(scope, other, 0))
            items = (Literal(one, draw_constant(dice, one)) for one in (kind, other) * 2)
            return Call(operations.pair_in_list(kind, other), (*pair, *items))
        operation = dice.choice(
            (
                operations.predicate("({0} = {1} OR {0} IS NULL AND {1} IS NULL)", kind, 2),
                operations.predicate("({0} IS DISTINCT FROM {1})", kind, 2),
                operations.predicate("({0} BETWEEN {1} AND {2})", kind, 3),
                operations.predicate("{0}", Kind.BOOLEAN, 1),
                operations.in_list(dice.choice(("IN", "NOT IN")), kind, 2),
            )
        )
        return self._call(operation, scope, 0)

    def _filter(self, subject: Expression) -> Expression:
        """A test against constants, which can prune partitions, buckets and stripes."""
        dice, kind = self._dice, subject.kind
        name = subject.name if isinstance(subject, Column) else ""
        quoted = kind in (Kind.INTEGER, Kind.DATE, Kind.TIMESTAMP) and dice.chance(0.1)

        def constants(count: int) -> list[Literal]:
            drawn = (self.literal(kind, name) for _ in range(count))
            return [replace(one, quoted=quoted and one.value is not None) for one in drawn]

        form = dice.choice(("compare",) * 5 + ("in", "in", "null", "between", "special"))
        if form == "in":
            # DuckDB makes a join of a list of five or more.
            items = constants(dice.choice((1, 2, 3, 7)))
            operation = operations.in_list(dice.choice(("IN", "IN", "NOT IN")), kind, len(items))
            return Call(operation, (subject, *items))
        if form == "null":
            template = dice.choice(("({0} IS NULL)", "({0} IS NOT NULL)"))
            return Call(operations.predicate(template, kind, 1), (subject,))
        if form == "between":
            template = f"({{0}} {dice.choice(('', '', 'NOT '))}BETWEEN {{1}} AND {{2}})"
            bounds = sorted(constants(2), key=lambda one: (one.value is None, one.value))
            return Call(operations.predicate(template, kind, 3), (subject, *bounds))
        if form == "special" and kind is Kind.STRING:
            template = f"({{0}} LIKE '{dice.choice(('a%', '%b', '_', 'abcd%', '%'))}')"
            return Call(operations.predicate(template, kind, 1), (subject,))
        wider = [to for source, to in operations.WIDENINGS if source is kind]
        other = self.literal(dice.choice(wider)) if form == "special" and wider else constants(1)[0]
        sides = (other, subject) if dice.chance(0.15) else (subject, other)
        return compare(dice.choice(_OPERATORS), *sides)
