"""Seeded rows for a few tables, which all have the same columns."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from .values import MILLISECONDS_A_DAY, Kind, Value, to_json

# The last is large enough for several batches, stripes and row groups.
TABLE_SIZES = {"t0": 0, "t1": 1, "t7": 7, "t12": 12, "t30": 30, "t150": 150, "t5000": 5000}

# DuckDB keeps up to 12 bytes of a string in line, and compares the first 4 apart from the rest.
_STRINGS = ("a", "b", "ab", "", "B", "é", "a b", "abcd", "abcdefghijkl", "abcdefghijklm", "日本")
_FIRST_DAY = 19_720  # 2023-12-29, so that the dates span two years.


@dataclass(frozen=True)
class Field:
    name: str
    hive_type: str
    kind: Kind
    # Takes how far into its table the row is, from 0 to 1. Values that follow that let a filter
    # skip parts of a file.
    draw: Callable[[Random, float], Value]
    nullable: bool = True


def _skewed(random: Random, count: int) -> int:
    return int(count * random.random() ** 2)


def _timestamp(random: Random, place: float) -> int:
    day = _FIRST_DAY + int(place * 6)
    return day * MILLISECONDS_A_DAY + random.choice((0, 0, 1, 1000, 2500, MILLISECONDS_A_DAY - 1))


def _array(random: Random, _place: float) -> str:
    return to_json([random.randrange(4) for _ in range(random.randrange(4))])


def _map(random: Random, _place: float) -> str:
    keys = random.sample(("a", "b", "ab"), random.randrange(3))
    return to_json({key: random.choice((None, 1, 2)) for key in keys})


def _struct(random: Random, _place: float) -> str:
    return to_json({"x": random.choice((None, 1, 2)), "y": random.choice((None, "a", "b"))})


# Each row starts with `id`, which counts from 0.
FIELDS = (
    Field("k", "INT", Kind.INTEGER, lambda r, _: _skewed(r, 4)),
    Field("j", "INT", Kind.INTEGER, lambda r, place: r.randrange(-2, 8) + int(place**4 * 30)),
    Field("n", "TINYINT", Kind.INTEGER, lambda r, _: r.randrange(-2, 3)),
    Field("b", "BIGINT", Kind.INTEGER, lambda r, _: r.choice((0, 1, 2, 3, 2**32 + 1, -(2**33)))),
    Field("m", "DECIMAL(10,2)", Kind.DECIMAL, lambda r, _: r.choice((0, 10, 100, 125, 200, -33))),
    Field("w", "DECIMAL(25,2)", Kind.DECIMAL, lambda r, place: int(place * 9) * 50 - 100),
    Field("f", "DOUBLE", Kind.DOUBLE, lambda r, place: (r.randrange(-4, 5) + int(place * 12)) / 4),
    Field("e", "FLOAT", Kind.DOUBLE, lambda r, _: r.randrange(-2, 6) / 2),
    Field("s", "STRING", Kind.STRING, lambda r, _: _STRINGS[_skewed(r, len(_STRINGS))]),
    Field("v", "VARCHAR(20)", Kind.STRING, lambda r, place: _STRINGS[int(place * len(_STRINGS))]),
    # As a partition's value, NULL or '' would read back as the default partition's name.
    Field("g", "STRING", Kind.STRING, lambda r, _: r.choice(("a", "b", "a b")), nullable=False),
    Field("d", "DATE", Kind.DATE, lambda r, place: _FIRST_DAY + int(place * 5) + r.randrange(2)),
    Field("ts", "TIMESTAMP", Kind.TIMESTAMP, _timestamp),
    Field("ok", "BOOLEAN", Kind.BOOLEAN, lambda r, _: r.randrange(2)),
    Field("xs", Kind.ARRAY.value, Kind.ARRAY, _array),
    Field("kv", Kind.MAP.value, Kind.MAP, _map),
    Field("xy", Kind.STRUCT.value, Kind.STRUCT, _struct),
)
KINDS = {"id": Kind.INTEGER, **{field.name: field.kind for field in FIELDS}}
HIVE_TYPES = {"id": "INT", **{field.name: field.hive_type for field in FIELDS}}
# Tables are bucketed by one of these, and most joins are on them.
JOIN_KEYS = ("id", "k", "j", "s", "d", "b")

Dataset = dict[str, list[tuple[Value, ...]]]


def draw_dataset(random: Random) -> Dataset:
    return {name: _draw_rows(random, size) for name, size in TABLE_SIZES.items()}


def _draw_rows(random: Random, size: int) -> list[tuple[Value, ...]]:
    columns = [_draw_column(random, field, size) for field in FIELDS]
    rows = list(zip(range(size), *columns))
    for index in range(1, size):
        if random.random() < 0.15:  # Alike but for the id.
            rows[index] = (index, *rows[index - 1][1:])
    return rows


def _draw_column(random: Random, field: Field, size: int) -> list[Value]:
    null_share = random.choice((0, 0, 0.1, 0.1, 0.2, 0.5)) if field.nullable else 0
    # Sometimes whole row groups have nothing but NULLs.
    leading_nulls = size // 2 if field.nullable and random.random() < 0.1 else 0
    return [
        None
        if index < leading_nulls or random.random() < null_share
        else field.draw(random, index / size)
        for index in range(size)
    ]


def draw_constant(random: Random, kind: Kind, column: str = "") -> Value:
    """A value that rows are likely to have, in that column if it is one of a table's."""
    if column == "id":
        return random.randrange(random.choice(list(TABLE_SIZES.values())) + 1)
    alike = [field for field in FIELDS if field.kind is kind]
    field = next((field for field in alike if field.name == column), random.choice(alike))
    value = field.draw(random, random.random())
    return draw_constant(random, kind, column) if value in ("[]", "{}") else value
