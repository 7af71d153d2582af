"""Functions and operators, each as a template for HiveQL and one for SQLite.

They are few: this package judges how rows are combined, not what each function returns.
"""

from __future__ import annotations

from dataclasses import dataclass

from .values import MILLISECONDS_A_DAY, NESTED, SCALARS, Kind

INTEGER, DECIMAL, DOUBLE = Kind.INTEGER, Kind.DECIMAL, Kind.DOUBLE
STRING, DATE, TIMESTAMP, BOOLEAN = Kind.STRING, Kind.DATE, Kind.TIMESTAMP, Kind.BOOLEAN
NUMBERS = (INTEGER, DECIMAL, DOUBLE)


@dataclass(frozen=True)
class Operation:
    """In a template, {0} is the first argument, and {over} a window's OVER clause or nothing."""

    result: Kind
    parameters: tuple[Kind, ...]
    hive: str
    sqlite: str = ""  # Empty if it is the same.
    takes_frame: bool = True
    counts_rows: bool = False  # As a window function, it tells apart rows that sort alike.


# What SQLite multiplies the first kind by, where Hive compares it with the second.
WIDENINGS = {
    (INTEGER, DECIMAL): 100,
    (INTEGER, DOUBLE): 1,
    (DATE, TIMESTAMP): MILLISECONDS_A_DAY,
}


def comparison(operator: str, left: Kind, right: Kind) -> Operation:
    sides = [
        f"{{{index}}} * {WIDENINGS[pair]}" if pair in WIDENINGS else f"{{{index}}}"
        for index, pair in enumerate([(left, right), (right, left)])
    ]
    sqlite = f"({sides[0]} {'IS' if operator == '<=>' else operator} {sides[1]})"
    return Operation(BOOLEAN, (left, right), f"({{0}} {operator} {{1}})", sqlite)


def connective(word: str, count: int) -> Operation:
    terms = f" {word} ".join(f"{{{index}}}" for index in range(count))
    return Operation(BOOLEAN, (BOOLEAN,) * count, f"({terms})")


def in_list(word: str, kind: Kind, count: int) -> Operation:
    items = ", ".join(f"{{{index + 1}}}" for index in range(count))
    return Operation(BOOLEAN, (kind,) * (count + 1), f"({{0}} {word} ({items}))")


def pair_in_list(first: Kind, second: Kind) -> Operation:
    return Operation(
        BOOLEAN,
        (first, second) * 3,
        "(({0}, {1}) IN (({2}, {3}), ({4}, {5})))",
        "({0} = {2} AND {1} = {3} OR {0} = {4} AND {1} = {5})",
    )


def predicate(template: str, kind: Kind, count: int) -> Operation:
    return Operation(BOOLEAN, (kind,) * count, template)


def _arithmetic(kind: Kind) -> list[Operation]:
    return [
        Operation(kind, (kind, kind), "({0} + {1})"),
        Operation(kind, (kind, kind), "({0} - {1})"),
        Operation(kind, (kind,), "({0} * 2)"),
        Operation(kind, (kind,), "abs({0})"),
    ]


def _choices(kind: Kind) -> list[Operation]:
    return [
        Operation(kind, (kind, kind), "coalesce({0}, {1})"),
        Operation(kind, (BOOLEAN, kind, kind), "if({0}, {1}, {2})", "iif({0}, {1}, {2})"),
        Operation(kind, (BOOLEAN, kind), "CASE WHEN {0} THEN {1} END"),
        Operation(kind, (INTEGER, kind, kind), "CASE {0} WHEN 1 THEN {1} WHEN 2 THEN {2} END"),
    ]


FUNCTIONS = (
    *(operation for kind in NUMBERS for operation in _arithmetic(kind)),
    *(operation for kind in Kind for operation in _choices(kind)),
    *(Operation(kind, (kind, kind), "nullif({0}, {1})") for kind in SCALARS),
    Operation(INTEGER, (INTEGER,), "({0} % 3)"),
    Operation(INTEGER, (INTEGER,), "({0} DIV 2)", "({0} / 2)"),
    Operation(INTEGER, (INTEGER,), "CAST({0} AS BIGINT)", "{0}"),
    Operation(INTEGER, (INTEGER, INTEGER), "greatest({0}, {1})", "max({0}, {1})"),
    Operation(INTEGER, (STRING,), "length({0})"),
    Operation(INTEGER, (DATE,), "year({0})", "(0 + strftime('%Y', {0} * 86400, 'unixepoch'))"),
    Operation(INTEGER, (DATE, DATE), "datediff({0}, {1})", "({0} - {1})"),
    Operation(INTEGER, (Kind.ARRAY,), "size({0})", "coalesce(json_array_length({0}), -1)"),
    Operation(INTEGER, (Kind.ARRAY,), "({0})[1]", "({0} ->> 1)"),
    Operation(INTEGER, (Kind.MAP,), "({0})['a']", "({0} ->> 'a')"),
    Operation(INTEGER, (Kind.STRUCT,), "({0}).x", "({0} ->> 'x')"),
    Operation(DECIMAL, (INTEGER,), "CAST({0} AS DECIMAL(20,2))", "({0} * 100)"),
    Operation(DOUBLE, (INTEGER,), "({0} % 100 / 4)", "({0} % 100 / 4.0)"),
    Operation(STRING, (STRING, STRING), "concat({0}, {1})", "({0} || {1})"),
    Operation(STRING, (STRING,), "substr({0}, 1, 1)"),
    Operation(STRING, (INTEGER,), "CAST({0} AS STRING)", "({0} || '')"),
    Operation(STRING, (Kind.STRUCT,), "({0}).y", "({0} ->> 'y')"),
    Operation(DATE, (DATE,), "date_add({0}, 1)", "({0} + 1)"),
    Operation(DATE, (TIMESTAMP,), "CAST({0} AS DATE)", f"({{0}} / {MILLISECONDS_A_DAY})"),
    Operation(TIMESTAMP, (DATE,), "CAST({0} AS TIMESTAMP)", f"({{0}} * {MILLISECONDS_A_DAY})"),
)

