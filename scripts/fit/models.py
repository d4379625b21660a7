"""Fits each model once for each fold, without that fold's sites, and once on all of them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
from evidence import Column, Evidence, Features, List
from gather import FOLDS, fold_of
from measures import name_words
from offers import Offer
from scipy.sparse import csr_array
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

FOLDERS = [*map(str, range(FOLDS)), "all"]
HEADER = "# Made by scripts/fit.\n"
VOCABULARY = Path(__file__).resolve().parents[2] / "src/text/words/vocabulary.txt"
# A word that fewer sites have serves those sites, and no others.
LEAST_SITES = 4
LEAST_WEIGHT = 0.1
FOREST = {"objective": "cross_entropy", "learning_rate": 0.08, "num_leaves": 14, "min_data_in_leaf": 25}
FOREST |= {
    "feature_fraction": 0.5,
    "lambda_l2": 5,
    "max_bin": 63,
    "deterministic": True,
    "num_threads": 2,
    "verbose": -1,
}
# More of these never speaks against a list or a column, whatever a few sites suggest.
RISING = {"lead", "share", "own_share", "beside_passage", "words_main", "words_table", "words_fact", "words_lead"}
RISING |= {
    "has_caption",
    "has_header",
    "fills_cell",
    "fill",
    "concept",
    "equal",
    "is_meant",
    "in_vocabulary",
    "captions_in_box",
}
RISING |= {
    "like_caption",
    "like_key",
    "like_class",
    "like_kept",
    "like_best_name",
    "name_fit",
    "kin",
    "is_form",
    "has_form",
}
RISING |= {"closeness", "form", "support", "fact", "promise", "like_label", "in_before", "concept_of_values", "by_word"}
FALLING = {"unexpected", "unmet", "repeats", "behind_closeness"}


@dataclass
class Example:
    site: str
    features: Features
    target: Any
    weight: float = 1.0


def by_site(examples: Iterable[Example]) -> list[Example]:
    """A site with many columns counts more than one with few, but far from in proportion."""
    listed = list(examples)
    sizes = Counter(example.site for example in listed)
    usual = float(np.median(list(sizes.values())))
    for example in listed:
        example.weight *= min(1.0, (2 * usual / sizes[example.site]) ** 0.5)
    return listed


def importance(column: Column) -> float:
    """Most labelled sites have a page or two, and most users bring many."""
    pages = column.features.get("pages", 0)
    return 1.0 if "of_record" in column.features else 3.5 if pages >= 7 else 1.2 if pages >= 2 else 0.6


def fact_label(column: Column) -> tuple[bool, float] | None:
    if column.labelled_as:
        return True, importance(column) * (0.4 if column.fact is None else 1.0)
    return None if column.fact is None else (column.fact >= 0, importance(column))


def lead_label(column: Column) -> tuple[float, float]:
    """A site's truth has only a few of its fields, so a column that it lacks may lead all the same."""
    if column.labelled_as:
        return 1.0, 2.0 * importance(column)
    target = 0.15 if column.is_other_spelling else 0.5 * column.is_core
    return target, importance(column) * (0.15 if column.fact is None else 1.0)


def concepts() -> dict[str, list[str]]:
    """Each name of the vocabulary, with the labels' words for it."""
    lines = [
        line.split("|")[0].replace(":", "").split()
        for line in VOCABULARY.read_text("utf-8").splitlines()
        if not line.startswith("#")
    ]
    return {line[0]: line for line in lines}


def concept_of(column: Column, meanings: dict[str, str]) -> str | None:
    names = column.names[:2] or ([column.field] if column.field else [])
    known = (meanings.get("_".join(name_words(name))) for name in names)
    return next((concept for concept in known if concept), "other" if column.names else None)


def linear(examples: list[Example], strength: float) -> Iterator[tuple[list[Any], dict[str, list[float]]]]:
    """For each fold, the targets and each word's weight for each."""
    words = DictVectorizer()
    table = words.fit_transform([example.features for example in examples]).tocsc()
    sites = np.unique([example.site for example in examples], return_inverse=True)[1]
    own_folds = np.array([str(fold_of(example.site)) for example in examples])
    targets, weights = np.array([e.target for e in examples]), np.array([e.weight for e in examples])
    for folder in FOLDERS:
        seen = own_folds != folder
        by_site = csr_array(
            (np.ones(seen.sum()), (sites[seen], np.flatnonzero(seen))), (sites.max() + 1, len(examples))
        )
        common = np.flatnonzero((by_site @ table > 0).sum(axis=0) >= LEAST_SITES)
        model = LogisticRegression(C=strength, max_iter=80, tol=3e-4)
        model.fit(table[:, common].tocsr()[seen], targets[seen], weights[seen])
        found = dict(zip((words.feature_names_[word] for word in common), model.coef_.T.tolist(), strict=True))
        yield list(model.classes_), {"*": list(model.intercept_)} | found


