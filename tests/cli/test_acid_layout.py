"""What transactional tables leave on disk, and what Skep makes of files that it finds there."""

import json
import shutil

import pytest

ACID = "STORED AS ORC TBLPROPERTIES ('transactional'='true')"
INSERT_ONLY = "TBLPROPERTIES ('transactional'='true', 'transactional_properties'='insert_only')"
BUCKET = 536870912  # Bucket 0 and statement 0, in version 1 of the encoding.
NONE_OPEN = 2**63 - 1
COMPACTED = b'{"thisFileVersion":"0","dataFormat":"compacted"}'


def names(directory):
    return sorted(path.name for path in directory.iterdir())


def delta(write):
    return f"delta_{write:07}_{write:07}_0000"


def contents(root):
    return {
        path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes())
        for path in [root, *root.rglob("*")]
    }


def dump(skep, *arguments):
    result = skep.run("dump", *arguments)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def footer(skep, path):
    return json.loads(dump(skep, "--meta", path))


def error_of(skep, statements):
    result = skep.run("-S", input=statements)
    assert result.returncode == 1, result.stderr
    return result.stderr


def values(skep, table="t"):
    return [int(n) for n in skep.sql(f"SELECT n FROM {table} ORDER BY n")]


def inserts(*numbers):
    return "".join(f"INSERT INTO t VALUES ({n});" for n in numbers)


TRY_IT = f"""
    CREATE TABLE try_it (id int, a_val string, b_val string) PARTITIONED BY (prt string) {ACID};
    INSERT INTO try_it VALUES (1,'noise','bogus','p1');
    INSERT INTO try_it VALUES (2,'noise','bogus','p2'), (3,'noise','bogus','p3');
    UPDATE try_it SET b_val='bogus2' WHERE a_val='noise';
    UPDATE try_it SET b_val='bogus3' WHERE prt='p2';
    DELETE FROM try_it WHERE id=1 AND prt='p1';
    INSERT INTO try_it VALUES (1,'noise','bogus2','p3');"""


def event(operation, original, current, row):
    return (
        f'{{"operation":{operation},"originalTransaction":{original},"bucket":{BUCKET},'
        f'"rowId":0,"currentTransaction":{current},"row":{row}}}'
    )


def added(write, key, b_val):
    return event(0, write, write, f'{{"id":{key},"a_val":"noise","b_val":"{b_val}"}}')


def deleted(original, write):
    return event(2, original, write, "null")


# From each directory to its events, as Hive 3.1 leaves them.
AS_WRITTEN = {
    "prt=p1/delta_0000001_0000001_0000": [added(1, 1, "bogus")],
    "prt=p1/delete_delta_0000003_0000003_0000": [deleted(1, 3)],
    "prt=p1/delta_0000003_0000003_0000": [added(3, 1, "bogus2")],
    "prt=p1/delete_delta_0000005_0000005_0000": [deleted(3, 5)],
    "prt=p2/delta_0000002_0000002_0000": [added(2, 2, "bogus")],
    "prt=p2/delete_delta_0000003_0000003_0000": [deleted(2, 3)],
    "prt=p2/delta_0000003_0000003_0000": [added(3, 2, "bogus2")],
    "prt=p2/delete_delta_0000004_0000004_0000": [deleted(3, 4)],
    "prt=p2/delta_0000004_0000004_0000": [added(4, 2, "bogus3")],
    "prt=p3/delta_0000002_0000002_0000": [added(2, 3, "bogus")],
    "prt=p3/delete_delta_0000003_0000003_0000": [deleted(2, 3)],
    "prt=p3/delta_0000003_0000003_0000": [added(3, 3, "bogus2")],
    "prt=p3/delta_0000006_0000006_0000": [added(6, 1, "bogus2")],
}
AFTER_MINOR = {
    "prt=p1/delete_delta_0000001_0000005": [deleted(1, 3), deleted(3, 5)],
    "prt=p1/delta_0000001_0000005": [added(1, 1, "bogus"), added(3, 1, "bogus2")],
    "prt=p2/delete_delta_0000002_0000004": [deleted(2, 3), deleted(3, 4)],
    "prt=p2/delta_0000002_0000004": [
        added(2, 2, "bogus"),
        added(3, 2, "bogus2"),
        added(4, 2, "bogus3"),
    ],
    "prt=p3/delete_delta_0000002_0000006": [deleted(2, 3)],
    "prt=p3/delta_0000002_0000006": [
        added(2, 3, "bogus"),
        added(3, 3, "bogus2"),
        added(6, 1, "bogus2"),
    ],
}
AFTER_MAJOR = {
    "prt=p1/base_0000005": [],
    "prt=p2/base_0000004": [added(4, 2, "bogus3")],
    "prt=p3/base_0000006": [added(3, 3, "bogus2"), added(6, 1, "bogus2")],
}


