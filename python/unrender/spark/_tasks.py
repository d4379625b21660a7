"""What an executor does with one partition."""

from __future__ import annotations

import hashlib
import heapq
import uuid
from collections import defaultdict
from collections.abc import Iterator, Mapping
from urllib.parse import quote

import pyarrow
from pyspark import TaskContext

from .. import _native
from .._input import Options
from .._jobs import Wrappers, tables_of
from ._output import Output
from ._source import Page

CHUNK_BYTES = 256 << 20
SAMPLE_SCHEMA = "site string, rank binary, id string, url string, html binary"
BYTE_ORDER_MARK = "\ufeff"


def _by_site(pages: Iterator[Page]) -> Iterator[dict[str, list[Page]]]:
    sites: dict[str, list[Page]] = defaultdict(list)
    size = 0
    for page in pages:
        sites[page.site].append(page)
        size += len(page.html or "") + len(page.id) + 200
        if size >= CHUNK_BYTES:
            yield sites
            sites, size = defaultdict(list), 0
    if sites:
        yield sites


def sample_partition(most: int, pages: Iterator[Page]) -> Iterator[pyarrow.RecordBatch]:
    """The pages whose addresses hash lowest. The sample of a site is the same however it is partitioned."""

    def rank(page: Page) -> bytes:
        return hashlib.blake2b((page.url or page.id).encode(), digest_size=8).digest()

    def as_bytes(html: str | bytes | None) -> bytes | None:
        # The mark outranks a meta tag that the text no longer obeys.
        return (BYTE_ORDER_MARK + html.removeprefix(BYTE_ORDER_MARK)).encode() if isinstance(html, str) else html

    schema = pyarrow.schema({"site": "string", "rank": "binary", "id": "string", "url": "string", "html": "binary"})
    for sites in _by_site(page for page in pages if page.html):
        for site, own in sites.items():
            rows = [
                {"site": site, "rank": rank(page), "id": page.id or None, "url": page.url, "html": as_bytes(page.html)}
                for page in heapq.nsmallest(most, own, key=rank)
            ]
            yield pyarrow.RecordBatch.from_pylist(rows, schema)


def extract_partition(
    wrappers: Mapping[str, str], output: Output, options: Options, pages: Iterator[Page]
) -> Iterator[pyarrow.RecordBatch]:
    """Writes files under a name that no other attempt at this task has, and returns their paths."""
    context, attempt = TaskContext.get(), uuid.uuid4().hex
    names = ["page", "url", "template", "status", "reason", *(["title", "text"] if options.get("text") else [])]
    schema = pyarrow.schema(dict.fromkeys([*names, "site"], "string"))
    for chunk, sites in enumerate(_by_site(pages)):
        part = f"part-{context.partitionId() if context else 0:06}-{chunk:04}.parquet"
        ledger, files = [], []
        for site, own in sites.items():
            tables, rows = _extract_site(wrappers.get(site), own, options)
            ledger += [{**row, "site": site} for row in rows]
            for name, table in tables.items():
                files.append(output.write(attempt, f"tables/{quote(site, safe='')}/{name}/{part}", table))
        files.append(output.write(attempt, f"pages/{part}", pyarrow.Table.from_pylist(ledger, schema)))
        yield pyarrow.record_batch({"attempt": [attempt] * len(files), "file": files})


def _extract_site(
    json: str | None, pages: list[Page], options: Options
) -> tuple[dict[str, pyarrow.Table], list[dict[str, str | None]]]:
    def row(page: Page, status: str, reason: str | None) -> dict[str, str | None]:
        return {"page": page.id or page.url, "url": page.url, "status": status, "reason": reason}

    rows = [row(page, "skipped", page.reason) for page in pages if page.html is None]
    readable = [page for page in pages if page.html is not None]
    if json is None:
        return {}, rows + [row(page, "unmatched", "its site has no wrappers") for page in readable]
    try:
        native = ((page.url or "", page.html or "", page.id or None) for page in readable)
        tables = tables_of(Wrappers(json), native, options)
    except _native.Error as error:  # Not one of them is a page.
        return {}, rows + [row(page, "skipped", str(error)) for page in readable]
    rows += tables.pop("pages").to_pylist()
    return {name: _without_link_keys(table) for name, table in tables.items()}, rows


def _without_link_keys(table: pyarrow.Table) -> pyarrow.Table:
    """A task sees too few pages to tell where a link leads."""
    keys = {f"_{name}_page" for name in table.column_names}
    return table.select([name for name in table.column_names if name not in keys])
