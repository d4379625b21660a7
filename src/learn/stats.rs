//! Counting that many measurements share.

pub(crate) fn ratio(part: usize, whole: usize) -> f32 {
    part as f32 / whole.max(1) as f32
}

/// The share of `items` that pass `test`. It is 0 if there are none.
pub(crate) fn share<T>(items: impl IntoIterator<Item = T>, mut test: impl FnMut(T) -> bool) -> f32 {
    let (passed, all) =
        items.into_iter().fold((0, 0), |(passed, all), item| (passed + usize::from(test(item)), all + 1));
    ratio(passed, all)
}

/// The commonest of `items`, the greatest among equals, with its count and its share.
pub(crate) fn commonest<T: Ord + Clone>(items: impl Iterator<Item = T>) -> Option<(T, usize, f32)> {
    let mut items: Vec<T> = items.collect();
    items.sort_unstable();
    let same = items.chunk_by(|a, b| a == b).max_by_key(|same| same.len())?;
    Some((same[0].clone(), same.len(), ratio(same.len(), items.len())))
}

/// At most `limit` of `all`, evenly spread.
pub(crate) fn spread<T>(all: Vec<T>, limit: usize) -> Vec<T> {
    let total = all.len();
    all.into_iter().enumerate().filter(|(place, _)| place * limit % total < limit).map(|(_, kept)| kept).collect()
}

/// The longest run of words that nearly all values open or close with.
pub(crate) fn shared_edge<'a>(values: &[&'a str], is_end: bool) -> Option<&'a str> {
    const MAX_EDGE_WORDS: usize = 6;
    let edge = |value: &'a str, words: usize| match is_end {
        false => value.match_indices(' ').nth(words).map(|(at, _)| &value[..=at]),
        true => value.rmatch_indices(' ').nth(words).map(|(at, _)| &value[at..]),
    };
    let shared = |words: usize| {
        let (edge, count, _) = commonest(values.iter().filter_map(|value| edge(value, words)))?;
        (count * 10 >= values.len() * 9).then_some(edge)
    };
    (0..MAX_EDGE_WORDS).map_while(shared).last()
}