def check_try_it(skep, expected):
    table = skep.warehouse / "try_it"
    assert names(table) == ["prt=p1", "prt=p2", "prt=p3"]
    assert {str(path.relative_to(table)) for path in table.glob("*/*")} == set(expected)
    for name, events in expected.items():
        side_files = {path.name: path.read_bytes() for path in (table / name).iterdir()}
        del side_files["bucket_00000"]
        marker = {"_metadata_acid": COMPACTED} if "base_" in name else {}
        assert side_files == {"_orc_acid_version": b"2", **marker}

        file = table / name / "bucket_00000"
        assert dump(skep, file).splitlines() == events
        count = len(events)
        last_keys = [f"{json.loads(e)['originalTransaction']},{BUCKET},0;" for e in events[-1:]]
        assert footer(skep, file)["userMetadata"] == {
            "hive.acid.key.index": "".join(last_keys),
            "hive.acid.stats": f"0,0,{count}" if "delete_" in name else f"{count},0,0",
            "hive.acid.version": "2",
        }
    assert sorted(skep.sql("SELECT * FROM try_it")) == [
        "1\tnoise\tbogus2\tp3",
        "2\tnoise\tbogus3\tp2",
        "3\tnoise\tbogus2\tp3",
    ]


def test_directories_side_files_and_events_through_both_compactions(skep):
    skep.sql(TRY_IT)
    check_try_it(skep, AS_WRITTEN)
    message = error_of(skep, "ALTER TABLE try_it COMPACT 'minor'")
    assert "you must specify a partition to compact for partitioned tables" in message.lower()

    expected, history = AS_WRITTEN, []
    for kind, result in (("minor", AFTER_MINOR), ("major", AFTER_MAJOR)):
        for value in ("p1", "p2", "p3"):
            skep.sql(f"ALTER TABLE try_it PARTITION (prt='{value}') COMPACT '{kind}'")
            expected = {name: events for name, events in expected.items() if value not in name}
            expected |= {name: events for name, events in result.items() if value in name}
            check_try_it(skep, expected)
            number = str(len(history) + 1)
            history.append([number, "default", "try_it", f"prt={value}", kind.upper(), "succeeded"])
    assert [row.split("\t")[:6] for row in skep.sql("SHOW COMPACTIONS")] == history


