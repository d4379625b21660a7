//! Reads `4.5 out of 5 stars`, `8/10` and `5つ星のうち4.5`.

use super::chars::is_boundary;
use super::locale::{Kind, Language};
use super::numeral::{self, Exact};

const MAX_BYTES: usize = 80;

#[derive(Clone, Copy)]
pub(crate) struct Rating {
    pub value: Exact,
    pub best: i64,
}

impl Rating {
    /// `text` is [plain](super::plain_text).
    pub fn parse(text: &str, language: Language) -> Option<Self> {
        let [before, first, after] = numeral::split(text).filter(|_| text.len() <= MAX_BYTES)?;
        let [between, second, rest] = numeral::split(after)?;
        let between = between.trim();
        // The joint may follow a word, as in `4 stars out of 5`.
        let joint = |(at, c): (usize, char)| {
            let is_start = between[..at].chars().next_back().is_none_or(|last| is_boundary(last, c));
            if &between[at..] == "/" {
                Some(0)
            } else {
                language.whole_word(Kind::Of, &between[at..]).filter(|_| is_start)?.number()
            }
        };
        let [value, best] =
            if between.char_indices().find_map(joint)? == 0 { [first, second] } else { [second, first] };
        let rating = Self { value: Exact::parse_small(value)?, best: Exact::parse_small(best)?.whole()? };
        let is_alone = !rest.contains(char::is_numeric)
            && !before.ends_with(|c: char| c.is_ascii_alphabetic() || "-/".contains(c));
        (is_alone && rating.value.float() <= rating.best as f64).then_some(rating)
    }
}
