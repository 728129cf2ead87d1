#!/usr/bin/env python3
"""Compares the sites that `cxxmend --rename` changes with the references that clang finds.

In each project it draws methods whose name several unrelated classes have. It needs libclang 19,
which tools/toolchain installs.
"""

import argparse
import collections
import json
import os
import random
import re
import sys
from dataclasses import dataclass, field
from pathlib import Path

import libclang
from libclang import Clang, Cursor
from measuring import add_tool_option, cxxmend, library, print_heading, print_row, run_fixer, use_toolchain

NEW_NAME = "renamed_for_the_measurement"

# A path from the project's root, and an offset in bytes.
Site = tuple[str, int]


@dataclass(frozen=True)
class Project:
    sources: list[str]
    options: list[str]


PROJECTS = {
    "leveldb": Project(["**/*.cc"], ["-I.", "-Iinclude", "-DLEVELDB_PLATFORM_POSIX", "-DHAVE_FDATASYNC"]),
    "re2": Project(["**/*.cc"], ["-I."]),
    "cppcheck": Project(
        ["lib/*.cpp", "cli/*.cpp", "externals/*/*.cpp"],
        ["-Ilib", "-Iexternals", "-Iexternals/picojson", "-Iexternals/simplecpp", "-Iexternals/tinyxml2"],
    ),
}


@dataclass
class References:
    """What clang knows. Methods go by qualified name, so overloads are one, as they are to a rename."""

    sites: dict[str, set[Site]] = field(default_factory=lambda: collections.defaultdict(set))
    # Both ways. A method from outside the project has no sites.
    overriding: dict[str, set[str]] = field(default_factory=lambda: collections.defaultdict(set))
    # Every name that clang resolved, to whatever.
    resolved: set[Site] = field(default_factory=set)

    def family(self, method: str) -> set[str]:
        """The methods that must be renamed together with one."""
        found, pending = {method}, [method]
        while pending:
            new = self.overriding.get(pending.pop(), set()) - found
            found |= new
            pending += new
        return found


class Reader:
    """Collects the references of a project, one source after the other."""

    def __init__(self, tree: Path) -> None:
        self.tree, self.clang, self.references = tree, Clang(), References()
        self.texts: dict[str, bytes] = {}
        self.visited: set[tuple[Site, int]] = set()

    def site(self, place: tuple[str, int]) -> Site | None:
        path = os.path.normpath(place[0])
        return (path.removeprefix(f"{self.tree}/"), place[1]) if path.startswith(f"{self.tree}/") else None

    def spelled(self, cursor: Cursor, name: str) -> Site | None:
        """Where a cursor is, if the project writes the name there."""
        site = self.site(self.clang.spelled_at(cursor))
        if site is None:
            return None
        if site[0] not in self.texts:
            self.texts[site[0]] = (self.tree / site[0]).read_bytes()
        return (
            site if name.isidentifier() and self.texts[site[0]].startswith(name.encode(), site[1]) else None
        )

    def qualified_name(self, cursor: Cursor) -> str | None:
        """None for a member of a local or unnamed class, which no name on a command line can mean."""
        parts = [self.clang.name(cursor)]
        while (cursor := self.clang.parent(cursor)).kind != libclang.UNIT:
            name = self.clang.name(cursor)
            if cursor.kind in libclang.CLASSES and name.isidentifier():
                parts.append(name)
            elif cursor.kind == libclang.NAMESPACE:
                parts += [name] if name else []
            elif cursor.kind != libclang.LINKAGE_BLOCK:
                return None
        return "::".join(reversed(parts))

    def visit(self, cursor: Cursor, parent: Cursor) -> bool:
        if parent.kind in (libclang.UNIT, libclang.NAMESPACE):
            site = self.site(self.clang.expanded_at(cursor))
            is_header = site is not None and site[0].endswith(".h") and cursor.kind != libclang.NAMESPACE
            if site is None or (is_header and (site, cursor.kind) in self.visited):
                return False
            self.visited.add((site, cursor.kind))
        # These two only repeat what the name inside them refers to.
        if cursor.kind not in (libclang.CALL, libclang.UNEXPOSED_EXPRESSION):
            self.record(cursor, self.clang.referenced(cursor))
        return True

    def record(self, cursor: Cursor, meant: Cursor) -> None:
        is_declaration = meant.kind < 40
        site = self.spelled(cursor, self.clang.name(meant)) if is_declaration else None
        if site is None:
            return
        self.references.resolved.add(site)
        is_function = meant.kind in (libclang.METHOD, libclang.FUNCTION_TEMPLATE)
        owner = self.clang.parent(meant)
        if not is_function or owner.kind not in libclang.CLASSES:
            return
        is_constructor = self.clang.name(meant) == self.clang.name(owner)
        if is_constructor or self.site(self.clang.expanded_at(meant)) is None:
            return
        method = self.qualified_name(meant) or f"{site}::{self.clang.name(meant)}"
        self.references.sites[method].add(site)
        for base in filter(None, map(self.qualified_name, self.clang.overridden(meant))):
            self.references.overriding[method].add(base)
            self.references.overriding[base].add(method)


