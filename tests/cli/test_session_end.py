"""What a session does as it ends must not use what it has already freed."""

import http.server
import json
import threading
from urllib.parse import parse_qs, urlsplit


class EmptyDirectories(http.server.BaseHTTPRequestHandler):
    """As much of WebHDFS as a table with no rows needs."""

    def answer(self):
        url = urlsplit(self.path)
        path, (operation,) = url.path.rstrip("/"), parse_qs(url.query)["op"]
        status, body = 200, {"boolean": True}
        if operation == "MKDIRS":
            self.server.directories.add(path)
        elif path not in self.server.directories:
            missing = {"exception": "FileNotFoundException", "message": path}
            status, body = 404, {"RemoteException": missing}
        elif operation == "DELETE":
            self.server.directories.remove(path)
        else:
            entry = {"type": "DIRECTORY", "pathSuffix": "", "length": 0, "modificationTime": 0}
            body = {"FileStatus": entry, "FileStatuses": {"FileStatus": []}}
        content = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_PUT = do_DELETE = answer


def test_a_temporary_table_on_a_remote_store_ends_before_the_settings(skep):
    # With these, glibc overwrites all memory as it is freed.
    skep.environment["GLIBC_TUNABLES"] = "glibc.malloc.tcache_count=0:glibc.malloc.perturb=165"
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), EmptyDirectories) as store:
        store.directories = {"/webhdfs/v1", "/webhdfs/v1/data"}
        threading.Thread(target=store.serve_forever, args=[0.01], daemon=True).start()
        location = f"webhdfs://127.0.0.1:{store.server_port}/data/t"
        settings = "".join(f"SET some.setting.number.{n}=1;" for n in range(50))
        create = f"{settings} CREATE TEMPORARY TABLE t (n INT) LOCATION '{location}'"
        result = skep.run("-S", "-e", create)
        store.shutdown()
    assert (result.returncode, result.stderr) == (0, "")
