"""What a reader of a library relies on: its items, addresses, titles, search, topics and tables."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from duplicates_test import article, copies, paragraphs
from harness import ROOT, call, json_lines, lot_page, run, serious_findings
from playwright.sync_api import Browser, Page, expect
from publish_test import contents, publish, search, tab

__all__ = ["tab"]

PHONE = 360
DISHES = ["Crème brûlée", "Miso ｓｏｕｐ", "Smørrebrød", "Oxtail", "Plum cake", "Rösti"]
CUISINES = ["French", "Nordic", "Alpine"]
TOWNS = ["Aldwick", "Brayford"]
BLURB = paragraphs(900, 3)
FILLER = "The road bends twice before it reaches the top, and the wind is never far away."
NOTES = {
    "Apart": ["A red door, a red roof and a red gate. The kite was lost, and another kite was found.", FILLER],
    "Together": [*paragraphs(1, 3), f"{FILLER} At last a red kite rose over the ridge. {FILLER}"],
    "梯田": ["清晨我们走过梯田，下午在村里买了一把油纸伞。"],
    "雨伞": ["这家小店只卖油纸伞，老板请我们喝茶。"],
    "Frost": [
        *paragraphs(2, 2),
        "</p><table><tr><th>Bed<th>Lowest<th>Loss" + "".join(f"<th>Observation{n}" for n in "ABCDEFG"),
        "<tr><td>North<td>-4<td>all" + "<td>unremarkable" * 7 + "<tr><td>South<td>-1<td>none" + "<td>fine" * 7,
        f"</table><p>{paragraphs(3)[0]} See https://notes.example/{'x' * 150}",
    ],
}


def review(n: int, m: int) -> str:
    return (
        f'<li class="review"><b class="author">Guest {n}-{m}</b> <time class="date">{m + 1} May 2024</time> '
        f'<span class="rating">{m + 2} stars</span> <a href="/guests/{n}/{m}/{"profile" * 9}">Profile</a>'
        f'<p class="text">{paragraphs(100 + n * 10 + m, 1)[0]}</p></li>'
    )


def inn(n: int) -> str:
    """Its name is a small part of its title, and the guide's name a heading too. Most of its text is every inn's."""
    facts = {"Cuisine": CUISINES[n % 3], "Town": TOWNS[n % 2], "Price": f"${n * 7 + 5}.00", "Dish": DISHES[n % 6]}
    rows = "".join(f"<tr><th>{name}:</th><td>{value}</td></tr>" for name, value in facts.items())
    return (
        f"<title>Inn {n} - somewhere in the hills - The Wayfarer's Guide</title><h2>The Wayfarer's Guide</h2>"
        f'<div class="inn"><h1>Inn {n}</h1><table class="facts">{rows}</table>'
        f'<div class="description"><p>{" ".join(BLURB[: 2 + n % 2])} Room {n} faces the yard.</p></div>'
        f'<ul class="reviews">{"".join(review(n, m) for m in range(3 + n % 2))}</ul></div>'
    )


def reviews(n: int) -> str:
    """Another page of the site, which shows most of the inn's words again."""
    return (
        f'<title>Reviews of Inn {n}</title><nav><a href="/">Home</a></nav><main id="all"><section class="opinions">'
        f"<h1>Reviews of Inn {n}</h1><ol>{''.join(review(n, m) for m in range(3 + n % 2))}</ol></section></main>"
    )


