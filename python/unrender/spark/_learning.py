"""Learns each site from its sample, and lets the sites share one request."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from typing import Any, cast

import pyarrow
from pyspark.sql import DataFrame, functions

from .. import _native
from .._input import Options, native_options
from .._jobs import Wrappers
from .._request import native_request

Sample = Iterator[tuple[str, str | bytes, str | None]]
LEARNT = pyarrow.schema({"site": "string", "json": "string", "error": "string"})


def split_request(options: Options) -> tuple[dict[str, object], Options]:
    """The request with its files read, since the executors do not have those, and the other options."""
    rest: dict[str, Any] = dict(options)
    return json.loads(_native.read_request(native_request(rest))), cast(Options, rest)


def _on_each_site(samples: DataFrame, learn: Callable[[Sample], _native.Wrappers]) -> list[Any]:
    def learn_site(sample: pyarrow.Table) -> pyarrow.Table:
        ordered = sample.sort_by("rank")
        rows = zip(*(ordered[name].to_pylist() for name in ("url", "html", "id")), strict=True)
        row = {"site": sample["site"][0].as_py()}
        try:
            row["json"] = learn((url or "", html, id) for url, html, id in rows).to_json()
        except _native.Error as error:  # It lacks the examples, or none of its pages is readable and `apply` says why.
            row["error"] = str(error)
        return pyarrow.Table.from_pylist([row], LEARNT)

    return sorted(samples.groupBy("site").applyInArrow(learn_site, "site string, json string, error string").collect())


def learn_sites(samples: DataFrame, request: dict[str, object], options: Options) -> dict[str, Wrappers]:
    native = native_options(options)
    rows = _on_each_site(samples, lambda pages: _native.learn(pages, native | request))
    sites = {row.site: json.loads(row.json) for row in rows if row.json}
    if lacking := [row for row in rows if row.error and row.error.startswith("example")]:
        if not sites:
            raise _native.Error(f"no site's sample has all the examples; on {lacking[0].site}, {lacking[0].error}")
        # Wrappers that hold only the request carry what the examples have shown to the other sites.
        taught = json.dumps({**next(iter(sites.values())), "templates": []})
        native |= {"learn_new": True, "repair": False}
        others = samples.where(functions.col("site").isin([row.site for row in lacking]))
        rows = _on_each_site(others, lambda pages: _native.extract(_native.Wrappers(taught), pages, native, _ignore)[0])
        sites |= {row.site: json.loads(row.json) for row in rows if row.json}
    _agree_on_arrays(list(sites.values()))
    return {site: Wrappers(json.dumps(saved)) for site, saved in sorted(sites.items())}


def _ignore(*_: object) -> None:
    pass


def _agree_on_arrays(sites: list[Any]) -> None:
    """A column of `wanted` that is an array on one site is so on all, or their files could not be read as one table."""
    tables = (table for site in sites for template in site["templates"] for table in template["tables"])
    served = [
        (field, field["serves"].get("portion", {}))
        for table in tables
        if table.get("wanted")
        for field in table["fields"]
    ]
    arrays = {
        field["name"]
        for field, portion in served
        if "split" in portion or (field.get("multiple") and "item" not in portion)
    }
    for wish in (wish for site in sites for wish in site.get("request", []) if wish["name"] in arrays):
        wish.setdefault("multiple", True)
