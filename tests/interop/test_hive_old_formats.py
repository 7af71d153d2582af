"""Hive and Skep read each other's SequenceFiles and RCFiles, and Skep reads Hive's LZO.

Neither Hive has Hadoop's native library, so Hive 3 lacks Snappy, LZ4 and Zstandard. Hive 4 has
Snappy and LZ4 in Java, and gets Zstandard from hive/hive4/ZStandardCodec.java. LZO is
aircompressor's. `hive_writes` says what else they cannot do.
"""

import hashlib
import random
import zlib

import pytest
from pyarrow import parquet
from real_hive import Hive

THOROUGH = pytest.mark.thorough
only_hive4 = pytest.mark.parametrize(
    "hive_process",
    [pytest.param("hive4", marks=THOROUGH)],
    indirect=True,
    scope="session",
)

SERDE2 = "org.apache.hadoop.hive.serde2"
STORAGES = {
    "text_sequence": "stored as sequencefile",
    "binary_sequence": f"row format serde '{SERDE2}.lazybinary.LazyBinarySerDe'"
    " stored as sequencefile",
    "text_rc": f"row format serde '{SERDE2}.columnar.ColumnarSerDe' stored as rcfile",
    "binary_rc": "stored as rcfile",
}
LZO = "io.airlift.compress.lzo.Lzo"
JAVA_CODECS = ["Default", "Gzip", "BZip2"]
NATIVE_CODECS = ["Snappy", "Lz4", "ZStandard"]
# Hive 3's vectorized reader of text takes an empty array for one that holds a NULL.
NOT_VECTORIZED = "set hive.vectorized.execution.enabled=false"

# For each type, values as a text file spells them. Each column also gets a NULL.
VALUES = {
    "boolean": ["true", "false"],
    "tinyint": [-128, 127, 0],
    "smallint": [-32768, 32767, 0],
    # Either side of each length of Hadoop's variable-length integers.
    "int": [-(2**31), 2**31 - 1, 0, 127, 128, -112, -113, 255, 256, -256, -257, 65536, 2**24],
    "bigint": [-(2**63), 2**63 - 1, 0, 2**32, -(2**40) - 1, 2**48, 2**56],
    "float": ["NaN", "Infinity", "-Infinity", "-0.0", "1.4E-45", "3.4028235E38", "0.1"],
    "double": ["NaN", "-Infinity", "-0.0", "4.9E-324", "1.7976931348623157E308", "0.1"],
    "decimal(5,2)": ["0", "-999.99", "1.28", "-1.28", "-1.29", "100", "0.10"],
    "decimal(38,0)": ["9" * 38, "-" + "9" * 38, 2**63, -(2**63), 2**64, "1" + "0" * 37],
    "decimal(38,38)": ["0." + "9" * 38, "-0." + "0" * 37 + "1", "0"],
    "string": ["", " ", "é漢😀", "¿", "NULL", "x" * 127, "y" * 128, "z" * 70_000],
    "char(4)": ["", "a", "é漢😀x", " b "],
    "varchar(5)": ["a", "é漢😀xy", "b  "],
    "binary": ["AA==", "vw==", "/wABCg0="],
    "date": ["1970-01-01", "1969-12-31", "0001-01-03", "1582-10-04", "9999-12-31"],
    "timestamp": [
        "1970-01-01 00:00:00",
        "1969-12-31 23:59:59.999999999",
        "1969-12-31 23:59:59",
        "2038-01-19 03:14:07",
        "2038-01-19 03:14:08",
        "2024-03-10 02:30:00.1",
        "2024-07-01 12:00:00.000000001",
        "1883-01-01 00:00:00.12345",
        "1000-02-28 01:02:03",
        "9999-12-31 23:59:59.999999999",
    ],
    "array<int>": ["", "1", "\2".join(["1", r"\N", "300"] * 6)],
    "array<string>": ["a\2\2\\N", "\2"],
    "map<string,timestamp>": ["", "a\0032100-01-01 00:00:00.5\2b\3\\N\2\0031960-01-01 00:00:00"],
    "map<int,array<decimal(9,3)>>": ["\2".join(f"{n}\3{n}.5\4\\N\4-1" for n in range(5))],
    "struct<a:int,b:char(3),c:date>": ["1\2x\0022024-01-01", "\\N\2\\N\2\\N"],
    "array<struct<p:varchar(3),q:map<string,double>>>": ["\3k\0051.5\4l\5\\N\2\\N\2abc\3"],
    f"struct<{','.join(f'f{n}:int' for n in range(10))}>": ["\2".join("12x4567x9x")],
    "uniontype<int,string,array<boolean>>": ["0\0027", "1\2two", "1\2", "2\2true\3\\N"],
}
COLUMNS = f"({', '.join(['id int', *(f'c{n} {kind}' for n, kind in enumerate(VALUES))])})"
SHOWN = ", ".join(
    ["id", *(f"hex(c{n})" if kind == "binary" else f"c{n}" for n, kind in enumerate(VALUES))]
)
ROWS = 1 + max(map(len, VALUES.values()))


