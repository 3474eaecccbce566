"""Programs that real PyTorch exported train as they do in Python, and go back into it."""

import json
import shutil
import unittest
import zipfile
from pathlib import Path
from runpy import run_path

import torch
import torch.nn.functional as F
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import nn
from torch.testing import assert_close

from benchmarks.exported_models import FAMILIES, export, spec_for
from benchmarks.harness import ROOT, fresh_store

STEPS, BATCH, ROWS, WIDTH = 20, 8, 37, 16


class Assorted(nn.Module):
    """Two inputs and two outputs, tied weights, a constant, buffers, and arithmetic on sizes."""

    def __init__(self):
        super().__init__()
        self.embedding = nn.Embedding(5, 4)
        self.words = nn.Linear(4, 5, bias=False)
        self.words.weight = self.embedding.weight
        self.conv = nn.Conv2d(1, 4, 3, padding="same")
        self.amount = nn.Linear(4, 1)
        self.constant = torch.tensor([1.0, 2.0, 3.0, 4.0])
        self.register_buffer("passes", torch.zeros(()))
        self.register_buffer("mask", torch.tensor([0, 0, 0, 1]).bool(), persistent=False)

    def forward(self, ids, image):
        with torch.no_grad():
            self.passes += 1
        seen = self.conv(image).view(image.shape[0] * 4, -1).mean(1).view(-1, 4)
        scores = (self.embedding(ids)[:, [0, 2]].sum(1) * self.constant).masked_fill(
            self.mask, float("-inf")
        )
        h = scores.softmax(-1) + seen
        return self.words(h), self.amount(h).squeeze(1)


class Tagger(nn.Module):
    """A class at each step, from that step and the two before it."""

    def __init__(self):
        super().__init__()
        self.embedding, self.conv = nn.Embedding(5, 4), nn.Conv1d(4, 3, 3)

    def forward(self, ids):
        return self.conv(F.pad(self.embedding(ids).transpose(1, 2), (2, 0))).transpose(1, 2)


