"""MinIO and HDFS on loopback, with clients for them that owe nothing to Skep."""

import base64
import getpass
import hashlib
import hmac
import http.client
import itertools
import json
import os
import socket
import subprocess
import time
from pathlib import Path
from urllib.parse import quote, urlsplit

from pyarrow import fs
from real_hive import JVM_FLAGS, TOOLS, class_path
from transactional import wait_until

ACCESS_KEY, SECRET_KEY = "dummy-access-key", "dummy/secret+key"
KMS_KEY = "dummy-kms-key"
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def ask(port, method, target, body=None, headers=None):
    connection = http.client.HTTPConnection("127.0.0.1", port)
    try:
        connection.request(method, target, body, headers or {})
        response = connection.getresponse()
        return response, response.read()
    finally:
        connection.close()


def signed(port, method, path, query, body, headers):
    """The headers, with those of AWS's Signature Version 4. `query` is in canonical form."""
    now = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
    digest = hashlib.sha256(body).hexdigest()
    own = {"host": f"127.0.0.1:{port}", "x-amz-content-sha256": digest, "x-amz-date": now}
    headers = dict(sorted({**headers, **own}.items()))
    names = ";".join(headers)
    lines = "".join(f"{name}:{value}\n" for name, value in headers.items())
    request = "\n".join([method, path, query, lines, names, digest])
    scope = f"{now[:8]}/us-east-1/s3/aws4_request"
    text = f"AWS4-HMAC-SHA256\n{now}\n{scope}\n{hashlib.sha256(request.encode()).hexdigest()}"
    signature = f"AWS4{SECRET_KEY}".encode()
    for part in [*scope.split("/"), text]:
        signature = hmac.digest(signature, part.encode(), "sha256")
    fields = f"Credential={ACCESS_KEY}/{scope}, SignedHeaders={names}, Signature={signature.hex()}"
    return {**headers, "authorization": f"AWS4-HMAC-SHA256 {fields}"}


class Server:
    """Its methods take URLs. `leaves` gives files, and empty directories with a final slash."""

    numbers = itertools.count(1)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()


class Minio(Server):
    def __init__(self, home):
        self.data = home / "data"
        self.port = free_port()
        self.process = subprocess.Popen(
            [TOOLS / "bin/minio", "server", f"--address=127.0.0.1:{self.port}", self.data],
            env={
                "HOME": str(home),
                "MINIO_ROOT_USER": ACCESS_KEY,
                "MINIO_ROOT_PASSWORD": SECRET_KEY,
                "MINIO_KMS_SECRET_KEY": f"{KMS_KEY}:{base64.b64encode(bytes(32)).decode()}",
                "MINIO_UPDATE": "off",
                "MINIO_BROWSER": "off",
                "MINIO_CALLHOME_ENABLE": "off",
                "MINIO_CI_CD": "on",
            },
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        wait_until(self._is_ready)
        self.client = fs.S3FileSystem(
            access_key=ACCESS_KEY,
            secret_key=SECRET_KEY,
            region="us-east-1",
            endpoint_override=f"http://127.0.0.1:{self.port}",
            allow_bucket_creation=True,
            allow_delayed_open=True,
            background_writes=False,
        )

    def _is_ready(self):
        assert self.process.poll() is None
        try:
            return ask(self.port, "GET", "/minio/health/cluster")[0].status == 200
        except OSError:
            return False

    def new_root(self):
        bucket = f"bucket-{next(self.numbers)}"
        self.client.create_dir(bucket)
        return f"s3a://{bucket}"

    def leaves(self, url):
        root = url.partition("://")[2]
        if self.client.get_file_info(root).type != fs.FileType.Directory:
            return None
        entries = self.client.get_file_info(fs.FileSelector(root, recursive=True))
        parents = {entry.path.rpartition("/")[0] for entry in entries}
        return sorted(
            entry.path[len(root) + 1 :] + ("" if entry.is_file else "/")
            for entry in entries
            if entry.path not in parents
        )

    def read(self, url):
        with self.client.open_input_file(url.partition("://")[2]) as source:
            return source.read()

    def write(self, url, data):
        with self.client.open_output_stream(url.partition("://")[2], compression=None) as sink:
            sink.write(data)

    def remove(self, url):
        is_file = self.leaves(url) is None
        (self.client.delete_file if is_file else self.client.delete_dir)(url.partition("://")[2])

    def request(self, method, url, query="", body=b"", headers=None):
        """For what pyarrow cannot ask. It must succeed. Returns the headers of the answer."""
        path = quote("/" + url.partition("://")[2])
        headers = signed(self.port, method, path, query, body, headers or {})
        response, answer = ask(self.port, method, f"{path}?{query}", body, headers)
        assert response.status < 300, answer
        return response.headers

    def uploads(self):
        """Those that are neither completed nor aborted, in any bucket, as MinIO's disk has them."""
        return set(self.data.glob(".minio.sys/multipart/*/*/xl.meta"))


class Hdfs(Server):
    def __init__(self, home, release="hadoop3"):
        jars = class_path(Path(__file__).parent / "hdfs", release, "SmallHdfs")
        with (home / "log").open("w") as log:
            self.process = subprocess.Popen(
                [TOOLS / "bin/java", *JVM_FLAGS, "-cp", jars, "SmallHdfs", home / "data"],
                cwd=home,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                encoding="utf-8",
            )
        ports = (int(line) for line in self.process.stdout if line.strip().isdigit())
        self.port = next(ports, None)
        assert self.port, (home / "log").read_text()

    def _call(self, method, url, operation, body=None):
        path = quote("/" + url.split("/", 3)[3])
        target = f"/webhdfs/v1{path}?op={operation}&user.name={getpass.getuser()}"
        response, answer = ask(self.port, method, target)
        if response.status == 307:
            location = urlsplit(response.headers["Location"])
            response, answer = ask(location.port, method, f"{location.path}?{location.query}", body)
        assert response.status < 300 or response.status == 404, answer
        return answer if response.status < 300 else None

    def new_root(self):
        return f"webhdfs://127.0.0.1:{self.port}/test-{next(self.numbers)}"

    def leaves(self, url):
        answer = self._call("GET", url, "LISTSTATUS")
        if answer is None:
            return None
        found = []
        for entry in json.loads(answer)["FileStatuses"]["FileStatus"]:
            name = entry["pathSuffix"]
            if not name:
                return None
            if entry["type"] == "FILE":
                found.append(name)
            else:
                found += [f"{name}/{leaf}" for leaf in self.leaves(f"{url}/{name}") or [""]]
        return sorted(found)

    def read(self, url):
        return self._call("GET", url, "OPEN")

    def write(self, url, data):
        self._call("PUT", url, "CREATE&overwrite=true", data)

    def write_and_leave_open(self, url, *pieces):
        """The name node learns the length of the first piece only."""
        words = [base64.b64encode(piece).decode() for piece in pieces]
        print("/" + url.split("/", 3)[3], *words, file=self.process.stdin, flush=True)
        assert "flushed\n" in self.process.stdout

    def status(self, url):
        return json.loads(self._call("GET", url, "GETFILESTATUS"))["FileStatus"]

    def acl(self, url):
        return json.loads(self._call("GET", url, "GETACLSTATUS"))["AclStatus"]["entries"]

    def change(self, url, operation):
        assert self._call("PUT", url, operation) is not None

    def remove(self, url):
        self._call("DELETE", url, "DELETE&recursive=true")
