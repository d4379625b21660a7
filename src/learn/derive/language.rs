//! The language that a template's pages are in, as evidence for how they write numbers and dates.

use crate::learn::stats::commonest;
use crate::value::Language;

/// A site in several languages has none that speaks for a column.
const AGREEING_SHARE: f32 = 0.9;
const READ_CHARS: usize = 600;

/// From each page's declared tag and its text.
pub(crate) fn language_of<'a>(pages: impl Iterator<Item = (&'a str, &'a str)>) -> Language {
    let tag = |(declared, text): (&'a str, &str)| {
        // Themes declare English, whatever is written in them.
        let is_default = Language::of(declared).is_none_or(|language| language.base() == "en");
        is_default.then(|| by_script(text)).flatten().unwrap_or(declared)
    };
    let agreed = commonest(pages.map(tag)).filter(|&(_, _, share)| share >= AGREEING_SHARE);
    agreed.and_then(|(tag, ..)| Language::of(tag)).unwrap_or_else(Language::unknown)
}

/// For the scripts that tell the order of a date or the calendar.
fn by_script(text: &str) -> Option<&'static str> {
    let letters = || text.chars().take(READ_CHARS).filter(|c| c.is_alphabetic());
    let count = |first: char, last: char| letters().filter(|c| (first..=last).contains(c)).count();
    let (kana, han) = (count('ぁ', 'ヿ'), count('一', '鿿'));
    let scripts =
        [(count('가', '힣'), "ko"), (count('ก', '๛'), "th"), (kana + han, if kana > 0 { "ja" } else { "zh" })];
    scripts.into_iter().max().filter(|(own, _)| own * 3 > letters().count()).map(|(_, tag)| tag)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pages_must_agree_and_their_script_outweighs_a_default() {
        let of = |pages: &[(&str, &str)]| format!("{:?}", language_of(pages.iter().copied()));
        assert_eq!(of(&[("de-CH", "Preis"), ("de-CH", "")]), "de-CH");
        assert_eq!(of(&[("hr", "Cijena"), ("pl", "Cena")]), "und");
        assert_eq!(of(&[("en", "공지사항 Notice"), ("", "게시판")]), "ko");
        assert_eq!(of(&[("en", "A guide to the word 서울")]), "en");
    }
}
