"""Changes that only a few pages show: each value is right, or null with a doubt."""

import json
from collections.abc import Callable
from pathlib import Path

import pytest
from harness import Output, Row, apply, call
from pages import columns, extract, main_rows, name, page, page_rows, price, sentence, town, write

OLD, NEW, ODD = range(40), range(100, 160), 107
BRANDS = ["Acme", "Bolt", "Crane", "Drift"]


def piece(n: int, head: str = "") -> str:
    facts = f"<tr><th>Brand</th><td>{BRANDS[n % 4]}</td></tr><tr><th>Made in</th><td>{town(n)}</td></tr>"
    offer = f'<div class="offer"><span class="price">{price(n)}</span></div>'
    body = f'<h1>{name(n)}</h1>{offer}<table>{facts}</table><p class="about">{sentence(n)}</p>'
    return page(f'<div class="piece">{body}</div>', head)


def with_linked_data(n: int) -> str:
    data = {"@type": "Product", "name": name(n), "offers": {"price": price(n)[1:]}}
    return piece(n, f'<script type="application/ld+json">{json.dumps(data)}</script>')


def shelf(n: int, item: str = '<li class="item"><a href="/piece/{0}">{1}</a> <b class="cost">{2}</b></li>') -> str:
    items = "".join(item.format(k, name(k), price(k)) for k in range(8 * n, 8 * n + 8))
    tools = "".join(f'<div class="{word}"><span>{word}</span></div>' for word in ["sort", "filter", "view", "help"])
    return page(f'<header>{tools}</header><h1>Shelf {n}</h1><ul class="items">{items}</ul>')


def with_odd_page(folder: Path, usual: Callable[[int], str], odd: str, *flags: str) -> Output:
    wrappers = extract(folder, map(usual, OLD)).folder / "wrappers.json"
    pages = write(folder / "new", [odd if n == ODD else usual(n) for n in NEW])
    return apply(wrappers, folder / "applied", pages, *flags)


def odd_row(output: Output) -> Row:
    return page_rows(output)[NEW.index(ODD)]


def doubts(output: Output) -> list[tuple[str | None, str]]:
    rows = output.rows("doubts") if "doubts" in output.resources else []
    assert {row["page"] for row in rows} <= {"007.html"}
    return [(row["field"], row["reason"]) for row in rows]


def add_on(html: str, markup: str = '<span class="price">$4.00</span>') -> str:
    return html.replace('<span class="price">', f'{markup}<span class="price">')


def test_a_value_under_another_caption_is_another_field(tmp_path: Path) -> None:
    book = piece(ODD).replace(f"Brand</th><td>{BRANDS[ODD % 4]}", "Binding</th><td>Hardcover")
    output = with_odd_page(tmp_path, piece, book)
    assert (odd_row(output)["brand"], doubts(output)) == (None, [("brand", "other_caption")])
    assert [(row["status"], row["field"], row["after"]) for row in output.rows("repairs")] == [
        ("new_field", "binding", ["Hardcover"])
    ]
    assert odd_row(with_odd_page(tmp_path, piece, book, "--add-fields"))["binding"] == "Hardcover"


def test_more_new_captions_than_are_listed_are_told(tmp_path: Path) -> None:
    wrappers = extract(tmp_path, map(piece, OLD)).folder / "wrappers.json"
    captions = [f"Grade {first}{second}" for first in "bcdfghjklmnpqrt" for second in "bcdfghjklmnpqrt"]
    odd = [
        piece(n).replace(f"Brand</th><td>{BRANDS[n % 4]}", f"{text}</th><td>Fair") for n, text in enumerate(captions)
    ]
    pages = [html for n, rare in enumerate(odd) for html in [rare, *map(piece, range(300 + 9 * n, 309 + 9 * n))]]
    output = apply(wrappers, tmp_path / "applied", write(tmp_path / "new", pages))
    assert [row["status"] for row in output.rows("repairs")].count("new_field") == 200
    assert "more than 200 new captions" in output.stderr and len(output.rows("doubts")) == len(captions)


