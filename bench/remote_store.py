"""MinIO on loopback, and relays that make it seem far away and count the requests in flight."""

from __future__ import annotations

import asyncio
import socket
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from itertools import accumulate, pairwise
from pathlib import Path

from bench.harness import BenchmarkError
from bench.workspace import ROOT

BUCKET, ACCESS_KEY, SECRET_KEY = "bench", "dummy-access-key", "dummy-secret-key"
_LOOPBACK = "127.0.0.1"
_CHUNK = 1 << 20


def _is_ready(port: int) -> bool:
    connection = HTTPConnection(_LOOPBACK, port)
    try:
        connection.request("GET", "/minio/health/cluster")
        return connection.getresponse().status == 200
    except OSError:
        return False
    finally:
        connection.close()


@contextmanager
def minio(home: Path) -> Iterator[int]:
    """Gives the port of a store that has the empty BUCKET."""
    with socket.create_server((_LOOPBACK, 0)) as listener:
        port: int = listener.getsockname()[1]
    (home / "data" / BUCKET).mkdir(parents=True)
    command = [f"{ROOT}/.env-interop/bin/minio", "server", f"--address={_LOOPBACK}:{port}"]
    environment = {
        "HOME": str(home),
        "MINIO_ROOT_USER": ACCESS_KEY,
        "MINIO_ROOT_PASSWORD": SECRET_KEY,
        "MINIO_UPDATE": "off",
        "MINIO_BROWSER": "off",
        "MINIO_CALLHOME_ENABLE": "off",
        "MINIO_CI_CD": "on",
    }
    quiet = subprocess.DEVNULL
    with subprocess.Popen(
        [*command, str(home / "data")], env=environment, stdout=quiet, stderr=quiet
    ) as server:
        try:
            while not _is_ready(port):
                if server.poll() is not None:
                    raise BenchmarkError(f"MinIO ended with {server.returncode}")
                time.sleep(0.05)
            yield port
        finally:
            server.kill()


@dataclass
class Exchange:
    """From the first byte of a request to the last byte of its answer."""

    start: float
    end: float
    size: int = 0  # Both ways.
    is_answered: bool = False


def describe(exchanges: list[Exchange]) -> str:
    changes = sorted([(one.start, 1) for one in exchanges] + [(one.end, -1) for one in exchanges])
    counts = list(accumulate(change for _, change in changes))
    lengths = [later - earlier for (earlier, _), (later, _) in pairwise(changes)]
    busy = sum(length for length, count in zip(lengths, counts) if count > 0)
    mean = sum(one.end - one.start for one in exchanges) / busy
    size = sum(one.size for one in exchanges) / 2**20
    return (
        f"{len(exchanges):>5} requests{size:>6.0f} MiB"
        f"   in flight: {mean:.1f} while busy, {max(counts)} at most"
    )


class Relay:
    """Holds each request for `delay` seconds, and then passes it on.

    It reads no HTTP, which would cost as much time as the store takes: a client's bytes begin a
    new request if the store has spoken since its last ones.
    """

    def __init__(self, target: int, delay: float) -> None:
        self.exchanges: list[Exchange] = []
        self._target, self._delay = target, delay
        self._listener = socket.create_server((_LOOPBACK, 0), backlog=socket.SOMAXCONN)
        self.endpoint = f"http://{_LOOPBACK}:{self._listener.getsockname()[1]}"
        self._connections: set[object] = set()  # Asyncio holds them only weakly.
        self._closing = threading.Event()
        self._thread = threading.Thread(target=asyncio.run, args=(self._serve(),), daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closing.set()
        self._thread.join()

    async def _serve(self) -> None:
        async with await asyncio.start_server(self._connect, sock=self._listener, limit=_CHUNK):
            while not self._closing.is_set():
                await asyncio.sleep(0.1)

    async def _connect(self, asking: asyncio.StreamReader, client: asyncio.StreamWriter) -> None:
        # Asyncio does this itself only for a listener of its own making.
        client.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        answering, store = await asyncio.open_connection(_LOOPBACK, self._target, limit=_CHUNK)
        latest = Exchange(0, 0, is_answered=True)

        async def pass_requests() -> None:
            nonlocal latest
            while data := await asking.read(_CHUNK):
                if latest.is_answered:
                    latest = Exchange(time.monotonic(), time.monotonic())
                    self.exchanges.append(latest)
                    await asyncio.sleep(self._delay)
                latest.size += len(data)
                store.write(data)
                await store.drain()

        async def pass_answers() -> None:
            while data := await answering.read(_CHUNK):
                latest.size += len(data)
                latest.end, latest.is_answered = time.monotonic(), True
                client.write(data)
                await client.drain()

        requests, answers = map(asyncio.ensure_future, (pass_requests(), pass_answers()))
        requests.add_done_callback(lambda _: store.close())
        answers.add_done_callback(lambda _: client.close())
        both = asyncio.gather(requests, answers, return_exceptions=True)
        self._connections.add(both)
        await both
        self._connections.remove(both)
