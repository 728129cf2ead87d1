#!/usr/bin/env python3
"""Strip a keyword from a copy of a real library, let each tool put it back, and print how well it did.

    tools/restore.py eigen
    tools/restore.py cutlass --keyword typename --fixer cxxmend
    tools/restore.py path/to/library --compile 'clang++-22 -fsyntax-only -ferror-limit=0 -I. all.cpp'

stripped     keywords that were removed; those in a #define stay
restored     of those, how many came back; libraries also have keywords that the language does not need
extra        keywords that were put where the library had none
damaged      files in which any other token changed
clean edits  keywords added when the tool runs on the library as published
errors       the compiler's count on the library as published, once stripped, and once fixed
"""

import argparse
import shlex
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

import measuring
from keywords import KEYWORDS, Stripped, strip, strip_tree

CHECK = "-std=c++17 -fsyntax-only -ferror-limit=0 -I."
# For each library of the corpus: the folder to measure, and a command that compiles it from there.
PRESETS = {
    "eigen": (".", f"clang++-22 {CHECK} -x c++ Eigen/Eigen"),
    "cutlass": (
        "include",
        f"clang-cuda {CHECK} -include cutlass/gemm/device/gemm.h -include cute/tensor.hpp /dev/null",
    ),
}
FIXERS = ["cxxmend", "clang", "ast-grep"]
COLUMNS = ["keyword", "tool", "stripped", "restored", "extra", "damaged", "clean edits"]
STAGES = ["errors published", "errors stripped", "errors fixed"]
# One fix uncovers the next, so a peer is run until it changes nothing, or this often.
PEER_ROUNDS = 5


@dataclass(frozen=True)
class Subject:
    folder: Path
    compiler: list[str]
    tool: str | None

    def count_errors(self, tree: Path) -> int:
        done = measuring.run(self.compiler, tree)
        return done.stderr.count(b"error: ") or int(done.returncode != 0)

    def fix(self, fixer: str, keyword: str, tree: Path) -> None:
        if fixer == "cxxmend":
            measuring.run_fixer(
                [measuring.cxxmend(self.tool), "fix", "--only", KEYWORDS[keyword].codemod], tree
            )
            return
        fix_its = [*self.compiler, "-Xclang", "-fixit", "-Xclang", "-fix-what-you-can"]
        for _ in range(PEER_ROUNDS):
            before = contents(tree)
            if fixer == "clang":
                measuring.run(fix_its, tree)
            else:
                measuring.run_fixer(measuring.ast_grep(keyword, "--update-all"), tree)
            if contents(tree) == before:
                break


def contents(tree: Path) -> dict[Path, bytes]:
    return {name: (tree / name).read_bytes() for name in measuring.sources(tree)}


def compare(keyword: str, original: dict[Path, Stripped], fixed: Path) -> list[int]:
    """Counts the stripped, the restored, the extra and the damaged."""
    now = contents(fixed)
    pairs = [(old, strip(KEYWORDS[keyword], now[name])) for name, old in original.items()]
    return [
        sum(len(old.sites) for old, _ in pairs),
        sum(len(new.sites & old.sites) for old, new in pairs),
        sum(len(new.sites - old.sites) for old, new in pairs),
        sum(new.fingerprint != old.fingerprint for old, new in pairs),
    ]


def count_clean_edits(keyword: str, original: dict[Path, Stripped], published: Path, fixed: Path) -> int:
    changed = {
        name: text for name, text in contents(fixed).items() if text != (published / name).read_bytes()
    }
    added = (strip(KEYWORDS[keyword], text).sites - original[name].sites for name, text in changed.items())
    return sum(len(sites) or 1 for sites in added)


def measure(subject: Subject, keyword: str, fixers: list[str], published_errors: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        stripped = Path(shutil.copytree(subject.folder, Path(scratch, "stripped")))
        original = strip_tree(KEYWORDS[keyword], stripped)
        errors = [published_errors, subject.count_errors(stripped)]
        for fixer in fixers:
            if fixer == "ast-grep" and not (measuring.RULES / f"{keyword}.yml").exists():
                measuring.print_row([keyword, f"{fixer} (no rule)", *[""] * (len(COLUMNS + STAGES) - 2)])
                continue
            broken = Path(shutil.copytree(stripped, Path(scratch, fixer, "broken")))
            clean = Path(shutil.copytree(subject.folder, Path(scratch, fixer, "clean")))
            subject.fix(fixer, keyword, broken)
            subject.fix(fixer, keyword, clean)
            counts = compare(keyword, original, broken)
            clean_edits = count_clean_edits(keyword, original, subject.folder, clean)
            measuring.print_row([keyword, fixer, *counts, clean_edits, *errors, subject.count_errors(broken)])


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("library", help=f"{' or '.join(PRESETS)}, or a folder together with --compile")
    parser.add_argument(
        "--compile", metavar="COMMAND", help="a clang command that compiles it from its folder"
    )
    parser.add_argument("--keyword", action="append", choices=KEYWORDS, help="repeatable; by default all")
    parser.add_argument("--fixer", action="append", choices=FIXERS, help="repeatable; by default all")
    measuring.add_tool_option(parser)
    args = parser.parse_args()
    if args.library in PRESETS:
        part, compiler = PRESETS[args.library]
        folder = measuring.library(args.library) / part
    elif Path(args.library).is_dir() and args.compile:
        folder, compiler = Path(args.library), args.compile
    else:
        parser.error(f"name {' or '.join(PRESETS)}, or a folder together with --compile")
    measuring.use_toolchain()
    subject = Subject(folder, shlex.split(args.compile or compiler), args.tool)
    published_errors = subject.count_errors(folder)
    measuring.print_heading(COLUMNS + STAGES)
    for keyword in args.keyword or KEYWORDS:
        measure(subject, keyword, args.fixer or FIXERS, published_errors)


if __name__ == "__main__":
    main()
