"""Gives the gathered columns and lists their labels."""

import hashlib
import re
import unicodedata
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Any

import facts
import measures
from gather import BARE, sites
from output import Table, json_lines

MODEL_LABELS = Path(__file__).with_name("labels.jsonl")
LEAST_F1 = 0.75
DIGESTED_CELLS = 3

Features = dict[str, float]
Json = dict[str, Any]


@dataclass
class Column:
    site: str
    words: list[str]
    features: Features
    offers: list[tuple[str, Features]]
    fact: int | None = None
    """Its place among the facts of its table, or -1 for none of them. None if no label says."""
    is_core: bool = False
    names: list[str] = field(default_factory=list)
    labelled_as: str | None = None
    """The field of the site's truth that it holds."""
    is_other_spelling: bool = False
    """Whether another column holds its fact as the truth spells it."""

    @property
    def field(self) -> str | None:
        """The same, where the truth's names are those that people would use."""
        return (
            None
            if self.site.startswith("lists/") or re.fullmatch(r"f\d+", self.labelled_as or "")
            else self.labelled_as
        )

    def fits(self, name: str) -> bool:
        if self.names and facts.is_named(name, {"names": self.names}):
            return self.field is None or bool(measures.well_named(self.field, name))
        return not self.names and self.field is not None and bool(measures.well_named(self.field, name))


@dataclass
class List:
    site: str
    words: list[str]
    features: Features
    main: float | None = None
    worth: bool | None = None


@dataclass
class Evidence:
    columns: list[Column] = field(default_factory=list)
    pairs: list[tuple[Column, Column, Features]] = field(default_factory=list)
    lists: list[List] = field(default_factory=list)


def gist(text: str) -> str:
    return "".join(re.findall(r"[^\W_]", unicodedata.normalize("NFKC", text).casefold()))


def digest(text: str) -> str:
    """The labels name a value by this, and hold nothing of a page."""
    return hashlib.sha256(gist(text).encode()).hexdigest()[:8]


def column_digest(cells: list[list[str]]) -> str:
    return digest(" ".join([" ".join(cell) for cell in cells if cell][:DIGESTED_CELLS]))


@cache
def full_labels(corpus: Path) -> dict[str, Json]:
    return {labels["site"]: labels for labels in json_lines(MODEL_LABELS) + facts.labelled(corpus)}


def label_fact(column: Column, held: list[tuple[int, Json]]) -> None:
    if not held:
        column.fact = -1
        return
    # Two facts may have one value, and then the page's own words tell which it is.
    offered = [name for name, features in column.offers if features.get("source", 0) < 9]
    column.fact, fact = max(held, key=lambda one: any(facts.is_named(name, one[1]) for name in offered))
    column.is_core, column.names = fact["core"], fact["names"]


def label_page(table: Json, columns: list[Column], labels: Json) -> None:
    row = table["pages"].index(labels["page"])
    for column, cell in zip(columns, (recorded["cells"][row] for recorded in table["columns"]), strict=True):
        own = digest(" ".join(cell))
        if cell and own not in labels.get("unsure", "").split():
            holds = [
                own in fact["digests"] if "digests" in fact else facts.holds(cell, fact) for fact in labels["facts"]
            ]
            label_fact(column, [one for one, is_held in zip(enumerate(labels["facts"]), holds, strict=True) if is_held])


def label_list(table: Json, columns: list[Column], labels: Json) -> None:
    for column, recorded in zip(columns, table["columns"], strict=True):
        own = column_digest(recorded["cells"])
        held = [(place, fact) for place, fact in enumerate(labels["facts"]) if own in fact["digests"]]
        if held or own in labels["junk"].split():
            label_fact(column, held)


def label_fields(table: Json, columns: list[Column], truth: list[Json], any_label: bool) -> None:
    rows = {
        page: [{str(place): recorded["cells"][row] for place, recorded in enumerate(table["columns"])}]
        for row, page in enumerate(table["pages"])
    }
    cells = Table("", "page", False, 0, [], {}, rows)
    for name, labels in measures.present_fields(
        [page for page in truth if page["page"] in rows and "fields" in page]
    ).items():
        matcher = measures.matcher_for(name, labels)
        for place, column in enumerate(columns):
            if measures.judge_column(cells, str(place), labels, matcher, any_label).f1 >= LEAST_F1:
                column.labelled_as = name


