"""The two kinds of input, as a stream of pages in each task."""

from __future__ import annotations

import os
import queue
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, TypeAlias
from urllib.parse import urlsplit

import pyarrow
import pyarrow.fs
from pyspark.sql import DataFrame, SparkSession

from .. import _native
from .._input import Options, PathLike, native_options

Source: TypeAlias = DataFrame | PathLike | Sequence[PathLike]
"""A DataFrame with the columns `url` and `html`, or archives that every executor can reach."""

QUEUED_PAGES = 64


class Page(NamedTuple):
    id: str
    url: str | None
    html: str | bytes | None
    reason: str | None = None
    """Why it has no `html`."""

    @property
    def site(self) -> str:
        with suppress(ValueError):
            # A site names a folder, so it is never "..".
            return urlsplit(self.url or "").netloc.rpartition("@")[2].lower().strip(".") or "unknown"
        return "unknown"


Reader: TypeAlias = Callable[[pyarrow.RecordBatch], Iterator[Page]]


@dataclass
class Task:
    """Reading and working are one Python function, so that no page of an archive passes through the JVM."""

    read: Reader
    work: Callable[[Iterator[Page]], Iterator[pyarrow.RecordBatch]]

    def __call__(self, batches: Iterable[pyarrow.RecordBatch]) -> Iterator[pyarrow.RecordBatch]:
        return self.work(page for batch in batches for page in self.read(batch))


def partitions(source: Source, options: Options) -> tuple[DataFrame, Reader]:
    if isinstance(source, DataFrame):
        return source.select("url", "html"), _read_rows
    paths = [os.fspath(path) for path in ([source] if isinstance(source, str | os.PathLike) else source)]
    paths = [path if "://" in path else os.path.abspath(path) for path in paths]
    names = [os.path.basename(path) for path in paths]
    if not paths or len(set(names)) < len(names):
        raise ValueError("give one or more archives with different file names, since those open the pages' ids")
    spark = SparkSession.active()
    rows = spark.sparkContext.parallelize([(path,) for path in paths], len(paths))
    return spark.createDataFrame(rows, "path string"), partial(_read_archives, options)


def _read_rows(batch: pyarrow.RecordBatch) -> Iterator[Page]:
    for url, html in zip(batch["url"].to_pylist(), batch["html"].to_pylist(), strict=True):
        # Without an id of its own, a page is known by its address.
        yield Page("", url, html or "")


def _read_archives(options: Options, batch: pyarrow.RecordBatch) -> Iterator[Page]:
    for path in map(str, batch["path"].to_pylist()):
        if "://" not in path:
            yield from _read_file(path, options)
            continue
        with tempfile.TemporaryDirectory() as scratch:
            pyarrow.fs.copy_files(path, copy := os.path.join(scratch, os.path.basename(path)))
            yield from _read_file(copy, options)


def _read_file(path: str, options: Options) -> Iterator[Page]:
    """The library calls back for each page, so it runs on a thread of its own."""
    ready: queue.Queue[Page | BaseException | None] = queue.Queue(QUEUED_PAGES)

    def read() -> None:
        try:
            _native.read([path], native_options(options), lambda *page: ready.put(Page(*page)))
            ready.put(None)
        except BaseException as error:
            ready.put(error)

    threading.Thread(target=read, daemon=True).start()
    while (item := ready.get()) is not None:
        if isinstance(item, BaseException):
            raise item
        yield item