def test_dump_prints_every_type_as_orc_tools_does(skep):
    cases = {
        "true": "true",
        "-127Y": "-127",
        "32767S": "32767",
        "9223372036854775807L": "9223372036854775807",
        "cast(0.5 AS float)": "0.5",
        "-2.25D": "-2.25",
        "cast(1.5 AS decimal(38,3))": '"1.5"',
        r"""'é "q" \\ \t\n\001'""": r'"é \"q\" \\ \t\n\u0001"',
        "cast('ab' AS varchar(5))": '"ab"',
        "unhex('00FF41')": "[0,255,65]",
        "date '2024-02-29'": '"2024-02-29"',
        "timestamp '1969-12-31 23:59:58'": '"1969-12-31 23:59:58.0"',
        "timestamp '2020-01-02 03:04:05.000000006'": '"2020-01-02 03:04:05.000000006"',
        "array(1, NULL)": "[1,null]",
        "map('k', array(2))": '[{"_key":"k","_value":[2]}]',
        "named_struct('a', 1, 'b', named_struct('c', 'x'))": '{"a":1,"b":{"c":"x"}}',
        "create_union(1, 7, 'seven')": '"seven"',
        "cast(NULL AS int)": "null",
    }
    query = "SELECT " + ", ".join(f"{value} AS c{n}" for n, value in enumerate(cases))
    row = "{" + ",".join(f'"c{n}":{text}' for n, text in enumerate(cases.values())) + "}"
    skep.sql(f"CREATE TABLE plain STORED AS ORC AS {query}; CREATE TABLE t {ACID} AS {query}")
    assert dump(skep, skep.warehouse / "plain/000000_0") == row + "\n"
    events = dump(skep, skep.warehouse / "t" / delta(1) / "bucket_00000")
    assert events == event(0, 1, 1, row) + "\n"


def test_the_footer_has_the_last_key_of_each_stripe(skep):
    skep.sql(f"""
        CREATE TABLE t (n int) STORED AS ORC TBLPROPERTIES
            ('transactional'='true', 'orc.stripe.row.count'='3000', 'orc.compress'='SNAPPY');
        INSERT INTO t {skep.numbers(10_000)}""")
    file = skep.warehouse / "t" / delta(1) / "bucket_00000"
    meta = footer(skep, file)
    assert (meta["numberOfRows"], meta["compression"]) == (10_000, "SNAPPY")
    assert meta["fileLength"] == file.stat().st_size
    assert meta["schemaString"] == (
        "struct<operation:int,originalTransaction:bigint,bucket:int,rowId:bigint,"
        "currentTransaction:bigint,row:struct<n:int>>"
    )
    counts = [stripe["rowCount"] for stripe in meta["stripes"]]
    assert len(counts) > 1 and meta["stripes"][0]["offset"] == len("ORC")
    assert meta["userMetadata"]["hive.acid.key.index"] == "".join(
        f"1,{BUCKET},{sum(counts[: n + 1]) - 1};" for n in range(len(counts))
    )
    row_ids = [json.loads(line)["rowId"] for line in dump(skep, file).splitlines()]
    assert row_ids == list(range(10_000))


@pytest.mark.parametrize("name", ["missing", "notes.txt", "folder"])
def test_dump_names_what_it_cannot_read(skep, name):
    skep.write("notes.txt", "This is no ORC file.\n")
    (skep.directory / "folder").mkdir()
    result = skep.run("dump", name)
    assert (result.returncode, result.stdout) == (1, "")
    assert name in result.stderr and "Please report" not in result.stderr
    assert not skep.warehouse.exists()


def compact(skep, *settings):
    result = skep.run("compact", *(f"--hiveconf=hive.compactor.{one}" for one in settings))
    assert result.returncode == 0, result.stderr
    return names(skep.warehouse / "t")


def test_the_eleventh_delta_starts_a_major_compaction_if_there_is_no_base(skep):
    skep.sql(f"CREATE TABLE t (n int) {ACID}; {inserts(*range(10))}")
    assert compact(skep) == [delta(n) for n in range(1, 11)]
    skep.sql("DELETE FROM t WHERE n = 0")
    assert compact(skep) == ["base_0000011"]
    assert values(skep) == list(range(1, 10))


