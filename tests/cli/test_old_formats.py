"""SequenceFile, RCFile, LZO and other old formats, in files made from their specifications."""

import decimal
import hashlib
import struct
import zlib

import cramjam
import old_files as old
import pyarrow as pa
import pytest
from pyarrow import orc, parquet
from trees import complaint, make, place, rows, types

SERDE2 = "org.apache.hadoop.hive.serde2"
SEQUENCE = "STORED AS SEQUENCEFILE"
BINARY_SEQUENCE = f"ROW FORMAT SERDE '{SERDE2}.lazybinary.LazyBinarySerDe' {SEQUENCE}"
RC = "STORED AS RCFILE"
TEXT_RC = f"ROW FORMAT SERDE '{SERDE2}.columnar.ColumnarSerDe' {RC}"
TEXT_OUTPUT = "OUTPUTFORMAT 'org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat'"
LZO_TEXT = f"STORED AS INPUTFORMAT 'com.hadoop.mapred.DeprecatedLzoTextInputFormat' {TEXT_OUTPUT}"
SYMLINKS = (
    f"STORED AS INPUTFORMAT 'org.apache.hadoop.hive.ql.io.SymlinkTextInputFormat' {TEXT_OUTPUT}"
)
TOTALS = "SET skep.threads=3; SELECT count(*), sum(n), sum(crc32(concat(n, s))) FROM t"


def declare(skep, files, storage="", columns="n INT, s STRING"):
    for name, content in files.items():
        place(skep, name).write_bytes(content)
    skep.sql(f"CREATE EXTERNAL TABLE t ({columns}) {storage} LOCATION '{skep.directory}/tree'")


def sample(count):
    return [
        (n, hashlib.sha512(b"%d" % n).hexdigest()[: 128 - n % 3].encode()) for n in range(count)
    ]


def totals(pairs):
    checks = sum(zlib.crc32(b"%d%s" % pair) for pair in pairs)
    return [f"{len(pairs)}\t{sum(n for n, _ in pairs)}\t{checks}"]


def lines(pairs):
    return b"".join(b"%d\1%s\n" % pair for pair in pairs)


def text_sequence(pairs, *options, **more):
    return old.sequence_file([b"%d\1%s" % pair for pair in pairs], *options, **more)


def binary_sequence(pairs, *options):
    values = [b"\3" + old.vint(n) + old.text(s) for n, s in pairs]
    return old.sequence_file(values, *options, value_class=b"BytesWritable")


def text_rc(pairs, *options):
    return old.rc_file([(b"%d" % n, s) for n, s in pairs], *options)


def binary_rc(pairs, *options):
    return old.rc_file([(old.vint(n), s) for n, s in pairs], *options)


CONTAINERS = {
    "text sequence": (SEQUENCE, text_sequence),
    "binary sequence": (BINARY_SEQUENCE, binary_sequence),
    "text rc": (TEXT_RC, text_rc),
    "binary rc": (RC, binary_rc),
}


@pytest.mark.parametrize("name", CONTAINERS)
def test_every_codec_and_layout_in_one_table(skep, name):
    storage, write = CONTAINERS[name]
    pairs = sample(250)
    # The flag is for blocks in a SequenceFile, and for the old header in an RCFile.
    files = {f"{c}-{flag}": write(pairs, c, flag) for c in old.CODECS for flag in (False, True)}
    declare(skep, {**files, "plain": write(pairs), "empty": b""}, storage)
    assert rows(skep, TOTALS) == totals(pairs * (len(files) + 1))


@pytest.mark.parametrize("options", [(), ("Lzo", False), ("Snappy", True)], ids=str)
@pytest.mark.parametrize("name", CONTAINERS)
def test_splits_share_out_the_records(skep, name, options):
    storage, write = CONTAINERS[name]
    pairs = sample(30_000)
    declare(skep, {"a": write(pairs, *options)}, storage)
    assert rows(skep, TOTALS) == totals(pairs)
    assert rows(skep, "SELECT count(*) FROM t") == ["30000"]


