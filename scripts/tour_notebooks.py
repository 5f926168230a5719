#!/usr/bin/env python3
"""Writes the tours of docs/ as notebooks, with each program in a cell."""

import json
import re
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
TOUR = ROOT / "examples/tour"
MAGICS = {"run": "%%cuda", "check": "%%cuda --check", "profile": "%%cuda --profile"}


def code(source: str, *tags: str) -> dict[str, Any]:
    cell = {"cell_type": "code", "metadata": {"tags": tags}, "source": source.splitlines(True)}
    return {**cell, "execution_count": None, "outputs": []}


def prose(text: str) -> dict[str, Any]:
    text = re.sub(r"\]\((\S+\.md)\)", r"](../../docs/\1)", text).replace("(../examples/tour/", "(")
    return {"cell_type": "markdown", "metadata": {}, "source": text.strip().splitlines(True)}


def notebook(page: str, set_up: str) -> str:
    title, steps = re.findall(r"(.*?)\n.*?(^## .*)", page, re.DOTALL | re.MULTILINE)[0]
    files = {file.name: file.read_text() for file in TOUR.glob("*.cu")}
    cells = [prose(title), code(set_up)]
    for index, part in enumerate(re.split(r"```console\n(.*?)```", steps, flags=re.DOTALL)):
        if index % 2 == 0:
            cells.append(prose(part))
            continue
        for command in re.findall(r"(?m)^\$ (.*)", part):
            tool, verb, *flags, name = command.split()
            if tool == "sed":  # sed /TEXT/d FILE > NAME
                files[name] = re.sub(f"(?m)^.*{verb.split('/')[1]}.*\n", "", files[flags[0]])
            elif name in files:
                source = " ".join([MAGICS[verb], *flags]) + "\n" + files[name].rstrip()
                cells.append(code(source, *["raises-exception"] * (verb == "check")))
            else:
                cells.append(code("%" + command))
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    whole = {"cells": cells, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 4}
    return json.dumps(whole, indent=1, ensure_ascii=False) + "\n"


def notebooks() -> dict[Path, str]:
    set_ups = {"tour": "", "tour.zh-CN": "\n%env LOCKSTEP_LANG=zh"}
    return {
        TOUR / f"{name}.ipynb": notebook(
            (ROOT / f"docs/{name}.md").read_text(), "%load_ext lockstep" + set_up
        )
        for name, set_up in set_ups.items()
    }


if __name__ == "__main__":
    for path, text in notebooks().items():
        path.write_text(text)
