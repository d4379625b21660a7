//! Names a template after what its pages have in common and other pages lack.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::page::Page;
use crate::page::content::{Content, Kind, LINKED_DATA, META, NodeId, RESPONSE};
use crate::text::things;
use crate::text::words::{Names, identifier, is_envelope_key, is_side_type, telling_words};
use crate::wrapper::{Slot, TableRole, Template};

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

/// Whether its JSON-LD describes one thing, and names it as its heading does.
pub(super) fn is_about_one_thing(content: &Content) -> bool {
    let is_collection =
        |kind: &str| kind == "Blog" || ["Page", "Discussion", "List"].iter().any(|word| kind.contains(word));
    let heading = content.first_heading().map_or("", |heading| content.text(heading));
    let has_name = |entity: NodeId| {
        let mut names =
            content[entity].children.iter().filter(|&&key| matches!(content.label(key), "name" | "headline"));
        names.any(|&name| content.text(name).contains(heading) || heading.contains(content.text(name)))
    };
    let Some(kind) = subjects(content).next().filter(|kind| !is_collection(kind) && !heading.is_empty()) else {
        return false;
    };
    content.embedded(LINKED_DATA).any(|entity| content.label(entity) == kind && has_name(entity))
}

fn clues(Page { path, url, content, .. }: &Page) -> [Vec<String>; 8] {
    let steps = |path: &str| {
        let steps = path.split('/').filter_map(|step| step.split(['.', '?']).next());
        steps.filter(|step| !matches!(*step, "index" | "pages" | "html" | "www")).map(str::to_owned).collect()
    };
    if content.is_response {
        // A key names the response only if it holds all the data, and what a record holds does not name its list.
        let sole = |&node: &NodeId| {
            let keys = content[node].children.iter().copied().filter(|&key| !is_envelope_key(content.label(key)));
            let first = keys.clone().next().filter(|_| !content[node].is_item)?;
            keys.clone().all(|key| content.label(key) == content.label(first)).then_some(first)
        };
        let things = std::iter::successors(content[content.root].children.first().copied(), sole).skip(1);
        let keys =
            things.take(3).take_while(|&node| !content[node].children.is_empty()).map(|node| content.label(node));
        let keys = keys.filter(|key| !["data", "items", "results", "result", "edges", "node"].contains(key));
        let mut clues: [Vec<String>; 8] = Default::default();
        clues[0] = content.route().into_iter().chain(keys).map(str::to_owned).collect();
        let steps: Vec<String> =
            steps(url.as_ref().map_or(path.rsplit('/').nth(1).unwrap_or_default(), |url| url.path()));
        clues[1] = steps.into_iter().rev().filter(|step| !["api", "graphql"].contains(&&**step)).collect();
        return clues;
    }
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
        url.iter()
            .filter_map(|url| url.domain()?.trim_start_matches("www.").split('.').next())
            .map(str::to_owned)
            .collect(),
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

/// What a template holds: the first thing that a clue names, or else the one that has its fields.
fn holding(template: &Template) -> Option<String> {
    let named = |clue: &String| match things::named(clue) {
        Some(thing) => Some(thing.to_owned()),
        None if clue.ends_with("_posting") => things::named(clue.split('_').next()?).map(str::to_owned),
        None => clue.rsplit('_').find_map(things::named).map(str::to_owned),
    };
    let by_clue =
        template.clues.iter().find_map(named).map(|thing| if thing == "blog" { "post".to_owned() } else { thing });
    let fields =
        template.own_tables().iter().filter(|table| table.role == TableRole::Page).flat_map(|table| &table.fields);
    let by_fields =
        || things::with_fields(fields.clone().map(|field| field.name.as_str())).filter(|&thing| thing != "result");
    let is_response = |slot: &Slot| slot.parent == Some(0) && slot.caption.as_deref() == Some(RESPONSE);
    match template.own_tables().iter().find(|table| table.main) {
        None => by_clue.or_else(|| by_fields().map(str::to_owned)),
        // An API's own word for what it lists.
        Some(main) if template.designs[0].pattern.slots.iter().any(is_response) => {
            let word = Some(&main.name).filter(|name| *name != "records").or(template.clues.first())?;
            Some(format!("{}_list", things::listed(word).unwrap_or(word)))
        }
        Some(main) => {
            let listed = things::listed(&main.name);
            let of_page = template.clues.iter().filter_map(named).find(|thing| Some(thing.as_str()) != listed);
            of_page
                .or_else(|| listed.or_else(|| things::listed(by_clue.as_ref()?)).map(|thing| format!("{thing}_list")))
        }
    }
}

/// A name for each template. The largest of those that hold one thing is called by it alone.
pub(super) fn name_templates(templates: &[&Template], taken: &mut Names) -> Vec<String> {
    let mut holders: BTreeMap<&str, usize> = BTreeMap::new();
    templates.iter().flat_map(|template| &template.clues).for_each(|clue| *holders.entry(clue).or_default() += 1);
    let name = |template: &&Template| {
        let own = template.clues.iter().filter(|clue| holders[clue.as_str()] == 1);
        let plain = if template.own_tables().iter().any(|table| table.main) { "list" } else { "page" };
        let thing = holding(template);
        let qualified = |clue: &String| match &thing {
            Some(thing) if !clue.contains(thing.as_str()) => format!("{clue}_{thing}"),
            _ => clue.clone(),
        };
        let shared = template.clues.iter().map(|clue| format!("{clue}_{}", thing.as_deref().unwrap_or(plain)));
        let free =
            thing.clone().into_iter().chain(own.map(qualified)).chain(shared.take(2)).find(|name| !taken.has(name));
        taken.claim(free.or(thing).as_deref().unwrap_or(plain))
    };
    templates.iter().map(name).collect()
}
