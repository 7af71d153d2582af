"""skep attach --all, on a warehouse that was copied without its metastore."""

import shutil

import pytest
from trees import place, write

TABLES = """
CREATE TABLE notes (n INT, s STRING);
INSERT INTO notes VALUES (1, 'a, b'), (2, NULL);
CREATE DATABASE sales;
CREATE TABLE sales.orders (n INT) PARTITIONED BY (day DATE) STORED AS PARQUET;
INSERT INTO sales.orders VALUES (1, '2024-05-06'), (2, '2024-05-07');
CREATE TRANSACTIONAL TABLE sales.stock (n INT, s STRING);
INSERT INTO sales.stock VALUES (1, 'a'), (2, 'b'), (3, 'c');
DELETE FROM sales.stock WHERE n = 2;
UPDATE sales.stock SET s = 'C' WHERE n = 3;
CREATE DATABASE old;
CREATE TABLE old.events (n INT, s STRING) STORED AS AVRO;
INSERT INTO old.events VALUES (7, 'x'), (8, 'y');
"""
ROWS = {
    "default.notes": ["1\ta, b", "2\tNULL"],
    "sales.orders": ["1\t2024-05-06", "2\t2024-05-07"],
    "sales.stock": ["1\ta", "3\tC"],
    "old.events": ["7\tx", "8\ty"],
}


@pytest.fixture
def tree(skep):
    skep.sql(TABLES, "--warehouse", "tree")
    shutil.rmtree(skep.directory / "tree/.skep")
    return skep.directory / "tree"


def attach_all(skep, source="tree"):
    """The fate and the table or reason for each path below the tree, and the last line."""
    result = skep.run("attach", "--all", source)
    assert result.returncode == 0, result.stderr
    *lines, summary = result.stdout.splitlines()
    rows = [line.split("\t") for line in lines]
    return {path.partition("/tree/")[2]: (fate, text) for fate, path, text in rows}, summary


def snapshot(root):
    return {
        path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes())
        for path in [root, *root.rglob("*")]
    }


def test_each_table_gets_its_database_and_its_rows(skep, tree):
    found, summary = attach_all(skep)
    assert sorted(found.values()) == [("attached", name) for name in sorted(ROWS)]
    assert summary == "4 tables attached, 0 already there, 0 skipped"
    assert {name: sorted(skep.sql(f"SELECT * FROM {name}")) for name in ROWS} == ROWS


