"""Requests by name, schema, example and selector, and edits to the tables."""

import json
import sqlite3
from pathlib import Path

import openpyxl
import pyarrow.parquet
import pytest
from harness import SAMPLE, Output, Row, apply, call, json_lines, run
from pages import columns, extract, name, page, price, sentence, town, write

SHED = SAMPLE.with_name("tool-shed")
TWELVE = range(12)


def piece(n: int) -> str:
    facts = f"<li>Made in {town(n)}, {1990 + n}, by Workshop {chr(65 + n)}</li>"
    buy = f'<div class="buy" data-sku="W-{n + 4100}" onclick="order({n * 37 + 5})">Order now</div>'
    return page(
        f'<div class="piece"><h1>{name(n)}</h1><p class="price">{price(n)}</p><ul>{facts}</ul>{buy}<p class="about">{sentence(n)}</p></div>'
    )


def shelf(k: int) -> str:
    def card(n: int) -> str:
        return f'<li class="card" data-id="{n + 70}"><a href="/p/{n}">{name(n)}</a> <span class="price">{price(n)}</span></li>'

    return page(f"<h1>Shelf {town(k)}</h1><ol>{''.join(map(card, range(6 * k, 6 * k + 6)))}</ol>")


def wanted(output: Output) -> dict[str, list[object]]:
    return columns(output.rows("wanted"))


def saved(folder: Path, file: str, content: object) -> Path:
    (folder / file).write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
    return folder / file


def test_names_give_one_table_of_two_unlike_shops_and_leave_the_rest_alone(tmp_path: Path) -> None:
    inputs = SAMPLE / "product", SAMPLE / "guide", SHED
    output = run(tmp_path / "out", *inputs, "--want", "Name,cost,maker,goalkeeper")
    rows = {row["Name"]: row for row in output.rows("wanted")}
    assert len(rows) == len(output.rows("wanted")) == 18 + 8
    assert all(row["cost"].count("€") == 1 and row["goalkeeper"] is None for row in rows.values())
    assert (rows["Ember Tomato"]["maker"], rows["Spaten"]["maker"] in (SHED / "artikel-1.html").read_text()) == (
        None,
        True,
    )
    assert output.resources["wanted"]["role"] == "wanted" and "null in wanted: goalkeeper" in output.stderr
    assert "cost = product.price (by name, 0." in output.stderr

    data = output.data()
    assert apply(output.folder / "wrappers.json", tmp_path / "again", *inputs).data() == data
    del data["wanted"]
    assert run(tmp_path / "plain", *inputs).data() == data


def test_records_carry_the_values_of_their_page(tmp_path: Path) -> None:
    found = wanted(run(tmp_path, SAMPLE / "guide", "--want", "title,author,comment"))
    assert (len(found["title"]), len(set(found["title"]))) == (22, 6)
    assert (
        "muddyboots" in found["author"] and "Thank you. I had been sowing far too deep for years." in found["comment"]
    )


def test_rows_stand_in_page_order_when_a_template_is_learnt_late(tmp_path: Path) -> None:
    pages = {
        f"https://yard.example/{n}": shelf(n) if n % 400 == 7 else piece(n % 26).replace("now", f"{n}")
        for n in range(1100)
    }
    output = run(tmp_path / "out", "-", "--want", "title,price", stdin=json_lines(pages))
    assert list(dict.fromkeys(row["_page"] for row in output.rows("wanted"))) == [
        row["page"] for row in output.rows("pages")
    ]


SCHEMA = {
    "properties": {
        "what": {"type": "string", "description": "The name of the product"},
        "price": {"anyOf": [{"type": "number"}, {"type": "null"}]},
        "in_stock": {"type": "boolean"},
        "weight": {"type": "array", "items": {"type": "integer"}},
    }
}


