"""The report, in a real Chromium."""

import json
import re
from collections.abc import Iterator
from html import escape
from pathlib import Path

import pytest
from harness import ROOT, SAMPLE, Output, apply, json_lines, lot_page, run, serious_findings
from pages import name, sentence, town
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
        context.set_default_timeout(15_000)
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
    visit(page, shop, "Without rows")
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


def saved(page: Page, folder: Path) -> Path:
    with page.expect_download() as download:
        page.get_by_role("button", name="Save wrappers.json").click()
    download.value.save_as(folder / "wrappers.json")
    return folder / "wrappers.json"


def open_columns(page: Page, table: str) -> Locator:
    section = page.locator("section").filter(has=page.get_by_role("grid", name=table, exact=True))
    section.locator("summary").click()
    return page.locator("details[open]")


def test_renamed_and_dropped_columns_are_saved_for_apply(page: Page, shop: Output, tmp_path: Path) -> None:
    visit(page, shop, "product")
    open_columns(page, "product")
    page.get_by_label("Keep price", exact=True).uncheck()
    page.get_by_label("Name of species", exact=True).fill("SKU")
    expect(page.get_by_role("button", name="Save")).to_be_disabled()
    page.get_by_label("Name of species", exact=True).fill("latin name")
    fields = shop.resources["product"]["schema"]["fields"]
    kept = [field["name"] for field in fields if "price" not in (field["name"], field.get("derivedFrom"))]
    expected = [{name.replace("species", "latin name"): row[name] for name in kept} for row in shop.rows("product")]
    assert apply(saved(page, tmp_path), tmp_path / "out", SAMPLE).rows("product") == expected


def test_a_wide_table_is_cut_down_and_the_edits_survive_a_reload(page: Page, shop: Output, tmp_path: Path) -> None:
    visit(page, shop, "guide")
    open_columns(page, "guide_comments").get_by_role("button", name="Drop the table").click()
    visit(page, shop, "product")
    page.get_by_label("Name of the template").fill("seed")
    open_columns(page, "seed").get_by_role("button", name="Untick all").click()
    for name in ["price_amount", "title", "sku"]:
        page.get_by_label("Search columns").fill(name)
        expect(page.get_by_label("Keep species", exact=True)).to_have_count(0)
        page.get_by_label(f"Keep {name}", exact=True).check()
    page.get_by_label("Search columns").fill("")
    open_columns(page, "seed")
    for _ in range(2):
        page.get_by_label("Move sku up", exact=True).click()
    page.reload()
    expect(page.get_by_role("columnheader")).to_contain_text(["sku", "title", "price_amount", "_page"])
    output = apply(saved(page, tmp_path), tmp_path / "out", SAMPLE)
    names = ["_page", "sku", "title", "price_amount"]
    assert [list(row.items()) for row in output.rows("seed")] == [
        [(name, row[name]) for name in names] for row in shop.rows("product")
    ]
    assert "guide_comments" not in output.resources and "guide" in output.resources
    assert output.rows("category_products") == shop.rows("category_products")
    page.get_by_role("button", name="Undo all").click()
    expect(page.locator("h1")).to_have_text("product")


def stall_page(number: int) -> str:
    """Its footer and the notes of its items are like the site's own words, and so are left out."""
    items = "".join(
        f"""<li class=item><a class=open href=/item/{number}{n}><img class=thumb src=/common.png></a>
        <h3><a href=/item/{number}{n}>{name(number + n)}</a></h3><span class=price>€{number + n + 3}.50</span>
        <div style="display:none"><p class=story>{sentence(number + n)}</p></div><i class=note>Hand made</i></li>"""
        for n in range(5)
    )
    listed = f"<ul class=items>{items}</ul>" if number >= 10 else ""
    return f"""<title>Stall {number}</title><nav><a href=/>Home</a></nav><h1>Stall of {town(number)} {number}</h1>
        <p class=about>{sentence(number)}</p>{listed}
        <footer><div class=legal><p class=office>Market office</p><p class=hours>Open daily</p></div></footer>"""


@pytest.fixture(scope="module")
def stalls(tmp_path_factory: pytest.TempPathFactory) -> Path:
    file = tmp_path_factory.mktemp("stalls") / "in.jsonl"
    file.write_bytes(json_lines({f"http://market.example/stall/{n}": stall_page(n) for n in range(40)}))
    return file


