"""Bounds, expiry, and bad input, which must cost only its own connection."""

import contextlib
import random
import socket
import struct

import pytest
from hiveserver_client import (
    CANCELLED,
    FINISHED,
    PENDING,
    RUNNING,
    ServerError,
    message,
    sasl_step,
    sized,
)
from metastore_client import Client as MetastoreClient
from metastore_client import Int
from serving import TIMEOUT, eventually

LOGIN = sasl_step(1, b"PLAIN") + sasl_step(5, b"\0ann\0x")
CALL = b"\x80\x01\x00\x01" + sized(b"OpenSession") + bytes(4)
HUGE = struct.pack(">i", 2**31 - 1)
POST = b"POST /cliservice HTTP/1.1\r\n"
BAD_INPUT = [
    ("is not in Thrift's strict", b"\x16\x03\x01\x02\x00\x01"),
    ("larger than", CALL + b"\x0b\0\1" + HUGE),
    ("larger than", CALL + b"\x0f\0\1\x0c" + HUGE),
    ("larger than", CALL + b"\x0b\0\1\xff\xff\xff\xff"),
    ("larger than", LOGIN + HUGE),
    ("larger than", b"\x01" + HUGE),
    ("larger than", POST + b"Content-Length: 2000000\r\n\r\n"),
    ("larger than", POST + b"Transfer-Encoding: chunked\r\n\r\nFFFFFF\r\n"),
    ("nests too deeply", CALL + b"\x0c\0\1" * 10_000),
    ("unknown type 99", CALL + b"\x63\0\1"),
    ("is not a call", b"\x80\x01\x00\x02" + CALL[4:] + b"\0"),
    ("empty frame", LOGIN + bytes(4)),
    ("goes on after its end", LOGIN + sized(CALL + b"\0extra")),
    ("does not hold a user", sasl_step(1, b"PLAIN") + sasl_step(2, b"ann")),
    ("ends early", POST + b"Content-Length: 4\r\n\r\n" + CALL[:4]),
    ("no usable length", POST + b"Content-Length: -1\r\n\r\n"),
    ("too many HTTP headers", POST + b"a: b\r\n" * 200),
    ("line of the message is too long", POST + b"a" * 100_000),
    ("by POST", b"GET / HTTP/1.1\r\n\r\n"),
]


def exchange(port, data, hang_up=False):
    """All that the server sends until it closes the connection."""
    with socket.create_connection(("127.0.0.1", port), TIMEOUT) as connection:
        received = b""
        with contextlib.suppress(ConnectionError):
            connection.sendall(data)
            if hang_up:
                connection.shutdown(socket.SHUT_WR)
            while piece := connection.recv(65536):
                received += piece
        return received


def test_bad_input_costs_only_its_own_connection(serve):
    server = serve("--max-message", "1")
    client = server.connect()
    operation = client.execute("SELECT 1")
    for reason, data in BAD_INPUT:
        exchange(server.port, data)
        assert reason in server.log().splitlines()[-1]
    assert server.log().count("Closed a connection") == len(BAD_INPUT)
    assert operation.rows() == [(1,)]


def test_bad_input_costs_a_metastore_client_only_its_own_connection(serve):
    server = serve("--max-message", "1")
    metastore = MetastoreClient(server.metastore_port)
    transaction = metastore.open_txns({1: Int(1), 2: "ann", 3: "here"})[1][0]
    inputs = [(reason, data) for reason, data in BAD_INPUT if data.startswith(CALL[:2])]
    for reason, data in inputs:
        exchange(server.metastore_port, data)
        assert reason in server.log().splitlines()[-1]
    assert server.log().count("Closed a connection") == len(inputs) > 0
    metastore.commit_txn({1: transaction})


def test_a_message_may_be_as_large_as_the_limit_and_no_larger(serve):
    client = serve("--max-message", "1").connect()
    assert client.sql(f"SELECT length('{'x' * 1_000_000}')") == [(1_000_000,)]
    with pytest.raises(ConnectionError):
        client.sql(f"SELECT length('{'x' * 1_100_000}')")


