"""Help, completion and man pages, which come from one table; and `lockstep cache`."""

import re
import shutil

import pytest
from harness import BUILD, LOCKSTEP, ROOT, execute, lockstep, needs, output_of, write


def complete(line):
    lines = output_of(lockstep("complete", "--", *line.split(" "))).splitlines()
    return [line.split("\t")[0] for line in lines]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("ch", ["check"]),
        ("--lang zh pro", ["profile"]),
        ("run --expl", ["--explain"]),
        ("cc --expl", []),
        ("cc -rdc t", ["true"]),
        ("run --lang ", ["en", "zh"]),
        ("check --only race,ba", ["race,barrier"]),
        ("profile --gpu=t", ["--gpu=t4"]),
        ("profile --gpu = t", ["t4"]),
        ("cache ", ["size", "clear"]),
        ("run ", []),
        ("check --json ", []),
        ("run a.cu -- --expl", []),
    ],
)
def test_completes_commands_flags_and_values_and_leaves_files_to_the_shell(line, expected):
    assert complete(line) == expected


SHELL_DRIVERS = {
    "bash": 'source "$0"; COMP_WORDS=(lockstep check --sa); COMP_CWORD=2; _lockstep lockstep; '
    'echo "${COMPREPLY[@]}"',
    "zsh": 'compdef() { }; _describe() { print -l -- ${(P)2} }; source "$0"; '
    "words=(lockstep check --sa); CURRENT=3; _lockstep",
    "fish": "source $argv[1]; complete --do-complete 'lockstep check --sa'",
}


@pytest.mark.parametrize(
    "shell", [pytest.param(name, marks=needs(shutil.which(name), name)) for name in SHELL_DRIVERS]
)
def test_each_shells_script_completes_a_flag(tmp_path, shell):
    script = write(tmp_path, output_of(lockstep("completion", shell)), "script")
    env = {"PATH": f"{LOCKSTEP.parent}:/usr/bin:/bin", "HOME": str(tmp_path)}
    done = execute(shutil.which(shell), "-c", SHELL_DRIVERS[shell], script, env=env)
    assert re.fullmatch(r"--sarif([:\t]write the findings as SARIF)?\n", output_of(done))


def test_each_flag_stands_in_the_help_and_the_man_pages_of_its_command():
    for command in complete(""):
        text = output_of(lockstep(command, "--help"))
        assert text.startswith(f"usage: lockstep {command}")
        compiler = set(complete("cc -")) if command != "cc" else set()
        for folder in ("man1", "zh_CN/man1"):
            page = (BUILD / f"share/man/{folder}/lockstep-{command}.1").read_text()
            for flag in set(complete(f"{command} -")) - compiler:
                assert flag.replace("-", r"\-") in page
                assert flag in text or command == "cc"


def test_the_table_has_the_gpus_that_the_profiler_knows():
    refusal = lockstep("profile", "--gpu", "none", "a.cu").stderr
    assert refusal.endswith(", ".join(complete("profile --gpu ")) + "\n")


def test_the_cache_shows_its_size_and_clears_only_its_own_entries(tmp_path):
    env = {"LOCKSTEP_CACHE": str(tmp_path)}
    assert output_of(lockstep("cache", env=env)).count(": 0 B in 0 files, of at most") == 2
    output_of(lockstep("run", ROOT / "examples/tour/hello.cu", env=env))
    mine = write(tmp_path, "precious", "kernels/add.cu")
    write(tmp_path, "a text of NVRTC's", f"builds-1/{'0' * 32}/add.cu")
    size = output_of(lockstep("cache", "size", env=env))
    assert re.search(r"programs and .*: [\d.]+ MiB in \d files, of at most 3 GiB", size)
    assert re.search(r"kernels .*: [\d.]+ KiB in 1 file, of at most 512 MiB", size)

    assert re.match(r"removed [\d.]+ MiB from", output_of(lockstep("cache", "clear", env=env)))
    assert [file for file in tmp_path.rglob("*") if file.is_file()] == [mine]
    assert "usage: lockstep cache [size|clear]" in lockstep("cache", "purge").stderr
