"""Inputs that are larger than the sample that a job learns from."""

import gzip
from pathlib import Path

import pytest
from harness import json_lines, lot_page, response_record, run


def notice_page(number: int) -> str:
    lines = f"<dt>Day:</dt><dd>{number + 1} May 2024</dd><dt>Hall:</dt><dd>Barn {number}</dd>"
    return f'<html><body><main id="notice"><h2>Viewing {number}</h2><dl>{lines}</dl></main></body></html>'


def sale(lots: int) -> dict[str, str]:
    pages = {f"http://sale.example/lot/{number:05}": lot_page(number) for number in range(lots)}
    return pages | {f"http://sale.example/notice/{number:02}": notice_page(number) for number in range(20)}


@pytest.mark.parametrize("is_piped", [False, True])
def test_twenty_pages_at_the_very_end_are_a_template(tmp_path: Path, is_piped: bool) -> None:
    (tmp_path / "in").write_bytes(lines := json_lines(sale(12_000)))
    output = run(tmp_path / "out", "-", stdin=lines) if is_piped else run(tmp_path / "out", tmp_path / "in")
    assert [row["hall"] for row in output.rows("notice")] == [f"Barn {number}" for number in range(20)]
    assert [row["seller"] for row in output.rows("lot")] == [f"Farm {number}" for number in range(12_000)]


def test_neither_the_container_nor_the_threads_change_a_large_job(tmp_path: Path) -> None:
    pages = sale(2500)
    image = response_record("http://sale.example/a.png", b"\x89PNG\0", "Content-Type: image/png\r\n")
    records = (response_record(url, html.encode()) + image for url, html in pages.items())
    (tmp_path / "in").write_bytes(gzip.compress(b"".join(records)))
    first = run(tmp_path / "first", tmp_path / "in", "--threads", "1")
    second = run(tmp_path / "second", tmp_path / "in", "--threads", "7")
    piped = run(tmp_path / "piped", "-", stdin=json_lines(pages))
    assert first.data() == piped.data()
    assert (first.folder / "wrappers.json").read_bytes() == (piped.folder / "wrappers.json").read_bytes()
    for file in first.folder.rglob("*.*"):
        assert file.read_bytes() == (second.folder / file.relative_to(first.folder)).read_bytes()
