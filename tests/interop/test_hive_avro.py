"""Hive and Skep read each other's Avro files."""

import json

import pytest
from real_hive import Hive

COLUMNS = """
    (n int, t tinyint, l bigint, f float, x double, b boolean, s string, c char(4), v varchar(5),
     y binary, d decimal(20,3), dt date, ts timestamp, a array<struct<p:int,q:struct<r:string>>>,
     m map<string,struct<z:date>>, u uniontype<int,string,struct<w:double>>)
"""
VALUES = """
    7, 5000000000, 1.5, 0.1, true, 'é', 'ab', 'abc', cast('raw' as binary), -12345678901234567.891,
    date '{day}', timestamp '{day} 20:04:05.678',
    array(named_struct('p', 1, 'q', named_struct('r', 'x'))),
    map('k', named_struct('z', date '{day}')),
    create_union({tag}, 1, 'two', named_struct('w', cast(3 as double)))
"""
DAYS = ["2024-07-01", "1969-12-31", "1883-01-01", "1582-10-04", "1000-02-28", "0001-01-03"]
QUERY = "select * from t"


def insert(n, day):
    return f"insert into t select {n}, " + VALUES.format(day=day, tag=n % 3)


@pytest.mark.parametrize("codec", ["null", "deflate", "snappy", "bzip2"])
def test_each_reads_what_the_other_wrote(hive, hive_folder, skep, codec):
    settings = ["set hive.exec.compress.output=true", f"set avro.output.codec={codec}"]
    create = f"create table t {COLUMNS} stored as avro"
    for statement in [*settings, create, insert(2, DAYS[4])]:
        hive.sql(statement)
    skep.sql(";".join([*settings, create, insert(2, DAYS[4])]))
    expected = hive.sql(QUERY)
    external = f"create external table other {COLUMNS} stored as avro location"
    hive.sql(f"{external} '{skep.warehouse}/t'")
    assert hive.sql("select * from other") == expected
    assert skep.sql(f"{external} '{hive_folder}/t'; select * from other") == expected


def test_hive_reads_old_times_and_nulls(hive, skep):
    inserts = [insert(n, day) for n, day in enumerate(DAYS)]
    nulls = "insert into t (n) values (9)"
    skep.sql(";".join([f"create table t {COLUMNS} stored as avro", *inserts, nulls]))
    hive.sql(f"create external table t {COLUMNS} stored as avro location '{skep.warehouse}/t'")
    rows = sorted(hive.sql(QUERY))
    assert rows == sorted(skep.sql(QUERY))
    assert [row.split("\t")[11:13] for row in rows[:-1]] == [
        [day, f"{day} 20:04:05.678"] for day in DAYS
    ]


def test_a_schema_is_resolved_as_in_hive(hive, skep):
    def table(*fields):
        schema = json.dumps({"type": "record", "name": "r", "fields": fields})
        properties = f"tblproperties ('avro.schema.literal'='{schema}')"
        return f"stored as avro location '{skep.directory}/files' {properties}"

    suit = {"type": "enum", "name": "suit", "symbols": ["CLUBS", "HEARTS"]}
    old = table(
        {"name": "n", "type": "int"},
        {"name": "old", "type": suit},
        {"name": "u", "type": ["int", "string"]},
    )
    skep.sql(
        f"create external table w {old}; insert into w select 1, 'HEARTS', create_union(1, 0, 'x')"
    )
    new = table(
        {"name": "u", "type": ["string", "int"]},
        {"name": "Renamed", "type": suit, "aliases": ["old"]},
        {"name": "n", "type": "double"},
        {"name": "added", "type": {"type": "map", "values": "long"}, "default": {"k": 2}},
        {
            "name": "micros",
            "type": {"type": "long", "logicalType": "timestamp-micros"},
            "default": 5,
        },
    )
    hive.sql(f"create external table t {new}")
    assert skep.sql(f"create external table t {new}; {QUERY}") == hive.sql(QUERY)


@pytest.mark.thorough
@pytest.mark.parametrize("release", ["hive3", "hive4"])
def test_times_survive_a_hive_in_another_zone(skep, tmp_path, release):
    times = [f"{day} 20:04:05.678" for day in DAYS]
    values = ", ".join(f"('{time}')" for time in times)
    statements = ["create table t (ts timestamp) stored as avro", f"insert into t values {values}"]
    external = "create external table other (ts timestamp) stored as avro location"
    skep.sql(";".join(statements))
    with Hive(tmp_path / "hive", release, "America/Los_Angeles") as hive:
        for statement in [*statements, f"{external} '{skep.warehouse}/t'"]:
            hive.sql(statement)
        assert hive.sql("select * from other") == times
        assert skep.sql(f"{external} '{hive.warehouse}/t'; select * from other") == times
