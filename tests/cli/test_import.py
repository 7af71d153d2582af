"""skep import, on files as people save them."""

import datetime
import decimal
import gzip
import unicodedata

import pyarrow as pa
import pyarrow.orc
import pyarrow.parquet
import pytest

CLEAN = (
    "id,name,zip,amount,day,paid\n"
    "1,Zoë,01234,1234.50,2024-01-31,true\n"
    "2,Bo,99501,-7.25,2024-02-01,false\n"
    "3,,10115,,2024-12-13,true\n"
)
COLUMNS = ["id bigint", "name string", "zip string", "amount decimal(18,2)", "day date"]
COLUMNS += ["paid boolean"]
ROWS = [
    "1\tZoë\t01234\t1234.50\t2024-01-31\ttrue",
    "2\tBo\t99501\t-7.25\t2024-02-01\tfalse",
    "3\tNULL\t10115\tNULL\t2024-12-13\ttrue",
]
DAYS = ["2024-01-31", "2024-02-01", "2024-12-13"]


def run_import(skep, content, *flags, name="in.csv"):
    (skep.directory / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return skep.run("import", name, "--table", "t", *flags)


def imported(skep, content, *flags, name="in.csv"):
    result = run_import(skep, content, *flags, name=name)
    assert result.returncode == 0, result.stderr
    return result


def refusal(skep, content, *flags, name="in.csv"):
    result = run_import(skep, content, *flags, name=name)
    assert (result.returncode, result.stdout) == (1, ""), result.stderr
    assert skep.sql("SHOW TABLES") == []
    return result.stderr


def columns(skep):
    return [" ".join(line.split()[:2]) for line in skep.sql("DESCRIBE t")]


def rows(skep):
    return sorted(skep.sql("SELECT * FROM t"))


def with_days(*days):
    text = CLEAN
    for clean, spelled in zip(DAYS, days, strict=True):
        text = text.replace(clean, spelled)
    return text


HEADER, BODY = CLEAN.split("\n", 1)
SEMICOLONS = CLEAN.replace(",", ";")
VARIANTS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "decimal_commas": SEMICOLONS.replace(".", ","),
    "grouped_with_points": SEMICOLONS.replace(".", ",").replace("1234,", "1.234,"),
    "grouped_with_commas": CLEAN.replace("1234.50", '"1,234.50"'),
    "accounting": CLEAN.replace("-7.25", "(7.25)"),
    "announced_separator": "sep=;\n" + SEMICOLONS,
    "all_quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
    "spaces": CLEAN.replace(",", " , "),
    "trailing_separator": CLEAN.replace("\n", ",\n"),
    "capitals": HEADER.upper() + "\n" + BODY.replace("true", "TRUE"),
    "separate_accents": unicodedata.normalize("NFD", CLEAN),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no_last_line_end": CLEAN.rstrip(),
    "empty_rows": "\n" + CLEAN.replace("\n", "\n\n,,,,,\n"),
    "titles": "Payments\nExported on Monday\n\n" + CLEAN,
    "padded_title": "Payments,,,,,\n,,,,,\n" + CLEAN,
    "code_fence": f"```csv\n{CLEAN}```\n",
    "repeated_header": CLEAN.replace("\n3,", f"\n{HEADER}\n3,"),
    "null_word": CLEAN.replace("10115,", "10115,N/A"),
    "day_first": with_days("31.01.2024", "01.02.2024", "13.12.2024"),
    "month_first": with_days("1/31/2024", "2/1/2024", "12/13/2024"),
    "month_names": with_days("31 Jan 2024", "1-Feb-2024", '"December 13, 2024"'),
    "byte_order_mark": CLEAN.encode("utf-8-sig"),
    "utf16": CLEAN.encode("utf-16"),
    "gzip": gzip.compress(CLEAN.encode()),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_an_ordinary_variant_gives_the_clean_table(skep, variant):
    imported(skep, VARIANTS[variant])
    assert (columns(skep), rows(skep)) == (COLUMNS, ROWS)


@pytest.mark.parametrize(
    ("content", "cause", "flags", "expected"),
    [
        (
            "n,day\n1,01/02/2024\n2,03/04/2024\n",
            "line 2 has '01/02/2024'",
            ["--date-order", "dmy"],
            ["1\t2024-02-01", "2\t2024-04-03"],
        ),
        (
            "n;x\n1;1.234\n2;5.678\n",
            "line 2 has '1.234'",
            ["--decimal", "comma"],
            ["1\t1234", "2\t5678"],
        ),
        ("a;b,c\nx;y,z\nu;v,w\n", "may be separated", ["--separator", ";"], ["u\tv,w", "x\ty,z"]),
        (
            "n,s\n1,Zoë\n".encode("cp1252"),
            "line 2 is not UTF-8",
            ["--encoding", "windows-1252"],
            ["1\tZoë"],
        ),
        ("n,s\n1,a\n".encode("utf-16-le"), "zero bytes", ["--encoding", "UTF-16LE"], ["1\ta"]),
        ("n,s\n1,a\0b\n", "zero bytes", ["--encoding", "UTF-8"], ["1\ta\0b"]),
        ("s,n\na,1\nb,2\nTotal,3\n", "row of totals", ["--skip-footer", "1"], ["a\t1", "b\t2"]),
    ],
    ids=["date", "number", "separator", "encoding", "unmarked_utf16", "zero_in_value", "totals"],
)
def test_an_ambiguous_file_names_the_flag_that_settles_it(skep, content, cause, flags, expected):
    message = refusal(skep, content)
    assert cause in message and flags[0] in message
    imported(skep, content, *flags)
    assert rows(skep) == expected


@pytest.mark.parametrize(
    ("content", "flags", "cause"),
    [
        ("", [], "is empty"),
        ("a,b\n1,2\n3,4\n5,6,7\n", [], "line 4 has 3 cells for 2 columns"),
        ('a,b\n1,2\n3,"open\n5,6\n', [], "line 3"),
        ("a,b\n1,2\n3,400\n", ["--type", "b=TINYINT"], "line 3 has '400' in column b"),
        ("a,b\n1,2\n", ["--type", "c=INT"], "--type names 'c'"),
        ("a,b\n1,2\n", ["--partition-by", "c"], "--partition-by names 'c'"),
        ("a,b\n1,2\n", ["--partition-by", "a,b"], "not a partition column"),
        ("a,b\n1,2\n", ["--stored-as", "xml"], "no file format called XML"),
        ('{"a":1}\n{"a":\n', [], "line 2"),
        (b"PK\x03\x04" + bytes(40), [], "spreadsheet"),
    ],
)
def test_a_failed_import_leaves_nothing(skep, content, flags, cause):
    assert cause in refusal(skep, content, *flags)
    assert list(skep.warehouse.glob("[!.]*")) == []


@pytest.mark.parametrize(("kind", "magic"), [("rcfile", b"RCF"), ("sequencefile", b"SEQ")])
def test_importing_into_an_old_format(skep, kind, magic):
    imported(skep, "a,b\n1,x\n", "--stored-as", kind)
    assert (skep.warehouse / "t/000000_0").read_bytes().startswith(magic)
    assert skep.sql("SELECT * FROM t") == ["1\tx"]


def test_no_value_is_lost_to_its_type(skep):
    big = "12345678901234567890123"
    late = "".join(f"{i},{i},1\n" for i in range(5000))
    result = imported(skep, f"a,b,c\n{late}0.5,soon,{big}\n")
    assert columns(skep) == ["a decimal(18,1)", "b string", "c decimal(38,0)"]
    assert "line 5002 has 'soon'" in result.stderr
    assert skep.sql("SELECT * FROM t WHERE b = 'soon'") == [f"0.5\tsoon\t{big}"]


@pytest.mark.parametrize("stored_as", ["orc", "parquet", "textfile"])
def test_awkward_strings_survive_in_every_format(skep, stored_as):
    imported(skep, 'n,s\n1,"two\nlines"\n2,"7"" nail, C:\\x\1y"\n', "--stored-as", stored_as)
    expected = [text.encode().hex().upper() for text in ("two\nlines", '7" nail, C:\\x\1y')]
    assert skep.sql("SELECT hex(s) FROM t ORDER BY n") == expected


def test_partitions_and_the_printed_ddl(skep):
    dry = imported(skep, CLEAN, "--partition-by", "Paid,zip", "--dry-run")
    assert skep.sql("SHOW TABLES") == []
    result = imported(skep, CLEAN, "--partition-by", "Paid,zip")
    assert "Imported 3 rows" in result.stderr
    assert "PARTITIONED BY" in dry.stdout
    assert skep.sql("SHOW PARTITIONS t") == [
        "paid=false/zip=99501",
        "paid=true/zip=01234",
        "paid=true/zip=10115",
    ]
    assert "already exists" in run_import(skep, CLEAN).stderr
    described = skep.sql("DESCRIBE t")
    assert skep.sql(f"DROP TABLE t; {result.stdout} DESCRIBE t") == described


def test_headings_become_distinct_names(skep):
    imported(skep, "Order No.,Année,,x,X,select\n1,2,3,4,5,6\n7,8,9,10,11,12\n")
    names = [column.split()[0] for column in columns(skep)]
    assert names == ["order_no", "annee", "column_3", "x", "x_2", "select"]


def test_files_are_matched_by_heading(skep):
    skep.write("more.csv", "B;a;c\nz;3;true\n")
    result = imported(skep, "a,b\n1,x\n2,y\n", "more.csv")
    assert rows(skep) == ["1\tx\tNULL", "2\ty\tNULL", "3\tz\ttrue"]
    assert "column c is NULL for the files that lack it" in result.stderr


@pytest.mark.parametrize("wrap", ["{}\n{}\n", "[\n  {},\n  {}\n]"], ids=["lines", "array"])
def test_json(skep, wrap):
    first = '{"id":1,"zip":"01234","tags":["a"],"at":{"x":1.5,"day":"2024-05-06"}}'
    imported(skep, wrap.format(first, '{"ID":2,"at":null,"ok":true}'), name="in.json")
    assert columns(skep) == [
        "id bigint",
        "zip string",
        "tags array<string>",
        "at struct<x:decimal(18,1),day:date>",
        "ok boolean",
    ]
    assert skep.sql("SELECT id, zip, tags, `at`.x, `at`.day, ok FROM t ORDER BY id") == [
        '1\t01234\t["a"]\t1.5\t2024-05-06\tNULL',
        "2\tNULL\tNULL\tNULL\tNULL\ttrue",
    ]


@pytest.mark.parametrize("write", [pa.parquet.write_table, pa.orc.write_table])
def test_parquet_and_orc(skep, write):
    table = {
        "Day": [datetime.date(2024, 5, 6), None],
        "Unit Price": [decimal.Decimal("1.50"), decimal.Decimal("2.25")],
        "tags": [["a"], []],
    }
    write(pa.table(table), skep.directory / "data")
    result = skep.run("import", "data", "--table", "t", "--partition-by", "day")
    assert result.returncode == 0, result.stderr
    assert skep.sql("SELECT unit_price, tags, day FROM t ORDER BY 1") == [
        '1.50\t["a"]\t2024-05-06',
        "2.25\t[]\tNULL",
    ]
    assert (skep.directory / "data").exists()


@pytest.mark.parametrize(
    ("other", "flags", "kind", "shown"),
    [
        ("2", [], "bigint", "2"),
        ("2.5", [], "decimal(18,1)", "2.5"),
        ("inf", [], "double", "Infinity"),
        ("2", ["--type", "n=double"], "double", "2.0"),
    ],
)
def test_nan_is_no_value(skep, other, flags, kind, shown):
    imported(skep, f"id,n\n1,NaN\n2,{other}\n3,nan\n4,0\n", *flags)
    assert columns(skep)[1] == f"n {kind}"
    assert rows(skep)[:3] == ["1\tNULL", f"2\t{shown}", "3\tNULL"]


@pytest.mark.parametrize(
    ("flags", "kept"), [([], "610A620A63"), (["--verbatim"], "610D620D0A63")], ids=["", "verbatim"]
)
def test_line_ends_inside_quotes(skep, flags, kept):
    imported(skep, 'id,s\r\n1,"a\rb\r\nc"\r\n', *flags)
    assert skep.sql("SELECT hex(s) FROM t") == [kept]
