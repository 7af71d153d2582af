"""Each of Skep and Hive reads the values that the other wrote, in every format.

Both copy one text file into a table. What Hive reads from its own copy is the expected answer.
"""

from dataclasses import dataclass

import pytest

FORMATS = ["textfile", "orc", "parquet"]

# Where Hive 4 would only repeat the test.
only_hive3 = pytest.mark.parametrize("hive_process", ["hive3"], indirect=True, scope="session")


@dataclass(frozen=True)
class Sample:
    columns: dict  # From each type to its values, as the source file spells them.

    def declaration(self):
        return ", ".join(["id int", *(f"c{n} {kind}" for n, kind in enumerate(self.columns))])

    def lines(self):
        """A row for each value, then one of NULLs."""
        height = max(map(len, self.columns.values())) + 1
        padded = [values + [r"\N"] * (height - len(values)) for values in self.columns.values()]
        delimiters = str.maketrans("|=^~", "\2\3\4\5")
        return [
            "\1".join([str(number), *row]).translate(delimiters)
            for number, row in enumerate(zip(*padded))
        ]


# In nested values, | = ^ ~ stand for the delimiters of the first to the fourth level.
SAMPLES = {
    "numbers": Sample(
        {
            "boolean": ["true", "false"],
            "tinyint": ["-128", "127", "0"],
            "smallint": ["-32768", "32767", "0"],
            "int": ["-2147483648", "2147483647", "0"],
            "bigint": ["-9223372036854775808", "9223372036854775807", "0"],
            "float": ["0.1", "-3.4028235E38", "1.4E-45", "NaN", "Infinity"],
            "double": ["0.1", "-1.7976931348623157E308", "4.9E-324", "NaN", "-Infinity", "1E7"],
            "decimal(2,1)": ["9.9", "-9.9", "0"],
            "decimal(9,2)": ["9999999.99", "-0.01", "1.5"],
            "decimal(18,0)": ["999999999999999999", "-999999999999999999"],
            "decimal(19,4)": ["999999999999999.9999", "-128"],
            "decimal(38,10)": ["9" * 28 + "." + "9" * 10, "-" + "9" * 28, "0.0000000001"],
        }
    ),
    "strings": Sample(
        {
            "string": ["plain", "", " spaced ", "é漢字😀", "back\\slash", "NULL", "x" * 70_000],
            "varchar(4)": ["abcd", "é漢字😀", "too long", "a "],
            "char(4)": ["abcd", "é", "too long", ""],
            "binary": ["aGVsbG8h", "AQID"],
        }
    ),
    "times": Sample(
        {
            "date": ["1970-01-01", "1969-12-31", "2024-02-29", "1582-10-15", "9999-12-31"],
            "timestamp": [
                "1970-01-01 00:00:00",
                "1969-12-31 23:59:58.5",
                "2014-12-31 23:59:59.999999999",
                "2021-03-14 02:30:00.000001",
                "1900-01-01 00:00:00.123",
                "9999-12-31 23:59:59.999999999",
            ],
        }
    ),
    "nested": Sample(
        {
            "array<int>": ["1|2|3", r"\N|4"],
            "array<string>": ['a|"quoted"|é'],
            "map<string,double>": ["a=1.5", r"b=\N"],
            "map<int,array<date>>": ["1=2020-01-01^2020-01-02"],
            "struct<n:bigint,d:decimal(5,2),t:timestamp>": ["1|2.5|2020-01-01 01:02:03.4", r"\N|1"],
            "array<struct<s:string,m:map<string,boolean>>>": [r"x=k~true|y=\N"],
            "array<array<smallint>>": ["1=2|3"],
        }
    ),
    "empty_collections": Sample({"array<int>": ["", "1"], "map<string,int>": ["", "a=1"]}),
    "unions": Sample({"uniontype<int,string,array<double>>": ["0|7", "1|seven", "2|1.5=2.5"]}),
}

# Hive cannot write these.
NOT_IN_PARQUET = {"empty_collections", "unions"}
CASES = [
    (name, stored_as)
    for name in SAMPLES
    for stored_as in FORMATS
    if not (stored_as == "parquet" and name in NOT_IN_PARQUET)
]


