"""A site that fetches its data as JSON, from the browser to tables."""

import json
import re
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from harness import ROOT, Output, apply, response_record, run
from pages import columns, main_rows, name, page_rows, sentence, town
from playwright.sync_api import Browser

COOKIE, BEARER = "c00k1e-7f3a9b21d4", "b3ar3r-55aa90ce17"
JWT = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJ2aXNpdG9yIn0.c2lnbmF0dXJl"
SHELL = f"""<!doctype html><title>Yard</title><main id=app></main><script>
const get = (path, more) => fetch(path, {{headers: {{Authorization: "Bearer {BEARER}"}}, ...more}}).then(r => r.json());
(async () => {{
  await get("/config.json"); await get("/api/session"); await get("/collect?cid={COOKIE}", {{method: "POST"}});
  const list = await get(`/api/v2/products${{location.search}}&access_token={BEARER}`);
  for (const {{id}} of list.items) await get(`/api/v2/products/${{id}}`);
  await get("/graphql", {{method: "POST", body: location.search}});
  app.innerHTML = list.items.map(item => `<p>${{item.name}}</p>`).join("");
}})()</script>"""


def product(number: int) -> dict[str, object]:
    return {
        "id": 100 + number,
        "name": name(number),
        "price": {"amount": number * 7 % 90 + 10.5, "currency": "EUR"},
        "listedAt": f"2026-03-{number + 1:02}",
        "description": f"<p>{sentence(number)}</p>",
        "maker": {"name": f"Workshop {number % 5}", "town": town(number)},
        "tags": ["oiled", "handmade", "local"][: number % 3 + 1],
        "discount": 5 if number % 4 == 0 else None,
        "reviews": [{"author": f"Reader {number}{n}", "stars": (number + n) % 5 + 1} for n in range(number % 3)],
    }


def answer(path: str, body: str) -> object:
    route, _, query = path.partition("?")
    page = int((re.findall(r"page=(\d)", query + body) or [0])[0])
    if route == "/api/v2/products":
        items = [{"id": 100 + n, "name": name(n), "inStock": n % 2 == 0} for n in range(4 * page, 4 * page + 4)]
        return {"page": page, "total": 12, "next": f"{route}?page={page + 1}&access_token={BEARER}", "items": items}
    if route.startswith("/api/v2/products/"):
        own = product(int(route[-3:]) - 100)
        return {"status": "ok", "data": own | {"viewer": COOKIE, "csrfToken": "t0k3n-1", "preview": JWT}}
    if route == "/graphql":
        edges = [{"cursor": f"c{n}", "node": {"title": f"Fair {page}-{n}", "town": town(n)}} for n in range(3)]
        return {"data": {"fairs": {"edges": edges, "pageInfo": {"hasNextPage": page < 2}}}}
    return {
        "/config.json": {"apiUrl": "/api/v2", "debug": False},
        "/api/session": {"token": JWT, "user": "visitor", "expires": 3600},
    }.get(route, {"ok": True})


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        is_page = self.path.startswith("/shop")
        body = (SHELL if is_page else json.dumps(answer(self.path, sent))).encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/html" if is_page else "application/json")
        self.send_header("Set-Cookie", f"yard={COOKIE}; HttpOnly; Path=/")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET

    def log_message(self, format: str, *args: object) -> None:
        """Keeps the tests' output short."""


@pytest.fixture(scope="module")
def shop() -> Iterator[list[str]]:
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield [f"http://127.0.0.1:{server.server_port}/shop?page={page}" for page in range(3)]
        server.shutdown()


def check_shop(output: Output) -> None:
    tables = {table: columns(output.rows(table)) for table, own in output.resources.items() if "role" in own}
    assert tables["product"]["name"] == tables["products"]["name"] == [name(number) for number in range(12)]
    assert list(tables["products"]) == ["name", "id", "in_stock"]
    assert tables["product"]["maker_town"] == [town(number) for number in range(12)]
    assert tables["product"]["description"][3] == sentence(3)
    assert tables["product"]["tags"][:2] == [["oiled"], ["oiled", "handmade"]]
    assert tables["product"]["discount"][:2] == ["5", None]
    assert [10.5, 17.5] in [cells[:2] for cells in tables["product"].values()]
    assert "status" not in tables["product"]
    assert not [column for column in output.rows("product")[0] if "_part" in column]
    assert len(tables["product_reviews"]["stars"]) == 12
    assert list(tables["fairs"]) == ["title", "town"] and len(tables["fairs"]["title"]) == 9
    assert output.reasons().count("analytics or configuration; --all-columns reads it") >= 9
    written = b"".join(file.read_bytes() for file in output.folder.rglob("*.*"))
    assert not [secret for secret in (COOKIE, BEARER, JWT, "t0k3n") if secret.encode() in written]
    assert "token or cookie was left out" in output.stderr