@pytest.mark.parametrize("form", ["jsonl", "parquet", "sqlite", "xlsx"])
def test_a_schema_gives_its_types_in_every_format(form: str, tmp_path: Path) -> None:
    output = run(tmp_path / "out", SHED, "--schema", saved(tmp_path, "schema.json", SCHEMA), form=form)
    path = output.folder / output.resources["wanted"]["path"]
    read = {
        "jsonl": lambda: [list(row.values()) for row in output.rows("wanted")],
        "parquet": lambda: [list(row.values()) for row in pyarrow.parquet.read_table(path).to_pylist()],
        "sqlite": lambda: sqlite3.connect(path).execute("SELECT * FROM wanted").fetchall(),
        "xlsx": lambda: list(openpyxl.load_workbook(path)["wanted"].values)[1:],
    }
    rows = read[form]()
    assert len(rows) == 8
    for file, _, _, what, amount, in_stock, weights in rows:
        html, (weight,) = (SHED / file).read_text(), json.loads(weights) if isinstance(weights, str) else weights
        assert f"<h1>{what}<" in html and f">{amount:.2f} €".replace(".", ",") in html and f">{weight:d} g" in html
        assert in_stock == ("auf Lager" in html)


def test_an_example_reaches_parts_of_a_text_and_names_what_it_cannot_find(tmp_path: Path) -> None:
    row = f"a;b;c;d;e\r\n{name(3).upper()};{price(3)[1:].replace('.', ',')};{town(3)};1993;Workshop Dee\r\n"
    (tmp_path / "like.csv").write_bytes(row.encode("utf-16"))
    output = extract(tmp_path, map(piece, TWELVE), "--like", str(tmp_path / "like.csv"))
    assert wanted(output) == {
        "a": [name(n) for n in TWELVE],
        "b": [price(n) for n in TWELVE],
        "c": [town(n) for n in TWELVE],
        "d": [str(1990 + n) for n in TWELVE],
        "e": [None] * 12,
    }
    assert 'example 1: e "Workshop Dee" was not found' in output.stderr


def test_an_example_from_one_shop_serves_the_other(tmp_path: Path) -> None:
    text = (SAMPLE / "product/ember-tomato.html").read_text()
    like = {"x": "Ember Tomato", "y": text.split('class="price">')[1].split("<")[0]}
    found = wanted(run(tmp_path / "out", SAMPLE / "product", SHED, "--like", saved(tmp_path, "like.jsonl", like)))
    assert len(found["x"]) == 26 and "Sichel" in found["x"] and all("€" in str(cell) for cell in found["y"])


