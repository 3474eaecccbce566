"""The time, memory and disk that things take. The peers' scripts and the soak use it too."""

import re
import statistics
import subprocess
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path


def medians(turns: Iterable[Sequence[float]]) -> list[float]:
    """Of each figure, over turns that each give the same figures."""
    return [statistics.median(values) for values in zip(*turns, strict=True)]


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def seconds_each(work: Callable[[], object], duration: float) -> float:
    """The mean, from repeating it for about that long."""
    count, began = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - began) < duration:
        work()
        count += 1
    return elapsed / count


def timed(command: Sequence[object], env: dict[str, str]) -> tuple[float, float]:
    """A command's seconds, and its peak memory in MB."""
    began = time.perf_counter()
    process = subprocess.Popen(
        [*map(str, command)], env=env, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    )
    # What wait4 reports would include the memory of this process, from before the exec.
    memory = 0.0
    with ThreadPoolExecutor() as pool:
        ended = pool.submit(process.communicate)
        while not wait([ended], 0.05).done:
            memory = max(memory, memory_mb(process.pid, "VmHWM"))
    if process.returncode != 0:
        raise RuntimeError(f"{command}: {ended.result()[1]}")
    return time.perf_counter() - began, memory


def _proc(pid: int, file: str) -> str:
    """Empty for a process that has ended."""
    with suppress(FileNotFoundError, ProcessLookupError):
        return Path(f"/proc/{pid}/{file}").read_text()
    return ""


def is_alive(pid: int) -> bool:
    return re.search(r"State:\s+[^ZX\s]", _proc(pid, "status")) is not None


def children(pid: int) -> list[int]:
    threads = Path(f"/proc/{pid}").glob("task/*")
    lists = (_proc(pid, f"task/{thread.name}/children") for thread in threads)
    return [int(child) for listed in lists for child in listed.split()]


def memory_mb(pid: int, field: str) -> float:
    """A field of /proc/PID/status, such as VmHWM for the peak; 0 for a process that is ending."""
    return sum(map(int, re.findall(rf"{field}:\s+(\d+)", _proc(pid, "status")))) / 1024


def resident_mb(pid: int) -> float:
    """Of a process and all its descendants."""
    return memory_mb(pid, "VmRSS") + sum(map(resident_mb, children(pid)))


def folder_bytes(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())
