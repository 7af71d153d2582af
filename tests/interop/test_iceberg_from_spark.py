"""Spark makes Iceberg tables, each in a directory of its own. Skep must find the same rows."""

import json
import re
from decimal import Decimal

import pytest
from peers import Spark
from serving import Server

pytestmark = pytest.mark.thorough

FORMATS = ["parquet", "orc", "avro"]
MERGE_ON_READ = {f"write.{verb}.mode": "merge-on-read" for verb in ("delete", "update", "merge")}
SPARK_JSON = """map('ignoreNullFields', 'false',
                    'timestampFormat', 'yyyy-MM-dd HH:mm:ss.SSSSSS z',
                    'timestampNTZFormat', 'yyyy-MM-dd HH:mm:ss.SSSSSS')"""
TIMESTAMP = re.compile(r"(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d)(?:\.(\d*?)0*)?( UTC)?")


def canonical(value):
    """Parsed JSON, with each scalar as text, and no zeros at the end of a fraction."""
    if isinstance(value, dict):
        return {key: canonical(item) for key, item in value.items()}
    if isinstance(value, list):
        return [canonical(item) for item in value]
    if isinstance(value, Decimal):
        return re.sub(r"\.0*$|(\.\d*?)0+$", r"\1", f"{value:f}")
    if isinstance(value, str) and (time := TIMESTAMP.fullmatch(value)):
        return f"{time[1]}.{time[2] or ''}".rstrip(".") + (time[3] or "")
    return value if value is None or isinstance(value, str) else json.dumps(value)


def parse(text):
    return canonical(json.loads(text, parse_float=Decimal))


class Table:
    """A table that Spark is to make. `{t}` in a statement stands for it."""

    def __init__(self, spark, folder, name):
        self.spark, self.location, self.name = spark, folder / name, f"folder.{name}"
        # What may follow `SELECT * FROM t`, in both dialects.
        self.clauses = [""]

    def sql(self, *statements):
        for statement in statements:
            self.spark.sql(statement.replace("{t}", self.name))

    def create(self, columns, partitions="", version=2, file_format="parquet", properties=()):
        settings = {"format-version": version, "write.format.default": file_format}
        listed = ", ".join(f"'{k}'='{v}'" for k, v in {**settings, **dict(properties)}.items())
        layout = f"PARTITIONED BY ({partitions})" if partitions else ""
        self.sql(f"CREATE TABLE {{t}} ({columns}) USING iceberg {layout} TBLPROPERTIES ({listed})")

    def alter(self, *changes):
        self.sql(*(f"ALTER TABLE {{t}} {change}" for change in changes))

    def insert(self, rows):
        self.sql(f"INSERT INTO {{t}} {rows}")

    def java(self, method, *arguments):
        return self.spark.iceberg(method, self.location, *arguments)

    def check_where(self, *conditions):
        self.clauses += [f"WHERE {condition}" for condition in conditions]

    def delete_files(self):
        """Their kinds, as (content, format). Content 1 is by position, and 2 by equality."""
        query = f"SELECT content, lower(file_format) FROM {self.name}.delete_files"
        return set(map(tuple, self.spark.sql(query)))

    def rows(self, clause=""):
        query = f"SELECT to_json(struct(*), {SPARK_JSON}) FROM {self.name} {clause} ORDER BY id"
        return [parse(text) for (text,) in self.spark.sql(query)]


def simple_rows(start, end):
    return f"SELECT id, concat('s', id), id % 3 FROM range({start}, {end})"


def empty(t):
    t.create("id int, s string")


def version_1(t):
    t.create("id int, s string, p int", "p", version=1)
    t.insert(simple_rows(0, 10))
    t.sql("DELETE FROM {t} WHERE id = 4", "DELETE FROM {t} WHERE p = 2")
    t.alter("DROP PARTITION FIELD p")  # Version 1 keeps the field, with the transform `void`.
    t.insert(simple_rows(10, 14))
    t.check_where("p = 1", "p IS NULL", "id > 8")


def change_rows(t):
    t.insert(simple_rows(0, 30))
    t.sql("DELETE FROM {t} WHERE id % 4 = 0", "UPDATE {t} SET s = 'new' WHERE id IN (1, 2, 29)")
    t.insert(simple_rows(30, 36))
    t.sql("DELETE FROM {t} WHERE id IN (2, 3, 31)")
    t.check_where("p = 1", "s = 'new'", "id BETWEEN 3 AND 9")


