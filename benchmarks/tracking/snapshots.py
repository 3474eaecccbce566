"""Storing a large snapshot, beside SQLite alone, and what it costs a reader meanwhile."""

import os
import random
import sqlite3
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from statistics import median

from benchmarks.harness import QUICKSTART, Reprise, Result
from benchmarks.usage import seconds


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
    run = reprise.submit(QUICKSTART, model, *small, "resources.threads=1", f"seed={seed}")
    lists = []
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(reprise, "wait", run)
        while not waiting.done():
            lists.append(seconds(lambda: reprise("list")))
            time.sleep(0.05)
        waiting.result()
    (stored,) = reprise.ask("checkpoints", run)
    taken = reprise.show(run)["end_time"] - float(reprise.points(run, "val/loss")[0]["time"])
    return taken, raw_blobs(reprise.folder / "raw.db", stored["size"]), max(lists)


def snapshots(reprise: Reprise, rounds: int, suffix: str) -> Iterator[Result]:
    """Each has a seed of its own, because chunks that are stored already cost less."""
    turns = [one_snapshot(reprise, random.getrandbits(32)) for _ in range(rounds)]
    ours, raw, lists = zip(*turns, strict=True)
    yield Result(f"tracking/snapshot{suffix}", median(ours), median(raw), "s")
    yield Result(f"tracking/slowest-list{suffix}", max(lists) * 1000, None, "ms")