def test_two_records_choose_their_list_over_the_main_one(tmp_path: Path) -> None:
    def html(k: int) -> str:
        staff = "".join(f"<p><b>Ann {name(n)}son</b> <i>{town(n)}</i></p>" for n in range(3 * k, 3 * k + 3))
        return shelf(k).replace("<footer>", f"<aside>{staff}</aside><footer>")

    like = f"who,where,shelf\nAnn {name(3)}son,{town(3)},{town(1)}\nAnn {name(5)}son,{town(5)},{town(1)}\n"
    found = wanted(extract(tmp_path, map(html, range(4)), "--like", str(saved(tmp_path, "like.csv", like))))
    assert found == {
        "who": [f"Ann {name(n)}son" for n in TWELVE],
        "where": [town(n) for n in TWELVE],
        "shelf": [town(n // 3) for n in TWELVE],
    }


def test_two_examples_cut_running_text_into_records(tmp_path: Path) -> None:
    entries = "".join(
        f"<p><b>{name(n)}</b> {sentence(n) * (1 + n % 3)}</p>" + f"<p>{sentence(n + 5)}</p>" * (n % 4 == 1)
        for n in TWELVE
    )
    like = saved(tmp_path, "like.csv", f'piece,story\n{name(0)},"{sentence(0)}"\n{name(3)},"{sentence(3)}"\n')
    output = extract(tmp_path, [page(f"<article><h1>Our range</h1>{entries}</article>")], "--like", str(like))
    assert [cell for cell in wanted(output)["piece"] if cell] == [name(n) for n in TWELVE]
    assert wanted(apply(output.folder / "wrappers.json", tmp_path / "again", tmp_path / "pages")) == wanted(output)


def test_an_example_is_found_on_a_page_outside_the_sample(tmp_path: Path) -> None:
    pages = write(tmp_path / "pages", (piece(n % 26).replace("<h1>", f"<h1>No{n}x ") for n in range(4000)))
    like = "".join(json.dumps({"a": f"No{n}x {name(n % 26)}"}) + "\n" for n in (17, 2222, 3999))
    output = run(tmp_path / "out", pages, "--like", saved(tmp_path, "like.jsonl", like))
    assert "not found" not in output.stderr and len(set(wanted(output)["a"])) == 4000


def test_an_example_that_is_nowhere_is_an_error_with_the_nearest_text(tmp_path: Path) -> None:
    like = saved(tmp_path, "like.csv", "a\nEmbar Tomatoe\n")
    error = call("run", SAMPLE, "-o", tmp_path / "out", "--like", like, status=1).stderr.decode()
    assert '"Embar Tomatoe"' in error and 'nearest text is "Ember Tomato"' in error and not (tmp_path / "out").exists()


def test_a_selector_reads_what_no_column_has_and_gives_records_their_own(tmp_path: Path) -> None:
    found = wanted(extract(tmp_path / "a", map(piece, TWELVE), "--field", r"order=div.buy::attr(onclick)::re(\d+)"))
    assert found == {"order": [str(n * 37 + 5) for n in TWELVE]}
    found = wanted(
        extract(tmp_path / "b", map(shelf, range(2)), "--field", "id=li.card::attr(data-id)", "--field", "on=h1::text")
    )
    assert found == {"id": [str(n + 70) for n in TWELVE], "on": [f"Shelf {town(n // 6)}" for n in TWELVE]}


def test_a_request_outlasts_a_redesign(tmp_path: Path) -> None:
    def redesigned(n: int) -> str:
        facts = f'<section><span class="cost">{price(n)}</span><b data-sku="W-{n + 4100}">Buy</b></section>'
        return page(f"<article><header><h1>{name(n)}</h1></header>{facts}<div>{sentence(n)}</div></article>")

    before = extract(tmp_path, map(piece, TWELVE), "--want", "title,price", "--field", "sku=div.buy::attr(data-sku)")
    after = apply(before.folder / "wrappers.json", tmp_path / "after", write(tmp_path / "new", map(redesigned, TWELVE)))
    assert wanted(after) == wanted(before) and wanted(after)["sku"][1] == "W-4101"


@pytest.mark.parametrize(
    ("flag", "value", "cause"),
    [
        ("--want", "title,,price", "is empty"),
        ("--want", "", "is empty"),
        ("--want", "title,Title", "twice"),
        ("--want", "_page", "starts with _"),
        ("--field", "a=div[", "no CSS selector"),
        ("--field", "a=p::re(()", "unclosed group"),
        ("--field", "h1", "lacks the ="),
        ("--schema", "{", "asked: not JSON"),
        ("--schema", '{"properties": {"a": {"type": "object"}}}', 'property "a"'),
        ("--like", "a,b\n", "asked: no example"),
    ],
)
def test_a_wrong_request_is_refused_before_any_page_is_read(flag: str, value: str, cause: str, tmp_path: Path) -> None:
    argument = saved(tmp_path, "asked", value) if flag in ("--schema", "--like") else value
    assert cause in call("run", tmp_path / "missing", "-o", tmp_path / "out", flag, argument, status=2).stderr.decode()


def test_tables_and_columns_are_selected_dropped_and_renamed(tmp_path: Path) -> None:
    def kept(rows: list[Row], names: dict[str, str]) -> list[Row]:
        return [{new: row[old] for old, new in names.items()} for row in rows]

    first = run(tmp_path / "out", SAMPLE, "--want", "title,price")
    wrappers, mine = first.folder / "wrappers.json", tmp_path / "mine.json"
    edits = (
        "--select",
        "product.price_amount,product.title,wanted",
        "--rename",
        "product.price_amount=price",
        "--rename",
        "product=seed",
    )
    call("edit", wrappers, *edits, "--drop", "wanted.title", "-o", mine)
    edited = apply(mine, tmp_path / "edited", SAMPLE)
    assert edited.data().keys() == {"seed", "wanted"} and list(wanted(edited)) == ["price"]
    assert edited.rows("seed") == kept(
        first.rows("product"), {"_page": "_page", "price_amount": "price", "title": "title"}
    )
    assert list(edited.rows("seed")[0]) == ["_page", "price", "title"]
    assert apply(wrappers, tmp_path / "direct", SAMPLE, *edits, "--drop", "wanted.title").data() == edited.data()
    assert b"there are title" in call("edit", wrappers, "--drop", "product.titel", "-o", mine, status=2).stderr
    assert b"taken" in call("edit", wrappers, "--rename", "product.sku=title", "-o", mine, status=2).stderr
