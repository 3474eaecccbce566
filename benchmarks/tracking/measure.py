"""Run history beside MLflow and Aim: on an idle server, and again while a job writes to it."""

import argparse
import json
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from functools import partial
from statistics import median

from benchmarks.harness import QUICKSTART, Reprise, Result, fresh_store
from benchmarks.peers.environments import peer_env, peer_python
from benchmarks.tracking.client import client
from benchmarks.tracking.snapshots import snapshots
from benchmarks.usage import folder_bytes, resident_mb, seconds

ENDLESS = ["train.steps=1e12", "optimizer.schedule=fixed", "resources.threads=1"]
LONG = 10_000_000
SHORT = 100_000
BATCH = 1000  # The largest that MLflow takes.
# Powers of two, so that one lies close to the worst: the widest range that is read point by point.
ZOOMS = [*(1000 << power for power in range(14)), LONG]

Peers = dict[str, dict[str, float]]


def run_peer(environment: str, name: str) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        command = [peer_python(environment), "-m", f"benchmarks.peers.{name}_tracking", folder]
        env = peer_env(1) | {"HOME": folder}
        return json.loads(subprocess.check_output(command, env=env, cwd=folder).splitlines()[-1])


def beside(peers: Peers, name: str, ours: float, unit: str, scale: float = 1) -> Result:
    """Beside the better of the peers that have this figure."""
    row = name.split("/")[0]
    theirs = {peer: figures[row] * scale for peer, figures in peers.items() if row in figures}
    best = (max if unit.endswith("/s") else min)(theirs.values(), default=None)
    notes = {peer: f"{value:.4g}" for peer, value in theirs.items()}
    return Result(f"tracking/{name}", ours * scale, best, unit, notes=notes)


def answers(reprise: Reprise, peers: Peers, rounds: int, suffix: str) -> Iterator[Result]:
    for batch in (BATCH, 10 * BATCH):
        taken = median(client(reprise, "log", "more", 1_000_000, batch)[0] for _ in range(rounds))
        yield beside(peers, f"log/{batch}{suffix}", 1e6 / taken, "points/s")
    times = {
        "read": median(client(reprise, "read", rounds, "short", SHORT)),
        "chart": max(median(client(reprise, "chart", rounds, "long", last)) for last in ZOOMS),
        "query": median(client(reprise, "query", rounds, "m0 > 0.5 and p0 != 0", "m1")),
        "list": median(seconds(lambda: reprise("list")) for _ in range(rounds)),
    }
    for name, taken in times.items():
        yield beside(peers, name + suffix, taken, "ms", 1000)


def mlflow_searches(reprise: Reprise, rounds: int) -> Iterator[Result]:
    """Through the gateway, and without the client's own time."""
    with reprise.ui("--port", 0) as gateway:

        def search(runs: int) -> None:
            query = {"filter": "metrics.m0 > 0.5 and params.p0 != '0'", "order_by": ["metrics.m1"]}
            body = json.dumps(query | {"experiment_ids": ["0"], "max_results": runs})
            headers = {
                "Authorization": f"Bearer {gateway.token}",
                "Content-Type": "application/json",
            }
            url = f"{gateway.url}/api/2.0/mlflow/runs/search"
            with urllib.request.urlopen(
                urllib.request.Request(url, body.encode(), headers)
            ) as reply:
                assert reply.read().count(b'"run_id"') == runs

        for runs in (50, 1000):
            taken = median(seconds(partial(search, runs)) for _ in range(rounds))
            yield beside({}, f"mlflow-search/{runs}", taken, "ms", 1000)


def watching(reprise: Reprise, suffix: str) -> Result:
    """The 95th percentile of the age of the oldest step in each response."""
    run = reprise.submit(QUICKSTART, *ENDLESS, "train.max_seconds=2")
    ages = sorted(client(reprise, "watch", run))
    return beside({}, f"watch{suffix}", ages[len(ages) * 95 // 100], "ms", 1000)


def tracking(options: argparse.Namespace) -> Iterator[Result]:
    peers = {"MLflow": run_peer("scripts", "mlflow"), "Aim": run_peer("aim", "aim")}
    with fresh_store() as reprise:

        def stored_bytes() -> int:
            reprise("gc")
            return folder_bytes(reprise.home)

        def start() -> float:
            reprise("server", "stop")
            return seconds(lambda: reprise("server", "start"))

        empty = stored_bytes()
        client(reprise, "log", "short", SHORT, BATCH)
        yield beside(peers, "size", (stored_bytes() - empty) / SHORT, "B/point")
        client(reprise, "log", "long", LONG, BATCH)
        client(reprise, "seed", options.runs)
        yield beside(peers, "ready", median(start() for _ in range(options.rounds)), "ms", 1000)
        yield beside(peers, "memory", resident_mb(reprise.server_pid()), "MB")
        yield from mlflow_searches(reprise, options.rounds)

        for suffix in ("", "/busy"):
            if suffix:
                writer = reprise.submit(QUICKSTART, *ENDLESS)
                while reprise.show(writer)["step"] == 0:
                    time.sleep(0.05)
            yield from answers(reprise, {} if suffix else peers, options.rounds, suffix)
            yield watching(reprise, suffix)
            yield from snapshots(reprise, options.rounds, suffix)
