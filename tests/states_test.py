"""Pages whose data stands only in a framework's state. `scripts/state_samples` encodes those in `tests/states`."""

import json
from pathlib import Path

import pytest
from harness import ROOT, run
from pages import columns, extract, main_rows, name, page, page_rows, price, sentence, town

SAMPLES = sorted((ROOT / "tests" / "states").glob("*.jsonl"))
FIELDS = {"title", "id", "sku", "price", "weight", "added", "warranty", "maker_name", "town"}


def next_data(props: object) -> str:
    data = json.dumps({"props": {"pageProps": props}, "buildId": "b1"})
    return f'<script id="__NEXT_DATA__" type="application/json">{data}</script>'


def stays(number: int) -> list[dict[str, str]]:
    own = range(number * 6, number * 6 + 6)
    return [{"title": name(n), "price": price(n), "town": town(n)} for n in own]


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.stem)
def test_each_format_gives_the_same_tables(sample: Path, tmp_path: Path) -> None:
    output = run(tmp_path, sample, "--no-scripts")
    (table,) = [resource for resource in output.resources.values() if resource.get("role") == "page"]
    fields = {field["name"] for field in table["schema"]["fields"] if "derivedFrom" not in field}
    assert FIELDS <= fields <= FIELDS | {"_page", "_url", "maker_id", "article_body", "availability"}
    found = columns(page_rows(output))
    assert found["price"] == ["$12.50", "$21.50", "$30.50", "$39.50"]
    assert found["weight"] == ["0.25", "1.25", "2.25", "3.25"]
    assert (found["added"][1], found["maker_name"][0]) == ("2024-02-04T00:00:00.000Z", "Tromsø Woodworks 🪵")
    (reviews,) = [rows for rows in output.data().values() if "rating" in rows[0]]
    assert [row["text"] for row in reviews][:4] == [f"It has stood {n} winters." for n in (2, 3, 4, 8)]


def test_what_the_page_shows_is_not_said_again_in_another_spelling(tmp_path: Path) -> None:
    def piece(n: int) -> str:
        shown = f"<h1>{name(n)}</h1><p class=price>{price(n)}</p><p class=stock>{n + 3} left</p><time>{n + 1} May 2024</time>"
        state = {
            "title": name(n),
            "slug": name(n).lower().replace(" ", "-"),
            "cents": int(price(n)[1:].replace(".", "")),
            "left": n + 3,
            "added": f"2024-05-{n + 1:02}T08:10:00Z",
            "origin": town(n),
        }
        return page(f"<main>{shown}</main>{next_data({'piece': state})}")

    found = columns(page_rows(extract(tmp_path, map(piece, range(10)))))
    assert found["origin"] == [town(n) for n in range(10)]
    assert not {"slug", "cents", "left", "added"} & found.keys()


def test_a_list_that_is_shown_is_one_table(tmp_path: Path) -> None:
    def listing(n: int) -> str:
        items = "".join("<li><h3>{title}</h3><b>{price}</b><i>{town}</i></li>".format(**stay) for stay in stays(n))
        return page(f"<ul>{items}</ul>{next_data({'stays': stays(n)})}")

    output = extract(tmp_path, map(listing, range(8)))
    assert [resource.get("role") for resource in output.resources.values()].count("records") == 1


def test_a_list_in_the_state_is_the_main_one_below_an_introduction(tmp_path: Path) -> None:
    def listing(n: int) -> str:
        return page(
            f"<h1>Stays</h1><p>{sentence(n)} {sentence(n + 9)} {sentence(n + 20)}</p>{next_data({'stays': stays(n)})}"
        )

    assert [row["price"] for row in main_rows(extract(tmp_path, map(listing, range(8))))] == list(map(price, range(48)))


def test_a_state_that_would_unfold_without_end_costs_only_its_page(tmp_path: Path) -> None:
    doubling = json.dumps([{"data": 1}, *({"left": n + 1, "right": n + 1} for n in range(1, 28)), "end"])
    bomb = page(f'<script id="__NUXT_DATA__" type="application/json">{doubling}</script>')
    output = extract(tmp_path, [bomb, page("<h1>Oak stool</h1>")])
    assert output.reasons() == ["the state in its scripts is too large or too deep to decode"]
