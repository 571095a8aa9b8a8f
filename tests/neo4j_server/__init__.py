"""A real Neo4j server on loopback, from Maven's artifacts. It is under the GPL, and a process of its own."""

import shutil
import socket
import subprocess
import time
from hashlib import blake2b
from pathlib import Path

from personagraph.models.loading import cache_folder

POM = Path(__file__).with_name("pom.xml")
START_SECONDS = 180
SETTINGS = """
server.default_listen_address=127.0.0.1
server.bolt.enabled=true
server.bolt.listen_address=127.0.0.1:{port}
server.bolt.advertised_address=127.0.0.1:{port}
server.http.enabled=false
server.https.enabled=false
server.bolt.telemetry.enabled=false
client.allow_telemetry=false
dbms.usage_report.enabled=false
dbms.security.auth_enabled=true
server.memory.pagecache.size=512m
db.tx_log.preallocate=false
"""
OPENED = [f"--add-opens=java.base/{name}=ALL-UNNAMED" for name in ("java.nio", "java.io", "sun.nio.ch")]


class Server:
    def __init__(self, home, password, port=None):
        self.home, self.auth, self.port = Path(home).resolve(), ("neo4j", password), port or free_port()
        self.uri = f"neo4j://127.0.0.1:{self.port}"
        self._java = ["java", "-Xmx2g", *OPENED, "-cp", _classpath()]
        (self.home / "conf").mkdir(parents=True, exist_ok=True)
        (self.home / "conf/neo4j.conf").write_text(SETTINGS.format(port=self.port))
        if not (self.home / "data").exists():
            set_password = ["org.neo4j.cli.AdminTool", "dbms", "set-initial-password", password]
            _run(["env", f"NEO4J_HOME={self.home}", *self._java, *set_password])

    def start(self):
        log = self.home / "console.log"
        folders = [f"--home-dir={self.home}", f"--config-dir={self.home / 'conf'}"]
        with log.open("w") as output:
            self.process = subprocess.Popen(
                [*self._java, "org.neo4j.server.CommunityEntryPoint", *folders, "--console-mode"],
                stdout=output,
                stderr=subprocess.STDOUT,
            )
        deadline = time.monotonic() + START_SECONDS
        while "Started." not in log.read_text():
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.kill()
                raise RuntimeError(f"Neo4j did not start:\n{log.read_text()}")
            time.sleep(0.1)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def _classpath():
    saved = cache_folder() / f"neo4j-classpath-{blake2b(POM.read_bytes(), digest_size=4).hexdigest()}"
    if not (saved.exists() and all(Path(jar).exists() for jar in saved.read_text().split(":"))):
        if not (shutil.which("mvn") and shutil.which("java")):
            raise RuntimeError("Starting a Neo4j server needs Maven and Java 17 or 21 on PATH.")
        saved.parent.mkdir(parents=True, exist_ok=True)
        goal = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:build-classpath"
        _run(["mvn", "--batch-mode", "--quiet", "--file", POM, goal, f"-Dmdep.outputFile={saved}"])
    return saved.read_text()


def _run(command):
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{command[0]} failed:\n{done.stdout}{done.stderr}")
