"""The kinds of argument that functions are tried with: a type, its edge values and random ones."""

from __future__ import annotations

import base64
import datetime
import re
import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random

from differential.expressions import texts


def quoted(text: str) -> str:
    escapes = {"\\": "\\\\", "'": "\\'", "\n": "\\n", "\r": "\\r", "\t": "\\t", ";": "\\073"}
    return "'" + "".join(escapes.get(character, character) for character in text) + "'"


@dataclass(frozen=True)
class Domain:
    """Values are texts, spelled as in a text table. In nested ones `|`, `=` and `^` separate."""

    type: str
    edges: Sequence[str]
    draw: Callable[[Random], str] | None = None
    spell: Callable[[str], str] | None = None  # As a literal. By default a cast of its text.
    stored_as: str = ""  # For a type that no column can have.
    reader: str = "{}"  # What turns such a column into the type.

    def literal(self, value: str | None) -> str:
        if value is None:
            return "NULL" if self.type == "void" else self._null()
        if self.spell:
            return self.spell(value)
        return f"CAST({quoted(value)} AS {self.type})"

    def shown(self, value: str | None) -> str:
        if value is not None and self.type == "binary":
            return base64.b64decode(value).decode(errors="backslashreplace")
        return "NULL" if value is None else value

    def is_modest(self, value: str) -> bool:
        """Whether it is harmless as a length, a count or a number of places."""
        if self.type.startswith("timestamp"):
            return value.startswith("1970-01-01 00:0")
        return self.type == "date" or not re.search(r"(?<![.\d])\d{3}|\d[eE]|Inf", value)

    def _null(self) -> str:
        if self.stored_as or "<" in self.type:  # CAST cannot name these types.
            return f"if(false, {self.literal(self.edges[0])}, NULL)"
        return f"CAST(NULL AS {self.type})"


def _integers(name: str, bits: int, suffix: str, more: Sequence[int]) -> Domain:
    limit = 2 ** (bits - 1)

    def spell(value: str) -> str:
        return f"CAST('{value}' AS {name})" if int(value) == -limit else f"({value}{suffix})"

    return Domain(
        name,
        [str(n) for n in (0, 1, -1, 2, 3, -3, 7, 15, 65, limit - 1, -limit, *more)],
        lambda random: str(random.randrange(-limit, limit) >> random.randrange(bits)),
        spell,
    )


def _draw_real(random: Random) -> float:
    return round(random.uniform(-1, 1), random.randrange(1, 18)) * 10 ** random.randrange(-3, 12)


def _draw_float(random: Random) -> str:
    (rounded,) = struct.unpack("f", struct.pack("f", _draw_real(random)))
    return f"{rounded:.9g}"


def _spell_double(value: str) -> str:
    return f"({value}D)" if value[-1].isdigit() else f"CAST('{value}' AS double)"


def _decimals(precision: int, scale: int, more: str) -> Domain:
    greatest = "9" * (precision - scale) + "." * (scale > 0) + "9" * scale

    def draw(random: Random) -> str:
        whole = random.randrange(10 ** random.randint(0, precision - scale))
        places = random.randint(0, scale)
        fraction = f".{random.randrange(10**places):0{places}}" if places else ""
        return f"{random.choice(['', '-'])}{whole}{fraction}"

    edges = ["0", "1", "-1", "2", greatest, "-" + greatest, *more.split()]
    return Domain(f"decimal({precision},{scale})", edges, draw, lambda value: f"({value}BD)")


def _draw_date(random: Random) -> str:
    first, last = random.choice([(1970, 2037), (1970, 2037), (1900, 2100)])
    start = datetime.date(random.randint(first, last), 1, 1)
    return str(start + datetime.timedelta(random.randrange(365)))


def _draw_clock(random: Random) -> str:
    clock = f"{random.randrange(24):02}:{random.randrange(60):02}:{random.randrange(60):02}"
    digits = random.choice([0, 0, 1, 3, 6, 9])
    return clock + (f".{random.randrange(10**digits):0{digits}}" if digits else "")


