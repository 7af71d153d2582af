"""Trees of files as pandas, Polars, DuckDB and pyarrow write them."""

import base64
import datetime
import decimal
import gzip
import json

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.orc
import pyarrow.parquet
import pytest
from trees import WRITERS, complaint, make, place, rows, types, write

COMMANDS = ["attach", "import"]
DAY = datetime.date(2024, 5, 6)
NOON = datetime.datetime(2024, 5, 6, 12)


def with_duckdb(frame, tree):
    with duckdb.connect() as connection:
        connection.register("frame", frame)
        connection.sql(f"COPY frame TO '{tree}' (FORMAT parquet, PARTITION_BY city)")


PARTITIONERS = {
    "pandas": lambda frame, tree: frame.to_parquet(tree, partition_cols=["city"]),
    "polars": lambda frame, tree: pl.from_pandas(frame).write_parquet(tree, partition_by="city"),
    "duckdb": with_duckdb,
}
CITIES = ["Zürich", "日本", "a b", "a+b", "50%", "%C3%BC", ""]
CITY_ROWS = [f"{n}\t{city}" for n, city in enumerate(CITIES)]


def write_cities(skep, tool="pandas"):
    frame = pd.DataFrame({"n": range(len(CITIES)), "city": CITIES})
    PARTITIONERS[tool](frame, skep.directory / "tree")


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("tool", PARTITIONERS)
def test_partition_values_come_back_as_they_were_written(skep, tool, command):
    write_cities(skep, tool)
    make(skep, command)
    assert rows(skep) == CITY_ROWS
    assert rows(skep, "SELECT n FROM t WHERE city IN ('Zürich', '')") == ["0", "6"]


@pytest.mark.parametrize("recovery", ["MSCK REPAIR TABLE t", "ALTER TABLE t RECOVER PARTITIONS"])
def test_escaped_directories_are_overwritten_and_dropped(skep, recovery):
    write_cities(skep)
    skep.sql(
        "CREATE TABLE t (n BIGINT) PARTITIONED BY (city STRING) STORED AS PARQUET LOCATION 'tree';"
        f"SET hive.msck.path.validation=ignore; {recovery}"
    )
    assert rows(skep) == CITY_ROWS
    skep.sql(
        "INSERT OVERWRITE TABLE t PARTITION (city='Zürich') VALUES (10);"
        "INSERT OVERWRITE TABLE t VALUES (11, 'a b');"
        "ALTER TABLE t DROP PARTITION (city='日本'), PARTITION (city='')"
    )
    assert skep.sql("MSCK TABLE t") == []
    expected = ["10\tZürich", "11\ta b", *CITY_ROWS[3:6]]
    assert rows(skep) == expected
    frame = pd.read_parquet(skep.directory / "tree")
    assert sorted(f"{n}\t{city}" for n, city in frame.itertuples(index=False)) == expected


def test_a_registered_partition_of_the_empty_string_takes_its_rows(skep):
    write(skep, "c=/k=1/a", n=[1])
    write(skep, "c=__HIVE_DEFAULT_PARTITION__/k=1/a", n=[2])
    skep.sql(
        "CREATE TABLE t (n BIGINT) PARTITIONED BY (c STRING, k INT) STORED AS PARQUET"
        " LOCATION 'tree'; ALTER TABLE t RECOVER PARTITIONS;"
        "INSERT OVERWRITE TABLE t PARTITION (c, k) SELECT n + 100, c, k FROM t;"
        "INSERT INTO t VALUES (3, '', 1), (4, '', 2)"
    )
    default = "__HIVE_DEFAULT_PARTITION__"
    assert rows(skep) == ["101\t\t1", f"102\t{default}\t1", "3\t\t1", f"4\t{default}\t2"]


def test_a_partition_that_was_registered_as_hive_reads_its_escapes_keeps_its_rows(skep):
    write(skep, "city=Z%C3%BCrich/a", n=[1])
    skep.sql(
        "CREATE EXTERNAL TABLE t (n BIGINT) PARTITIONED BY (city STRING) STORED AS PARQUET"
        " LOCATION 'tree';"
        "ALTER TABLE t ADD PARTITION (city='ZÃ¼rich') LOCATION 'city=Z%C3%BCrich';"
        "MSCK REPAIR TABLE t"
    )
    assert rows(skep) == ["1\tZÃ¼rich"]
    skep.sql("ALTER TABLE t PARTITION (city='ZÃ¼rich') RENAME TO PARTITION (city='Zürich')")
    assert rows(skep) == ["1\tZürich"]