def compression(codec, kind="BLOCK"):
    prefix = "set mapreduce.output.fileoutputformat.compress"
    package = "" if "." in str(codec) else "org.apache.hadoop.io.compress."
    chosen = [f"{prefix}.codec={package}{codec}Codec"] if codec else []
    return ["set hive.exec.compress.output=" + str(bool(codec)), f"{prefix}.type={kind}", *chosen]


def combinations(codecs):
    return [
        pytest.param(
            storage, codec, kind, marks=[THOROUGH] * (kind == "RECORD" and codec != "Default")
        )
        for storage in STORAGES
        for codec in codecs
        for kind in (["RECORD", "BLOCK"] if codec and "sequence" in storage else ["BLOCK"])
    ]


def hive_writes(codec):
    """With Java's gzip, Hive refuses a SequenceFile, and makes an RCFile that it cannot read."""
    return codec != "Gzip"


def run(hive, *statements):
    """The rows of the last statement."""
    return [hive.sql(statement) for statement in statements][-1]


def source_table(folder, columns, lines):
    (folder / "source").mkdir()
    (folder / "source/rows").write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return f"create external table source {columns} location '{folder}/source'"


@pytest.fixture
def source(tmp_path):
    """Declares a text table of VALUES."""
    cells = [range(ROWS), *(values + ["\\N"] * ROWS for values in VALUES.values())]
    return source_table(tmp_path, COLUMNS, ("\1".join(map(str, row)) for row in zip(*cells)))


def copy(definition):
    return [f"create table t {definition}", "insert into t select * from source"]


def read(definition, folder, shown="*"):
    external = f"create external table other {definition} location '{folder}/t'"
    return [external, f"select {shown} from other"]


def largest_file(folder):
    return max((folder / "t").glob("0*"), key=lambda file: file.stat().st_size)


def same_cells(found, expected):
    """Names the cells that differ, since the rows are very long."""
    assert len(found) == len(expected) > 0
    pairs = (zip(a.split("\t"), b.split("\t"), strict=True) for a, b in zip(found, expected))
    assert [(a[:80], b[:80]) for row in pairs for a, b in row if a != b] == []


def exchange(hive, hive_folder, skep, source, storage, codec, kind):
    definition = f"{COLUMNS} {STORAGES[storage]}"
    write = [*compression(codec, kind), *copy(definition)]
    expected = run(hive, NOT_VECTORIZED, source, f"select {SHOWN} from source")
    assert len(expected) == ROWS
    if hive_writes(codec):
        run(hive, *write)
        same_cells(skep.sql(";".join(read(definition, hive_folder, SHOWN))), expected)
    if codec == LZO:
        assert b"LzoCodec" in largest_file(hive_folder).read_bytes()[:200]
        return
    skep.sql(";".join([source, *write]))
    header = largest_file(skep.warehouse).read_bytes()[:200]
    is_compressed = codec and kind != "NONE"
    written = "Default" if codec == "BZip2" and storage.endswith("rc") else codec
    assert (f"{written}Codec".encode() in header) if is_compressed else (b"Codec" not in header)
    if is_compressed and "sequence" in storage:
        flags = bytes([1, kind == "BLOCK"])
        assert header[: header.index(b"org.apache.hadoop.io.compress") - 1].endswith(flags)
    same_cells(run(hive, *read(definition, skep.warehouse, SHOWN)), expected)


@pytest.mark.parametrize(
    ("storage", "codec", "kind"),
    [*combinations([None, *JAVA_CODECS]), ("text_sequence", "Default", "NONE")],
)
def test_each_reads_what_the_other_wrote(hive, hive_folder, skep, source, storage, codec, kind):
    exchange(hive, hive_folder, skep, source, storage, codec, kind)


@only_hive4
@pytest.mark.parametrize(("storage", "codec", "kind"), combinations([*NATIVE_CODECS, LZO]))
def test_the_codecs_that_hive_3_lacks(hive, hive_folder, skep, source, storage, codec, kind):
    exchange(hive, hive_folder, skep, source, storage, codec, kind)


LARGE = "(id int, s string)"
TOTALS = "count(*), sum(id), sum(crc32(concat(id, s)))"


