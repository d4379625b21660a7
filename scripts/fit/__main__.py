"""Fits the weights in src/learn/fitted/weights, and scores them on sites that they did not see.

cargo build --profile quick --features fitting
pip install lightgbm scikit-learn
python3 scripts/fit target/quick/unrender ../shared/score
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

WEIGHTS = Path(__file__).resolve().parents[2] / "src/learn/fitted/weights"
SCORED = ["facts", "swde", "details", "recipes", "modern", "few", "forums", "lists", "results", "asked", "taught"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program", type=Path, help="a build with the feature `fitting`")
    parser.add_argument("scorer", type=Path, help="the scorer's folder, which knows the labelled pages")
    parser.add_argument("--work", type=Path, help="keep the evidence and each fold's weights here")
    parser.add_argument(
        "--steps", default="gather,words,gather,forests,ask,requests,ship,score", help="default: %(default)s"
    )
    args = parser.parse_args()
    sys.path.append(str(args.scorer))
    import evidence
    import gather
    import models
    import offers

    work = (args.work or Path(tempfile.mkdtemp())).resolve()
    corpus = Path(subprocess.check_output([sys.executable, args.scorer, "--where"], text=True).strip())
    for fold in models.FOLDERS:
        if not (work / fold).exists():
            shutil.copytree(WEIGHTS, work / fold)
    held_out = gather.held_out_program(args.program.resolve(), corpus, work)
    # The forests learn from what the words say of sites that those did not see, so evidence is gathered twice.
    for step in args.steps.split(","):
        if step == "gather":
            gather.gather(args.program.resolve(), corpus, work)
        elif step in ("words", "forests"):
            getattr(models, f"fit_{step}")(evidence.read(corpus, work / "evidence"), work)
        elif step == "ask":
            offers.gather(args.program.resolve(), corpus, work)
        elif step == "requests":
            models.fit_requests(offers.read(corpus, work), work)
        elif step == "ship":
            shutil.copytree(work / models.FOLDERS[-1], WEIGHTS, dirs_exist_ok=True)
        else:
            subprocess.run([sys.executable, args.scorer, *SCORED, "--program", held_out], check=True)


if __name__ == "__main__":
    main()
