"""Every format, opened by the programs that analysts use."""

import csv
import json
import sqlite3
from contextlib import closing
from datetime import UTC, date, datetime
from html import escape
from pathlib import Path
from typing import Any

import duckdb
import frictionless
import openpyxl
import pandas
import pytest
from harness import SAMPLE, Output, Row, apply, call, json_lines, lot_page, run

FORMATS = ["csv", "jsonl", "parquet", "sqlite", "xlsx"]
HOSTILE = ["=1+1", "@SUM(A1)", "'); DROP TABLE pages; --", 'a "quoted", \\N name', "_x0041_ <b>", "日本語 🌱"]


def spell(cell: Any, kind: str) -> Any:
    """A cell of any reader, as JSON Lines has it."""
    if isinstance(cell, datetime):
        return cell.date().isoformat() if kind == "date" else cell.isoformat()
    if isinstance(cell, date):
        return cell.isoformat()
    return json.loads(cell) if kind == "array" and isinstance(cell, str) else cell


def read(output: Output, name: str) -> list[Row]:
    resource = output.resources[name]
    path, fields = output.folder / resource["path"], resource["schema"]["fields"]
    rows: list[Any]
    if resource["format"] == "parquet":
        rows = duckdb.read_parquet(str(path)).fetchall()
    elif resource["format"] == "sqlite":
        with closing(sqlite3.connect(path)) as database:
            rows = database.execute(f'SELECT * FROM "{name}"').fetchall()
    else:
        header, *rows = openpyxl.load_workbook(path)[resource["dialect"]["excel"]["sheet"]].values
        assert list(header) == [field["name"] for field in fields]
    return [{f["name"]: spell(cell, f["type"]) for f, cell in zip(fields, row, strict=True)} for row in rows]


@pytest.fixture(scope="module")
def shop(tmp_path_factory: pytest.TempPathFactory) -> dict[str, Output]:
    return {form: run(tmp_path_factory.mktemp(form), SAMPLE, "--text", form=form) for form in FORMATS}


@pytest.mark.parametrize("form", ["parquet", "sqlite", "xlsx"])
def test_every_format_holds_the_same_cells(shop: dict[str, Output], form: str) -> None:
    kinds = {field["type"] for resource in shop[form].resources.values() for field in resource["schema"]["fields"]}
    assert kinds >= {"string", "array", "integer", "number", "date"}
    for name in shop["jsonl"].resources:
        assert read(shop[form], name) == shop["jsonl"].rows(name)


@pytest.mark.parametrize("form", ["csv", "jsonl", "xlsx"])
def test_frictionless_validates_the_package_and_its_keys(shop: dict[str, Output], form: str) -> None:
    report = frictionless.validate(shop[form].folder / "datapackage.json")
    assert report.valid, report.flatten(["type", "message"])[:3]


@pytest.mark.parametrize("form", FORMATS)
def test_the_bytes_do_not_depend_on_the_threads(shop: dict[str, Output], form: str, tmp_path: Path) -> None:
    for threads in ("1", "5"):
        run(tmp_path, SAMPLE, "--text", "--threads", threads, form=form)
        for file in shop[form].folder.rglob("*.*"):
            assert (tmp_path / file.relative_to(shop[form].folder)).read_bytes() == file.read_bytes(), file.name


def test_list_rows_join_their_detail_rows(shop: dict[str, Output]) -> None:
    with closing(sqlite3.connect(shop["sqlite"].folder / "data.sqlite")) as database:
        assert database.execute("PRAGMA foreign_key_check").fetchall() == []
        query = """SELECT list.name, key."from" FROM sqlite_master list, pragma_foreign_key_list(list.name) key
                   WHERE key."table" = 'product' AND key."from" != '_page'"""
        [(table, column)] = database.execute(query).fetchall()
        joined = f"SELECT list.species = product.species FROM {table} list JOIN product ON {column} = product._page"
        assert database.execute(joined).fetchall() == [(1,)] * 18
    key = {"fields": [column], "reference": {"resource": "product", "fields": ["_page"]}}
    assert key in shop["csv"].resources[table]["schema"]["foreignKeys"]


def test_apply_keeps_the_key_column_when_the_links_lead_nowhere(shop: dict[str, Output], tmp_path: Path) -> None:
    output = apply(shop["csv"].folder / "wrappers.json", tmp_path, SAMPLE / "category", "--text", form="csv")
    assert output.resources["category_products"] == shop["csv"].resources["category_products"]
    assert frictionless.validate(tmp_path / "datapackage.json").valid