def position_deletes(t, file_format):
    # One delete file then serves several data files.
    properties = {**MERGE_ON_READ, "write.delete.granularity": "partition"}
    t.create("id int, s string, p int", "p", file_format=file_format, properties=properties)
    change_rows(t)
    assert t.delete_files() == {(1, file_format)}


def position_deletes_in_large_files(t, file_format):
    """Positions count from the start of the file, whichever parts of it are skipped."""
    sizes = {"write.parquet.row-group-size-bytes": 8192, "write.orc.stripe-size-bytes": 8192}
    t.create("id int, s string, p int", "", 2, file_format, {**MERGE_ON_READ, **sizes})
    t.insert(simple_rows(0, 25_000))
    t.sql("DELETE FROM {t} WHERE id % 100 <> 7")
    t.check_where("id > 21000", "id BETWEEN 10000 AND 10300")
    assert t.delete_files() == {(1, file_format)}


def equality_deletes(t, file_format):
    t.create("id int, s string, p int", "p", file_format=file_format)
    t.insert("VALUES (1, 'a', 1), (2, 'b', 1), (3, NULL, 1), (4, 'a', 2), (5, NULL, 2), (6, '', 1)")
    # It spares the other partition, the row of its own commit, and later rows.
    t.java("delete_equal", ["s"], [["a"], [None]], [1], [[7, "a", 1]])
    t.insert("VALUES (8, 'a', 1), (9, NULL, 1), (10, 'c', 2)")
    t.java("delete_equal", ["id"], [[2], [10]], [2])
    t.check_where("s = 'a'", "s IS NULL", "p = 1")
    assert [row["id"] for row in t.rows()] == ["2", "4", "5", "6", "7", "8", "9"]


def equality_deletes_by_two_columns(t):
    t.create("id int, s string, d date", properties=MERGE_ON_READ)
    t.insert("""VALUES (1, 'a', date '2024-01-01'), (2, 'a', date '1969-12-31'), (3, 'a', NULL),
                  (4, 'b', date '2024-01-01'), (5, NULL, NULL), (6, NULL, date '2024-01-01'),
                  (7, 'b', NULL), (8, 'c', NULL)""")
    t.java("delete_equal", ["s", "d"], [["a", "2024-01-01"], ["b", None], [None, None]])
    t.sql("DELETE FROM {t} WHERE id = 8")
    assert [row["id"] for row in t.rows()] == ["2", "3", "4", "6"]


def equality_deletes_by_a_dropped_column(t):
    t.create("id int, s string, p int")
    t.insert(simple_rows(0, 6))
    t.java("delete_equal", ["s"], [["s1"], ["s4"]])
    t.alter("DROP COLUMN s")
    t.insert("VALUES (6, 0)")
    assert [row["id"] for row in t.rows()] == ["0", "2", "3", "5", "6"]


def equality_deletes_in_every_partition(t):
    t.create("id int, s string, p int", "p")
    t.insert(simple_rows(0, 6))
    t.alter("DROP PARTITION FIELD p")
    t.java("delete_equal", ["id"], [[0], [1], [5], [6]])
    t.insert(simple_rows(6, 8))
    t.check_where("p = 1")
    assert [row["id"] for row in t.rows()] == ["2", "3", "4", "6", "7"]


def deletion_vectors(t):
    t.create("id int, s string, p int", "p", version=3, properties=MERGE_ON_READ)
    change_rows(t)
    assert t.delete_files() == {(1, "puffin")}


def deletion_vectors_of_every_container(t):
    """Roaring stores each 65,536 positions as runs, a bitmap or an array."""
    t.create("id int", version=3, properties=MERGE_ON_READ)
    t.insert("SELECT id FROM range(131200)")
    t.sql("""DELETE FROM {t} WHERE id BETWEEN 5 AND 65500 OR id IN (131080, 131199)
               OR id BETWEEN 65536 AND 131071 AND id % 25 <> 0""")
    assert t.delete_files() == {(1, "puffin")}


def deletion_vectors_after_an_upgrade(t):
    t.create("id int, s string, p int", "p", properties=MERGE_ON_READ)
    change_rows(t)
    t.alter("SET TBLPROPERTIES ('format-version'='3')")
    t.sql("DELETE FROM {t} WHERE id = 6")
    assert t.delete_files() == {(1, "parquet"), (1, "puffin")}


