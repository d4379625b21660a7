//! Measures whether two columns say one thing in two spellings.

use xxhash_rust::xxh3::xxh3_64;

use super::super::columns::Column;
use super::{Judged, Setting};
use crate::learn::decide::{Origin, Source};
use crate::learn::fitted::{Features, features};
use crate::learn::stats::{ratio, share};

/// The first filled cells of a column that are looked at, and how many of those are compared with another's.
const NOTED_ROWS: usize = 12;
const COMPARED_ROWS: usize = 6;
const GIST_CHARS: usize = 200;
const MAX_WORDS: usize = 200;
/// Columns that have less in common by every measure are not weighed at all.
const LEAST_OVERLAP: f32 = 0.3;

/// The first letters and digits of a text, in lower case.
pub(super) fn gist(text: &str, chars: usize) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).take(chars).flat_map(char::to_lowercase).collect()
}

struct Cell {
    row: usize,
    bytes: usize,
    gist: String,
    /// Sorted hashes. The words of an address are those of its file.
    words: Vec<u64>,
    numbers: Vec<u64>,
}

/// Some cells of a column, without their spelling.
pub(super) struct Said(Vec<Cell>);

fn hashes<'a>(pieces: impl Iterator<Item = &'a str>) -> Vec<u64> {
    let pieces = pieces.filter(|piece| !piece.is_empty()).take(MAX_WORDS);
    let mut hashes: Vec<u64> = pieces.map(|piece| xxh3_64(piece.to_lowercase().as_bytes())).collect();
    hashes.sort_unstable();
    hashes.dedup();
    hashes
}

fn is_address(text: &str) -> bool {
    (text.starts_with("http") || text.starts_with('/')) && !text.contains(' ')
}

impl Said {
    pub fn by(column: &Column<'_>) -> Self {
        let cell = |(row, cell): (usize, &Vec<&str>)| {
            let text = cell[..cell.len().min(MAX_WORDS)].join(" ");
            let file = cell[0].split('?').next().and_then(|path| path.trim_end_matches('/').rsplit('/').next());
            let telling = file.filter(|_| is_address(cell[0])).unwrap_or(&text);
            Cell {
                row,
                bytes: text.len(),
                gist: gist(telling, GIST_CHARS),
                words: hashes(telling.split(|c: char| !c.is_alphanumeric())),
                numbers: hashes(telling.split(|c: char| !c.is_ascii_digit()).map(|digits| digits.trim_matches('0'))),
            }
        };
        Self(column.cells.iter().enumerate().filter(|(_, cell)| !cell.is_empty()).take(NOTED_ROWS).map(cell).collect())
    }
}

/// The share of the column's filled rows that `other` fills too.
pub(super) fn cover(column: &Column<'_>, other: &Column<'_>) -> f32 {
    share(column.beside(other), |(_, theirs)| theirs.is_some())
}

/// `None` if the two have next to nothing in common.
pub(super) fn measure(
    setting: &Setting<'_, '_>,
    (one, own): (&Judged<'_>, &Said),
    (better, theirs): (&Judged<'_>, &Said),
) -> Option<Features> {
    let pairs = own.0.iter().filter_map(|own| Some((own, theirs.0.iter().find(|theirs| theirs.row == own.row)?)));
    let pairs: smallvec::SmallVec<[_; COMPARED_ROWS]> = pairs.take(COMPARED_ROWS).collect();
    let mean = |measure: &dyn Fn(&Cell, &Cell) -> f32| {
        pairs.iter().map(|(own, theirs)| measure(own, theirs)).sum::<f32>() / pairs.len().max(1) as f32
    };
    let within = |part: &[u64], whole: &[u64]| share(part, |hash| whole.binary_search(hash).is_ok());
    let words = [mean(&|a, b| within(&a.words, &b.words)), mean(&|a, b| within(&b.words, &a.words))];
    let numbers = [mean(&|a, b| within(&a.numbers, &b.numbers)), mean(&|a, b| within(&b.numbers, &a.numbers))];
    let holds = |whole: &Cell, part: &Cell| {
        f32::from(!part.gist.is_empty() && whole.gist.contains(&part.gist[..part.gist.floor_char_boundary(60)]))
    };
    let (inside, around, concept) = (mean(&|a, b| holds(b, a)), mean(&holds), one.reading.agreement(&better.reading));
    if pairs.is_empty()
        || words.iter().chain(&numbers).chain(&[inside, around, concept]).all(|&overlap| overlap < LEAST_OVERLAP)
    {
        return None;
    }
    let (a, b) = (&one.column, &better.column);
    let names = |column: &Column<'_>| {
        let names = column.sources.iter().take(6).filter_map(|source| source.hints.best(Source::Key));
        hashes(names.flat_map(|name| name.split('_')))
    };
    let captions = [a, b].map(|column| column.shown().and_then(|shown| shown.hints.best(Source::Caption)));
    let shared = |test: &dyn Fn(&Column<'_>) -> bool| usize::from(test(a)) + usize::from(test(b));
    let is_inside = |part: &Column<'_>, whole: &Column<'_>| {
        let mut wholes = whole.sources.iter().filter(|source| source.is_whole);
        wholes
            .any(|whole| part.shown().is_some_and(|part| setting.sample.pattern.is_inside(part.slot.id, whole.slot.id)))
    };
    Some(features! {
        rows: pairs.len(),
        equal: mean(&|a, b| f32::from(a.gist == b.gist)),
        inside: inside,
        around: around,
        most_words: words[0].max(words[1]),
        least_words: words[0].min(words[1]),
        most_numbers: numbers[0].max(numbers[1]),
        least_numbers: numbers[0].min(numbers[1]),
        length_ratio: mean(&|a, b| ratio(a.bytes.min(b.bytes), a.bytes.max(b.bytes))),
        shorter: a.mean_length().min(b.mean_length()),
        longer: a.mean_length().max(b.mean_length()),
        distinct: a.distinct().min(b.distinct()).min(12),
        same_concept: concept,
        known: one.reading.known().min(better.reading.known()),
        shared_name: within(&names(a), &names(b)).max(within(&names(b), &names(a))),
        other_captions: matches!(captions, [Some(a), Some(b)] if a != b),
        of_record: setting.list != 0,
        is_nested: is_inside(a, b) || is_inside(b, a),
        same_slot: a.first().slot.id == b.first().slot.id,
        gap: a.first().slot.id.abs_diff(b.first().slot.id),
        wholes: shared(&|column| column.first().is_whole),
        same_parent: a.first().slot.parent == b.first().slot.parent,
        shown: shared(&|column| column.shown().is_some()),
        in_meta: shared(&|column| column.first().origin == Origin::Meta),
        in_linked_data: shared(&|column| column.sources.iter().any(|source| source.origin == Origin::LinkedData)),
        addresses: shared(&|column| column.values().next().is_some_and(is_address)),
        arrays: shared(&|column| column.is_multiple()),
    })
}
