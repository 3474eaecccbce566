"""Runs clang-tidy on each unity file of a build: python scripts/tidy.py BUILD CACHE [PART].

A file that passed is not checked again until it, something that it includes, its flags or the
configuration changes. With PART, only files whose path holds it are checked.
"""

import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

BUILD, CACHE, PART = Path(sys.argv[1]), Path(sys.argv[2]), "".join(sys.argv[3:])
SETTINGS = Path(".clang-tidy").read_bytes() + subprocess.check_output(["clang-tidy", "--version"])


def passes(entry: dict[str, str]) -> bool:
    compiler, *flags = shlex.split(entry["command"].split(" -o ")[0])
    source = subprocess.check_output([compiler, *flags, "-E", "-C", "-P", entry["file"]])
    inputs = (SETTINGS + source + str(flags).encode()).replace(bytes(Path.cwd()), b"")
    mark = CACHE / hashlib.sha256(inputs).hexdigest()
    if mark.exists():
        return True
    # The flags are GCC's, and so are the libraries that it finds unasked.
    prefix, target = Path(compiler).parent.parent, "x86_64-conda-linux-gnu"
    flags += [
        f"--gcc-toolchain={prefix}",
        f"--target={target}",
        f"--sysroot={prefix}/{target}/sysroot",
    ]
    flags += [f"-isystem{prefix}/include", "-w"]
    command = ["clang-tidy", "--quiet", "--config-file=.clang-tidy", entry["file"], "--", *flags]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode == 0:
        mark.touch()
    else:
        print(done.stdout, done.stderr, flush=True)
    return done.returncode == 0


def is_ours(file: str) -> bool:
    """False for generated code, which stands in the build folder beside the unity files."""
    return PART in file and ("/Unity/" in file or not Path(file).is_relative_to(BUILD.resolve()))


CACHE.mkdir(parents=True, exist_ok=True)
entries = json.loads((BUILD / "compile_commands.json").read_text())
with ThreadPoolExecutor(os.process_cpu_count()) as pool:
    results = list(pool.map(passes, [entry for entry in entries if is_ours(entry["file"])]))
sys.exit(not all(results) if results else f"no unity file has {PART!r} in its path")
