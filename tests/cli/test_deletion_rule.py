"""A statement deletes only what its own table or partition owns. HOME is always a scratch one."""

import shutil

import pytest


@pytest.fixture
def places(skep):
    """A home, a working directory and a TMPDIR apart from the warehouse, each with a file."""
    places = {name: skep.directory / "user" / name for name in ("home", "work", "tmp")}
    for directory in places.values():
        directory.mkdir(parents=True)
        (directory / "precious").write_text("1\n")
    places["link"] = skep.directory / "link"
    places["link"].symlink_to(skep.directory / "user")
    skep.environment |= {"HOME": str(places["home"]), "TMPDIR": str(places["tmp"])}
    skep.directory = places["work"]
    return places


def refusal(skep, statement, *arguments):
    result = skep.run("-S", *arguments, "-e", statement)
    assert result.returncode != 0, statement
    return result.stderr


def messages(skep, statement, *arguments):
    result = skep.run(*arguments, "-e", statement)
    assert result.returncode == 0, result.stderr
    return result.stderr


CLEAN_SLATE = "DROP TABLE t; DROP TABLE u; DROP DATABASE IF EXISTS d CASCADE"
DESTROYERS = [
    "CREATE TEMPORARY TABLE t (a STRING) LOCATION '{}'; SELECT * FROM t",
    "CREATE TEMPORARY TABLE t (a STRING) LOCATION '{}'; DROP TABLE t",
    "CREATE TABLE t (a STRING) LOCATION '{}'; DROP TABLE t",
    "CREATE TABLE t (a STRING) LOCATION '{}'; TRUNCATE TABLE t",
    "CREATE EXTERNAL TABLE t (a STRING) LOCATION '{}'; INSERT OVERWRITE TABLE t VALUES ('x')",
    "CREATE TABLE t (a STRING) LOCATION '{}';"
    "ALTER TABLE t SET TBLPROPERTIES ('transactional'='true',"
    " 'transactional_properties'='insert_only')",
    "CREATE DATABASE d; CREATE TABLE d.t (a STRING) LOCATION '{}'; DROP DATABASE d CASCADE",
    "CREATE TABLE t (a STRING) PARTITIONED BY (p INT);"
    "ALTER TABLE t ADD PARTITION (p=1) LOCATION '{}'; ALTER TABLE t DROP PARTITION (p=1)",
    "CREATE TABLE t (a STRING) PARTITIONED BY (p INT); CREATE TABLE u LIKE t;"
    "ALTER TABLE t ADD PARTITION (p=1) LOCATION '{}';"
    "ALTER TABLE u EXCHANGE PARTITION (p=1) WITH TABLE t",
    "CREATE TABLE t (a STRING); LOAD DATA INPATH '{}' INTO TABLE t",
    "INSERT OVERWRITE DIRECTORY '{}' SELECT 1",
    "dfs -rm -r {}",
    "dfs -mv {0} {0}-moved",
]


@pytest.mark.parametrize("script", DESTROYERS)
def test_home_working_and_temporary_directories_are_never_taken(skep, places, script):
    link = places.pop("link")
    for path in (*places.values(), link / "home", link / "work", places["home"].parent):
        skep.sql(CLEAN_SLATE)
        result = skep.run("-e", script.format(path))
        assert all((one / "precious").exists() for one in places.values()), path
        assert "SELECT *" in script or " holds the " in result.stderr


def test_a_temporary_table_takes_only_a_directory_that_it_began(skep):
    (skep.directory / "logs").mkdir()
    skep.write("logs/monday", "1\n")
    skep.sql(
        "CREATE TEMPORARY TABLE found (n INT) LOCATION 'logs';"
        "CREATE TEMPORARY TABLE made (n INT) LOCATION 'made'; INSERT INTO made VALUES (1);"
        "CREATE TEMPORARY TABLE lent (n INT) LOCATION 'lent'; INSERT INTO lent VALUES (2);"
        "CREATE EXTERNAL TABLE borrower (n INT) LOCATION 'lent'"
    )
    assert (skep.directory / "logs/monday").exists()
    assert not (skep.directory / "made").exists()
    assert skep.sql("SELECT n FROM borrower") == ["2"]


