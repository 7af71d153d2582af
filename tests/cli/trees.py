"""Writes files into a test's `tree`, and makes the table `t` of them."""

import pyarrow as pa
import pyarrow.orc
import pyarrow.parquet

WRITERS = {"parquet": pa.parquet.write_table, "orc": pa.orc.write_table}


def place(skep, name):
    path = skep.directory / "tree" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def write(skep, name, kind="parquet", /, **columns):
    WRITERS[kind](pa.table(columns), place(skep, name))


def make(skep, command, *flags, source="tree"):
    result = skep.run(command, source, "--table", "t", *flags)
    assert result.returncode == 0, result.stderr
    return result.stderr


def complaint(skep, *arguments):
    result = skep.run(*arguments)
    assert result.returncode == 1, result.stderr
    return result.stderr


def types(skep):
    rows = ([cell.strip() for cell in line.split("\t")] for line in skep.sql("DESCRIBE t"))
    return {row[0]: row[1] for row in rows if row[0] and not row[0].startswith("#")}


def rows(skep, query="SELECT * FROM t"):
    """They must come with no warning."""
    result = skep.run("-S", "-e", query)
    assert (result.returncode, result.stderr) == (0, "")
    return sorted(result.stdout.split("\n")[:-1])
