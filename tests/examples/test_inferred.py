"""A spec is inferred for each real table. With REPRISE_FULL, it must also reach its accuracy."""

import os
import statistics
import unittest

from benchmarks.harness import Skip, fresh_store, real_data

FULL = "REPRISE_FULL" in os.environ
TABLES = [
    ("california_housing/housing.csv", "median_house_value", "r2", 0.82),
    ("adult/adult.data", "column15", "accuracy", 0.857),
    ("wine_quality/winequality-white.csv", "quality", "r2", 0.40),
]


class Inferred(unittest.TestCase):
    def test_real_tables(self):
        reprise = self.enterContext(fresh_store())
        for file, target, metric, goal in TABLES:
            try:
                submit = ["submit", real_data(file), "--target", target, "-f"]
            except Skip as reason:
                self.skipTest(str(reason))
            overrides = [f"seed={seed}" for seed in range(3)] if FULL else ["train.steps=300"]
            runs = [reprise.show(reprise(*submit, override).strip()) for override in overrides]
            value = statistics.median(run["metrics"][f"test/{metric}"] for run in runs)
            print(f"{file}: {metric} {value:.4f}")
            self.assertGreaterEqual(value, goal if FULL else goal - 0.2, file)
