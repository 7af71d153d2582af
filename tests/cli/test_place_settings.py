"""A setting that says where rows are stored, or who can read them, is obeyed or refused."""

import pytest

WAREHOUSE_KEYS = [
    "hive.metastore.warehouse.dir",
    "metastore.warehouse.dir",
    "spark.sql.warehouse.dir",
    "spark.hadoop.hive.metastore.warehouse.dir",
]


@pytest.mark.parametrize("key", WAREHOUSE_KEYS)
def test_a_setting_chooses_the_warehouse_before_the_environment_does(skep, key):
    skep.sql("create table t as select 1 as a", "--hiveconf", f"{key}=chosen")
    assert skep.sql("select a from t", "--warehouse", "chosen") == ["1"]
    assert not skep.warehouse.exists()


def test_the_sessions_own_warehouse_may_be_named(skep):
    skep.sql("create table t (a int)")
    (skep.directory / "link").symlink_to(skep.warehouse)
    script = f"""set hive.metastore.warehouse.dir=file://{skep.warehouse}/;
                 set hive.metastore.warehouse.dir=link;
                 set hive.metastore.uris=;
                 show tables;"""
    assert skep.sql(script) == ["t"]


@pytest.mark.parametrize(
    "arguments",
    [
        ["-e", "set hive.metastore.warehouse.dir=other"],
        ["-e", "set system:hive.metastore.warehouse.dir=other"],
        ["-e", "set metaconf:metastore.thrift.uris=thrift://127.0.0.1:1"],
        ["--warehouse", "one", "--hiveconf", "hive.metastore.warehouse.dir=other"],
        [
            "--hiveconf",
            "metastore.warehouse.dir=one",
            "--hiveconf",
            "spark.sql.warehouse.dir=other",
        ],
        ["--metastore", "one.db", "--hiveconf", "hive.metastore.uris=thrift://127.0.0.1:1"],
        ["--hiveconf", "hive.metastore.uris=127.0.0.1:1"],
        ["--hiveconf", "javax.jdo.option.ConnectionURL=jdbc:mysql://127.0.0.1/h?password=hunter2"],
        ["--hiveconf", "metastore.catalog.default=spark"],
        ["-e", "set hive.metastore.client.factory.class=com.example.Glue"],
        ["-e", "set hive.security.authorization.enabled=true"],
        ["-e", "set hive.security.authorization.createtable.user.grants=ann:select"],
        ["-e", "set orc.encrypt=pii:ssn"],
        ["--hiveconf", "spark.hadoop.orc.encrypt=pii:ssn"],
        ["-e", "set spark.hadoop.hive.metastore.warehouse.dir=other"],
        ["-e", "set system:fs.permissions.umask-mode=077"],
        ["-e", "set system:dfs.umaskmode=077"],
    ],
    ids=lambda arguments: arguments[-1].partition("=")[0],
)
def test_what_cannot_be_obeyed_is_refused(skep, arguments):
    result = skep.run(*arguments, "-e", "create table t (a int)")
    assert result.returncode == 1
    assert "cannot obey" in result.stderr
    assert "hunter2" not in result.stderr
    assert list(skep.directory.iterdir()) == []


def test_a_value_that_asks_for_nothing_is_taken(skep):
    script = """set hive.security.authorization.enabled=FALSE;
                set hive.metastore.sasl.enabled=false; set fs.defaultFS=local;
                set metastore.catalog.default=hive; set orc.encrypt=; select 1;"""
    assert skep.sql(script) == ["1"]


@pytest.mark.parametrize(
    ("stored_as", "key"), [("orc", "orc.encrypt"), ("parquet", "parquet.encryption.column.keys")]
)
def test_a_table_that_asks_for_encryption_is_not_written_in_the_clear(skep, stored_as, key):
    skep.sql(f"""create transactional table t (ssn string) stored as {stored_as};
                 insert into t values ('1'); insert into t values ('2');
                 alter table t set tblproperties ('{key}'='pii:ssn');""")
    files = sorted(skep.warehouse.glob("t/**/*"))
    for statement in ("insert into t values ('3')", "alter table t compact 'major' and wait"):
        assert f"cannot obey its property '{key}'" in skep.run("-e", statement).stderr
    assert sorted(skep.warehouse.glob("t/**/*")) == files


def test_settings_give_new_tables_their_properties(skep):
    rows = skep.sql("""set hive.table.parameters.default=team=ann,rule=a=b,odd;
                       set hive.external.table.purge.default=true;
                       set metastore.warehouse.external.dir=outside;
                       create external table e (a int) tblproperties ('team'='bob');
                       insert into e values (1);
                       show tblproperties e;""")
    assert {"team\tbob", "rule\ta=b", "external.table.purge\ttrue"} <= set(rows)
    assert (skep.directory / "outside" / "e" / "000000_0").exists()


@pytest.mark.parametrize("legacy", [False, True])
def test_hive_4s_legacy_mode_makes_no_table_transactional_by_default(skep, legacy):
    rows = skep.sql(f"""set metastore.create.as.acid=true;
                        set hive.create.as.external.legacy={legacy};
                        create table t (a int) stored as orc;
                        show tblproperties t;""")
    assert ("transactional\ttrue" in rows) != legacy
