"""A step of an exported program, beside the same model in eager PyTorch with fused Adam."""

import argparse
import subprocess
import sys
from collections.abc import Iterator

from benchmarks.harness import Result, fresh_store
from benchmarks.peers.environments import peer_env
from benchmarks.training.compare import time_ours
from benchmarks.usage import medians

WIDTH, BATCH = 128, 32


def exported(options: argparse.Namespace) -> Iterator[Result]:
    # Here, so that other benchmarks do not wait for PyTorch to load.
    from benchmarks.exported_models import FAMILIES, spec_for

    for name, family in FAMILIES.items():
        command = [sys.executable, "-m", "benchmarks.peers.eager_step", name]
        command += [str(WIDTH), str(BATCH)]
        with fresh_store() as reprise:
            model, (x, y) = family.build(WIDTH, 0.1), family.examples(20 * BATCH)
            spec = spec_for(model, x, y, BATCH, reprise.folder)
            spec["optimizer"] = {"algorithm": "adam"}
            for threads in options.threads:
                turns: list[tuple[float, ...]] = []
                for _ in range(options.rounds):
                    peer = float(subprocess.check_output(command, env=peer_env(threads)))
                    steps = max(10, round(0.7 / peer))
                    ours, _ = time_ours(reprise, spec, steps, f"resources.threads={threads}")
                    turns.append((ours * 1e3, peer * 1e3))
                ours, peer = medians(turns)
                yield Result(f"exported-{name}", ours, peer, "ms", threads)


BENCHMARKS = {"exported": exported}
