"""Each script reads back from Reprise what it reads back from a real MLflow server."""

import logging

from servers import WithReprise, real_mlflow

import scripts

logging.getLogger("lightning.pytorch").setLevel(logging.ERROR)


class SameResults(WithReprise):
    maxDiff = None

    def compare(self, script):
        ours = script()
        self.use(real_mlflow())
        for i, (our, their) in enumerate(zip(ours, script(), strict=True)):
            with self.subTest(result=i):
                self.assertEqual(our, their)

    def test_experiments(self):
        self.compare(scripts.experiments)

    def test_runs(self):
        self.compare(scripts.runs)

    def test_searches(self):
        self.compare(scripts.searches)

    def test_artifacts(self):
        self.compare(scripts.artifacts)

    def test_models(self):
        self.compare(scripts.models)

    def test_lightning(self):
        self.compare(scripts.lightning_fit)
