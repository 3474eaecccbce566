"""Writes sound inputs for each parser, from which the fuzzer starts: python seeds.py FOLDER."""

import io
import struct
import sys
import zipfile
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import save
from torch import nn


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def program():
    model = nn.Sequential(nn.Conv1d(1, 2, 2), nn.BatchNorm1d(2), nn.Flatten(), nn.Linear(4, 2))
    batch = [{0: torch.export.Dim.DYNAMIC}]
    exported = torch.export.export(model, (torch.zeros(2, 1, 3),), dynamic_shapes=batch)
    for node in exported.graph.nodes:
        node.meta = {"val": node.meta.get("val")}
    torch.export.save(exported, file := io.BytesIO())
    return file.getvalue()


def parts_of(archive):
    with zipfile.ZipFile(io.BytesIO(archive)) as file:
        parts = [(name.split("/", 1)[1], file.read(name)) for name in file.namelist()]
    wanted = ("models/", "data/weights/", "data/constants/")
    return b"\n--\n".join(n.encode() + b"\n--\n" + b for n, b in parts if n.startswith(wanted))


grid = np.arange(6).reshape(3, 2)
archive = program()
SEEDS = {
    "filter": [b"val/loss > 1e-2 and not (name ~ \"a*\" or state in (failed, 'x')) or `a b` != 3"],
    "mlflow-filter": [b"metrics.`a b` >= 1e-3 AND tags.\"c\" ILIKE '%d_' and run_id IN ('e', 'f')"],
    "spec": [file.read_bytes() for file in (Path(__file__).parents[2] / "examples").glob("*.yaml")],
    "sweep": [
        b"optimizer.lr=loguniform(1e-4, 1e-1)",
        b"train.batch_size=range(8,64,8)",
        b"optimizer.algorithm=choice(adam,{sgd: {momentum: 0.9}},'a,b')",
    ],
    "jsonl": [b'{"column1": 1.5, "column2": "a"}\n\n{"column2": null, "column1": [2, "3"]}\n'],
    "overrides": [
        b"optimizer.lr=1e-3\ntrain.steps=1e4\nmodel.trunk.first.dense=8\ntags=[a, 'b']",
        b"optimizer.schedule={cosine: {}}\noptimizer.algorithm={sgd: {momentum: 0.9}}",
        b"model.trunk=[&a {dense: 4}, *a, {residual: {layers: [relu]}}, {conv: 3}, {lstm: 2}]",
    ],
    "csv": [
        b'column1,column2\n1,"a\nb"\nNA,c\n',
        b'\xef\xbb\xbftitle\r\n\r\ncolumn1;column2\r\n1.000,5;"a""b"\r\n$2%;x\r\n',
    ],
    "trees": [b"(3 (2 a) (4 (1 b) (0 c)))\n(1 d)\n"],
    "idx": [struct.pack(">2I2B4I", 0x801, 2, 0, 1, 0x803, 2, n, 2) + bytes(8) for n in (2, 2**30)],
    "npy": [npy(grid.astype("<f4")), npy(np.asfortranarray(grid).astype(">i2"))],
    "safetensors": [save({"column1": grid.astype("f2"), "column2": grid.astype("u1")}, {"a": "b"})],
    "pt2": [archive],
    "pt2-parts": [parts_of(archive)],
}

for parser, seeds in SEEDS.items():
    folder = Path(sys.argv[1], parser)
    folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        (folder / f"seed{number}").write_bytes(seed)
