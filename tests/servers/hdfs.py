"""A real Hadoop cluster in one JVM (hadoop/Cluster.java), with or without Kerberos."""

import contextlib
import hashlib
import json
import os
import subprocess
import urllib.error
import urllib.parse
import urllib.request
import uuid
from pathlib import Path

import pytest

from tests.servers.kerberos import REALM, kerberos_realm
from tests.support.cache import installed

SOURCES = Path(__file__).with_name("hadoop")
USER = "feeds"


class WebHdfsClient:
    """An independent client for a cluster without Kerberos, with the methods of Rclone."""

    def __init__(self, port):
        self.port = port
        self.opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def call(self, method, path, op, body=None, **parameters):
        query = urllib.parse.urlencode({"op": op, "user.name": USER} | parameters)
        url = f"http://localhost:{self.port}/webhdfs/v1{urllib.parse.quote(path)}?{query}"
        headers = {"content-type": "application/octet-stream"}
        try:
            with self.opener.open(urllib.request.Request(url, body, headers, method=method)) as answer:
                return answer.read()
        except urllib.error.HTTPError as refusal:
            raise RuntimeError(f"{op} {path}: {refusal.read().decode()}") from None

    def upload(self, path, files):
        for name, content in files.items():
            data = content.encode() if isinstance(content, str) else content
            self.call("PUT", f"{path}/{name}", "CREATE", data, overwrite="true", data="true")

    def download(self, path):
        files = {}
        for entry in json.loads(self.call("GET", path, "LISTSTATUS"))["FileStatuses"]["FileStatus"]:
            name = entry["pathSuffix"]
            if entry["type"] == "FILE":
                files[name] = self.call("GET", f"{path}/{name}", "OPEN")
            else:
                files |= {f"{name}/{below}": content for below, content in self.download(f"{path}/{name}").items()}
        return files


class Hdfs:
    def __init__(self, process, log, realm):
        self.process = process
        self.log = log
        self.realm = realm
        *self.namenode_ports, self.datanode_port, self.httpfs_port = map(int, self.await_line("ports"))
        self.client = WebHdfsClient(self.httpfs_port)

    def await_line(self, word):
        for line in self.process.stdout:
            if line.startswith(word):
                return line.split()[1:]
        raise RuntimeError(f"Hadoop ended:\n{self.log.read_text(errors='replace')[-4000:]}")

    @property
    def settings(self):
        """A connection's definition."""
        login = {"kerberos": True} if self.realm else {"user": USER}
        return {"type": "hdfs", "url": [f"http://localhost:{port}" for port in self.namenode_ports]} | login

    @property
    def httpfs_settings(self):
        return self.settings | {"url": f"http://localhost:{self.httpfs_port}"}

    def new_folder(self):
        path = f"/d{uuid.uuid4().hex[:12]}"
        self.client.call("PUT", path, "MKDIRS")
        return path

    def make_active(self, namenode):
        print(namenode, file=self.process.stdin, flush=True)
        self.await_line("active")


def class_path():
    pom = SOURCES / "pom.xml"
    goal = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies"
    name = f"hadoop-{hashlib.sha256(pom.read_bytes()).hexdigest()[:12]}"
    return installed(name, lambda to: ["mvn", "-q", "-B", "-f", pom, goal, f"-DoutputDirectory={to}"]) / "*"


def site_settings(folder, realm):
    settings = {
        "dfs.replication": 1,
        "dfs.ls.limit": 5,
        "dfs.namenode.fs-limits.min-block-size": 0,
        "dfs.blocksize": 5 << 20,
        "hadoop.tmp.dir": folder / "tmp",
        "hadoop.proxyuser.feeds.hosts": "*",
        "hadoop.proxyuser.feeds.users": "partner",
        "hadoop.proxyuser.hdfs.hosts": "*",
        "hadoop.proxyuser.hdfs.users": "*",
        "httpfs.http.hostname": "localhost",
        "httpfs.http.port": 0,
        "httpfs.hadoop.config.dir": folder / "client",
    }
    if not realm:
        return settings
    keytab, service, web = realm.keytab("server"), f"hdfs/localhost@{REALM}", f"HTTP/localhost@{REALM}"
    for node in ("dfs.namenode", "dfs.datanode"):
        settings |= {f"{node}.kerberos.principal": service, f"{node}.keytab.file": keytab}
    for login, principal in {"dfs.web": web, "hadoop.http": web, "httpfs": web, "httpfs.hadoop": service}.items():
        settings[f"{login}.authentication.type"] = "kerberos"
        settings[f"{login}.authentication.kerberos.principal"] = principal
        settings[f"{login}.authentication.kerberos.keytab"] = keytab
    return settings | {
        "hadoop.security.authentication": "kerberos",
        "hadoop.http.filter.initializers": "org.apache.hadoop.security.AuthenticationFilterInitializer",
        "dfs.block.access.token.enable": "true",
        "ignore.secure.ports.for.testing": "true",
    }


@contextlib.contextmanager
def hdfs_cluster(folder, realm=None):
    folder.mkdir(parents=True, exist_ok=True)
    properties = (
        f"<property><name>{name}</name><value>{value}</value></property>"
        for name, value in site_settings(folder, realm).items()
    )
    site = f"<configuration>{''.join(properties)}</configuration>"
    for name in ("core", "hdfs", "httpfs"):
        (folder / f"{name}-site.xml").write_text(site)
    (folder / "log4j.properties").write_text(
        "log4j.rootLogger=WARN,err\nlog4j.appender.err=org.apache.log4j.ConsoleAppender\n"
        "log4j.appender.err.target=System.err\nlog4j.appender.err.layout=org.apache.log4j.SimpleLayout\n"
    )
    (folder / "httpfs-log4j.properties").symlink_to("log4j.properties")
    command = ["java", "-Xmx1g", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", f"{folder}:{class_path()}"]
    command += ["--add-opens=java.base/java.lang=ALL-UNNAMED", f"-Djava.io.tmpdir={folder}"]
    command += [f"-Dhttpfs.{name}.dir={folder}" for name in ("home", "config", "log", "temp")]
    command += [f"-Djava.security.krb5.conf={realm.env['KRB5_CONFIG']}"] if realm else []
    log = folder / "hadoop.log"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    env = {"PATH": os.environ["PATH"]} | ({} if realm else {"HADOOP_USER_NAME": "hdfs"})
    with (
        open(log, "w") as errors,
        subprocess.Popen([*command, SOURCES / "Cluster.java"], cwd=folder, env=env, stderr=errors, **pipes) as process,
    ):
        try:
            yield Hdfs(process, log, realm)
        finally:
            process.kill()


@pytest.fixture(scope="session")
def hdfs(tmp_path_factory):
    with hdfs_cluster(tmp_path_factory.mktemp("hdfs")) as cluster:
        yield cluster


@pytest.fixture(scope="module")
def kerberos_hdfs(tmp_path_factory):
    with (
        kerberos_realm(tmp_path_factory.mktemp("kdc")) as realm,
        hdfs_cluster(tmp_path_factory.mktemp("kerberos-hdfs"), realm) as cluster,
    ):
        yield cluster
