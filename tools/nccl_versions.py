#!/usr/bin/env python3
"""Generate data/nccl-versions.toml: the release of NCCL that brought each public name of nccl.h.

Reads the release tags of a clone of NVIDIA/nccl, and wheels of nvidia-nccl-cu12 for releases it lacks.
"""

import argparse
import re
import subprocess
import sys
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from cuda_names import array

OUTPUT = Path(__file__).resolve().parent.parent / "data" / "nccl-versions.toml"
BASE = (2, 4)
# A name that the newest release lacks is listed only if it lasted for this many minor releases.
SEVERAL = 3

COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*", re.DOTALL)
DEFINE = re.compile(r"^[ \t]*#[ \t]*define[ \t]+(\w+)(.*)$", re.MULTILINE)
DIRECTIVE = re.compile(r"^[ \t]*#.*$", re.MULTILINE)
STRING_OR_TAG = re.compile(r'"[^"\n]*"|\b(?:struct|union|enum)\s+\w+')
POINTER = re.compile(r"typedef\s+struct\s+(\w+)\s*\*\s*(\w+)\s*;")
NUMBER = re.compile(r"-?(?:0[xX][\da-fA-F]+|\d+(?:\.\d*)?f?)[uUlL]*")
PUBLIC = re.compile(r"nccl[A-Z]\w*|NCCL_\w+")
INTERNAL = re.compile(r"NCCL_H_|NCCL_API_MAGIC|\w+_dummy(?:_t)?")

Version = tuple[int, int, int]


@dataclass(frozen=True)
class Release:
    symbols: frozenset[str]
    headers: frozenset[str]
    """The installed headers, with `folder/*` for all those in a folder."""
    pointers: frozenset[str]
    """The typedefs of pointers to opaque structs."""
    constants: Mapping[str, str]


def fail(message: str) -> NoReturn:
    print(f"nccl_versions: {message}", file=sys.stderr)
    sys.exit(2)


def parse(header: str, installed: Iterable[str]) -> Release:
    text = COMMENT.sub(" ", header.replace("\\\n", " "))
    macros: dict[str, str] = dict(DEFINE.findall(text))
    code = DIRECTIVE.sub("", text)
    names = {*macros, *re.findall(r"\w+", STRING_OR_TAG.sub(" ", code))}
    return Release(
        frozenset(name for name in names if PUBLIC.fullmatch(name) and not INTERNAL.fullmatch(name)),
        frozenset(re.sub(r"/.*", "/*", path) for path in installed),
        frozenset(name for tag, name in POINTER.findall(code) if not re.search(rf"\b{tag}\s*{{", code)),
        {name: value.strip() for name, value in macros.items() if NUMBER.fullmatch(value.strip())},
    )


def git(clone: Path, *arguments: str) -> str:
    result = subprocess.run(["git", "-C", clone, *arguments], capture_output=True, text=True, check=False)
    if result.returncode:
        fail(result.stderr.strip())
    return result.stdout


def tagged_releases(clone: Path) -> dict[Version, Release]:
    releases = {}
    for tag in git(clone, "tag").split():
        match = re.fullmatch(r"v(\d+)\.(\d+)\.(\d+)-\d+", tag)
        if not match or (version := (int(match[1]), int(match[2]), int(match[3])))[:2] < BASE:
            continue
        makefile = git(clone, "show", f"{tag}:src/Makefile").replace("\\\n", " ")
        exports = " ".join(re.findall(r"^INCEXPORTS\s*[:+]?=(.*)", makefile, re.MULTILINE))
        installed = re.findall(r"\bnccl[\w/*]*\.h\b", exports)
        releases[version] = parse(git(clone, "show", f"{tag}:src/nccl.h.in"), installed)
    return releases


def wheel_release(wheel: Path) -> tuple[Version, Release]:
    folder = "nvidia/nccl/include/"
    try:
        with zipfile.ZipFile(wheel) as archive:
            paths = [path for path in archive.namelist() if path.startswith(folder) and path.endswith(".h")]
            header = archive.read(f"{folder}nccl.h").decode()
    except (OSError, KeyError, zipfile.BadZipFile) as error:
        fail(f"{wheel}: {error}")
    release = parse(header, (path.removeprefix(folder) for path in paths))
    major, minor, patch = (int(release.constants[f"NCCL_{part}"]) for part in ("MAJOR", "MINOR", "PATCH"))
    return (major, minor, patch), release


def arrivals(names: Mapping[Version, frozenset[str]]) -> dict[Version, list[str]]:
    """The names by the release that brought them. The first release of a minor version counts as patch 0."""
    versions = sorted(names)
    found: dict[Version, list[str]] = defaultdict(list)
    for name in sorted(frozenset().union(*names.values())):
        having = [version for version in versions if name in names[version]]
        first, last = having[0], having[-1]
        if first[:2] == BASE or (last != versions[-1] and len({each[:2] for each in having}) < SEVERAL):
            continue
        if gaps := [version for version in versions if first < version < last and version not in having]:
            fail(f"{name} is in {dotted(first)} and {dotted(last)}, but not in {dotted(gaps[0])}")
        opens_minor = versions[versions.index(first) - 1][:2] != first[:2]
        found[(first[0], first[1], 0) if opens_minor else first].append(name)
    return found


def dotted(version: Version) -> str:
    return ".".join(map(str, version if version[2] else version[:2]))


def inline_table(key: str, values: Mapping[str, str]) -> str:
    return f"{key} = {{ " + ", ".join(f'{name} = "{value}"' for name, value in values.items()) + " }"


def generate(releases: Mapping[Version, Release]) -> str:
    if not any(version[:2] == BASE for version in releases):
        fail(f"the clone has no tag of {dotted((*BASE, 0))}")
    symbols = arrivals({version: release.symbols for version, release in releases.items()})
    headers = arrivals({version: release.headers for version, release in releases.items()})
    # The last release that has a name describes it.
    latest = {name: releases[version] for version in sorted(releases) for name in releases[version].symbols}
    parts = [
        "# Generated by tools/nccl_versions.py from the headers of NCCL's releases (git tags and wheels),\n"
        f"# up to {dotted(max(releases))}. The names of {dotted((*BASE, 0))} and before are not listed.",
        '[[feature]]\nname = "nccl"',
    ]
    for version in sorted(symbols.keys() | headers.keys()):
        names = symbols.get(version, [])
        lines = [
            "[[feature.version]]",
            f'since = "{dotted(version)}"',
            f'condition = "NCCL_VERSION_CODE >= NCCL_VERSION({", ".join(map(str, version))})"',
            array("symbols", names),
        ]
        if version in headers:
            lines.append(array("headers", headers[version]))
        if fallback := {name: "void*" for name in names if name in latest[name].pointers}:
            lines.append(inline_table("fallback", fallback))
        if constants := {name: value for name in names if (value := latest[name].constants.get(name))}:
            lines.append(inline_table("constants", constants))
        parts.append("\n".join(lines))
    return "\n\n".join(parts) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path, help="the git directory of a clone of NVIDIA/nccl")
    parser.add_argument("wheels", type=Path, nargs="*", help="wheels of releases that the clone lacks")
    arguments = parser.parse_args()
    OUTPUT.write_text(generate(dict(map(wheel_release, arguments.wheels)) | tagged_releases(arguments.clone)))


if __name__ == "__main__":
    main()
