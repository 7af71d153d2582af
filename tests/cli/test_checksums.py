"""Whatever reads a damaged file names it, and other programs' sound files are never blamed."""

import json

import pyarrow as pa
import pytest
from pyarrow import orc, parquet

PLAIN = {"orc": "'orc.compress'='NONE'", "parquet": "'parquet.compression'='UNCOMPRESSED'"}
either_format = pytest.mark.parametrize("kind", PLAIN)


def make_table(skep, kind, properties=""):
    """Returns its two files, which hold 'needle-1' and 'needle-2'."""
    skep.sql(f"""
        CREATE TABLE t (s STRING) STORED AS {kind} TBLPROPERTIES ({PLAIN[kind]}{properties});
        INSERT INTO t VALUES ('a'), ('needle-1'), ('z');
        INSERT INTO t VALUES ('a'), ('needle-2'), ('z');""")
    return sorted(path for path in (skep.warehouse / "t").rglob("[!_.]*") if path.is_file())


def damage(file):
    sound = file.read_bytes()
    assert b"needle" in sound
    file.write_bytes(sound.replace(b"needle", b"noodle", 1))


def assert_blames(result, file):
    assert result.returncode == 1, result.stdout
    assert f"{file} is damaged" in result.stderr
    assert "noodle" not in result.stdout


def verify(skep):
    (table,) = json.loads(skep.run("doctor", "t", "--verify", "--json").stdout)["tables"]
    unreadable = [one["message"] for one in table["findings"] if one["kind"] == "unreadable"]
    return unreadable, table.get("files_without_checksums")


@either_format
@pytest.mark.parametrize("statement", ["SELECT * FROM t", "ALTER TABLE t CONCATENATE"])
def test_statements_fail_and_keep_the_files(skep, kind, statement):
    files = make_table(skep, kind)
    damage(files[1])
    assert_blames(skep.run("-e", statement), files[1])
    assert all(file.exists() for file in files)


def test_compaction_does_not_give_damage_new_checksums(skep):
    files = make_table(skep, "orc", ", 'transactional'='true'")
    damage(files[0])
    skep.run("-e", "ALTER TABLE t COMPACT 'major' AND WAIT")
    assert_blames(skep.run("-e", "SELECT * FROM t"), files[0])


@either_format
def test_import_checks_too(skep, kind):
    file = make_table(skep, kind)[0].rename(skep.directory / f"saved.{kind}")
    damage(file)
    assert_blames(skep.run("import", file, "--table", "copy"), file)


def test_dump_checks_too(skep):
    file = make_table(skep, "orc")[0]
    damage(file)
    assert_blames(skep.run("dump", file), file)


@either_format
def test_the_doctor_names_every_damaged_file(skep, kind):
    files = make_table(skep, kind)
    assert verify(skep) == ([], [])
    for file in files:
        damage(file)
    messages, _ = verify(skep)
    assert len(messages) == 2
    assert all(str(file) in message for file, message in zip(files, messages, strict=True))


def test_the_doctor_verifies_a_transactional_table(skep):
    files = make_table(skep, "orc", ", 'transactional'='true'")
    assert verify(skep) == ([], [])
    damage(files[0])
    (message,), _ = verify(skep)
    assert str(files[0]) in message


@either_format
def test_a_file_that_arrow_rewrote_has_no_checksums_and_is_still_decoded(skep, kind):
    file = make_table(skep, kind)[0]
    module = {"orc": orc, "parquet": parquet}[kind]
    table = module.read_table(file)
    # The copy keeps the metadata of the original.
    module.write_table(pa.concat_tables([table] * 2), file)
    assert skep.sql("SELECT count(s) FROM t") == ["9"]
    assert verify(skep) == ([], [str(file)])
    assert str(file) in skep.run("doctor", "--verify").stdout
    sound = file.read_bytes()
    file.write_bytes(sound[:4] + b"\xff" * 100 + sound[104:])
    (message,), _ = verify(skep)
    assert str(file) in message


def test_arrow_verifies_skeps_pages(skep):
    file = make_table(skep, "parquet")[0]
    assert parquet.read_table(file, page_checksum_verification=True).num_rows == 3
    damage(file)
    with pytest.raises(OSError, match="CRC checksum verification failed"):
        parquet.read_table(file, page_checksum_verification=True)


@pytest.mark.parametrize("version", ["1.0", "2.0"])
@pytest.mark.parametrize("dictionary", [False, True])
@pytest.mark.parametrize("codec", ["none", "snappy"])
def test_skep_verifies_arrows_pages(skep, version, dictionary, codec):
    skep.sql("CREATE TABLE t (s STRING, n INT) STORED AS PARQUET")
    file = skep.warehouse / "t" / "arrow.parquet"
    # The bounds of the first page make its header longer than one read.
    words = ["a" * 900, "z" * 900, None, *(f"w{n}" for n in range(3000)), "needle", "b", "y"]
    parquet.write_table(
        pa.table({"s": words, "n": pa.array(range(len(words)), pa.int32())}),
        file,
        compression=codec,
        data_page_version=version,
        data_page_size=2000,
        use_dictionary=dictionary,
        write_page_checksum=True,
    )
    query = "SELECT count(s), max(n) FROM t"
    assert skep.sql(query) == ["3005\t3005"]
    damage(file)
    assert_blames(skep.run("-e", query), file)
