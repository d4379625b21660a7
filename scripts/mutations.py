"""Changes that a site makes to its template. Each is drawn once, and made in the same way on every page."""

import copy
import hashlib
import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

Element = Any  # lxml has no types of its own.
TABLE_PARTS = {"tr", "td", "th", "tbody", "thead", "li", "dd", "dt"}
OTHER_TAG = {"div": "section", "span": "em", "p": "div", "h1": "h2", "h2": "h3", "h3": "h4", "b": "strong"}
OTHER_TAG |= {"strong": "b", "ul": "ol", "font": "span", "section": "div"}


@dataclass
class Page:
    root: Element
    holders: dict[str, Element]
    """The element that shows each field."""
    values: dict[str, str]
    decoys: dict[str, str]
    """Each field's value on another page."""


def ancestor(element: Element, height: int) -> Element:
    above = [element, *(up for up in element.iterancestors() if up.tag not in ("body", "html"))]
    return above[min(height, len(above) - 1)]


def wrap(page: Page, field: str, dice: random.Random) -> None:
    target = ancestor(page.holders[field], dice.randrange(3))
    wrapper = target.makeelement("span" if target.tag in ("a", "b", "span", "font") else "div", {"class": "new-box"})
    if target.tag not in TABLE_PARTS:
        target.addprevious(wrapper)
        wrapper.tail, target.tail = target.tail, None
        wrapper.append(target)
    elif target.tag in ("td", "th", "li", "dd", "dt"):
        wrapper.text, target.text = target.text, None
        wrapper.extend(list(target))
        target.append(wrapper)


def unwrap(page: Page, field: str, dice: random.Random) -> None:
    boxes = [up for up in page.holders[field].iterancestors("div", "span") if up not in page.holders.values()]
    height = dice.randrange(2)
    if len(boxes) > height:
        boxes[height].drop_tag()


def reorder(page: Page, field: str, dice: random.Random) -> None:
    """Moves the field, with its caption, to the other end of its siblings."""
    target = ancestor(captioned(page, field), dice.randrange(2))
    parent = target.getparent()
    if parent is not None and target.tag not in ("td", "dd") and not (target.tail or "").strip():
        parent.insert(len(parent) if parent.index(target) == 0 else 0, target)


def rename_classes(page: Page, field: str, dice: random.Random) -> None:
    for element in page.root.iter("*"):
        for attribute in {"class", "id"} & set(element.attrib):
            digests = (hashlib.sha256(name.encode()).digest()[:6] for name in element.get(attribute).split())
            element.set(attribute, " ".join(bytes(97 + byte % 26 for byte in own).decode() for own in digests))


def change_tags(page: Page, field: str, dice: random.Random) -> None:
    near = [page.holders[field], *page.holders[field].iterancestors()]
    for element in [element for element in near if element.tag in OTHER_TAG][: dice.randint(1, 2)]:
        element.tag = OTHER_TAG[element.tag]


def captioned(page: Page, field: str) -> Element:
    """The smallest element around the value that opens with a few words more, or else the value's own."""
    value = page.values[field]
    for element in (ancestor(page.holders[field], height) for height in range(3)):
        lead, found, _ = " ".join(element.text_content().split()).partition(value)
        if found and 0 < len(lead.strip()) <= 30:
            return element
    return page.holders[field]


def reword(element: Element, value: str, caption: str) -> bool:
    """Replaces the words before the value, if there are any."""
    for text in element.xpath(".//text()[normalize-space()]")[:1]:
        words = " ".join(text.split())
        lead = words.partition(value)[0].strip()
        if lead and not value.startswith(lead):
            changed = caption + (":" if lead.endswith(":") else "") + " " + words.removeprefix(lead)
            setattr(text.getparent(), "tail" if text.is_tail else "text", changed)
            return True
    return False


def reword_captions(page: Page, field: str, dice: random.Random) -> None:
    reword(captioned(page, field), page.values[field], "Listed " + "".join(dice.choices("aeioulmnrst", k=6)))


def insert_look_alike(page: Page, field: str, dice: random.Random) -> None:
    """Puts a copy of the field's markup before it, with another page's value under another caption."""
    original, decoy = captioned(page, field), page.decoys[field]
    twin = copy.deepcopy(original)
    path = original.getroottree().getpath
    holder = twin.xpath("." + path(page.holders[field]).removeprefix(path(original)))
    if original.getparent() is None or not holder:
        return
    text = " ".join(holder[0].text_content().split()).replace(page.values[field], decoy)
    holder[0][:], holder[0].text, twin.tail = [], text, " "
    if not reword(twin, decoy, "Compare with"):
        twin.text = "Compare with: " + (twin.text or "")
    original.addprevious(twin)


def remove_field(page: Page, field: str, dice: random.Random) -> None:
    target = captioned(page, field)
    others = [holder for other, holder in page.holders.items() if other != field]
    if not any(holder is target or target in holder.iterancestors() for holder in others):
        target.drop_tree()
    del page.holders[field]


MUTATIONS: dict[str, Callable[[Page, str, random.Random], None]] = {
    mutation.__name__.replace("_", " "): mutation
    for mutation in [
        wrap,
        unwrap,
        reorder,
        rename_classes,
        change_tags,
        reword_captions,
        insert_look_alike,
        remove_field,
    ]
}


def mutate(page: Page, names: list[str], fields: list[str], seed: str) -> set[str]:
    """Aims each mutation at half of the fields, or at one where it removes. Returns the removed fields."""
    removed = set()
    for name in names:
        count = 1 if name in ("remove field", "rename classes") else (len(fields) + 1) // 2
        for field in random.Random(seed + name).sample(fields, count):
            removed |= {field} if name == "remove field" else set()
            if field in page.holders:
                MUTATIONS[name](page, field, random.Random(seed + name + field))
    return removed


def restyle_items(items: list[Element]) -> None:
    """Gives the items other tags and classes, inside and out."""
    for item in items:
        rename_classes(Page(item, {}, {}, {}), "", random.Random(0))
        for element in item.iter(*OTHER_TAG):
            element.tag = OTHER_TAG[element.tag]


def restyle_some_items(items: list[Element]) -> None:
    restyle_items(items[1::3])


def wrap_items(items: list[Element]) -> None:
    for item in items:
        holder = item if item.tag != "tr" else max(item, key=lambda cell: len(cell.text_content()))
        wrapper = item.makeelement("div", {"class": "new-card"})
        wrapper.text, holder.text = holder.text, None
        wrapper.extend(list(holder))
        holder.append(wrapper)


def wrap_list(items: list[Element]) -> None:
    box = next(items[0].iterancestors("table")) if items[0].tag == "tr" else items[0].getparent()
    wrap(Page(box, {"": box}, {}, {}), "", random.Random(1))


LIST_MUTATIONS: dict[str, Callable[[list[Element]], None]] = {
    mutation.__name__.replace("_", " "): mutation
    for mutation in [restyle_items, restyle_some_items, wrap_items, wrap_list]
}
