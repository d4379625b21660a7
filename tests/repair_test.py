"""`apply` on pages that have changed, and with wrappers that users have edited."""

import json
from collections.abc import Callable
from pathlib import Path

import pytest
from harness import SAMPLE, Output, apply, call, run
from pages import columns, extract, name, page, page_rows, price, sentence, town, write
from playwright.sync_api import Browser

OLD, NEW = range(20), range(30, 50)
WANTED: dict[str, Callable[[int], str]] = {"title": name, "price": price, "made_in": town, "description": sentence}


def original(n: int) -> str:
    facts = f"<dl><dt>Made in:</dt><dd>{town(n)}</dd><dt>Weight:</dt><dd>{n + 1} kg</dd></dl>"
    return page(
        f'<div class="piece"><h1>{name(n)}</h1><p class="price">{price(n)}</p>{facts}<p class="description">{sentence(n)}</p></div>'
    )


def new_theme(n: int) -> str:
    facts = f"<table><tr><td>Weight:</td><td>{n + 1} kg</td><tr><td>Workshop:</td><td>{town(n)}</td></table>"
    head = f'<header class="x1"><h2>{name(n)}</h2><strong class="x2">{price(n)}</strong></header>'
    return f'<main>{head}<section class="x3"><div>{sentence(n)}</div></section>{facts}</main>'


def look_alike(n: int) -> str:
    return original(n).replace("</h1>", f'</h1><p class="price">Only {n % 7 + 2} left</p>')


def wrapped(n: int) -> str:
    return original(n).replace("<dl>", "<section><div><dl>").replace("</dl>", "</dl></div></section>")


@pytest.fixture
def wrappers(tmp_path: Path) -> Path:
    return extract(tmp_path / "old", map(original, OLD)).folder / "wrappers.json"


def reapply(wrappers: Path, pages: list[str], *flags: str) -> Output:
    return apply(wrappers, wrappers.parent.parent / "new", write(wrappers.parent.parent / "changed", pages), *flags)


def statuses(output: Output) -> set[tuple[str, str | None]]:
    return {(row["status"], row["field"]) for row in output.rows("repairs")}


@pytest.mark.parametrize("design", [new_theme, look_alike, wrapped])
def test_old_and_changed_pages_give_the_same_columns(wrappers: Path, design: Callable[[int], str]) -> None:
    saved = wrappers.read_bytes()
    output = reapply(wrappers, [*map(original, OLD), *map(design, NEW)], "--strict")
    found = columns(page_rows(output))
    assert {field: found[field] for field in WANTED} == {f: [*map(value, [*OLD, *NEW])] for f, value in WANTED.items()}
    assert wrappers.read_bytes() == saved

    again = apply(output.folder / "wrappers.json", output.folder.parent / "again", output.folder.parent / "changed")
    assert (again.data(), again.rows("repairs")) == (output.data(), [])


def test_unchanged_pages_need_no_repair(tmp_path: Path) -> None:
    learnt = run(tmp_path / "run", SAMPLE)
    applied = apply(learnt.folder / "wrappers.json", tmp_path / "apply", SAMPLE)
    assert (applied.data(), applied.rows("repairs")) == (learnt.data(), [])
    assert (applied.folder / "wrappers.json").read_bytes() == (learnt.folder / "wrappers.json").read_bytes()


def test_a_field_that_is_gone_is_null_and_reported(wrappers: Path, tmp_path: Path) -> None:
    output = reapply(wrappers, [original(n).replace(f'<p class="price">{price(n)}</p>', "") for n in NEW])
    assert columns(page_rows(output))["price"] == [None] * 20
    assert statuses(output) == {("lost", "price")}
    call("apply", wrappers, output.folder.parent / "changed", "-o", tmp_path / "strict", "--strict", status=3)