def test_two_spellings_of_one_partition(skep):
    write(skep, "city=Z%C3%BCrich/a", n=[1])
    write(skep, "city=Zürich/a", n=[2])
    assert "two spellings" in complaint(skep, "attach", "tree", "--table", "t")
    make(skep, "import")
    assert rows(skep) == ["1\tZürich", "2\tZürich"]


def test_files_that_hold_their_partition_columns_give_the_types(skep):
    frame = pl.DataFrame({"n": [1], "code": ["12"], "price": [2.5], "at": [NOON]})
    frame.write_parquet(skep.directory / "tree", partition_by=["code", "price", "at"])
    make(skep, "attach")
    assert types(skep) == {"n": "bigint", "code": "string", "price": "double", "at": "timestamp"}
    assert rows(skep) == ["1\t12\t2.5\t2024-05-06 12:00:00"]


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("kind", WRITERS)
def test_every_file_has_a_say_in_the_columns(skep, kind, command):
    for k in range(40):
        write(skep, f"k={k:02}/f", kind, n=pa.array([k], pa.int32()))
    write(skep, "k=01/f", kind, n=[5_000_000_000], extra=["e"])
    make(skep, command)
    assert rows(skep, "SELECT sum(n), count(*), max(extra) FROM t") == ["5000000779\t40\te"]


def cents(text, precision):
    return pa.array([decimal.Decimal(text)], pa.decimal128(precision, 2))


UNIONS = {
    "number": ([1], [2.5], "double", "1.0", "2.5"),
    "float": (pa.array([0.5], pa.float32()), [2**40], "double", "0.5", "1.099511627776E12"),
    "decimal": (cents("1.25", 3), [2**40], "decimal(21,2)", "1.25", f"{2**40}.00"),
    "time": ([DAY], [NOON], "timestamp", "2024-05-06 00:00:00", "2024-05-06 12:00:00"),
    "bytes": ([b"a"], ["b"], "string", "a", "b"),
    "nested": (
        [[{"x": 1, "in": {"a": 1}}]],
        [[{"in": {"b": "b"}, "X": 2.5}]],
        "array<struct<x:double,in:struct<a:bigint,b:string>>>",
        '[{"x":1.0,"in":{"a":1,"b":null}}]',
        '[{"x":2.5,"in":{"a":null,"b":"b"}}]',
    ),
    "map": (
        pa.array([[(1, 1)]], pa.map_(pa.int8(), pa.int32())),
        pa.array([[(300, 0.5)]], pa.map_(pa.int32(), pa.float64())),
        "map<int,double>",
        "{1:1.0}",
        "{300:0.5}",
    ),
}


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("kind", WRITERS)
def test_types_that_differ_are_widened(skep, kind, command):
    for i in range(2):
        write(skep, str(i), kind, id=[i], **{name: case[i] for name, case in UNIONS.items()})
    make(skep, command)
    assert types(skep) == {"id": "bigint"} | {name: case[2] for name, case in UNIONS.items()}
    assert rows(skep) == [
        "\t".join([str(i), *(case[3 + i] for case in UNIONS.values())]) for i in range(2)
    ]


@pytest.mark.parametrize("command", COMMANDS)
def test_a_column_with_no_values_takes_the_type_of_the_others(skep, command):
    write(skep, "a", day=[None], days=[[]], at=[{"x": None}], point=[None], never=[None])
    write(skep, "b", day=[DAY], days=[[DAY]], at=[{"x": DAY}], point=[{"x": 1}], never=[None])
    make(skep, command)
    assert " ".join(types(skep).values()) == (
        "date array<date> struct<x:date> struct<x:bigint> string"
    )
    assert rows(skep) == [
        '2024-05-06\t["2024-05-06"]\t{"x":"2024-05-06"}\t{"x":1}\tNULL',
        'NULL\t[]\t{"x":null}\tNULL\tNULL',
    ]


