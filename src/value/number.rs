//! Reads a text that holds one number, with a currency or a unit beside it.

use super::locale::{self, Currency};

const MAX_BYTES: usize = 48;
/// More digits than a float keeps are an identifier.
const MAX_DIGITS: usize = 15;

pub(crate) struct Quantity<'a> {
    pub numeral: &'a str,
    is_negative: bool,
    pub currency: Option<Currency>,
    /// The other words before and after the number.
    pub words: [&'a str; 2],
}

fn is_grouping(c: char) -> bool {
    matches!(c, '.' | ',' | ' ' | '\'' | '’')
}

impl<'a> Quantity<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let is_digit = |c: char| c.is_ascii_digit();
        let start = text.find(is_digit).filter(|_| text.len() <= MAX_BYTES)?;
        let end = text.rfind(is_digit)? + 1;
        let (before, after) = (&text[..start], &text[end..]);
        let is_fraction = before.strip_suffix(['.', ',']).is_some_and(|lead| !lead.ends_with(char::is_alphabetic));
        let numeral = &text[start - usize::from(is_fraction)..end];
        if !numeral.chars().all(|c| is_digit(c) || is_grouping(c))
            || text.contains(|c: char| c.is_numeric() && !is_digit(c))
        {
            return None;
        }
        let before = &before[..before.len() - usize::from(is_fraction)];
        let minus = ['-', '−'];
        let is_negative = before.starts_with(minus)
            || before.strip_suffix(minus).is_some_and(|lead| !lead.ends_with(char::is_alphanumeric));
        let trim = |words: &'a str| words.trim_matches(|c: char| c.is_whitespace() || "()[]#*+-−.,:".contains(c));
        let mut words = [trim(before), trim(after)];
        let (lead, sign) = words[0].rsplit_once(' ').unwrap_or(("", words[0]));
        let mut currency = locale::currency(sign).inspect(|_| words[0] = lead);
        let (sign, rest) = words[1].split_once([' ', '/']).unwrap_or((words[1], ""));
        // In `$12 USD` the code is the more exact.
        currency = locale::currency(sign).inspect(|_| words[1] = rest).or(currency);
        let is_code = currency.is_none() && before.trim_end_matches('-').ends_with(|c: char| c.is_ascii_alphabetic());
        (!is_code).then_some(Self { numeral, is_negative, currency, words })
    }

    /// Equal for `reply` and `replies`.
    pub fn unit(&self) -> String {
        let stems = self.words.iter().flat_map(|words| words.split_whitespace());
        stems.map(|word| word.chars().take(3).collect::<String>().to_lowercase()).collect::<Vec<_>>().join(" ")
    }

    /// The number as Rust reads it, if the numeral is well formed with this decimal mark.
    pub fn digits(&self, decimal: char) -> Option<String> {
        let (whole, fraction) = self.numeral.split_once(decimal).unwrap_or((self.numeral, ""));
        let groups: Vec<&str> = whole.split(is_grouping).collect();
        let is_grouped = match groups[..] {
            [_] => true,
            // India groups by two above the thousands.
            [first, ref middle @ .., last] => {
                (1..=3).contains(&first.len())
                    && !first.starts_with('0')
                    && last.len() == 3
                    && middle.iter().all(|group| group.len() == middle[0].len() && (2..=3).contains(&group.len()))
            }
            [] => false,
        };
        let whole = groups.concat();
        let is_number = is_grouped && !fraction.contains(is_grouping) && whole.len() + fraction.len() <= MAX_DIGITS;
        let (sign, point) = (if self.is_negative { "-" } else { "" }, if fraction.is_empty() { "" } else { "." });
        is_number.then(|| format!("{sign}{whole}{point}{fraction}"))
    }
}
