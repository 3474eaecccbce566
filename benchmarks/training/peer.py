"""A bare PyTorch loop: python -m benchmarks.training.peer WORKLOAD MODE START AFTER STEPS CHECK.

START and AFTER are Reprise's weights before and after STEPS steps with no dropout and the optimizer
settings CHECK. The peer takes the same steps and prints how far it ends from AFTER. Then, for each
number of seconds on its input, it trains that long and prints the seconds a step took and its peak
memory.
"""

import itertools
import json
import os
import sys
from typing import Any

import torch
from safetensors import safe_open
from safetensors.torch import load_file

from benchmarks.training.twins import TWINS
from benchmarks.usage import memory_mb, seconds_each


def main(
    workload: str, mode: str, start_file: str, after_file: str, steps: str, settings: str
) -> None:
    torch.set_flush_denormal(True)
    with safe_open(start_file, "pt") as file:
        spec, fitted = (
            json.loads(file.metadata()[f"reprise.{k}"]) for k in ("spec", "preprocessing")
        )
    start, after = load_file(start_file), load_file(after_file)
    twin = TWINS[workload](spec, fitted, start)
    batches, optimizers = itertools.cycle(twin.batches()), twin.optimizers()

    def step(loss_of: Any) -> None:
        loss_of(*next(batches)).backward()
        for optimizer in optimizers:
            optimizer.step()
            optimizer.zero_grad()

    twin.eval()
    for optimizer in optimizers:
        optimizer.param_groups[0].update(json.loads(settings))
    for _ in range(int(steps)):
        step(twin)
    own = twin.state_dict()
    apart = sum(float((own[name] - after[name]).square().sum()) for name in own)
    moved = sum(float((own[name] - start[name]).square().sum()) for name in own)
    del start, after

    twin.train()
    for optimizer in optimizers:
        optimizer.param_groups[0].update(optimizer.defaults)
    loss_of: Any = torch.compile(twin, dynamic=False) if mode == "compile" else twin
    if mode == "autocast":
        loss_of = torch.autocast("cpu", torch.bfloat16)(twin)
    for _ in range(2):
        step(loss_of)
    print((apart / moved) ** 0.5, flush=True)

    for seconds in map(float, sys.stdin):
        each = seconds_each(lambda: step(loss_of), seconds)
        print(each, memory_mb(os.getpid(), "VmHWM"), flush=True)


main(*sys.argv[1:])
