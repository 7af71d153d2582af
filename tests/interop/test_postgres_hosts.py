"""Forks, stopped neighbours and users who may only read, with the metastore in PostgreSQL."""

import subprocess
import sys
from pathlib import Path

from older_schema import BACK_TO_VERSION_1
from postgres_server import PASSWORD, PostgresServer
from transactional import Gate

TESTS = Path(__file__).parents[1]


def test_forks_and_stopped_neighbours():
    files = [TESTS / "python/test_host.py", TESTS / "cli/test_stopped_neighbours.py"]
    chosen = "(child or fork or inherited or stopped) and not sqlite"
    command = [sys.executable, "-m", "pytest", "-p", "on_postgres", "-k", chosen, *files]
    result = subprocess.run(command, cwd=TESTS.parent, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout


def test_a_reader_outlasts_a_migration_and_notices_a_writer(skep):
    with PostgresServer() as server:
        schema = server.serve(skep)
        skep.sql("CREATE TABLE t (n INT) PARTITIONED BY (k INT); INSERT INTO t VALUES (1, 1)")
        gate = Gate(skep)
        server.sql(
            f"SET search_path = {schema}; {BACK_TO_VERSION_1}"
            f"CREATE USER guest PASSWORD '{PASSWORD}'; GRANT USAGE ON SCHEMA {schema} TO guest;"
            f"GRANT SELECT ON ALL TABLES IN SCHEMA {schema} TO guest"
        )
        as_guest = ("--metastore", server.url(schema, user="guest"))
        query = "SELECT sum(n) FROM (SELECT n FROM gate UNION ALL SELECT n FROM t) u"
        gate.hold(query, *as_guest, "--hiveconf", "skep.threads=1")
        skep.sql("INSERT OVERWRITE TABLE t VALUES (10, 1), (10, 2)")
        assert gate.release() == (0, ["20"], "")
        assert "is read-only" in skep.run(*as_guest, "-e", "DROP TABLE t").stderr
