"""No change to one byte of Skep's own ORC and Parquet files changes an answer in silence.

A server runs the queries, since it spares each of them the start of a process.
"""

import random

import pytest
from hiveserver_client import ServerError

# With ten kinds of table, that is a thousand in all.
CHANGES = 100
ROWS = """
    SELECT n, concat('w', n * 7 % 50) AS word, n / 7 AS share,
        cast(n / 4 AS DECIMAL(9,2)) AS price, if(n % 9 = 0, NULL, date_add('2020-01-01', n)) AS day,
        array(n, n % 3) AS list, map('k', named_struct('a', n)) AS nested"""
QUERIES = [
    "SELECT sum(hash(n, word, share, price, day, list, nested)) FROM t",
    "SELECT sum(hash(n, word, share, price, day)) FROM t",  # Skep's own decoder takes these.
    "SELECT count(*), sum(share) FROM t WHERE n BETWEEN 250 AND 320 AND word = 'w7'",
    "SELECT count(*) FROM t",
]
INDEXES = "'orc.row.index.stride'='100', 'orc.bloom.filter.columns'='word'"
TABLES = {
    **{
        f"orc-{codec}": f"ORC TBLPROPERTIES ({INDEXES}, 'orc.compress'='{codec}')"
        for codec in ["NONE", "ZLIB", "SNAPPY", "ZSTD", "LZ4"]
    },
    "acid": f"ORC TBLPROPERTIES ({INDEXES}, 'orc.compress'='NONE', 'transactional'='true')",
    **{
        f"parquet-{codec}": f"PARQUET TBLPROPERTIES ('parquet.compression'='{codec}')"
        for codec in ["UNCOMPRESSED", "SNAPPY", "GZIP", "ZSTD"]
    },
}


@pytest.mark.parametrize("kind", TABLES)
def test_a_changed_byte_gives_the_same_answer_or_an_error(skep, client, kind):
    client.sql(f"CREATE TABLE t STORED AS {TABLES[kind]} AS {ROWS} FROM ({skep.numbers(600)}) s")
    if kind == "acid":
        client.sql("UPDATE t SET share = 0 WHERE n % 4 = 1")
    files = sorted(path for path in (skep.warehouse / "t").rglob("[!_.]*") if path.is_file())
    answers = [client.sql(query) for query in QUERIES]
    chance = random.Random(kind)
    errors = 0
    for _ in range(CHANGES):
        file = chance.choice(files)
        sound = file.read_bytes()
        # Indexes lie at the start and footers at the end, so those get more than their share.
        places = range(len(sound))
        place = chance.choice(chance.choice([places, places, places[:1500], places[-400:]]))
        damaged = bytearray(sound)
        damaged[place] ^= chance.randrange(1, 256)
        file.write_bytes(damaged)
        for query, answer in zip(QUERIES, answers, strict=True):
            try:
                assert client.sql(query) == answer, f"byte {place} of {file}: {query}"
            except ServerError as error:
                assert str(file) in str(error)
                errors += 1
        file.write_bytes(sound)
    assert errors > CHANGES
