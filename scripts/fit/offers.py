"""Asks each labelled site for its fields, by name and by example, and labels the columns that are offered."""

import json
import os
import random
import subprocess
import tempfile
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import facts
import measures
import wanted
from evidence import Features, Json, digest, full_labels
from gather import MOST_PAGES, fold_of, sites
from output import Table, json_lines

SUITES = ("swde", "details", "recipes", "modern", "few", "forums", "lists", "results")
# Besides the fields of its truth, a site is asked for so many of its facts, and for so many that only others have.
OWN_FACTS, FOREIGN_FACTS = 8, 4
# Each site is asked for two of these that its pages do not name.
OF_OTHER_SUBJECTS = [
    "cuisine",
    "director",
    "engine",
    "episodes",
    "fuel_economy",
    "height",
    "bathrooms",
    "publisher",
    "team",
    "employment_type",
    "prep_time",
    "old_price",
    "postal_code",
    "voltage",
    "population",
    "transmission",
    "pages",
    "warranty",
    "capacity",
    "tuition",
]


@dataclass
class Offer:
    site: str
    wish: str
    by_name: bool
    features: Features
    fit: float
    weight: float


def truth_of(corpus: Path, site: str) -> list[Json]:
    names = {path.name for path in sorted((corpus / site / "pages").iterdir())[:MOST_PAGES]}
    pages = [page for page in json_lines(corpus / site / "truth.jsonl") if page["page"] in names]
    any_label = site.split("/")[0] in ("swde", "modern", "few")
    return [page | {"any_label": any_label} for page in pages if "fields" in page or page.get("records")]


def asked_facts(corpus: Path, site: str, own_fields: list[str]) -> dict[str, Json | None]:
    """Names with their facts, and names of other sites' facts that share no word with this site's."""
    labels, chance = full_labels(corpus), random.Random(site)
    own = labels.get(site, {}).get("facts", [])
    if not own:
        return {}
    asked: dict[str, Json | None] = {
        chance.choice(fact["names"][:2]): fact for fact in chance.sample(own, min(len(own), OWN_FACTS))
    }
    taken = {
        word[:4]
        for name in own_fields + [name for fact in own for name in fact["names"]]
        for word in measures.name_words(name)
    }
    others = [fact["names"][0] for other in labels.values() for fact in other.get("facts", []) if fact["core"]]
    foreign = [
        name
        for name in sorted(set(others)) + others[::4]
        if not taken & {word[:4] for word in measures.name_words(name)}
    ]
    return asked | dict.fromkeys(chance.sample(foreign, FOREIGN_FACTS))


def absent_names(corpus: Path, site: str) -> list[str]:
    pages = b"".join(path.read_bytes().lower() for path in sorted((corpus / site / "pages").iterdir())[:3])
    return [
        name
        for name in random.Random(site).sample(OF_OTHER_SUBJECTS, 12)
        if name.split("_")[0][:5].encode() not in pages
    ][:2]


def request(corpus: Path, site: str) -> tuple[list[Json], dict[str, str], dict[str, Json | None]]:
    """The labelled pages, the field of the truth behind each name, and the fact behind each other name."""
    truth = truth_of(corpus, site)
    if not truth or not wanted.labelled_fields(truth):
        return [], {}, {}
    named = {} if site.startswith("lists/") else wanted.own_names(truth)
    fields = named | {name: field for field, name in wanted.blank_names(truth).items()}
    lower = {name.lower() for name in fields}
    return (
        truth,
        fields,
        {
            name: fact
            for name, fact in (
                dict.fromkeys(absent_names(corpus, site)) | asked_facts(corpus, site, list(named))
            ).items()
            if name.lower() == name and name not in lower and name.isidentifier()
        },
    )


