#!/usr/bin/env python3
"""Generate data/c-library.txt and data/std-names.txt from the system's headers, and verify includes.toml.

Needs the compilers of tools/toolchain on PATH.
"""

import argparse
import difflib
import functools
import re
import shutil
import subprocess
import sys
import textwrap
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NoReturn

DATA = Path(__file__).resolve().parent.parent / "data"
# Without libstdc++, whose math.h and stdlib.h add C++ names to the C library's.
C_LIBRARY = ["g++", "-std=c++17", "-nostdinc++", "-x", "c++"]
CXX = ["g++-cuda-headers", "-std=c++20", "-x", "c++"]
NEWEST = ["g++-15", "-std=c++23", "-x", "c++"]
C = ["gcc", "-std=c11", "-x", "c"]

# Not stdatomic.h, stdnoreturn.h or tgmath.h, which are for C alone.
C_HEADERS = """
    assert.h complex.h ctype.h errno.h fenv.h float.h inttypes.h limits.h locale.h math.h setjmp.h signal.h
    stdarg.h stddef.h stdint.h stdio.h stdlib.h string.h threads.h time.h uchar.h wchar.h wctype.h
    alloca.h arpa/inet.h dirent.h dlfcn.h endian.h fcntl.h getopt.h libgen.h netdb.h netinet/in.h poll.h
    pthread.h pwd.h sched.h semaphore.h strings.h sys/mman.h sys/resource.h sys/select.h sys/socket.h
    sys/stat.h sys/time.h sys/types.h sys/uio.h sys/wait.h unistd.h
"""
# Other headers include these for the few names that the standard has them share, such as size_t.
SHARED_HEADERS = {"stddef.h", "stdarg.h"}
# Reserved names, include guards and feature switches.
INTERNAL = re.compile(
    r"""__ | _(BITS|BSD|GCC|STRUCT|T)_ | _SIZET_ | _VA_LIST
      | _\w*_(H_*(INCLUDED|DECLS)? | SOURCE\w* | DEFINED_? | DECLARED | T_?)$""",
    re.VERBOSE,
)
LINE_MARKER = re.compile(r'# \d+ "(.*)"((?: \d)*)$')


def fail(message: str) -> NoReturn:
    print(f"standard_names: {message}", file=sys.stderr)
    sys.exit(2)


def run(command: Sequence[str], source: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        ["env", "LC_ALL=C", *command, "-w", "-"], input=source, capture_output=True, text=True, check=False
    )


def compiles(compiler: Sequence[str], header: str, probes: Sequence[str]) -> list[bool]:
    """Whether each probe compiles after the header, from one run of the compiler."""
    source = f"#include <{header}>\n"
    source += "".join(f'#line 1 "probe-{n}"\n{probe}\n' for n, probe in enumerate(probes))
    result = run([*compiler, "-fsyntax-only", "-fno-diagnostics-show-caret"], source)
    files = set(re.findall(r"^(\S.*?):\d+:\d+: (?:fatal )?error", result.stderr, re.MULTILINE))
    if (result.returncode and not files) or not all(file.startswith("probe-") for file in files):
        fail(f"{compiler[0]} rejects <{header}>:\n{result.stderr}")
    return [f"probe-{n}" not in files for n in range(len(probes))]


def declared(compiler: Sequence[str], header: str, names: Iterable[str]) -> set[str]:
    """The names that are a macro, an entity or a namespace after the header."""
    probes: list[tuple[str, str]] = []
    for n, name in enumerate(sorted(names)):
        lookup = f"namespace probe{n} {{ using ::{name}; }}"
        if "::" in name:
            probes += [(name, lookup), (name, f"namespace alias{n} = ::{name};")]
        else:
            lookup = f"__typeof__({name}) *probe{n};" if compiler == C else lookup
            probes.append((name, f"#ifndef {name}\n{lookup}\n#endif"))
    verdicts = compiles(compiler, header, [probe for _, probe in probes])
    return {name for (name, _), passed in zip(probes, verdicts, strict=True) if passed}


@functools.cache
def search_path() -> list[str]:
    listing = run([*C_LIBRARY, "-E", "-v"], "").stderr.partition("<...> search starts here:")[2]
    return [line.strip() for line in listing.partition("End of search list")[0].splitlines() if line]