def test_the_documented_way_from_a_browser_to_tables(shop: list[str], tmp_path: Path) -> None:
    (script,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/json.md").read_text(), re.DOTALL)
    subprocess.run([sys.executable, "-c", script, *shop], cwd=tmp_path, check=True, timeout=120)
    check_shop(run(tmp_path / "out", tmp_path / "site.har.zip"))


@pytest.mark.parametrize(("content", "given"), [("embed", "site.har"), ("attach", "site.har"), ("attach", "")])
def test_other_kinds_of_har(shop: list[str], browser: Browser, tmp_path: Path, content: str, given: str) -> None:
    with browser.new_context(record_har_path=tmp_path / "in/site.har", record_har_content=content) as context:
        for url in shop:
            page = context.new_page()
            page.goto(url)
            page.wait_for_selector("main p")
    output = run(tmp_path / "out", tmp_path / "in" / given)
    check_shop(output)
    assert all(page["url"] for page in output.rows("pages"))


def save(folder: Path, responses: list[object]) -> Path:
    folder.mkdir(parents=True)
    for number, response in enumerate(responses):
        (folder / f"{number:03}.json").write_text(json.dumps(response, indent=number % 2 * 2 or None))
    return folder


def test_a_folder_of_files_serves_a_request_and_is_repaired(tmp_path: Path) -> None:
    first = run(tmp_path / "a", save(tmp_path / "old", [*map(product, range(24))]), "--want", "title,price,town")
    assert first.rows("wanted")[1] | {"_page": 0, "_row": 0} == {
        "_page": 0,
        "_row": 0,
        "_template": "product",
        "title": name(1),
        "price": "17.5",
        "town": town(1),
    }

    def moved(own: dict[str, object]) -> object:
        return {"result": {{"name": "label", "maker": "vendor"}.get(key, key): cell for key, cell in own.items()}}

    changed = save(tmp_path / "new", [moved(product(number)) for number in range(24)])
    second = apply(first.folder / "wrappers.json", tmp_path / "b", changed)
    assert page_rows(second) == page_rows(first)


def test_like_shapes_under_two_addresses_are_two_tables(tmp_path: Path) -> None:
    records = [
        response_record(f"https://yard.example/api/{kind}/{n}", json.dumps({"id": n, "name": f"{kind} {n}"}).encode())
        for n in range(6)
        for kind in ("teams", "authors")
    ]
    data = run(tmp_path / "out", "-", stdin=b"".join(records)).data()
    assert sorted({row["name"].split()[0] for row in rows} for rows in data.values()) in (
        [{"teams"}, {"authors"}],
        [{"authors"}, {"teams"}],
    )


def test_rows_as_arrays_and_ids_as_keys_keep_their_cells(tmp_path: Path) -> None:
    grid = {"rows": [[name(n), None if n == 1 else n, town(n)] for n in range(4)]}
    rows = main_rows(run(tmp_path / "a", save(tmp_path / "grid", [grid])))
    assert [rows[1][f"column_{place}"] for place in (1, 2, 3)] == [name(1), None, town(1)]
    keyed = {f"{4100 + n}": {"name": name(n), "town": town(n)} for n in range(4)}
    rows = main_rows(run(tmp_path / "b", save(tmp_path / "keyed", [keyed])))
    assert [(row["id"], row["name"]) for row in rows] == [(f"{4100 + n}", name(n)) for n in range(4)]


def tables_of(folder: Path, response: Callable[[int], object]) -> list[dict[str, list[object]]]:
    output = run(folder / "out", save(folder / "in", [*map(response, range(4))]))
    return [columns(output.rows(table)) for table, own in output.resources.items() if "role" in own]


def test_a_null_keeps_its_place_in_an_array(tmp_path: Path) -> None:
    (table,) = tables_of(tmp_path, lambda n: {"city": town(n), "hours": [1, 2, n + 3], "rain": [None, "", n]})
    assert (table["hours"][2], table["rain"][2]) == (["1", "2", "5"], [None, None, "2"])


def test_arrays_in_arrays_keep_their_bounds(tmp_path: Path) -> None:
    (*_, sheet) = tables_of(tmp_path / "a", lambda n: {"values": [[name(n), n, town(n)], None, [name(n + 9), 7]]})
    assert (sheet["column_2"][:2], sheet["column_3"][:2]) == (["0", "7"], [town(0), None])
    (*_, rings) = tables_of(tmp_path / "b", lambda n: {"rings": [[[n, 1], [n, 2]], [[n, 3]]]})
    assert (rings["part"][:3], rings["column_2"][:3]) == (["1", "1", "2"], ["1", "2", "3"])


def test_a_thing_keeps_keys_that_a_page_of_a_list_has_too(tmp_path: Path) -> None:
    def invoice(n: int) -> dict[str, object]:
        lines = [{"item": name(n + line), "count": line + 1} for line in range(3)]
        return {"id": n, "status": ["paid", "open"][n % 2], "total": 10 * n, "items": lines}

    own, lines = tables_of(tmp_path, invoice)
    assert (own["status"][1], own["total"][1], len(lines["item"])) == ("open", "10", 12)
    own, _ = tables_of(tmp_path / "without id", lambda n: invoice(n) | {"id": None, "buyer": name(n)})
    assert own["status"][1] == "open"


def test_fractions_of_json_are_numbers_unless_they_are_quoted_and_ambiguous(tmp_path: Path) -> None:
    rates = [1e-07, 0.1 + 0.2, 2, 1e21]
    (table,) = tables_of(tmp_path / "a", lambda n: {"name": name(n), "rate": rates[n], "mass": n + 1.125})
    assert (table["rate_number"], table["mass_number"][0]) == (rates, 1.125)
    (table,) = tables_of(tmp_path / "b", lambda n: {"name": name(n), "town": town(n), "mass": f"{n + 1}.125"})
    assert "mass_number" not in table


def test_values_under_dates_are_records(tmp_path: Path) -> None:
    (*_, days) = tables_of(tmp_path, lambda n: {"days": {f"2026-0{n + 1}-0{day}": n + day for day in (1, 2, 3)}})
    assert (len(days["id"]), days["id"][4], days["value"][4]) == (12, "2026-02-02", "3")


def test_a_list_is_named_after_its_folder_and_not_after_a_list_in_it(tmp_path: Path) -> None:
    def order(n: int) -> object:
        return {"buyer": name(n), "town": town(n), "lines": [{"item": name(n + k), "count": k} for k in range(3)]}

    save(tmp_path / "in/orders", [{"data": [order(3 * n + k) for k in range(3)]} for n in range(4)])
    save(tmp_path / "in/sales", [order(n) | {"id": n} for n in range(4)])
    output = run(tmp_path / "out", tmp_path / "in")
    assert [len(output.rows(table)) for table in ("orders", "sales", "sales_lines")] == [12, 4, 12]


def member(number: int, **more: object) -> dict[str, object]:
    return {"id": 7000 + number, "name": name(number), "town": town(number), "club": {"since": 1950 + number}} | more


def test_a_key_that_no_teacher_had_gets_a_column_or_a_note(tmp_path: Path) -> None:
    rare = {"fax": "555", "club": {"since": "?", "hall": ["Elm", "Oak"]}, "town": {"zip": "1011"}}
    prizes = [{"year": 2001, "cup": "Gold"}, {"cup": "Tin"}]
    # A stream is sampled from its first 5,000 pages.
    bodies = [json.dumps(member(n)).encode() for n in range(5200)]
    bodies += [json.dumps(member(5200, **rare)).encode(), json.dumps(member(5201, prizes=prizes)).encode()]
    records = (response_record(f"https://club.example/api/members/{n}", body) for n, body in enumerate(bodies))
    output = run(tmp_path / "out", "-", stdin=b"".join(records))
    rows = page_rows(output)
    assert [rows[5200][column] for column in ("fax", "club_hall", "town_zip")] == ["555", ["Elm", "Oak"], "1011"]
    assert (len(rows), rows[0]["fax"], rows[5201]["town"]) == (5202, None, town(5201))
    assert 'under "prizes"' in output.stderr


def test_a_key_that_one_teacher_had_gets_a_column(tmp_path: Path) -> None:
    members = [member(n, **({"fax": "555"} if n == 7 else {})) for n in range(40)]
    assert page_rows(run(tmp_path / "out", save(tmp_path / "in", members)))[7]["fax"] == "555"


def test_another_key_is_a_new_field_and_not_an_old_one(tmp_path: Path) -> None:
    old = save(tmp_path / "old", [member(n, discount=3100 + 7 * n, tags=["oak"]) for n in range(24)])
    new = save(tmp_path / "new", [member(n, weight=3100 + 7 * n, tags=["oak", "elm"]) for n in range(24, 48)])
    wrappers = run(tmp_path / "a", old).folder / "wrappers.json"
    output = apply(wrappers, tmp_path / "b", new)
    assert (page_rows(output)[0]["discount"], page_rows(output)[0]["tags"]) == (None, ["oak", "elm"])
    assert ("new_field", "weight") in [(row["status"], row["field"]) for row in output.rows("repairs")]
    assert page_rows(apply(wrappers, tmp_path / "c", new, "--add-fields"))[0]["weight"] == "3268"


def test_keys_that_say_what_their_values_do_not_are_kept(tmp_path: Path) -> None:
    (*_, days) = tables_of(tmp_path / "a", lambda n: {f"2026-05-0{day}": member(3 * n + day) for day in (1, 2, 3)})
    assert (days["key"][1], days["id"][1]) == ("2026-05-02", "7002")
    (votes,) = tables_of(tmp_path / "b", lambda n: {"name": name(n), "👍": n, "👎": n + 9})
    assert (votes["value"][1], votes["value_2"][1]) == ("1", "10")


def test_keys_that_are_data_do_not_part_a_template(tmp_path: Path) -> None:
    own, stock = tables_of(tmp_path / "a", lambda n: member(n, stock={f"SKU-41{n}{k}": k for k in range(n + 1)}))
    assert (len(own["name"]), stock["id"][:2]) == (4, ["SKU-4100", "SKU-4110"])
    (own,) = tables_of(tmp_path / "b", lambda n: member(n, uses={name(9 * n + k): "yes" for k in range(9)}))
    assert len(own["name"]) == 4


def test_records_with_an_address_and_a_plain_body_are_no_pages(tmp_path: Path) -> None:
    (rows,) = tables_of(tmp_path, lambda n: [{"url": f"/c/{n}/{k}", "body": sentence(n + k)} for k in range(3)])
    assert rows["body"][:3] == [sentence(k) for k in range(3)]


def test_a_list_that_had_one_item_takes_more_later(tmp_path: Path) -> None:
    def order(number: int, count: int) -> object:
        lines = [{"item": name(number + n), "count": n + 1} for n in range(count)]
        return {"number": number, "buyer": f"Buyer {number}", "town": town(number), "lines": lines}

    first = run(tmp_path / "a", save(tmp_path / "old", [order(number, 1) for number in range(5)]))
    second = apply(first.folder / "wrappers.json", tmp_path / "b", save(tmp_path / "new", [order(9, 3)]))
    assert [len(rows) for rows in second.data().values()] == [1, 3]


def test_broken_json_is_named_and_costs_no_other_file(tmp_path: Path) -> None:
    folder = save(tmp_path / "in", [*map(product, range(4))])
    (folder / "cut.json").write_text(json.dumps(product(5))[:60])
    (folder / "deep.json").write_text("[" * 40 + "1, 2" + "]" * 40)
    (folder / "typo.json").write_text('{\n"name": oak}')
    output = run(tmp_path / "out", folder)
    assert len(page_rows(output)) == 4
    assert [reason.split(", ")[0] for reason in output.reasons()] == [
        "unreadable: its JSON is cut off",
        "its JSON has more than 2000000 values",
        "unreadable: bad JSON in line 2",
    ]
