#!/usr/bin/env python3
"""Times `unrender run` and `apply` beside the bare parse of lxml and lexbor, in CPU time on the same pages.

PAGES is a folder of real pages, with a folder for each site. They are repeated up to --count. Whatever text, value or
script no other page of its site has is made different in each copy, so that remembering it gains nothing.
Needs `pip install lxml selectolax`. The program is timed as a whole process; a peer is timed on its parse calls alone.
Since a machine's speed drifts, each of --rounds times everything once, and a figure is the median of the rounds.
"""

import argparse
import importlib
import random
import re
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from statistics import median

from measure import measure

# A script or sheet, a text, or an attribute's value.
PIECE = re.compile(rb"(?is)(<(?:script|style)[^>]*>.*?(?=</(?:script|style))|(?<=>)[^<>]+(?=<)|=\"[^\"<>]*\")")
ENTITY = re.compile(rb"(&#?\w+;)")


def changed(piece: bytes, copy: int) -> bytes:
    if piece.startswith(b"<"):
        return piece + b" " * copy if b"json" in piece[:80] else piece + b"/*%d*/" % copy
    # A caption before a colon is the template's, and so are the letters of an address or a date.
    caption, colon, value = piece.rpartition(b":")
    old = b"123456789" if piece.startswith(b"=") or re.search(rb"\d", value) else b"aeiou"
    table = bytes.maketrans(old, bytes(random.Random(copy).sample(old, len(old))))
    parts = (part if place % 2 else part.translate(table) for place, part in enumerate(ENTITY.split(value)))
    return caption + colon + b"".join(parts)


def write_distinct(sources: list[Path], count: int, folder: Path) -> list[Path]:
    pages = [PIECE.split(source.read_bytes()) for source in sources]
    holders = Counter((source.parent, piece) for source, page in zip(sources, pages, strict=True) for piece in {*page})
    files = [folder / f"{number:07}.html" for number in range(count or len(sources))]
    for number, file in enumerate(files):
        copy, place = divmod(number, len(sources))
        parts = [
            changed(part, copy) if copy and at % 2 and holders[sources[place].parent, part] == 1 else part
            for at, part in enumerate(pages[place])
        ]
        file.write_bytes(b"".join(parts))
    return files


def parse_seconds(parse: Callable[[bytes], object], files: list[Path]) -> float:
    seconds = 0.0
    for file in files:
        html, start = file.read_bytes(), time.process_time()
        parse(html)
        seconds += time.process_time() - start
    return seconds


def time_round(program: str, folder: Path, files: list[Path], has_extras: bool) -> dict[str, float]:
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
    if not has_extras:
        return figures
    asking = [program, "run", folder, "-o", f"{folder}-want", "--quiet", "--threads", 1, "--want", "title,price,author"]
    figures["run with a request, times run"] = measure(asking).cpu / figures["run, seconds"]
    return figures | {"apply, times unchecked": one.cpu / measure([*call, 1, "--no-repair", "--no-check"]).cpu}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=Path)
    parser.add_argument("--program", default="target/release/unrender")
    parser.add_argument("--count", type=int, default=10_000, help="0 reads each page once")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--extras", action="store_true", help="also time a request, and apply without its checks")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        (folder := Path(scratch, "pages")).mkdir()
        files = write_distinct(sorted(args.pages.rglob("*.htm*")), args.count, folder)
        print(f"{len(files)} pages, {sum(file.stat().st_size for file in files) / 1e6:.0f} MB")
        rounds = [time_round(args.program, folder, files, args.extras) for _ in range(args.rounds)]
    for name in rounds[0]:
        values = [figures[name] for figures in rounds]
        print(f"{name}: {median(values):.2f} ({min(values):.2f} to {max(values):.2f})")


if __name__ == "__main__":
    main()
