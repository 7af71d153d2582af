"""What the program that hosts Skep may do: copy the warehouse, use SQLite itself, and fork.

`-p on_postgres` runs those that do not have "sqlite" in their names on PostgreSQL.
"""

import pytest
from hosts import run_host, start_host
from serving import Server
from transactional import wait_until

ROWS = "SELECT n FROM t ORDER BY n"
CREATE = "CREATE TABLE t (n INT) PARTITIONED BY (k INT); INSERT INTO t VALUES (1, 1)"


@pytest.mark.parametrize(
    "touch",
    [
        "shutil.copytree(warehouse, 'copy')",
        "con.sql(f'dfs -cp {warehouse} {os.getcwd()}/copy')",
        "own = sqlite3.connect(path); own.execute('SELECT * FROM tables'); own.close()",
    ],
)
def test_commits_outlast_the_hosts_use_of_the_sqlite_files(skep, touch):
    skep.sql(CREATE)
    program = f"""
warehouse = os.environ["SKEP_WAREHOUSE"]
path = warehouse + "/.skep/metastore.db"
con = skep.connect()
con.sql("INSERT INTO t VALUES (2, 2)")
{touch}
shell("INSERT INTO t VALUES (3, 3)")
shell("INSERT INTO t VALUES (4, 4)")
con.sql("INSERT INTO t VALUES (5, 5)")
print(*shell("{ROWS}"))
con.close()
"""
    assert run_host(skep, program) == ["1 2 3 4 5"]
    assert skep.sql(ROWS) == list("12345")


def test_the_hosts_own_sqlite_lock_excludes_skep_and_outlasts_its_connections(skep):
    skep.sql(CREATE)
    program = """
own = sqlite3.connect(os.environ["SKEP_WAREHOUSE"] + "/.skep/metastore.db", isolation_level=None)
own.execute("BEGIN IMMEDIATE")
with skep.connect() as con:
    print(con.sql("SHOW TABLES").fetchall())
other = "import sqlite3, sys; sqlite3.connect(sys.argv[1], timeout=0).execute('BEGIN IMMEDIATE')"
path = own.execute("PRAGMA database_list").fetchone()[2]
print(subprocess.run([sys.executable, "-c", other, path], capture_output=True).stderr.split()[-1])
"""
    assert run_host(skep, program) == ["[('t',)]", "b'locked'"]


def test_a_childs_commits_outlast_its_parents_connection(skep):
    skep.sql(CREATE)
    program = f"""
con = skep.connect()
con.sql("INSERT INTO t VALUES (2, 2)")
context = multiprocessing.get_context("fork")
opened, closed = context.Event(), context.Event()

def work():
    with skep.connect() as own:
        own.sql("INSERT INTO t VALUES (3, 3)")
        opened.set()
        closed.wait()
        own.sql("INSERT INTO t SELECT sum(n), 4 FROM t")
        print(*shell("{ROWS}"))

child = context.Process(target=work)
child.start()
opened.wait()
con.close()
closed.set()
child.join()
"""
    assert run_host(skep, program) == ["1 2 3 6"]
    assert skep.sql(ROWS) == list("1236")


INHERITING = f"""
con = skep.connect()
con.sql("CREATE TEMPORARY TABLE scratch AS SELECT 7 AS n")
result = con.sql('''SELECT n + pos FROM t LATERAL VIEW posexplode(split(space(299999), ' ')) v
                    AS pos, blank''')

def work():
    global con, result
    con.cancel()
    for use in (lambda: con.sql("DROP TABLE t"), result.fetchall):
        try:
            use()
        except skep.Error as error:
            print("forked" in str(error))
    with skep.connect() as own:
        print(own.sql("SELECT sum(n) FROM t").fetchone()[0])
    ENDING

in_child(work)
print(len(shell("SHOW LOCKS t")) > 0, len(result.fetchall()))
con.sql("INSERT INTO t SELECT n, 2 FROM scratch")
print(*shell("{ROWS}"))
"""
UNHARMED = ["True", "True", "1", "True 300000", "1 7"]