@pytest.mark.parametrize("command", COMMANDS)
def test_so_does_one_that_its_writer_took_for_numbers(skep, command):
    nothing = float("nan")
    pd.DataFrame({"day": [nothing], "tags": [nothing]}).to_parquet(place(skep, "a"))
    duckdb.sql(f"COPY (SELECT NULL AS day, NULL AS n) TO '{place(skep, 'b')}' (FORMAT parquet)")
    write(skep, "c", day=[DAY], tags=[["x"]])
    make(skep, command)
    assert types(skep) == {"day": "date", "tags": "array<string>", "n": "int"}
    assert rows(skep) == ['2024-05-06\t["x"]\tNULL', *2 * ["NULL\tNULL\tNULL"]]


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("kind", WRITERS)
def test_types_that_nothing_holds_are_named_with_two_files(skep, kind, command):
    write(skep, "a", kind, id=[1])
    write(skep, "b", kind, at=[[{"x": 1}]])
    write(skep, "c", kind, at=[[{"x": DAY}]])
    tree = skep.directory / "tree"
    message = complaint(skep, command, "tree", "--table", "t")
    assert f"column at.x is date in {tree}/c, and bigint in {tree}/b" in message


def test_whole_numbers_that_a_double_would_round_are_not_imported(skep):
    write(skep, "a", n=[2**53 + 1])
    write(skep, "b", n=[0.5])
    message = complaint(skep, "import", "tree", "--table", "t")
    assert "'9007199254740993' in n" in message and "ALTER TABLE" not in message


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(
    ("one", "other", "complaint_text"),
    [
        (pa.time32("ms"), pa.time64("us"), "a time of day in microseconds"),
        (pa.time64("us"), pa.time64("ns"), "a time of day in nanoseconds"),
        (pa.duration("s"), pa.duration("ms"), "a duration in milliseconds"),
    ],
)
def test_counts_of_different_units_are_not_mixed(skep, command, one, other, complaint_text):
    for name, unit in [("a", one), ("b", other)]:
        nested = pa.list_(pa.struct([("s", pa.string()), ("x", unit)]))
        write(skep, name, m=[{"y": 1, "z": 2}], at=pa.array([[{"x": 1000}]], nested))
    message = complaint(skep, command, "tree", "--table", "t")
    assert f"column at.x is {complaint_text} in {place(skep, 'b')}, and " in message
    assert str(place(skep, "a")) in message


@pytest.mark.parametrize("command", COMMANDS)
def test_durations_of_pandas_and_polars(skep, command):
    second = [datetime.timedelta(seconds=1)]
    pd.DataFrame({"d": second}).astype("timedelta64[ns]").to_parquet(place(skep, "a"))
    pl.DataFrame({"d": second}).write_parquet(place(skep, "b"))
    assert "a duration in microseconds" in complaint(skep, command, "tree", "--table", "t")
    pl.DataFrame({"d": second}).cast(pl.Duration("ns")).write_parquet(place(skep, "b"))
    write(skep, "c", d=pa.array([None], pa.duration("s")))
    make(skep, command)
    assert rows(skep) == ["1000000000", "1000000000", "NULL"]


def test_a_damaged_arrow_schema_is_passed_over(skep):
    table = pa.table({"d": pa.array([1], pa.duration("s"))})
    whole = table.schema.serialize().to_pybytes()
    for i in range(len(whole)):
        with pa.parquet.ParquetWriter(place(skep, str(i)), table.schema, store_schema=False) as out:
            out.write_table(table)
            damaged = whole[:i] + b"\xf0" + whole[i + 1 :]
            out.add_key_value_metadata({"ARROW:schema": base64.b64encode(damaged)})
    make(skep, "attach")
    assert rows(skep, "SELECT sum(d) FROM t") == [str(len(whole))]


def test_a_footer_that_is_longer_than_the_first_read(skep):
    wide = {f"c{i}": [i] for i in range(300)}
    write(skep, "a", **wide)
    write(skep, "b", **wide, last=["z"])
    make(skep, "attach")
    assert rows(skep, "SELECT c299, `last` FROM t") == ["299\tNULL", "299\tz"]


