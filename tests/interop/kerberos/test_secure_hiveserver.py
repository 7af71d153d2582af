"""`skep -u` against Hive's own HiveServer2, and Java's clients against `skep serve`."""

import pytest
from secure_cluster import PROTECTIONS, QOPS, jdbc_url, write_site_files
from serving import Server

pytestmark = pytest.mark.thorough

# Larger than one SASL frame, as a request and as an answer.
LONG = "x" * 100_000


@pytest.mark.parametrize("kind", [*QOPS, "http"])
def test_skep_logs_in_to_hive(skep, kdc, hiveserver, kind):
    url = hiveserver.url(kind)
    script = f"SELECT logged_in_user(), '{LONG}'"
    refused = skep.run("-u", url, "-e", "SELECT 1")
    assert refused.returncode == 1 and "kinit" in refused.stderr
    assert skep.sql(script, "-u", url, "--keytab", kdc.keytab("etl")) == [f"etl\t{LONG}"]
    skep.environment.update(kdc.environment(kdc.kinit("ann")))
    assert skep.sql(script, "-u", url) == [f"ann\t{LONG}"]


def serve(skep, kdc, qop):
    flags = ["--kerberos", "--keytab", kdc.keytab("hive/localhost", "HTTP/localhost"), "--qop", qop]
    return Server(skep.warehouse, *flags, cwd=skep.directory, env=skep.environment)


@pytest.mark.parametrize("kind", [*QOPS, "http"])
def test_beeline_logs_in_to_skep(skep, kdc, java, kind):
    with serve(skep, kdc, "auth" if kind == "http" else kind) as server:
        url = jdbc_url(server.port, kind)
        result = java.beeline(url, f"SELECT current_user(), '{LONG}'")
        assert result.rows == [f"ann\t{LONG}"], result.stderr
        java.cache = None
        assert java.beeline(url, "SELECT 1").returncode != 0


@pytest.mark.parametrize(("qop", "protection"), list(zip(QOPS, PROTECTIONS)))
def test_hives_metastore_client_logs_in_to_skep(skep, kdc, java, qop, protection):
    skep.sql("CREATE DATABASE crm", "--warehouse", skep.warehouse)
    with serve(skep, kdc, qop) as server:
        url = f"thrift://localhost:{server.metastore_port}"
        site = write_site_files(skep.directory / "site", url, protection=protection)
        plain = {"hive.metastore.sasl.enabled": "false"}
        assert java.hadoop(site, {"hive.metastore.uris": url}, plain) == ["crm default", "refused"]
