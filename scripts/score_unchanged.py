#!/usr/bin/env python3
"""Counts false repairs and doubts: wrappers are learnt from every second page of a site, and applied to the others.

A SITE is a folder of pages. One with fewer than ten is passed over, and of a large one an even sample is taken.
"""

import argparse
import shutil
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from job import Job


def applied(program: Path, site: Path, files: list[Path], scratch: Path) -> Job:
    for number, file in enumerate(files):
        copy = scratch / ("new" if number % 2 else "old") / file.relative_to(site)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)
    for command in (["run", "old", "-o", "learnt"], ["apply", "learnt/wrappers.json", "new", "-o", "applied"]):
        arguments: list[str | Path] = [program, *command, "--format", "jsonl", "--quiet"]
        subprocess.run(arguments, cwd=scratch, stderr=subprocess.DEVNULL, check=True)
    return Job.at(scratch / "applied")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sites", nargs="+", type=Path, metavar="SITE")
    parser.add_argument("--program", type=Path, default="target/release/unrender")
    parser.add_argument("--most", type=int, default=600, help="pages of a site")
    parser.add_argument("--keep", type=Path, help="a folder for the outputs")
    args = parser.parse_args()
    totals: Counter[str] = Counter()
    for site in args.sites:
        files = sorted(file for file in site.rglob("*.htm*") if file.is_file())
        if len(files) < 10:
            continue
        with tempfile.TemporaryDirectory() as scratch:
            job = applied(args.program.resolve(), site, files[:: -(-len(files) // args.most)], Path(scratch))
            findings = Counter(row["status"] for row in job.rows("repairs"))
            doubts, cells = Counter(row["reason"] for row in job.rows("doubts")), job.cells()
            if args.keep:
                shutil.copytree(job.folder, args.keep / "-".join(site.parts[-2:]), dirs_exist_ok=True)
        is_repaired = findings["repaired"] + findings["lost"] > 0
        totals.update(sites=1, repaired=is_repaired, doubts=doubts.total(), cells=cells)
        totals.update(over=doubts.total() > 0.002 * cells)
        if findings or doubts:
            print(site, dict(findings), dict(doubts), f"in {cells} cells", flush=True)
    print(f"{totals['repaired']} of {totals['sites']} unchanged sites had a field repaired or lost")
    share = totals["doubts"] / totals["cells"]
    print(f"doubts on {share:.4f} of {totals['cells']} cells, and on more than 0.002 at {totals['over']} sites")


if __name__ == "__main__":
    main()
