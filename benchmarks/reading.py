"""A 1 GB CSV file into tensors, beside pandas with each of its fast engines."""

import argparse
import os
import random
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import ROOT, Result, fresh_store
from benchmarks.peers.environments import peer_env, peer_python
from benchmarks.usage import medians

BYTES = 10**9
COLUMNS = [f"x{i}" for i in range(31)]
ENGINES = ["c", "pyarrow"]


def write_table(file: Path) -> int:
    """Numbers of six decimals and a label. Returns the rows."""
    draw = random.Random(0)
    lines = [
        ",".join([*(f"{draw.gauss():.6f}" for _ in COLUMNS), draw.choice(["cat", "dog", "bird"])])
        for _ in range(20_000)
    ]
    block = "\n".join(lines) + "\n"
    blocks = BYTES // len(block)
    with file.open("w") as out:
        print(*COLUMNS, "label", sep=",", file=out)
        out.writelines([block] * blocks)
        os.fsync(out)
    return blocks * len(lines)


def csv(options: argparse.Namespace) -> Iterator[Result]:
    """Ours runs from the submit to the first step, so it also starts a worker, and fingerprints,
    splits and standardises the table. The peer's imports are not timed."""
    threads = len(os.sched_getaffinity(0))
    with fresh_store() as reprise:
        file = reprise.folder / "table.csv"
        tensors_mb = write_table(file) * (len(COLUMNS) + 1) * 4 / 2**20
        spec = {
            "data": {"train": str(file), "validation_fraction": 0.001, "test_fraction": 0},
            "model": {
                "inputs": {"columns": COLUMNS},
                "heads": {"target": "label", "task": "classification"},
            },
            "train": {"steps": 1},
        }
        script = [peer_python("scripts"), ROOT / "benchmarks/peers/pandas_read.py", file]
        reprise("server", "start")
        turns: list[tuple[float, ...]] = []
        for _ in range(options.rounds):
            began = time.time()
            run = reprise.train(spec)
            turn = [
                float(reprise.points(run, "train/loss")[0]["time"]) - began,
                reprise.show(run)["metrics"]["system/peak_memory_mb"],
            ]
            for engine in ENGINES:
                output = subprocess.check_output([*map(str, script), engine], env=peer_env(threads))
                turn += map(float, output.split())
            turns.append(tuple(turn))
    ours, memory, *peers = medians(turns)
    for engine, peer, peer_memory in zip(ENGINES, peers[::2], peers[1::2], strict=True):
        notes = {"MB": f"{memory:.0f} (tensors {tensors_mb:.0f}, peer {peer_memory:.0f})"}
        yield Result(f"csv-{engine}", ours, peer, "s", threads, notes=notes)


BENCHMARKS = {"csv": csv}
