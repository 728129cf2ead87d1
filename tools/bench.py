#!/usr/bin/env python3
"""Time cxxmend beside ast-grep and ripgrep on real libraries, and print each ratio with its target.

    tools/bench.py
    tools/bench.py template default --tool target/release/cxxmend

The two sides of a ratio take turns, with the same number of threads, and each counts its median processor
time; only the rows `threads` and `editor` count wall time.
Sources are in the page cache; cxxmend keeps no cache of its own. It exits 1 if a target is missed. The rows:

"""

import argparse
import functools
import json
import os
import random
import re
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import measuring
from editing import Session
from keywords import KEYWORDS, strip_tree
from measuring import Command
from shapes import Files, device_headers, leaking_fields, same_names

Report = dict[str, list[Any]]

MB = 1e6
# How many times faster than ast-grep's one rule a default run is to be.
SPEED_UPS = {"cutlass": 15, "pytorch": 5, "hdf5": 5, "petsc": 5, "linux": 5}
# What a commit changes, and a header that much of the project includes.
HOOKED = {"cutlass": "include/cutlass/gemm/device/gemm.h", "pytorch": "torch/csrc/autograd/engine.cpp"}
MUCH_INCLUDED = {"cutlass": "include/cutlass/cutlass.h", "pytorch": "c10/macros/Macros.h"}
# A line that is surely in a function's body.
RETURN = re.compile(r"\s+return\b[^\\]*;\s*")
PARSE_LIMIT = "the limit of what one parse may cost"
LIBRARIES = ["cutlass", "eigen", "thrust", "boost"]
# Ten copies may cost twelve times as much as one, and other inputs get the same allowance for noise.
SLACK = 1.2
# Where both sides take under a second or so, other load on the host moves the median of a few runs.
NOISY_REPEAT = 5
GIT_ENVIRONMENT = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    **{f"GIT_{role}_NAME": "Benchmark" for role in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{role}_EMAIL": "benchmark@example.com" for role in ("AUTHOR", "COMMITTER")},
}


@dataclass(frozen=True)
class Job:
    command: Command
    tree: Path
    threads: int
    # Takes back what a run wrote, outside the timing.
    reset: Command | None = None


@dataclass(frozen=True)
class Cost:
    # Of the processor, in user and system mode.
    seconds: float
    wall: float
    peak: float

    def __str__(self) -> str:
        return f"{self.seconds:.3f} s, {self.peak / MB:.0f} MB"


@dataclass(frozen=True)
class Result:
    what: str
    ours: object
    against: object
    outcome: str
    target: str
    met: bool


def seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run_once(job: Job) -> Cost:
    """GNU time reports the memory, because a child of Python inherits Python's own peak."""
    environment = os.environ | {"RAYON_NUM_THREADS": str(job.threads)}
    with tempfile.NamedTemporaryFile("r") as usage:
        timer = [measuring.provided_by("peers") / "time", "--quiet", "--format=%M", "--output", usage.name]
        start, used = time.perf_counter(), seconds_of_children()
        done = subprocess.run(
            [*map(str, timer), *job.command],
            cwd=job.tree,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
        )
        cost = Cost(seconds_of_children() - used, time.perf_counter() - start, int(usage.read()) * 1024)
    if done.returncode not in (0, 1):
        sys.exit(
            f"{job.command} exited with {done.returncode}:\n{done.stderr.decode(errors='replace')[-2000:]}"
        )
    if job.reset:
        subprocess.run(job.reset, cwd=job.tree, check=True)
    return cost


def within_parse_limit(report: Report) -> Report:
    """Without triggers more is parsed, so more is too costly to parse."""
    return report | {"unjudged": [site for site in report["unjudged"] if PARSE_LIMIT not in site["reason"]]}


def source_bytes(tree: Path) -> int:
    paths = [*(tree / name for name in measuring.sources(tree)), *tree.rglob("*.c")]
    return sum(path.stat().st_size for path in paths if path.is_file())


