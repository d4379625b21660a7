"""One kind of fault a test: what a hand-written scraper would give, and what automatic ones tend to get wrong."""

import base64
import html
import json
from pathlib import Path

from harness import SAMPLE, run
from pages import columns, extract, main_rows, name, page, page_rows, price, sentence, town

TEN = range(10)


def test_the_sample_has_three_templates_and_no_menu_in_its_tables(tmp_path: Path) -> None:
    output = run(tmp_path, SAMPLE)
    assert all(row["page"].startswith(row["template"]) for row in output.rows("pages"))
    tomato = next(row for row in output.rows("product") if row["title"] == "Ember Tomato")
    assert (tomato["species"], tomato["price_amount"], tomato["tags"]) == ("Solanum lycopersicum", 4.75, ["organic"])
    assert "sells nothing" not in json.dumps(output.data())


def test_a_missing_field_shifts_nothing(tmp_path: Path) -> None:
    ratings = [f"{n % 4 + 1}.{n % 9}" if n % 3 else None for n in range(24)]
    prices = [price(n) if n % 4 else None for n in range(24)]
    spans = ["".join(f"<span>{value}</span>" for value in pair if value) for pair in zip(ratings, prices, strict=True)]
    items = "".join(f'<li><h3><a href="/item/{n}">{name(n)}</a></h3>{spans[n]}</li>' for n in range(24))
    found = columns(main_rows(extract(tmp_path, [page(f"<ul>{items}</ul>")]))).values()
    assert ratings in found and prices in found


def test_facts_are_told_by_caption_in_any_order(tmp_path: Path) -> None:
    def facts(n: int) -> str:
        rows = [f"<tr><th>Made in:</th><td>{town(n)}</td></tr>", f"<tr><th>Weight:</th><td>{n + 1} kg</td></tr>"]
        return page(f"<h1>{name(n)}</h1><table>{''.join(rows[:: 1 if n % 3 else -1])}</table>")

    found = columns(page_rows(extract(tmp_path, map(facts, TEN))))
    assert found["made_in"] == [town(n) for n in TEN]
    assert found["weight_kg"] == [n + 1 for n in TEN]


def test_a_record_may_be_several_rows_with_its_title_in_a_header_cell(tmp_path: Path) -> None:
    rows = "".join(
        f'<tr><th><a href="/item/{n}">{name(n)}</a></th><th>In stock</th></tr><tr><td>{sentence(n)}</td></tr>'
        for n in TEN
    )
    found = columns(main_rows(extract(tmp_path, [page(f"<table>{rows}</table>")])))
    assert found["title"] == [name(n) for n in TEN]
    assert [sentence(n) for n in TEN] in found.values()