def large_rows():
    """They hardly compress, so that each file is several of Skep's smallest splits."""
    return [(n, hashlib.sha512(b"%d" % n).hexdigest()) for n in range(50_000)]


def large_totals():
    rows = large_rows()
    checks = sum(zlib.crc32(f"{n}{s}".encode()) for n, s in rows)
    return [f"{len(rows)}\t{sum(n for n, _ in rows)}\t{checks}"]


@pytest.fixture(scope="module")
def large_source(tmp_path_factory):
    lines = (f"{n}\1{s}" for n, s in large_rows())
    return source_table(tmp_path_factory.mktemp("large"), LARGE, lines)


def skep_reads_large(hive, hive_folder, skep, source, definition, settings):
    run(hive, source, *settings, *copy(definition), "reset")
    assert largest_file(hive_folder).stat().st_size > 3_000_000
    statements = ["set skep.threads=3", *read(definition, hive_folder, TOTALS)]
    assert skep.sql(";".join(statements)) == large_totals()


def exchange_large(hive, hive_folder, skep, source, storage, codec, kind):
    definition = f"{LARGE} {STORAGES[storage]}"
    settings = compression(codec, kind)
    if hive_writes(codec):
        skep_reads_large(hive, hive_folder, skep, source, definition, settings)
    if codec == LZO:
        return
    skep.sql(";".join(["set skep.threads=1", source, *settings, *copy(definition)]))
    assert largest_file(skep.warehouse).stat().st_size > 3_000_000
    splits = "set mapreduce.input.fileinputformat.split.maxsize=700000"
    assert run(hive, splits, *read(definition, skep.warehouse, TOTALS)) == large_totals()


@pytest.mark.parametrize(
    ("storage", "codec", "kind"),
    [
        ("text_sequence", None, "BLOCK"),
        ("binary_sequence", "Default", "BLOCK"),
        ("text_rc", None, "BLOCK"),
        ("binary_rc", "Default", "BLOCK"),
        pytest.param("text_sequence", "Default", "RECORD", marks=THOROUGH),
    ],
)
def test_many_blocks_and_splits(hive, hive_folder, skep, large_source, storage, codec, kind):
    exchange_large(hive, hive_folder, skep, large_source, storage, codec, kind)


@only_hive4
@pytest.mark.parametrize("codec", ["Gzip", "BZip2", *NATIVE_CODECS, LZO])
@pytest.mark.parametrize("storage", ["text_sequence", "binary_rc"])
def test_blocks_larger_than_a_codecs_buffer(hive, hive_folder, skep, large_source, storage, codec):
    exchange_large(hive, hive_folder, skep, large_source, storage, codec, "BLOCK")


@only_hive4
@pytest.mark.parametrize(("codec", "suffix"), [(LZO, ".lzo_deflate"), (f"{LZO}p", ".lzo")])
def test_lzo_text(hive, hive_folder, skep, large_source, codec, suffix):
    skep_reads_large(hive, hive_folder, skep, large_source, LARGE, compression(codec))
    assert largest_file(hive_folder).suffix == suffix


@only_hive4
@pytest.mark.parametrize("version", ["v1", "v2"])
@pytest.mark.parametrize("codec", ["LZO", "LZ4"])
def test_parquet_with_hadoops_codecs(hive, hive_folder, skep, large_source, codec, version):
    columns = "id, s, if(id % 3 = 0, null, id % 7) as few, array(id, null) as a"
    run(
        hive,
        large_source,
        f"set parquet.compression={codec}",
        f"set parquet.writer.version={version}",
        f"create table t stored as parquet as select {columns} from source",
    )
    chunk = parquet.read_metadata(largest_file(hive_folder)).row_group(0).column(0)
    # pyarrow has no name for Hadoop's LZ4.
    assert chunk.compression in (codec, "UNKNOWN")
    definition = "(id int, s string, few int, a array<int>) stored as parquet"
    same_cells(skep.sql(";".join(read(definition, hive_folder))), hive.sql("select * from t"))


@pytest.mark.parametrize(
    "row_format",
    [
        "",
        f"row format serde '{SERDE2}.OpenCSVSerde'",
        f"row format serde '{SERDE2}.JsonSerDe'",
    ],
    ids=["delimited", "csv", "json"],
)
def test_line_breaks_in_a_sequence_file(hive, hive_folder, skep, row_format):
    definition = f"(a string, b string) {row_format} stored as sequencefile"
    write = [f"create table t {definition}", r"""insert into t values ('a\nb', 'c,"d"\n')"""]
    expected = ["610A62\t632C2264220A"]
    run(hive, *write)
    skep.sql(";".join(write))
    shown = "hex(a), hex(b)"
    assert hive.sql(f"select {shown} from t") == expected
    assert run(hive, *read(definition, skep.warehouse, shown)) == expected
    assert skep.sql(";".join(read(definition, hive_folder, shown))) == expected


