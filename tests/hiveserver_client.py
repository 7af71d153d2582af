"""A bare client of HiveServer2, written from Hive's IDL, that shares nothing with the server.

A struct is a dict by field number. Going out, an int is an i32 unless it is wrapped.
"""

import base64
import http.client
import io
import socket
import struct
from dataclasses import dataclass

from serving import TIMEOUT

BOOL, BYTE, DOUBLE, I16, I32, I64, STRING, STRUCT, MAP, LIST = 2, 3, 4, 6, 8, 10, 11, 12, 13, 15
NUMBERS = {BOOL: ">?", BYTE: ">b", DOUBLE: ">d", I16: ">h", I32: ">i", I64: ">q"}
RUNNING, FINISHED, CANCELLED, FAILED, PENDING, TIMED_OUT = 1, 2, 3, 5, 7, 8
V6, V10 = 5, 9


@dataclass
class Typed:
    kind: int
    value: object


def sized(data):
    return struct.pack(">i", len(data)) + data


def encode(value):
    """Returns the value's type, and its bytes."""
    kinds = {bool: BOOL, int: I32, str: STRING, bytes: STRING, dict: STRUCT, list: LIST}
    typed = value if isinstance(value, Typed) else Typed(kinds[type(value)], value)
    kind, value = typed.kind, typed.value
    if kind in NUMBERS:
        return kind, struct.pack(NUMBERS[kind], value)
    if kind == STRING:
        return kind, sized(value.encode() if isinstance(value, str) else value)
    if kind == STRUCT:
        fields = ((number, *encode(field)) for number, field in value.items())
        return kind, b"".join(struct.pack(">bh", k, n) + data for n, k, data in fields) + b"\0"
    texts = value if kind == LIST else [text for pair in value.items() for text in pair]
    head = bytes([STRING] * (1 if kind == LIST else 2)) + struct.pack(">i", len(value))
    return kind, head + b"".join(encode(text)[1] for text in texts)


def read(stream, count):
    data = stream.read(count)
    if len(data) < count:
        raise ConnectionError("the server closed the connection")
    return data


def decode(stream, kind):
    if kind in NUMBERS:
        return struct.unpack(NUMBERS[kind], read(stream, struct.calcsize(NUMBERS[kind])))[0]
    if kind == STRING:
        return read(stream, decode(stream, I32))
    if kind == LIST:
        element = decode(stream, BYTE)
        return [decode(stream, element) for _ in range(decode(stream, I32))]
    if kind == MAP:
        key, value = read(stream, 2)
        return {decode(stream, key): decode(stream, value) for _ in range(decode(stream, I32))}
    fields = {}
    while field := decode(stream, BYTE):
        number = decode(stream, I16)
        fields[number] = decode(stream, field)
    return fields


def message(method, request):
    return b"\x80\x01\x00\x01" + sized(method.encode()) + b"\0\0\0\1" + encode({1: request})[1]


def sasl_step(status, payload):
    return bytes([status]) + sized(payload)


class ServerError(Exception):
    def __init__(self, fields):
        super().__init__(fields[5].decode())
        self.sql_state = fields[3].decode()
        self.code = fields[4]


class Refused(Exception):
    """The login or the call, below the level of HiveServer2's replies."""


