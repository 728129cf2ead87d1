#!/usr/bin/env python3
"""Generate the codemods cuda-13-driver-pointers and cuda-13-removed from the headers of CUDA 12.9 and 13.0.

The headers of 12.9 propose the names, and the nvcc of each toolkit judges them.
Needs the compilers of tools/toolchain on PATH.
"""

import argparse
import re
import shutil
import sys
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from cuda_names import ERROR, LINE_MARKER, array, includes, keywords, run

OUTPUT = Path(__file__).resolve().parent.parent / "codemods"

API_HEADERS = [
    "cuda.h", "cuda_runtime.h", "cudaTypedefs.h", "cudaEGLTypedefs.h", "cudaGLTypedefs.h",
    "cudaProfilerTypedefs.h", "cudaVDPAUTypedefs.h",
]  # fmt: skip
LIBRARY_HEADERS = [
    "cooperative_groups.h", "cub/cub.cuh", "cub/device/device_spmv.cuh", "cub/grid/grid_barrier.cuh",
    "cub/host/mutex.cuh", "thrust/tuple.h",
]  # fmt: skip
# Stand-ins for the headers of other packages that the tables of function pointers include.
STUBS = {
    "EGL/egl.h": "typedef int EGLint;",
    "EGL/eglext.h": "typedef void *EGLImageKHR, *EGLStreamKHR, *EGLSyncKHR;",
    "GL/gl.h": "typedef unsigned GLenum, GLuint;",
    "cudaProfiler.h": "typedef int CUoutput_mode;",
    "vdpau/vdpau.h": "typedef int VdpDevice, VdpGetProcAddress, VdpOutputSurface, VdpVideoSurface;",
}
# The names of the libraries are chosen, not discovered: most of what they dropped was never public.
LIBRARY_NAMES = {
    "cooperative_groups::": "multi_grid_group this_multi_grid",
    "cub::": """BAR BFI CTA_SYNC_AND CTA_SYNC_OR DeviceSpmv FFMA_RZ FMUL_RZ GridBarrier IADD3 LaneMaskGe
        LaneMaskGt LaneMaskLe Mutex PRMT SHFL_IDX_SYNC SHL_ADD SHR_ADD Swap ThreadTrap WARP_ALL WARP_ANY""",
    "thrust::": "null_type",
    "::CUB_": """IS_DEVICE_CODE IS_HOST_CODE QUOTIENT_CEILING QUOTIENT_FLOOR ROUND_DOWN_NEAREST
        ROUND_UP_NEAREST""",
}

INTERNAL = re.compile(r"_.*|.*_(ptsz|ptds|H|H_+)")
# Other codemods fix these.
FIXED = re.compile(
    r"""::( cudaThread(Synchronize|Exit|[GS]etLimit|[GS]etCacheConfig)
          | cudaDevAttrMaxTimelineSemaphoreInteropSupported
          | (cuCtxCreate|cudaStreamGetCaptureInfo)_v[23]
          | (cudaGetDeviceProperties|cudaEventElapsedTime|cuStreamGetCaptureInfo)_v2
          | cuda(MemAdvise|MemPrefetchAsync|StreamUpdateCaptureDependencies)_v2
          | cuda(Signal|Wait)ExternalSemaphoresAsync_v2
          | cudaGraph((Add|Remove|NodeGet)Dependencies|GetEdges|NodeGetDependentNodes|AddNode)_v2 )""",
    re.VERBOSE,
)
# Internal, fixed by other codemods, or of cuRAND, which is a package of its own.
SKIPPED_HEADERS = re.compile(
    r"(^|/)(__|(details?|crt|agent|dispatch)/)|^cub/iterator/|^thrust/optional\.h$|^curand"
)
EXTERNAL = ("cub::", "thrust::", "::CUB_")

