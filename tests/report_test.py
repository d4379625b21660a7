"""The report, in a real Chromium."""

import json
import re
from collections.abc import Iterator
from html import escape
from pathlib import Path

import pytest
from harness import SAMPLE, Output, apply, json_lines, lot_page, run
from playwright.sync_api import Browser, Locator, Page, expect


@pytest.fixture(scope="module")
def shop(tmp_path_factory: pytest.TempPathFactory) -> Output:
    folder = tmp_path_factory.mktemp("report")
    (folder / "logo.png").write_bytes(b"\x89PNG\0")
    return run(folder / "out", SAMPLE, folder / "logo.png")


@pytest.fixture
def page(browser: Browser) -> Iterator[Page]:
    """Fails the test if the report raises an error, opens a dialogue or asks for anything but itself."""
    with browser.new_context(viewport={"width": 1300, "height": 700}, offline=True) as context:
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("dialog", lambda dialog: faults.append(dialog.message))
        page.on("request", lambda request: None if "report.html" in request.url else faults.append(request.url))
        yield page
        assert faults == []


def visit(page: Page, output: Output, section: str) -> None:
    page.goto((output.folder / "report.html").as_uri())
    page.get_by_role("navigation").get_by_role("link", name=section).click()


def marks(page: Page) -> Locator:
    return page.frame_locator("iframe").locator(".unrender-mark")


def test_the_overview_shows_templates_links_and_clusters(page: Page, shop: Output) -> None:
    visit(page, shop, "Overview")
    expect(page.locator("h1")).to_contain_text("27 pages, 3 templates")
    expect(page.get_by_role("row").nth(1)).to_contain_text("https://seed-shop.example/product/")
    expect(page.get_by_label("Links between templates").locator(".link title")).to_have_text(["category_products.url"])
    expect(page.get_by_label("Map of the sample pages").locator("circle")).to_have_count(8 + 6 + 3)
    visit(page, shop, "Skipped")
    expect(page.get_by_role("region", name="not HTML")).to_contain_text("logo.png")


def test_a_cell_marks_its_own_place_even_among_equal_values(page: Page, shop: Output) -> None:
    visit(page, shop, "category")
    rows = page.get_by_role("grid", name="category_products").locator("tbody tr")
    for number, row in enumerate(shop.rows("category_products")):
        rows.nth(number).get_by_text(row["price"], exact=True).click()
        expect(marks(page)).to_have_text([row["price"]])
        expect(page.frame_locator("iframe").locator("li:has(.unrender-mark)")).to_contain_text(row["title"])
    assert page.locator("iframe").get_attribute("sandbox") == "allow-same-origin"


def test_embedded_data_is_named_since_it_has_no_place(page: Page, shop: Output) -> None:
    visit(page, shop, "product")
    page.get_by_role("gridcell", name=shop.rows("product")[0]["sku"]).click()
    expect(page.locator("aside").get_by_role("status")).to_contain_text("Product › sku")


def test_renamed_and_dropped_columns_are_saved_for_apply(page: Page, shop: Output, tmp_path: Path) -> None:
    visit(page, shop, "product")
    page.get_by_label("Keep price", exact=True).uncheck()
    page.get_by_label("Name of species").fill("SKU")
    expect(page.get_by_role("button", name="Save")).to_be_disabled()
    page.get_by_label("Name of species").fill("latin name")
    with page.expect_download() as download:
        page.get_by_role("button", name="Save").click()
    download.value.save_as(tmp_path / "wrappers.json")
    fields = shop.resources["product"]["schema"]["fields"]
    kept = [field["name"] for field in fields if "price" not in (field["name"], field.get("derivedFrom"))]
    expected = [{name.replace("species", "latin name"): row[name] for name in kept} for row in shop.rows("product")]
    assert apply(tmp_path / "wrappers.json", tmp_path / "out", SAMPLE).rows("product") == expected


