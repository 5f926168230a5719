"""The ladders of examples/operators: their results, and what docs/operators.md says of them."""

import json
import random
import re
import shlex
import shutil
import struct
import zlib
from pathlib import Path

import pytest
from harness import LOCKSTEP, ROOT, execute, lockstep, output_of, write

GALLERY = ROOT / "examples/operators"
PROGRAM = ["-arch=sm_80", f"-I{GALLERY}", Path(__file__).parent / "all_ladders.cu", "--"]

# The first size of each has whole tiles and parts of tiles, in every direction.
AWKWARD_SIZES = {
    "add": ["8195", "1"],
    "transpose": ["67 131", "1 1", "3 200"],
    "softmax": ["33 515", "1 1", "2 16384", "2 16385"],
    "reduce": ["8195", "1"],
    "histogram": ["40003", "1", "5000011"],
    "scan": ["16387", "1", "257", "300007"],
    "sgemm": ["131 133 37", "1 1 1"],
    "hgemm": ["131 133 203", "1 1 1"],
    "hgemm_hopper": ["300 523 403", "1 1 1"],
    "convolution": ["35 131", "1 1", "40 2"],
    "blur": ["19 251", "1 1", "40 3"],
}

# The columns of the documentation's tables, and the profile's counts that each adds up.
COLUMNS = {
    "Requests": ["global_load_requests", "global_store_requests"],
    "Sectors": ["global_load_sectors", "global_store_sectors"],
    "Sectors stored": ["global_store_sectors"],
    "Wavefronts": ["shared_load_wavefronts", "shared_store_wavefronts"],
    "Conflicts": ["shared_bank_conflicts"],
    "Atomics": ["atomic_requests"],
    "Atomic wavefronts": ["atomic_wavefronts"],
    "Instructions": ["instructions"],
}


def program_of(ladder):
    if ladder == "hgemm_hopper":
        return ["-arch=sm_90a", GALLERY / "hgemm_hopper.cu", "--"]
    return [*PROGRAM, ladder]


def documented_steps(ladder):
    """The rows of the table that follows the link to a ladder's source."""
    page = (ROOT / "docs/operators.md").read_text()
    section = re.search(rf"^## [^\n]*/{ladder}\.cu\).*?^(\|.*?)\n\n", page, re.M | re.S)
    heads, _, *rows = (re.split(r" *\| *", line)[1:-1] for line in section[1].splitlines())
    cells = (dict(zip(heads, row, strict=True)) for row in rows)
    return {row["Step"].strip("`"): row for row in cells if row["Step"].startswith("`")}


def assert_steps_are_right(ladder, size, *tool):
    steps = documented_steps(ladder)
    output = output_of(lockstep(*tool, *program_of(ladder), *size.split()))
    assert [line.split() for line in output.splitlines()[1:]] == [[step, "ok"] for step in steps]


def test_every_ladder_is_tested():
    assert {source.stem for source in GALLERY.glob("*.cu")} == set(AWKWARD_SIZES)


@pytest.mark.parametrize("tool", ["profile", "run"])
@pytest.mark.parametrize("ladder", AWKWARD_SIZES)
def test_steps_are_right_at_awkward_sizes(ladder, tool):
    for size in AWKWARD_SIZES[ladder]:
        assert_steps_are_right(ladder, size, tool)


@pytest.mark.parametrize("ladder", AWKWARD_SIZES)
def test_checker_finds_nothing(tmp_path, ladder):
    report = tmp_path / "findings.json"
    assert_steps_are_right(ladder, AWKWARD_SIZES[ladder][0], "check", "--json", report)
    assert json.loads(report.read_text())["findings"] == []


@pytest.mark.parametrize("ladder", AWKWARD_SIZES)
def test_profile_says_what_the_documentation_claims(tmp_path, ladder):
    for name, claims in documented_steps(ladder).items():
        path = tmp_path / f"{name}.json"
        output_of(lockstep("profile", "--json", path, *program_of(ladder), "--step", name))
        report = json.loads(path.read_text())
        advice = {each["kind"] for each in report["advice"]} - {"small-grid"}
        assert advice == set(re.findall("`(.*?)`", claims["Advice"])), name
        for column in COLUMNS.keys() & claims.keys():
            count = sum(kernel[key] for kernel in report["kernels"] for key in COLUMNS[column])
            # Instructions move with every change to the optimiser.
            leeway = 0.3 if column == "Instructions" else 0.05
            claimed = int(claims[column].replace(",", ""))
            assert count == pytest.approx(claimed, rel=leeway), f"{column} of {name}"


