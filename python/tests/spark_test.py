"""Real PySpark, with two executor processes."""

import gzip
import os
import signal
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import pyarrow
import pyarrow.parquet
import pyspark
import pytest
from harness import SAMPLE, Row, lot_page, response_record
from pyspark.sql import SparkSession

import unrender
import unrender.spark

SITES = {
    "seed-shop.example": {
        f"https://seed-shop.example/{file.relative_to(SAMPLE).as_posix()}": file.read_text(encoding="utf-8")
        for file in sorted(SAMPLE.rglob("*.html"))
    },
    "sale.example": {f"http://sale.example/lot/{number}": lot_page(number) for number in range(300)},
}
PAIRS = [pair for pages in SITES.values() for pair in pages.items()]


@pytest.fixture(scope="module")
def spark(tmp_path_factory: pytest.TempPathFactory) -> Iterator[SparkSession]:
    os.environ.update(
        SPARK_HOME=str(Path(pyspark.__file__).parent),
        SPARK_SCALA_VERSION="2.13",
        SPARK_LOCAL_IP="127.0.0.1",
        SPARK_LOCAL_HOSTNAME="127.0.0.1",
        PYSPARK_PYTHON=sys.executable,
    )
    settings = {
        "spark.ui.enabled": "false",
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
        # A task's parent is then its executor.
        "spark.python.use.daemon": "false",
    }
    with SparkSession.builder.master("local-cluster[2,1,1024]").config(map={**settings}).getOrCreate() as session:
        yield session


def assert_same_rows(output: Path, site: str, alone: unrender.Tables) -> None:
    def order(row: Row) -> tuple[str, int]:
        return row["_page"], row.get("_row", 0)

    assert {folder.name for folder in (output / "tables" / site).iterdir()} == alone.keys() - {"pages", "repairs"}
    for name in alone.keys() - {"pages", "repairs"}:
        found = pyarrow.parquet.read_table(output / "tables" / site / name)
        assert set(alone[name].column_names) - set(found.column_names) <= {"_url_page"}
        expected = alone[name].select(found.column_names)
        assert sorted(found.to_pylist(), key=order) == sorted(expected.to_pylist(), key=order)


def test_warc_files_give_the_rows_of_one_machine(spark: SparkSession, tmp_path: Path) -> None:
    archives = [tmp_path / f"{number}.warc.gz" for number in range(3)]
    for number, archive in enumerate(archives):
        records = [response_record(url, html.encode()) for url, html in PAIRS[number::3]]
        records.append(response_record(f"http://images.example/{number}.png", b"\x89PNG\0"))
        archive.write_bytes(b"".join(map(gzip.compress, records)))
    wrappers = unrender.spark.extract([*archives[:2], archives[2].as_uri()], tmp_path / "out")
    assert wrappers == {site: unrender.learn(pages) for site, pages in SITES.items()}
    for site, learnt in wrappers.items():
        assert_same_rows(tmp_path / "out", site, unrender.apply(learnt, archives))
    statuses = spark.read.parquet(str(tmp_path / "out/pages")).groupBy("status").count().collect()
    assert sorted(map(tuple, statuses)) == [("ok", len(PAIRS)), ("skipped", 3)]
    with pytest.raises(FileExistsError):
        unrender.spark.extract(archives, tmp_path / "out")


def test_a_killed_executor_neither_loses_nor_doubles_rows(spark: SparkSession, tmp_path: Path) -> None:
    frame = spark.createDataFrame(PAIRS, "url string, html string").repartition(4, "url")
    wrappers, marker, staging = unrender.spark.learn(frame), tmp_path / "killed", tmp_path / "out/_temporary"

    def kill_once(batches: Iterable[pyarrow.RecordBatch]) -> Iterator[pyarrow.RecordBatch]:
        yield from batches
        if list(staging.rglob("*.parquet")) and not marker.exists():
            marker.write_text(Path(f"/proc/{os.getppid()}/cmdline").read_text())
            os.kill(os.getppid(), signal.SIGKILL)

    unrender.spark.apply(wrappers, frame.mapInArrow(kill_once, frame.schema), tmp_path / "out")
    assert "CoarseGrainedExecutorBackend" in marker.read_text()
    assert not staging.exists()
    for site, pages in SITES.items():
        assert_same_rows(tmp_path / "out", site, unrender.extract(pages))


def test_an_example_from_one_site_gives_all_sites_one_table(spark: SparkSession, tmp_path: Path) -> None:
    tools = [
        (f"https://tool-shed.example/{file.name}", file.read_text()) for file in SAMPLE.with_name("tool-shed").iterdir()
    ]
    pairs = tools + [pair for pair in PAIRS if "/product/" in pair[0]]
    like = [{"what": "Sichel", "code": "G-375"}]
    unrender.spark.extract(spark.createDataFrame(pairs, "url string, html string"), tmp_path / "out", like=like)
    rows = spark.read.parquet(str(tmp_path / "out/tables/*/wanted")).select("what", "code").collect()
    alone = unrender.extract(pairs, like=like)["wanted"].to_pylist()
    assert sorted(map(tuple, rows)) == sorted((row["what"], row["code"]) for row in alone)
    assert ("Ember Tomato", "SD-1040") in rows