def test_a_cell_that_spans_rows_stands_in_each(tmp_path: Path) -> None:
    def row(n: int) -> str:
        spanning = "" if n % 2 else f'<td rowspan="2">{town(n // 2)}</td>'
        return f"<tr>{spanning}<td>{name(n)}</td><td>{price(n)}</td></tr>"

    table = f"<table><tr><th>Town</th><th>Piece</th><th>Price</th></tr>{''.join(map(row, TEN))}</table>"
    found = columns(main_rows(extract(tmp_path, [page(table)])))
    assert (found["town"], found["piece"]) == ([town(n // 2) for n in TEN], [name(n) for n in TEN])


def test_a_link_to_the_next_page_is_no_record(tmp_path: Path) -> None:
    items = "".join(f'<p><a href="/item/{n}">{name(n)}</a><br><i>{price(n)}</i></p>' for n in TEN)
    rows = main_rows(extract(tmp_path, [page(f'<div>{items}<p><a href="/item/more">Next ten</a><br></p></div>')]))
    assert [row["title"] for row in rows] == [name(n) for n in TEN]


def test_replies_share_the_table_of_what_they_answer(tmp_path: Path) -> None:
    def post(n: int, replies: str = "") -> str:
        own = f'<b class="author">{town(n)}{n}</b><i class="date">{n + 1} May 2024</i><p class="body">{sentence(n)}</p>'
        return f'<div class="comment">{own}{replies}</div>'

    thread = post(0, post(1, post(2))) + post(3) + post(4, post(5))
    found = main_rows(extract(tmp_path, [page(f"<h1>Which wood?</h1><section>{thread}</section>")]))
    assert [row["_parent"] for row in found] == [None, 1, 2, None, None, 5]
    assert [row["text"] for row in found] == [sentence(n) for n in range(6)]


def test_features_from_a_small_stock_are_one_array(tmp_path: Path) -> None:
    stock = ["Oiled", "Foldable", "For outdoors", "Signed", "Repairable"]
    features = [stock[:1] + [one for bit, one in enumerate(stock[1:]) if n >> bit & 1] for n in range(16)]
    lists = ["".join(f"<li>{feature}</li>" for feature in own) for own in features]
    pages = [page(f'<h1>{name(n)}</h1><ul class="features">{lists[n]}</ul>') for n in range(16)]
    assert features in columns(page_rows(extract(tmp_path, pages))).values()


def test_the_templates_sentences_are_no_columns_but_a_constant_fact_is(tmp_path: Path) -> None:
    def product(n: int) -> str:
        extras = f'<p class="ask">Tell a friend about {name(n)} today</p><a class="author" href="/login">Sign in</a>'
        return page(f"<h1>{name(n)}</h1><p><b>Maker:</b> Tam Joinery</p>{extras}", f"<title>{name(n)} | Shop</title>")

    assert columns(page_rows(extract(tmp_path, map(product, TEN)))) == {
        "title": [name(n) for n in TEN],
        "maker": ["Tam Joinery"] * 10,
    }
    assert "Tell a friend" in json.dumps(page_rows(extract(tmp_path, map(product, TEN), "--all-columns")))


def test_the_column_decides_how_numbers_and_dates_are_read(tmp_path: Path) -> None:
    cells = [("3.350 €", "01/02/2020", "00100"), ("12,90 €", "25/12/2020", "10115"), ("7,50 €", "03/04/2021", "75001")]
    rows = "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in cells)
    table = f"<table><tr><th>Price</th><th>Sold</th><th>Postcode</th></tr>{rows}</table>"
    found = columns(main_rows(extract(tmp_path, [page(table)])))
    assert found["price_amount"] == [3350, 12.9, 7.5]
    assert found["sold_iso"] == ["2020-02-01", "2020-12-25", "2021-04-03"]
    assert [column for column in found if column.startswith("postcode")] == ["postcode"]


def test_two_stray_designs_of_one_declared_thing_are_one_table(tmp_path: Path) -> None:
    def head(n: int) -> str:
        data = json.dumps({"@type": "Product", "name": name(n), "sku": f"W-{n}"})
        return (
            f'<link rel="canonical" href="https://shop.example/{n}"><script type="application/ld+json">{data}</script>'
        )

    first = page(f'<div class="old"><h1>{name(0)}</h1><p class="note">{sentence(0)}</p></div>', head(0))
    second = f"<head>{head(1)}</head><table><tr><td><h2>{name(1)}</h2><td><ul><li>{price(1)}<li>{town(1)}</table>"
    assert columns(page_rows(extract(tmp_path, [first, second])))["sku"] == ["W-0", "W-1"]


def test_scripts_give_their_data_and_an_endless_one_costs_only_its_own(tmp_path: Path) -> None:
    def product(n: int) -> str:
        coded = base64.b64encode(price(n).encode()).decode()
        written = f"<script>document.write('<p class=price>' + atob('{coded}') + '</p>')</script>"
        endless = "<script>var s = 'x'; for (;;) { try { s += s } catch (e) {} } document.write(s)</script>"
        return page(f"<h1>{name(n)}</h1>{endless if n == 0 else ''}{written}")

    found = columns(page_rows(extract(tmp_path, map(product, range(4)))))
    assert (found["title"], found["price"]) == ([name(n) for n in range(4)], [price(n) for n in range(4)])
    assert "price" not in page_rows(extract(tmp_path, map(product, range(4)), "--no-scripts"))[0]


def test_the_main_text_is_the_article_alone(tmp_path: Path) -> None:
    paragraphs = "".join(f"<p>{sentence(n)}</p>" for n in range(4))
    related = "".join(f'<li><a href="/{n}">More about the {name(n)}</a></li>' for n in TEN)
    html = page(f'<article><h1>On wood</h1>{paragraphs}</article><ul class="related">{related}</ul>')
    (row,) = extract(tmp_path, [html], "--text").rows("pages")
    assert (row["title"], row["text"].splitlines()) == ("On wood", [sentence(n) for n in range(4)])


def test_a_body_that_authors_fill_freely_is_one_text(tmp_path: Path) -> None:
    def block(kind: str, n: int) -> str:
        items = [f"{name(n + step)} {step}" for step in range(3)]
        return {
            "p": f"<p>{sentence(n)} {sentence(n + 9)}</p>",
            "u": "<ul>" + "".join(f"<li>{item}</li>" for item in items) + "</ul>",
            "t": "<table>" + "".join(f"<tr><td>{item}<td>{price(n)}" for item in items) + "</table>",
        }[kind]

    orders = ["ppt", "pputt", "ptpu", "pupp", "pptpu", "puptp"]
    bodies = ["".join(block(kind, 7 * n + at) for at, kind in enumerate(order)) for n, order in enumerate(orders)]
    output = extract(
        tmp_path, [page(f'<h1>{name(n)}</h1><div class="text">{body}</div>') for n, body in enumerate(bodies)]
    )
    assert len(output.data()) == 1
    assert all(
        sentence(7 * n) in str(row) and f"{name(7 * n + 2)} 0" in str(row)
        for n, row in enumerate(page_rows(output)[:2])
    )


def test_a_heading_is_the_title_and_an_alt_text_loses_the_templates_words(tmp_path: Path) -> None:
    def piece(n: int) -> str:
        crumbs = f'<p class="trail"><a href="/all">Furniture</a> <span>{name(n)}</span></p>'
        maker = f'<p>Maker:</p><div><img src="/maker/{n % 5}.png" alt="More pieces from {town(n)}..."></div>'
        return page(f"{crumbs}<h1>{name(n)} <small>{1990 + n}</small> <b>{price(n)}</b></h1>{maker}")

    found = columns(page_rows(extract(tmp_path, map(piece, TEN))))
    assert [str(title).startswith(name(n)) for n, title in enumerate(found["title"])] == [True] * 10
    assert [town(n) for n in TEN] in found.values()


def post(n: int, author: str, body: str) -> str:
    profile = f"<dl><dt><b>{author}</b></dt><dd>Joined: {2001 + n % 9}</dd><dd>Posts: {n * 13}</dd></dl>"
    head = f'<h3>Re: {name(n)}</h3><span class="when">{n + 1} May 2024</span>'
    return f'<div class="post"><div class="inner">{profile}{head}<div class="said">{body}</div></div></div>'


def test_a_post_stays_whole_around_its_quotes(tmp_path: Path) -> None:
    def body(n: int) -> str:
        quote = f'<div class="quotebox"><div class="by">Quoting <b>{town(n + 1)}</b></div><div class="was">{sentence(n + 40)}</div></div>'
        return f"{quote}Agreed.<br><br>{sentence(n + 9)}<br><br>" * (n % 3) + sentence(n)

    rows = main_rows(extract(tmp_path, [page("".join(post(n, town(n), body(n)) for n in range(15)))]))
    assert any(all(str(text).endswith(sentence(n)) for n, text in enumerate(cells)) for cells in columns(rows).values())


def test_pagers_above_and_below_some_lists_do_not_part_the_table(tmp_path: Path) -> None:
    links = "".join(f'<li class="step"><a class="jump" href="?p={n}">{n}</a></li>' for n in (1, 2, 3))
    pager = f'<div class="pager"><b class="place">Page 1 of 3</b><ul class="steps">{links}</ul></div>'
    threads = ["".join(post(n, town(n), sentence(n)) for n in range(start, start + 6)) for start in (0, 6)]
    pages = [
        page(f"{pager * (n % 2)}<form><ol>{posts}</ol></form>{pager * (n % 2)}") for n, posts in enumerate(threads)
    ]
    assert [sentence(n) for n in range(12)] in columns(main_rows(extract(tmp_path, pages))).values()


def test_the_state_of_an_app_in_an_attribute_is_data(tmp_path: Path) -> None:
    def app(n: int) -> str:
        state = json.dumps({"props": {"name": name(n), "price": price(n), "terms": "All sales are final. " * 60}})
        return page(f'<div id="app" data-page="{html.escape(state)}"></div>')

    assert columns(page_rows(extract(tmp_path, map(app, TEN))))["price"] == [price(n) for n in TEN]
