"""EXPORT and IMPORT happen wholly or not at all, whatever goes wrong and whenever."""

import pytest
from faults.sweep import KINDS, Sweep

TRANSACTIONAL = "'transactional'='true'"
TABLES = {
    "plain": "",
    "insert_only": f"TBLPROPERTIES ({TRANSACTIONAL}, 'transactional_properties'='insert_only')",
    "acid": f"TBLPROPERTIES ({TRANSACTIONAL})",
}
OBSERVE = "SHOW PARTITIONS u; SELECT n FROM u ORDER BY n"
IMPORTED = ["k=1", "k=2", "1", "2"]


def prepare(skep, table):
    skep.sql(f"""CREATE TABLE t (n INT) PARTITIONED BY (k INT) STORED AS ORC {TABLES[table]};
                 INSERT INTO t VALUES (1, 1), (2, 2)""")


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("table", ["plain", "acid"])
def test_export(skep, table, kind):
    prepare(skep, table)
    observe = "IMPORT EXTERNAL TABLE u FROM 'out'; SELECT sum(n) FROM u; DROP TABLE IF EXISTS u"
    Sweep(skep, observe).check("EXPORT TABLE t TO 'out'", kind, ["Error", "Error"], ["3"])


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("table", TABLES)
def test_import_of_a_new_table(skep, table, kind):
    prepare(skep, table)
    skep.sql("EXPORT TABLE t TO 'out'")
    Sweep(skep, OBSERVE).check("IMPORT TABLE u FROM 'out'", kind, ["Error", "Error"], IMPORTED)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("table", ["plain", "acid"])
def test_import_of_partitions(skep, table, kind):
    prepare(skep, table)
    skep.sql("EXPORT TABLE t TO 'out'; CREATE TABLE u LIKE t")
    # What an aborted transaction wrote stays until it is cleaned.
    sweep = Sweep(skep, OBSERVE, compare_files=table == "plain")
    sweep.check("IMPORT TABLE u FROM 'out'", kind, [], IMPORTED)