def test_links_between_files_without_addresses_join_too(tmp_path: Path) -> None:
    for file in SAMPLE.rglob("*.html"):
        (copy := tmp_path / "in" / file.relative_to(SAMPLE)).parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(file.read_bytes().replace(b'rel="canonical"', b'rel="other"'))
    output = run(tmp_path / "out", tmp_path / "in")
    targets = [cell for row in output.rows("category_products") for name, cell in row.items() if name == "_url_page"]
    assert sorted(targets) == [row["_page"] for row in output.rows("product")]


def test_times_keep_their_zone_or_their_lack_of_one(tmp_path: Path) -> None:
    def page(day: int) -> str:
        times = f"<p>Opens: 1969-03-{day} 09:30</p><p>Closes: 2024-03-{day}T18:00:00+02:00</p>"
        return lot_page(day).replace("</h1>", f"</h1>{times}")

    pages = json_lines({f"http://sale.example/lot/{day}": page(day) for day in range(13, 25)})
    run(tmp_path, "-", form="parquet", stdin=pages)
    times = pandas.read_parquet(tmp_path / "tables/lot.parquet").select_dtypes(["datetime", "datetimetz"])
    assert {str(time) for time in times.iloc[0]} == {"1969-03-13 09:30:00", str(datetime(2024, 3, 13, 16, tzinfo=UTC))}
    cells = read(run(tmp_path, "-", form="xlsx", stdin=pages), "lot")[0].values()
    assert {"1969-03-13T09:30:00", "2024-03-13T16:00:00"} <= set(cells)


def hostile_pages(names: list[str]) -> bytes:
    return json_lines({f"http://sale.example/lot/{at}": lot_page(at, escape(name)) for at, name in enumerate(names)})


def test_page_text_stays_text(tmp_path: Path) -> None:
    for form in ("parquet", "sqlite"):
        rows = read(run(tmp_path, "-", form=form, stdin=hostile_pages(HOSTILE)), "lot")
        assert [row["title"] for row in rows] == HOSTILE
    run(tmp_path, "-", form="xlsx", stdin=hostile_pages(HOSTILE))
    formula = next(cell for cell in openpyxl.load_workbook(tmp_path / "data.xlsx")["lot"][2] if cell.value == "=1+1")
    assert formula.data_type == "s"
    for flags, expected in ([], ["'=1+1", "'@SUM(A1)", *HOSTILE[2:]]), (["--raw-csv"], HOSTILE):
        run(tmp_path, "-", *flags, form="csv", stdin=hostile_pages(HOSTILE))
        with (tmp_path / "tables/lot.csv").open(encoding="utf-8", newline="") as file:
            assert [row["title"] for row in csv.DictReader(file)] == expected


def test_xlsx_tells_of_long_cells_and_names(tmp_path: Path) -> None:
    (tmp_path / "in").write_bytes(hostile_pages([*HOSTILE, "🌱 seed " * 6000]))
    wrappers = json.loads((run(tmp_path / "first", tmp_path / "in").folder / "wrappers.json").read_bytes())
    wrappers["templates"][0]["tables"][0]["name"] = "lots_of_the_spring_sale_in_the_old_barn"
    (tmp_path / "wrappers.json").write_text(json.dumps(wrappers))
    output = apply(tmp_path / "wrappers.json", tmp_path / "out", tmp_path / "in", "--quiet", form="xlsx")
    assert "is called lots_of_the_spring_sale_in_the_" in output.stderr
    assert "cut at 32767 characters in 1 of its cells" in output.stderr
    assert len(read(output, "lots_of_the_spring_sale_in_the_")[-1]["title"].encode("utf-16-le")) == 2 * 32767


def test_a_table_too_wide_for_sqlite_goes_on_in_another(tmp_path: Path) -> None:
    (tmp_path / "in").write_bytes(hostile_pages(HOSTILE))
    wrappers = json.loads((run(tmp_path / "first", tmp_path / "in").folder / "wrappers.json").read_bytes())
    table = wrappers["templates"][0]["tables"][0]
    seller = next(field for field in table["fields"] if field["name"] == "seller")
    table["fields"] = [{"name": f"seller_{number}", "locators": seller["locators"]} for number in range(2100)]
    (tmp_path / "wrappers.json").write_text(json.dumps(wrappers))
    output = apply(tmp_path / "wrappers.json", tmp_path / "out", tmp_path / "in", form="sqlite")
    assert "lot has too many columns, and goes on in lot_2" in output.stderr
    assert read(output, "lot_2")[1]["seller_2099"] == "Farm 1"


def test_one_format_replaces_another_but_never_a_foreign_file(tmp_path: Path) -> None:
    run(tmp_path, SAMPLE, form="parquet")
    run(tmp_path, SAMPLE, form="sqlite")
    assert not list(tmp_path.rglob("*.parquet"))
    (tmp_path / "notes.txt").write_text("mine")
    assert b"notes.txt" in call("run", SAMPLE, "-o", tmp_path, status=1).stderr
    assert (tmp_path / "data.sqlite").exists()