@pytest.fixture(scope="module")
def market(stalls: Path) -> Output:
    return run(stalls.parent / "out", stalls)


def template_of(output: Output) -> str:
    return str(output.rows("pages")[0]["template"])


def list_of(output: Output) -> str:
    return next(name for name, table in output.resources.items() if table.get("role") == "records")


def test_a_clicked_value_becomes_a_column(page: Page, market: Output, stalls: Path, tmp_path: Path) -> None:
    assert "Market office" not in str(market.data()) and "Hand made" not in str(market.data())
    visit(page, market, template_of(market))
    page.get_by_role("grid", name=list_of(market)).get_by_role("gridcell").first.click()
    frame = page.frame_locator("iframe")
    frame.locator(".price page-text").first.click()
    expect(page.locator("aside").get_by_role("status")).to_contain_text("This is price in")
    for selector, called in [(".office", "office"), (".note >> nth=3", "craft")]:
        frame.locator(selector).locator("page-text").click()
        page.get_by_label("Name of the new column").fill(called)
        page.keyboard.press("Enter")
        expect(page.get_by_role("columnheader", name=called)).to_be_visible()
    output = apply(saved(page, tmp_path), tmp_path / "out", stalls, "--strict")
    assert output.rows(template_of(market)) == [
        row | {"office": "Market office"} for row in market.rows(template_of(market))
    ]
    assert output.rows(list_of(market)) == [row | {"craft": "Hand made"} for row in market.rows(list_of(market))]
    assert output.rows("repairs") == []


def test_a_column_that_was_left_out_comes_back(page: Page, market: Output, stalls: Path, tmp_path: Path) -> None:
    applied = apply(market.folder / "wrappers.json", tmp_path / "cut", stalls, "--drop", "price,url")
    visit(page, applied, template_of(market))
    page.get_by_label("Search columns").fill("price")
    page.get_by_label("Keep price", exact=True).check()
    page.get_by_label("Search columns").fill("example/item/100")
    page.locator("details[open] li").get_by_role("checkbox").first.check()
    page.locator("details[open] li").get_by_role("textbox").first.fill("url")
    output = apply(saved(page, tmp_path), tmp_path / "out", stalls, "--strict")
    assert output.rows(list_of(market)) == market.rows(list_of(market))


def test_every_cell_marks_something_in_its_own_record(page: Page, market: Output) -> None:
    visit(page, market, template_of(market))
    rows = page.get_by_role("grid", name=list_of(market)).locator("tbody tr")
    expected = market.rows(list_of(market))[:5]
    assert expected[0]["_page"].endswith("#11")
    for place, row in enumerate(expected):
        cells = rows.nth(place).get_by_role("gridcell")
        for column in range(sum(not name.startswith("_") for name in row)):
            cells.nth(column).click()
            expect(page.frame_locator("iframe").locator("li").nth(place).locator(".unrender-mark")).to_be_visible()
            expect(marks(page)).to_have_count(1)


def test_another_runs_wrappers_are_refused(page: Page, shop: Output, market: Output, tmp_path: Path) -> None:
    # As the report is written when the wrappers are too large for it.
    report = (shop.folder / "report.html").read_text(encoding="utf-8")
    (tmp_path / "report.html").write_text(re.sub(r'"wrappers":"(\\.|[^"\\])*"', '"wrappers":null', report), "utf-8")
    (tmp_path / "own.json").write_bytes((shop.folder / "wrappers.json").read_bytes().replace(b"\n", b"\r\n"))
    visit(page, Output(tmp_path, ""), "product")
    page.get_by_label("Name of the template").fill("seed")

    def choose(file: Path) -> None:
        with page.expect_file_chooser() as chooser:
            page.get_by_role("button", name="Choose this report").click()
        chooser.value.set_files(file)

    choose(market.folder / "wrappers.json")
    expect(page.locator("footer")).to_contain_text("is not the wrappers.json that was written with this report")
    with page.expect_download() as download:
        choose(tmp_path / "own.json")
    assert json.loads(download.value.path().read_text(encoding="utf-8"))["templates"][0]["name"] == "seed"


