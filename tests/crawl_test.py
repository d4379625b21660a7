"""The crawler beside other people's programs: warcio reads its archive, and OpenSSL serves it."""

import ssl
import subprocess
import threading
from http.server import ThreadingHTTPServer
from pathlib import Path

import pytest
from harness import SAMPLE, call, run
from sample_server import Site, handler
from warcio.archiveiterator import ArchiveIterator


def test_warcio_validates_the_archive(site: Site, tmp_path: Path) -> None:
    archive = tmp_path / "shop.warc.gz"
    call("crawl", *site.pages, f"{site.origin}/moved", "-o", archive, "--delay", "0")
    subprocess.run(["warcio", "check", archive], check=True)
    pages, statuses = {}, set()
    with archive.open("rb") as stream:
        for record in ArchiveIterator(stream, check_digests="raise"):
            body = record.content_stream().read()
            assert record.digest_checker.passed
            if record.rec_type == "response":
                statuses.add(record.http_headers.get_statuscode())
                assert "secret-cookie" not in str(record.http_headers)
                if record.http_headers.get_statuscode() == "200":
                    pages[record.rec_headers["WARC-Target-URI"]] = body.decode()
    assert pages == site.pages and statuses == {"200", "301", "404"}


def test_run_crawls_and_extracts_in_one_step(site: Site, tmp_path: Path) -> None:
    output = run(tmp_path / "out", f"{site.origin}/category/herbs.html", "--delay", "0")
    assert [row["_page"] for row in output.data()["product"]] == [row["_page"] for row in site.data["product"]]
    assert [path.name for path in tmp_path.iterdir()] == ["out"]

    kept = tmp_path / "kept.warc.gz"
    run(tmp_path / "few", f"{site.origin}/category/herbs.html", "--delay", "0", "--max-pages", "3", "--archive", kept)
    assert len(run(tmp_path / "again", kept).pages("ok")) == 3


def test_run_says_why_it_has_no_pages(site: Site, tmp_path: Path) -> None:
    assert (
        b"answered 404" in call("run", f"{site.origin}/gone", "-o", tmp_path / "out", "--delay", "0", status=1).stderr
    )
    assert b"need a URL" in call("run", SAMPLE, "-o", tmp_path / "out", "--max-pages", "3", status=2).stderr
    assert not list(tmp_path.iterdir())


def test_https_needs_a_trusted_certificate(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    extension = ["-addext", "basicConstraints=critical,CA:FALSE"]
    subprocess.run([*request.split(), *extension, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler(SAMPLE)) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        seed = f"https://127.0.0.1:{server.server_port}/category/herbs.html"
        crawl = ["crawl", seed, "-o", str(tmp_path / "shop.warc.gz"), "--delay", "0", "--max-pages", "1"]
        assert b"certificate" in call(*crawl, status=1).stderr
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert b"1 page crawled" in call(*crawl).stderr
        server.shutdown()
