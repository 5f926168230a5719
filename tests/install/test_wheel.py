"""The wheel, installed by pip, on a PATH that has no compiler, linker or archiver."""

import re
import runpy
import sys
import zipfile
from pathlib import Path

import nbclient
import nbformat
import pytest
from harness import BUILD, ENVIRONMENT, ROOT, execute, needs, output_of, write

pytestmark = pytest.mark.xdist_group("wheel")
HELLO = ROOT / "examples/tour/hello.cu"
GREETING = "".join(f"hello from thread {thread}\n" for thread in range(4))


@pytest.fixture(scope="module")
def wheel():
    return Path(output_of(execute(ROOT / "scripts/build-wheel", timeout=900)).strip())


@pytest.fixture(scope="module")
def libraries():
    return Path(
        output_of(execute(ROOT / "scripts/build-wheel", "--libraries", timeout=900)).strip()
    )


@pytest.fixture(scope="module")
def prefix(wheel, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel") / "venv"
    output_of(
        execute(sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", folder)
    )
    output_of(execute(folder / "bin/python", "-m", "pip", "install", "--no-index", wheel))
    return folder


@pytest.fixture
def bare(prefix, tmp_path):
    def run(*command):
        return execute(*command, cwd=tmp_path, env={"PATH": f"{prefix}/bin"})

    return run


def test_it_has_one_version_one_command_and_the_licences(wheel, libraries, bare):
    version = output_of(bare("lockstep", "--version")).split()[1]
    assert wheel.name.startswith(f"lockstep_cuda-{version}-py3-none-manylinux_2_28_")
    assert f"## {version}" in (ROOT / "CHANGELOG.md").read_text()
    names = zipfile.ZipFile(wheel).namelist()
    assert [Path(name).name for name in names if ".data/scripts/" in name] == ["lockstep"]
    assert not [name for name in names if "/cccl/" in name]
    names += zipfile.ZipFile(libraries).namelist()
    table = re.findall(r"(?m)^\|.*\| (`.*`) \|$", (ROOT / "THIRD-PARTY.md").read_text())
    promised = re.findall(r"`(.*?)`", " ".join(table))
    assert len(promised) > 10
    assert [each for each in promised if not any(f"/licences/{each}" in n for n in names)] == []


def test_the_tools_work(bare):
    for verb in ("run", "check", "profile"):
        assert output_of(bare("lockstep", verb, HELLO)) == GREETING
    assert "there is no g++" in output_of(bare("lockstep", "doctor"))
    assert "Lockstep 可以正常工作" in output_of(bare("lockstep", "doctor", "--lang=zh"))


def test_the_second_wheel_adds_its_libraries(libraries, prefix, bare):
    command = ["lockstep", "run", ROOT / "examples/training/together.cu", "-lcudnn", "-lnccl"]
    assert "cuDNN is not installed; the package lockstep-cuda-libraries" in bare(*command).stderr
    pip = [prefix / "bin/python", "-m", "pip"]
    output_of(execute(*pip, "install", "--no-index", libraries))
    assert output_of(bare(*command)).startswith("step 0: loss 1.39")
    assert "cuSOLVER (liblockstep-cusolver.so)" in output_of(bare("lockstep", "doctor"))
    output_of(execute(*pip, "uninstall", "--yes", "lockstep-cuda-libraries"))


def test_host_code_has_its_standard_libraries_and_openmp(bare, tmp_path):
    source = r"""
        #include <omp.h>
        #include <sys/stat.h>
        #include <unistd.h>
        #include <filesystem>
        #include <future>
        #include <iostream>
        int main() {
          int sum = 0;
        #pragma omp parallel for num_threads(3) schedule(dynamic) reduction(+ : sum)
          for (int i = 0; i < 10; ++i) sum += omp_get_num_threads();
          struct stat status;
          setenv("NEW", "1", 1);
          bool hasNew = false;
          for (char** entry = environ; *entry; ++entry) hasNew |= std::string(*entry) == "NEW=1";
          try {
            std::async([] { return std::filesystem::file_size("absent"); }).get();
          } catch (const std::filesystem::filesystem_error&) {
            std::cout << sum << ' ' << stat(".", &status) << hasNew << ' ' << std::cbrt(sum - 3.);
          }
        }"""
    flags = ["-Xcompiler", "-fopenmp,--coverage", "-o", "program"]
    output_of(bare("lockstep", "cc", write(tmp_path, source), *flags))
    assert output_of(bare(tmp_path / "program")) == "30 01 3"


def test_static_and_shared_libraries_build(bare, tmp_path):
    write(tmp_path, HELLO.read_text().replace("int main()", 'extern "C" void greet()'), "greet.cu")
    write(tmp_path, "void greet(void);\nint main(void) { greet(); }", "main.c")
    for kind, library in (("-lib", "libgreet.a"), ("-shared", "./libgreet.so")):
        output_of(bare("lockstep", "cc", kind, "greet.cu", "-o", library))
        assert output_of(bare("lockstep", "run", "main.c", library)) == GREETING


def test_a_program_of_another_toolkit_finds_it_on_the_path(bare, prefix, tmp_path):
    (tmp_path / "gone").symlink_to(BUILD)
    text = "#include <cuda_runtime_api.h>\nint main() { void* p; return cudaMalloc(&p, 4); }"
    flags = [f"-I{tmp_path}/gone/include", f"-L{BUILD}/lib64", "-lcudart"]
    output_of(execute("gcc", write(tmp_path, text, "p.c"), *flags, "-o", tmp_path / "p"))
    (tmp_path / "gone").unlink()
    assert "cannot be found" in execute(tmp_path / "p", env={"PATH": ""}).stderr
    output_of(bare(tmp_path / "p"))


@needs((BUILD / "cccl").exists(), "CCCL")
def test_it_finds_the_cccl_that_its_extra_installs(bare, prefix, tmp_path):
    source = write(tmp_path, "#include <cuda/std/array>\nint main() {}")
    assert "install-cccl" in bare("lockstep", "run", source).stderr
    [packages] = prefix.glob("lib/python3*/site-packages")
    (packages / "nvidia/cu13/include").mkdir(parents=True)
    (packages / "nvidia/cu13/include/cccl").symlink_to(BUILD / "cccl")
    output_of(bare("lockstep", "run", source))


PROJECTS = {
    "Makefile": ("b/hello: hello.cu\n\tmkdir b && $(CUDA_HOME)/bin/nvcc $< -o $@", "make"),
    "CMakeLists.txt": (
        """cmake_minimum_required(VERSION 3.18)
        project(Hello CXX CUDA)
        find_package(CUDAToolkit REQUIRED)
        add_executable(hello hello.cu)
        target_link_libraries(hello CUDA::cublas)""",
        "cmake -B b && cmake --build b",
    ),
    "meson.build": (
        """project('hello', 'cpp', 'cuda')
        executable('hello', 'hello.cu', dependencies: dependency('cuda', modules: ['cublas']))""",
        "meson setup b && meson compile -C b",
    ),
}


@pytest.mark.parametrize("name", PROJECTS)
def test_build_tools_find_it_after_env(prefix, tmp_path, name):
    text, build = PROJECTS[name]
    write(tmp_path, text, name)
    write(tmp_path, "#include <cuda_runtime.h>\n" + HELLO.read_text(), "hello.cu")
    script = f'eval "$({prefix}/bin/lockstep env)" && ({build}) >&2 && b/hello'
    assert output_of(execute("sh", "-c", script, cwd=tmp_path)) == GREETING


@pytest.fixture
def jupyter(prefix, tmp_path, monkeypatch):
    """Runs a notebook in a real kernel, and gives the outputs of each code cell."""
    output_of(execute(prefix / "bin/python", "-m", "ipykernel", "install", "--prefix", tmp_path))
    for name, value in {**ENVIRONMENT, "JUPYTER_PATH": f"{tmp_path}/share/jupyter"}.items():
        monkeypatch.setenv(name, value)

    def run(notebook, **options):
        client = nbclient.NotebookClient(notebook, kernel_name="python3", timeout=120, **options)
        cells = client.execute(cwd=tmp_path).cells
        return [cell.outputs for cell in cells if cell.cell_type == "code"]

    return run


def text_of(outputs):
    return "".join(output.get("text", output.get("evalue", "")) for output in outputs)


@pytest.mark.parametrize(("name", "race"), [("tour", "error: race"), ("tour.zh-CN", "错误")])
def test_the_tour_runs_as_a_notebook(prefix, jupyter, name, race):
    tour = prefix / "lib/lockstep/share/doc/lockstep/examples/tour"
    _, hello, _, _, total, racy, before, _, comparison, *timing = jupyter(
        nbformat.read(tour / f"{name}.ipynb", 4)
    )
    assert text_of(hello) == GREETING
    assert "= 1049600" in text_of(total)
    assert re.search(f"(?m)^cell.cu:15: {race}", text_of(racy))
    assert racy[-1].traceback == ["exit status 1"]
    page = before[-1].data["text/html"]
    assert page.startswith("<iframe sandbox=") and page.count("<") == 2 and "strided-access" in page
    assert "-87.5%" in text_of(comparison)
    assert any("H100" in text_of(outputs) for outputs in timing)


def test_a_cell_takes_flags_arguments_and_the_notebooks_headers(jupyter, tmp_path):
    write(tmp_path, "#include <stdio.h>", "mine.h")
    sources = [
        "%load_ext lockstep",
        """%%cuda -DN=7 -- --check '两 个'\n#include "mine.h"
        int main(int, char** words) { printf("%d %s %s", N, words[1], words[2]); }""",
        "%%cuda\nint main() { return mistake; }",
        "%%cuda --check --profile\nint main() {}",
    ]
    cells = [nbformat.v4.new_code_cell(source) for source in sources]
    _, good, wrong, both = jupyter(nbformat.v4.new_notebook(cells=cells), allow_errors=True)
    assert text_of(good) == "7 --check 两 个"
    assert text_of(wrong).startswith("cell.cu:2:21: error")
    assert "[--check | --profile]" in text_of(both)


def test_the_notebooks_are_those_of_todays_tours():
    for path, text in runpy.run_path(ROOT / "scripts/tour_notebooks.py")["notebooks"]().items():
        assert path.read_text() == text, "run scripts/tour_notebooks.py"


@needs((BUILD / "python-clients/requirements.txt").exists(), "scripts/install-python-clients")
def test_importing_the_package_serves_a_client(prefix):
    [clients] = BUILD.glob("python-clients/lib/*/site-packages")
    script = "import lockstep, torch; print(torch.ones(3, device='cuda').sum().item())"
    done = execute(prefix / "bin/python", "-c", script, env={"PYTHONPATH": str(clients)})
    assert output_of(done) == "3.0\n"
