#!/usr/bin/env python3
"""Writes src/value/locale/cldr.txt from the Unicode CLDR, as Babel ships it. locale/mod.rs describes the format.

Saved wrappers read their numbers and dates by this file, so a test pins it. Run this only to add to it.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Any

from babel import Locale, localedata
from babel.core import get_cldr_version, get_global
from babel.dates import tokenize_pattern
from babel.numbers import get_currency_precision, get_decimal_symbol, get_territory_currencies

TARGET = Path(__file__).resolve().parent.parent / "src" / "value" / "locale" / "cldr.txt"
TODAY = date(2025, 1, 1)
SECONDS = {"day": 86400, "hour": 3600, "minute": 60, "second": 1}
# More often a word or a brand than a currency, except at home.
WORDLIKE_CODES = {"ALL", "AMD", "CUP", "GEL", "MOP", "SOS", "TOP"}
# Like `$`, these stay signs, since a page may quote a neighbour's money.
SHARED_SIGNS = {"kr", "Rs"}
UNUSED_SCRIPTS = {"Dsrt", "Shaw"}
# A language that has so many has no one home, whose habits its bare tag would stand for.
MANY_REGIONS = 20

Entry = tuple[str, str, str]
"""A kind, a word and its meaning."""
Words = dict[tuple[str, str], str]


def plain(word: str) -> str:
    """Without the spaces, dots and invisible marks that reading skips too."""
    return "".join(c for c in word if unicodedata.category(c) not in ("Zs", "Cf") and c not in ".'’׳॰")


def letters(word: str) -> int:
    return sum(unicodedata.category(c)[0] in "LM" for c in word)


def date_patterns(locale: Locale) -> list[str]:
    return [pattern.pattern for pattern in locale.date_formats.values()]


def months(locale: Locale) -> Iterator[Entry]:
    # Hebrew and Basque join a particle to the name.
    affixes = {("", "")}
    for pattern in date_patterns(locale):
        text = "".join(
            value if isinstance(value, str) else "\0" if value[0] in "ML" else " "
            for _, value in tokenize_pattern(pattern)
        )
        affixes.update(re.findall(r"([^\s.,/()\0-]*)\0([^\s.,/()\0-]*)", text))
    for context in ("format", "stand-alone"):
        for width in ("wide", "abbreviated"):
            for number, name in locale.months[context][width].items():
                if letters(name) >= 2 or (letters(name) and not re.search(r"\d", name)):
                    yield from (("month", before + name + after, str(number)) for before, after in sorted(affixes))


def weekdays(locale: Locale) -> Iterator[Entry]:
    for width in ("wide", "abbreviated"):
        yield from (("weekday", name, "") for name in locale.days["format"][width].values())


def periods(locale: Locale) -> Iterator[Entry]:
    """The meaning is 100 times the first hour, plus the hour after the last."""
    spans = {"am": 12, "pm": 1224}
    for name, rules in locale.day_period_rules.get(None, {}).items():
        if "from" in rules[0]:
            spans[name] = rules[0]["from"] // 3600 * 100 + rules[0]["before"] // 3600
    for name, span in spans.items():
        for width in ("abbreviated", "wide", "narrow"):
            word = locale.day_periods["format"][width].get(name, "")
            if width != "narrow" or letters(word) > 1:
                yield "period", word, str(span)


def glue(locale: Locale) -> Iterator[Entry]:
    patterns = date_patterns(locale) + [locale.time_formats[width].pattern for width in ("short", "medium")]
    patterns += [re.sub(r"\{\d\}", " ", str(pattern)) for pattern in locale.datetime_formats.values()]
    literals = [value for pattern in patterns for _, value in tokenize_pattern(pattern) if isinstance(value, str)]
    literals += [locale.eras["abbreviated"][1]] if any("G" in pattern for pattern in patterns) else []
    yield from (("glue", word, "") for literal in literals for word in re.split(r"[\s,،()/:-]", literal))


def scales(locale: Locale) -> Iterator[Entry]:
    for width in ("long", "short"):
        for patterns in locale.compact_decimal_formats[width].values():
            for size, pattern in patterns.items():
                if zeros := pattern.pattern.split(";")[0].count("0"):
                    yield "scale", pattern.pattern.split(";")[0].replace("0", ""), str(len(size) - zeros)


def units(locale: Locale) -> Iterator[Entry]:
    known: dict[str, Any] = locale._data["unit_patterns"]
    for width in ("long", "short", "narrow"):
        for unit, seconds in SECONDS.items():
            for plural, pattern in known.get(f"duration-{unit}", {}).get(width, {}).items():
                if plural != "per" and plain(pattern).startswith("{0}"):
                    yield "unit", pattern.replace("{0}", ""), str(seconds)
    for style in ("standard", "unit"):
        yield "and", re.sub(r"\{\d\}|[,-]", "", locale.list_patterns.get(style, {}).get("2", "")), ""


def is_symbol(sign: str) -> bool:
    return any(unicodedata.category(c) == "Sc" for c in sign)


def home_currency(locale: Locale) -> str:
    likely = get_global("likely_subtags")
    territory = locale.territory or likely.get(str(locale), likely.get(locale.language, "")).split("_")[-1]
    return next(iter(get_territory_currencies(territory, TODAY)), "")


def signs(locale: Locale) -> Iterator[Entry]:
    """Those in letters, which mean a currency only in their own language."""
    for code in (home_currency(locale), "USD", "EUR"):
        sign = plain(locale.currency_symbols.get(code, code))
        if not is_symbol(sign) and sign not in SHARED_SIGNS and (sign != code or code in WORDLIKE_CODES):
            yield "sign", sign, code


def words(locale: Locale) -> Words:
    found: Words = {}
    for source in (months, weekdays, periods, glue, scales, units, signs):
        for kind, word, meaning in source(locale):
            key = kind, plain(word if kind == "sign" else word.lower().replace("\u0307", ""))
            if letters(word) and found.setdefault(key, meaning) != meaning and kind != "period":
                found[key] = "?"
    return found


def field_order(pattern: str) -> str:
    fields = [value[0].lower() for _, value in tokenize_pattern(pattern) if not isinstance(value, str)]
    return "".join(field for field in fields if field in "dmy")


def habits(locale: Locale) -> list[str]:
    short, long = (locale.date_formats[width].pattern for width in ("short", "long"))
    order = field_order(short)
    # Where only the numeric form opens with the year, that is ISO's influence, and holds only for its own sign.
    if order == "ymd" and field_order(long) != "ymd":
        order += next((c for c in short if c in "-/."), "")
    clock = "." if ".mm" in locale.time_formats["short"].pattern else ":"
    code = home_currency(locale)
    return [get_decimal_symbol(locale), order, clock, f"{code}|{plain(locale.currency_symbols.get(code, code))}"]


def word_lines(found: Words) -> Iterator[str]:
    kinds: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for (kind, word), meaning in found.items():
        kinds[kind][meaning].append(word)
    for kind, meanings in kinds.items():
        groups = (f"{meaning}=" * bool(meaning) + "|".join(sorted(group)) for meaning, group in meanings.items())
        yield "\t".join([kind, *groups])


def language_lines(base: Locale, variants: list[Locale]) -> Iterator[str]:
    """A language has the words of all its variants, since pages seldom name theirs. A variant has what differs."""
    own = {variant: words(variant) for variant in variants}
    shared = words(base)
    for found in own.values():
        for (kind, word), meaning in found.items():
            if kind != "sign" and not (kind == "scale" and word.isascii() and len(word) <= 2):
                shared.setdefault((kind, word), meaning)
    usual, regions = habits(base), [habits(variant) for variant in variants if variant.territory]
    for place in (0, 1):
        if 3 * sum(region[place] != usual[place] for region in regions) > len(regions) >= MANY_REGIONS:
            usual[place] += "?"
    yield "\t".join([f"@{base}", *usual])
    yield from word_lines(shared)
    by_tag: dict[str, list[Locale]] = defaultdict(list)
    for variant in variants:
        by_tag[f"{base}-{variant.territory or variant.script}"].append(variant)
    for tag, scripts in by_tag.items():
        differing = {key: meaning for one in scripts for key, meaning in own[one].items() if shared.get(key) != meaning}
        if differing or habits(scripts[0]) != usual:
            yield "\t".join([f"@{tag}", *habits(scripts[0])])
            yield from word_lines(differing)


def currency_lines(locales: list[Locale]) -> Iterator[str]:
    """What every language understands: the ISO codes, and the signs that have a currency symbol in them."""
    marks: dict[str, set[str]] = defaultdict(set)
    likely = get_global("likely_subtags")
    for locale in locales:
        if locale.territory and (code := home_currency(locale)):
            is_main = likely.get(f"und_{locale.territory}", "en").split("_")[0] == locale.language
            marks[code].update([get_decimal_symbol(locale)] if is_main else [])
    codes: dict[str, set[str]] = defaultdict(set)
    for locale in locales:
        for code, sign in locale.currency_symbols.items():
            if code in marks and is_symbol(sign):
                codes[plain(sign)].add(code)
    found = {("sign", code): "" for code in sorted(marks.keys() - WORDLIKE_CODES)}
    found |= {("sign", sign): min(own) if len(own) == 1 else sign for sign, own in sorted(codes.items())}
    yield "@und"
    yield from word_lines(found)
    facts = {code: f"{get_currency_precision(code)}{min(own) if len(own) == 1 else ''}" for code, own in marks.items()}
    yield from word_lines({("places", code): fact for code, fact in facts.items()})


def main() -> None:
    locales = [Locale.parse(name) for name in sorted(localedata.locale_identifiers()) if name != "root"]
    locales = [locale for locale in locales if locale.script not in UNUSED_SCRIPTS and not locale.variant]
    lines = [
        f"# Written by scripts/make_locales.py from the Unicode CLDR {get_cldr_version()}.",
        "# Copyright Unicode, Inc., under the Unicode License v3: https://www.unicode.org/license.txt",
        *currency_lines(locales),
    ]
    for base in (locale for locale in locales if str(locale) == locale.language):
        variants = [other for other in locales if other.language == base.language and other != base]
        lines += language_lines(base, variants)
    TARGET.write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
