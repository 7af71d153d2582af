"""The judge itself: other tests rely on its errors, transactions and compactor."""

import shutil

import pytest
from real_hive import HiveError

pytestmark = pytest.mark.thorough

TRANSACTIONAL = "stored as orc tblproperties ('transactional'='true')"


def directories(table):
    """Without the suffix that Hive 4 gives a compaction's output."""
    return sorted(path.name.partition("_v")[0] for path in table.iterdir())


def test_an_error_has_hives_code_and_the_session_goes_on(hive):
    with pytest.raises(HiveError) as caught:
        hive.sql("select * from missing")
    assert (caught.value.code, caught.value.sql_state) == (10001, "42S02")
    assert hive.sql("select 'é', 1 / 4") == ["é\t0.25"]


def test_rows_change_and_survive_both_compactions(hive, hive_folder):
    hive.sql(f"create table t (id int, name string) {TRANSACTIONAL}")
    hive.sql("insert into t values (1, 'a'), (2, 'b'), (3, 'c')")
    hive.sql("update t set name = 'updated' where id = 1")
    hive.sql("delete from t where id = 2")
    hive.sql("""
        merge into t using (select explode(array(3, 4)) as id) s on t.id = s.id
        when matched then update set name = 'merged'
        when not matched then insert values (s.id, 'new')
    """)
    for kind, expected in [
        ("minor", ["delete_delta_0000001_0000004", "delta_0000001_0000004"]),
        ("major", ["base_0000004"]),
    ]:
        hive.sql(f"alter table t compact '{kind}'")
        hive.compact()
        hive.clean()
        assert directories(hive_folder / "t") == expected
        assert sorted(hive.sql("select * from t")) == ["1\tupdated", "3\tmerged", "4\tnew"]


def test_takes_over_transactional_files_from_elsewhere(hive, hive_folder):
    hive.sql(f"create table original (id int) {TRANSACTIONAL}")
    for number in (1, 2, 3):
        hive.sql(f"insert into original values ({number})")
    copy = shutil.copytree(hive_folder / "original", hive_folder / "copy")

    hive.sql(
        f"create table adopted (id int) stored as orc location '{copy}' "
        "tblproperties ('transactional'='true')"
    )
    hive.advance_write_ids("adopted", 3, aborted=[2])
    hive.sql("insert into adopted values (4)")
    assert sorted(hive.sql("select row__id.writeid, id from adopted")) == ["1\t1", "3\t3", "4\t4"]
