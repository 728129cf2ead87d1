#!/usr/bin/env python3
"""Capture one screen of `cxxmend fix -i` as an SVG picture, from the real program on a pseudo-terminal.

    tools/screenshot.py target/debug/cxxmend PROJECT --keys n2 > docs/interactive.svg

It presses the keys, keeps the screen that follows the last one, and ends the session without writing.
"""

import argparse
import fcntl
import html
import os
import pty
import re
import struct
import subprocess
import termios
from pathlib import Path

COLUMNS = 80
CELL_WIDTH, CELL_HEIGHT, BORDER = 8.4, 19, 16
BACKGROUND, FOREGROUND = "#1b1e24", "#d7dae0"
PALETTE = ["#8b929e", "#f0767c", "#8fd18a", "#e5c07b", "#6cb0f5", "#c678dd", "#5fc7d3", FOREGROUND]
PROMPT = re.compile(r"q,\?\].* \S+ $")


def capture(tool: Path, project: Path, arguments: list[str], keys: str) -> str:
    controller, device = pty.openpty()
    fcntl.ioctl(device, termios.TIOCSWINSZ, struct.pack("HHHH", 50, COLUMNS, 0, 0))
    environment = {name: value for name, value in os.environ.items() if name != "NO_COLOR"} | {
        "TERM": "xterm"
    }
    command = [str(tool.resolve()), "fix", "-i", *arguments]
    with subprocess.Popen(
        command, cwd=project, env=environment, stdin=device, stdout=device, stderr=device
    ) as child:
        os.close(device)
        for key in ["", *keys]:
            os.write(controller, key.encode())
            screen = b""
            while not PROMPT.search(screen.decode(errors="replace")):
                screen += os.read(controller, 65536)
        child.terminate()
    text = screen.decode().replace("\r", "")
    return text[text.index("\x1b") :]


def draw_line(line: str, row: int) -> list[str]:
    shapes: list[str] = []
    colour, bold, reverse, column = FOREGROUND, False, False, 0
    for codes, text in re.findall(r"\x1b\[([\d;]*)m|([^\x1b]+)", line):
        if not text:
            code = int(codes.split(";")[-1] or 0)
            if codes.startswith("38;5;") or code // 10 in (3, 9):
                colour = PALETTE[code % 8 if ";" in codes else code % 10]
            elif code == 0:
                colour, bold, reverse = FOREGROUND, False, False
            else:
                bold, reverse = bold or code == 1, reverse or code == 7
            continue
        x, y, width = BORDER + column * CELL_WIDTH, BORDER + row * CELL_HEIGHT, len(text) * CELL_WIDTH
        if reverse:
            shapes.append(
                f'<rect x="{x:.1f}" y="{y}" width="{width:.1f}" height="{CELL_HEIGHT}" fill="{colour}"/>'
            )
        # Viewers differ in what they do with a run of plain spaces.
        letters = html.escape(text).replace(" ", "\N{NO-BREAK SPACE}")
        style = f'fill="{BACKGROUND if reverse else colour}"' + (' font-weight="bold"' if bold else "")
        if text.strip():
            shapes.append(f'<text x="{x:.1f}" y="{y + 14}" textLength="{width:.1f}" {style}>{letters}</text>')
        column += len(text)
    return shapes


def draw(screen: str) -> str:
    lines = screen.split("\n")
    width, height = round(COLUMNS * CELL_WIDTH) + 2 * BORDER, len(lines) * CELL_HEIGHT + 2 * BORDER
    font = 'font-family="ui-monospace, Menlo, Consolas, DejaVu Sans Mono, monospace" font-size="14"'
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" {font}>',
        f'<rect width="{width}" height="{height}" rx="8" fill="{BACKGROUND}"/>',
        *(shape for row, line in enumerate(lines) for shape in draw_line(line, row)),
        "</svg>",
    ]
    return "\n".join(parts)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("tool", type=Path, help="the cxxmend binary")
    parser.add_argument("project", type=Path)
    parser.add_argument("paths", nargs="*", help="where to report findings")
    parser.add_argument("--keys", default="", help="what to press before the screen that is kept")
    options = parser.parse_args()
    print(draw(f"$ cxxmend fix -i\n\n{capture(options.tool, options.project, options.paths, options.keys)}"))


if __name__ == "__main__":
    main()
