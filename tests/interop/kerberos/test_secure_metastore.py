"""Skep as a client of Hive's own metastore, behind Kerberos or TLS."""

import itertools

import pytest
from certificates import Certificate
from hive_clients import trust_store
from kdc import REALM
from secure_cluster import PROTECTIONS, SERVICE, write_site_files

_numbers = itertools.count(1)


def settings(*pairs):
    return [word for pair in pairs for word in ("--hiveconf", pair)]


def kerberos(principal=SERVICE):
    return settings(
        "hive.metastore.sasl.enabled=true", f"hive.metastore.kerberos.principal={principal}"
    )


def tls(store=None):
    path = [f"hive.metastore.truststore.path={store}"] if store else []
    return settings("hive.metastore.use.SSL=true", *path)


def refusal(skep, *flags):
    result = skep.run("-S", *flags, "-e", "SHOW DATABASES")
    assert (result.returncode, result.stdout) == (1, ""), result.stderr
    return result.stderr


def share_a_table(skep, hive, *flags):
    """Its definition is larger than one SASL frame or TLS record, in both directions."""
    table = f"wide_{next(_numbers)}"
    columns = ", ".join(f"c{n} INT COMMENT '{'x' * 250}'" for n in range(400))
    skep.sql(f"CREATE TABLE {table} ({columns}); INSERT INTO {table} (c399) VALUES (7)", *flags)
    assert hive.sql(f"select c0, c399 from {table}") == ["NULL\t7"]
    assert skep.sql(f"SELECT c0, c399 FROM {table}", *flags) == ["NULL\t7"]


@pytest.fixture
def ticket(skep, kdc):
    skep.environment.update(kdc.environment(kdc.kinit("ann")))


@pytest.mark.parametrize("protection", PROTECTIONS)
def test_each_level_of_protection_is_negotiated(skep, secure_hive, ticket, protection):
    url = secure_hive.serve_securely(protection)
    share_a_table(skep, secure_hive, "--metastore", url, *kerberos())


def test_only_the_listed_levels_are_accepted(skep, secure_hive, ticket):
    flags = ["--metastore", secure_hive.serve_securely("integrity"), *kerberos()]
    listed = settings("hadoop.rpc.protection=privacy,integrity")
    assert "default" in skep.sql("SHOW DATABASES", *flags, *listed)
    for level in ["authentication", "privacy"]:
        refusal(skep, *flags, *settings(f"hadoop.rpc.protection={level}"))


def test_site_files_and_a_keytab_are_enough(skep, kdc, secure_hive):
    url = secure_hive.serve_securely("privacy")
    write_site_files(skep.directory / "site", url, protection="privacy")
    flags = ["--config", "site", "--keytab", kdc.keytab("etl")]
    result = skep.run(*flags, "-e", "SHOW DATABASES")
    assert (result.returncode, result.stdout) == (0, "default\n"), result.stderr
    assert url in result.stderr
    assert skep.run("-S", *flags, "-e", "SHOW DATABASES").stderr == ""


def test_errors_say_what_is_wrong(skep, kdc, secure_hive):
    metastore = ["--metastore", secure_hive.serve_securely("authentication")]
    assert "kinit" in refusal(skep, *metastore, *kerberos())
    skep.environment.update(kdc.environment(kdc.kinit("ann")))
    assert "Kerberos" in refusal(skep, *metastore)
    # The KDC knows the second, so it is Hive that refuses.
    kdc.add("other/localhost")
    for service in ["unknown", "other"]:
        message = refusal(skep, *metastore, *kerberos(f"{service}/_HOST@{REALM}"))
        assert f"{service}/localhost@{REALM}" in message


@pytest.mark.parametrize("kind", ["PEM", "JKS"])
def test_tls(skep, secure_hive, kind):
    certificate = Certificate(skep.directory, "metastore", "127.0.0.1,DNS:localhost")
    url = secure_hive.serve_securely(certificate=certificate)
    store = certificate.path if kind == "PEM" else trust_store(certificate)
    share_a_table(skep, secure_hive, "--metastore", url, *tls(store))


def test_tls_with_kerberos(skep, secure_hive, certificate, ticket):
    url = secure_hive.serve_securely("authentication", certificate)
    share_a_table(skep, secure_hive, "--metastore", url, *tls(certificate.path), *kerberos())


def test_a_certificate_must_be_trusted_and_for_the_host(skep, secure_hive, certificate):
    stranger = Certificate(skep.directory, "stranger", "127.0.0.2,DNS:elsewhere.test")
    metastore = ["--metastore", secure_hive.serve_securely(certificate=certificate)]
    assert "certificate" in refusal(skep, *metastore, *tls())
    assert "certificate" in refusal(skep, *metastore, *tls(stranger.path))
    misnamed = ["--metastore", secure_hive.serve_securely(certificate=stranger)]
    assert "certificate" in refusal(skep, *misnamed, *tls(stranger.path))
