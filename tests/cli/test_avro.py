"""Skep reads what fastavro writes, and the reverse."""

import datetime
import json
import uuid
from decimal import Decimal

import fastavro
import pytest

CODECS = ["null", "deflate", "snappy", "zstandard", "bzip2", "xz"]
UTC = ("--hiveconf", "hive.local.time.zone=UTC")
OLD = datetime.datetime(1500, 1, 2, 3, 4, 5, 678000)
OLD_INSTANT = OLD.replace(tzinfo=datetime.UTC)


def logical(base, name, /, **more):
    return {"type": base, "logicalType": name, **more}


def record(name="row", /, **types):
    return {
        "type": "record",
        "name": name,
        "fields": [{"name": field, "type": kind} for field, kind in types.items()],
    }


def write(path, schema, rows, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        fastavro.writer(file, schema, rows, **options)


def read(folder):
    """The codec and the rows of a table's one file."""
    (path,) = folder.iterdir()
    with path.open("rb") as file:
        reader = fastavro.reader(file)
        return reader.codec, list(reader)


# For each column: its Avro type, a value, the Hive type of a file's column, and how that prints.
COLUMNS = {
    "b": ("boolean", True, "boolean", "true"),
    "i": (["int", "null"], -(2**31), "int", "-2147483648"),
    "l": (["null", "long"], 2**63 - 1, "bigint", "9223372036854775807"),
    "f": ("float", 1.5, "float", "1.5"),
    "d": ("double", 0.1, "double", "0.1"),
    "s": ("string", "é and more than 12 bytes", "string", "é and more than 12 bytes"),
    "y": ("bytes", b"raw", "binary", "raw"),
    "nothing": ("null", None, "string", "NULL"),
    "e": ({"type": "enum", "name": "e", "symbols": ["A", "B"]}, "B", "string", "B"),
    "x": ({"type": "fixed", "name": "x", "size": 2}, b"ab", "binary", "ab"),
    "price": (
        logical("bytes", "decimal", precision=5, scale=2),
        Decimal("-1.28"),
        "decimal(5,2)",
        "-1.28",
    ),
    "wide": (
        logical("fixed", "decimal", name="w", size=16, precision=38, scale=0),
        Decimal("9" * 38),
        "decimal(38,0)",
        "9" * 38,
    ),
    "day": (logical("int", "date"), OLD.date(), "date", "1500-01-02"),
    "millis": (
        logical("long", "timestamp-millis"),
        OLD_INSTANT,
        "timestamp",
        "1500-01-02 03:04:05.678",
    ),
    "micros": (
        logical("long", "timestamp-micros"),
        OLD_INSTANT,
        "timestamp",
        "1500-01-02 03:04:05.678",
    ),
    "nanos": (logical("long", "timestamp-nanos"), 1, "timestamp", "1970-01-01 00:00:00.000000001"),
    "wall": (
        logical("long", "local-timestamp-millis"),
        OLD,
        "timestamp",
        "1500-01-02 03:04:05.678",
    ),
    "clock": (logical("int", "time-millis"), datetime.time(0, 0, 1), "int", "1000"),
    "id": (logical("string", "uuid"), uuid.UUID(int=0), "string", str(uuid.UUID(int=0))),
    "v": (logical("string", "varchar", maxLength=3), "abc", "varchar(3)", "abc"),
    "a": ({"type": "array", "items": ["null", "e"]}, ["A", None], "array<string>", '["A",null]'),
    "m": (
        {"type": "map", "values": record("p", q="int")},
        {"k": {"q": 1}},
        "map<string,struct<q:int>>",
        '{"k":{"q":1}}',
    ),
    "u": (["int", "null", "string"], "z", "uniontype<int,string>", '{1:"z"}'),
}
SCHEMA = record(**{name: column[0] for name, column in COLUMNS.items()})
ROW = {name: column[1] for name, column in COLUMNS.items()}
LINE = "\t".join(column[3] for column in COLUMNS.values())


@pytest.mark.parametrize("command", ["attach", "import"])
def test_files_become_a_table_with_their_types(skep, tmp_path, command):
    write(tmp_path / "events/part-0.avro", SCHEMA, [ROW])
    result = skep.run(command, "events", "--table", "events", *UTC)
    assert result.returncode == 0, result.stderr
    described = [line.split()[:2] for line in skep.sql("DESCRIBE events")]
    assert described == [[name, column[2]] for name, column in COLUMNS.items()]
    assert skep.sql("SELECT * FROM events", *UTC) == [LINE]
    assert skep.sql("SELECT u FROM events") == ['{1:"z"}']


@pytest.mark.parametrize("codec", CODECS)
def test_rows_come_back_from_a_table_with_their_schema(skep, tmp_path, codec):
    write(tmp_path / "source/part-0", SCHEMA, [ROW] * 3000, codec=codec)
    skep.write("schema.avsc", json.dumps(SCHEMA))
    avro = f"STORED AS AVRO TBLPROPERTIES ('avro.schema.url'='{tmp_path}/schema.avsc')"
    skep.sql(
        f"""CREATE TABLE source {avro}; LOAD DATA LOCAL INPATH 'source' INTO TABLE source;
            SET hive.exec.compress.output=true; SET avro.output.codec={codec};
            CREATE TABLE copy {avro} AS SELECT * FROM source""",
        *UTC,
    )
    assert read(skep.warehouse / "copy") == (codec, [ROW] * 3000)


def test_a_table_without_a_schema_is_written_plain_and_unshifted(skep):
    skep.sql(
        """SET hive.local.time.zone=Asia/Tokyo; SET avro.output.codec=snappy;
           CREATE TABLE t STORED AS AVRO AS SELECT 1Y AS n, CAST('a' AS CHAR(3)) AS c, 1.50 AS d,
             TIMESTAMP '1500-01-02 03:04:05.678' AS ts, DATE '1500-01-02' AS day,
             array(named_struct('m', map('k', CAST(NULL AS INT)))) AS a,
             create_union(1, 1, 'x') AS u"""
    )
    row = {"n": 1, "c": "a", "d": Decimal("1.5"), "ts": OLD_INSTANT, "day": OLD.date()}
    assert read(skep.warehouse / "t") == ("null", [{**row, "a": [{"m": {"k": None}}], "u": "x"}])


def test_only_instants_are_shown_in_the_sessions_zone(skep, tmp_path):
    schema = record(
        instant=logical("long", "timestamp-micros"), wall=logical("long", "local-timestamp-micros")
    )
    write(tmp_path / "t/part-0", schema, [{"instant": 0, "wall": 0}])
    assert skep.run("attach", "t", "--table", "t").returncode == 0
    query = "SET hive.local.time.zone=Asia/Tokyo; SELECT * FROM t"
    assert skep.sql(query) == ["1970-01-01 09:00:00\t1970-01-01 00:00:00"]


def test_a_large_file_is_read_and_written_in_parts(skep, tmp_path):
    count = 300_000
    rows = ({"n": n, "s": f"{n:040}"} for n in range(count))
    write(tmp_path / "t/part-0", record(n="long", s="string"), rows)
    assert skep.run("attach", "t", "--table", "t").returncode == 0
    skep.sql("CREATE TABLE copy STORED AS AVRO AS SELECT * FROM t")
    _, copied = read(skep.warehouse / "copy")
    assert sorted(row["n"] for row in copied if row["n"] == int(row["s"])) == list(range(count))


def test_files_that_differ_are_merged(skep, tmp_path):
    write(tmp_path / "t/day=1/a.avro", record(n="int"), [{"n": 1}])
    write(tmp_path / "t/day=2/a.avro", record(Note="string", N="long"), [{"Note": "x", "N": 2**40}])
    assert skep.run("attach", "t", "--table", "t").returncode == 0
    assert skep.sql("SELECT * FROM t ORDER BY n") == ["1\tNULL\t1", f"{2**40}\tx\t2"]


def test_times_of_day_in_different_units_are_not_merged(skep, tmp_path):
    write(tmp_path / "t/a", record(at=logical("int", "time-millis")), [{"at": 1}])
    write(tmp_path / "t/b", record(at=logical("long", "time-micros")), [{"at": 1}])
    assert "time-micros" in skep.run("attach", "t", "--table", "t").stderr


def test_import_keeps_names_that_differ_only_in_case(skep, tmp_path):
    write(tmp_path / "t.avro", record(a="int", A="int"), [{"a": 1, "A": 2}])
    assert skep.run("import", "t.avro", "--table", "t", "--stored-as", "avro").returncode == 0
    assert read(skep.warehouse / "t") == ("null", [{"a": 1, "a_2": 2}])


def test_concatenate_keeps_fields_that_the_table_lacks(skep):
    skep.sql("CREATE TABLE t (n INT) STORED AS AVRO")
    for name in "ab":
        write(skep.warehouse / "t" / name, record(n="int", more="int"), [{"n": 1, "more": 2}])
    skep.run("-e", "ALTER TABLE t CONCATENATE")
    assert skep.sql("ALTER TABLE t ADD COLUMNS (more INT); SELECT sum(more) FROM t") == ["4"]
