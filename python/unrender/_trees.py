"""Exact tree edit distances."""

from __future__ import annotations

import warnings
from collections.abc import Iterable
from typing import TYPE_CHECKING

from . import _native
from ._input import Options, Pages, native_input, native_options

if TYPE_CHECKING:
    import numpy
    from numpy.typing import NDArray
    from typing_extensions import Unpack


def distance(a: str, b: str) -> int:
    """The unit-cost distance between two trees in bracket notation, such as `{a{b}{c}}`."""
    return _native.distance(a, b)


def distance_matrix(trees: Iterable[str]) -> NDArray[numpy.int64]:
    """The distances among all `trees`, which are in bracket notation."""
    texts = list(trees)
    return _square(_native.distance_matrix(texts), len(texts))


def page_distances(pages: Pages, **options: Unpack[Options]) -> tuple[list[str], NDArray[numpy.int64]]:
    """The ids of `pages`, and the distances among their weighted trees. It warns of files that are no pages."""
    ids, cells, skipped = _native.page_distances(native_input(pages), native_options(options))
    if skipped:
        warnings.warn(f"skipped {len(skipped)} of the files, such as {skipped[0]}", stacklevel=2)
    return ids, _square(cells, len(ids))


def _square(cells: bytearray, side: int) -> NDArray[numpy.int64]:
    import numpy

    return numpy.frombuffer(cells, dtype=numpy.int64).reshape(side, side)
