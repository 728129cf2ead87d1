#!/usr/bin/env python3
"""Checks data/presets.toml against the real headers of its libraries, which it fetches and does not install.

Each header and each pattern of symbols must be in some of those headers, and each call with a serial meaning
must be declared there with as many parameters. NCCL is left to nccl_versions.py.
"""

import fnmatch
import re
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from measuring import TOOLS

DEBIAN = {
    "mpi": ["libmpich-dev", "libopenmpi-dev"],
    "openmp": ["libgcc-12-dev"],
    "hip": ["libamdhip64-dev"],
    "zlib": ["zlib1g-dev"],
    "hdf5": ["libhdf5-dev"],
}
CONDA = {
    "cuda": [
        "cuda-cudart-dev_linux-64",
        "cuda-crt-dev_linux-64",
        "cuda-profiler-api",
        "libcublas-dev",
        "libcurand-dev",
    ]
}
# The macros of compilers, and those of implementations that Debian lacks.
ELSEWHERE = re.compile(r"_.*|MVAPICH.*|I_MPI.*|MSMPI.*|MPICH2")


def fetch(name: str, folder: Path) -> None:
    if name in CONDA:
        command = ["micromamba", "create", "--yes", "--quiet", "--no-deps", "--channel", "conda-forge"]
        subprocess.run(
            [*command, "--prefix", folder / "conda", *CONDA[name]], check=True, stdout=subprocess.DEVNULL
        )
    else:
        script = 'source "$0" && unpack_debian "$@"'
        subprocess.run(["bash", "-c", script, TOOLS / "packages.sh", folder, *DEBIAN[name]], check=True)


def alternatives(pattern: str) -> list[str]:
    """A pattern with its `{a,b}` written out."""
    found = re.search(r"\{([^}]*)\}", pattern)
    return [pattern.replace(found[0], part) for part in found[1].split(",")] if found else [pattern]


def parameter_counts(name: str, text: str) -> set[int]:
    lists = re.findall(rf"\b{name}\s*\(((?:[^()]|\([^()]*\))*)\)", text)
    return {0 if found.strip() in ("", "void") else found.count(",") + 1 for found in lists}


def mistakes(headers: list[str], symbols: list[str], serial: list[str], folder: Path) -> list[str]:
    paths = [path for path in folder.rglob("*.h") if path.is_file()]
    text = re.sub(r"/\*.*?\*/", "", "\n".join(path.read_text(errors="replace") for path in paths), flags=re.S)
    names = set(re.findall(r"\w+", text))
    found = [header for header in headers if not any(str(path).endswith(f"/{header}") for path in paths)]
    patterns = [pattern for group in symbols for pattern in alternatives(group)]
    found += [it for it in patterns if not ELSEWHERE.fullmatch(it) and not fnmatch.filter(names, it)]
    for key in serial:
        name, is_call, parameters = key.partition("(")
        count = len(re.findall(r"\w+", parameters))
        if name not in names or (is_call and count not in parameter_counts(name, text)):
            found.append(key)
    return found


def main() -> None:
    presets = tomllib.loads((TOOLS.parent / "data" / "presets.toml").read_text())["feature"]
    is_right = True
    for preset in (preset for preset in presets if preset["name"] != "nccl"):
        with tempfile.TemporaryDirectory() as scratch:
            fetch(preset["name"], Path(scratch))
            serial = [*preset.get("serial", {}), *preset.get("fallback", {})]
            found = mistakes(preset["headers"], preset["symbols"], serial, Path(scratch))
        print(f"{preset['name']}: {'not in its headers: ' + ', '.join(found) if found else 'right'}")
        is_right &= not found
    sys.exit(0 if is_right else 1)


if __name__ == "__main__":
    main()
