#!/usr/bin/env python3
"""Takes one real guard of an optional dependency away at a time, runs `fix`, and tries the serial program.

    tools/serial.py [--seed S] [NAME...]

tools/serial.toml lists the projects. A guard whose loss breaks the build makes a trial, which ends as:

    same      the build without the dependency reads the tokens that the maintainer wrote
    works     it reads others, but the program prints what it did
    reported  the program does not work, and `fix` said that findings remain
    silent    `fix` changed nothing and said nothing
    wrong     `fix` claimed success for a program that does not work, or changed the build with the dependency

`aborts` counts the patches that add a way to fail. The exit code is 1 if any trial is wrong.
"""

import argparse
import hashlib
import random
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from measuring import TOOLS, add_tool_option, cxxmend, library, print_heading, print_row, run_fixer

COLUMNS = ["trials", "same", "works", "reported", "silent", "wrong", "aborts"]
CONDITIONAL = re.compile(rb"\s*#\s*(if\w*|el\w+|endif)(.*)")
COMMIT = "git add -Af && git -c user.name=cxxmend -c user.email=cxxmend@example.invalid commit -qm trial"
FIXED_MACROS = "-D__LINE__=1 -D__DATE__=1 -D__TIME__=1"


@dataclass(frozen=True)
class Entry:
    macro: str
    headers: list[str]
    compile: str
    on: str
    sources: str
    run: str
    trials: int
    prepare: str = "true"
    link: str = "-lm"
    needs: Sequence[str] = ()


def shell(script: str, folder: Path) -> subprocess.CompletedProcess[bytes]:
    command = ["bash", "-O", "extglob", "-c", script]
    return subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True)


def unguarded(text: bytes, macro: str) -> list[tuple[int, bytes]]:
    """For each plain guard: its line, and the file with only the arm for the dependency in its place."""
    lines = text.splitlines(keepends=True)
    wanted = re.compile(rf"(?:defined)?\(?{macro}\)?(?:/[/*].*)?".encode())
    groups: list[list[tuple[int, bytes, bytes]]] = []
    variants = []
    for number, line in enumerate(lines):
        found = CONDITIONAL.match(line)
        if found and found[1].startswith(b"if"):
            groups.append([])
        if found and groups:
            groups[-1].append((number, found[1], b"".join(found[2].split())))
        if found and groups and found[1] == b"endif":
            (first, keyword, test), (second, ending, _), *_ = groups.pop()
            arm = b"".join(lines[first + 1 : second])
            is_plain = keyword in (b"if", b"ifdef") and ending != b"elif" and wanted.fullmatch(test)
            if is_plain and arm.count(b"{") == arm.count(b"}"):
                variants.append((first + 1, b"".join([*lines[:first], arm, *lines[number + 1 :]])))
    return variants