def test_deltas_are_weighed_against_the_base_before_they_are_counted(skep):
    skep.sql(f"CREATE TABLE t (n int) {ACID}; INSERT OVERWRITE TABLE t SELECT 1; {inserts(2, 3)}")
    # The three files are much the same size, so the deltas come to about twice the base.
    untouched = ["base_0000001", delta(2), delta(3)]
    assert compact(skep, "delta.pct.threshold=3", "delta.num.threshold=2") == untouched
    merged = ["base_0000001", "delta_0000002_0000003"]
    assert compact(skep, "delta.pct.threshold=3", "delta.num.threshold=1") == merged
    assert compact(skep, "delta.pct.threshold=0.5", "delta.num.threshold=0") == ["base_0000003"]
    assert values(skep) == [1, 2, 3]


@pytest.mark.parametrize(
    ("properties", "settings", "expected"),
    [
        ({"delta.num": 1, "delta.pct": 3}, [], ["base_0000001", "delta_0000002_0000003"]),
        ({"delta.pct": 3}, [], ["base_0000001", delta(2), delta(3)]),
        ({"delta.pct": 1}, ["delta.pct.threshold=100"], ["base_0000003"]),
    ],
)
def test_a_table_overrides_the_thresholds(skep, properties, settings, expected):
    skep.sql(f"CREATE TABLE t (n int) {ACID}; INSERT OVERWRITE TABLE t SELECT 1; {inserts(2, 3)}")
    for name, value in properties.items():
        key = f"compactorthreshold.hive.compactor.{name}.threshold"
        skep.sql(f"ALTER TABLE t SET TBLPROPERTIES ('{key}'='{value}')")
    assert compact(skep, *settings) == expected


def test_no_auto_compaction_stops_only_the_initiator(skep):
    skep.sql(f"""CREATE TABLE t (n int) {ACID}; {inserts(1, 2)}
        ALTER TABLE t SET TBLPROPERTIES ('no_auto_compaction'='true')""")
    assert compact(skep, "delta.num.threshold=1") == [delta(1), delta(2)]
    skep.sql("ALTER TABLE t COMPACT 'major'")
    assert names(skep.warehouse / "t") == ["base_0000002"]


def test_a_session_initiates_only_when_told_to_and_only_where_it_wrote(skep):
    skep.sql(f"""SET hive.compactor.delta.num.threshold=1;
        CREATE TABLE t (n int) PARTITIONED BY (d int) {ACID};
        INSERT INTO t VALUES (1, 1), (2, 2); INSERT INTO t VALUES (3, 1), (4, 2);
        SET hive.compactor.initiator.on=true; INSERT INTO t VALUES (5, 2)""")
    assert names(skep.warehouse / "t/d=1") == [delta(1), delta(2)]
    assert names(skep.warehouse / "t/d=2") == ["base_0000003"]


def test_the_initiator_gives_up_after_two_failures_and_says_why(skep):
    skep.sql(f"CREATE TABLE t (n int) {ACID}; {inserts(1, 2)}")
    file = skep.warehouse / "t" / delta(2) / "bucket_00000"
    intact = file.read_bytes()
    file.write_bytes(intact[:-20])
    one_round = ("compact", "--hiveconf=hive.compactor.delta.num.threshold=1")
    for _ in range(2):
        result = skep.run(*one_round)
        assert result.returncode == 1 and str(file) in result.stderr
    file.write_bytes(intact)
    assert skep.run(*one_round).returncode == 1
    assert names(skep.warehouse / "t") == [delta(1), delta(2)]
    history = [row.split("\t") for row in skep.sql("SHOW COMPACTIONS")]
    assert [row[5] for row in history] == ["failed", "failed", "attempted"]
    assert str(file) in history[0][10] and "failed" in history[2][10]
    skep.sql("ALTER TABLE t COMPACT 'major' AND WAIT")
    assert names(skep.warehouse / "t") == ["base_0000002"]


