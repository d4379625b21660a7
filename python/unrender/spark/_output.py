"""The output folder. Only the files of the attempts that Spark accepted are moved into it."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from urllib.parse import quote

import pyarrow
import pyarrow.parquet
from pyarrow.fs import FileSelector, FileSystem, LocalFileSystem

from .._input import PathLike

STAGING = "_temporary"
LAYOUT_VERSION = 1


class Output:
    def __init__(self, place: PathLike) -> None:
        place = os.fspath(place)
        self.system: FileSystem
        self.root: str
        self.system, self.root = (
            FileSystem.from_uri(place) if "://" in place else (LocalFileSystem(), os.path.abspath(place))
        )

    def check_unused(self) -> None:
        present = self.system.get_file_info(FileSelector(self.root, allow_not_found=True))
        if any(entry.base_name != STAGING for entry in present):
            raise FileExistsError(f"{self.root} is not empty; choose a new folder")

    @contextmanager
    def staging(self) -> Iterator[None]:
        self.check_unused()
        self.system.create_dir(f"{self.root}/{STAGING}")
        try:
            yield
        finally:
            self.system.delete_dir(f"{self.root}/{STAGING}")

    def write(self, attempt: str, file: str, table: pyarrow.Table) -> str:
        pyarrow.parquet.write_table(table, self._prepare(f"{STAGING}/{attempt}/{file}"), filesystem=self.system)
        return file

    def commit(self, files: list[tuple[str, str]], wrappers: Mapping[str, str]) -> None:
        for attempt, file in files:
            self.system.move(f"{self.root}/{STAGING}/{attempt}/{file}", self._prepare(file))
        texts = {f"wrappers/{quote(site, safe='')}.json": json for site, json in wrappers.items()}
        for file, text in {**texts, "_SUCCESS": f'{{"unrender": {{"version": {LAYOUT_VERSION}}}}}\n'}.items():
            with self.system.open_output_stream(self._prepare(file)) as stream:
                stream.write(text.encode())

    def _prepare(self, file: str) -> str:
        path = f"{self.root}/{file}"
        self.system.create_dir(posixpath.dirname(path))
        return path
