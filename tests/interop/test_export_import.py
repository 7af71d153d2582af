"""Hive imports what Skep exports, and Skep what Hive exports."""

from dataclasses import dataclass, field

import pytest

ACID = "stored as orc tblproperties ('transactional'='true')"
INSERT_ONLY = "tblproperties ('transactional'='true', 'transactional_properties'='insert_only')"
TWO_ROWS = "insert into {t} values (1, 'a'), (2, 'b')"
ROWS = ["1\ta", "2\tb"]


@dataclass
class Kind:
    definition: str
    statements: list
    rows: list
    partitions: list = field(default_factory=list)
    described: tuple = ()  # Parts of DESCRIBE FORMATTED.


KINDS = {
    "plain": Kind(
        "(n int comment 'a number', k string) row format delimited fields terminated by '|'"
        " tblproperties ('team'='ann')",
        [TWO_ROWS],
        ROWS,
        described=("a number", "field.delim", "team"),
    ),
    "empty": Kind("(n int, k array<struct<a:decimal(9,2)>>) stored as orc", [], []),
    "odd_values": Kind(
        "(n int) partitioned by (k string) stored as parquet",
        ["insert into {t} partition (k) values (1, 'a/b'), (2, 'X =%:y'), (3, null)"],
        ["1\ta/b", "2\tX =%:y", "3\t__HIVE_DEFAULT_PARTITION__"],
        ["k=X %3D%25%3Ay", "k=__HIVE_DEFAULT_PARTITION__", "k=a%2Fb"],
    ),
    "mixed_formats": Kind(
        "(n int) partitioned by (k string)",
        [
            "insert into {t} partition (k='a') values (1)",
            "alter table {t} set fileformat orc",
            "insert into {t} partition (k='b') values (2)",
            "alter table {t} add partition (k='empty')",
        ],
        ROWS,
        ["k=a", "k=b", "k=empty"],
    ),
    "bucketed": Kind(
        "(n int, k string) clustered by (n) sorted by (k) into 3 buckets stored as orc",
        [TWO_ROWS],
        ROWS,
        described=("Num Buckets: 3", "Bucket Columns: [n]", "bucketing_version 2"),
    ),
    "skewed": Kind(
        "(n int, k string) skewed by (k) on ('a')",
        [TWO_ROWS],
        ROWS,
        described=("Skewed Columns: [k]",),
    ),
    "insert_only": Kind(
        f"(n int, k string) {INSERT_ONLY}",
        ["insert into {t} values (1, 'a')", "insert into {t} values (2, 'b')"],
        ROWS,
        described=("insert_only",),
    ),
    "acid": Kind(
        f"(n int, k string) {ACID}",
        [TWO_ROWS + ", (3, 'c')", "delete from {t} where n = 3"],
        ROWS,
        described=("transactional true",),
    ),
    "partitioned_acid": Kind(
        f"(n int) partitioned by (k string) {ACID}",
        [
            "insert into {t} partition (k) values (1, 'a'), (2, 'b'), (3, 'b')",
            "delete from {t} where n = 3",
        ],
        ROWS,
        ["k=a", "k=b"],
        described=("transactional true",),
    ),
}


def export(engine, kind, path):
    for statement in [f"create table {{t}} {kind.definition}", *kind.statements]:
        engine.sql(statement.format(t="original"))
    engine.sql(f"export table original to '{path}'")


def check_copy(engine, kind):
    assert sorted(engine.sql("select * from copied")) == kind.rows
    if kind.partitions:
        assert sorted(engine.sql("show partitions copied")) == kind.partitions
    description = " ".join(" ".join(engine.sql("describe formatted copied")).split())
    assert [part for part in kind.described if part not in description] == []


@pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)
def test_hive_imports_skeps_export(hive, skep, tmp_path, kind):
    export(skep, kind, tmp_path / "out")
    hive.sql(f"import table copied from '{tmp_path}/out'")
    check_copy(hive, kind)


@pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)
def test_skep_imports_hives_export(hive, skep, tmp_path, kind):
    export(hive, kind, tmp_path / "out")
    skep.sql(f"import table copied from '{tmp_path}/out'")
    check_copy(skep, kind)


@pytest.mark.parametrize("stored_as", ["textfile", "orc", "parquet"])
@pytest.mark.parametrize("direction", ["to_hive", "to_skep"])
def test_a_partition_joins_a_table_of_the_same_definition(
    hive, skep, tmp_path, direction, stored_as
):
    source, target = (skep, hive) if direction == "to_hive" else (hive, skep)
    for engine in (source, target):
        engine.sql(f"create table t (n int) partitioned by (k string) stored as {stored_as}")
    source.sql("insert into t partition (k) values (1, 'a'), (2, 'b')")
    source.sql(f"export table t partition (k='b') to '{tmp_path}/out'")
    target.sql(f"import from '{tmp_path}/out'")
    assert target.sql("select * from t") == ["2\tb"]