def encode_png(rows):
    """Rows of (red, green, blue)."""

    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = struct.pack(">IIBBBBB", len(rows[0]), len(rows), 8, 2, 0, 0, 0)
    data = zlib.compress(b"".join(b"\0" + b"".join(map(bytes, row)) for row in rows))
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, (b"IHDR" + header, b"IDAT" + data, b"IEND")))


def decode_png(data):
    """Rows of (red, green, blue, alpha), from a file of that kind with one chunk of data."""
    width, height, depth, kind = struct.unpack_from(">IIBB", data, 16)
    assert (depth, kind) == (8, 6)
    stream = iter(zlib.decompressobj().decompress(data[data.index(b"IDAT") + 4 :]))
    rows, above = [], [0] * (4 * width + 4)
    for _ in range(height):
        method, line = next(stream), [0] * 4
        for i in range(4 * width):
            left, up, corner = line[i], above[i + 4], above[i]
            paeth = min((left, up, corner), key=lambda value: abs(left + up - corner - value))
            line.append((next(stream) + (0, left, up, (left + up) // 2, paeth)[method]) % 256)
        rows.append([tuple(line[i : i + 4]) for i in range(4, len(line), 4)])
        above = line
    return rows


def blur_and_transpose(rows):
    def mean(column, y, channel):
        taps = enumerate((1, 8, 28, 56, 70, 56, 28, 8, 1), y - 4)
        total = sum(w * column[min(max(i, 0), len(column) - 1)][channel] for i, w in taps)
        return (total + 128) // 256

    return [
        [tuple(mean(column, y, channel) for channel in range(4)) for y in range(len(column))]
        for column in zip(*rows, strict=True)
    ]


def test_blur_reads_and_writes_a_png(tmp_path):
    dice = random.Random(1)
    rows = [[tuple(dice.randbytes(3)) for _ in range(21)] for _ in range(13)]
    source, target = tmp_path / "in.png", tmp_path / "out.png"
    source.write_bytes(encode_png(rows))
    files = ["--input", source, "--output", target]
    output_of(lockstep("run", *PROGRAM, "blur", "--step", "separate", *files))
    opaque = [[(*pixel, 255) for pixel in row] for row in rows]
    assert decode_png(target.read_bytes()) == blur_and_transpose(blur_and_transpose(opaque))


@pytest.mark.parametrize(
    "arguments, message",
    [
        ("add 0", "'0' is not a whole number from 1 to 1073741824"),
        ("add 1e3", "'1e3' is not a whole number"),
        ("add --step fastest", "no step is named 'fastest'"),
        ("sgemm 64", "usage: sgemm [--step NAME]... [--runs N] [M N K]"),
        ("transpose 65536 65536", "65536 by 65536 is too large"),
        ("blur --input {}/missing.png", "cannot read {}/missing.png: No such file"),
        ("blur --input {}/text.png", "cannot read {}/text.png as a PNG"),
        ("blur 4 4 --step separate --output {}/no/out.png", "cannot write {}/no/out.png: No such"),
    ],
)
def test_bad_arguments_are_explained(tmp_path, arguments, message):
    write(tmp_path, "no picture", "text.png")
    done = lockstep("run", *PROGRAM, *(word.format(tmp_path) for word in arguments.split()))
    assert done.returncode == 2
    assert message.format(tmp_path) in done.stderr


def test_a_wrong_or_unwritten_element_fails_its_step():
    done = lockstep("run", *PROGRAM, "faulty")
    assert done.returncode == 1
    assert done.stdout.split()[-6:] == ["right", "ok", "idle", "WRONG", "wrong", "WRONG"]
    assert "wrong: row 0, column 2 is 0.5, not 0" in done.stderr


def test_measure_runs_where_only_the_executables_are(tmp_path):
    measure = shutil.copy(GALLERY / "measure", tmp_path)
    command = shlex.join(map(str, [LOCKSTEP, "run", *PROGRAM]))
    for name, ladder in ("add", "add"), ("scan", "faulty"):
        write(tmp_path, f'#!/bin/sh\nexec {command} {ladder} "$@"\n', name).chmod(0o755)
    done = execute(measure, "--runs", 1, "add", "scan")
    assert done.returncode == 1
    assert re.search(r"^\| coalesced \| [\d.]+ \| [\d.]+ GB/s \| [\d.]+% \|$", done.stdout, re.M)
    assert re.search(r"^\| add \| copy \| 90% \| [\d.]+% \| (met|missed) \|$", done.stdout, re.M)
    assert "| scan | CUB | 85% |  | FAILED |" in done.stdout