def all_types(t, file_format):
    t.create(
        """id int NOT NULL, b boolean, i int, l bigint, f float, x double, m9 decimal(9,2),
           m18 decimal(18,6), m38 decimal(38,10), s string, bin binary, d date, ts timestamp_ntz,
           tz timestamp, a array<int>, m map<string,bigint>, st struct<x:int,d:date>,
           deep array<struct<k:map<int,array<string>>,t:timestamp_ntz>>""",
        file_format=file_format,
    )
    # A file for each row, so that each value is also a bound.
    for row in (
        """1, true, 2147483647, 9223372036854775807, 1.5, 0.1, 9999999.99, 999999999999.999999,
           9999999999999999999999999999.9999999999, 'żółć 日本 🐝 and more than a bound holds',
           X'00FF41', date '2024-02-29', timestamp_ntz '2024-02-29 23:59:59.999999',
           timestamp '2024-02-29 23:59:59.123456+02:00', array(1, NULL, 3), map('a', 1, 'b', NULL),
           struct(1, date '2000-01-01'),
           array(struct(map(1, array('x', NULL), 2, NULL), timestamp_ntz '2001-02-03 04:05:06'),
                 NULL)""",
        """2, false, -2147483648, -9223372036854775808, float('-inf'), double('nan'), -9999999.99,
           -0.000001, -9999999999999999999999999999.9999999999, '', X'', date '1500-01-02',
           timestamp_ntz '1500-01-02 03:04:05.678', timestamp '1500-01-02 03:04:05Z', array(),
           map(), struct(NULL, date '1500-01-02'), array()""",
        """3, false, 0, 0, float('nan'), -0.0D, 0, 0, 0, 'a', X'80', date '1969-12-31',
           timestamp_ntz '1969-12-31 23:59:58.000001', timestamp '1969-12-31 23:59:58.5Z',
           array(NULL), map('', 0), struct(NULL, NULL), array(struct(NULL, NULL))""",
        "4" + ", NULL" * 17,
    ):
        t.insert(f"VALUES ({row})")
    t.check_where("b", "i < 0", "l > 0", "f < 0", "m9 < 0", "m18 = -0.000001", "m38 > 1", "s = ''")
    t.check_where("s > 'żółć 日本 🐝 and more'", "year(ts) < 1970", "st.x = 1", "a IS NULL")
    # With `=`, Spark misses the row in ORC, though it reads that very date from it.
    t.check_where("d < date '1501-01-01'")


def uuid_and_fixed(t, file_format):
    t.create("id int", file_format=file_format)
    t.java("add_column", "u", "uuid")
    t.java("add_column", "f", "fixed[3]")
    first, second = "f79c3e09-677c-4bbd-a479-3f349cb785e7", "00000000-0000-0001-8000-0000000000ff"
    t.java("append", [[1, first, "00ff41"], [2, second, "000000"], [3, None, None]])
    t.check_where("u IS NULL")


def time_of_day(t, file_format):
    t.create("id int", file_format=file_format)
    t.java("add_column", "t", "time")
    times = ["00:00:00.000001", "12:34:56.789012", "23:59:59.999999", None]
    t.java("append", list(enumerate(times)))
    # Spark cannot read this type.
    t.rows = lambda clause="": [{"id": str(i), "t": time} for i, time in enumerate(times)]


def schema_evolution(t, file_format):
    t.create(
        """id int, a string, b string, gone int, n int, f float, m decimal(5,2),
           st struct<x:int,y:string>, l array<struct<u:int,v:int>>, kv map<string,struct<w:int>>""",
        file_format=file_format,
    )
    t.insert("""VALUES (1, 'a1', 'b1', 10, -7, 1.5, -123.45, struct(1, 'y1'), array(struct(1, 2)),
                        map('k', struct(3)))""")
    t.alter("RENAME COLUMN a TO c", "RENAME COLUMN b TO a", "RENAME COLUMN c TO b")
    t.alter("DROP COLUMN gone", "ADD COLUMN gone string", "ALTER COLUMN m FIRST")
    t.alter("ALTER COLUMN n TYPE bigint", "ALTER COLUMN f TYPE double")
    t.alter("ALTER COLUMN m TYPE decimal(22,2)", "ALTER COLUMN st.x TYPE bigint")
    t.alter("RENAME COLUMN st.x TO z", "DROP COLUMN st.y", "ADD COLUMN st.y int FIRST")
    t.alter("DROP COLUMN l.element.u", "ADD COLUMN l.element.u string")
    t.alter("RENAME COLUMN kv.value.w TO ww", "ADD COLUMN kv.value.w int")
    t.insert("""VALUES (12345678901234567890.12, 2, 'b2', 'a2', 5000000000, 0.1,
                        struct(2, 5000000000), array(struct(4, 'u')), map('k', struct(5, 6)),
                        'back')""")
    t.check_where("a = 'b1'", "b = 'a1'", "gone IS NULL", "n = -7", "n > 4000000000", "f = 1.5")
    t.check_where("m < 0", "st.z = 1", "st.y IS NULL")


