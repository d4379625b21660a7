"""Small sites for the tests of extraction and repair. Their values are invented from a page's number."""

from collections.abc import Iterable
from pathlib import Path

from harness import Output, Row, run

WOODS = ["Alder", "Birch", "Cedar", "Elm", "Hazel", "Larch", "Maple", "Oak", "Rowan", "Spruce", "Willow"]
THINGS = ["stool", "ladder", "bench", "spoon", "cradle", "shelf", "mallet"]
TOWNS = ["Lisbon", "Tartu", "Ghent", "Turin", "Bergen"]
MENU = "".join(f'<li><a href="/{word}">{word.title()}</a></li>' for word in ["home", "about", "delivery", "contact"])


def name(number: int) -> str:
    return f"{WOODS[number % 11]} {THINGS[number % 7]}"


def price(number: int) -> str:
    return f"${number * 7 % 90 + 10}.{number * 13 % 90 + 10}"


def town(number: int) -> str:
    return TOWNS[number % 5]


def sentence(number: int) -> str:
    return f"This {name(number).lower()} was made by hand in {town(number)}, and it should last {number + 20} years."


def page(body: str, head: str = "") -> str:
    return f"<html><head>{head}</head><body><nav><ul>{MENU}</ul></nav>{body}<footer>All prices include tax.</footer>"


def write(folder: Path, pages: Iterable[str]) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    for number, html in enumerate(pages):
        (folder / f"{number:03}.html").write_text(html, encoding="utf-8")
    return folder


def extract(folder: Path, pages: Iterable[str], *flags: str) -> Output:
    return run(folder / "out", write(folder / "pages", pages), *flags)


def page_rows(output: Output) -> list[Row]:
    (table,) = [name for name, resource in output.resources.items() if resource.get("role") == "page"]
    return output.rows(table)


def main_rows(output: Output) -> list[Row]:
    (table,) = [name for name, resource in output.resources.items() if resource.get("main")]
    return output.rows(table)


def columns(rows: list[Row]) -> dict[str, list[object]]:
    return {column: [row[column] for row in rows] for column in rows[0] if not column.startswith("_")}
