"""Runs client.cc, which fills a store and times the public API."""

import subprocess

from benchmarks.harness import Reprise


def client(reprise: Reprise, *args: object) -> list[float]:
    command = [reprise.beside("tracking_client"), *map(str, args)]
    return [float(line) for line in subprocess.check_output(command, env=reprise.env).split()]