@pytest.mark.parametrize("location", ["{w}/d.db", "{w}/d.db/kept", "{w}/d.db/kept/inner", "link"])
def test_drop_leaves_a_shared_directory_and_says_so(skep, location):
    skep.sql("CREATE DATABASE d; CREATE TABLE d.kept AS SELECT 1 AS n")
    (skep.directory / "link").symlink_to(skep.warehouse)
    location = location.format(w=skep.warehouse).replace("link", "link/d.db/kept")
    skep.sql(f"CREATE TABLE t (n INT) LOCATION '{location}'; INSERT INTO t VALUES (2)")
    before = skep.sql("SELECT n FROM d.kept ORDER BY n")
    assert "in use by" in refusal(skep, "TRUNCATE TABLE t")
    assert "in use by" in refusal(skep, "INSERT OVERWRITE TABLE t VALUES (3)")
    assert "files were left" in messages(skep, "DROP TABLE t")
    assert skep.sql("SHOW TABLES") == []
    assert skep.sql("SELECT n FROM d.kept ORDER BY n") == before


def test_a_partition_that_points_at_another(skep):
    skep.sql(
        "CREATE TABLE t (n INT) PARTITIONED BY (p STRING); INSERT INTO t VALUES (1, 'd1');"
        "ALTER TABLE t ADD PARTITION (p='latest') LOCATION 'p=d1'"
    )
    assert "p=d1" in refusal(skep, "INSERT OVERWRITE TABLE t PARTITION (p='latest') VALUES (2)")
    assert "in use by" in refusal(skep, "INSERT OVERWRITE TABLE t VALUES (2, 'd1'), (3, 'latest')")
    skep.sql("ALTER TABLE t DROP PARTITION (p='latest')")
    assert skep.sql("SELECT * FROM t") == ["1\td1"]

    # Together they own the directory.
    skep.sql("ALTER TABLE t ADD PARTITION (p='latest') LOCATION 'p=d1'; TRUNCATE TABLE t")
    assert skep.sql("SELECT * FROM t") == []
    skep.sql("ALTER TABLE t DROP PARTITION (p > 'a')")
    assert list((skep.warehouse / "t").iterdir()) == []


def test_rows_that_a_drop_left_do_not_come_back(skep):
    skep.sql(
        "CREATE TABLE t (n INT) PARTITIONED BY (p INT); INSERT INTO t VALUES (1, 1);"
        f"CREATE EXTERNAL TABLE whole (n INT) LOCATION '{skep.warehouse}/t';"
        "ALTER TABLE t DROP PARTITION (p=1); INSERT INTO t VALUES (2, 1), (3, 2)"
    )
    assert skep.sql("SELECT n FROM t ORDER BY n") == ["2", "3"]
    assert "1" in skep.sql("SELECT n FROM whole")


@pytest.mark.parametrize(
    "fill",
    [
        "CREATE TABLE t (n INT); INSERT INTO t VALUES ({})",
        "CREATE TABLE t AS SELECT {} AS n",
        "CREATE TABLE u AS SELECT {} AS n; ALTER TABLE u RENAME TO t",
    ],
)
def test_nor_do_they_once_the_other_reader_has_gone(skep, fill):
    reader = f"CREATE EXTERNAL TABLE reader (n INT) LOCATION '{skep.warehouse}/t'"
    for night in "123":
        script = f"DROP TABLE t; DROP TABLE reader; {fill.format(night)}; {reader}; SELECT n FROM t"
        assert skep.sql(script) == [night]


def test_nor_do_those_of_a_partition(skep):
    assert skep.sql(
        "CREATE TABLE t (n INT) PARTITIONED BY (p STRING); INSERT INTO t VALUES (1, 'a');"
        "ALTER TABLE t ADD PARTITION (p='latest') LOCATION 'p=a';"
        "ALTER TABLE t DROP PARTITION (p='a');"
        "ALTER TABLE t PARTITION (p='latest') SET LOCATION 'elsewhere';"
        "INSERT INTO t VALUES (2, 'a'); SELECT n FROM t"
    ) == ["2"]


def test_external_tables_on_one_tree_have_the_same_partitions(skep):
    define = "CREATE EXTERNAL TABLE {} (n INT) PARTITIONED BY (p INT) LOCATION 'tree';"
    skep.sql(define.format("a") + define.format("b") + "INSERT INTO a VALUES (1, 1)")
    assert "default.a" in refusal(skep, "INSERT OVERWRITE TABLE b VALUES (2, 1)")
    assert skep.sql("INSERT INTO b VALUES (2, 1); SELECT sum(n) FROM a") == ["3"]


