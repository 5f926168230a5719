"""Runs the commands of the guided tours, and compares what they print with the pages."""

import os
import re
import shutil

import pytest
from harness import BUILD, ROOT, execute


def steps_of(page):
    """Each command after a `$`, with the lines that the page shows below it."""
    blocks = re.findall(r"```console\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)
    return [step.partition("\n")[::2] for step in re.split(r"(?m)^\$ ", "".join(blocks))[1:]]


def pattern_for(shown):
    """Three dots stand for anything, and a page may fold lines where it likes."""
    return ".*".join(re.escape("".join(part.split())) for part in re.split(r"\.\.\.", shown))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return shutil.copytree(ROOT / "examples/tour", tmp_path_factory.mktemp("tour") / "tour")


@pytest.mark.parametrize(("page", "language"), [("tour.md", "en"), ("tour.zh-CN.md", "zh")])
def test_the_tour_prints_what_it_shows(folder, page, language):
    env = {"PATH": f"{BUILD}/bin:{os.environ['PATH']}", "LOCKSTEP_LANG": language}
    steps = steps_of(page)
    assert len(steps) >= 8
    for command, shown in steps:
        done = execute("bash", "-c", f"exec 2>&1; {command}", cwd=folder, env=env)
        printed = "".join(done.stdout.split())
        assert re.fullmatch(pattern_for(shown), printed), f"$ {command}\n{done.stdout}"


def test_both_tours_have_the_same_commands():
    english, chinese = (dict(steps_of(page)) for page in ("tour.md", "tour.zh-CN.md"))
    assert list(english) == list(chinese)
