"""Hive's and Hadoop's own servers and clients in a scratch Kerberos realm, on loopback."""

import hashlib
import os
import subprocess
import sys
import threading
from pathlib import Path
from xml.sax.saxutils import escape

from kdc import REALM, TIMEOUT, free_port
from real_hive import JVM_FLAGS, SOURCES, TOOLS, Hive, class_path, fetch_jars

HERE = Path(__file__).resolve().parent
SERVICE = f"hive/_HOST@{REALM}"
WAREHOUSE = "/user/hive/warehouse"
# The same levels, as hadoop.rpc.protection and as SASL name them.
PROTECTIONS = ["authentication", "integrity", "privacy"]
QOPS = ["auth", "auth-int", "auth-conf"]
STORE_PASSWORD = "unused"

SECURITY = {
    "hadoop.security.authentication": "kerberos",
    "hadoop.security.auth_to_local": "DEFAULT",
}
SERVER_SECURITY = {
    **SECURITY,
    "hadoop.proxyuser.hive.hosts": "*",
    "hadoop.proxyuser.hive.users": "*",
    "hadoop.user.group.static.mapping.overrides": "hive=supergroup;hdfs=supergroup;etl=etl;ann=ann",
    # Even a local job names who may renew its tokens.
    "yarn.resourcemanager.principal": f"hive/localhost@{REALM}",
}


def compiled(main_class, jars):
    """`jars`, and that class of this folder. Compiles it, unless that was done for these jars."""
    source = HERE / f"{main_class}.java"
    digest = hashlib.sha256(source.read_bytes() + jars.encode()).hexdigest()
    classes = TOOLS / "classes" / f"kerberos-{digest[:12]}"
    if not (classes / f"{main_class}.class").exists():
        classes.mkdir(parents=True, exist_ok=True)
        javac = [TOOLS / "bin/javac", "-proc:none", "-nowarn", "-implicit:none", "-d", classes]
        subprocess.run([*javac, "-cp", jars, source], check=True, timeout=TIMEOUT)
    return f"{classes}:{jars}"


def hive_jars():
    """Without the HDFS of Hadoop 2, which Hive's metastore brings along."""
    entries = class_path(SOURCES, "hive3", "HiveShell").split(":")
    return ":".join(entry for entry in entries if "/hadoop-hdfs-2." not in entry)


def beeline_jars():
    return class_path(HERE.parent / "jdbc", "beeline", "Script")


def write_site_file(file, settings, final=(), include=None):
    lines = ['<?xml version="1.0"?>', '<?xml-stylesheet type="text/xsl" href="configuration.xsl"?>']
    lines.append('<configuration xmlns:xi="http://www.w3.org/2001/XInclude">')
    for name, value in settings.items():
        lines += [
            "  <property>",
            f"    <name>{name}</name>",
            f"    <value>{escape(str(value))}</value>",
            *(["    <final>true</final>"] if name in final else []),
            "  </property>",
        ]
    if include:
        lines.append(f'  <xi:include href="{include}"/>')
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("\n".join([*lines, "</configuration>", ""]))


def write_site_files(folder, metastore, hdfs=None, protection="authentication"):
    """What a client machine of this cluster has. Returns `folder`."""
    write_site_file(
        folder / "security.xml",
        {**SECURITY, "cluster.realm": REALM, "hadoop.rpc.protection": protection},
    )
    write_site_file(
        folder / "core-site.xml",
        {"fs.defaultFS": "hdfs://${cluster.name}" if hdfs else "file:///"}
        | {"cluster.name": "cluster", "cluster.host": "localhost"},
        include="security.xml",
    )
    if hdfs:
        write_site_file(folder / "hdfs-site.xml", hdfs.client_settings())
    write_site_file(
        folder / "hive-site.xml",
        {
            "hive.metastore.uris": metastore.replace("localhost", "${cluster.host}"),
            "hive.metastore.sasl.enabled": "true",
            "hive.metastore.kerberos.principal": "hive/_HOST@${cluster.realm}",
            # The servers' own, which a client must leave alone.
            "hive.metastore.kerberos.keytab.file": folder / "absent/hive.service.keytab",
            "hive.metastore.warehouse.dir": WAREHOUSE,
            "hive.execution.engine": "tez",
            "hive.support.concurrency": "true",
            "hive.txn.manager": "org.apache.hadoop.hive.ql.lockmgr.DbTxnManager",
        },
        final=["hive.metastore.sasl.enabled"],
    )
    return folder


