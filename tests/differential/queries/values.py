"""The kinds of value, and how each side spells them.

A value is held as SQLite stores it, in a form that is exact and sorts as Hive's does.
"""

from __future__ import annotations

import json
from collections.abc import Hashable
from datetime import datetime, timedelta
from decimal import Decimal
from enum import Enum
from typing import Any, Union

Value = Union[int, float, str, None]
Row = tuple[Hashable, ...]

MILLISECONDS_A_DAY = 86_400_000
_EPOCH = datetime(1970, 1, 1)


class Kind(Enum):
    """A family of Hive's types, named by its widest."""

    INTEGER = "BIGINT"
    DECIMAL = "DECIMAL(25,2)"  # Held in hundredths.
    DOUBLE = "DOUBLE"  # Always whole quarters, so that a sum is the same in any order.
    STRING = "STRING"
    DATE = "DATE"  # Held in days since 1970.
    TIMESTAMP = "TIMESTAMP"  # Held in milliseconds since 1970.
    BOOLEAN = "BOOLEAN"  # Held as 0 or 1.
    ARRAY = "ARRAY<INT>"  # This and the rest are held as JSON.
    MAP = "MAP<STRING,INT>"
    STRUCT = "STRUCT<x:INT,y:STRING>"


NESTED = (Kind.ARRAY, Kind.MAP, Kind.STRUCT)
SCALARS = tuple(kind for kind in Kind if kind not in NESTED)


def to_json(value: object) -> str:
    """Equal values get equal text, which is also what SQLite's JSON functions write."""
    return json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False)


def as_fetched(kind: Kind, value: Any) -> Hashable:
    """The value as Skep's Python module returns it, except that a nested one stays JSON."""
    if value is None:
        return None
    if kind is Kind.DECIMAL:
        return Decimal(value).scaleb(-2)
    if kind is Kind.DATE:
        return (_EPOCH + timedelta(days=value)).date()
    if kind is Kind.TIMESTAMP:
        return _EPOCH + timedelta(milliseconds=value)
    plain: Hashable = bool(value) if kind is Kind.BOOLEAN else value
    return plain


def as_text(kind: Kind, value: Value) -> str:
    """The value as a field of a Hive text file."""
    if value is None:
        return r"\N"
    if kind not in NESTED:
        text = str(as_fetched(kind, value))
        return text.lower() if kind is Kind.BOOLEAN else text
    members = json.loads(str(value))
    if kind is Kind.MAP:
        return "\x02".join(f"{key}\x03{as_text(Kind.INTEGER, n)}" for key, n in members.items())
    fields = members.values() if kind is Kind.STRUCT else members
    return "\x02".join(as_text(Kind.STRING, field) for field in fields)


def hive_literal(kind: Kind, value: Value) -> str:
    if kind in NESTED:
        return _nested_literal(kind, value)
    if value is None:
        return f"CAST(NULL AS {'INT' if kind is Kind.INTEGER else kind.value})"
    forms = {
        Kind.DECIMAL: "{}BD",
        Kind.DOUBLE: "{}D",
        Kind.STRING: "'{}'",
        Kind.DATE: "DATE '{}'",
        Kind.TIMESTAMP: "TIMESTAMP '{}'",
    }
    return forms.get(kind, "{}").format(as_text(kind, value))


def _nested_literal(kind: Kind, value: Value) -> str:
    """HiveQL cannot spell the type of a NULL or empty one, so those are not for here."""
    members = json.loads(str(value))
    if kind is Kind.ARRAY:
        return f"array({', '.join(map(str, members))})"
    pairs = (
        f"'{key}', {hive_literal(Kind.STRING if key == 'y' else Kind.INTEGER, member)}"
        for key, member in members.items()
    )
    return f"{'map' if kind is Kind.MAP else 'named_struct'}({', '.join(pairs)})"


def sqlite_literal(value: Value) -> str:
    if value is None:
        return "NULL"
    return f"'{value}'" if isinstance(value, str) else repr(value)
