"""The package, as its users call it."""

import json
import os
import pickle
import re
import signal
import sqlite3
import subprocess
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import date, datetime, timezone
from itertools import count
from pathlib import Path

import numpy
import pandas
import polars
import pyarrow.parquet
import pytest
from harness import ROOT, SAMPLE, json_lines, lot_page, run
from sample_server import Site

import unrender

EXAMPLES = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(encoding="utf-8"), re.DOTALL)


def lots(numbers: Iterator[int] | range) -> Iterator[tuple[str, str]]:
    return ((f"http://sale.example/lot/{number}", lot_page(number)) for number in numbers)


def test_tables_are_the_commands_and_open_in_pandas_and_polars(tmp_path: Path) -> None:
    tables, written = unrender.extract(SAMPLE, text=True), run(tmp_path, SAMPLE, "--text")
    assert list(tables) == list(written.resources)
    assert tables["product"].to_pylist() == written.rows("product")
    assert tables["product"].to_pandas()["price_amount"].dtype == "float64"
    assert polars.DataFrame(tables["product"])["tags"].dtype == polars.List(polars.String)
    assert tables.wrappers == unrender.learn([SAMPLE]) == unrender.Wrappers.load(tmp_path / "wrappers.json")
    assert str(tables.summary).startswith("27 pages, 3 templates")


def dated(number: int) -> str:
    day = f"2024-03-{number + 1:02}"
    facts = {"Sold": day, "Opened": f"{day} 08:10", "Paid": f"{day}T09:30:00+01:00", "Price": f"${number}.00"}
    return lot_page(number).replace("</table>", "".join(f"<tr><th>{k}:<td>{v}" for k, v in facts.items()) + "</table>")


def test_arrow_tables_equal_the_parquet_files_and_need_no_folder(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    pages = {f"http://sale.example/lot/{number}": dated(number) + f"<!--{'.' * 300_000}-->" for number in range(20)}
    pages |= {f"http://shop.example/{file.name}": file.read_text("utf-8") for file in SAMPLE.glob("product/*")}
    unrender.run(pages, tmp_path, format="parquet")
    monkeypatch.setenv("TMPDIR", str(tmp_path / "missing"))
    tables = unrender.extract(pages)
    (lots,) = [table for table in tables.values() if "seller" in table.column_names]
    assert {"date32[day]", "timestamp[us]", "timestamp[us, tz=UTC]"} < set(map(str, lots.schema.types))
    (shop,) = [name for name, table in tables.items() if "species" in table.column_names]
    for name, table in tables.items():
        assert table == pyarrow.parquet.read_table(next(tmp_path.rglob(f"{name}.parquet")))
    assert unrender.apply(tables.wrappers, {"http://sale.example/": dated(1)})[shop].num_rows == 0


def test_one_page_gives_dicts_on_any_thread() -> None:
    pages = {f"http://sale.example/lot/{number}": dated(number) for number in range(20)}
    tables = unrender.extract(pages)
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(tables.wrappers.rows, pages.values(), pages))
    assert [rows["lot"][0] for rows in found] == tables["lot"].to_pylist()
    first = found[0]["lot"][0]
    assert (first["sold_iso"], first["paid_iso"]) == (
        date(2024, 3, 1),
        datetime(2024, 3, 1, 8, 30, tzinfo=timezone.utc),
    )
    assert (found[0].template, found[0].title) == ("lot", None)
    assert tables.wrappers.rows(dated(3).encode(), text=True).title == "Lot 3 of the spring sale"
    stranger = tables.wrappers.rows("<ul><li>Nothing like a lot</ul>")
    assert (stranger, stranger.template) == ({}, None)
    with pytest.raises(unrender.Error, match="sale.example/gone: empty"):
        tables.wrappers.rows("", "http://sale.example/gone")


def test_pairs_of_text_or_bytes_give_the_rows_of_files(site: Site) -> None:
    wrappers = pickle.loads(pickle.dumps(unrender.learn(site.pages)))
    as_bytes = ((url, html.replace("utf-8", "latin1").encode("cp1252")) for url, html in site.pages.items())
    for tables in (unrender.extract(site.pages.items()), unrender.apply(wrappers, as_bytes)):
        assert tables["category_products"].to_pylist() == site.data["category_products"]


def test_scripts_run_from_the_package_and_from_its_command(tmp_path: Path) -> None:
    written = "<script>document.write('mraF'.split('').reverse().join(''))</script>"
    pages = {url: html.replace("Farm", written) for url, html in lots(range(4))}
    assert unrender.extract(pages)["lot"]["seller"][3].as_py() == "Farm 3"
    assert "Farm" not in str(unrender.extract(pages, scripts=False)["lot"].to_pylist())
    subprocess.run([sys.executable, "-m", "unrender", "run", "-", "-o", tmp_path], input=json_lines(pages), check=True)
    assert pandas.read_csv(tmp_path / "tables/lot.csv")["seller"][3] == "Farm 3"