class Exported(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        torch.set_num_threads(1)
        cls.reprise = cls.enterClassContext(fresh_store())
        cls.folder = cls.reprise.folder

    def setUp(self):
        torch.manual_seed(0)

    def prepare(self, name, dropout=0.0):
        model, (x, y) = FAMILIES[name].build(WIDTH, dropout), FAMILIES[name].examples(ROWS)
        spec = spec_for(model, x, y, BATCH, self.folder) | {
            "optimizer": {"algorithm": {"sgd": {"momentum": 0.9}}, "lr": 0.02},
            "resources": {"threads": 1},
        }
        return model, x, y, spec

    def losses(self, run):
        return [float(point["value"]) for point in self.reprise.points(run, "train/loss")]

    def check_training(self, run, model, loss_of):
        optimizer, losses = torch.optim.SGD(model.parameters(), 0.02, momentum=0.9), []
        for step in range(STEPS):
            loss = loss_of(slice(step % 5 * BATCH, (step % 5 + 1) * BATCH))
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            losses.append(loss.item())
        assert_close(self.losses(run), losses, rtol=1e-4, atol=1e-5)
        assert_close(load_file(self.reprise.export(run)), model.state_dict(), rtol=1e-3, atol=2e-5)

    def check_outputs(self, run, model, data, *inputs):
        model.load_state_dict(load_file(self.reprise.export(run)), strict=True)
        outputs = model.eval()(*inputs)
        wanted = (outputs[0] if isinstance(outputs, tuple) else outputs).softmax(-1)
        rows = json.loads(self.reprise("predict", run, data, "--json"))
        got = [[row[f"y_probability_{c}"] for c in range(wanted.shape[1])] for row in rows]
        assert_close(torch.tensor(got), wanted, rtol=1e-4, atol=1e-6)
        return rows, outputs

    def test_each_family_trains_and_predicts_as_in_python(self):
        for name in FAMILIES:
            with self.subTest(name):
                model, x, y, spec = self.prepare(name)
                run = self.reprise.train(spec, f"train.steps={STEPS}")
                self.check_training(
                    run, model, lambda at, m=model, x=x, y=y: F.cross_entropy(m(x[at]), y[at])
                )
                self.check_outputs(run, model, spec["data"]["train"], x)

    def test_dropout_acts_in_training_alone_and_resumes_exactly_without_the_file(self):
        for name in FAMILIES:
            with self.subTest(name):
                model, x, y, spec = self.prepare(name, dropout=0.3)
                whole = self.reprise.train(spec, "train.steps=9")
                broken = self.reprise.train(spec, "train.steps=4")
                Path(spec["model"]["exported"]).unlink()
                self.reprise("resume", broken, "train.steps=9", "-f")
                self.assertEqual(self.losses(broken), self.losses(whole))
                assert_close(
                    *(load_file(self.reprise.export(run)) for run in (broken, whole)),
                    rtol=0,
                    atol=0,
                )
                without = FAMILIES[name].build(WIDTH, 0.0)
                without.load_state_dict(model.state_dict())
                plain = F.cross_entropy(without(x[:BATCH]), y[:BATCH]).item()
                self.assertGreater(abs(self.losses(whole)[0] - plain), 1e-5)
                self.check_outputs(whole, model, spec["data"]["train"], x)

    def test_several_inputs_and_outputs_tied_weights_buffers_and_constants(self):
        *_, spec = self.prepare("mlp")
        model, ids, y = Assorted(), torch.randint(5, (ROWS, 3)), torch.arange(ROWS) % 5
        pixels, z = torch.randint(256, (ROWS, 6, 5), dtype=torch.uint8), torch.randn(ROWS)
        save_file({"ids": ids, "image": pixels, "y": y, "z": z}, spec["data"]["train"])
        spec["model"] = {
            "exported": export(model, (ids[:2], pixels[:2, None].float()), self.folder / "two.pt2"),
            "inputs": [{"columns": "ids", "ids": 5}, {"columns": "image", "image": {}}],
            "heads": [spec["model"]["heads"], {"target": "z", "task": "regression"}],
        }
        run = self.reprise.train(spec, f"train.steps={STEPS}")
        with safe_open(self.reprise.export(run), "pt") as file:
            fitted = json.loads(file.metadata()["reprise.preprocessing"])
        image, target = fitted["inputs"][1], fitted["heads"][1]
        images = (pixels[:, None] - image["mean"][0]) / image["scale"][0]
        scaled = (z - target["mean"][0]) / target["scale"][0]

        def loss_of(at):
            scores, amount = model(ids[at], images[at])
            return F.cross_entropy(scores, y[at]) + F.mse_loss(amount, scaled[at])

        self.check_training(run, model, loss_of)
        rows, (_, amount) = self.check_outputs(run, model, spec["data"]["train"], ids, images)
        got = torch.tensor([row["z"] for row in rows])
        assert_close(got, amount * target["scale"][0] + target["mean"][0])

    def test_sequences_are_padded_to_a_fixed_or_a_dynamic_length(self):
        *_, spec = self.prepare("mlp")
        rows = [torch.randint(5, (2 + i % 6,)) for i in range(ROWS)]
        lines = [json.dumps({"x": row.tolist(), "y": (row % 3).tolist()}) for row in rows]
        (data := self.folder / "steps.jsonl").write_text("\n".join(lines))
        spec["data"]["train"], spec["model"]["inputs"] = str(data), {"columns": "x", "ids": 5}
        dynamic = torch.export.Dim.DYNAMIC
        for sizes in {0: dynamic}, {0: dynamic, 1: dynamic}:
            model, example = Tagger(), (torch.zeros(2, 9).long(),)
            program = torch.export.export(model, example, dynamic_shapes=[sizes])
            torch.export.save(program, spec["model"]["exported"])
            run = self.reprise.train(spec, f"train.steps={STEPS}")

            def scores(at, model=model):
                return [model(row[None])[0] for row in rows[at]]

            self.check_training(
                run,
                model,
                lambda at: F.cross_entropy(torch.cat(scores(at)), torch.cat(rows[at]) % 3),
            )
            got = [row["y"] for row in json.loads(self.reprise("predict", run, data, "--json"))]
            self.assertEqual(got, [[*map(str, s.argmax(1).tolist())] for s in scores(slice(None))])

    def test_a_language_model_generates_from_its_context(self):
        text = self.reprise.folder / "cycle.txt"
        text.write_text("aabc" * 200)
        file = export(Tagger(), (torch.zeros(2, 9).long(),), self.reprise.folder / "tagger.pt2")
        spec = {
            "data": {"train": str(text), "format": "text", "window": 9},
            "model": {
                "exported": file,
                "inputs": {"columns": "text", "text": "characters"},
                "heads": {"target": "next", "task": "classification"},
            },
        }
        run = self.reprise.train(spec, "optimizer.lr=0.1", "train.steps=60", "resources.threads=1")
        sample = self.reprise("generate", run, "--prompt=bca", "--temperature=0", "--length=13")
        self.assertEqual(sample.strip(), "bca" + "abca" * 3 + "a")

    def test_a_fork_needs_no_file_and_frozen_modules_keep_weights_and_statistics(self):
        *_, spec = self.prepare("resnet")
        parent = self.reprise.train(spec, "train.steps=2")
        Path(spec["model"]["exported"]).unlink()
        groups = "optimizer.groups=[{layers: '6', lr: 0}]"
        fork = self.reprise("fork", parent, "model.freeze=['1.body']", groups, "-f").strip()
        before, after = (load_file(self.reprise.export(run)) for run in (parent, fork))
        for name in (name for name in before if "num_batches" not in name):
            still = name.startswith(("1.body", "6."))
            self.assertEqual(torch.equal(before[name], after[name]), still, name)

    def test_an_unfit_file_is_refused_with_the_way_to_export(self):
        model, x, _, spec = self.prepare("mlp", dropout=0.1)
        good, bad = Path(spec["model"]["exported"]), self.folder / "bad.pt2"
        spec["model"]["exported"] = str(bad)
        (file := self.folder / "bad.yaml").write_text(json.dumps(spec))

        def rewrite(old, new):
            with zipfile.ZipFile(good) as source, zipfile.ZipFile(bad, "w") as out:
                for name in source.namelist():
                    out.writestr(name, source.read(name).replace(old, new))

        def refused(message):
            with self.assertRaisesRegex(RuntimeError, f"(?s){message}"):
                self.reprise("submit", file, "--dry-run")

        how = ".*torch.export.export.model.train"
        torch.export.save(torch.export.export(model, (x,)), bad)
        refused("fixed batch size" + how)
        export(model.eval(), (x,), bad)
        refused("evaluation mode" + how)
        torch.save(model.state_dict(), bad)
        refused("never unpickled" + how)
        rewrite(b'"use_pickle": false', b'"use_pickle": true')
        refused("nothing is unpickled" + how)
        rewrite(b"aten.relu.", b"aten.from_file.")
        refused("from_file.*not among the allowed" + how)
        rewrite(b'"major": 8', b'"major": 9')
        refused("schema version 9" + how)
        rewrite(b'"storage_offset": {"as_int": 0}', b'"storage_offset": {"as_int": 7}')
        refused("damaged")
        rewrite(b'{"as_int": 64}', b'{"as_int": 64000000000}')
        refused("GB of memory")
        rewrite(b'"nodes": [', b'"nodes": ' + b"[" * 100_000)
        refused("64 deep")
        bad.write_bytes(good.read_bytes()[:-500])
        refused("damaged")
        export(nn.Linear(64, 3), (x,), bad)
        refused(r"\[8, 3\].*needs scores of shape \[8, 10\]")
        export(nn.Linear(5, 10), (torch.zeros(2, 5),), bad)
        refused("batch × 64.*batch × 5")

    def test_the_example_learns(self):
        for name in "exported.py", "exported.yaml":
            shutil.copy(ROOT / "examples" / name, self.folder)
        run_path(str(self.folder / "exported.py"))
        run = self.reprise("submit", self.folder / "exported.yaml", "-f").strip()
        self.assertGreater(self.reprise.show(run)["metrics"]["test/accuracy"], 0.9)
        points = self.folder / "points.csv"
        points.write_text("x,y,arm\n" + "".join(f"{i / 7},{i % 4},{i % 3}\n" for i in range(30)))
        model = f"model.exported={self.folder / 'exported.pt2'}"
        report = self.reprise("submit", points, "--target", "arm", model, "--dry-run")
        self.assertIn("forward(input: batch × 2)", report)
