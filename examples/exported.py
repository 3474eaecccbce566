# Writes exported.pt2, the model of exported.yaml.
from pathlib import Path

import torch
from torch import nn

model = nn.Sequential(nn.Linear(2, 128), nn.GELU(), nn.Dropout(0.05), nn.Linear(128, 128))
model.extend([nn.GELU(), nn.Linear(128, 3)])
batch = {0: torch.export.Dim.DYNAMIC}
program = torch.export.export(model.train(), (torch.randn(8, 2),), dynamic_shapes=[batch])
torch.export.save(program, Path(__file__).with_suffix(".pt2"))