def test_what_is_no_table_is_reported_and_stops_nothing(skep, tree):
    for name in ("sales.db/empty", "unused.db", ".Trash/t", "sales.db/_tmp.orders"):
        (tree / name).mkdir(parents=True)
    for name in ("README", "sales.db/notes.txt", "_SUCCESS", ".DS_Store", "metastore.db"):
        place(skep, name).write_text("stray\n")
    whole = next((tree / "sales.db/orders").glob("*/0*")).read_bytes()
    place(skep, "sales.db/broken/000000_0").write_bytes(whole[: len(whole) // 2])
    found, summary = attach_all(skep)
    skipped = {path: reason for path, (fate, reason) in found.items() if fate == "skipped"}
    assert set(skipped) == {
        "README",
        "metastore.db",
        "sales.db/broken",
        "sales.db/empty",
        "sales.db/notes.txt",
        "unused.db",
    }
    assert "broken/000000_0" in skipped["sales.db/broken"]
    assert summary == "4 tables attached, 0 already there, 6 skipped"
    assert skep.sql("SHOW TABLES IN sales") == ["orders", "stock"]


def test_a_sequence_file_names_no_columns_so_its_table_must_be_declared(skep):
    skep.sql("CREATE TABLE t STORED AS SEQUENCEFILE AS SELECT 1 AS n", "--warehouse", "tree")
    fate, reason = attach_all(skep)[0]["t"]
    assert fate == "skipped" and "STORED AS SEQUENCEFILE" in reason


def test_a_second_run_adds_only_what_is_new(skep, tree):
    attach_all(skep)
    skep.sql("ALTER TABLE notes SET TBLPROPERTIES ('team'='ann')")
    write(skep, "sales.db/returns/f", n=[5])
    found, summary = attach_all(skep, f"{tree}/")
    assert found["sales.db/returns"] == ("attached", "sales.returns")
    assert summary == "1 table attached, 4 already there, 0 skipped"
    assert skep.sql("SHOW TBLPROPERTIES notes ('team')") == ["ann"]


def test_the_source_stays_untouched(skep, tree):
    before = snapshot(tree)
    attach_all(skep)
    skep.sql("SELECT * FROM sales.stock; CREATE TABLE sales.fresh AS SELECT 1 AS n")
    assert skep.run("compact", "--hiveconf=hive.compactor.delta.num.threshold=1").returncode == 0
    skep.sql("DROP TABLE notes PURGE; DROP DATABASE sales CASCADE; DROP DATABASE old CASCADE")
    assert snapshot(tree) == before


def test_a_name_that_is_taken_keeps_its_table(skep, tree):
    skep.sql("CREATE TABLE notes AS SELECT 9 AS n")
    fate, reason = attach_all(skep)[0]["notes"]
    assert fate == "skipped" and "already exists" in reason
    assert skep.sql("SELECT * FROM notes") == ["9"]


def test_one_database_can_be_named(skep, tree):
    assert set(attach_all(skep, "tree/sales.db")[0]) == {"sales.db/orders", "sales.db/stock"}
    assert skep.sql("SHOW DATABASES") == ["default", "sales"]


def test_managed_and_external_warehouses_are_both_found(skep):
    write(skep, "tablespace/managed/hive/d.db/a/f", n=[1])
    write(skep, "tablespace/external/hive/d.db/b/f", n=[2])
    attach_all(skep)
    assert skep.sql("SELECT * FROM d.a; SELECT * FROM d.b") == ["1", "2"]


def test_directories_get_names_that_sql_can_use(skep):
    write(skep, "My-Shop.db/Daily Orders/f", n=[1])
    write(skep, "My-Shop.db/daily.orders/f", n=[2])
    found, _ = attach_all(skep)
    assert found["My-Shop.db/Daily Orders"] == ("attached", "my_shop.daily_orders")
    assert found["My-Shop.db/daily.orders"][0] == "skipped"
    assert skep.sql("SELECT * FROM my_shop.daily_orders") == ["1"]


def test_the_warehouse_itself_has_nothing_new(skep):
    skep.sql(TABLES)
    assert attach_all(skep, skep.warehouse)[1] == "0 tables attached, 4 already there, 0 skipped"


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["attach", "--all", "missing"], 1, "there is no directory"),
        (["attach", "--all", "tree/t/k=1/f"], 1, "there is no directory"),
        (["attach", "--all", "tree/t"], 1, "--table"),
        (["attach", "--all", "tree/nothing"], 1, "holds no tables"),
        (["attach", "--all", "tree", "--table", "t"], 2, "--table or else --all"),
        (["attach", "--all"], 2, "needs a directory"),
        (["compact", "--all"], 2, "for the attach command"),
    ],
)
def test_refusals(skep, arguments, status, message):
    write(skep, "t/k=1/f", n=[1])
    (skep.directory / "tree/nothing").mkdir()
    result = skep.run(*arguments)
    assert result.returncode == status and message in result.stderr, result.stderr
    assert skep.sql("SHOW TABLES") == []


def test_hives_text_has_no_header(skep):
    script = """CREATE TABLE t (code STRING, zip STRING) ROW FORMAT DELIMITED
                  FIELDS TERMINATED BY ',';
                INSERT INTO t VALUES ('n/a', 'unknown'), ('1', '10115'), ('2', '20095')"""
    skep.sql(script, "--warehouse", "tree")
    attach_all(skep)
    assert skep.sql("SELECT count(*) FROM t") == ["3"]