@pytest.mark.parametrize("directories", ["*delta_*", "delete_delta_*"])
def test_deletes_hold_when_files_have_an_attempt_suffix(skep, directories):
    skep.sql(f"CREATE TABLE t (n int) {ACID}; {inserts(11, 12)} DELETE FROM t WHERE n = 11")
    for file in list((skep.warehouse / "t").glob(f"{directories}/bucket_00000")):
        file.rename(file.with_name("bucket_00000_0"))
    assert values(skep) == [12]
    for kind in ("minor", "major"):
        skep.sql(f"ALTER TABLE t COMPACT '{kind}'")
        assert values(skep) == [12]


def test_a_streaming_file_ends_at_its_last_whole_flush_length(skep):
    skep.sql(f"CREATE TABLE t (n int) {ACID}; INSERT INTO t VALUES (1), (2)")
    file = skep.warehouse / "t" / delta(1) / "bucket_00000"
    side_file = file.with_name("bucket_00000_flush_length")
    length = file.stat().st_size.to_bytes(8, "big")
    side_file.write_bytes(length)
    assert values(skep) == [1, 2]
    file.write_bytes(file.read_bytes() + b"half of the next stripe")
    side_file.write_bytes((3).to_bytes(8, "big") + length + b"\0\0\0")
    assert values(skep) == [1, 2]
    side_file.write_bytes(b"\0\0\0")
    assert values(skep) == []


@pytest.mark.parametrize("kind", ["minor", "major"])
def test_two_runs_of_one_compaction_count_once(skep, kind):
    skep.sql(f"""CREATE TABLE t (n int) {ACID}; {inserts(1, 2, 3, 4)} DELETE FROM t WHERE n = 4;
        ALTER TABLE t COMPACT '{kind}'""")
    for directory in list((skep.warehouse / "t").iterdir()):
        shutil.copytree(directory, f"{directory}_v0000007")
        directory.rename(f"{directory}_v0000009")
    assert values(skep) == [1, 2, 3]
    skep.sql(f"{inserts(5)} ALTER TABLE t COMPACT 'major'")
    assert names(skep.warehouse / "t") == ["base_0000006"]
    assert values(skep) == [1, 2, 3, 5]


@pytest.mark.parametrize("kind", ["minor", "major"])
def test_adoption_drops_the_transactions_of_another_metastore_from_names(skep, kind):
    skep.sql(f"""CREATE TABLE made (n int) {ACID}; INSERT INTO made VALUES (1), (2);
        DELETE FROM made WHERE n = 2; ALTER TABLE made COMPACT '{kind}'""")
    compacted = names(skep.warehouse / "made")
    partition = skep.warehouse / "t" / "p=1"
    for name in compacted:
        shutil.copytree(skep.warehouse / "made" / name, partition / f"{name}_v0009999")
        (partition / f"{name}_v0000007").mkdir()  # An earlier run, which failed.
    skep.sql(f"CREATE TABLE t (n int) PARTITIONED BY (p int) {ACID}; MSCK REPAIR TABLE t")
    assert names(partition) == compacted
    assert values(skep) == [1]


def test_an_adopted_base_counts_though_its_last_write_aborted(skep):
    skep.sql(f"CREATE TABLE made (n int) {ACID}; INSERT OVERWRITE TABLE made VALUES (1)")
    shutil.copytree(
        skep.warehouse / "made/base_0000001", skep.warehouse / "t/base_0000002_v0009999"
    )
    skep.sql(f"""CREATE TABLE t (n int) STORED AS ORC TBLPROPERTIES (
        'transactional'='true', 'skep.valid.write.ids'='db.t:2:{NONE_OPEN}::2')""")
    assert (skep.warehouse / "t/base_0000002/_metadata_acid").read_bytes() == COMPACTED
    assert values(skep) == [1]


