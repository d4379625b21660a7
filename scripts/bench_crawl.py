#!/usr/bin/env python3
"""Measures `unrender crawl` on a generated web of 10,000 pages, served on loopback.

focus    the share of relevant pages among the first 1,000, with --topic and breadth-first
speed    pages a second beside Scrapy (`pip install scrapy`), with delays off
workers  three processes on one PostgreSQL frontier, of which one is killed; needs psql and an empty database
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from generated_web import TOPIC, Web, is_relevant, serving

PAGES = 10_000
CONNECTIONS = 16
# It follows links and stores nothing, which favours it.
SPIDER = """
import scrapy

class Links(scrapy.Spider):
    name = "links"
    start_urls = [{seed!r}]

    def parse(self, response):
        yield from response.follow_all(response.xpath("//a/@href").getall())
"""


def crawl(program: str, web: Web, archive: Path, *flags: object) -> list[str]:
    return [program, "crawl", web.seed, "-o", str(archive), "--delay", "0", "--quiet", *map(str, flags)]


def focus(program: str, folder: Path) -> None:
    for affinity in [0.5, 0.1]:
        with serving(PAGES, folder / "log", affinity) as web:
            shares = []
            for flags in [[], ["--topic", TOPIC]]:
                web.forget()
                archive = folder / f"{affinity}-{len(flags)}.warc.gz"
                subprocess.run(crawl(program, web, archive, "--max-pages", 1000, *flags), check=True)
                shares.append(sum(map(is_relevant, web.requests())) / len(web.requests()))
        print(f"{affinity:.0%} of a relevant page's links on topic: breadth-first {shares[0]:.3f}", end=", ")
        print(f"--topic {shares[1]:.3f}, {shares[1] / shares[0]:.1f} times")


def speed(program: str, folder: Path) -> None:
    with serving(PAGES, folder / "log") as web:
        (folder / "spider.py").write_text(SPIDER.format(seed=web.seed))
        scrapy = [sys.executable, "-m", "scrapy", "runspider", str(folder / "spider.py"), "--nolog"]
        settings = ["DOWNLOAD_DELAY=0", "ROBOTSTXT_OBEY=1", "COOKIES_ENABLED=0", "TELNETCONSOLE_ENABLED=0"]
        settings += [f"CONCURRENT_REQUESTS={CONNECTIONS}", f"CONCURRENT_REQUESTS_PER_DOMAIN={CONNECTIONS}"]
        commands = {
            "Scrapy": scrapy + [f"--set={setting}" for setting in settings],
            "unrender": crawl(program, web, folder / "a.warc.gz", "--connections", CONNECTIONS),
            "unrender, default connections": crawl(program, web, folder / "b.warc.gz"),
        }
        rates = {}
        for name, command in commands.items():
            web.forget()
            start = time.perf_counter()
            subprocess.run(command, check=True)
            rates[name] = PAGES / (time.perf_counter() - start)
            if len(set(web.requests())) != PAGES:
                sys.exit(f"{name} missed pages")
            print(f"{name}: {rates[name]:.0f} pages a second, {rates[name] / rates['Scrapy']:.1f} times Scrapy")


def workers(program: str, folder: Path, frontier: str) -> None:
    with serving(PAGES, folder / "log") as web:
        flags = ["--frontier", frontier, "--threads", "4", "--connections", "12"]
        start = time.perf_counter()
        victim = subprocess.Popen(crawl(program, web, folder / "0.warc.gz", *flags))
        while not web.requests() and victim.poll() is None:
            time.sleep(0.01)
        others = [subprocess.Popen(crawl(program, web, folder / f"{number}.warc.gz", *flags)) for number in (1, 2)]
        while len(web.requests()) < PAGES // 3 and victim.poll() is None:
            time.sleep(0.05)
        victim.kill()
        victim.wait()
        query = "SELECT url FROM unrender_crawl.urls WHERE state = 'held' AND archive = 1 FOR UPDATE"
        urls = subprocess.check_output(["psql", "-Atc", query, frontier], text=True).split()
        held = {int(url.rpartition("/")[2]) for url in urls}
        statuses = [worker.wait() for worker in others]
        counts = Counter(web.requests())
    twice = {number for number, count in counts.items() if count > 1}
    print(f"{len(counts)} of {PAGES} pages fetched in {time.perf_counter() - start:.0f} s", end="; ")
    print(
        f"the killed worker held {len(held)}; fetched twice: {len(twice & held)} of those, {len(twice - held)} others"
    )
    if any(statuses) or len(counts) < PAGES or twice - held:
        sys.exit("the workers did not share the crawl rightly")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=["focus", "speed", "workers"])
    parser.add_argument("--program", default="target/release/unrender")
    parser.add_argument("--frontier", metavar="postgres://...")
    args = parser.parse_args()
    if args.measure == "workers" and not args.frontier:
        parser.error("workers needs --frontier")
    with tempfile.TemporaryDirectory() as folder:
        if args.measure == "workers":
            workers(args.program, Path(folder), args.frontier)
        else:
            {"focus": focus, "speed": speed}[args.measure](args.program, Path(folder))


if __name__ == "__main__":
    main()
