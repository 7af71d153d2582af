"""Writers of old file formats, made from their specifications."""

import bz2
import gzip
import struct
import zlib

import cramjam

MARKER = bytes(range(0x40, 0x50))
SYNC = b"\xff\xff\xff\xff" + MARKER


def word(number):
    return struct.pack(">I", number)


def vint(number):
    """Hadoop's variable-length integer."""
    if -112 <= number <= 127:
        return struct.pack("b", number)
    magnitude, base = (number, -112) if number > 0 else (~number, -120)
    size = (magnitude.bit_length() + 7) // 8
    return struct.pack("b", base - size) + magnitude.to_bytes(size)


def text(content):
    return vint(len(content)) + content


def varint(number):
    """That of Thrift and of Protocol Buffers."""
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def lzo(plain):
    """LZO1X: one run of literals, and one match if the bytes end in a run of one value."""

    def length(code, most, count):
        if count <= most:
            return bytes([code | count])
        zeros, last = divmod(count - most - 1, 255)
        return bytes([code, *[0] * zeros, last + 1])

    literals = min(max(len(plain.rstrip(plain[-1:])) + 1, 4), len(plain))
    literals = literals if len(plain) - literals >= 3 else len(plain)
    start = bytes([17 + literals]) if literals <= 238 else length(0, 15, literals - 3)
    match = length(32, 31, len(plain) - literals - 2) + b"\0\0" if literals < len(plain) else b""
    return start + plain[:literals] + match + b"\x11\0\0"


def lz4(plain):
    return bytes(cramjam.lz4.compress_block(plain, store_size=False))


def snappy(plain):
    return bytes(cramjam.snappy.compress_raw(plain))


def pieces(whole, size):
    return [whole[start : start + size] for start in range(0, len(whole), size)]


def hadoop_blocks(compress):
    """As BlockCompressorStream frames a codec, with several chunks in a block."""

    def block(plain):
        chunks = map(compress, pieces(plain, 30_000))
        return word(len(plain)) + b"".join(word(len(chunk)) + chunk for chunk in chunks)

    return lambda plain: b"".join(map(block, pieces(plain, 100_000))) or word(0)


CODECS = {
    "Default": zlib.compress,
    "Gzip": gzip.compress,
    "BZip2": bz2.compress,
    "ZStandard": lambda plain: bytes(cramjam.zstd.compress(plain)),
    "Snappy": hadoop_blocks(snappy),
    "Lz4": hadoop_blocks(lz4),
    "Lzo": hadoop_blocks(lzo),
}


def codec_class(codec):
    package = "com.hadoop.compression.lzo" if codec == "Lzo" else "org.apache.hadoop.io.compress"
    return text(f"{package}.{codec}Codec".encode()) if codec else b""


def sequence_file(values, codec=None, blocks=False, value_class=b"Text", group=100):
    """Each record has a key, which Hive ignores. A marker comes before each `group` of them."""
    io = b"org.apache.hadoop.io."
    compress = CODECS.get(codec, bytes)
    out = [b"SEQ\6", text(io + b"LongWritable"), text(io + value_class)]
    out += [bytes([bool(codec), blocks]), codec_class(codec), word(0), MARKER]
    stored = [text(v) if value_class == b"Text" else word(len(v)) + v for v in values]
    key = b"\n1234567"
    for number, some in enumerate(pieces(stored, group)):
        if blocks:
            sizes = b"".join(vint(len(value)) for value in some)
            buffers = [vint(len(key)) * len(some), key * len(some), sizes, b"".join(some)]
            out += [SYNC, vint(len(some)), *(text(compress(buffer)) for buffer in buffers)]
        else:
            out += [SYNC] * bool(number)
            out += [word(8 + len(value)) + word(8) + key + value for value in map(compress, some)]
    return b"".join(out)


def cell_lengths(cells):
    """A length that repeats is followed by the complement of how often it does."""
    runs = []
    for size in map(len, cells):
        if runs and runs[-1][0] == size:
            runs[-1][1] += 1
        else:
            runs.append([size, 0])
    return b"".join(vint(size) + (vint(~more) if more else b"") for size, more in runs)


def rc_file(rows, codec=None, old_header=False, group=100):
    compress = CODECS.get(codec, bytes)
    out = [b"RCF\1", bytes([bool(codec)])]
    if old_header:
        classes = b"org.apache.hadoop.hive.ql.io.RCFile$"
        out = [b"SEQ\6", text(classes + b"KeyBuffer"), text(classes + b"ValueBuffer")]
        out.append(bytes([bool(codec), 0]))
    count = text(b"hive.io.rcfile.column.number") + text(b"%d" % len(rows[0]))
    out += [codec_class(codec), word(1), count, MARKER]
    for number, some in enumerate(pieces(rows, group)):
        key, values = vint(len(some)), b""
        for cells in zip(*some):
            plain = b"".join(cells)
            stored = compress(plain)
            key += vint(len(stored)) + vint(len(plain)) + text(cell_lengths(cells))
            values += stored
        stored_key = compress(key)
        out += [SYNC * bool(number), word(len(key) + len(values)), word(len(key))]
        out += [word(len(stored_key)), stored_key, values]
    return b"".join(out)


