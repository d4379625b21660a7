//! Prices: one that is set in pieces is one amount, and one that is struck out is another value than the one to pay.

use super::conventions::Trait;
use super::{Scene, has_digit};
use crate::page::dom::{Flag, GIVEN_NAME, NodeId};

/// Of an element in which an amount is looked for, and of a struck one.
const MAX_LINE_BYTES: u32 = 64;
const MAX_STRUCK_BYTES: u32 = 40;
/// The languages that write a decimal point. Most others write a comma.
const WITH_POINT: [&str; 12] = ["", "en", "zh", "ja", "ko", "th", "he", "hi", "ms", "ar", "bn", "ta"];

pub(crate) fn is_currency_sign(c: char) -> bool {
    matches!(c, '$' | '¢'..='¥' | '\u{20a0}'..='\u{20c0}' | '฿' | '￥' | '＄' | '￡' | '￦' | '元' | '円' | '원')
}

/// `€`, `US$`, `CHF`, `zł`.
fn is_currency(text: &str) -> bool {
    const CODES: [&str; 36] = [
        "USD", "EUR", "GBP", "CHF", "CAD", "AUD", "NZD", "JPY", "CNY", "INR", "BRL", "MXN", "PLN", "CZK", "SEK", "NOK",
        "DKK", "HUF", "RON", "TRY", "RUB", "UAH", "ZAR", "AED", "zł", "Kč", "kr", "Ft", "lei", "TL", "руб", "грн",
        "Rs", "Rp", "RM", "Fr",
    ];
    let bare = text.trim_end_matches('.');
    (bare.len() <= 6 && CODES.contains(&bare))
        || (text.chars().nth(4).is_none() && text.contains(is_currency_sign) && !has_digit(text))
}

/// What stands before the number that ends `text`, and that number.
fn split_end(text: &str) -> (&str, &str) {
    let head = text.trim_end_matches(|c: char| c.is_ascii_digit() || ".,'’ ".contains(c));
    text.split_at(text[head.len()..].find(|c: char| c.is_ascii_digit()).map_or(text.len(), |at| head.len() + at))
}

/// Digits, perhaps in groups of three.
fn is_whole(number: &str) -> bool {
    let mut groups = number.split(|c: char| !c.is_ascii_digit());
    groups.next().is_some_and(|first| !first.is_empty()) && groups.all(|group| group.len() == 3)
}

