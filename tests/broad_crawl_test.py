"""A crawl of many sites, most of which have one page in it."""

import json
import random
import sqlite3
from pathlib import Path

import pytest
from harness import Output, apply, call, json_lines, lot_page, run

LOTS, LONE = 900, 300


def word(chance: random.Random) -> str:
    return "".join(chance.choice("bdfklmnprst") + chance.choice("aeiou") for _ in range(4))


def site_page(site: int, number: int = 0, depth: int = 2) -> str:
    """No two sites have a class in common."""
    design, values = random.Random(site), random.Random(f"{site} {number}")

    def block(depth: int) -> str:
        inside = "".join(block(depth - 1) for _ in range(3)) if depth else " ".join(word(values) for _ in range(9))
        tag = "div" if depth else "p"
        return f'<{tag} class="{word(design)}">{inside}</{tag}>'

    card, link, about = (word(design) for _ in range(3))
    cards = "".join(
        f'<li class="{card}"><a class="{link}" href="/part/{part}">{word(values)} {word(values)}</a>'
        f' <span class="{about}">{part + site + 2} kg</span></li>'
        for part in range(6)
    )
    head = f'<h1>Engine {site} mark {number}</h1><p class="price">€{site}.50</p><p>Maker: Works {site}</p>'
    body = f'{head}{block(depth)}<ul class="{word(design)}">{cards}</ul>'
    return f'<html><body><main class="{word(design)}">{body}</main></body></html>'


def crawl(lots: int = LOTS) -> dict[str, str]:
    pages = {f"http://sale.example/lot/{number}": lot_page(number) for number in range(lots)}
    return pages | {f"http://site{site}.example/": site_page(site) for site in range(LONE)}


@pytest.fixture(scope="module")
def source(tmp_path_factory: pytest.TempPathFactory) -> Path:
    (path := tmp_path_factory.mktemp("broad") / "in").write_bytes(json_lines(crawl()))
    return path


@pytest.fixture(scope="module")
def output(source: Path) -> Output:
    return run(source.parent / "out", source, "--threads", "1")


def one_offs(output: Output) -> list[str]:
    return [page["page"] for page in output.pages("ok") if page["template"] == "one_off"]


def test_past_a_hundred_lone_pages_share_two_tables(output: Output) -> None:
    assert len(output.pages("ok")) == LOTS + LONE
    assert len(json.loads((output.folder / "wrappers.json").read_bytes())["templates"]) == 101
    assert [row["_page"] for row in output.rows("one_off")] == one_offs(output)
    assert [output.resources[name]["role"] for name in ("one_off", "one_off_records")] == ["page", "records"]
    assert "200 pages like no other" in output.stderr
    last = output.rows("one_off")[-1]
    assert (last["title"], last["price"]) == ("Engine 299 mark 0", "€299.50")
    assert "Works 299" in json.loads(last["fields"]).values()
    records = [row for row in output.rows("one_off_records") if row["_page"] == last["_page"]]
    assert [row["_row"] for row in records] == list(range(1, len(records) + 1))
    assert "http://site299.example/part/5" in json.dumps(records)


def test_a_small_job_has_a_template_for_every_page(tmp_path: Path) -> None:
    assert "one_off" not in run(tmp_path / "out", "-", stdin=json_lines(crawl(lots=10))).resources


def test_the_threads_change_nothing(tmp_path: Path, source: Path, output: Output) -> None:
    other = run(tmp_path / "out", source, "--threads", "5")
    for file in output.folder.rglob("*.*"):
        assert file.read_bytes() == (other.folder / file.relative_to(output.folder)).read_bytes()


def test_a_request_gets_their_rows(tmp_path: Path, source: Path) -> None:
    rows = run(tmp_path / "out", source, "--want", "title,price").rows("wanted")
    prices = dict.fromkeys(row["price"] for row in rows if row["price"])
    assert list(prices) == [f"€{site}.50" for site in range(LONE)]
    assert rows[-1]["_template"] == "one_off"


def test_the_page_of_an_example_keeps_its_template(tmp_path: Path, source: Path) -> None:
    (tmp_path / "like.csv").write_text("engine,maker\nEngine 287 mark 0,Works 287\n")
    output = run(tmp_path / "out", source, "--like", tmp_path / "like.csv")
    (row,) = (row for row in output.rows("wanted") if row["maker"] == "Works 287")
    assert row["_template"] != "one_off" and one_offs(output)


def test_apply_names_them_and_reads_them_when_it_may_learn(tmp_path: Path, source: Path, output: Output) -> None:
    plain = apply(output.folder / "wrappers.json", tmp_path / "plain", source)
    assert [page["page"] for page in plain.pages("unmatched")] == one_offs(output)
    learning = apply(output.folder / "wrappers.json", tmp_path / "learning", source, "--learn-new")
    assert learning.rows("one_off") == output.rows("one_off")


def test_their_keys_hold_in_sqlite(tmp_path: Path, source: Path) -> None:
    run(tmp_path / "out", source, form="sqlite")
    database = sqlite3.connect(tmp_path / "out/data.sqlite")
    assert database.execute("PRAGMA foreign_key_check").fetchall() == []
    assert database.execute("SELECT count(*) FROM one_off").fetchone() == (200,)
    database.close()


def test_they_are_published(tmp_path: Path, output: Output) -> None:
    call("publish", output.folder, "-o", tmp_path / "site")
    assert any("Works 299" in file.read_text() for file in (tmp_path / "site").rglob("engine_299*.html"))


def test_a_kind_whose_pages_lie_far_apart_gets_a_template_from_its_second(tmp_path: Path) -> None:
    pages = {f"http://site{site}.example/": site_page(site) for site in range(1400)}
    output = run(tmp_path / "out", "-", stdin=json_lines(pages | {"http://site200.example/2": site_page(200, 2)}))
    templates = [page["template"] for page in output.rows("pages")]
    assert templates[200] == templates[-2] == "one_off" != templates[-1]


def test_a_template_that_was_long_out_of_use_reads_as_its_saved_wrapper_does(tmp_path: Path) -> None:
    sites = range(500)
    order = [(site, number) for site in sites for number in range(3)] + [(site, 3) for site in reversed(sites)]
    pages = {f"http://site{site}.example/{number}": site_page(site, number, depth=3) for site, number in order}
    (tmp_path / "in").write_bytes(json_lines(pages))
    learnt = run(tmp_path / "learnt", tmp_path / "in")
    assert len({page["template"] for page in learnt.rows("pages")}) == len(sites)
    applied = apply(learnt.folder / "wrappers.json", tmp_path / "applied", tmp_path / "in")
    for file in (learnt.folder / "tables").iterdir():
        assert file.read_bytes() == (applied.folder / "tables" / file.name).read_bytes()
