"""Times Reprise beside its peers, in turns. A ratio above 1 means that Reprise is ahead."""

import argparse
import json
import statistics
import sys
from collections.abc import Callable, Iterator

from benchmarks import exported, growth, jobs, long_queue, reading, remote, sweeps, verbs
from benchmarks.harness import Result, Skip
from benchmarks.tracking import measure, stock_client
from benchmarks.training import compare

BENCHMARKS: dict[str, Callable[[argparse.Namespace], Iterator[Result]]] = {
    **compare.BENCHMARKS,
    **exported.BENCHMARKS,
    "growth": growth.growth,
    **jobs.BENCHMARKS,
    **reading.BENCHMARKS,
    "remote": remote.remote,
    **sweeps.BENCHMARKS,
    "queue": long_queue.queue,
    "verbs": verbs.verbs,
    "tracking": measure.tracking,
    "mlflow": stock_client.stock_client,
}


def describe(result: Result) -> str:
    peer = "" if result.peer is None else f"peer {result.peer:9.4g}  {result.ratio:6.2f}×"
    notes = ", ".join(f"{name} {value}" for name, value in result.notes.items())
    return (
        f"{result.name:14} {result.threads} thread(s) {result.precision}  "
        f"ours {result.ours:9.4g} {result.unit:9} {peer:23}  {notes}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("names", nargs="*", choices=list(BENCHMARKS), help="default: all")
    parser.add_argument("--json", action="store_true", help="print an array of results")
    parser.add_argument("--rounds", type=int, default=5, help="turns to take the median of")
    parser.add_argument("--runs", type=int, default=100_000, help="in a large store")
    compare.add_options(parser)
    options = parser.parse_args()

    results = []
    for name in options.names or BENCHMARKS:
        try:
            for result in BENCHMARKS[name](options):
                print(describe(result), file=sys.stderr if options.json else sys.stdout, flush=True)
                results.append(result)
        except Skip as reason:
            print(f"{name}: skipped, because {reason}", file=sys.stderr)

    if options.json:
        keys = ["name", "threads", "precision", "ours", "peer", "unit", "ratio"]
        print(json.dumps([{key: getattr(result, key) for key in keys} for result in results]))
        return
    training = [result for result in results if result.name in compare.BENCHMARKS]
    for threads, precision in sorted({(result.threads, result.precision) for result in training}):
        alike = [r.ratio or 0 for r in training if (r.threads, r.precision) == (threads, precision)]
        mean = statistics.geometric_mean(alike)
        print(f"geometric mean of {len(alike)}, {threads} thread(s), {precision}: {mean:.2f}×")


main()
