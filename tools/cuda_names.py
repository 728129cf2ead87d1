#!/usr/bin/env python3
"""Generate data/cuda.toml: the names that nvcc knows and g++ does not, and the headers that change that.

The toolkit's headers propose the names, and the compilers judge them, one name on each line of a probe.
Needs the compilers of tools/toolchain on PATH.
"""

import argparse
import difflib
import functools
import re
import shutil
import subprocess
import sys
import tempfile
import textwrap
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

OUTPUT = Path(__file__).resolve().parent.parent / "data" / "cuda.toml"
WIDTH = 110
HOST = ["g++-cuda-headers", "-std=c++17", "-w", "-x", "c++"]
# The oldest has the warp functions without `_sync`; the newest has everything else.
OLDEST, NEWEST = "sm_52", "sm_100a"
KINDS = ["qualifier", "variable", "function", "type"]

# Each qualifier, with a declaration that uses it. `@` stands for a fresh name.
QUALIFIERS = {
    "__align__": "struct __align__(16) @ {};",
    "__block_size__": "KERNEL __block_size__((32, 1, 1)) @();",
    "__builtin_align__": "struct __builtin_align__(16) @ {};",
    "__cluster_dims__": "KERNEL __cluster_dims__(2, 1, 1) @();",
    "__constant__": "__constant__ int @;",
    "__device__": "__device__ void @();",
    "__forceinline__": "__forceinline__ void @() {}",
    "__global__": "__global__ void @();",
    "__grid_constant__": "KERNEL @(const __grid_constant__ int x);",
    "__host__": "__host__ void @();",
    "__inline_hint__": "__inline_hint__ DEVICE void @() {}",
    "__launch_bounds__": "KERNEL __launch_bounds__(128) @();",
    "__managed__": "__managed__ int @;",
    "__maxnreg__": "KERNEL __maxnreg__(32) @();",
    "__noinline__": "__noinline__ DEVICE void @();",
    "__nv_pure__": "__nv_pure__ DEVICE int @();",
    "__shared__": "__shared__ int @;",
}
QUALIFIER_PRELUDE = """\
#ifdef __CUDACC__
#define KERNEL __global__ void
#define DEVICE __device__
#else
#define KERNEL void
#define DEVICE
#endif
"""
VARIABLES = ["blockDim", "blockIdx", "gridDim", "threadIdx", "warpSize"]
# Built into nvcc, so that no header proposes them.
BUILTINS = {"__nv_aligned_device_malloc"} | {
    f"__nv_atomic_{operation}"
    for operations in (
        ["load", "load_n", "store", "store_n", "thread_fence"],
        ["exchange", "exchange_n", "compare_exchange", "compare_exchange_n"],
        ["add", "sub", "and", "or", "xor", "min", "max"],
        ["fetch_add", "fetch_sub", "fetch_and", "fetch_or", "fetch_xor", "fetch_min", "fetch_max"],
    )
    for operation in operations
}

# Headers with intrinsics, besides those that nvcc includes by itself.
INTRINSIC_HEADERS = [
    "cuda_fp16.h", "cuda_bf16.h", "cuda_fp8.h", "cuda_fp6.h", "cuda_fp4.h",
    "cuda_pipeline_primitives.h", "cuda_awbarrier_primitives.h",
]  # fmt: skip
# What these declare belongs to the C and C++ libraries, even where nvcc declares it again.
STANDARD_HEADERS = [
    "assert.h", "ctype.h", "fenv.h", "math.h", "stddef.h", "stdint.h", "stdio.h", "stdlib.h", "string.h",
    "time.h", "unistd.h", "new",
]  # fmt: skip
# glibc's math.h declares `__expf` and its like for its own use, and these include it.
MATH_HEADERS = ["math.h", "cmath", "complex.h", "complex", "tgmath.h", "ctgmath", "random", "valarray"]
INTERNAL = re.compile(
    r"""__nvvm_ | __internal | __cuda | __cu[A-Z] | __nv_(?!bfloat|fp[468]|cvt_|saturation)
      | __[a-z]{1,3}\d*Atomic | __device_ | __assert | __float_simpl | _[A-Z] | __[A-Z]{2}
      | .*_(impl|internal|t_st|ptsz)_*$""",
    re.VERBOSE,
)
RUNTIME_API = re.compile(r"cuda|CU|cu[A-Z]|make_cuda|libraryPropertyType")

# Thrust, CUB and libcu++: the folders whose headers are public.
CCCL_FOLDERS = [
    "cub", "cub/agent", "cub/block", "cub/device", "cub/grid", "cub/iterator", "cub/thread", "cub/warp",
    "cuda", "cuda/std", "nv", "thrust", "thrust/async", "thrust/iterator", "thrust/mr", "thrust/random",
    "thrust/system/cuda",
]  # fmt: skip
CCCL_ROOTS = ("cub/", "cuda/", "nv/", "thrust/")