def test_a_new_field_is_added_only_on_request(wrappers: Path) -> None:
    pages = [original(n).replace("</dl>", f"<dt>Height:</dt><dd>{n} cm</dd></dl>") for n in NEW]
    output = reapply(wrappers, pages)
    assert ("new_field", "height") in statuses(output) and "height" not in page_rows(output)[0]
    assert columns(page_rows(reapply(wrappers, pages, "--add-fields")))["height"] == [f"{n} cm" for n in NEW]


def test_a_new_template_is_learnt_only_on_request(wrappers: Path) -> None:
    days = [f'<form class="day"><h3>{n} May 2024</h3><address>{n} Mill Lane</address></form>' for n in range(1, 9)]
    pages = [*map(original, NEW), *days]
    output = reapply(wrappers, pages)
    assert (statuses(output), len(output.pages("unmatched"))) == ({("new_template", None)}, 8)
    before = output.data()
    learnt = reapply(wrappers, pages, "--learn-new")
    assert not learnt.pages("unmatched") and all(learnt.data()[table] == rows for table, rows in before.items())


def test_edits_survive_a_repair_and_diff_tells_of_both(wrappers: Path) -> None:
    file = json.loads(wrappers.read_bytes())
    table = file["templates"][0]["tables"][0]
    fields = {field["name"]: field for field in table["fields"]}
    table |= {"name": "pieces", "fields": [fields["made_in"] | {"name": "town"}, fields["title"]]}
    edited = wrappers.parent.parent / "edited" / "wrappers.json"
    edited.parent.mkdir()
    edited.write_text(json.dumps(file))

    output = reapply(edited, [*map(new_theme, NEW)])
    assert [*columns(output.rows("pieces")).items()] == [("town", [*map(town, NEW)]), ("title", [*map(name, NEW)])]
    told = call("diff", wrappers, output.folder / "wrappers.json").stdout.decode()
    assert all(word in told for word in ['"pieces"', '"town"', '"price"', "1 more design"]), told


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [('"version": 2', '"version": 99', "upgrade"), ('"role"', '"rôle"', "line"), ('{"slot":', '{"slot":99', "no slot")],
)
def test_a_broken_file_names_the_place(wrappers: Path, tmp_path: Path, old: str, new: str, message: str) -> None:
    wrappers.write_text(wrappers.read_text().replace(old, new, 1))
    error = call("apply", wrappers, SAMPLE, "-o", tmp_path / "out", status=1).stderr.decode()
    assert "wrappers.json" in error and message in error


def test_a_browser_finds_each_value_by_its_selector(browser: Browser, wrappers: Path) -> None:
    tab = browser.new_page()
    tab.set_content(original(77))
    fields = {
        field["name"]: field for field in json.loads(wrappers.read_bytes())["templates"][0]["tables"][0]["fields"]
    }
    for field, value in WANTED.items():
        locator = fields[field]["locators"][0]
        assert tab.locator(locator.get("css") or f"xpath={locator['xpath']}").all_text_contents() == [value(77)]
    assert "Made in" in fields["made_in"]["locators"][0]["xpath"]


def test_a_single_changed_page_is_repaired(wrappers: Path) -> None:
    output = reapply(wrappers, [*map(original, OLD), wrapped(30)])
    assert columns(page_rows(output))["made_in"] == [town(n) for n in [*OLD, 30]]


def test_a_rare_kind_of_page_that_was_there_all_along_starts_no_repair(tmp_path: Path) -> None:
    def with_form(n: int) -> str:
        return original(n).replace(f'<p class="price">{price(n)}</p>', f'<form><p class="price">{price(n)}</p></form>')

    # The odd page is not among those that teach the wrapper.
    pages = write(tmp_path / "pages", [with_form(n) if n == 702 else original(n) for n in range(2500)])
    learnt = run(tmp_path / "run", pages)
    applied = apply(learnt.folder / "wrappers.json", tmp_path / "apply", pages, "--strict")
    assert (applied.data(), applied.rows("repairs")) == (learnt.data(), [])