@pytest.mark.parametrize("shift", [-20, -19, -4, -1, 0, 1])
def test_a_marker_at_the_edge_of_a_split(skep, shift):
    def write(size):
        pairs = [(1, b"x" * size), (2, b"y" * (2 << 20)), (3, b"z")]
        return pairs, text_sequence(pairs, group=1)

    overhead = write(100_000)[1].index(old.SYNC) - 100_000
    pairs, content = write((1 << 20) + shift - overhead)
    declare(skep, {"a": content}, SEQUENCE)
    assert rows(skep, TOTALS) == totals(pairs)


@pytest.mark.parametrize(
    ("row_format", "value"),
    [
        ("ROW FORMAT DELIMITED FIELDS TERMINATED BY ','", b"a\nb,c"),
        (f"ROW FORMAT SERDE '{SERDE2}.OpenCSVSerde'", b'"a\nb",c'),
        (f"ROW FORMAT SERDE '{SERDE2}.JsonSerDe'", b'{"a": "a\\nb",\n "b": "c"}'),
        (
            f"ROW FORMAT SERDE '{SERDE2}.RegexSerDe'"
            " WITH SERDEPROPERTIES ('input.regex'='([^=]*)=(.*)')",
            b"a\nb=c",
        ),
    ],
    ids=["delimited", "csv", "json", "regex"],
)
def test_a_record_may_hold_line_breaks(skep, row_format, value):
    files = {"a": old.sequence_file([value] * 2)}
    declare(skep, files, f"{row_format} {SEQUENCE}", "a STRING, b STRING")
    assert rows(skep, "SELECT hex(a), b FROM t") == ["610A62\tc"] * 2


def test_binary_cells(skep):
    cells = {
        "BOOLEAN": (b"\1", "true"),
        "SMALLINT": (b"\xff\xfe", "-2"),
        "BIGINT": (old.vint(-(2**40)), str(-(2**40))),
        "DOUBLE": (struct.pack(">d", 0.5), "0.5"),
        "STRING": (b"\xbf", ""),
        "DECIMAL(6,2)": (b"\1\2\xfb\x2e", "-123.40"),
        "DATE": (old.vint(-1), "1969-12-31"),
        # The top bit says that nanoseconds follow, with their digits reversed.
        "TIMESTAMP": (old.word(2**31 + 86_400) + old.vint(21), "1970-01-02 00:00:00.12"),
        "ARRAY<INT>": (b"\3\5\7\x09", "[7,null,9]"),
        "MAP<STRING,INT>": (b"\2\7\1a\1\1b", '{"a":1,"b":null}'),
        "STRUCT<p:INT,q:STRING>": (b"\2\1x", '{"p":null,"q":"x"}'),
    }
    stored, shown = zip(*cells.values())
    columns = ", ".join(f"c{n} {kind}" for n, kind in enumerate([*cells, "INT"]))
    declare(skep, {"a": old.rc_file([stored, [b""] * len(cells)])}, RC, columns)
    assert rows(skep) == ["\t".join(["NULL"] * (len(cells) + 1)), "\t".join([*shown, "NULL"])]


def test_text_cells_in_a_table_of_binary_ones(skep):
    declare(skep, {"a": text_rc([(1234, b"a"), (-56, b"b")])}, RC)
    result = skep.run("-S", "-e", "SELECT * FROM t")
    assert result.stdout == "1234\ta\n-56\tb\n"
    assert "tree/a holds text" in result.stderr
    skep.sql(result.stderr[result.stderr.index("SET hive") :])
    assert rows(skep) == ["-56\tb", "1234\ta"]


def test_binary_cells_that_look_like_digits(skep):
    declare(skep, {"a": binary_rc([(49, b"a"), (50, b"b")])}, RC)
    assert rows(skep) == ["49\ta", "50\tb"]


