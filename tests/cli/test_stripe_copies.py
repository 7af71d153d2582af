"""Compaction copies a stripe that has no deletes, unless the table would now write another."""

import pytest
from pyarrow import orc

ROWS = 3 * 4096
CREATE = (
    "CREATE TRANSACTIONAL TABLE t (n INT, s STRING) TBLPROPERTIES ('orc.stripe.row.count'='4096')"
)
COMPACT = "ALTER TABLE t COMPACT 'major' AND WAIT"
EVERY_ROW = "SELECT ROW__ID, * FROM t ORDER BY ROW__ID"


def insert(skep, count):
    return f"INSERT INTO t SELECT n, md5(string(n)) FROM ({skep.numbers(count)}) u"


def base_file(skep):
    (path,) = skep.warehouse.glob("t/base_*/bucket_00000")
    return path


def stripe_rows(skep):
    file = orc.ORCFile(base_file(skep))
    return [file.read_stripe(i).num_rows for i in range(file.nstripes)]


def test_whole_stripes_are_kept_and_the_rest_are_merged(skep):
    """Rows that were decoded would fill up the stripe that the first insert leaves short."""
    small, large = insert(skep, 10), insert(skep, ROWS)
    before = skep.sql(f"{CREATE}; {small}; {large}; {small}; {small}; {EVERY_ROW}")
    assert skep.sql(f"{COMPACT}; {EVERY_ROW}") == before
    assert stripe_rows(skep) == [10, 4096, 4096, 4096, 20]
    index = orc.ORCFile(base_file(skep)).metadata[b"hive.acid.key.index"].decode()
    keys = [(1, 9), (2, 4095), (2, 8191), (2, 12287), (4, 9)]
    assert index == "".join(f"{write},{1 << 29},{row};" for write, row in keys)
    assert skep.sql("SELECT count(*) FROM t WHERE n = 9000") == ["1"]


@pytest.mark.parametrize(
    "change",
    [
        "DELETE FROM t WHERE n = 5000",
        "ALTER TABLE t ADD COLUMNS (added INT)",
        "ALTER TABLE t CHANGE n n BIGINT",
        "ALTER TABLE t CHANGE s renamed STRING",
        "ALTER TABLE t SET TBLPROPERTIES ('orc.compress'='ZSTD')",
        "ALTER TABLE t SET TBLPROPERTIES ('orc.bloom.filter.columns'='s')",
    ],
)
def test_a_stripe_that_would_differ_is_written_again(skep, change):
    before = skep.sql(f"{CREATE}; {insert(skep, 10)}; {insert(skep, ROWS)}; {change}; {EVERY_ROW}")
    assert skep.sql(f"{COMPACT}; {EVERY_ROW}") == before
    assert stripe_rows(skep)[0] > 10


def test_a_damaged_stripe_is_not_copied(skep):
    skep.sql(f"{CREATE}; {insert(skep, ROWS)}; {insert(skep, 10)}")
    path = skep.warehouse / "t/delta_0000001_0000001_0000/bucket_00000"
    damaged = bytearray(path.read_bytes())
    damaged[len(damaged) // 2] ^= 1
    path.write_bytes(damaged)
    assert "checksum" in skep.run("-e", COMPACT).stderr
    assert path.exists()
