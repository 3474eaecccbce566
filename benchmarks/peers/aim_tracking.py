"""Times Aim on a local repository, with no server between. Prints the figures as JSON."""

import json
import random
import sys
from pathlib import Path

from aim import Run
from aim.storage.context import Context

from benchmarks.usage import folder_bytes, seconds

POINTS = 100_000


def main(folder: Path) -> None:
    run = Run(repo=str(folder), system_tracking_interval=None, capture_terminal_logs=False)
    empty = folder_bytes(folder)

    def log() -> None:
        for step in range(POINTS):
            run.track(random.random(), "loss", step)

    def read() -> None:
        assert len(run.get_metric("loss", Context({})).values.sparse_numpy()[1]) == POINTS

    figures = {"log": POINTS / seconds(log), "read": seconds(read)}
    run.close()
    print(json.dumps(figures | {"size": (folder_bytes(folder) - empty) / POINTS}))


main(Path(sys.argv[1]))
