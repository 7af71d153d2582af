"""Stands between Skep and a server on loopback, to count its requests and to spoil some."""

import http.client
import json
import socket
import threading
from dataclasses import dataclass
from enum import Enum, auto
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

from transactional import wait_until


class Fate(Enum):
    PASS = auto()
    BUSY = auto()  # Answered with 503, and not passed on.
    REFUSE = auto()  # Likewise, with 403.
    DROP = auto()  # The connection is closed, and the request is not passed on.
    LOSE = auto()  # It is carried out, but the connection is closed before the answer,
    CUT = auto()  # or halfway through it.


@dataclass(frozen=True)
class Answer:
    """A fate too: the request is answered in this way, and not passed on."""

    status: int
    body: str


def s3_error(status, code):
    return Answer(status, f"<Error><Code>{code}</Code></Error>")


def hadoop_error(status, exception, message):
    remote = {"exception": exception, "message": message}
    return Answer(status, json.dumps({"RemoteException": remote}))


ANSWERS = {
    Fate.BUSY: s3_error(503, "SlowDown"),
    Fate.REFUSE: s3_error(403, "AccessDenied"),
    Fate.DROP: Answer(0, ""),
}


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: dict
    answer_size: int = 0

    @property
    def listed_prefix(self):
        return self.query.get("prefix", "") if "list-type" in self.query else None

    @property
    def completes_upload(self):
        return self.method == "POST" and "uploadId" in self.query


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    upstream = None

    def log_message(self, *_):
        pass

    def relay(self):
        size = int(self.headers.get("Content-Length", 0))
        body = self.rfile.read(size)
        url = urlsplit(self.path)
        query = dict(parse_qsl(url.query, keep_blank_values=True))
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.command, unquote(url.path), query, headers)
        fate = self.server.admit(request) if len(body) == size else Fate.DROP
        try:
            self.server.hold(request)
            status, answer_headers, answer = self.answer_to(request, body, fate)
        finally:
            self.server.leave(request)
        request.answer_size = len(answer)
        self.close_connection = fate in (Fate.DROP, Fate.LOSE, Fate.CUT)
        if fate in (Fate.DROP, Fate.LOSE):
            return
        if self.command != "HEAD":
            answer_headers["content-length"] = str(len(answer))
        self.send_response_only(status)
        for name, value in answer_headers.items():
            if name not in ("transfer-encoding", "connection"):
                self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(answer[: len(answer) // 2] if fate == Fate.CUT else answer)

    def answer_to(self, request, body, fate):
        if isinstance(own := ANSWERS.get(fate, fate), Answer):
            return own.status, {}, own.body.encode()
        # The Host header stays as it is, since it is signed.
        self.upstream = self.upstream or http.client.HTTPConnection("127.0.0.1", self.server.target)
        self.upstream.request(self.command, self.path, body, request.headers)
        response = self.upstream.getresponse()
        headers = {name.lower(): value for name, value in response.getheaders()}
        return response.status, headers, response.read()

    def finish(self):
        super().finish()
        if self.upstream:
            self.upstream.close()

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = relay


class Proxy(ThreadingHTTPServer):
    """`decide` gives each request its fate, one request at a time. `hold` may then keep it."""

    request_queue_size = socket.SOMAXCONN

    def __init__(self, target):
        super().__init__(("127.0.0.1", 0), Handler)
        self.target = target
        self.address = f"127.0.0.1:{self.server_port}"
        self.lock = threading.Lock()
        self.under_way = []
        self.reset()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """Skep is killed while it is connected."""

    def reset(self, decide=lambda _: Fate.PASS, hold=lambda _: None):
        wait_until(lambda: not self.under_way)
        self.hold = hold
        self.decide, self.requests, self.most_at_once = decide, [], 0

    def admit(self, request):
        with self.lock:
            self.requests.append(request)
            self.under_way.append(id(request))
            self.most_at_once = max(self.most_at_once, len(self.under_way))
            return self.decide(request)

    def leave(self, request):
        with self.lock:
            self.under_way = [other for other in self.under_way if other != id(request)]


class Gate:
    """Holds each of the chosen requests for a while, until `wanted` have been there together."""

    def __init__(self, wanted, is_chosen):
        self.wanted, self.is_chosen = wanted, is_chosen
        self.waiting = self.most = 0
        self.changed = threading.Condition()

    def __call__(self, request):
        if self.is_chosen(request):
            with self.changed:
                self.waiting += 1
                self.most = max(self.most, self.waiting)
                self.changed.notify_all()
                self.changed.wait_for(lambda: self.most >= self.wanted, timeout=0.4)
                self.waiting -= 1


def flaky(random):
    """A fifth of requests get 503, and a further tenth lose their connection in some way."""
    fates = [Fate.PASS, Fate.BUSY, Fate.DROP, Fate.LOSE, Fate.CUT]
    return lambda _: random.choices(fates, [70, 20, 3, 4, 3])[0]
