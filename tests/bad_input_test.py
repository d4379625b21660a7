"""Hostile pages cost no good row, and a job that cannot end leaves the earlier output whole."""

import glob
import gzip
import io
import random
import resource
import signal
import subprocess
import zipfile
from collections.abc import Callable
from pathlib import Path

import brotli
import pytest
import zstandard
from harness import PROGRAM, SAMPLE, Output, Row, json_lines, lot_page, response_record, run

MEBIBYTE = 1 << 20


def gzip_bomb(opening: bytes) -> bytes:
    return gzip.compress(opening) + gzip.compress(b"a" * 8 * MEBIBYTE) * 400


def coded_bomb(coding: str, pack: Callable[[bytes], bytes]) -> bytes:
    return response_record("http://bomb.example/", pack(b"<p>" * 40 * MEBIBYTE), f"Content-Encoding: {coding}\r\n")


def zip_bomb() -> bytes:
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("large.html", b"<p>" * 40 * MEBIBYTE)
    return packed.getvalue()


def script(code: str) -> bytes:
    return f"<html><body><section><script>{code}</script><h3>Scripted</h3></section>".encode()


HOSTILE: dict[str, Callable[[], bytes]] = {
    "deep": lambda: b"<div>" * 1_000_000,
    "deep tables": lambda: b"<table><tr><td>" * 100_000,
    "just deep enough": lambda: b"".join(b"<div class=c%d>word %d" % (level % 7, level) for level in range(500)),
    "wide": lambda: b"<ul>" + b"".join(b"<li>item %d" % number for number in range(100_000)),
    "wide and unlike": lambda: b"".join(
        b"<p class=%s>x%d" % (bytes(97 + int(d) for d in str(n)), n) for n in range(50_000)
    ),
    "attributes": lambda: b"<p " + b" ".join(b"a%d=1" % number for number in range(500_000)) + b">",
    "formatting": lambda: b"<p>" + b"".join(b"<b id=%d>" % number for number in range(400)) + b"<p>x" * 20_000,
    "noise": lambda: b"<html>" + random.Random(1).randbytes(2 * MEBIBYTE).replace(b"\0", b" "),
    "one long word": lambda: b"<p>" + b"a" * 30 * MEBIBYTE,
    "gzip bomb": lambda: gzip_bomb(b"<html>"),
    "gzip bomb in a WARC record": lambda: gzip_bomb(
        b"WARC/1.0\nWARC-Type: response\nContent-Length: 9999999999\n\n<p>"
    ),
    "gzip bomb in a WARC header": lambda: gzip_bomb(b"WARC/1.0\nWARC-Type: "),
    "gzip bomb in a JSON line": lambda: gzip_bomb(b'{"html": "<p>'),
    "gzip bomb in a HAR entry": lambda: gzip_bomb(b'{"log": {"entries": [{"response": {"content": {"text": "'),
    "brotli bomb": lambda: coded_bomb("br", lambda body: brotli.compress(body, quality=1)),
    "zstd bomb": lambda: coded_bomb("zstd", zstandard.compress),
    "zip bomb": zip_bomb,
    "nested script": lambda: script("var a = " + "[" * 200_000 + "]" * 200_000),
    "endless script": lambda: script("while (true) {} document.write('<p>' + 1)"),
    "greedy script": lambda: script("var a = ['x']; while (true) a.push(a.join('')); document.write(a)"),
}


@pytest.fixture(scope="module")
def good_rows(tmp_path_factory: pytest.TempPathFactory) -> dict[str, list[Row]]:
    return run(tmp_path_factory.mktemp("good"), SAMPLE).data()


def limited(kind: int, most: int, *arguments: str | Path) -> subprocess.CompletedProcess[bytes]:
    def limit() -> None:
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(kind, (most, most))

    command = [PROGRAM, "run", "--threads", "2", *arguments]
    return subprocess.run(command, preexec_fn=limit, capture_output=True, timeout=300, check=False)


@pytest.mark.parametrize("kind", HOSTILE)
def test_a_hostile_file_costs_no_good_row(tmp_path: Path, good_rows: dict[str, list[Row]], kind: str) -> None:
    (tmp_path / "hostile.html").write_bytes(HOSTILE[kind]())
    inputs, out = (SAMPLE, tmp_path / "hostile.html"), tmp_path / "out"
    done = limited(resource.RLIMIT_AS, 2048 * MEBIBYTE, *inputs, "-o", out, "--format", "jsonl")
    assert done.returncode == 0, done.stderr.decode()
    output = Output(out, "")
    found = output.data()
    assert {name: found[name] for name in good_rows} == good_rows
    assert output.rows("pages")[27]["page"].startswith("hostile.html")


def contents(folder: Path) -> dict[Path, bytes]:
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


LOTS = json_lines({f"http://sale.example/lot/{number}": lot_page(number) for number in range(6000)})


@pytest.mark.parametrize("form", ["csv", "parquet", "sqlite", "xlsx"])
def test_a_full_disk_leaves_the_earlier_output_whole(tmp_path: Path, form: str) -> None:
    (tmp_path / "in").write_bytes(LOTS)
    run(tmp_path / "out", SAMPLE)
    before = contents(tmp_path)
    done = limited(resource.RLIMIT_FSIZE, 100_000, tmp_path / "in", "-o", tmp_path / "out", "--format", form)
    assert (done.returncode, done.stderr.splitlines()[-1][:6]) == (1, b"error:"), done.stderr.decode()
    assert contents(tmp_path) == before


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_kill_while_it_writes_leaves_the_earlier_output_whole(tmp_path: Path, stop: signal.Signals) -> None:
    (tmp_path / "in").write_bytes(LOTS)
    run(out := tmp_path / "out", SAMPLE)
    before = contents(out)
    with subprocess.Popen([PROGRAM, "run", tmp_path / "in", "-o", out, "--format", "xlsx", "--quiet"]) as job:
        while job.poll() is None and not glob.glob(f"{tmp_path}/.unrender-*/new/data.xlsx"):
            pass
        job.send_signal(stop)
    assert contents(out) == before or (out / "data.xlsx").exists() and (out / "report.html").exists()
    run(out, SAMPLE)
    assert sorted(file.name for file in tmp_path.iterdir()) == ["in", "out"]


def test_the_working_folder_can_be_the_output(tmp_path: Path) -> None:
    inode = tmp_path.stat().st_ino
    for form in ("csv", "sqlite"):
        subprocess.run([PROGRAM, "run", SAMPLE, "-o", ".", "--format", form], cwd=tmp_path, check=True)
    assert tmp_path.stat().st_ino == inode
    assert sorted(file.name for file in tmp_path.iterdir()) == [
        "data.sqlite",
        "datapackage.json",
        "report.html",
        "wrappers.json",
    ]
