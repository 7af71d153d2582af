from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field


@dataclass
class Answer:
    """What an engine made of one call. Each character of a cell stands for a byte."""

    refusal: str = ""  # If there is one, there is nothing else.
    type: str = ""
    cells: dict[int, str] = field(default_factory=dict)  # By the key of the row or group.
    partial: bool = False  # Some rows failed, and are missing.

    @staticmethod
    def of_rows(types: Sequence[str], rows: Iterable[Sequence[str]]) -> Answer:
        """Each row has its key first. A table function's rows for one key become one cell."""
        cells: dict[int, str] = {}
        for key, *values in rows:
            earlier = cells[int(key)] + "\n" if int(key) in cells else ""
            cells[int(key)] = earlier + "\t".join(values)
        return Answer(type=", ".join(types), cells=cells)

    @staticmethod
    def of_columns(types: Sequence[str], rows: Sequence[Sequence[str]]) -> list[Answer]:
        """An answer for each column after the key."""
        keys, *columns = zip(*rows)
        numbers = [int(key) for key in keys]
        return [Answer(type=t, cells=dict(zip(numbers, c))) for t, c in zip(types, columns)]