def ask(program: Path, corpus: Path, work: Path, site: str) -> None:
    (truth, fields, others), record = request(corpus, site), work / "offers" / site.replace("/", "+")
    record.write_text("")
    if not truth:
        return
    with tempfile.TemporaryDirectory() as scratch:
        (pages := Path(scratch, "pages")).mkdir()
        for path in sorted((corpus / site / "pages").iterdir())[:MOST_PAGES]:
            (pages / path.name).write_bytes(path.read_bytes())
        rows, _ = wanted.examples(truth, wanted.blank_names(truth))
        Path(scratch, "like").write_text("".join(json.dumps(row) + "\n" for row in rows))
        names = [name for name in [*fields, *others] if name not in rows[0]]
        settings = {
            "UNRENDER_EVIDENCE": str(record),
            "UNRENDER_OFFERS": "1",
            "UNRENDER_WEIGHTS": str(work / str(fold_of(site))),
        }
        command = [
            str(program),
            "run",
            str(pages),
            "-o",
            f"{scratch}/out",
            "--threads",
            "1",
            "--like",
            f"{scratch}/like",
        ]
        # It fails where the labels' values are not on the pages, and has recorded its offers all the same.
        subprocess.run(
            command + ["--want", ",".join(names)] * bool(names),
            env=os.environ | settings,
            check=False,
            capture_output=True,
        )


def field_fit(truth: list[Json], field: str, rows: list[tuple[str, list[str]]]) -> float | None:
    pages = [page for page in truth if page["page"] in {name for name, _ in rows}]
    if not pages:
        return None
    if "fields" in truth[0]:
        if not (labels := measures.present_fields(pages).get(field)):
            return None
        table = Table("", "page", False, 0, [], {}, {page: [{field: cell}] for page, cell in rows})
        matcher = measures.matcher_for(field, labels)
        return float(measures.judge_column(table, field, labels, matcher, truth[0]["any_label"]).f1)
    labelled = {
        page: [record[field] for record in records if field in record]
        for page, records in measures.record_labels(pages).items()
    }
    if not any(labelled.values()):
        return None
    matcher, free = (
        measures.Matcher(field, (label for own in labelled.values() for label in own)),
        {page: own[:45] for page, own in labelled.items()},
    )
    counts: dict[str, int] = defaultdict(int)
    found = 0
    for page, cell in (row for row in rows if row[0] in free):
        counts[page] += 1
        if (label := next((label for label in free[page] if matcher.holds(cell, label)), None)) is not None:
            free[page].remove(label)
            found += 1
    return float(measures.ratio(found, sum(min(count, len(labelled[page])) for page, count in counts.items())))


def fact_fit(labels: Json, fact: Json | None, rows: list[tuple[str, list[str]]]) -> float | None:
    cell = next((cell for page, cell in rows if page == labels["page"]), None)
    if not cell or (own := digest(" ".join(cell))) in labels.get("unsure", "").split():
        return None
    return float(fact is not None and (own in fact["digests"] if "digests" in fact else facts.holds(cell, fact)))


def read_site(corpus: Path, work: Path, site: str) -> list[Offer]:
    (truth, fields, others), offers = request(corpus, site), []
    lines = json_lines(work / "offers" / site.replace("/", "+"))
    of_records = bool(truth) and "fields" not in truth[0]
    # On the page of its example, every offer is right.
    unseen = wanted.examples(truth, wanted.blank_names(truth))[1] if truth else []
    for line in lines:
        name, is_list = line["wish"], line["list"] != 0
        if line["by_name"] and name in fields and fields[name] != name:
            continue
        if name in fields and is_list == of_records and (not is_list or line["lead"] > 0 or not line["by_name"]):
            fit, weight = field_fit(truth if line["by_name"] else unseen, fields[name], line["rows"]), 1.0
        elif name in OF_OTHER_SUBJECTS and name in others and others[name] is None:
            fit, weight = 0.0, 0.4
        elif name in others and not is_list:
            fit, weight = fact_fit(full_labels(corpus)[site], others[name], line["rows"]), 0.4
        else:
            continue
        if fit is not None:
            offers.append(Offer(site, name, line["by_name"], line["features"], fit, weight))
    return offers


def gather(program: Path, corpus: Path, work: Path) -> None:
    (work / "offers").mkdir(exist_ok=True)
    with ProcessPoolExecutor() as pool:
        list(pool.map(partial(ask, program, corpus, work), [site for site in sites(corpus) if site.startswith(SUITES)]))


def read(corpus: Path, work: Path) -> list[Offer]:
    with ProcessPoolExecutor() as pool:
        found = pool.map(
            partial(read_site, corpus, work), [site for site in sites(corpus) if site.startswith(SUITES)], chunksize=8
        )
        return [offer for offers in found for offer in offers]
