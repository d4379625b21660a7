#!/usr/bin/env python3
"""Measures how many values go wrong or missing without a report, when only some pages of a site change.

A SITE is a folder with `pages/` and `truth.jsonl`, whose lines have a `page` and its `fields` or `records`. Wrappers are
learnt from every second page. The others are repeated to make a job of 100 pages, of which a share is changed. A value
counts if it was found on the unchanged page. It is reported if it has a doubt, its field is lost, or its page has no
template. Needs `pip install lxml`.
"""

import argparse
import copy
import json
import random
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from job import Job, call, place
from mutations import LIST_MUTATIONS, MUTATIONS, Element, Page
from score_mutations import changed, gist, html_of, parse, read_site, showing

JOB_PAGES = 100
Cells = Counter[tuple[str, str, str]]
"""By table, field and value."""
Change = Callable[[str], tuple[str, set[tuple[str, str]]]]
"""From a page's name to its changed markup and the columns that it no longer shows."""

Trial = tuple[dict[str, str], set[tuple[str, str]], dict[str, Change]]
"""The pages to test on, the columns to look at, and the changes by name."""
Truth = dict[str, Any]


def cells_by_page(job: Job, columns: set[tuple[str, str]]) -> dict[int, Cells]:
    cells: dict[int, Cells] = defaultdict(Counter)
    for table in {table for table, _ in columns}:
        for row in job.rows(table):
            cells[place(row["_page"])].update((table, f, gist(row[f])) for t, f in columns if t == table and row[f])
    return cells