impl Scene<'_> {
    /// Keeps buttons, styled blocks and struck amounts from running into the text beside them.
    pub(super) fn set_apart(&mut self, parent: NodeId) {
        let parts = self.parts(parent);
        for &part in &parts {
            if self.has(part, Trait::Button) || self.has(part, Trait::Block) {
                self.dom.flag(part, Flag::Apart);
            }
            if !self.has(part, Trait::Struck) || !self.is_amount(part) {
                continue;
            }
            if parts.len() == 1 && self.dom.tag(parent) == "span" {
                self.looks[parent as usize].traits.set(Trait::Struck, true);
                continue;
            }
            self.dom.flag(part, Flag::Struck);
            self.dom.flag(part, Flag::Apart);
            // The new price must look as the only price does.
            for &new in parts.iter().filter(|&&other| other != part) {
                if self.dom.tag(new) == "ins" {
                    self.dom.flag(new, Flag::Dissolved);
                }
            }
        }
    }

    fn is_amount(&self, node: NodeId) -> bool {
        let size = self.size(node);
        if size.bytes > MAX_STRUCK_BYTES || size.links > 0 || matches!(self.dom.tag(node), "td" | "th" | "tr" | "dd") {
            return false;
        }
        let text = self.text(node);
        let mut numbers = text.split(|c: char| !c.is_numeric() && !".,' ".contains(c)).filter(|run| has_digit(run));
        let is_money = text.contains(is_currency_sign) || text.split(' ').any(is_currency);
        numbers.next().is_some() && numbers.next().is_none() && (is_money || !text.contains(char::is_alphabetic))
    }

    pub(super) fn join_amount(&mut self, parent: NodeId) {
        let size = self.size(parent);
        if size.bytes > MAX_LINE_BYTES || size.texts < 2 || matches!(self.dom.tag(parent), "tr" | "tbody" | "dl" | "ul")
        {
            return;
        }
        let is_piece =
            |node: NodeId| self.size(node).links + self.size(node).images == 0 && !self.dom.is(node, Flag::Struck);
        let parts = self.parts(parent);
        if parts.len() < 2 || !parts.iter().any(|&part| is_piece(part) && self.holds_ascii_digit(part)) {
            return;
        }

        let texts: Vec<String> =
            parts.iter().map(|&part| if is_piece(part) { self.text(part) } else { String::new() }).collect();
        let found = (0..parts.len()).find_map(|at| self.amount_at(parent, &parts, &texts, at));
        let Some((first, last, amount)) = found else { return };

        let (lead, tail) = (self.raw(parts[first]), self.raw(parts[last]));
        let space = |is_there: bool| if is_there { " " } else { "" };
        let (before, after) =
            (space(lead.starts_with(char::is_whitespace)), space(tail.ends_with(char::is_whitespace)));
        let joined = self.dom.make_text(&[before, &amount, after].concat());
        self.dom.place_before(joined, parts[first]);
        self.sum_up(joined);
        let mut piece = Some(parts[first]);
        while let Some(node) = piece {
            if self.dom.attribute(node, "itemprop") == Some("price") {
                self.dom.set_attribute(parent, GIVEN_NAME, "price:");
            }
            self.hide(node);
            piece = self.dom.next(node).filter(|_| node != parts[last]);
        }
    }

    /// The first and last piece of the amount whose units are piece `at`, and its text.
    fn amount_at(
        &self,
        parent: NodeId,
        parts: &[NodeId],
        texts: &[String],
        at: usize,
    ) -> Option<(usize, usize, String)> {
        let text = |place: usize| texts.get(place).map_or("", String::as_str);
        let (head, number) = split_end(text(at));
        if number.is_empty() {
            return None;
        }
        let has_sign_before = at > 0 && head.is_empty() && is_currency(text(at - 1));
        let has_lone_mark = matches!(text(at + 1), "." | ",");
        let cents_at = at + 1 + usize::from(has_lone_mark);
        let (units, rest) =
            (number.trim_end_matches(['.', ',', ' ']), text(cents_at).trim_start_matches(['.', ',', ' ']));
        let (cents, sign) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len()));
        let marks = [&number[units.len()..], if has_lone_mark { text(at + 1) } else { "" }, text(cents_at)];
        let mark = marks.iter().find_map(|mark| mark.trim_start().chars().next().filter(|c| matches!(c, '.' | ',')));

        let has_sign_after = is_currency(sign.trim()) || is_currency(text(cents_at + 1));
        let is_money = has_sign_before
            || has_sign_after
            || head.split(' ').any(is_currency)
            || [parent, parts[at]].iter().any(|&node| self.has(node, Trait::Price));
        let is_set_as_cents = |&node: &NodeId| self.has(node, Trait::Raised) || self.has(node, Trait::Cents);
        let has_cents = cents.len() == 2
            && is_whole(units)
            && is_money
            && (sign.is_empty() || is_currency(sign.trim()) || mark.is_some())
            && (mark.is_some()
                || parts.get(cents_at).is_some_and(is_set_as_cents)
                || (has_sign_before && parts.len() == 3));

        let (mut amount, mut last) = (text(at).to_owned(), at);
        if has_cents {
            let mark = mark.unwrap_or_else(|| self.decimal_mark(units));
            (amount, last) = (format!("{head}{units}{mark}{cents}{sign}"), cents_at);
        } else if !head.is_empty()
            || !parts[at.saturating_sub(1)..parts.len().min(at + 2)].iter().all(|&part| self.is_inline(part))
        {
            return None;
        }
        if has_sign_before {
            amount = [text(at - 1), self.gap(parts[at - 1], parts[at]), &amount].concat();
        } else if is_currency(text(last + 1)) && !head.contains(is_currency_sign) && !has_digit(text(last + 2)) {
            amount = [&amount, self.gap(parts[last], parts[last + 1]), text(last + 1)].concat();
            last += 1;
        }
        let first = at - usize::from(has_sign_before);
        (first < last).then_some((first, last, amount))
    }

    /// What parts two pieces.
    fn gap(&self, first: NodeId, second: NodeId) -> &'static str {
        let between = std::iter::successors(self.dom.next(first), |&node| self.dom.next(node));
        let is_spaced = self.raw(first).ends_with(char::is_whitespace)
            || self.raw(second).starts_with(char::is_whitespace)
            || between.take_while(|&node| node != second).any(|node| !self.raw(node).is_empty());
        if is_spaced { " " } else { "" }
    }

    fn decimal_mark(&self, units: &str) -> char {
        let language = self.dom.attribute(self.dom.root(), "lang").unwrap_or_default().to_ascii_lowercase();
        let has_point = WITH_POINT.contains(&language.split(['-', '_']).next().unwrap_or_default());
        if units.contains(',') || (has_point && !units.contains('.')) { '.' } else { ',' }
    }
}
