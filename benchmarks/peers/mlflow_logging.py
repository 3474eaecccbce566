"""Times the stock MLflow client against MLflow's server and Reprise's gateway, in turns.

python -m benchmarks.peers.mlflow_logging FOLDER GATEWAY_URL ROUNDS prints points a second as JSON.
"""

import json
import random
import sys
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

from mlflow import MlflowClient
from mlflow.entities import Metric

from benchmarks.peers.mlflow_server import server

BATCH = 1000  # The largest that the client sends.


def log_metric(client: MlflowClient, run: str, first: int) -> tuple[int, float, float]:
    calls = 300
    began = time.perf_counter(), time.process_time()
    for step in range(first, first + calls):
        client.log_metric(run, "one", random.random(), step=step)
    return calls, *began


def log_batch(client: MlflowClient, run: str, first: int) -> tuple[int, float, float]:
    now = int(time.time() * 1000)
    points = [Metric("many", random.random(), now, first + i) for i in range(10 * BATCH)]
    began = time.perf_counter(), time.process_time()
    client.log_batch(run, points)
    return len(points), *began


def main(folder: Path, gateway: str, rounds: int) -> None:
    rates = defaultdict(list)
    with server(folder / "mlflow.db") as (url, _):
        clients = {"ours": MlflowClient(gateway), "peer": MlflowClient(url)}
        runs = {name: client.create_run("0").info.run_id for name, client in clients.items()}
        for turn in range(rounds):
            for log in (log_metric, log_batch):
                for name, client in clients.items():
                    points, wall, cpu = log(client, runs[name], turn * 10 * BATCH)
                    rates[f"{log.__name__}/{name}"].append(points / (time.perf_counter() - wall))
                    # What a server that took no time at all would allow.
                    rates[f"{log.__name__}/{name}/limit"].append(
                        points / (time.process_time() - cpu)
                    )
    print(json.dumps({name: median(values) for name, values in rates.items()}))


main(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]))