def test_an_rcfile_with_the_header_of_a_sequence_file(hive, hive_folder, skep, source):
    definition = f"{COLUMNS} stored as rcfile"
    old_header = "set hive.exec.rcfile.use.explicit.header=false"
    run(hive, source, old_header, *compression("Default"), *copy(definition))
    assert largest_file(hive_folder).read_bytes().startswith(b"SEQ")
    found = skep.sql(";".join(read(definition, hive_folder, SHOWN)))
    same_cells(found, hive.sql(f"select {SHOWN} from t"))


def test_a_symlink_table(hive, skep, tmp_path):
    for name, text in {"a": "1\n", "dir/b": "2\n", "dir/_c": "0\n", "p1": "3\n", "p2": "4"}.items():
        (tmp_path / "data" / name).parent.mkdir(exist_ok=True)
        (tmp_path / "data" / name).write_text(text)
    (tmp_path / "links").mkdir()
    (tmp_path / "links/one").write_text(f"{tmp_path}/data/a\nfile://{tmp_path}/data/dir\n")
    (tmp_path / "links/two").write_text(f"{tmp_path}/data/p*\n{tmp_path}/data/a")
    hive.sql("set hive.fetch.task.conversion.threshold=-1")  # Hive 4 cannot size up a pattern.
    statements = [
        "create external table t (n int) stored as"
        " inputformat 'org.apache.hadoop.hive.ql.io.SymlinkTextInputFormat'"
        " outputformat 'org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat'"
        f" location '{tmp_path}/links'",
        "select * from t",
    ]
    assert sorted(run(hive, *statements)) == sorted(skep.sql(";".join(statements))) == [*"11234"]


def random_times():
    rng = random.Random(0)
    return [
        "1970-01-01 00:00:00",
        "1969-12-31 23:59:59.999999999",
        "2024-03-10 02:30:00.1",  # Los Angeles skips this time, and has the next one twice.
        "2024-11-03 01:30:00",
        "9999-12-31 23:59:59.999999999",
        *(
            f"{rng.randrange(1901, 2100)}-0{rng.randint(1, 9)}-15 12:34:56.{rng.randrange(10**6)}"
            for _ in range(60)
        ),
    ]


# Hive's first hash goes through java.sql.Timestamp, which has Julian days and no local mean time.
OLD_TIMES = [f"{year:04}-02-28 01:02:03.5" for year in range(80, 1900, 100)]
KEYS = {
    "times": ("timestamp", random_times()),
    "old times": ("timestamp", OLD_TIMES),
    "bytes": ("binary", [random.Random(n).randbytes(1 + n % 9).hex() for n in range(60)]),
}


def check_buckets(hive, skep, folder, keys, version, zone="UTC"):
    kind, values = KEYS[keys]
    key = "unhex(v)" if kind == "binary" else "cast(v as timestamp)"
    lines = (f"{n}\1{value}" for n, value in enumerate([*values, "\\N"]))
    statements = [
        source_table(folder, "(id int, v string)", lines),
        f"create table t (id int, k {kind}) clustered by (k) into 7 buckets"
        f" tblproperties ('bucketing_version'='{version}')",
        f"insert into t select id, {key} from source",
        "select id, int(regexp_extract(input__file__name, '([0-9]+)_0$', 1)) from t",
    ]
    if version == 2 and (hive.release == "hive3" or kind == "binary"):
        # On MapReduce, Hive 3 inserts by the first hash whatever the table says. Hive 4's inserts
        # hash a BINARY's whole buffer, which is only the value itself when it has just been made.
        query = f"select id, (murmur_hash({key}) & 2147483647) % 7 from source"
        expected = run(hive, NOT_VECTORIZED, statements[0], query)
    else:
        expected = run(hive, *statements)
    assert len(expected) == len(values) + 1
    assert sorted(skep.sql(";".join([f"set time zone '{zone}'", *statements]))) == sorted(expected)


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("keys", KEYS)
def test_bucket_numbers(hive, skep, tmp_path, keys, version):
    check_buckets(hive, skep, tmp_path, keys, version)


@pytest.mark.thorough
def test_the_first_hash_of_a_timestamp_follows_the_zone(skep, tmp_path):
    zone = "America/Los_Angeles"
    with Hive(tmp_path / "hive", "hive3", zone) as hive:
        check_buckets(hive, skep, tmp_path, "times", 1, zone)
