"""Run history beside MLflow and Aim: on an idle server, and again while a job writes to it."""

import argparse
import json
import os
import random
import sqlite3
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.harness import ROOT, Reprise, Result, fresh_store, peer_env, peer_python
from benchmarks.tracking.usage import folder_bytes, resident_mb, seconds

QUICKSTART = ROOT / "examples/quickstart.yaml"
ENDLESS = ["train.steps=1e12", "optimizer.schedule=fixed", "resources.threads=1"]
LONG = 10_000_000
SHORT = 100_000
BATCH = 1000  # The largest that MLflow takes.
# Powers of two, so that one lies close to the worst: the widest range that is read point by point.
ZOOMS = [*(1000 << power for power in range(14)), LONG]

Peers = dict[str, dict[str, float]]


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--runs", type=int, default=100_000, help="in the store, for tracking")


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


def client(reprise: Reprise, *args: object) -> list[float]:
    command = [str(Path(reprise.program).with_name("tracking_client")), *map(str, args)]
    return [float(line) for line in subprocess.check_output(command, env=reprise.env).split()]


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
    run = reprise("submit", QUICKSTART, *ENDLESS, "train.max_seconds=2").strip()
    ages = sorted(client(reprise, "watch", run))
    return beside({}, f"watch{suffix}", ages[len(ages) * 95 // 100], "ms", 1000)


def raw_blobs(file: Path, size: int) -> float:
    """SQLite alone, with the same pages, chunks and sync, in one transaction."""
    chunk = os.urandom(2 << 20)
    file.unlink(missing_ok=True)
    with closing(sqlite3.connect(file)) as db:
        db.executescript(
            "PRAGMA page_size = 8192; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
            "PRAGMA secure_delete = OFF; CREATE TABLE chunks (bytes BLOB)"
        )
        rows = [(chunk,)] * round(size / len(chunk))
        began = time.perf_counter()
        db.executemany("INSERT INTO chunks VALUES (?)", rows)
        db.commit()
        return time.perf_counter() - began


def one_snapshot(reprise: Reprise, seed: int) -> tuple[float, float, float]:
    """20 million weights and Adam's state, from the last evaluation until the run has ended.

    Returns those seconds, raw SQLite's, and those of the slowest `list` during the run.
    """
    model = "model.trunk=[{dense: 4470}, tanh, {dense: 4470}]"
    small = ["data.generator={spirals: {rows: 32}}", "train.steps=2", "train.evaluate_every=9"]
    run = reprise("submit", QUICKSTART, *ENDLESS, model, *small, f"seed={seed}").strip()
    lists = []
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(reprise, "wait", run)
        while not waiting.done():
            lists.append(seconds(lambda: reprise("list")))
            time.sleep(0.05)
        waiting.result()
    (stored,) = json.loads(reprise("checkpoints", run, "--json"))
    taken = reprise.show(run)["end_time"] - float(reprise.points(run, "val/loss")[0]["time"])
    return taken, raw_blobs(reprise.folder / "raw.db", stored["size"]), max(lists)


def snapshots(reprise: Reprise, rounds: int, suffix: str) -> Iterator[Result]:
    """Each has a seed of its own, because chunks that are stored already cost less."""
    turns = [one_snapshot(reprise, random.getrandbits(32)) for _ in range(rounds)]
    ours, raw, lists = zip(*turns, strict=True)
    yield Result(f"tracking/snapshot{suffix}", median(ours), median(raw), "s")
    yield beside({}, f"slowest-list{suffix}", max(lists), "ms", 1000)


def tracking(options: argparse.Namespace) -> Iterator[Result]:
    peers = {"MLflow": run_peer("scripts", "mlflow"), "Aim": run_peer("aim", "aim")}
    with fresh_store() as reprise:

        def stored_bytes() -> int:
            reprise("gc")
            return folder_bytes(reprise.folder / "home")

        def start() -> float:
            reprise("server", "stop")
            return seconds(lambda: reprise("server", "start"))

        empty = stored_bytes()
        client(reprise, "log", "short", SHORT, BATCH)
        yield beside(peers, "size", (stored_bytes() - empty) / SHORT, "B/point")
        client(reprise, "log", "long", LONG, BATCH)
        client(reprise, "seed", options.runs)
        yield beside(peers, "ready", median(start() for _ in range(options.rounds)), "ms", 1000)
        server = json.loads(reprise("server", "status", "--json"))["pid"]
        yield beside(peers, "memory", resident_mb(server), "MB")
        yield from mlflow_searches(reprise, options.rounds)

        for suffix in ("", "/busy"):
            if suffix:
                writer = reprise("submit", QUICKSTART, *ENDLESS).strip()
                while reprise.show(writer)["step"] == 0:
                    time.sleep(0.05)
            yield from answers(reprise, {} if suffix else peers, options.rounds, suffix)
            yield watching(reprise, suffix)
            yield from snapshots(reprise, options.rounds, suffix)