def test_plain_files_in_a_delta_survive_both_compactions(skep):
    skep.sql(f"CREATE TABLE plain STORED AS ORC AS {skep.numbers(3)}")
    shutil.copytree(skep.warehouse / "plain", skep.warehouse / "t" / delta(1))
    skep.sql(f"CREATE TABLE t (n int) {ACID}; {inserts(3)} DELETE FROM t WHERE n = 1")
    query = "SELECT n, row__id.writeid, row__id.rowid FROM t ORDER BY n"
    for step in ("", "ALTER TABLE t COMPACT 'minor'", "ALTER TABLE t COMPACT 'major'"):
        skep.sql(step)
        assert skep.sql(query) == ["0\t1\t0", "2\t1\t2", "3\t2\t0"]


def test_converted_rows_keep_distinct_ids(skep):
    skep.sql("""CREATE TABLE t (n int) STORED AS ORC;
        INSERT INTO t VALUES (1), (2), (3); INSERT INTO t VALUES (4), (5);
        ALTER TABLE t SET TBLPROPERTIES ('transactional'='true'); DELETE FROM t WHERE n = 4""")
    first_write = "delete_delta_10000001_10000001_0000"
    assert names(skep.warehouse / "t") == ["000000_0", "000000_0_copy_1", first_write]
    skep.sql("ALTER TABLE t COMPACT 'major' AND WAIT; DELETE FROM t WHERE n = 2")
    assert names(skep.warehouse / "t") == ["base_10000001", "delete_delta_10000002_10000002_0000"]
    assert skep.sql("SELECT ROW__ID, n FROM t ORDER BY n") == [
        f'{{"writeid":0,"bucketid":{BUCKET},"rowid":{n - 1}}}\t{n}' for n in (1, 3, 5)
    ]


def test_originals_are_numbered_in_the_text_order_of_their_names(skep):
    skep.sql(f"""CREATE TABLE t (n int) STORED AS ORC; {inserts(*range(12))}
        ALTER TABLE t SET TBLPROPERTIES ('transactional'='true')""")
    query = "SELECT n FROM (SELECT n, row__id.rowid AS r FROM t) q ORDER BY r"
    expected = sorted(str(n) for n in range(12))
    assert skep.sql(query) == expected
    skep.sql("ALTER TABLE t COMPACT 'major'")
    assert names(skep.warehouse / "t") == ["base_-9223372036854775808"]
    assert skep.sql(query) == expected


def test_a_table_is_restored_into_a_new_warehouse(skep):
    create = f"CREATE TABLE t (n int) PARTITIONED BY (d int) {ACID};"
    skep.sql(f"""{create} INSERT INTO t VALUES (1, 1), (2, 1);
        ALTER TABLE t PARTITION (d=1) COMPACT 'major' AND WAIT;
        INSERT INTO t VALUES (3, 1); DELETE FROM t WHERE n = 1""")
    backup = skep.warehouse.rename(skep.directory / "backup")
    shutil.copytree(backup / "t", skep.warehouse / "t")
    skep.sql(f"{create} ALTER TABLE t ADD PARTITION (d=1)")
    assert values(skep) == [2, 3]
    skep.sql("INSERT INTO t VALUES (4, 1)")
    assert skep.sql("SELECT n, row__id.writeid FROM t ORDER BY n") == ["2\t1", "3\t2", "4\t4"]


def test_an_insert_only_table_passes_over_what_was_overwritten(skep):
    skep.sql(f"""CREATE TABLE t (n int) STORED AS ORC {INSERT_ONLY}; {inserts(1)}
        INSERT OVERWRITE TABLE t SELECT 2; INSERT OVERWRITE TABLE t SELECT 3; {inserts(4)}""")
    assert names(skep.warehouse / "t") == ["base_0000002", "base_0000003", delta(1), delta(4)]
    assert values(skep) == [3, 4]
    assert compact(skep) == ["base_0000004"]
    assert values(skep) == [3, 4]


@pytest.fixture
def elsewhere(skep):
    """Another warehouse's table. Writes 1 to 3 insert their own number, and write 4 deletes 1."""
    script = f"CREATE TABLE t (n int) {ACID}; {inserts(1, 2, 3)} DELETE FROM t WHERE n = 1"
    skep.sql(script, "--warehouse", "other")
    return skep.directory / "other/t"


