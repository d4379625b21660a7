"""Fixtures: the sample site on a local server, and a browser."""

import gzip
import shutil
import threading
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import brotli
import pytest
import zstandard
from harness import SAMPLE, Row, run
from playwright.sync_api import Browser, sync_playwright

CODINGS: dict[str, Callable[[bytes], bytes]] = {
    "gzip": gzip.compress,
    "deflate": zlib.compress,
    "br": brotli.compress,
    "zstd": zstandard.compress,
}


@dataclass
class Site:
    origin: str
    folder: Path
    pages: dict[str, str]
    """By address."""
    data: dict[str, list[Row]]
    """What the plain folder gives."""


def handler(folder: Path) -> type[BaseHTTPRequestHandler]:
    class Handler(BaseHTTPRequestHandler):
        """Answers in chunks, and in a different one of the accepted codings from page to page."""

        protocol_version = "HTTP/1.1"
        wbufsize = -1

        def do_GET(self) -> None:
            file = folder / self.path.lstrip("/")
            status = 301 if self.path == "/moved" else 200 if file.is_file() else 404
            body = file.read_bytes() if status == 200 else b"<html><body><h1>Not here</h1></body></html>"
            self.send_response(status)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.send_header("Set-Cookie", "session=secret-cookie")
            self.send_header("Transfer-Encoding", "chunked")
            if status == 301:
                self.send_header("Location", "/gone")
            if accepted := [name for name in CODINGS if name in self.headers.get("Accept-Encoding", "")]:
                coding = accepted[len(self.path) % len(accepted)]
                self.send_header("Content-Encoding", coding)
                body = CODINGS[coding](body)
            self.end_headers()
            for chunk in (body[:20], body[20:], b""):
                self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))

        def log_message(self, format: str, *args: object) -> None:
            """Keeps the tests' output short."""

    return Handler


@pytest.fixture(scope="session")
def site(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Site]:
    folder = tmp_path_factory.mktemp("site") / "shop"
    with ThreadingHTTPServer(("127.0.0.1", 0), handler(folder)) as server:
        origin, pages = f"http://127.0.0.1:{server.server_port}", {}
        for file in sorted(shutil.copytree(SAMPLE, folder).rglob("*.html")):
            html = file.read_text(encoding="utf-8").replace("https://seed-shop.example", origin)
            file.write_text(html, encoding="utf-8")
            pages[f"{origin}/{file.relative_to(folder).as_posix()}"] = html
        threading.Thread(target=server.serve_forever, daemon=True).start()
        data = run(folder.parent / "out", folder).data()
        assert len(data["product"]) == 18
        yield Site(origin, folder, pages, data)
        server.shutdown()


@pytest.fixture(scope="module")
def browser() -> Iterator[Browser]:
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    assert program, "scripts/test installs Chromium"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu", "--disable-quic"])
