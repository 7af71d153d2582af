"""A setting follows the same rules whether it comes with the server, a session or a statement."""

import pytest
from hiveserver_client import ServerError

SLIP = "hive.cli.print.headers"
SECONDS = "hive.int.timestamp.conversion.in.seconds"


def warnings_of(client, **options):
    operation = client.execute("SELECT 1", **options)
    assert operation.rows() == [(1,)]
    return "".join(operation.log()).count("Did you mean 'hive.cli.print.header'?")


def test_whoever_made_a_slip_is_warned_once(serve):
    server = serve("--hiveconf", "hive.cli.print.heder=true")
    assert warnings_of(server.connect()) == 0
    assert warnings_of(server.connect(), settings={SLIP: "true"}) == 1
    client = server.connect(configuration={f"set:hiveconf:{SLIP}": "true"})
    assert [warnings_of(client), warnings_of(client)] == [1, 0]
    assert server.log().count("hive.cli.print.heder") == 1


def test_a_statements_settings_are_obeyed_or_refused_and_then_put_back(client):
    query = "SELECT CAST(CAST(2000 AS TIMESTAMP) AS INT)"
    assert client.sql(query, settings={SECONDS: " TRUE"}) == [(2000,)]
    assert client.sql(query) == [(2,)]
    with pytest.raises(ServerError, match="cannot obey hive.test.mode"):
        client.sql(query, settings={"hive.test.mode": "true"})
    client.sql("SET mapreduce.job.reduces=3")
    client.sql(query, settings={"mapred.reduce.tasks": "9"})
    assert client.sql("SET mapreduce.job.reduces") == [("mapreduce.job.reduces=3",)]


def test_the_server_restricts_and_hides_what_its_lists_name(serve):
    given = [
        "hive.conf.restricted.list=hive.strict., mapred.reduce.tasks",
        "hive.conf.hidden.list=site.licence",
        "site.licence=hunter2",
    ]
    client = serve(*(f"--hiveconf={pair}" for pair in given)).connect()
    client.sql("SET hive.conf.restricted.list=", "SET hive.conf.hidden.list=", "SET hive.other=1")
    for key in ["hive.strict.checks.type.safety", "spark.hadoop.mapreduce.job.reduces"]:
        with pytest.raises(ServerError, match="a remote session cannot change"):
            client.sql(f"SET {key}=1")
    with pytest.raises(ServerError, match="cannot read site.licence"):
        client.sql("SELECT '${hiveconf:site.licence}'")
    assert ("site.licence=(hidden)",) in client.sql("SET")
