"""A sweep of the `table` model in 2 processes: python optuna_sweep.py CSV TRIALS EPOCHS PRUNES.

TRIALS is a JSON file with each trial's parameters. Prints the best validation loss and the steps.
"""

import json
import multiprocessing
import sys
import tempfile
from pathlib import Path

import numpy as np
import optuna
import torch
from optuna.storages.journal import JournalFileBackend, JournalStorage
from torch import nn

TRIALS = json.loads(Path(sys.argv[2]).read_text())
EPOCHS, PRUNES = int(sys.argv[3]), sys.argv[4] == "True"
PROCESSES = 2

table = torch.tensor(np.loadtxt(sys.argv[1], np.float32, delimiter=",", skiprows=1))
table = (table - table.mean(0)) / table.std(0)
held, known = table[: len(table) // 10], table[len(table) // 10 :]


def objective(trial: optuna.Trial) -> float:
    rate = trial.suggest_float("optimizer.lr", 1e-4, 1e-1, log=True)
    batch = trial.suggest_categorical("train.batch_size", [32, 64, 128])
    hidden = [nn.Linear(11, 64), nn.ReLU(), nn.Linear(64, 64), nn.ReLU()]
    model = nn.Sequential(*hidden, nn.Linear(64, 1))
    optimizer = torch.optim.Adam(model.parameters(), rate, fused=True)
    best, steps = float("inf"), 0
    for epoch in range(1, EPOCHS + 1):
        rows = known[torch.randperm(len(known))]
        for x, y in zip(rows[:, :-1].split(batch), rows[:, -1:].split(batch), strict=True):
            nn.functional.mse_loss(model(x), y).backward()
            optimizer.step()
            optimizer.zero_grad()
            steps += 1
        with torch.no_grad():
            best = min(best, float(nn.functional.mse_loss(model(held[:, :-1]), held[:, -1:])))
        if PRUNES and epoch < EPOCHS:
            trial.report(best, epoch)
            if trial.should_prune():
                trial.set_user_attr("steps", steps)
                raise optuna.TrialPruned
    trial.set_user_attr("steps", steps)
    return best


def open_study(journal: str) -> optuna.Study:
    return optuna.create_study(
        study_name="table",
        storage=JournalStorage(JournalFileBackend(journal)),
        sampler=optuna.samplers.RandomSampler(),
        pruner=optuna.pruners.SuccessiveHalvingPruner(min_resource=1, reduction_factor=3),
        load_if_exists=True,
    )


def work(journal: str) -> None:
    study = open_study(journal)
    while study.get_trials(deepcopy=False, states=[optuna.trial.TrialState.WAITING]):
        study.optimize(objective, n_trials=1)


optuna.logging.set_verbosity(optuna.logging.WARNING)
torch.set_flush_denormal(True)
with tempfile.TemporaryDirectory() as folder:
    file = f"{folder}/journal"
    whole = open_study(file)
    for parameters in TRIALS:
        whole.enqueue_trial(parameters)
    # Forked once all is imported, with what the first optimizer imports.
    torch.optim.Adam([torch.zeros(1)])
    fork = multiprocessing.get_context("fork")
    workers = [fork.Process(target=work, args=[file]) for _ in range(PROCESSES)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    print(whole.best_value, sum(trial.user_attrs["steps"] for trial in whole.trials))
