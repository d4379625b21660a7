//! What the markup around a value says it is.

use std::collections::BTreeMap;

use crate::learn::decide::{Origin, Source};
use crate::page::content::{Content, Group, Kind, MICRODATA, OPTIONS, RESPONSE, SCRIPT, is_heading, split_caption};
use crate::page::script::state::names_state;
use crate::text::words::{identifier, is_field_word, names_frame, telling_words};
use crate::wrapper::{Hit, Locator, Pattern, Role, Slot, Take};

const SAMPLED_HITS: usize = 16;
/// How many elements above a value may still speak of it.
const LEVELS_UP: usize = 4;
/// Keys in a state that name no thing, and those that name no field by themselves.
const WRAPPER_KEYS: &str = "data attributes fields node edges props page_props state items result results body value";
const COMMON_KEYS: &str =
    "name title label value text id code type url src href count total average amount rendered raw";

#[derive(Clone, Debug, Default)]
pub(super) struct Hints {
    /// Best first.
    pub names: Vec<(Source, String)>,
    /// The keys above a value of embedded data, outermost first.
    pub keys: Vec<String>,
    /// The level of the heading that it stands in.
    pub heading: Option<u8>,
    /// Whether it is a part of the page's main heading, however small.
    pub in_title: bool,
    pub in_frame: bool,
    /// Whether it stands in the `header` of the page, and not of an article.
    pub in_masthead: bool,
    /// Whether it is all the text of a table cell that has a header.
    pub fills_cell: bool,
}

impl Hints {
    fn add(&mut self, source: Source, text: &str) {
        let name = identifier(text);
        if name.contains(char::is_alphabetic) && !["and", "or", "und", "oder", "et", "ou"].contains(&name.as_str()) {
            self.names.push((source, name));
        }
    }

    pub fn from(&self, source: Source) -> Option<&str> {
        self.names.iter().find(|(own, _)| *own == source).map(|(_, name)| name.as_str())
    }

    /// Whether its best name is one that sites commonly give a field.
    pub fn names_field(&self) -> bool {
        self.names.first().is_some_and(|(_, name)| name.rsplit('_').next().is_some_and(is_field_word))
    }

    /// Whether its keys describe the data's own format, or the site and not the page.
    pub fn is_plumbing(&self) -> bool {
        let is_own = |key: &String| {
            if self.keys[0] == RESPONSE {
                return super::response::is_plumbing(key);
            }
            let is_guard = ["csrf", "xsrf", "nonce"].iter().any(|word| key.contains(word));
            (key.starts_with('@') && key != "@value") || key.starts_with("__") || key == "position" || is_guard
        };
        let is_site = |kind: &String| matches!(kind.as_str(), "BreadcrumbList" | "WebSite" | "SiteNavigationElement");
        self.keys.last().is_some_and(is_own) || self.keys.get(1).is_some_and(is_site)
    }

    /// Whether it stands in the state of a framework or of a whole application.
    pub fn in_state(&self) -> bool {
        matches!(&self.keys[..], [source, part, ..] if source == SCRIPT && names_state(part))
    }

    /// `name` after the key of the thing in a state that it belongs to.
    pub fn with_owner(&self, name: &str) -> Option<String> {
        let above = self.keys.get(2..self.keys.len().saturating_sub(1)).filter(|_| self.in_state())?;
        let owner = above.iter().rev().map(|key| identifier(key)).find(|key| !is_wrapper_key(key))?;
        (!name.starts_with(&owner)).then(|| identifier(&format!("{owner} {name}")))
    }

    /// Its best name, if that has a source as good as `least`.
    pub fn best(&self, least: Source) -> Option<&str> {
        self.names.first().filter(|(source, _)| *source <= least).map(|(_, name)| name.as_str())
    }

