"""What TLS and the token cost a client, beside the Unix socket of the same server."""

import argparse
import shlex
from collections.abc import Iterator

from benchmarks.harness import QUICKSTART, Result, fresh_store
from benchmarks.usage import medians, timed


def remote(options: argparse.Namespace) -> Iterator[Result]:
    with fresh_store() as reprise:
        # This address stays on the machine, and has TLS all the same.
        printed = reprise("server", "start", "--listen", "127.0.0.2:0")
        over_tls = reprise.env | dict(word.split("=") for word in shlex.split(printed)[1:])
        wide = "model.trunk=[{dense: 3000}, {dense: 3000}]"
        reprise("submit", QUICKSTART, wide, "train.steps=1", "-f")
        commands = {
            "remote-show": ["show", "1"],
            "remote-export": ["export", "1", "-o", str(reprise.folder / "weights.safetensors")],
        }
        for name, words in commands.items():
            turns: list[tuple[float, ...]] = [
                tuple(timed([reprise.program, *words], env)[0] for env in (over_tls, reprise.env))
                for _ in range(options.rounds)
            ]
            tls, socket = medians(turns)
            yield Result(name, tls * 1000, None, "ms", notes={"socket": f"{socket * 1000:.4g}"})
