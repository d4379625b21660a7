"""What the functions take: pages and options."""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import Any, TypeAlias, TypedDict

from ._request import native_request

PathLike: TypeAlias = str | os.PathLike[str]
Pages: TypeAlias = PathLike | Iterable[PathLike] | Iterable[tuple[str, str | bytes]] | Mapping[str, str | bytes]
"""A path or several (files, folders, archives), or `(url, html)` pairs, which are taken as the job needs them."""

NativeInput: TypeAlias = Iterator[tuple[str, str | bytes, str | None]] | list[str]

ITSELF = [sys.executable, "-I", "-S", os.path.join(os.path.dirname(os.path.abspath(__file__)), "_child.py")]


class Options(TypedDict, total=False):
    """Each means what the command's flag of the same name does. `scripts`, `check` and `repair` are on by default."""

    want: Iterable[str] | type[Any] | None
    """Names of fields, or a Pydantic model."""
    schema: Mapping[str, Any] | type[Any] | PathLike | None
    like: Iterable[Any] | PathLike | None
    """Example rows as dicts or instances, or their file."""
    fields: Mapping[str, str] | None
    """Names with their CSS selectors."""
    text: bool
    all_columns: bool
    drop_duplicates: bool
    scripts: bool
    check: bool
    repair: bool
    learn_new: bool
    add_fields: bool
    encoding: str | None
    base_url: str | None
    threads: int
    progress: bool
    max_page_bytes: int
    max_depth: int
    max_attributes: int
    max_extra_nodes: int


def native_options(options: Options, **more: object) -> dict[str, object]:
    native = {**options, **more}
    native |= native_request(native)
    runs_scripts = native.pop("scripts", True) and os.name == "posix"
    return {**native, "script_command": [*ITSELF, "serve-script"] if runs_scripts else []}


def native_input(pages: Pages) -> NativeInput:
    if isinstance(pages, str | os.PathLike):
        return [_path(pages)]
    items: Iterator[object] = iter(pages.items() if isinstance(pages, Mapping) else pages)
    for first in items:
        if isinstance(first, str | os.PathLike):
            return [_path(item) for item in chain([first], items)]
        return map(_pair, chain([first], items))
    return iter([])


def _path(item: object) -> str:
    if not isinstance(item, str | os.PathLike):
        raise TypeError(f"expected a path like the first item, not {type(item).__name__}")
    if isinstance(item, str) and item.lstrip().startswith("<") and not os.path.exists(item):
        raise TypeError("this is HTML and not a path; pass (url, html) pairs")
    return os.fsdecode(item)


def _pair(item: object) -> tuple[str, str | bytes, None]:
    match item:
        case (str(url), str() | bytes() as html):
            return url, html, None
        case (str(url), None):
            return url, "", None
    raise TypeError(f"expected a pair of a str and a str or bytes, not {item!r:.80}")