def test_an_external_table_that_went_elsewhere_finds_its_rows_again(skep):
    create = "CREATE EXTERNAL TABLE a (n INT);"
    assert skep.sql(
        f"{create} ALTER TABLE a RENAME TO b; {create} INSERT INTO a VALUES (1);"
        f"DROP TABLE a; {create} SELECT n FROM a"
    ) == ["1"]


def test_attach_names_the_hidden_partitions_that_it_leaves_out(skep):
    skep.sql(
        "CREATE EXTERNAL TABLE t (n INT) PARTITIONED BY (p INT) STORED AS ORC LOCATION 't';"
        "INSERT INTO t VALUES (1, 1); ALTER TABLE t PARTITION (p=1) RENAME TO PARTITION (p=2);"
        "INSERT INTO t VALUES (2, 1)"
    )
    assert "t/_2 is left out" in skep.run("attach", "t", "--table", "u").stderr


def test_paths_do_not_lead_round_the_refusal_of_other_formats(skep):
    for name in ("ice/metadata/v1.json", "delta/_delta_log/0.json", "delta/part-0"):
        (skep.directory / name).parent.mkdir(parents=True, exist_ok=True)
        skep.write(name, "{}")
    skep.sql(
        "CREATE EXTERNAL TABLE ice (n INT) LOCATION 'ice'"
        " TBLPROPERTIES ('table_type'='ICEBERG', 'metadata_location'='ice/metadata/v1.json')"
    )
    assert "Iceberg" in refusal(skep, "INSERT OVERWRITE DIRECTORY 'ice' SELECT 1")
    assert "default.ice" in refusal(skep, "dfs -rm -r ice/metadata")
    assert "Delta" in refusal(skep, "INSERT OVERWRITE DIRECTORY 'delta' SELECT 1")


def test_tables_that_are_dropped_together_may_share(skep):
    skep.sql(
        "CREATE DATABASE d; CREATE TABLE d.a AS SELECT 1 AS n;"
        f"CREATE TABLE d.b (n INT) LOCATION '{skep.warehouse}/d.db/a'; DROP DATABASE d CASCADE"
    )
    assert not (skep.warehouse / "d.db").exists()


def test_a_link_that_is_made_or_turned_later_counts(skep):
    skep.sql(
        "CREATE TABLE moved AS SELECT 1 AS n; CREATE TABLE one AS SELECT 2 AS n;"
        "CREATE TABLE two AS SELECT 3 AS n;"
        "CREATE TABLE parts (n INT) PARTITIONED BY (p INT); INSERT INTO parts VALUES (4, 1)"
    )
    for old, new in (("moved", "disk2/moved"), ("parts/p=1", "disk3/p=1")):
        (skep.directory / new).parent.mkdir()
        shutil.move(skep.warehouse / old, skep.directory / new)
        (skep.warehouse / old).symlink_to(skep.directory / new)
    current = skep.directory / "current"
    current.symlink_to(skep.warehouse / "one")
    skep.sql("CREATE EXTERNAL TABLE newest (n INT) LOCATION 'current'")
    current.unlink()
    current.symlink_to(skep.warehouse / "two")

    assert "default.moved" in refusal(skep, "INSERT OVERWRITE DIRECTORY 'disk2' SELECT 1")
    assert "default.parts" in refusal(skep, "dfs -rm -r disk3")
    skep.sql("DROP TABLE one; DROP TABLE two")
    assert not (skep.warehouse / "one").exists()
    assert skep.sql("SELECT n FROM moved; SELECT n FROM newest") == ["1", "3"]


def test_the_index_finds_one_partition_among_many(skep):
    """These are more than are looked at one by one."""
    for day in range(2100):
        (skep.directory / f"lake/y={day // 100}/d={day}").mkdir(parents=True)
    skep.write("lake/y=20/d=2099/rows", "1\n")
    skep.sql("CREATE TABLE target AS SELECT 2 AS n")
    (skep.directory / "lake/y=20/d=linked").symlink_to(skep.warehouse / "target")
    skep.sql(
        "CREATE EXTERNAL TABLE t (n INT) PARTITIONED BY (y INT, d STRING) LOCATION 'lake';"
        "MSCK REPAIR TABLE t; CREATE TABLE other AS SELECT 3 AS n;"
        f"ALTER TABLE t ADD PARTITION (y=0, d='far') LOCATION '{skep.warehouse}/other';"
        "ALTER TABLE t SET LOCATION 'new_lake'; DROP TABLE target; DROP TABLE other"
    )
    for location in ("lake", "lake/y=20", "lake/y=20/d=2099", "lake/y=20/d=2099/inner"):
        dropped = f"CREATE TABLE u (n INT) LOCATION '{location}'; DROP TABLE u"
        assert "in use by the partition" in messages(skep, dropped)
    skep.sql("CREATE TABLE u (n INT) LOCATION 'lake/y=2/d=2'; DROP TABLE u")
    assert not (skep.directory / "lake/y=2/d=2").exists()
    assert skep.sql("SELECT sum(n) FROM t") == ["6"]


