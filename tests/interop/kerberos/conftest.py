"""One realm for all tests. Each server starts when a test first asks for it."""

import pytest
from certificates import Certificate
from kdc import Kdc
from secure_cluster import WAREHOUSE, JavaClients, SecureHdfs, SecureHive, SecureHiveServer


@pytest.fixture(scope="session")
def kdc(tmp_path_factory):
    with Kdc(tmp_path_factory.mktemp("kdc")) as realm:
        yield realm


@pytest.fixture(scope="session")
def certificate(tmp_path_factory):
    return Certificate(tmp_path_factory.mktemp("tls"), "metastore", "127.0.0.1,DNS:localhost")


@pytest.fixture(scope="session")
def secure_hive(kdc, tmp_path_factory):
    """On local files."""
    with SecureHive(kdc, tmp_path_factory.mktemp("hive")) as hive:
        yield hive


@pytest.fixture(scope="session")
def secure_hdfs(kdc, tmp_path_factory):
    with SecureHdfs(kdc, tmp_path_factory.mktemp("hdfs")) as server:
        yield server


@pytest.fixture(scope="session")
def hive_on_hdfs(kdc, secure_hdfs, tmp_path_factory):
    """It is a superuser there. The user etl has a home, and anyone may add to the warehouse."""
    with SecureHive(kdc, tmp_path_factory.mktemp("hive"), secure_hdfs) as hive:
        hive.sql(f"dfs -mkdir -p {WAREHOUSE} /user/etl /tmp")
        hive.sql(f"dfs -chmod 1777 {WAREHOUSE} /tmp")
        hive.sql("dfs -chown etl /user/etl")
        yield hive


@pytest.fixture(scope="session")
def hiveserver(kdc, tmp_path_factory):
    with SecureHiveServer(kdc, tmp_path_factory.mktemp("hiveserver")) as server:
        yield server


@pytest.fixture
def java(kdc, tmp_path):
    """Java's clients, with a ticket of the user ann."""
    return JavaClients(kdc, tmp_path, kdc.kinit("ann"))


@pytest.fixture
def skep(skep, kdc):
    """In the realm, with no ticket, and with no warehouse of its own."""
    inherited = {
        k: v for k, v in skep.environment.items() if not k.startswith(("HADOOP_", "HIVE_"))
    }
    skep.environment = {**inherited, **kdc.environment(), "TZ": "UTC"}
    del skep.environment["SKEP_WAREHOUSE"]
    return skep
