"""Generated pages for the benchmarks of growth. Each function gives the address and HTML of a page by its number."""

import random

CHANCE = random.Random(0)
WORDS = ["".join(CHANCE.choices("bdfklmnprst", k=1) + CHANCE.choices("aeilnou", k=5)) for _ in range(5000)]
SENTENCES = [" ".join(CHANCE.choices(WORDS, k=20)).capitalize() + "." for _ in range(5000)]
MENU = "".join(f'<li><a href="/about/{word}">{word}</a></li>' for word in WORDS[:30])
Page = tuple[str, str]


def shop_page(number: int) -> Page:
    def name(item: int) -> str:
        return f"{WORDS[item % 4999].title()} {WORDS[item // 4999 % 5000]}"

    if number % 20:
        path, price = f"product/{number}", f"€{number % 90}.{number % 89:02}"
        facts = (
            f"<tr><th>Weight:</th><td>{number % 997} g</td></tr><tr><th>Maker:</th><td>{WORDS[number % 61]}</td></tr>"
        )
        text = "".join(f"<p>{SENTENCES[number * step % 4993]}</p>" for step in range(1, 9))
        main = (
            f'<h1>{name(number)}</h1><p class="price">{price}</p><div class="text">{text}</div><table>{facts}</table>'
        )
    else:
        card = '<li class="card"><a href="/product/{0}">{1}</a> <span class="stock">{2} left</span></li>'
        cards = "".join(card.format(item, name(item), item % 53) for item in range(number + 1, number + 20))
        path, main = f"shelf/{number}", f'<h2>Shelf {number}</h2><ol class="shelf">{cards}</ol>'
    return f"https://shop.example/{path}", f"<html><body><nav><ul>{MENU}</ul></nav><main>{main}</main></body></html>"


def broad_page(number: int) -> Page:
    site = number if number % 2 else number // 20 * 20
    design, values = random.Random(site), random.Random(-number)

    def block(depth: int) -> str:
        tag = design.choice(["div", "section", "article"] if depth else ["p", "h2", "span"])
        inside = "".join(block(depth - 1) for _ in range(design.randint(2, 3))) if depth else values.choice(SENTENCES)
        return f'<{tag} class="{design.choice(WORDS)}">{inside}</{tag}>'

    return f"https://site{site}.example/{number}", f"<html><body>{block(3)}</body></html>"


def framed(path: str, main: str) -> Page:
    return f"https://large.example/{path}", f"<html><body><nav><ul>{MENU}</ul></nav><main>{main}</main></body></html>"


def value(column: int, chance: random.Random) -> str:
    """Names, counts, prices and dates take turns."""
    number = chance.randrange(100_000)
    return [
        f"{WORDS[number % 4999].title()} {WORDS[number % 4993]}",
        str(number),
        f"€{number // 100}.{number % 100:02}",
        f"{1990 + number % 35}-{1 + number % 12:02}-{1 + number % 28:02}",
    ][column % 4]


def table_page(number: int, columns: int = 8, rows: int = 20) -> Page:
    chance = random.Random(number)
    head = "".join(f"<th>{word.title()}</th>" for word in WORDS[100 : 100 + columns])
    lines = ("".join(f"<td>{value(column, chance)}</td>" for column in range(columns)) for _ in range(rows))
    body = "".join(f"<tr>{line}</tr>" for line in lines)
    return framed(f"table/{number}", f"<h1>{value(0, chance)}</h1><table><tr>{head}</tr>{body}</table>")


def records_page(number: int, fields: int) -> Page:
    chance = random.Random(number)

    def record() -> str:
        return "".join(f'<div class="{WORDS[100 + field]}">{value(field, chance)}</div>' for field in range(fields))

    records = "".join(f'<li class="item">{record()}</li>' for _ in range(10))
    return framed(f"records/{number}", f"<h1>{value(0, chance)}</h1><ul>{records}</ul>")


def facts_page(number: int, facts: int) -> Page:
    chance = random.Random(number)
    lines = "".join(
        f"<tr><th>{WORDS[100 + fact].title()}:</th><td>{value(fact, chance)}</td></tr>" for fact in range(facts)
    )
    return framed(f"facts/{number}", f"<h1>{value(0, chance)}</h1><table>{lines}</table>")


def cards_page(number: int, cards: int) -> Page:
    """A card has about 350 bytes."""
    chance = random.Random(number)

    def card(item: int) -> str:
        link = f'<h3><a href="/item/{number}/{item}">{value(0, chance)}</a></h3>'
        facts = f'<span class="price">{value(2, chance)}</span> <span class="added">{value(3, chance)}</span>'
        picture = f'<img src="/pictures/{number}/{item}.jpg">'
        return f'<li class="card">{picture}{link}<p class="about">{chance.choice(SENTENCES)}</p>{facts}</li>'

    return framed(f"cards/{number}", f"<h1>{value(0, chance)}</h1><ol>{''.join(map(card, range(cards)))}</ol>")


def article_page(number: int, sections: int) -> Page:
    """A section has about 1,000 bytes."""
    chance = random.Random(number)

    def paragraph() -> str:
        link = f'<a href="/article/{chance.randrange(9999)}">{value(0, chance)}</a>'
        return f"<p>{chance.choice(SENTENCES)} {link} {chance.choice(SENTENCES)}</p>"

    text = "".join(f"<h2>{value(0, chance)}</h2>{paragraph()}{paragraph()}{paragraph()}" for _ in range(sections))
    return framed(f"article/{number}", f'<h1>{value(0, chance)}</h1><div class="text">{text}</div>')
