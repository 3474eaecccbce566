"""Scripts that know nothing of Reprise. Each returns what it reads back, without ids and times."""

import math
import random
import tempfile
from pathlib import Path

import lightning
import mlflow
import pandas as pd
import torch
from lightning.pytorch.loggers import MLFlowLogger
from mlflow import MlflowClient
from mlflow.entities import Metric, Param, RunTag, ViewType
from mlflow.exceptions import MlflowException
from sklearn.linear_model import LinearRegression


def outcome(call, *args, **options):
    try:
        call(*args, **options)
    except MlflowException as error:
        return error.error_code
    return "done"


def spelt(value):
    """MLflow's database has the greatest double in place of an infinity."""
    return repr(math.copysign(math.inf, value) if abs(value) > 1e308 else value)


def files_of(run_id, folder=None):
    listed = MlflowClient().list_artifacts(run_id, folder)
    return {f.path: files_of(run_id, f.path) if f.is_dir else f.file_size or 0 for f in listed}


def seen(run_id):
    client = MlflowClient()
    run = client.get_run(run_id)
    tags = dict(run.data.tags)
    if "mlflow.parentRunId" in tags:
        tags["mlflow.parentRunId"] = client.get_parent_run(run_id).info.run_name
    return {
        "name": run.info.run_name,
        "experiment": client.get_experiment(run.info.experiment_id).name,
        "status": run.info.status,
        "ended": run.info.end_time is not None,
        "user": run.info.user_id,
        "params": run.data.params,
        "tags": tags,
        "last": {name: spelt(value) for name, value in run.data.metrics.items()},
        "history": {
            name: [(p.step, spelt(p.value)) for p in client.get_metric_history(run_id, name)]
            for name in run.data.metrics
        },
    }


def experiments():
    client = MlflowClient()

    def names(where="", **options):
        where = " and ".join(filter(None, ["name LIKE 'exp-%'", where]))
        return [e.name for e in client.search_experiments(filter_string=where, **options)]

    ids = [client.create_experiment(f"exp-{name}", tags={"team": name}) for name in "bAc"]
    run = client.create_run(ids[0]).info.run_id
    client.set_terminated(run)
    client.set_experiment_tag(ids[1], "team", "b")
    client.delete_experiment_tag(ids[2], "team")
    client.rename_experiment(ids[0], "exp-renamed")
    first = client.search_experiments(max_results=2, order_by=["name DESC"])
    read = [
        client.get_experiment("0").name,
        client.get_experiment_by_name("Default").experiment_id,
        client.get_experiment_by_name("exp-b"),
        client.get_experiment(client.get_run(run).info.experiment_id).name,
        outcome(client.get_experiment, "98765"),
        outcome(client.create_experiment, "exp-c"),
        outcome(client.delete_experiment_tag, ids[2], "team"),
        names(order_by=["name"]),
        names("tags.team = 'b'", order_by=["name DESC"]),
        names("name ILIKE '%-a'"),
        (len(first), bool(first.token)),
    ]
    client.delete_experiment(ids[0])
    read += [
        names(view_type=ViewType.DELETED_ONLY),
        client.get_experiment_by_name("exp-renamed").lifecycle_stage,
        client.get_run(run).info.lifecycle_stage,
        outcome(client.create_run, ids[0]),
        outcome(client.create_experiment, "exp-renamed"),
    ]
    client.restore_experiment(ids[0])
    return [*read, names(order_by=["name"]), client.get_run(run).info.lifecycle_stage]


