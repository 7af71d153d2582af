"""Skep and Hive read the same values from awkward text, and write the same bytes."""

import pytest

only_hive3 = pytest.mark.parametrize("hive_process", ["hive3"], indirect=True, scope="session")

SERDE2 = "org.apache.hadoop.hive.serde2"
CSV = f"(a string, b string, c string) row format serde '{SERDE2}.OpenCSVSerde'"
CSV_LINES = r'''
plain,"red,blue",
"7"" nail","say \"hi\"","back\\slash"
C:\temp,\N,""
"open,never,closed

a,  "spaced" ,mid"dle"quote
x"y,z",""""
1,2,3,4
'q;r';'it''s';é|'
'''
JSON = f"""
    (n int, x double, d decimal(5,2), b boolean, s string, c char(3), day date, ts timestamp,
     m map<int,string>, r struct<a:array<bigint>,z:varchar(2)>)
    row format serde '{SERDE2}.JsonSerDe'
"""
JSON_LINES = r"""
{"N": 1.9, "x": 1, "d": 1.005, "b": "TRUE", "s": 1.50, "c": "a", "other": {"n": [2]}}
{"n": 1, "n": -2, "x": 1e10, "d": "x", "b": 1, "s": "q\"\\\u00e9/", "day": "2024-02-30"} spare
{"ts": "2024-05-06 07:08:09.5", "m": {"2": "a", "1": null, "02": "b"}, "d": 1.5}
{"n": 4, "r": {"A": [1, null], "z": "cut"}, "s": true}
{}
"""
REGEX = f"""
    (n int, x double, d decimal(4,1), b boolean, day date, s string)
    row format serde '{SERDE2}.RegexSerDe'
    with serdeproperties ('input.regex'='([^,]*),([^,]*),([^,]*),(?:([^,]+))?,([^,]*)(?:,(.*))?')
"""
REGEX_LINES = r"""
+1, 1e2,1.25,TRUE,2024-5-6,\N
1.5,1d, 2 ,yes,2024-02-30,
 1,inf,much,,soon
no match
"""
TABLES = {
    "csv": (CSV, CSV_LINES),
    "csv_marks": (
        CSV
        + """ with serdeproperties ('separatorChar'='\\073', 'quoteChar'="'", 'escapeChar'='|')""",
        CSV_LINES,
    ),
    "json": (JSON, JSON_LINES),
    "regex": (REGEX, REGEX_LINES),
}


@only_hive3
@pytest.mark.parametrize("name", TABLES)
def test_serde(hive, hive_folder, skep, tmp_path, name):
    definition, lines = TABLES[name]
    source = tmp_path / "source"
    source.mkdir()
    (source / "lines").write_text(lines.lstrip("\n"))
    declare = f"create external table source {definition} location '{source}'"
    hive.sql(declare)
    assert skep.sql(declare + "; select * from source") == hive.sql("select * from source")
    if name == "regex":
        return
    for statement in (
        f"create table copied {definition}",
        "insert into copied select * from source",
    ):
        hive.sql(statement)
        # CSV cannot hold these NULLs and backslashes, and Hive writes them all the same.
        skep.sql("set skep.write.lossy=true;" + statement)
    [by_hive] = (hive_folder / "copied").iterdir()
    [by_skep] = (skep.warehouse / "copied").iterdir()
    assert by_skep.read_text() == by_hive.read_text()


# Hadoop 3.3.1 was the first to have these codecs without a native library.
@pytest.mark.thorough
@pytest.mark.parametrize("hive_process", ["hive4"], indirect=True, scope="session")
@pytest.mark.parametrize(("codec", "extension"), [("SnappyCodec", ".snappy"), ("Lz4Codec", ".lz4")])
def test_hadoop_framing(hive, hive_folder, skep, codec, extension):
    """The lines fill several blocks, and one is longer than Hadoop's buffer."""
    lines = [f"line {n}" for n in range(40_000)] + ["long" * 100_000]
    source = skep.directory / "source"
    source.mkdir()
    (source / "lines").write_text("".join(f"{line}\n" for line in lines))
    codec_class = f"org.apache.hadoop.io.compress.{codec}"
    script = [
        "set hive.exec.compress.output=true",
        f"set mapreduce.output.fileoutputformat.compress.codec={codec_class}",
        f"create external table source (s string) location '{source}'",
        "create table copied as select * from source",
    ]
    for statement in script:
        hive.sql(statement)
    skep.sql(";".join(script))
    for engine, other in ((hive, skep.warehouse), (skep, hive_folder)):
        assert {file.suffix for file in (other / "copied").glob("0*")} == {extension}
        engine.sql(f"create external table other (s string) location '{other / 'copied'}'")
        assert sorted(engine.sql("select * from other")) == sorted(lines)