def over(location, properties, kind=""):
    pairs = ", ".join(f"'{key}'='{value}'" for key, value in properties.items())
    create = f"CREATE {kind} TABLE t (n int) STORED AS ORC LOCATION '{location}'"
    return f"{create} TBLPROPERTIES ({pairs});"


@pytest.mark.parametrize(
    ("kind", "properties"),
    [
        ("", {"transactional": "true"}),
        ("", {"comment": "neither external nor transactional"}),
        ("EXTERNAL", {"transactional": "true"}),
        ("EXTERNAL", {"external.table.purge": "true"}),
    ],
)
def test_a_table_from_elsewhere_is_read_and_never_changed(skep, elsewhere, kind, properties):
    before = contents(elsewhere)
    created = skep.run("-e", over(elsewhere, properties, kind))
    assert created.returncode == 0 and "aborted" in created.stderr
    assert values(skep) == [2, 3]
    skep.sql("CREATE TABLE plain STORED AS ORC AS SELECT 9 AS n")
    for statement in (
        "INSERT INTO t VALUES (9)",
        "INSERT OVERWRITE TABLE t SELECT 9",
        "UPDATE t SET n = 9",
        "DELETE FROM t",
        "MERGE INTO t USING plain p ON t.n = p.n WHEN NOT MATCHED THEN INSERT VALUES (p.n)",
        f"LOAD DATA LOCAL INPATH '{skep.warehouse}/plain' INTO TABLE t",
        "TRUNCATE TABLE t",
        "ALTER TABLE t COMPACT 'major' AND WAIT",
    ):
        assert "skep.adopt" in error_of(skep, statement), statement
    assert skep.run("compact", "--hiveconf=hive.compactor.delta.num.threshold=1").returncode == 0
    skep.sql("ALTER TABLE t RENAME TO u")
    assert values(skep, "u") == [2, 3]
    skep.sql("DROP TABLE u PURGE")
    assert contents(elsewhere) == before


def test_partitions_from_elsewhere_outlive_every_drop(skep, elsewhere):
    root = skep.directory / "partitioned"
    for name in ("d=1", "d=2"):
        shutil.copytree(elsewhere, root / name)
    before = contents(root)
    rows = skep.sql(f"""CREATE DATABASE db; USE db;
        CREATE TRANSACTIONAL TABLE t (n int) PARTITIONED BY (d int) LOCATION '{root}';
        ALTER TABLE t ADD PARTITION (d=1) PARTITION (d=2) PARTITION (d=3);
        ALTER TABLE t DROP PARTITION (d=1); SELECT * FROM t ORDER BY n;
        USE default; DROP DATABASE db CASCADE""")
    assert rows == ["2\t2", "3\t2"]
    assert contents(root) == before


@pytest.mark.parametrize("when", ["create", "alter"])
def test_adoption_continues_above_the_highest_write_id(skep, elsewhere, when):
    if when == "create":
        skep.sql(over(elsewhere, {"transactional": "true", "skep.adopt": "true"}))
    else:
        skep.sql(over(elsewhere, {"comment": "read-only at first"}, "EXTERNAL"))
        skep.sql("ALTER TABLE t SET TBLPROPERTIES ('skep.adopt'='true')")
    skep.sql("UPDATE t SET n = 30 WHERE n = 3")
    assert skep.sql("SELECT n, row__id.writeid FROM t ORDER BY n") == ["2\t2", "30\t5"]
    skep.sql("ALTER TABLE t COMPACT 'major'")
    assert names(elsewhere) == ["base_0000005"]
    assert values(skep) == [2, 30]


