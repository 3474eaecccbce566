"""Every verb, as a whole process, on a very large store and on a small one."""

import argparse
import re
import shlex
import shutil
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path

from benchmarks.harness import QUICKSTART, ROOT, Reprise, Result, fresh_store
from benchmarks.tracking.client import client
from benchmarks.usage import seconds, timed

# A word in braces is filled in. No run trains: each waits for `idle`, which is stopped.
SWEEP = "sweep quickstart.yaml 'seed=range(0,{trials})' --after idle"

# Run in this order, and the fastest of three turns counts.
REPEATED = [
    "submit quickstart.yaml name=new{turn} --after idle",
    "priority new{turn} 1",
    "stop new{turn}",
    "resume new{turn}",
    "fork trained --after idle",
    "submit quickstart.yaml --dry-run",
    "init points.csv --target arm",
    "predict trained points.csv",
    "evaluate trained points.csv",
    "generate writer --length 10",
    "wait trained",
    "logs long",
    "list",
    "list --where 'm0 > 0.5 and p0 != 0' --sort m1",
    "keys",
    "queue",
    "show long",
    "compare trained long",
    "plot long",
    "checkpoints trained",
    "export trained -o weights.safetensors",
    "files trained points.csv --add points.csv",
    "tag long seen",
    "note long Seen.",
    "rename long --experiment turn{turn}",
    "pin trained",
    "delete long",
    "restore long",
    "completion bash -- list --sort m",
    "sweep list",
    "sweep show 1",
    "ui --port 0",
    "server status",
    "server stop",
    "server start",
]
# These go through all of a series, a sweep or the store, so one turn is enough.
ONCE = [
    "import mlflow {source}",
    "list --csv",
    "metrics long --csv",
    "watch long",
    SWEEP,
    "sweep priority 1 5",
    "sweep stop 1",
    "sweep delete 1",
    "sweep restore 1",
    "sweep resume 1",
    "sweep stop 2",
    "sweep delete 2",
    "gc",
    "backup backup.db",
    "check",
]


def require_every_verb(reprise: Reprise) -> None:
    offered = set(re.findall(r"(?m)^  ([a-z]+)  ", reprise("--help")))
    in_table = {line.split()[0] for line in REPEATED + ONCE}
    if offered != in_table:
        raise RuntimeError(f"the table and `reprise --help` differ in {offered ^ in_table}")


def fill(reprise: Reprise, runs: int) -> None:
    shutil.copy(QUICKSTART, ".")
    Path("points.csv").write_text(
        "x,y,arm\n" + "".join(f"{i},{i / 7},{i % 3}\n" for i in range(99))
    )
    reprise.submit("quickstart.yaml", "name=trained", "train.epochs=1", "-f")
    writer = [ROOT / "examples/shakespeare-lstm.yaml", f"data.train={ROOT / 'LICENSE'}"]
    reprise.submit(*writer, "name=writer", "train.steps=1", "train.samples=null", "-f")
    reprise.submit("quickstart.yaml", "name=idle", "train.steps=1e12")
    reprise("stop", "idle")
    client(reprise, "seed", runs)
    client(reprise, "log", "long", 100 * runs, 10_000)
    reprise(*shlex.split(SWEEP.format(trials=runs // 10)))


def milliseconds(reprise: Reprise, line: str, **words: object) -> float:
    verb, *args = shlex.split(line.format(**words))

    def serve() -> None:
        with reprise.ui(*args):
            pass

    if verb == "ui":
        return 1000 * seconds(serve)
    return 1000 * timed([reprise.program, verb, *args], reprise.env)[0]


def time_all(runs: int, source: str, token: str) -> dict[str, float]:
    """With that many runs, a series of 100 times as many points, and sweeps of a tenth as many."""
    with fresh_store() as reprise, chdir(reprise.folder):
        reprise.env["MLFLOW_TRACKING_TOKEN"] = token
        fill(reprise, runs)
        turns = [[milliseconds(reprise, line, turn=turn) for line in REPEATED] for turn in range(3)]
        best = dict(zip(REPEATED, map(min, *turns), strict=True))
        return best | {
            line: milliseconds(reprise, line, source=source, trials=runs // 10) for line in ONCE
        }


def verbs(options: argparse.Namespace) -> Iterator[Result]:
    # Another store's gateway is the MLflow server from which to import.
    with fresh_store() as other, other.ui("--port", 0) as source:
        require_every_verb(other)
        client(other, "seed", 10)
        small, large = (time_all(runs, source.url, source.token) for runs in (100, options.runs))
    for line, taken in large.items():
        notes = {"with 100 runs": f"{small[line]:.0f}"}
        yield Result(f"verbs/{line}", taken, None, "ms", notes=notes)
