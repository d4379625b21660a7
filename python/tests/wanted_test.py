"""Requests and edits from Python."""

import pytest
from harness import SAMPLE
from pydantic import BaseModel, Field

import unrender

SHED = SAMPLE.with_name("tool-shed")


class Tool(BaseModel):
    name: str
    price: float
    code: str = Field(description="Article number")
    in_stock: bool
    isbn: str = "none"


def test_a_model_gives_instances_of_a_job_and_of_one_page() -> None:
    tables = unrender.extract(SHED, want=Tool)
    tools = tables.instances(Tool)
    assert (len(tools), tools[0].name, tools[0].code, tools[0].isbn) == (8, "Spaten", "G-310", "none")
    assert tables.wrappers.rows((SHED / "artikel-1.html").read_bytes()).instances(Tool) == tools[:1]
    assert tables.summary.not_found == ["isbn"] and tables.summary.served[1]["column"].endswith(".price")


def test_a_row_that_the_model_refuses_names_its_page() -> None:
    class Book(BaseModel):
        name: str
        isbn: str

    with pytest.raises(ValueError, match="artikel-1.html"):
        unrender.extract(SHED, want=Book).instances(Book)


def test_names_examples_and_selectors_add_up() -> None:
    tables = unrender.extract(SHED, want=["brand"], like={"n": "g-323"}, fields={"t": "title::re(: (.*))"})
    row = tables["wanted"].to_pylist()[0]
    assert (row["n"], row["t"], row["brand"] in (SHED / "artikel-1.html").read_text()) == ("G-310", "Spaten", True)
    with pytest.raises(ValueError, match="twice"):
        unrender.extract(SHED, want=["a", "a"])
    with pytest.raises(ValueError, match="saved in them"):
        unrender.apply(tables.wrappers, SHED, want=["price"])


def test_an_edit_gives_new_wrappers() -> None:
    wrappers = unrender.learn(SAMPLE / "product")
    edited = wrappers.select("title", "price", "price_amount").drop("price").rename({"price_amount": "euros"})
    assert unrender.apply(edited, SAMPLE / "product")["product"].column_names == ["_page", "title", "euros"]
    assert "euros" not in wrappers.to_json()