    fn add_extra(&mut self, name: &str) {
        match (name.strip_prefix(MICRODATA), name.strip_prefix(OPTIONS)) {
            (Some(property), _) => self.add(Source::Schema, property.trim_end_matches(".name")),
            (_, Some(control)) => self.add(Source::Caption, control),
            _ => self.add(Source::Key, name.trim_start_matches("data-")),
        }
    }

    /// The header or class above two prices is the current one's.
    fn call_struck(&mut self) {
        let is_own = |name: &str| {
            name.split('_').any(|word| ["msrp", "rrp", "list", "regular", "original", "retail"].contains(&word))
        };
        self.names.retain(|(source, name)| *source <= Source::FieldClass && is_own(name));
        self.add(Source::FieldClass, "old price");
    }

    /// One that ends in a colon is a caption, though nobody sees it.
    fn add_name(&mut self, name: &str) {
        self.add(if name.ends_with(':') { Source::Caption } else { Source::Lead }, name);
    }

    fn add_attribute(&mut self, attribute: &str, is_near: bool) {
        if let Some(property) = ["[itemprop=", "[property="].iter().find_map(|prefix| attribute.strip_prefix(prefix)) {
            let name = property.rsplit([':', '/']).next().unwrap_or(property);
            self.add(if is_near { Source::Schema } else { Source::Section }, name);
        } else if (attribute.starts_with(['.', '#']) && !attribute.starts_with(".js-"))
            || attribute.starts_with("[data-")
            || attribute == "[rel=author]"
            || attribute == "[rel=tag]"
        {
            let words = telling_words(attribute.rsplit('=').next().unwrap_or(attribute));
            let field = words.iter().rposition(|word| is_field_word(word));
            let end = field.map_or(words.len(), |field| field + 1);
            let source = match field {
                Some(_) if is_near => Source::FieldClass,
                // Testers name what a thing is, where a class may say how it looks.
                None if is_near && attribute.starts_with("[data-") => Source::Key,
                _ => Source::Class,
            };
            self.add(source, &words[end.saturating_sub(2)..end].join("_"));
        }
    }
}

/// The marks that at least half of `lists` have, in the order of the first.
fn usual<'a>(lists: impl Iterator<Item = Vec<&'a str>>) -> Vec<&'a str> {
    let (mut counts, mut total) = (BTreeMap::<&str, (usize, usize)>::new(), 0);
    for list in lists {
        total += 1;
        list.into_iter().enumerate().for_each(|(place, mark)| counts.entry(mark).or_insert((place, 0)).1 += 1);
    }
    let mut usual: Vec<_> = counts.into_iter().filter(|(_, (_, count))| count * 2 > total).collect();
    usual.sort_by_key(|(_, (place, _))| *place);
    usual.into_iter().map(|(mark, _)| mark).collect()
}

pub(super) fn gather(pattern: &Pattern, locator: &Locator, origin: Origin, hits: &[(&Content, Hit)]) -> Hints {
    let mut hints = Hints::default();
    if origin == Origin::Visible {
        let hits = crate::learn::stats::spread(hits.to_vec(), SAMPLED_HITS);
        let is_whole = locator.take == Take::Text && !pattern.slots[locator.slot].children.is_empty();
        add_from_inside(&mut hints, locator, is_whole, &hits);
        add_from_above(&mut hints, pattern, locator);
        let is_only_child = |slot: &&Slot| slot.id == locator.slot || slot.children.len() == 1;
        let mut wrappers = pattern.lineage(locator.slot).take_while(is_only_child).flat_map(|slot| slot.like.first());
        hints.fills_cell =
            locator.take == Take::Text && !is_whole && wrappers.any(|like| !like.usual(Group::Header).is_empty());
        if let Some(attribute) = &locator.attribute {
            hints = Hints { in_frame: hints.in_frame, in_masthead: hints.in_masthead, ..Hints::default() };
            hints.add_extra(attribute);
        } else if hits.iter().all(|(content, hit)| content.is_struck(hit.last)) && locator.take == Take::Text {
            hints.call_struck();
        }
    } else {
        hints.keys = pattern.lineage(locator.slot).filter_map(|slot| slot.caption.clone()).collect();
        hints.keys.reverse();
        let name = state_name(&hints, pattern, locator).unwrap_or_else(|| key_name(&hints.keys, origin));
        if let [source, .., owner, _] = &hints.keys[..]
            && source == RESPONSE
            && !is_wrapper_key(&identifier(owner))
            && hints.keys.iter().skip(1).filter(|key| !is_wrapper_key(key)).count() > 2
        {
            hints.add(Source::Key, &format!("{owner} {name}"));
        }
        hints.add(if origin == Origin::LinkedData { Source::Schema } else { Source::Key }, &name);
    }
    hints.names.sort_by_key(|(source, _)| *source);
    hints
}

