"""The stock MLflow client, logging to Reprise and to MLflow's own server."""

import argparse
import json
import subprocess
from collections.abc import Iterator

from benchmarks.harness import Result, fresh_store
from benchmarks.peers.environments import peer_env, peer_python


def stock_client(options: argparse.Namespace) -> Iterator[Result]:
    with fresh_store() as reprise, reprise.ui("--port", 0) as gateway:
        command = [peer_python("scripts"), "-m", "benchmarks.peers.mlflow_logging"]
        command += [str(reprise.folder), gateway.url, str(options.rounds)]
        env = peer_env(1) | {"HOME": str(reprise.folder), "MLFLOW_TRACKING_TOKEN": gateway.token}
        rates = json.loads(subprocess.check_output(command, env=env).splitlines()[-1])
    for call in ("log_metric", "log_batch"):
        notes = {"the client's own limit": f"{rates[f'{call}/ours/limit']:.4g}"}
        yield Result(
            f"mlflow/{call}", rates[f"{call}/ours"], rates[f"{call}/peer"], "points/s", notes=notes
        )
