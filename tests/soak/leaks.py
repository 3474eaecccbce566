"""Whether a server's memory, descriptors and write-ahead log stay flat."""

import os
import statistics

from benchmarks.usage import memory_mb

# A ceiling, and what two jobs and two watchers at their busiest may add.
BOUNDS = {"memory, MB": (64, 12), "descriptors": (64, 16), "WAL, MB": (64, 32)}
if "ASAN_OPTIONS" in os.environ:  # It keeps freed memory, and finds leaks by itself.
    del BOUNDS["memory, MB"]


def usage(server, home):
    return {
        "memory, MB": memory_mb(server, "RssAnon"),
        "descriptors": len(os.listdir(f"/proc/{server}/fd")),
        "WAL, MB": (home / "reprise.db-wal").stat().st_size / 2**20,
    }


def expect_flat(samples):
    third = len(samples) // 3
    for name, (ceiling, slack) in BOUNDS.items():
        values = [sample[name] for sample in samples]
        early, late = (statistics.median(part) for part in (values[:third], values[-third:]))
        print(f"{name}: {early:.0f} early, {late:.0f} late, {max(values):.0f} at most")
        assert 0 < max(values) <= ceiling, f"{name} is not within {ceiling}"
        # In a short soak the early samples are of a server whose caches have yet to fill.
        assert third < 50 or late <= early + slack, f"{name} grows"
