"""What each release stored still opens whole, answers as it did, and resumes."""

import gzip
import json
import unittest
from contextlib import contextmanager
from pathlib import Path

from benchmarks.harness import fresh_store
from tests.compatibility.answers import answers

RELEASES = sorted(file.parent for file in Path(__file__).parent.glob("*/reprise.db.gz"))


@contextmanager
def opened(release):
    with fresh_store() as reprise:
        reprise.home.mkdir()
        database = gzip.decompress((release / "reprise.db.gz").read_bytes())
        (reprise.home / "reprise.db").write_bytes(database)
        yield reprise


class Stores(unittest.TestCase):
    def assert_holds(self, now, then, place):
        """A later version may say more, in new keys."""
        if isinstance(then, dict):
            for key, value in then.items():
                self.assertIn(key, now, place)
                self.assert_holds(now[key], value, f"{place}.{key}")
        elif isinstance(then, list):
            self.assertEqual(len(now), len(then), place)
            for index, pair in enumerate(zip(now, then, strict=True)):
                self.assert_holds(*pair, f"{place}.{index}")
        else:
            self.assertEqual(now, then, place)

    def test_each_answers_as_it_did(self):
        self.assertTrue(RELEASES)
        for release in RELEASES:
            recorded = json.loads(gzip.decompress((release / "answers.json.gz").read_bytes()))
            with opened(release) as reprise:
                reprise("check")
                self.assert_holds(answers(reprise), recorded, release.name)

    def test_each_resumes_in_the_middle_of_an_epoch_and_predicts(self):
        for release in RELEASES:
            table = release / "table.csv"
            with opened(release) as reprise:
                before = reprise.points("1", "train/loss")
                reprise("resume", 1, "--from", 22, f"data.train={table}", "-f")
                after = reprise.points("1", "train/loss")
                self.assertGreater(float(after[22]["time"]), float(before[-1]["time"]))
                # Another build or processor rounds otherwise.
                for old, new in zip(before, after, strict=True):
                    self.assertAlmostEqual(float(old["value"]), float(new["value"]), delta=1e-3)
                self.assertEqual(len(reprise("predict", 2, table).splitlines()), 121)
                reprise("restore", 3)
                reprise("check")
