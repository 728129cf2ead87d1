#!/usr/bin/env python3
"""Takes real projects that fail with a newer or another toolchain, and prints which of them each tool mends.

    tools/toolchain_builds.py
    tools/toolchain_builds.py --fixer cxxmend --fixer clang yaml-cpp woff2

tools/toolchain_builds.toml lists the builds. A tool gets a fresh copy, and only the command that fails.

mended    that command passes, and the one that passed still does
unmended  that command still fails
harmed    the command that passed now fails, or cxxmend reports success although the other fails
"""

import argparse
import itertools
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

import measuring

FIXERS = ["cxxmend", "cxxmend-unsafe", "clang", "clang-tidy"]
# Those that replace what a newer standard has removed.
TIDY_CHECKS = [
    "avoid-bind", "deprecated-headers", "replace-auto-ptr", "replace-random-shuffle", "use-noexcept",
]  # fmt: skip
# One fix-it uncovers the next, so clang is run until it offers none, or this often.
CLANG_ROUNDS = 3
DIAGNOSTIC = re.compile(rb":\d+:\d+: (?:fatal )?(error|warning|note): ")
FIX_IT = re.compile(rb'fix-it:"(.*)":\{(\d+):(\d+)-(\d+):(\d+)\}:"(.*)"')


@dataclass(frozen=True)
class Build:
    name: str
    # A name that tools/corpus takes, and the folder in it.
    origin: str
    root: str
    # The compilers with their own options, then the arguments for both, which end in the source.
    broken: str
    working: str
    arguments: str
    # What clang needs to read the code as each of those compilers does.
    clang_broken: str
    clang_working: str
    # A command that makes what the project's build would generate.
    prepare: str = "true"

    def passes(self, compiler: str, tree: Path) -> bool:
        return measuring.run(["sh", "-c", f"{compiler} {self.arguments}"], tree).returncode == 0


def load() -> list[Build]:
    manifest = tomllib.loads((measuring.TOOLS / "toolchain_builds.toml").read_text())
    compilers: dict[str, dict[str, str]] = manifest["compilers"]

    def build(name: str, entry: dict[str, str]) -> Build:
        broken, working = compilers[entry["broken"]], compilers[entry["working"]]
        commands = {
            "broken": broken["command"],
            "working": working["command"],
            "clang_broken": broken.get("clang", broken["command"]),
            "clang_working": working.get("clang", working["command"]),
        }
        return Build(name=name, **{"root": ".", **entry, **commands})

    return [build(name, entry) for name, entry in manifest["builds"].items()]


def apply_fix_its(build: Build, tree: Path) -> bool:
    """Whether there were any. Unlike clang's own `-fixit`, it writes no header outside the tree."""
    command = f"{build.clang_broken} -ferror-limit=0 -fdiagnostics-parseable-fixits {build.arguments}"
    edits: dict[Path, set[tuple[int, int, int, int, bytes]]] = defaultdict(set)
    is_note = False
    for line in measuring.run(["sh", "-c", command], tree).stderr.splitlines():
        if diagnostic := DIAGNOSTIC.search(line):
            # What a note offers is a guess, which `-fixit` leaves too.
            is_note = diagnostic[1] == b"note"
        elif (found := FIX_IT.fullmatch(line)) and not is_note:
            text = found[6].decode("unicode_escape").encode("latin-1")
            first, start, last, end = map(int, found.group(2, 3, 4, 5))
            edits[(tree / os.fsdecode(found[1])).resolve()].add((first, start, last, end, text))
    own = [path for path in edits if path.is_relative_to(tree.resolve())]
    for path in own:
        content = path.read_bytes()
        lines = [0, *itertools.accumulate(map(len, content.splitlines(keepends=True)))]
        for first, start, last, end, text in sorted(edits[path], reverse=True):
            content = content[: lines[first - 1] + start - 1] + text + content[lines[last - 1] + end - 1 :]
        path.write_bytes(content)
    return bool(own)


def run_clang_tidy(build: Build, tree: Path) -> None:
    """It needs code that compiles, so it gets the options of the build that works."""
    options, _, source = build.arguments.rpartition(" ")
    checks = ",".join(["-*", *(f"modernize-{check}" for check in TIDY_CHECKS)])
    own_headers = f"^([^/]|{re.escape(str(tree.resolve()))})"
    tidy = shlex.join(
        ["clang-tidy-22", f"--checks={checks}", "--fix", f"--header-filter={own_headers}", source]
    )
    measuring.run(["sh", "-c", f"{tidy} -- {build.clang_working.partition(' ')[2]} {options}"], tree)


def fix(fixer: str, build: Build, tool: str | None, tree: Path) -> bool:
    """Whether the tool says that the build passes. Only cxxmend makes that claim."""
    if fixer == "clang":
        for _ in range(CLANG_ROUNDS):
            if not apply_fix_its(build, tree):
                break
        return False
    if fixer == "clang-tidy":
        run_clang_tidy(build, tree)
        return False
    options = ["--unsafe"] if fixer == "cxxmend-unsafe" else []
    command = ["fix", *options, "--verify", f"{build.broken} {build.arguments}"]
    return measuring.run_fixer([measuring.cxxmend(tool), *command], tree).returncode == 0


def write_times(tree: Path) -> dict[Path, int]:
    return {path: path.stat().st_mtime_ns for path in tree.rglob("*") if path.is_file()}


def verdict(fixer: str, build: Build, tool: str | None, original: Path) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        tree = shutil.copytree(original, Path(scratch, "tree"), symlinks=True)
        before = write_times(tree)
        claims_success = fix(fixer, build, tool, tree)
        if write_times(tree) == before and not claims_success:
            return "unmended"
        is_mended = build.passes(build.broken, tree)
        if not build.passes(build.working, tree) or (claims_success and not is_mended):
            return "harmed"
    return "mended" if is_mended else "unmended"


def verdicts(fixers: list[str], build: Build, tool: str | None) -> list[str]:
    with tempfile.TemporaryDirectory() as scratch:
        source = measuring.library(build.origin) / build.root
        original = shutil.copytree(source, Path(scratch, "tree"), symlinks=True)
        subprocess.run(["sh", "-c", build.prepare], cwd=original, check=True)
        if build.passes(build.broken, original):
            sys.exit(f"{build.name} is not broken here")
        return [verdict(fixer, build, tool, original) for fixer in fixers]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    measuring.add_tool_option(parser)
    parser.add_argument("--fixer", action="append", choices=FIXERS, help="by default, all")
    parser.add_argument("names", nargs="*", metavar="NAME", help="by default, all")
    args = parser.parse_args()
    builds, fixers = load(), args.fixer or FIXERS
    if unknown := set(args.names) - {build.name for build in builds}:
        parser.error(f"not in toolchain_builds.toml: {', '.join(sorted(unknown))}")
    if "clang-tidy" in fixers and not shutil.which("clang-tidy-22"):
        sys.exit("install clang-tidy-22, or choose the other tools with --fixer")
    measuring.use_toolchain()
    os.environ["TOOLCHAIN"] = str(measuring.provided_by("toolchain").parent)
    measuring.print_heading(["build", *fixers])
    totals: Counter[tuple[str, str]] = Counter()
    for build in builds:
        if not args.names or build.name in args.names:
            row = verdicts(fixers, build, args.tool)
            totals.update(zip(fixers, row, strict=True))
            measuring.print_row([build.name, *row])
    for kind in ("mended", "harmed"):
        measuring.print_row([kind, *(totals[fixer, kind] for fixer in fixers)])


if __name__ == "__main__":
    main()
