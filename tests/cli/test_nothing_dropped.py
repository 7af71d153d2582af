"""Attach and import keep each row and value that the files mean, or say why they cannot."""

import datetime
import json

import pytest
from trees import WRITERS, complaint, make, place, rows, types, write

COMMANDS = ["attach", "import"]


def refusal(skep, command, *flags):
    return complaint(skep, command, "tree", "--table", "t", *flags)


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("files", [1, 2])
def test_a_first_row_of_words_is_a_guess_that_can_be_overruled(skep, command, files):
    for i in range(files):
        place(skep, f"{i}.csv").write_text("ann,Rome\nbob,Oslo\n")
    assert "If it is data, give --header=false" in make(skep, command)
    skep.sql("DROP TABLE t")
    assert "header" not in make(skep, command, "--header=false")
    assert rows(skep) == ["ann\tRome"] * files + ["bob\tOslo"] * files


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("missing", ["\\N", "NULL", "NA", ""])
def test_a_missing_value_does_not_make_a_header_of_the_first_row(skep, command, missing):
    place(skep, "a.csv").write_text(f"ann,{missing},x\nbob,5,y\ncy,6,z\n")
    make(skep, command)
    assert rows(skep, "SELECT column_1 FROM t") == ["ann", "bob", "cy"]


def test_the_unnamed_index_of_pandas_still_has_a_header(skep):
    place(skep, "a.csv").write_text(",name\n0,ann\n1,bob\n")
    make(skep, "import")
    assert rows(skep, "SELECT name FROM t") == ["ann", "bob"]


def test_first_rows_that_are_partly_alike(skep):
    place(skep, "a.csv").write_text("ann,Rome\ncy,Bern\n")
    place(skep, "b.csv").write_text("bob,Rome\ndi,Oslo\n")
    assert "may be headers or data" in refusal(skep, "import")
    make(skep, "import", "--header=false")
    assert rows(skep) == ["ann\tRome", "bob\tRome", "cy\tBern", "di\tOslo"]


def test_rows_with_no_value_are_counted(skep):
    place(skep, "a.csv").write_text("a,b\n1,x\n,\n\n3,z\n")
    assert "Left out 1 row with no value, first at" in make(skep, "import")


@pytest.mark.parametrize(
    ("content", "flags", "expected"),
    [
        (b"n,s\n1,Z\xfcrich\n", ["--encoding", "latin1"], "1\tZürich"),
        (b'n,s\n1,"a \\"b\\", c"\n', ["--backslash-escapes"], '1\ta "b", c'),
        (b"n,s\n1,'a, b'\n", ["--quote", "'"], "1\ta, b"),
        (b'n,s\n1,"a" b\n', ["--quote", "none"], '1\t"a" b'),
        (b"n||s\n1||a|b\n", ["--separator", "||"], "1\ta|b"),
        (b"x\ny\n1,a\n2,b\n", ["--skip", "2", "--skip-footer", "1"], "1\ta"),
    ],
)
def test_attach_can_be_told_how_text_is_laid_out(skep, content, flags, expected):
    place(skep, "a.csv").write_bytes(content)
    make(skep, "attach", *flags)
    assert rows(skep) == [expected]


@pytest.mark.parametrize("others", [0, 40])
def test_quotes_that_the_serde_would_misread(skep, others):
    for i in range(others):
        place(skep, f"{i:02}.csv").write_text('n,s\n1,"a, b"\n')
    place(skep, "01_odd.csv").write_text('n,s\n1,"a, b"\n3,size 5"x7"\n')
    assert "whose quotes OpenCSVSerde would misread" in refusal(skep, "attach")
    make(skep, "import")
    assert rows(skep, "SELECT s FROM t WHERE n = 3") == ['size 5"x7"']


def test_json_keys_of_one_object_that_differ_only_in_case(skep):
    place(skep, "a.json").write_text('{"id":"A-1"}\n{"ID":"A-2"}\n')
    make(skep, "attach")
    assert rows(skep) == ["A-1", "A-2"]
    skep.sql("DROP TABLE t")
    place(skep, "b.json").write_text('{"id":"A-3","ID":7}\n')
    assert "beside a key that is the same to HiveQL" in refusal(skep, "attach")


@pytest.mark.parametrize("kind", [*WRITERS, "json"])
def test_a_stored_column_that_differs_from_its_directory_stays(skep, kind):
    if kind == "json":
        place(skep, "name=a/0.json").write_text('{"n":1,"name":"amy"}\n')
    else:
        write(skep, "name=a/0", kind, n=[1], name=["amy"])
    make(skep, "attach")
    assert rows(skep, "SELECT n, name_in_file, name FROM t") == ["1\tamy\ta"]


def test_so_does_a_time_below_its_day(skep):
    write(skep, "d=2024-01-01/0", n=[1], d=[datetime.datetime(2024, 1, 1, 10, 30)])
    make(skep, "attach")
    assert types(skep) == {"n": "bigint", "d_in_file": "timestamp", "d": "date"}
    assert rows(skep) == ["1\t2024-01-01 10:30:00\t2024-01-01"]


def test_so_does_the_only_column(skep):
    write(skep, "p=7/0", p=[7])
    make(skep, "attach")
    assert rows(skep, "SELECT p_in_file, p FROM t") == ["7\t7"]


@pytest.mark.parametrize(
    ("kind", "setting"),
    [("orc", "orc.force.positional.evolution"), ("parquet", "parquet.column.index.access")],
)
def test_import_matches_by_name_whatever_the_settings(skep, kind, setting):
    write(skep, "0", kind, a=["A"], b=["B"])
    write(skep, "1", kind, b=["B"], a=["A"])
    make(skep, "import", "--hiveconf", f"{setting}=true")
    assert rows(skep) == ["A\tB", "A\tB"]


@pytest.mark.parametrize("command", COMMANDS)
def test_a_file_that_a_stream_of_sparks_never_committed(skep, command):
    def log(name, *parts):
        entries = [{"path": f"s3a://moved/k=1/part-{i}", "action": "add"} for i in parts]
        place(skep, f"_spark_metadata/{name}").write_text(
            "\n".join(["v1", *map(json.dumps, entries)])
        )

    for i in range(4):
        write(skep, f"k=1/part-{i}", n=[i])
    log("9.compact", 0, 1)
    log("10", 2)
    assert "part-3 is not listed in" in refusal(skep, command)
    place(skep, "k=1/part-3").unlink()
    make(skep, command)
    assert rows(skep, "SELECT n FROM t") == ["0", "1", "2"]
