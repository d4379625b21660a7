//! Reads `PT1H10M` and `1 hr 10 min`.

use serde::{Deserialize, Serialize};

use super::cursor::Cursor;
use super::locale::{Kind, Language};
use super::numeral::{self, Exact};

const MAX_BYTES: usize = 96;
const HOUR: i64 = 3600;

/// What a column of durations counts.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum TimeUnit {
    Minutes,
    Seconds,
}

#[derive(Clone, Copy)]
pub(crate) struct Duration {
    seconds: Exact,
    /// The seconds in its last unit.
    pub finest: i64,
    /// Whether it can be nothing else. `5m` could be a length.
    pub is_certain: bool,
    /// Whether it has several units, or is in the ISO form, which may.
    pub is_compound: bool,
}

impl Duration {
    const EMPTY: Self =
        Self { seconds: Exact { digits: 0, exponent: 0 }, finest: i64::MAX, is_certain: false, is_compound: false };

    /// `text` is [plain](super::plain_text).
    pub fn parse(text: &str, language: Language) -> Option<Self> {
        let found = text.strip_prefix('P').map_or_else(|| Self::in_words(text, language), Self::iso);
        found.filter(|found| found.finest < i64::MAX)
    }

    /// Units go from large to small.
    fn and(self, numeral: &str, unit: i64) -> Option<Self> {
        let seconds = Exact::parse_small(numeral).filter(|_| unit < self.finest)?.times(unit)?;
        let is_compound = self.finest < i64::MAX;
        Some(Self { seconds: self.seconds.plus(seconds)?, finest: unit, is_certain: is_compound, is_compound })
    }

    fn iso(mut text: &str) -> Option<Self> {
        let (mut sum, mut is_clock) = (Self::EMPTY, false);
        while !text.is_empty() {
            let [before, numeral, after] = numeral::split(text).filter(|[before, ..]| matches!(*before, "" | "T"))?;
            is_clock |= before == "T";
            let unit = match (after.chars().next()?, is_clock) {
                // Years and months have no one length.
                ('Y' | 'M', false) if numeral == "0" => None,
                ('W', false) => Some(7 * 24 * HOUR),
                ('D', false) => Some(24 * HOUR),
                ('H', true) => Some(HOUR),
                ('M', true) => Some(60),
                ('S', true) => Some(1),
                _ => return None,
            };
            let numeral = numeral.strip_suffix(".000").unwrap_or(numeral);
            (sum, text) = (unit.map_or(Some(sum), |unit| sum.and(numeral, unit))?, &after[1..]);
        }
        Some(Self { is_certain: true, is_compound: true, ..sum })
    }

    fn in_words(text: &str, language: Language) -> Option<Self> {
        let (mut sum, mut cursor) = (Self::EMPTY, Cursor::new(text, 0, language));
        while !cursor.rest().is_empty() {
            let [_, numeral, _] =
                numeral::split(cursor.rest()).filter(|[before, ..]| before.is_empty() && text.len() <= MAX_BYTES)?;
            cursor.advance(numeral.len());
            let word = cursor.word(Kind::Unit);
            // `1h30` leaves out its minutes, but `08h30` and `20h30` are times of day.
            let is_short = !text.starts_with('0') && sum.seconds.float() < 6.0 * HOUR as f64;
            let implied =
                || (is_short && sum.finest == HOUR && numeral.len() == 2 && cursor.rest().is_empty()).then_some(60);
            sum = sum.and(numeral, word.map_or_else(implied, |word| word.number())?.into())?;
            sum.is_certain |= word.is_some_and(|word| word.length > 1);
            (0..2).map_while(|_| cursor.sign(".,'׳॰")).count();
            cursor.word(Kind::And);
        }
        Some(sum)
    }

    /// None if it is no whole number of them.
    pub fn count(self, unit: TimeUnit) -> Option<i64> {
        let size = if unit == TimeUnit::Minutes { 60 } else { 1 };
        self.seconds.whole().filter(|seconds| seconds % size == 0).map(|seconds| seconds / size)
    }
}