@dataclass(frozen=True)
class Library:
    """A namespace that may exist only under nvcc, with a header and a member to test that by."""

    headers: tuple[str, ...]
    namespace: str
    header: str
    member: str


LIBRARIES = [
    Library(("cub/*",), "cub", "cub/cub.cuh", "BlockReduce"),
    Library(
        ("cooperative_groups.h", "cooperative_groups/*"),
        "cooperative_groups",
        "cooperative_groups.h",
        "this_thread_block",
    ),
    Library(("mma.h",), "nvcuda", "mma.h", "wmma::fill_fragment"),
    Library(("cuda_pipeline.h",), "nvcuda", "cuda_pipeline.h", "experimental::pipeline"),
    Library(("cuda_awbarrier.h",), "nvcuda", "cuda_awbarrier.h", "experimental::awbarrier"),
    Library(("cuda/barrier",), "cuda", "cuda/barrier", "barrier"),
    Library(("cuda/pipeline",), "cuda", "cuda/pipeline", "make_pipeline"),
    Library(("cuda/ptx",), "cuda::ptx", "cuda/ptx", "mbarrier_arrive"),
]

LINE_MARKER = re.compile(r'^# \d+ "(.*)".*\n', re.MULTILINE)
ERROR = re.compile(r"^(\S.*?)[:(](\d+)[:)\d]*: (?:fatal |catastrophic )?error", re.MULTILINE)


def fail(message: str) -> NoReturn:
    print(f"cuda_names: {message}", file=sys.stderr)
    sys.exit(2)


def run(command: Sequence[str], source: str) -> subprocess.CompletedProcess[str]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "probe.cu").write_text(source)
        return subprocess.run(
            ["env", "LC_ALL=C", *command, "probe.cu"],
            cwd=folder,
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
        )


def includes(headers: Iterable[str]) -> str:
    return "".join(f"#include <{header}>\n" for header in headers)


def nvcc(architecture: str) -> list[str]:
    return ["nvcc", "-std=c++17", "-w", f"-arch={architecture}"]


@dataclass(frozen=True)
class Verdict:
    accepted: frozenset[str]
    broken_file: str | None
    """The first header with an error. If there is one, `accepted` is empty."""


def judge(headers: Sequence[str], probes: Mapping[str, str], architecture: str | None = None) -> Verdict:
    """Compile the probes after the headers, with nvcc if an architecture is given and else with g++."""
    if architecture:
        command = [*nvcc(architecture), "-ptx", "-Xcudafe", "--error_limit=100000"]
    else:
        command = [*HOST, "-fsyntax-only", "-ftrack-macro-expansion=0", "-fno-diagnostics-show-caret"]
    lines = [f"namespace probe{n} {{ {text.replace('@', 'x')} }}\n" for n, text in enumerate(probes.values())]
    result = run(command, includes(headers) + QUALIFIER_PRELUDE + '#line 1 "probes"\n' + "".join(lines))
    errors = ERROR.findall(result.stderr)
    if result.returncode and not errors:
        fail(f"{command[0]} failed:\n{result.stderr}")
    for file, _ in errors:
        if file != "probes":
            return Verdict(frozenset(), file)
    rejected = {int(line) for _, line in errors}
    return Verdict(frozenset(name for n, name in enumerate(probes, 1) if n not in rejected), None)


def accepted(headers: Sequence[str], probes: Mapping[str, str], architecture: str | None = None) -> set[str]:
    verdict = judge(headers, probes, architecture)
    if verdict.broken_file:
        fail(f"unexpected error in {verdict.broken_file}")
    return set(verdict.accepted)


def lookups(names: Iterable[str]) -> dict[str, str]:
    return {name: f"using ::{name};" for name in sorted(names)}


@functools.cache
def toolkit() -> Path:
    files = run([*HOST, "-M"], includes(["cuda_runtime.h"])).stdout.replace("\\\n", " ")
    for file in re.split(r"(?<!\\)\s+", files):
        if file.endswith("/cuda_runtime.h"):
            return Path(file.replace("\\ ", " ")).parent.resolve()
    fail("g++-cuda-headers does not find cuda_runtime.h")


@functools.cache
def spelling(file: str) -> str | None:
    """How a toolkit file is spelled in an include; None for any other file."""
    path = Path(file).resolve()
    return path.relative_to(toolkit()).as_posix() if path.is_relative_to(toolkit()) else None


def toolkit_identifiers(headers: Sequence[str], architecture: str) -> set[str]:
    parts = LINE_MARKER.split(run([*nvcc(architecture), "-E"], includes(headers)).stdout)
    text = " ".join(text for file, text in zip(parts[1::2], parts[2::2], strict=True) if spelling(file))
    text = re.sub(r'"(?:[^"\\\n]|\\.)*"', " ", text)
    # Only a name before one of these can be the one that a function or type declaration introduces.
    return set(re.findall(r"\b([A-Za-z_]\w*)(?=\s*[({;])", text))