@pytest.mark.parametrize("merged", [False, True])
@pytest.mark.parametrize(
    ("write_ids", "expected"),
    [
        (f"4:{NONE_OPEN}::", [2, 3]),
        (f"2:{NONE_OPEN}::", [1, 2]),
        (f"4:{NONE_OPEN}::2,4", [1, 3]),
        ("4:3:3:", [2]),
        (f"0:{NONE_OPEN}::", []),
    ],
)
def test_a_list_of_valid_write_ids_holds_through_adoption(
    skep, elsewhere, write_ids, expected, merged
):
    if merged:
        skep.sql("ALTER TABLE t COMPACT 'minor'", "--warehouse", "other")
    properties = {"transactional": "true", "skep.valid.write.ids": f"db.t:{write_ids}"}
    created = skep.run("-e", over(elsewhere, properties))
    assert created.returncode == 0 and "Warning" not in created.stderr
    assert values(skep) == expected
    skep.sql(f"ALTER TABLE t SET TBLPROPERTIES ('skep.adopt'='true'); {inserts(5)}")
    assert skep.run("compact").returncode == 0
    assert values(skep) == [*expected, 5]
    for kind in ("minor", "major"):
        skep.sql(f"ALTER TABLE t COMPACT '{kind}'")
        assert values(skep) == [*expected, 5]
    assert names(elsewhere) == ["base_0000005"]


def test_adopted_aborted_writes_start_a_major_compaction(skep, elsewhere):
    write_ids = f"db.t:4:{NONE_OPEN}::2,4"
    table = shutil.copytree(elsewhere, skep.warehouse / "t")
    skep.sql(over(table, {"skep.adopt": "true", "skep.valid.write.ids": write_ids}) + inserts(5))
    assert compact(skep, "abortedtxn.threshold=2") == [*names(elsewhere), delta(5)]
    assert compact(skep, "abortedtxn.threshold=1") == ["base_0000005"]
    assert values(skep) == [1, 3, 5]


@pytest.mark.parametrize("write_ids", ["4", "db.t:x:1::", "db.t:4:1:2;3:"])
def test_a_malformed_list_is_refused(skep, elsewhere, write_ids):
    statement = over(elsewhere, {"skep.valid.write.ids": write_ids}, "EXTERNAL")
    assert "not a list of valid write ids" in error_of(skep, statement)
    assert skep.sql("SHOW TABLES") == []


def test_an_adopted_list_does_not_hide_later_writes(skep, elsewhere):
    root = skep.directory / "partitioned"
    shutil.copytree(elsewhere, root / "d=1")
    skep.sql(f"""
        CREATE EXTERNAL TABLE t (n int) PARTITIONED BY (d int) STORED AS ORC LOCATION '{root}'
        TBLPROPERTIES ('skep.adopt'='true', 'skep.valid.write.ids'='db.t:4:{NONE_OPEN}::');
        ALTER TABLE t ADD PARTITION (d=1); INSERT INTO t VALUES (50, 1), (60, 9);
        ALTER TABLE t DROP PARTITION (d=9); ALTER TABLE t ADD PARTITION (d=9)""")
    assert values(skep) == [2, 3, 50, 60]
    definition = "\n".join(skep.sql("SHOW CREATE TABLE t"))
    skep.sql(f"DROP TABLE t; {definition}; ALTER TABLE t ADD PARTITION (d=1) PARTITION (d=9)")
    assert values(skep) == [2, 3, 50, 60]


def test_no_write_goes_beneath_a_base_that_was_copied_in(skep, elsewhere):
    skep.sql("ALTER TABLE t COMPACT 'major'", "--warehouse", "other")
    skep.sql(f"CREATE TABLE t (n int) {ACID}")
    shutil.copytree(elsewhere, skep.warehouse / "t", dirs_exist_ok=True)
    assert "skep.adopt" in error_of(skep, inserts(9))
    skep.sql(f"ALTER TABLE t SET TBLPROPERTIES ('skep.adopt'='true'); {inserts(9)}")
    assert values(skep) == [2, 3, 9]