def references_in(tree: Path, project: Project) -> References:
    reader = Reader(tree)
    options = [re.sub("^-I", f"-I{tree}/", option) for option in project.options]
    sources = sorted(path for pattern in project.sources for path in tree.glob(pattern))
    for source in sources:
        # Such as those for Windows.
        for error in reader.clang.walk(source, ["-std=c++17", "-w", *options], reader.visit)[:1]:
            print(f"left out: {error.replace(f'{tree}/', '')}", file=sys.stderr)
    return reader.references


def draw(references: References, count: int, seed: int) -> list[str]:
    """At most one of each family, and none that overrides a method from outside."""
    by_name: dict[str, list[str]] = collections.defaultdict(list)
    for method in sorted(references.sites):
        family = references.family(method)
        nameable = [it for it in family if re.fullmatch(r"[\w:]+", it) and "::" in it]
        if nameable and method == min(nameable) and all(it in references.sites for it in family):
            by_name[method.rpartition("::")[2]].append(method)
    shared = sorted(method for methods in by_name.values() if len(methods) > 1 for method in methods)
    return random.Random(seed).sample(shared, min(count, len(shared)))


def renamed_sites(tool: Path, tree: Path, method: str, *options: str) -> set[Site]:
    command = [str(tool), "check", "--format", "json", "--rename", f"::{method}={NEW_NAME}", *options]
    findings = json.loads(run_fixer(command, tree).stdout)["findings"]
    return {(edit["path"], edit["start"]) for it in findings for fix in it["fixes"] for edit in fix["edits"]}


def measure(tool: Path, tree: Path, references: References, method: str) -> collections.Counter[str]:
    wanted = {site for member in references.family(method) for site in references.sites[member]}
    whole = renamed_sites(tool, tree, method)
    changed = whole or renamed_sites(tool, tree, method, "--unsafe")
    faults = {"missed": wanted - changed, "wrong": (changed - wanted) & references.resolved}
    for fault, sites in faults.items():
        for path, offset in sorted(sites):
            line = (tree / path).read_bytes().count(b"\n", 0, offset) + 1
            print(f"{fault}: {method} at {path}:{line}{'' if whole else ' (refused)'}", file=sys.stderr)
    if not whole:
        print(f"refused: {method}", file=sys.stderr)
    return collections.Counter(
        methods=1,
        sites=len(wanted),
        found=len(wanted & changed),
        wrong=len(faults["wrong"]),
        unchecked=len(changed - references.resolved),
        refused=not whole,
        broken=bool(whole) and any(faults.values()),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_tool_option(parser)
    parser.add_argument("projects", nargs="*", metavar="PROJECT", help=f"some of {', '.join(PROJECTS)}")
    parser.add_argument("--count", type=int, default=50, help="how many methods of each project")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    if unknown := set(arguments.projects) - set(PROJECTS):
        parser.error(f"unknown project {min(unknown)}")
    use_toolchain()
    tool = cxxmend(arguments.tool)
    columns = ["methods", "sites", "found", "wrong", "unchecked", "refused", "broken"]
    print_heading(["project", *columns, "precision", "recall"])
    for name in arguments.projects or PROJECTS:
        tree = library(name).resolve()
        references = references_in(tree, PROJECTS[name])
        methods = draw(references, arguments.count, arguments.seed)
        total = sum(
            (measure(tool, tree, references, method) for method in methods), collections.Counter[str]()
        )
        precision = total["found"] / max(total["found"] + total["wrong"], 1)
        recall = total["found"] / max(total["sites"], 1)
        print_row([name, *(total[column] for column in columns), f"{precision:.1%}", f"{recall:.1%}"])


if __name__ == "__main__":
    main()