def own_words(header: str) -> set[str]:
    """The words of a header and of the private files behind it, but not of the public headers it includes."""
    others = set(C_HEADERS.split()) - SHARED_HEADERS - {header}
    foreign = {f"{folder}/{other}" for folder in search_path() for other in others}
    stack: list[str] = []
    seen: set[str] = set()
    own: set[str] = set()
    for line in run([*C_LIBRARY, "-E", "-dD"], f"#include <{header}>\n").stdout.splitlines():
        if marker := LINE_MARKER.match(line):
            if "1" in marker[2]:
                stack.append(marker[1])
            elif "2" in marker[2]:
                stack.pop()
            continue
        if line.startswith("#"):
            words = set(re.findall(r"^#define (\w+)", line))
        else:
            words = set(re.findall(r"\b[A-Za-z_]\w*", re.sub(r'"[^"]*"', "", line)))
        # A name's first appearance is its declaration.
        if stack and foreign.isdisjoint(stack):
            own |= words - seen
        seen |= words
    return own


def c_library() -> str:
    words = {
        header: sorted(word for word in own_words(header) if not INTERNAL.match(word))
        for header in sorted(C_HEADERS.split())
    }
    # Keywords would derail the parser, and the probes after them.
    every = sorted(set().union(*words.values()))
    verdicts = compiles(C_LIBRARY, "iso646.h", [f"namespace probe {{ int {word} = 0; }}" for word in every])
    keywords = {word for word, passed in zip(every, verdicts, strict=True) if not passed}
    lines = ["# Generated by tools/standard_names.py: the global names of each C and POSIX header under g++."]
    for header, proposed in words.items():
        lines.append(f"{header}: {' '.join(sorted(declared(C_LIBRARY, header, set(proposed) - keywords)))}")
    return "\n".join(lines) + "\n"


def std_names() -> str:
    everything = "bits/stdc++.h"
    text = run([*NEWEST, "-E", "-P"], f"#include <{everything}>\n").stdout
    words = sorted(set(re.findall(r"\b[A-Za-z]\w*", text)))
    # Keywords would derail the parser, and the probes after them.
    verdicts = compiles(NEWEST, "iso646.h", [f"namespace probe {{ int {word} = 0; }}" for word in words])
    names = [f"std::{word}" for word, passed in zip(words, verdicts, strict=True) if passed]
    found = sorted(name.removeprefix("std::") for name in declared(NEWEST, everything, names))
    heading = "# Generated by tools/standard_names.py: the names that namespace std has in C++23."
    return "\n".join([heading, *textwrap.wrap(" ".join(found), 120)]) + "\n"


def include_problems() -> Iterator[str]:
    """Each claim of data/includes.toml that the compiler does not bear out."""
    in_cxx: dict[str, set[str]] = defaultdict(set)
    in_c: dict[str, set[str]] = defaultdict(set)
    for table in tomllib.loads((DATA / "includes.toml").read_text())["header"]:
        if unknown := table.keys() - {"name", "c_name", "also", "names"}:
            yield f"<{table['name']}> has unknown keys: {' '.join(sorted(unknown))}"
        names = set(table["names"].split())
        for header in [table["name"], *table.get("also", [])]:
            in_cxx[header] |= names
        if "c_name" in table:
            unqualified = {name for name in names if "::" not in name}
            in_cxx[table["c_name"]] |= unqualified
            in_c[table["c_name"]] |= unqualified
    for language, compiler, claims in (("C++", CXX, in_cxx), ("C", C, in_c)):
        for header, names in claims.items():
            if missing := names - declared(compiler, header, names):
                yield f"in {language}, <{header}> does not provide {' '.join(sorted(missing))}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--check",
        action="store_true",
        help="write nothing; exit 1 if a generated file differs or includes.toml makes a false claim",
    )
    check = parser.parse_args().check
    for compiler in [C_LIBRARY, NEWEST, CXX, C] if check else [C_LIBRARY, NEWEST]:
        if not shutil.which(compiler[0]):
            fail(f'{compiler[0]} is not on PATH; run: export PATH="$(tools/toolchain):$PATH"')
    outputs = {DATA / "c-library.txt": c_library(), DATA / "std-names.txt": std_names()}
    if not check:
        for output, text in outputs.items():
            output.write_text(text)
        return 0
    problems: list[str] = []
    for output, text in outputs.items():
        old = output.read_text() if output.exists() else ""
        # Word by word, as a line holds hundreds of names.
        problems += difflib.unified_diff(
            old.split(), text.split(), output.name, "generated", n=0, lineterm=""
        )
    problems += [f"includes.toml: {problem}" for problem in include_problems()]
    for problem in problems:
        print(problem)
    return int(bool(problems))


if __name__ == "__main__":
    sys.exit(main())
