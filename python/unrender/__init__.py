"""Undoes a website's templates: crawled pages in, tables out."""

from ._input import Options, Pages
from ._jobs import Rows, Summary, Tables, Wrappers, apply, extract, learn, run
from ._native import VERSION, Error
from ._trees import distance, distance_matrix, page_distances

__version__ = VERSION
__all__ = [
    "Error",
    "Options",
    "Pages",
    "Rows",
    "Summary",
    "Tables",
    "Wrappers",
    "apply",
    "distance",
    "distance_matrix",
    "extract",
    "learn",
    "page_distances",
    "run",
]
