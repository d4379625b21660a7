"""A published library, opened from disk in a real Chromium."""

import html
import json
from collections.abc import Iterator
from pathlib import Path

import pytest
from duplicates_test import article, paragraphs
from harness import SAMPLE, call, json_lines, run
from markdown_it import MarkdownIt
from playwright.sync_api import Browser, Page, expect

HOSTILE = '</script><img src=x onerror="document.title=1"> [a](javascript:b) {{ 7 * 7 }} | *c*'


@pytest.fixture
def tab(browser: Browser) -> Iterator[Page]:
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda request: None if request.url.startswith("file:") else faults.append(request.url))
    yield page
    page.close()
    assert not faults


def publish(folder: Path, pages: dict[str, str], *flags: str) -> Path:
    run(folder / "out", "-", "--text", stdin=json_lines(pages))
    call("publish", folder / "out", "-o", folder / "site", *flags)
    return folder / "site"


def search(tab: Page, query: str) -> list[str]:
    tab.get_by_role("searchbox").fill(query)
    expect(tab.get_by_role("status")).to_contain_text(f"“{query}”")
    return tab.locator("#results a").all_text_contents()


def contents(folder: Path) -> dict[Path, bytes]:
    return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_a_reader_searches_and_browses_the_sample(tab: Page, tmp_path: Path) -> None:
    run(tmp_path / "out", SAMPLE, "--text")
    call("publish", tmp_path / "out", "-o", tmp_path / "site", "--title", "Seeds", "--topic", "slug")
    tab.goto((tmp_path / "site" / "index.html").as_uri())
    assert search(tab, "ember zeppelin") == []
    assert search(tab, "EMBER tomat")[0] == "Ember Tomato"
    tab.locator("#results a").first.click()
    expect(tab.get_by_role("rowheader", name="price", exact=True)).to_be_visible()
    expect(tab.locator(".source a").first).to_have_attribute(
        "href", "https://seed-shop.example/product/ember-tomato.html"
    )
    tab.get_by_role("link", name="product", exact=True).click()
    expect(tab.locator(".cards li")).to_have_count(18)

    tab.get_by_role("searchbox").fill("kale")
    tab.keyboard.press("Enter")
    expect(tab.locator("#results a").first).to_have_text("Blue Ridge Kale")
    tab.get_by_role("link", name="Seeds", exact=True).click()
    tab.get_by_role("link", name="slug").click()
    expect(tab.locator(".cards a").first).to_contain_text("slugs", ignore_case=True)


def test_a_large_library_is_paged_and_searched_in_any_script(tab: Page, tmp_path: Path) -> None:
    pages = {f"https://a.example/{n}": article(f"Note {n}", paragraphs(n)) for n in range(250)}
    pages["https://a.example/tea"] = article("绿茶的泡法", ["水温不要太高，八十度左右最合适。Größe constructor"])
    site = publish(tmp_path, pages)
    assert len(list(site.glob("search/terms-*"))) > 1
    tab.goto((site / "index.html").as_uri())
    for query in ["八十度", "茶", "水温 größe", "constructor"]:
        assert search(tab, query) == ["绿茶的泡法"]
    assert search(tab, " ".join(paragraphs(234)[3].split()[:3])) == ["Note 234"]
    assert len(search(tab, "note")) == 20
    tab.get_by_role("button", name="Show more").click()
    expect(tab.locator("#results li")).to_have_count(40)
    tab.get_by_role("searchbox").clear()
    tab.get_by_role("link", name="All items (251)").click()
    for _ in range(2):
        tab.get_by_role("link", name="Next").click()
    expect(tab.locator(".cards li")).to_have_count(51)


def test_page_text_stays_text(tab: Page, tmp_path: Path) -> None:
    text = f"{HOSTILE} {paragraphs(1)[0]}"
    site = publish(tmp_path, {"https://a.example/1": article(html.escape("../" + HOSTILE), [html.escape(text)])})
    tab.goto((site / "index.html").as_uri())
    assert "<img" in search(tab, "onerror")[0]
    tab.locator("#results a").click()
    expect(tab.locator("article")).to_have_text(text)
    expect(tab.locator("img, main script, a[href^=javascript]")).to_have_count(0)
    [file] = site.glob("markdown/*.md")
    rendered = MarkdownIt().enable("table").render(file.read_text(encoding="utf-8"))
    assert "<img" not in rendered and f"<p>{html.escape(text)}</p>" in rendered


def test_copies_are_listed_under_their_original_and_topics_are_found(tmp_path: Path) -> None:
    titles = ["Comets in May", "A comet returns", "Two comets", "Bread", "Boats", "Rain"]
    pages = {f"https://a.example/{n}": article(title, paragraphs(n)) for n, title in enumerate(titles)}
    pages["https://b.example/repost"] = article("Sky news", paragraphs(0)[1:], "story")
    pages["https://c.example/mirror"] = pages["https://b.example/repost"]
    site = publish(tmp_path, pages)
    assert len(list(site.glob("items/*"))) == len(list(site.glob("markdown/*"))) == 6
    lines = next(site.glob("markdown/comets_in_may-*")).read_text(encoding="utf-8").splitlines()
    front = {
        key: json.loads(value) for key, _, value in (line.partition(": ") for line in lines[1 : lines.index("---", 1)])
    }
    assert front["copies"] == ["https://b.example/repost", "https://c.example/mirror"]
    assert front["topics"] == ["comets"]


@pytest.mark.parametrize("form", ["csv", "sqlite", "parquet"])
def test_each_format_gives_the_same_library(tmp_path: Path, form: str) -> None:
    (tmp_path / "sum.html").write_text(article("=1+1", paragraphs(1)))
    for name in ["jsonl", form]:
        run(tmp_path / "out", SAMPLE, tmp_path / "sum.html", "--text", form=name)
        call("publish", tmp_path / "out", "-o", tmp_path / name)
    assert contents(tmp_path / form) == contents(tmp_path / "jsonl")


def test_only_an_earlier_library_is_replaced(tmp_path: Path) -> None:
    out, site = tmp_path / "out", tmp_path / "site"
    assert b"datapackage.json" in call("publish", SAMPLE, "-o", site, status=1).stderr
    run(out, SAMPLE)
    for _ in range(2):
        assert b"run --text" in call("publish", out, "-o", site).stderr
    (site / "items" / "mine.html").write_text("mine")
    before = contents(site)
    assert b"mine.html" in call("publish", out, "-o", site, status=1).stderr
    assert contents(site) == before
    (out / "pages.jsonl").write_text("{")
    assert b"pages.jsonl" in call("publish", out, "-o", tmp_path / "other", status=1).stderr
    assert not (tmp_path / "other").exists()
