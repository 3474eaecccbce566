"""Arrays as NumPy and safetensors really write them give the same run as the same table in CSV."""

import unittest

import numpy as np
from safetensors.numpy import save_file

from benchmarks.harness import fresh_store


class Arrays(unittest.TestCase):
    def test_every_layout_gives_the_same_run(self):
        reprise = self.enterContext(fresh_store())
        table = np.random.default_rng(0).integers(-50, 50, (30, 3))

        def losses(data, columns, target):
            model = {
                "inputs": {"columns": columns},
                "heads": {"target": target, "task": "regression"},
            }
            run = reprise.train({"data": data, "model": model}, "model.heads.0.name=y")
            return [point["value"] for point in reprise.points(run, "train/loss")]

        np.savetxt(csv := reprise.folder / "table.csv", table, delimiter=",")
        unnamed = ["column1", "column2"], "column3"
        wanted = losses({"train": str(csv), "header": False}, *unnamed)
        for array in table, table.astype(">f4"), np.asfortranarray(table.astype("f2")):
            np.save(file := reprise.folder / "table.npy", array)
            self.assertEqual(losses({"train": str(file)}, *unnamed), wanted, array.dtype)

        columns = {"x": table[:, :2].astype("i1"), "y": table[:, 2].astype("f8")}
        save_file(columns, tensors := reprise.folder / "table.safetensors")
        (folder := reprise.folder / "arrays").mkdir()
        for name, array in columns.items():
            np.save(folder / name, array)
        for source in tensors, folder:
            self.assertEqual(losses({"train": str(source)}, "x", "y"), wanted, source)
            self.assertIn("2 numbers a row", reprise("init", source, "--target", "y"))

        np.save(file, table.astype(object))
        with self.assertRaisesRegex(RuntimeError, "never unpickled"):
            reprise("init", file, "--target", "column3")
