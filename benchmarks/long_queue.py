"""What a long queue costs the commands that use it."""

import argparse
import statistics
from collections.abc import Callable, Iterator

from benchmarks.harness import QUICKSTART, Result, fresh_store
from benchmarks.usage import seconds


def _queue_costs(waiting: int, rounds: int) -> dict[str, float]:
    with fresh_store() as reprise:
        reprise.env["REPRISE_CORES"] = "1"
        # It holds the one core, so all else waits; and each urgent run preempts it.
        reprise("submit", QUICKSTART, "train.steps=1e12")
        reprise("sweep", QUICKSTART, f"seed=range(0,{waiting})")

        def dispatch() -> float:
            run = reprise.submit(QUICKSTART, "train.steps=1", "--priority=1")
            reprise("wait", run)
            shown = reprise.show(run)
            return float(shown["start_time"] - shown["create_time"])

        actions: dict[str, Callable[[], float]] = {
            "submit": lambda: seconds(lambda: reprise("submit", QUICKSTART)),
            "list": lambda: seconds(lambda: reprise("list")),
            "queue": lambda: seconds(lambda: reprise("queue")),
            "preempt": dispatch,
        }
        return {
            name: 1e3 * statistics.median(action() for _ in range(4 * rounds))
            for name, action in actions.items()
        }


def queue(options: argparse.Namespace) -> Iterator[Result]:
    """Whole commands with 10,000 runs queued, beside the same with 50."""
    long, short = (_queue_costs(waiting, options.rounds) for waiting in (10_000, 50))
    for name in long:
        yield Result(f"queue/{name}", long[name], short[name], "ms")
