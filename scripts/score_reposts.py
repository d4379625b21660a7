#!/usr/bin/env python3
"""Scores `unrender run --reposts` on reposts that it makes from labelled articles.

CORPUS holds articles/SITE/ and swde/SITE/, each with pages/ and truth.jsonl. The labelled text of every second article
is put into another frame, under a changed title, with a paragraph added or cut. The pages of swde are all distinct.
"""

import argparse
import html
import json
import random
import subprocess
import tempfile
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

FRAMES = [
    '<header class="top"><a href="/">Daily Digest</a></header><main><article><h1>{title}</h1>{text}</article></main>',
    '<table class="layout"><tr><td class="menu"><a href="/">Front</a><td class="story"><h2>{title}</h2>{text}</table>',
    '<div id="page"><div class="post"><h1>{title}</h1><div class="entry">{text}</div></div>'
    '<div class="side"><h3>About</h3><p>We gather the stories that others miss, every day of the week.</div></div>',
]


def read_lines(file: Path) -> list[Any]:
    with file.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def repost(paragraphs: list[str], foreign: str, rng: random.Random) -> str:
    paragraphs = list(paragraphs)
    if len(paragraphs) > 3 and rng.random() < 0.5:
        del paragraphs[rng.randrange(len(paragraphs))]
    else:
        paragraphs.insert(rng.randrange(len(paragraphs) + 1), foreign)
    title = f"Worth reading, number {rng.randrange(10**6)}"
    body = rng.choice(FRAMES).format(title=title, text="".join(f"<p>{html.escape(line)}</p>" for line in paragraphs))
    return f'<!doctype html><meta charset="utf-8"><title>{title}</title>{body}'


def is_same_story(one: str, other: str) -> bool:
    """By their labelled texts, since the corpus holds a few stories twice."""
    return one == other or SequenceMatcher(None, one, other, autojunk=False).ratio() >= 0.8


def duplicates(program: str, pages: Path, output: Path) -> dict[str, Any]:
    subprocess.run([program, "run", pages, "-o", output, "--format", "jsonl", "--reposts", "--quiet"], check=True)
    return {row["page"]: row for row in read_lines(output / "pages.jsonl") if row["duplicate_of"]}


def link_pages(suite: Path, folder: Path) -> dict[str, Any]:
    """Copies the suite's pages into the folder, and returns their labels by their new names."""
    folder.mkdir()
    labels = {}
    for truth in sorted(suite.glob("*/truth.jsonl")):
        for row in read_lines(truth):
            name = f"a-{truth.parent.name}-{row['page']}"
            (folder / name).write_bytes((truth.parent / "pages" / row["page"]).read_bytes())
            labels[name] = row
    return labels


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--program", default="target/release/unrender")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--list", action="store_true", help="name each mistake")
    args = parser.parse_args()
    rng = random.Random(args.seed)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        texts = {
            name: [line for line in row["article"]["text"].splitlines() if line.strip()]
            for name, row in link_pages(args.corpus / "articles", folder / "articles").items()
        }
        names = [name for name, paragraphs in texts.items() if paragraphs]
        long_texts = [paragraphs for paragraphs in texts.values() if len(paragraphs) > 5]
        made = {f"b-{name}": name for name in rng.sample(names, len(names) // 2)}
        for name, original in made.items():
            foreign = rng.choice(rng.choice(long_texts))
            (folder / "articles" / name).write_text(repost(texts[original], foreign, rng), encoding="utf-8")
        found = duplicates(args.program, folder / "articles", folder / "out")
        stories = {name: "".join(texts[made.get(name, name)]) for name in [*texts, *made]}
        right = {name for name, row in found.items() if is_same_story(stories[name], stories[row["duplicate_of"]])}
        print(f"{len(texts)} articles, {len(made)} reposts", end=": ")
        print(f"precision {len(right) / max(len(found), 1):.3f}, recall {len(right & made.keys()) / len(made):.3f}")

        products = link_pages(args.corpus / "swde", folder / "swde")
        false = duplicates(args.program, folder / "swde", folder / "out")
        print(f"{len(products)} pages of swde: {len(false)} duplicates")
    if args.list:
        for name in sorted(made.keys() - right):
            print("missed:", name, sum(map(len, texts[made[name]])), "characters")
        for name, row in (found | false).items():
            if name not in right:
                print("wrong:", name, row["duplicate_level"], row["duplicate_of"])


if __name__ == "__main__":
    main()