def _draw_time(random: Random) -> str:
    return f"{_draw_date(random)} {_draw_clock(random)}"


def _draw_text(random: Random) -> str:
    return "".join(random.choices("aabbcABZ019  ,.-_:éÜß漢", k=random.randrange(9)))


def _draw_number_text(random: Random) -> str:
    number = random.choice([str(random.randrange(-300, 300)), repr(_draw_real(random))])
    return random.choice(["{}", "{}", "{}", " {}", "{} ", "0{}", "{}x"]).format(number)


def _encoded(data: bytes) -> str:
    return base64.b64encode(data).decode()


def _texts(edges: Sequence[str], draw: Callable[[Random], str] | None = None) -> Domain:
    return Domain("string", edges, draw, quoted)


def _made_by(function: str, *parts: Callable[[str], str]) -> Callable[[str], str]:
    def spell(value: str) -> str:
        items = re.split("[|=]", value)
        spelled = (
            "NULL" if item == r"\N" else parts[i % len(parts)](item) for i, item in enumerate(items)
        )
        return f"{function}({', '.join(spelled)})"

    return spell


def _spell_struct(value: str, separator: str = "|") -> str:
    number, text = value.split(separator)
    number = "CAST(NULL AS int)" if number == r"\N" else number
    return f"named_struct('n', {number}, 's', {quoted(text)})"


REALS = "0.0 -0.0 1.0 -1.0 0.1 0.5 1.5 2.5 -2.5 65.0 NaN Infinity -Infinity"
TIMES = [
    "1970-01-01 00:00:00",
    "1970-01-01 00:00:01",
    "1970-01-01 00:00:02.5",
    "1969-12-31 23:59:59.999",
    "2024-01-31 00:00:00",
    "2024-02-29 12:34:56.789",
    "2023-12-31 23:59:59.999999999",
    "2024-03-10 02:30:00",  # Clocks in Los Angeles skip this time, and show the next twice.
    "2024-11-03 01:30:00",
    "2021-01-03 12:00:00",
    "2038-01-19 03:14:08",
    "1900-01-01 00:00:00",
    "0001-01-01 00:00:00",
    "9999-12-31 23:59:59",
]
SHORT_TEXTS = ["", "a", "ab", "AB", "ab ", " a", "abcde", "1", "01", "1.5", "-2", "é漢", "true"]

