"""Trino and Spark in child processes, on loopback, with a metastore for their catalog."""

from __future__ import annotations

import json
import os
import socket
import subprocess
import time
import urllib.request
from collections.abc import Mapping
from pathlib import Path

from real_hive import fetch_jars

HERE = Path(__file__).resolve().parent
TOOLS = HERE.parents[1] / ".env-peers"
ENVIRONMENT = {
    **os.environ,
    "PATH": f"{TOOLS}/bin:{os.environ['PATH']}",
    "JAVA_HOME": str(TOOLS / "lib/jvm"),
    "SPARK_LOCAL_IP": "127.0.0.1",
}
# Statements are short, so the optimising compiler would never pay.
JVM_FLAGS = ["-XX:TieredStopAtLevel=1", "-Xmx1G"]
# Only ever waited out by a test that is failing.
PATIENCE = 300


class PeerError(Exception):
    """The engine refused or failed."""


class Trino:
    """A server of one node, whose catalogs `hive` and `iceberg` are the metastore at that port."""

    def __init__(self, home: Path, metastore_port: int) -> None:
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        self._url = f"http://127.0.0.1:{port}"
        self.log = home / "trino.log"
        (home / "plugin").mkdir()
        for plugin in ("hive", "iceberg"):
            (home / "plugin" / plugin).symlink_to(TOOLS / "opt/trino-server/plugin" / plugin)
        (home / "etc/catalog").mkdir(parents=True)
        metastore = [
            f"hive.metastore.uri=thrift://127.0.0.1:{metastore_port}",
            "hive.metastore-timeout=2m",
        ]
        files = {
            "node.properties": [
                "node.environment=test",
                "node.id=one",
                "node.bind-ip=127.0.0.1",
                "node.internal-address=127.0.0.1",
            ],
            "config.properties": [
                f"http-server.http.port={port}",
                f"discovery.uri={self._url}",
                "web-ui.enabled=false",
                f"plugin.dir={home}/plugin",
            ],
            "jvm.config": JVM_FLAGS,
            "catalog/hive.properties": [
                "connector.name=hive",
                *metastore,
                "hive.security=allow-all",
            ],
            "catalog/iceberg.properties": [
                "connector.name=iceberg",
                *metastore,
                "iceberg.expire_snapshots.min-retention=0s",
            ],
        }
        for name, lines in files.items():
            (home / "etc" / name).write_text("\n".join(lines) + "\n")
        command = [TOOLS / "opt/trino-server/bin/launcher", "run", "--etc-dir", home / "etc"]
        with self.log.open("w") as log:
            self._process = subprocess.Popen(
                [*command, "--data-dir", home / "data"], env=ENVIRONMENT, stdout=log, stderr=log
            )

    def __enter__(self) -> Trino:
        deadline = time.monotonic() + PATIENCE
        while "SERVER STARTED" not in (log := self.log.read_text()):
            if self._process.poll() is not None or time.monotonic() > deadline:
                self.__exit__()
                raise RuntimeError(f"Trino did not start:\n{log[-4000:]}")
            time.sleep(0.2)
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.wait()

    def can_read(self, table: str) -> bool:
        """False for a few seconds after it starts, until it has discovered its own node."""
        try:
            return bool(self.sql(f"SELECT * FROM {table}"))
        except PeerError as error:
            if "No nodes available" not in str(error):
                raise
            return False

    def sql(self, statement: str) -> list[list[object]]:
        headers = {"X-Trino-User": "trino", "X-Trino-Catalog": "hive", "X-Trino-Schema": "default"}
        # Without this, timestamps are rounded to milliseconds.
        headers["X-Trino-Client-Capabilities"] = "PARAMETRIC_DATETIME"
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        request = urllib.request.Request(f"{self._url}/v1/statement", statement.encode(), headers)
        rows: list[list[object]] = []
        deadline = time.monotonic() + PATIENCE
        while True:
            assert time.monotonic() < deadline, f"Trino never finished {statement}"
            with direct.open(request, timeout=PATIENCE) as response:
                reply = json.load(response)
            rows += reply.get("data", [])
            if "error" in reply:
                raise PeerError(
                    reply["error"]["message"], reply["error"]["failureInfo"].get("cause")
                )
            if "nextUri" not in reply:
                return rows
            request = urllib.request.Request(reply["nextUri"], headers=headers)


def _iceberg_settings(metastore: str, warehouse: Path) -> Mapping[str, str]:
    extensions = "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions"
    return {
        "spark.driver.extraClassPath": fetch_jars(HERE / "iceberg_runtime", "spark"),
        "spark.sql.extensions": extensions,
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.catalog.ice": "org.apache.iceberg.spark.SparkCatalog",
        "spark.sql.catalog.ice.type": "hive",
        "spark.sql.catalog.ice.uri": metastore,
        "spark.sql.catalog.ice.warehouse": str(warehouse),
        # Without the cache each statement sees other engines' commits, and needs no REFRESH TABLE.
        "spark.sql.catalog.ice.cache-enabled": "false",
    }


class Spark:
    """A local session, whose catalog is the metastore at `metastore_port`.

    With `iceberg`, the catalog `ice` has that metastore's Iceberg tables.
    """

    def __init__(
        self, home: Path, metastore_port: int, warehouse: Path, iceberg: bool = False
    ) -> None:
        self.log = home / "spark.log"
        metastore = f"thrift://127.0.0.1:{metastore_port}"
        settings = {
            "spark.hadoop.hive.metastore.uris": metastore,
            "spark.sql.warehouse.dir": str(warehouse),
            **(_iceberg_settings(metastore, warehouse) if iceberg else {}),
        }
        with self.log.open("w") as log:
            self._process = subprocess.Popen(
                [TOOLS / "bin/python", HERE / "spark_shell.py", json.dumps(settings)],
                cwd=home,
                env=ENVIRONMENT,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                encoding="utf-8",
            )

    def __enter__(self) -> Spark:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.communicate(timeout=PATIENCE)  # It stops its JVM at the end of its input.

    def sql(self, statement: str) -> list[list[object]]:
        return self._ask(sql=statement)

    def iceberg(self, method: str, location: Path, *arguments: object) -> list[list[object]]:
        """Calls a method of spark_iceberg.JavaTable, for what Spark's SQL cannot say."""
        return self._ask(method=method, location=str(location), arguments=arguments)

    def _ask(self, **request: object) -> list[list[object]]:
        assert self._process.stdin and self._process.stdout
        print(json.dumps(request), file=self._process.stdin, flush=True)
        line = self._process.stdout.readline()
        if not line:
            raise RuntimeError(f"Spark has died:\n{self.log.read_text(errors='replace')[-4000:]}")
        reply = json.loads(line)
        if "error" in reply:
            raise PeerError(reply["error"])
        return list(reply["rows"])
