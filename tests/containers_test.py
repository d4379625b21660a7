"""One site gives the same rows in every container, each made by its real producer."""

import gzip
import io
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from typing import Literal

import pytest
from harness import json_lines, run
from playwright.sync_api import Browser
from sample_server import Site

SPIDER = """
import scrapy

class Shop(scrapy.Spider):
    name = "shop"
    start_urls = {urls!r}

    def parse(self, response):
        yield {{"url": response.url, "body": response.text}}
"""
CAPTURE = """
import sys
from warcio.capture_http import capture_http
import requests

with capture_http(sys.argv[1], warc_version="1.1"):
    for url in sys.argv[2:]:
        requests.get(url, headers={"Accept-Encoding": "gzip, deflate, br, zstd"})
"""


def produce(folder: Path, *command: str | Path, statuses: tuple[int, ...] = (0,)) -> bytes:
    direct = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    done = subprocess.run(command, cwd=folder, env=direct, capture_output=True, timeout=120, check=False)
    assert done.returncode in statuses, done.stderr.decode()
    return done.stdout


@pytest.fixture(scope="module")
def wget(site: Site, tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("wget")
    seeds = [f"{site.origin}/category/herbs.html", f"{site.origin}/moved"]
    flags = ["--recursive", "--compression=gzip", "--warc-file=shop", "--directory-prefix=mirror"]
    produce(folder, "wget", *flags, *seeds, statuses=(8,))
    return folder


def test_wget_warc_and_mirror(site: Site, wget: Path, tmp_path: Path) -> None:
    output = run(tmp_path / "warc", wget / "shop.warc.gz")
    assert output.data() == site.data
    assert set(output.reasons()) == {"redirect (HTTP 301)", "error page (HTTP 404)"}
    assert run(tmp_path / "mirror", wget / "mirror").data() == site.data


def test_warc_plain_or_gzipped_whole_under_any_name_or_piped(site: Site, wget: Path, tmp_path: Path) -> None:
    plain = gzip.decompress((wget / "shop.warc.gz").read_bytes())
    for packed in (plain, gzip.compress(plain)):
        (tmp_path / "in").mkdir(exist_ok=True)
        (tmp_path / "in" / "page.html").write_bytes(packed)
        assert run(tmp_path / "out", tmp_path / "in").data() == site.data
        assert run(tmp_path / "out", "-", stdin=packed).data() == site.data


class Pipe(io.BytesIO):
    """Makes zipfile write sizes after each member, as browsers and macOS do."""

    def seek(self, *_: int) -> int:
        raise OSError


@pytest.mark.parametrize("buffer", [io.BytesIO, Pipe])
def test_wacz(site: Site, wget: Path, tmp_path: Path, buffer: type[io.BytesIO]) -> None:
    with zipfile.ZipFile(packed := buffer(), "w") as wacz:
        wacz.writestr("pages/pages.jsonl", '{"format": "json-pages-1.0", "id": "pages"}\n')
        with wacz.open("archive/data.warc.gz", "w", force_zip64=True) as member:
            member.write((wget / "shop.warc.gz").read_bytes())
        wacz.writestr("datapackage.json", '{\n"profile": "data-package"}')
    (tmp_path / "shop.wacz").write_bytes(packed.getvalue())
    output = run(tmp_path / "out", tmp_path / "shop.wacz")
    assert output.data() == site.data
    assert not any("archive" in reason for reason in output.reasons())


@pytest.mark.parametrize(
    "command",
    ["zip -qr - shop", "zip -qr0 - shop", "zip -qr a shop && cat a.zip", "tar c shop", "tar cz --format=pax ./shop"],
)
def test_zip_and_tar(site: Site, tmp_path: Path, command: str) -> None:
    shutil.copytree(site.folder, tmp_path / "shop")
    (tmp_path / "shop/product/feather-dill.html").rename(tmp_path / "shop/product" / ("long" * 50))
    (tmp_path / "packed").write_bytes(produce(tmp_path, "sh", "-c", command))
    output = run(tmp_path / "out", tmp_path / "packed")
    assert output.data() == site.data
    assert output.reasons() == []
    assert "packed/shop/product/" + "long" * 50 in [page["page"] for page in output.pages("ok")]


def test_warcio_with_every_coding(site: Site, tmp_path: Path) -> None:
    produce(tmp_path, sys.executable, "-c", CAPTURE, "shop.warc.gz", *site.pages)
    raw = gzip.decompress((tmp_path / "shop.warc.gz").read_bytes())
    assert all(b"Content-Encoding: " + coding in raw for coding in (b"gzip", b"deflate", b"br", b"zstd"))
    assert run(tmp_path / "out", tmp_path / "shop.warc.gz").data() == site.data


def test_arc(site: Site, tmp_path: Path) -> None:
    def record(url: str, block: bytes) -> bytes:
        return gzip.compress(f"{url} 127.0.0.1 20080430204825 text/html {len(block)}\n".encode() + block + b"\n")

    records = [record("filedesc://shop.arc", b"1 0 Test\nURL IP-address Archive-date Content-type Archive-length\n")]
    records.append(record("dns:shop.example", b"20080430204825\nshop.example. 60 IN A 127.0.0.1\n"))
    records += [record(url, b"HTTP/1.0 200 OK\r\n\r\n" + html.encode()) for url, html in site.pages.items()]
    (tmp_path / "shop.arc.gz").write_bytes(b"".join(records))
    assert (
        len(
            produce(
                tmp_path, sys.executable, "-c", "import warcio.cli as c; c.main()", "index", "shop.arc.gz"
            ).splitlines()
        )
        == 29
    )
    output = run(tmp_path / "out", tmp_path / "shop.arc.gz")
    assert (output.data(), output.reasons()) == (site.data, ["not HTML"])


def test_httrack_with_its_cache_its_log_or_only_its_comments(site: Site, tmp_path: Path) -> None:
    produce(
        tmp_path,
        "httrack",
        f"{site.origin}/category/herbs.html",
        "-O",
        "made",
        "-q",
        "-B",
        "-s0",
        "-%c0",
        "--disable-security-limits",
    )
    mirror = (tmp_path / "made").rename(tmp_path / "moved")
    for gone in ("doit.log", "new.zip", "new.txt"):
        (mirror / "hts-cache" / gone).unlink()
        output = run(tmp_path / "out", mirror)
        assert output.data() == site.data
        assert sorted(page["url"] for page in output.pages("ok")) == sorted(site.pages)
        assert all((mirror / page["page"]).is_file() for page in output.rows("pages"))


@pytest.mark.parametrize("gzipped", ["0", "1"])
def test_scrapy_cache_and_feed(site: Site, tmp_path: Path, gzipped: Literal["0", "1"]) -> None:
    (tmp_path / "spider.py").write_text(SPIDER.format(urls=[*site.pages, f"{site.origin}/gone"]))
    settings = [
        "HTTPCACHE_ENABLED=1",
        f"HTTPCACHE_DIR={tmp_path}/cache",
        f"HTTPCACHE_GZIP={gzipped}",
        "TELNETCONSOLE_ENABLED=0",
    ]
    flags = [f"--set={setting}" for setting in settings]
    produce(
        tmp_path,
        sys.executable,
        "-m",
        "scrapy",
        "runspider",
        "spider.py",
        "-o",
        "feed.jsonl",
        "-o",
        "feed.json",
        *flags,
    )
    output = run(tmp_path / "out", tmp_path / "cache")
    assert (output.data(), output.reasons()) == (site.data, ["error page (HTTP 404)"])
    for feed in ("feed.jsonl", "feed.json"):
        output = run(tmp_path / "out", tmp_path / feed)
        assert (output.data(), output.reasons()) == (site.data, [])


def test_chromium_har_and_mhtml(site: Site, browser: Browser, tmp_path: Path) -> None:
    (tmp_path / "saved").mkdir()
    login = {"Authorization": "Bearer secret-token"}
    with browser.new_context(record_har_path=tmp_path / "shop.har", extra_http_headers=login) as context:
        page = context.new_page()
        for number, url in enumerate(site.pages):
            page.goto(url)
            snapshot = context.new_cdp_session(page).send("Page.captureSnapshot")["data"]
            (tmp_path / "saved" / f"{number}.mhtml").write_text(snapshot, newline="")
    assert b"secret-cookie" in (tmp_path / "shop.har").read_bytes()
    output = run(tmp_path / "har", tmp_path / "shop.har")
    assert output.data() == site.data
    assert not any(b"secret-" in file.read_bytes() for file in output.folder.rglob("*.*"))

    saved = run(tmp_path / "mhtml", tmp_path / "saved").data()
    assert saved["category_products"] == site.data["category_products"]
    # Chromium leaves scripts out, and the data in them.
    assert [row["species"] for row in saved["product"]] == [row["species"] for row in site.data["product"]]


def test_json_lines_in_any_order(site: Site, tmp_path: Path) -> None:
    assert run(tmp_path / "out", "-", stdin=json_lines(dict(reversed(site.pages.items())))).data() == site.data


def test_a_messy_folder(site: Site, tmp_path: Path) -> None:
    folder = shutil.copytree(site.folder, tmp_path / "in")
    first, second, third, fourth, *_ = sorted((folder / "product").iterdir())
    first.rename(folder / "product" / "item.php?id=3")
    second.rename(folder / "product" / os.fsdecode(b"caf\xe9.HTM"))
    third.with_suffix(".html.gz").write_bytes(gzip.compress(third.read_bytes()))
    third.unlink()
    (frames := fourth.with_name(fourth.stem + "_files")).mkdir()
    (frames / "banner.html").write_text("<html><body>An advertisement</body></html>")
    (folder / "loop").symlink_to(folder)
    (folder / "logo.html").write_bytes(b"\x89PNG\r\n\x1a\n\0\0")
    (folder / "more.tar.xz").write_bytes(b"\xfd7zXZ\0\0")
    output = run(tmp_path / "out", folder)
    assert output.data() == site.data
    assert output.reasons() == [
        "not HTML",
        "unreadable: a loop of symbolic links",
        "archive is packed with xz; unpack it, or pipe it in",
        "part of a saved page",
    ]
