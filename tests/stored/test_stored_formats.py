"""What each release stored opens whole. warehouse.hql and record.py say what is in a recording."""

import gzip
import subprocess
import tarfile
from pathlib import Path

import pytest

EVERY_TYPE = (
    "true\t1\t2\t3\t4\t1.5\t2.5\t12.3456\tzürich\tvar\tchr\tbin\t2024-05-06\t"
    '2024-05-06 07:08:09.123\t[1,2]\t{"k":1}\t{"x":1,"y":"z"}'
)
ROWS = {
    "every_type": [EVERY_TYPE],
    "every_type_orc": [EVERY_TYPE],
    "every_type_parquet": [EVERY_TYPE],
    "unions": ['{1:"five"}'],
    "csv": ["1\ta,b"],
    "json": ['1\ta"b'],
    "compressed": ["1\ta|b"],
    "moved.inside": ["1"],
    "outer_rows": ["1", "2"],
    "purged": ["3"],
    "shared": ["4"],
    "reads_shared": ["4"],
    "shop.sales": ["1\t2024-05-06\t07:00", "2\t2024-05-07\t__HIVE_DEFAULT_PARTITION__"],
    "mixed": ["1\tNULL\t1", "2\ttwo\t2", "3\tthree\t3"],
    "linked": ["5\t1"],
    "buckets": ["1", "2", "3", "4"],
    # The first version of bucketing takes an integer for its own hash.
    "old_buckets TABLESAMPLE (BUCKET 1 OUT OF 2)": ["2", "4"],
    "skewed": ["1", "2"],
    "shop.large": ["2"],
    "by_key": ["1\t1", "2\t2", "3\t3"],
    "shop.orders": ["1\t7\tnew\t10", "2\tNULL\tnew\t30"],
    "acid": ["1\ta\t1", "2\tB\t1", "4\td\t2"],
    "insert_only": ["1", "2"],
    "converted": ["2"],
    "foreign_acid": ["2"],
    "adopted": ["1", "3"],
    "interrupted": ["2"],
    **{
        name: ["1", "2"]
        for name in ("failing", "uncleaned", "queued", "working", "aborted", "unfinished")
    },
}


@pytest.fixture(params=sorted(Path(__file__).parent.glob("version_*")), ids=lambda path: path.name)
def stored(request, skep):
    """The program, on a copy of a recording. With `-p on_postgres`, on the one for PostgreSQL."""
    in_postgres = "SKEP_METASTORE" in skep.environment
    with tarfile.open(request.param / f"{'postgres' if in_postgres else 'sqlite'}.tar.gz") as tar:
        tar.extractall(skep.warehouse, filter="data")
    if in_postgres:
        server = request.getfixturevalue("shared_postgres")
        server.sql("DROP SCHEMA IF EXISTS stored CASCADE")
        dump = gzip.decompress((request.param / "postgres.sql.gz").read_bytes())
        psql = [server.programs / "psql", "-Xq", "-v", "ON_ERROR_STOP=1", server.url()]
        subprocess.run(psql, input=dump, stdout=subprocess.DEVNULL, check=True)
        server.sql(f"UPDATE stored.warehouse SET location = '{skep.warehouse}'")
        skep.environment["SKEP_METASTORE"] = server.url("stored")
    return skep


def all_rows(skep):
    script = "".join(f"SELECT * FROM {table}; SELECT '#';" for table in ROWS)
    parts = "\n".join(skep.sql(script)).split("#")[:-1]
    return {table: sorted(part.strip("\n").split("\n")) for table, part in zip(ROWS, parts)}


def words(skep, statement):
    return " ".join(" ".join(skep.sql(statement)).split())


def compactions(skep):
    rows = [line.split("\t") for line in skep.sql("SHOW COMPACTIONS")]
    return [(row[2], row[5]) for row in rows]


