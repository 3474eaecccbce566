"""Times each workload through the CLI, server and worker, in turns with PyTorch at its best."""

import argparse
import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from functools import cache, partial
from pathlib import Path
from typing import Any

from benchmarks.harness import Reprise, Result, fresh_store
from benchmarks.peers.environments import peer_env, peer_python
from benchmarks.training.workloads import SIZES, WORKLOADS, Workload
from benchmarks.usage import medians

CHECKED_STEPS = 20
# How far apart the two sides' weights may end, as a share of how far they moved.
TOLERANCE = 0.01
# At the usual settings, rounding alone drives two correct runs apart within a few steps: a gradient
# near 0 becomes a whole step, and one ReLU on the other side of 0 sets off others.
CHECK = {"lr": 1e-5, "eps": 1e-3}
TURN_SECONDS = 1.0
# torch.compile leaves recurrent layers, sparse gradients and changing shapes to eager PyTorch.
COMPILABLE = {"table", "mlp", "cnn", "utr"}


def add_options(parser: argparse.ArgumentParser) -> None:
    has_bf16 = "avx512_bf16" in Path("/proc/cpuinfo").read_text()
    group = parser.add_argument_group("training")
    group.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    group.add_argument("--sizes", nargs="+", choices=SIZES, default=["standard"])
    group.add_argument(
        "--precisions", nargs="+", default=["fp32", "bf16"] if has_bf16 else ["fp32"]
    )
    group.add_argument("--no-compile", action="store_true", help="leave out torch.compile")


class Peer:
    """A process of peer.py, which has already been seen to compute what we do."""

    def __init__(self, stack: ExitStack, blas: str, mode: str, threads: int, *args: str) -> None:
        self.name = f"{blas} {mode}"
        python = sys.executable if blas == "mkl" else peer_python(blas)
        command = [python, "-Wignore", "-m", "benchmarks.training.peer", args[0], mode, *args[1:]]
        pipe = subprocess.PIPE
        self.process = stack.enter_context(
            subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, env=peer_env(threads))
        )
        (self.apart,) = self.read()
        if not self.apart < TOLERANCE:
            raise RuntimeError(f"{args[0]}: the weights of {self.name} end {self.apart:.1%} apart")

    def read(self) -> list[float]:
        assert self.process.stdout is not None
        return [float(word) for word in self.process.stdout.readline().split()]

    def time(self, seconds: float = TURN_SECONDS) -> float:
        print(seconds, file=self.process.stdin, flush=True)
        step, self.memory = self.read()
        return step


@cache
def gemm_peak(threads: int) -> float:
    """The best FLOP/s of a large product, through MKL or oneDNN."""
    script = (
        "import timeit, torch; a = torch.rand(1536, 1536); b = a.to_mkldnn()\n"
        "for x in a, b: print(min(timeit.repeat(lambda: torch._C._nn.linear(x, a), number=1)))"
    )
    output = subprocess.check_output([sys.executable, "-c", script], env=peer_env(threads))
    return 2 * 1536**3 / min(map(float, output.split()))


def time_ours(reprise: Reprise, spec: Any, steps: int, *overrides: str) -> tuple[float, float]:
    """The seconds a step, between the stored times of steps, and the worker's peak memory."""
    warm = max(1, steps // 5)
    run = reprise.train(spec, f"train.steps={warm + steps}", *overrides)
    times = [float(point["time"]) for point in reprise.points(run, "train/loss")]
    assert len(times) == warm + steps
    memory = reprise.show(run)["metrics"]["system/peak_memory_mb"]
    return (times[-1] - times[warm - 1]) / steps, memory


def weights_around_check(reprise: Reprise, spec: Any, threads: str) -> list[str]:
    algorithm = "adagrad" if spec["optimizer"]["algorithm"] == "adagrad" else "adam"
    overrides = [
        threads,
        "train.shuffle=false",
        f"optimizer.algorithm.{algorithm}.eps={CHECK['eps']}",
    ]
    if any("dropout" in layer for layer in spec["model"]["trunk"]):
        overrides.append("model.trunk.drop.dropout.rate=0")
    start = reprise.train(spec, *overrides, "train.steps=1", "optimizer.lr=0")
    after = reprise.train(
        spec, *overrides, f"train.steps={CHECKED_STEPS}", f"optimizer.lr={CHECK['lr']}"
    )
    return [
        str(reprise.export(start)),
        str(reprise.export(after)),
        str(CHECKED_STEPS),
        json.dumps(CHECK),
    ]


def measure(
    name: str, workload: Workload, reprise: Reprise, threads: int, options: argparse.Namespace
) -> Iterator[Result]:
    spec, on_threads = workload.spec, f"resources.threads={threads}"
    check = weights_around_check(reprise, spec, on_threads)
    modes = ["eager", "compile"] if name in COMPILABLE and not options.no_compile else ["eager"]
    with ExitStack() as stack:
        peers = [
            Peer(stack, b, m, threads, name, *check) for b in ("mkl", "openblas") for m in modes
        ]
        trials = [min(peer.time(TURN_SECONDS / 3) for _ in range(2)) for peer in peers]
        best = peers[trials.index(min(trials))]
        for precision in options.precisions:
            overrides = (on_threads, f"train.precision={precision}")
            steps, turns = max(3, int(TURN_SECONDS / min(trials))), []
            for _ in range(options.rounds):
                step, memory = time_ours(reprise, spec, steps, *overrides)
                turns.append((step, best.time()))
                steps = max(3, int(TURN_SECONDS / step))
            ours, theirs = medians(turns)
            flops = 6 * workload.multiplications * spec["train"]["batch_size"]
            notes = {
                "best peer": best.name,
                "apart": f"{best.apart:.1e}",
                "of GEMM peak": f"{flops / ours / gemm_peak(threads):.0%}",
                "MB": f"{memory:.0f} (peer {best.memory:.0f})",
            }
            if precision == "bf16":
                autocast = Peer(stack, "mkl", "autocast", threads, name, *check)
                notes["autocast µs"] = f"{autocast.time() * 1e6:.4g}"
            yield Result(name, ours * 1e6, theirs * 1e6, "µs/step", threads, precision, notes)


def benchmark(name: str, options: argparse.Namespace) -> Iterator[Result]:
    for size in options.sizes:
        with fresh_store() as reprise:
            workload = WORKLOADS[name](reprise.folder, SIZES[size])
            for threads in options.threads:
                for result in measure(name, workload, reprise, threads, options):
                    result.name += "" if size == "standard" else f"/{size}"
                    yield result


BENCHMARKS = {name: partial(benchmark, name) for name in WORKLOADS}
