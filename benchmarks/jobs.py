"""Whole jobs, with all that lies around the steps: start-up, data, tracking and snapshots."""

import argparse
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator

from benchmarks.harness import FASHION, QUICKSTART, ROOT, Result, Skip, fresh_store, real_data
from benchmarks.peers.environments import peer_env, peer_python
from benchmarks.training.workloads import SIZES, WORKLOADS
from benchmarks.usage import medians, memory_mb, timed


def job(options: argparse.Namespace) -> Iterator[Result]:
    """Three epochs of Fashion-MNIST, from the command to its exit, with no server running."""
    if not FASHION.exists():
        raise Skip("it needs Debian's dataset-fashion-mnist")
    script = [peer_python("scripts"), ROOT / "benchmarks/peers/lightning_job.py", FASHION]
    turns: list[tuple[float, ...]] = []
    for _ in range(options.rounds):
        with fresh_store() as reprise, tempfile.TemporaryDirectory() as store:
            submit = ["submit", ROOT / "examples/fashion-mlp.yaml", "train.epochs=3", "-f"]
            seconds, memory = timed([reprise.program, *submit], reprise.env)
            memory += memory_mb(reprise.server_pid(), "VmHWM")
            memory += reprise.show("1")["metrics"]["system/peak_memory_mb"]
            turns.append((seconds, memory, *timed([*script, store], peer_env(1))))
    ours, memory, peer, peer_memory = medians(turns)
    yield Result("job", ours, peer, "s", notes={"MB": f"{memory:.0f} (peer {peer_memory:.0f})"})


def startup(options: argparse.Namespace) -> Iterator[Result]:
    """From a submit or a resume to the time of its first step, beside importing PyTorch."""
    turns: list[tuple[float, ...]] = []
    with fresh_store() as reprise:

        def first_step(run: int, *command: object) -> float:
            # A server that has just run jobs would fork a worker that is already loaded.
            reprise("server", "stop")
            reprise("server", "start")
            began = time.time()
            reprise(*command)
            reprise("wait", run)
            times = [float(point["time"]) for point in reprise.points(str(run), "train/loss")]
            return min(moment for moment in times if moment > began) - began

        for run in range(1, options.rounds + 1):
            short = ["train.steps=9", "optimizer.schedule=fixed"]
            submit = first_step(run, "submit", QUICKSTART, *short)
            resume = first_step(run, "resume", run, "train.steps=20")
            peer, _ = timed([sys.executable, "-c", "import torch"], peer_env(1))
            turns.append((submit, resume, peer))
    submit, resume, peer = medians(turns)
    yield Result("startup/submit", submit, peer, "s")
    yield Result("startup/resume", resume, peer, "s")


def trec(options: argparse.Namespace) -> Iterator[Result]:
    """The training time of trec-bag, beside fastText's to the same accuracy."""
    folder = real_data("trec")
    files = [f"data.train={folder}/train_5500.label", f"data.test={folder}/TREC_10.label"]
    script = [peer_python("scripts"), ROOT / "benchmarks/peers/fasttext_job.py", folder, "0.9"]
    turns: list[tuple[float, ...]] = []
    with fresh_store() as reprise:
        for seed in range(options.rounds):
            run = reprise.submit(ROOT / "examples/trec-bag.yaml", *files, f"seed={seed}")
            reprise("wait", run)
            seconds = sum(float(p["value"]) for p in reprise.points(run, "system/epoch_seconds"))
            theirs = subprocess.check_output([*map(str, script)], env=peer_env(1)).split()
            accuracy = reprise.show(run)["metrics"]["test/accuracy"]
            turns.append((seconds, accuracy, *map(float, theirs)))
    ours, accuracy, peer, peer_accuracy = medians(turns)
    yield Result(
        "trec", ours, peer, "s", notes={"accuracy": f"{accuracy:.3f} (peer {peer_accuracy:.3f})"}
    )


def overhead(_: argparse.Namespace) -> Iterator[Result]:
    """A run of just over a minute with validation on, beside the library storing nothing."""
    for name in ("table", "bag"):
        with fresh_store() as reprise:
            spec = WORKLOADS[name](reprise.folder, SIZES["standard"]).spec
            spec["data"]["validation_fraction"] = 0.1
            run = reprise.train(spec, "train.epochs=1e9", "train.max_seconds=65")
            shown = reprise.show(run)
            command = [reprise.beside("train_alone"), str(reprise.folder / "spec.yaml")]
            bare = [f"train.epochs={shown['epoch'] // 3}", "checkpoint.every_seconds=1e9"]
            output = subprocess.check_output([*command, *bare], env=peer_env(1), text=True)
            alone = float(re.findall(r"system/epoch_seconds_mean \d+ (\S+)", output)[0])
            tracked = shown["metrics"]["system/epoch_seconds_mean"]
            notes = {"cost": f"{tracked / alone - 1:.1%}"}
            yield Result(f"overhead/{name}", tracked * 1e3, alone * 1e3, "ms/epoch", notes=notes)


BENCHMARKS = {run.__name__: run for run in (job, startup, trec, overhead)}
