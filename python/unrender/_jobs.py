"""Learning and extracting. Every job runs without the GIL."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from . import _native
from ._cells import Columns, as_arrow, as_dicts
from ._input import NativeInput, Options, Pages, PathLike, native_input, native_options
from ._request import instances

if TYPE_CHECKING:
    import pyarrow
    from typing_extensions import Unpack

Model = TypeVar("Model")


class Rows(dict[str, list[dict[str, Any]]]):
    """One page's rows by table. It is empty if no template fits. `title` and `text` need the option `text`."""

    template: str | None
    title: str | None
    text: str | None
    doubts: list[dict[str, Any]]
    """The values and lists that are in doubt, as the table `doubts` has them."""

    def instances(self, model: type[Model]) -> list[Model]:
        """The rows of `wanted`. Raises ValueError, with the page, for a row that the model refuses."""
        return instances(model, self.get("wanted", []))


class Wrappers:
    """The templates of a site, as `wrappers.json` holds them. They pickle."""

    def __init__(self, json: str) -> None:
        """Raises ValueError if `json` is not the text of a wrapper file."""
        self._native = _native.Wrappers(json)

    @classmethod
    def _of(cls, native: _native.Wrappers) -> Wrappers:
        wrappers = cls.__new__(cls)
        wrappers._native = native
        return wrappers

    @classmethod
    def load(cls, path: PathLike) -> Wrappers:
        return cls._of(_native.Wrappers.load(path))

    def save(self, path: PathLike) -> None:
        Path(path).write_bytes(self.to_json().encode())

    def to_json(self) -> str:
        return self._native.to_json()

    def select(self, *names: str) -> Wrappers:
        """A copy with only these, each a `table`, a `table.column`, or a `column` of any table."""
        return self._of(self._native.select(list(names)))

    def drop(self, *names: str) -> Wrappers:
        """A copy without these. A derived column stays when its source goes."""
        return self._of(self._native.drop(list(names)))

    def rename(self, names: Mapping[str, str]) -> Wrappers:
        """A copy in which each table or column among the keys has its new name."""
        return self._of(self._native.rename(list(names.items())))

    def rows(self, html: str | bytes, url: str = "", **options: Unpack[Options]) -> Rows:
        """The rows of one page. `url` makes its links absolute. Raises Error if `html` is no readable page."""
        found = Rows()

        def add(name: str, columns: Columns, rows: list[list[Any]]) -> None:
            found.setdefault(name, []).extend(as_dicts(columns, rows))

        found.template, found.title, found.text = self._native.rows((url, html, None), native_options(options), add)
        found.doubts = found.pop("", [])
        return found

    def __reduce__(self) -> tuple[type[Wrappers], tuple[str]]:
        return Wrappers, (self.to_json(),)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Wrappers) and self.to_json() == other.to_json()

    def __repr__(self) -> str:
        names = [template["name"] for template in json.loads(self.to_json())["templates"]]
        return f"<Wrappers for {', '.join(names)}>"


@dataclass(frozen=True)
class Summary:
    """What a job read. It prints as the command's closing summary."""

    pages: int
    skipped: int
    unmatched: int
    duplicates: int
    repaired: int
    lost: list[str]
    new_fields: list[str]
    notes: list[str]
    _text: str = field(repr=False)
    not_found: list[str] = field(default_factory=list)
    """The fields of the request that are null in every row."""
    _served: str = field(default="[]", repr=False)
    _checks: tuple[int, int, int] = field(default=(0, 0, 0), repr=False)

    @property
    def doubts(self) -> int:
        """How many values and lists are in doubt. The table `doubts` has a row for each."""
        return self._checks[0]

    @property
    def cells(self) -> int:
        """How many cells the tables have, without bookkeeping and derived columns."""
        return self._checks[1]

    @property
    def refused(self) -> int:
        """How many repairs failed their test, and were not made."""
        return self._checks[2]

    @property
    def served(self) -> list[dict[str, Any]]:
        """For each field of the request and each template: `column`, `by`, `sureness` and `runner_up`."""
        return list(json.loads(self._served))

    def __str__(self) -> str:
        return self._text


class Tables(dict[str, "pyarrow.Table"]):
    """Arrow tables by name. `pages` has a row for every input page, and says why one gave no rows."""

    wrappers: Wrappers
    summary: Summary

    def instances(self, model: type[Model]) -> list[Model]:
        """The rows of `wanted`. Raises ValueError, with the page, for a row that the model refuses."""
        return instances(model, self["wanted"].to_pylist())


def learn(pages: Pages, **options: Unpack[Options]) -> Wrappers:
    """Finds the templates of `pages`, and learns a wrapper for each."""
    return Wrappers._of(_native.learn(native_input(pages), native_options(options)))


def extract(pages: Pages, **options: Unpack[Options]) -> Tables:
    """Finds the templates of `pages`, and returns their data."""
    return tables_of(None, native_input(pages), options)


def apply(wrappers: Wrappers, pages: Pages, **options: Unpack[Options]) -> Tables:
    """Returns the data of `pages`, in the tables that `wrappers` name."""
    return tables_of(wrappers, native_input(pages), options)


def run(
    pages: Pages,
    output: PathLike,
    *,
    wrappers: Wrappers | None = None,
    format: Literal["csv", "jsonl", "parquet", "sqlite", "xlsx"] = "csv",
    raw_csv: bool = False,
    postgres: str | None = None,
    postgres_schema: str | None = None,
    postgres_append: bool = False,
    **options: Unpack[Options],
) -> Summary:
    """Writes the command's output folder, and holds no table in memory. Without `wrappers`, it learns them."""
    writing = {"format": format, "raw_csv": raw_csv, "postgres": postgres, "postgres_schema": postgres_schema}
    writing["postgres_append"] = postgres_append
    return Summary(*_native.write(_unwrap(wrappers), native_input(pages), output, native_options(options, **writing)))


def _unwrap(wrappers: Wrappers | None) -> _native.Wrappers | None:
    if not isinstance(wrappers, Wrappers | None):
        raise TypeError(f"expected Wrappers, not {type(wrappers).__name__}; read a file with Wrappers.load")
    return None if wrappers is None else wrappers._native


def tables_of(wrappers: Wrappers | None, pages: NativeInput, options: Options) -> Tables:
    from pyarrow import concat_tables

    parts: dict[str, list[pyarrow.Table]] = {}

    def add(name: str, columns: Columns, rows: list[list[Any]]) -> None:
        parts.setdefault(name, []).append(as_arrow(columns, rows))

    used, summary = _native.extract(_unwrap(wrappers), pages, native_options(options), add)
    tables = Tables({name: concat_tables(own) for name, own in parts.items()})
    tables.wrappers, tables.summary = Wrappers._of(used), Summary(*summary)
    return tables
