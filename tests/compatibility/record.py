"""Records what a release stores and serves: python -m tests.compatibility.record VERSION."""

import gzip
import json
import shutil
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

from benchmarks.harness import ROOT, fresh_store
from tests.compatibility.answers import answers

SPEC = """
data: {train: table.csv}
model:
  inputs:
    - columns: [amount]
    - {columns: kind, category: {}}
    - {columns: words, text: {}, layers: [{embedding: 4}, {gru: 4}, global_pool]}
  trunk: [{dense: 8}, batch_norm, tanh, {dropout: 0.1}]
  heads: [{target: label, task: classification}]
optimizer: {algorithm: adamw, lr: 0.01, schedule: {step: {stepsize: 15, gamma: 0.5}}}
train: {epochs: 3, batch_size: 10}
checkpoint: {every_steps: 11, keep: 3}
"""
OUTSIDE = {
    "name": "outside",
    "experiment": "scripts",
    "log": {
        "parameters": {"lr": "0.50"},
        "keyed_tags": {"team": "vision"},
        "points": {
            "names": ["loss"],
            "name_indexes": [0, 0, 0, 0],
            "steps": [2, 2, 1, 3],
            "values": [0.1, "NaN", "-Infinity", 0.3],
        },
    },
}


def fill(reprise):
    rows = [f"{i % 17},k{i % 3},w{i % 5} w{i % 7},{'ab'[i % 17 > 8]}" for i in range(120)]
    table, spec = reprise.folder / "table.csv", reprise.folder / "spec.yaml"
    table.write_text("\n".join(["amount,kind,words,label", *rows]))
    spec.write_text(SPEC)

    reprise("submit", spec, "tags=[baseline]", "-f")
    reprise("note", 1, "Kept for its snapshots.")
    reprise("files", 1, "data/table.csv", "--add", table)
    reprise("fork", 1, "--from", "best", "optimizer.lr=0.03", "-f")
    reprise("resume", 2, "--from", 22, "train.epochs=4", "-f")
    reprise("submit", spec, "name=deleted", "-f")
    reprise("delete", 3)
    reprise("sweep", spec, "optimizer.lr=choice(1e-5,1e-3,0.03)", "--asha", "-f")
    paused = reprise.ask("list", "--where", "state = stopped")[0]["id"]
    reprise("submit", spec, "name=waiting", "--after", paused, "--priority", 5)
    socket = f"unix://{reprise.home}/run/server.sock"
    for call, request in (("OpenRun", OUTSIDE), ("EndRun", {"run": "outside"})):
        method = f"reprise.v1.RepriseService/{call}"
        subprocess.check_output(
            ["grpcurl", "-plaintext", "-d", json.dumps(request), socket, method]
        )


def record(folder):
    folder.mkdir()
    # A run notes the folder from which it was submitted.
    with fresh_store() as reprise, chdir(reprise.folder):
        fill(reprise)
        shutil.copy(reprise.folder / "table.csv", folder)
        reprise("backup", backup := reprise.folder / "backup.db")
        (folder / "reprise.db.gz").write_bytes(gzip.compress(backup.read_bytes()))
        (folder / "answers.json.gz").write_bytes(
            gzip.compress(json.dumps(answers(reprise)).encode())
        )
    image = ["--exclude-source-info", "--path", "reprise/v1", "-o", folder / "api.binpb.gz"]
    subprocess.check_call(["buf", "build", *image], cwd=ROOT / "proto")


record(Path(__file__).resolve().with_name(sys.argv[1]))