def test_it_works_by_keyboard_in_a_narrow_window(page: Page, shop: Output) -> None:
    page.set_viewport_size({"width": 380, "height": 700})
    page.goto((shop.folder / "report.html").as_uri())
    for key in ["Tab"] * 5 + ["Enter"]:
        page.keyboard.press(key)
    expect(page.locator("h1")).to_have_text("product")
    for _ in range(80):
        if page.locator("td:focus").count() == 0:
            page.keyboard.press("Tab")
    page.keyboard.press("ArrowDown")
    expect(marks(page)).to_have_text([shop.rows("product")[1]["title"]])
    expect(page.locator("td:focus")).to_be_in_viewport()
    expect(page.locator("iframe")).to_be_in_viewport(ratio=0.9)
    assert page.evaluate("[document.body, document.querySelector('main')].every(n => n.scrollWidth <= innerWidth)")


def test_nothing_in_a_page_runs_or_loads(page: Page, tmp_path: Path) -> None:
    text = "</script><img src=x onerror=alert(1)><!--"
    active = """<script>alert(2)</script><img src="http://127.0.0.1/a.png" onerror="alert(3)">
        <link rel="stylesheet" href="/b.css"><style>@import "/c.css"; h1 { background: url(/d.png); color: green }</style>
        <meta http-equiv="refresh" content="0; url=/e"><iframe src="/f"></iframe><a href="javascript:alert(4)">more</a>"""
    pages = {f"http://sale.example/lot/{n}": lot_page(n, escape(f"{text} {n}")) + active for n in range(5)}
    visit(page, run(tmp_path, "-", stdin=json_lines(pages)), "lot")
    page.get_by_role("gridcell", name=f"{text} 2").click()
    expect(marks(page)).to_have_text([f"{text} 2"])
    expect(page.frame_locator("iframe").locator("h1")).to_have_css("color", "rgb(0, 128, 0)")
    assert not re.search(r"<script|onerror=\"|href=|src=\"|url\(", page.locator("iframe").get_attribute("srcdoc") or "")


def test_repairs_show_values_from_before_and_after(page: Page, shop: Output, tmp_path: Path) -> None:
    def redesigned(file: Path) -> str:
        html = file.read_text(encoding="utf-8")
        return re.sub("<tr><th>Species</th><td>(.*?)</td></tr>(.*?</table>)", r"\2<em>\1</em>", html, flags=re.DOTALL)

    pages = {
        f"https://seed-shop.example/product/{file.name}": redesigned(file) for file in (SAMPLE / "product").iterdir()
    }
    (tmp_path / "in").write_bytes(json_lines(dict(sorted(pages.items()))))
    visit(page, apply(shop.folder / "wrappers.json", tmp_path / "out", tmp_path / "in"), "Repairs")
    *_, before, after = page.get_by_role("row").filter(has_text="species").get_by_role("cell").all_inner_texts()
    species = {row["species"] for row in shop.rows("product")}
    assert before.splitlines()[0] in species and after.splitlines()[0] in species


def test_its_size_does_not_grow_with_the_pages(tmp_path: Path) -> None:
    def size(pages: int) -> int:
        lines = json_lines({f"http://sale.example/lot/{n}": lot_page(n) for n in range(pages)})
        skipped = (json.dumps({"url": "http://sale.example/", "html": "", "status": 404}) + "\n").encode() * pages
        return (run(tmp_path, "-", stdin=lines + skipped).folder / "report.html").stat().st_size

    assert size(10_000) < 1.05 * size(100)


def test_a_request_shows_the_column_that_serves_each_field(page: Page, tmp_path: Path) -> None:
    visit(page, run(tmp_path, SAMPLE / "product", "--want", "cost,goalkeeper"), "Wanted")
    rows = page.get_by_role("region", name="Columns of product").locator("tbody tr")
    expect(rows).to_contain_text([re.compile(r"cost.*product\.price.*name.*0\.\d\d"), "goalkeepernot found"])
    expect(page.get_by_role("region", name="First rows of product")).to_contain_text("€")
