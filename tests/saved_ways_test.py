"""A file gives the same tables however it was saved, or a message that names the cause."""

import gzip
import json
import os
import resource
import signal
import subprocess
import zipfile
from collections.abc import Callable
from pathlib import Path

import pytest
import zstandard
from harness import PROGRAM, SAMPLE, call, json_lines, lot_page, response_record, run
from pages import columns, main_rows, page_rows, write

NAMES = [f"Crème brûlée à la façon {number}" for number in range(6)]
LOTS = {f"https://sale.example/lot/{number}": lot_page(number, name) for number, name in enumerate(NAMES)}
ITEMS = [{"url": url, "html": html} for url, html in LOTS.items()]
LINES = "".join(json.dumps(item, ensure_ascii=False) + "\n" for item in ITEMS)
RECORDS = [{"name": name, "weight": number + 2} for number, name in enumerate(NAMES)]

SAVES: dict[str, Callable[[str], bytes]] = {
    "marked": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "empty rows": lambda text: ("\n\n" + text.replace("\n", "\n\n")).encode(),
    "white space": lambda text: (" \n" * 11_000 + text).encode(),
}


def titles(folder: Path, saved: bytes) -> list[str]:
    return [row["title"] for row in page_rows(run(folder / "out", "-", stdin=saved))]


@pytest.mark.parametrize("way", SAVES)
def test_pages_json_and_examples_in_each_way(tmp_path: Path, way: str) -> None:
    save = SAVES[way]
    assert titles(tmp_path, save(LINES)) == titles(tmp_path, save(json.dumps(ITEMS, indent=1))) == NAMES
    data = main_rows(run(tmp_path / "out", "-", stdin=save(json.dumps(RECORDS, indent=1, ensure_ascii=False))))
    assert columns(data)["name"] == NAMES

    (tmp_path / "in").mkdir()
    for number, html in enumerate(LOTS.values()):
        (tmp_path / "in" / f"{number}.html").write_bytes(save(html.replace("><", ">\n<")))
    (tmp_path / "like.csv").write_bytes(save(f"My examples\nlot;farm\n{NAMES[1]};Farm 1\n"))
    wanted = run(tmp_path / "out", tmp_path / "in", "--like", tmp_path / "like.csv").rows("wanted")
    assert [(row["lot"], row["farm"]) for row in wanted] == [(name, f"Farm {n}") for n, name in enumerate(NAMES)]


@pytest.mark.parametrize("first", ["# night 3", "Saved pages", '{"url": "https://sale.exa', '<p>kg</p></html>"}'])
def test_a_first_line_that_is_no_page_costs_only_itself(tmp_path: Path, first: str) -> None:
    output = run(tmp_path / "out", "-", stdin=f"{first}\n{LINES}".encode())
    assert columns(page_rows(output))["title"] == NAMES
    assert [page["page"] for page in output.pages("skipped")] == ["stdin#1"]


def test_pages_in_json_of_other_builds(tmp_path: Path) -> None:
    late = "".join(json.dumps({"headers": "x" * 20_000} | item) + "\n" for item in ITEMS)
    spread = "".join(json.dumps(item, indent=2) for item in ITEMS)
    for text in (late, spread, json.dumps(ITEMS), json.dumps(ITEMS[:2]) + json.dumps(ITEMS[2:])):
        assert titles(tmp_path, text.encode()) == NAMES


def test_records_on_a_line_each_are_rows(tmp_path: Path) -> None:
    saved = "".join(json.dumps(record) + "\n" for record in RECORDS).encode()
    assert columns(page_rows(run(tmp_path / "out", "-", stdin=saved)))["name"] == NAMES


def test_json_in_another_encoding_is_read_or_named(tmp_path: Path) -> None:
    for text in (LINES, json.dumps(ITEMS, indent=1, ensure_ascii=False)):
        refusal = call("run", "-", "-o", tmp_path / "out", stdin=text.encode("cp1252"), status=1).stderr
        assert b"not in UTF-8" in refusal
    saved = json.dumps(RECORDS, ensure_ascii=False).encode("cp1252")
    assert columns(main_rows(run(tmp_path / "out", "-", stdin=saved)))["name"] == NAMES


def test_half_a_character_costs_nothing_else(tmp_path: Path) -> None:
    items = [item | {"html": item["html"].replace("</h1>", " \ud83d</h1>")} for item in ITEMS]
    entries = [
        {"request": item, "response": {"status": 200, "content": {"mimeType": "text/html", "text": item["html"]}}}
        for item in items
    ]
    for text in (json.dumps({"log": {"entries": entries}}), "\n".join(map(json.dumps, items))):
        assert titles(tmp_path, text.encode()) == [f"{name} \ufffd" for name in NAMES]