def places_in_bodies(tree: Path, count: int) -> list[tuple[Path, int]]:
    """Files with a line of each, drawn at random but the same each time."""
    draw, names = random.Random(0), list(measuring.sources(tree))
    draw.shuffle(names)
    places: list[tuple[Path, int]] = []
    while len(places) < count:
        name = names.pop()
        lines = (tree / name).read_text(errors="replace").split("\n")
        if returns := [number for number, line in enumerate(lines) if RETURN.fullmatch(line)]:
            places.append((name, draw.choice(returns)))
    return places


def retype(session: Session, line: int, template: str, numbers: range) -> list[float]:
    """Puts in a line, and times its change for each number."""
    session.replace_lines(line, 0, "\n")
    return [session.replace_lines(line, 1, template.format(number)) for number in numbers]


class Bench:
    """Each public method is a row. Trees are copies, each marked as the root of a project."""

    def __init__(self, tool: Path, threads: int, runs: int, scratch: Path) -> None:
        self._tool, self._threads, self._runs, self._scratch = tool, threads, runs, scratch

    def template(self) -> Iterator[Result]:
        """one codemod against ast-grep with one rule, on CUTLASS"""
        yield self._against_ast_grep("cutlass", 10, "check", "--only", "template-keyword")

    def default(self) -> Iterator[Result]:
        """all default codemods against that same rule, on CUTLASS, PyTorch, HDF5, PETSc and Linux"""
        for name, target in SPEED_UPS.items():
            yield self._against_ast_grep(name, target, "check")

    def pattern(self) -> Iterator[Result]:
        """a one-off pattern against that same rule"""
        yield self._against_ast_grep("cutlass", 25, "check", "-p", "cudaDeviceSynchronize()", "-r", "sync()")

    def hook(self) -> Iterator[Result]:
        """one file, with the facts of the whole project, against a pass of ripgrep"""
        search = ["--no-config", "--count", f"--threads={self._threads}", r"(\.|->)\w+<", "."]
        for name, file in HOOKED.items():
            tree = self._copies(name)
            ripgrep = Job([measuring.provided_by("peers") / "rg", *search], tree, self._threads)
            ours, theirs = self._race(self._job(tree, "check", f"0/{file}"), ripgrep, repeat=NOISY_REPEAT)
            ratio = ours.seconds / theirs.seconds
            what = f"`check` on one file of {name}, against ripgrep"
            yield Result(what, ours, theirs, f"{ratio:.1f}x the time", "at most 3x", ratio <= 3)

    def memory(self) -> Iterator[Result]:
        """peak memory of the default run, on CUTLASS and Linux"""
        for name, allowance in (("cutlass", 50 * MB), ("linux", 0)):
            tree = self._copies(name)
            (cost,) = self._race(self._job(tree, "check"))
            size = source_bytes(tree)
            limit = 3 * size + allowance
            peak, target = f"{cost.peak / MB:.0f} MB", f"at most {limit / MB:.0f} MB"
            what, source = f"peak memory of `check` on {name}", f"{size / MB:.0f} MB of source"
            yield Result(what, cost, source, peak, target, cost.peak <= limit)

    def copies(self) -> Iterator[Result]:
        """ten copies of CUTLASS side by side, against one"""
        yield self._growth("`check` on CUTLASS", 10, lambda n: self._job(self._copies("cutlass", n), "check"))

    def eigen(self) -> Iterator[Result]:
        """growth on Eigen"""
        yield self._growth("`check` on Eigen", 4, lambda n: self._job(self._copies("eigen", n), "check"))

    def boost(self) -> Iterator[Result]:
        """growth on Boost"""
        yield self._growth("`check` on Boost", 2, lambda n: self._job(self._copies("boost", n), "check"))

    def shapes(self) -> Iterator[Result]:
        """growth with many leaking fields, folders with the same names, and device headers in one source"""
        for shape in (leaking_fields, same_names, device_headers):
            what = f"`diff` on {shape.__name__.replace('_', ' ')} by the thousand"
            yield self._growth(what, 4, functools.partial(self._diff_of_shape, shape))

    def fixes(self) -> Iterator[Result]:
        """growth of a run with thousands of fixes: Eigen without `template` and `typename`"""
        reset = ["git", "checkout", "--quiet", "."]
        yield self._growth("`fix` on stripped Eigen", 4, lambda n: self._fix_stripped(n, reset))

    def branch(self) -> Iterator[Result]:
        """the same with --branch"""
        # Objects that are left behind would spare the next run from writing them.
        reset = ["sh", "-c", "git branch --quiet -D mended && git prune"]
        what = "`fix --branch` on stripped Eigen"
        yield self._growth(what, 4, lambda n: self._fix_stripped(n, reset, "--branch", "mended"))

    def threads(self) -> Iterator[Result]:
        """two threads against one"""
        jobs = [Job([self._tool, "check"], self._copies("cutlass"), threads) for threads in (2, 1)]
        two, one = self._race(*jobs, repeat=NOISY_REPEAT)
        ratio, times = one.wall / two.wall, [f"{cost.wall:.3f} s" for cost in (two, one)]
        what = "`check`, two threads against one"
        yield Result(what, times[0], times[1], f"{ratio:.2f}x faster", "1.7x", ratio >= 1.7)

    def editor(self) -> Iterator[Result]:
        """from an edit to its diagnostics in `cxxmend lsp`, and its memory over a thousand edits"""
        for name, header in MUCH_INCLUDED.items():
            tree = self._copies(name)
            (cold,) = self._race(self._job(tree, "check"))
            session, in_bodies = Session(self._tool, tree, self._threads), []
            for path, line in places_in_bodies(tree, 40):
                session.open(path)
                in_bodies += retype(session, line, "int typed{} = 0;\n", range(5))
            median, worst = statistics.median(in_bodies), statistics.quantiles(in_bodies, n=10)[-1]
            what, spread = f"an edit in a function of {name}", f"9 in 10 within {1000 * worst:.0f} ms"
            yield Result(what, f"{1000 * median:.0f} ms", "", spread, "under 50 ms", median < 0.05)

            before = session.resident_bytes()
            retype(session, line, "int typed{} = 0;\n", range(1000))
            after = session.resident_bytes()
            what, growth = f"memory after 1,000 more edits of {name}", f"{after / before - 1:+.1%}"
            sizes = [f"{size / MB:.0f} MB" for size in (after, before)]
            yield Result(what, sizes[0], sizes[1], growth, "at most +5%", after <= 1.05 * before)

            session.open(Path("0", header))
            median = statistics.median(retype(session, 0, "#define TYPED_{} 1\n", range(11)))
            session.end()
            what, ratio = f"a new macro in {header}", median / cold.wall
            times = [f"{median:.3f} s", f"`check`: {cold.wall:.3f} s"]
            yield Result(what, times[0], times[1], f"{ratio:.2f}x the time", "under 0.5x", ratio < 0.5)

    def same(self) -> Iterator[Result]:
        """the findings on all four libraries do not depend on triggers or threads (slow)"""
        for name in LIBRARIES:
            usual = self._report(name, self._threads)
            untriggered = self._report(name, self._threads, "--ignore-triggers")
            others = {
                "without triggers": within_parse_limit(untriggered) == within_parse_limit(usual),
                "on 1 thread": self._report(name, 1) == usual,
                "on 7 threads": self._report(name, 7) == usual,
            }
            differing = [how for how, is_same in others.items() if not is_same]
            outcome = f"differ {' and '.join(differing)}" if differing else "the same"
            found = f"{len(usual['findings'])}, and {len(usual['unjudged'])} unjudged"
            yield Result(f"findings on {name}", found, ", ".join(others), outcome, "the same", not differing)

    def _report(self, name: str, threads: int, *options: str) -> Report:
        command: Command = [
            "env",
            f"RAYON_NUM_THREADS={threads}",
            self._tool,
            "check",
            "--format=json",
            *options,
        ]
        report: Report = json.loads(measuring.run_fixer(command, self._copies(name)).stdout)
        return report

    def _job(self, tree: Path, *arguments: str) -> Job:
        return Job([self._tool, *arguments], tree, self._threads)

    def _race(self, *jobs: Job, repeat: int = 1) -> list[Cost]:
        rounds = [[run_once(job) for job in jobs] for _ in range(self._runs * repeat)]
        return [
            Cost(
                statistics.median(cost.seconds for cost in costs),
                statistics.median(cost.wall for cost in costs),
                max(cost.peak for cost in costs),
            )
            for costs in zip(*rounds, strict=True)
        ]

    def _against_ast_grep(self, name: str, target: int, *arguments: str) -> Result:
        tree = self._copies(name)
        peer = Job(measuring.ast_grep("baseline", f"--threads={self._threads}"), tree, self._threads)
        ours, theirs = self._race(self._job(tree, *arguments), peer)
        ratio = theirs.seconds / ours.seconds
        what = f"`{' '.join(arguments)}` on {name}, against ast-grep"
        return Result(what, ours, theirs, f"{ratio:.1f}x faster", f"{target}x", ratio >= target)

    def _growth(self, what: str, copies: int, job: Callable[[int], Job]) -> Result:
        many, one = self._race(job(copies), job(1))
        slower, larger, limit = many.seconds / one.seconds, many.peak / one.peak, copies * SLACK
        outcome = f"{slower:.1f}x the time, {larger:.1f}x the memory"
        what = f"{what}, {copies} copies against 1"
        return Result(what, many, one, outcome, f"at most {limit:g}x", max(slower, larger) <= limit)

    def _copies(self, name: str, copies: int = 1) -> Path:
        tree = self._scratch / f"{name}-{copies}"
        if not tree.exists():
            for copy in range(copies):
                shutil.copytree(measuring.library(name), tree / str(copy), symlinks=True)
            (tree / "cxxmend.toml").touch()
        return tree

    def _diff_of_shape(self, shape: Callable[[int], Files], thousands: int) -> Job:
        tree = self._scratch / f"{shape.__name__}-{thousands}"
        for name, text in (shape(1000 * thousands) | {"cxxmend.toml": ""}).items():
            (tree / name).parent.mkdir(parents=True, exist_ok=True)
            (tree / name).write_text(text)
        return self._job(tree, "diff")

    def _fix_stripped(self, copies: int, reset: Command, *options: str) -> Job:
        tree = self._scratch / f"stripped-{copies}"
        if not tree.exists():
            first = Path(shutil.copytree(measuring.library("eigen"), tree / "0"))
            for keyword in ("template", "typename"):
                strip_tree(KEYWORDS[keyword], first)
            for copy in range(1, copies):
                shutil.copytree(first, tree / str(copy))
            for step in (
                ["init", "--quiet"],
                ["add", "."],
                ["commit", "--quiet", "--message=Strip keywords"],
            ):
                subprocess.run(["git", *step], cwd=tree, check=True)
        return Job([self._tool, "fix", *options], tree, self._threads, reset)


