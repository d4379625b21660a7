#!/usr/bin/env python3
"""Counts false repairs: wrappers are learnt from every second page of a site, and applied to the others.

A SITE is a folder of pages. One with fewer than ten is passed over.
"""

import argparse
import json
import shutil
import subprocess
import tempfile
from collections import Counter
from pathlib import Path


def findings(program: str, site: Path, files: list[Path]) -> Counter[str]:
    with tempfile.TemporaryDirectory() as scratch:
        for number, file in enumerate(files):
            copy = Path(scratch, "new" if number % 2 else "old", file.relative_to(site))
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
        for command in (["run", "old", "-o", "learnt"], ["apply", "learnt/wrappers.json", "new", "-o", "applied"]):
            subprocess.run([program, *command, "--format", "jsonl", "--quiet"], cwd=scratch, check=True)
        with Path(scratch, "applied/repairs.jsonl").open(encoding="utf-8") as repairs:
            return Counter(json.loads(line)["status"] for line in repairs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sites", nargs="+", type=Path, metavar="SITE")
    parser.add_argument("--program", type=Path, default="target/release/unrender")
    args = parser.parse_args()
    tried = repaired = 0
    for site in args.sites:
        files = sorted(file for file in site.rglob("*") if file.is_file())
        if len(files) >= 10:
            found = findings(str(args.program.resolve()), site, files)
            tried += 1
            repaired += bool(found.keys() - {"new_template"})
            if found:
                print(site, dict(found))
    print(f"{repaired} of {tried} unchanged sites had a field reported or repaired")


if __name__ == "__main__":
    main()