def test_calls_with_random_damage_leave_the_server_standing(server, client):
    handle = client.execute("SELECT 1").handle
    calls = [
        message("GetTables", {1: client.session, 4: "a%", 5: ["TABLE", "VIEW"]}),
        message("FetchResults", {1: handle, 2: 4}),
        message("OpenSession", {1: 9, 2: "ann"}),
    ]
    chance = random.Random(7)
    for _ in range(300):
        damaged = bytearray(chance.choice(calls))
        for _ in range(chance.randint(1, 3)):
            damaged[chance.randrange(len(damaged))] = chance.choice([0, 11, 12, 13, 15, 127, 255])
        with contextlib.suppress(OSError):
            exchange(server.port, damaged, hang_up=True)
    assert server.connect().sql("SELECT 2") == [(2,)]


def test_a_message_may_come_in_several_frames(client):
    data = message("GetInfo", {1: client.session, 2: 13})
    client.socket.sendall(sized(data[:5]) + sized(data[5:]))
    assert client.receive()[2] == {1: b"Skep"}


def test_http_calls_may_come_in_chunks_and_pieces_and_one_behind_another(server):
    call = message("CloseSession", {1: {1: {1: b"no such", 2: b"session"}}})
    chunks = b"".join(b"%x;a=b\r\n%b\r\n" % (len(part), part) for part in (call[:5], call[5:], b""))
    chunked = POST + b"Transfer-Encoding: chunked\r\n\r\n" + chunks
    last = POST + b"Connection: close\r\nContent-Length: %d\r\n\r\n%b" % (len(call), call)
    assert exchange(server.port, chunked * 2 + last).count(b"HTTP/1.1 200 OK") == 3
    # The server reads 16 KB at a time, so this ends a read at each byte of the first call in turn.
    for cut in range(len(POST), len(chunked)):
        padding = b"a: %b\r\n" % (b"x" * (16384 - cut - 5))
        padded = POST + padding + chunked[len(POST) :]
        assert exchange(server.port, padded + last).count(b"HTTP/1.1 200 OK") == 2


def test_sessions_are_bounded(serve):
    server = serve("--max-sessions", "2")
    first, _ = server.connect(), server.connect()
    with pytest.raises(ServerError, match="limit of 2 open sessions"):
        server.connect()
    first.call("CloseSession", {1: first.session})
    assert server.connect().sql("SELECT 1") == [(1,)]


def test_connections_are_bounded(serve):
    server = serve("--max-connections", "1")
    client = server.connect()
    with pytest.raises(ConnectionError):
        server.connect()
    assert client.sql("SELECT 1") == [(1,)]


def test_statements_wait_their_turn_but_the_server_can_be_looked_into(skep, serve):
    server = serve("--max-statements", "1")
    endless = server.connect().execute(skep.endless_query, True)
    eventually(lambda: endless.state() == RUNNING)
    waiting, dropped = (server.connect().execute("SELECT 1", True) for _ in range(2))
    assert waiting.state() == PENDING
    assert server.connect().sql("SHOW DATABASES") == [("default",)]
    dropped.call("CancelOperation")
    endless.call("CloseOperation")
    assert (waiting.wait()[2], dropped.state()) == (FINISHED, CANCELLED)


def test_open_statements_are_bounded_unless_their_rows_were_read(client):
    for _ in range(150):
        assert client.execute("SELECT 1").rows() == [(1,)]
    unread = [client.execute("SELECT 1") for _ in range(128)]
    with pytest.raises(ServerError, match="limit of 128 open statements"):
        client.execute("SELECT 1")
    assert unread[0].rows() == [(1,)]


def test_idle_connections_and_sessions_expire(serve):
    server = serve("--idle-timeout", "1", "--max-sessions", "1")
    idle = server.connect("http")
    assert exchange(server.port, LOGIN + b"\0\0") == sasl_step(5, b"")

    def has_room():
        with contextlib.suppress(ServerError):
            return server.connect("http")

    eventually(has_room)
    with pytest.raises(ServerError, match="Invalid SessionHandle"):
        idle.sql("SELECT 1")


def test_a_query_that_no_one_fetches_from_lets_go(skep, serve):
    server = serve("--fetch-timeout", "1", "--max-statements", "1")
    other = server.connect()
    other.sql(f"CREATE TABLE t AS {skep.numbers(10_000)}")
    operation = server.connect().execute("SELECT space(10000 + n) FROM t")
    other.sql("DROP TABLE t")
    with pytest.raises(ServerError, match="none of its rows was fetched"):
        operation.rows()