def device_names() -> dict[str, str]:
    """The kind of every name that nvcc accepts and that is not the standard library's or the runtime's."""
    kinds = dict.fromkeys(VARIABLES, "variable")
    for architecture, headers in ((NEWEST, INTRINSIC_HEADERS), (OLDEST, [])):
        proposed = {name for name in toolkit_identifiers(headers, architecture) if not INTERNAL.match(name)}
        fresh = (proposed | BUILTINS) - set(kinds)
        declared = accepted(headers, lookups(fresh - keywords(fresh)), architecture)
        # `&name` is an error for an overload set, so types and constants are what can be told apart.
        probes = {f"type {name}": f"using @ = ::{name};" for name in sorted(declared)}
        probes |= {f"constant {name}": f"enum {{ @ = int(::{name}) }};" for name in sorted(declared)}
        passed = accepted(headers, probes, architecture)
        for name in declared:
            if f"constant {name}" not in passed:
                kinds[name] = "type" if f"type {name}" in passed else "function"

    for name in accepted(STANDARD_HEADERS, lookups(kinds)):
        if not name.startswith("__"):
            del kinds[name]
    # A function such as cudaGridDependencySynchronize stays: it is named like the runtime API, but is
    # declared for device code alone.
    runtime = {name for name in kinds if RUNTIME_API.match(name)}
    on_host = accepted(["cuda_runtime.h"], lookups(runtime))
    for name in runtime:
        if name in on_host or kinds[name] == "type":
            del kinds[name]

    if missing := set(QUALIFIERS) - accepted([], QUALIFIERS, NEWEST):
        fail(f"nvcc rejects {' '.join(sorted(missing))}")
    return kinds | dict.fromkeys(QUALIFIERS, "qualifier")


def keywords(names: set[str]) -> set[str]:
    """The words that cannot name a variable. They would derail the parser, and the probes after them."""
    return names - accepted([], {name: f"int {name} = 0;" for name in sorted(names)})


@dataclass(frozen=True)
class Preprocessed:
    files: frozenset[str]
    """The toolkit headers that were read."""
    macros: frozenset[str]
    """The qualifiers that are defined."""
    has_math: bool


@functools.cache
def preprocess(header: str) -> Preprocessed | None:
    """What g++ reads for a header. None if that includes a file from outside the toolkit that is absent."""
    result = run([*HOST, "-E", "-dM", "-H"], includes([header]))
    if "No such file" in result.stderr:
        return None
    files = re.findall(r"^\.+ (.*)$", result.stderr, re.MULTILINE)
    return Preprocessed(
        frozenset(name for file in files if (name := spelling(file))),
        frozenset(QUALIFIERS.keys() & re.findall(r"^#define (__\w+__)\b", result.stdout, re.MULTILINE)),
        any(file.endswith("/mathcalls.h") for file in files),
    )


def public_headers(folders: Iterable[str]) -> list[str]:
    return sorted(
        path.relative_to(toolkit()).as_posix()
        for folder in folders
        for path in (toolkit() / folder).iterdir()
        if path.is_file() and path.suffix != ".hpp" and not path.name.startswith("__")
    )


class Survey:
    """Which headers g++ accepts, and which of the names it accepts after each."""

    def __init__(self, names: Iterable[str]) -> None:
        self.lookups = lookups(set(names) - set(QUALIFIERS))
        self.host: dict[str, frozenset[str]] = {}
        self.device: set[str] = set()
        self.undecided: set[str] = set()

    def judged(self) -> set[str]:
        return set(self.host) | self.device | self.undecided

    def probe(self, headers: Sequence[str], macros: Iterable[str] = ()) -> Verdict:
        # g++ knows no qualifier by itself, so only one that is a macro can pass.
        return judge(headers, self.lookups | {name: QUALIFIERS[name] for name in sorted(macros)})

    def add_alone(self, header: str) -> None:
        seen = preprocess(header)
        if seen is None:
            self.undecided.add(header)
            return
        verdict = self.probe([header], seen.macros)
        if not verdict.broken_file:
            self.host[header] = verdict.accepted
        elif (
            judge(["cuda_runtime.h", header], {}).broken_file and not judge([header], {}, NEWEST).broken_file
        ):
            self.device.add(header)
        else:
            # It depends on what was included before, or nvcc rejects it too.
            self.undecided.add(header)

    def add_cccl(self, headers: Iterable[str]) -> None:
        """Judge in groups, as one of these headers takes over a second.

        They declare none of the names themselves, so two that define the same qualifiers and reach the same
        headers outside CCCL make the same names acceptable.
        """
        groups: dict[Preprocessed, dict[str, frozenset[str]]] = defaultdict(dict)
        for header in headers:
            if seen := preprocess(header):
                outside = frozenset(file for file in seen.files if not file.startswith(CCCL_ROOTS))
                groups[Preprocessed(outside, seen.macros, seen.has_math)][header] = seen.files
            else:
                self.undecided.add(header)
        broken: set[str] = set()
        for key, members in groups.items():
            while True:
                self.device |= {header for header, files in members.items() if files & broken}
                rest = [header for header in members if header not in self.judged()]
                if not rest:
                    break
                verdict = self.probe(rest, key.macros)
                if not verdict.broken_file:
                    self.host |= dict.fromkeys(rest, verdict.accepted)
                    break
                culprit = spelling(verdict.broken_file)
                if culprit and judge(["cuda_runtime.h", culprit], {}).broken_file:
                    broken.add(culprit)
                else:
                    for header in [header for header in rest if culprit in members[header]] or rest:
                        self.add_alone(header)

    def globs(self, headers: Iterable[str]) -> list[str]:
        """The headers, with `folder/*` for each folder whose public headers are all among them."""
        chosen = set(headers)
        others = self.judged() - chosen

        def shortest(header: str) -> str:
            for folder in reversed(Path(header).parents[:-1]):
                if not any(other.startswith(f"{folder}/") for other in others):
                    return f"{folder}/*"
            return header

        return sorted({shortest(header) for header in chosen})


