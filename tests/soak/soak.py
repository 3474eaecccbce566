"""Kills workers and the server at seeded moments, under load, and checks that nothing is lost."""

import argparse
import json
import os
import random
import re
import shutil
import signal
import sqlite3
import statistics
import subprocess
import tempfile
import time
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path

from benchmarks.harness import fresh_store
from tests.soak.twins import SETTINGS, SPEC, Twins

AT_REST = ("stopped", "succeeded", "failed")
# The newest blob has yet to be published as a snapshot.
UPLOADING = "SELECT max(id) > (SELECT max(blob_id) FROM snapshots) FROM blobs"


def is_alive(pid):
    with suppress(FileNotFoundError, ProcessLookupError):
        return Path(f"/proc/{pid}/stat").read_text().rsplit(") ", 1)[1][0] != "Z"
    return False


def await_end(processes):
    deadline = time.monotonic() + 60
    while left := list(filter(is_alive, processes)):
        assert time.monotonic() < deadline, f"processes {left} are left behind"
        time.sleep(0.002)


def sweep_of(run):
    return run["sweep"]["id"] if run.get("sweep") else None


def peek(home, query):
    """Asks a copy of what a killed server left, so that the next one meets it untouched."""
    with tempfile.TemporaryDirectory() as copy:
        for file in home.glob("reprise.db*"):
            shutil.copy(file, copy)
        with closing(sqlite3.connect(f"{copy}/reprise.db")) as db:
            return db.execute(query).fetchone()[0]


class Soak:
    def __init__(self, reprise, twins, seed):
        self.reprise, self.twins, self.random = reprise, twins, random.Random(seed)
        self.home = reprise.folder / "home"
        self.spec = reprise.folder / "spec.yaml"
        self.spec.write_text(SPEC)
        self.acknowledged, self.deleted, self.watchers = set(), set(), {}
        self.counts, self.usage = Counter(), []
        self.start_server()

    def start_server(self):
        self.reprise("server", "start")
        self.server = json.loads(self.reprise("server", "status", "--json"))["pid"]

    def runs(self):
        runs = json.loads(self.reprise("list", "--json"))
        listed = {run["id"] for run in runs}
        assert self.acknowledged - self.deleted <= listed, "an acknowledged run is gone"
        assert not self.deleted & listed, "a deleted run is back"
        return runs

    def workers(self):
        found = []
        for children in Path(f"/proc/{self.server}/task").glob("*/children"):
            with suppress(FileNotFoundError, ProcessLookupError):
                found += map(int, children.read_text().split())
        return sorted(filter(is_alive, found))

    def add_load(self):
        settings = {key: self.random.choice(values) for key, values in SETTINGS.items()}
        if self.counts["submits"] % 12 == 3:
            settings["seed"] = f"choice({','.join(SETTINGS['seed'])})"
            overrides = [f"{key}={value}" for key, value in settings.items()]
            self.reprise("sweep", self.spec, *overrides, "--asha")
            self.counts["sweeps"] += 1
        else:
            overrides = [f"{key}={value}" for key, value in settings.items()]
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

    def aim(self):
        """Now and then, waits for a snapshot to be on its way in."""
        deadline = time.monotonic() + self.random.choice([0, 0, 0.5])
        with closing(sqlite3.connect(f"file:{self.home}/reprise.db?mode=ro", uri=True)) as db:
            while time.monotonic() < deadline and not db.execute(UPLOADING).fetchall()[0][0]:
                time.sleep(0.001)

    def kill_worker(self):
        self.aim()
        for worker in self.random.sample(workers := self.workers(), min(1, len(workers))):
            with suppress(ProcessLookupError):
                os.kill(worker, signal.SIGKILL)
                self.counts["kills"] += 1
                self.counts["workers killed"] += 1

    def kill_server(self, running):
        stopped = [id for id in running[:1] if self.random.random() < 0.1]
        for id in stopped:
            with suppress(RuntimeError):  # It may have ended since.
                self.reprise("stop", id, "--now")
        self.aim()
        workers = self.workers()
        os.kill(self.server, signal.SIGKILL)
        await_end([self.server, *workers])
        self.counts["  in the middle of a snapshot"] += peek(self.home, UPLOADING) or 0
        self.counts["kills"] += 1
        self.counts["servers killed"] += 1
        self.start_server()
        for id in stopped:
            assert self.reprise.show(id)["state"] in AT_REST, "an acknowledged stop was lost"

    def kill_migration(self):
        """A new store is where a migration runs."""
        with fresh_store() as new:
            home = new.folder / "home"
            server = subprocess.Popen(
                [new.program, "server", "run"], env=new.env, stderr=subprocess.DEVNULL
            )
            while not (home / "reprise.db-wal").exists():
                assert server.poll() is None
            time.sleep(self.random.uniform(0, 0.003))
            server.kill()
            server.wait()
            self.counts["  before the migration's commit"] += peek(home, "PRAGMA user_version") == 0
            new("check")
        self.counts["kills"] += 1
        self.counts["servers killed on a new store"] += 1

    def note_usage(self):
        status = Path(f"/proc/{self.server}/status").read_text()
        self.usage.append(
            {
                "memory, MB": int(re.findall(r"RssAnon:\s+(\d+)", status)[0]) / 1024,
                "descriptors": len(os.listdir(f"/proc/{self.server}/fd")),
                "WAL, MB": (self.home / "reprise.db-wal").stat().st_size / 2**20,
            }
        )

    def expect_flat(self):
        third = len(self.usage) // 3
        # A ceiling, and what two jobs and two watchers at their busiest may add.
        bounds = {"memory, MB": (128, 24), "descriptors": (64, 16), "WAL, MB": (64, 32)}
        for name, (ceiling, slack) in bounds.items():
            values = [sample[name] for sample in self.usage]
            early, late = (statistics.median(part) for part in (values[:third], values[-third:]))
            print(f"{name}: {early:.0f} early, {late:.0f} late, {max(values):.0f} at most")
            assert max(values) <= ceiling, f"{name} passes {ceiling}"
            # In a short soak the early samples are of a server whose caches have yet to fill.
            assert third < 50 or late <= early + slack, f"{name} grows"

    def run(self, kills):
        while self.counts["kills"] < kills:
            runs = [run for run in self.tend() if run["state"] not in AT_REST]
            for _ in range(3 - len(runs)):
                self.add_load()
            time.sleep(self.random.uniform(0, 0.4))
            # One server lives through the last part, so that a leak would show.
            choice = self.random.random() if self.counts["kills"] < 0.6 * kills else None
            if choice is None:
                self.note_usage()
            if choice is None or 0.15 < choice < 0.45:
                self.kill_worker()
            if choice is not None and choice <= 0.15:
                self.kill_migration()
            elif choice is not None and choice > 0.35:
                self.kill_server([run["id"] for run in runs if run["id"] in self.acknowledged])
        self.reprise("check")
        while self.tend():
            time.sleep(0.1)
        self.reprise("check")
        await_end(self.workers())
        assert self.counts["runs equal to their twins"] > 0
        for name, count in self.counts.items():
            print(f"{name}: {count}")
        self.expect_flat()


def main():
    parser = argparse.ArgumentParser(prog="scripts/soak", description=__doc__)
    parser.add_argument("--kills", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with fresh_store() as reprise, fresh_store() as calm:
        soak = Soak(reprise, Twins(calm), options.seed)
        try:
            soak.run(options.kills)
        finally:
            for watcher in soak.watchers.values():
                watcher.kill()


main()