def test_a_warehouse_that_is_opened_by_two_names(skep):
    skep.sql("CREATE TABLE t AS SELECT 1 AS n; CREATE TABLE u AS SELECT 2 AS n")
    alias = skep.directory / "alias"
    alias.symlink_to(skep.warehouse)
    by_alias = ["--warehouse", str(alias)]
    skep.sql(f"CREATE EXTERNAL TABLE rt (n INT) LOCATION '{skep.warehouse}/t'", *by_alias)
    skep.sql(f"CREATE EXTERNAL TABLE ru (n INT) LOCATION '{alias}/u'; DROP TABLE t")
    skep.sql("DROP TABLE u", *by_alias)
    assert skep.sql("SELECT n FROM rt; SELECT n FROM ru") == ["1", "2"]


@pytest.mark.parametrize(
    ("path", "reason"),
    [
        ("link/skep-warehouse/d.db", "the database d"),
        ("acid", "default.a"),
        ("link/acid/delta_0000001_0000001_0000", "default.a"),
        ("outer", "default.far"),
        ("meta", "the metastore"),
    ],
)
def test_a_directory_or_dfs_spares_tables_databases_and_the_metastore(skep, path, reason):
    skep.environment["SKEP_METASTORE"] = str(skep.directory / "meta/shop.db")
    (skep.directory / "link").symlink_to(skep.directory)
    skep.sql(
        "CREATE DATABASE d; CREATE TABLE d.t AS SELECT 1 AS n;"
        "CREATE TRANSACTIONAL TABLE a (n INT) LOCATION 'acid'; INSERT INTO a VALUES (2);"
        "CREATE EXTERNAL TABLE far (n INT) LOCATION 'outer/far'; INSERT INTO far VALUES (3)"
    )
    for statement in ("INSERT OVERWRITE DIRECTORY '{}' SELECT 9", "dfs -rm -r {}", "dfs -mv {} x"):
        assert reason in refusal(skep, statement.format(path))
    assert "the metastore" in refusal(skep, "dfs -rm meta/shop.db")
    assert skep.sql("SELECT n FROM d.t; SELECT n FROM a; SELECT n FROM far") == ["1", "2", "3"]


def test_dfs_may_act_for_the_one_table_that_a_path_is_part_of(skep):
    skep.sql(
        "CREATE EXTERNAL TABLE e (n INT) PARTITIONED BY (y INT, d INT) LOCATION 'e';"
        "INSERT INTO e VALUES (1, 1, 1), (2, 2, 1), (3, 3, 1); CREATE TABLE m AS SELECT 1 AS n;"
        "dfs -rm -r e/y=1; dfs -rm e/y=2/d=1/*"
    )
    assert skep.sql("SELECT n FROM e") == ["3"]
    assert "DROP TABLE" in refusal(skep, f"dfs -rm -r {skep.warehouse}/m")
    skep.sql("CREATE EXTERNAL TABLE reader (n INT) LOCATION 'e/y=3/d=1'")
    assert "in use by" in refusal(skep, "dfs -rm e/y=3/d=1/*")


def test_load_data_does_not_move_what_another_table_reads(skep):
    skep.sql("CREATE TABLE source AS SELECT 1 AS n; CREATE TABLE t (n INT)")
    load = f"LOAD DATA INPATH '{skep.warehouse}/source' INTO TABLE t"
    assert "LOAD DATA LOCAL" in refusal(skep, load)
    skep.sql(load.replace("INPATH", "LOCAL INPATH"))
    assert "copied" in messages(skep, load.replace("source", "source/000000_0"))
    assert skep.sql("SELECT n FROM source; SELECT n FROM t") == ["1", "1", "1"]
    skep.write("loose", "2\n")
    skep.sql("LOAD DATA INPATH 'loose' INTO TABLE t")
    assert not (skep.directory / "loose").exists()