def wrap(words: Iterable[str], indent: str = "") -> str:
    return textwrap.fill(
        " ".join(words),
        WIDTH,
        initial_indent=indent,
        subsequent_indent=indent,
        break_long_words=False,
        break_on_hyphens=False,
    )


def array(key: str, values: Sequence[str]) -> str:
    line = f"{key} = [" + ", ".join(f'"{value}"' for value in values) + "]"
    if len(line) <= WIDTH:
        return line
    return f"{key} = [\n" + wrap((f'"{value}",' for value in values), "  ") + "\n]"


def library_table(library: Library) -> str | None:
    probe = lookups([f"{library.namespace}::{library.member}"])
    verdict = judge([library.header], probe)
    if verdict.accepted:
        return None
    if not accepted([library.header], probe, NEWEST):
        fail(f"nvcc does not find {library.member} in {library.header}")
    lines = ["[[library]]", array("headers", library.headers), array("namespaces", [library.namespace])]
    if not verdict.broken_file:
        lines.append("host_sees_names = false")
    return "\n".join(lines)


def generate() -> str:
    kinds = device_names()
    survey = Survey(kinds)
    for header in public_headers([".", "cooperative_groups"]):
        survey.add_alone(header)
    survey.add_cccl(public_headers(CCCL_FOLDERS))
    after = survey.host | {header: survey.probe([header]).accepted for header in MATH_HEADERS}

    tables: dict[tuple[int, tuple[str, ...]], list[str]] = defaultdict(list)
    for name, kind in sorted(kinds.items()):
        headers = tuple(sorted(header for header, names in after.items() if name in names))
        tables[KINDS.index(kind), headers].append(name)

    parts = [
        "# Generated by tools/cuda_names.py from the CUDA toolkit's headers, as judged by nvcc and g++.\n"
        "# In a glob, `*` also matches `/`. A header in neither list is private, or needs another one first.",
        "# Headers that g++ rejects, even after cuda_runtime.h.\n"
        + array("device_headers", survey.globs(survey.device)),
        "# Headers that g++ accepts on their own.\n" + array("host_headers", survey.globs(survey.host)),
        "# Namespaces that the host lacks: it rejects their header or, with `host_sees_names = false`,\n"
        "# accepts the header and finds nothing in it.",
        *filter(None, map(library_table, LIBRARIES)),
        "# Names that nvcc knows and g++ does not, until one of `host_accepts_after` is included.",
    ]
    for (index, headers), names in sorted(tables.items()):
        parts.append(
            f'[[names]]\nkind = "{KINDS[index]}"\n{array("host_accepts_after", survey.globs(headers))}\n'
            f'names = """\n{wrap(names)}\n"""'
        )
    return "\n\n".join(parts) + "\n"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing; exit 1 if the file differs")
    check = parser.parse_args().check
    for compiler in ("nvcc", HOST[0]):
        if not shutil.which(compiler):
            fail(f'{compiler} is not on PATH; run: export PATH="$(tools/toolchain):$PATH"')
    text = generate()
    if not check:
        OUTPUT.write_text(text)
        return 0
    old = OUTPUT.read_text() if OUTPUT.exists() else ""
    sys.stdout.writelines(
        difflib.unified_diff(old.splitlines(True), text.splitlines(True), "data/cuda.toml", "generated")
    )
    return int(old != text)


if __name__ == "__main__":
    sys.exit(main())
