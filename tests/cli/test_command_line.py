"""`lockstep run`, its cache, and the rest of the command line."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import BUILD, ROOT, execute, lockstep, output_of, write

SHOW_VALUE = '#include <stdio.h>\n#include <value.h>\nint main() { printf("%d", VALUE); }'


def test_the_example_adds_vectors_and_explains_its_kernel():
    done = lockstep("run", "--explain", ROOT / "examples/vector-add.cu")
    assert output_of(done).startswith("1000000 of 1000000 sums are right")
    assert "add" in done.stderr


def test_streams_arguments_and_status_are_the_programs(tmp_path):
    source = """
        #include <stdio.h>
        int main(int count, char** words) {
          printf("%c %d %s %s", getchar(), count, words[1], words[2]);
          return 7;
        }"""
    built = tmp_path / "built"
    for first in (["-o", built, write(tmp_path, source)], [built]):
        done = lockstep("run", *first, "--", "a b", "--help", input="x")
        assert (done.returncode, done.stdout, done.stderr) == (7, "x 3 a b --help", "")


class TestCache:
    @pytest.fixture
    def run(self, tmp_path):
        source = write(tmp_path, SHOW_VALUE, "show.c")
        write(tmp_path, "#define VALUE 1", "second/value.h")

        def run(cache=tmp_path / "cache"):
            """Gives what the program printed, and whether it was built anew."""
            flags = ["-v", "-Ifirst", "-Isecond", source]
            done = lockstep("run", *flags, cwd=tmp_path, env={"LOCKSTEP_CACHE": str(cache)})
            return output_of(done), "#$" in done.stderr

        return run

    def test_builds_again_only_after_a_change(self, run, tmp_path):
        assert [run(), run()] == [("1", True), ("1", False)]
        write(tmp_path, "#define VALUE 2", "second/value.h")
        assert run() == ("2", True)
        write(tmp_path, "#define VALUE 3", "first/value.h")
        assert [run(), run()] == [("3", True), ("3", False)]

    @pytest.mark.parametrize("pattern", ["?" * 32, "*.*"], ids=["index", "executable"])
    def test_survives_a_cut_off_file(self, run, tmp_path, pattern):
        run()
        (victim,) = (tmp_path / "cache/builds-1").glob(pattern)
        victim.write_bytes(victim.read_bytes()[:300])
        assert run() == ("1", True)

    def test_survives_concurrent_builds(self, run):
        with ThreadPoolExecutor() as pool:
            assert [printed for printed, _ in pool.map(lambda _: run(), range(3))] == ["1"] * 3

    def test_runs_where_no_cache_can_be_made(self, run, tmp_path):
        assert run(cache=tmp_path / "show.c/cache") == ("1", True)


def test_a_changed_library_is_linked_again(tmp_path):
    source = write(tmp_path, "int value(void);\nint main(void) { return value(); }", "main.c")
    for value in (3, 4):
        part = write(tmp_path, f"int value(void) {{ return {value}; }}", "part.c")
        output_of(lockstep("cc", "-lib", part, "-o", tmp_path / "libpart.a"))
        assert lockstep("run", source, f"-L{tmp_path}", "-lpart").returncode == value


def test_the_version_says_first_whose_compiler_it_is():
    assert output_of(lockstep("--version")).startswith("Lockstep 0.")
    first, second, *_ = output_of(execute(BUILD / "bin/nvcc", "--version")).splitlines()
    assert first.startswith("Lockstep 0.")
    assert second == "Compatible with nvcc: NVIDIA (R) Cuda compiler driver"


def test_help_lists_commands_and_flags():
    assert "lockstep run [options]" in output_of(lockstep("--help"))
    assert "--sarif FILE" in output_of(lockstep("check", "a.cu", "--help"))
    assert "-rdc, --relocatable-device-code" in output_of(lockstep("cc", "--help"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("rnu a.cu", "unknown command 'rnu'; did you mean 'lockstep run'?"),
        ("a.cu", "did you mean 'lockstep run a.cu'?"),
        ("run", "no input files"),
        ("run absent.cu", "cannot read 'absent.cu': No such file or directory"),
        ("run -c a.cu", "use `lockstep cc`"),
        ("cc a.cu -o ./a.cu", "-o would overwrite the input 'a.cu'"),
        ("cc -o a.cu b.cu -dryrun", "-o would overwrite the source file 'a.cu'"),
        ("run a.cu 1024", "If it is an argument of the program, put -- before it"),
        ("cc -c a.cu a.cu -o b.o", "-o names one file"),
        ("cc a.cu --use-fast-math", "did you mean '--use_fast_math'?"),
        ("cc a.cu -arch=hopper", "'hopper' is no GPU architecture"),
    ],
)
def test_says_what_is_wrong_with_a_command(tmp_path, arguments, message):
    source = write(tmp_path, "int main() {}", "a.cu")
    done = lockstep(*arguments.split(), cwd=tmp_path)
    assert (done.returncode, done.stdout) == (1, "")
    assert message in done.stderr
    assert source.read_text() == "int main() {}"


@pytest.mark.parametrize(
    "command",
    [
        [BUILD / "bin/lockstep", "check", "--json"],
        [BUILD / "bin/lockstep", "check", "--sarif"],
        [BUILD / "bin/lockstep", "profile", "--html"],
        [BUILD / "bin/compute-sanitizer", "--log-file"],
    ],
    ids=lambda command: command[-1],
)
def test_a_report_never_overwrites_a_program(tmp_path, command):
    sources = dict.fromkeys(["a.cu", "B.CU", "c.cxx", "d.hpp"], "int main() {}")
    for name, text in {**sources, "built": "\x7fELF", "libe.a": "!<arch>\n"}.items():
        file = write(tmp_path, text, name)
        done = execute(*command, name, "a.cu", cwd=tmp_path)
        assert done.returncode == 1
        assert f"{command[-1]} needs a file to write, but '{name}' is" in done.stderr
        assert file.read_text() == text


def test_cubin_needs_nvidias_assembler(tmp_path):
    source = write(tmp_path, "__global__ void k() {}")
    done = lockstep("cc", "-cubin", source, cwd=tmp_path, env={"PATH": str(tmp_path)})
    assert done.returncode == 1
    assert "-cubin needs NVIDIA's assembler, ptxas" in done.stderr
    write(tmp_path, '#!/bin/sh\necho "$1" > "$4"', "ptxas").chmod(0o755)
    output_of(lockstep("cc", "-cubin", source, cwd=tmp_path, env={"PATH": str(tmp_path)}))
    assert (tmp_path / "program.cubin").read_text() == "-arch=sm_75\n"


def test_the_wrapper_builds_only_when_a_source_has_changed(tmp_path):
    for folder in ("cmake", "include", "packaging", "po", "src", "build/bin"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "CMakeLists.txt").touch()
    (tmp_path / "build/bin/lockstep").symlink_to(BUILD / "bin/lockstep")
    script = f"#!/bin/sh\necho building in $LOCKSTEP_LANG >&2\ntouch {tmp_path}/build/.built"
    write(tmp_path, script, "scripts/build").chmod(0o755)
    wrapper = shutil.copy(ROOT / "lockstep", tmp_path)
    assert [execute(wrapper, "--version").stderr for _ in range(2)] == ["building in en\n", ""]
    write(tmp_path, "", "src/new.cpp")
    assert execute(wrapper, "--lang=zh", "--version").stderr == "building in zh\n"
