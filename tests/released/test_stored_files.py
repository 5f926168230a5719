"""What the release 8b3c3b5 made of stored.cu must open whole.

It was installed in /opt/lockstep. `lockstep cc` made the executables and the object, and
`lockstep profile --json` the report. Never make these files anew: add those of a later release.
"""

import json
import lzma
import os
import platform
from pathlib import Path

import pytest
from harness import BUILD, execute, lockstep, output_of

HERE = Path(__file__).parent
HOME = {"LOCKSTEP_HOME": str(BUILD)}
GLIBC = tuple(map(int, os.confstr("CS_GNU_LIBC_VERSION").split()[1].split(".")))
pytestmark = pytest.mark.skipif(
    platform.machine() != "x86_64" or GLIBC < (2, 36),
    reason="that release needed Debian 12 on x86-64",
)


def unpacked(folder, name):
    path = folder / name
    path.write_bytes(lzma.decompress((HERE / f"{name}.xz").read_bytes()))
    path.chmod(0o755)
    return path


@pytest.mark.parametrize("tuning", ["off", "on"])
@pytest.mark.parametrize("name", ["plain", "checked", "debuggable"])
def test_an_executable_runs(tmp_path, name, tuning):
    done = execute(unpacked(tmp_path, name), env={**HOME, "LOCKSTEP_TUNING": tuning})
    assert output_of(done) == "93\n"


def test_an_object_links(tmp_path):
    output_of(lockstep("cc", unpacked(tmp_path, "object.o"), "-o", tmp_path / "linked"))
    assert output_of(execute(tmp_path / "linked")) == "93\n"


def test_a_checked_executable_reports_its_kernel_and_its_host_code(tmp_path):
    report = tmp_path / "findings.json"
    lockstep("check", "--json", report, unpacked(tmp_path, "checked"), "--", "both", "faults")
    findings = json.loads(report.read_text())["findings"]
    errors = {(each["kind"], each["line"]) for each in findings if each["severity"] == "error"}
    assert errors == {("out-of-bounds", 8), ("device-pointer", 17)}


def test_a_debuggable_executable_shows_its_variables(tmp_path):
    script = "break stored.cu:8\nrun\nprint index\nprint factor\n"
    done = lockstep("debug", "--thread", "5", unpacked(tmp_path, "debuggable"), input=script)
    assert "$1 = 5" in done.stdout and "$2 = 3" in done.stdout, done.stdout + done.stderr


def test_a_profile_keeps_its_counts(tmp_path):
    stored, now = HERE / "profile.json", tmp_path / "now.json"
    output_of(lockstep("profile", "--json", now, unpacked(tmp_path, "plain")))
    [before], [after] = (json.loads(path.read_text())["kernels"] for path in (stored, now))
    assert before["global_store_sectors"] == after["global_store_sectors"] == 4
    assert output_of(lockstep("profile", "--compare", stored, now)) == "Nothing changed.\n"
