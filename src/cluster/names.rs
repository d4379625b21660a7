//! Names a template after what its pages have in common and other pages lack.

use std::collections::BTreeMap;

use url::Url;

use crate::content::{Content, Kind, LINKED_DATA};
use crate::words::{Names, identifier, is_meaningless};

/// Candidate names, best first.
pub(crate) struct Clues(Vec<String>);

impl Clues {
    /// The clues that most of these pages share. Each page comes with its id and address.
    pub fn shared<'a>(pages: impl ExactSizeIterator<Item = (&'a str, Option<&'a Url>, &'a Content)>) -> Self {
        let least = (pages.len() * 7).div_ceil(10);
        let mut counts: BTreeMap<(usize, String), (usize, usize)> = BTreeMap::new();
        for (id, url, content) in pages {
            for (source, clues) in clues(id, url, content).into_iter().enumerate() {
                let mut names: Vec<String> = Vec::new();
                for name in clues.into_iter().map(|clue| identifier(clue.trim_matches(|c: char| c.is_numeric()))) {
                    if name.len() >= 3 && !name.contains(char::is_numeric) && !names.contains(&name) {
                        names.push(name);
                    }
                }
                names.into_iter().enumerate().for_each(|(place, name)| counts.entry((source, name)).or_insert((0, place)).0 += 1);
            }
        }
        let mut shared: Vec<_> = counts.into_iter().filter(|(_, (count, _))| *count >= least).collect();
        shared.sort_by_key(|((source, _), (_, place))| (*source, *place));
        Self(shared.into_iter().map(|((_, name), _)| name).collect())
    }
}

fn clues<'a>(id: &'a str, url: Option<&'a Url>, content: &'a Content) -> [Vec<&'a str>; 5] {
    let steps = |path: &'a str| path.split('/').filter_map(|step| step.split(['.', '?']).next()).filter(|step| *step != "index").collect();
    let top = &content[content.root].children;
    let linked = top.iter().filter(|&&node| content[node].kind == Kind::Data && content.label(node) == LINKED_DATA);
    let types = linked.flat_map(|&node| &content[node].children).map(|&node| content.label(node));
    let body = top.iter().filter(|&&node| content[node].kind == Kind::Block);
    let classes = body.flat_map(|&node| content.attributes(node)).filter(|mark| mark.starts_with(['.', '#']));
    [
        types.filter(|kind| !["WebSite", "WebPage", "Organization", "BreadcrumbList", "ImageObject", "Person", "Thing"].contains(kind)).collect(),
        url.map(|url| steps(url.path())).unwrap_or_default(),
        steps(id),
        classes.filter(|class| !is_meaningless(class)).collect(),
        content.first_heading().into_iter().collect(),
    ]
}

/// A name for each template. `fallback` serves where no clue is the template's alone.
pub(crate) fn name_templates(templates: &[(&Clues, &str)], taken: &mut Names) -> Vec<String> {
    let mut holders: BTreeMap<&str, usize> = BTreeMap::new();
    for (Clues(clues), _) in templates {
        clues.iter().collect::<std::collections::BTreeSet<_>>().into_iter().for_each(|clue| *holders.entry(clue).or_default() += 1);
    }
    let name = |(Clues(clues), fallback): &(&Clues, &str)| {
        let own = clues.iter().find(|clue| holders[clue.as_str()] == 1 && !taken.has(clue));
        taken.claim(own.map_or(fallback, String::as_str))
    };
    templates.iter().map(name).collect()
}