COUNT_ROWS = Operation(INTEGER, (), "count(*){over}")

# For groups and for windows.
AGGREGATES = (
    COUNT_ROWS,
    *(Operation(INTEGER, (kind,), "count({0}){over}") for kind in (INTEGER, STRING, *NESTED)),
    *(Operation(kind, (kind,), "sum({0}){over}") for kind in NUMBERS),
    *(Operation(kind, (kind,), "min({0}){over}") for kind in SCALARS),
    *(Operation(kind, (kind,), "max({0}){over}") for kind in SCALARS),
    *(
        Operation(INTEGER, (kind,), "CAST(avg({0}){over} * 8 AS BIGINT)")
        for kind in (INTEGER, DOUBLE)
    ),
)

GROUP_AGGREGATES = (
    *AGGREGATES,
    *(Operation(INTEGER, (kind,), "count(DISTINCT {0})") for kind in Kind),
    *(Operation(kind, (kind,), "sum(DISTINCT {0})") for kind in NUMBERS),
    Operation(INTEGER, (STRING,), "size(collect_set({0}))", "count(DISTINCT {0})"),
    Operation(INTEGER, (INTEGER,), "size(collect_list({0}))", "count({0})"),
    Operation(
        INTEGER, (INTEGER, STRING), "count(DISTINCT {0}, {1})", "count(DISTINCT {0} || ' ' || {1})"
    ),
)

ROW_NUMBER = Operation(INTEGER, (), "row_number(){over}", takes_frame=False, counts_rows=True)

RANKINGS = (
    ROW_NUMBER,
    Operation(INTEGER, (), "rank(){over}", takes_frame=False),
    Operation(INTEGER, (), "dense_rank(){over}", takes_frame=False),
    Operation(INTEGER, (), "CAST(percent_rank(){over} * 64 AS INT)", takes_frame=False),
    Operation(INTEGER, (), "CAST(cume_dist(){over} * 64 AS INT)", takes_frame=False),
    Operation(INTEGER, (), "ntile(3){over}", takes_frame=False, counts_rows=True),
)

NEIGHBOURS = (
    *(
        Operation(kind, (kind,), template, takes_frame=False, counts_rows=True)
        for kind in Kind
        for template in ("lag({0}){over}", "lead({0}, 2){over}")
    ),
    Operation(INTEGER, (INTEGER,), "lag({0}, 2, -1){over}", takes_frame=False, counts_rows=True),
    *(
        Operation(kind, (kind,), template, counts_rows=True)
        for kind in Kind
        for template in ("first_value({0}){over}", "last_value({0}){over}")
    ),
)

_FRAME_VALUES = "json_group_array({0}) FILTER (WHERE {0} IS NOT NULL){over}"

# SQLite lacks these, and lists each frame's values instead. That is too slow for a large table.
LISTING_WINDOWS = tuple(
    operation
    for kind in (INTEGER, STRING)
    for operation in (
        Operation(INTEGER, (kind,), "count(DISTINCT {0}){over}", f"variety({_FRAME_VALUES})"),
        Operation(INTEGER, (kind,), "size(collect_set({0}){over})", f"variety({_FRAME_VALUES})"),
        Operation(
            INTEGER,
            (kind,),
            "size(sort_array(collect_set({0}){over}))",
            f"variety({_FRAME_VALUES})",
        ),
        Operation(
            kind,
            (kind,),
            "first_value({0}, true){over}",
            f"({_FRAME_VALUES} ->> '$[0]')",
            counts_rows=True,
        ),
        Operation(
            kind,
            (kind,),
            "last_value({0}, true){over}",
            f"({_FRAME_VALUES} ->> '$[#-1]')",
            counts_rows=True,
        ),
    )
)
