#!/usr/bin/env python3
"""Runs a command in tmux, presses keys, and prints the screen as SVG. The README's picture is

    doc/screenshot.py --size 100x28 --keys 'j j j j' \\
        -- build/clusterstat --from samples/sge >doc/dashboard.svg
"""

import argparse
import itertools
import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
import unicodedata
from typing import Callable, Iterator, List, NamedTuple, Optional, Tuple
from xml.sax.saxutils import escape

FONT_SIZE, CELL_WIDTH, CELL_HEIGHT, BASELINE, PADDING = 15, 9, 19, 14, 12  # pixels
SETTLED, PATIENCE = 0.5, 30.0  # seconds
BLOCK_OPACITY = {"█": 1.0, "▓": 0.75, "▒": 0.55, "░": 0.35}


class Theme(NamedTuple):
    paper: str
    ink: str
    colours: List[str]  # the eight of ANSI


DARK = Theme("#16181d", "#d8dee4", "#000 #f47067 #57c454 #d9b13b #539bf5 #c58af9 #39c5cf #fff".split())
LIGHT = Theme("#ffffff", "#1f2328", "#000 #cc0000 #2e8b06 #a08000 #3465a4 #75507b #06989a #ddd".split())


class Style(NamedTuple):
    colour: Optional[int] = None
    bold: bool = False
    dim: bool = False
    underline: bool = False
    reverse: bool = False


class Cell(NamedTuple):
    row: int
    column: int
    text: str
    style: Style


def restyle(style: Style, code: int) -> Style:
    """Applies one SGR parameter."""
    if 30 <= code <= 37:
        return style._replace(colour=code - 30)
    changed = {
        0: Style(),
        1: style._replace(bold=True),
        2: style._replace(dim=True),
        4: style._replace(underline=True),
        7: style._replace(reverse=True),
        39: style._replace(colour=None),
        49: style,
    }
    if code not in changed:
        sys.exit(f"screenshot: cannot draw SGR attribute {code}")
    return changed[code]


def width_of(text: str) -> int:
    return sum(
        0 if unicodedata.combining(each) else 2 if unicodedata.east_asian_width(each) in "WF" else 1
        for each in text
    )


def cells_of(screen: str) -> Iterator[Cell]:
    style, row, column = Style(), 0, 0
    for codes, text in re.findall(r"\x1b\[([0-9;]*)m|(.)", screen, re.DOTALL):
        if not text:
            for code in codes.split(";"):
                style = restyle(style, int(code or 0))
        elif text == "\n":
            row, column = row + 1, 0
        else:
            yield Cell(row, column, text, style)
            column += width_of(text)


def run_of(cell: Cell) -> Tuple[int, Style, str]:
    """Words are placed one by one, so that columns line up in any font."""
    is_word = cell.text.isascii() and cell.text != " "
    return cell.row, cell.style, "word" if is_word else cell.text


def draw(first: Cell, text: str, theme: Theme) -> Iterator[str]:
    style = first.style
    x, y = PADDING + first.column * CELL_WIDTH, PADDING + first.row * CELL_HEIGHT
    width = width_of(text) * CELL_WIDTH
    ink = theme.ink if style.colour is None else theme.colours[style.colour]
    opacity = 0.6 if style.dim else 1.0

    def box(top: int, height: int, share: float) -> str:
        return (
            f'<rect x="{x}" y="{y + top}" width="{width}" height="{height}" fill="{ink}"'
            f' opacity="{share * opacity:g}" shape-rendering="crispEdges"/>'
        )

    if style.reverse:
        yield box(0, CELL_HEIGHT, 1)
        ink = theme.paper
    if style.underline:
        yield box(BASELINE + 2, 1, 1)
    if text[0] in BLOCK_OPACITY:
        yield box(2, CELL_HEIGHT - 4, BLOCK_OPACITY[text[0]])
    elif text[0] == "─":
        yield box(CELL_HEIGHT // 2, 1, 1)
    elif text[0] != " ":
        extras = ' font-weight="bold"' * style.bold + f' opacity="{opacity:g}"' * style.dim
        yield (
            f'<text x="{x}" y="{y + BASELINE}" textLength="{width}" fill="{ink}"{extras}>'
            f"{escape(text)}</text>"
        )


def svg(screen: str, columns: int, rows: int, theme: Theme) -> Iterator[str]:
    width, height = columns * CELL_WIDTH + 2 * PADDING, rows * CELL_HEIGHT + 2 * PADDING
    yield (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'
        f' viewBox="0 0 {width} {height}" font-size="{FONT_SIZE}"'
        ' font-family="DejaVu Sans Mono, Menlo, Consolas, monospace">'
    )
    yield f'<rect width="{width}" height="{height}" rx="8" fill="{theme.paper}"/>'
    for _, group in itertools.groupby(cells_of(screen), run_of):
        cells = list(group)
        yield from draw(cells[0], "".join(cell.text for cell in cells), theme)
    yield "</svg>"


def settled(look: Callable[[], str], awaited: str) -> str:
    """The screen, once it has the awaited text and has stopped changing."""
    deadline, before = time.monotonic() + PATIENCE, ""
    while time.monotonic() < deadline:
        now = look()
        if now == before and awaited in now:
            return now
        before = now
        time.sleep(SETTLED)
    sys.exit(f"screenshot: no steady screen with {awaited!r}:\n{before}")


def capture(command: List[str], columns: int, rows: int, awaited: str, keys: List[str]) -> str:
    environment = dict(os.environ, LC_ALL="C.UTF-8", TZ="UTC", NO_COLOR="")
    with tempfile.TemporaryDirectory() as folder:

        def tmux(*words: str) -> str:
            server = ["tmux", "-u", "-f", os.devnull, "-S", f"{folder}/tmux"]
            return subprocess.check_output([*server, *words], env=environment, encoding="utf-8")

        def look() -> str:
            return tmux("capture-pane", "-p", "-e", "-N")

        # The shell stays, so that a command that fails leaves its message on the screen.
        line = " ".join(map(shlex.quote, command)) + "; read -r _"
        tmux("new-session", "-d", "-x", str(columns), "-y", str(rows), "sh", "-c", line)
        try:
            screen = settled(look, awaited)
            if keys:
                tmux("send-keys", *keys)
                screen = settled(look, "")
            return screen
        finally:
            tmux("kill-server")


def size(text: str) -> Tuple[int, int]:
    columns, rows = text.split("x")
    return int(columns), int(rows)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--size", type=size, default=(80, 24), metavar="COLUMNSxROWS")
    parser.add_argument("--keys", default="", help="by tmux's names, such as '3 j Enter'")
    parser.add_argument("--wait-for", default="ENVIRONMENT", help="text on the first screen")
    parser.add_argument("--light", action="store_true", help="draw on a light background")
    parser.add_argument("command", nargs="+")
    options = parser.parse_args()
    columns, rows = options.size
    screen = capture(options.command, columns, rows, options.wait_for, options.keys.split())
    lines = svg(screen, columns, rows, LIGHT if options.light else DARK)
    sys.stdout.buffer.write("".join(line + "\n" for line in lines).encode())


if __name__ == "__main__":
    main()
