"""Learns and extracts on Spark, for crawls that are beyond one machine. Each site has wrappers of its own."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING

from pyspark.sql import Window, functions

from .._input import Options, PathLike
from .._jobs import Wrappers
from ._learning import learn_sites, split_request
from ._output import Output
from ._source import Source, Task, partitions
from ._tasks import SAMPLE_SCHEMA, extract_partition, sample_partition

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["Source", "apply", "extract", "learn"]


def learn(source: Source, *, sample_pages: int = 1000, **options: Unpack[Options]) -> dict[str, Wrappers]:
    """Learns from up to `sample_pages` pages of each site. A site is a host, with its port if the address has one."""
    request, options = split_request({"threads": 1, **options})
    frame, read = partitions(source, options)
    place = functions.row_number().over(Window.partitionBy("site").orderBy("rank", "id"))
    samples = frame.mapInArrow(Task(read, partial(sample_partition, sample_pages)), SAMPLE_SCHEMA)
    samples = samples.withColumn("place", place).where(functions.col("place") <= sample_pages)
    return learn_sites(samples, request, options)


def apply(wrappers: Mapping[str, Wrappers], source: Source, output: PathLike, **options: Unpack[Options]) -> None:
    """Writes Parquet into `output`, which must be new or empty, and which every executor must reach."""
    for name in ("drop_duplicates", "repair", "learn_new", "add_fields"):
        if options.get(name):
            raise ValueError(f"{name} needs all pages of a site on one machine; use unrender.apply")
    options = {"threads": 1, **options, "repair": False}
    frame, read = partitions(source, options)
    texts = {site: learnt.to_json() for site, learnt in wrappers.items()}
    shared = frame.sparkSession.sparkContext.broadcast(texts)
    folder = Output(output)

    with folder.staging():
        task = Task(read, lambda pages: extract_partition(shared.value, folder, options, pages))
        written = frame.mapInArrow(task, "attempt string, file string").collect()
        folder.commit([(row.attempt, row.file) for row in written], texts)
    shared.destroy()


def extract(
    source: Source, output: PathLike, *, sample_pages: int = 1000, **options: Unpack[Options]
) -> dict[str, Wrappers]:
    """`learn`, then `apply`."""
    Output(output).check_unused()
    wrappers = learn(source, sample_pages=sample_pages, **options)
    apply(wrappers, source, output, **split_request(options)[1])
    return wrappers