def test_every_frame_and_member_of_a_packed_file_or_body(tmp_path: Path) -> None:
    def in_parts(pack: Callable[[bytes], bytes], plain: bytes) -> bytes:
        return pack(plain[:40]) + pack(plain[40:])

    skippable = b"\x50\x2a\x4d\x18\x02\0\0\0ab"
    assert titles(tmp_path, skippable + in_parts(zstandard.compress, LINES.encode())) == NAMES
    for coding, pack in {"zstd": zstandard.compress, "gzip": gzip.compress}.items():
        header = f"Content-Encoding:\r\n {coding}\r\n"
        records = [response_record(url, in_parts(pack, html.encode()), header) for url, html in LOTS.items()]
        assert titles(tmp_path, b"".join(records)) == NAMES


def test_a_warc_file_with_a_zstd_dictionary(tmp_path: Path) -> None:
    dictionary = zstandard.train_dictionary(1024, [lot_page(number).encode() for number in range(300)])
    stored, packer = zstandard.compress(dictionary.as_bytes()), zstandard.ZstdCompressor(dict_data=dictionary)
    frames = [packer.compress(response_record(url, html.encode())) for url, html in LOTS.items()]
    assert (
        titles(tmp_path, b"\x5d\x2a\x4d\x18" + len(stored).to_bytes(4, "little") + stored + b"".join(frames)) == NAMES
    )


def test_early_hints_stand_before_the_page(tmp_path: Path) -> None:
    records = [response_record(url, f"HTTP/1.1 200 OK\r\n\r\n{html}".encode()) for url, html in LOTS.items()]
    assert titles(tmp_path, b"".join(record.replace(b"200 OK", b"103 EH", 1) for record in records)) == NAMES


def test_an_xml_declaration_names_the_encoding(tmp_path: Path) -> None:
    (tmp_path / "in").mkdir()
    for number in range(4):
        html = f'<?xml version="1.0" encoding="ISO-8859-2"?>\n{lot_page(number, f"Gyõr {number}")}'
        (tmp_path / "in" / f"{number}.html").write_bytes(html.encode("latin-1"))
    assert page_rows(run(tmp_path / "out", tmp_path / "in"))[0]["title"] == "Győr 0"


@pytest.mark.parametrize("ending", ["-Dateien", "_fichiers", ".files"])
def test_the_folder_of_a_saved_page_in_any_language(tmp_path: Path, ending: str) -> None:
    folder = write(tmp_path / "in", LOTS.values())
    write(folder / f"001{ending}", ["<html><body>An advertisement"])
    with zipfile.ZipFile(tmp_path / "in.zip", "w") as packed:
        for file in sorted(folder.rglob("*.html"), key=str):
            packed.write(file, file.relative_to(folder))
    for given in (folder, tmp_path / "in.zip"):
        assert run(tmp_path / "out", given).reasons() == ["part of a saved page"]


@pytest.mark.parametrize("base", ["https://sale.example/", "https://sale.example/en/shop/"])
def test_a_base_that_all_pages_share_is_the_address_of_none(tmp_path: Path, base: str) -> None:
    pages = [
        html.replace("<body>", f'<base href="{base}"><body>').replace("</h1>", f'</h1><img src="lot{number}.png">')
        for number, html in enumerate(LOTS.values())
    ]
    output = run(tmp_path / "out", write(tmp_path / "in", pages))
    assert {(page["url"], page["duplicate_of"]) for page in output.rows("pages")} == {(None, None)}
    assert f"{base}lot2.png" in page_rows(output)[2].values()


def test_a_closed_pipe_ends_quietly(tmp_path: Path) -> None:
    page = next((SAMPLE / "product").iterdir())
    for arguments in (["tree", page], ["run", SAMPLE, "-o", tmp_path / "out"]):
        reader, writer = os.pipe()
        os.close(reader)
        assert subprocess.run([PROGRAM, *arguments], stdout=writer, stderr=writer, check=False).returncode == 0
        os.close(writer)


@pytest.mark.parametrize("lots", [30, 1500])
def test_a_full_disk_fails_a_workbook_without_a_panic(tmp_path: Path, lots: int) -> None:
    def allow_little() -> None:
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))

    pages = json_lines({f"https://sale.example/{number}": lot_page(number) for number in range(lots)})
    command = [PROGRAM, "run", "-", "-o", tmp_path / "out", "--format", "xlsx"]
    done = subprocess.run(command, input=pages, capture_output=True, preexec_fn=allow_little, check=False)
    assert done.returncode == 1
    (line,) = done.stderr.decode().splitlines()
    assert "data.xlsx" in line and "File too large" in line
    assert not (tmp_path / "out").exists()