def partition_evolution(t):
    t.create("id int, l bigint, m decimal(9,2), s string, d date, ts timestamp_ntz, b boolean")
    rows = [
        "34, 14.20, 'iceberg', date '2017-11-16', timestamp_ntz '2017-11-16 22:31:08', true",
        "-1, -0.01, 'żółć/ =%', date '1969-12-31', timestamp_ntz '1969-12-31 23:59:59.5', false",
        "NULL, NULL, NULL, NULL, NULL, NULL",
    ]
    specs = [
        [],
        ["l", "m", "s", "d", "ts", "b"],
        [f"bucket(7, {column})" for column in ("l", "m", "s", "d", "ts")],
        ["truncate(10, l)", "truncate(50, m)", "truncate(2, s)"],
        ["year(d)", "year(ts)"],
        ["month(d)", "month(ts)"],
        ["day(d)", "day(ts)"],
        ["hour(ts)"],
    ]
    for number, spec in enumerate(specs):
        t.alter(*(f"ADD PARTITION FIELD {field}" for field in spec))
        t.insert("VALUES " + ", ".join(f"({number}{i}, {row})" for i, row in enumerate(rows)))
        t.alter(*(f"DROP PARTITION FIELD {field}" for field in spec))
    t.check_where("l = 34", "l = -1", "l < 0", "l <> 34", "l IS NULL", "m = 14.20", "m <= -0.01")
    t.check_where("s = 'iceberg'", "s IN ('żółć/ =%', 'x')", "s LIKE 'żół%'", "s > 'ic'", "NOT b")
    t.check_where("d = date '1969-12-31'", "d > date '2017-11-15'", "d IS NOT NULL")
    t.check_where("ts = '2017-11-16 22:31:08'", "ts < '1970-01-01 00:00:00'")


def added_files(t, file_format):
    """Hive's layout: the files have no field ids, and lack the partition column."""
    t.create("id int, s string, st struct<x:int,a:array<string>>, p string", "p")
    tree = t.location / "added"
    for i, value in enumerate(["eu", "us", "__HIVE_DEFAULT_PARTITION__"]):
        t.sql(f"""INSERT OVERWRITE DIRECTORY '{tree}/p={value}' USING {file_format}
                  SELECT concat('s', id) s, int(id) id,
                         named_struct('x', int(id), 'a', array('e', NULL)) st
                  FROM range({2 * i}, {2 * i + 2})""")
    t.sql(f"CALL folder.system.add_files('{{t}}', '`{file_format}`.`{tree}`')")
    t.alter("RENAME COLUMN s TO renamed")
    t.insert("VALUES (6, 's6', NULL, 'eu')")
    t.check_where("p = 'eu'", "p IS NULL", "renamed = 's3'")


def branches_and_tags(t):
    t.create("id int, s string, p int", properties=MERGE_ON_READ)
    t.insert(simple_rows(0, 3))
    t.alter("CREATE TAG early", "CREATE BRANCH audit")
    t.insert(simple_rows(3, 5))
    t.sql(f"INSERT INTO {{t}}.branch_audit {simple_rows(10, 12)}")
    t.sql("DELETE FROM {t}.branch_audit WHERE id = 1")
    snapshots = [row[0] for row in t.spark.sql(f"SELECT snapshot_id FROM {t.name}.snapshots")]
    t.clauses += [f"FOR SYSTEM_VERSION AS OF {v}" for v in ["'early'", "'audit'", *snapshots]]


