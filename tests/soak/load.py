"""What the soak's users do: submit, sweep, watch, resume and delete, and check what they get."""

import subprocess
import time

from tests.soak.twins import SETTINGS, SPEC

AT_REST = ("stopped", "succeeded", "failed")


def sweep_of(run):
    return run["sweep"]["id"] if run.get("sweep") else None


class Load:
    def __init__(self, reprise, twins, random, counts):
        self.reprise, self.twins, self.random, self.counts = reprise, twins, random, counts
        self.spec = reprise.folder / "spec.yaml"
        self.spec.write_text(SPEC)
        self.acknowledged, self.trials, self.deleted, self.watchers = set(), set(), set(), {}

    def runs(self):
        runs = self.reprise.ask("list")
        listed = {run["id"] for run in runs}
        assert (self.acknowledged | self.trials) - self.deleted <= listed, "a run is gone"
        assert not self.deleted & listed, "a deleted run is back"
        return runs

    def add(self):
        settings = {key: self.random.choice(values) for key, values in SETTINGS.items()}
        sweeps = self.counts["submits"] % 12 == 3
        if sweeps:
            settings["seed"] = f"choice({','.join(SETTINGS['seed'])})"
        overrides = [f"{key}={value}" for key, value in settings.items()]
        if sweeps:
            sweep = int(self.reprise("sweep", self.spec, *overrides, "--asha"))
            trials = self.reprise.ask("list", "--where", f"sweep = {sweep}")
            assert len(trials) == len(SETTINGS["seed"])
            self.trials |= {trial["id"] for trial in trials}
            self.counts["sweeps"] += 1
        else:
            run = int(self.reprise("submit", self.spec, *overrides))
            self.acknowledged.add(run)
            if len(self.watchers) < 2:
                self.watch(run)
        self.counts["submits"] += 1

    def watch(self, run):
        output = self.reprise.folder / f"watch-{run}"
        with output.open("w") as file:
            command = [self.reprise.program, "watch", str(run), "--json"]
            self.watchers[run] = subprocess.Popen(
                command, env=self.reprise.env, stdout=file, stderr=subprocess.DEVNULL
            )
        # It would give up if the server were gone before its first answer.
        while output.stat().st_size == 0 and self.watchers[run].poll() is None:
            time.sleep(0.005)

    def settle(self, run):
        """Checks a run that is at rest, and resumes or deletes it."""
        id = run["id"]
        if watcher := self.watchers.pop(id, None):
            watcher.wait(timeout=60)
            output = self.reprise.folder / f"watch-{id}"
            self.twins.expect_watched(run, output.read_text())
            output.unlink()
            self.counts["watchers checked"] += 1
        self.twins.expect_equal(self.reprise, run)
        if run["state"] == "failed":
            # The server is right to give up on a job whose workers keep dying before any progress.
            assert "attempts in a row" in run["error"], run["error"]
        if run["state"] != "succeeded" and id in self.acknowledged:
            self.reprise("resume", id)
            self.counts["resumes"] += 1
            return
        self.reprise("delete", id)
        self.deleted.add(id)
        self.counts["runs equal to their twins"] += 1
        if len(self.deleted) % 10 == 0:
            self.reprise("gc")

    def tend(self):
        """Returns the runs that are not done with."""
        runs = self.runs()
        # A trial that waits at a rung may be needed again while any of its sweep is under way.
        busy = {sweep_of(run) for run in runs if run["state"] not in AT_REST} - {None}
        for run in runs:
            if run["state"] in AT_REST and sweep_of(run) not in busy:
                self.settle(run)
        return runs
