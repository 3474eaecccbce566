"""Time and memory for each kind of input, at a usual size and at ten times that."""

import argparse
import json
import multiprocessing
import resource
import struct
import subprocess
import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from benchmarks.harness import QUICKSTART, ROOT, Reprise, Result, fresh_store

Command = list[object]
# Writes an input of some size, and returns the commands that take it in.
Case = Callable[[Reprise, int], list[Command]]

SOCKET = "run/server.sock"
ONE_STEP = ["train.steps=1", "-f"]


def write(file: Path, lines: Iterable[str]) -> Path:
    file.write_text("\n".join(lines) + "\n")
    return file


def learn(reprise: Reprise, data: Path, target: str = "y") -> list[Command]:
    return [[reprise.program, "submit", data, "--target", target, *ONE_STEP]]


def numbers(rows: int, columns: int) -> np.ndarray:
    return np.random.default_rng(0).random((rows, columns)).round(4)


def call(reprise: Reprise, method: str, request: object) -> Command:
    address = f"unix://{reprise.home / SOCKET}"
    body = json.dumps(request, separators=(",", ":"))
    return ["grpcurl", "-plaintext", "-d", body, address, f"reprise.v1.RepriseService/{method}"]


def table(reprise: Reprise, rows: int, columns: int) -> list[Command]:
    file = reprise.folder / "table.csv"
    header = ",".join([*(f"x{i}" for i in range(1, columns)), "y"])
    np.savetxt(file, numbers(rows, columns), "%g", ",", header=header, comments="")
    return learn(reprise, file)


def categories(reprise: Reprise, count: int, columns: int) -> list[Command]:
    header = "".join(f"x{j}," for j in range(columns)) + "y"
    rows = (
        "".join(f"c{i % count}-{j}," for j in range(columns)) + str(i % 2) for i in range(5 * count)
    )
    return learn(reprise, write(reprise.folder / "table.csv", [header, *rows]))


def text(reprise: Reprise, rows: int) -> list[Command]:
    words = np.random.default_rng(0).integers(rows, size=(rows, 20)).tolist()
    lines = (f"w{' w'.join(map(str, row))},{row[0] % 2}" for row in words)
    return learn(reprise, write(reprise.folder / "table.csv", ["x,y", *lines]))


