"""A statement stays within twice skep.memory.limit, however many or wide its rows."""

import re
from pathlib import Path

import pytest

pytestmark = pytest.mark.unsanitized("a sanitizer's memory is not the program's")

LIMIT_MIB = 128


def within_limit(skep, statements):
    """The lines that `statements` print. They must succeed, and keep to the limit."""
    process = skep.start("-S")
    process.stdin.write(
        f"SET skep.memory.limit={LIMIT_MIB}m; SET skep.threads=2; {statements}; SELECT 'end';\n"
    )
    process.stdin.flush()
    lines = []
    while (line := process.stdout.readline()) != "end\n":
        assert line, process.stderr.read()
        lines.append(line.removesuffix("\n"))
    # Unlike what wait() reports, this leaves out the memory of the process that forked.
    (peak_kib,) = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
    process.communicate()
    assert int(peak_kib) <= 2 * LIMIT_MIB * 1024
    return lines


def many_numbers(skep, thousands):
    return f"SELECT a.n * 1000 + b.n n FROM ({skep.numbers(thousands)}) a, ({skep.numbers(1000)}) b"


def test_lists_that_together_exceed_the_limit(skep):
    assert within_limit(
        skep,
        f"""SELECT count(*), sum(size(l)), sum(size(s)) FROM (
          SELECT collect_list(concat(n, space(1000))) l, collect_set(n % 700) s
          FROM ({many_numbers(skep, 300)}) t GROUP BY n % 100) g""",
    ) == ["100\t300000\t700"]


def test_the_greatest_strings_of_many_groups(skep):
    assert within_limit(
        skep,
        f"""SELECT count(*), sum(length(longest)) FROM (
          SELECT max(space(1000 + n % 2)) longest
          FROM ({many_numbers(skep, 600)}) t GROUP BY n DIV 2) g""",
    ) == [f"300000\t{300_000 * 1001}"]


def test_an_update_and_a_merge_of_every_row(skep):
    assert within_limit(
        skep,
        f"""CREATE TRANSACTIONAL TABLE t AS
          SELECT n, concat(n, space(500)) s FROM ({many_numbers(skep, 300)}) u;
        MERGE INTO t USING ({many_numbers(skep, 301)}) u ON t.n = u.n
          WHEN MATCHED THEN UPDATE SET n = t.n + 1 WHEN NOT MATCHED THEN INSERT VALUES (0, '');
        UPDATE t SET n = n + 1;
        SELECT count(*), sum(n) FROM t""",
    ) == [f"301000\t{sum(range(300_000)) + 601_000}"]


def test_a_thousand_columns(skep):
    columns = ", ".join(f"n + {i} AS i{i}, concat('v', n + {i}) AS s{i}" for i in range(500))
    greatest = ", ".join(f"max(i{i}), max(s{i})" for i in range(500))
    skep.sql(f"CREATE TRANSACTIONAL TABLE t AS SELECT {columns} FROM ({skep.numbers(6000)}) u")
    within_limit(skep, "UPDATE t SET i0 = i0 + 1")
    within_limit(skep, "ALTER TABLE t COMPACT 'major' AND WAIT")
    within_limit(skep, "CREATE TABLE p STORED AS PARQUET AS SELECT * FROM t")
    within_limit(skep, "CREATE TABLE x AS SELECT * FROM p")
    lines = within_limit(skep, f"SELECT {greatest} FROM x")
    assert lines[0].split("\t")[::2] == ["6000", *(str(5999 + i) for i in range(1, 500))]


def test_strings_of_megabytes(skep):
    skep.sql(
        "CREATE TABLE t STORED AS ORC AS"
        f" SELECT n, concat(n, space(2000000)) s FROM ({skep.numbers(100)}) u"
    )
    assert within_limit(
        skep,
        """CREATE TABLE p STORED AS PARQUET AS SELECT * FROM t;
        CREATE TABLE x (s STRING) PARTITIONED BY (k INT); INSERT INTO x SELECT s, n % 3 FROM p;
        CREATE TABLE o STORED AS ORC AS SELECT * FROM x;
        SELECT count(*), sum(length(s)), count(if(s >= '59 ', 1, NULL)) FROM o""",
    ) == [f"100\t{100 * 2_000_000 + 190}\t45"]
