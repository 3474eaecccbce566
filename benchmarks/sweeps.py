"""Sweeps beside Optuna, and the steps that ASHA saves."""

import argparse
import json
import subprocess
import time
from collections.abc import Iterator
from typing import Any

from benchmarks.harness import ROOT, Reprise, Result, fresh_store, real_data
from benchmarks.peers.environments import peer_env, peer_python
from benchmarks.training.workloads import SIZES, WORKLOADS
from benchmarks.usage import medians, seconds

SEARCH = ["optimizer.lr=loguniform(1e-4,1e-1)", "train.batch_size=choice(32,64,128)", "--trials=64"]


def _run_sweep(reprise: Reprise, *args: object) -> tuple[float, Any]:
    """The seconds from the command to its exit, and the sweep as JSON."""
    taken = seconds(lambda: reprise("sweep", *args, "-f"))
    return taken, reprise.ask("sweep", "show", reprise.ask("sweep", "list")[0]["id"])


def _table_turn(epochs: int, prunes: bool) -> tuple[float, ...]:
    with fresh_store() as reprise:
        reprise.env["REPRISE_CORES"] = "2"
        spec = WORKLOADS["table"](reprise.folder, SIZES["standard"]).spec
        spec["data"]["validation_fraction"] = 0.1
        file, trials = reprise.folder / "spec.yaml", reprise.folder / "trials.json"
        file.write_text(json.dumps(spec))
        settings = [f"train.epochs={epochs}", *["--asha"] * prunes]
        taken, ours = _run_sweep(reprise, file, *SEARCH, *settings)
        in_order = sorted(ours["trials"], key=lambda trial: trial["trial"])
        trials.write_text(json.dumps([trial["parameters"] for trial in in_order]))
        script = ROOT / "benchmarks/peers/optuna_sweep.py"
        command = [peer_python("optuna"), script, spec["data"]["train"], trials, epochs, prunes]
        began = time.perf_counter()
        output = subprocess.check_output([*map(str, command)], env=peer_env(1))
        peer = time.perf_counter() - began
        return taken, ours["best"]["value"], ours["steps"], peer, *map(float, output.split())


def sweep(options: argparse.Namespace) -> Iterator[Result]:
    """The same 64 trials of `table` on 2 cores, from the command to its exit, with no server up."""
    for name, epochs, prunes in (("sweep", 10, False), ("sweep/asha", 27, True)):
        turns = [_table_turn(epochs, prunes) for _ in range(options.rounds)]
        ours, loss, steps, peer, peer_loss, peer_steps = medians(turns)
        notes = {
            "best loss": f"{loss:.3f} (peer {peer_loss:.3f})",
            "steps": f"{steps:.0f} (peer {peer_steps:.0f})",
        }
        yield Result(name, ours, peer, "s", threads=2, notes=notes)


def asha(options: argparse.Namespace) -> Iterator[Result]:
    """The steps of 64 trials on real data, beside the same trials all trained to their end."""
    housing = real_data("california_housing/housing.csv")
    search = [ROOT / "examples/housing.yaml", f"data.train={housing}", "train.epochs=27", *SEARCH]
    search += ["optimizer.weight_decay=loguniform(1e-3,1)", "--metric=val/r2"]
    for seed in range(options.rounds):
        with fresh_store() as reprise:
            _, full = _run_sweep(reprise, *search, f"--seed={seed}")
            _, ours = _run_sweep(reprise, *search, f"--seed={seed}", "--asha")
        ranks = {trial["trial"]: trial["rank"] for trial in full["trials"]}
        notes = {
            "val/r2": f"{ours['best']['value']:.4f} (in full {full['best']['value']:.4f})",
            "its winner's rank in full": str(ranks[ours["best"]["trial"]]),
        }
        yield Result(f"asha/seed{seed}", ours["steps"], full["steps"], "steps", notes=notes)


BENCHMARKS = {run.__name__: run for run in (sweep, asha)}