@pytest.mark.parametrize(
    ("storage", "content", "cause"),
    [
        (RC, text_sequence(sample(1)), "STORED AS SEQUENCEFILE"),
        (SEQUENCE, binary_rc(sample(1), None, True), "STORED AS RCFILE"),
        (SEQUENCE, b"1\1a\n", "as SequenceFile"),
        (RC, b"1\1a\n", "as RCFile"),
        (SEQUENCE, text_sequence(sample(1), "Brotli"), "BrotliCodec"),
    ],
    ids=["sequence as rc", "rc as sequence", "text as sequence", "text as rc", "codec"],
)
def test_a_file_of_another_kind_is_named(skep, storage, content, cause):
    declare(skep, {"odd": content}, storage)
    message = complaint(skep, "-e", "SELECT * FROM t")
    assert "tree/odd" in message and cause in message


@pytest.mark.parametrize("command", ["attach", "import"])
def test_columns_cannot_be_guessed(skep, command):
    place(skep, "a").write_bytes(binary_rc(sample(1)))
    assert "STORED AS RCFILE" in complaint(skep, command, "tree", "--table", "t")


def padded(count):
    """Blocks that end in the middle of a line. Most end in a run, and so are compressed."""
    pairs = [(n, s + b"." * 70) for n, s in sample(count)]
    return pairs, old.pieces(lines(pairs), 997)


@pytest.mark.parametrize("flags", [0, 0x1, 0x3, 0x1300, 0x303], ids=hex)
def test_lzop_with_each_checksum(skep, flags):
    pairs, blocks = padded(200)
    declare(skep, {"a.lzo": old.lzop(blocks, flags)})
    assert rows(skep, TOTALS) == totals(pairs)


@pytest.mark.parametrize("layout", ["small blocks", "whole lines", "members", "long lines"])
def test_splits_of_an_lzop_file(skep, layout):
    pairs, blocks = padded(25_000)
    if layout == "whole lines":
        blocks = map(lines, old.pieces(pairs, 500))
    elif layout == "long lines":
        pairs = [(1, b"a"), (2, b"xy" * 1_500_000), (3, b"b"), (4, b"yz" * 600_000)]
        blocks = old.pieces(lines(pairs)[:-1], 256 << 10)
    members = old.pieces(blocks, 700) if layout == "members" else [blocks]
    content = b"".join(map(old.lzop, members))
    assert len(content) > 4 << 20
    declare(skep, {"a.lzo": content})
    assert rows(skep, TOTALS) == totals(pairs)


def test_a_split_of_an_lzop_file_between_cr_and_lf(skep):
    pairs = sample(30_000)
    whole = lines(pairs).replace(b"\n", b"\r\n")
    blocks = [part + b"\r" for part in whole.split(b"\r")[:-1]] + [b"\n"]
    declare(skep, {"a.lzo": old.lzop(blocks)})
    assert rows(skep, TOTALS) == totals(pairs)


def test_a_header_is_skipped_once_in_a_large_lzop_file(skep):
    pairs, blocks = padded(25_000)
    declare(skep, {"a.lzo": old.lzop([b"n\1s\n", *blocks])})
    skep.sql("ALTER TABLE t SET TBLPROPERTIES ('skip.header.line.count'='1')")
    assert rows(skep, TOTALS) == totals(pairs)


@pytest.mark.parametrize("storage", ["", LZO_TEXT], ids=["text", "lzo"])
def test_an_index_is_not_data(skep, storage):
    files = {
        "a.lzo": old.lzop([b"1\1" + b"a" * 40]),
        "a.lzo.index": struct.pack(">q", 39),
        "b.lzo_deflate": old.CODECS["Lzo"](b"2\1" + b"b" * 300),
        "nothing.lzo": old.lzop([]),
    }
    declare(skep, files, storage)
    assert rows(skep) == ["1\t" + "a" * 40, "2\t" + "b" * 300]


def snappy_frames(plain):
    return bytes(cramjam.snappy.compress(plain))


