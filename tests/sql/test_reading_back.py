"""Seeded checks that what a statement accepts reads back, whatever the names and the marks."""

import random

import pytest

MARKS = [",", "|", ":", "\\", "\n", "\r", '"', "N", "n", " ", "\1", "\2", "\3", "é"]
SERDE = "ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.{}'"
DELIMITED = (
    "ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' {} COLLECTION ITEMS TERMINATED BY '|' "
    "MAP KEYS TERMINATED BY ':' {}"
)
NESTED = {
    "a STRING": "{}",
    "l ARRAY<STRING>": "array({})",
    "m MAP<STRING,STRING>": "map(nvl({}, 'k'), {})",
    "s STRUCT<x:STRING,y:STRING>": "named_struct('x', {}, 'y', {})",
}
TABLES = {
    "plain": (NESTED, ""),
    "commas": (NESTED, DELIMITED.format("", "NULL DEFINED AS 'N'")),
    "escaped": (NESTED, DELIMITED.format(r"ESCAPED BY '\\'", "")),
    "multi": (
        NESTED,
        SERDE.format("MultiDelimitSerDe") + " WITH SERDEPROPERTIES ('field.delim'='::')",
    ),
    "json": (NESTED, "STORED AS JSONFILE"),
    "csv": ({"a STRING": "{}", "b STRING": "{}"}, SERDE.format("OpenCSVSerde")),
}


def random_string(rng):
    if rng.random() < 0.1:
        return "CAST(NULL AS STRING)"
    text = "".join(rng.choice([*MARKS, *"x" * 20]) for _ in range(rng.randrange(3)))
    return f"CAST(unhex('{text.encode().hex()}') AS STRING)"


@pytest.mark.parametrize("name", TABLES)
def test_a_row_of_text_is_refused_or_reads_back(skep, name):
    columns, storage = TABLES[name]
    rng = random.Random(name)
    declared = f"(id STRING, {', '.join(columns)})"
    skep.sql(f"CREATE TABLE t {declared} {storage}; CREATE TABLE model {declared} STORED AS ORC")
    rows = []
    for number in range(40):
        values = ", ".join(columns.values()).format(*(random_string(rng) for _ in range(6)))
        rows.append(f"SELECT '{number}', {values}")
    skep.sql("INSERT INTO model " + " UNION ALL ".join(rows))
    inserts = "".join(f"INSERT INTO t {row};" for row in rows)
    refused = skep.run("-S", "--force", input=inserts).stderr.count("skep.write.lossy")
    assert skep.sql("SELECT count(*) FROM t") == [str(len(rows) - refused)]
    assert refused < len(rows)
    assert skep.sql("SELECT * FROM t EXCEPT SELECT * FROM model") == []


@pytest.mark.parametrize("stored_as", ["ORC", "PARQUET"])
@pytest.mark.parametrize("seed", range(3))
def test_values_follow_their_columns_through_renames(skep, stored_as, seed):
    rng = random.Random(seed)
    names = ["a", "b"]
    rows = []
    skep.sql(f"CREATE TABLE t (a INT, b INT) STORED AS {stored_as}")
    for step in range(12):
        free = rng.choice([name for name in "abcde" if name not in names])
        index = rng.randrange(len(names) + (len(names) < 4))
        change = (
            f"CHANGE {names[index]} {free} INT" if names[index:] else f"ADD COLUMNS ({free} INT)"
        )
        rows.append([str(step * 10 + column) for column in range(len(names))])
        result = skep.run(
            "-e", f"INSERT INTO t VALUES ({','.join(rows[-1])}); ALTER TABLE t {change}"
        )
        if result.returncode == 0:
            names[index : index + 1] = [free]
        else:
            assert "cannot be used again" in result.stderr
    expected = ["\t".join(row + ["NULL"] * (len(names) - len(row))) for row in rows]
    assert sorted(skep.sql(f"SELECT {', '.join(names)} FROM t")) == sorted(expected)