@pytest.mark.parametrize("kind", WRITERS)
def test_a_file_of_another_format_or_without_its_end_is_found_among_many(skep, kind):
    for k in range(40):
        write(skep, f"{k:02}", kind, n=[k])
    odd = place(skep, "01")
    odd.write_bytes(odd.read_bytes()[:-9])
    assert str(odd) in complaint(skep, "attach", "tree", "--table", "t")
    odd.write_text("1\n")
    assert f"{odd} are in different formats" in complaint(skep, "attach", "tree", "--table", "t")


@pytest.mark.parametrize(
    ("usual", "odd", "kinds", "row"),
    [
        ("n,s\n1,a\n", "n,s\n2.5,a\n", "decimal(18,1) string", "2.5\ta"),
        ("n,s\n1,a\n", "n,s,extra\n2,a,b\n", "bigint string string", "2\ta\tb"),
        ("n,s\n1,a\n", "n,s\n007,a\n", "string string", "007\ta"),
        ("n,s\n1,a\n", 'n,s\n2,"a,b"\n', "string string", "2\ta,b"),
        ("n,s\n1,\n", "n,s\n2,2024-05-06\n", "bigint date", "2\t2024-05-06"),
        ("1\x01a\n", "x\x01a\n", "string string", "x\ta"),
        ('{"n":1}\n', '{"n":2.5,"at":{"x":1}}\n', "decimal(18,1) struct<x:bigint>", '2.5\t{"x":1}'),
    ],
    ids=["fraction", "column", "code", "quotes", "first value", "no header", "json"],
)
def test_every_text_file_has_a_say_too(skep, usual, odd, kinds, row):
    for k in range(40):
        place(skep, f"{k:02}").write_text(odd if k == 1 else usual)
    make(skep, "attach")
    assert " ".join(types(skep).values()) == kinds
    found = rows(skep)
    assert len(found) == 40 and row in found


def test_text_whose_columns_are_in_another_order_is_not_attached(skep):
    for k in range(40):
        place(skep, f"{k:02}").write_text("b,a\n2,1\n" if k == 1 else "a,b\n1,2\n")
    assert "tree/01 differ in" in complaint(skep, "attach", "tree", "--table", "t")


@pytest.mark.parametrize("command", COMMANDS)
def test_unsigned_numbers_keep_their_values(skep, command):
    big = pa.array([[2**64 - 1]], pa.list_(pa.uint64()))
    write(skep, "a", n=pa.array([3_000_000_000], pa.uint32()), big=big)
    write(skep, "b", n=[-1], big=[[-1]])
    make(skep, command)
    assert rows(skep) == ["-1\t[-1]", f"3000000000\t[{2**64 - 1}]"]


@pytest.mark.parametrize("kind", WRITERS)
@pytest.mark.parametrize(
    ("columns", "imported", "row", "declared"),
    [
        ({"Code": [1], "code": [2]}, "code code_2", "1\t2", "code INT"),
        ({"s": [{"Code": 1, "code": 2}]}, "s", '{"Code":1,"code_2":2}', "s STRUCT<code:INT>"),
    ],
    ids=["columns", "fields"],
)
def test_names_that_differ_only_in_case(skep, kind, columns, imported, row, declared):
    write(skep, "a", kind, **columns)
    assert "tree/a has `Code` and `code`" in complaint(skep, "attach", "tree", "--table", "t")
    make(skep, "import")
    assert (" ".join(types(skep)), rows(skep)) == (imported, [row])
    create = f"CREATE EXTERNAL TABLE u ({declared}) STORED AS {kind} LOCATION 'tree'"
    assert "shows only one of them" in skep.run("-e", f"{create}; SELECT * FROM u").stderr
    write(skep, "b", kind, other=[1])
    assert "the same to HiveQL" in complaint(skep, "import", "tree", "--table", "v")


@pytest.mark.parametrize("kind", [*WRITERS, "csv", "json"])
@pytest.mark.parametrize("files_hold_it", [False, True])
def test_import_takes_values_from_directories(skep, kind, files_hold_it):
    for n, (year, shop) in enumerate([(2023, "a%2Fb"), (2024, "__HIVE_DEFAULT_PARTITION__")]):
        name = f"_year={year}/shop={shop}/part.{kind}"
        row = {"n": n, "s": "x"} | ({"_year": year} if files_hold_it else {})
        if kind in WRITERS:
            write(skep, name, kind, **{key: [value] for key, value in row.items()})
        elif kind == "csv":
            pd.DataFrame([row]).to_csv(place(skep, name), index=False)
        else:
            place(skep, name).write_text(json.dumps(row))
    expected = ["0\tx\t2023\ta/b", "1\tx\t2024\tNULL"]
    make(skep, "import")
    assert rows(skep) == expected
    skep.sql("DROP TABLE t")
    make(skep, "import", "--partition-by", "year", source=f"tree/_*/*/*.{kind}")
    assert rows(skep, "SELECT n, s, year, shop FROM t") == expected