def test_every_row_is_there(stored):
    assert all_rows(stored) == ROWS


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("DESCRIBE DATABASE EXTENDED shop", ["the shop", "{team=sales}"]),
        ("DESCRIBE DATABASE EXTENDED default", ["{altered=yes}"]),
        ("DESCRIBE DATABASE moved", ["skep-warehouse/elsewhere/moved"]),
        ("DESCRIBE FORMATTED every_type", ["i int a number", "decimal(30,4)", "all types"]),
        ("SHOW CREATE TABLE declared_avro", ["AvroSerDe"]),
        ("SHOW CREATE TABLE buckets", ["SORTED BY ( `n` DESC) INTO 2 BUCKETS"]),
        ("SHOW CREATE TABLE skewed", ["SKEWED BY", "STORED AS DIRECTORIES"]),
        ("SHOW PARTITIONS shop.sales", ["day=2024-05-06/hour=07%3A00"]),
        ("SHOW PARTITIONS by_key", ["k=1"]),
        ("DESCRIBE FORMATTED shop.customers", ["# Primary Key", "numRows 1000"]),
        (
            "DESCRIBE FORMATTED shop.orders",
            ["numRows 2", "bought_by", "shop.customers.id", "one_each", "has_id", "starts_new"],
        ),
        ("DESCRIBE FORMATTED shop.orders total", ["min 10 max 30 num_nulls 0 distinct_count 2"]),
        (
            "DESCRIBE FORMATTED shop.sales PARTITION (day='2024-05-06', hour='07:00') n",
            ["min 1 max 1"],
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_definitions_and_statistics_are_kept(stored, statement, expected):
    shown = words(stored, statement)
    assert [text for text in expected if text not in shown] == [], shown


def test_constraints_still_bind(stored):
    for values in ("(NULL, 1)", "(3, -1)"):
        refused = stored.run("-e", f"INSERT INTO shop.orders (id, total) VALUES {values}")
        assert "constraint" in refused.stderr
    added = "INSERT INTO shop.orders (id) VALUES (3); SELECT state FROM shop.orders WHERE id = 3"
    assert stored.sql(added) == ["new"]


def test_unfinished_compactions_are_finished(stored):
    assert compactions(stored) == [
        ("acid", "succeeded"),
        ("failing", "failed"),
        ("failing", "failed"),
        ("failing", "attempted"),
        ("uncleaned", "ready for cleaning"),
        ("working", "failed"),
        ("queued", "initiated"),
        ("working", "initiated"),
    ]
    stored.run("compact")
    latest = dict(compactions(stored))
    assert {latest[table] for table in ("uncleaned", "queued", "working")} == {"succeeded"}
    assert [path.name for path in (stored.warehouse / "uncleaned").iterdir()] == ["base_0000002"]
    assert stored.sql("SHOW TRANSACTIONS; SHOW LOCKS") == []
    assert all_rows(stored) == ROWS


def test_writes_go_on_above_the_stored_ones(stored):
    assert stored.sql(
        "UPDATE acid SET s = 'D' WHERE id = 4; SELECT s FROM acid ORDER BY id;"
        "INSERT INTO aborted VALUES (9); SELECT ROW__ID.writeid FROM aborted WHERE n = 9;"
        "INSERT INTO adopted VALUES (9); SELECT ROW__ID.writeid FROM adopted WHERE n = 9"
    ) == ["a", "B", "D", "4", "4"]
    assert stored.run("-e", "INSERT INTO foreign_acid VALUES (9)").returncode != 0


def test_stored_locations_are_known_to_the_rule_for_deleting(stored):
    stored.sql("DROP TABLE shared; DROP TABLE behind_link; DROP TABLE purged; DROP TABLE mixed")
    assert stored.sql("SELECT n FROM reads_shared; SELECT n FROM linked") == ["4", "5"]
    assert not (stored.warehouse / "purged").exists()
    assert not (stored.warehouse / "elsewhere/three").exists()


@pytest.mark.parametrize(
    ("table", "mistake"),
    [
        ("csv", "INSERT OVERWRITE TABLE csv VALUES (9, 'x')"),
        ("shop.sales", "ALTER TABLE shop.sales DROP PARTITION (day='2024-05-06')"),
        ("acid", "DELETE FROM acid WHERE id > 1"),
        ("converted", "TRUNCATE TABLE converted"),
        ("aborted", "INSERT OVERWRITE TABLE aborted VALUES (9)"),
    ],
)
def test_a_table_has_a_history_from_its_first_change(stored, table, mistake):
    assert stored.sql(f"SHOW HISTORY {table}") == []
    stored.sql(mistake)
    versions = [line.split("\t") for line in stored.sql(f"SHOW HISTORY {table}")]
    assert [(row[0], row[3].split()[0]) for row in versions] == [
        ("1", "(the"),
        ("2", mistake.split()[0]),
    ]
    assert sorted(stored.sql(f"SELECT * FROM {table} FOR SYSTEM_VERSION AS OF 1")) == ROWS[table]
    stored.sql(f"ALTER TABLE {table} EXECUTE ROLLBACK(1)")
    assert all_rows(stored) == ROWS


def test_stored_tables_come_back_from_the_trash_and_from_a_backup(stored):
    stored.sql(
        "DROP DATABASE shop CASCADE; DROP TABLE mixed; DROP TABLE adopted;"
        "UNDROP DATABASE shop; UNDROP TABLE mixed; UNDROP TABLE adopted"
    )
    assert all_rows(stored) == ROWS
    assert stored.run("backup", "copy").returncode == 0
    stored.warehouse.rename(stored.directory / "lost")
    stored.environment |= {"SKEP_WAREHOUSE": "copy", "SKEP_METASTORE": ""}
    assert all_rows(stored) == ROWS
