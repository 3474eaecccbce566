"""What a process or a store takes. The peers' scripts use it too."""

import re
import time
from collections.abc import Callable
from pathlib import Path


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def folder_bytes(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())


def resident_mb(pid: int) -> float:
    """Of a process and all its descendants."""
    process = Path(f"/proc/{pid}")
    own = re.findall(r"VmRSS:\s+(\d+)", (process / "status").read_text())
    children = [pid for file in process.glob("task/*/children") for pid in file.read_text().split()]
    return sum(map(int, own)) / 1024 + sum(resident_mb(int(child)) for child in children)
