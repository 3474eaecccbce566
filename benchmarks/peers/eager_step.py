"""Prints an eager step's seconds: python -m benchmarks.peers.eager_step FAMILY WIDTH BATCH."""

import sys

import torch

from benchmarks.exported_models import FAMILIES
from benchmarks.usage import seconds_each

family, width, batch = FAMILIES[sys.argv[1]], int(sys.argv[2]), int(sys.argv[3])
torch.set_flush_denormal(True)
model, (x, y) = family.build(width, 0.1), family.examples(batch)
optimizer = torch.optim.Adam(model.parameters(), fused=True)


def step() -> None:
    torch.nn.functional.cross_entropy(model(x), y).backward()
    optimizer.step()
    optimizer.zero_grad()


seconds_each(step, 0.2)
print(seconds_each(step, 0.7))
