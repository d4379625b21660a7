//! Names a template after what its pages have in common and other pages lack.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::page::Page;
use crate::page::content::{Content, Kind, LINKED_DATA, META, NodeId};
use crate::text::words::{Names, identifier, is_side_type, telling_words};

/// A longer word is several run together.
const LONGEST_WORD: usize = 16;

/// Candidate names that most of these pages share, best first.
pub(super) fn shared_clues(pages: &[Arc<Page>]) -> Vec<String> {
    let least = (pages.len() * 7).div_ceil(10);
    let mut counts: BTreeMap<(usize, String), (usize, usize)> = BTreeMap::new();
    for page in pages {
        for (source, clues) in clues(page).into_iter().enumerate() {
            let mut names: Vec<String> = Vec::new();
            for name in clues.iter().map(|clue| identifier(clue.trim_matches(|c: char| c.is_numeric()))) {
                let is_name = name.len() >= 3
                    && !name.contains(char::is_numeric)
                    && name.split('_').count() <= 3
                    && name.split('_').all(|word| word.chars().count() <= LONGEST_WORD);
                if is_name && !names.contains(&name) {
                    names.push(name);
                }
            }
            names
                .into_iter()
                .enumerate()
                .for_each(|(place, name)| counts.entry((source, name)).or_insert((0, place)).0 += 1);
        }
    }
    let mut shared: Vec<_> = counts.into_iter().filter(|(_, (count, _))| *count >= least).collect();
    shared.sort_by_key(|((source, _), (_, place))| (*source, *place));
    let mut seen = BTreeSet::new();
    shared.into_iter().map(|((_, name), _)| name).filter(|name| seen.insert(name.clone())).collect()
}

/// The types of the things that a page's JSON-LD describes. The one with the most to say is what it is about.
pub(super) fn subjects(content: &Content) -> impl Iterator<Item = &str> {
    let mut entities: Vec<_> = content.embedded(LINKED_DATA).collect();
    entities.sort_by_key(|&entity| std::cmp::Reverse(content[entity].texts));
    entities.into_iter().map(|entity| content.label(entity)).filter(|kind| !is_side_type(kind))
}

fn clues(Page { path, url, content, .. }: &Page) -> [Vec<String>; 7] {
    let steps = |path: &str| {
        let steps = path.split('/').filter_map(|step| step.split(['.', '?']).next());
        steps.filter(|step| !matches!(*step, "index" | "pages" | "html" | "www")).map(str::to_owned).collect()
    };
    let declared =
        content.embedded(META).filter(|&entry| content.label(entry) == "og:type").map(|entry| content.text(entry));
    let body = content[content.root].children.iter().filter(|&&node| content[node].kind == Kind::Block);
    let classes = body.flat_map(|&node| content.attributes(node)).filter(|mark| mark.starts_with(['.', '#']));
    let is_state = |class: &&str| {
        ["has", "no", "not", "is", "with"].iter().any(|word| class[1..].split(['-', '_']).next() == Some(word))
    };
    [
        subjects(content).map(str::to_owned).collect(),
        url.as_ref().map(|url| steps(url.path())).unwrap_or_default(),
        steps(path),
        declared.filter(|kind| !is_side_type(kind)).map(str::to_owned).collect(),
        classes
            .filter(|class| !is_state(class) && !class.starts_with(".css-"))
            .map(|class| telling_words(class).join("_"))
            .collect(),
        around_heading(content),
        content.first_heading().map(|heading| content.text(heading).to_owned()).into_iter().collect(),
    ]
}

/// The first telling word of each class around the page's heading, the nearest first.
fn around_heading(content: &Content) -> Vec<String> {
    let Some(heading) = content.first_heading().map(|heading| content[heading].text) else { return Vec::new() };
    let holds = |&node: &NodeId| {
        content[node].kind == Kind::Block
            && content[node].text.start <= heading.start
            && heading.end <= content[node].text.end
    };
    let above: Vec<NodeId> =
        std::iter::successors(Some(content.root), |&node| content[node].children.iter().copied().find(holds)).collect();
    let marks = above.into_iter().rev().skip(1).take(3).flat_map(|node| content.attributes(node));
    let is_own = |word: &String| !["content", "title", "heading", "body"].contains(&word.as_str());
    let classes = marks.filter(|mark| mark.starts_with('.') && !mark.starts_with(".css-"));
    classes.filter_map(|class| telling_words(class).into_iter().find(is_own)).collect()
}

/// A name for each template, given its clues and a fallback for when no clue is the template's alone.
pub(crate) fn name_templates(templates: &[(&[String], &str)], taken: &mut Names) -> Vec<String> {
    let mut holders: BTreeMap<&str, usize> = BTreeMap::new();
    templates.iter().flat_map(|(clues, _)| *clues).for_each(|clue| *holders.entry(clue).or_default() += 1);
    let name = |(clues, fallback): &(&[String], &str)| {
        let own = clues.iter().find(|clue| holders[clue.as_str()] == 1 && !taken.has(clue));
        let shared = clues.first().filter(|clue| holders[clue.as_str()] < 4).map(|clue| format!("{clue}_{fallback}"));
        taken.claim(own.or(shared.as_ref()).map_or(fallback, String::as_str))
    };
    templates.iter().map(name).collect()
}
