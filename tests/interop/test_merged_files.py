"""Hive's CONCATENATE copies Skep's stripes under a new footer, which is not damage."""

import json

import pytest
from real_hive import Hive


@pytest.fixture(scope="module")
def hive_process(tmp_path_factory):
    """One of its own: after some other tests' work, Hive's CONCATENATE no longer merges files."""
    with Hive(tmp_path_factory.mktemp("hive3"), "hive3") as hive:
        yield hive


def test_hive_merges_orc_files_that_have_checksums(hive, hive_folder, skep):
    skep.sql("CREATE TABLE t (n INT) STORED AS ORC")
    for n in range(3):
        skep.sql(f"INSERT INTO t VALUES ({n})")
    hive.sql("create table t (n int) stored as orc")
    hive.sql(f"load data local inpath '{skep.warehouse}/t' into table t")
    hive.sql("alter table t concatenate")
    [merged] = (hive_folder / "t").glob("[!_.]*")
    assert sorted(hive.sql("select * from t")) == ["0", "1", "2"]

    skep.sql(f"CREATE EXTERNAL TABLE merged (n INT) STORED AS ORC LOCATION '{merged.parent}'")
    assert skep.sql("SELECT * FROM merged ORDER BY n") == ["0", "1", "2"]
    [report] = json.loads(skep.run("doctor", "merged", "--verify", "--json").stdout)["tables"]
    assert (report["findings"], report["files_without_checksums"]) == ([], [str(merged)])
