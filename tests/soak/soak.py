"""Kills workers and the server at seeded moments, under load, and checks that nothing is lost."""

import argparse
import os
import random
import shutil
import signal
import sqlite3
import subprocess
import tempfile
import time
from collections import Counter
from contextlib import closing, suppress

from benchmarks.harness import fresh_store
from benchmarks.usage import children, is_alive
from tests.soak.leaks import expect_flat, usage
from tests.soak.load import AT_REST, Load
from tests.soak.twins import Twins

# The newest blob has yet to be published as a snapshot.
UPLOADING = "SELECT max(id) > (SELECT max(blob_id) FROM snapshots) FROM blobs"


def await_end(processes):
    deadline = time.monotonic() + 60
    while left := list(filter(is_alive, processes)):
        assert time.monotonic() < deadline, f"processes {left} are left behind"
        time.sleep(0.002)


def peek(home, query):
    """Asks a copy of what a killed server left, so that the next one meets it untouched."""
    with tempfile.TemporaryDirectory() as copy:
        for file in home.glob("reprise.db*"):
            shutil.copy(file, copy)
        with closing(sqlite3.connect(f"{copy}/reprise.db")) as db:
            return db.execute(query).fetchone()[0]


class Soak:
    def __init__(self, reprise, twins, seed):
        self.reprise, self.home, self.random = reprise, reprise.home, random.Random(seed)
        self.counts, self.samples = Counter(), []
        self.load = Load(reprise, twins, self.random, self.counts)
        self.start_server()

    def start_server(self):
        self.reprise("server", "start")
        self.server = self.reprise.server_pid()

    def workers(self):
        return sorted(filter(is_alive, children(self.server)))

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
            server = subprocess.Popen(
                [new.program, "server", "run"], env=new.env, stderr=subprocess.DEVNULL
            )
            while not (new.home / "reprise.db-wal").exists():
                assert server.poll() is None
            time.sleep(self.random.uniform(0, 0.003))
            server.kill()
            server.wait()
            version = peek(new.home, "PRAGMA user_version")
            self.counts["  before the migration's commit"] += version == 0
            new("check")
        self.counts["kills"] += 1
        self.counts["servers killed on a new store"] += 1

    def run(self, kills):
        self.kill_migration()  # A short soak may draw none.
        while self.counts["kills"] < kills:
            runs = [run for run in self.load.tend() if run["state"] not in AT_REST]
            for _ in range(3 - len(runs)):
                self.load.add()
            time.sleep(self.random.uniform(0, 0.4))
            # One server lives through the last part, so that a leak would show.
            choice = self.random.random() if self.counts["kills"] < 0.6 * kills else None
            if choice is None:
                self.samples.append(usage(self.server, self.home))
            if choice is None or 0.15 < choice < 0.45:
                self.kill_worker()
            if choice is not None and choice <= 0.15:
                self.kill_migration()
            elif choice is not None and choice > 0.35:
                self.kill_server([run["id"] for run in runs if run["id"] in self.load.acknowledged])
        self.reprise("check")
        while self.load.tend():
            time.sleep(0.1)
        self.reprise("check")
        await_end(self.workers())
        assert self.counts["runs equal to their twins"] > 0
        for moment in ("  in the middle of a snapshot", "  before the migration's commit"):
            assert kills < 300 or self.counts[moment] > 0, f"no kill came{moment[1:]}"
        for name, count in self.counts.items():
            print(f"{name}: {count}")
        expect_flat(self.samples)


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
            for watcher in soak.load.watchers.values():
                watcher.kill()


main()
