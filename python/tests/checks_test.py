"""Doubts in Python: one page gets the checks that a job does."""

import unrender


def offer(number: int, extra: str = "") -> str:
    return f'<h1>Lot {number} of the sale</h1><div>{extra}<p class="price">${number}.50</p><p>Sold as seen.</p></div>'


def test_one_page_and_a_job_have_the_same_doubt() -> None:
    wrappers = unrender.learn({f"https://lots.example/{n}": offer(n) for n in range(10, 30)})
    url, odd = "https://lots.example/77", offer(77, '<p class="price">$3.00</p>')
    rows, tables = wrappers.rows(odd, url), unrender.apply(wrappers, {url: odd})
    assert [(doubt["field"], doubt["candidates"]) for doubt in rows.doubts] == [("price", ["$3.00", "$77.50"])]
    assert (tables["doubts"].to_pylist(), tables.summary.doubts, tables.summary.repaired) == (rows.doubts, 1, 0)
    assert wrappers.rows(offer(77), url).doubts == wrappers.rows(odd, url, check=False).doubts == []
