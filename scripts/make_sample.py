#!/usr/bin/env python3
"""Renders two invented shops from the data below: datasets/seed-shop, with three templates, and datasets/tool-shed."""

import json
import random
import shutil
from dataclasses import dataclass
from html import escape
from pathlib import Path

SITE = Path(__file__).resolve().parent.parent / "datasets" / "seed-shop"
ORIGIN = "https://seed-shop.example"

VARIETIES = {
    "vegetables": [
        ("Ember Tomato", "Solanum lycopersicum"),
        ("Long Winter Leek", "Allium porrum"),
        ("Stubby Carrot", "Daucus carota"),
        ("Blue Ridge Kale", "Brassica oleracea"),
        ("Early Bird Pea", "Pisum sativum"),
        ("Lantern Squash", "Cucurbita maxima"),
        ("Pepperpot Radish", "Raphanus sativus"),
    ],
    "herbs": [
        ("Windowsill Basil", "Ocimum basilicum"),
        ("Slow Bolt Coriander", "Coriandrum sativum"),
        ("Feather Dill", "Anethum graveolens"),
        ("Stone Wall Thyme", "Thymus vulgaris"),
        ("Curly Parsley", "Petroselinum crispum"),
        ("Midsummer Chives", "Allium schoenoprasum"),
    ],
    "flowers": [
        ("Tall Story Sunflower", "Helianthus annuus"),
        ("Paper Moon Poppy", "Papaver rhoeas"),
        ("Copper Marigold", "Calendula officinalis"),
        ("Twilight Sweet Pea", "Lathyrus odoratus"),
        ("Harbour Cornflower", "Centaurea cyanus"),
    ],
}
HABITS = [
    "shrugs off a cold spring and keeps growing when its neighbours sulk",
    "is happy in a pot, as long as the pot never dries out for a whole day",
    "wants full sun, thin soil and very little fuss from the gardener",
    "comes up quickly, so sow a short row every other week",
    "seeds itself if you leave a few plants standing in autumn",
]
ADVICE = [
    "Cover the seed with no more soil than it is thick, and press it down with the flat of your hand.",
    "Water in the morning, at the foot of the plant, so that the leaves are dry again by nightfall.",
    "Thin the seedlings early. It feels wasteful, but crowded plants never catch up with the others.",
    "A layer of leaf mould keeps the ground cool and spares you half of the summer's weeding.",
    "Write the date on the label, because in three weeks you will not remember what went where.",
    "Keep spare seed in a closed jar in a cool cupboard, and most of it will last for three years.",
    "Set young plants outside by day for a week before you leave them out overnight.",
]
GUIDES = [
    "Sowing in a cold spring",
    "Saving your own seed",
    "Herbs for a dark kitchen",
    "What to do about slugs",
    "A first bed in one weekend",
    "Watering less and better",
]
REMARKS = [
    "This worked on our clay, though it took a week longer than you say.",
    "I tried it on a balcony and lost only two plants out of twenty.",
    "Does the same hold under glass? Ours gets very warm by May.",
    "Thank you. I had been sowing far too deep for years.",
    "We use old sacks for this, and they last about two seasons.",
    "Printed and pinned to the shed door, where I will finally see it.",
]
HANDLES = ["plot_nine", "muddyboots", "balcony_farmer", "late_frost", "compost_heap", "three_hens"]
TOOLS = ["Spaten", "Grabgabel", "Gartenschere", "Pflanzholz", "Laubrechen", "Sichel", "Handschaufel", "Astsäge"]
MAKERS = ["Eschenwerk", "Schmiede Nord", "Grünzahn"]
MONTHS = ["February", "March", "April", "May", "June"]


@dataclass
class Product:
    name: str
    species: str
    category: str
    price: str
    facts: list[tuple[str, str]]
    description: list[str]
    tags: list[str]
    stock: int


def slug(text: str) -> str:
    return text.lower().replace(" ", "-")


def invent_products(chance: random.Random) -> list[Product]:
    products = []
    for category, varieties in VARIETIES.items():
        for name, species in varieties:
            facts = [("Species", species), ("Seeds per packet", str(chance.choice([20, 50, 120, 400, 1500])))]
            facts.append(("Sow from", chance.choice(MONTHS)))
            if chance.random() < 0.6:
                facts.insert(2, ("Height", f"{chance.randrange(20, 200, 5)} cm"))
            description = [f"{name} {chance.choice(HABITS)}.", *chance.sample(ADVICE, chance.randint(1, 3))]
            tags = chance.sample(["organic", "heirloom", "easy", "for pots", "bee friendly"], chance.randint(1, 3))
            price = f"{chance.randint(1, 5)}.{chance.choice([20, 45, 75, 95])}"
            products.append(Product(name, species, category, price, facts, description, tags, chance.randint(3, 90)))
    return products


