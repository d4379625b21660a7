#!/usr/bin/env python3
"""Measures how many values survive seeded changes to a site's template, beside a fixed XPath and Scrapling.

A SITE is a folder with `pages/` and `truth.jsonl`, whose lines have a `page` and its `fields`. Wrappers are learnt from
the first 60% of up to 50 pages, and applied to the last 60%. The peers are given the labelled element on one page.
A value counts for a tool if the tool finds it on the unchanged page. Needs `pip install lxml scrapling`.
"""

import argparse
import copy
import json
import random
import re
import subprocess
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import lxml.html
from mutations import MUTATIONS, Element, Page, mutate

Values = dict[tuple[str, str], str]
"""By page and field."""
Tool = Callable[[dict[str, str]], Values]
SCRAPLING_PAGES = 2


def gist(text: object) -> str:
    return re.sub(r"\W", "", " ".join(text) if isinstance(text, list) else str(text or "")).casefold()


def spaced(element: Element) -> str:
    return " ".join(element.text_content().split())


def showing(root: Element, value: str) -> list[Element]:
    """The innermost elements that show the value and little else."""
    found = root.xpath("//body//*[not(self::script or self::option)][contains(normalize-space(), $v)]", v=value)
    inner = [element for element in found if not any(child in found for child in element)]
    return [element for element in inner if len(spaced(element)) <= len(value) + 30]


def parse(file: Path) -> Element:
    text = file.read_bytes().decode(errors="replace").encode()
    return lxml.html.document_fromstring(text, lxml.html.HTMLParser(encoding="utf-8"))


