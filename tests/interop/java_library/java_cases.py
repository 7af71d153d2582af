"""Generators of calls whose arguments are little languages: patterns, formats, paths.

Each takes a source of randomness and returns a function's name and its arguments. They stay clear
of the differences that docs/sql.md lists, such as a match between the halves of a surrogate pair.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from decimal import Decimal
from random import Random

Argument = str | bytes | int | float | Decimal
Call = tuple[Argument, ...]


def _some(rng: Random, pieces: Sequence[str], most: int, least: int = 0) -> str:
    return "".join(rng.choices(pieces, k=rng.randint(least, most)))


# fmt: off
LETTERS = [*"aabbcABkKsS01_ -.,]&éÉßΣσςſK漢", "\u0301", "\n", "\r", "\r\n", "\t", "\u2028", "\x85"]
SETS = [
    r"\d", r"\D", r"\s", r"\S", r"\w", r"\W", r"\h", r"\H", r"\v", r"\V", r"\pL", r"\p{L}",
    r"\P{L}", r"\p{Lu}", r"\p{IsLl}", r"\p{Mn}", r"\p{Alpha}", r"\p{Lower}", r"\P{Upper}",
    r"\p{Punct}", r"\p{Space}", r"\p{Alnum}", r"\p{Graph}", r"\p{Print}", r"\p{Blank}",
    r"\p{Cntrl}", r"\p{XDigit}", r"\p{ASCII}", r"\p{IsLatin}", r"\p{IsHan}", r"\p{sc=Greek}",
    r"\p{InGreek}", r"\p{InBasic_Latin}", r"\p{L1}", r"\p{LD}", r"\p{C}",
    r"\p{InCJKUnifiedIdeographs}", r"\p{blk=Latin-1Supplement}", r"\p{IsAlphabetic}",
    r"\p{IsWhite_Space}", r"\p{IsPunctuation}", r"\p{IsUppercase}", r"\p{IsWord}", r"\p{IsGraph}",
    r"\P{IsPrint}", r"\p{javaLowerCase}", r"\p{javaWhitespace}", r"\p{javaJavaIdentifierPart}",
    r"\p{javaLetterOrDigit}", r"\p{gc=Nd}", r"\p{all}", r"\p{LC}",
]
CHARACTERS = [
    *"aabbcABkKsS01_ ,éÉσſ漢#}", r"\n", r"\r", r"\t", r"\.", r"\-", r"\x61", r"\x{e9}", r"\u00c9",
    r"\0141", r"\040", r"\cJ", r"\u2028", r"\Qa.\E", r"\]", r"\e",
]
RANGES = ["a-c", "A-Z", "0-9", "a-z", "à-ÿ", "Α-Ω", r"\x00-\x7f", r"\u4e00-\u9fa5", "J-b", "-", "^"]
ANCHORS = ["^", "$", r"\b", r"\B", r"\A", r"\z", r"\Z", r"\G"]
FLAGS = ["i", "iu", "s", "m", "d", "md", "U", "iU", "x", "-i", "ms", "i-u"]
REPEATS = ["*", "+", "?", "{2}", "{1,2}", "{0,}", "*?", "+?", "??", "*+", "++", "{1,3}?"]
# fmt: on


def _class(rng: Random, depth: int = 0) -> str:
    items = _some(rng, rng.choice([SETS, CHARACTERS, RANGES, SETS + CHARACTERS + RANGES]), 3, 1)
    if depth < 2 and rng.random() < 0.3:
        items += rng.choice(["", "&&"]) + _class(rng, depth + 1)
    elif rng.random() < 0.1:
        items += "&&" + rng.choice(RANGES + SETS)
    return f"[{rng.choice(['', '', '^'])}{items}]"


def _character(rng: Random) -> str:
    return rng.choice([rng.choice(CHARACTERS)] * 3 + [rng.choice(SETS), _class(rng), "."])


def _regex(rng: Random, depth: int = 0) -> str:
    parts = []
    for _ in range(rng.randint(1, 3)):
        kind = rng.random()
        repeat = rng.choice(REPEATS) if rng.random() < 0.35 else ""
        if kind < 0.55 or depth > 1:
            parts.append(_character(rng) + repeat)
        elif kind < 0.7:
            parts.append(rng.choice([*ANCHORS, r"\R"]))
        elif kind < 0.76:
            parts.append(f"(?{rng.choice(FLAGS)})")
        elif kind < 0.82:
            behind = _character(rng) + rng.choice(["", "?", "{1,2}"])
            behind = rng.choice([behind, behind, f"{rng.choice(SETS)}+"])
            parts.append(f"(?<{rng.choice('=!')}{rng.choice(['', '', *ANCHORS])}{behind})")
        else:
            opening = rng.choice(["(?:", "(?>", "(?=", "(?!", f"(?{rng.choice(FLAGS)}:"])
            parts.append(f"{opening}{_regex(rng, depth + 1)}){repeat}")
    return "".join(parts) + (f"|{_regex(rng, depth + 1)}" if rng.random() < 0.15 else "")


def regular_expressions(rng: Random) -> Call:
    text = _some(rng, rng.choice([LETTERS, LETTERS[:17]]), 12)
    pattern = (f"(?{rng.choice(FLAGS)})" if rng.random() < 0.4 else "") + _regex(rng)
    grouped = f"(?<n>{_character(rng)}+)?({_regex(rng, 1)})" + rng.choice(["", r"\1", r"\k<n>"])
    calls: list[Call] = [
        *[("regexp_replace", text, pattern, "<$0>")] * 4,
        ("regexp_replace", text, grouped, rng.choice(["${n}|$2", r"$10\$", "$02"])),
        ("regexp_extract", text, grouped, rng.randint(0, 2)),
        ("split", text, pattern),
        ("str_to_map", text, pattern, _character(rng)),
    ]
    return rng.choice(calls)


# fmt: off
ZONES = [
    "UTC", "GMT", "gmt+8:00", "GMT-03:30", "+0530", "-08", "+01:00", "Z", "PST", "PDT", "EST",
    "IST", "CST", "BST", "CEST", "MSK", "JST", "AEDT", "HKT", "SGT", "Pacific Standard Time",
    "nzdt",
]
SMALL = ["0", "1", "2", "07", "12", "13", "24", "31", "59", "99", "-1", " 5", "123"]
FIELDS = {
    "yyyy YYYY": ["2024", "1999", "1970", "2100", "2011"],
    "yy y YY": ["2024", "24", "70", "99"],
    "M MM d dd D w ww W F u H HH k K h hh m mm s ss S SSS": SMALL,
    "MMM MMMM": ["Jan", "february", "SEP", "Sept", "December", " May"],
    "E EEEE": ["Mon", "sunday", "Sat", "Thurs"],
    "a": ["AM", "pm"],
    "G": ["AD"],
    "z zzzz Z X XX XXX": ZONES,
}
# fmt: on
SAMPLES = {letters: texts for group, texts in FIELDS.items() for letters in group.split()}


def date_patterns(rng: Random) -> Call:
    pattern = text = ""
    for letters in rng.sample(list(SAMPLES), rng.randint(1, 6)):
        if letters[0] in "zZX" and set(pattern) & set("zZX"):
            continue
        between = rng.choice(["", " ", " ", "-", "/", ":", "'T'", "''", "年"])
        # A year that runs into its neighbour may fall before the Gregorian calendar.
        between = between or ("" if letters[0] not in "yY" and pattern[-1:] not in "yY" else " ")
        pattern += between + letters + (" " if letters[0] in "yY" else "")
        text += between.replace("'T'", "T").replace("''", "'") + rng.choice(SAMPLES[letters])
        text += " " if letters[0] in "yY" else ""
    if rng.random() < 0.2:
        return "from_unixtime", rng.randint(-(2**33), 2**33), pattern
    return "unix_timestamp", text + rng.choice(["", "", " x"]), pattern


def _number(rng: Random) -> int | float | Decimal:
    digits = rng.choice([0, 1, 5, 15, 25, 999, 9995, 12345, 1234567, rng.randrange(10**12)])
    value = Decimal(digits * rng.choice([1, 1, -1])).scaleb(rng.randint(-7, 3))
    # Java 8 has a few extra digits for a huge double, and takes 0.0005 for less than a half.
    real = float(value) if abs(value) < 10**13 and digits != 5 else value
    return rng.choice([int(value), real, real, value])


def number_patterns(rng: Random) -> Call:
    whole = rng.choice(["", "#", "0", "00", "#0", "##0", "#,###", "#,##0", "#,##,#0", "0,000"])
    places = rng.choice(["", "", ".", ".0", ".00", ".#", ".0##", ".####"])
    digits = whole + places + rng.choice(["", "", "", "E0", "E00"])
    affixes = ["", "", "", "", "$", "%", "‰", " kg", "'#'", "''", "-", "+", "'%'"]
    pattern = rng.choice(affixes) + (digits or "0") + rng.choice(affixes)
    negative = rng.choice(["", "", "", f";({digits})", f";{digits}-", f";{digits}", ";"])
    number = _number(rng)
    if "E" in digits:  # With an exponent, Java 8 rounds a whole double's half up, and no other.
        number = Decimal(str(number))
    return "format_number", number, rng.choice([pattern + negative] * 5 + [rng.randint(0, 6)])


def formats(rng: Random) -> Call:
    values: list[Argument] = [_number(rng), _number(rng), rng.choice(["ab", "é漢ß", "", 65, 2**40])]
    values.append(rng.choice([float("inf"), float("-inf"), float("nan"), -0.0, 1e-310, 1e300]))
    value = rng.choice(values)
    letters = {int: "dddxXoc", float: "feEgGaA", Decimal: "ffeg", str: "sS"}[type(value)] + "sbh"
    letter = rng.choice(letters)
    if isinstance(value, int) and rng.random() < 0.2:
        value = rng.randrange(2**32, 2**42)
        letter = rng.choice("tT") + rng.choice("HIklMSLNpzZsQBbhAaCYyjmdeRTrDFc")
    flags = "".join(rng.sample("-#+ 0,(", rng.choice([0, 0, 1, 1, 2])))
    if letter in "aA":  # Java 8 overshoots the width with its zeros.
        flags = flags.replace("0", "")
    size = rng.choice(["", "", "3", "14"]) + rng.choice(["", "", ".0", ".2", ".10", ".15"])
    after = rng.choice(["", "|", "%%", "%n", " %<s", " %1$s"])
    return "printf", f"%{flags}{size}{letter}{after}", value


CHARSETS = [
    "UTF-8",
    "utf16",
    "UTF-16BE",
    "UTF_16LE",
    "UTF-32",
    "US-ASCII",
    "latin1",
    "ISO8859_15",
    "ISO-8859-2",
    "8859_5",
    "windows-1250",
    "windows-1251",
    "Cp1252",
    "KOI8-R",
    "IBM437",
    "ibm-850",
    "IBM037",
    "GBK",
    "GB2312",
    "GB18030",
    "Big5",
    "Shift_JIS",
    "MS932",
    "EUC-JP",
    "ISO-2022-JP",
    "EUC-KR",
    "x-windows-949",
    "TIS-620",
    "x-MacRoman",
]


def charsets(rng: Random) -> Call:
    text = _some(rng, [*"a1\\ ", *rng.choice(["éü", "Жя", "中文", "かナ", "한", "ก", "😀"])], 4)
    charset = rng.choice(CHARSETS)
    try:
        return rng.choice([("decode", text.encode(charset), charset), ("encode", text, charset)])
    except (LookupError, UnicodeError):
        return "encode", text, charset


# fmt: off
PROSE = [
    *"..  ,!?'\"-_()$%#:&\n", ". ", "a", "The", "cat", "Mr", "é", "3", "10", "漢字", "かな", "カー",
    "。", "\u0301", "।",
]
CASED = [*"aZ  ßŉΐᾀᾼﬁİıǆǅΣΣΑσ.'1-\t\u00a0\u2003", "\u0301"]
# fmt: on


def words(rng: Random) -> Call:
    if rng.random() < 0.6:
        return "sentences", _some(rng, PROSE, 9)
    return rng.choice(["upper", "lower", "initcap", "soundex"]), _some(rng, CASED, 6)


def _json(rng: Random, depth: int) -> str:
    if depth > 0 and rng.random() < 0.3 * depth:
        texts = ['"x"', '"é\\n\\u001f\\/"', '""', "null", "true", "12345678901234567890123"]
        return rng.choice([*texts, "1", "-0", "1.50", "1e2", "1E-7", "-0.0", "1e400"])
    items = [_json(rng, depth + 1) for _ in range(rng.randint(0, 3))]
    if rng.random() < 0.5:
        return f"[{', '.join(items)}]"
    keys = rng.sample(["a", "b", "c-1"], len(items))
    return "{" + ",".join(f"{json.dumps(k)}: {item}" for k, item in zip(keys, items)) + "}"


def json_paths(rng: Random) -> Call:
    steps = [".a", ".a", ".b", ".c-1", "[0]", "[1]", "[*]", "[*]"]
    return "get_json_object", _json(rng, 0), "$" + _some(rng, steps, 3)


def urls(rng: Random) -> Call:
    # fmt: off
    url = "".join(map(rng.choice, [
        ["http:", "http:", "HTTPS:", "ftp:", "file:", " url:http:", "s3:", ""],
        ["//", "//", "//", "", "/", "///", "////"],
        ["", "", "", "u@", "u:p@", "a@b@"],
        ["example.org", "example.org", "", "[::1]", "[x]", "é.org", "a b"],
        ["", "", ":80", ":", ":x", ":-1", ":+1", ":99999999999"],
        ["", "/", "/a/../b.c", "/a b"],
        ["", "?", "?k=1&j=2", "?j&k=a=b&k=2", "?x=/y?k=1"],
        ["", "", "#", "#a?k=3", " "],
    ]))
    # fmt: on
    part = rng.choice(["HOST", "PATH", "QUERY", "REF", "PROTOCOL", "FILE", "AUTHORITY", "USERINFO"])
    return ("parse_url", url, part) if rng.random() < 0.8 else ("parse_url", url, "QUERY", "k")


def xml_paths(rng: Random) -> Call:
    # fmt: off
    children = [
        "<b>1</b>", '<n:b n:i="7">2.5</n:b>', '<c i="é漢">x &amp; 漢字</c>', "<div>4</div>", "<b/>",
        "<!--note-->", "<c>&#233;<![CDATA[<]]>z</c>",
    ]
    paths = [
        "a/b", "a/b[2]", "//@i", "a/*[last()]", "a/div div 3", "a/b * a/div", "count(//b|//c)",
        "name(a/*)", "local-name(a/*)", "sum(a/div)", "string-length(a/c)", "substring(a/c, 2, 6)",
        "translate(a/c/@i, 'é漢', '字e')", "child::a/b[. > 1 and not(@x)]", "a/comment()",
        "a/c/text()", "a/*[name()='n:b']", "a/b = 'b'", "//b/text()", "a//b", "//b[1]", ".//b",
        "-a/div mod 3",
    ]
    # fmt: on
    xml = f'<n:a xmlns:n="u">{_some(rng, children, 4)}</n:a>'
    return rng.choice(["xpath_string", "xpath_boolean", "xpath_int"]), xml, rng.choice(paths)


GENERATORS: list[Callable[[Random], Call]] = [
    regular_expressions,
    date_patterns,
    number_patterns,
    formats,
    charsets,
    words,
    json_paths,
    urls,
    xml_paths,
]