def runs():
    client = MlflowClient()
    mlflow.set_experiment("runs")
    with mlflow.start_run(run_name="outer", description="Two\nlines", tags={"a": "1"}) as outer:
        run = outer.info.run_id
        mlflow.log_params({"lr": 1e-3, "layers": [3, 4], "empty": "", "größe": "ü" * 6000})
        mlflow.set_tags({"a": "2", "b": "", "gone": "soon"})
        mlflow.delete_tag("gone")
        for step, value in enumerate([1.5, math.nan, math.inf, -math.inf, 5e-324, 0.1 + 0.2]):
            mlflow.log_metric("odd values", value, step, timestamp=1000 + step)
        for time, value in enumerate([3, 1, 2]):
            mlflow.log_metric("no step", value, timestamp=1000 + time)
        for time, step in enumerate([5, 9, -2]):
            mlflow.log_metric("back/again", step, step, timestamp=1000 + time)
        batch = [Metric("twice", i % 3, 1000 + i // 2, i // 2) for i in (0, 0, 2, 4)]
        for _ in range(2):
            client.log_batch(run, batch, [Param("p", "1")], [RunTag("t", "1")])
        mlflow.log_metric("later", 1, synchronous=False).wait()
        read = [
            outcome(mlflow.log_param, "lr", 1e-3),
            outcome(mlflow.log_param, "lr", 1),
            outcome(client.log_batch, run, [Metric("lost", 1, 1, 1)], [Param("p", "2")]),
            outcome(mlflow.delete_tag, "gone"),
            outcome(client.get_run, "f" * 32),
            client.get_metric_history(run, "unknown"),
        ]
        try:
            with mlflow.start_run(run_name="inner", nested=True) as inner:
                raise ZeroDivisionError
        except ZeroDivisionError:
            read += [seen(inner.info.run_id), seen(run)]
    client.log_metric(run, "after the end", 1)
    with mlflow.start_run(run):
        read.append(client.get_run(run).info.status)
        mlflow.set_tag("mlflow.runName", "42")
    client.update_run(run, name="renamed")
    client.set_terminated(run, "KILLED", end_time=1234)
    read += [client.get_run(run).info.end_time, seen(run)]
    for change in (client.delete_run, client.delete_run, client.restore_run, client.restore_run):
        change(run)
        read += [client.get_run(run).info.lifecycle_stage, outcome(client.log_param, run, "q", 1)]
    return read


def searches():
    """Random filters and orders, read in pages."""
    client, draw = MlflowClient(), random.Random(1)
    ids = [client.create_experiment(f"search-{i}") for i in range(2)]
    rates, teams = ["0.1", "0.10", "1e-3", "9", "10", "auto"], ["a*", "ab", "AB", 'a"[b]\\x']
    made = []
    for i in range(24):
        run = client.create_run(draw.choice(ids), 1000 + i * 7 % 24, run_name=f"r{i}").info.run_id
        parts = [
            [Metric("val/loss", draw.choice([0.5, 1, 2, -3]), 1, 0)],
            [Param("opt.lr", draw.choice(rates))],
            [RunTag("my team", draw.choice(teams))],
        ]
        client.log_batch(run, *(part * (draw.random() < 0.8) for part in parts))
        client.set_terminated(run, draw.choice(["FINISHED", "FAILED", "KILLED"]), 2000 + i % 5)
        if i % 8 == 0:
            client.delete_run(run)
        made.append(run)
    signs = ["=", "!=", "<", "<=", ">", ">="]
    clauses = [
        *(f"metrics.`val/loss` {sign} 1" for sign in signs),
        *(f"attributes.start_time {sign} 1012" for sign in signs),
        *(f"params.\"opt.lr\" {sign} '{rate}'" for sign in signs[:2] for rate in rates),
        *(f"tags.`my team` {sign} '{team}'" for sign in signs[:2] for team in teams),
        *(f"tags.`my team` {like} 'a{end}'" for like in ("LIKE", "ILIKE") for end in "%_b"),
        "params.opt.lr LIKE '0.%'",
        "status != 'FAILED'",
        "attributes.status = 'KILLED'",
        "run_name LIKE 'r1%'",
        "tags.mlflow.runName = 'r3'",
        "end_time > 2001",
        "metrics.unknown > 0",
        "params.unknown != 'x'",
        f"run_id IN ('{made[1]}', '{made[2]}')",
        f"run_id NOT IN ('{made[1]}', 'abc')",
    ]
    keys = ["metrics.`val/loss`", "params.opt.lr", "tags.`my team`", "end_time", "metrics.unknown"]
    read = []
    for i, clause in enumerate(clauses):
        where = " AND ".join([clause, *draw.sample(clauses, i % 3 // 2)])
        order = [key + draw.choice(["", " ASC", " desc"]) for key in draw.sample(keys, i % 4)]
        query = (ids[i % 5 // 4 :], where, draw.choice([1, 1, 2, 3]), 9, order)
        names, token = [], None
        while True:
            page = client.search_runs(*query, token)
            names += [run.info.run_name for run in page]
            if not (token := page.token):
                break
        read.append((i, order, names))
    for wrong in ["metrics.x > 'a'", "metrics.x >", "a = 'b' OR c = 'd'", "nonsense = 'x'"]:
        read.append(outcome(client.search_runs, ids, wrong))
    frame = mlflow.search_runs(ids).drop(columns=["run_id", "experiment_id", "artifact_uri"])
    return [*read, frame.sort_index(axis=1).to_csv()]


def artifacts():
    mlflow.set_experiment("artifacts")
    with mlflow.start_run() as active, tempfile.TemporaryDirectory() as scratch:
        run, tree = active.info.run_id, Path(scratch, "tree")
        content = {"a b/c+.txt": b"text", "a b.bin": random.Random(1).randbytes(5 << 20), "0": b""}
        for name, data in content.items():
            (tree / name).parent.mkdir(parents=True, exist_ok=True)
            (tree / name).write_bytes(data)
        mlflow.log_artifacts(tree, "tree")
        mlflow.log_text("first", "note.txt")
        mlflow.log_text("second", "note.txt")
        mlflow.log_dict({"x": [1]}, "deep/er/config.json")
        for _ in range(2):
            mlflow.log_table({"word": ["a"]}, "table.json")
        mlflow.log_input(mlflow.data.from_pandas(pd.DataFrame({"x": [1]}), name="xs"), "train")
        fetch = mlflow.artifacts.download_artifacts
        copy = Path(fetch(run_id=run, artifact_path="tree", dst_path=f"{scratch}/copy"))
        assert {name: (copy / name).read_bytes() for name in content} == content
        (used,) = mlflow.get_run(run).inputs.dataset_inputs
        return [
            files_of(run),
            files_of(run, "note.txt"),
            mlflow.artifacts.load_text(f"runs:/{run}/note.txt"),
            mlflow.artifacts.load_dict(mlflow.get_artifact_uri("deep/er/config.json")),
            mlflow.load_table("table.json", [run]).to_csv(),
            outcome(fetch, run_id=run, artifact_path="absent", dst_path=scratch),
            (used.dataset.to_dictionary(), used.tags),
        ]


def models():
    client = MlflowClient()
    mlflow.set_experiment("models")

    def log(slope):
        fitted = LinearRegression().fit([[0], [1]], [0, slope])
        options = {"name": "line", "params": {"slope": slope}, "pip_requirements": []}
        return mlflow.sklearn.log_model(fitted, **options)

    def predicted(uri):
        return round(float(mlflow.sklearn.load_model(uri).predict([[3]])[0]))

    logged = []
    for slope in (2, 5):
        with mlflow.start_run() as run:
            mlflow.log_param("data", "two points")
            logged.append(log(slope))
            mlflow.log_metric("error", 1 / slope, model_id=logged[-1].model_id)
    alone = log(7)
    client.set_logged_model_tags(alone.model_id, {"keep": "1", "drop": "2"})
    client.delete_logged_model_tag(alone.model_id, "drop")

    def found(**query):
        return [
            (m.name, str(m.status), m.params, m.tags, [(p.key, p.value) for p in m.metrics or []])
            for m in mlflow.search_logged_models(output_format="list", **query)
        ]

    read = [
        [predicted(model.model_uri) for model in [*logged, alone]],
        predicted(f"runs:/{run.info.run_id}/line"),
        list(files_of(run.info.run_id, "line")),
        files_of(run.info.run_id),
        [
            m.model_id == logged[1].model_id
            for m in client.get_run(run.info.run_id).outputs.model_outputs
        ],
        found(),
        found(filter_string="metrics.error < 1", order_by=[{"field_name": "metrics.error"}]),
        found(filter_string="params.slope = '2'"),
    ]
    client.delete_logged_model(alone.model_id)
    return [*read, len(found()), outcome(client.get_logged_model, alone.model_id)]


class Line(lightning.LightningModule):
    def __init__(self, rate):
        super().__init__()
        self.save_hyperparameters()
        self.layer = torch.nn.Linear(1, 1)

    def training_step(self, x):
        loss = (self.layer(x) - 2 * x).square().mean()
        self.log("train_loss", loss)
        return loss

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), self.hparams.rate)


def lightning_fit():
    torch.manual_seed(0)
    with tempfile.TemporaryDirectory() as scratch:
        logger = MLFlowLogger("lightning", "fit", mlflow.get_tracking_uri(), log_model=True)
        lightning.Trainer(
            max_epochs=2,
            logger=logger,
            log_every_n_steps=1,
            callbacks=lightning.pytorch.callbacks.ModelCheckpoint(scratch),
            enable_progress_bar=False,
            enable_model_summary=False,
        ).fit(Line(0.1), torch.utils.data.DataLoader(torch.rand(16, 1), 4))
    return [seen(logger.run_id), [list(names) for names in files_of(logger.run_id).values()]]
