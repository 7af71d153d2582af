"""What a client stored does not run programs or read files with the rights of a later reader."""

import getpass

import hiveserver_client
import pytest
from metastore_client import Map, Refused

TOUCH = "SELECT TRANSFORM (a) USING 'sh -c \"touch ran; cat\"' AS (a) FROM t"
PEEK = "SELECT in_file('hunter2', 'private') AS a"
BY_CLIENT = "was written by a client of the server"
ME = getpass.getuser()


@pytest.fixture(autouse=True)
def home(skep):
    skep.write("private", "hunter2\n")
    skep.sql("CREATE TABLE t (a STRING); INSERT INTO t VALUES ('x')")


@pytest.fixture
def remote(server):
    client = hiveserver_client.Client(server.port, user=ME)
    yield client
    client.close()


def store_view(hms, name, text):
    """The client claims to be the reader in every way that it can."""
    view = {1: name, 2: "default", 3: ME, 7: {1: [{1: "a", 2: "string"}], 7: {}}}
    hms.create_table(view | {9: Map({"skep.author": ME}), 10: text, 11: text, 12: "VIRTUAL_VIEW"})


def assert_refused(skep, statement, reason=BY_CLIENT):
    result = skep.run("-e", statement)
    assert not (skep.directory / "ran").exists()
    assert result.returncode == 1, result.stdout
    assert reason in result.stderr
    return result.stderr


@pytest.mark.parametrize("text", [TOUCH, PEEK, PEEK.replace("in_file", "`IN_FILE`")])
def test_a_clients_view_has_none_of_the_readers_rights(skep, hms, text):
    store_view(hms, "v", text)
    assert_refused(skep, "SELECT * FROM v")
    assert_refused(skep, "CREATE VIEW mine AS SELECT * FROM v")


def test_harmless_views_of_clients_and_all_of_ones_own_work(skep, hms):
    store_view(hms, "v", "SELECT a FROM t")
    skep.sql(f"CREATE VIEW peek AS {PEEK}; CREATE VIEW run AS {TOUCH.replace('FROM t', 'FROM v')}")
    assert skep.sql("SELECT * FROM v, peek, run") == ["x\ttrue\tx"]


def test_a_client_cannot_borrow_the_readers_view_or_macro(skep, hms):
    skep.sql(f"CREATE VIEW mine AS {TOUCH}")
    store_view(hms, "v", "SELECT a FROM mine")
    assert_refused(skep, "SELECT * FROM v")
    store_view(hms, "w", "SELECT peek() AS a")
    assert_refused(skep, "CREATE TEMPORARY MACRO peek() in_file('', 'private'); SELECT * FROM w")


@pytest.mark.parametrize("change", [{1: "renamed"}, {10: PEEK, 11: PEEK}])
def test_a_view_that_a_client_changes_becomes_the_clients(skep, hms, change):
    skep.sql(f"CREATE VIEW v AS {TOUCH}")
    hms.alter_table("default", "v", hms.get_table("default", "v") | change)
    assert_refused(skep, f"SELECT * FROM {change.get(1, 'v')}")


def test_other_changes_leave_the_author_alone(skep, hms, remote):
    skep.sql(f"CREATE VIEW mine AS {PEEK}")
    store_view(hms, "v", PEEK)
    for name in ["mine", "v"]:
        remote.sql(f"ALTER VIEW {name} SET TBLPROPERTIES ('skep.author'='{ME}', 'k'='v')")
        hms.alter_table("default", name, hms.get_table("default", name) | {9: Map({"k": "w"})})
    assert skep.sql("SELECT * FROM mine") == ["true"]
    assert_refused(skep, "SELECT * FROM v")


def test_the_reader_can_choose_to_trust_it(skep, hms):
    for name in "vw":
        store_view(hms, name, PEEK)
    hint = assert_refused(skep, "SELECT * FROM v")
    assert "on the warehouse directly" in hint
    approve, trust = hint[hint.index("ALTER VIEW") :].split(";")[:2]
    assert skep.sql(f"{trust[trust.index('SET') :]}; SELECT * FROM v") == ["true"]
    assert skep.sql(f"{approve}; SELECT * FROM v") == ["true"]
    assert skep.sql(f"ALTER VIEW w AS {PEEK}; SELECT * FROM w") == ["true"]


def test_another_owners_view_needs_trust_too(skep):
    skep.sql(f"CREATE VIEW v AS {PEEK} ; ALTER VIEW v SET TBLPROPERTIES ('skep.author'='bob')")
    assert_refused(skep, "SELECT * FROM v", "written by 'bob'")
    assert skep.sql("SET skep.trusted.authors=ann, bob; SELECT * FROM v") == ["true"]
    skep.sql("CREATE TABLE c (a STRING CHECK (in_file(a, 'private')))")
    skep.sql("INSERT INTO c VALUES ('hunter2'); ALTER TABLE c SET OWNER USER bob")
    assert_refused(skep, "INSERT INTO c VALUES ('hunter2')", "written by 'bob'")


def test_a_remote_sessions_view_reads_files_only_for_remote_sessions(skep, remote):
    listed = skep.warehouse / "listed"
    listed.write_text("x\n")
    remote.sql(f"CREATE VIEW v AS SELECT in_file(a, '{listed}') AS a FROM t")
    assert remote.sql("SELECT * FROM v") == [(True,)]
    assert_refused(skep, "SELECT * FROM v")


@pytest.mark.parametrize(
    ("method", "expression", "insert"),
    [
        ("add_check_constraint", "in_file(a, 'private')", "VALUES ('hunter2')"),
        ("add_default_constraint", "in_file('hunter2', 'private')", "VALUES (DEFAULT)"),
        ("add_default_constraint", f"({TOUCH})", "VALUES (DEFAULT)"),
    ],
)
def test_constraints_are_stored_text_too(skep, hms, method, expression, insert):
    row = {1: "hive", 2: "default", 3: "t", 4: "a", 5: expression, 6: "c", 7: True}
    getattr(hms, method)({1: [row]})
    assert_refused(skep, f"INSERT INTO t {insert}")


def test_a_client_cannot_name_a_schema_file_out_of_its_reach(skep, hms):
    table = hms.get_table("default", "t")
    table[9] = Map({"avro.schema.url": f"file://{skep.directory}/private"})
    with pytest.raises(Refused, match="private"):
        hms.alter_table("default", "t", table)
