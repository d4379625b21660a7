//! Learns how an offer's texts are read as the type that was asked for. One that cannot be read is not the one meant.

use super::offer::Offer;
use crate::learn::derive::{Writing, derive};
use crate::learn::stats::share;
use crate::value::{Cut, Derived, Expression, Language, Numerals, Reading};
use crate::wrapper::request::{Ground, Kind, Wish};

/// The number in a text that has only one.
const ONLY_NUMBER: &str = r"^[^0-9]*?((?:\p{Sc}\s?)?[0-9]+(?:[.,'\x{a0}\x{202f} ][0-9]+)*(?:[kKM]\b)?)[^0-9]*$";
const SEPARATORS: [&str; 6] = ["\n", "|", "·", "•", ";", ", "];
const LEAST_TRIED: f32 = 0.02;

pub(super) fn weigh(wish: &Wish, offers: &mut [Offer<'_, '_>], language: Language) {
    for offer in offers.iter_mut().filter(|offer| offer.sureness >= LEAST_TRIED || offer.by != Ground::Name) {
        if wish.multiple == Some(true) && offer.by == Ground::Name && !offer.is_multiple() {
            split(offer);
        }
        let values: Vec<&str> = offer.values().collect();
        let is_shown = offer.judged.is_none_or(|judged| judged.column.shown().is_some());
        let read = |typed: Option<&Derived>| share(&values, |value| wish.read(value, typed).is_some());
        let typed = readings(&wish.kind, &values, Writing { language, is_shown }).into_iter().rev();
        let typed = typed.max_by(|a, b| read(Some(a)).total_cmp(&read(Some(b))));
        let is_one = wish.multiple != Some(false) || wish.kind == Kind::String || !offer.is_multiple();
        if offer.by == Ground::Name {
            offer.sureness *= read(typed.as_ref()).sqrt() * if is_one { 1.0 } else { 0.5 };
        }
        offer.typed = typed;
    }
}

/// A list that is asked for may be written as one text.
fn split(offer: &mut Offer<'_, '_>) {
    let parts_items = |mark: &&str| {
        let is_short = *mark == "\n"
            || offer.values().flat_map(|value| value.split(mark)).all(|item| item.split(' ').count() <= 6);
        is_short && share(offer.values(), |value| value.contains(mark)) >= 0.2
    };
    let Some(mark) = SEPARATORS.into_iter().find(parts_items) else { return };
    offer.portion.split = Some(mark.to_owned());
    for cell in &mut offer.cells {
        *cell = cell.iter().flat_map(|value| value.split(mark)).map(|item| item.trim().to_owned()).collect();
    }
}

/// The likeliest first.
fn readings(kind: &Kind, values: &[&str], writing: Writing) -> Vec<Derived> {
    let (kinds, cut) = match kind {
        Kind::Integer | Kind::Number => {
            (["integer", "number"], Expression::try_from(ONLY_NUMBER.to_owned()).ok().map(Cut::Matching))
        }
        Kind::Date | Kind::Datetime => (["date", "datetime"], Some(Cut::Date)),
        Kind::String | Kind::Boolean { .. } => return Vec::new(),
    };
    let typed = |values: &[&str]| {
        let mut typed = derive("", values, writing);
        // Neither end of a range is the value.
        typed.retain(|typed| kinds.contains(&typed.kind()) && !typed.name.contains("_max"));
        let plain = |typed: Derived| {
            let reading = match typed.reading {
                Reading::Utc(order) => Reading::Datetime(order),
                Reading::Integer(numerals) | Reading::Number(numerals) => {
                    Reading::Number(Numerals { end: None, ..numerals })
                }
                other => other,
            };
            Derived { name: String::new(), reading, ..typed }
        };
        typed.into_iter().map(plain).collect::<Vec<_>>()
    };
    let mut readings = typed(values);
    // Of several numbers in a text, none is the value.
    if readings.iter().filter(|typed| !typed.cuts.is_empty()).count() > 1 {
        readings.retain(|typed| typed.cuts.is_empty());
    }
    if let Some(cut) = cut {
        let parts: Vec<&str> =
            values.iter().map(|value| cut.of(value, writing.language)).filter(|part| !part.is_empty()).collect();
        let whole = typed(&parts).into_iter().filter(|typed| typed.cuts.is_empty());
        readings.extend(whole.map(|typed| Derived { cuts: vec![cut.clone()], ..typed }));
        // Digits that look like a code are a number to whoever asks for one.
        let digits = Numerals { decimal: '.', unit: String::new(), counts: None, brackets: None, end: None };
        let are_digits =
            kinds[0] == "integer" && parts.iter().all(|part| part.bytes().all(|byte| byte.is_ascii_digit()));
        let language = Some(writing.language);
        readings.extend(are_digits.then(|| Derived {
            name: String::new(),
            cuts: vec![cut],
            reading: Reading::Integer(digits),
            language,
        }));
    }
    readings
}
