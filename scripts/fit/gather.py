"""Runs the program on the labelled sites, each with the weights that did not see it, and keeps its evidence."""

import os
import re
import subprocess
import tempfile
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

FOLDS = 5
SUITES = (
    "swde",
    "details",
    "recipes",
    "modern",
    "few",
    "cases",
    "markup",
    "states",
    "sites",
    "forums",
    "lists",
    "results",
)
BARE = "+bare"
# Enough pages of a site to tell its data from its template.
MOST_PAGES = 60
DECLARATIONS = re.compile(
    rb"""<script[^>]*ld\+json.*?</script>|\sitem(?:prop|type)=(?:"[^"]*"|'[^']*'|\w+)""", re.DOTALL | re.I
)


def fold_of(site: str) -> int:
    """The same site in two suites is in one fold."""
    name = site.removesuffix(BARE).replace("www.", "")
    return zlib.crc32(re.split(r"[-/]", name)[-1].split(".")[0].encode()) % FOLDS


def sites(corpus: Path) -> list[str]:
    return sorted(
        str(truth.parent.relative_to(corpus)) for suite in SUITES for truth in corpus.glob(f"{suite}/*/truth.jsonl")
    )


def held_out_program(program: Path, corpus: Path, work: Path) -> Path:
    """Runs the program with the weights that did not see the site whose pages it is given."""
    (work / "folds").mkdir(exist_ok=True)
    for pages in corpus.glob("*/*/pages"):
        (work / "folds" / pages.parent.name).write_text(str(fold_of(pages.parent.name)))
    script = work / "held-out"
    fold = f'$(cat "{work}/folds/$(basename "${{2%/pages}}")" 2> /dev/null || echo all)'
    script.write_text(f'#!/bin/sh\nUNRENDER_WEIGHTS="{work}/{fold}" exec "{program}" "$@"\n')
    script.chmod(0o755)
    return script


def gather(program: Path, corpus: Path, work: Path) -> None:
    """A site with JSON-LD or microdata is read once more without them, so that the models learn to do without."""
    (work / "evidence").mkdir(exist_ok=True)

    def run(name: str, pages: dict[str, bytes]) -> None:
        record = work / "evidence" / name.replace("/", "+")
        record.write_text("")
        with tempfile.TemporaryDirectory() as scratch:
            for page, html in pages.items():
                Path(scratch, page).write_bytes(html)
            settings = {"UNRENDER_EVIDENCE": str(record), "UNRENDER_WEIGHTS": str(work / str(fold_of(name)))}
            command = [str(program), "run", scratch, "-o", f"{scratch}/out", "--threads", "1"]
            subprocess.run(command, env=os.environ | settings, check=True, capture_output=True)

    def visit(site: str) -> None:
        paths = sorted((corpus / site / "pages").iterdir())
        pages = {path.name: path.read_bytes() for path in (paths if site.startswith("sites/") else paths[:MOST_PAGES])}
        run(site, pages)
        if site.startswith(("recipes/", "modern/", "details/")) or (site.startswith("few/") and len(pages) > 1):
            bare = {page: DECLARATIONS.sub(b"", html) for page, html in pages.items()}
            if bare != pages:
                run(site + BARE, bare)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(visit, sites(corpus)))
