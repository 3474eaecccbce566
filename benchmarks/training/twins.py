"""Each workload as a careful user of PyTorch would write it.

A twin takes its weights, vocabularies and scaling from an export of Reprise's model. Its batches
are made before the clock starts. Calling it on a batch gives the loss.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn


class Twin(nn.Module):
    def __init__(self, spec: Any, fitted: Any, weights: dict[str, Tensor]) -> None:
        super().__init__()
        self.file = Path(spec["data"]["train"][0])
        self.batch_size: int = spec["train"]["batch_size"]
        self.source, self.target = fitted["inputs"][0], fitted["heads"][0]
        self.shapes = {name: list(tensor.shape) for name, tensor in weights.items()}
        self.head = self.linear("head")
        self.build()
        self.load_state_dict(weights)

    def build(self) -> None:
        raise NotImplementedError

    def batches(self) -> Sequence[tuple[Any, ...]]:
        raise NotImplementedError

    def optimizers(self) -> list[torch.optim.Optimizer]:
        return [torch.optim.Adam(self.parameters(), 1e-3, fused=True)]

    def linear(self, name: str) -> nn.Linear:
        outputs, inputs = self.shapes[f"{name}.weight"]
        return nn.Linear(inputs, outputs, bias=f"{name}.bias" in self.shapes)

    def split(self, x: Tensor, y: Tensor) -> list[tuple[Tensor, Tensor]]:
        return list(zip(x.split(self.batch_size), y.split(self.batch_size), strict=True))


def standardised(values: Any, fitted: Any) -> Tensor:
    tensor = torch.tensor(values, dtype=torch.float32)
    return (tensor - torch.tensor(fitted["mean"])) / torch.tensor(fitted["scale"])


def ids_of(fitted: Any, first: int) -> dict[str, int]:
    return {word: i for i, word in enumerate(fitted["vocabularies"][0]["words"], first)}


class Bag(Twin):
    def build(self) -> None:
        rows, width = self.shapes["bag1.weight"]
        self.bag1 = nn.EmbeddingBag(rows, width, sparse=True)

    def batches(self) -> Sequence[tuple[Any, ...]]:
        rows = torch.tensor(np.loadtxt(self.file, np.int64, delimiter=",", skiprows=1))
        return self.split(rows[:, :-1].contiguous(), rows[:, -1].contiguous())

    def optimizers(self) -> list[torch.optim.Optimizer]:
        return [
            torch.optim.SparseAdam(self.bag1.parameters(), 2e-4, (0.5, 0.999)),
            torch.optim.Adam(self.head.parameters(), 2e-4, (0.5, 0.999), fused=True),
        ]

    def forward(self, x: Tensor, y: Tensor) -> Tensor:
        return F.cross_entropy(self.head(self.bag1(x)), y)


class Table(Twin):
    def build(self) -> None:
        self.dense1, self.dense2 = self.linear("dense1"), self.linear("dense2")

    def batches(self) -> Sequence[tuple[Any, ...]]:
        rows = np.loadtxt(self.file, delimiter=",", skiprows=1)
        x, y = standardised(rows[:, :-1], self.source), standardised(rows[:, -1:], self.target)
        return self.split(x, y)

    def outputs(self, x: Tensor) -> Tensor:
        return self.head(self.dense2(self.dense1(x).relu_()).relu_())

    def forward(self, x: Tensor, y: Tensor) -> Tensor:
        return F.mse_loss(self.outputs(x), y)


def images_of(twin: Twin) -> tuple[Tensor, Tensor]:
    pixels = np.fromfile(twin.file, np.uint8, offset=16).reshape(-1, 784)
    labels = np.fromfile(twin.file.with_name("labels-idx1"), np.uint8, offset=8)
    return standardised(pixels, twin.source), torch.tensor(labels).long()


class Mlp(Table):
    def batches(self) -> Sequence[tuple[Any, ...]]:
        return self.split(*images_of(self))

    def forward(self, x: Tensor, y: Tensor) -> Tensor:
        return F.cross_entropy(self.outputs(x), y)


class Cnn(Twin):
    def build(self) -> None:
        second, first = self.shapes["conv2.weight"][:2]
        self.conv1 = nn.Conv2d(1, first, 3, padding=1)
        self.conv2 = nn.Conv2d(first, second, 3, padding=1)
        self.dense1 = self.linear("dense1")
        self.to(memory_format=torch.channels_last)

    def batches(self) -> Sequence[tuple[Any, ...]]:
        x, y = images_of(self)
        return self.split(x.view(-1, 28, 28, 1).permute(0, 3, 1, 2), y)

    def forward(self, x: Tensor, y: Tensor) -> Tensor:
        # Pooling first gives the same result, and ReLU a quarter of the work.
        x = F.max_pool2d(self.conv1(x), 2).relu()
        x = F.max_pool2d(self.conv2(x), 2).relu()
        return F.cross_entropy(self.head(self.dense1(x.flatten(1)).relu_()), y)


class Utr(Twin):
    def build(self) -> None:
        filters = self.shapes["conv1.weight"][0]
        self.conv1 = nn.Conv1d(4, filters, 8)
        self.conv2 = nn.Conv1d(filters, filters, 8)
        self.conv3 = nn.Conv1d(filters, filters, 8)
        self.dense1 = self.linear("dense1")

    def batches(self) -> Sequence[tuple[Any, ...]]:
        rows = [line.split(",") for line in self.file.read_text().splitlines()[1:]]
        bases = torch.tensor([["ACGT".index(base) for base in utr] for utr, _ in rows])
        x = F.one_hot(bases).float().unsqueeze(1).permute(0, 3, 1, 2)
        return self.split(x, standardised([[float(y)] for _, y in rows], self.target))

    def forward(self, x: Tensor, y: Tensor) -> Tensor:
        # As images of height 1 with channels last, which Conv1d does not offer.
        for conv in (self.conv1, self.conv2, self.conv3):
            x = F.conv2d(F.pad(x, (3, 4)), conv.weight.unsqueeze(2), conv.bias).relu_()
        x = self.dense1(x.permute(0, 2, 3, 1).flatten(1)).relu_()
        return F.mse_loss(self.head(F.dropout(x, 0.2, self.training)), y)


class Characters(Twin):
    def build(self) -> None:
        tokens, width = self.shapes["embedding1.weight"]
        gates, units = self.shapes["cell.weight_hh_l0"]
        self.embedding1 = nn.Embedding(tokens, width)
        self.cell = (nn.LSTM if gates == 4 * units else nn.GRU)(width, units)

    def batches(self) -> Sequence[tuple[Any, ...]]:
        text, tokens, classes = (
            self.file.read_text(),
            ids_of(self.source, 1),
            ids_of(self.target, 0),
        )
        x = torch.tensor([tokens[letter] for letter in text[:-1]]).view(-1, 64)
        y = torch.tensor([classes[letter] for letter in text[1:]]).view(-1, 64)
        return [(x.T.contiguous(), y.T.flatten()) for x, y in self.split(x, y)]

    def forward(self, x: Tensor, y: Tensor) -> Tensor:
        return F.cross_entropy(self.head(self.cell(self.embedding1(x))[0]).flatten(0, 1), y)


class Tree(Twin):
    def build(self) -> None:
        tokens, width = self.shapes["embedding1.weight"]
        self.embedding1 = nn.Embedding(tokens, width, sparse=True)
        names = ("weight_leaf", "weight_inner", "bias")
        self.tree_lstm1 = nn.ParameterDict(
            {name: torch.empty(self.shapes[f"tree_lstm1.{name}"]) for name in names}
        )

    def batches(self) -> Sequence[tuple[Any, ...]]:
        lines, tokens = self.file.read_text().splitlines(), ids_of(self.source, 1)
        starts = range(0, len(lines), self.batch_size)
        return [by_level(lines[start : start + self.batch_size], tokens) for start in starts]

    def optimizers(self) -> list[torch.optim.Optimizer]:
        dense = [*self.tree_lstm1.parameters(), *self.head.parameters()]
        return [
            torch.optim.Adagrad(self.embedding1.parameters(), 0.05),
            torch.optim.Adagrad(dense, 0.05, weight_decay=1e-4, fused=True),
        ]

    def forward(self, words: Tensor, levels: list[Tensor], labels: Tensor) -> Tensor:
        cell, n = self.tree_lstm1, self.head.in_features
        bias = torch.cat([cell["bias"], cell["bias"][3 * n :]])
        gates = F.linear(self.embedding1(words), cell["weight_leaf"], bias[: 3 * n])
        i, o, u = gates.chunk(3, 1)
        c = i.sigmoid() * u.tanh()
        states = torch.cat([o.sigmoid() * c.tanh(), c], 1)
        for children in levels:
            h_below, c_below = states.index_select(0, children).view(-1, 2, 2, n).unbind(2)
            gates = F.linear(h_below.flatten(1), cell["weight_inner"], bias)
            io, u, forget = gates.split([2 * n, n, 2 * n], 1)
            i, o = io.sigmoid().chunk(2, 1)
            c = i * u.tanh() + (forget.sigmoid().view(-1, 2, n) * c_below).sum(1)
            states = torch.cat([states, torch.cat([o * c.tanh(), c], 1)])
        logits = self.head(F.dropout(states[:, :n], 0.3, self.training))
        return F.cross_entropy(logits, labels, reduction="sum")


def by_level(lines: list[str], tokens: dict[str, int]) -> tuple[Tensor, list[Tensor], Tensor]:
    """A batch of trees as its leaves' words, each level's children, and every node's label."""
    levels: list[list[tuple[int, Any]]] = []
    open_nodes: list[list[Any]] = [[]]
    for part in " ".join(lines).replace(")", " )").split(" "):
        if part.startswith("("):
            open_nodes.append([int(part[1:])])
        elif part != ")":
            open_nodes[-1].append(tokens[part])
        else:
            label, *below = open_nodes.pop()
            height = 0 if len(below) == 1 else 1 + max(level for level, _ in below)
            levels += [[] for _ in range(len(levels), height + 1)]
            open_nodes[-1].append((height, len(levels[height])))
            levels[height].append((label, below))
    starts = np.cumsum([0, *map(len, levels)])
    children = [
        torch.tensor([starts[height] + place for _, below in level for height, place in below])
        for level in levels[1:]
    ]
    words = torch.tensor([below[0] for _, below in levels[0]])
    return words, children, torch.tensor([label for level in levels for label, _ in level])


TWINS: dict[str, type[Twin]] = {
    "bag": Bag,
    "table": Table,
    "tree": Tree,
    "gru": Characters,
    "cnn": Cnn,
    "mlp": Mlp,
    "utr": Utr,
    "lstm": Characters,
}
