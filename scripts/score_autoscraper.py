#!/usr/bin/env python3
"""Gives autoscraper the examples that the scorer gives `--like`, and scores it in the same way."""

import argparse
import subprocess
import sys
from pathlib import Path

from autoscraper import AutoScraper


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scorer", type=Path, help="the scorer's folder, which knows the labelled pages")
    parser.add_argument("suites", nargs="*", default=["swde", "details", "recipes", "modern"])
    args = parser.parse_args()
    sys.path.append(str(args.scorer))
    import wanted
    from output import Table, json_lines

    corpus = Path(subprocess.check_output([sys.executable, args.scorer, "--where"], text=True).strip())
    for suite in args.suites:
        scores = []
        for truth in sorted(corpus.glob(f"{suite}/*/truth.jsonl")):
            pages = [
                page | {"any_label": suite in ("swde", "modern")} for page in json_lines(truth) if "fields" in page
            ]
            names = wanted.blank_names(pages)
            (example,), judged = wanted.examples(pages, names)
            html = {
                page["page"]: (truth.parent / "pages" / page["page"]).read_text("utf-8", "replace") for page in pages
            }
            (teacher,) = html.keys() - {page["page"] for page in judged}
            scraper = AutoScraper()
            values = {name: cell if isinstance(cell, list) else [cell] for name, cell in example.items() if cell}
            scraper.build(html=html[teacher], wanted_dict=values)
            rows = {}
            for page in judged:
                # It has a way for one value and a way for a list, and gets the one that suits each example.
                one = scraper.get_result_exact(html=html[page["page"]], group_by_alias=True, unique=True)
                has_list = any(len(cell) > 1 for cell in values.values())
                many = (
                    scraper.get_result_similar(html=html[page["page"]], group_by_alias=True, unique=True)
                    if has_list
                    else {}
                )
                found = {
                    name: many.get(name, []) if len(cell) > 1 else one.get(name, [])[:1]
                    for name, cell in values.items()
                }
                rows[page["page"]] = [{name: found.get(name, []) for name in example}]
            table = Table("wanted", "wanted", False, 0, list(example), {}, rows)
            scores += [score.value for score in wanted.score_wanted(suite, table, judged, names)] if judged else []
        print(f"{suite}: {sum(scores) / len(scores):.3f} on {len(scores)} fields")


if __name__ == "__main__":
    main()
