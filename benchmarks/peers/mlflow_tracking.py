"""Times an MLflow server on SQLite, through its own client. Prints the figures as JSON."""

import json
import os
import random
import sqlite3
import statistics
import subprocess
import sys
import time
import uuid
from contextlib import closing
from pathlib import Path

from mlflow import MlflowClient
from mlflow.entities import Metric

from benchmarks.peers.mlflow_server import MLFLOW, server
from benchmarks.usage import resident_mb, seconds

POINTS = 100_000
RUNS = 2000


def seed(database: Path) -> None:
    """Writes the rows that the server would, which through its API takes minutes."""
    with closing(sqlite3.connect(database)) as db, db:
        for _ in range(RUNS):
            run = uuid.uuid4().hex
            db.execute(
                "INSERT INTO runs (run_uuid, name, source_type, user_id, status, start_time,"
                " lifecycle_stage, artifact_uri, experiment_id)"
                " VALUES (?, 'run', 'LOCAL', '', 'FINISHED', 1, 'active', '', 0)",
                [run],
            )
            parameters = [(f"p{i}", str(random.randrange(4)), run) for i in range(40)]
            db.executemany("INSERT INTO params (key, value, run_uuid) VALUES (?, ?, ?)", parameters)
            db.executemany(
                "INSERT INTO latest_metrics (key, value, timestamp, step, is_nan, run_uuid)"
                " VALUES (?, ?, 1, 1, 0, ?)",
                [(f"m{i}", random.random(), run) for i in range(10)],
            )


def main(folder: Path) -> None:
    database = folder / "mlflow.db"
    MlflowClient(f"sqlite:///{database}").get_experiment("0")
    began = time.perf_counter()
    with server(database) as (url, pid):
        figures = {"ready": time.perf_counter() - began, "memory": resident_mb(pid)}
        client = MlflowClient(url)
        run = client.create_run("0").info.run_id
        empty = database.stat().st_size

        def log() -> None:
            for first in range(0, POINTS, 1000):
                now = int(time.time() * 1000)
                batch = [Metric("loss", random.random(), now + i, first + i) for i in range(1000)]
                client.log_batch(run, batch)

        def read() -> None:
            assert len(client.get_metric_history(run, "loss")) == POINTS

        def query() -> None:
            where = "metrics.m0 > 0.5 and params.p0 != '0'"
            found = client.search_runs(["0"], where, max_results=50, order_by=["metrics.m1"])
            assert len(found) == 50

        def command_line() -> None:
            command = [*MLFLOW, "experiments", "search"]
            subprocess.check_output(command, env=os.environ | {"MLFLOW_TRACKING_URI": url})

        figures["log"] = POINTS / seconds(log)
        figures["size"] = (database.stat().st_size - empty) / POINTS
        figures["read"] = seconds(read)
        seed(database)
        figures["query"] = statistics.median(seconds(query) for _ in range(5))
        figures["list"] = seconds(command_line)
    print(json.dumps(figures))


main(Path(sys.argv[1]))
