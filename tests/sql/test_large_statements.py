"""Long generated statements, and writes too large for one batch or for memory."""

import pytest


def test_a_thousand_unions(skep):
    union = " UNION ALL ".join(f"SELECT n + {i} AS n FROM t" for i in range(1000))
    rows = skep.sql(f"CREATE TABLE t AS SELECT 1 AS n; SELECT count(*), sum(n) FROM ({union}) u")
    assert rows == [f"1000\t{sum(range(1, 1001))}"]


@pytest.mark.parametrize("column", ["n", "k"])
@pytest.mark.parametrize(
    "condition",
    [
        lambda c: " OR ".join(f"{c} = {2 * i}" for i in range(10_000)),
        lambda c: " AND ".join(f"{c} <> {2 * i + 1}" for i in range(2_000)),
        lambda c: " OR ".join(f"({c} = {2 * i} AND n > 0)" for i in range(2_000)),
        lambda c: " OR ".join(f"({c} = {2 * i} AND k = {2 * i})" for i in range(10_000)),
        lambda c: f"{c} IN ({', '.join(str(2 * i) for i in range(100_000))})",
    ],
    ids=["or", "and", "pairs", "keys", "in"],
)
def test_long_conditions(skep, column, condition):
    skep.sql(
        "CREATE TABLE t (n INT) PARTITIONED BY (k INT);"
        "INSERT INTO t VALUES (1, 1), (2, 2), (3997, 3997), (3998, 3998), (NULL, NULL)"
    )
    assert skep.sql(f"SELECT n FROM t WHERE {condition(column)} ORDER BY n") == ["2", "3998"]


@pytest.mark.parametrize("count", [10, 20_000])
def test_a_list_of_tuples_means_equalities_at_any_length(skep, count):
    skep.sql(
        "CREATE TABLE t (id INT, a INT, s STRING, b INT);"
        "INSERT INTO t VALUES (1, 1, 'v1', 1), (2, 1, 'v2', 1), (3, NULL, 'v2', 2),"
        " (4, NULL, 'v2', 3), (5, NULL, 'w', 2), (6, NULL, NULL, NULL), (7, -1, 'x', 0)"
    )
    # The text is compared as a number, and the last tuple is neither equal nor unequal to row 7.
    tuples = ", ".join(f"('0{i}', 'v{i}', {i})" for i in range(count)) + ", (-1, NULL, 0)"
    rows = skep.sql(
        f"SELECT (a, s, b) IN ({tuples}) FROM t ORDER BY id;"
        f"SELECT id FROM t WHERE (a, s, b) NOT IN ({tuples}) ORDER BY id"
    )
    assert rows == ["true", "false", "NULL", "false", "false", "NULL", "NULL", "2", "4", "5"]


def test_scans_of_parquet_that_start_at_once(skep):
    union = " UNION ALL ".join(["SELECT n FROM t"] * 40)
    script = "SET skep.threads=8; CREATE TABLE t STORED AS PARQUET AS SELECT 1 AS n;"
    assert skep.sql(script + f"SELECT sum(n) FROM ({union}) u;" * 100) == ["40"] * 100


def test_a_hundred_thousand_values(skep):
    values = ", ".join(f"({i}, 'v{i % 7}')" for i in range(100_000))
    rows = skep.sql(
        f"CREATE TABLE t (n INT, s STRING); INSERT INTO t VALUES {values};"
        "SELECT count(*), sum(n), count(DISTINCT s) FROM t"
    )
    assert rows == [f"100000\t{sum(range(100_000))}\t7"]


def test_two_thousand_columns(skep):
    columns = ", ".join(f"{i} AS c{i}" for i in range(2000))
    rows = skep.sql(f"CREATE TABLE t AS SELECT {columns}; SELECT * FROM t")
    assert rows == ["\t".join(map(str, range(2000)))]


def test_a_write_larger_than_memory_spills_and_makes_one_file_a_partition(skep):
    rows = skep.sql(
        f"""SET skep.memory.limit=64MB; SET skep.threads=2;
        CREATE TABLE t (n INT, s STRING) PARTITIONED BY (k INT);
        INSERT INTO t SELECT n, concat(n, space(1000)), n % 100 FROM ({skep.numbers(80_000)}) s;
        SELECT count(*), sum(n), count(DISTINCT INPUT__FILE__NAME) FROM t
        WHERE k = n % 100 AND s = concat(n, space(1000))"""
    )
    assert rows == [f"80000\t{sum(range(80_000))}\t100"]


def test_an_ordered_insert_keeps_its_order_in_each_partition(skep):
    skep.sql(
        "CREATE TABLE t (n BIGINT) PARTITIONED BY (k INT);"
        f"INSERT INTO t SELECT n, n % 2 FROM ({skep.numbers(300_000)}) s ORDER BY n DESC"
    )
    written = (skep.warehouse / "t/k=1/000000_0").read_text().split()
    assert written == [str(n) for n in range(299_999, 0, -2)]


def test_a_statement_that_never_ends_is_refused(skep):
    skep.write("long.hql", "SELECT 1;\nSELECT '" + "x" * (65 << 20))
    result = skep.run("-S", "-f", "long.hql")
    assert (result.returncode, result.stdout) == (1, "1\n")
    assert "the statement is longer than" in result.stderr


def test_variables_that_double_are_refused(skep):
    variables = [f"--hivevar=v{i + 1}=${{v{i}}}${{v{i}}}" for i in range(20)]
    result = skep.run("--hivevar=v0=" + "x" * 10_000, *variables, "-e", "SELECT '${v20}'")
    assert result.returncode == 1
    assert "makes the statement longer than" in result.stderr


def test_deeply_nested_arrays_are_read_from_parquet_in_one_pass(skep):
    depth = 45
    assert skep.sql(
        f"CREATE TABLE t STORED AS PARQUET AS SELECT {'array(' * depth}1{')' * depth} AS a;"
        "SELECT * FROM t"
    ) == ["[" * depth + "1" + "]" * depth]
