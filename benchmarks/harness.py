"""What benchmarks and Python tests share: the real programs, real data, and results."""

import csv
import io
import json
import os
import subprocess
import tempfile
import unittest
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
QUICKSTART = ROOT / "examples/quickstart.yaml"
FASHION = Path("/usr/share/datasets/fashion-mnist")


class Skip(unittest.SkipTest):
    """A benchmark or a test cannot run here, for the reason given."""


@dataclass
class Result:
    name: str
    ours: float
    peer: float | None
    unit: str
    threads: int = 1
    precision: str = "fp32"
    notes: dict[str, str] = field(default_factory=dict)

    @property
    def ratio(self) -> float | None:
        """Above 1 where we are ahead."""
        if self.peer is None:
            return None
        return self.ours / self.peer if self.unit.endswith("/s") else self.peer / self.ours


@dataclass
class Gateway:
    process: subprocess.Popen[str]
    url: str
    token: str


class Reprise:
    """The command line, on a store of its own."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.home = folder, folder / "home"
        self.program = os.environ.get("REPRISE_PROGRAM", str(ROOT / "build/bin/reprise"))
        self.env = {**os.environ, "REPRISE_HOME": str(self.home)}
        self.env.pop("REPRISE_SERVER", None)

    def __call__(self, *args: object) -> str:
        command = [self.program, *map(str, args)]
        done = subprocess.run(command, env=self.env, capture_output=True, text=True)
        if done.returncode != 0:
            raise RuntimeError(f"reprise {' '.join(command[1:])}: {done.stderr}")
        return done.stdout

    def beside(self, name: str) -> str:
        """Another program of the same build."""
        return str(Path(self.program).with_name(name))

    def ask(self, *args: object) -> Any:
        return json.loads(self(*args, "--json"))

    def submit(self, *args: object) -> str:
        """Returns the run's id."""
        return self("submit", *args).strip()

    def train(self, spec: dict[str, Any], *overrides: str) -> str:
        """Runs a spec to its end, and returns the run's id."""
        file = self.folder / "spec.yaml"
        file.write_text(json.dumps(spec))
        run = self.submit(file, *overrides)
        self("wait", run)
        return run

    @contextmanager
    def ui(self, *options: object) -> Iterator[Gateway]:
        command = [self.program, "ui", *map(str, options)]
        pipe = subprocess.PIPE
        with subprocess.Popen(
            command, env=self.env, stdout=pipe, stderr=pipe, text=True
        ) as process:
            try:
                assert process.stdout and process.stderr
                if not process.stdout.readline():
                    raise RuntimeError(process.stderr.read())
                url, token = (process.stdout.readline().strip().split("=")[1] for _ in range(2))
                yield Gateway(process, url, token)
            finally:
                process.terminate()

    def show(self, run: str) -> Any:
        return self.ask("show", run)

    def server_pid(self) -> int:
        return self.ask("server", "status")["pid"]

    def points(self, run: str, *metrics: str) -> list[dict[str, str]]:
        return list(csv.DictReader(io.StringIO(self("metrics", run, *metrics, "--csv"))))

    def export(self, run: str) -> Path:
        file = self.folder / f"{run}.safetensors"
        self("export", run, "--from", "latest", "-o", file)
        return file


@contextmanager
def fresh_store() -> Iterator[Reprise]:
    with tempfile.TemporaryDirectory(prefix="reprise-") as folder:
        reprise = Reprise(Path(folder))
        try:
            yield reprise
        finally:
            reprise("server", "stop")


def real_data(name: str) -> Path:
    folder = os.environ.get("REPRISE_DATA")
    if folder is None or not (Path(folder) / name).exists():
        raise Skip(f"it needs {name} under REPRISE_DATA")
    return (Path(folder) / name).resolve()