def key_store(certificate):
    """A file from which Java shows it."""
    store = certificate.path.with_suffix(".p12")
    files = ["-in", certificate.path, "-inkey", certificate.key, "-out", store]
    export = [Path(sys.executable).with_name("openssl"), "pkcs12", "-export"]
    subprocess.run([*export, *files, "-passout", f"pass:{STORE_PASSWORD}"], check=True)
    return store


def java_command(kdc, home, properties=None):
    own = {"java.security.krb5.conf": kdc.config, "user.home": home, "java.io.tmpdir": home}
    flags = [f"-D{name}={value}" for name, value in {**own, **(properties or {})}.items()]
    return [TOOLS / "bin/java", *JVM_FLAGS, *flags]


def java_environment(kdc, jars, cache=None):
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("HADOOP_", "HIVE_"))}
    return {**inherited, **kdc.environment(cache), "CLASSPATH": jars, "LC_ALL": "C.UTF-8"}


class JavaClients:
    """They log in with the ticket in `cache`, if there is one."""

    def __init__(self, kdc, home, cache):
        self.kdc, self.home, self.cache = kdc, home, cache

    def _run(self, jars, *arguments):
        return subprocess.run(
            [*java_command(self.kdc, self.home), *arguments],
            cwd=self.home,
            env=java_environment(self.kdc, jars, self.cache),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=TIMEOUT,
        )

    def hadoop(self, site_files, *questions):
        """The answers of HadoopClient.java. A question is a file's URL, or a dict of settings."""
        arguments = [
            q if isinstance(q, str) else " ".join(f"{k}={v}" for k, v in q.items())
            for q in questions
        ]
        jars = f"{site_files}:{compiled('HadoopClient', hive_jars())}"
        result = self._run(jars, "HadoopClient", *arguments)
        assert result.returncode == 0, result.stderr
        print(result.stderr)
        return result.stdout.splitlines()

    def beeline(self, url, statement):
        """The finished process, with its rows as `rows`."""
        output = ["--silent=true", "--outputformat=tsv2", "--showHeader=false"]
        program = "org.apache.hive.beeline.BeeLine"
        write_site_file(self.home / "beeline/core-site.xml", SECURITY)
        jars = f"{self.home / 'beeline'}:{beeline_jars()}"
        result = self._run(jars, program, "-u", url, *output, "-e", statement)
        result.rows = [line.strip() for line in result.stdout.splitlines() if line.strip()]
        return result


class JavaServer:
    """Ready once it has printed a line that starts with "ports". `announced` is the rest."""

    def __init__(self, kdc, home, jars, arguments, properties=None):
        self.log = home / "log"
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [*java_command(kdc, home, properties), *arguments],
                cwd=home,
                env=java_environment(kdc, f"{home / 'conf'}:{jars}"),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                encoding="utf-8",
            )
        watchdog = threading.Timer(TIMEOUT, self.process.kill)
        watchdog.start()
        line = next((line for line in self.process.stdout if line.startswith("ports ")), None)
        watchdog.cancel()
        assert line, self.log.read_text()[-4000:]
        self.announced = line.split()[1:]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()


