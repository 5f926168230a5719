"""`lockstep run` never runs a stale program, and its cache touches only what it wrote."""

import os
import tempfile
from pathlib import Path

from harness import execute, lockstep, output_of, write


def test_sees_an_edit_of_a_source_in_shared_memory():
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        for status in (3, 4):
            source = write(Path(folder), f"int main() {{ return {status}; }}")
            assert lockstep("run", source).returncode == status


def test_sees_a_library_that_appears_in_an_earlier_folder(tmp_path):
    main = write(tmp_path, "int answer(); int main() { return answer(); }")
    (tmp_path / "first").mkdir()
    for folder, status in (("second", 3), ("first", 4)):
        part = write(tmp_path / folder, f"int answer() {{ return {status}; }}", "part.cpp")
        output_of(execute("g++", "-c", part, cwd=part.parent))
        output_of(execute("ar", "rc", "libpart.a", "part.o", cwd=part.parent))
        done = lockstep("run", main, "-Lfirst", "-Lsecond", "-lpart", cwd=tmp_path)
        assert done.returncode == status


def test_sees_a_file_that_the_assembler_includes(tmp_path):
    source = r"""
    #ifndef __CUDA_ARCH__
    asm(".data; blob: .incbin \"data\"; .text");
    #endif
    extern "C" __attribute__((visibility("hidden"))) char blob;
    int main() { return blob; }"""
    main = write(tmp_path, source)
    for status in (3, 4):
        (tmp_path / "data").write_bytes(bytes([status]))
        assert lockstep("run", main, cwd=tmp_path).returncode == status


def test_a_cache_in_a_projects_folder_leaves_its_files_and_its_mode(tmp_path):
    own = write(tmp_path / "kernels", "", "add.cu")
    os.truncate(own, 4 << 30)  # Beyond the cache's limit, and older than all that it holds.
    os.utime(own, (0, 0))
    own.parent.chmod(0o755)
    source = write(tmp_path, "__global__ void k() {} int main() { k<<<1, 1>>>(); }")
    output_of(lockstep("run", source, env={"LOCKSTEP_CACHE": str(tmp_path)}))
    assert own.stat().st_size == 4 << 30
    assert own.parent.stat().st_mode & 0o777 == 0o755