@pytest.fixture(scope="module")
def guide(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """Made from files, so that no address tells that its pages are of one site."""
    folder = tmp_path_factory.mktemp("guide")
    (folder / "pages").mkdir()
    pages = {f"inn-{n:02}": inn(n) for n in range(24)} | {f"reviews-{n}": reviews(n) for n in range(6)}
    for name, page in pages.items():
        (folder / "pages" / f"{name}.html").write_text(f'<meta charset="utf-8">{page}', encoding="utf-8")
    run(folder / "out", folder / "pages", "--text")
    call("publish", folder / "out", "-o", folder / "site")
    return folder / "site"


@pytest.fixture(scope="module")
def notes(tmp_path_factory: pytest.TempPathFactory) -> Path:
    pages = {f"https://notes.example/{n}": article(*note) for n, note in enumerate(NOTES.items())}
    return publish(tmp_path_factory.mktemp("notes"), pages)


def visit(tab: Page, site: Path, pattern: str = "index.html") -> None:
    tab.goto(min(site.glob(pattern)).as_uri())


def test_no_real_page_is_hidden_as_a_copy(tab: Page, guide: Path, tmp_path: Path) -> None:
    visit(tab, guide)
    expect(tab.get_by_role("link", name="All items (30)")).to_be_visible()
    assert copies(run(tmp_path / "out", guide.parent / "pages", "--reposts")) == {}


def test_run_and_publish_find_the_same_reposts_and_list_each_once(tab: Page, tmp_path: Path) -> None:
    def offer(price: int, n: int) -> str:
        return article(f"Spade {n}", [f'Price: <span class="price">${price}.50</span>', *paragraphs(n)], "offer")

    pages = {f"https://a.example/{n}": offer(n + 10, n) for n in range(8)}
    pages |= {"https://b.example/dearer": offer(99, 0), "https://c.example/same": offer(11, 1) + "<!-- c -->"}
    lines = json_lines(pages) + json_lines({"https://c.example/same": pages["https://c.example/same"]})
    assert copies(run(tmp_path / "found", "-", "--reposts", stdin=lines)) == {9: (1, "repost"), 10: (9, "url")}
    run(tmp_path / "out", "-", "--text", stdin=lines)
    assert b"items: 9, copies listed under them: 2" in call("publish", tmp_path / "out", "-o", tmp_path / "site").stderr
    visit(tab, tmp_path / "site", "items/spade_1-*")
    expect(tab.get_by_text("Also at:")).to_have_text("Also at: https://c.example/same")


def test_a_published_address_keeps_working(tab: Page, tmp_path: Path) -> None:
    titles = ["Frost", "Comets", "More comets", "Boats"]
    pages = {f"https://m.example/{n}": article(title, paragraphs(n)) for n, title in enumerate(titles)}
    site = publish(tmp_path, pages, "--topic", "comet")
    frost, comets, more, boats = (next(site.glob(f"items/{name}*")) for name in ["frost", "comets", "more", "boats"])
    [topic] = site.glob("browse/topic-*")
    pages = {"https://a.example/first": article("Stolen", paragraphs(0)[1:], "story")} | pages
    pages["https://m.example/1"] = article("Renamed", paragraphs(1))
    pages["https://m.example/2"] = pages["https://m.example/1"]
    gone = pages.pop("https://m.example/3")
    for _ in range(2):
        publish(tmp_path, pages)
    for file, title in [
        (frost, "Frost"),
        (comets, "Renamed"),
        (more, "Renamed"),
        (boats, "This item is no longer in the library"),
        (topic, "Library"),
    ]:
        tab.goto(file.as_uri(), wait_until="commit")
        expect(tab.get_by_role("heading", level=1)).to_have_text(title)
    assert "Renamed" in (site / "markdown" / f"{more.stem}.md").read_text()
    publish(tmp_path, pages | {"https://m.example/3": gone})
    assert "Boats" in boats.read_text()


def test_an_address_follows_a_page_whose_file_is_renamed(tmp_path: Path) -> None:
    (tmp_path / "pages").mkdir()
    for first in range(2):
        for n in range(3):
            (tmp_path / "pages" / f"{(first + n) % 3}.html").write_text(article(f"Note {n}", paragraphs(n)))
        run(tmp_path / "out", tmp_path / "pages", "--text")
        call("publish", tmp_path / "out", "-o", tmp_path / "site")
    files = sorted((tmp_path / "site").glob("items/*"))
    assert [f">Note {n}</h1>" in file.read_text() for n, file in enumerate(files)] == [True] * 3


def test_a_files_number_gives_no_address_to_another_page(tmp_path: Path) -> None:
    (tmp_path / "pages").mkdir()
    for n, title in enumerate(["Frost", "Comets"]):
        (tmp_path / "pages" / "0001.html").write_text(article(title, paragraphs(n)))
        run(tmp_path / "out", tmp_path / "pages", "--text")
        call("publish", tmp_path / "out", "-o", tmp_path / "site")
    comets, frost = (file.read_text() for file in sorted((tmp_path / "site").glob("items/*")))
    assert ">Comets</h1>" in comets and "no longer in the library" in frost


def test_pages_that_declare_one_address_keep_their_own(tmp_path: Path) -> None:
    (tmp_path / "pages").mkdir()
    for edition in range(2):
        for n, title in enumerate(["Course", "Course", "Fees"]):
            page = article(title, [f"Part {n} of edition {edition}. {paragraphs(n)[0]}"])
            (tmp_path / "pages" / f"{n}.html").write_text(f'<link rel="canonical" href="https://a.example/">{page}')
        run(tmp_path / "out", tmp_path / "pages", "--text")
        call("publish", tmp_path / "out", "-o", tmp_path / "site")
    files = sorted((tmp_path / "site").glob("items/*"))
    assert [f"Part {n} of edition 1" in file.read_text() for n, file in enumerate(files)] == [True] * 3


def test_a_version_1_library_keeps_its_addresses(tab: Page, tmp_path: Path) -> None:
    site = shutil.copytree(ROOT / "tests" / "stored" / "version-1-library", tmp_path / "site")
    files = json.loads((site / "library.json").read_bytes())["files"]
    publish(tmp_path, {f"https://sale.example/lot/{n}": lot_page(n, f"Renamed lot {n}") for n in range(3)})
    assert all((site / file).exists() for file in files)
    for n in range(2):
        visit(tab, site, f"items/lot_{n}_of_the_spring_sale-*")
        expect(tab.get_by_role("heading", level=1)).to_have_text(f"Renamed lot {n}")


def test_a_later_version_is_not_replaced(guide: Path, tmp_path: Path) -> None:
    (tmp_path / "library.json").write_text('{"unrender_library_version": 99, "files": []}')
    assert b"version 99" in call("publish", guide.parent / "out", "-o", tmp_path, status=1).stderr


def test_a_hosts_files_are_kept(guide: Path, tmp_path: Path) -> None:
    out, site = guide.parent / "out", tmp_path / "site"
    (site / ".git" / "refs").mkdir(parents=True)
    mine = {Path(".git/HEAD"): b"ref: refs/heads/pages", Path("CNAME"): b"guide.example", Path("notes.txt"): b"mine"}
    for name, content in mine.items():
        (site / name).write_bytes(content)
    assert b"notes.txt" in call("publish", out, "-o", site, status=1).stderr
    (site / "notes.txt").rename(tmp_path / "notes.txt")
    call("publish", out, "-o", site)
    (tmp_path / "notes.txt").rename(site / "notes.txt")
    done = call("publish", out, "-o", site)
    # The working folder cannot be swapped, and is filled in place.
    subprocess.run([*done.args[:-1], ".", "--quiet"], cwd=site, check=True)
    assert contents(site) == contents(guide) | mine and (site / ".git" / "refs").is_dir()


def test_items_are_called_by_their_title_field(tab: Page, guide: Path) -> None:
    visit(tab, guide, "browse/all-*")
    assert tab.locator(".cards a").all_text_contents()[:24] == [f"Inn {n}" for n in range(24)]


def test_search_ignores_accents_and_width(tab: Page, guide: Path) -> None:
    visit(tab, guide)
    for query, shown in [
        ("creme", "Crème"),
        ("ＣＲÈＭＥ", "Crème"),
        ("soup", "ｓｏｕｐ"),
        ("smorrebrod", "Smørrebrød"),
    ]:
        assert len(search(tab, query)) == 4
        expect(tab.locator("#results mark").first).to_have_text(shown)


def test_a_phrase_ranks_first_and_is_shown_in_context(tab: Page, notes: Path) -> None:
    visit(tab, notes)
    assert search(tab, "kite red") == ["Apart", "Together"]
    assert search(tab, "red kite") == ["Together", "Apart"]
    expect(tab.locator("#results p").first).to_contain_text("At last a red kite rose over the ridge")
    expect(tab.locator("#results li").first.locator("mark")).to_have_text(["red", "kite"])
    assert search(tab, '"red kite"') == ["Together"]
    assert len(search(tab, "kites")) == 2


def test_chinese_words_need_no_space_between_them(tab: Page, notes: Path) -> None:
    visit(tab, notes)
    assert search(tab, "油纸伞梯田") == ["梯田"]
    expect(tab.locator("#results p mark")).to_have_text(["梯田", "油纸伞"])
    assert search(tab, "老板茶") == ["雨伞"]
    assert search(tab, "梯田火车") == []


def test_results_are_filtered_and_back_returns_to_them(tab: Page, guide: Path) -> None:
    visit(tab, guide)
    search(tab, "yard")
    tab.get_by_role("button", name="Show more").click()
    last = tab.locator("#results a").nth(23)
    last.click()
    tab.wait_for_url("**/items/*")
    tab.go_back()
    expect(last).to_be_in_viewport()
    tab.get_by_label("Topic").select_option("Nordic")
    tab.get_by_text("Filter by field").click()
    tab.get_by_label("town").select_option(label="Brayford (4)")
    expect(tab.get_by_role("status")).to_have_text("4 items for “yard”")
    tab.locator("#results a").first.click()
    tab.wait_for_url("**/items/*")
    tab.go_back()
    expect(tab.get_by_label("town")).to_have_value("Brayford")
    assert sorted(search(tab, "yard")) == ["Inn 1", "Inn 13", "Inn 19", "Inn 7"]
    tab.get_by_role("searchbox").clear()
    tab.get_by_role("button", name="Clear filters").click()
    expect(tab.get_by_role("status")).to_have_text("30 items")
    templates = tab.get_by_label("Template")
    templates.select_option(templates.locator("option", has_text="(6)").get_attribute("value"))
    expect(tab.locator("#results a")).to_have_text([f"Reviews of Inn {n}" for n in range(6)])


def test_topics_are_the_sites_own_or_whole_words(tab: Page, guide: Path, tmp_path: Path) -> None:
    visit(tab, guide)
    expect(tab.locator("#shelves .signs a")).to_have_text([f"{name} 8" for name in sorted(CUISINES)])
    titles = ["望远镜", "新望远镜", "图书馆", "去图书馆", "早餐", "火车", "下雨", "钓鱼"]
    pages = {f"https://a.example/{n}": article(title, paragraphs(n, 1)) for n, title in enumerate(titles)}
    visit(tab, publish(tmp_path, pages))
    expect(tab.locator("#shelves .signs a")).to_have_text(["图书馆 2", "望远镜 2"])


def test_lists_are_cards_and_an_articles_table_is_a_table(tab: Page, guide: Path, notes: Path) -> None:
    visit(tab, guide, "items/reviews_of_inn_1-*")
    expect(tab.locator(".records > li")).to_have_count(4)
    expect(tab.locator(".records > li > p").first).to_have_text(paragraphs(110, 1)[0])
    visit(tab, notes, "items/frost-*")
    expect(tab.locator("article").get_by_role("columnheader", name="Lowest")).to_be_visible()
    expect(tab.locator("article").get_by_role("cell", name="-4")).to_be_visible()
    assert "| North | \\-4 | all |" in next(notes.glob("markdown/frost-*")).read_text()


def test_a_template_is_a_table_that_sorts_and_filters(tab: Page, guide: Path) -> None:
    visit(tab, guide)
    tab.get_by_role("link", name="Table of").first.click()
    names = tab.locator("tbody td:first-child")
    for first in ["Inn 0", "Inn 23"]:
        tab.get_by_role("button", name="price").click()
        expect(names.first).to_have_text(first)
    tab.get_by_label("Filter price").fill("< 100")
    tab.get_by_label("Filter rows").fill("creme")
    expect(names).to_have_text(["Inn 12", "Inn 6", "Inn 0"])
    tab.get_by_text("Columns").click()
    tab.get_by_role("checkbox", name="town").uncheck()
    tab.get_by_role("link", name="Inn 6").click()
    expect(tab.get_by_role("heading", level=1)).to_have_text("Inn 6")
    tab.go_back()
    expect(tab.get_by_role("status")).to_have_text("3 of 24 rows")
    expect(tab.get_by_role("button", name="town")).to_have_count(0)


def test_every_kind_of_page_fits_a_phone_and_is_accessible(browser: Browser, guide: Path, notes: Path) -> None:
    # Not the fixture, since axe-core fetches the style sheet and the page's policy complains.
    tab = browser.new_page(viewport={"width": PHONE, "height": 700})
    files = [min(guide.glob(kind)) for kind in ["index.html", "browse/template-*", "items/inn_*", "tables/*.html"]]
    addresses = [file.as_uri() for file in [*files, *notes.glob("items/frost-*")]]
    for n, address in enumerate([*addresses, f"{addresses[0]}?q=creme"]):
        tab.emulate_media(color_scheme="dark" if n % 2 else "light")
        tab.goto(address)
        if "?" in address:
            expect(tab.locator("#results li")).to_have_count(4)
        tab.evaluate("document.querySelectorAll('details').forEach((part) => (part.open = true))")
        assert tab.evaluate("document.documentElement.scrollWidth") <= PHONE, address
        assert serious_findings(tab) == [], address
    tab.close()
