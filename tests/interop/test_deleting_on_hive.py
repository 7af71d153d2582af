"""The rule for what may be deleted knows of the tables in Hive's own metastore."""


def test_what_hives_tables_read_is_left(skep, hive, hive_folder):
    flags = ["--metastore", hive.serve_metastore(), "--database", hive_folder.stem]
    lake = skep.directory / "lake"
    purge = "TBLPROPERTIES ('external.table.purge'='true')"
    skep.sql(
        f"CREATE EXTERNAL TABLE one (n INT) LOCATION '{lake}/1' {purge};"
        f"CREATE EXTERNAL TABLE two (n INT) LOCATION '{lake}/2' {purge};"
        f"CREATE EXTERNAL TABLE three (n INT) LOCATION '{lake}/3' {purge};"
        "INSERT INTO one VALUES (1); INSERT INTO two VALUES (2); INSERT INTO three VALUES (3)",
        *flags,
    )
    hive.sql(f"create external table whole (n int) location '{lake}/1'")
    hive.sql("create external table parts (n int) partitioned by (p int)")
    hive.sql(f"alter table parts add partition (p=1) location '{lake}/2'")
    assert "in use by" in skep.run(*flags, "-e", "INSERT OVERWRITE TABLE two VALUES (9)").stderr
    skep.sql("DROP TABLE one; DROP TABLE two; DROP TABLE three", *flags)
    assert hive.sql("select n from whole") + hive.sql("select n from parts") == ["1", "2"]
    assert not (lake / "3").exists()
