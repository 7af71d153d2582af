"""What an Iceberg table should hold, and random values, conditions and partition specs for it."""

from __future__ import annotations

import itertools
import operator
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal

ARRAY, STRUCT, MAP = "array<int>", "struct<x:int,y:string>", "map<string,bigint>"
NESTED = (ARRAY, STRUCT, MAP)
SMALL_DECIMAL, LARGE_DECIMAL = "decimal(9,2)", "decimal(22,2)"
WIDER = {"int": "bigint", "float": "double", SMALL_DECIMAL: LARGE_DECIMAL}

_INTS = [-(2**31) + 100, -11, -10, -1, 0, 1, 9, 10, 34, 2**31 - 1]
_FLOATS = [-1024.5, -0.25, 0.0, 1.5, 65536.0]
_DECIMALS = [Decimal(text) for text in ("-999999.99", "-0.01", "0.00", "1.28", "14.20")]
# Few, so that conditions and partitions meet several rows. They lie at the edges of transforms.
# A wider type has all the values of the narrower. NaN is left out: engines order it differently.
VALUES = {
    "int": _INTS,
    "bigint": [*_INTS, -(2**62), 2**53 + 1, 2**63 - 1],
    "float": _FLOATS,
    "double": [*_FLOATS, 0.1, -1e300],
    SMALL_DECIMAL: _DECIMALS,
    LARGE_DECIMAL: [*_DECIMALS, Decimal("-12345678901234567890.12"), Decimal("1" * 20 + ".00")],
    "string": [
        *("", "a", "ab", "abc", "null", "a/b=c %2F", "żółć", "żółw", "日本語", "🐝🐝🐝"),
        *("longer than a bound holds: 1", "longer than a bound holds: 2"),
    ],
    "date": [
        date.fromisoformat(text)
        for text in ("1500-01-02", "1969-12-01", "1969-12-31", "1970-01-01", "2024-02-29")
    ],
    "timestamp": [
        datetime.fromisoformat(text)
        for text in (
            *("1500-01-02 03:04:05.678", "1969-12-31 00:00:00", "1969-12-31 23:59:59.999999"),
            *("1970-01-01 00:00:00", "2024-02-29 23:59:59.999999", "2024-03-01 00:00:00.000001"),
        )
    ],
    "boolean": [False, True],
    ARRAY: [[], [None], [1], [3, None, -2]],
    STRUCT: [{"x": 1, "y": "é"}, {"x": None, "y": ""}, {"x": None, "y": None}],
    MAP: [{}, {"a": None}, {"é": 2**40, "b": -1}],
}
TRANSFORMS = {
    "int": ["identity", "bucket", "truncate"],
    "bigint": ["identity", "bucket", "truncate"],
    SMALL_DECIMAL: ["identity", "bucket", "truncate"],
    LARGE_DECIMAL: ["identity", "bucket", "truncate"],
    "string": ["identity", "bucket", "truncate"],
    "date": ["identity", "bucket", "day", "month"],
    "timestamp": ["identity", "bucket", "day", "month"],
    "boolean": ["identity"],
}
COMPARISONS = {
    "=": operator.eq,
    "<>": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


@dataclass(eq=False)
class Column:
    """Its identity outlives its name and type, as a field id does. A row maps columns to values."""

    name: str
    type: str
    widened_from: str | None = None

    def __repr__(self):
        return self.name


@dataclass(frozen=True)
class Field:
    """Of a partition spec. `width` is the argument of bucket and truncate."""

    column: Column
    transform: str
    width: int | None = None

    def of(self, row):
        """Equal for the rows of one partition. It is not defined for bucket."""
        value = row.get(self.column)
        if value is None or self.transform == "identity":
            return value
        if self.transform in ("month", "day"):
            return value.timetuple()[: 2 if self.transform == "month" else 3]
        assert self.transform == "truncate"
        if isinstance(value, str):
            return value[: self.width]
        return int(value * 100 if isinstance(value, Decimal) else value) // self.width


@dataclass(frozen=True)
class Comparison:
    column: Column
    operator: str  # One of COMPARISONS, IN, IS NULL or IS NOT NULL.
    values: tuple = ()

    def holds(self, row):
        value = row.get(self.column)
        if value is None or not self.values:
            return self.operator == ("IS NULL" if value is None else "IS NOT NULL")
        if self.operator == "IN":
            return value in self.values
        return COMPARISONS[self.operator](value, self.values[0])


@dataclass(frozen=True)
class Junction:
    """There is no NOT, so a comparison that gives NULL may count as false."""

    operator: str  # AND or OR.
    parts: tuple

    def holds(self, row):
        return (all if self.operator == "AND" else any)(part.holds(row) for part in self.parts)


class Model:
    def __init__(self, random):
        self.random = random
        self.id = Column("id", "int")  # Unique, and never changed.
        self.columns = [self.id, *(Column(f"c{i}", kind) for i, kind in enumerate(VALUES))]
        self.rows = {}  # By id. A row is replaced, never changed, so snapshots may share it.
        self.spec = []
        self.ever_partitioned = set()
        self.next_id = 0
        self.free_names = []
        self.next_name = len(VALUES)

    def expected(self, condition=None):
        """Rows in order of id, each as a list of (name, value)."""
        rows = self.matching(condition) if condition else self.rows
        return [[(c.name, rows[i].get(c)) for c in self.columns] for i in sorted(rows)]

    def matching(self, condition):
        return {i: row for i, row in self.rows.items() if condition.holds(row)}

    def put(self, rows):
        self.rows = {**self.rows, **{row[self.id]: row for row in rows}}

    def remove(self, ids):
        self.rows = {i: row for i, row in self.rows.items() if i not in ids}

    def partition_of(self, row):
        return tuple(field.of(row) for field in self.spec)

    def set_spec(self, spec):
        self.spec = spec
        self.ever_partitioned |= {field.column for field in spec}

    def new_name(self):
        """Often one that another column had, whose values must not come back."""
        if self.free_names and self.random.random() < 0.7:
            return self.free_names.pop()
        self.next_name += 1
        return f"c{self.next_name}"

    def new_value(self, column):
        return None if self.random.random() < 0.2 else self.random.choice(VALUES[column.type])

    def new_row(self, row_id=None):
        if row_id is None:
            row_id, self.next_id = self.next_id, self.next_id + 1
        return {self.id: row_id, **{column: self.new_value(column) for column in self.columns[1:]}}

    def new_rows(self, fewest=3):
        return [self.new_row() for _ in range(self.random.randint(fewest, 10))]

    def new_spec(self, transforms=None):
        """`transforms` limits the choice, and must include identity."""
        columns = [column for column in self.columns[1:] if column.type in TRANSFORMS]
        count = min(len(columns), self.random.choice([0, 1, 1, 1, 2, 2]))
        spec = []
        for column in self.random.sample(columns, count):
            choices = [t for t in TRANSFORMS[column.type] if not transforms or t in transforms]
            transform = self.random.choice(choices)
            width = {"bucket": 3, "truncate": 2 if column.type == "string" else 10}.get(transform)
            spec.append(Field(column, transform, width))
        return spec

    def new_comparison(self):
        """Half of them are on a column that partitions some files."""
        scalars = [column for column in self.columns if column.type not in NESTED]
        sources = [column for column in scalars if column in self.ever_partitioned]
        column = self.random.choice(sources if sources and self.random.random() < 0.5 else scalars)
        values = range(self.next_id + 2) if column is self.id else VALUES[column.type]
        operators = ["=", "<>"] if column.type == "boolean" else ["=", "IN", *COMPARISONS]
        name = self.random.choice([*operators, "IS NULL", "IS NOT NULL"])
        count = {"IN": 2, "IS NULL": 0, "IS NOT NULL": 0}.get(name, 1)
        return Comparison(column, name, tuple(self.random.sample(values, count)))

    def new_condition(self, avoid):
        """It has no comparison for which `avoid` is true."""
        usable = itertools.filterfalse(avoid, iter(self.new_comparison, None))
        if self.random.random() < 0.6:
            return next(usable)
        return Junction(self.random.choice(["AND", "OR"]), (next(usable), next(usable)))

    def new_narrow_condition(self, avoid):
        """If it can, one that holds for some rows but no more than half."""
        for _ in range(20):
            condition = self.new_condition(avoid)
            if 0 < len(self.matching(condition)) <= len(self.rows) / 2:
                break
        return condition