def gzip_metadata(t):
    t.create("id int, s string, p int", properties={"write.metadata.compression-codec": "gzip"})
    t.insert(simple_rows(0, 3))
    assert list(t.location.glob("metadata/*.gz.metadata.json"))


def initial_defaults(t):
    t.create("id int, st struct<x:int>", version=3)
    t.insert("VALUES (1, struct(1)), (2, NULL)")
    t.java("add_column", "n", "int", 7)
    t.java("add_column", "s", "string", "żółć")
    t.java("add_column", "m", "decimal(9,2)", 1.5)
    t.java("add_column", "d", "date", "1969-12-31")
    t.java("add_column", "ts", "timestamp", "2024-05-06T07:08:09.5")
    t.java("add_column", "b", "boolean", True)
    t.java("add_column", "y", "int", 9, "st")
    t.java("change_default", "n", 8)
    t.insert("VALUES (3, struct(3, NULL), NULL, NULL, NULL, NULL, NULL, NULL)")
    t.check_where("id = 1")
    assert [row["n"] for row in t.rows()] == ["7", "7", None]


def variant(t):
    t.create("id int, v variant", version=3)
    t.insert("""SELECT 1, parse_json('{"a": [1, "x"]}')""")


def in_formats(make, formats=FORMATS):
    return {f"{make.__name__}_{name}": lambda t, name=name: make(t, name) for name in formats}


TABLES = {
    **{
        make.__name__: make
        for make in (
            empty,
            version_1,
            equality_deletes_by_two_columns,
            equality_deletes_by_a_dropped_column,
            equality_deletes_in_every_partition,
            deletion_vectors,
            deletion_vectors_of_every_container,
            deletion_vectors_after_an_upgrade,
            partition_evolution,
            branches_and_tags,
            gzip_metadata,
            initial_defaults,
        )
    },
    **in_formats(position_deletes),
    **in_formats(position_deletes_in_large_files),
    **in_formats(equality_deletes),
    **in_formats(all_types),
    **in_formats(uuid_and_fixed),
    **in_formats(time_of_day),
    **in_formats(schema_evolution),
    **in_formats(added_files, ["parquet", "orc"]),
}


def add_folder_catalog(spark, folder):
    """The catalog `folder`, whose tables need no metastore."""
    catalog = "spark.sql.catalog.folder"
    spark.sql(f"SET {catalog}=org.apache.iceberg.spark.SparkCatalog")
    for key, value in {"type": "hadoop", "warehouse": folder, "cache-enabled": "false"}.items():
        spark.sql(f"SET `{catalog}.{key}`={value}")


@pytest.fixture(scope="module")
def new_table(tmp_path_factory):
    home = tmp_path_factory.mktemp("spark")
    with (
        Server(home / "warehouse") as server,
        Spark(home, server.metastore_port, server.warehouse, iceberg=True) as spark,
    ):
        add_folder_catalog(spark, home / "tables")
        yield lambda name: Table(spark, home / "tables", name)


def rows_in_skep(skep, query):
    settings = "SET TIME ZONE UTC; SET hive.resultset.use.unique.column.names=false"
    lines = skep.sql(f"{settings}; {query}", "--outputformat", "json")
    return parse("\n".join(lines))["resultset"]


@pytest.mark.parametrize("name", TABLES)
def test_skep_reads_what_spark_reads(skep, new_table, name):
    table = new_table(name)
    TABLES[name](table)
    attached = skep.run("attach", table.location, "--table", "t")
    assert attached.returncode == 0, attached.stderr
    for clause in table.clauses:
        expected = table.rows(clause)
        found = rows_in_skep(skep, f"SELECT * FROM t {clause} ORDER BY id")
        assert found == expected, clause
        assert list(map(list, found)) == list(map(list, expected)), "the columns' order differs"
        # This reads no column, so it must find the keys of equality deletes by itself.
        assert skep.sql(f"SELECT count(*) FROM t {clause}") == [str(len(expected))], clause


def test_a_variant_column_is_refused(skep, new_table):
    table = new_table("unreadable")  # The error may quote the path, which must not name the type.
    variant(table)
    result = skep.run("attach", table.location, "--table", "t")
    if result.returncode == 0:
        result = skep.run("-S", "-e", "SELECT * FROM t")
    assert result.returncode == 1
    assert "variant" in result.stderr.replace(str(skep.directory), "").lower()
