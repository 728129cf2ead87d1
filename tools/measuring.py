"""What the measuring tools share: the binary, the corpus, the peers and the compilers."""

import argparse
import functools
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

TOOLS = Path(__file__).resolve().parent
RULES = TOOLS / "rules"
SOURCE_SUFFIXES = {".h", ".hh", ".hpp", ".hxx", ".inl", ".ipp", ".tpp", ".cuh", ".cc", ".cpp", ".cxx", ".cu"}

Command = Sequence[str | Path]


def add_tool_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--tool", metavar="PATH", help="a cxxmend binary; by default a release build is made")


@functools.cache
def cxxmend(given: str | None) -> Path:
    if given:
        return Path(shutil.which(given) or sys.exit(f"no such program: {given}")).resolve()
    target = Path(os.environ.get("CARGO_TARGET_DIR", TOOLS.parent / "target")).resolve()
    build = ["cargo", "build", "--release", "--locked", "--target-dir", str(target)]
    if subprocess.run(build, cwd=TOOLS.parent).returncode:
        sys.exit("the release build failed")
    return target / "release" / "cxxmend"


@functools.cache
def provided_by(script: str, *arguments: str) -> Path:
    """Runs a script of this folder that fetches something and prints where it is."""
    done = subprocess.run([TOOLS / script, *arguments], stdout=subprocess.PIPE, text=True)
    if done.returncode:
        sys.exit(f"tools/{script} failed")
    return Path(done.stdout.strip())


def library(name: str) -> Path:
    return provided_by("corpus", name) / name


def use_toolchain() -> None:
    os.environ["PATH"] = f"{provided_by('toolchain')}{os.pathsep}{os.environ['PATH']}"


def ast_grep(rule: str, *options: str) -> Command:
    program = provided_by("peers") / "ast-grep"
    return [program, "scan", "--config", RULES / "sgconfig.yml", "--rule", RULES / f"{rule}.yml", *options]


def sources(tree: Path) -> Iterator[Path]:
    """The C++ and CUDA files of a tree, relative to it."""
    found = (path for path in sorted(tree.rglob("*")) if path.suffix in SOURCE_SUFFIXES and path.is_file())
    return (path.relative_to(tree) for path in found)


def run(command: Command, tree: Path) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(command, cwd=tree, stdin=subprocess.DEVNULL, capture_output=True)


def run_fixer(command: Command, tree: Path) -> subprocess.CompletedProcess[bytes]:
    """Exit 1 means that findings remain. Anything worse would make the figures meaningless."""
    done = run(command, tree)
    if done.returncode not in (0, 1):
        sys.exit(
            f"{command[0]} exited with {done.returncode}:\n{done.stderr.decode(errors='replace')[-2000:]}"
        )
    return done


def print_row(cells: Sequence[object]) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_heading(names: Sequence[str]) -> None:
    """Starts a Markdown table, so that the output can go into the docs as it is."""
    print_row(names)
    print_row(["---"] * len(names))
