"""What makes a table the one that a person would have made: nothing real is missing, and nothing stands twice."""

import json
from pathlib import Path

import pytest
from harness import Output, apply, call, run
from pages import columns, extract, main_rows, name, page, page_rows, price, sentence, town, write

TEN = range(10)


def piece(n: int, more: str = "", head: str = "") -> str:
    facts = f"<tr><th>SKU:</th><td>W-{n + 4100}</td></tr><tr><th>Made in:</th><td>{town(n)}</td></tr>{more}"
    return page(
        f'<div class="piece"><h1>{name(n)}</h1><p class="price">{price(n)}</p><table>{facts}</table></div>', head
    )


def grid(headers: list[str], rows: list[list[str]]) -> str:
    body = "".join(f"<tr><td>{'<td>'.join(row)}" for row in rows)
    return f"<table><thead><tr><th>{'<th>'.join(headers)}<tbody>{body}</table>"


def record_tables(output: Output) -> list[str]:
    return [table for table, resource in output.resources.items() if resource.get("role") == "records"]


def test_a_fact_in_several_spellings_is_one_field_with_its_likelihood(tmp_path: Path) -> None:
    def story(n: int) -> str:
        head = f'<title>{name(n)} | The Yard</title><meta property="og:image" content="https://yard.example/i/p{n}-900.jpg">'
        head += f'<meta property="article:published_time" content="2024-03-{n + 10}T08:00:00Z">'
        picture = f'<img class="photo" src="https://yard.example/i/p{n}-300.jpg">'
        return page(f'<h1>{name(n)}</h1><p class="date">{n + 10} March 2024</p>{picture}<p>{sentence(n)}</p>', head)

    (table,) = [one for one in extract(tmp_path, map(story, TEN)).resources.values() if one.get("role")]
    fields = [one for one in table["schema"]["fields"] if one["name"] != "_page" and "derivedFrom" not in one]
    assert len(fields) == 4 and fields[0]["name"] == "title"
    assert all(0 < one["likelihood"] <= 1 for one in fields)


def test_a_template_is_named_for_what_it_holds_and_its_side_list_is_not_main(tmp_path: Path) -> None:
    def job(n: int) -> str:
        facts = f"<dl><dt>Company:<dd>{town(n)} Mill {n}<dt>Salary:<dd>${n + 40},000<dt>Location:<dd>{town(n + 1)}</dl>"
        others = "".join(f'<li><a href="/j/{m}">Maker of {name(m)}s</a> <i>{town(m)}</i>' for m in range(n + 1, n + 5))
        text = "".join(f"<p>{sentence(n + m)} {sentence(n + m + 3)}</p>" for m in range(2 + n % 3))
        return page(f"<h1>Maker of {name(n)}s</h1>{facts}<div>{text}</div><h2>Similar jobs</h2><ul>{others}</ul>")

    output = extract(tmp_path, map(job, TEN))
    assert {row["template"] for row in output.rows("pages")} == {"job"}
    assert not any(resource.get("main") for resource in output.resources.values())


def test_a_table_keeps_all_of_its_300_columns(tmp_path: Path) -> None:
    headers = [f"Gauge {column}" for column in range(300)]
    rows = [[str(1000 * n + column) for column in range(300)] for n in range(1, 7)]
    found = columns(main_rows(extract(tmp_path, [page(grid(headers, rows))])))
    assert [found[f"gauge_{column}"] for column in range(300)] == [list(cells) for cells in zip(*rows, strict=True)]


def test_each_of_twenty_data_tables_is_a_table(tmp_path: Path) -> None:
    def section(k: int) -> str:
        rows = [[name(n + k), str(n * 31 + k), price(n + k)] for n in range(4 + k)]
        return f"<h2>Harbour {chr(65 + k)}</h2>" + grid(
            [f"Cargo {chr(65 + k)}", f"Tons {chr(65 + k)}", f"Fee {chr(65 + k)}"], rows
        )

    output = extract(tmp_path, [page("".join(map(section, range(20))))])
    assert sorted(len(output.rows(table)) for table in record_tables(output)) == list(range(4, 24))