pub(crate) fn is_wrapper_key(key: &str) -> bool {
    key.is_empty() || WRAPPER_KEYS.split(' ').any(|own| own == key)
}

/// A key that any thing may have says too little in a thing that belongs to another: `seller.name` is not the name.
fn state_name(hints: &Hints, pattern: &Pattern, locator: &Locator) -> Option<String> {
    let key = hints.keys.last().filter(|key| hints.in_state() && COMMON_KEYS.split(' ').any(|own| own == *key))?;
    let mut above = pattern.lineage(locator.slot).skip_while(|slot| slot.caption.is_none()).skip(1);
    let (thing, holder) = (above.next()?, above.nth(1)?);
    let has_values = holder.children.iter().filter(|&&child| pattern.slots[child].children.is_empty()).count() >= 2;
    let is_record = thing.role == Role::List && thing.children.len() > 1;
    let owner = identifier(&hints.keys[hints.keys.len() - 2]);
    if !has_values || is_record || is_wrapper_key(&owner) {
        return None;
    }
    if thing.children.len() == 1 || matches!(key.as_str(), "value" | "text") {
        Some(owner)
    } else {
        hints.with_owner(key)
    }
}

/// The last key, after its parent where that tells whose it is. `author.name` is the author.
fn key_name(keys: &[String], origin: Origin) -> String {
    let own = if origin == Origin::LinkedData { keys.get(2..) } else { keys.get(1..) }.unwrap_or_default();
    match own {
        [key] if origin == Origin::Meta => key.split_once([':', '.']).map_or(key.as_str(), |(_, name)| name).to_owned(),
        [.., parent, key]
            if ["name", "text", "value", "@value"].contains(&key.as_str()) && origin == Origin::LinkedData =>
        {
            parent.clone()
        }
        [.., parent, key] if origin == Origin::LinkedData && identifier(key).split('_').count() == 1 => {
            format!("{parent} {key}")
        }
        _ => own.last().cloned().unwrap_or_default(),
    }
}

