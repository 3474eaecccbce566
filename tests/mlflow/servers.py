"""The two servers under test. The real one starts once, and serves every test."""

import atexit
import os
import tempfile
import unittest
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import mlflow
from mlflow.tracking._tracking_service.utils import _artifact_repos_cache

from benchmarks.harness import fresh_store
from benchmarks.peers.mlflow_server import server


@cache
def real_mlflow():
    stack = ExitStack()
    atexit.register(stack.close)
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    return stack.enter_context(server(folder / "mlflow.db"))[0]


class WithReprise(unittest.TestCase):
    """Each test has a store and a gateway of its own, to which `mlflow` logs."""

    def setUp(self):
        self.reprise = self.enterContext(fresh_store())
        self.gateway = self.enterContext(self.reprise.ui("--port", 0))
        os.environ["MLFLOW_TRACKING_TOKEN"] = self.gateway.token
        # So that a 5xx fails the test at once.
        os.environ["MLFLOW_HTTP_REQUEST_MAX_RETRIES"] = "0"
        self.use(self.gateway.url)

    def use(self, url):
        # It goes by the run's id alone, and each test has a run 1.
        _artifact_repos_cache.clear()
        mlflow.set_tracking_uri(url)
        mlflow.set_experiment(experiment_id="0")
        self.client = mlflow.MlflowClient(url)
