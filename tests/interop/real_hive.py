"""Apache Hive itself, embedded in a child process and working on local files."""

from __future__ import annotations

import hashlib
import json
import os
import subprocess
from collections.abc import Iterable, Mapping
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SOURCES = Path(__file__).resolve().parent / "hive"
TOOLS = ROOT / ".env-interop"
RELEASES = ["hive3", "hive4"]  # Profiles in pom.xml, which has their exact versions.
SYSTEM_TRUST_STORE = Path("/etc/ssl/certs/java/cacerts")

# Statements are short, so the optimising compiler and a parallel collector would never pay.
JVM_FLAGS = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xverify:none", "-Xms512m", "-Xmx2g"]


class HiveError(Exception):
    """Hive refused or failed. `code` and `sql_state` are what it gives its clients."""

    def __init__(self, message: str, code: int, sql_state: str | None) -> None:
        super().__init__(message)
        self.code = code
        self.sql_state = sql_state


def _resolve_jars(sources: Path, release: str, listing: Path) -> None:
    options = os.environ.get("MAVEN_OPTS", "")
    if SYSTEM_TRUST_STORE.exists():
        # conda-forge's JDK knows nothing of the authorities that this machine was told to trust.
        options = f"-Djavax.net.ssl.trustStore={SYSTEM_TRUST_STORE} {options}"
    goal = ["dependency:build-classpath", f"-Dmdep.outputFile={listing}"]
    subprocess.run(
        [TOOLS / "bin/mvn", "--batch-mode", "--quiet", f"-P{release}", *goal],
        cwd=sources,
        env={**os.environ, "JAVA_HOME": str(TOOLS), "MAVEN_OPTS": options},
        check=True,
    )


def _folder_for(release: str, files: Iterable[Path]) -> Path:
    digest = hashlib.sha256(b"".join(file.read_bytes() for file in files))
    return TOOLS / "classes" / f"{release}-{digest.hexdigest()[:12]}"


def fetch_jars(sources: Path, release: str) -> str:
    """The jars of a profile in `sources`/pom.xml, as a class path. Fetches them on first use."""
    listing = _folder_for(release, [sources / "pom.xml"]) / "jars.txt"
    if not listing.exists() or not all(map(os.path.exists, listing.read_text().split(":"))):
        listing.parent.mkdir(parents=True, exist_ok=True)
        _resolve_jars(sources, release, listing)
    return listing.read_text()


def class_path(sources: Path, release: str, main_class: str) -> str:
    """Fetches the jars and compiles the program, unless that was done for these very sources."""
    jars = fetch_jars(sources, release)
    java_files = sorted([*sources.glob("*.java"), *sources.glob(f"{release}/*.java")])
    classes = _folder_for(release, [sources / "pom.xml", *java_files])
    if not (classes / f"{main_class}.class").exists():
        classes.mkdir(parents=True, exist_ok=True)
        javac = [str(TOOLS / "bin/javac"), "-proc:none", "-nowarn", "-d", str(classes)]
        subprocess.run([*javac, "-cp", jars, *java_files], check=True)
    return f"{classes}:{sources}:{jars}"


class Hive:
    """One session on an empty metastore. Its tables lie in `warehouse`, and its log in `log`."""

    main_class = "HiveShell"
    overrides: Mapping[str, str] = {}  # Of hive-site.xml.

    def __init__(self, home: Path, release: str = "hive3", time_zone: str = "UTC") -> None:
        self.release = release
        self.warehouse = home / "warehouse"
        self.log = home / "hive.log"
        (home / "tmp").mkdir(parents=True)
        properties = {"skep.home": home, "java.io.tmpdir": home / "tmp", "user.timezone": time_zone}
        command = [
            str(TOOLS / "bin/java"),
            *JVM_FLAGS,
            *(f"-D{k}={v}" for k, v in {**properties, **self.overrides}.items()),
        ]
        with self.log.open("w") as log:
            self._process = subprocess.Popen(
                [*command, self.main_class],
                cwd=home,
                env={
                    **os.environ,
                    "CLASSPATH": self._class_path(),
                    "LC_ALL": "C.UTF-8",
                },
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                encoding="utf-8",
            )

    def __enter__(self) -> Hive:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.communicate()

    def sql(self, statement: str) -> list[str]:
        """Runs one statement, without its semicolon. Rows look as `hive -e` prints them."""
        return self._ask(action="sql", sql=statement)

    def compact(self) -> None:
        """Runs the worker on every request that ALTER TABLE ... COMPACT has queued."""
        for _ in range(self._compactions("initiated")):
            self._ask(action="compact")
        if self._compactions("failed") or self._compactions("working"):
            raise HiveError(f"a compaction failed; see {self.log}", 0, None)

    def clean(self) -> None:
        """Runs one round of the cleaner."""
        self._ask(action="clean")

    def forget_aborts(self) -> None:
        """Runs the housekeeping that forgets aborted transactions of which no files are known."""
        self._ask(action="forget")

    def advance_write_ids(self, table: str, highest: int, aborted: Iterable[int] = ()) -> None:
        """Makes a new transactional table see the files that writes 1 to `highest` left there."""
        self._ask(
            action="advance",
            database=self.sql("SELECT current_database()")[0],
            table=table,
            writeId=highest,
            aborted=list(aborted),
        )

    def serve_metastore(self, settings: Mapping[str, str] | None = None) -> str:
        """Opens this session's metastore to Thrift clients on loopback, and returns its URL."""
        (port,) = self._ask(action="serve", settings=dict(settings or {}))
        return f"thrift://127.0.0.1:{port}"

    def _class_path(self) -> str:
        return class_path(SOURCES, self.release, self.main_class)

    def _compactions(self, state: str) -> int:
        return sum(state in row.split("\t") for row in self.sql("SHOW COMPACTIONS"))

    def _ask(self, **request: object) -> list[str]:
        assert self._process.stdin and self._process.stdout
        print(json.dumps(request), file=self._process.stdin, flush=True)
        line = self._process.stdout.readline()
        if not line:
            raise RuntimeError(f"Hive has died:\n{self.log.read_text(errors='replace')[-4000:]}")
        reply = json.loads(line)
        if "error" in reply:
            raise HiveError(reply["error"], reply["code"], reply.get("sqlState"))
        return list(reply["rows"])