@pytest.mark.parametrize("kind", WRITERS)
@pytest.mark.parametrize("value", [2019, "old", DAY], ids=str)
def test_import_keeps_a_column_that_other_files_have_from_directories(skep, kind, value):
    write(skep, "flat", kind, k=[value], n=[1])
    write(skep, f"k={value}/a", kind, n=[2])
    write(skep, "k=__HIVE_DEFAULT_PARTITION__/a", kind, n=[3])
    make(skep, "import", "--partition-by", "n")
    assert sorted(skep.sql("SELECT n, k FROM t")) == [f"1\t{value}", f"2\t{value}", "3\tNULL"]


@pytest.mark.parametrize("kind", WRITERS)
def test_import_keeps_both_if_directories_are_not_of_the_columns_type(skep, kind):
    write(skep, f"day={DAY}/a", kind, n=[1], day=[NOON])
    write(skep, "day=2024-05-07/a", kind, n=[2])
    make(skep, "import")
    assert sorted(skep.sql("SELECT n, day, day_2 FROM t")) == [
        f"1\t{NOON}\t{DAY}",
        "2\tNULL\t2024-05-07",
    ]


@pytest.mark.parametrize("kind", ["csv", "json"])
@pytest.mark.parametrize(
    ("own", "directory", "expected"),
    [
        (2023, "2024", ["1\t2023", "2\t2024"]),
        ("old", "new", ["1\told", "2\tnew"]),
        (2023, "new", ["1\t2023\t2023", "2\tNULL\tnew"]),
        (2.5, "2.55", ["1\t2.5\t2.5", "2\tNULL\t2.55"]),
    ],
)
def test_directories_fill_the_gaps_of_text_too(skep, kind, own, directory, expected):
    for name, row in [(own, {"id": 1, "k": own}), (directory, {"id": 2})]:
        text = json.dumps(row) if kind == "json" else pd.DataFrame([row]).to_csv(index=False)
        place(skep, f"k={name}/a.{kind}").write_text(text)
    make(skep, "import")
    assert rows(skep) == expected


def test_directories_add_nothing_to_text_that_has_no_gaps(skep):
    place(skep, "month=06/a.csv").write_text("id,month\n1,6\n")
    make(skep, "import")
    assert rows(skep) == ["1\t6"]


@pytest.mark.parametrize(("data", "row"), [("a", "1"), ("k=2/a", "1\t2"), ("_k=2/a", "1\t2")])
def test_import_passes_over_a_hidden_directory_that_is_named_like_a_partition(skep, data, row):
    write(skep, data, n=[1])
    place(skep, data[:-1] + "_tmp=1/x").write_text("scratch")
    assert "_tmp=1/x is left out" in make(skep, "import")
    assert rows(skep) == [row]


def test_files_with_and_without_a_header(skep):
    place(skep, "a.csv").write_text("id,n\n1,2\n")
    place(skep, "b.csv").write_text("3,4\n5,6\n")
    assert "give --header or --header=false" in complaint(skep, "attach", "tree", "--table", "t")


@pytest.mark.parametrize("command", COMMANDS)
def test_a_file_that_is_still_being_copied_is_passed_over(skep, command):
    write(skep, "k=1/a", n=[1])
    place(skep, "k=1/b._COPYING_").write_bytes(b"PAR1\0")
    make(skep, command)
    assert rows(skep) == ["1\t1"]


def test_such_a_file_is_loaded_if_it_is_named(skep):
    skep.write("a._COPYING_", "1\n")
    load = "LOAD DATA LOCAL INPATH 'a._COPYING_' INTO TABLE t"
    assert skep.sql(f"CREATE TABLE t (n INT); {load}; SELECT * FROM t") == ["1"]


