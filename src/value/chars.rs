//! The classes of characters that numbers and dates are spelt in, in any script.

use std::borrow::Cow;

/// The zero of each run of ten decimal digits that a living script has.
const ZEROS: [u32; 26] = [
    0x660, 0x6f0, 0x7c0, 0x966, 0x9e6, 0xa66, 0xae6, 0xb66, 0xbe6, 0xc66, 0xce6, 0xd66, 0xde6, 0xe50, 0xed0, 0xf20,
    0x1040, 0x1090, 0x17e0, 0x1810, 0x1c50, 0xa9d0, 0xabf0, 0xff10, 0x11136, 0x1e950,
];

/// The ASCII digit or sign that `c` is a form of, or else `c`.
pub(super) fn plain(c: char) -> char {
    match c {
        '\0'..='\u{9f}' => c,
        '！'..='～' => char::from((u32::from(c) - 0xfee0) as u8),
        '−' | '‐' | '‑' | '﹣' => '-',
        '’' | '٬' => '\'',
        '،' | '⹁' => ',',
        '￥' => '¥',
        '￦' => '₩',
        '￡' => '£',
        '￠' => '¢',
        _ if c.is_whitespace() => ' ',
        _ => {
            let zero = ZEROS[..ZEROS.partition_point(|&zero| zero <= c.into())].last();
            zero.and_then(|zero| char::from_digit(u32::from(c) - zero, 10)).unwrap_or(c)
        }
    }
}

/// The text in [`plain`] characters. Numbers are read from this.
pub(crate) fn plain_text(text: &str) -> Cow<'_, str> {
    match text.is_ascii() || text.chars().all(|c| plain(c) == c && !is_invisible(c)) {
        true => text.into(),
        false => text.chars().filter(|&c| !is_invisible(c)).map(plain).collect(),
    }
}

pub(super) fn is_digit(c: char) -> bool {
    c.is_ascii_digit() || (c >= '\u{660}' && plain(c).is_ascii_digit())
}

/// Marks of direction and joiners.
pub(super) fn is_invisible(c: char) -> bool {
    matches!(c, '\u{61c}' | '\u{70f}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
}

pub(super) fn is_blank(c: char) -> bool {
    c.is_whitespace() || is_invisible(c)
}

/// Letters, with the accents, viramas and tone marks that stand in words.
pub(super) fn is_letter(c: char) -> bool {
    let is_mark = || match c {
        '।'..='॰' | '৳' | '฿' | '၊' | '။' => false,
        '\u{300}'..='\u{36f}' | '\u{900}'..='\u{eff}' | '\u{1000}'..='\u{103f}' | '\u{17c9}'..='\u{17d2}' => {
            !is_digit(c)
        }
        _ => false,
    };
    c.is_alphabetic() || (!c.is_ascii() && is_mark())
}

/// Thai, Lao, Burmese, Khmer, Chinese, Japanese and Korean set words without spaces between them.
pub(super) fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' | '\u{3040}'..='\u{d7a3}')
}

/// Whether one word or number may end with `last` where `next` follows.
pub(super) fn is_boundary(last: char, next: char) -> bool {
    let are_letters = is_letter(last) && is_letter(next) && !is_unspaced(last) && !is_unspaced(next);
    !(are_letters || (is_digit(last) && is_digit(next)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn digits_of_every_script_become_ascii() {
        assert_eq!(plain_text("￥３，３５０"), "¥3,350");
        assert_eq!(plain_text("\u{200f}−١٢ ۳ ४ ๕ ৬"), "-12 3 4 5 6");
        assert_eq!(plain_text("m² ½ 十"), "m² ½ 十");
        assert!(ZEROS.is_sorted());
    }
}