class SecureHdfs(JavaServer):
    """Its WebHDFS asks for SPNEGO, and redirects with a delegation token."""

    def __init__(self, kdc, home):
        keytab = kdc.keytab("hdfs/localhost", "HTTP/localhost")
        filters = "org.apache.hadoop.hdfs.web.AuthFilterInitializer"
        write_site_file(
            home / "conf/core-site.xml",
            {
                **SERVER_SECURITY,
                "hadoop.tmp.dir": home,
                "hadoop.rpc.protection": ",".join(PROTECTIONS),
                "hadoop.http.filter.initializers": filters,
                "hadoop.http.authentication.type": "kerberos",
                "hadoop.http.authentication.kerberos.principal": f"HTTP/localhost@{REALM}",
                "hadoop.http.authentication.kerberos.keytab": keytab,
                # In seconds, so that no cookie stands in for a ticket that has run out.
                "hadoop.http.authentication.token.validity": 2,
            },
        )
        write_site_file(
            home / "conf/hdfs-site.xml",
            {
                "dfs.namenode.kerberos.principal": f"hdfs/localhost@{REALM}",
                "dfs.namenode.keytab.file": keytab,
                "dfs.datanode.kerberos.principal": f"hdfs/localhost@{REALM}",
                "dfs.datanode.keytab.file": keytab,
                "dfs.datanode.hostname": "localhost",
                "dfs.web.authentication.kerberos.principal": f"HTTP/localhost@{REALM}",
                "dfs.web.authentication.kerberos.keytab": keytab,
                "dfs.block.access.token.enable": "true",
                # Or the data node would need root's ports, or HTTPS.
                "ignore.secure.ports.for.testing": "true",
            },
        )
        jars = compiled("SecureHdfs", fetch_jars(HERE.parent / "storage/hdfs", "hadoop3"))
        super().__init__(kdc, home, jars, ["SecureHdfs"])
        self.rpc_port, self.port = map(int, self.announced)

    def client_settings(self):
        """For hdfs://cluster, whose first name node is down."""
        provider = "org.apache.hadoop.hdfs.server.namenode.ha.ConfiguredFailoverProxyProvider"
        return {
            "dfs.nameservices": "cluster",
            "dfs.ha.namenodes.cluster": "nn1,nn2",
            "dfs.namenode.rpc-address.cluster.nn1": f"localhost:{free_port()}",
            "dfs.namenode.rpc-address.cluster.nn2": f"localhost:{self.rpc_port}",
            "dfs.namenode.http-address.cluster.nn1": f"localhost:{free_port()}",
            "dfs.namenode.http-address.cluster.nn2": f"localhost:{self.port}",
            "dfs.client.failover.proxy.provider.cluster": provider,
            "dfs.namenode.kerberos.principal": f"hdfs/_HOST@{REALM}",
            "dfs.web.authentication.kerberos.principal": f"HTTP/_HOST@{REALM}",
            "dfs.replication": 1,
        }


class SecureHive(Hive):
    """Hive 3 as the user hive. Its tables are local files, unless it is given an HDFS.

    It cannot sort or join: under Kerberos, a shuffle needs Hadoop's native library.
    """

    main_class = "SecureHive"

    def __init__(self, kdc, home, hdfs=None):
        self._conf = home / "conf"
        self.overrides = {
            "java.security.krb5.conf": kdc.config,
            "skep.keytab": kdc.keytab("hive/localhost"),
            "skep.principal": f"hive/localhost@{REALM}",
        }
        core = dict(SERVER_SECURITY)
        if hdfs:
            core |= {"fs.defaultFS": "hdfs://cluster", **hdfs.client_settings()}
            self.overrides["hive.metastore.warehouse.dir"] = WAREHOUSE
        write_site_file(self._conf / "core-site.xml", core)
        super().__init__(home)

    def _class_path(self):
        return f"{self._conf}:{compiled(self.main_class, hive_jars())}"

    def serve_securely(self, protection=None, certificate=None):
        """The URL of a port with Kerberos at that level, or TLS, or both."""
        settings = {}
        if protection:
            settings |= {"hive.metastore.sasl.enabled": "true", "hadoop.rpc.protection": protection}
        if certificate:
            settings |= {
                "hive.metastore.use.SSL": "true",
                "hive.metastore.keystore.path": str(key_store(certificate)),
                "hive.metastore.keystore.password": STORE_PASSWORD,
            }
        return self.serve_metastore(settings).replace("127.0.0.1", "localhost")


class SecureHiveServer(JavaServer):
    """HiveServer2 with Kerberos. It has a port for each of QOPS, and one for "http"."""

    def __init__(self, kdc, home):
        keytab = kdc.keytab("hive/localhost", "HTTP/localhost")
        write_site_file(home / "conf/core-site.xml", SERVER_SECURITY)
        properties = {
            "skep.home": home,
            "hive.server2.enable.doAs": "false",
            "hive.server2.authentication": "KERBEROS",
            "hive.server2.authentication.kerberos.principal": f"hive/localhost@{REALM}",
            "hive.server2.authentication.kerberos.keytab": keytab,
            "hive.server2.authentication.spnego.principal": f"HTTP/localhost@{REALM}",
            "hive.server2.authentication.spnego.keytab": keytab,
        }
        self.ports = {kind: free_port() for kind in [*QOPS, "http"]}
        jars = compiled("SecureHiveServer", f"{hive_jars()}:{beeline_jars()}")
        arguments = [f"{kind}={port}" for kind, port in self.ports.items()]
        super().__init__(kdc, home, jars, ["SecureHiveServer", *arguments], properties)

    def url(self, kind):
        return jdbc_url(self.ports[kind], kind)


def jdbc_url(port, kind):
    """`kind` is one of QOPS, or "http"."""
    option = "transportMode=http;httpPath=cliservice" if kind == "http" else f"saslQop={kind}"
    return f"jdbc:hive2://localhost:{port}/default;principal={SERVICE};{option}"
