"""Installs the tools and libraries that Lockstep is built with, from conda-forge and without root.

usage: toolchain.py GROUP...    each group of toolchain.ini goes into build/tools/GROUP
"""

from __future__ import annotations

import asyncio
import configparser
import hashlib
import json
import lzma
import shutil
import subprocess
import sys
import urllib.request
from email import message_from_string
from pathlib import Path

HERE = Path(__file__).resolve().parent
TOOLS = HERE.parent / "build/tools"


def lines(text: str) -> list[str]:
    return [line for line in text.splitlines() if line]


async def install_from_conda(group: configparser.SectionProxy, prefix: Path) -> None:
    import rattler  # Only here, so that a build whose tools are installed does not need it.

    platform = group.get("platform", str(rattler.Platform.current()))

    async def solve(specs: list[str]) -> list[rattler.RepoDataRecord]:
        machine = rattler.VirtualPackage.detect()
        specs = [spec.format(platform=platform) for spec in specs]
        records = await rattler.solve(
            ["conda-forge"], specs, platforms=[platform, "noarch"], virtual_packages=machine
        )
        return list(records)

    records = await solve(lines(group.get("packages", "")))
    alone = lines(group.get("alone", ""))
    names = {spec.format(platform=platform).split()[0] for spec in alone}
    records += [record for record in await solve(alone) if record.name.normalized in names]
    await rattler.install(records, prefix, show_progress=sys.stderr.isatty())

    # The licences stay in the package cache, which may be emptied.
    for file in prefix.glob("conda-meta/*.json"):
        record = json.loads(file.read_text())
        licences = Path(record["extracted_package_dir"], "info/licenses")
        if licences.is_dir():
            shutil.copytree(licences, prefix / "licences" / record["name"])


def download(address: str) -> bytes:
    with urllib.request.urlopen(address) as response:
        return bytes(response.read())


def unpack_from_debian(index: str, names: list[str], prefix: Path) -> None:
    """Unpacks those packages of a repository's index, without their dependencies."""
    entries = map(message_from_string, lzma.decompress(download(index)).decode().split("\n\n"))
    packages = {entry["Package"]: entry for entry in entries}
    for name in names:
        archive = download(index.split("dists/")[0] + packages[name]["Filename"])
        if hashlib.sha256(archive).hexdigest() != packages[name]["SHA256"]:
            sys.exit(f"the download of {name} is damaged")
        (prefix / "package.deb").write_bytes(archive)
        for file in ("package.deb", "data.tar.xz"):
            subprocess.run(
                [TOOLS / "build/bin/cmake", "-E", "tar", "xf", file], cwd=prefix, check=True
            )
            (prefix / file).unlink()


def install(name: str) -> Path:
    groups = configparser.ConfigParser(delimiters="=", inline_comment_prefixes="#")
    groups.read(HERE / "toolchain.ini")
    group, prefix = groups[name], TOOLS / name
    # The tools know their own place, so a checkout that has moved needs them again.
    wanted, stamp = repr([prefix, dict(group)]), prefix / "installed"
    if not stamp.exists() or stamp.read_text() != wanted:
        shutil.rmtree(prefix, ignore_errors=True)
        asyncio.run(install_from_conda(group, prefix))
        for index, *names in map(str.split, lines(group.get("debian", ""))):
            unpack_from_debian(index, names, prefix)
        stamp.write_text(wanted)
    return prefix


if __name__ == "__main__":
    for name in sys.argv[1:]:
        try:
            install(name)
        except Exception as failure:  # rattler's errors have no common base.
            sys.exit(f"lockstep: the tools for '{name}' cannot be installed: {failure}")
