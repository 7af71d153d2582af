"""`skep compact` over several tables."""

import contextlib
import sqlite3


def test_trouble_with_one_table_does_not_end_the_round(skep):
    for name in "ab":
        insert = f"INSERT INTO {name} VALUES (1);"
        skep.sql(f"CREATE TRANSACTIONAL TABLE {name} (n INT); {insert * 2}")
    with contextlib.closing(sqlite3.connect(skep.warehouse / ".skep/metastore.db")) as metastore:
        metastore.executescript("UPDATE tables SET record = 'damaged' WHERE name = 'a'")
    result = skep.run("compact", "--hiveconf=hive.compactor.delta.num.threshold=1")
    assert result.returncode == 1 and "passed over default.a" in result.stderr
    assert [path.name for path in (skep.warehouse / "b").iterdir()] == ["base_0000002"]