@pytest.mark.parametrize("pages", [100, 1300])
def test_a_rare_fact_gets_its_column_whether_or_not_its_page_teaches(pages: int, tmp_path: Path) -> None:
    rare = {pages - 3: "<tr><th>Finish:</th><td>Beeswax</td></tr>"}
    output = extract(tmp_path, (piece(n, rare.get(n, "")) for n in range(pages)))
    rows = page_rows(output)
    assert [(row["sku"], row["finish"]) for row in rows if row["finish"]] == [(f"W-{pages + 4097}", "Beeswax")]
    assert page_rows(apply(output.folder / "wrappers.json", tmp_path / "again", tmp_path / "pages")) == rows


@pytest.mark.parametrize("pages", [100, 1300])
def test_so_does_a_rare_header(pages: int, tmp_path: Path) -> None:
    def stock(k: int) -> str:
        extra = k == pages - 3
        rows = [[name(n + k), *[f"{n}%"] * extra, str(k * 9 + n), price(n + k)] for n in range(5 + k % 3)]
        return page(grid(["Piece", *["Rebate"] * extra, "Count", "Price"], rows))

    rows = main_rows(extract(tmp_path, map(stock, range(pages))))
    found = [(row["rebate"], row["count"]) for row in rows if row["rebate"]]
    assert found == [(f"{n}%", str((pages - 3) * 9 + n)) for n in range(5 + (pages - 3) % 3)]


def test_data_in_a_late_script_is_read(tmp_path: Path) -> None:
    def html(n: int) -> str:
        settings = "".join(f"<script>var setting{k} = {k};</script>" for k in range(250))
        return page(f"<h1>{name(n)}</h1>{settings}<script>var item = {{sku: 'W-{n}77'}};</script>")

    assert [f"W-{n}77" for n in TEN] in columns(page_rows(extract(tmp_path, map(html, TEN), "--all-columns"))).values()


def test_a_cap_that_is_hit_is_reported(tmp_path: Path) -> None:
    def html(n: int) -> str:
        return page(
            f"<h1>{name(n)}</h1><script>var item = {json.dumps({f'{chr(97 + k % 26)}{k}x': n + k for k in range(1100)})}</script>"
        )

    output = extract(tmp_path, map(html, range(3)))
    assert "more than 1000 captions or keys" in output.stderr
    assert "more than 1000 captions" in (output.folder / "datapackage.json").read_text()


def test_pages_with_optional_blocks_or_unclosed_divs_are_one_template(tmp_path: Path) -> None:
    def html(n: int) -> str:
        reviews = "".join(
            f'<div class="review"><b class="author">{town(m)}{n}</b><p>{sentence(m + n)}</p></div>' for m in range(3)
        )
        blocks = f'<section class="reviews">{reviews}</section>' * (
            n % 2
        ) + f'<aside class="offer"><h3>Save {n}%</h3></aside>' * (n % 3 == 0)
        whole = piece(n).replace("<footer>", blocks + "<footer>")
        return whole.replace("<h1>", '<div class="badge"><h1>') if n % 5 == 0 else whole

    found = columns(page_rows(extract(tmp_path, map(html, range(40)))))
    assert (found["title"], found["price"]) == ([name(n) for n in range(40)], [price(n) for n in range(40)])


def test_a_shown_list_takes_the_extra_fields_of_its_embedded_copy(tmp_path: Path) -> None:
    def shelf(k: int) -> str:
        numbers = range(10 * k, 10 * k + 8)
        things = [{"name": name(n), "sku": f"W-{n + 4100}", "description": sentence(n)} for n in reversed(numbers)]
        data = json.dumps({"@type": "ItemList", "itemListElement": [{"item": thing} for thing in things]})
        cards = "".join(f'<li><a href="/p/{n}">{name(n)}</a><span class="price">{price(n)}</span>' for n in numbers)
        return page(f"<h1>Shelf {k}</h1><ul>{cards}</ul>", f'<script type="application/ld+json">{data}</script>')

    output = extract(tmp_path, map(shelf, range(3)))
    numbers = [n for k in range(3) for n in range(10 * k, 10 * k + 8)]
    assert [(row["price"], row["sku"]) for row in main_rows(output)] == [(price(n), f"W-{n + 4100}") for n in numbers]
    assert len(record_tables(output)) == 1
    assert main_rows(apply(output.folder / "wrappers.json", tmp_path / "again", tmp_path / "pages")) == main_rows(
        output
    )


