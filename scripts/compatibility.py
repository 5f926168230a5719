#!/usr/bin/env python3
"""Rewrites the generated part of docs/compatibility.md from the tables that the code uses."""

import re
import subprocess
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
INCLUDE = ROOT / "include"
PAGE = ROOT / "docs/compatibility.md"
MARKER = "<!-- The rest is written by scripts/compatibility.py. -->\n"
PRIVATE_FOLDERS = ("lockstep", "cuda")

Groups = dict[str, list[str]]


def table(headings: tuple[str, str], groups: Groups) -> str:
    rows = [headings, ("---", "---")]
    rows += [(group, " ".join(f"`{name}`" for name in names)) for group, names in groups.items()]
    return "".join(f"| {left} | {right} |\n" for left, right in rows)


def grouped(pairs: Iterable[tuple[str, str]]) -> Groups:
    groups: Groups = defaultdict(list)
    for group, name in pairs:
        if name not in groups[group]:
            groups[group].append(name)
    return groups


def calls(path: Path, prefix: str) -> Groups:
    """The public names in a table of calls, in which a comment of one line begins a group."""
    _, *parts = re.split(r"^/\* (.*) \*/$", path.read_text(), flags=re.MULTILINE)
    return {
        group: re.findall(rf"^LOCKSTEP_\w+\({prefix}(\w+)", rows, re.MULTILINE)
        for group, rows in zip(parts[::2], parts[1::2], strict=True)
    }


def missing_calls() -> Groups:
    text = (INCLUDE / "lockstep/runtime/missing.def").read_text()
    rows = re.findall(r'^LOCKSTEP_MISSING\(cuda(\w+), "(.*)"\)', text, re.MULTILINE)
    return grouped((feature.capitalize(), name) for name, feature in rows)


def removed_calls() -> Groups:
    text = (INCLUDE / "lockstep/runtime/removed.h").read_text()
    kinds = {"RENAMED": "Old names", "OLD_FORM": "Old signatures"}
    rows = re.findall(r"^LOCKSTEP_(\w+)\(cuda(\w+)", text, re.MULTILINE)
    return grouped((kinds[macro], name) for macro, name in rows)


def headers() -> str:
    names = sorted(path.relative_to(INCLUDE) for path in INCLUDE.rglob("*") if path.is_file())
    return " ".join(f"`{name}`" for name in names if name.parts[0] not in PRIVATE_FOLDERS) + "\n"


def instructions() -> Groups:
    """The first word of each form's pattern. The table builds its patterns with macros."""
    command = ["cpp", "-P", str(ROOT / "src/ptx/instructions.def")]
    text = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    rows = re.findall(r'FORM\((\w+),\s*"([^ "]+)', re.sub(r'"\s*"', "", text))
    return grouped(
        (re.sub(r"\B(?=[A-Z])", " ", kind).capitalize(), opcode)
        for kind, opcodes in rows
        for opcode in opcodes.split("|")
    )


def library_rows(name: str) -> list[tuple[str, list[str]]]:
    """Each row's kind, and its arguments but for those in parentheses. Macros make the rows."""
    path = INCLUDE / f"lockstep/libs/{name}.def"
    macros = re.findall(
        r"^#undef (LOCKSTEP_\w+_(CALL|QUERY|LEGACY|MISSING))$", path.read_text(), re.MULTILINE
    )
    defined = [f"-D{macro}(...)=@{kind} __VA_ARGS__" for macro, kind in macros]
    command = ["cpp", "-P", "-xc++", *defined, str(path)]
    text = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    rows = (row.strip().split(" ", 1) for row in re.sub(r"\([^()]*\)", "", text).split("@")[1:])
    return [(kind, [word.strip(' "') for word in rest.split(",")]) for kind, rest in rows]


def library_calls(name: str, prefix: str) -> Groups:
    """Calls that differ only in their precision's letter become one name, such as [SDCZ]gemm."""
    families: dict[tuple[str, str], str] = {}
    for kind, words in library_rows(name):
        calls = (word for word in words if re.fullmatch(r"[a-z]+[A-Z]\w+(?<!_t)", word))
        call = next(calls).removeprefix(prefix).removeprefix(name)
        group = "Supported"
        if kind == "MISSING":
            group = f"Not supported: {words[1]}"
        elif words[-1] == "onlyOnGpus":
            group = "Only on a GPU"
        typed = re.fullmatch(
            r"([SDCZ])((?!et|evice|hutdown|wapEx|calEx|opyEx|reate|estroy|otc?Ex)[a-z]\w+)", call
        )
        letter, stem = (
            (typed[1], "*" + typed[2]) if typed else ("", re.sub("_(internal|v2)$", "", call))
        )
        letters = families.get((group, stem), "")
        families[group, stem] = letters if letter in letters else letters + letter
    return grouped(
        (group, stem.replace("*", f"[{letters}]" if len(letters) > 1 else letters))
        for (group, stem), letters in families.items()
    )


def libraries() -> list[str]:
    parts = [
        ("cuBLAS", "cublas", "cublas", " Most that take sizes also have a `_64` form."),
        ("cuBLAS without handles (`cublas.h`)", "cublas_legacy", "cublas", ""),
        ("cuBLASLt", "cublasLt", "cublasLt", ""),
        ("cuFFT", "cufft", "cufft", ""),
        ("cuRAND", "curand", "curand", " [Kernels](libraries.md#curand) have their own."),
        (
            "cuSOLVER",
            "cusolver",
            "cusolverDn",
            " `cusolverGetVersion` and `cusolverGetProperty` have no `Dn`.",
        ),
        ("cuSPARSE", "cusparse", "cusparse", ""),
        ("cuDNN", "cudnn", "cudnn", ""),
        ("NCCL", "nccl", "nccl", ""),
        ("NVML", "nvml", "nvml", " `nvml.h` declares no others."),
    ]
    sections = []
    for title, name, prefix, note in parts:
        sections += [f"## {title}\n", f"Each name has the prefix `{prefix}`.{note}\n"]
        sections.append(table(("Group", "Calls"), library_calls(name, prefix)))
    return sections


def generated() -> str:
    runtime = {"Errors": ["GetLastError", "PeekAtLastError", "GetErrorName", "GetErrorString"]}
    runtime |= calls(INCLUDE / "lockstep/runtime/calls.def", "cuda")
    runtime["Arrays"].insert(0, "CreateChannelDesc")
    driver = calls(INCLUDE / "lockstep/driver/calls.def", "cu")
    sections = [
        "## Headers\n",
        headers(),
        "## Runtime calls\n",
        "Each name has the prefix `cuda`.\n",
        table(("Group", "Supported"), runtime),
        "CUDA 12 or 13 removed these. They work, with a warning that nvcc 13 rejects them.\n",
        table(("Kind", "Calls"), removed_calls()),
        "Using one of these is a compile-time error that names it.\n",
        table(("Feature", "Not supported"), missing_calls()),
        "## Driver calls\n",
        "Each name has the prefix `cu`. `cuda.h` declares no others.\n",
        table(("Group", "Supported"), driver),
        *libraries(),
        "## PTX instructions\n",
        "[`instructions.def`](../src/ptx/instructions.def) has each one's types and modifiers. The"
        " CPU\ndevice rejects any other instruction by name.\n",
        table(("Kind", "Supported"), instructions()),
    ]
    return "\n".join(sections)


def current_page() -> str:
    written, _, _ = PAGE.read_text().partition(MARKER)
    return f"{written}{MARKER}\n{generated()}"


if __name__ == "__main__":
    PAGE.write_text(current_page())
