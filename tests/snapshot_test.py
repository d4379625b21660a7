"""The tables of the repository's pages, cell for cell. `UPDATE_SNAPSHOTS=1` accepts a change."""

import os
import shutil
from pathlib import Path

import pytest
from harness import ROOT, SAMPLE, run

INPUTS = {"seed-shop": SAMPLE, "kinds": ROOT / "tests/stored/version-1-kinds/input.jsonl"}


def tables(folder: Path) -> dict[str, list[str]]:
    return {file.name: file.read_text(encoding="utf-8").splitlines() for file in folder.iterdir()}


@pytest.mark.parametrize("name", INPUTS)
def test_the_tables_are_as_they_were(name: str, tmp_path: Path) -> None:
    found, kept = run(tmp_path, INPUTS[name], form="csv").folder / "tables", ROOT / "tests/snapshots" / name
    if os.environ.get("UPDATE_SNAPSHOTS"):
        shutil.rmtree(kept, ignore_errors=True)
        shutil.copytree(found, kept)
    assert tables(found) == tables(kept)
