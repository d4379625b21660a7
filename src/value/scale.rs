//! The words and letters that multiply a number: `K`, `million`, `Mio.`, `万`, `lakh`.

use super::chars::{is_letter, is_unspaced};
use super::currency::Currency;
use super::locale::{Kind, Language};

#[derive(Clone, Copy)]
pub(crate) struct Scale<'a> {
    pub word: &'a str,
    /// None if languages disagree, and this text does not say which it is in.
    pub exponent: Option<i32>,
}

impl<'a> Scale<'a> {
    /// The scale that opens what stands `after` a numeral, and the rest. `lead` is the currency before the numeral.
    pub(super) fn opening(
        numeral: &str,
        after: &'a str,
        language: Language,
        lead: Option<Currency>,
    ) -> Option<(Self, &'a str)> {
        let (text, is_glued) = (after.trim_start(), !after.starts_with(' '));
        let is_rupees = lead.is_some_and(|currency| matches!(currency.name, "INR" | "Rs"));
        let language = if is_rupees && text.starts_with(['L', 'C', 'c']) { Language::of("en-IN")? } else { language };
        let found = language.word(Kind::Scale, text)?;
        let (mut exponent, mut rest) = (found.number(), &text[found.length..]);
        // `2千万` and `3 hundred million` multiply.
        while let Some(next) = language.word(Kind::Scale, rest.trim_start()).filter(|next| next.length > 2) {
            let Some((own, more)) = exponent.zip(next.number()).filter(|(own, more)| own <= more) else { break };
            (exponent, rest) = (Some(own + more), &rest.trim_start()[next.length..]);
        }
        let word = &text[..text.len() - rest.len()];
        let currency = lead.or_else(|| Some(Currency::opening(rest.trim_start_matches(['.', ' ']), language)?.0));
        // Pages in any language quote amounts in English, where `B` and `billion` may mean something else.
        let english = Language::unknown().whole_word(Kind::Scale, word).filter(|_| word.is_ascii());
        if english.and_then(|english| english.number()).is_some_and(|english| Some(english) != exponent) {
            let is_at_home = currency.is_some_and(|currency| language.pays_in(currency.name));
            let has_point =
                language.decimal() == Some(',') && numeral.rsplit_once('.').is_some_and(|(_, tail)| tail.len() < 3);
            exponent = exponent.filter(|_| !has_point && (is_at_home || !is_glued));
        }
        let scale = Self { word, exponent };
        // `3 조각` is three pieces and `2千克` two kilograms, but `3万人` is thirty thousand people.
        let is_in_word = rest.starts_with(is_letter) && currency.is_none() && !matches!(exponent, Some(4..=8));
        // `$5 m` and `€500 t` are prices by the metre and the tonne.
        let is_measure = !is_glued
            && (matches!(word, "m" | "t" | "b" | "l" | "mm") || (word == "tn" && currency.is_none()))
            && (!found.is_own || language.base() == "en");
        let is_area = rest.starts_with(['²', '³', '2', '3']) && !word.starts_with(is_unspaced);
        (!is_in_word && !is_measure && !is_area).then(|| (scale, rest.trim_start_matches(['.', '॰', '׳'])))
    }

    /// Whether it is as likely a unit: `m`, `K`, `L`, `mi`.
    pub fn is_weak(&self) -> bool {
        self.word.chars().count() <= 2 && self.word.starts_with(|c: char| c.is_lowercase() || c.is_uppercase())
    }
}
