"""All that the command line tells of a store."""

import hashlib


def answers(reprise):
    ask = reprise.ask

    def digest(*args):
        file = reprise.folder / "fetched"
        reprise(*args, "-o", file)
        # A safetensors header names the version that exported it.
        contents = file.read_bytes()
        start = 8 + int.from_bytes(contents[:8], "little") if args[0] == "export" else 0
        file.unlink()
        return hashlib.sha256(contents[start:]).hexdigest()

    def about(run):
        snapshots, files = ask("checkpoints", run), ask("files", run)
        return {
            "show": ask("show", run),
            "points": reprise("metrics", run, "--all", "--csv").splitlines(),
            "log": ask("logs", run, "--all"),
            "snapshots": snapshots,
            "weights": [digest("export", run, "--whole", "--from", s["step"]) for s in snapshots],
            "files": files,
            "contents": [digest("files", run, file["path"]) for file in files],
        }

    query = "optimizer.lr < 0.02 and max.val/accuracy > 0 or tag = baseline or lr = 0.5"
    return {
        "runs": [about(run["id"]) for run in ask("list")],
        "deleted": ask("list", "--deleted"),
        "found": [run["id"] for run in ask("list", "--where", query, "--sort", "val/loss")],
        "sweeps": [ask("sweep", "show", sweep["id"]) for sweep in ask("sweep", "list")],
    }