# The names of each row, and its advice. Every removed name must be in a row.
ROWS = {
    r"::cuda\w*(MultiDevice|MultiGrid)\w*|::cudaLaunchParams|cooperative_groups::\w+": (
        "CUDA 13 has no launch on several devices at once; launch a cooperative kernel on each, "
        "and synchronise them with events"
    ),
    r"::cudaSetDoubleFor\w+": "Delete the call: it does nothing on a device that has double precision",
    r"::CU_TARGET_COMPUTE_101[AF]?": (
        "CUDA 13 numbers this architecture 11.0; use the name with `110` under `#if CUDA_VERSION >= 13000`"
    ),
    r"::cudaExternalSemaphore\w+_v1": "Use the struct without `_v1`, and zero its reserved fields",
    r"::PFN_\w+": "Use the `PFN_` type whose version matches the one that you pass to `cuGetProcAddress`",
    r"cub::(BAR|BFI|FFMA_RZ|FMUL_RZ|IADD3|PRMT|SH[LR]_ADD|CTA_SYNC_\w+|WARP_\w+|SHFL_\w+|LaneMask\w+)": (
        "CUB has dropped its wrappers of single instructions; use the intrinsic (`__any_sync` and its like "
        "take the mask first), `::cuda::ptx` or inline PTX"
    ),
    r"cub::(Mutex|Swap|ThreadTrap)": (
        "Use the standard library: `std::mutex`, `::cuda::std::swap` or `::cuda::std::terminate`"
    ),
    r"cub::GridBarrier": "Use `cooperative_groups::this_grid().sync()`, in a cooperative launch",
    r"cub::DeviceSpmv": "Use `cusparseSpMV` of cuSPARSE",
    r"thrust::null_type": "`thrust::tuple` is variadic; drop the arguments that only pad it",
    r"::CUB_(QUOTIENT|ROUND)_\w+": "Write the arithmetic out; `::cuda::ceil_div` divides and rounds up",
    r"::CUB_IS_\w+": "Use `NV_IF_TARGET` of <nv/target>, with `NV_IS_DEVICE` or `NV_IS_HOST`",
}
HEADER_ADVICE = "Delete `${match}`, and replace whatever the file still uses from it"


def fail(message: str) -> NoReturn:
    print(f"cuda_removals: {message}", file=sys.stderr)
    sys.exit(2)


@dataclass(frozen=True)
class Toolkit:
    compiler: str
    folder: Path
    stubs: Path

    def command(self, *options: str) -> list[str]:
        folders = [f"-I{folder}" for folder in (self.folder, self.folder / "cccl", self.stubs)]
        return [self.compiler, "-std=c++17", "-w", "-arch=sm_90", *folders, *options]

    def headers(self) -> set[str]:
        files = (path for path in self.folder.rglob("*") if path.is_file())
        return {path.relative_to(self.folder).as_posix().removeprefix("cccl/") for path in files}

    def preprocessed(self) -> str:
        """What the toolkit's own files contribute to the API headers, with their `#define` lines."""
        result = run(self.command("-E", "-Xcompiler", "-dD"), includes(API_HEADERS))
        if result.returncode:
            fail(f"{self.compiler} failed:\n{result.stderr}")
        parts = LINE_MARKER.split(result.stdout)
        own = {file for file in set(parts[1::2]) if Path(file).resolve().is_relative_to(self.folder)}
        if not own:
            fail(f"{self.compiler} does not read the headers in {self.folder}")
        return "\n".join(text for file, text in zip(parts[1::2], parts[2::2], strict=True) if file in own)

    def declared(self, headers: Sequence[str], names: Iterable[str]) -> set[str]:
        """Those of the qualified names that are declared, or are macros, after the headers that exist."""
        ordered = sorted(names)
        # CUB_IS_HOST_CODE and CUB_IS_DEVICE_CODE exist only on request.
        source = "#define CUB_PROVIDE_LEGACY_ARCH_MACROS\n"
        source += "".join(f"#if __has_include(<{name}>)\n#include <{name}>\n#endif\n" for name in headers)
        for number, name in enumerate(ordered, 1):
            source += f'#ifndef {name.rpartition(":")[2]}\n#line {number} "probes"\n'
            source += f"namespace probe{number} {{ using {name}; }}\n#endif\n"
        result = run(self.command("-ptx", "-Xcudafe", "--error_limit=100000"), source)
        errors = ERROR.findall(result.stderr)
        if (result.returncode and not errors) or any(file != "probes" for file, _ in errors):
            fail(f"{self.compiler} failed:\n{result.stderr[:2000]}")
        rejected = {int(line) for _, line in errors}
        return {name for number, name in enumerate(ordered, 1) if number not in rejected}


def pointer_macros(text: str) -> tuple[dict[str, str], dict[str, str]]:
    """What the `PFN_` macros stand for: the plain ones, and those that depend on the default stream."""
    plain, by_stream = {}, {}
    for name, value in dict(re.findall(r"^#define (PFN_\w+) +(.*)$", text, re.MULTILINE)).items():
        if match := re.match(r"__API_TYPEDEF_PT(?:DS|SZ)\((\w+), *(\d+),", value):
            by_stream[f"::{name}"] = f"{match[1]}_v{match[2]}"
        else:
            plain[f"::{name}"] = value.strip()
    return plain, by_stream


