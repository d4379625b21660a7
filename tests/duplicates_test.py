"""Copies at three levels, and the topic filter."""

import json
import random
from pathlib import Path

from harness import Output, call, run

SYLLABLES = [consonant + vowel for consonant in "bdklmnprst" for vowel in "aeiou"]


def paragraphs(seed: int, count: int = 6) -> list[str]:
    rng = random.Random(seed)
    return [" ".join("".join(rng.choices(SYLLABLES, k=3)) for _ in range(40)) + "." for _ in range(count)]


def article(title: str, lines: list[str], frame: str = "news") -> str:
    text = "".join(f"<p>{line}</p>" for line in lines)
    return f'<html><title>{title}</title><body><div class="{frame}"><h1>{title}</h1>{text}</div></body></html>'


def run_on(folder: Path, pages: list[tuple[str, str]], *flags: str) -> Output:
    lines = "".join(json.dumps({"url": url, "html": html}) + "\n" for url, html in pages)
    return run(folder / "out", "-", *flags, stdin=lines.encode())


def copies(output: Output) -> dict[int, tuple[int, str]]:
    rows = output.rows("pages")
    places = {row["page"]: place for place, row in enumerate(rows)}
    return {
        places[row["page"]]: (places[row["duplicate_of"]], row["duplicate_level"])
        for row in rows
        if row["duplicate_of"]
    }


def test_each_level_is_named(tmp_path: Path) -> None:
    text = paragraphs(1)
    original = article("Frost", [*text, '<a href="https://a.example/next">Next</a>'])
    pages = [
        ("https://a.example/frost", original),
        ("https://a.example/x/../frost?utm_source=mail#top", original.replace("Frost", "Frost!")),
        ("https://b.example/same", original),
        ("https://c.example/rewritten", original.replace("a.example", "c.example")),
        ("https://d.example/cut", article("Cold night", text[1:], "story")),
        ("https://e.example/added", article("Ice", text + paragraphs(2, 1), "entry")),
        ("https://f.example/quotes", article("Reply", text[:1] + paragraphs(3), "post")),
        ("https://a.example/frost#!/comments", article("Comments", paragraphs(4))),
    ]
    exact = {1: (0, "url"), 2: (0, "mirror"), 3: (0, "mirror")}
    assert copies(run_on(tmp_path, pages)) == exact
    assert copies(run_on(tmp_path, pages, "--reposts")) == exact | {4: (0, "repost"), 5: (0, "repost")}

    dropped = run_on(tmp_path, pages, "--reposts", "--drop-duplicates")
    assert len(dropped.pages("duplicate")) == 5
    sources = {row["_page"] for rows in dropped.data().values() for row in rows}
    assert pages[0][0] in sources and sources.isdisjoint(page["url"] for page in dropped.pages("duplicate"))


def test_a_chinese_repost_is_found(tmp_path: Path) -> None:
    rng = random.Random(1)
    text = ["".join(chr(rng.randrange(0x4E00, 0x5200)) for _ in range(80)) + "。" for _ in range(8)]
    pages = [
        ("https://a.example/1", article("霜", text[:5])),
        ("https://b.example/1", article("冷", text[:6], "story")),
    ]
    assert copies(
        run_on(tmp_path, [*pages, ("https://c.example/1", article("雨", text[5:], "post"))], "--reposts")
    ) == {1: (0, "repost")}


def test_products_that_differ_in_name_and_price_are_no_copies(tmp_path: Path) -> None:
    pages = [(f"https://shop.example/{n}", article(f"Spade {n}", [f"${n}.50", *paragraphs(1)])) for n in range(2)]
    assert copies(run_on(tmp_path, pages, "--reposts")) == {}


def test_an_index_is_no_copy_of_a_post_that_it_shows(tmp_path: Path) -> None:
    index = article("Latest", paragraphs(1) + paragraphs(2), "index")
    pages = [("https://a.example/", index), ("https://a.example/1", article("Frost", paragraphs(1)))]
    assert copies(run_on(tmp_path, pages, "--reposts")) == {}


def test_a_shared_canonical_link_makes_no_copies(tmp_path: Path) -> None:
    for number in range(3):
        link = '<link rel="canonical" href="https://a.example/list">'
        (tmp_path / f"{number}.html").write_text(link + article("List", paragraphs(number)))
    assert copies(run(tmp_path / "out", tmp_path)) == {}


def test_a_topic_filters_the_rows_and_shows_the_relevance(tmp_path: Path) -> None:
    titles = ["Comets in May", "Bread", "观测彗星的方法", "Boats", "Rain"]
    pages = [(f"https://a.example/{n}", article(title, paragraphs(n))) for n, title in enumerate(titles)]
    output = run_on(tmp_path, pages, "--topic", "comet 彗星")
    assert [row["status"] for row in output.rows("pages")] == ["ok", "off-topic", "ok", "off-topic", "off-topic"]
    assert [row["relevance"] >= 0.2 for row in output.rows("pages")] == [True, False, True, False, False]
    assert {row["_page"] for rows in output.data().values() for row in rows} == {pages[0][0], pages[2][0]}
    assert "3 pages off the topic" in output.stderr
    assert b"no word" in call("run", tmp_path, "-o", tmp_path / "none", "--topic", " , ", status=2).stderr
