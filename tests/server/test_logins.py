"""Passwords and TLS."""

import base64
import hashlib
import http.client

import pytest
from certificates import Certificate
from hiveserver_client import BYTE, STRING, Connection, Refused, decode, message, sasl_step


@pytest.fixture
def passwords(skep):
    line = skep.run("passwd", "ann", input="se:cret\n").stdout
    skep.write("users", f"# The team\n\n{line}")
    return ["--password-file", "users"]


def test_passwords_are_salted_scrypt(skep):
    first, second = (skep.run("passwd", "ann", input="secret\n").stdout for _ in range(2))
    user, method, cost, salt, digest = first.strip().split(":")
    assert (user, method) == ("ann", "scrypt")
    assert first != second
    expected = hashlib.scrypt(
        b"secret", salt=base64.b64decode(salt), n=2 ** int(cost), r=8, p=1, maxmem=2**30, dklen=32
    )
    assert base64.b64decode(digest) == expected


@pytest.mark.parametrize("transport", ["sasl", "http"])
def test_only_the_right_password_gets_in(serve, passwords, transport):
    server = serve(*passwords)
    assert server.connect(transport, "ann", "se:cret").sql("SELECT current_user()") == [("ann",)]
    for user, password in [("ann", "se"), ("ann", ""), ("bob", "se:cret")]:
        with pytest.raises(Refused, match="the password is wrong"):
            server.connect(transport, user, password)
    assert "se:cret" not in server.log()


def test_nosasl_cannot_go_round_the_passwords(serve, passwords):
    with pytest.raises(ConnectionError):
        serve(*passwords).connect("nosasl")


@pytest.mark.parametrize("content", ["ann:secret\n", "# No one\n"])
def test_a_bad_password_file_stops_the_server(skep, content):
    skep.write("users", content)
    result = skep.run("serve", "--port=0", "--metastore-port=0", "--password-file=users")
    assert result.returncode == 1
    assert "skep passwd" in result.stderr


@pytest.mark.parametrize("transport", ["sasl", "nosasl", "http"])
def test_with_a_certificate_only_tls_is_spoken(skep, serve, transport):
    certificate = Certificate(skep.directory, "server")
    server = serve(*certificate.server_flags)
    client = server.connect(transport, tls=certificate.trusted())
    assert client.sql("SELECT space(300000)") == [(" " * 300_000,)]
    with pytest.raises((ConnectionError, http.client.HTTPException)):
        server.connect("nosasl" if transport == "sasl" else transport)


def test_kerberos_is_refused_by_name(server):
    connection = Connection(server.port, "nosasl")
    connection.send(sasl_step(1, b"GSSAPI") + sasl_step(2, bytes(600)))
    assert decode(connection.stream, BYTE) == 3
    assert b"does not use Kerberos" in decode(connection.stream, STRING)
    connection.close()


def test_a_web_page_cannot_call(server):
    web = http.client.HTTPConnection("127.0.0.1", server.port)
    web.request("POST", "/cliservice", message("OpenSession", {1: 9}), {"Origin": "null"})
    assert web.getresponse().status == 403
    web.close()
