//! Gives each item its title: the template's title field, without the site's name.

use rustc_hash::{FxHashMap, FxHashSet};

use super::items::{Field, Item, TITLE_FIELDS, named, opening};
use crate::text::article::{JOINTS, extends};

const TITLE_CHARS: usize = 200;

pub(super) fn choose(items: &mut [Item]) {
    let mut templates = FxHashMap::<Option<String>, Vec<&mut Item>>::default();
    items.iter_mut().for_each(|item| templates.entry(item.template.clone()).or_default().push(item));
    for mut items in templates.into_values() {
        let titles = of_template(&items);
        let ending = shared_ending(&titles);
        for (item, title) in items.iter_mut().zip(&titles) {
            item.title = opening(ending.and_then(|ending| title.strip_suffix(ending)).unwrap_or(title), TITLE_CHARS);
        }
    }
}

fn field<'a>(item: &'a Item, name: &str) -> Option<&'a str> {
    named(&item.fields, name).and_then(|field| field.words().next())
}

fn of_template(items: &[&mut Item]) -> Vec<String> {
    let variety = |title: &dyn Fn(&Item) -> Option<&str>| {
        items.iter().filter_map(|item| title(item)).collect::<FxHashSet<_>>().len()
    };
    // A field that tells far fewer pages apart than their headings do names a section or the site.
    let of_headings = variety(&|item| Some(item.title.as_str()).filter(|title| !title.is_empty()));
    let names: Vec<_> =
        TITLE_FIELDS.into_iter().filter(|name| variety(&|item| field(item, name)) * 2 > of_headings).collect();
    let tells_apart = of_headings * 2 > items.len();
    let title = |item: &Item| {
        let own = names.iter().find_map(|name| field(item, name));
        let heading = Some(item.title.as_str()).filter(|title| !title.is_empty());
        // The field may be the window's title: the heading, and then its section and site.
        let is_wordy = |own: &&str| tells_apart && heading.is_some_and(|heading| extends(own, heading));
        own.filter(|own| !is_wordy(own))
            .or(heading)
            .or_else(|| item.fields.iter().flat_map(Field::words).next())
            .unwrap_or(&item.source)
            .to_owned()
    };
    items.iter().map(|item| title(item)).collect()
}

/// The joint and the name that most titles end in, though they differ before it.
fn shared_ending(titles: &[String]) -> Option<&str> {
    let mut endings = FxHashMap::<&str, Vec<&str>>::default();
    for title in titles {
        if let Some(at) = JOINTS.iter().filter_map(|joint| title.rfind(joint)).max().filter(|&at| at > 0) {
            endings.entry(&title[at..]).or_default().push(&title[..at]);
        }
    }
    let is_shared = |starts: &[&str]| starts.len() * 2 > titles.len() && starts.iter().any(|start| *start != starts[0]);
    endings.into_iter().find(|(_, starts)| is_shared(starts)).map(|(ending, _)| ending)
}
