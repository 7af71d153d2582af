"""A scan decodes a column only for the rows that passed, and a struct only in its used fields."""

import json
import random
import re
from datetime import date, datetime, timedelta

import pytest

ROWS = 9000
COLUMNS = {
    "id": "int",
    "luck": "int",
    "flag": "boolean",
    "runs": "smallint",
    "wide": "bigint",
    "real": "double",
    "price": "decimal(18,2)",
    "huge": "decimal(30,0)",
    "word": "string",
    "text": "string",
    "day": "date",
    "at": "timestamp",
    "items": "array<struct<a:int,b:string>>",
    "tags": "map<string,int>",
    "info": "struct<x:int,inner:struct<y:string,z:int>,pad:string>",
}
LAYOUTS = {
    "orc": "STORED AS ORC TBLPROPERTIES ('orc.stripe.row.count'='7000')",
    "small_blocks": "STORED AS ORC TBLPROPERTIES ('orc.compress.size'='4096')",
    "parquet": "STORED AS PARQUET",
    "small_groups": "STORED AS PARQUET TBLPROPERTIES ('parquet.block.size'='500000')",
    "acid": "STORED AS ORC TBLPROPERTIES ('transactional'='true')",
}
CONDITIONS = {
    "luck = 7": lambda row: row["luck"] == 7,
    "luck < 90": lambda row: row["luck"] < 90,
    "luck < 50 AND word = 'w1'": lambda row: row["luck"] < 50 and row["word"] == "w1",
    "luck = 3 OR runs IS NULL": lambda row: row["luck"] == 3 or row["runs"] is None,
    # Whole batches are passed over, at the start and in the middle.
    "id + 0 IN (4500, 8999)": lambda row: row["id"] in (4500, 8999),
    "id % 2500 < 3": lambda row: row["id"] % 2500 < 3,
    "id % 4100 < 3": lambda row: row["id"] % 4100 < 3,
}


def make_rows():
    draw = random.Random(1)

    def maybe(value):
        return None if draw.random() < 0.1 else value

    def row(number):
        moment = datetime(2001, 1, 1) + timedelta(seconds=draw.randrange(10**8))
        inner = {"y": maybe(f"y{number}"), "z": number}
        return {
            "id": number,
            "luck": draw.randrange(100),
            "flag": maybe(draw.random() < 0.5),
            "runs": maybe(number // 7 - 500),
            "wide": maybe(draw.getrandbits(draw.choice([5] * 30 + [62])) - 9),
            "real": maybe(number + 0.25),
            "price": maybe(f"{draw.getrandbits(draw.choice([9, 20, 52])) + 1}.25"),
            "huge": maybe(10**25 + number) if number % 2 else None,
            "word": maybe(f"w{draw.randrange(3)}"),
            "text": maybe(f"{number}" + "x" * draw.randrange(30)),
            "day": maybe(str(date(2020, 1, 1) + timedelta(number % 400))),
            "at": maybe(str(moment)),
            "items": maybe([{"a": i, "b": f"b{number}"} for i in range(draw.randrange(5))]),
            "tags": maybe({f"k{i}": maybe(number) for i in range(draw.randrange(3))}),
            "info": maybe(
                {"x": maybe(number), "inner": maybe(inner), "pad": draw.randbytes(40).hex()}
            ),
        }

    return [row(number) for number in range(ROWS)]


def shown(value):
    if isinstance(value, str):
        return value
    return "NULL" if value is None else json.dumps(value, separators=(",", ":"))


def load(skep, layout, names):
    rows = make_rows()
    skep.write("rows.json", "".join(json.dumps(row) + "\n" for row in rows))
    declared = ", ".join(f"`{name}` {COLUMNS[name]}" for name in names).replace(
        "inner:", "`inner`:"
    )
    skep.sql(f"""
        CREATE TABLE source ({declared}) STORED AS JSONFILE;
        LOAD DATA LOCAL INPATH 'rows.json' INTO TABLE source;
        CREATE TABLE t ({declared}) {LAYOUTS[layout]};
        INSERT INTO t SELECT * FROM source ORDER BY id;
    """)
    if layout == "acid":
        skep.sql("DELETE FROM t WHERE id % 11 = 5")
        rows = [row for row in rows if row["id"] % 11 != 5]
    return rows


# A wide decimal leaves an ORC stripe to the library's decoder.
@pytest.mark.parametrize("left_out", ["huge", None])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_rows_that_pass_keep_their_values(skep, layout, left_out):
    names = [name for name in COLUMNS if name != left_out]
    rows = load(skep, layout, names)
    for condition, holds in CONDITIONS.items():
        expected = ["\t".join(shown(row[name]) for name in names) for row in rows if holds(row)]
        assert skep.sql(f"SELECT * FROM t WHERE {condition}") == expected, condition


@pytest.mark.parametrize("layout", LAYOUTS)
def test_only_the_used_fields_of_a_struct_are_read(skep, layout):
    rows = load(skep, layout, ["id", "luck", "items", "info"])

    def field(value, *path):
        return value if value is None or not path else field(value[path[0]], *path[1:])

    query = "SELECT info.x, info.`inner`.y, items.a FROM t WHERE luck < 30"
    assert skep.sql(query) == [
        "\t".join(
            shown(value)
            for value in (
                field(row["info"], "x"),
                field(row["info"], "inner", "y"),
                row["items"] and [item["a"] for item in row["items"]],
            )
        )
        for row in rows
        if row["luck"] < 30
    ]
    whole = "SELECT info.x, info.`inner`, info.`inner`.z FROM t WHERE id = 8"
    info = next(row["info"] for row in rows if row["id"] == 8)
    parts = field(info, "x"), field(info, "inner"), field(info, "inner", "z")
    assert skep.sql(whole) == ["\t".join(map(shown, parts))]

    def bytes_read(columns):
        plan = "\n".join(skep.sql(f"EXPLAIN ANALYZE SELECT {columns} FROM t"))
        return int(re.search(r"read: .* ([\d,]+) bytes", plan)[1].replace(",", ""))

    assert bytes_read("info.x") < bytes_read("info") / 3


@pytest.mark.parametrize("key", ["wide", "text", "`real`", "`at`"])
def test_a_top_n_drops_only_rows_that_cannot_be_in_it(skep, key):
    name = key.strip("`")
    rows = load(skep, "orc", ["id", name])
    nulls = [row for row in rows if row[name] is None]
    for direction in ["ASC", "DESC"]:
        values = [row for row in rows if row[name] is not None]
        values.sort(key=lambda row: row[name], reverse=direction == "DESC")
        for place, ordered in {"FIRST": nulls + values, "LAST": values + nulls}.items():
            for count in [5, len(nulls) + 5]:
                query = (
                    f"SELECT id FROM t ORDER BY {key} {direction} NULLS {place}, id LIMIT {count}"
                )
                assert skep.sql(query) == [str(row["id"]) for row in ordered[:count]], query