@pytest.mark.parametrize("kind", ["gzip", "bz2", "zstd", "lz4", "orc", "parquet"])
def test_a_text_table_names_a_file_that_is_not_text(skep, kind):
    if kind in WRITERS:
        write(skep, "part-0", kind, n=[1])
    else:
        with pa.output_stream(place(skep, "part-0"), compression=kind) as stream:
            stream.write(b"1\n2\n")
    skep.sql("CREATE EXTERNAL TABLE t (n INT) LOCATION 'tree'")
    cause = "STORED AS" if kind in WRITERS else "without the extension"
    message = complaint(skep, "-e", "SELECT count(*) FROM t")
    assert "tree/part-0 is a" in message and cause in message


def test_text_that_only_starts_like_another_format_is_read(skep):
    place(skep, "a").write_bytes(b"PK\x03\x04b\n")
    place(skep, "b").write_bytes(b"ORC\x03a\n")
    place(skep, "c.gz").write_bytes(gzip.compress(b"PAR1\x03a\n"))
    skep.sql("CREATE EXTERNAL TABLE t (m MAP<STRING,ARRAY<STRING>>) LOCATION 'tree'")
    assert rows(skep) == ['{"ORC":["a"]}', '{"PAR1":["a"]}', '{"PK":["","b"]}']


@pytest.mark.parametrize("separator", ["§", "þ", "│"])
def test_a_separator_of_several_bytes(skep, separator):
    create = f"(a STRING, b STRING) ROW FORMAT DELIMITED FIELDS TERMINATED BY '{separator}'"
    place(skep, "a").write_text(f"garçon{separator}b\n")
    skep.sql(f"CREATE EXTERNAL TABLE t {create} LOCATION 'tree'")
    message = complaint(skep, "-e", "SELECT * FROM t")
    assert "bytes in UTF-8" in message
    skep.sql(message[message.index("ALTER TABLE") :])
    assert rows(skep) == ["garçon\tb"]
    # What Skep and Hive write for such a table has the one byte.
    own = f"CREATE TABLE u {create}; INSERT INTO u VALUES ('a', 'b'); SELECT * FROM u"
    assert skep.sql(own) == ["a\tb"]


def test_an_empty_orc_file_of_single_values_is_not_called_damaged(skep):
    def field(number, content):
        return bytes([number << 3 | 2, len(content)]) + content

    footer = b"\x08\x03\x10\x03" + field(4, b"\x08\x03") + b"\x30\x00" + field(7, b"\x08\x00")
    script = bytes([8, len(footer)]) + b"\x10\x00" + field(4, b"\x00\x0c") + b"\x82\xf4\x03\x03ORC"
    place(skep, "a").write_bytes(b"ORC" + footer + script + bytes([len(script)]))
    skep.sql("CREATE EXTERNAL TABLE u (n INT) STORED AS ORC LOCATION 'tree'")
    assert rows(skep, "SELECT * FROM u") == []


@pytest.mark.parametrize(
    ("kind", "serde"), [("parquet", "parquet.serde.ParquetHiveSerDe"), ("orc", "orc.OrcSerde")]
)
def test_a_serde_without_its_input_format(skep, kind, serde):
    write(skep, "a", kind, n=[1])
    skep.sql(
        "CREATE EXTERNAL TABLE t (n BIGINT)"
        f" ROW FORMAT SERDE 'org.apache.hadoop.hive.ql.io.{serde}' LOCATION 'tree'"
    )
    message = complaint(skep, "-e", "SELECT * FROM t")
    assert "does not go with its input format, org.apache.hadoop.mapred.TextInputFormat" in message
    skep.sql(message[message.index("ALTER TABLE") :])
    assert rows(skep) == ["1"]


@pytest.mark.parametrize("kind", WRITERS)
def test_arrow_counts_old_days_in_the_proleptic_calendar(skep, kind):
    table = pa.table({"day": [datetime.date(1500, 1, 1)], "at": [datetime.datetime(1500, 1, 1)]})
    WRITERS[kind](table, place(skep, "a"), **({"flavor": "spark"} if kind == "parquet" else {}))
    make(skep, "attach")
    assert rows(skep) == ["1500-01-01\t1500-01-01 00:00:00"]