def test_unlike_fields_share_no_array(tmp_path: Path) -> None:
    def house(n: int) -> str:
        parts = [f"{n % 4 + 2} bedrooms", f"{n % 2 + 2} bathrooms", f"{60 + 7 * n} m²"]
        return page(f"<h1>House in {town(n)} {n}</h1><ul class=facts><li>{'<li>'.join(parts)}</ul>")

    assert [f"{60 + 7 * n} m²" for n in TEN] in columns(page_rows(extract(tmp_path, map(house, TEN)))).values()


@pytest.mark.parametrize(
    "group",
    [
        "<section><h2>{}</h2><ul>{}</ul></section>",
        "<h2>{}</h2><ul>{}</ul>",
        '<li class="group">{}</li>{}',
    ],
)
def test_a_group_heading_reaches_its_rows(group: str, tmp_path: Path) -> None:
    sizes = [3, 5, 2, 4]

    def items(k: int) -> str:
        return "".join(
            f'<li class="item"><a href="/p/{n}">{name(n)}</a> <b>{price(n)}</b>' for n in range(9 * k, 9 * k + sizes[k])
        )

    body = "".join(group.format(town(k), items(k)) for k in range(4))
    found = columns(
        main_rows(extract(tmp_path, [page(f"<ul>{body}</ul>" if group.startswith("<li") else f"<div>{body}</div>")]))
    )
    assert [town(k) for k in range(4) for _ in range(sizes[k])] in found.values()


def shop(folder: Path, card: str, file: str = "{n:03}") -> Path:
    write(folder, [])
    for n in range(12):
        (folder / f"{file.format(n=n)}.html").write_text(piece(n))
    for k in range(3):
        cards = "".join(card.format(n=n, name=name(n), price=price(n), sku=n + 4100) for n in range(5 * k, 5 * k + 5))
        (folder / f"shelf{k}.html").write_text(page(f'<h2 class="shelf">Shelf {k}</h2><ol class="cards">{cards}</ol>'))
    return folder


def keys(output: Output) -> list[object]:
    rows = main_rows(output)
    (key,) = [column for column in rows[0] if column.endswith("_page") and column != "_page"]
    return [row[key] for row in rows]


@pytest.mark.parametrize(
    ("card", "file"),
    [
        ('<li><a href="/shop/item/piece-{n}?from=shelf">No. {n} of the range</a><b>{price}</b>', "piece-{n}"),
        ('<li><h3><a href="/go/{n}">{name}</a></h3><b>{price}</b>', "{n:03}"),
        ('<li><h3>No. {n} of the range</h3><span class="sku">W-{sku}</span><b>{price}</b>', "{n:03}"),
    ],
    ids=["link", "name", "id"],
)
def test_rows_find_their_pages_in_a_plain_folder(card: str, file: str, tmp_path: Path) -> None:
    output = run(tmp_path / "out", shop(tmp_path / "pages", card, file))
    assert keys(output) == [f"{file.format(n=n)}.html" if n < 12 else None for n in range(15)]

    wrappers = json.loads((output.folder / "wrappers.json").read_bytes())
    for template in wrappers["templates"]:
        template["name"] += "_of_mine"
    (tmp_path / "mine.json").write_text(json.dumps(wrappers))
    assert keys(apply(tmp_path / "mine.json", tmp_path / "again", tmp_path / "pages")) == keys(output)


def test_a_base_address_makes_links_absolute(tmp_path: Path) -> None:
    folder = shop(tmp_path / "pages", '<li><a href="{n:03}.html">{name}</a><b>{price}</b>')
    output = run(tmp_path / "out", folder, "--base-url", "https://yard.example/shop")
    assert main_rows(output)[1]["url"] == output.rows("pages")[1]["url"] == "https://yard.example/shop/001.html"
    assert b"base address" in call("run", folder, "-o", tmp_path / "no", "--base-url", "yard", status=2).stderr