def test_many_pages_with_another_caption_are_no_repair(tmp_path: Path) -> None:
    wrappers = extract(tmp_path, map(piece, OLD)).folder / "wrappers.json"
    pages = [piece(n).replace("Brand", "Binding").replace("Acme", "Cloth") if n % 4 == 0 else piece(n) for n in NEW]
    output = apply(wrappers, tmp_path / "applied", write(tmp_path / "new", pages))
    assert columns(page_rows(output))["brand"] == [BRANDS[n % 4] if n % 4 else None for n in NEW]


@pytest.mark.parametrize(
    ("usual", "markup"),
    [
        (with_linked_data, '<span class="price">$4.00</span>'),
        (piece, '<span class="price">Gift wrap: $4.00</span>'),
        (piece, '<span class="price extra">$4.00</span>'),
    ],
)
def test_the_witnesses_tell_a_price_from_an_add_on(tmp_path: Path, usual: Callable[[int], str], markup: str) -> None:
    output = with_odd_page(tmp_path, usual, add_on(usual(ODD), markup))
    assert (odd_row(output)["price"], doubts(output)) == (price(ODD), [])


def test_two_values_that_nothing_tells_apart_give_null_and_status_3(tmp_path: Path) -> None:
    output = with_odd_page(tmp_path, piece, add_on(piece(ODD)))
    assert (odd_row(output)["price"], doubts(output)) == (None, [("price", "disputed")])
    assert output.rows("doubts")[0]["candidates"][:2] == ["$4.00", price(ODD)]
    assert "1 doubt" in output.stderr

    strict = ["apply", tmp_path / "out/wrappers.json", tmp_path / "new", "-o", tmp_path / "strict", "--strict"]
    for flags, status in [([], 3), (["--max-doubts", "1"], 0), (["--max-doubts", "1%"], 0), (["--no-check"], 0)]:
        call(*strict, *flags, status=status)
    call(*strict, "--max-doubts", "0.01%", status=3)
    call(*strict, "--max-doubts", "few", status=2)


def test_a_value_that_moved_is_found_by_its_label_or_caption(tmp_path: Path) -> None:
    offer = f'<span class="price">{price(ODD)}</span>'
    moved = piece(ODD).replace(offer, "").replace("<footer>", f"<aside><div>{offer}</div></aside><footer>")
    moved = moved.replace("<table>", "<section><table>").replace("</table>", "</table></section>")
    output = with_odd_page(tmp_path, piece, moved)
    assert (odd_row(output)["price"], odd_row(output)["made_in"], doubts(output)) == (price(ODD), town(ODD), [])


def test_a_value_that_moved_without_a_witness_is_a_doubt_and_one_that_is_gone_is_none(tmp_path: Path) -> None:
    gone = piece(ODD).replace(f'<span class="price">{price(ODD)}</span>', "")
    assert doubts(with_odd_page(tmp_path, piece, gone)) == []
    moved = gone.replace("<footer>", f"<aside><b>{price(ODD)}</b></aside><footer>")
    assert doubts(with_odd_page(tmp_path, piece, moved)) == [("price", "unread")]


def test_rows_in_other_markup_are_a_doubt_and_an_empty_list_is_none(tmp_path: Path) -> None:
    head, *items = shelf(ODD).split('<li class="item">')
    cards = [f'<div class="card"><h3>{item.replace("</li>", "</h3></div>")}' for item in items[5:]]
    output = with_odd_page(tmp_path, shelf, '<li class="item">'.join([head, *items[:5]]) + "".join(cards))
    assert (len(main_rows(output)), doubts(output)) == (8 * len(NEW) - 3, [(None, "unread_rows")])
    empty = shelf(ODD, "").replace("</ul><footer>", "</ul><p>Nothing here. Try another shelf.</p><footer>")
    output = with_odd_page(tmp_path, shelf, empty)
    assert (doubts(output), output.rows("repairs")) == ([], [])