def main() -> None:
    rows = {name: row for name, row in vars(Bench).items() if not name.startswith("_")}
    listing = "\n".join(f"{name:10}{row.__doc__}" for name, row in rows.items())
    parser = argparse.ArgumentParser(
        description=f"{__doc__}{listing}", formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("rows", nargs="*", metavar="ROW", help="by default all")
    parser.add_argument("--threads", type=int, default=2, help="for every tool (default: 2)")
    parser.add_argument("--runs", type=int, default=3, help="of each command (default: 3)")
    measuring.add_tool_option(parser)
    args = parser.parse_args()
    if unknown := [name for name in args.rows if name not in rows]:
        parser.error(f"unknown row {unknown[0]}; there are {', '.join(rows)}")
    if min(args.threads, args.runs) < 1:
        parser.error("--threads and --runs must be at least 1")
    tool = measuring.cxxmend(args.tool)
    os.environ.update(GIT_ENVIRONMENT)
    measuring.print_heading(["row", "cxxmend", "against", "result", "target", "met"])
    missed = False
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(tool, args.threads, args.runs, Path(scratch))
        for name in args.rows or rows:
            for result in rows[name](bench):
                cells = [result.what, result.ours, result.against, result.outcome, result.target]
                measuring.print_row([*cells, "yes" if result.met else "NO"])
                missed |= not result.met
    sys.exit(int(missed))


if __name__ == "__main__":
    main()