class Trials:
    def __init__(self, name: str, entry: Entry, home: Path) -> None:
        self.entry, self.home, self.tree = entry, home, home / "tree"
        shutil.copytree(library(name), self.tree, symlinks=True)
        for folder, text in [("absent", "#error not installed\n"), ("present", "")]:
            (home / folder).mkdir()
            for header in entry.headers:
                (home / folder / header).write_text(text)
        script = f"({entry.prepare}) && git init -q && {COMMIT}"
        if (done := shell(script, self.tree)).returncode:
            sys.exit(f"{name} cannot be prepared:\n{done.stderr.decode(errors='replace')[-2000:]}")
        self.off = f"{entry.compile} -I../absent -Werror=implicit-function-declaration"
        self.on = f"{entry.compile} -I../present {entry.on}"
        self.sources = shell(f"echo {entry.sources}", self.tree).stdout.decode().split()
        self.reads = {source: self.files_of(source) for source in self.sources}
        self.on_tokens = self.tokens(self.on, self.sources)
        self.off_tokens = self.tokens(self.off, self.sources)
        self.output = self.output_with(self.off_tokens)
        if not self.output or self.output != self.output_with(self.off_tokens):
            sys.exit(f"{name} has no repeatable run as it is published")

    def files_of(self, source: str) -> set[str]:
        words = shell(f"{self.on} -MM {source}", self.tree).stdout.decode().split()[1:]
        paths = [(self.tree / word).resolve() for word in words if word != "\\"]
        return {str(path.relative_to(self.tree)) for path in paths if path.is_relative_to(self.tree)}

    def tokens(self, build: str, sources: list[str]) -> dict[str, str]:
        """A digest of each source's tokens."""
        texts = {it: shell(f"{build} {FIXED_MACROS} -w -E -P {it}", self.tree) for it in sources}
        return {
            source: hashlib.sha256(b"".join(done.stdout.split()) + b"%d" % done.returncode).hexdigest()
            for source, done in texts.items()
        }

    def output_with(self, tokens: dict[str, str]) -> bytes | None:
        """Objects are named by their tokens, so that only what has changed is compiled again."""
        objects = {source: self.home / f"{digest}.o" for source, digest in tokens.items()}
        steps = [f"{self.off} -c {source} -o {path}" for source, path in objects.items() if not path.exists()]
        steps.append(f"{self.off} {' '.join(map(str, objects.values()))} {self.entry.link} -o ../program")
        steps += ["rm -rf ../run", "mkdir ../run", "cd ../run", "set -o pipefail", "ulimit -t 60"]
        done = shell("\n".join(["set -e", *steps, self.entry.run]), self.tree)
        return None if done.returncode else done.stdout

    def readers(self, paths: list[str]) -> list[str]:
        return [source for source in self.sources if self.reads[source].intersection(paths)]

    def restore(self) -> None:
        shell("git reset -q --hard && git clean -qfdx", self.tree)

    def breaks(self, path: str, text: bytes) -> bool:
        self.restore()
        (self.tree / path).write_bytes(text)
        return any(
            shell(f"{self.off} -fsyntax-only {it}", self.tree).returncode for it in self.readers([path])
        )

    def verdict(self, has_findings: bool, patch: bytes) -> str:
        if not patch:
            return "reported" if has_findings else "silent"
        readers = self.readers(shell("git diff HEAD --name-only", self.tree).stdout.decode().splitlines())
        if not self.tokens(self.on, readers).items() <= self.on_tokens.items():
            return "wrong"
        tokens = self.off_tokens | self.tokens(self.off, readers)
        if tokens == self.off_tokens:
            return "same"
        if self.output_with(tokens) == self.output:
            return "works"
        return "reported" if has_findings else "wrong"


def measure(name: str, entry: Entry, tool: Path, seed: int) -> Counter[str]:
    figures: Counter[str] = Counter()
    if entry.needs:
        subprocess.run(
            ["apt-get", "install", "-y", "-qq", *entry.needs], stdout=subprocess.DEVNULL, check=True
        )
    with tempfile.TemporaryDirectory() as scratch:
        trials = Trials(name, entry, Path(scratch).resolve())
        tree = trials.tree
        # What the published tree has is no part of any trial.
        run_fixer([tool, "baseline"], tree)
        shell(COMMIT, tree)
        paths = sorted(set().union(*trials.reads.values()))
        guards = [(path, *it) for path in paths for it in unguarded((tree / path).read_bytes(), entry.macro)]
        random.Random(seed).shuffle(guards)
        for path, line, text in guards:
            if figures["trials"] == entry.trials:
                break
            if not trials.breaks(path, text):
                continue
            shell("git add -u", tree)
            has_findings = run_fixer([tool, "fix"], tree).returncode == 1
            patch = shell("git add -N . && git diff", tree).stdout
            verdict = trials.verdict(has_findings, patch)
            figures.update(["trials", verdict])
            figures["aborts"] += bool(re.search(rb"(?m)^\+.*\b(throw |abort\()", patch))
            if verdict not in ("same", "works"):
                print(f"{verdict}: {name} {path}:{line}", file=sys.stderr, flush=True)
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add_tool_option(parser)
    parser.add_argument("--seed", type=int, default=1, metavar="S", help="of the choice of guards")
    parser.add_argument("names", nargs="*", metavar="NAME", help="by default, all")
    args = parser.parse_args()
    projects = tomllib.loads((TOOLS / "serial.toml").read_text())
    if unknown := set(args.names) - set(projects):
        parser.error(f"not in serial.toml: {', '.join(sorted(unknown))}")
    print_heading(["project", *COLUMNS])
    total: Counter[str] = Counter()
    for name in args.names or projects:
        figures = measure(name, Entry(**projects[name]), cxxmend(args.tool), args.seed)
        print_row([name, *(figures[column] for column in COLUMNS)])
        total += figures
    print_row(["all", *(total[column] for column in COLUMNS)])
    sys.exit(1 if total["wrong"] else 0)


if __name__ == "__main__":
    main()
