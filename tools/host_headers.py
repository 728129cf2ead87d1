#!/usr/bin/env python3
"""Guard the device code in a copy of a CUDA library, and print how many of its headers g++ can then read.

    tools/host_headers.py                                    # CUB's block, warp and thread headers
    tools/host_headers.py path/to/library 'include/*.cuh' --fixer cxxmend

headers           those that nvcc can preprocess on their own; no others are counted
accepted before   by g++ with cuda_runtime.h, as published
accepted after    and once fixed
newly rejected    accepted before, but not after
changed for nvcc  headers that give nvcc other tokens than before, line numbers aside
"""

import argparse
import json
import os
import re
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import measuring

CUB = ["cub/block/*.cuh", "cub/thread/*.cuh", "cub/warp/*.cuh"]
FIXERS = ["cxxmend", "ast-grep"]
COLUMNS = ["tool", "headers", "accepted before", "accepted after", "newly rejected", "changed for nvcc"]
HOST_CHECK = ["g++-cuda-headers", "-fsyntax-only", "-include", "cuda_runtime.h", "-x", "c++"]
DEVICE_PREPROCESSOR = ["nvcc", "-E", "-Xcompiler", "-P", "-D__LINE__=0", "-w", "-arch=sm_80", "-x", "cu"]


@dataclass(frozen=True)
class Verdict:
    host_accepts: bool
    # None if nvcc fails.
    device_tokens: int | None


def judge(tree: Path, headers: list[str]) -> dict[str, Verdict]:
    def verdict(header: str) -> Verdict:
        arguments = ["-std=c++17", "-I.", header]
        device = measuring.run([*DEVICE_PREPROCESSOR, *arguments], tree)
        tokens = hash(b" ".join(re.findall(rb"\w+|\S", device.stdout))) if device.returncode == 0 else None
        return Verdict(measuring.run([*HOST_CHECK, *arguments], tree).returncode == 0, tokens)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return dict(zip(headers, pool.map(verdict, headers), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("library", nargs="?", type=Path, help="a folder; by default the corpus's CUB")
    parser.add_argument("globs", nargs="*", default=CUB, help="the headers that host code includes")
    parser.add_argument("--fixer", action="append", choices=FIXERS, help="repeatable; by default all")
    measuring.add_tool_option(parser)
    args = parser.parse_args()
    library: Path = args.library or measuring.library("thrust")
    listed = sorted(
        {path.relative_to(library).as_posix() for glob in args.globs for path in library.glob(glob)}
    )
    if not listed:
        parser.error(f"no header of {library} matches {' '.join(args.globs)}")
    measuring.use_toolchain()
    before = {name: seen for name, seen in judge(library, listed).items() if seen.device_tokens is not None}
    measuring.print_heading(COLUMNS)
    rejected = {}
    for fixer in args.fixer or FIXERS:
        with tempfile.TemporaryDirectory() as scratch:
            tree = Path(shutil.copytree(library, Path(scratch, "library")))
            if fixer == "cxxmend":
                (tree / "cxxmend.toml").write_text(f"[cuda]\nhost_headers = {json.dumps([*before])}\n")
                measuring.run_fixer(
                    [measuring.cxxmend(args.tool), "fix", "--only", "guard-device-code"], tree
                )
            else:
                measuring.run_fixer(measuring.ast_grep("device", "--update-all"), tree)
            after = judge(tree, [*before])
        rejected[fixer] = [name for name, seen in after.items() if not seen.host_accepts]
        counts = [
            sum(seen.host_accepts for seen in before.values()),
            len(after) - len(rejected[fixer]),
            sum(before[name].host_accepts for name in rejected[fixer]),
            sum(seen.device_tokens != before[name].device_tokens for name, seen in after.items()),
        ]
        measuring.print_row([fixer, len(before), *counts])
    if names := rejected.get("cxxmend"):
        print("\nStill rejected after cxxmend:", ", ".join(names))


if __name__ == "__main__":
    main()
