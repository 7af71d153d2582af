"""Reading a table's directory with no warehouse."""

from __future__ import annotations

import os
import weakref
from collections.abc import Mapping, Sequence
from typing import Literal

from . import _native
from .connection import connect
from .result import Result


def quote_name(name: str) -> str:
    if "${" in name:
        raise ValueError(f"{name!r} is not a valid name")
    return "`" + name.replace("`", "``") + "`"


def quote_table(name: str) -> str:
    return ".".join(quote_name(part) for part in name.split(".", 1))


def select_from(table: str, columns: Sequence[str] | None, where: str | None) -> str:
    """`where` is HiveQL."""
    selected = ", ".join(map(quote_name, columns)) if columns else "*"
    # The line end closes any comment in the condition.
    return f"SELECT {selected} FROM {quote_table(table)}" + (f" WHERE ({where}\n)" if where else "")


def read_table(
    path: str | os.PathLike[str],
    columns: Sequence[str] | None = None,
    where: str | None = None,
    parameters: Sequence[object] | None = None,
    *,
    settings: Mapping[str, object] | None = None,
    timestamp_unit: Literal["us", "ns"] = "us",
) -> Result:
    """The rows of the table in a directory or under a URL, transactional or not.

    Its format, columns and partitions are worked out as by `skep attach`, and nothing there is
    changed. `where` is a HiveQL condition, with one of `parameters` for each ?. Any of `settings`
    that name a warehouse or a metastore are ignored.
    """
    settings = {
        key: value for key, value in (settings or {}).items() if not _native.is_address_setting(key)
    }
    scratch, *keepers = _native.temporary_path()
    connection = connect(os.fsdecode(scratch), "", settings=settings, timestamp_unit=timestamp_unit)
    weakref.finalize(connection, keepers.clear)
    connection.attach(path, "t")
    return connection.sql(select_from("t", columns, where), parameters)
