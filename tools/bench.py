#!/usr/bin/env python3
"""Time cxxmend beside ast-grep and ripgrep on real libraries, and print each ratio with its target.

    tools/bench.py
    tools/bench.py template default --tool target/release/cxxmend

The two sides of a ratio take turns, with the same number of threads, and each counts its median wall time.
Sources are in the page cache; cxxmend keeps no cache of its own. It exits 1 if a target is missed. The rows:

"""

import argparse
import json
import os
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
from keywords import KEYWORDS, strip_tree
from measuring import Command

Report = dict[str, list[Any]]

MB = 1e6
HEADER = "include/cutlass/gemm/device/gemm.h"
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
    seconds: float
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


def run_once(job: Job) -> Cost:
    """GNU time reports the memory, because a child of Python inherits Python's own peak."""
    environment = os.environ | {"RAYON_NUM_THREADS": str(job.threads)}
    with tempfile.NamedTemporaryFile("r") as usage:
        timer = [measuring.provided_by("peers") / "time", "--quiet", "--format=%M", "--output", usage.name]
        start = time.perf_counter()
        done = subprocess.run(
            [*map(str, timer), *job.command],
            cwd=job.tree,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
        )
        cost = Cost(time.perf_counter() - start, int(usage.read()) * 1024)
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
    return sum((tree / name).stat().st_size for name in measuring.sources(tree))


class Bench:
    """Each public method is a row. Trees are copies, each marked as the root of a project."""

    def __init__(self, tool: Path, threads: int, runs: int, scratch: Path) -> None:
        self._tool, self._threads, self._runs, self._scratch = tool, threads, runs, scratch

    def template(self) -> Iterator[Result]:
        """one codemod against ast-grep with one rule, on CUTLASS"""
        yield self._against_ast_grep(10, "check", "--only", "template-keyword")

    def default(self) -> Iterator[Result]:
        """all default codemods against that same rule"""
        yield self._against_ast_grep(4, "check")

    def pattern(self) -> Iterator[Result]:
        """a one-off pattern against that same rule"""
        yield self._against_ast_grep(25, "check", "-p", "cudaDeviceSynchronize()", "-r", "sync()")

    def header(self) -> Iterator[Result]:
        """one header, with the facts of the whole project, against a pass of ripgrep"""
        tree = self._copies("cutlass")
        search = ["--count", f"--threads={self._threads}", r"(\.|->)\w+<", "."]
        ripgrep = Job([measuring.provided_by("peers") / "rg", "--no-config", *search], tree, self._threads)
        ours, theirs = self._race(self._job(tree, "check", f"0/{HEADER}"), ripgrep, repeat=NOISY_REPEAT)
        ratio = ours.seconds / theirs.seconds
        what = "`check` on one header, against ripgrep"
        yield Result(what, ours, theirs, f"{ratio:.1f}x the time", "at most 5x", ratio <= 5)

    def memory(self) -> Iterator[Result]:
        """peak memory of the default run"""
        tree = self._copies("cutlass")
        (cost,) = self._race(self._job(tree, "check"))
        size = source_bytes(tree)
        limit = 3 * size + 50 * MB
        peak, target = f"{cost.peak / MB:.0f} MB", f"at most {limit / MB:.0f} MB"
        yield Result(
            "peak memory of `check`", cost, f"{size / MB:.0f} MB of source", peak, target, cost.peak <= limit
        )

    def copies(self) -> Iterator[Result]:
        """ten copies of CUTLASS side by side, against one"""
        yield self._growth("`check` on CUTLASS", 10, lambda n: self._job(self._copies("cutlass", n), "check"))

    def eigen(self) -> Iterator[Result]:
        """growth on Eigen"""
        yield self._growth("`check` on Eigen", 4, lambda n: self._job(self._copies("eigen", n), "check"))

    def boost(self) -> Iterator[Result]:
        """growth on Boost"""
        yield self._growth("`check` on Boost", 2, lambda n: self._job(self._copies("boost", n), "check"))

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
        ratio = one.seconds / two.seconds
        yield Result(
            "`check`, two threads against one", two, one, f"{ratio:.2f}x faster", "1.7x", ratio >= 1.7
        )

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
            Cost(statistics.median(cost.seconds for cost in costs), max(cost.peak for cost in costs))
            for costs in zip(*rounds, strict=True)
        ]

    def _against_ast_grep(self, target: int, *arguments: str) -> Result:
        tree = self._copies("cutlass")
        peer = Job(measuring.ast_grep("baseline", f"--threads={self._threads}"), tree, self._threads)
        ours, theirs = self._race(self._job(tree, *arguments), peer)
        ratio = theirs.seconds / ours.seconds
        what = f"`{' '.join(arguments)}` against ast-grep"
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
                shutil.copytree(measuring.library(name), tree / str(copy))
            (tree / "cxxmend.toml").touch()
        return tree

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
