"""The real TensorBoard reads back every exported point."""

import json
import subprocess
import unittest

import numpy as np

from benchmarks.harness import QUICKSTART, fresh_store
from benchmarks.peers.environments import peer_python

READ_BACK = """
import json, sys
from tensorboard.backend.event_processing.event_multiplexer import EventMultiplexer
runs = EventMultiplexer(size_guidance={"scalars": 0}).AddRunsFromDirectory(sys.argv[1]).Reload()
print(json.dumps({
    run: {tag: [(p.step, p.value, p.wall_time) for p in runs.Scalars(run, tag)]
          for tag in tags["scalars"]}
    for run, tags in runs.Runs().items()}))
"""


class Export(unittest.TestCase):
    def test_every_point_comes_back_once_nan_included(self):
        with fresh_store() as reprise:
            reprise("submit", QUICKSTART, "name=../a b", "train.epochs=2", "-f")
            with self.assertRaisesRegex(RuntimeError, "failed"):
                reprise("submit", QUICKSTART, "name=wild", "optimizer.lr=1e30", "-f")
            logs = reprise.folder / "logs"
            for run in (1, 2, 1):
                reprise("metrics", run, "--tensorboard", logs)
            command = [peer_python("tensorboard"), "-c", READ_BACK, logs]
            read = json.loads(subprocess.check_output(command))

            self.assertCountEqual(read, ["1-.._a_b", "2-wild"])
            self.assertFalse(np.isfinite(read["2-wild"]["train/loss"][-1][1]))
            for run, scalars in read.items():
                expected = {}
                for p in reprise.ask("metrics", run[0]):
                    point = [p["step"], float(np.float32(p["value"])), p["time"]]
                    expected.setdefault(p["name"], []).append(point)
                np.testing.assert_equal(scalars, expected)
