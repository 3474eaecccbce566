"""Examples and inferred specs run on real data. With REPRISE_FULL, each must reach its accuracy."""

import os
import statistics
import unittest

from safetensors.numpy import load_file

from benchmarks.harness import FASHION, ROOT, fresh_store, real_data

FULL = "REPRISE_FULL" in os.environ
TABLES = [
    ("california_housing/housing.csv", "median_house_value", "r2", 0.82),
    ("adult/adult.data", "column15", "accuracy", 0.857),
    ("wine_quality/winequality-white.csv", "quality", "r2", 0.40),
]


class Examples(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.reprise = cls.enterClassContext(fresh_store())

    def run_example(self, name, *overrides, whole=FULL, **files):
        paths = {key: [str(real_data(f)) for f in value.split()] for key, value in files.items()}
        overrides += tuple(f"data.{key}={value}" for key, value in paths.items())
        overrides += () if whole else ("train.steps=3",)
        run = self.reprise.submit(ROOT / f"examples/{name}.yaml", *overrides)
        self.reprise("wait", run)
        return run

    def median(self, runs, metric):
        return statistics.median(self.reprise.show(r)["metrics"][f"test/{metric}"] for r in runs)

    def check(self, name, metric, target, quick=False, **files):
        """The median of three seeds, on the test split, if this is quick or a full run."""
        whole = quick or FULL
        seeds = [f"seed={seed}" for seed in range(3 if whole else 1)]
        runs = [self.run_example(name, seed, whole=whole, **files) for seed in seeds]
        value = self.median(runs, metric)
        self.assertLessEqual(value, 1)
        if whole:
            print(f"{name}: {metric} {value:.4f}")
            self.assertGreaterEqual(value, target)

    def test_generated_data(self):
        self.check("quickstart", "accuracy", 0.98)
        self.check("reber-lstm", "exact_match", 1, quick=True)
        self.check("parity-gru", "exact_match", 1, quick=True)

    def test_inferred_specs(self):
        overrides = [f"seed={seed}" for seed in range(3)] if FULL else ["train.steps=300"]
        for file, target, metric, goal in TABLES:
            words = [real_data(file), "--target", target, "-f"]
            value = self.median([self.reprise.submit(*words, o) for o in overrides], metric)
            print(f"{file}: {metric} {value:.4f}")
            self.assertGreaterEqual(value, goal if FULL else goal - 0.2, file)

    def test_housing(self):
        self.check("housing", "r2", 0.79, train="california_housing/housing.csv")

    @unittest.skipUnless(FASHION.exists(), "no Fashion-MNIST")
    def test_fashion(self):
        self.check("fashion-mlp", "accuracy", 0.885)
        self.check("fashion-cnn", "accuracy", 0.916)

    def test_sst(self):
        files = {"train": "sst/train.txt", "validation": "sst/dev.txt", "test": "sst/test.txt"}
        self.check("sst-tree-lstm", "accuracy", 0.45, **files)

    def test_trec(self):
        files = {"train": "trec/train_5500.label", "test": "trec/TREC_10.label"}
        self.check("trec-bag", "accuracy", 0.9, quick=True, **files)

    def test_shakespeare(self):
        run = self.run_example("shakespeare-lstm", train="tinyshakespeare/input.txt")
        self.assertLess(self.reprise.show(run)["metrics"]["test/perplexity"], 6 if FULL else 65)
        self.assertIn("argmax", self.reprise("logs", run))

    def test_utr(self):
        self.check("utr-cnn", "r2", 0.88, train="utr_mrl/mpra_u.csv")

    def test_a_frozen_tower_keeps_its_bits(self):
        small = () if FULL else ("data.validation_fraction=0.005", "data.test_fraction=0")
        both = self.run_example(
            "utr-multitask", *small, train="utr_mrl/mpra_u.csv utr_mrl/mpra_v.csv"
        )
        latest = "model.transfer.0.checkpoint=latest"
        tuned = self.run_example("utr-finetune", latest, *small, train="utr_mrl/mpra_v.csv")
        before, after = (load_file(self.reprise.export(run)) for run in (both, tuned))
        tower = [name for name in before if name.startswith(("conv", "batch_norm"))]
        self.assertEqual(len(tower), 24)
        for name in tower:
            self.assertEqual(before[name].tobytes(), after[name].tobytes(), name)
        self.assertIn("val/varied/r2", self.reprise.show(both)["metrics"])
