"""Makes libexec/sysroot: clang's own headers, and all that a program needs where there is no g++.

usage: sysroot.py OUTPUT ARCH GLIBC_SYSROOT GCC_FOLDER CLANG_FOLDER COVERAGE_LIBRARY
"""

import re
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

TOOLS = Path(sys.executable).parent
GLIBC_LIBRARIES = [
    "libc.so.6",
    "libdl.so.2",
    "libm.so.6",
    "libpthread.so.0",
    "librt.so.1",
    "libutil.so.1",
]
# A symbol's address, size, type, binding, name and default version.
SYMBOL = re.compile(r"(?m)^ *\d+: (\w+) +(\w+) (I?FUNC|OBJECT) +(\w+) .* \d+ (\w+)@@(\S+)$")
# libgcc.a has what the libgcc_s of an old machine lacks.
UNWANTED_VERSIONS = re.compile(r"GLIBC_PRIVATE|GCC_(9|\d\d)\..*")


def tool(name: str, *arguments: object) -> str:
    return subprocess.check_output([TOOLS / name, *map(str, arguments)], text=True)


def write_stub(library: Path, folder: Path, arch: str) -> None:
    """A library with the same symbols and no code. Programs link it, and run with the machine's."""
    by_address = defaultdict(list)
    by_version = defaultdict(list)
    for address, size, kind, binding, name, version in SYMBOL.findall(
        tool("llvm-readelf", "--dyn-syms", library)
    ):
        if UNWANTED_VERSIONS.fullmatch(version):
            continue
        by_version[version].append(name)
        # Names of one variable, such as environ and __environ, must stay together.
        by_address[address, int(size, 0) if kind == "OBJECT" else 0].append((name, binding))

    assembly = []
    for (_, size), names in by_address.items():
        assembly.append(".bss; .balign 16" if size else ".text")
        for name, binding in names:
            assembly.append(
                f".{'weak' if binding == 'WEAK' else 'globl'} {name}; .size {name}, {size}"
            )
            assembly.append(f".type {name}, %{'object' if size else 'function'}; {name}:")
        assembly.append(f".zero {size or 4}")
    with tempfile.TemporaryDirectory() as scratch:
        source, versions = Path(scratch, "stub.s"), Path(scratch, "stub.map")
        source.write_text("\n".join(assembly) + "\n")
        versions.write_text("".join(f"{v} {{ {'; '.join(n)}; }};\n" for v, n in by_version.items()))
        flags = f"--target={arch}-linux-gnu -shared -nostdlib -s -fuse-ld=lld".split()
        linking = f"-Wl,-soname,{library.name},--version-script,{versions}"
        tool("clang", *flags, linking, source, "-o", folder / library.name)


def main(output: Path, arch: str, glibc: Path, gcc: Path, clang: Path, coverage: Path) -> None:
    shutil.rmtree(output, ignore_errors=True)
    libraries = output / "usr/lib"
    ours = libraries / f"gcc/{arch}-linux-gnu/14"
    shutil.copytree(glibc / "usr/include", output / "usr/include")
    shutil.copytree(clang / "include", libraries / "clang/include")
    shutil.copytree(gcc / "include/c++", output / "usr/include/c++/14")
    (output / f"usr/include/c++/14/{gcc.parent.name}").rename(
        output / f"usr/include/c++/14/{arch}-linux-gnu"
    )

    def copy_without_debug_information(files: list[Path], folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for file in files:
            tool("llvm-objcopy", "--strip-debug", file, folder / file.name)

    start_files = [*glibc.glob("usr/lib64/*crt[1in].o"), glibc / "usr/lib64/libc_nonshared.a"]
    copy_without_debug_information(start_files, libraries)
    archives = [gcc / f"lib{name}.a" for name in ("gcc", "gcc_eh", "stdc++", "stdc++fs")]
    copy_without_debug_information([*gcc.glob("crt*.o"), *archives], ours)
    copy_without_debug_information([coverage], libraries / "clang/lib/linux")

    [loader] = glibc.glob("lib64/ld-linux-*")
    for library in (loader, gcc / "libgcc_s.so.1", *(glibc / "lib64" / n for n in GLIBC_LIBRARIES)):
        write_stub(library, libraries, arch)
    inputs = {name.split(".")[0]: name for name in GLIBC_LIBRARIES}
    inputs["libgcc_s"] = "libgcc_s.so.1 -lgcc"
    inputs["libc"] += f" libc_nonshared.a AS_NEEDED({loader.name})"
    for name, files in inputs.items():
        (libraries / f"{name}.so").write_text(f"GROUP({files})\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], *map(Path, sys.argv[3:]))