def test_a_new_base_does_not_hide_another_tables_rows(skep):
    skep.sql(
        "CREATE TRANSACTIONAL TABLE a (n INT); INSERT INTO a VALUES (1);"
        f"CREATE EXTERNAL TABLE mirror (n INT) STORED AS ORC LOCATION '{skep.warehouse}/a'"
    )
    assert "default.mirror" in refusal(skep, "INSERT OVERWRITE TABLE a VALUES (2)")
    assert skep.sql("SELECT n FROM mirror") == ["1"]


def test_the_cleaner_waits_for_a_table_that_reads_what_was_replaced(skep):
    delta = skep.warehouse / "a/delta_0000001_0000001_0000"
    skep.sql(
        "CREATE TABLE a (n INT) TBLPROPERTIES ('transactional'='true',"
        " 'transactional_properties'='insert_only');"
        "INSERT INTO a VALUES (1); INSERT INTO a VALUES (2);"
        f"CREATE EXTERNAL TABLE reader (n INT) LOCATION '{delta}';"
        "ALTER TABLE a COMPACT 'major' AND WAIT"
    )
    assert skep.sql("SELECT n FROM reader") == ["1"]
    assert "default.reader" in skep.sql("SHOW COMPACTIONS")[0]
    skep.sql("DROP TABLE reader")
    skep.run("compact")
    assert not delta.exists()


@pytest.mark.parametrize("kind", ["EXTERNAL", ""])
def test_a_new_table_does_not_take_the_directory_of_a_renamed_one(skep, kind):
    skep.sql("CREATE EXTERNAL TABLE a (n INT); INSERT INTO a VALUES (1)")
    for round in (2, 3):
        skep.sql(f"ALTER TABLE a RENAME TO backup_{round}; CREATE {kind} TABLE a (n INT)")
        assert skep.sql("SELECT n FROM a") == []
        skep.sql(f"INSERT OVERWRITE TABLE a VALUES ({round})")
    assert skep.sql("SELECT n FROM backup_2; SELECT n FROM backup_3") == ["1", "2"]
    skep.sql("DROP TABLE a; CREATE TABLE fresh AS SELECT 4 AS n; ALTER TABLE fresh RENAME TO a")
    assert skep.sql("SELECT n FROM backup_2; SELECT n FROM a") == ["1", "4"]


@pytest.mark.parametrize(
    "write",
    [
        "INSERT OVERWRITE TABLE t PARTITION (p='old') VALUES (2)",
        "INSERT INTO t VALUES (2, 'old')",
        "ALTER TABLE t ADD PARTITION (p='old'); INSERT OVERWRITE TABLE t VALUES (2, 'old')",
        "LOAD DATA LOCAL INPATH 'two' OVERWRITE INTO TABLE t PARTITION (p='old')",
        "CREATE TABLE u LIKE t; INSERT INTO u VALUES (2, 'old');"
        "ALTER TABLE t EXCHANGE PARTITION (p='old') WITH TABLE u",
    ],
)
def test_a_new_partition_does_not_take_the_directory_of_a_renamed_one(skep, write):
    skep.write("two", "2\n")
    skep.sql(
        "CREATE EXTERNAL TABLE t (n INT) PARTITIONED BY (p STRING);"
        "INSERT INTO t VALUES (1, 'old');"
        f"ALTER TABLE t PARTITION (p='old') RENAME TO PARTITION (p='backup'); {write}"
    )
    assert skep.sql("MSCK REPAIR TABLE t SYNC PARTITIONS") == []
    assert skep.sql("SELECT * FROM t ORDER BY n") == ["1\tbackup", "2\told"]


def test_a_rename_leaves_a_directory_that_another_reads(skep):
    skep.sql(
        "CREATE TABLE t (n INT) PARTITIONED BY (p INT); INSERT INTO t VALUES (1, 1);"
        f"CREATE EXTERNAL TABLE twin (n INT) PARTITIONED BY (p INT) LOCATION '{skep.warehouse}/t';"
        "ALTER TABLE twin ADD PARTITION (p=1);"
        "ALTER TABLE t PARTITION (p=1) RENAME TO PARTITION (p=2); ALTER TABLE t RENAME TO u"
    )
    assert skep.sql("SELECT * FROM twin; SELECT * FROM u") == ["1\t1", "1\t2"]