def test_pages_without_rows_are_named(page: Page, market: Output, stalls: Path, tmp_path: Path) -> None:
    visit(page, market, "Without rows")
    expect(page.locator("main")).to_contain_text("Every file gave rows")
    lists = apply(market.folder / "wrappers.json", tmp_path / "out", stalls, "--select", list_of(market))
    visit(page, lists, "Without rows")
    expect(page.locator("h1")).to_have_text("10 files without rows")
    expect(page.get_by_role("region", name="no record")).to_contain_text("http://market.example/stall/9")
    (tmp_path / "twice").write_bytes(stalls.read_bytes() * 2)
    visit(page, run(tmp_path / "once", tmp_path / "twice", "--drop-duplicates"), "Without rows")
    expect(page.locator("h1")).to_have_text("40 files without rows")


@pytest.mark.parametrize("size", [(380, 700), (1300, 500)])
def test_it_works_by_keyboard(page: Page, shop: Output, size: tuple[int, int]) -> None:
    page.set_viewport_size({"width": size[0], "height": size[1]})
    page.goto((shop.folder / "report.html").as_uri())
    for key in ["Tab"] * 6 + ["Enter"]:
        page.keyboard.press(key)
    expect(page.locator("h1")).to_have_text("product")
    for key in ["Tab"] * 3 + ["ArrowDown"]:
        page.keyboard.press(key)
    expect(marks(page)).to_have_text([shop.rows("product")[1]["title"]])
    is_uncovered = """cell => {
        const {left, right, top, bottom} = cell.getBoundingClientRect();
        return [top + 2, bottom - 2].every(y => document.elementFromPoint((left + right) / 2, y) === cell);
    }"""
    for key in ["PageDown", "End", "Home"] + ["ArrowUp"] * 7:
        page.keyboard.press(key)
        assert page.locator("td:focus").evaluate(is_uncovered), key
    expect(page.locator("iframe")).to_be_in_viewport(ratio=0.9)
    assert page.evaluate("[document.body, document.querySelector('main')].every(n => n.scrollWidth <= innerWidth)")


@pytest.mark.parametrize(("scheme", "width"), [("light", 1300), ("dark", 380)])
def test_axe_finds_nothing_serious(page: Page, tmp_path: Path, scheme, width: int) -> None:
    output = run(tmp_path, SAMPLE, ROOT / "Cargo.toml", "--want", "title,price")
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 700})
    for section in ["Overview", "Wanted", "Without rows", "Repairs", "Doubts", "product"]:
        visit(page, output, section)
        expect(page.locator("nav [aria-current]")).to_contain_text(section)
        assert serious_findings(page) == [], section
    page.get_by_role("gridcell").first.click()
    open_columns(page, "product").get_by_label("Keep price", exact=True).uncheck()
    assert serious_findings(page) == []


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
    *_, named, before, after = page.get_by_role("row").filter(has_text="species").get_by_role("cell").all_inner_texts()
    assert named.splitlines()[0] == "18 pages" and named.splitlines()[1].endswith("in#1")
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
    expect(rows.locator("option:checked")).to_have_text(["product.price", "not found, and so null"])
    expect(rows.first).to_contain_text(re.compile(r"name0\.\d\d"))
    expect(page.get_by_role("region", name="First rows of product")).to_contain_text("€")


def test_a_wanted_field_is_pointed_at_another_column(page: Page, shop: Output, tmp_path: Path) -> None:
    schema = {"properties": {"goalkeeper": {"type": "string"}, "title": {"type": "string"}, "size": {"type": "number"}}}
    (tmp_path / "schema.json").write_text(json.dumps(schema))
    visit(page, run(tmp_path / "first", SAMPLE / "product", "--schema", tmp_path / "schema.json"), "Wanted")
    for wish, column in [("goalkeeper", "species"), ("title", "sku"), ("size", "price_amount")]:
        page.get_by_label(f"Column for {wish} in product").select_option(f"product.{column}")
    rows = apply(saved(page, tmp_path), tmp_path / "out", SAMPLE / "product").rows("wanted")
    assert [(row["goalkeeper"], row["title"], row["size"]) for row in rows] == [
        (row["species"], row["sku"], row["price_amount"]) for row in shop.rows("product")
    ]
