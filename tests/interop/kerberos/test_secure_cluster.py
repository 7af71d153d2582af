"""The servers that judge Skep here admit Java's own clients, and only with a ticket."""

import http.client
from pathlib import Path

import pytest
from hive_clients import trust_store
from secure_cluster import PROTECTIONS, QOPS, STORE_PASSWORD, jdbc_url, write_site_files

pytestmark = pytest.mark.thorough


def test_the_metastore(secure_hive, certificate, java, tmp_path):
    urls = {level: secure_hive.serve_securely(level) for level in PROTECTIONS}
    site = write_site_files(tmp_path / "site", urls["authentication"])
    tls = {
        "hive.metastore.use.SSL": "true",
        "hive.metastore.truststore.path": trust_store(certificate),
        "hive.metastore.truststore.password": STORE_PASSWORD,
    }
    with_kerberos = secure_hive.serve_securely("authentication", certificate)
    admitted = [
        *({"hive.metastore.uris": urls[level], "hadoop.rpc.protection": level} for level in urls),
        {**tls, "hive.metastore.uris": with_kerberos},
        {
            **tls,
            "hive.metastore.uris": secure_hive.serve_securely(certificate=certificate),
            "hive.metastore.sasl.enabled": "false",
        },
    ]
    too_weak = {"hive.metastore.uris": urls["privacy"]}
    databases = " ".join(secure_hive.sql("show databases"))
    assert java.hadoop(site, *admitted, too_weak) == [databases] * 5 + ["refused"]
    java.cache = None
    assert java.hadoop(site, admitted[0]) == ["refused"]


def test_hdfs_and_the_site_files(secure_hdfs, hive_on_hdfs, java, tmp_path):
    (tmp_path / "greeting").write_text("hello\n")
    hive_on_hdfs.sql(f"dfs -put {tmp_path}/greeting /tmp/greeting")
    site = write_site_files(
        tmp_path / "site", hive_on_hdfs.serve_securely("authentication"), secure_hdfs
    )
    databases = " ".join(hive_on_hdfs.sql("show databases"))
    answers = java.hadoop(site, "/tmp/greeting", "webhdfs://cluster/tmp/greeting", {"unused": 1})
    assert answers == ["hello", "hello", databases]

    web = http.client.HTTPConnection("127.0.0.1", secure_hdfs.port)
    web.request("GET", "/webhdfs/v1/tmp/greeting?op=OPEN&user.name=ann")
    refusal = web.getresponse()
    assert (refusal.status, refusal.headers["WWW-Authenticate"]) == (401, "Negotiate")
    web.close()


@pytest.mark.parametrize("kind", [*QOPS, "http"])
def test_hiveserver(hiveserver, java, kind):
    result = java.beeline(hiveserver.url(kind), "SELECT logged_in_user()")
    assert result.rows == ["ann"], result.stderr


def test_hiveserver_listens_on_loopback_only(hiveserver):
    ports = {f"{port:04X}" for port in hiveserver.ports.values()}
    lines = [
        line for file in Path("/proc/net").glob("tcp*") for line in file.read_text().splitlines()
    ]
    listeners = [words[1].split(":") for words in map(str.split, lines) if words[3] == "0A"]
    assert [host[-8:] for host, port in listeners if port in ports] == ["0100007F"] * len(ports)


def test_hiveserver_insists_on_its_level(hiveserver, java):
    result = java.beeline(jdbc_url(hiveserver.ports["auth-conf"], "auth"), "SELECT 1")
    assert "No common protection layer" in result.stderr
