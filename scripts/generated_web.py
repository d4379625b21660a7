"""A generated web on loopback, for the crawler's benchmarks.

One page in ten is about astronomy. As on the real web, pages link mostly to pages of their own kind: half the links
of a relevant page lead to another. An anchor describes its target six times in ten, says nothing three times, and
misleads once. Addresses are numbers, so they tell nothing.
"""

import asyncio
import multiprocessing
import random
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import cast

TOPIC = "telescope comet galaxy"
ON_TOPIC = ["telescope", "comet", "galaxy", "orbit", "nebula", "eclipse", "planet", "observatory"]
OFF_TOPIC = ["bread", "harbour", "violin", "tractor", "election", "tennis", "pottery", "mortgage", "railway", "garden"]
NEUTRAL = ["read more", "next", "see also", "this page"]
LINKS = 10
NOT_FOUND = b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n"


def is_relevant(number: int) -> bool:
    return number % 10 == 7


def page(number: int, pages: int, filler: list[str], affinity: float) -> bytes:
    rng = random.Random(number)
    words = ON_TOPIC if is_relevant(number) else OFF_TOPIC

    def paragraph() -> str:
        return " ".join(rng.choice(words if rng.random() < 0.06 else filler) for _ in range(70)) + "."

    def link(target: int) -> str:
        kind = rng.random()
        claims_topic = is_relevant(target) != (kind < 0.1)
        subject = rng.choice(ON_TOPIC if claims_topic else OFF_TOPIC)
        anchor = rng.choice(NEUTRAL) if kind >= 0.7 else f"{subject} {rng.choice(filler)}"
        return f'<li><a href="/{target}">{anchor}</a></li>'

    def target() -> int:
        to_topic = rng.random() < (affinity if is_relevant(number) else (1 - affinity) / 9)
        return rng.randrange(pages // 10) * 10 + (7 if to_topic else rng.choice([0, 1, 2, 3, 4, 5, 6, 8, 9]))

    links = "".join(link(to) for to in [(number + 1) % pages, *(target() for _ in range(LINKS - 1))])
    title = f"{rng.choice(words)} {rng.choice(filler)}"
    aside = f"<p>Someone also mentioned a {rng.choice(ON_TOPIC)}.</p>" if rng.random() < 0.1 else ""
    text = "".join(f"<p>{paragraph()}</p>" for _ in range(8))
    body = (
        f'<!doctype html><html><head><meta charset="utf-8"><title>{title}</title></head><body>'
        f'<nav><a href="/0">Home</a></nav><article><h1>{title}</h1>{text}{aside}</article><ul>{links}</ul></body></html>'
    ).encode()
    return b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body)


def run_server(listener: socket.socket, replies: dict[bytes, bytes], log: Path) -> None:
    class Connection(asyncio.Protocol):
        def connection_made(self, transport: asyncio.BaseTransport) -> None:
            self.transport, self.received = cast(asyncio.Transport, transport), b""

        def data_received(self, data: bytes) -> None:
            self.received += data
            if self.received.endswith(b"\r\n\r\n"):
                path, self.received = self.received.split(b" ", 2)[1], b""
                if path in replies:
                    requests.write(path[1:] + b"\n")
                self.transport.write(replies.get(path, NOT_FOUND))

    async def serve() -> None:
        server = await asyncio.get_running_loop().create_server(Connection, sock=listener)
        await server.serve_forever()

    with log.open("ab", buffering=0) as requests:
        asyncio.run(serve())


class Web:
    def __init__(self, port: int, log: Path) -> None:
        self.seed, self.log = f"http://127.0.0.1:{port}/0", log

    def requests(self) -> list[int]:
        """The numbers of the pages that were asked for, in order."""
        return [int(line) for line in self.log.read_text().split()]

    def forget(self) -> None:
        self.log.write_text("")


@contextmanager
def serving(pages: int, log: Path, affinity: float = 0.5) -> Iterator[Web]:
    """`affinity` is the share of a relevant page's links that stay on the topic; at 0.1, links are blind to it."""
    rng = random.Random(0)
    filler = ["".join(rng.choice("bdfklmnprst") + rng.choice("aeiou") for _ in range(3)) for _ in range(3000)]
    replies = {b"/%d" % number: page(number, pages, filler, affinity) for number in range(pages)}
    log.touch()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = multiprocessing.get_context("fork").Process(target=run_server, args=(listener, replies, log))
        server.start()
        try:
            yield Web(listener.getsockname()[1], log)
        finally:
            server.kill()
            server.join()
