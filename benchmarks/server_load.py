"""Load on `personagraph serve`: 32 clients and 200 users, with adds, contexts and a few forgets.

python -m benchmarks.server_load LOCOMO_FILE [sqlite|neo4j ...]

Each run is set beside the same calls made directly, by as many threads in as many processes. The clients
share the machine with the server. It needs the extras `server` and `test`, and for Neo4j, Maven and Java.
"""

import http.client
import json
import os
import random
import re
import secrets
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil

from benchmarks.large_stores import analysed, fill, laps
from personagraph import PersonaGraph
from personagraph.evaluation.datasets.retrieval import load_locomo
from tests.neo4j_server import Server, free_port

CLIENTS, TURNS_A_USER, LARGE_TURNS = 32, 25, 20_000
USERS = [f"team/{number}" for number in range(200)]
SHARES = {"messages": 0.45, "context": 0.54, "forget": 0.01}
SECONDS = 15
MARK = re.compile(r"zq(\d+)x")


class Http:
    """One connection. A request that loses it is sent again, as a client would."""

    def __init__(self, port):
        self._connection, self.resent = http.client.HTTPConnection("127.0.0.1", port, timeout=600), 0

    def __call__(self, user, path, **body):
        for _ in range(3000):
            try:
                headers = {"Content-Type": "application/json"}
                self._connection.request(
                    "POST", f"/v1/users/{user}/{path}", json.dumps(body).encode(), headers
                )
                response = self._connection.getresponse()
                result = json.loads(response.read())
            except (OSError, http.client.HTTPException):
                self._connection.close()
                self.resent += 1
                time.sleep(0.02)
                continue
            if response.status != 200:
                raise RuntimeError(f"{response.status}: {result}")
            return result
        raise RuntimeError("The server is gone.")


class Client:
    """Makes calls at random. Each message that it adds has its user's mark, and an id."""

    def __init__(self, call, data, seed):
        self.call, self._data, self._random = call, data, random.Random(seed)
        self.kept, self.forgotten, self.seconds, self.faults = [], [], [], Counter()

    def run(self, goes_on):
        while goes_on():
            (kind,), start = self._random.choices(list(SHARES), list(SHARES.values())), time.perf_counter()
            try:
                getattr(self, f"_{kind}")(self._random.randrange(len(USERS)))
            except RuntimeError as error:
                self.faults[str(error)] += 1
            self.seconds += [time.perf_counter() - start] * (kind != "forget")
        return self

    def _messages(self, number):
        id, text = secrets.token_hex(8), self._random.choice(self._data.events)["text"]
        self.call(
            USERS[number], "messages", messages=[{"id": id, "role": "user", "content": f"zq{number}x {text}"}]
        )
        self.kept.append((USERS[number], id))

    def _context(self, number):
        context = self.call(USERS[number], "context", query=self._random.choice(self._data.questions).text)
        text = context["text"] if isinstance(context, dict) else context.text
        self.faults["another user's text"] += any(int(mark) != number for mark in MARK.findall(text))

    def _forget(self, _):
        if self.kept:
            user, id = self.kept.pop()
            self.call(user, "forget", event=id)
            self.forgotten.append((user, id))


def run_clients(calls, data, during=lambda: time.sleep(SECONDS)):
    """The clients once `during` has returned, and their calls a second."""
    done, start = [], time.perf_counter()
    with ThreadPoolExecutor(len(calls)) as pool:
        runs = [pool.submit(Client(call, data, secrets.token_hex()).run, lambda: not done) for call in calls]
        try:
            during()
        finally:
            done.append(True)
    clients = [run.result() for run in runs]
    return clients, sum(len(c.seconds) + len(c.forgotten) for c in clients) / (time.perf_counter() - start)


def direct_rate(store, data, threads, barrier):
    with PersonaGraph(store) as graph:

        def call(user, path, **arguments):
            return getattr(graph.user(user), path.replace("messages", "add_messages"))(**arguments)

        warm_up(call)
        barrier.wait()
        return run_clients([call] * threads, data)[1]


def warm_up(call):
    call("warm-up", "messages", messages=[{"role": "user", "content": "I love tea."}])
    for user in USERS:
        call(user, "context", query="What happened?")


