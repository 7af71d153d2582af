"""What can be shown of WebHDFS without a cluster: a stand-in refuses every request."""

import pytest
from proxy import Proxy, hadoop_error


@pytest.fixture
def gateway():
    with Proxy(None) as server:
        server.reset(lambda _: hadoop_error(404, "FileNotFoundException", "no such file"))
        yield server


def list_files(skep, gateway, *settings):
    script = "".join(f"SET {setting};" for setting in settings)
    result = skep.run("-e", f"{script} dfs -ls webhdfs://{gateway.address}/data;")
    assert result.returncode == 1
    return result.stderr


@pytest.mark.parametrize(
    ("exception", "attempts", "hint"),
    [
        ("AccessControlException", 1, "Check the permissions"),
        ("DSQuotaExceededException", 1, "the reason"),
        ("ConnectException", 3, "Check that the store is up"),
        ("RetriableException", 3, "Check that the store is up"),
    ],
)
def test_of_httpfs_errors_only_the_passing_ones_are_retried(
    skep, gateway, exception, attempts, hint
):
    gateway.reset(lambda _: hadoop_error(500, exception, "the reason"))
    message = list_files(skep, gateway, "skep.storage.attempts=3")
    assert exception in message and hint in message
    assert len(gateway.requests) == attempts


@pytest.mark.parametrize(
    "setting",
    [
        "hadoop.rpc.protection=privacy",
        "dfs.encrypt.data.transfer=true",
        "dfs.http.policy=HTTPS_ONLY",
    ],
)
def test_a_setting_that_cannot_be_obeyed_is_refused_before_any_request(skep, gateway, setting):
    assert f"cannot obey {setting.partition('=')[0]}" in list_files(skep, gateway, setting)
    assert gateway.requests == []


def test_an_unknown_kind_of_authentication_is_refused_before_any_request(skep, gateway):
    assert "simple, kerberos" in list_files(skep, gateway, "hadoop.security.authentication=token")
    assert gateway.requests == []


def test_a_proxy_user_is_named_in_each_request(skep, gateway):
    skep.environment.update(HADOOP_USER_NAME="etl", HADOOP_PROXY_USER="ann&co")
    list_files(skep, gateway, "hadoop.security.authentication=simple", "fs.defaultFS=file:///")
    assert {(r.query["user.name"], r.query.get("doas")) for r in gateway.requests} == {
        ("etl", "ann&co")
    }