def fit_lexicon(file: str, work: Path, fact: list[Example], lead: list[Example], name: list[Example]) -> None:
    rivals = linear(name, 2.0) if name else ((["other"], {}) for _ in FOLDERS)
    for folder, (_, facts), (_, leads), (outputs, names) in zip(
        FOLDERS, linear(fact, 0.25), linear(lead, 0.25), rivals, strict=True
    ):
        lines: dict[str, list[str]] = defaultdict(list)
        for targets, found in [(["fact"], facts), (["lead"], leads), (outputs, names)]:
            for word, row in found.items():
                pairs = zip(targets, row, strict=True)
                lines[word] += [f"{output}:{weight:.2f}" for output, weight in pairs if abs(weight) >= LEAST_WEIGHT]
        head = " ".join(["fact", "lead", "other", *(output for output in outputs if output != "other")])
        body = "".join(f"{word} {' '.join(pairs)}\n" for word, pairs in sorted(lines.items()) if pairs)
        (work / folder / file).write_text(f"{HEADER}{head}\n{body}", "utf-8")


def fit_words(evidence: Evidence, work: Path) -> None:
    meanings = {word: concept for concept, words in reversed(concepts().items()) for word in words}
    bags = [(column, dict.fromkeys(column.words, 1.0)) for column in evidence.columns]
    facts = by_site(Example(c.site, bag, *label) for c, bag in bags if (label := fact_label(c)))
    leads = by_site(Example(c.site, bag, lead_label(c)[0] > 0.2, lead_label(c)[1]) for c, bag in bags)
    named = by_site(
        Example(c.site, bag, concept, importance(c)) for c, bag in bags if (concept := concept_of(c, meanings))
    )
    counts = Counter(concept for concept, _ in {(example.target, example.site) for example in named})
    for example in (example for example in named if counts[example.target] < LEAST_SITES):
        example.target = "other"
    fit_lexicon("words.txt", work, facts, leads, named)
    lists = [(one, dict.fromkeys(one.words, 1.0)) for one in evidence.lists]
    worthy = by_site(Example(one.site, bag, one.worth) for one, bag in lists if one.worth is not None)
    mains = by_site(
        Example(one.site, bag, one.main > 0.5) for one, bag in lists if one.main is not None and is_rival(one)
    )
    fit_lexicon("list_words.txt", work, worthy, mains, [])


def is_rival(one: List) -> bool:
    """Whether it could be taken for the main list."""
    return one.features.get("lead", 0.0) > 0.03


def spell(node: dict[str, Any], names: list[str]) -> str:
    if "leaf_value" in node:
        return f"{node['leaf_value']:.3f}"
    branches = " ".join(spell(node[side], names) for side in ("left_child", "right_child"))
    return f"{names[node['split_feature']]}>{node['threshold']:.5g} {branches}"


def fit_forest(name: str, examples: list[Example], trees: int, work: Path) -> None:
    names = sorted({feature for example in examples for feature in example.features})
    table = np.array([[example.features.get(feature, 0.0) for feature in names] for example in examples])
    targets, weights = np.array([float(e.target) for e in examples]), np.array([e.weight for e in examples])
    own_folds = np.array([str(fold_of(example.site)) for example in examples])
    settings = FOREST | {"monotone_constraints": [(feature in RISING) - (feature in FALLING) for feature in names]}
    for folder in FOLDERS:
        seen = own_folds != folder
        forest = lightgbm.train(settings, lightgbm.Dataset(table[seen], targets[seen], weight=weights[seen]), trees)
        lines = [spell(tree["tree_structure"], names) + "\n" for tree in forest.dump_model()["tree_info"]]
        (work / folder / f"{name}.txt").write_text(HEADER + "".join(lines))
    print(f"{name}: {len(examples)} examples of {len({example.site for example in examples})} sites")


def name_examples(columns: list[Column]) -> Iterator[Example]:
    """A name that says more than it needs to fits less well."""
    vocabulary = concepts()
    for column in (column for column in columns if column.names or column.field):
        for name, features in column.offers:
            is_exact = name in column.names[:2] or name == column.field or name in vocabulary
            fit = 0.0 if not column.fits(name) else 1.0 if is_exact else 0.9 if name in column.names else 0.75
            yield Example(column.site, features, fit, importance(column) * (1.0 if column.names else 0.6))


def fit_forests(evidence: Evidence, work: Path) -> None:
    columns = evidence.columns
    fit_forest(
        "fact", by_site(Example(c.site, c.features, *label) for c in columns if (label := fact_label(c))), 200, work
    )
    fit_forest("lead", by_site(Example(c.site, c.features, *lead_label(c)) for c in columns), 150, work)
    fit_forest(
        "same", by_site(Example(a.site, features, a.fact == b.fact) for a, b, features in evidence.pairs), 100, work
    )
    fit_forest("name", by_site(name_examples(columns)), 150, work)
    rivals = [one for one in evidence.lists if one.main is not None and is_rival(one)]
    fit_forest("main", by_site(Example(one.site, one.features, one.main) for one in rivals), 80, work)
    judged = [one for one in evidence.lists if one.worth is not None]
    fit_forest("table", by_site(Example(one.site, one.features, one.worth) for one in judged), 60, work)


def fit_requests(offers: list[Offer], work: Path) -> None:
    def example(offer: Offer) -> Example:
        pages = offer.features.get("pages", 0)
        return Example(offer.site, offer.features, offer.fit, offer.weight * (5.0 if pages >= 7 else 1.0))

    fit_forest("want", by_site(example(offer) for offer in offers if offer.by_name), 300, work)
    fit_forest("like", by_site(example(offer) for offer in offers if not offer.by_name), 150, work)