def write_page(path: str, title: str, main: str, head: str = "") -> None:
    up = "../" * path.count("/")
    menu = "".join(f'<li><a href="{up}category/{name}.html">{name.title()}</a></li>' for name in VARIETIES)
    guides = "".join(f'<li><a href="{up}guide/{slug(guide)}.html">{guide}</a></li>' for guide in GUIDES)
    target = SITE / path
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_text(
        f"""<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<title>{escape(title)} | Seed Shop</title>
<link rel="canonical" href="{ORIGIN}/{path}">
<style>body {{ font-family: sans-serif; max-width: 46em; margin: auto }} nav li {{ display: inline; margin: 1em }}</style>
<script>function toggleMenu() {{ document.querySelector("nav").classList.toggle("open"); }}</script>
{head}</head>
<body>
<header><p class="brand">Seed Shop</p><nav onclick="toggleMenu()"><ul>{menu}</ul></nav></header>
<main>
{main}
</main>
<footer><h4>Growing guides</h4><ul>{guides}</ul><p>Seed Shop is invented, and sells nothing.</p></footer>
</body>
</html>
""",
        encoding="utf-8",
    )


def write_product(product: Product, number: int) -> None:
    offer = {"@type": "Offer", "price": product.price, "priceCurrency": "EUR"}
    linked = {"@context": "https://schema.org", "@type": "Product", "name": product.name, "offers": offer}
    linked["sku"] = f"SD-{1040 + 7 * number}"
    facts = "\n".join(f"<tr><th>{caption}</th><td>{value}</td></tr>" for caption, value in product.facts)
    paragraphs = "\n".join(f"<p>{paragraph}</p>" for paragraph in product.description)
    tags = "".join(f"<li>{tag}</li>" for tag in product.tags)
    main = f"""<h1>{product.name}</h1>
<p class="price">€{product.price}</p>
<div class="description">
{paragraphs}
</div>
<table class="facts">
{facts}
</table>
<ul class="tags">{tags}</ul>
<form><input type="number" value="1"><button type="button" onclick="addToBasket()">Add to basket</button></form>
<script>function addToBasket() {{ if (window.basket) {{ window.basket.push(location.pathname); }} }}</script>"""
    head = f'<script type="application/ld+json">{json.dumps(linked)}</script>\n'
    write_page(f"product/{slug(product.name)}.html", product.name, main, head)


def write_category(name: str, products: list[Product]) -> None:
    def card(product: Product) -> str:
        warning = f'<span class="stock">Only {product.stock} left</span>' if product.stock < 30 else ""
        link = f'<a href="../product/{slug(product.name)}.html">{product.name}</a>'
        species = f'<i class="species">{product.species}</i>'
        return f'<li class="card"><h2>{link}</h2> {species} {warning} <span class="price">€{product.price}</span></li>'

    cards = "\n".join(card(product) for product in products if product.category == name)
    write_page(f"category/{name}.html", name.title(), f'<h1>{name.title()}</h1>\n<ol class="shelf">\n{cards}\n</ol>')


def write_guide(title: str, chance: random.Random) -> None:
    month, day = chance.choice(MONTHS), chance.randint(1, 20)
    comments = "\n".join(
        f'<li class="comment"><b class="author">{handle}</b> <span class="date">{day + later} {month} 2025</span>'
        f'<p class="body">{chance.choice(REMARKS)}</p></li>'
        for later, handle in enumerate(chance.sample(HANDLES, chance.randint(2, 5)), start=1)
    )
    paragraphs = "\n".join(f"<p>{paragraph}</p>" for paragraph in chance.sample(ADVICE, chance.randint(3, 6)))
    main = f"""<article>
<h1>{title}</h1>
<p class="byline">Published: {day} {month} 2025</p>
<div class="content">
{paragraphs}
</div>
</article>
<section><h3>Comments</h3><ol class="comments">
{comments}
</ol></section>"""
    write_page(f"guide/{slug(title)}.html", title, main)


def write_tool(number: int, chance: random.Random) -> None:
    """A shop that shares neither markup nor language with the first."""
    name, stock = TOOLS[number], chance.choice(["auf Lager", "auf Lager", "ausverkauft"])
    facts = {"Hersteller": chance.choice(MAKERS), "Artikelnummer": f"G-{310 + 13 * number}"}
    facts |= {"Preis": f"{chance.randint(8, 59)},{chance.choice([50, 90, 95])} €", "Verfügbarkeit": stock}
    facts["Gewicht"] = f"{chance.randrange(200, 2400, 50)} g"
    lines = "\n".join(f"<dt>{caption}:</dt><dd>{value}</dd>" for caption, value in facts.items())
    target = SITE.with_name("tool-shed") / f"artikel-{number + 1}.html"
    target.parent.mkdir(exist_ok=True)
    target.write_text(
        f"""<!DOCTYPE html>
<html lang="de">
<meta charset="utf-8">
<title>Geräteschuppen: {name}</title>
<link rel="canonical" href="https://tool-shed.example/{target.name}">
<div id="kopf"><a href="/">Geräteschuppen</a> <a href="/kontakt">Kontakt</a></div>
<div id="inhalt">
<h1>{name}</h1>
<dl>
{lines}
</dl>
</div>
<div id="fuss">Diesen Laden gibt es nicht.</div>
</html>
""",
        encoding="utf-8",
    )


def main() -> None:
    shutil.rmtree(SITE, ignore_errors=True)
    chance = random.Random(4)
    products = invent_products(chance)
    for number, product in enumerate(products):
        write_product(product, number)
    for category in VARIETIES:
        write_category(category, products)
    for guide in GUIDES:
        write_guide(guide, chance)
    for number in range(len(TOOLS)):
        write_tool(number, chance)


if __name__ == "__main__":
    main()
