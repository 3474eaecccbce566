"""The training workloads: their data and specs. twins.py has the same models in PyTorch."""

import struct
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.harness import real_data

# Scales a width or a batch.
Size = Callable[[int], int]
SIZES: dict[str, Size] = {
    "standard": lambda n: n,
    "quarter": lambda n: n // 4,
    "fourfold": lambda n: n * 4,
    "odd": lambda n: n * 9 // 10 | 1,
}


@dataclass
class Workload:
    spec: dict[str, Any]
    # The plain algorithm's multiplications in one forward pass of one example.
    multiplications: float


def _spec(
    data: dict[str, Any], source: dict[str, Any], trunk: list[Any], head: dict[str, Any], batch: int
) -> dict[str, Any]:
    return {
        "data": data | {"train": str(data["train"]), "validation_fraction": 0, "test_fraction": 0},
        "model": {
            "inputs": [source],
            "trunk": trunk,
            "heads": [{"name": "head", "task": "classification"} | head],
        },
        "optimizer": {"algorithm": "adam", "lr": 1e-3},
        "train": {"batch_size": batch},
        "resources": {"device": "cpu"},
    }


def _write_table(file: Path, values: np.ndarray, form: str) -> list[str]:
    """Writes the features, then the target `y`. Returns the features' names."""
    names = [f"x{i}" for i in range(values.shape[1] - 1)]
    np.savetxt(file, values, form, ",", header=",".join([*names, "y"]), comments="")
    return names


def bag(folder: Path, size: Size) -> Workload:
    ids = np.random.default_rng(0).integers(0, 1_000_000, (350_000, 5))
    columns = _write_table(folder / "bag.csv", np.c_[ids, ids[:, 0] % 15], "%d")
    source = {"columns": columns, "ids": 1_000_000, "layers": [{"bag": size(20)}]}
    spec = _spec({"train": folder / "bag.csv"}, source, [], {"target": "y"}, size(50))
    spec["optimizer"] = {"algorithm": {"adam": {"beta1": 0.5}}, "lr": 2e-4}
    return Workload(spec, size(20) * 15)


def table(folder: Path, size: Size) -> Workload:
    x = np.random.default_rng(0).normal(size=(4896, 11))
    columns = _write_table(folder / "table.csv", np.c_[x, np.sin(x).sum(1)], "%.5f")
    n = size(64)
    trunk = [{"dense": n}, "relu", {"dense": n}, "relu"]
    head = {"target": "y", "task": "regression"}
    spec = _spec({"train": folder / "table.csv"}, {"columns": columns}, trunk, head, size(32))
    return Workload(spec, 11 * n + n * n + n)


def tree(folder: Path, size: Size) -> Workload:
    words, units = size(300), size(150)
    layers = [{"embedding": {"size": words, "sparse": True}, "init": {"uniform": 0.05}}]
    spec = _spec(
        {"train": real_data("sst/train.txt"), "format": "trees"},
        {"columns": "tree", "text": {}, "layers": layers},
        [{"tree_lstm": units}, {"name": "drop", "dropout": 0.3}],
        {"target": "label", "bias": False, "reduction": "sum"},
        size(25),
    )
    groups = [{"layers": "embedding1", "weight_decay": 0}]
    spec["optimizer"] = {"algorithm": "adagrad", "lr": 0.05, "weight_decay": 1e-4, "groups": groups}
    leaves = 19.14
    return Workload(spec, leaves * words * 3 * units + (leaves - 1) * 10 * units * units)


def _characters(cell: str, gates: int, folder: Path, size: Size) -> Workload:
    codes = np.random.default_rng(0).zipf(1.2, 64 * 8192 + 1) % 65 + 48
    (folder / "text.txt").write_bytes(codes.astype(np.uint8).tobytes())
    width, units = size(64), size(256)
    spec = _spec(
        {"train": folder / "text.txt", "format": "text", "window": 64},
        {"columns": "text", "text": {}, "layers": [{"embedding": width}]},
        [{"name": "cell", cell: units}],
        {"target": "next"},
        size(32),
    )
    return Workload(spec, 64 * ((width + units) * gates * units + units * 65))


def gru(folder: Path, size: Size) -> Workload:
    return _characters("gru", 3, folder, size)


def lstm(folder: Path, size: Size) -> Workload:
    return _characters("lstm", 4, folder, size)


def _images(folder: Path, trunk: list[Any], batch: int) -> dict[str, Any]:
    count = 30_720
    pixels = np.random.default_rng(0).integers(0, 256, (count, 784), dtype=np.uint8)
    header = struct.pack(">4I", 0x803, count, 28, 28)
    (folder / "images-idx3").write_bytes(header + pixels.tobytes())
    labels = (pixels[:, 400] // 26).tobytes()
    (folder / "labels-idx1").write_bytes(struct.pack(">2I", 0x801, count) + labels)
    source = {"columns": "image", "image": {}}
    return _spec({"train": folder / "images-idx3"}, source, trunk, {"target": "label"}, batch)


def cnn(folder: Path, size: Size) -> Workload:
    a, b, n = size(32), size(64), size(128)
    trunk = [{"conv": a}, "relu", "max_pool", {"conv": b}, "relu", "max_pool", "flatten"]
    spec = _images(folder, [*trunk, {"dense": n}, "relu"], size(128))
    return Workload(spec, 784 * 9 * a + 196 * 9 * a * b + 49 * b * n + n * 10)


def mlp(folder: Path, size: Size) -> Workload:
    a, b = size(256), size(128)
    spec = _images(folder, ["flatten", {"dense": a}, "relu", {"dense": b}, "relu"], size(128))
    # The first layer passes no gradient back, so it has two products where the others have three.
    return Workload(spec, 784 * a * 2 / 3 + a * b + b * 10)


def utr(folder: Path, size: Size) -> Workload:
    bases = np.random.default_rng(0).choice(list("ACGT"), (17_920, 50))
    rows = [f"{utr},{utr.count('ATG')}" for utr in map("".join, bases)]
    (folder / "utr.csv").write_text("\n".join(["utr,y", *rows]))
    n, hidden = size(120), size(40)
    convs = [{"conv": {"filters": n, "kernel": 8}}, "relu"] * 3
    trunk = [*convs, "flatten", {"dense": hidden}, "relu", {"name": "drop", "dropout": 0.2}]
    source = {"columns": "utr", "alphabet": {"length": 50}}
    head = {"target": "y", "task": "regression"}
    spec = _spec({"train": folder / "utr.csv"}, source, trunk, head, size(128))
    return Workload(spec, 50 * (8 * 4 * n + 2 * 8 * n * n + n * hidden))


WORKLOADS = {make.__name__: make for make in (bag, table, tree, gru, cnn, mlp, utr, lstm)}
