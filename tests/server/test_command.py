import subprocess
import sys
import time
from contextlib import suppress

import httpx2
import psutil
import pytest

from tests.neo4j_server import free_port


@pytest.mark.full
def test_two_workers_share_a_store_outlive_a_kill_and_log_no_text(tmp_path):
    port, log = free_port(), tmp_path / "log"
    command = [sys.executable, "-m", "personagraph", "serve", "--workers=2", f"--port={port}", "--redact"]

    def post(path, **body):
        for _ in range(600):
            with suppress(httpx2.TransportError):
                url = f"http://127.0.0.1:{port}/v1/users/ana/{path}?note=peanuts"
                return httpx2.post(url, json=body, trust_env=False, timeout=120)
            time.sleep(0.2)
        raise AssertionError(log.read_text())

    with log.open("w") as output:
        server = psutil.Popen(command, cwd=tmp_path, stdout=output, stderr=subprocess.STDOUT)
    try:
        text = "I'm allergic to peanuts. Write to ana@example.org."
        assert post("messages", messages=[{"role": "user", "content": text}]).status_code == 200
        assert post("search", query="peanuts", as_of="peanuts").status_code == 422
        max(server.children(), key=lambda worker: worker.memory_info().rss).kill()
        context = post("context", query="What should I cook?").json()["text"]
    finally:
        server.terminate()
        server.wait()
    assert "must avoid peanuts" in context
    assert not any(b"example.org" in path.read_bytes() for path in tmp_path.glob("users.db*"))
    assert "Uvicorn running" in log.read_text()
    assert "peanuts" not in log.read_text()