def test_a_doubt_in_a_list_names_its_row(tmp_path: Path) -> None:
    cost = f'<b class="cost">{price(8 * ODD + 2)}</b>'
    output = with_odd_page(tmp_path, shelf, shelf(ODD).replace(cost, f'<b class="cost">$1.00</b> {cost}'))
    (doubt,) = output.rows("doubts")
    (row,) = [row for row in output.rows(doubt["table"]) if (row["_page"], row["_row"]) == (doubt["page"], 3)]
    assert (doubt["row"], row[doubt["field"]]) == (3, None)


def test_run_has_doubts_too(tmp_path: Path) -> None:
    output = extract(tmp_path, [add_on(piece(n)) if n == 7 else piece(n) for n in range(900)])
    assert doubts(output) == [("price", "disputed")]


def test_two_changed_pages_are_too_few_to_test_a_repair_on(tmp_path: Path) -> None:
    wrappers = extract(tmp_path, map(piece, OLD)).folder / "wrappers.json"
    others = [f"<main><h2>{name(n)}</h2><strong>{price(n)}</strong><div>{sentence(n)}</div></main>" for n in (70, 71)]
    output = apply(wrappers, tmp_path / "applied", write(tmp_path / "new", [*map(piece, NEW), *others]))
    assert len(output.pages("unmatched")) == 2
    assert (output.folder / "wrappers.json").read_bytes() == wrappers.read_bytes()


def test_wrappers_that_are_fed_back_stay_right_and_small(tmp_path: Path) -> None:
    def design(n: int, turn: int) -> str:
        tag, word = ["span", "b", "strong"][turn % 3], "".join(chr(97 + digit) for digit in divmod(turn, 26))
        html = piece(n).replace(f'<span class="price">{price(n)}</span>', f'<{tag} class="{word}x">{price(n)}</{tag}>')
        depth = turn % 4
        html = html.replace("<table>", f'<div class="{word}">' * depth + "<table>")
        return html.replace("</table>", "</table>" + "</div>" * depth).replace('"offer"', f'"{word}-offer"')

    wrappers, sizes, repairs = extract(tmp_path, map(piece, OLD)).folder / "wrappers.json", [], 0
    for turn in range(1, 31):
        numbers = range(100 * turn, 100 * turn + 16)
        output = apply(wrappers, tmp_path / str(turn), write(tmp_path / "new", [design(n, turn) for n in numbers]))
        found = columns(page_rows(output))
        for field, value in {"title": name, "price": price, "made_in": town}.items():
            assert found[field] == [*map(value, numbers)], turn
        wrappers, repairs = output.folder / "wrappers.json", repairs + bool(output.rows("repairs"))
        sizes.append(wrappers.stat().st_size)
    assert repairs > 8 and max(sizes[20:]) < 1.2 * max(sizes[:20])
    assert len(json.loads(wrappers.read_bytes())["templates"][0]["designs"]) <= 6


def test_a_repair_that_would_cost_some_pages_a_value_is_refused(tmp_path: Path) -> None:
    def changed(n: int) -> str:
        moved = piece(n).replace(f'<span class="price">{price(n)}</span>', "").replace("Brand", "Binding")
        return moved.replace("</table>", f'</table><p><span class="price">{price(n)}</span></p>').replace(
            "Acme", "Cloth"
        )

    wrappers = extract(tmp_path, map(piece, OLD)).folder / "wrappers.json"
    pages = write(tmp_path / "new", [piece(n) if n % 4 else changed(n) for n in NEW])
    output = apply(wrappers, tmp_path / "applied", pages)
    assert columns(page_rows(output))["price"] == [*map(price, NEW)]
    assert len(output.rows("doubts")) == len(NEW) // 4