fn add_from_inside(hints: &mut Hints, locator: &Locator, is_whole: bool, hits: &[(&Content, Hit)]) {
    let caption = locator.after.iter().filter(|_| locator.take == Take::Text);
    hints.names.extend(caption.map(|caption| (Source::Caption, identifier(caption))));
    let holders = |(content, hit): &(&Content, Hit)| -> Vec<u32> {
        let holds = |node: &u32| match locator.take {
            Take::Src | Take::Alt => content[*node].images > 0,
            _ => content[*node].texts > 0,
        };
        let below = |node: &u32| {
            content[*node].children.iter().copied().rfind(holds).filter(|_| content[*node].texts <= 2 && !is_whole)
        };
        std::iter::successors(Some(hit.last), below).collect()
    };
    for attribute in
        usual(hits.iter().map(|hit| holders(hit).into_iter().rev().flat_map(|node| hit.0.attributes(node)).collect()))
    {
        hints.add_attribute(attribute, true);
    }
    for name in usual(hits.iter().map(|hit| holders(hit).into_iter().map(|node| hit.0.name(node)).collect())) {
        if hits.iter().any(|(content, hit)| content.text(hit.first) != name) {
            hints.add_name(name);
        }
    }
    for tag in usual(hits.iter().map(|hit| holders(hit).into_iter().map(|node| &*hit.0[node].tag).collect())) {
        note_tag(hints, tag);
    }
    let lead =
        |(content, hit): &(&Content, Hit)| content.text_before(hit.first).filter(|_| content[hit.first].texts > 0);
    let leads = usual(hits.iter().map(|hit| lead(hit).map(|leaf| hit.0.text(leaf)).into_iter().collect()));
    if let Some(&text) = leads.first().filter(|_| locator.after.is_none() || locator.take != Take::Text) {
        let (content, leaf) = hits
            .iter()
            .find_map(|hit| Some((hit.0, lead(hit).filter(|&leaf| hit.0.text(leaf) == text)?)))
            .expect("it is usual");
        match content.caption(leaf).filter(|caption| caption.stands_alone && content[leaf].kind == Kind::Text) {
            Some(caption) if caption.has_colon => {
                hints.add(Source::Caption, split_caption(text).map_or(text, |(caption, _)| caption))
            }
            Some(_) if hits.len() > 1 && !content[leaf].in_frame && text.split(' ').count() <= 3 => {
                hints.add(Source::Lead, text)
            }
            _ => {}
        }
    }
}

fn note_tag(hints: &mut Hints, tag: &str) {
    if is_heading(tag) {
        hints.heading = Some(tag.as_bytes()[1] - b'0');
    }
    match tag {
        "h1" => hints.add(Source::Heading, "title"),
        "time" => hints.add(Source::Key, "date"),
        "address" => hints.add(Source::Key, "address"),
        _ => {}
    }
}

/// How many values stand at or below `slot`, counted up to a few.
fn breadth(pattern: &Pattern, slot: &Slot) -> usize {
    let mut sum = usize::from(slot.children.is_empty());
    for &child in slot.children.iter().filter(|&&child| pattern.slots[child].share >= 0.3).take(4) {
        sum += breadth(pattern, &pattern.slots[child]);
    }
    sum
}

fn add_from_above(hints: &mut Hints, pattern: &Pattern, locator: &Locator) {
    let (mut levels, mut is_main, mut is_above_records) = (0, false, false);
    for slot in pattern.lineage(locator.slot) {
        let is_near = levels <= LEVELS_UP && breadth(pattern, slot) <= 2 && !is_above_records;
        is_above_records |= slot.role == Role::List && breadth(pattern, slot) > 1;
        if let Some(caption) = slot.caption.as_deref().filter(|_| levels <= LEVELS_UP) {
            hints.add(if breadth(pattern, slot) <= 3 { Source::Caption } else { Source::Section }, caption);
        }
        let Some(like) = slot
            .like
            .first()
            .filter(|like| &*like.tag != "body" && (slot.role == Role::One || slot.children.is_empty()))
        else {
            continue;
        };
        hints.in_title |= &*like.tag == "h1";
        // A wrapper is often named after the side bar that it makes room for.
        is_main |= &*like.tag == "main" || &*like.tag == "h1";
        hints.in_masthead =
            &*like.tag == "header" || (hints.in_masthead && &*like.tag != "main" && &*like.tag != "article");
        for attribute in like.usual(Group::Attribute) {
            hints.in_frame |= !is_main && attribute.starts_with(['.', '#']) && names_frame(attribute);
            if levels <= LEVELS_UP {
                hints.add_attribute(attribute, is_near);
            }
        }
        like.usual(Group::Header).into_iter().for_each(|header| hints.add(Source::Header, header));
        if is_near {
            like.usual(Group::Named).into_iter().filter(|_| levels > 0).for_each(|name| hints.add_name(name));
            note_tag(hints, &like.tag);
        }
        levels += 1;
    }
}