def running_text(reprise: Reprise, characters: int) -> list[Command]:
    file = write(reprise.folder / "text.txt", [f"{i:09}" for i in range(characters // 10)])
    spec = ROOT / "examples/shakespeare-lstm.yaml"
    small = "model.trunk=[{lstm: 8}]"
    return [[reprise.program, "submit", spec, f"data.train={file}", small, *ONE_STEP]]


def json_lines(reprise: Reprise, rows: int) -> list[Command]:
    lines = (json.dumps(dict(zip("abcdy", row, strict=True))) for row in numbers(rows, 5).tolist())
    return learn(reprise, write(reprise.folder / "table.jsonl", lines))


def trees(reprise: Reprise, count: int, depth: int) -> list[Command]:
    lines = (f"({i % 5} (2 w{i}) " * depth + "(2 end)" + ")" * depth for i in range(count))
    data = f"data.train={write(reprise.folder / 'trees.txt', lines)}"
    small = ["model.inputs.0.layers.0.embedding.size=8", "model.trunk=[{tree_lstm: 8}]"]
    spec = ROOT / "examples/sst-tree-lstm.yaml"
    return [[reprise.program, "submit", spec, data, *small, *ONE_STEP]]


def array(reprise: Reprise, rows: int) -> list[Command]:
    np.save(file := reprise.folder / "table.npy", numbers(rows, 10).astype("float32"))
    return learn(reprise, file, "column10")


def png(pixels: np.ndarray) -> bytes:
    def chunk(body: bytes) -> bytes:
        return (len(body) - 4).to_bytes(4) + body + zlib.crc32(body).to_bytes(4)

    header = b"IHDR" + struct.pack(">IIBBBBB", *pixels.shape[::-1], 8, 0, 0, 0, 0)
    data = b"IDAT" + zlib.compress(b"".join(b"\0" + row.tobytes() for row in pixels))
    return b"\x89PNG\r\n\x1a\n" + chunk(header) + chunk(data) + chunk(b"IEND")


def images(reprise: Reprise, count: int) -> list[Command]:
    for i, pixels in enumerate(np.random.default_rng(0).integers(256, size=(count, 32, 32))):
        file = reprise.folder / f"photos/{i % 10}/{i}.png"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(png(pixels.astype("uint8")))
    return learn(reprise, reprise.folder / "photos", "label")


def data_files(reprise: Reprise, count: int) -> list[Command]:
    rows = ["x,y,arm", *(f"{i},{i % 7},{i % 3}" for i in range(100))]
    files = ",".join(str(write(reprise.folder / f"{i}.csv", rows)) for i in range(count))
    return [[reprise.program, "submit", QUICKSTART, f"data={{train: [{files}]}}", *ONE_STEP]]


def layers(reprise: Reprise, count: int) -> list[Command]:
    trunk = f"model.trunk=[{'{dense: 8}, ' * count}]"
    return [[reprise.program, "submit", QUICKSTART, trunk, *ONE_STEP]]


def overrides(reprise: Reprise, count: int) -> list[Command]:
    trunk = f"model.trunk=[{'{dense: 8}, ' * count}]"
    changes = [f"model.trunk.{i}.dense.units=4" for i in range(count)]
    return [[reprise.program, "submit", QUICKSTART, trunk, *changes, *ONE_STEP]]


def trials(reprise: Reprise, count: int) -> list[Command]:
    """They wait for a run that never ends, so that none trains."""
    return [
        call(reprise, "OpenRun", {}),
        [reprise.program, "sweep", QUICKSTART, f"seed=range(0,{count})", "--after", 1],
        [reprise.program, "sweep", "show", 1, "--json"],
    ]


def filter_terms(reprise: Reprise, count: int) -> list[Command]:
    runs = [{"open": {"log": {"parameters": {"lr": str(i)}}}} for i in range(1000)]
    terms = " and ".join(f"lr != {i}" for i in range(count))
    return [
        call(reprise, "ImportRuns", {"runs": runs}),
        [reprise.program, "list", "--where", terms, "--csv"],
    ]


def logged(reprise: Reprise, log: object) -> list[Command]:
    reads: list[Command] = [["show", 1], ["list", "--json"], ["keys"], ["metrics", 1, "--csv"]]
    return [call(reprise, "OpenRun", {"log": log}), *([reprise.program, *read] for read in reads)]


def tags(reprise: Reprise, count: int) -> list[Command]:
    return logged(reprise, {"keyed_tags": {f"t{i}": str(i) for i in range(count)}})


def metric_names(reprise: Reprise, count: int) -> list[Command]:
    names = {"names": [f"m{i}" for i in range(count)], "name_indexes": list(range(count))}
    return logged(reprise, {"points": {**names, "steps": [1] * count, "values": [1] * count}})


def stored_files(reprise: Reprise, count: int) -> list[Command]:
    files: Command = [reprise.program, "files", 1]
    return [
        call(reprise, "OpenRun", {}),
        *([*files, f"out/{i}", "--add", QUICKSTART] for i in range(count)),
        [*files, "-o", reprise.folder / "fetched"],
    ]


CASES: dict[str, tuple[int, Case]] = {
    "least": (10, lambda reprise, rows: table(reprise, rows, 2)),
    "csv-rows": (200_000, lambda reprise, rows: table(reprise, rows, 10)),
    "csv-columns": (1000, lambda reprise, columns: table(reprise, 200, columns)),
    "categories": (20_000, lambda reprise, count: categories(reprise, count, 1)),
    "category-columns": (500, lambda reprise, columns: categories(reprise, 20, columns)),
    "text": (20_000, text),
    "running-text": (1_000_000, running_text),
    "json-lines": (100_000, json_lines),
    "trees": (10_000, lambda reprise, count: trees(reprise, count, 20)),
    "tree-depth": (190, lambda reprise, depth: trees(reprise, 1000, depth)),
    "npy-rows": (200_000, array),
    "images": (2000, images),
    "data-files": (200, data_files),
    "layers": (200, layers),
    "overrides": (200, overrides),
    "trials": (1000, trials),
    "filter-terms": (20, filter_terms),
    "tags": (100, tags),
    "metric-names": (500, metric_names),
    "stored-files": (20, stored_files),
}


def cost(reprise: Reprise, commands: list[Command]) -> tuple[float, float]:
    """The processor seconds of a server, its workers and the commands, and the peak MB of the
    largest. These count all that this process has ever started, so it must be a new one."""
    serve = [reprise.program, "server", "run"]
    with subprocess.Popen(serve, env=reprise.env, stderr=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None and not (reprise.home / SOCKET).exists():
                time.sleep(0.01)
            for command in commands:
                words = list(map(str, command))
                done = subprocess.run(words, env=reprise.env, capture_output=True, text=True)
                if done.returncode != 0:
                    raise RuntimeError(done.stderr)
        finally:
            server.terminate()
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def measure(case: Case, size: int) -> tuple[float, float]:
    spawn = multiprocessing.get_context("spawn")
    with fresh_store() as reprise, ProcessPoolExecutor(1, spawn) as fresh:
        return fresh.submit(cost, reprise, case(reprise, size)).result()


def growth(options: argparse.Namespace) -> Iterator[Result]:
    for name, (size, case) in CASES.items():
        for scaled in size, 10 * size:
            seconds, megabytes = measure(case, scaled)
            notes = {"size": f"{scaled:,}", "MB": f"{megabytes:.0f}"}
            yield Result(name, seconds, None, "CPU s", notes=notes)