# Every function meets each pair of these.
GENERAL = {
    "boolean": Domain("boolean", ["true", "false"], spell=str),
    "tinyint": _integers("tinyint", 8, "Y", [10, -15]),
    "smallint": _integers("smallint", 16, "S", [128, 255, -129]),
    "int": _integers("int", 32, "", [32, 256, 32768, 16777217, 1706659200]),
    "bigint": _integers("bigint", 64, "L", [64, 2**31, 2**32 + 1, 2**53 + 1, 1706659200000]),
    "float": Domain("float", f"{REALS} 16777216 3.4028235E38 1.4E-45".split(), _draw_float),
    "double": Domain(
        "double",
        f"{REALS} 9007199254740992 1.7976931348623157E308 4.9E-324".split(),
        lambda random: repr(_draw_real(random)),
        _spell_double,
    ),
    "decimal": _decimals(10, 2, "0.1 0.01 -0.01 0.5 1.5 2.5 -2.5 1.25 65 300.45"),
    "whole_decimal": _decimals(38, 0, "3 -7 65 128 2147483648 9007199254740993"),
    "fine_decimal": _decimals(38, 18, "0.1 0.5 -1.5 0.000000000000000001 1.000000000000000001"),
    "string": _texts(texts.PLAIN, _draw_text),
    "number_text": _texts(texts.NUMBERS, _draw_number_text),
    "time_text": _texts(texts.TIMES, lambda r: r.choice([_draw_date, _draw_time])(r)),
    "varchar": Domain("varchar(10)", [*SHORT_TEXTS, "2024-01-31", "abcdefghij"], _draw_text),
    "char": Domain("char(5)", SHORT_TEXTS, _draw_text),
    "binary": Domain(
        "binary",
        [_encoded(b) for b in (b"", b"a", b"ab", b"1", b"\0", b"\xff\xfe", "é漢".encode())],
        lambda random: _encoded(random.randbytes(random.randrange(1, 20))),
        lambda value: f"unbase64('{value}')",
    ),
    "date": Domain(
        "date",
        [*dict.fromkeys(time[:10] for time in TIMES), "2023-02-28", "1582-10-04", "1582-10-15"],
        _draw_date,
        "DATE '{}'".format,
    ),
    "timestamp": Domain("timestamp", TIMES, _draw_time, "TIMESTAMP '{}'".format),
    "instant": Domain(
        "timestamp with local time zone",
        TIMES[:-2],
        _draw_time,
        stored_as="string",
        reader="CAST({} AS timestamp with local time zone)",
        spell="CAST('{}' AS timestamp with local time zone)".format,
    ),
    "months": Domain(
        "interval_year_month",
        ["0-0", "0-1", "-0-1", "1-0", "1-11", "-2-3", "100-0"],
        spell="INTERVAL '{}' YEAR TO MONTH".format,
        stored_as="string",
        reader="interval_year_month({})",
    ),
    "duration": Domain(
        "interval_day_time",
        ["0 00:00:00", "1 00:00:00", "-1 00:00:00", "0 00:00:00.000000001", "-0 01:02:03.5"],
        lambda random: f"{random.randrange(400)} {_draw_clock(random)}",
        "INTERVAL '{}' DAY TO SECOND".format,
        stored_as="string",
        reader="interval_day_time({})",
    ),
    "void": Domain("void", [], stored_as="string", reader="NULL"),
    "ints": Domain(
        "array<int>", ["1", "1|2|3", "3|1|2|1", r"2|\N|0", "-1|65"], spell=_made_by("array", str)
    ),
    "strings": Domain(
        "array<string>",
        ["a", "a|b", "b|A|é|a", r"1|\N|01", "ab ||x"],
        spell=_made_by("array", quoted),
    ),
    "map": Domain(
        "map<string,int>",
        ["a=1", "a=1|b=2", "b=2|a=1", r"1=0|é=\N"],
        spell=_made_by("map", quoted, str),
    ),
    "struct": Domain("struct<n:int,s:string>", ["1|a", "1|b", "2|a", r"\N|a"], spell=_spell_struct),
}

# Only for the arguments whose signature names them.
SPECIAL = {
    "small": Domain(
        "int", [str(n) for n in (0, 1, 2, 3, 4, 5, 8, 10, 16, 36, -1, -2, -3, -10, -16)], spell=str
    ),
    "plain_decimal": _decimals(10, 0, "3 -7"),
    "tenths": _decimals(12, 1, "0.1 -2.5"),
    "count": Domain("int", ["1", "2", "3", "5"], spell=str),
    "bits": Domain("int", ["0", "1", "224", "256", "384", "512"], spell=str),
    "fraction": Domain("double", ["0.0", "0.1", "0.25", "0.5", "0.99", "1.0"], spell=_spell_double),
    "epoch": Domain(
        "bigint",
        ["0", "1", "-1", "86399", "1706659200", "1710066600", "1730622600", "-2208988800"],
        lambda random: str(random.randrange(2**31)),
        str,
    ),
    "structs": Domain(
        "array<struct<n:int,s:string>>",
        ["1=a", "2=a|1=b", "2=b|1=b|3=a", r"1=b|\N=a"],
        spell=lambda value: f"array({', '.join(_spell_struct(v, '=') for v in value.split('|'))})",
    ),
    "number_map": Domain(
        "map<int,string>", ["1=a", "0=a|2=b", "65=x|-1=y"], spell=_made_by("map", str, quoted)
    ),
    **{name: _texts(edges) for name, edges in texts.SPECIAL.items()},
}

DOMAINS = {**GENERAL, **SPECIAL}
