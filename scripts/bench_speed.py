#!/usr/bin/env python3
"""Times `unrender run` and `apply` beside the bare parse of lxml and lexbor, in CPU time on the same pages.

PAGES is a folder of real pages. They are repeated up to --count, each copy with other numbers in its text, so that
no two are equal. Needs `pip install lxml selectolax`. The program is timed as a whole process; a peer is timed on its
parse calls alone. Each figure is the best of --repeats.
"""

import argparse
import importlib
import re
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from measure import Usage, measure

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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=Path)
    parser.add_argument("--program", default="target/release/unrender")
    parser.add_argument("--count", type=int, default=10_000)
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    peers = {
        "lxml": importlib.import_module("lxml.html").document_fromstring,
        "lexbor": importlib.import_module("selectolax.lexbor").LexborHTMLParser,
    }
    with tempfile.TemporaryDirectory() as scratch:
        (folder := Path(scratch, "pages")).mkdir()
        files = write_distinct(sorted(args.pages.rglob("*.htm*")), args.count, folder)
        print(f"{len(files)} pages, {sum(file.stat().st_size for file in files) / 1e6:.0f} MB")
        bare = {name: min(parse_seconds(parse, files) for _ in range(args.repeats)) for name, parse in peers.items()}
        print(", ".join(f"{name} {seconds:.2f} s" for name, seconds in bare.items()))

        def best(command: list[str], threads: int) -> Usage:
            call = [args.program, *command, folder, "-o", f"{scratch}/{command[0]}", "--quiet", "--threads", threads]
            return min((measure(call) for _ in range(args.repeats)), key=lambda usage: usage.wall)

        for command in (["run"], ["apply", f"{scratch}/run/wrappers.json"]):
            one, two = best(command, 1), best(command, 2)
            ratios = ", ".join(f"{one.cpu / seconds:.2f} times {name}" for name, seconds in bare.items())
            print(f"{command[0]}: {one.cpu:.2f} s, {len(files) / one.cpu:.0f} pages a second, {ratios}", end="; ")
            print(f"two threads {one.wall / two.wall:.2f} times as fast, in {two.mebibytes:.0f} MiB")
        unchecked = best([*command, "--no-repair"], 1)
        print(f"apply --no-repair: {unchecked.cpu:.2f} s; the checks add {one.cpu / unchecked.cpu - 1:.1%}")


if __name__ == "__main__":
    main()
