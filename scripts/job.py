"""Runs the program on pages in memory, for the scripts that measure repair."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Row = dict[str, Any]


@dataclass
class Job:
    folder: Path
    resources: dict[str, Row]

    @classmethod
    def at(cls, folder: Path) -> "Job":
        resources = json.loads((folder / "datapackage.json").read_bytes())["resources"]
        return cls(folder, {resource["name"]: resource for resource in resources})

    def rows(self, table: str) -> list[Row]:
        if table not in self.resources:
            return []
        return [json.loads(line) for line in (self.folder / self.resources[table]["path"]).read_bytes().splitlines()]

    def tables(self, key: str, value: object) -> list[str]:
        return [name for name, resource in self.resources.items() if resource.get(key) == value]

    def fields(self, table: str) -> list[str]:
        """Without bookkeeping and derived columns."""
        columns = self.resources[table]["schema"]["fields"]
        return [one["name"] for one in columns if not one["name"].startswith("_") and "derivedFrom" not in one]

    def cells(self) -> int:
        tables = [*self.tables("role", "page"), *self.tables("role", "records")]
        return sum(len(self.rows(table)) * len(self.fields(table)) for table in tables)


def place(page: str) -> int:
    """Where a page stood among those that `call` was given."""
    return int(page.rpartition("#")[2]) - 1


def call(program: Path, folder: Path, pages: list[tuple[str, str]], *command: str | Path) -> Job:
    lines = "".join(json.dumps({"url": f"https://site.example/{name}", "html": html}) + "\n" for name, html in pages)
    flags: list[str | Path] = ["-o", folder, "--format", "jsonl", "--quiet", "--no-scripts"]
    subprocess.run([program, *command, "-", *flags], input=lines.encode(), stderr=subprocess.DEVNULL, check=True)
    return Job.at(folder)
