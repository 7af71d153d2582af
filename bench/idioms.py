"""What nightly scripts do to logs. `python -m bench.idioms FOLDER` lays it out for a profiler."""

from __future__ import annotations

import argparse
from pathlib import Path

import tomllib

from bench.harness import Cases, Contender, execute
from bench.workspace import ROOT, Workspace

ROWS_FOR_EACH_LOG_ROW = 4
IN_UTC = "set hive.local.time.zone = UTC;"
# Reads a little of each nested column, in the SQL that Skep and DuckDB share.
TOTALS = """
    select count(*), sum(id), max(payload), count(referrer), sum(amount), sum(device.width),
           max(attributes['host']), sum({size}(items))
    from {table}
"""


def _queries() -> dict[str, dict[str, str]]:
    """Each idiom's SQL for each engine."""
    idioms = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())
    return {
        name: {engine: idiom["skep"] if sql == "same" else sql for engine, sql in idiom.items()}
        for name, idiom in idioms.items()
    }


def _generate(work: Workspace) -> Path:
    rows = work.rows // ROWS_FOR_EACH_LOG_ROW
    path = work.data / f"logs-{rows}" / "logs.parquet"
    if not path.exists():
        unfinished = work.scratch / path.name
        view = Path(__file__).with_name("idioms_logs.sql").read_text()
        copy = f"copy logs to '{unfinished}' (format parquet, compression snappy)"
        execute(work.duckdb(f"set variable rows = {rows}; {view}; {copy}"))
        path.parent.mkdir(parents=True, exist_ok=True)
        unfinished.rename(path)
    return path


def _load(work: Workspace, parquet: Path) -> Path:
    """Makes the table `logs` for both programs, and returns DuckDB's catalog."""
    execute([*work.skep("")[:-2], "import", str(parquet), "--table", "logs"])
    catalog = work.scratch / "views.duckdb"
    execute([*work.duckdb(f"create view logs as from '{parquet}'"), str(catalog)])
    return catalog


def _writers(work: Workspace, parquet: Path, file_format: str) -> list[Contender]:
    """Each copies its own table. DuckDB writes Parquet in either case."""
    codec = "orc.compress" if file_format == "orc" else "parquet.compression"
    copy = f"""
        create table copied stored as {file_format} tblproperties ('{codec}'='SNAPPY')
        as select * from logs
    """
    totals = TOTALS.format(size="size", table="copied")
    output = work.scratch / "copied"
    duckdb_copy = f"""
        set preserve_insertion_order = false;
        copy (from '{parquet}') to '{output}'
        (format parquet, compression snappy, per_thread_output)
    """
    duckdb_totals = TOTALS.format(size="len", table=f"'{output}/*.parquet'")
    return [
        Contender(
            "Skep", work.skep(copy), read_back=work.skep(f"{totals}; drop table copied purge")
        ),
        Contender("DuckDB", work.duckdb(duckdb_copy), output, work.duckdb(duckdb_totals)),
    ]


def idioms(work: Workspace) -> Cases:
    """Idioms of nightly scripts on a quarter of --rows of logs, with snappy: ORC against Parquet"""
    parquet = _generate(work)
    catalog = _load(work, parquet)
    orc = {"logs": str(work.warehouse / "logs/*")}
    cases = {
        name: [
            Contender("Skep", work.skep(IN_UTC + sql["skep"])),
            Contender("DuckDB", [*work.duckdb(sql["duckdb"]), "-readonly", str(catalog)]),
            *work.clickhouse(sql["clickhouse"], orc),
        ]
        for name, sql in _queries().items()
    }
    return cases | {f"write_{kind}": _writers(work, parquet, kind) for kind in ("orc", "parquet")}


def _lay_out() -> None:
    from bench.__main__ import DUCKDB

    parser = argparse.ArgumentParser(prog="python -m bench.idioms", description=__doc__)
    parser.add_argument("folder", type=Path, help="a new one, for the data and the queries")
    parser.add_argument("--rows", type=int, default=20_000_000, help="as for python -m bench")
    parser.add_argument("--skep", type=Path, default=ROOT / "build/skep")
    options = parser.parse_args()
    folder = options.folder.resolve()
    (folder / "q").mkdir(parents=True)
    work = Workspace(options.skep.resolve(), DUCKDB, folder, folder, options.rows)
    catalog = _load(work, _generate(work))
    use_catalog = f"attach '{catalog}' (read_only); use {catalog.stem};"
    for name, sql in _queries().items():
        (folder / f"q/{name}.skep.sql").write_text(f"{IN_UTC}\n{sql['skep']};\n")
        (folder / f"q/{name}.duckdb.sql").write_text(f"{use_catalog}\n{sql['duckdb']};\n")


if __name__ == "__main__":
    _lay_out()
