"""The kernel kills the process at its first attempt to connect or send, whichever library makes it."""

import platform
import signal
import subprocess
import sys

import pytest

# connect, sendto, sendmsg and sendmmsg
CALLS = {"x86_64": (42, 44, 46, 307), "aarch64": (203, 206, 211, 269)}.get(platform.machine())

pytestmark = pytest.mark.skipif(sys.platform != "linux" or not CALLS, reason="needs Linux's seccomp")

GUARD = f"""
import ctypes, struct
LOAD, IF_EQUAL, RETURN, KILL, ALLOW = 0x20, 0x15, 0x06, 0x80000000, 0x7FFF0000
steps = [(LOAD, 0, 0, 0), *(s for c in {CALLS} for s in ((IF_EQUAL, 0, 1, c), (RETURN, 0, 0, KILL)))]
steps.append((RETURN, 0, 0, ALLOW))
code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
program = ctypes.create_string_buffer(struct.pack("HP", len(steps), ctypes.addressof(code)))
prctl, NO_NEW_PRIVILEGES, SET_SECCOMP, FILTER = ctypes.CDLL(None).prctl, 38, 22, 2
assert prctl(NO_NEW_PRIVILEGES, *map(ctypes.c_ulong, (1, 0, 0, 0))) == 0
assert prctl(SET_SECCOMP, ctypes.c_ulong(FILTER), program) == 0
"""
TOUR = """
from personagraph import PersonaGraph, sample
with PersonaGraph("users.db") as graph:
    graph.add_documents(sample.CATALOGUE)
    graph.ingest(sample.EVENTS)
    ana = graph.user("ana")
    print(ana.ask("What should I cook?", agents=True), ana.recommend(), ana.predict_rating("Good"))
    ana.forget(about="Tomas")
"""


def guarded(code, folder):
    return subprocess.run([sys.executable, "-c", GUARD + code], cwd=folder, capture_output=True, text=True)


def test_the_guard_catches_a_connection(tmp_path, llm_server):
    code = f"import socket; socket.socket().connect(('127.0.0.1', {llm_server.server_port}))"
    assert guarded(code, tmp_path).returncode in (-signal.SIGSYS, -signal.SIGKILL)


def test_with_the_models_cached_nothing_connects(models, sample_store, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-unused")
    for switch in ("HF_HUB_DISABLE_TELEMETRY", "ORT_DISABLE_TELEMETRY"):
        monkeypatch.delenv(switch, raising=False)
    done = guarded(TOUR, tmp_path)
    assert (done.returncode, "peanuts" in done.stdout) == (0, True), done.stderr
