#!/usr/bin/env python3
"""Measures how the time and memory of `unrender run` grow, on generated pages.

shop     10,000 and 100,000 pages of one shop in a WARC file, and the larger one in every format
million  1,000,000 pages of the shop through standard input
shapes   20 pages, and the same with ten times the columns, rows or text
large    200 and 2,000 pages of 0.7 MB, each a list of 2,000 cards, from a WARC file and from a folder
broad    20,000 and 200,000 pages, half of them in sites of ten pages and half one of a kind
"""

import argparse
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from generated_pages import Page, article_page, broad_page, cards_page, facts_page, records_page, shop_page, table_page
from measure import Usage, measure

Site = Callable[[int], Page]
# What grows, its smaller count, and the page of a number with that count.
SHAPES: list[tuple[str, int, Callable[[int, int], Page]]] = [
    ("columns of a table", 30, table_page),
    ("fields of a record", 30, records_page),
    ("captioned facts", 30, facts_page),
    ("rows of a table", 100, lambda number, rows: table_page(number, rows=rows)),
    ("cards of a list", 100, cards_page),
    ("sections of an article", 50, article_page),
]


def records(page: Site, count: int) -> Iterator[bytes]:
    for url, html in map(page, range(count)):
        block = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n" + html.encode()
        header = f"WARC/1.1\r\nWARC-Type: response\r\nWARC-Target-URI: {url}\r\nContent-Length: {len(block)}\r\n\r\n"
        yield header.encode() + block + b"\r\n\r\n"


def archive(folder: Path, page: Site, count: int) -> Path:
    with (folder / "in").open("wb") as file:
        file.writelines(records(page, count))
    return folder / "in"


def files(folder: Path, page: Site, count: int) -> Path:
    (folder / "pages").mkdir()
    for number in range(count):
        (folder / f"pages/{number}.html").write_text(page(number)[1], "utf-8")
    return folder / "pages"


def run(program: str, folder: Path, source: object, form: str = "csv", stdin: Iterator[bytes] | None = None) -> Usage:
    command = [program, "run", source, "-o", folder / "out", "--format", form, "--threads", 2, "--quiet"]
    usage = measure(command, stdin or ())
    with (folder / "out/datapackage.json").open() as package:
        tables = sum('"role":' in line for line in package)
    print(f"  {form}: {usage}, {tables} tables, report {(folder / 'out/report.html').stat().st_size / 1e6:.1f} MB")
    return usage


def compare(what: str, few: Usage, many: Usage) -> None:
    time, memory = many.cpu / few.cpu, many.mebibytes / few.mebibytes
    print(f"ten times the {what}: {time:.1f} times the time, {memory:.2f} the memory")


def grow(program: str, folder: Path, page: Site, count: int) -> None:
    def of(pages: int) -> Usage:
        print(f"{pages} pages")
        return run(program, folder, archive(folder, page, pages))

    compare("pages", of(count // 10), of(count))


def shapes(program: str, folder: Path, pages: int) -> None:
    def best(page: Callable[[int, int], Page], count: int) -> Usage:
        source = archive(folder, lambda number: page(number, count), pages)
        return min(run(program, folder, source) for _ in range(3))

    for what, count, page in SHAPES:
        print(f"{count} and {10 * count} {what}, the best of three")
        compare(what, best(page, count), best(page, 10 * count))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=["shop", "million", "shapes", "large", "broad"])
    parser.add_argument("--program", default="target/release/unrender")
    parser.add_argument("--pages", type=int, help="in place of the larger number above")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        if args.measure == "shop":
            grow(args.program, folder, shop_page, args.pages or 100_000)
            for form in ("jsonl", "parquet", "sqlite", "xlsx"):
                run(args.program, folder, folder / "in", form)
        elif args.measure == "shapes":
            shapes(args.program, folder, args.pages or 20)
        elif args.measure == "large":
            page, count = partial(cards_page, cards=2000), args.pages or 2000
            grow(args.program, folder, page, count)
            print("from a folder")
            run(args.program, folder, files(folder, page, count))
        elif args.measure == "broad":
            grow(args.program, folder, broad_page, args.pages or 200_000)
        else:
            run(args.program, folder, "-", "parquet", records(shop_page, args.pages or 1_000_000))


if __name__ == "__main__":
    main()