def judge(job: Job, number: int, before: Cells, after: Cells, gone: set[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    """The outcome and the field of each value."""
    doubts = {(row["table"], row["field"]) for row in job.rows("doubts") if place(row["page"]) == number}
    lost = {(row["table"], row["field"]) for row in job.rows("repairs") if row["status"] == "lost"}
    is_unmatched = job.rows("pages")[number]["status"] != "ok"
    new = Counter(key[:2] for key in (after - before).elements())
    yield from (("kept", key[1]) for key in (before & after).elements())
    for table, field, _ in (before - after).elements():
        if new[table, field] > 0:
            new[table, field] -= 1
            yield "wrong", field
        elif (table, field) in gone:
            yield "kept", field
        else:
            is_told = is_unmatched or {(table, field), (table, None)} & (doubts | lost)
            yield "reported" if is_told else "missing", field


def detail_site(site: Path, learn: Callable[[list[tuple[str, str]]], Job], seed: str) -> Trial:
    pages = read_site(site)
    taught, tested = dict(list(pages.items())[::2]), dict(list(pages.items())[1::2])
    learnt = learn([(name, html_of(page)) for name, page in taught.items()])
    hits: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    for table in learnt.tables("role", "page"):
        for row in learnt.rows(table):
            for field, value in list(taught.values())[place(row["_page"])].values.items():
                hits[field].update((table, own) for own in learnt.fields(table) if gist(row[own]) == gist(value))
    columns = {field: counts.most_common(1)[0][0] for field, counts in hits.items() if counts}
    fields = sorted(max(taught.values(), key=lambda page: len(page.holders)).holders)

    def change(kind: str) -> Change:
        def make(name: str) -> tuple[str, set[tuple[str, str]]]:
            html, removed = changed(tested[name], [kind], fields, seed)
            return html, {columns[field] for field in removed & set(columns)}

        return make

    unchanged = {name: html_of(page) for name, page in tested.items()}
    return unchanged, set(columns.values()), {kind: change(kind) for kind in MUTATIONS if fields}


def items_of(root: Element, records: list[dict[str, object]]) -> list[Element]:
    """The siblings that each show one labelled record."""
    for field in records[0]:
        values = [record.get(field) for record in records]
        texts = [value[0] if isinstance(value, list) and value else value for value in values]
        shown = [found[0] for text in texts if isinstance(text, str) and (found := showing(root, text))]
        above = Counter(up for element in set(shown) for up in element.iterancestors())
        owners = [max([one, *(up for up in one.iterancestors() if above[up] == 1)], key=size) for one in shown]
        for parent, count in Counter(owner.getparent() for owner in set(owners)).most_common(1):
            if count >= max(2, len(records) / 2):
                return [child for child in parent if child in owners]
    return []


def size(element: Element) -> int:
    return -sum(1 for _ in element.iterancestors())


def list_site(site: Path, truths: list[Truth], learn: Callable[[list[tuple[str, str]]], Job]) -> Trial:
    roots = {truth["page"]: parse(site / "pages" / truth["page"]) for truth in truths}
    unchanged = {name: html_of(Page(root, {}, {}, {})) for name, root in roots.items()}
    learnt = learn(list(unchanged.items())[::2])
    items = {truth["page"]: items_of(roots[truth["page"]], truth["records"]) for truth in truths[1::2]}
    columns = {(table, field) for table in learnt.tables("main", True) for field in learnt.fields(table)[:4]}

    def change(kind: str) -> Change:
        def make(name: str) -> tuple[str, set[tuple[str, str]]]:
            root = copy.deepcopy(roots[name])
            twins = dict(zip(roots[name].iter(), root.iter(), strict=True))
            LIST_MUTATIONS[kind]([twins[item] for item in items[name]])
            return html_of(Page(root, {}, {}, {})), set()

        return make

    tested = {name: unchanged[name] for name, found in items.items() if found}
    return tested, columns, {kind: change(kind) for kind in LIST_MUTATIONS}


def score_site(site: Path, args: argparse.Namespace, work: Path, counts: Counter[tuple[str, int, str]]) -> None:
    def learn(pages: list[tuple[str, str]]) -> Job:
        return call(args.program, work / "learnt", pages, "run")

    def apply(pages: list[tuple[str, str]], *flags: str) -> Job:
        return call(args.program, work / "applied", pages, "apply", work / "learnt" / "wrappers.json", *flags)

    truths = [json.loads(line) for line in (site / "truth.jsonl").read_bytes().splitlines()]
    lists = [truth for truth in truths if truth.get("records")]
    lists = [truth for truth in lists if truth.get("template") == lists[0].get("template")][:40]
    seed = f"{args.seed} {site.name}"
    if len(lists) < 4 and (len(truths) < 10 or not all("fields" in truth for truth in truths)):
        return
    unchanged, columns, changes = list_site(site, lists, learn) if len(lists) >= 4 else detail_site(site, learn, seed)
    names = list(unchanged)
    if not names:
        return
    before = cells_by_page(apply(list(unchanged.items()), "--no-repair"), columns)
    for kind, change in changes.items():
        for share in args.shares:
            length = JOB_PAGES if share < 100 else min(len(names), 8)
            chosen = random.Random(f"{seed} {kind} {share}").sample(range(length), share * length // 100)
            made = {number: change(names[number % len(names)]) for number in chosen}
            order = [names[number % len(names)] for number in range(length)]
            pages = [(name, made[at][0] if at in made else unchanged[name]) for at, name in enumerate(order)]
            job = apply(pages, *(["--no-repair"] if args.no_repair else []))
            after, outcomes = cells_by_page(job, columns), Counter[tuple[str, str]]()
            for number, (_, gone) in made.items():
                outcomes.update(judge(job, number, before[number % len(names)], after[number], gone))
            for (outcome, _), count in outcomes.items():
                counts[kind, share, outcome] += count
            others = (at for at in range(length) if at not in made)
            counts[kind, share, "disturbed"] += sum(after[at] != before[at % len(names)] for at in others)
            if args.verbose and (silent := {k: n for k, n in outcomes.items() if k[0] in ("wrong", "missing")}):
                print(site.name, kind, share, silent, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sites", nargs="+", type=Path, metavar="SITE")
    parser.add_argument("--program", type=Path, default=Path("target/release/unrender"))
    parser.add_argument("--seed", default="1")
    parser.add_argument("--shares", nargs="+", type=int, default=[1, 5, 20], metavar="PERCENT")
    parser.add_argument("--no-repair", action="store_true", help="measure only the checks of single pages")
    parser.add_argument("--verbose", action="store_true", help="list the fields that fail without a report")
    args = parser.parse_args()
    counts: Counter[tuple[str, int, str]] = Counter()
    for site in args.sites:
        with tempfile.TemporaryDirectory() as work:
            score_site(site, args, Path(work), counts)
    outcomes = ["kept", "reported", "wrong", "missing"]
    for kind, share in dict.fromkeys(key[:2] for key in counts):
        total = max(1, sum(counts[kind, share, outcome] for outcome in outcomes))
        shares = "  ".join(f"{outcome} {counts[kind, share, outcome] / total:.4f}" for outcome in outcomes)
        print(f"{kind:18} {share:3}%  {shares}  of {total}; other pages changed: {counts[kind, share, 'disturbed']}")


if __name__ == "__main__":
    main()
