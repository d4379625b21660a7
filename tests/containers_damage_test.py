"""Quirks, cuts and damage cost no good page its rows, and are told."""

import gzip
import io
import json
import random
import tarfile
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path

import pytest
from harness import Output, call, json_lines, lot_page, response_record, run

LOTS = {f"http://sale.example/lot/{number}": lot_page(number) for number in range(30)}
RECORDS = [response_record(url, html.encode()) for url, html in LOTS.items()]


def zipped() -> bytes:
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for number, html in enumerate(LOTS.values()):
            archive.writestr(zipfile.ZipInfo(f"{number}.html"), html, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def tarred() -> bytes:
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as archive:
        for number, html in enumerate(LOTS.values()):
            (member := tarfile.TarInfo(f"{number}.html")).size = len(html)
            archive.addfile(member, io.BytesIO(html.encode()))
    return packed.getvalue()


def har() -> bytes:
    entries = [
        {"request": {"url": url}, "response": {"status": 200, "content": {"mimeType": "text/html", "text": html}}}
        for url, html in LOTS.items()
    ]
    return json.dumps({"log": {"entries": entries}}).encode()


PACKERS: dict[str, Callable[[], bytes]] = {
    "warc": lambda: b"".join(RECORDS),
    "warc.gz": lambda: b"".join(gzip.compress(record, mtime=0) for record in RECORDS),
    "zip": zipped,
    "tar": tarred,
    "har": har,
    "jsonl": lambda: json_lines(LOTS),
}


def read(tmp_path: Path, packed: bytes, *flags: str) -> Output:
    (tmp_path / "crawl").write_bytes(packed)
    return run(tmp_path / "out", tmp_path / "crawl", *flags)


def sellers(output: Output) -> list[str]:
    return [row["seller"] for name in output.data() for row in output.rows(name)]


@pytest.mark.parametrize("kind", PACKERS)
def test_a_cut_archive_gives_what_it_has_and_says_so(tmp_path: Path, kind: str) -> None:
    packed = PACKERS[kind]()
    output = read(tmp_path, packed[: len(packed) // 2 + 130])
    assert len(found := sellers(output)) >= 14
    assert found == [f"Farm {number}" for number in range(len(found))]
    assert any("cut off" in reason for reason in output.reasons())
    assert "cut off" in output.stderr
    call("run", tmp_path / "crawl", "-o", tmp_path / "out", "--strict", status=3)


@pytest.mark.parametrize("kind", ["warc.gz", "zip"])
def test_damage_anywhere_under_a_checksum_costs_only_its_own_pages(tmp_path: Path, kind: str) -> None:
    packed = PACKERS[kind]()
    for place in range(len(packed) // 3, len(packed) // 3 + 280, 7):
        output = read(tmp_path, packed[:place] + b"\x55" * 4 + packed[place + 4 :])
        found = sellers(output)
        assert len(found) >= 28 and set(found) <= {f"Farm {number}" for number in range(30)}, place
        assert len(found) == 30 or output.reasons(), place


@pytest.mark.parametrize(("kind", "mark"), [("warc", b"Content-Length"), ("tar", b"ustar"), ("jsonl", b'"html"')])
def test_reading_goes_on_after_a_broken_header(tmp_path: Path, kind: str, mark: bytes) -> None:
    packed = PACKERS[kind]()
    place = packed.index(mark, len(packed) // 3)
    output = read(tmp_path, packed[:place] + b"###" + packed[place + 3 :])
    assert (len(sellers(output)), len(output.reasons())) == (29, 1)


def test_quirks_of_heritrix_and_common_crawl(tmp_path: Path) -> None:
    def lot(number: int, headers: str, pack: Callable[[bytes], bytes] = bytes, fields: str = "") -> bytes:
        return response_record(
            f"http://user:hunter2@sale.example/lot/{number}", pack(lot_page(number).encode()), headers, fields
        )

    def padded_and_cut(body: bytes) -> bytes:
        return gzip.compress(body + b"<!--" + random.Random(1).randbytes(3000).hex().encode())[:-500]

    records = [
        lot(0, "Content-Encoding: gzip\r\nTransfer-Encoding: chunked\r\n") + b"\r\n",
        lot(1, "Content-Encoding: br\r\n"),
        lot(2, "Content-Encoding: deflate\r\n", lambda body: zlib.compress(body)[2:-4]),
        lot(3, "no header at all\r\nContent-Type: text/plain\r\n"),
        lot(4, "Content-Encoding: gzip\r\n", padded_and_cut, "WARC-Truncated: length\r\n"),
        lot(5, "", lambda _: b"", "WARC-Truncated: length\r\n").replace(b"Type: response", b"Type: revisit"),
    ]
    output = read(tmp_path, b"".join(records))
    assert sellers(output) == [f"Farm {number}" for number in range(5)]
    assert [page["reason"] for page in output.rows("pages")][4:] == [
        "the crawler kept only its beginning",
        "revisit record, which has no body",
    ]
    assert not any(b"hunter2" in file.read_bytes() for file in output.folder.rglob("*.*"))


def test_the_http_header_outranks_the_meta_tag_and_json_is_text_already(tmp_path: Path) -> None:
    pages = {url: '<meta charset="gbk">' + html.replace("Farm", "Ферма") for url, html in LOTS.items()}
    header = 'Content-Type: text/html; Charset="KOI8-R"\r\n'
    warc = b"".join(response_record(url, html.encode("koi8-r"), header) for url, html in pages.items())
    assert sellers(read(tmp_path, warc))[0] == "Ферма 0"
    assert sellers(read(tmp_path, json_lines(pages), "--encoding", "shift_jis"))[0] == "Ферма 0"


def test_an_archive_in_endless_archives_is_refused(tmp_path: Path) -> None:
    nested = RECORDS[0]
    for _ in range(50):
        nested = gzip.compress(nested)
    (tmp_path / "nested").write_bytes(nested)
    output = read(tmp_path, PACKERS["warc"](), str(tmp_path / "nested"))
    assert (len(sellers(output)), output.reasons()) == (30, ["archive is nested more than 6 deep; unpack it"])
