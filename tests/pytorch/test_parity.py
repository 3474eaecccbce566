"""From the same weights and batches, the real programs and PyTorch end with the same weights."""

import json
import unittest
from functools import partial

import torch
import torch.nn.functional as F
from safetensors.torch import load_file, save_file
from torch import nn, optim
from torch.nn.utils.rnn import pack_sequence, pad_packed_sequence, pad_sequence

from benchmarks.harness import fresh_store

STEPS, BATCH = 40, 6


class RecurrentJavaRmsProp(optim.Optimizer):
    def __init__(self, parameters, lr):
        super().__init__(parameters, {"lr": lr})

    @torch.no_grad()
    def step(self):
        for w in self.param_groups[0]["params"]:
            v = self.state[w]["v"] = 0.999 * self.state[w].get("v", 0) + 0.001 * w.grad**2
            w -= self.defaults["lr"] * w.grad.clamp(-5, 5) / (v + 1e-8).sqrt() + 1e-6 * w


class Parity(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        torch.set_num_threads(1)
        torch.manual_seed(0)
        cls.reprise = cls.enterClassContext(fresh_store())
        cls.rows = [
            {
                "a": torch.randn(()).item(),
                "b": torch.randn(()).item(),
                "fixed": torch.randn(12, 8).tolist(),
                "ragged": torch.randn(1 + i % 5, 8).tolist(),
                "ids": torch.randint(30, (1 + i % 4,)).tolist(),
                "y": i % 3,
            }
            for i in range(BATCH * 5)
        ]
        cls.data = cls.reprise.folder / "rows.jsonl"
        cls.data.write_text("\n".join(map(json.dumps, cls.rows)))

    def check(self, source, modules, forward, optimizer=None, make=None, adjust=None, head=None):
        model = nn.ModuleDict(modules)
        start = self.reprise.folder / "start.safetensors"
        save_file(model.state_dict(), start)
        run = self.reprise.train(
            {
                "data": {"train": str(self.data), "validation_fraction": 0, "test_fraction": 0},
                "model": {
                    "inputs": source,
                    "heads": {"target": "y", "task": "classification"} | (head or {}),
                    "transfer": {"file": str(start), "layers": "*"},
                },
                "optimizer": optimizer or {"algorithm": "sgd", "lr": 0.1},
                "train": {"steps": STEPS, "batch_size": BATCH, "shuffle": False},
                "resources": {"threads": 1},
            }
        )
        optimizers = make(model) if make else [optim.SGD(model.parameters(), 0.1)]
        losses = []
        for step in range(STEPS):
            rows = self.rows[step % 5 * BATCH :][:BATCH]
            batch = {key: [torch.tensor(row[key]) for row in rows] for key in rows[0]}
            logits = model.y(forward(model, batch))
            loss = F.cross_entropy(logits, torch.stack(batch["y"]), reduction="none")
            loss = loss.sum() if head else loss.mean()
            if adjust:
                loss = adjust(model, loss)
            else:
                loss.backward()
            losses.append(loss.item())
            for each in optimizers:
                each.step()
                each.zero_grad()

        close = partial(torch.testing.assert_close, rtol=2e-4, atol=2e-5)
        close([float(point["value"]) for point in self.reprise.points(run, "train/loss")], losses)
        wanted = {k: v for k, v in model.state_dict().items() if "num_batches" not in k}
        close(load_file(self.reprise.export(run)), wanted)
        return run

    def check_optimizer(self, optimizer, make, adjust=None, head=None):
        with self.subTest(optimizer):
            return self.check(
                numbers(["a", "b"], {"name": "first", "dense": 9}, "tanh"),
                {"first": nn.Linear(2, 9), "y": nn.Linear(9, 3)},
                lambda m, b: m.first(torch.tensor([b["a"], b["b"]]).T).tanh(),
                optimizer,
                make,
                adjust,
                head,
            )

    def test_each_algorithm(self):
        nesterov = {"momentum": 0.8, "nesterov": True}
        for algorithm, theirs in [
            ("sgd", optim.SGD),
            ({"sgd": {"momentum": 0.9}}, partial(optim.SGD, momentum=0.9)),
            ({"sgd": nesterov}, partial(optim.SGD, **nesterov)),
            ("adagrad", optim.Adagrad),
            ("adadelta", optim.Adadelta),
            ("rmsprop", optim.RMSprop),
            ("adam", optim.Adam),
            ("adamw", optim.AdamW),
            ({"amsgrad": {"beta2": 0.5}}, partial(optim.Adam, betas=(0.9, 0.5), amsgrad=True)),
        ]:
            for settings in ({}, {"lr": 0.02, "weight_decay": 0.1}):
                make = partial(one_optimizer, theirs, **settings)
                self.check_optimizer({"algorithm": algorithm} | settings, make)

    def test_recurrent_javas_rmsprop(self):
        rule = {"alpha": 0.999, "eps_inside_root": True, "clip": 5}
        self.check_optimizer(
            {"algorithm": {"rmsprop": rule}, "lr": 1e-3, "decoupled_decay": 1e-3},
            partial(one_optimizer, RecurrentJavaRmsProp, lr=1e-3),
            lambda _, loss: backward(loss * 20),
            {"reduction": "sum", "weight": 20},
        )

    def test_groups_regularisers_and_clipping(self):
        norms = []

        def adjust(model, loss):
            loss = loss + 0.05 * sum(w.square().sum() for w in model.parameters())
            backward(loss := loss + 0.01 * model.first.weight.abs().sum())
            nn.utils.clip_grad_value_(model.parameters(), 0.15)
            norms.append(nn.utils.clip_grad_norm_(model.parameters(), 0.4).item())
            return loss

        group = {"layers": "first.weight", "algorithm": "sgd", "lr": 0.3, "l1": 0.01}
        run = self.check_optimizer(
            {"lr": 0.01, "l2": 0.1, "clip_value": 0.15, "clip_norm": 0.4, "groups": group},
            lambda m: [
                optim.SGD([m.first.weight], 0.3),
                optim.Adam([m.first.bias, *m.y.parameters()], 0.01),
            ],
            adjust,
        )
        ours = [float(point["value"]) for point in self.reprise.points(run, "train/grad_norm")]
        torch.testing.assert_close(ours, norms, rtol=1e-4, atol=0)
        self.assertGreater(max(norms), 0.4)

    def test_sparse_bags(self):
        def forward(model, batch):
            lengths = torch.tensor([0, *map(len, batch["ids"])])
            return model.bag1(torch.cat(batch["ids"]), lengths.cumsum(0)[:-1])

        for name, sparse, dense in [
            ("adam", optim.SparseAdam, optim.Adam),
            ("adagrad", optim.Adagrad, optim.Adagrad),
            ("sgd", optim.SGD, optim.SGD),
        ]:
            with self.subTest(name):
                self.check(
                    {"columns": "ids", "ids": 40, "layers": {"bag": 5}},
                    {"bag1": nn.EmbeddingBag(40, 5, sparse=True), "y": nn.Linear(5, 3)},
                    forward,
                    {"algorithm": name, "lr": 0.05},
                    lambda m, s=sparse, d=dense: [
                        s([m.bag1.weight], 0.05),
                        d(m.y.parameters(), 0.05),
                    ],
                )

    def test_recurrent_layers(self):
        def forward(model, batch):
            state = model.cell(pack_sequence(batch["ragged"], enforce_sorted=False))[1]
            return torch.cat(list((state[0] if isinstance(state, tuple) else state)[-2:]), 1)

        for name, cell in [("rnn", nn.RNN), ("lstm", nn.LSTM), ("gru", nn.GRU)]:
            with self.subTest(name):
                layer = {"name": "cell", name: {"units": 5, "layers": 2, "bidirectional": True}}
                self.check(
                    numbers("ragged", layer, {"global_pool": "last"}),
                    {"cell": cell(8, 5, 2, bidirectional=True), "y": nn.Linear(10, 3)},
                    forward,
                )

    def test_an_embedding_under_a_recurrent_layer(self):
        def forward(model, batch):
            vectors = [model.embedding1(ids) for ids in batch["ids"]]
            steps, lengths = pad_packed_sequence(model.gru1(pack_sequence(vectors, False))[0])
            return steps.sum(0) / lengths[:, None]

        self.check(
            {"columns": "ids", "ids": 30, "layers": [{"embedding": 4}, {"gru": 5}, "global_pool"]},
            {"embedding1": nn.Embedding(30, 4), "gru1": nn.GRU(4, 5), "y": nn.Linear(5, 3)},
            forward,
        )

    def test_convolutions_and_normalisation(self):
        def forward(model, batch):
            x = F.mish(model.batch_norm1(model.conv1(torch.stack(batch["fixed"]).mT)))
            x = F.avg_pool1d(x + F.silu(model.conv2(x)), 2)
            return F.gelu(model.layer_norm1(model.conv3(x).mT)).flatten(1)

        self.check(
            numbers(
                "fixed",
                {"conv": {"filters": 16, "kernel": 8}},
                "batch_norm",
                "mish",
                {"residual": [{"conv": 16}, "silu"]},
                "avg_pool",
                {"conv": {"filters": 8, "stride": 3}},
                "layer_norm",
                "gelu",
                "flatten",
            ),
            {
                "conv1": nn.Conv1d(8, 16, 8, padding="same"),
                "batch_norm1": nn.BatchNorm1d(16),
                "conv2": nn.Conv1d(16, 16, 3, padding=1),
                "conv3": nn.Conv1d(16, 8, 3, stride=3, padding=1),
                "layer_norm1": nn.LayerNorm(8),
                "y": nn.Linear(16, 3),
            },
            forward,
        )

    def test_transformer(self):
        def forward(model, batch, causal):
            x = pad_sequence(batch["ragged"], batch_first=True)
            lengths = torch.tensor([len(steps) for steps in batch["ragged"]])
            padding = torch.arange(x.shape[1]) >= lengths[:, None]
            future = torch.ones(x.shape[1], x.shape[1]).triu(1).bool() if causal else None
            y = model.transformer1(x, future, padding)
            return y.masked_fill(padding[..., None], 0).sum(1) / lengths[:, None]

        for flag in (False, True):
            with self.subTest(flag):
                block = {"heads": 2, "hidden": 7, "dropout": 0, "causal": flag, "norm_first": flag}
                theirs = nn.TransformerEncoderLayer(8, 2, 7, 0, batch_first=True, norm_first=flag)
                self.check(
                    numbers("ragged", {"transformer": block}, "global_pool"),
                    {"transformer1": theirs, "y": nn.Linear(8, 3)},
                    partial(forward, causal=flag),
                )


def numbers(columns, *layers):
    return {"columns": columns, "number": {"standardize": False}, "layers": layers}


def one_optimizer(kind, model, **settings):
    return [kind(model.parameters(), **settings)]


def backward(loss):
    loss.backward()
    return loss
