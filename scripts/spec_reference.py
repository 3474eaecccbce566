"""Prints docs/spec.md from the .proto files: python scripts/spec_reference.py > docs/spec.md"""

import json
import subprocess
from pathlib import Path
from typing import Any

INTRODUCTION = """\
# Spec reference

Generated from `proto/reprise/v1` by `scripts/spec_reference.py`. [Writing a spec](specs.md)
explains the syntax. A key marked ★ can stand for its whole section, as in `dense: 64`."""

TYPES = {"BOOL": "true or false", "DOUBLE": "number", "STRING": "text"}
BOUNDS = {"min": "≥", "above": ">", "max": "≤", "below": "<"}


def load_types() -> dict[str, Any]:
    """Every message and enum by its full name, with `comment` set on each and on its members."""
    command = ["buf", "build", "--exclude-imports", "-o", "-#format=json"]
    image = json.loads(subprocess.check_output(command, cwd=Path(__file__).parent.parent / "proto"))
    members = {"file": {4: "messageType"}, "messageType": {2: "field", 4: "enumType"}}
    members["enumType"] = {2: "value"}
    types = {}
    for file in image["file"]:
        for location in file["sourceCodeInfo"]["location"]:
            part, kind, path = file, "file", location.get("path", [])
            while len(path) >= 2 and path[0] in members.get(kind, {}):
                kind = members[kind][path[0]]
                part, path = part[kind][path[1]], path[2:]
            if not path:
                part["comment"] = " ".join(location.get("leadingComments", "").split())
        for message in file.get("messageType", []):
            types[name := f".{file['package']}.{message['name']}"] = message
            types |= {f"{name}.{enum['name']}": enum for enum in message.get("enumType", [])}
    return types


def word(enum: Any, name: str) -> str:
    return name.removeprefix(enum["value"][0]["name"].removesuffix("UNSPECIFIED")).lower()


def row(field: Any, types: dict[str, Any]) -> str:
    rule = field.get("options", {}).get("[reprise.v1.rule]", {})
    inner = types.get(field.get("typeName"))
    default, meaning = field.get("defaultValue", ""), [field["comment"]]
    if inner is None:
        kind = "path" if rule.get("path") else TYPES.get(field["type"][5:], "whole number")
        kind += "".join(f", {sign} {rule[key]:g}" for key, sign in BOUNDS.items() if key in rule)
    elif "value" in inner:
        choices = {f"`{word(inner, v['name'])}`": v["comment"] for v in inner["value"][1:]}
        kind, default = ", ".join(choices), word(inner, default)
        meaning = [field["comment"] or inner["comment"]]
        meaning += [f"{choice}: {comment}" for choice, comment in choices.items() if comment]
    elif "field" in inner:
        kind = f"[{inner['name']}](#{inner['name'].lower()})"
    else:
        kind = "no settings"
    cells = [
        f"`{field['name']}`" + (" ★" if rule.get("shorthand") else ""),
        ("list of " if field["label"] == "LABEL_REPEATED" else "") + kind,
        "required" if rule.get("required") else default and f"`{default}`",
        "<br>".join(filter(None, meaning)).replace("|", "\\|"),
    ]
    return f"| {' | '.join(cells)} |"


def section(name: str, types: dict[str, Any], printed: set[str]) -> None:
    message = types[name]
    if name in printed or "field" not in message:
        return
    printed.add(name)
    print(f"\n## {message['name']}\n\n{message['comment']}")
    for index, _ in enumerate(message.get("oneofDecl", [])):
        names = [f"`{f['name']}`" for f in message["field"] if f.get("oneofIndex") == index]
        print(f"It takes one of {', '.join(names)}.")
    print("\n| Key | Value | Default | Meaning |\n|---|---|---|---|")
    for field in message["field"]:
        print(row(field, types))
    for field in message["field"]:
        if "typeName" in field:
            section(field["typeName"], types, printed)


print(INTRODUCTION)
section(".reprise.v1.JobSpec", load_types(), set())
