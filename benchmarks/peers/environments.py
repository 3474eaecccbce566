"""Where the peers are installed, and the settings under which they run."""

import os
import subprocess
from functools import cache

from benchmarks.harness import ROOT


@cache
def peer_python(name: str) -> str:
    """The interpreter of NAME.yml here, which is installed on first use."""
    script = (
        'source scripts/lib/environment.sh && install_environment "benchmarks/peers/$1.yml" '
        '"$cache/$1" && echo "$cache/$1/bin/python"'
    )
    return subprocess.check_output(["bash", "-c", script, "-", name], cwd=ROOT, text=True).strip()


def peer_env(threads: int) -> dict[str, str]:
    """A peer at its best: its own kernels, freed memory kept, huge pages, and no telemetry."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("OPENBLAS_")}
    return env | {
        "OMP_NUM_THREADS": str(threads),
        "MALLOC_MMAP_THRESHOLD_": str(1 << 30),
        "MALLOC_TRIM_THRESHOLD_": str(1 << 30),
        "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",
        "MLFLOW_DISABLE_TELEMETRY": "true",
        "DO_NOT_TRACK": "true",
        "PYTHONPATH": str(ROOT),
    }