@pytest.mark.parametrize("ending", ["pass", "con.close()", "del con, result; gc.collect()"])
def test_an_inherited_connection_raises_and_harms_nothing(skep, ending):
    skep.sql(CREATE)
    assert run_host(skep, INHERITING.replace("ENDING", ending)) == UNHARMED


def test_the_same_through_a_server_on_sqlite(skep):
    skep.sql(CREATE)
    with Server(skep.warehouse) as server:
        skep.environment["SKEP_METASTORE"] = f"thrift://127.0.0.1:{server.metastore_port}"
        assert run_host(skep, INHERITING.replace("ENDING", "pass")) == UNHARMED


def test_a_child_does_not_keep_its_dead_parents_locks_or_files(skep):
    skep.sql(CREATE)
    scratch = skep.directory / "scratch"
    scratch.mkdir()
    skep.environment["TMPDIR"] = str(scratch)
    program = """
con = skep.connect()
con.sql("CREATE TEMPORARY TABLE scratch AS SELECT 7 AS n")
result = con.sql("SELECT * FROM t")
if os.fork() == 0:
    print("forked")
sys.stdin.read()
os._exit(0)
"""
    parent = start_host(skep, program)
    assert parent.stdout.readline() == "forked\n"
    assert skep.sql("SHOW LOCKS t") != []
    parent.kill()
    parent.wait()
    wait_until(lambda: skep.sql("SHOW LOCKS t") == [])
    assert list(scratch.iterdir()) == []


def test_forking_while_another_thread_writes(skep):
    skep.sql(CREATE)
    program = """
con = skep.connect()
done = threading.Event()

def write():
    while not done.is_set():
        con.sql("ALTER TABLE t SET TBLPROPERTIES ('a'='b')")

def read(_):
    con.close()
    with skep.connect() as own:
        return own.sql("SELECT sum(n) FROM t").fetchone()[0]

writer = threading.Thread(target=write)
writer.start()
with multiprocessing.get_context("fork").Pool(2, maxtasksperchild=1) as pool:
    print(sum(pool.map(read, range(12), chunksize=1)))
done.set()
"""
    assert run_host(skep, program) == ["12"]


def test_a_child_leaves_a_table_that_its_parent_is_reading_with_no_warehouse(skep):
    skep.sql("CREATE TABLE t STORED AS ORC AS SELECT 1 AS n")
    program = """
os.mkdir("scratch")
os.environ["TMPDIR"] = "scratch"
result = skep.read_table(os.environ["SKEP_WAREHOUSE"] + "/t")
files = lambda: sorted(name for _, _, names in os.walk("scratch") for name in names)
before = files()
in_child(lambda: None)
print(files() == before != [], result.fetchall())
"""
    assert run_host(skep, program) == ["True [(1,)]"]
    assert list((skep.directory / "scratch").iterdir()) == []


def test_zone_files_are_found_without_changing_the_environment(skep):
    skep.environment.pop("TZDIR", None)
    skep.environment["CONDA_PREFIX"] = "/nowhere"  # The ORC library would look there.
    program = """
import ctypes
con = skep.connect()
con.sql("CREATE TABLE t STORED AS ORC AS SELECT array(TIMESTAMP '2020-01-01 00:00:00') AS a")
print(con.sql("SELECT from_utc_timestamp(a[0], 'Asia/Tokyo') FROM t").fetchone()[0])
print(ctypes.CDLL(None).getenv(b"TZDIR"))
"""
    assert run_host(skep, program) == ["2020-01-01 09:00:00", "0"]


def test_a_failure_outside_a_statement_is_a_skep_error_with_its_cause(skep):
    program = """
con = skep.connect()
os.mkdir("gone")
os.chdir("gone")
os.rmdir("../gone")
try:
    con.sql("SELECT '${system:user.dir}'")
except skep.Error as error:
    print(type(error).__name__, "No such file" in str(error))
"""
    assert run_host(skep, program) == ["OperationalError True"]
