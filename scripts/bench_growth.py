#!/usr/bin/env python3
"""Measures how the time and memory of `unrender run` grow, on generated pages of about 3 KB.

shop     10,000 and 100,000 pages of one shop in a WARC file, and the larger one in every format
broad    2,000 and 20,000 pages, half of them in sites of ten pages and half one of a kind
million  1,000,000 pages of the shop through standard input
"""

import argparse
import gzip
import random
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from measure import Usage, measure

CHANCE = random.Random(0)
WORDS = ["".join(CHANCE.choices("bdfklmnprst", k=1) + CHANCE.choices("aeilnou", k=5)) for _ in range(5000)]
SENTENCES = [" ".join(CHANCE.choices(WORDS, k=20)).capitalize() + "." for _ in range(5000)]
MENU = "".join(f'<li><a href="/about/{word}">{word}</a></li>' for word in WORDS[:30])
Page = tuple[str, str]


def shop_page(number: int) -> Page:
    def name(item: int) -> str:
        return f"{WORDS[item % 4999].title()} {WORDS[item // 4999 % 5000]}"

    if number % 20:
        path, price = f"product/{number}", f"€{number % 90}.{number % 89:02}"
        facts = (
            f"<tr><th>Weight:</th><td>{number % 997} g</td></tr><tr><th>Maker:</th><td>{WORDS[number % 61]}</td></tr>"
        )
        text = "".join(f"<p>{SENTENCES[number * step % 4993]}</p>" for step in range(1, 9))
        main = (
            f'<h1>{name(number)}</h1><p class="price">{price}</p><div class="text">{text}</div><table>{facts}</table>'
        )
    else:
        card = '<li class="card"><a href="/product/{0}">{1}</a> <span class="stock">{2} left</span></li>'
        cards = "".join(card.format(item, name(item), item % 53) for item in range(number + 1, number + 20))
        path, main = f"shelf/{number}", f'<h2>Shelf {number}</h2><ol class="shelf">{cards}</ol>'
    return f"https://shop.example/{path}", f"<html><body><nav><ul>{MENU}</ul></nav><main>{main}</main></body></html>"


def broad_page(number: int) -> Page:
    site = number if number % 2 else number // 20 * 20
    design, values = random.Random(site), random.Random(-number)

    def block(depth: int) -> str:
        tag = design.choice(["div", "section", "article"] if depth else ["p", "h2", "span"])
        inside = "".join(block(depth - 1) for _ in range(design.randint(2, 3))) if depth else values.choice(SENTENCES)
        return f'<{tag} class="{design.choice(WORDS)}">{inside}</{tag}>'

    return f"https://site{site}.example/{number}", f"<html><body>{block(3)}</body></html>"


def records(page: Callable[[int], Page], count: int) -> Iterator[bytes]:
    for url, html in map(page, range(count)):
        block = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n" + html.encode()
        header = f"WARC/1.1\r\nWARC-Type: response\r\nWARC-Target-URI: {url}\r\nContent-Length: {len(block)}\r\n\r\n"
        yield header.encode() + block + b"\r\n\r\n"


def run(program: str, folder: Path, source: object, form: str = "csv", stdin: Iterator[bytes] | None = None) -> Usage:
    usage = measure([program, "run", source, "-o", folder / "out", "--format", form, "--quiet"], stdin or ())
    with (folder / "out/datapackage.json").open() as package:
        tables = sum('"role":' in line for line in package)
    print(f"  {form}: {usage}, {tables} tables, report {(folder / 'out/report.html').stat().st_size / 1e6:.1f} MB")
    return usage


def grow(program: str, folder: Path, page: Callable[[int], Page], count: int) -> None:
    usages = []
    for pages in (count, 10 * count):
        with (folder / "in").open("wb") as archive:
            archive.writelines(gzip.compress(record, 1) for record in records(page, pages))
        print(f"{pages} pages")
        usages.append(run(program, folder, folder / "in"))
    few, many = usages
    print(
        f"ten times the pages: {many.cpu / few.cpu:.1f} times the time, {many.mebibytes / few.mebibytes:.2f} the memory"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=["shop", "broad", "million"])
    parser.add_argument("--program", default="target/release/unrender")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        if args.measure == "shop":
            grow(args.program, folder, shop_page, 10_000)
            for form in ("jsonl", "parquet", "sqlite", "xlsx"):
                run(args.program, folder, folder / "in", form)
        elif args.measure == "broad":
            grow(args.program, folder, broad_page, 2000)
        else:
            run(args.program, folder, "-", "parquet", records(shop_page, 1_000_000))


if __name__ == "__main__":
    main()