def test_pairs_are_taken_on_the_calling_thread() -> None:
    database = sqlite3.connect(":memory:")
    database.execute("CREATE TABLE pages (url, html)")
    database.executemany("INSERT INTO pages VALUES (?, ?)", [*lots(range(600)), ("http://sale.example/", None)])
    tables = unrender.extract(database.execute("SELECT * FROM pages"))
    assert (tables["lot"].num_rows, tables.summary.skipped) == (600, 1)
    database.close()


def test_failures_are_real_exceptions_and_write_nothing(tmp_path: Path) -> None:
    def failing() -> Iterator[tuple[str, str]]:
        yield from lots(range(300))
        raise KeyError("mine")

    with pytest.raises(KeyError, match="mine"):
        unrender.run(failing(), tmp_path / "out")
    assert list(tmp_path.iterdir()) == []
    with pytest.raises(FileNotFoundError, match="nowhere"):
        unrender.extract(tmp_path / "nowhere")
    with pytest.raises(unrender.Error, match="no HTML pages"):
        unrender.learn([])
    with pytest.raises(ValueError, match="no known encoding"):
        unrender.learn(SAMPLE, encoding="klingon")
    with pytest.raises(ValueError, match="not a wrapper file"):
        unrender.Wrappers("{}")
    with pytest.raises(TypeError, match="txet"):
        unrender.learn(SAMPLE, txet=True)  # type: ignore[call-arg]
    with pytest.raises(TypeError, match="pairs"):
        unrender.learn([lot_page(1)])


def test_other_threads_run_while_a_job_waits_for_them(tmp_path: Path) -> None:
    """The job blocks on a pipe that only Python can fill, so it ends only if it has released the GIL."""
    os.mkfifo(pipe := tmp_path / "pipe")
    script = f"""
import threading, time, unrender
threading.Timer(0.2, lambda: open({str(pipe)!r}, "w").write({lot_page(1)!r})).start()
print(unrender.run({str(pipe)!r}, {str(tmp_path / "out")!r}).pages)"""
    assert subprocess.check_output([sys.executable, "-c", script], timeout=60) == b"1\n"


def test_ctrl_c_ends_an_endless_job() -> None:
    wrappers = unrender.learn(lots(range(5)))
    # A job that a shell started in the background ignores the signal.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        unrender.apply(wrappers, lots(count()))


def test_distances_are_numpy_arrays() -> None:
    assert unrender.distance("{f{d{a}{c{b}}}{e}}", "{f{c{d{a}{b}}}{e}}") == 2
    assert unrender.distance_matrix(["{a}", "{a{b}}", "{c{d}{e}}"]).tolist() == [[0, 1, 3], [1, 0, 3], [3, 3, 0]]
    assert unrender.distance_matrix([]).shape == (0, 0)
    with pytest.raises(ValueError, match="tree 1"):
        unrender.distance("{a}", "{a")
    ids, matrix = unrender.page_distances(SAMPLE)
    nearest = numpy.where(numpy.eye(len(ids)), numpy.inf, matrix).argmin(axis=1)
    assert [ids[other].split("/")[0] for other in nearest] == [page.split("/")[0] for page in ids]


def test_the_command_has_the_programs_output_and_statuses(tmp_path: Path) -> None:
    def status(*arguments: str | Path) -> int:
        return subprocess.run([sys.executable, "-m", "unrender", *arguments], check=False).returncode

    assert status("run", SAMPLE, "-o", tmp_path) == 0
    assert len(pandas.read_csv(tmp_path / "tables/product.csv")) == 18
    assert [status("run", tmp_path / "nowhere", "-o", tmp_path), status("run")] == [1, 2]


def test_the_first_example_of_the_manual() -> None:
    assert b"27 pages" in subprocess.check_output([sys.executable, "-c", EXAMPLES[0]], cwd=ROOT)


def test_the_request_of_the_manual() -> None:
    assert subprocess.run([sys.executable, "-c", EXAMPLES[1]], cwd=ROOT, check=False).returncode == 0


def test_the_scrapy_pipeline_of_the_manual(site: Site, tmp_path: Path) -> None:
    (tmp_path / "spider.py").write_text(EXAMPLES[2])
    flags = ["-a", f"start={site.origin}/category/herbs.html", "-a", "domain=127.0.0.1", "-L", "ERROR"]
    command = [sys.executable, "-m", "scrapy", "runspider", "spider.py", "--set=TELNETCONSOLE_ENABLED=0", *flags]
    subprocess.run(command, cwd=tmp_path, check=True, timeout=120)
    species = pandas.read_parquet(tmp_path / "out/tables/product.parquet")["species"]
    assert sorted(species) == sorted(row["species"] for row in site.data["product"])


def test_the_scrapy_callback_of_the_manual(site: Site, tmp_path: Path) -> None:
    (tmp_path / "spider.py").write_text(EXAMPLES[3])
    unrender.learn(site.pages).save(tmp_path / "wrappers.json")
    flags = ["-a", f"start={site.origin}/category/herbs.html", "-o", "items.json", "-L", "ERROR"]
    command = [sys.executable, "-m", "scrapy", "runspider", "spider.py", "--set=TELNETCONSOLE_ENABLED=0", *flags]
    subprocess.run(command, cwd=tmp_path, check=True, timeout=120)
    items = json.loads((tmp_path / "items.json").read_bytes())
    assert items and all(item in site.data["product"] for item in items)
