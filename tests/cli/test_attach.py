"""skep attach."""

import datetime
import decimal

import pyarrow as pa
import pyarrow.orc
import pyarrow.parquet
import pytest
from trees import WRITERS, place, types, write


def attach(skep, tree="tree"):
    result = skep.run("attach", tree, "--table", "t")
    assert result.returncode == 0, result.stderr
    return result


@pytest.mark.parametrize("kind", WRITERS)
def test_columns_come_from_the_files(skep, kind):
    write(
        skep,
        "part-0",
        kind,
        Id=pa.array([1], pa.int32()),
        name=["a"],
        raw=[b"b"],
        price=pa.array([decimal.Decimal("1.50")], pa.decimal128(9, 2)),
        day=[datetime.date(2024, 5, 6)],
        tags=[["x"]],
        scores=pa.array([[("k", 2)]], pa.map_(pa.string(), pa.int64())),
        at=[{"x": 0.5}],
    )
    attach(skep)
    assert types(skep) == {
        "id": "int",
        "name": "string",
        "raw": "binary",
        "price": "decimal(9,2)",
        "day": "date",
        "tags": "array<string>",
        "scores": "map<string,bigint>",
        "at": "struct<x:double>",
    }
    assert skep.sql("SELECT id, name, day, tags[0], scores['k'], `at`.x FROM t") == [
        "1\ta\t2024-05-06\tx\t2\t0.5"
    ]


def test_partition_columns_and_their_types(skep):
    write(skep, "Year=2015/month=06/day=2015-06-01/id=1/ok=true/f", n=[1])
    write(skep, "Year=2016/month=11/day=__HIVE_DEFAULT_PARTITION__/id=3000000000/ok=false/f", n=[2])
    write(skep, "backup/f", n=[4])
    place(skep, "_SUCCESS").touch()
    assert "tree/backup: its name is not of the form year=VALUE" in attach(skep).stderr
    assert list(types(skep).values()) == ["bigint", "int", "string", "date", "bigint", "boolean"]
    assert skep.sql("SELECT * FROM t ORDER BY n") == [
        "1\t2015\t06\t2015-06-01\t1\ttrue",
        "2\t2016\t11\tNULL\t3000000000\tfalse",
    ]


def test_files_that_differ_are_merged(skep):
    write(skep, "k=1/f", n=pa.array([1], pa.int32()), k=[1], at=[{"x": 1}])
    write(skep, "k=2/f", extra=["e"], n=[2**40], k=[2], at=[{"y": 2}])
    attach(skep)
    assert skep.sql("SELECT * FROM t ORDER BY k") == [
        '1\t{"x":1,"y":null}\tNULL\t1',
        f'{2**40}\t{{"x":null,"y":2}}\te\t2',
    ]


@pytest.mark.parametrize(
    ("storage", "change", "kind"),
    [
        ("ORC", "DELETE FROM s WHERE n = 1", "default"),
        ("PARQUET", "INSERT OVERWRITE TABLE s VALUES (2, 1)", "insert_only"),
    ],
)
def test_a_transactional_tree_and_its_ddl(skep, storage, change, kind):
    skep.sql(
        f"CREATE TRANSACTIONAL TABLE s (n INT) PARTITIONED BY (k INT) STORED AS {storage};"
        f"INSERT INTO s VALUES (1, 1), (2, 1), (3, 2); {change}"
    )
    ddl = attach(skep, skep.warehouse / "s").stdout
    assert f"'transactional_properties'='{kind}'" in ddl
    query, rows = "SELECT * FROM t ORDER BY n", ["2\t1", "3\t2"]
    assert skep.sql(query) == rows
    assert "read-only" in skep.run("-e", "INSERT INTO t VALUES (4, 1)").stderr
    assert skep.sql(f"DROP TABLE t; {ddl}{query}") == rows


def test_what_cannot_be_attached_leaves_no_table(skep):
    def complaint(*arguments):
        result = skep.run("attach", *(arguments or ("tree", "--table", "t")))
        assert result.returncode != 0 and result.stdout == ""
        return result.stderr

    assert "there is no directory" in complaint()
    place(skep, "k=1/empty").touch()
    assert "holds no data" in complaint()
    write(skep, "k=1/a", n=[1])
    write(skep, "k=1/b", "orc", n=[1])
    assert "different formats" in complaint()
    write(skep, "k=1/b", n=["one"])
    assert "column n is string in" in complaint()
    assert "--table" in complaint("tree")
    assert "not a valid table name" in complaint("tree", "--table", "t; DROP TABLE u")
    assert "database does not exist" in complaint("tree", "--table", "shop.t")
    assert skep.sql("SHOW TABLES; CREATE TABLE t (n INT)") == []
    assert "already exists" in complaint()


@pytest.mark.parametrize(
    ("first", "second", "kinds"),
    [
        ("n,s\n1,007\n", "n,s\n2,a b\n", ["bigint", "string"]),
        ("Sales\n\nn;s\n1;007\n", "Sales\n\nn;s\n2;a b\n", ["bigint", "string"]),
        ("1\x01007\n", "2\x01a b\n", ["bigint", "string"]),
        ('n,s\n1,"007"\n', 'n,s\n2,"a b"\n', ["string", "string"]),
        ('{"n":1,"s":"007"}\n', '{"s":"a b","n":2}\n', ["bigint", "string"]),
    ],
    ids=["csv", "titles", "hive", "quoted", "json"],
)
def test_text_is_read_where_it_lies(skep, first, second, kinds):
    place(skep, "k=1/a").write_text(first)
    place(skep, "k=2/a").write_text(second)
    ddl = attach(skep).stdout
    assert list(types(skep).values()) == [*kinds, "int"]
    query, rows = (
        "SET skep.text.strict=true; SELECT * FROM t ORDER BY k",
        ["1\t007\t1", "2\ta b\t2"],
    )
    assert skep.sql(query) == rows
    assert skep.sql(f"DROP TABLE t; {ddl}{query}") == rows


def test_text_that_no_serde_reads_is_left_to_import(skep):
    place(skep, "a.csv").write_text('n,s\n1,"two\nlines"\n2,b\n')
    result = skep.run("attach", "tree", "--table", "t")
    assert result.returncode == 1
    assert "a value spans lines" in result.stderr and "skep import" in result.stderr


def test_what_import_would_convert_is_named(skep):
    place(skep, "a.csv").write_text("s;n;price\na;1;1,5\nb;2;2,5\nTotal;3;4\n")
    warnings = attach(skep).stderr
    assert "as they are spelled: price." in warnings
    assert "line 4 has 'Total;3;4', which looks like a row of totals" in warnings
    assert list(types(skep).values()) == ["string", "bigint", "string"]


def test_dropping_the_table_leaves_the_tree_whatever_the_default(skep):
    write(skep, "part-0", n=[1])
    purging = "--hiveconf", "hive.external.table.purge.default=true"
    assert skep.run(*purging, "attach", "tree", "--table", "t").returncode == 0
    skep.sql("DROP TABLE t")
    assert place(skep, "part-0").exists()
