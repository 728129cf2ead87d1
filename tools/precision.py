#!/usr/bin/env python3
"""Runs a default `check` on projects that build as they are published, and counts the false findings.

    tools/precision.py [NAME...]

tools/precision.toml lists the projects, with the findings that are real defects. Any other finding counts as
false, and makes the exit code 1.
"""

import argparse
import json
import sys
import tomllib
from collections import Counter

from measuring import TOOLS, add_tool_option, cxxmend, library, print_heading, print_row, run_fixer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add_tool_option(parser)
    parser.add_argument("names", nargs="*", metavar="NAME", help="by default, all")
    args = parser.parse_args()
    projects: dict[str, dict[str, int]] = tomllib.loads((TOOLS / "precision.toml").read_text())
    if unknown := set(args.names) - set(projects):
        parser.error(f"not in precision.toml: {', '.join(sorted(unknown))}")
    print_heading(["project", "findings", "false"])
    total = false_total = 0
    for name in args.names or projects:
        report = run_fixer([cxxmend(args.tool), "check", "--format", "json"], library(name))
        found = Counter(finding["codemod"] for finding in json.loads(report.stdout)["findings"])
        false = (found - Counter(projects[name])).total()
        print_row([name, found.total(), false])
        total += found.total()
        false_total += false
    print_row(["all", total, false_total])
    sys.exit(1 if false_total else 0)


if __name__ == "__main__":
    main()