def direct(store, data, workers):
    context = get_context("spawn")
    with context.Manager() as manager, ProcessPoolExecutor(workers, context) as pool:
        arguments = store, data, CLIENTS // workers, manager.Barrier(workers)
        return sum(run.result() for run in [pool.submit(direct_rate, *arguments) for _ in range(workers)])


@contextmanager
def serving(store, workers, port):
    """Yields a function that kills a worker with SIGKILL. uvicorn replaces it, unless it was the only one."""
    command = [sys.executable, "-m", "personagraph", "serve", f"--store={store}", f"--port={port}"]
    servers = [psutil.Popen([*command, f"--workers={workers}"], stderr=subprocess.DEVNULL)]

    def kill_one():
        time.sleep(SECONDS / 3)
        max([servers[-1], *servers[-1].children()], key=lambda process: process.memory_info().rss).kill()
        if workers == 1:
            servers[-1].wait()
            servers.append(psutil.Popen(command, stderr=subprocess.DEVNULL))
        time.sleep(SECONDS * 2 / 3)

    try:
        yield kill_one
    finally:
        servers[-1].terminate()
        servers[-1].wait()


def p95(clients):
    return np.percentile([seconds for client in clients for seconds in client.seconds], 95)


def measure(store, data, workers, large_users):
    rate_directly, port = direct(store, data, workers), free_port()
    with serving(store, workers, port) as kill_one:
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(warm_up, [Http(port) for _ in range(2 * workers)]))

        def load(count, *during):
            return run_clients([Http(port) for _ in range(count)], data, *during)

        usual, rate = load(CLIENTS)
        alone = load(1)[0]
        runs, ratios = [usual, alone], []
        for quiet, user in zip((usual, alone), large_users, strict=True):
            for path, body in (("context", {"query": "Where do I live?"}), ("forget_user", {})):
                with ThreadPoolExecutor(1) as pool:
                    call = pool.submit(Http(port), user, path, **body)
                    runs.append(load(len(quiet), partial(wait, [call], SECONDS))[0])
                call.result()
                ratios.append(f"{p95(runs[-1]) / p95(quiet):.1f}")
        resent = sum(client.call.resent for clients in runs for client in clients)
        runs.append(load(CLIENTS, kill_one)[0])
        stored = {(user, event["id"]) for user in USERS for event in Http(port)(user, "events")}
    clients = [client for clients in runs for client in clients]
    kept, forgotten = ({each for c in clients for each in getattr(c, name)} for name in ("kept", "forgotten"))
    faults = sum((client.faults for client in clients), Counter({"a lost connection": resent}))
    return [
        f"{rate:.0f}; {rate / rate_directly:.0%}",
        f"{1000 * p95(usual):.0f} ms",
        "; ".join(ratios[:2]),
        "; ".join(ratios[2:]),
        f"{len(kept - stored)} of {len(kept):,}",
        f"{len(forgotten & stored)} of {len(forgotten)}",
        dict(+faults) or "none",
    ]


def main(path, *kinds):
    data = load_locomo(Path(path))
    print(
        "Store | Workers | Calls a second; against direct | p95 | p95 as a large user is loaded; forgotten | "
        "The same, for a lone client | Writes lost | Forgotten, yet there | Errors"
    )
    with TemporaryDirectory() as folder, ExitStack() as stack:
        identity, stored = analysed(data.events, Path(folder))
        for kind in kinds or ("sqlite", "neo4j"):
            store = str(Path(folder, "users.db"))
            if kind == "neo4j":
                server = stack.enter_context(Server(folder, secrets.token_hex()))
                store = server.uri
                os.environ.update(zip(("NEO4J_USERNAME", "NEO4J_PASSWORD"), server.auth, strict=True))
            fill(store, identity, laps(stored), USERS, TURNS_A_USER)
            for workers in (1, 2):
                large_users = [f"large-{workers}-{number}" for number in (1, 2)]
                fill(store, identity, laps(stored), large_users, LARGE_TURNS)
                print(kind, workers, *measure(store, data, workers, large_users), sep=" | ", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
