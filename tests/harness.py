"""Runs the built program as a user would, and reads its output folder."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import Page as BrowserPage

ROOT = Path(__file__).resolve().parent.parent
SAMPLE = ROOT / "datasets" / "seed-shop"
PROGRAM = Path(os.environ.get("UNRENDER", ROOT / "target" / "quick" / "unrender")).resolve()

Row = dict[str, Any]


def call(*arguments: str | Path, stdin: bytes = b"", status: int = 0) -> subprocess.CompletedProcess[bytes]:
    done = subprocess.run([PROGRAM, *arguments], input=stdin, capture_output=True, timeout=300, check=False)
    assert done.returncode == status, done.stderr.decode()
    return done


@dataclass
class Output:
    folder: Path
    stderr: str

    @property
    def resources(self) -> dict[str, Row]:
        package = json.loads((self.folder / "datapackage.json").read_bytes())
        return {resource["name"]: resource for resource in package["resources"]}

    def rows(self, table: str) -> list[Row]:
        return [json.loads(line) for line in (self.folder / self.resources[table]["path"]).read_bytes().splitlines()]

    def pages(self, status: str) -> list[Row]:
        return [page for page in self.rows("pages") if page["status"] == status]

    def reasons(self) -> list[str]:
        return [page["reason"] for page in self.pages("skipped")]

    def data(self) -> dict[str, list[Row]]:
        """The extracted tables, with addresses for page ids, since ids differ between containers."""
        urls = {page["page"]: page["url"] or page["page"] for page in self.rows("pages")}

        def neutral(row: Row) -> Row:
            return {name: urls[cell] if cell and name.endswith("_page") else cell for name, cell in row.items()}

        tables = [name for name, resource in self.resources.items() if "role" in resource]
        return {name: sorted(map(neutral, self.rows(name)), key=lambda row: row["_page"]) for name in tables}


def run(folder: Path, *arguments: str | Path, form: str = "jsonl", stdin: bytes = b"") -> Output:
    return Output(folder, call("run", *arguments, "-o", folder, "--format", form, stdin=stdin).stderr.decode())


def apply(wrappers: Path, folder: Path, *arguments: str | Path, form: str = "jsonl") -> Output:
    return Output(folder, call("apply", wrappers, *arguments, "-o", folder, "--format", form).stderr.decode())


def json_lines(pages: dict[str, str]) -> bytes:
    return "".join(json.dumps({"url": url, "html": html}) + "\n" for url, html in pages.items()).encode()


def response_record(url: str, body: bytes, headers: str = "", fields: str = "") -> bytes:
    """A WARC record, for the quirks that no installable crawler produces."""
    block = f"HTTP/1.1 200 OK\r\n{headers}\r\n".encode() + body
    header = f"WARC/1.1\r\nWARC-Type: response\r\nWARC-Target-URI: {url}\r\n{fields}Content-Length: {len(block)}"
    return header.encode() + b"\r\n\r\n" + block + b"\r\n\r\n"


def lot_page(number: int, name: str = "") -> str:
    name = name or f"Lot {number} of the spring sale"
    facts = f"<tr><th>Weight:</th><td>{number % 97 + 1} kg</td></tr><tr><th>Seller:</th><td>Farm {number}</td></tr>"
    return f'<html><body><div class="lot"><h1>{name}</h1><table class="facts">{facts}</table></div></body></html>'


def serious_findings(page: BrowserPage) -> list[str]:
    """What axe-core holds against the page as it stands. Frames show other people's pages."""
    found = Axe().run(page, options={"resultTypes": ["violations"], "iframes": False}).response["violations"]
    return [
        f"{rule['id']}: {rule['nodes'][0]['html'][:200]}" for rule in found if rule["impact"] in ("serious", "critical")
    ]
