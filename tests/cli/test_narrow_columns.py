"""Columns that cannot hold all that their files have."""

import datetime
import decimal
import re

import pyarrow as pa
import pyarrow.orc
import pyarrow.parquet
import pytest

WRITERS = {"parquet": pa.parquet.write_table, "orc": pa.orc.write_table}
NOON = datetime.datetime(2024, 5, 6, 12)
D = decimal.Decimal

# The declared type; a value that it holds and one that it does not; how those are shown; and how
# the second is once the warning's advice has been followed.
NARROWINGS = {
    "whole": ("INT", [1, 5_000_000_000], ["1", "NULL"], "5000000000"),
    "tiny": ("TINYINT", [-128, 128], ["-128", "NULL"], "128"),
    "large": ("SMALLINT", [1.0, 70_000.5], ["1", "NULL"], "70000.5"),
    "fraction": ("INT", [2.0, 2.5], ["2", "2"], "2.5"),
    "digits": ("DECIMAL(4,2)", [D("1.50"), D("123.45")], ["1.50", "NULL"], "123.45"),
    "scale": ("DECIMAL(4,1)", [D("1.50"), D("1.25")], ["1.5", "1.3"], "1.25"),
    "counted": ("DECIMAL(3,0)", [999, 1000], ["999", "NULL"], "1000"),
    "single": ("FLOAT", [0.1, 1e300], ["0.1", "Infinity"], "1.0E300"),
    "short": ("VARCHAR(2)", ["éa", "abc"], ["éa", "ab"], "abc"),
    "day": ("DATE", [NOON.replace(hour=0), NOON], ["2024-05-06"] * 2, "2024-05-06 12:00:00"),
}


def declare(skep, kind, columns, values):
    folder = skep.directory / "files"
    folder.mkdir()
    if kind in WRITERS:
        WRITERS[kind](pa.table(values), folder / "a")
    else:
        rows = zip(*values.values(), strict=True)
        (folder / "a").write_text("".join("\x01".join(map(str, row)) + "\n" for row in rows))
    skep.sql(f"CREATE EXTERNAL TABLE t ({columns}) STORED AS {kind} LOCATION '{folder}'")


def query(skep, sql="SELECT * FROM t"):
    result = skep.run("-S", "-e", sql)
    assert result.returncode == 0, result.stderr
    return [line.split("\t") for line in result.stdout.splitlines()], result.stderr


def declare_narrowings(skep, kind, rows):
    columns = ", ".join(f"`{name}` {case[0]}" for name, case in NARROWINGS.items())
    declare(skep, kind, columns, {name: case[1][:rows] for name, case in NARROWINGS.items()})


@pytest.mark.parametrize("kind", [*WRITERS, "textfile"])
def test_values_that_fit_give_no_warning(skep, kind):
    declare_narrowings(skep, kind, rows=1)
    assert query(skep) == ([[case[2][0] for case in NARROWINGS.values()]], "")


@pytest.mark.parametrize("kind", [*WRITERS, "textfile"])
def test_the_warning_names_the_column_the_file_and_a_remedy_that_works(skep, kind):
    declare_narrowings(skep, kind, rows=2)
    rows, warnings = query(skep, ";".join(f"SELECT `{name}` FROM t" for name in NARROWINGS))
    assert [row[0] for row in rows] == [text for case in NARROWINGS.values() for text in case[2]]
    for name, case in NARROWINGS.items():
        what = "became NULL" if case[2][1] == "NULL" else "changed"
        assert re.search(f"of column {name} .*{what}.*/files/a .*ALTER TABLE", warnings), name
    rows, warnings = query(
        skep, "".join(re.findall("(?:SET|ALTER TABLE) .*;", warnings)) + "SELECT * FROM t"
    )
    assert (rows[1], warnings) == ([case[3] for case in NARROWINGS.values()], "")


@pytest.mark.parametrize("kind", WRITERS)
def test_members_of_nested_values(skep, kind):
    values = {
        "a": [[*range(3000), 2**40]],
        "s": [{"ok": 1, "inner": {"x": D("1.25")}}],
        "m": pa.array([[("k", "long")]], pa.map_(pa.string(), pa.string())),
    }
    columns = "a ARRAY<INT>, s STRUCT<ok:INT,`inner`:STRUCT<x:DECIMAL(3,1)>>, m MAP<STRING,CHAR(2)>"
    declare(skep, kind, columns, values)
    rows, warnings = query(skep, "SELECT a[3000], s.`inner`.x, m['k'] FROM t")
    assert rows == [["NULL", "1.3", "lo"]]
    assert re.findall(r"column (\w) of .* has '(.*)', .* that member as (\S+),", warnings) == [
        ("a", str(2**40), "BIGINT"),
        ("m", "long", "STRING"),
        ("s", "1.25", "DECIMAL(4,2)"),
    ]


@pytest.mark.parametrize(
    ("serde", "line"),
    [
        ("DELIMITED", "a\x02long\x011.25"),
        ("SERDE 'org.apache.hive.hcatalog.data.JsonSerDe'", '{"a":["a","long"],"d":1.25}'),
    ],
    ids=["delimited", "json"],
)
def test_members_of_nested_text(skep, serde, line):
    (skep.directory / "files").mkdir()
    skep.write("files/a", line + "\n")
    columns = "a ARRAY<VARCHAR(2)>, d DECIMAL(3,1)"
    skep.sql(f"CREATE EXTERNAL TABLE t ({columns}) ROW FORMAT {serde} LOCATION 'files'")
    rows, warnings = query(skep)
    assert rows == [['["a","lo"]', "1.3"]]
    assert "column a changed" in warnings and "column d changed" in warnings


@pytest.mark.parametrize(
    "storage",
    ["TEXTFILE", "ORC TBLPROPERTIES ('transactional'='true')"],
    ids=["older text partition", "transactional"],
)
def test_a_column_that_was_narrowed(skep, storage):
    skep.sql(
        f"CREATE TABLE t (d DECIMAL(5,2), a ARRAY<DECIMAL(5,2)>) PARTITIONED BY (k INT)"
        f" STORED AS {storage}; INSERT INTO t SELECT 123.45, array(1.25), 1;"
        "SET hive.metastore.disallow.incompatible.col.type.changes=false;"
        "ALTER TABLE t CHANGE d d DECIMAL(4,2); ALTER TABLE t CHANGE a a ARRAY<DECIMAL(4,1)>"
    )
    rows, warnings = query(skep)
    assert rows == [["NULL", "[1.3]", "1"]]
    assert "column d of default.t became NULL" in warnings
    assert "column a of default.t changed" in warnings


@pytest.mark.parametrize("kind", WRITERS)
def test_whole_numbers_that_a_double_rounds(skep, kind):
    declare(skep, kind, "exact DOUBLE, rounded DOUBLE", {"exact": [2**60], "rounded": [2**53 + 1]})
    assert re.findall(r"column (\w+) of", query(skep)[1]) == ["rounded"]


def test_a_parquet_timestamp_beyond_the_year_9999(skep):
    declare(skep, "parquet", "at TIMESTAMP", {"at": pa.array([2**50], pa.timestamp("ms"))})
    rows, warnings = query(skep)
    assert rows == [["NULL"]] and f"has '{2**50}', which TIMESTAMP cannot hold" in warnings
