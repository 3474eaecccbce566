"""Models as users write them, with random data, to test and time exported programs."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import save_file
from torch import Tensor, nn

CLASSES, TOKENS = 10, 50


def mlp(width: int, dropout: float) -> nn.Module:
    first = [nn.Linear(64, 2 * width), nn.ReLU(), nn.Dropout(dropout)]
    return nn.Sequential(*first, nn.Linear(2 * width, width), nn.GELU(), nn.Linear(width, CLASSES))


class Block(nn.Module):
    def __init__(self, inputs: int, outputs: int, stride: int) -> None:
        super().__init__()
        self.body = nn.Sequential(
            nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False),
            nn.BatchNorm2d(outputs),
            nn.ReLU(inplace=True),
            nn.Conv2d(outputs, outputs, 3, 1, 1, bias=False),
            nn.BatchNorm2d(outputs),
        )
        self.shortcut = nn.Identity() if stride == 1 else nn.Conv2d(inputs, outputs, 1, stride)

    def forward(self, x: Tensor) -> Tensor:
        y = self.body(x)
        y += self.shortcut(x)
        return y.relu_()


def resnet(width: int, dropout: float) -> nn.Module:
    w = width // 4
    stem = [nn.Conv2d(3, w, 3, padding=1), Block(w, w, 1), Block(w, 2 * w, 2)]
    head = [nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Dropout(dropout), nn.Linear(2 * w, CLASSES)]
    return nn.Sequential(*stem, *head)


class Lstm(nn.Module):
    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.embedding = nn.Embedding(TOKENS, width // 2)
        self.lstm = nn.LSTM(width // 2, width, 2, batch_first=True, dropout=dropout)
        self.head = nn.Linear(width, CLASSES)

    def forward(self, ids: Tensor) -> Tensor:
        return self.head(self.lstm(self.embedding(ids))[0][:, -1])


class Transformer(nn.Module):
    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.embedding = nn.Embedding(TOKENS, width)
        self.positions = nn.Parameter(torch.randn(32, width))
        layer = nn.TransformerEncoderLayer(width, 4, 4 * width, dropout, batch_first=True)
        self.encoder = nn.TransformerEncoder(layer, 2, enable_nested_tensor=False)
        self.head = nn.Linear(width, CLASSES)

    def forward(self, ids: Tensor) -> Tensor:
        return self.head(self.encoder(self.embedding(ids) + self.positions).mean(1))


@dataclass
class Family:
    build: Callable[[int, float], nn.Module]
    shape: tuple[int, ...]  # Of one example. Tokens have one dimension of 32.

    def examples(self, rows: int) -> tuple[Tensor, Tensor]:
        size = (rows, *self.shape)
        x = torch.randint(TOKENS, size) if self.shape == (32,) else torch.randn(size)
        return x, torch.arange(rows) % CLASSES


FAMILIES = {
    "mlp": Family(mlp, (64,)),
    "resnet": Family(resnet, (3, 16, 16)),
    "lstm": Family(Lstm, (32,)),
    "transformer": Family(Transformer, (32,)),
}


def export(model: nn.Module, inputs: tuple[Tensor, ...], file: Path) -> str:
    batch = [{0: torch.export.Dim.DYNAMIC} for _ in inputs]
    with warnings.catch_warnings(action="ignore"):
        torch.export.save(torch.export.export(model, inputs, dynamic_shapes=batch), file)
    return str(file)


def spec_for(model: nn.Module, x: Tensor, y: Tensor, batch: int, folder: Path) -> dict[str, Any]:
    """Saves the model and its data, and returns a spec that trains on the rows in their order."""
    data = folder / "examples.safetensors"
    save_file({"x": x, "y": y}, data)
    kind = {"number": {"standardize": False}} if x.is_floating_point() else {"ids": TOKENS}
    return {
        "data": {"train": str(data), "validation_fraction": 0, "test_fraction": 0},
        "model": {
            "exported": export(model, (x[:2],), folder / "net.pt2"),
            "inputs": {"columns": "x", **kind},
            "heads": {"target": "y", "task": "classification"},
        },
        "train": {"batch_size": batch, "shuffle": False},
    }
