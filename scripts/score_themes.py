#!/usr/bin/env python3
"""Measures repair when a site changes its theme or its generator.

Invented entries are built into sites by Sphinx, MkDocs and Pelican. Wrappers are learnt from one site and applied to
another that has other entries. Needs `pip install sphinx furo sphinx-rtd-theme pydata-sphinx-theme mkdocs
mkdocs-material pelican markdown`.
"""

import argparse
import random
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Callable
from datetime import date, timedelta
from pathlib import Path
from statistics import mean

from job import Job, Row

PAIRS = {
    "tuning": [
        ("sphinx:alabaster", "sphinx:furo"),
        ("sphinx:classic", "sphinx:sphinx_rtd_theme"),
        ("mkdocs:mkdocs", "mkdocs:material"),
        ("pelican:notmyidea", "pelican:simple"),
        ("sphinx:nature", "mkdocs:readthedocs"),
    ],
    "held-out": [
        ("sphinx:haiku", "sphinx:pydata_sphinx_theme"),
        ("sphinx:bizstyle", "sphinx:scrolls"),
        ("mkdocs:material", "mkdocs:readthedocs"),
        ("pelican:simple", "pelican:notmyidea"),
        ("mkdocs:mkdocs", "sphinx:agogo"),
    ],
}
ENTRIES = 30
SYLLABLES = ["al", "bor", "cam", "del", "en", "fir", "gul", "hav", "is", "kor", "lin", "mar", "nor", "os", "pel", "tin"]
WORDS = "the a old river mill stone grows near under slowly green winter valley keeps every small road and with"
FACTS = {"Keeper": "keeper", "Height": "height", "Planted": "planted", "Fee": "fee", "Parish": "parish"}
Entry = dict[str, str]


def entries(first: int) -> dict[str, Entry]:
    def entry(dice: random.Random) -> Entry:
        def name(words: int) -> str:
            return " ".join("".join(dice.choices(SYLLABLES, k=dice.randint(2, 3))).title() for _ in range(words))

        def sentence() -> str:
            return " ".join(dice.choices(WORDS.split(), k=dice.randint(12, 24))).capitalize() + "."

        day = date(2020, 1, 1) + timedelta(dice.randrange(1500))
        figures = {"height": f"{dice.randint(40, 300) / 10} m", "fee": f"€{dice.randint(200, 9000) / 100:.2f}"}
        words = {"title": name(3), "keeper": name(2), "parish": name(1), "text": sentence()}
        return figures | words | {"planted": str(dice.randint(1700, 1990)), "date": day.isoformat()}

    return {f"tree-{number}": entry(random.Random(number)) for number in range(first, first + ENTRIES)}


def markdown(entry: Entry) -> str:
    rows = "".join(f"| {caption} | {entry[field]} |\n" for caption, field in FACTS.items())
    return f"{entry['text']}\n\n| Fact | Value |\n| --- | --- |\n{rows}"


def sphinx(folder: Path, theme: str, site: dict[str, Entry]) -> list[str]:
    (folder / "conf.py").write_text(f'project = "Old trees"\nhtml_theme = "{theme}"\n')
    (folder / "index.rst").write_text("Trees\n=====\n\n.. toctree::\n   :glob:\n\n   tree-*\n")
    for name, entry in site.items():
        facts = "".join(f":{caption}: {entry[field]}\n" for caption, field in FACTS.items())
        (folder / f"{name}.rst").write_text(f"{entry['title']}\n{'=' * 40}\n\n{entry['text']}\n\n{facts}")
    return ["sphinx", "-q", ".", "site"]


def mkdocs(folder: Path, theme: str, site: dict[str, Entry]) -> list[str]:
    (folder / "mkdocs.yml").write_text(f"site_name: Old trees\nuse_directory_urls: false\ntheme: {theme}\n")
    (folder / "docs").mkdir()
    for name, entry in site.items():
        (folder / "docs" / f"{name}.md").write_text(f"# {entry['title']}\n\n{markdown(entry)}")
    return ["mkdocs", "build", "-q"]


def pelican(folder: Path, theme: str, site: dict[str, Entry]) -> list[str]:
    (folder / "conf.py").write_text('SITENAME = "Old trees"\nTIMEZONE = "UTC"\nFEED_ALL_ATOM = None\n')
    (folder / "content").mkdir()
    for name, entry in site.items():
        head = f"Title: {entry['title']}\nSlug: {name}\nDate: {entry['date']}\nAuthor: {entry['keeper']}\n"
        (folder / "content" / f"{name}.md").write_text(f"{head}\n{markdown(entry)}")
    return ["pelican", "content", "-q", "-s", "conf.py", "-t", theme, "-o", "site"]


GENERATORS: dict[str, Callable[[Path, str, dict[str, Entry]], list[str]]] = {
    generator.__name__: generator for generator in (sphinx, mkdocs, pelican)
}


def build(work: Path, design: str, first: int) -> list[Path]:
    folder, (generator, theme) = work / f"{design.replace(':', '-')}-{first}", design.split(":")
    if not folder.exists():
        folder.mkdir(parents=True)
        command = GENERATORS[generator](folder, theme, entries(first))
        subprocess.run([sys.executable, "-m", *command], cwd=folder, capture_output=True, check=True)
    return sorted((folder / "site").glob("tree-*.html"))


def page_rows(program: Path, out: Path, *command: str | Path) -> dict[str, Row]:
    subprocess.run([program, *command, "-o", out, "--format", "jsonl", "--quiet", "--no-scripts"], check=True)
    job = Job.at(out)
    tables = job.tables("role", "page")
    return {
        Path(row["_page"]).stem: {f"{table}.{field}": row[field] for field in job.fields(table)}
        for table in tables
        for row in job.rows(table)
    }


def gist(cell: object) -> str:
    return re.sub(r"\W", "", str(cell or ""))


def score_pair(program: Path, work: Path, old: str, new: str) -> list[tuple[str, float, float]]:
    """For each field that the first site gave a column: its F1 afterwards, and the share of wrong values."""
    before = page_rows(program, work / "before", "run", *build(work, old, 0))
    after = page_rows(program, work / "after", "apply", work / "before/wrappers.json", *build(work, new, 100))
    scores = []
    for field in ["title", "text", *FACTS.values()]:
        known, wanted = ({name: gist(one[field]) for name, one in entries(first).items()} for first in (0, 100))
        hits = Counter(key for name, row in before.items() for key, cell in row.items() if gist(cell) == known[name])
        for column in [column for column, count in hits.most_common(1) if count >= 0.9 * ENTRIES]:
            found = {name: gist(row[column]) for name, row in after.items() if row.get(column)}
            right = sum(wanted[name] == value for name, value in found.items())
            scores.append((field, 2 * right / (len(found) + ENTRIES), (len(found) - right) / ENTRIES))
    return scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("half", choices=PAIRS)
    parser.add_argument("--program", type=Path, default=Path("target/release/unrender"))
    parser.add_argument("--work", type=Path, default=Path("target/themes"), help="where the built sites are kept")
    args = parser.parse_args()
    scores = []
    for old, new in PAIRS[args.half]:
        scores += (own := score_pair(args.program, args.work, old, new))
        print(old, "to", new, len(own), "fields;", [score for score in own if score[1] < 1] or "all repaired")
    print(f"repaired {mean(s[1] for s in scores):.3f}  wrong {mean(s[2] for s in scores):.3f}  of {len(scores)} fields")


if __name__ == "__main__":
    main()
