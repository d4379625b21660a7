"""Formats numbers, amounts, durations and dates as CLDR does in every locale, and reads them back."""

import html
import random
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Literal

import pytest
from babel import Locale, dates, localedata, numbers, units
from harness import Output, Row, apply, json_lines, run

ROWS = 6
Cell = tuple[str, object]
"""A text, and the value that it spells."""
Columns = dict[str, list[Cell]]
Width = Literal["full", "long", "medium", "short"]
WIDTHS: tuple[Width, ...] = ("short", "medium", "long", "full")
ENDINGS = ("number", "amount", "minutes", "iso")
DIGITS = {"arab": "٠", "arabext": "۰", "beng": "০", "deva": "०", "mymr": "၀"}


def makers(locale: Locale, rng: random.Random) -> dict[str, Callable[[], Cell]]:
    territory = locale.territory or "US"
    currency = next(iter(numbers.get_territory_currencies(territory, datetime(2025, 1, 1).date())), "EUR")
    system = locale.default_numbering_system if locale.default_numbering_system in DIGITS else "latn"
    zero = ord(DIGITS.get(system, "0"))
    halves = locale.datetime_skeletons["hm"].pattern

    def number(places: int) -> Decimal:
        return Decimal(rng.randrange(1, 10 ** rng.randint(3, 8)) * rng.choice([1, 1, -1])).scaleb(-places)

    def decimal(places: int) -> Cell:
        text = numbers.format_decimal(value := number(places), locale=locale, numbering_system=system)
        return text.translate({ord("0") + digit: zero + digit for digit in range(10)}), float(value)

    def money(style: Literal["standard", "accounting"]) -> Cell:
        value = number(numbers.get_currency_precision(currency))
        return numbers.format_currency(value, currency, locale=locale, format_type=style), float(value)

    def compact(style: Literal["short", "long"]) -> Cell:
        value = rng.randrange(11, 100) * 10 ** rng.randint(2, 8)
        return numbers.format_compact_decimal(value, format_type=style, locale=locale, fraction_digits=1), value

    def duration(length: Literal["short", "long"]) -> Cell:
        hours, minutes = rng.randint(3, 9), rng.randint(3, 59)
        spelt = [("duration-hour", hours), ("duration-minute", minutes)]
        parts = [units.format_unit(count, unit, length, locale=locale) for unit, count in spelt]
        return locale.list_patterns.get("unit", {}).get("2", "{0} {1}").format(*parts), 60 * hours + minutes

    def moment() -> datetime:
        return datetime(2001, 1, 1) + timedelta(minutes=rng.randrange(30 * 365 * 24 * 60))

    def date(width: Width) -> Cell:
        return dates.format_date(day := moment().date(), width, locale), day.isoformat()

    def time(width: Width, clock: str) -> Cell:
        when = moment()
        parts = dates.format_time(when, clock, locale=locale), dates.format_date(when, width, locale)
        return str(dates.get_datetime_format(width, locale)).replace("'", "").format(*parts), when.isoformat()

    return {
        "whole": lambda: decimal(0),
        "fraction": lambda: decimal(2),
        "money": lambda: money("standard"),
        "ledger": lambda: money("accounting"),
        "compact": lambda: compact("short"),
        "scaled": lambda: compact("long"),
        "brief": lambda: duration("short"),
        "lasting": lambda: duration("long"),
        **{width: partial(date, width) for width in WIDTHS},
        "clock": lambda: time("short", "short"),
        "seconds": lambda: time("long", "medium"),
        "halves": lambda: time("medium", halves if {"a", "B"} & set(halves) else "short"),
    }


def sites() -> Iterator[tuple[str, Columns]]:
    """Locales that write all alike draw the same values, and only the first of them is kept."""
    seen = set()
    for name in sorted(set(localedata.locale_identifiers()) - {"root"}):
        locale = Locale.parse(name)
        made = makers(locale, random.Random(locale.language))
        columns = {kind: [make() for _ in range(ROWS)] for kind, make in made.items()}
        key = repr([cells for kind, cells in columns.items() if kind not in ("money", "ledger")])
        if key not in seen and locale.script not in ("Dsrt", "Shaw") and not locale.variant:
            seen.add(key)
            yield name.replace("_", "-"), columns


def main_rows(output: Output) -> list[Row]:
    return next(output.rows(name) for name, resource in output.resources.items() if resource.get("main"))


def read_back(folder: Path, tag: str, columns: Columns) -> dict[str, list[object]]:
    """The typed column that derives from the whole of each."""
    head = "".join(f"<th>{kind}</th>" for kind in columns)
    rows = ("".join(f"<td>{html.escape(text)}</td>" for text, _ in row) for row in zip(*columns.values(), strict=True))
    page = f"<html lang={tag}><meta charset=utf-8><table><tr>{head}<tr>{'<tr>'.join(rows)}</table>"
    output = run(folder / tag, "-", "--threads", "1", stdin=json_lines({"https://locales.example/": page}))
    found = main_rows(output)
    names = {kind: f"{kind}_{ending}" for kind in columns for ending in ENDINGS if f"{kind}_{ending}" in found[0]}
    return {kind: [row[name] for row in found] for kind, name in names.items()}


def verdict(got: object, wanted: object) -> str:
    is_day_of = isinstance(got, str) and str(wanted).startswith(f"{got}T")
    return "right" if got == wanted else "null" if got is None or is_day_of else "wrong"


def test_a_value_is_right_or_null_in_every_locale(tmp_path: Path) -> None:
    counts: Counter[str] = Counter()
    wrong = []
    with ThreadPoolExecutor(2) as pool:
        jobs = [(tag, columns, pool.submit(read_back, tmp_path, tag, columns)) for tag, columns in sites()]
    for tag, columns, job in jobs:
        for kind, cells in columns.items():
            for (text, wanted), got in zip(cells, job.result().get(kind, [None] * ROWS), strict=True):
                counts[verdict(got, wanted)] += 1
                wrong += [(tag, text, got)] * (verdict(got, wanted) == "wrong")
    print(len(jobs), "locales:", dict(counts))
    assert wrong == []
    assert counts["right"] >= 0.95 * counts.total()


@pytest.mark.parametrize(
    "head",
    [
        "<html lang=hr>",
        "<meta http-equiv=Content-Language content=hr>",
        "<html lang=''><meta property=og:locale content=hr_HR>",
    ],
)
def test_the_wrapper_keeps_the_language_that_the_pages_declared(head: str, tmp_path: Path) -> None:
    rows = "".join(f"<tr><td>Lot {day}<td>{day}. listopada 2024." for day in range(3, 8))
    table = f"<table><tr><th>Lot<th>Sold{rows}</table>"
    (tmp_path / "declared.html").write_text(head + table)
    (tmp_path / "polish.html").write_text("<html lang=pl>" + table)
    learnt = run(tmp_path / "learnt", tmp_path / "declared.html")
    applied = apply(learnt.folder / "wrappers.json", tmp_path / "applied", tmp_path / "polish.html")
    assert [main_rows(output)[0]["sold_iso"] for output in (learnt, applied)] == ["2024-10-03"] * 2
