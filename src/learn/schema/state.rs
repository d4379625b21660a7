//! Measures the values that stand in a framework's state: whose they are, and whether the page says them anyway.

use super::candidates::Candidate;
use super::columns::{COMPARED_ROWS, Column};
use crate::learn::decide::Origin;
use crate::learn::decide::column::Rank;
use crate::learn::decide::state::{FIELD_IMPORTANCE, StateEvidence, unless_repeated};
use crate::learn::derive::{Writing, derive};
use crate::learn::stats::{share, spread};
use crate::text::words::words;
use crate::value::Language;
use crate::wrapper::Take;

/// A shorter text may stand on a page by chance.
pub(super) const TELLING_BYTES: usize = 8;
/// A number in a longer text is not what that text says.
const MAX_AMOUNT_BYTES: usize = 24;
/// Columns that rank lower are cut anyway.
const MAX_COMPARED: usize = 200;

/// Weighs the columns of a page's table that only scripts give.
pub(super) fn weigh(ranked: &mut [(Rank, Column<'_>)]) {
    let is_scripts = |column: &Column<'_>| column.sources.iter().all(|source| source.origin == Origin::Script);
    let in_state = |column: &Column<'_>| column.sources.iter().any(|source| source.hints.in_state());
    let is_states = |column: &Column<'_>| is_scripts(column) && in_state(column);
    if !ranked.iter().any(|(_, column)| is_scripts(column)) {
        return;
    }
    let is_field = |(rank, column): &&(Rank, Column<'_>)| {
        rank.importance >= FIELD_IMPORTANCE && column.first().origin != Origin::Script && !column.is_constant()
    };
    let (other_fields, subjects) = (ranked.iter().filter(is_field).count(), subjects(ranked));
    for (rank, column) in ranked.iter_mut().filter(|(_, column)| is_scripts(column)) {
        let below = |source: &&Candidate<'_>| {
            let keys = &source.hints.keys;
            subjects.iter().filter_map(|subject| keys.strip_prefix(*subject)?.len().checked_sub(1)).min()
        };
        if in_state(column) {
            // The first place names the column. They agree, or never meet, so their order changes no value.
            column.sources.sort_by_key(|source| (below(source).unwrap_or(usize::MAX), names_id(source)));
        }
        let evidence = StateEvidence {
            in_state: in_state(column),
            other_fields,
            below_subject: below(&column.first()),
            is_id: names_id(column.first()),
            names_field: column.first().hints.names_field(),
            flags: column.share(|value| matches!(value, "true" | "false")),
            codes: column.share(|value| value.len() >= 16 && value.is_ascii() && !value.contains(' ')),
        };
        rank.importance = evidence.scale(rank.importance);
    }

    if ranked.iter().any(|(_, column)| is_states(column)) {
        drop_repeats(ranked, is_states);
    }
}

fn drop_repeats(ranked: &mut [(Rank, Column<'_>)], is_states: impl Fn(&Column<'_>) -> bool) {
    ranked.sort_by(|a, b| b.0.importance.total_cmp(&a.0.importance));
    let mut better: Vec<Said> = Vec::new();
    for (rank, column) in ranked.iter_mut().take(MAX_COMPARED) {
        let said = Said::by(column);
        let repeats = better.iter().map(|other| said.share_in(other)).fold(0.0, f32::max);
        if is_states(column) && (column.distinct() > 1 || column.mean_length() >= TELLING_BYTES) {
            rank.importance = unless_repeated(rank.importance, repeats);
        }
        better.push(said);
    }
}

fn names_id(source: &Candidate<'_>) -> bool {
    let words = source.hints.keys.last().map(|key| words(key)).unwrap_or_default();
    words.last().is_some_and(|word| matches!(word.as_str(), "id" | "ids" | "uid" | "uuid" | "guid"))
}

/// The keys of the objects that hold the page's heading, or else any text that the page shows.
fn subjects<'a>(ranked: &[(Rank, Column<'a>)]) -> Vec<&'a [String]> {
    let holders = |is_wanted: &dyn Fn(&Candidate<'_>) -> bool| -> Vec<&'a [String]> {
        let columns = ranked.iter().map(|(_, column)| column).filter(|column| !column.is_constant());
        let sources = columns.filter(|column| column.shown().is_some_and(is_wanted)).flat_map(|column| &column.sources);
        sources
            .filter(|source| source.origin == Origin::Script)
            .filter_map(|own| Some(own.hints.keys.split_last()?.1))
            .collect()
    };
    let of_heading = holders(&|shown| shown.hints.in_title || shown.hints.heading == Some(1));
    if of_heading.is_empty() { holders(&|shown| shown.locator.take == Take::Text) } else { of_heading }
}

/// What some rows of a column say, without its spelling: their words, their number and their day.
struct Said(Vec<[String; 3]>);

impl Said {
    fn by(column: &Column<'_>) -> Self {
        let cells = spread(column.cells.iter().collect(), COMPARED_ROWS);
        let firsts: Vec<&str> = cells.iter().filter_map(|cell| cell.first().copied()).collect();
        let may_be_dates = column.mean_length() <= 60 && firsts.iter().any(|text| text.contains(char::is_numeric));
        let derived = if may_be_dates {
            derive("date", &firsts, Writing { language: Language::unknown(), is_shown: false })
        } else {
            Vec::new()
        };
        let date = derived.iter().find(|derived| derived.kind().starts_with("date"));
        let say = |cell: &Vec<&str>| {
            let letters = cell.iter().flat_map(|text| text.chars()).filter(|c| c.is_alphanumeric()).take(200);
            let text = if let [text] = cell[..] { text } else { "" };
            let day = date.and_then(|date| Some(date.read(text).as_str()?.get(..10)?.to_owned()));
            [letters.flat_map(char::to_lowercase).collect(), amount(text), day.unwrap_or_default()]
        };
        Self(cells.into_iter().map(say).collect())
    }

    fn share_in(&self, other: &Self) -> f32 {
        let is_same = |(own, theirs): (&[String; 3], &[String; 3])| {
            let is_number = own[0].bytes().all(|byte| byte.is_ascii_digit());
            [true, is_number, true]
                .into_iter()
                .zip(own.iter().zip(theirs))
                .any(|(counts, (a, b))| counts && !a.is_empty() && a == b)
        };
        share(self.0.iter().zip(&other.0).filter(|(own, _)| !own[0].is_empty()), is_same)
    }
}

/// The digits of a text's only number, without zeros at the end: a state has `1250` or `12.5` for `$12.50`.
fn amount(text: &str) -> String {
    let number = text.trim_matches(|c: char| !c.is_ascii_digit());
    if text.len() > MAX_AMOUNT_BYTES || number.is_empty() || number.contains(char::is_alphabetic) {
        return String::new();
    }
    let digits: String = number.chars().filter(char::is_ascii_digit).collect();
    format!("#{}", digits.trim_matches('0'))
}
