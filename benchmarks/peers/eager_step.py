"""Prints an eager step's seconds: python -m benchmarks.peers.eager_step FAMILY WIDTH BATCH."""

import sys
import time

import torch

from benchmarks.exported_models import FAMILIES

family, width, batch = FAMILIES[sys.argv[1]], int(sys.argv[2]), int(sys.argv[3])
torch.set_flush_denormal(True)
model, (x, y) = family.build(width, 0.1), family.examples(batch)
optimizer = torch.optim.Adam(model.parameters(), fused=True)


def train(seconds: float) -> float:
    count, began = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - began) < seconds:
        torch.nn.functional.cross_entropy(model(x), y).backward()
        optimizer.step()
        optimizer.zero_grad()
        count += 1
    return elapsed / count


train(0.2)
print(train(0.7))