@pytest.fixture
def exchange(hive, hive_folder, skep, tmp_path):
    def read(engine, definition, location, properties):
        engine.sql(f"create external table other {definition} location '{location}' {properties}")
        return sorted(engine.sql("select * from other"))

    def check(sample, storage, properties="", settings=()):
        source = tmp_path / "source"
        source.mkdir()
        (source / "rows").write_text("".join(f"{line}\n" for line in sample.lines()))
        definition = f"({sample.declaration()}) {storage}"
        script = [
            *(f"set {setting}" for setting in settings),
            f"create external table source ({sample.declaration()}) location '{source}'",
            f"create table copied {definition} {properties}",
            "insert into copied select * from source",
        ]
        # Hive 3's vectorised text reader spoils some nested values.
        hive.sql("set hive.vectorized.execution.enabled=false")
        for statement in script:
            hive.sql(statement)
        skep.sql(";".join(script))

        expected = sorted(hive.sql("select * from copied"))
        assert len(expected) == len(sample.lines())
        assert read(hive, definition, skep.warehouse / "copied", properties) == expected
        assert read(skep, definition, hive_folder / "copied", properties) == expected

    return check


@pytest.mark.parametrize(("name", "stored_as"), CASES)
def test_every_type(exchange, name, stored_as):
    exchange(SAMPLES[name], f"stored as {stored_as}")


@pytest.mark.parametrize("stored_as", FORMATS)
@pytest.mark.parametrize("kind", ["date", "timestamp"])
def test_days_before_1582(exchange, hive, request, kind, stored_as):
    properties = ""
    if (hive.release, stored_as) == ("hive3", "orc"):
        # Its files name no calendar, just like those of Hive 2, which used the other one.
        properties = "tblproperties ('orc.proleptic.gregorian.default'='true')"
    if (hive.release, stored_as, kind) == ("hive3", "parquet", "timestamp"):
        reason = "Hive 3.1.3 counts INT96 days in the proleptic calendar, unlike Hive 4 and Skep"
        request.applymarker(pytest.mark.xfail(reason=reason, raises=AssertionError))
    time = " 07:08:09.123" if kind == "timestamp" else ""
    days = ["0001-01-03", "1012-02-21", "1582-10-04"]
    exchange(Sample({kind: [day + time for day in days]}), f"stored as {stored_as}", properties)


@pytest.mark.parametrize("stored_as", ["orc", "parquet"])
@pytest.mark.parametrize("name", ["numbers", "strings", "times"])
def test_hives_vectorised_readers_and_filters(exchange, hive, name, stored_as):
    """A job uses other readers than a plain fetch does, and trusts the files' statistics."""
    sample = SAMPLES[name]
    exchange(sample, f"stored as {stored_as}")
    hive.sql("set hive.vectorized.execution.enabled=true")
    hive.sql("set hive.fetch.task.conversion=none")
    hive.sql("set hive.optimize.index.filter=true")
    firsts_match = " and ".join(
        f"c{n} = cast('{values[0]}' as {kind})"
        for n, (kind, values) in enumerate(sample.columns.items())
        if kind != "binary"
    )
    for query in ("select * from {}", f"select id from {{}} where {firsts_match}"):
        expected = sorted(hive.sql(query.format("copied")))
        assert expected
        assert sorted(hive.sql(query.format("other"))) == expected


@only_hive3
@pytest.mark.parametrize("name", SAMPLES)
def test_text_files_are_the_same_bytes(exchange, hive_folder, skep, name):
    storage = r"""
        row format delimited fields terminated by ',' escaped by '\\'
        collection items terminated by ' ' map keys terminated by ':' null defined as '?'
    """
    # A struct's timestamp holds the space that parts its fields, and Hive writes it all the same.
    exchange(SAMPLES[name], storage, settings=["skep.write.lossy=true"])
    [by_hive] = (hive_folder / "copied").iterdir()
    [by_skep] = (skep.warehouse / "copied").iterdir()
    assert (by_skep.name, by_skep.read_bytes()) == (by_hive.name, by_hive.read_bytes())


@only_hive3
@pytest.mark.parametrize(
    ("stored_as", "key", "codec"),
    [
        ("orc", "orc.compress", "NONE"),
        ("orc", "orc.compress", "ZLIB"),
        ("orc", "orc.compress", "SNAPPY"),
        ("parquet", "parquet.compression", "UNCOMPRESSED"),
        ("parquet", "parquet.compression", "GZIP"),
        ("parquet", "parquet.compression", "SNAPPY"),
    ],
)
def test_compressed_columns(exchange, stored_as, key, codec):
    exchange(SAMPLES["strings"], f"stored as {stored_as}", f"tblproperties ('{key}'='{codec}')")


@only_hive3
@pytest.mark.parametrize("codec", ["GzipCodec", "BZip2Codec", "DefaultCodec"])
def test_compressed_text(exchange, codec):
    settings = [
        "hive.exec.compress.output=true",
        f"mapreduce.output.fileoutputformat.compress.codec=org.apache.hadoop.io.compress.{codec}",
    ]
    exchange(SAMPLES["strings"], "stored as textfile", settings=settings)
