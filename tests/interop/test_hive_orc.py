"""Skep skips by the statistics and Bloom filters in Hive's ORC files, and loses no row."""

import pytest

ROWS = 50_000


@pytest.mark.parametrize("hive_process", ["hive3"], indirect=True, scope="session")
@pytest.mark.parametrize("codec", ["ZLIB", "LZO"])
def test_filters_find_their_rows(hive, hive_folder, skep, codec):
    hive.sql(f"""
        create table t stored as orc tblproperties ('orc.compress'='{codec}',
          'orc.row.index.stride'='1000', 'orc.bloom.filter.columns'='mixed,s,d,x')
        as select n, n * 7919 % {ROWS} mixed, concat('é', n) s, date_add('2000-01-01', n) d, n / 4 x
        from ({skep.numbers(ROWS)}) numbers
    """)
    skep.sql(f"""CREATE EXTERNAL TABLE t (n INT, mixed INT, s STRING, d DATE, x DOUBLE)
                 STORED AS ORC LOCATION '{hive_folder / "t"}'""")
    for n in [0, 999, 1000, 31_234, ROWS - 1]:
        tests = [f"n = {n}", f"mixed = {n * 7919 % ROWS}", f"s = 'é{n}'", f"x = {n / 4}"]
        for test in [*tests, f"d = date_add('2000-01-01', {n})"]:
            assert skep.sql(f"SELECT n, s FROM t WHERE {test}") == [f"{n}\té{n}"], test

    plan = skep.sql("EXPLAIN ANALYZE SELECT n FROM t WHERE mixed = 7919")
    (read,) = [line for line in plan if "read:" in line]
    assert int(read.split()[-2].replace(",", "")) < ROWS / 4