def read_site(site: Path) -> dict[str, Page]:
    pages: dict[str, Page] = {}
    shown: dict[tuple[str, str], list[Element]] = {}
    for truth in [json.loads(line) for line in (site / "truth.jsonl").read_bytes().splitlines()][:50]:
        root = parse(site / "pages" / truth["page"])
        values = {field: " ".join(labels[0].split()) for field, labels in truth["fields"].items() if len(labels) == 1}
        pages[truth["page"]] = Page(root, {}, values, {})
        shown |= {(truth["page"], field): showing(root, value) for field, value in values.items()}

    def place(element: Element) -> str:
        return " ".join(f"{up.tag}.{up.get('class')}" for up in [element, *element.iterancestors()][:3])

    for field in {field for _, field in shown}:
        places = Counter(place(one) for name in pages for one in shown.get((name, field), []))
        values_of = [page.values[field] for page in pages.values() if field in page.values]
        for number, (name, page) in enumerate(pages.items()):
            if elements := shown.get((name, field)):
                page.holders[field] = max(elements, key=lambda element: places[place(element)])
                page.decoys[field] = values_of[(number + len(values_of) // 2) % len(values_of)]
    return pages


def html_of(page: Page) -> str:
    return str(lxml.html.tostring(page.root, encoding="unicode"))


def unrender(program: Path, work: Path, taught: dict[str, Page]) -> Tool:
    def call(out: str, pages: dict[str, str], *command: str | Path) -> list[dict[str, Any]]:
        lines = "".join(
            json.dumps({"url": f"https://site.example/{name}", "html": html}) + "\n" for name, html in pages.items()
        )
        flags: list[str | Path] = ["-o", work / out, "--format", "jsonl", "--quiet"]
        subprocess.run([program, *command, "-", *flags], input=lines.encode(), check=True)
        resources = json.loads((work / out / "datapackage.json").read_bytes())["resources"]
        rows = []
        for table in (resource for resource in resources if resource.get("role") == "page"):
            for row in map(json.loads, (work / out / table["path"]).read_bytes().splitlines()):
                name = list(pages)[int(row.pop("_page").rpartition("#")[2]) - 1]
                rows.append({"": name} | {f"{table['name']}.{column}": cell for column, cell in row.items()})
        return rows

    hits: dict[str, Counter[str]] = defaultdict(Counter)
    for row in call("learnt", {name: html_of(page) for name, page in taught.items()}, "run"):
        for field, value in taught[row[""]].values.items():
            hits[field].update(column for column, cell in row.items() if gist(cell) == gist(value))
    columns = {field: counts.most_common(1)[0][0] for field, counts in hits.items() if counts}
    return lambda pages: {
        (row[""], field): gist(row.get(column))
        for row in call("applied", pages, "apply", work / "learnt" / "wrappers.json")
        for field, column in columns.items()
    }


def paths(example: Page) -> dict[str, str]:
    return {field: element.getroottree().getpath(element) for field, element in example.holders.items()}


def fixed_path(example: Page) -> Tool:
    def find(pages: dict[str, str]) -> Values:
        roots = {name: lxml.html.document_fromstring(html) for name, html in pages.items()}
        return {
            (name, field): gist(root.xpath(f"string({path})"))
            for name, root in roots.items()
            for field, path in paths(example).items()
        }

    return find


def scrapling(example: Page, work: Path) -> Tool:
    """Its own selector for the element, and its search for a like element where that finds nothing."""
    from scrapling.parser import Selector

    def select(html: str) -> Any:
        storage = {"storage_file": str(work / "scrapling.db"), "url": "https://site.example"}
        return Selector(html, url="https://site.example", adaptive=True, storage_args=storage)

    taught, selectors = select(html_of(example)), {}
    for field, path in paths(example).items():
        for element in taught.xpath(path)[:1]:
            selectors[field] = element.generate_xpath_selector
            taught.xpath(selectors[field], identifier=field, auto_save=True)

    def find(pages: dict[str, str]) -> Values:
        parsed = {name: select(html) for name, html in list(pages.items())[-SCRAPLING_PAGES:]}
        return {
            (name, field): gist(element.get_all_text())
            for name, page in parsed.items()
            for field, selector in selectors.items()
            for element in page.xpath(selector, identifier=field, adaptive=True)[:1]
        }

    return find


def changed(page: Page, names: list[str], fields: list[str], seed: str) -> tuple[str, set[str]]:
    root = copy.deepcopy(page.root)
    twins = dict(zip(page.root.iter(), root.iter(), strict=True))
    twin = Page(root, {field: twins[element] for field, element in page.holders.items()}, page.values, page.decoys)
    removed = mutate(twin, names, fields, seed)
    return html_of(twin), removed


def score_site(site: Path, arguments: argparse.Namespace, work: Path, counts: Counter[tuple[str, str, str]]) -> None:
    pages = read_site(site)
    names, share = list(pages), len(pages) * 6 // 10
    taught, tested = {name: pages[name] for name in names[:share]}, {name: pages[name] for name in names[-share:]}
    example = max(taught.values(), key=lambda page: len(page.holders))
    fields = sorted(example.holders)
    tools = {"unrender": unrender(arguments.program, work, taught), "fixed XPath": fixed_path(example)}
    tools |= {} if arguments.alone else {"Scrapling": scrapling(example, work)}

    def is_right(key: tuple[str, str], value: str) -> bool:
        page, field = tested[key[0]], key[1]
        return (
            field in fields
            and field in page.holders
            and value in (gist(page.values[field]), gist(spaced(page.holders[field])))
        )

    unchanged = {name: html_of(page) for name, page in tested.items()}
    before = {tool: {key: v for key, v in find(unchanged).items() if is_right(key, v)} for tool, find in tools.items()}
    dice = random.Random(f"{arguments.seed} {site.name}")
    trials = [[name] for name in MUTATIONS] + [dice.sample(list(MUTATIONS), 3) for _ in range(4)]
    for number, trial in enumerate(trials):
        seed, kind = f"{arguments.seed} {site.name} {number}", trial[0] if len(trial) == 1 else "three"
        made = {name: changed(page, trial, fields, seed) for name, page in tested.items()}
        for tool, find in tools.items():
            after = find({name: html for name, (html, _) in made.items()})
            verdicts: dict[str, Counter[str]] = defaultdict(Counter)
            for (name, field), old in before[tool].items():
                new, label = after.get((name, field), ""), gist(tested[name].values[field])
                # A peer gives the element's whole text, whose caption may have been reworded.
                is_kept = new == old or (old != label and new.endswith(old[old.find(label) :]))
                is_gone = field in made[name][1]
                verdicts[field]["kept" if is_kept or (is_gone and not new) else "wrong" if new else "null"] += 1
            for field, verdict in verdicts.items():
                counts.update({(kind, tool, outcome): count for outcome, count in verdict.items()})
                if arguments.verbose and tool == "unrender" and verdict["kept"] < 0.8 * verdict.total():
                    print(site.name, number, trial, field, dict(verdict), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sites", nargs="+", type=Path, metavar="SITE")
    parser.add_argument("--program", type=Path, default=Path("target/release/unrender"))
    parser.add_argument("--seed", default="1")
    parser.add_argument("--alone", action="store_true", help="leave out Scrapling, which takes most of the time")
    parser.add_argument("--verbose", action="store_true", help="list the fields that unrender loses")
    arguments = parser.parse_args()
    counts: Counter[tuple[str, str, str]] = Counter()
    for site in arguments.sites:
        with tempfile.TemporaryDirectory() as work:
            score_site(site, arguments, Path(work), counts)
    for kind in [*MUTATIONS, "three"]:
        shares = []
        for tool in dict.fromkeys(key[1] for key in counts):
            total = sum(counts[kind, tool, outcome] for outcome in ("kept", "wrong", "null"))
            shares.append(
                f"{tool} {counts[kind, tool, 'kept'] / total:.3f} ({counts[kind, tool, 'wrong'] / total:.3f} wrong)"
            )
        print(f"{kind:18}", "  ".join(shares))


if __name__ == "__main__":
    main()