def lzop(blocks, flags=0x1):
    """The flags ask for checksums: Adler-32 by 0x1 and 0x2, and CRC-32 by 0x100 and 0x200."""
    header = struct.pack(">HHHBBIIII", 0x1030, 0x2080, 0x0940, 1, 5, flags, 0o644, 0, 0) + b"\1a"
    check = zlib.crc32 if flags & 0x1000 else zlib.adler32
    out = [b"\x89LZO\0\r\n\x1a\n", header, word(check(header))]
    for plain in blocks:
        stored = min(plain, lzo(plain), key=len)
        out += [word(len(plain)), word(len(stored))]
        sums = [(0x1, zlib.adler32(plain)), (0x100, zlib.crc32(plain))]
        if stored is not plain:
            sums += [(0x2, zlib.adler32(stored)), (0x200, zlib.crc32(stored))]
        out += [*(word(value) for flag, value in sums if flags & flag), stored]
    return b"".join(out) + word(0)


class Long(int):
    """Thrift's i64."""


def thrift(value):
    """The compact protocol's type and bytes. A dict is a struct, by the numbers of its fields."""
    if isinstance(value, int):
        return (6 if isinstance(value, Long) else 5), varint(value * 2)
    if isinstance(value, bytes):
        return 8, varint(len(value)) + value
    if isinstance(value, list):
        kinds, items = zip(*map(thrift, value))
        return 9, bytes([len(value) << 4 | kinds[0]]) + b"".join(items)
    fields = ((number, *thrift(field)) for number, field in value.items())
    return 12, b"".join(bytes([k]) + varint(n * 2) + body for n, k, body in fields) + b"\0"


def parquet_file(values, codec, compress, version, split):
    """One optional INT32 column, n, in pages of 100 values. `codec` is Parquet's number for it."""
    encoding = 9 if split else 0
    chunk = b""
    for some in pieces(values, 100):
        levels = b"".join(bytes([2, value is not None]) for value in some)
        data = b"".join(struct.pack("<i", value) for value in some if value is not None)
        data = b"".join(data[byte::4] for byte in range(4)) if split else data
        if version == 1:
            plain = struct.pack("<I", len(levels)) + levels + data
            stored = compress(plain)
            about = {5: {1: len(some), 2: encoding, 3: 3, 4: 3}}
        else:
            plain, stored = levels + data, levels + compress(data)
            counts = {1: len(some), 2: some.count(None), 3: len(some)}
            about = {8: {**counts, 4: encoding, 5: len(levels), 6: 0}}
        header = {1: 0 if version == 1 else 3, 2: len(plain), 3: len(stored), **about}
        chunk += thrift(header)[1] + stored
    rows, size = Long(len(values)), Long(len(chunk))
    column = {1: 1, 2: [encoding, 3], 3: [b"n"], 4: codec, 5: rows, 6: size, 7: size, 9: Long(4)}
    schema = [{4: b"schema", 5: 1}, {1: 1, 3: 1, 4: b"n"}]
    group = {1: [{2: Long(4), 3: column}], 2: size, 3: rows}
    footer = thrift({1: 1, 2: schema, 3: rows, 4: [group]})[1]
    return b"PAR1" + chunk + footer + struct.pack("<I", len(footer)) + b"PAR1"


def protobuf(*fields):
    return b"".join(
        varint(number << 3) + varint(value)
        if isinstance(value, int)
        else varint(number << 3 | 2) + varint(len(value)) + value
        for number, value in fields
    )


def orc_of_integers(values):
    """An ORC file whose root is an int. It takes up to eight values, which may be None."""
    present = bytes([255, sum(128 >> n for n, value in enumerate(values) if value is not None)])
    numbers = [value for value in values if value is not None]
    data = bytes([256 - len(numbers)]) + b"".join(varint(n << 1 ^ n >> 63) for n in numbers)
    streams = [protobuf((1, kind), (2, 0), (3, len(s))) for kind, s in enumerate([present, data])]
    ending = protobuf(*((1, stream) for stream in streams), (2, protobuf((1, 0))))
    stripe = protobuf((1, 3), (2, 0), (3, len(present + data)), (4, len(ending)), (5, len(values)))
    body = b"ORC" + present + data + ending
    footer = protobuf(
        (1, 3),
        (2, len(body)),
        (3, stripe),
        (4, protobuf((1, 3))),
        (6, len(values)),
        (7, protobuf((1, len(numbers)), (10, int(None in values)))),
    )
    script = protobuf((1, len(footer)), (2, 0), (4, b"\0\x0c"), (8000, b"ORC"))
    return body + footer + script + bytes([len(script)])
