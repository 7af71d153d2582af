"""The table whose columns are the arguments: every pair of values meets in some row."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass
from pathlib import Path
from random import Random

from differential.expressions.domains import DOMAINS, GENERAL, quoted
from differential.expressions.signatures import SAME, SIGNATURES

VALUES = 19  # In each column, with NULL. A prime, so that any two columns hold all pairs.
ROWS = VALUES**2
ROWS_IN_GROUP = 4
LINES = "a\nab\n1\n\né漢字\n"  # For in_file.


@dataclass(frozen=True)
class Column:
    """One for each of four arguments, one for a call's only argument, and one of small values."""

    domain: str
    role: str  # "a", "b", "c", "d", "only" or "modest"

    @property
    def name(self) -> str:
        return f"{self.role}_{self.domain}"

    @staticmethod
    def role_of(position: int, count: int, modest: bool) -> str:
        return "modest" if modest else "only" if count == 1 else "abcd"[position]


def _columns() -> list[Column]:
    roles = ["a", "b", "c", "d", "only", "modest"]
    columns = [Column(domain, role) for domain in GENERAL for role in roles]
    for signature in SIGNATURES:
        for position, slot in enumerate(signature.slots):
            role = Column.role_of(position, len(signature.slots), slot.modest)
            columns.append(Column(slot.domain, role))
    return [column for column in dict.fromkeys(columns) if column.domain != SAME]


def _values(column: Column, seed: int) -> list[str | None]:
    domain = DOMAINS[column.domain]
    # The four arguments of a general domain share their values, so that equal ones meet.
    shared = column.domain in GENERAL and len(column.role) == 1
    random = Random(f"{seed} {column.domain if shared else column.name}")
    modest = column.role == "modest"
    edges = [value for value in domain.edges if not modest or domain.is_modest(value)]
    draw = None if modest else domain.draw
    count = ROWS if column.role == "only" else VALUES
    values: list[str | None] = [None]
    values += random.sample(edges, min(len(edges), count - (3 if draw else 1)))
    while len(values) < count:
        values.append(draw(random) if draw else random.choice(edges or [None]))
    random.shuffle(values)
    if column.role == "only":
        return values
    step = {"b": 0, "c": 1, "d": 2, "modest": 3}.get(column.role)
    return [
        values[i if step is None else (step * i + j) % VALUES]
        for i in range(VALUES)
        for j in range(VALUES)
    ]


def _stored(value: str | None, type_name: str) -> str:
    if value is None:
        return r"\N"
    if "<" in type_name:
        return value.translate(str.maketrans("|=", "\2\3"))
    return value.replace("\\", "\\\\").replace("\n", r"\n").replace("\r", r"\r")


class Edges:
    """The table for one seed. Besides the arguments it has `id`, and `g`, which groups rows."""

    def __init__(self, seed: int, workspace: Path) -> None:
        self.values = {column: _values(column, seed) for column in _columns()}
        order = Random(seed).sample(range(ROWS), ROWS)
        self.groups = [place // ROWS_IN_GROUP for place in order]
        self._types = {
            c: DOMAINS[c.domain].stored_as or DOMAINS[c.domain].type for c in self.values
        }
        cells = [[_stored(v, self._types[c]) for v in values] for c, values in self.values.items()]
        rows = zip(map(str, range(ROWS)), map(str, self.groups), *cells)
        text = "".join("\1".join(row) + "\n" for row in rows)
        self.name = f"edges_{seed}"
        self._folder = workspace / self.name
        self._folder.mkdir(parents=True, exist_ok=True)
        (self._folder / "rows.txt").write_bytes(text.encode())

    def digest(self, columns: list[Column]) -> str:
        """Changes whenever the values of these columns, or the groups, do."""
        values = [self.groups, *(self.values[column] for column in columns)]
        return hashlib.md5(repr(values).encode()).hexdigest()

    def definition(self) -> str:
        columns = ", ".join(f"{column.name} {name}" for column, name in self._types.items())
        return (
            f"CREATE EXTERNAL TABLE {self.name} (id int, g int, {columns})"
            " ROW FORMAT DELIMITED FIELDS TERMINATED BY '\\001' ESCAPED BY '\\\\'"
            f" LOCATION {quoted(str(self._folder))}"
            " TBLPROPERTIES ('serialization.escape.crlf'='true')"
        )
