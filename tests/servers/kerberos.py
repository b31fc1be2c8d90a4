"""MIT Kerberos's KDC, with a keytab for the servers and one for a user."""

import contextlib
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from tests.servers.process import free_port, running

REALM = "LANDFALL.TEST"


@dataclass
class Realm:
    folder: Path
    kinit: str

    @property
    def env(self):
        """What a client without a ticket needs."""
        return {"KRB5_CONFIG": str(self.folder / "krb5.conf"), "KRB5CCNAME": "MEMORY:landfall"}

    def keytab(self, name):
        return str(self.folder / f"{name}.keytab")


@contextlib.contextmanager
def kerberos_realm(folder):
    kinit = shutil.which("kinit")
    tools = Path(kinit).parents[1] / "sbin"
    port = free_port()
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "krb5.conf").write_text(f"""
[libdefaults]
  default_realm = {REALM}
  dns_lookup_kdc = false
  dns_lookup_realm = false
  dns_canonicalize_hostname = false
  qualify_shortname = ""
  rdns = false
  udp_preference_limit = 1
[realms]
  {REALM} = {{
    kdc = 127.0.0.1:{port}
    kdc_listen = 127.0.0.1:{port}
    kdc_tcp_listen = 127.0.0.1:{port}
    database_name = {folder}/principals
    key_stash_file = {folder}/stash
  }}
""")
    realm = Realm(folder, kinit)
    env = {"PATH": os.environ["PATH"], "KRB5_KDC_PROFILE": realm.env["KRB5_CONFIG"]} | realm.env

    def administer(tool, *args):
        subprocess.run([tools / tool, *args], env=env, check=True, capture_output=True)

    administer("kdb5_util", "create", "-s", "-P", "test")
    for principal, keytab in {"hdfs/localhost": "server", "HTTP/localhost": "server", "feeds": "feeds"}.items():
        administer("kadmin.local", "addprinc", "-randkey", principal)
        administer("kadmin.local", "ktadd", "-k", realm.keytab(keytab), principal)
    with running([tools / "krb5kdc", "-n"], port, folder / "kdc.log", env=env):
        yield realm
