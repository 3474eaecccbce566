"""A real MLflow server on SQLite and on loopback."""

import os
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

MLFLOW = [sys.executable, "-m", "mlflow"]


@contextmanager
def server(database: Path) -> Iterator[tuple[str, int]]:
    """With one worker and no job runner, which is its quickest start and its least memory."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    options = [f"--backend-store-uri=sqlite:///{database}", f"--port={port}", "--workers=1"]
    env = os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    quiet = subprocess.DEVNULL
    command = [*MLFLOW, "server", "--host=127.0.0.1", *options]
    process = subprocess.Popen(
        command, env=env, stdout=quiet, stderr=quiet, cwd=database.parent, process_group=0
    )
    try:
        while True:
            try:
                urllib.request.urlopen(f"{url}/health").close()
                break
            except OSError:
                if process.poll() is not None:
                    raise
                time.sleep(0.02)
        yield url, process.pid
    finally:
        os.killpg(process.pid, 15)
        process.wait()
