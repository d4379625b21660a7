#!/usr/bin/env python3
"""Times `unrender distance` beside x-ted and edist, and checks every answer.

WORKLOADS is a folder of NAME.pairs.tsv files (two trees and their distance a line), and may hold join.trees with
join.withinT.tsv. Needs `pip install x-ted edist`. The program is timed as a whole process, best of five; a peer is
timed on its distance calls alone.
"""

import argparse
import importlib
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

LABEL = re.compile(r"\{([^{}]*)")
LARGE_NODES = 20_000


class Run(NamedTuple):
    cpu: float
    wall: float
    mebibytes: float
    output: str


class Tree(NamedTuple):
    labels: list[str]
    parents: list[int]
    children: list[list[int]]


def run_once(command: list[str]) -> Run:
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.read() if process.stdout else ""
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(command)}")
    return Run(usage.ru_utime + usage.ru_stime, time.perf_counter() - start, usage.ru_maxrss / 1024, output)


def best(program: str, *arguments: object, threads: int = 1) -> Run:
    command = [program, "distance", "--threads", str(threads), *map(str, arguments)]
    return min((run_once(command) for _ in range(5)), key=lambda run: run.wall)


def read_tree(text: str) -> Tree:
    tree, node = Tree([], [], []), -1
    for token in re.finditer(r"\{([^{}]*)|\}", text):
        if token[1] is None:
            node = tree.parents[node]
            continue
        if node >= 0:
            tree.children[node].append(len(tree.labels))
        tree.parents.append(node)
        node = len(tree.labels)
        tree.labels.append(token[1])
        tree.children.append([])
    return tree


def fastest_peer(file: Path, rows: list[list[str]]) -> tuple[float, str]:
    xted, edist = importlib.import_module("xted"), importlib.import_module("edist.ted")
    peers: dict[str, Callable[[Tree, Tree], object]] = {
        "edist": lambda a, b: edist.standard_ted(a.labels, a.children, b.labels, b.children)
    }
    if not file.name.startswith("shapes"):  # x-ted takes minutes on zigzags.
        peers["x-ted"] = lambda a, b: xted.x_ted_compute(a.parents, a.labels, b.parents, b.labels)
    pairs = [(read_tree(row[0]), read_tree(row[1])) for row in rows]
    times = []
    for name, distance in peers.items():
        start = time.process_time()
        for a, b in pairs:
            distance(a, b)
        times.append((time.process_time() - start, name))
    return min(times)


def race(program: str, file: Path, scratch: Path, with_peers: bool) -> None:
    text = file.read_text()
    rows = [line.split("\t") for line in text.splitlines()]
    unit = best(program, "--pairs", file)
    if unit.output.split() != [row[2] for row in rows]:
        sys.exit(f"{file}: wrong distances")
    portable = best(program, "--pairs", file, "--kernel", "portable")
    scratch.write_text(LABEL.sub(lambda label: f"{label[0]}:{1 + zlib.crc32(label[1].encode()) % 8}", text))
    weighted = best(program, "--pairs", scratch, "--weighted")
    scratch.write_text(text * 10)
    # In turns, since a machine's speed drifts.
    turns = [[best(program, "--pairs", scratch, threads=threads).wall for threads in (1, 2)] for _ in range(3)]
    gain = statistics.median(one / two for one, two in turns)
    print(f"{file.name}: {unit.cpu:.4f} s, portable {portable.cpu:.4f} s", end=", ")
    print(f"weighted {weighted.cpu / unit.cpu:.2f} times the time, two threads {gain:.2f} times the speed")
    if with_peers:
        seconds, peer = fastest_peer(file, rows)
        print(f"  {peer}: {seconds:.2f} s, {seconds / unit.cpu:.0f} times as long")


def large_pair(shape: str) -> str:
    """Two trees that differ in one label of a hundred."""
    rng = random.Random(1)
    tokens, depth = ["{r"], 0
    for node in range(LARGE_NODES // 2 if shape == "zigzag" else LARGE_NODES):
        closed = {"flat": depth, "random": min(depth, rng.choice([0, 0, 0, 1, 1, 2, 4]))}.get(shape, 0)
        tokens += ["}"] * closed + [f"{{n{rng.randrange(20)}"]
        tokens += ["{leaf", "}"] if shape == "zigzag" and node % 2 else []
        depth += 1 - closed
    for level in range(depth):
        tokens += ["{leaf", "}", "}"] if shape == "zigzag" and level % 2 else ["}"]
    edited = ["{new" if token != "}" and rng.random() < 0.01 else token for token in tokens]
    return "".join(tokens) + "}\t" + "".join(edited) + "}\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", type=Path)
    parser.add_argument("--program", default="target/release/unrender")
    parser.add_argument("--no-peers", action="store_true")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder, "pairs.tsv")
        # These come first, since a child's peak memory is never reported below its parent's.
        for shape in ["random", "flat", "deep", "zigzag"]:
            scratch.write_text(large_pair(shape))
            run = best(args.program, "--pairs", scratch)
            print(f"{shape}, {LARGE_NODES} nodes: {run.cpu:.3f} s, {run.mebibytes:.0f} MiB")
        for file in sorted(args.workloads.glob("*.pairs.tsv")):
            race(args.program, file, scratch, not args.no_peers)
    for answers in sorted(args.workloads.glob("join.within*.tsv")):
        limit = answers.stem.removeprefix("join.within")
        run = best(args.program, "--join", args.workloads / "join.trees", "--within", limit)
        if run.output != answers.read_text():
            sys.exit(f"{answers}: wrong pairs")
        print(f"join within {limit}: {run.cpu:.3f} s")


if __name__ == "__main__":
    main()