def test_both_framings_of_snappy(skep):
    pairs = sample(2000)
    framed = snappy_frames(lines(pairs))
    files = {
        "a.snappy": framed,
        "b.sz": framed + b"\xfe\2\0\0\0\0" + framed,  # Padding, and a second stream.
        "c.snappy": old.CODECS["Snappy"](lines(pairs)),
    }
    declare(skep, files)
    assert rows(skep, TOTALS) == totals(pairs * 4)


FEW = sample(250)
SOUND_FILES = {
    "plain.seq": (SEQUENCE, text_sequence(FEW)),
    "record.seq": (SEQUENCE, text_sequence(FEW, "Default")),
    "block.seq": (BINARY_SEQUENCE, binary_sequence(FEW, "Gzip", True)),
    "plain.rc": (TEXT_RC, text_rc(FEW)),
    "deflated.rc": (RC, binary_rc(FEW, "Default")),
    "a.lzo": ("", old.lzop(padded(250)[1])),
    "a.lzo_deflate": ("", old.CODECS["Lzo"](lines(FEW))),
    "a.sz": ("", snappy_frames(lines(FEW))),
}


@pytest.mark.parametrize("name", SOUND_FILES)
def test_a_truncated_file_is_named(skep, name):
    storage, content = SOUND_FILES[name]
    declare(skep, {name: content}, storage)
    for size in (2, 30, len(content) // 2, len(content) - 4, len(content) - 1):
        place(skep, name).write_bytes(content[:size])
        assert f"tree/{name}" in complaint(skep, "-e", TOTALS), size


@pytest.mark.parametrize("name", [name for name in SOUND_FILES if name != "a.lzo_deflate"])
def test_a_damaged_file_is_named(skep, name):
    """With no checksum, only damage to the framing can be seen."""
    storage, content = SOUND_FILES[name]
    damaged = bytearray(content)
    damaged[content.index(old.SYNC) + 9 if name.startswith("plain") else -60] ^= 0x10
    declare(skep, {name: damaged}, storage)
    assert f"tree/{name}" in complaint(skep, "-e", TOTALS)


def test_a_match_before_the_start_of_an_lzo_block(skep):
    stream = b"\x15abcd" + b"\x28\xfc\x00" + b"\x11\0\0"
    declare(skep, {"a.lzo_deflate": old.word(14) + old.word(len(stream)) + stream})
    assert "tree/a.lzo_deflate" in complaint(skep, "-e", "SELECT * FROM t")


PAGE_CODECS = {
    "lzo": (3, old.CODECS["Lzo"]),
    "bare lzo": (3, old.lzo),
    "lz4": (5, old.CODECS["Lz4"]),
    "bare lz4": (5, old.lz4),
}


@pytest.mark.parametrize("split", [False, True], ids=["plain", "split"])
@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("codec", PAGE_CODECS)
def test_parquet_with_hadoops_codecs(skep, codec, version, split):
    values = [None if n % 7 == 0 else n * 1001 - 5000 for n in range(250)] + [0] * 50
    content = old.parquet_file(values, *PAGE_CODECS[codec], version, split)
    declare(skep, {"a": content}, "STORED AS PARQUET", "n INT")
    assert skep.sql("SELECT * FROM t") == ["NULL" if n is None else str(n) for n in values]
    assert rows(skep, "SELECT count(*) FROM t WHERE n < 0") == ["4"]


@pytest.mark.parametrize("codec", PAGE_CODECS)
def test_a_damaged_parquet_page_is_named(skep, codec):
    number, compress = PAGE_CODECS[codec]
    content = old.parquet_file([*range(50)], number, lambda page: compress(page)[:-9], 1, False)
    declare(skep, {"a": content}, "STORED AS PARQUET", "n INT")
    assert "tree/a" in complaint(skep, "-e", "SELECT * FROM t")


@pytest.mark.parametrize("version", ["1.0", "2.0"])
@pytest.mark.parametrize("codec", ["none", "snappy", "gzip", "brotli", "zstd", "lz4"])
def test_byte_stream_split(skep, codec, version):
    def row(n):
        return n - 9, n << 40, n / 4, decimal.Decimal(n - 9) / 100, b"%04d" % n, [n, None]

    def shown(n):
        return f"{n - 9}\t{n << 40}\t{n / 4}\t{(n - 9) / 100:.2f}\t{n:04}\t[{n},null]"

    numbers = [None if n % 5 == 0 or 3000 < n < 4000 else n for n in range(6000)]
    kinds = [pa.int32(), pa.int64(), pa.float32(), pa.decimal128(20, 2), pa.binary(4)]
    columns = zip(*([None] * 6 if n is None else row(n) for n in numbers))
    arrays = list(map(pa.array, columns, [*kinds, pa.list_(pa.int32())]))
    parquet.write_table(
        pa.table(arrays, names=[*"abcdef"]),
        place(skep, "a"),
        compression=codec,
        data_page_version=version,
        use_dictionary=False,
        column_encoding=dict.fromkeys([*"abcde", "f.list.element"], "BYTE_STREAM_SPLIT"),
        data_page_size=500,
        write_batch_size=200,
        row_group_size=2500,
    )
    columns = "a INT, b BIGINT, c FLOAT, d DECIMAL(20,2), e STRING, f ARRAY<INT>"
    declare(skep, {}, "STORED AS PARQUET", columns)
    nulls = "\t".join(["NULL"] * 6)
    assert skep.sql("SELECT * FROM t") == [nulls if n is None else shown(n) for n in numbers]
    assert rows(skep, "SELECT * FROM t WHERE a = 5990") == [shown(5999)]


def test_orc_whose_root_is_not_a_struct(skep):
    declare(
        skep, {"a": old.orc_of_integers([5, None, -300])}, "STORED AS ORC", "n BIGINT, s STRING"
    )
    assert rows(skep) == ["-300\tNULL", "5\tNULL", "NULL\tNULL"]
    assert rows(skep, "SELECT n FROM t WHERE n < 0") == ["-300"]
    assert rows(skep, "SELECT count(*), count(n), count(s) FROM t") == ["3\t2\t0"]
    assert rows(skep, "SELECT count(*) FROM t WHERE n IS NULL") == ["1"]


@pytest.mark.parametrize("command", ["attach", "import"])
def test_orc_of_single_values_makes_a_table_of_one_column(skep, command):
    place(skep, "a").write_bytes(old.orc_of_integers([5, None]))
    make(skep, command)
    assert list(types(skep).values()) == ["int"]
    assert rows(skep) == ["5", "NULL"]


def test_concatenating_keeps_single_values(skep):
    skep.sql("CREATE TABLE t (n INT) STORED AS ORC; INSERT INTO t VALUES (1)")
    for name in ("000001_0", "000002_0"):
        (skep.warehouse / "t" / name).write_bytes(old.orc_of_integers([5, None]))
    skep.sql("ALTER TABLE t CONCATENATE")
    assert rows(skep) == ["1", "5", "5", "NULL", "NULL"]


@pytest.mark.parametrize(
    ("serde", "write"),
    [("orc.OrcSerde", orc.write_table), ("parquet.serde.ParquetHiveSerDe", parquet.write_table)],
    ids=["orc", "parquet"],
)
def test_the_serde_says_what_a_manifest_lists(skep, serde, write):
    for name, n in {"listed": 1, "unlisted": 2}.items():
        write(pa.table({"n": [n], "s": ["a"]}), skep.directory / name)
    storage = f"ROW FORMAT SERDE 'org.apache.hadoop.hive.ql.io.{serde}' {SYMLINKS}"
    manifest = f"file:{skep.directory}/listed\r\n".encode()
    declare(skep, {"manifest": manifest}, storage, "n BIGINT, s STRING")
    assert rows(skep) == ["1\ta"]
    assert rows(skep, "SELECT count(*) FROM t") == ["1"]
