#!/usr/bin/env python3
"""Times `unrender run` and `apply` beside the bare parse of lxml and lexbor, in CPU time on the same pages.

PAGES is a folder of real pages. They are repeated up to --count, each copy with other numbers in its text, so that
no two are equal. Needs `pip install lxml selectolax`. The program is timed as a whole process; a peer is timed on its
parse calls alone. Since a machine's speed drifts, each of --rounds times everything once, and a figure is the median
of the rounds, with their range.
"""

import argparse
import importlib
import re
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from measure import measure

TEXT_WITH_DIGITS = re.compile(rb">[^<>{};=]*\d[^<>{};=]*<")


def write_distinct(sources: list[Path], count: int, folder: Path) -> list[Path]:
    files = []
    for place, source in enumerate(sources):
        html = source.read_bytes()
        for number in range(place, count, len(sources)):
            copy = number // len(sources)
            digits = bytes.maketrans(b"0123456789", bytes(48 + (digit + copy) % 10 for digit in range(10)))
            changed = TEXT_WITH_DIGITS.sub(lambda text, digits=digits: text[0].translate(digits), html)  # type: ignore[misc]
            files.append(folder / f"{number:07}.html")
            files[-1].write_bytes(changed + b"<!-- %d -->" % number)
    return files


def parse_seconds(parse: Callable[[bytes], object], files: list[Path]) -> float:
    seconds = 0.0
    for file in files:
        html, start = file.read_bytes(), time.process_time()
        parse(html)
        seconds += time.process_time() - start
    return seconds


def time_round(program: str, folder: Path, files: list[Path]) -> dict[str, float]:
    lxml = parse_seconds(importlib.import_module("lxml.html").document_fromstring, files)
    lexbor = parse_seconds(importlib.import_module("selectolax.lexbor").LexborHTMLParser, files)
    figures = {"lxml, seconds": lxml, "lexbor, seconds": lexbor}
    for name, *wrappers in (["run"], ["apply", f"{folder}-run/wrappers.json"]):
        call = [program, name, *wrappers, folder, "-o", f"{folder}-{name}", "--quiet", "--threads"]
        two, one = measure([*call, 2]), measure([*call, 1])
        figures |= {
            f"{name}, seconds": one.cpu,
            f"{name}, times lxml": one.cpu / lxml,
            f"{name}, times lexbor": one.cpu / lexbor,
            f"{name}, two threads against one": one.wall / two.wall,
            f"{name}, MiB on two threads": two.mebibytes,
        }
    asking = [program, "run", folder, "-o", f"{folder}-want", "--quiet", "--threads", 1, "--want", "title,price,author"]
    figures["run with a request, times run"] = measure(asking).cpu / figures["run, seconds"]
    return figures | {"apply, times unchecked": one.cpu / measure([*call, 1, "--no-repair", "--no-check"]).cpu}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=Path)
    parser.add_argument("--program", default="target/release/unrender")
    parser.add_argument("--count", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        (folder := Path(scratch, "pages")).mkdir()
        files = write_distinct(sorted(args.pages.rglob("*.htm*")), args.count, folder)
        print(f"{len(files)} pages, {sum(file.stat().st_size for file in files) / 1e6:.0f} MB")
        rounds = [time_round(args.program, folder, files) for _ in range(args.rounds)]
    for name in rounds[0]:
        values = [figures[name] for figures in rounds]
        print(f"{name}: {median(values):.2f} ({min(values):.2f} to {max(values):.2f})")


if __name__ == "__main__":
    main()
