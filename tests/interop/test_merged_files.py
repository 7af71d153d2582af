"""Hive's CONCATENATE copies Skep's stripes under a new footer, which is not damage."""

import json

import pytest


@pytest.mark.parametrize("hive_process", ["hive3"], indirect=True, scope="session")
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