class Connection:
    def __init__(self, port, transport="sasl", user="ann", password="x", tls=None):
        self.transport = transport
        self.port = port
        self.tls = tls
        self.basic = "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()
        self.socket = self._connect()
        self.stream = self.socket.makefile("rb")
        if transport == "sasl":
            answer = f"\0{user}\0{password}".encode()
            self.socket.sendall(sasl_step(1, b"PLAIN") + sasl_step(2, answer))
            status, reason = decode(self.stream, BYTE), decode(self.stream, STRING)
            if status != 5:
                self.close()
                raise Refused(reason.decode())

    def _connect(self):
        plain = socket.create_connection(("127.0.0.1", self.port), TIMEOUT)
        return self.tls.wrap_socket(plain, server_hostname="127.0.0.1") if self.tls else plain

    def close(self):
        self.stream.close()
        self.socket.close()

    def send(self, data):
        self.socket.sendall(sized(data) if self.transport == "sasl" else data)

    def receive(self):
        framed = self.transport == "sasl"
        return self._parse(io.BytesIO(decode(self.stream, STRING)) if framed else self.stream)

    def _post(self, data):
        """On a new connection each time, as Python's clients do."""
        web = http.client.HTTPConnection("127.0.0.1")
        web.sock = self._connect()
        headers = {"Authorization": self.basic, "Content-Type": "application/x-thrift"}
        web.request("POST", "/cliservice/", data, headers)
        response = web.getresponse()
        body = response.read()
        web.close()
        if response.status != 200:
            raise Refused(f"{response.status} {body.decode()}")
        return self._parse(io.BytesIO(body))

    @staticmethod
    def _parse(stream):
        is_exception = read(stream, 4)[3] == 3
        _method, _number, body = (decode(stream, kind) for kind in (STRING, I32, STRUCT))
        if is_exception:
            raise Refused(f"exception {body[2]}: {body.get(1)}")
        status = body[0][1]
        if isinstance(status, dict) and status[1] != 0:
            raise ServerError(status)
        return body[0]

    def call(self, method, request):
        if self.transport == "http":
            return self._post(message(method, request))
        self.send(message(method, request))
        return self.receive()


class Operation:
    def __init__(self, connection, handle):
        self.connection = connection
        self.handle = handle

    def call(self, method, more=None):
        return self.connection.call(method, {1: self.handle, **(more or {})})

    def state(self):
        return self.call("GetOperationStatus")[2]

    def wait(self):
        """The last reply to GetOperationStatus."""
        while (reply := self.call("GetOperationStatus"))[2] in (PENDING, RUNNING):
            pass
        return reply

    def columns(self):
        """Each column's name, type id and qualifiers."""
        described = []
        for column in self.call("GetResultSetMetadata")[2][1]:
            primitive = column[2][1][0][1]
            qualifiers = {k.decode(): v[1] for k, v in primitive.get(2, {1: {}})[1].items()}
            described.append((column[1].decode(), primitive[1], qualifiers))
        return described

    def fetch(self, count=10_000, orientation=0, source=0):
        request = {2: orientation, 3: Typed(I64, count), 4: Typed(I16, source)}
        row_set = self.call("FetchResults", request)[3]
        assert row_set[2] == []
        columns = []
        for column in row_set[3]:
            ((member, content),) = column.items()
            nulls = int.from_bytes(content[2], "little")
            assert nulls >> len(content[1]) == 0
            values = [value.decode() for value in content[1]] if member == 7 else content[1]
            columns.append([None if nulls >> i & 1 else v for i, v in enumerate(values)])
        return list(zip(*columns))

    def rows(self):
        return [row for batch in iter(self.fetch, []) for row in batch]

    def log(self):
        return [line for (line,) in self.fetch(source=1)]


class Client(Connection):
    """A connection with a session."""

    def __init__(self, port, *arguments, configuration=None, version=V10, **options):
        super().__init__(port, *arguments, **options)
        try:
            self.opened = self.call("OpenSession", {1: version, 4: Typed(MAP, configuration or {})})
        except Exception:
            self.close()
            raise
        self.session = self.opened[3]

    def operation(self, method, more=None):
        return Operation(self, self.call(method, {1: self.session, **(more or {})})[2])

    def execute(self, statement, run_async=False, timeout=0, settings=None):
        more = {2: statement, 3: Typed(MAP, settings or {}), 4: run_async, 5: Typed(I64, timeout)}
        return self.operation("ExecuteStatement", more)

    def sql(self, *statements, **options):
        """The rows of the last statement."""
        for statement in statements:
            operation = self.execute(statement, **options)
            rows = operation.rows() if operation.handle[3] else []
            operation.call("CloseOperation")
        return rows