def label_cells(table: Json, columns: list[Column], truth: list[Json]) -> None:
    pages = [page for page in truth if page["page"] in table["pages"] and page.get("records")]
    records = [record for page in measures.record_labels(pages).values() for record in page]
    for name, matcher in measures.record_matchers(pages).items():
        labels = [record[name] for record in records if name in record][: len(table["pages"])]
        for column, recorded in zip(columns, table["columns"], strict=True):
            cells = [cell for cell in recorded["cells"] if cell]
            found = sum(any(matcher.holds(cell, label) for cell in cells) for label in labels[:12])
            if labels and found >= 0.6 * min(12, len(labels)):
                column.labelled_as = name


def overlap(texts: list[str], records: list[measures.Record]) -> float:
    """F1 of a list's records against the labelled ones, each of which is known by its longest text."""
    texts = [gist(text) for text in texts]
    keys = [
        max((gist(text) for name, text in record.items() if "url" not in name), key=len, default="")[:60]
        for record in records
    ]
    free = list(texts)
    for key in filter(None, keys):
        if (holder := next((text for text in free if key in text), None)) is not None:
            free.remove(holder)
    return float(measures.ratio(2 * (len(texts) - len(free)), len(texts) + len(keys)))


def label_lists(site: str, line: Json, truth: list[Json], tables: dict[str, Json]) -> list[List]:
    lists, records = [], measures.record_labels([page for page in truth if page.get("records")])
    for one in line["lists"]:
        page, texts = one["records"]
        main = overlap(texts, records[page]) if page in records else None
        if any("fields" in other and not other.get("records") and other["page"] == page for other in truth):
            main = 0.0
        lists.append(
            List(site, one["words"], one["features"], main, tables.get(digest(" ".join(texts)), {}).get("worth"))
        )
    # Some labels have only a few of a page's records.
    best = max((one.main or 0.0 for one in lists), default=0.0)
    for one in lists:
        if one.main is not None and records:
            one.main = (one.main / best) ** 3 if best >= 0.2 else None
        if one.main and one.main > 0.7:
            one.worth = True
    return lists


def read_site(corpus: Path, folder: Path, site: str) -> Evidence:
    evidence, truth, labels = Evidence(), json_lines(corpus / site / "truth.jsonl"), full_labels(corpus).get(site, {})
    tables = {table["digest"]: table for table in labels.get("tables", [])}
    paths = [folder / (site + ending).replace("/", "+") for ending in ("", BARE)]
    for table in (line for path in paths if path.exists() for line in json_lines(path)):
        if "lists" in table:
            evidence.lists += label_lists(site, table, truth, tables)
            continue
        columns = [Column(site, one["words"], one["features"], one["names"]) for one in table["columns"]]
        if table["records"]:
            label_cells(table, columns, truth)
            if (known := tables.get(digest(" ".join(table["records"][1])))) and known["worth"]:
                label_list(table, columns, known)
        else:
            label_fields(table, columns, truth, site.split("/")[0] in ("swde", "modern", "few"))
            if labels.get("page") in table["pages"]:
                label_page(table, columns, labels)
        true_facts = {column.fact for column in columns if column.labelled_as and column.names}
        for column in columns:
            column.is_other_spelling = column.fact in true_facts and not column.labelled_as
            column.offers = column.offers if column.names or column.labelled_as else []
        if any(column.fact is not None or column.labelled_as for column in columns):
            evidence.columns += columns
            pairs = ((columns[one], columns[better], features) for one, better, features in table["pairs"])
            evidence.pairs += [pair for pair in pairs if pair[0].names and pair[1].names]
    return evidence


def read(corpus: Path, folder: Path) -> Evidence:
    evidence = Evidence()
    with ProcessPoolExecutor() as pool:
        for found in pool.map(partial(read_site, corpus, folder), sites(corpus), chunksize=8):
            evidence.columns += found.columns
            evidence.pairs += found.pairs
            evidence.lists += found.lists
    return evidence