def preamble(message: str) -> str:
    return (
        f'format = 1\ntargets = ["cuda-13"]\nmessage = "{message}"\n'
        'where = ["@match not-own", "@match compiled-for cuda-13"]'
    )


def pointers_codemod(plain: Mapping[str, str], by_stream: Mapping[str, str]) -> list[str]:
    def table(names: Mapping[str, str]) -> str:
        return "[rewrite.names]" + "".join(f'\n"{old}" = "{new}"' for old, new in sorted(names.items()))

    return [
        preamble("CUDA 13 has no `${match}`, only the names with a version"),
        f"[[rewrite]]\n{table(plain)}",
        '[[rewrite]]\ntitle = "Use `${new}`, the type for the legacy default stream"\n' + table(by_stream),
    ]


def removed_codemod(names: set[str], headers: Iterable[str]) -> list[str]:
    parts = [preamble("CUDA 13 has removed `${match}`")]
    rest = set(names)
    for pattern, advice in ROWS.items():
        row = sorted(name for name in rest if re.fullmatch(pattern, name))
        if not row:
            fail(f"no removed name matches {pattern}")
        rest -= set(row)
        where = '\nwhere = ["@match external"]' if row[0].startswith(EXTERNAL) else ""
        parts.append(f'[[rewrite]]\nadvice = "`${{match}}`: {advice}"\n{array("names", row)}{where}')
    if rest:
        fail(f"no advice for {' '.join(sorted(rest))}")
    patterns = "".join(f"""  '#include <{name}>', '#include "{name}"',\n""" for name in sorted(headers))
    return [*parts, f'[[rewrite]]\nadvice = "{HEADER_ADVICE}"\npattern = [\n{patterns}]']


def generate(old: Toolkit, new: Toolkit) -> dict[str, list[str]]:
    text = re.sub(r'"(?:[^"\\\n]|\\.)*"', " ", old.preprocessed())
    words = {word for word in re.findall(r"\b[A-Za-z_]\w*", text) if not INTERNAL.fullmatch(word)}
    words -= keywords({word for word in words if word.islower()})
    before = old.declared(API_HEADERS, (f"::{word}" for word in words))
    kept = new.declared(API_HEADERS, before)
    gone = {name for name in before - kept if not FIXED.fullmatch(name)}

    # The compilers do not see the types that only Windows has.
    windows = re.findall(r"\*(PFN_cuWGL\w+)\)", (new.folder / "cudaGLTypedefs.h").read_text())
    kept |= {f"::{name}" for name in windows}
    plain, by_stream = (
        {name: target for name, target in table.items() if name in gone and f"::{target}" in kept}
        for table in pointer_macros(text)
    )

    chosen = {prefix + name for prefix, names in LIBRARY_NAMES.items() for name in names.split()}
    if wrong := (chosen - old.declared(LIBRARY_HEADERS, chosen)) | new.declared(LIBRARY_HEADERS, chosen):
        fail(f"not in the old toolkit, or still in the new one: {' '.join(sorted(wrong))}")

    headers = {header for header in old.headers() - new.headers() if not SKIPPED_HEADERS.search(header)}
    return {
        "cuda-13-driver-pointers": pointers_codemod(plain, by_stream),
        "cuda-13-removed": removed_codemod(gone.difference(plain, by_stream) | chosen, headers),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("old", type=Path, help="the include folder of CUDA 12.9")
    parser.add_argument("new", type=Path, help="the include folder of CUDA 13.0")
    parser.add_argument("output", type=Path, nargs="?", default=OUTPUT, help="default: codemods/")
    arguments = parser.parse_args()
    for folder in (arguments.old, arguments.new):
        if not (folder / "cuda.h").is_file():
            fail(f"{folder} has no cuda.h")
    for compiler in ("nvcc", "nvcc-13", "g++-cuda-headers"):
        if not shutil.which(compiler):
            fail(f'{compiler} is not on PATH; run: export PATH="$(tools/toolchain):$PATH"')
    with tempfile.TemporaryDirectory() as stubs:
        for name, text in STUBS.items():
            Path(stubs, name).parent.mkdir(exist_ok=True)
            Path(stubs, name).write_text(text + "\n")
        codemods = generate(
            Toolkit("nvcc", arguments.old.resolve(), Path(stubs)),
            Toolkit("nvcc-13", arguments.new.resolve(), Path(stubs)),
        )
    for name, parts in codemods.items():
        (arguments.output / name).mkdir(parents=True, exist_ok=True)
        (arguments.output / name / "codemod.toml").write_text("\n\n".join(parts) + "\n")


if __name__ == "__main__":
    main()
