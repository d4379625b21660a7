#!/usr/bin/env python3
"""Scores the reposts that `unrender run --reposts` and `unrender publish` find, among real pages with planted ones.

CORPUS holds SUITE/SITE/, each with pages/ and truth.jsonl. The labelled text of every second page that has one is put
into another frame, with a paragraph added or cut, and mostly under another title. All articles are one run, and each
whole site is one. The pages of swde are all distinct, and get no reposts.
"""

import argparse
import html
import json
import random
import subprocess
import tempfile
from collections import Counter
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

FRAMES = [
    '<header class="top"><a href="/">Daily Digest</a></header><main><article><h1>{title}</h1>{text}</article></main>',
    '<table class="layout"><tr><td class="menu"><a href="/">Front</a><td class="story"><h2>{title}</h2>{text}</table>',
    '<div id="page"><div class="post"><h1>{title}</h1><div class="entry">{text}</div></div>'
    '<div class="side"><h3>About</h3><p>We gather the stories that others miss, every day of the week.</div></div>',
]
# The sites of each run, and whether reposts are planted among them.
RUNS = {
    "articles": ("articles/*", True),
    "fellgate": ("sites/fellgate", True),
    "slowloaf": ("sites/slowloaf", True),
    "xingji": ("sites/xingji", True),
    "michelin": ("details/michelin", True),
    "swde": ("swde/*", False),
}
COMMANDS = ["run --reposts", "publish"]


def read_lines(file: Path) -> list[Any]:
    with file.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def labelled_text(row: Any) -> list[str]:
    fields = row.get("fields", {})
    text = row["article"]["text"] if "article" in row else "\n".join(fields.get("body", fields.get("description", [])))
    return [line for line in text.splitlines() if line.strip()]


def repost(paragraphs: list[str], foreign: str, title: str, rng: random.Random) -> str:
    paragraphs = list(paragraphs)
    if len(paragraphs) > 3 and rng.random() < 0.5:
        del paragraphs[rng.randrange(len(paragraphs))]
    else:
        # What is added is never the larger part.
        paragraphs.insert(rng.randrange(len(paragraphs) + 1), foreign[: sum(map(len, paragraphs)) // 2])
    title = html.escape(title if title and rng.random() < 0.3 else f"Worth reading, number {rng.randrange(10**6)}")
    body = rng.choice(FRAMES).format(title=title, text="".join(f"<p>{html.escape(line)}</p>" for line in paragraphs))
    return f'<!doctype html><meta charset="utf-8"><title>{title}</title>{body}'


def is_same_story(one: str, other: str) -> bool:
    """By their labelled texts, since the corpus holds a few stories twice."""
    return bool(one) and (one == other or SequenceMatcher(None, one, other, autojunk=False).ratio() >= 0.8)


def copy_pages(sites: list[Path], folder: Path) -> dict[str, Any]:
    """Copies the sites' pages into the folder, and returns their labels by their new names."""
    folder.mkdir(parents=True)
    labels = {}
    for site in sites:
        for row in read_lines(site / "truth.jsonl"):
            name = f"a-{site.name}-{row['page']}"
            (folder / name).write_bytes((site / "pages" / row["page"]).read_bytes())
            labels[name] = row
    return labels


def plant(labels: dict[str, Any], foreign: list[str], folder: Path, rng: random.Random) -> dict[str, str]:
    """Writes the reposts, and returns the original of each."""
    names = [name for name, row in labels.items() if labelled_text(row)]
    made = {f"b-{name}": name for name in rng.sample(names, len(names) // 2)}
    for name, original in made.items():
        title = "".join(labels[original].get("fields", {}).get("title", [])[:1])
        page = repost(labelled_text(labels[original]), rng.choice(foreign), title, rng)
        (folder / name).write_text(page, encoding="utf-8")
    return made


def found_by(command: str, program: str, folder: Path) -> dict[str, str]:
    """The original of each page that is taken for a repost. Exact copies are left out."""
    out, site = folder / command.split()[0], folder / "site"
    flag = "--text" if command == "publish" else "--reposts"
    subprocess.run([program, "run", folder / "pages", "-o", out, "--format", "jsonl", flag, "--quiet"], check=True)
    pages = read_lines(out / "pages.jsonl")
    if command != "publish":
        return {row["page"]: row["duplicate_of"] for row in pages if row["duplicate_level"] == "repost"}
    subprocess.run([program, "publish", out, "-o", site, "--quiet"], check=True)
    firsts = {row["url"] or row["page"]: row["page"] for row in reversed(pages)}
    exact = {row["page"] for row in pages if row["duplicate_of"]}
    items = json.loads((site / "library.json").read_bytes())["items"].values()
    groups = [[firsts[source] for source in item["sources"]] for item in items]
    return {copy: first for first, *copies in groups for copy in copies if copy not in exact}


def report(name: str, command: str, counts: Counter[str]) -> None:
    line = f"{name:9} {command:14} {counts['pages']:5} pages, {counts['planted']:4} reposts, {counts['wrong']} wrong"
    if counts["planted"]:
        precision = 1 - counts["wrong"] / max(counts["found"], 1)
        line += f": precision {precision:.3f}, recall {counts['recalled'] / counts['planted']:.3f}"
    print(line, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--program", default="target/release/unrender")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--list", action="store_true", help="name each mistake")
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the pages and outputs")
    args = parser.parse_args()
    rng = random.Random(args.seed)
    articles = [row for truth in sorted(args.corpus.glob("articles/*/truth.jsonl")) for row in read_lines(truth)]
    foreign = [line for text in map(labelled_text, articles) if len(text) > 5 for line in text]
    totals = {command: Counter[str]() for command in COMMANDS}
    with tempfile.TemporaryDirectory() as scratch:
        for name, (sites, gets_reposts) in RUNS.items():
            folder = (args.keep or Path(scratch)) / name
            labels = copy_pages(sorted(args.corpus.glob(sites)), folder / "pages")
            made = plant(labels, foreign, folder / "pages", rng) if gets_reposts else {}
            stories = {page: "".join(labelled_text(labels[made.get(page, page)])) for page in [*labels, *made]}
            for command in COMMANDS:
                found = found_by(command, args.program, folder)
                wrong = {page for page, first in found.items() if not is_same_story(stories[page], stories[first])}
                missed = made.keys() - (found.keys() - wrong)
                counts = Counter(pages=len(labels), planted=len(made), found=len(found), wrong=len(wrong))
                counts["recalled"] = len(made) - len(missed)
                totals[command] += counts
                report(name, command, counts)
                for page in sorted(missed | wrong) if args.list else []:
                    print(f"  wrong: {page} {found[page]}" if page in wrong else f"  missed: {page}")
    for command, counts in totals.items():
        report("all", command, counts)


if __name__ == "__main__":
    main()
