"""Runs this folder's tests in the environment that has MLflow and Lightning."""

import os
import sys

from benchmarks.peers.environments import peer_env, peer_python

python = peer_python("scripts")
command = [python, "-Wignore", "-m", "unittest", "discover", "-s", "tests/mlflow", *sys.argv[1:]]
quiet = {
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    "MLFLOW_LOGGING_LEVEL": "ERROR",
}
os.execve(python, command, peer_env(1) | quiet)
