"""What earlier releases stored, and the flags that they had."""

import json
import re
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from harness import ROOT, SAMPLE, Output, apply, call, lot_page, run

STORED = ROOT / "tests" / "stored"
FOLDERS = sorted(file.parent for file in STORED.glob("*/wrappers.json"))
CRAWLED = ("127.0.0.1", 18731)


@pytest.mark.parametrize("stored", FOLDERS, ids=lambda folder: folder.name)
def test_wrappers_give_the_rows_that_they_gave(stored: Path, tmp_path: Path) -> None:
    output = apply(stored / "wrappers.json", tmp_path, next(stored.glob("input.*"), SAMPLE))
    assert output.data() == Output(stored, "").data()
    assert output.rows("repairs") == []
    assert (tmp_path / "wrappers.json").read_bytes() == (stored / "wrappers.json").read_bytes()


def test_an_output_folder_can_be_published_and_replaced(tmp_path: Path) -> None:
    folder = shutil.copytree(STORED / "version-1", tmp_path / "out")
    call("publish", folder, "-o", tmp_path / "site")
    assert any("Ember Tomato" in file.read_text("utf-8") for file in (tmp_path / "site/markdown").iterdir())
    assert len(run(folder, SAMPLE / "guide").rows("pages")) == 6


@pytest.mark.parametrize("version", [1, 2])
def test_a_library_is_replaced_by_what_its_manifest_lists(tmp_path: Path, version: int) -> None:
    site = shutil.copytree(STORED / f"version-{version}-library", tmp_path / "site")
    files = [site / name for name in json.loads((site / "library.json").read_bytes())["files"]]
    for file in files:
        file.parent.mkdir(exist_ok=True)
        file.write_text("old")
    call("publish", STORED / "version-1", "-o", site)
    assert files and not any(file.exists() and file.read_bytes() == b"old" for file in files)
    assert all(file.exists() for file in files if file.parent.name == "items")


def test_a_crawl_goes_on_where_it_stopped(tmp_path: Path) -> None:
    asked = []

    class Chain(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            number = int(self.path[1:]) if self.path[1:].isdigit() else None
            self.send_response(404 if number is None else 200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            if number is not None:
                asked.append(number)
                self.wfile.write((lot_page(number) + f'<a href="/{min(number + 1, 5)}">on</a>').encode())

    archive = shutil.copytree(STORED / "version-1-crawl", tmp_path / "crawl") / "site.warc.gz"
    with ThreadingHTTPServer(CRAWLED, Chain) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        call("crawl", f"http://{CRAWLED[0]}:{CRAWLED[1]}/0", "-o", archive, "--delay", "0")
        server.shutdown()
    assert (asked, len(run(tmp_path / "out", archive).pages("ok"))) == ([3, 4, 5], 6)


@pytest.mark.parametrize(
    "line", (STORED / "version-1-flags.txt").read_text().splitlines(), ids=lambda line: line.split()[0]
)
def test_every_flag_is_still_there(line: str) -> None:
    command, *flags = line.split()
    assert set(flags) <= set(re.findall(r"(?m)(?:^ +|, )(--?[\w-]+)", call(command, "--help").stdout.decode()))
