"""A scratch MIT Kerberos realm on the loopback address. Its services run on `localhost`."""

from __future__ import annotations

import itertools
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

TOOLS = Path(sys.prefix)
REALM = "SKEP.TEST"
# Only ever waited out by a test that is failing.
TIMEOUT = 120

CONFIG = """\
[libdefaults]
default_realm = {realm}
dns_lookup_kdc = false
dns_lookup_realm = false
dns_uri_lookup = false
dns_canonicalize_hostname = false
qualify_shortname = ""
rdns = false
udp_preference_limit = 1
default_ccache_name = {home}/absent.cache
default_keytab_name = {home}/absent.keytab
default_client_keytab_name = {home}/absent.keytab

[realms]
{realm} = {{
  kdc = 127.0.0.1:{port}
}}

[domain_realm]
localhost = {realm}
"""
KDC_CONFIG = """\
[realms]
{realm} = {{
  kdc_listen = 127.0.0.1:{port}
  kdc_tcp_listen = 127.0.0.1:{port}
  database_name = {home}/principals
  key_stash_file = {home}/stash
  supported_enctypes = aes256-cts-hmac-sha1-96:normal aes128-cts-hmac-sha1-96:normal
}}

[logging]
default = FILE:{home}/kdc.log
"""


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


class Kdc:
    """Principals are named without the realm, such as `ann` or `hive/localhost`."""

    def __init__(self, home: Path) -> None:
        self.home = home
        self.config = home / "krb5.conf"
        self.log = home / "kdc.log"
        self._numbers = itertools.count(1)
        self._principals: set[str] = set()
        port = free_port()
        self.config.write_text(CONFIG.format(realm=REALM, home=home, port=port))
        (home / "kdc.conf").write_text(KDC_CONFIG.format(realm=REALM, home=home, port=port))
        self._run("sbin/kdb5_util", "create", "-s", "-P", "unused")
        self._process = subprocess.Popen(
            [TOOLS / "sbin/krb5kdc", "-n"], env=self._own_environment(), stderr=subprocess.DEVNULL
        )
        deadline = time.monotonic() + TIMEOUT
        while not (self.log.exists() and "commencing operation" in self.log.read_text()):
            if self._process.poll() is not None or time.monotonic() > deadline:
                self.__exit__()
                raise RuntimeError(f"the KDC did not start; see {self.log}")
            time.sleep(0.01)

    def __enter__(self) -> Kdc:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.wait()

    def add(self, principal: str, lifetime: int = 36000) -> None:
        """No ticket of this principal, or for it, lasts longer than `lifetime` seconds."""
        limit = ["-maxlife", f"{lifetime}s"]
        self._run("sbin/kadmin.local", "addprinc", "-randkey", *limit, principal)
        self._principals.add(principal)

    def keytab(self, *principals: str) -> Path:
        """A new file with their keys, in this order. Adds those that the realm lacks."""
        file = self.home / f"{next(self._numbers)}.keytab"
        for principal in principals:
            if principal not in self._principals:
                self.add(principal)
            self._run("sbin/kadmin.local", "ktadd", "-k", file, "-norandkey", principal)
        return file

    def kinit(self, principal: str, lifetime: int = 36000) -> Path:
        """A new cache, with a ticket that lasts `lifetime` seconds."""
        cache = self.home / f"{next(self._numbers)}.cache"
        keys = ["-k", "-t", str(self.keytab(principal))]
        self._run("bin/kinit", *keys, "-l", f"{lifetime}s", "-c", cache, principal)
        return cache

    def expired(self, principal: str) -> Path:
        """A new cache, with a ticket that has run out."""
        cache = self.kinit(principal, lifetime=2)
        time.sleep(3)
        return cache

    def environment(self, cache: Path | None = None) -> dict[str, str]:
        """The variables to add for a child process. Without `cache`, it has no ticket."""
        return {
            "KRB5_CONFIG": str(self.config),
            "KRB5CCNAME": str(cache or self.home / "absent.cache"),
            "KRB5RCACHEDIR": str(self.home),
        }

    def _own_environment(self) -> dict[str, str]:
        return {**os.environ, **self.environment(), "KRB5_KDC_PROFILE": str(self.home / "kdc.conf")}

    def _run(self, program: str, *arguments: str | Path) -> None:
        result = subprocess.run(
            [TOOLS / program, *arguments],
            env=self._own_environment(),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=TIMEOUT,
        )
        if result.returncode != 0:
            raise RuntimeError(f"{program} failed: {result.stderr}")
