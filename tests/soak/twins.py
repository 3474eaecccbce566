"""The soak's jobs, and what each gives when nothing disturbs it."""

import json

from safetensors import safe_open

# The wider one's snapshots take several chunks.
SPEC = """
data: {generator: {spirals: {rows: 1500}}}
model:
  inputs: [{columns: [x, y]}]
  trunk: [{dense: 512}, batch_norm, relu, {dropout: 0.2}, {name: second, dense: 16}, relu]
  heads: [{target: arm, task: classification}]
optimizer: {algorithm: adamw, lr: 3e-3, schedule: cosine}
train: {epochs: 9}
checkpoint: {every_steps: 25}
"""
SETTINGS = {"seed": ["0", "1", "2"], "model.trunk.second.dense": ["16", "400"]}


def history(reprise, run):
    points = [(row["name"], int(row["step"]), float(row["value"])) for row in reprise.points(run)]
    return sorted(point for point in points if not point[0].startswith("system/"))


def state(reprise, run, checkpoint):
    """The weights, the optimizer's state and the progress."""
    file = reprise.folder / "whole.safetensors"
    reprise("export", run, "--whole", "--from", checkpoint, "-o", file)
    with safe_open(file, "np") as tensors:
        return {name: tensors.get_tensor(name).tobytes() for name in list(tensors.keys())}


class Twins:
    def __init__(self, calm):
        self.calm, self.known = calm, {}

    def twin_of(self, run):
        key = json.dumps([run["spec"]["seed"], run["spec"]["model"]])
        if key not in self.known:
            twin = self.calm.train(run["spec"])
            states = {name: state(self.calm, twin, name) for name in ("latest", "best")}
            self.known[key] = history(self.calm, twin), states
        return self.known[key]

    def expect_history(self, run, points):
        expected, _ = self.twin_of(run)
        if run["state"] != "succeeded":
            # A worker may have died between two points of its last step.
            points = [point for point in points if point[1] < run["step"]]
            expected = [point for point in expected if point[1] < run["step"]]
        assert points == expected, f"the history of run {run['id']} differs from its twin's"

    def expect_equal(self, reprise, run):
        self.expect_history(run, history(reprise, run["id"]))
        if run["state"] == "succeeded":
            for name, expected in self.twin_of(run)[1].items():
                assert state(reprise, run["id"], name) == expected, (
                    f"run {run['id']}: {name} differs"
                )

    def expect_watched(self, run, output):
        points = []
        for event in map(json.loads, output.splitlines()):
            if event["type"] == "started":
                points = [point for point in points if point[1] <= event["step"]]
            elif event["type"] == "point" and not event["name"].startswith("system/"):
                points.append((event["name"], event["step"], event["value"]))
        self.expect_history(run, sorted(points))
