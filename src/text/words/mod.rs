//! Turns a page's words into names, with the word lists that tell a meaningful one from styling.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

/// PostgreSQL allows 63 bytes, and suffixes need room.
const MAX_NAME_BYTES: usize = 40;

fn word_set(list: &'static str) -> FxHashSet<&'static str> {
    list.lines().filter(|line| !line.starts_with('#')).flat_map(str::split_whitespace).collect()
}

static STYLING: LazyLock<FxHashSet<&str>> = LazyLock::new(|| word_set(include_str!("styling.txt")));
static FIELDS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| word_set(include_str!("fields.txt")));
static ENVELOPE: LazyLock<FxHashSet<&str>> = LazyLock::new(|| word_set(include_str!("envelope.txt")));
static CODES: LazyLock<FxHashSet<&str>> = LazyLock::new(|| word_set(include_str!("codes.txt")));
static FURNITURE: LazyLock<FxHashSet<&str>> = LazyLock::new(|| word_set(include_str!("furniture.txt")));
static JOINTS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| word_set(include_str!("joints.txt")));
static ACTIONS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| word_set(include_str!("actions.txt")));
static COMMANDS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| word_set(include_str!("commands.txt")));
static VAGUE: LazyLock<FxHashSet<&str>> = LazyLock::new(|| word_set(include_str!("vague.txt")));
static SIDES: LazyLock<FxHashSet<&str>> = LazyLock::new(|| word_set(include_str!("sides.txt")));
static MACHINERY: LazyLock<FxHashSet<&str>> = LazyLock::new(|| word_set(include_str!("machinery.txt")));
static FRAME: LazyLock<FxHashSet<&str>> = LazyLock::new(|| word_set(include_str!("frame.txt")));

/// The lower-case words of a caption, class or key: `listPrice` and `list-price` have the same.
pub(crate) fn words(text: &str) -> Vec<String> {
    let (mut words, mut previous) = (Vec::<String>::new(), ' ');
    for c in text.chars().take(200).filter(|c| !matches!(c, '\'' | '’')) {
        if c.is_alphanumeric() {
            if !previous.is_alphanumeric() || (previous.is_lowercase() && c.is_uppercase()) {
                words.push(String::new());
            }
            words.last_mut().expect("a word was opened").extend(c.to_lowercase().filter(|c| c.is_alphanumeric()));
        }
        previous = c;
    }
    words
}

/// A name that is safe as a file, sheet or column name. It is empty if `text` has no word.
pub(crate) fn identifier(text: &str) -> String {
    // A sign may be all that tells two headers apart.
    let text = text.replace("(s)", "").replace("+/-", " plus minus ").replace(['%', '％'], " percent ");
    let text = text.strip_suffix('+').map_or(text.clone(), |rest| format!("{rest} plus"));
    let mut name = words(&text).join("_");
    if name.len() > MAX_NAME_BYTES {
        let cut = name.floor_char_boundary(MAX_NAME_BYTES);
        name.truncate(name[..cut].rfind('_').unwrap_or(cut));
    }
    name
}

/// The words of a class or id that speak of content.
pub(crate) fn telling_words(class: &str) -> Vec<String> {
    let is_word = |word: &String| {
        word.len() >= 3 && word.contains(['a', 'e', 'i', 'o', 'u', 'y']) && !word.contains(char::is_numeric)
    };
    let trimmed = words(class).into_iter().map(|word| word.trim_end_matches(char::is_numeric).to_owned());
    trimmed.filter(|word| is_field_word(word) || (is_word(word) && !STYLING.contains(word.as_str()))).collect()
}

/// Whether sites commonly call a field by this word.
pub(crate) fn is_field_word(word: &str) -> bool {
    FIELDS.contains(word) || word.strip_suffix('s').is_some_and(|singular| FIELDS.contains(singular))
}

/// Whether a class or id says that its element is no part of the page's own data.
pub(crate) fn names_frame(class: &str) -> bool {
    words(class).iter().any(|word| FRAME.contains(word.as_str()) || word.ends_with("menu") || word.ends_with("nav"))
}

/// Whether a class or id says that its element is no part of an article's text.
pub(crate) fn names_furniture(class: &str) -> bool {
    let words = words(class);
    let is_state = words.iter().any(|word| matches!(word.as_str(), "has" | "with" | "no" | "tag" | "category"));
    !is_state && words.iter().any(|word| FRAME.contains(word.as_str()) || FURNITURE.contains(word.as_str()))
}

/// Whether an attribute of this name is for the page's scripts, and no fact.
pub(crate) fn names_machinery(attribute: &str) -> bool {
    let is_machine = |word: &String| MACHINERY.contains(word.trim_end_matches(char::is_numeric)) || word.len() < 2;
    let name = attribute.strip_prefix("data-").or_else(|| attribute.strip_prefix("options:"));
    name.map(words).is_some_and(|words| words.iter().any(is_machine))
}

pub(crate) fn names_action(href: &str) -> bool {
    href == "#"
        || href.starts_with("javascript:void(0")
        || words(href).iter().any(|word| ACTIONS.contains(word.as_str()))
}

/// Whether a text opens as a button or a link to more does.
pub(crate) fn opens_command(text: &str) -> bool {
    words(text).first().is_some_and(|word| COMMANDS.contains(word.as_str()))
}

pub(crate) fn is_vague(name: &str) -> bool {
    VAGUE.iter().any(|vague| name.trim_end_matches('s').ends_with(vague))
}

pub(crate) fn is_envelope_key(key: &str) -> bool {
    ENVELOPE.contains(&*identifier(key))
}

pub(crate) fn is_side_type(kind: &str) -> bool {
    SIDES.contains(kind)
}

pub(crate) fn joins_fields(word: &str) -> bool {
    JOINTS.contains(word.to_lowercase().as_str())
}

/// Whether a field of this name holds identifiers, however much they look like numbers.
pub(crate) fn names_code(name: &str) -> bool {
    words(name).iter().any(|word| CODES.contains(word.trim_end_matches(char::is_numeric)))
}

/// Names that are unique without regard to case.
#[derive(Clone, Debug, Default)]
pub(crate) struct Names(FxHashMap<String, usize>);

impl Names {
    pub fn taken<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        Self(names.into_iter().map(|name| (name.to_lowercase(), 1)).collect())
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(&name.to_lowercase())
    }

    /// `wanted`, or else `wanted` with the next free number.
    pub fn claim(&mut self, wanted: &str) -> String {
        let mut name = wanted.to_owned();
        while self.has(&name) {
            let number = self.0.entry(wanted.to_lowercase()).or_insert(1);
            *number += 1;
            name = format!("{wanted}_{number}");
        }
        self.0.insert(name.to_lowercase(), 1);
        name
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_safe_and_unique_in_any_case() {
        assert_eq!(identifier("../List Price (€):"), "list_price");
        assert_eq!(identifier("出版社："), "出版社");
        let mut names = Names::default();
        assert_eq!(["a_2", "a", "A"].map(|name| names.claim(name)), ["a_2", "a", "A_3"]);
    }

    #[test]
    fn styling_is_no_name() {
        assert_eq!(telling_words("col-md-4"), [""; 0]);
        assert_eq!(telling_words("card__listPrice--large"), ["list", "price"]);
    }
}
