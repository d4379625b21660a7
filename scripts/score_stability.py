#!/usr/bin/env python3
"""How many names of tables and columns stay when a site has a tenth fewer pages, or a tenth more."""

import argparse
import json
import random
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LEAST_PAGES = 20


def names(program: Path, pages: list[Path]) -> set[str]:
    with tempfile.TemporaryDirectory() as out:
        subprocess.run([program, "run", *pages, "-o", out, "--quiet"], check=True, capture_output=True)
        tables = [one for one in json.loads(Path(out, "datapackage.json").read_bytes())["resources"] if "role" in one]
    fields = [(table["name"], field) for table in tables for field in table["schema"]["fields"]]
    own = {f"{table}.{one['name']}" for table, one in fields if "derivedFrom" not in one and one["name"][0] != "_"}
    return own | {table["name"] for table in tables}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sites", nargs="+", type=Path, help="folders that each have a folder of pages")
    parser.add_argument("--program", type=Path, default=ROOT / "target/quick/unrender")
    args, shares = parser.parse_args(), []
    for site in args.sites:
        pages = sorted((site / "pages").iterdir())
        if len(pages) >= LEAST_PAGES:
            fewer = sorted(random.Random(site.name).sample(pages, len(pages) - len(pages) // 10))
            of_all, of_fewer = names(args.program, pages), names(args.program, fewer)
            shares.append(2 * len(of_all & of_fewer) / (len(of_all) + len(of_fewer)))
            print(f"{shares[-1]:.2f}  {site.name}: {' '.join(sorted(of_all ^ of_fewer)[:8])}")
    print(f"{sum(shares) / len(shares):.3f} of the names stay, on {len(shares)} sites")


if __name__ == "__main__":
    main()
